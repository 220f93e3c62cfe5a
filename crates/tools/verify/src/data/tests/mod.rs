mod api;
mod labels;
mod screenshot;
mod sqlite;

use mobiloop_testkit::Harness;
use serde_json::json;

fn harness() -> Harness {
    Harness::new(super::tools())
}

#[tokio::test]
async fn a_file_is_hashed_unless_it_is_forbidden() {
    let project = harness();
    project.write("app.apk", "abc");
    project.write(".env", "abc");
    let hashed = project.ok("verify.hash_artifact", json!({"path": "app.apk"})).await;
    assert_eq!(
        hashed["sha256"],
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    );
    assert_eq!(hashed["bytes"], 3);
    assert_eq!(project.call("verify.hash_artifact", json!({"path": ".env"})).await.exit_code(), 6);
}
