//! The services that a stream to a phone can ask for.

use std::{io, time::Duration};

use super::{Duplex, shell::Session, sync};
use crate::{Fault, Phone, servers::Server};

pub enum Service {
    Shell(Session),
    Sync,
    Server(Server),
    Reboot,
}

impl Service {
    /// None when the phone refuses the stream.
    pub async fn open(phone: &Phone, name: &str) -> Option<Self> {
        phone.lag().await;
        let (head, rest) = name.split_once(':')?;
        let mut options = head.split(',');
        Some(match options.next()? {
            "shell" => Self::Shell(Session::new(rest, &options.collect::<Vec<_>>())),
            "exec" => Self::Shell(Session::new(rest, &[])),
            "sync" => Self::Sync,
            "reboot" => Self::Reboot,
            _ => Self::Server(Server::listening(phone, name)?),
        })
    }

    /// Ends early, with the stream dropped, when the phone goes away.
    pub async fn run(self, phone: Phone, stream: impl Duplex) -> io::Result<()> {
        let mut link = phone.link();
        let work = async {
            match self {
                Self::Shell(session) => session.run(&phone, stream).await,
                Self::Sync => sync::serve(&phone, stream).await,
                Self::Server(server) => server.serve(&phone, stream).await,
                Self::Reboot => {
                    phone.inject(Fault::Reboot(Duration::from_secs(1)));
                    Ok(())
                }
            }
        };
        tokio::select! {
            biased;
            _ = link.changed() => Ok(()),
            result = work => result,
        }
    }
}
