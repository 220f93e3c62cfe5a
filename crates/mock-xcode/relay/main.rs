//! Stands where a program would, and passes its arguments and streams to the socket beside it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{env, fs, net::Shutdown, path::Path, process, thread};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    fn signal(number: i32, handler: extern "C" fn(i32)) -> usize;
}

extern "C" fn interrupted(_: i32) {
    INTERRUPTED.store(true, Ordering::Relaxed);
}

fn main() -> io::Result<()> {
    const SIGINT: i32 = 2;
    // SAFETY: the handler only stores to an atomic.
    unsafe { signal(SIGINT, interrupted) };
    let arguments: Vec<String> = env::args().collect();
    let mut socket = UnixStream::connect(Path::new(&arguments[0]).with_file_name("socket"))?;
    writeln!(socket, "{}", arguments.join("\0"))?;
    let mut input = socket.try_clone()?;
    thread::spawn(move || {
        let (mut stdin, mut chunk) = (io::stdin(), [0; 4096]);
        while let Ok(length @ 1..) = stdin.read(&mut chunk) {
            input.write_all(&chunk[..length])?;
        }
        input.shutdown(Shutdown::Write)
    });
    let mut frames = BufReader::new(socket);
    loop {
        let mut head = String::new();
        frames.read_line(&mut head)?;
        let Some((kind, number)) = head.trim().split_once(' ') else { process::exit(70) };
        let number: usize = number.parse().map_err(io::Error::other)?;
        if kind == "exit" {
            process::exit(number as i32);
        }
        let mut bytes = vec![0; number];
        frames.read_exact(&mut bytes)?;
        match kind {
            "out" => io::stdout().write_all(&bytes).and_then(|()| io::stdout().flush())?,
            "err" => io::stderr().write_all(&bytes)?,
            _ => record(&String::from_utf8_lossy(&bytes))?,
        }
    }
}

/// The file is written only at SIGINT. The limit ends a recorder that a failed test left behind.
fn record(path: &str) -> io::Result<()> {
    let started = Instant::now();
    while !INTERRUPTED.load(Ordering::Relaxed) {
        if started.elapsed() > Duration::from_secs(120) {
            process::exit(1);
        }
        thread::sleep(Duration::from_millis(5));
    }
    fs::write(path, b"\0\0\0\x14ftypqt  ")
}
