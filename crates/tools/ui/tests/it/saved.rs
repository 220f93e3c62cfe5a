//! Saved dumps, which need no device.

use mobiloop_outcome::Code;
use mobiloop_testkit::Harness;
use serde_json::{Value, json};

fn dump(texts: impl IntoIterator<Item = String>) -> String {
    let node = |text| {
        format!(
            "<node index=\"0\" class=\"android.widget.Button\" text=\"{text}\" bounds=\"[0,0][90,40]\"/>\n"
        )
    };
    let nodes: String = texts.into_iter().map(node).collect();
    format!(
        "<hierarchy><node index=\"0\" package=\"dev.example\" bounds=\"[0,0][500,900]\">\n{nodes}</node></hierarchy>"
    )
}

async fn look(content: impl AsRef<[u8]>) -> mobiloop_tool::Reply {
    let harness = Harness::new(mobiloop_tools_ui::tools());
    harness.write("dump.xml", content);
    harness.unapproved("ui.look", json!({"sourcePath": "dump.xml"})).await
}

#[tokio::test]
async fn a_look_has_rows_without_refs_and_a_null_interrupt() {
    let reply = look(dump(["Giriş".to_owned()])).await;
    assert_eq!(reply.text(), "dev.example\ntap \"Giriş\"");
    assert_eq!(reply.json().get("interrupt"), Some(&Value::Null));
    assert_eq!(reply.json()["rows"][0]["labels"], json!(["Giriş"]));
}

#[tokio::test]
async fn a_dump_saved_by_powershell_reads_like_a_clean_one() {
    let clean = dump(["Giriş\n你好".to_owned()]);
    let saved = format!("\u{feff}Login screen\n{clean}UI hierchary dumped to: /dev/tty\n")
        .replace('\n', "\r\n");
    let utf16: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(look(utf16).await.json(), look(clean).await.json());
}

#[tokio::test]
async fn ten_thousand_nodes_give_a_short_reply_that_says_what_it_left_out() {
    let reply = look(dump((0..10_000).map(|number| format!("Row {number}")))).await;
    assert!(
        reply.text().len() < 10_000
            && reply.text().ends_with("9800 more rows; narrow them with ui.find")
    );
}

#[tokio::test]
async fn a_secret_that_straddles_the_cut_is_still_hidden() {
    let reply = look(dump([format!("{} ghp_{}", "x".repeat(60), "aB3".repeat(12))])).await;
    assert!(!reply.json().to_string().contains("aB3"), "{}", reply.text());
}

#[tokio::test]
async fn what_is_no_dump_is_an_error_that_names_the_file() {
    let error = look("ERROR: could not get idle state.").await.result.unwrap_err();
    assert_eq!(error.code, Code::InvalidArgument);
    assert!(
        error.message.starts_with("dump.xml") && error.message.contains("idle state"),
        "{error}"
    );
}
