use std::sync::{Arc, Mutex};

use mobiloop_outcome::Code;
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpListener,
};

use super::harness;

const TOOL: &str = "verify.assert_api_response";

struct Server {
    url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

/// Answers every request with `head` and then `body`, `repeats` times.
async fn serve(head: &str, body: &str, repeats: usize) -> Server {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let server = Server {
        url: format!("http://{}", listener.local_addr().unwrap()),
        requests: Arc::default(),
    };
    let (requests, head, body) = (
        server.requests.clone(),
        format!("HTTP/1.1 {head}\r\nConnection: close\r\n\r\n"),
        body.to_owned(),
    );
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            let mut request = vec![0; 4096];
            let length = stream.read(&mut request).await.unwrap();
            requests.lock().unwrap().push(String::from_utf8_lossy(&request[..length]).into_owned());
            for part in [&head].into_iter().chain(std::iter::repeat_n(&body, repeats)) {
                if stream.write_all(part.as_bytes()).await.is_err() {
                    break;
                }
            }
        }
    });
    server
}

#[tokio::test]
async fn the_body_is_compared_raw_and_saved_masked() {
    let body = r#"{"user": {"id": 7.0, "email": "ada@mail.dev", "token": "abc"}, "gone": null}"#;
    let (server, project) = (serve("200 OK\r\nSet-Cookie: sid=abc", body, 1).await, harness());
    let checks = json!({"url": server.url, "bodyContains": ["ada@mail.dev"], "jsonEquals": {"/user/id": 7, "/gone": null}});
    let reply = project.ok(TOOL, checks).await;
    assert_eq!((&reply["passed"], &reply["status"]), (&json!(true), &json!(200)));
    let evidence = project.read(reply["evidencePath"].as_str().unwrap());
    assert!(evidence.contains("[REDACTED_EMAIL]") && !evidence.contains("abc"), "{evidence}");

    let checks = json!({"url": server.url, "bodyContains": ["bob"], "jsonEquals": {"/user/token": 1}, "jsonPresent": ["/gone"]});
    let reply = project.ok(TOOL, checks).await;
    assert_eq!(
        (&reply["outcome"], &reply["missingBodySubstrings"]),
        (&json!("failed"), &json!(["bob"]))
    );
    assert_eq!(
        reply["jsonMismatches"],
        json!(["/user/token is \"[REDACTED_SECRET]\", not 1", "/gone is missing"])
    );
}

#[tokio::test]
async fn a_redirect_to_an_origin_that_is_not_allowed_gets_no_request() {
    let second = serve("200 OK", "", 1).await;
    let first = serve(&format!("302 Found\r\nLocation: {}/", second.url), "", 1).await;
    let project = harness().configured(crate::data::tools(), &json!({"apiAllowlist": [first.url]}));
    assert_eq!(project.error(TOOL, json!({"url": first.url})).await.code, Code::Refused);
    assert_eq!(
        project.ok(TOOL, json!({"url": first.url, "expectedStatus": 302})).await["passed"],
        true
    );
    assert!(second.requests.lock().unwrap().is_empty());
}

#[tokio::test]
async fn an_allowed_redirect_is_followed_without_the_first_origins_headers() {
    let second = serve("200 OK", "", 1).await;
    let first = serve(&format!("303 See Other\r\nLocation: {}/done", second.url), "", 1).await;
    let request =
        json!({"url": first.url, "method": "post", "headers": {"X-Session": 42}, "body": {"a": 1}});
    assert_eq!(harness().ok(TOOL, request).await["passed"], true);
    let (sent, followed) =
        (first.requests.lock().unwrap()[0].clone(), second.requests.lock().unwrap()[0].clone());
    assert!(sent.contains("x-session: 42") && sent.contains("application/json"), "{sent}");
    assert!(followed.starts_with("GET /done ") && !followed.contains("x-session"), "{followed}");
}

#[tokio::test]
async fn an_endless_body_is_cut_and_proves_no_absence() {
    let (server, project) = (serve("200 OK", &" ".repeat(1 << 20), usize::MAX).await, harness());
    let reply = project
        .ok(TOOL, json!({"url": server.url, "bodyContains": ["end"], "timeoutMs": 60_000}))
        .await;
    assert_eq!((&reply["outcome"], &reply["truncated"]), (&json!("could_not_check"), &json!(true)));
    assert!(project.read(reply["evidencePath"].as_str().unwrap()).len() < 2 << 20);
}

#[tokio::test]
async fn a_server_error_fails_and_silence_cannot_be_checked() {
    let project = harness();
    let reply = project.ok(TOOL, json!({"url": serve("500 Oops", "", 1).await.url})).await;
    assert_eq!((&reply["outcome"], &reply["status"]), (&json!("failed"), &json!(500)));

    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", silent.local_addr().unwrap());
    assert_eq!(
        project.ok(TOOL, json!({"url": url, "timeoutMs": 50})).await["outcome"],
        "could_not_check"
    );
}

#[tokio::test]
async fn a_request_cannot_smuggle_a_header_or_drive_appium() {
    let server = serve("200 OK", "", 1).await;
    let project = harness().sibling(crate::data::tools(), &[("APPIUM_SERVER_URL", &server.url)]);
    let smuggled = json!({"url": server.url, "headers": {"A": "1\r\nB: 2"}});
    assert_eq!(project.error(TOOL, smuggled).await.code, Code::InvalidArgument);
    assert_eq!(
        project.error(TOOL, json!({"url": server.url, "method": "POST"})).await.code,
        Code::Refused
    );
    assert!(server.requests.lock().unwrap().is_empty());
}
