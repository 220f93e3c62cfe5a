//! Just enough HTTP/1.1 for a server of JSON.

use std::io;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

use crate::wire::Duplex;

pub struct Request {
    pub method: String,
    pub path: String,
    pub body: Value,
}

pub struct Connection<S>(BufReader<S>);

impl<S: Duplex> Connection<S> {
    pub fn new(stream: S) -> Self {
        Self(BufReader::new(stream))
    }

    /// An error when the client has closed.
    pub async fn request(&mut self) -> io::Result<Request> {
        let start = self.line().await?;
        let mut words = start.split(' ').map(String::from);
        let (method, path) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let mut length = 0;
        while let Some((name, value)) = self.line().await?.split_once(':') {
            if name.eq_ignore_ascii_case("content-length") {
                length = value.trim().parse().map_err(io::Error::other)?;
            }
        }
        let mut body = Vec::new();
        (&mut self.0).take(length).read_to_end(&mut body).await?;
        Ok(Request { method, path, body: serde_json::from_slice(&body).unwrap_or_default() })
    }

    pub async fn reply(&mut self, status: u16, body: &Value) -> io::Result<()> {
        let (body, reason) = (body.to_string(), if status == 200 { "OK" } else { "Error" });
        let head = format!("Content-Type: application/json\r\nContent-Length: {}", body.len());
        self.0
            .write_all(format!("HTTP/1.1 {status} {reason}\r\n{head}\r\n\r\n{body}").as_bytes())
            .await
    }

    async fn line(&mut self) -> io::Result<String> {
        let mut line = String::new();
        match self.0.read_line(&mut line).await? {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            _ => Ok(line),
        }
    }
}
