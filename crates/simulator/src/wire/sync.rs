//! The `sync` service: push, pull and stat.

use std::io;

use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};

use super::Duplex;
use crate::{Phone, os::files::User};

const MAX_CHUNK: usize = 64 << 10;
const FILE_MODE: u32 = 0o100_644;
const FOLDER_MODE: u32 = 0o040_755;
const ENOENT: u32 = 2;

pub async fn serve(phone: &Phone, stream: impl Duplex) -> io::Result<()> {
    let (mut stream, user) = (BufReader::new(stream), User::default());
    loop {
        let (id, argument) = request(&mut stream).await?;
        let path = String::from_utf8_lossy(&argument).into_owned();
        if &id == b"QUIT" {
            return Ok(());
        }
        phone.receive(format!("sync {} {path}", String::from_utf8_lossy(&id))).await;
        let reply = match &id {
            b"STAT" | b"STA2" | b"LST2" => Ok(stat(phone, &id, &path)),
            b"RECV" => (phone.os().files.read(&user, &path))
                .map(|content| {
                    let chunks = content.chunks(MAX_CHUNK).flat_map(|chunk| packet(b"DATA", chunk));
                    chunks.chain(packet(b"DONE", &[])).collect()
                })
                .map_err(|error| format!("open failed: {error}")),
            b"SEND" => {
                let mut content = Vec::new();
                while let ([b'D', b'A', b'T', b'A'], chunk) = request(&mut stream).await? {
                    content.extend(chunk);
                }
                let path = path.rsplit_once(',').map_or(path.as_str(), |(path, _mode)| path);
                let written = phone.os().files.write(&user, path, content);
                written
                    .map(|()| packet(b"OKAY", &[]))
                    .map_err(|error| format!("couldn't create file: {error}"))
            }
            _ => Err("unknown command".to_owned()),
        };
        match reply {
            Ok(reply) => stream.write_all(&reply).await?,
            Err(error) => return stream.write_all(&packet(b"FAIL", error.as_bytes())).await,
        }
    }
}

async fn request(stream: &mut (impl AsyncReadExt + Unpin)) -> io::Result<([u8; 4], Vec<u8>)> {
    let mut id = [0; 4];
    stream.read_exact(&mut id).await?;
    let number = stream.read_u32_le().await? as usize;
    // The number after DONE is a time, not a length.
    let length = if &id == b"DONE" { 0 } else { number };
    if length > MAX_CHUNK {
        return Err(io::Error::other("oversize data message"));
    }
    let mut bytes = vec![0; length];
    stream.read_exact(&mut bytes).await?;
    Ok((id, bytes))
}

fn packet(id: &[u8; 4], bytes: &[u8]) -> Vec<u8> {
    [id, &(bytes.len() as u32).to_le_bytes(), bytes].concat()
}

fn stat(phone: &Phone, id: &[u8; 4], path: &str) -> Vec<u8> {
    let (os, user) = (phone.os(), User::default());
    let (error, mode, size, time) = match os.files.read(&user, path) {
        Ok(content) => (0, FILE_MODE, content.len() as u32, os.log.now().as_second() as u32),
        Err(_) if os.files.exists(&user, path) => {
            (0, FOLDER_MODE, 4096, os.log.now().as_second() as u32)
        }
        Err(_) => (ENOENT, 0, 0, 0),
    };
    // Version 2 has 64-bit fields, written here as two words each.
    let words = match id {
        b"STAT" => vec![mode, size, time],
        _ => vec![error, 0, 0, 0, 0, mode, 1, 2000, 2000, size, 0, time, 0, time, 0, time, 0],
    };
    id.iter().copied().chain(words.into_iter().flat_map(u32::to_le_bytes)).collect()
}
