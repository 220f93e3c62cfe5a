use mobiloop_outcome::Code;
use mobiloop_simulator::Fault;
use serde_json::{Value, json};

use crate::{EVERY, Over, Rig, locator};

fn typing(id: &str, text: &str) -> Value {
    json!({"locator": locator("id", id), "text": text})
}

#[tokio::test]
async fn shell_and_format_characters_arrive_unchanged() {
    let text = r#"-a  'b' "c"; reboot & $(id) `id` 100%s %%s \ * ~ #"#;
    for over in EVERY {
        let rig = Rig::new(over).await;
        assert_eq!(rig.ok("type_text", typing("email", text)).await["readBack"], "same");
        assert_eq!(rig.phone().field("email").unwrap(), text);
        assert!(!rig.phone().commands().iter().any(|line| line == "reboot" || line == "id"));
    }
}

#[tokio::test]
async fn any_script_arrives_or_nothing_is_sent() {
    let text = "Giriş 你好 🙂";
    let rig = Rig::new(Over::Appium).await;
    for mode in ["sendKeys", "setValue", "adbKeyboard"] {
        rig.ok("type_text", json!({"locator": locator("id", "email"), "text": text, "mode": mode}))
            .await;
        assert_eq!(rig.phone().field("email").unwrap(), text);
    }
    assert_eq!(rig.error("type_text", typing("email", r"C:\n")).await.code, Code::Unsupported);

    let rig = Rig::new(Over::Adb).await;
    for text in [text, "two\nlines"] {
        assert_eq!(rig.error("type_text", typing("email", text)).await.code, Code::Unsupported);
    }
    assert!(!rig.phone().commands().iter().any(|line| line.starts_with("input")));
}

#[tokio::test]
async fn a_text_replaces_extends_or_clears() {
    for over in EVERY {
        let rig = Rig::new(over).await;
        rig.phone().set("email", ["an old value that reaches past the middle of the field"]);
        rig.ok("type_text", typing("email", "new")).await;
        rig.ok(
            "type_text",
            json!({"locator": locator("id", "email"), "text": "er", "clearFirst": false}),
        )
        .await;
        assert_eq!(rig.phone().field("email").unwrap(), "newer", "{over:?}");
        rig.ok("type_text", typing("email", "")).await;
        assert_eq!(rig.phone().field("email").unwrap(), "");
    }
}

#[tokio::test]
async fn a_text_locator_leads_to_the_field_and_not_its_caption() {
    let screen = "text \"Email\"\nfield id=other hint=\"Phone\"\nfield id=email hint=\"Email\"\n\
        text \"City\"\nfield id=city\ntext \"Thanks\"";
    for over in EVERY {
        let rig = Rig::showing(over, screen).await;
        for (caption, id) in [("Email", "email"), ("City", "city")] {
            rig.ok("type_text", json!({"locator": locator("text", caption), "text": id})).await;
            assert_eq!(rig.phone().field(id).unwrap(), id);
        }
        let error = rig
            .error("type_text", json!({"locator": locator("text", "Thanks"), "text": "x"}))
            .await;
        assert_eq!(error.code, Code::Precondition);
        assert_eq!(rig.phone().field("other").unwrap(), "");
    }
}

#[tokio::test]
async fn a_field_that_drops_characters_is_an_error() {
    for over in EVERY {
        let rig = Rig::showing(over, "field id=pin password maxlength=4").await;
        assert_eq!(rig.ok("type_text", typing("pin", "1234")).await["readBack"], "same_length");
        assert_eq!(rig.error("type_text", typing("pin", "123456")).await.code, Code::ActionFailed);
    }
}

#[tokio::test]
async fn nothing_is_typed_until_the_field_has_the_focus() {
    for over in EVERY {
        let rig = Rig::new(over).await;
        rig.ok("type_text", typing("email", "ada")).await;
        rig.phone().inject(Fault::LoseInput(1));
        let password = json!({"locator": locator("text", "Password"), "text": "hunter2"});
        assert_eq!(rig.error("type_text", password).await.code, Code::ActionFailed);
        assert_eq!(rig.phone().field("email").unwrap(), "ada");
    }
}

#[tokio::test]
async fn a_password_is_in_no_reply_and_not_in_the_ledger() {
    for over in EVERY {
        let rig = Rig::new(over).await;
        let typed = rig.ok("type_text", typing("password", "tr0ub4dor")).await;
        let source = rig.ok("get_page_source", json!({})).await;
        let refused = rig.error("type_text", typing("title", "tr0ub4dor")).await;
        let all = format!("{typed} {source} {refused:?} {:?}", rig.harness.ledger());
        assert!(!all.contains("tr0ub4dor"), "{all}");
    }
}

#[tokio::test]
async fn appium_does_not_turn_a_password_into_bullets() {
    let rig = Rig::new(Over::Appium).await;
    rig.ok("type_text", typing("password", "abc")).await;
    let more = json!({"locator": locator("id", "password"), "text": "d", "clearFirst": false});
    assert_eq!(rig.error("type_text", more).await.code, Code::Unsupported);
    assert_eq!(rig.phone().field("password").unwrap(), "abc");
}

#[tokio::test]
async fn typing_into_a_button_does_not_press_it() {
    for over in EVERY {
        let rig = Rig::new(over).await;
        assert_eq!(
            rig.error("type_text", typing("sign_in", "text")).await.code,
            Code::Precondition
        );
        assert!(rig.tapped().is_empty());
    }
}
