//! Files, over the sync protocol.

use std::{
    io::Write,
    time::{SystemTime, UNIX_EPOCH},
};

use mobiloop_outcome::{Code, Error, IoContext, Result};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use crate::{Device, Stream, wire};

const MAX_CHUNK_BYTES: usize = 64 << 10;
const REGULAR_FILE: u32 = 0o100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileInfo {
    pub mode: u32,
    pub size: u64,
}

impl Device {
    /// `None` if there is no such file, or it may not be seen.
    pub async fn stat(&self, path: &str) -> Result<Option<FileInfo>> {
        self.bounded("stat", async {
            let mut stream = self.begin(b"STA2", path).await?;
            let mut reply = [0; 72];
            stream.read_exact(&mut reply).await.map_err(wire::broken)?;
            let word = |at: usize| u32::from_le_bytes(std::array::from_fn(|i| reply[at + i]));
            let (errno, mode, size) = (word(4), word(24), [word(40), word(44)].map(u64::from));
            Ok((errno == 0).then_some(FileInfo { mode, size: size[0] | size[1] << 32 }))
        })
        .await
    }

    pub async fn push(
        &self,
        mut content: impl AsyncRead + Unpin,
        path: &str,
        permissions: u32,
    ) -> Result<()> {
        self.bounded("push", async {
            let target = format!("{path},{}", REGULAR_FILE | permissions);
            let mut stream = self.begin(b"SEND", &target).await?;
            let mut chunk = vec![0; MAX_CHUNK_BYTES];
            while let length @ 1.. = content.read(&mut chunk).await.cannot("read what to push")? {
                send(&mut stream, b"DATA", length as u32, &chunk[..length]).await?;
            }
            let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
            send(&mut stream, b"DONE", now.as_secs() as u32, &[]).await?;
            receive(&mut stream, path).await.map(drop)
        })
        .await
    }

    /// Returns the number of bytes written.
    pub async fn pull(&self, path: &str, sink: &mut impl Write) -> Result<u64> {
        self.bounded("pull", async {
            let mut stream = self.begin(b"RECV", path).await?;
            let mut total = 0;
            while let Some(chunk) = receive(&mut stream, path).await? {
                sink.write_all(&chunk).cannot(format_args!("store {path}"))?;
                total += chunk.len() as u64;
            }
            Ok(total)
        })
        .await
    }

    async fn begin(&self, verb: &[u8; 4], path: &str) -> Result<Stream> {
        let mut stream = self.connect("sync:").await?;
        send(&mut stream, verb, path.len() as u32, path.as_bytes()).await?;
        Ok(stream)
    }
}

async fn send(stream: &mut Stream, verb: &[u8; 4], number: u32, data: &[u8]) -> Result<()> {
    stream.write_all(&[verb, &number.to_le_bytes()[..], data].concat()).await.map_err(wire::broken)
}

/// A chunk of data, or `None` for the word that ends an exchange.
async fn receive(stream: &mut Stream, path: &str) -> Result<Option<Vec<u8>>> {
    let verb = wire::read_word(stream).await?;
    let length = u32::from_le_bytes(wire::read_word(stream).await?) as usize;
    match &verb {
        b"OKAY" | b"DONE" => Ok(None),
        b"DATA" if length <= MAX_CHUNK_BYTES => {
            let mut chunk = vec![0; length];
            stream.read_exact(&mut chunk).await.map_err(wire::broken)?;
            Ok(Some(chunk))
        }
        b"FAIL" if length <= MAX_CHUNK_BYTES => {
            let reason = wire::read_string(stream, length).await?;
            Err(Error::new(Code::Io, format!("Cannot transfer {path}: {reason}")))
        }
        other => Err(wire::not_adb(other)),
    }
}
