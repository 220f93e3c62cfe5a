//! A command's three streams.

use std::sync::{Arc, Mutex, PoisonError};

use tokio::{
    io::{AsyncRead, AsyncReadExt},
    sync::mpsc,
};

use crate::{Phone, os::files::User};

/// The kinds of frame in the shell protocol.
pub const STDOUT: u8 = 1;
pub const STDERR: u8 = 2;

#[derive(Clone)]
pub enum Sink {
    Null,
    /// The client. Only a terminal can be opened again by name, as `/dev/tty`.
    Wire {
        frames: mpsc::Sender<(u8, Vec<u8>)>,
        kind: u8,
        terminal: bool,
    },
    Pipe(Pipe),
    File(Phone, User, String),
}

#[derive(Clone, Default)]
pub struct Pipe(Arc<Mutex<Vec<u8>>>);

impl Pipe {
    pub fn take(&self) -> Vec<u8> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Sink {
    pub async fn write(&self, bytes: impl Into<Vec<u8>>) {
        let bytes = bytes.into();
        match self {
            _ if bytes.is_empty() => {}
            Self::Null => {}
            Self::Wire { frames, kind, .. } => _ = frames.send((*kind, bytes)).await,
            Self::Pipe(pipe) => pipe.0.lock().unwrap_or_else(PoisonError::into_inner).extend(bytes),
            Self::File(phone, user, path) => _ = phone.os().files.append(user, path, &bytes),
        }
    }
}

#[derive(Clone)]
pub struct Source(Arc<tokio::sync::Mutex<Box<dyn AsyncRead + Send + Unpin>>>);

impl Source {
    pub fn new(reader: impl AsyncRead + Send + Unpin + 'static) -> Self {
        Self(Arc::new(tokio::sync::Mutex::new(Box::new(reader))))
    }

    pub fn of(bytes: Vec<u8>) -> Self {
        Self::new(std::io::Cursor::new(bytes))
    }

    /// Reads until the end or until `limit` bytes.
    pub async fn read(&self, limit: u64) -> Vec<u8> {
        let mut bytes = Vec::new();
        _ = (&mut *self.0.lock().await).take(limit).read_to_end(&mut bytes).await;
        bytes
    }
}

#[derive(Clone)]
pub struct Streams {
    pub input: Source,
    pub output: Sink,
    pub errors: Sink,
}
