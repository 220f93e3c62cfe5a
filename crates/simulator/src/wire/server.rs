//! An adb server for the simulated phones, so that clients need no adb at all.

use std::{
    collections::BTreeMap,
    io,
    net::{Ipv4Addr, TcpListener},
    sync::Arc,
};

use futures_util::future::select_all;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    sync::Mutex,
    task::AbortHandle,
};

use super::{FEATURES, accept, service::Service};
use crate::{Phone, phone::Link};

const VERSION: &str = "0029";

struct Server {
    phones: Vec<Phone>,
    /// By local port: the line for `list-forward`, and the task that listens.
    forwards: Mutex<BTreeMap<u16, (String, AbortHandle)>>,
}

/// The text of a `FAIL`.
type Refusal = String;

pub async fn serve(listener: TcpListener, phones: Vec<Phone>) -> io::Result<()> {
    let server = Arc::new(Server { phones, forwards: Mutex::default() });
    accept(listener, |socket| server.clone().connection(socket)).await
}

impl Server {
    async fn connection(self: Arc<Self>, mut socket: TcpStream) -> io::Result<()> {
        let request = read_request(&mut socket).await?;
        let (selector, query) = self.split(&request);
        if query.starts_with("track-devices") {
            return self.track(socket, query.ends_with("-l")).await;
        }
        if !matches!(query, "transport" | "tport") {
            let reply = self.answer(selector, query).await;
            return socket
                .write_all(reply.map_or_else(fail, |reply| format!("OKAY{reply}")).as_bytes())
                .await;
        }
        let (id, phone) = match self.ready(selector) {
            Ok(chosen) => chosen,
            Err(refusal) => return socket.write_all(fail(refusal).as_bytes()).await,
        };
        let id = if query == "tport" { id.to_le_bytes().to_vec() } else { Vec::new() };
        socket.write_all(&[b"OKAY".as_slice(), &id].concat()).await?;
        let name = read_request(&mut socket).await?;
        match Service::open(phone, &name).await.filter(|_| self.ready(selector).is_ok()) {
            Some(service) => {
                socket.write_all(b"OKAY").await?;
                service.run(phone.clone(), socket).await
            }
            None => socket.write_all(fail("closed".into()).as_bytes()).await,
        }
    }

    /// The phone that a request names, if any, and what it asks.
    fn split<'a>(&self, request: &'a str) -> (Option<&'a str>, &'a str) {
        let by_id = ["host-transport-id:", "host-serial:"]
            .iter()
            .find_map(|head| request.strip_prefix(head));
        if let Some(rest) = by_id {
            // A serial may hold colons.
            let known =
                self.phones.iter().map(Phone::serial).find(|s| rest.starts_with(&format!("{s}:")));
            let end =
                known.map(str::len).or(rest.find(":forward")).or(rest.rfind(':')).unwrap_or(0);
            return (Some(&rest[..end]), rest.get(end + 1..).unwrap_or_default());
        }
        let query = request.split_once(':').map_or(request, |(_host, query)| query);
        match query.split_once(':') {
            Some(("transport" | "transport-id", serial)) => (Some(serial), "transport"),
            Some(("tport", which)) => (which.strip_prefix("serial:"), "tport"),
            None if query.starts_with("transport-") => (None, "transport"),
            _ => (None, query),
        }
    }

    /// The phones that are plugged in, with their transport ids and states.
    fn attached(&self) -> impl Iterator<Item = (u64, &Phone, &'static str)> {
        (1..).zip(&self.phones).filter_map(|(id, phone)| {
            let state = match *phone.link().borrow() {
                Link::Online => "device",
                Link::Offline => "offline",
                Link::Unauthorized => "unauthorized",
                Link::Unplugged => return None,
            };
            Some((id, phone, state))
        })
    }

    fn ready(&self, selector: Option<&str>) -> Result<(u64, &Phone), Refusal> {
        let named = |id: u64, phone: &Phone| {
            selector.is_none_or(|name| name == phone.serial() || name == id.to_string())
        };
        let found: Vec<_> = self.attached().filter(|(id, phone, _)| named(*id, phone)).collect();
        match (found.as_slice(), selector) {
            ([(id, phone, "device")], _) => Ok((*id, phone)),
            ([(.., "offline")], _) => Err("device offline".into()),
            ([_], _) => Err(
                "device unauthorized.\nOtherwise check for a confirmation dialog on your device."
                    .into(),
            ),
            ([], Some(serial)) => Err(format!("device '{serial}' not found")),
            ([], None) => Err("no devices/emulators found".into()),
            _ => Err("more than one device/emulator".into()),
        }
    }

    fn list(&self, long: bool) -> String {
        let line = |(id, phone, state): (u64, &Phone, &str)| {
            let (serial, model) =
                (phone.serial(), phone.os().property("ro.product.model").replace(' ', "_"));
            let details = format!(" product:simulator model:{model} device:simulator");
            match (long, state) {
                (false, _) => format!("{serial}\t{state}\n"),
                (true, "device") => format!("{serial:22} {state}{details} transport_id:{id}\n"),
                (true, _) => format!("{serial:22} {state} transport_id:{id}\n"),
            }
        };
        framed(&self.attached().map(line).collect::<String>())
    }

    async fn track(&self, mut socket: TcpStream, long: bool) -> io::Result<()> {
        socket.write_all(b"OKAY").await?;
        let mut links: Vec<_> = self.phones.iter().map(Phone::link).collect();
        loop {
            socket.write_all(self.list(long).as_bytes()).await?;
            let changes: Vec<_> = links.iter_mut().map(|link| Box::pin(link.changed())).collect();
            let any = !changes.is_empty();
            tokio::select! {
                _ = async { select_all(changes).await.1 }, if any => {}
                _ = socket.read_u8() => return Ok(()),
            }
        }
    }

    /// What follows `OKAY`.
    async fn answer(&self, selector: Option<&str>, query: &str) -> Result<String, Refusal> {
        let (verb, argument) = query.split_once(':').unwrap_or((query, ""));
        Ok(match verb {
            "version" => framed(VERSION),
            "devices" | "devices-l" => self.list(verb == "devices-l"),
            "host-features" => framed(FEATURES),
            "features" => self.ready(selector).map(|_| framed(FEATURES))?,
            "get-state" => self.ready(selector).map(|_| framed("device"))?,
            "get-serialno" => framed(self.ready(selector)?.1.serial()),
            "connect" => framed(&format!("failed to connect to '{argument}': Connection refused")),
            "forward" => self.forward(self.ready(selector)?.1, argument).await?,
            "list-forward" => framed(
                &self
                    .forwards
                    .lock()
                    .await
                    .values()
                    .map(|(line, _)| line.as_str())
                    .collect::<String>(),
            ),
            "killforward" => {
                let removed = self.forwards.lock().await.remove(&port(argument)?);
                removed.ok_or(format!("listener '{argument}' not found"))?.1.abort();
                "OKAY".into()
            }
            _ if verb.starts_with("wait-for-") && verb.ends_with("-device") => {
                while self.ready(selector).is_err() {
                    tokio::time::sleep(std::time::Duration::from_millis(20)).await;
                }
                "OKAY".into()
            }
            _ => return Err("unknown host service".into()),
        })
    }

    async fn forward(&self, phone: &Phone, pair: &str) -> Result<String, Refusal> {
        let (local, remote) =
            pair.trim_start_matches("norebind:").split_once(';').ok_or("bad forward")?;
        let mut forwards = self.forwards.lock().await;
        if let Some((_, old)) = forwards.remove(&port(local)?) {
            old.abort();
            tokio::task::yield_now().await;
        }
        let cannot_bind = |error| format!("cannot bind listener: {error}");
        let listener =
            TcpListener::bind((Ipv4Addr::LOCALHOST, port(local)?)).map_err(cannot_bind)?;
        let port = listener.local_addr().map_err(cannot_bind)?.port();
        let line = format!("{} tcp:{port} {remote}\n", phone.serial());
        let target = (phone.clone(), remote.to_owned());
        let task = tokio::spawn(accept(listener, move |socket| {
            let (phone, remote) = target.clone();
            async move {
                let Some(service) = Service::open(&phone, &remote).await else { return Ok(()) };
                service.run(phone, socket).await
            }
        }));
        forwards.insert(port, (line, task.abort_handle()));
        Ok(format!("OKAY{}", framed(&port.to_string())))
    }
}

fn port(local: &str) -> Result<u16, Refusal> {
    local
        .strip_prefix("tcp:")
        .and_then(|port| port.parse().ok())
        .ok_or(format!("bad port '{local}'"))
}

fn framed(text: &str) -> String {
    format!("{:04x}{text}", text.len())
}

fn fail(refusal: Refusal) -> String {
    format!("FAIL{}", framed(&refusal))
}

async fn read_request(socket: &mut TcpStream) -> io::Result<String> {
    let mut length = [0; 4];
    socket.read_exact(&mut length).await?;
    let length =
        usize::from_str_radix(&String::from_utf8_lossy(&length), 16).map_err(io::Error::other)?;
    let mut request = vec![0; length];
    socket.read_exact(&mut request).await?;
    Ok(String::from_utf8_lossy(&request).into_owned())
}
