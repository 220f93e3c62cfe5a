//! Simulated Android phones, for the demo, tests and benchmarks.
//!
//! The phones are served twice: through an adb server of their own, and each on an adbd port to
//! which the real adb can connect. An app's screens and behaviour are data inside its APK; the
//! language is described in `docs/simulator.md`.

mod agent;
mod apk;
mod app;
mod commands;
mod controls;
mod fault;
mod markup;
mod os;
mod phone;
pub mod sample;
mod servers;
mod shell;
mod view;
mod wire;

use std::net::{Ipv4Addr, SocketAddr, TcpListener};

pub use apk::{Apk, DEBUG_APK, pack};
pub use controls::{Input, LogLine};
pub use fault::Fault;
use mobiloop_outcome::{Error, IoContext, Result};
pub use os::Tap;
pub use phone::Phone;
use tokio::{runtime, sync::oneshot};

pub const MAX_PHONES: usize = 64;

#[derive(Clone, Debug)]
pub struct Options {
    pub phones: usize,
    /// The XML of a saved dump, for every phone to show in place of the sample app.
    pub screen: Option<String>,
    /// Serials for the first phones. The others are `sim-1`, `sim-2` and so on, by position.
    pub serials: Vec<String>,
    /// From 35 on, a dump has a `hint` attribute.
    pub api_level: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self { phones: 1, screen: None, serials: Vec::new(), api_level: 34 }
    }
}

/// Serves on loopback, from a thread of its own, until it is dropped.
pub struct Simulator {
    address: SocketAddr,
    phones: Vec<Phone>,
    _stop_on_drop: oneshot::Sender<()>,
}

impl Simulator {
    pub async fn start(options: Options) -> Result<Self> {
        Self::new(options)
    }

    /// The same as [`Simulator::start`], for callers with no runtime.
    pub fn new(options: Options) -> Result<Self> {
        if options.phones > MAX_PHONES {
            return Err(Error::invalid(format!("At most {MAX_PHONES} phones can be simulated")));
        }
        let (server, address) = listen()?;
        let adbds = (0..options.phones).map(|_| listen()).collect::<Result<Vec<_>>>()?;

        let runtime = runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.cannot("start the simulator")?;
        let handle = runtime.handle().clone();
        let (stop, stopped) = oneshot::channel();
        std::thread::spawn(move || runtime.block_on(stopped));

        let mut phones = Vec::new();
        for (index, (listener, adbd)) in adbds.into_iter().enumerate() {
            let serial =
                options.serials.get(index).cloned().unwrap_or(format!("sim-{}", index + 1));
            let os = os::Os::new(&serial, options.api_level);
            let phone = Phone::new(serial, adbd, os, handle.clone());
            phone.install(&sample::apk(sample::Bug::None))?;
            options.screen.iter().try_for_each(|dump| phone.show(dump))?;
            handle.spawn(wire::adbd::serve(listener, phone.clone()));
            phones.push(phone);
        }
        handle.spawn(wire::server::serve(server, phones.clone()));
        Ok(Self { address, phones, _stop_on_drop: stop })
    }

    /// The value for `ADB_SERVER_SOCKET`.
    pub fn adb_server_socket(&self) -> String {
        format!("tcp:{}", self.address)
    }

    /// Panics when there is no such phone.
    pub fn phone(&self, index: usize) -> &Phone {
        &self.phones[index]
    }

    pub fn phones(&self) -> &[Phone] {
        &self.phones
    }
}

fn listen() -> Result<(TcpListener, SocketAddr)> {
    let bound = TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
    bound.and_then(|socket| socket.local_addr().map(|at| (socket, at))).cannot("listen on loopback")
}
