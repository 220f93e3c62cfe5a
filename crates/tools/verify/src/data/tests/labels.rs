use mobiloop_outcome::Code;
use serde_json::{Value, json};

use super::harness;

const TOOL: &str = "verify.assert_accessibility_labels";

/// `[ATTRIBUTES` opens a node, and `]` closes it.
async fn check(nodes: &str) -> Value {
    let mut top = 0;
    let node = |line: &str| match line.trim().strip_prefix('[') {
        Some(attributes) => {
            top += 10;
            format!(
                r#"<node class="android.view.View" enabled="true" bounds="[0,{top}][500,900]" {attributes}>"#
            )
        }
        None => "</node>".to_owned(),
    };
    let project = harness();
    project.write(
        "screen.xml",
        format!("<hierarchy>{}</hierarchy>", nodes.split('|').map(node).collect::<String>()),
    );
    project.ok(TOOL, json!({"sourcePath": "screen.xml"})).await
}

#[tokio::test]
async fn only_controls_need_a_label_and_text_inside_them_counts() {
    let reply =
        check(r#"[ | [ | ] | [clickable="true" | [ | [text="Sign in" | ] | ] | ] | ]"#).await;
    assert_eq!((&reply["passed"], &reply["controls"]), (&json!(true), &json!(1)));
}

#[tokio::test]
async fn an_id_a_glyph_or_another_controls_label_is_not_spoken() {
    let reply = check(r#"[clickable="true" resource-id="app:id/close" | ]"#).await;
    assert_eq!(
        reply["findings"],
        json!([r#"<android.view.View resource-id="app:id/close" bounds="[0,10][500,900]">"#])
    );
    for nodes in [
        r#"[clickable="true" text="&#xe5cd;" | ]"#,
        r#"[clickable="true" | [clickable="true" text="Buy" | ] | ]"#,
    ] {
        let reply = check(nodes).await;
        assert_eq!(
            (&reply["outcome"], &reply["unlabelled"]),
            (&json!("failed"), &json!(1)),
            "{nodes}"
        );
    }
}

#[tokio::test]
async fn a_file_that_is_no_screen_is_an_error() {
    let project = harness();
    project.write("notes.txt", "not XML");
    assert_eq!(
        project.error(TOOL, json!({"sourcePath": "notes.txt"})).await.code,
        Code::InvalidArgument
    );
}
