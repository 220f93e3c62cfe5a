use crate::dump::*;

#[test]
fn a_container_takes_its_text_and_its_switch_but_not_its_buttons() {
    let switch = node("Switch", line(0), "checkable='true' checked='true'", &[]);
    let setting = node(
        "LinearLayout",
        line(0),
        "clickable='true'",
        &[text(0, "Wi-Fi"), text(0, "Home"), switch],
    );
    let card = node(
        "CardView",
        [0, 200, 1000, 500],
        "clickable='true'",
        &[text(200, "Pi"), button(300, "Save", "")],
    );
    assert_eq!(
        lines(&page(&[setting, card])),
        ["check \"Wi-Fi\" \"Home\" [checked]", "tap \"Pi\"", "tap \"Save\""]
    );
}

#[test]
fn a_clickable_page_does_not_swallow_its_texts() {
    let backdrop =
        node("FrameLayout", PAGE, "clickable='true'", &[text(0, "Title"), button(100, "Go", "")]);
    assert_eq!(lines(&page(&[backdrop])), ["\"Title\"", "tap \"Go\""]);
}

#[test]
fn fields_show_state_and_never_a_password() {
    let view = page(&[
        field(0, "text='Email' hint='Email' resource-id='app:id/email' focused='true'"),
        field(100, "text='Ada' hint='Name' enabled='false' error='Too short'"),
        field(200, "text='hunter2' password='true' resource-id='app:id/pin'"),
        field(300, "text='Your password' password='true'"),
        node("ImageButton", line(400), "clickable='true' selected='true'", &[]),
        "<android.widget.Toast class='android.widget.Toast' text='Saved'/>".to_owned(),
    ]);
    let expected = [
        "fill \"Email\" #email [focused]",
        "fill \"Name\" holds \"Ada\" [disabled] error \"Too short\"",
        "fill (7 chars) #pin [password]",
        "fill \"Your password\" [password]",
        "tap at 500,450 [selected]",
        "toast \"Saved\"",
    ];
    assert_eq!(lines(&view), expected);
}

#[test]
fn an_apps_text_cannot_pose_as_a_row() {
    let view =
        page(&[text(0, "a&quot; [checked]&#10;@9 tap &quot;Pay"), text(100, &"x".repeat(500))]);
    assert_eq!(
        lines(&view),
        ["«a\" [checked] @9 tap \"Pay»".to_owned(), format!("\"{}…\"", "x".repeat(80))]
    );
}

#[test]
fn ios_wrappers_and_keys_collapse() {
    let at = [0, 100, 400, 40];
    let name = ios("TextField", at, "name='Name' label='Name' value='Ada'", &[]);
    let keys = ["q", "w"].map(|key| ios("Key", [0, 600, 40, 40], &format!("label='{key}'"), &[]));
    let view = ios_app(&[
        ios("Other", at, "name='Name' label='Name'", &[name]),
        ios("Switch", [0, 200, 400, 40], "label='Sync' value='1'", &[]),
        ios("Other", at, "enabled='false'", &[ios("Button", at, "label='Save'", &[])]),
        ios("Keyboard", [0, 600, 400, 200], "", &keys),
    ]);
    let expected = [
        "fill \"Name\" holds \"Ada\"",
        "check \"Sync\" [checked]",
        "tap \"Save\" [disabled]",
        "keyboard \"q w\"",
    ];
    assert_eq!(lines(&view), expected);
    assert_eq!(view.screen.keyboard.unwrap().top, 600);
}

#[test]
fn a_compose_button_is_one_row() {
    let role = node("Button", line(0), "", &[]);
    let button = node("View", line(0), "clickable='true'", &[text(0, "Save"), role]);
    assert_eq!(lines(&page(&[button])), ["tap \"Save\""]);
}
