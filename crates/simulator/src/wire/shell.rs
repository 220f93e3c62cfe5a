//! The `shell` and `exec` services.

use std::io;

use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt, DuplexStream},
    sync::mpsc,
};

use super::Duplex;
use crate::{
    Phone,
    shell::{STDERR, STDOUT, Shell, Sink, Source, Streams},
};

const STDIN: u8 = 0;
const EXIT: u8 = 3;
const CLOSE_STDIN: u8 = 4;
const MAX_FRAME: usize = 64 << 10;

pub struct Session {
    command: String,
    /// Version 2 has frames, which carry the errors and the exit status apart.
    framed: bool,
    /// A terminal that is not raw turns line feeds into CR LF.
    cooked: bool,
}

impl Session {
    pub fn new(command: &str, options: &[&str]) -> Self {
        Self {
            command: command.to_owned(),
            framed: options.contains(&"v2"),
            cooked: options.contains(&"pty"),
        }
    }

    pub async fn run(self, phone: &Phone, stream: impl Duplex) -> io::Result<()> {
        let (reader, mut writer) = tokio::io::split(stream);
        let (feed, input) = tokio::io::duplex(MAX_FRAME);
        let (frames, mut queue) = mpsc::channel(8);
        let terminal = self.cooked || !self.framed;
        let sink = |kind| Sink::Wire { frames: frames.clone(), kind, terminal };
        let errors = sink(if terminal { STDOUT } else { STDERR });
        let streams = Streams { input: Source::new(input), output: sink(STDOUT), errors };

        let command = async {
            let status = Shell::new(phone.clone(), streams).run(&self.command).await;
            frames.send((EXIT, vec![status])).await.map_err(io::Error::other)
        };
        let output = async {
            while let Some((kind, mut bytes)) = queue.recv().await {
                if self.cooked && kind != EXIT {
                    bytes =
                        bytes.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]);
                }
                for chunk in bytes.chunks(MAX_FRAME) {
                    if self.framed {
                        let length = (chunk.len() as u32).to_le_bytes();
                        writer.write_all(&[&[kind], &length[..], chunk].concat()).await?;
                    } else if kind != EXIT {
                        writer.write_all(chunk).await?;
                    }
                }
                if kind == EXIT {
                    break;
                }
            }
            Ok(())
        };
        // A client that closes its side, even only for writing, hangs the command up.
        tokio::select! {
            biased;
            ended = async { tokio::try_join!(command, output) } => ended.map(drop),
            closed = self.forward_input(reader, feed) => closed,
        }
    }

    async fn forward_input(
        &self,
        mut reader: impl AsyncRead + Unpin,
        mut feed: DuplexStream,
    ) -> io::Result<()> {
        if !self.framed {
            _ = tokio::io::copy(&mut reader, &mut feed).await;
            feed.shutdown().await?;
            // The command may still be reading what was sent before the end.
            tokio::task::yield_now().await;
            return tokio::io::copy(&mut reader, &mut tokio::io::sink()).await.map(drop);
        }
        loop {
            let (kind, length) = (reader.read_u8().await?, reader.read_u32_le().await?);
            let mut bytes = Vec::new();
            (&mut reader).take(length.into()).read_to_end(&mut bytes).await?;
            _ = match kind {
                STDIN => feed.write_all(&bytes).await,
                CLOSE_STDIN => feed.shutdown().await,
                _ => Ok(()),
            };
        }
    }
}
