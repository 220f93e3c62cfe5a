use crate::client::Device;

#[test]
fn an_empty_field_shows_its_hint_and_a_password_shows_bullets() {
    let device = Device::new();
    assert!(
        device.dump().contains(r#"text="Password" resource-id="dev.mobiloop.sample:id/password""#)
    );
    device.tap("id/password");
    device.out("input text abc");
    assert!(device.dump().contains(r#"text="•••""#));
    assert_eq!(device.phone().field("password").unwrap(), "abc");
}

#[test]
fn text_is_one_ascii_word_in_which_percent_s_is_a_space() {
    let device = Device::new();
    device.tap("id/email");
    device.out("input text 'a%sb%%s%' dropped");
    assert_eq!(device.shell("input text Giriş").status, Some(255));
    assert_eq!(device.phone().field("email").unwrap(), "a b% %");
}

#[test]
fn a_tap_puts_the_caret_under_the_finger() {
    let device = Device::showing(&format!("field \"{}\" id=note", "x".repeat(40)));
    device.tap("id/note");
    device.out("input text A; input keyevent MOVE_END 67 KEYCODE_B");
    let note = device.phone().field("note").unwrap();
    assert_eq!(note, format!("{}A{}b", "x".repeat(21), "x".repeat(18)));
    device.out("input keycombination 113 29; input keyevent DEL");
    assert_eq!(device.phone().field("note").unwrap(), "");
}

#[test]
fn the_keyboard_takes_taps_on_what_it_covers_until_back_hides_it() {
    let device = Device::showing("field id=note\ntext height=1600\nbutton \"Send\" id=send");
    device.tap("id/note");
    assert!(device.out("dumpsys input_method").contains("mInputShown=true"));
    assert!(device.out("dumpsys window InputMethod").contains("SkRegion((0,1500,1080,2400))"));
    device.tap("Send");
    device.out("input keyevent BACK");
    device.tap("Send");
    let targets: Vec<String> = device.phone().taps().into_iter().map(|tap| tap.id).collect();
    assert_eq!(targets, ["note", "keyboard", "send"]);
    device.out("input keyevent BACK");
    assert_eq!(device.phone().screen(), "Launcher");
}

#[test]
fn a_list_scrolls_to_its_end_and_a_dialog_hides_it() {
    let device = Device::new();
    device.out("am start -d sample://orders");
    assert!(!device.dump().contains("Order 40"));
    device.out(&"input swipe 500 2000 500 500 300;".repeat(5));
    assert!(device.dump().contains("Order 40") && !device.dump().contains("\"Order 1\""));
    device.tap("id/delete");
    assert_eq!(device.phone().texts()[1..], ["Cancel", "Delete"]);
    device.tap("id/button1");
    assert_eq!(device.phone().list("orders").unwrap().len(), 39);
}

#[test]
fn a_held_finger_is_a_long_click_and_a_disabled_view_ignores_it() {
    let handlers = "  on click\n    add seen click\n  on longclick\n    add seen long\n";
    let device =
        Device::showing(&format!("text \"On\"\n{handlers}button \"Off\" disabled\n{handlers}"));
    for at in [device.center("\"On\""), device.center("\"Off\"")] {
        device.out(&format!("input swipe {at} {at} 800; input swipe {at} {at} 100"));
    }
    assert_eq!(device.phone().list("seen").unwrap(), ["long", "click"]);
}
