use std::{fmt, io, net::IpAddr, path::PathBuf};

use mobiloop_outcome::{Code, Error, Result};
use tokio::net::TcpStream;

use crate::Stream;

const LOCALHOST: &str = "localhost";
const DEFAULT_PORT: u16 = 5037;

/// Where the adb server listens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Tcp { host: String, port: u16 },
    Unix(PathBuf),
}

impl Address {
    /// Follows the variables that adb itself reads, in its order.
    pub fn from_variables<'a>(variable: impl Fn(&str) -> Option<&'a str>) -> Result<Self> {
        let set = |name| variable(name).map(str::trim).filter(|value| !value.is_empty());
        if let Some(socket) = set("ADB_SERVER_SOCKET") {
            return Self::parse(socket).map_err(|error| error.within("ADB_SERVER_SOCKET"));
        }
        let port = set("ANDROID_ADB_SERVER_PORT")
            .map_or(Ok(DEFAULT_PORT), parse_port)
            .map_err(|error| error.within("ANDROID_ADB_SERVER_PORT"))?;
        Ok(Self::tcp(set("ANDROID_ADB_SERVER_ADDRESS").unwrap_or(LOCALHOST), port))
    }

    /// Reads `tcp:PORT`, `tcp:HOST:PORT` or `localfilesystem:PATH`.
    pub fn parse(socket: &str) -> Result<Self> {
        match socket.split_once(':') {
            Some(("tcp", rest)) => {
                let (host, port) = rest.rsplit_once(':').unwrap_or((LOCALHOST, rest));
                Ok(Self::tcp(host, parse_port(port)?))
            }
            Some(("localfilesystem", path)) if cfg!(unix) => Ok(Self::Unix(path.into())),
            _ => Err(Error::new(Code::InvalidConfig, format!("{socket:?} is not an adb socket"))
                .next("Write it as tcp:HOST:PORT.")),
        }
    }

    fn tcp(host: &str, port: u16) -> Self {
        let host = if host.is_empty() { LOCALHOST } else { host.trim_matches(['[', ']']) };
        Self::Tcp { host: host.to_owned(), port }
    }

    /// Whether adb itself would start a server there. It takes any numeric host, even 127.0.0.1,
    /// for someone else's server, such as the end of a tunnel.
    pub fn is_ours_to_start(&self) -> bool {
        match self {
            Self::Tcp { host, .. } => host == LOCALHOST,
            Self::Unix(_) => true,
        }
    }

    /// The port of a server on this machine that other tools would not find by themselves.
    pub fn unusual_local_port(&self) -> Option<u16> {
        let Self::Tcp { host, port } = self else { return None };
        let is_local = host == LOCALHOST || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        (is_local && *port != DEFAULT_PORT).then_some(*port)
    }

    pub(crate) async fn connect(&self) -> io::Result<Stream> {
        match self {
            Self::Tcp { host, port } => {
                // adb listens on IPv4, and Windows takes seconds to give up on ::1.
                let host = if host == LOCALHOST { "127.0.0.1" } else { host };
                let socket = TcpStream::connect((host, *port)).await?;
                socket.set_nodelay(true)?;
                Ok(Box::new(socket))
            }
            #[cfg(unix)]
            Self::Unix(path) => Ok(Box::new(tokio::net::UnixStream::connect(path).await?)),
            #[cfg(not(unix))]
            Self::Unix(_) => Err(io::ErrorKind::Unsupported.into()),
        }
    }
}

fn parse_port(port: &str) -> Result<u16> {
    port.parse().ok().filter(|port| *port != 0).ok_or_else(|| {
        Error::new(Code::InvalidConfig, format!("{port:?} is not a port from 1 to 65535"))
    })
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp { host, port } if host.contains(':') => write!(f, "tcp:[{host}]:{port}"),
            Self::Tcp { host, port } => write!(f, "tcp:{host}:{port}"),
            Self::Unix(path) => write!(f, "localfilesystem:{}", path.display()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(variables: &[(&str, &'static str)]) -> Result<String> {
        let find = |name: &str| variables.iter().find(|(key, _)| *key == name).map(|pair| pair.1);
        Address::from_variables(find).map(|address| address.to_string())
    }

    #[test]
    fn the_socket_variable_wins_over_the_port() {
        let port = ("ANDROID_ADB_SERVER_PORT", "5100");
        assert_eq!(address(&[]).unwrap(), "tcp:localhost:5037");
        assert_eq!(address(&[port]).unwrap(), "tcp:localhost:5100");
        for (socket, expected) in [
            ("tcp:7000", "tcp:localhost:7000"),
            ("tcp:localhost:7000", "tcp:localhost:7000"),
            ("tcp:[::1]:7000", "tcp:[::1]:7000"),
            ("", "tcp:localhost:5100"),
        ] {
            assert_eq!(address(&[port, ("ADB_SERVER_SOCKET", socket)]).unwrap(), expected);
        }
    }

    #[test]
    fn a_malformed_variable_is_named() {
        let error = address(&[("ADB_SERVER_SOCKET", "tcp:host:port")]).unwrap_err();
        assert!(error.message.starts_with("ADB_SERVER_SOCKET"), "{error}");
    }

    #[test]
    fn a_server_is_started_only_where_adb_would_start_one() {
        assert!(Address::parse("tcp:7000").unwrap().is_ours_to_start());
        for socket in ["tcp:127.0.0.1:7000", "tcp:lab.example.com:7000"] {
            assert!(!Address::parse(socket).unwrap().is_ours_to_start());
        }
    }
}
