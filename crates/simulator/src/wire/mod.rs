//! The protocols of adb.

pub mod adbd;
pub mod server;
mod service;
mod shell;
mod sync;

use std::io;

use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
};

const FEATURES: &str = "shell_v2,cmd,stat_v2,fixed_push_mkdir,apex";

pub trait Duplex: AsyncRead + AsyncWrite + Send + Unpin + 'static {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin + 'static> Duplex for T {}

/// Serves each connection in a task of its own.
async fn accept<F>(
    listener: std::net::TcpListener,
    serve: impl Fn(TcpStream) -> F,
) -> io::Result<()>
where
    F: Future<Output = io::Result<()>> + Send + 'static,
{
    listener.set_nonblocking(true)?;
    let listener = TcpListener::from_std(listener)?;
    loop {
        let (socket, _) = listener.accept().await?;
        _ = socket.set_nodelay(true);
        tokio::spawn(serve(socket));
    }
}
