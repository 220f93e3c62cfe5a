//! Requests and replies on a connection to the adb server.

use std::{fmt, io, time::Duration};

use mobiloop_outcome::{Code, Error, Result};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

pub trait Duplex: AsyncRead + AsyncWrite + Unpin + Send + Sync {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send + Sync> Duplex for T {}

/// An open connection. Never shut down its writing half: adb then drops what is still to come.
pub type Stream = Box<dyn Duplex>;

/// The most that four hex digits can announce.
const MAX_REQUEST_BYTES: usize = 0xffff;

/// Sends one request. The inner error is the server's reason for refusing it.
pub async fn request(stream: &mut Stream, text: &str) -> Result<Result<(), String>> {
    if text.len() > MAX_REQUEST_BYTES {
        return Err(Error::new(Code::TooLarge, "A device command is limited to 64 KiB"));
    }
    if text.contains('\0') {
        return Err(Error::invalid("A device command cannot hold a NUL character"));
    }
    stream.write_all(format!("{:04x}{text}", text.len()).as_bytes()).await.map_err(broken)?;
    match &read_word(stream).await? {
        b"OKAY" => Ok(Ok(())),
        b"FAIL" => Ok(Err(read_text(stream).await?)),
        other => Err(not_adb(other)),
    }
}

/// Reads a text that four hex digits of length precede.
pub async fn read_text(stream: &mut Stream) -> Result<String> {
    let digits = read_word(stream).await?;
    let length = str::from_utf8(&digits).ok().and_then(|hex| usize::from_str_radix(hex, 16).ok());
    read_string(stream, length.ok_or_else(|| not_adb(&digits))?).await
}

pub async fn read_string(stream: &mut Stream, length: usize) -> Result<String> {
    let mut bytes = vec![0; length];
    stream.read_exact(&mut bytes).await.map_err(broken)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub async fn read_word(stream: &mut Stream) -> Result<[u8; 4]> {
    let mut word = [0; 4];
    stream.read_exact(&mut word).await.map_err(broken)?;
    Ok(word)
}

pub async fn within<T>(
    limit: Duration,
    what: impl fmt::Display,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    tokio::time::timeout(limit, work).await.unwrap_or_else(|_| {
        Err(Error::new(Code::Timeout, format!("{what} did not answer within {limit:.1?}")))
    })
}

pub fn broken(cause: io::Error) -> Error {
    let how = match cause.kind() {
        io::ErrorKind::UnexpectedEof => "closed".to_owned(),
        _ => format!("broke ({cause})"),
    };
    Error::new(Code::DeviceUnavailable, format!("The adb connection {how} in mid-call")).next(
        "Check the cable or the emulator, then look at the device before repeating an action.",
    )
}

pub fn not_adb(reply: &[u8]) -> Error {
    let message = format!("Unexpected reply \"{}\" from the adb server", reply.escape_ascii());
    Error::new(Code::EnvironmentMissing, message).next("Check that nothing else holds adb's port.")
}
