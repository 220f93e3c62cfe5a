//! The phone's side of the adb transport, for the real adb server to connect to.

use std::{collections::HashMap, io, net::TcpListener, sync::Arc};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpStream, tcp::OwnedReadHalf},
    sync::{Notify, mpsc},
    task::JoinSet,
};

use super::{FEATURES, accept, service::Service};
use crate::{Phone, phone::Link};

const VERSION: u32 = 0x0100_0001;
const MAX_PAYLOAD: usize = 1 << 20;
const STREAM_BUFFER: usize = 256 << 10;

type Outbox = mpsc::UnboundedSender<Vec<u8>>;

/// The connection's handle on one stream. Dropping it closes the stream.
struct Stream {
    received: mpsc::UnboundedSender<Vec<u8>>,
    acknowledged: Arc<Notify>,
}

pub async fn serve(listener: TcpListener, phone: Phone) -> io::Result<()> {
    accept(listener, |socket| connection(socket, phone.clone())).await
}

async fn connection(socket: TcpStream, phone: Phone) -> io::Result<()> {
    let (reader, mut writer) = socket.into_split();
    let (outbox, mut queue) = mpsc::unbounded_channel::<Vec<u8>>();
    let send = async {
        while let Some(packet) = queue.recv().await {
            writer.write_all(&packet).await?;
        }
        Ok(())
    };
    let mut link = phone.link();
    if *link.borrow_and_update() != Link::Online {
        return Ok(());
    }
    tokio::select! {
        biased;
        _ = link.changed() => Ok(()),
        ended = send => ended,
        ended = receive(BufReader::new(reader), &outbox, &phone) => ended,
    }
}

async fn receive(
    mut reader: BufReader<OwnedReadHalf>,
    outbox: &Outbox,
    phone: &Phone,
) -> io::Result<()> {
    let (mut streams, mut tasks, mut last_id) = (HashMap::<u32, Stream>::new(), JoinSet::new(), 0);
    loop {
        let mut header = [0; 6];
        for word in &mut header {
            *word = reader.read_u32_le().await?;
        }
        let [command, theirs, ours, length, ..] = header;
        if length as usize > MAX_PAYLOAD {
            return Err(io::Error::other("oversize packet"));
        }
        let mut payload = vec![0; length as usize];
        reader.read_exact(&mut payload).await?;
        match (&command.to_le_bytes(), streams.get(&ours)) {
            (b"CNXN", _) => {
                let names = ["ro.product.name", "ro.product.model", "ro.product.device"];
                let properties = names.map(|name| format!("{name}={};", phone.os().property(name)));
                let banner = format!("device::{}features={FEATURES}", properties.concat());
                _ = outbox.send(packet(b"CNXN", VERSION, MAX_PAYLOAD as u32, banner.as_bytes()));
            }
            (b"OPEN", _) => {
                while tasks.try_join_next().is_some() {}
                streams.retain(|_, stream| !stream.received.is_closed());
                last_id += 1;
                let (received, inbox) = mpsc::unbounded_channel();
                let acknowledged = Arc::new(Notify::new());
                streams.insert(last_id, Stream { received, acknowledged: acknowledged.clone() });
                let name = String::from_utf8_lossy(&payload).trim_end_matches('\0').to_owned();
                let pump = Pump { ours: last_id, theirs, outbox: outbox.clone(), acknowledged };
                tasks.spawn(pump.run(phone.clone(), name, inbox));
            }
            (b"WRTE", Some(stream)) => _ = stream.received.send(payload),
            (b"OKAY", Some(stream)) => stream.acknowledged.notify_one(),
            (b"CLSE", _) => _ = streams.remove(&ours),
            _ => {}
        }
    }
}

/// Carries one stream's bytes between packets and its service.
struct Pump {
    ours: u32,
    theirs: u32,
    outbox: Outbox,
    acknowledged: Arc<Notify>,
}

impl Pump {
    fn send(&self, command: &[u8; 4], payload: &[u8]) {
        _ = self.outbox.send(packet(command, self.ours, self.theirs, payload));
    }

    async fn run(self, phone: Phone, name: String, mut inbox: mpsc::UnboundedReceiver<Vec<u8>>) {
        let Some(service) = Service::open(&phone, &name).await else {
            return Self { ours: 0, ..self }.send(b"CLSE", &[]);
        };
        self.send(b"OKAY", &[]);
        let (near, far) = tokio::io::duplex(STREAM_BUFFER);
        tokio::spawn(service.run(phone, far));
        let (mut reader, mut writer) = tokio::io::split(near);
        let inward = async {
            while let Some(bytes) = inbox.recv().await {
                _ = writer.write_all(&bytes).await;
                self.send(b"OKAY", &[]);
            }
        };
        let outward = async {
            let mut buffer = Vec::with_capacity(STREAM_BUFFER);
            while let Ok(1..) = reader.read_buf(&mut buffer).await {
                self.send(b"WRTE", &buffer);
                buffer.clear();
                self.acknowledged.notified().await;
            }
        };
        tokio::select! {
            () = inward => {}
            () = outward => {}
        }
        self.send(b"CLSE", &[]);
    }
}

fn packet(command: &[u8; 4], first: u32, second: u32, payload: &[u8]) -> Vec<u8> {
    let command = u32::from_le_bytes(*command);
    // Only the handshake's checksum is checked.
    let summed = if &command.to_le_bytes() == b"CNXN" { payload } else { &[] };
    let checksum = summed.iter().map(|byte| u32::from(*byte)).sum();
    let header = [command, first, second, payload.len() as u32, checksum, !command];
    [header.map(u32::to_le_bytes).as_flattened(), payload].concat()
}
