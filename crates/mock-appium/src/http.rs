//! Just enough HTTP/1.1, for both ends of the mock.

use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};

pub struct Message {
    /// The words of the request or status line.
    pub start: Vec<String>,
    pub authorization: Option<String>,
    pub body: Value,
}

/// `None` once the other end has closed.
pub async fn read(stream: &mut (impl AsyncBufRead + Unpin)) -> Option<Message> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        stream.read_line(&mut head).await.ok().filter(|length| *length > 0)?;
    }
    let header = |wanted: &str| {
        let mut headers = head.lines().filter_map(|line| line.split_once(": "));
        headers
            .find(|(name, _)| name.eq_ignore_ascii_case(wanted))
            .map(|(_, value)| value.to_owned())
    };
    let mut body = vec![0; header("content-length").map_or(Some(0), |length| length.parse().ok())?];
    stream.read_exact(&mut body).await.ok()?;
    Some(Message {
        start: head.lines().next()?.split(' ').map(str::to_owned).collect(),
        authorization: header("authorization"),
        body: serde_json::from_slice(&body).unwrap_or_default(),
    })
}

/// `head` is the first line and any headers.
pub async fn write(stream: &mut (impl AsyncWrite + Unpin), head: &str, body: &str) -> Option<()> {
    let message = format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    stream.write_all(message.as_bytes()).await.ok()
}
