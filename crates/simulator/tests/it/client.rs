//! A blocking client of the adb server's protocol, independent of the product's own.

use std::{
    io::{Read, Write},
    net::TcpStream,
    time::{Duration, Instant},
};

use mobiloop_simulator::{Apk, Options, Phone, Simulator};

pub const APP: &str = "dev.example.app";

pub struct Device(pub Simulator);

#[derive(Debug, Default)]
pub struct Output {
    pub out: String,
    pub err: String,
    pub status: Option<u8>,
}

impl Device {
    pub fn new() -> Self {
        Self(Simulator::new(Options::default()).unwrap())
    }

    pub fn showing(screen: &str) -> Self {
        let device = Self::new();
        device.phone().install(&Apk::new(APP, screen)).unwrap();
        device
    }

    pub fn phone(&self) -> &Phone {
        self.0.phone(0)
    }

    /// Sends each request and reads its status; a refusal's text is the error.
    pub fn open(&self, requests: &[&str]) -> Result<TcpStream, String> {
        let mut socket = TcpStream::connect(&self.0.adb_server_socket()[4..]).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
        for request in requests {
            socket.write_all(format!("{:04x}{request}", request.len()).as_bytes()).unwrap();
            let mut status = [0; 4];
            socket.read_exact(&mut status).unwrap();
            if &status != b"OKAY" {
                return Err(String::from_utf8(drain(socket)).unwrap()[4..].into());
            }
        }
        Ok(socket)
    }

    pub fn exec(&self, command: &str, input: &[u8]) -> Vec<u8> {
        let mut socket = self.open(&["host:transport:sim-1", &format!("exec:{command}")]).unwrap();
        socket.write_all(input).unwrap();
        drain(socket)
    }

    pub fn shell(&self, command: &str) -> Output {
        let socket = self.open(&["host:transport:sim-1", &format!("shell,v2,raw:{command}")]);
        let (bytes, mut output) = (drain(socket.unwrap()), Output::default());
        let mut rest = bytes.as_slice();
        while let Some(([kind, length @ ..], tail)) = rest.split_first_chunk::<5>() {
            let (data, tail) = tail.split_at(u32::from_le_bytes(*length) as usize);
            match kind {
                1 => output.out += &String::from_utf8_lossy(data),
                2 => output.err += &String::from_utf8_lossy(data),
                _ => output.status = Some(data[0]),
            }
            rest = tail;
        }
        output
    }

    pub fn out(&self, command: &str) -> String {
        let output = self.shell(command);
        assert_eq!((output.status, output.err.as_str()), (Some(0), ""), "{command}");
        output.out
    }

    pub fn install(&self, apk: &Apk, flags: &str) -> String {
        let bytes = apk.bytes().unwrap();
        let command = format!("cmd package install {flags} -S {}", bytes.len());
        String::from_utf8(self.exec(&command, &bytes)).unwrap()
    }

    pub fn dump(&self) -> String {
        String::from_utf8(self.exec("uiautomator dump /dev/tty", &[])).unwrap()
    }

    /// `X Y` of the middle of the first node whose XML holds `needle`.
    pub fn center(&self, needle: &str) -> String {
        let dump = self.dump();
        let node = dump.split("<node").find(|node| node.contains(needle)).expect(needle);
        let bounds = node.split("bounds=\"").nth(1).unwrap().split(['[', ']', ',']);
        let edges: Vec<i32> = bounds.flat_map(str::parse).collect();
        format!("{} {}", (edges[0] + edges[2]) / 2, (edges[1] + edges[3]) / 2)
    }

    pub fn tap(&self, needle: &str) {
        self.out(&format!("input tap {}", self.center(needle)));
    }

    pub fn sign_in(&self) {
        self.tap("id/email");
        self.out("input text ada@example.com");
        self.tap("id/password");
        self.out("input text correct%shorse");
        self.tap("Sign in");
    }
}

pub fn drain(mut socket: TcpStream) -> Vec<u8> {
    let mut bytes = Vec::new();
    socket.read_to_end(&mut bytes).unwrap();
    bytes
}

pub fn eventually(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(30), "the condition never held");
        std::thread::sleep(Duration::from_millis(5));
    }
}
