use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use mobiloop_adb::{Address, Command, Device, Server};
use mobiloop_outcome::Code;
use mobiloop_simulator::{Fault, Options, Simulator};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpSocket, TcpStream},
};

const PATIENCE: Duration = Duration::from_secs(60);

fn phone() -> (Simulator, Device) {
    let simulator = Simulator::new(Options::default()).unwrap();
    let server = Server::new(Address::parse(&simulator.adb_server_socket()).unwrap(), None);
    (simulator, server.device("sim-1", PATIENCE))
}

#[tokio::test]
async fn a_shell_keeps_its_streams_and_exit_code_apart() {
    let (_simulator, device) = phone();
    let command = Command::new("echo").arg("a  'b' $c").then(Command::new("cat /missing"));
    let output = device.shell(&command).await.unwrap();
    assert_eq!((output.stdout.as_str(), output.exit_code), ("a  'b' $c\n", 1));
    assert!(output.stderr.contains("/missing"));
    assert!(device.run(&command).await.unwrap_err().message.starts_with("Command failed (1)"));
}

#[tokio::test]
async fn nine_megabytes_go_there_and_back_unchanged() {
    let (_simulator, device) = phone();
    let (path, mut content) = ("/data/local/tmp/a b,c", vec![0; 9 << 20]);
    fastrand::Rng::with_seed(1).fill(&mut content);
    assert_eq!(device.stat(path).await.unwrap(), None);
    assert!(device.pull(path, &mut Vec::new()).await.is_err());
    device.push(&content[..], path, 0o644).await.unwrap();
    assert_eq!(device.stat(path).await.unwrap().unwrap().size, 9 << 20);

    let (mut pulled, mut streamed, cat) = (Vec::new(), Vec::new(), Command::new("cat").arg(path));
    device.pull(path, &mut pulled).await.unwrap();
    device.shell_into(&cat, &mut streamed).await.unwrap();
    assert!(
        [pulled, streamed, device.exec(&cat).await.unwrap()].iter().all(|copy| *copy == content)
    );
}

#[tokio::test]
async fn a_slow_or_lost_phone_is_an_error_that_shows_no_argument() {
    let (simulator, device) = phone();
    let typing = Command::new("input text").arg("hunter2");
    simulator.phone(0).inject(Fault::GoneOn("input".into()));
    assert_eq!(device.shell(&typing).await.unwrap_err().code, Code::DeviceUnavailable);
    simulator.phone(0).inject(Fault::Plug);
    simulator.phone(0).inject(Fault::Latency(PATIENCE));
    let error = device.with_timeout(Duration::from_millis(50)).shell(&typing).await.unwrap_err();
    assert!(error.code == Code::Timeout && !error.message.contains("hunter2"), "{error}");
}

#[tokio::test]
async fn what_the_protocol_cannot_carry_is_refused() {
    let (simulator, device) = phone();
    for (word, code) in
        [("a\0b".to_owned(), Code::InvalidArgument), ("a".repeat(70_000), Code::TooLarge)]
    {
        assert_eq!(device.shell(&Command::new("echo").arg(word)).await.unwrap_err().code, code);
    }
    assert_eq!(
        device.open("localabstract:nobody").await.err().unwrap().code,
        Code::AutomationError
    );
    assert!(simulator.phone(0).commands().is_empty());
}

#[tokio::test]
async fn the_tracker_sees_a_phone_leave() {
    let (simulator, device) = phone();
    let tracker = device.server().track_devices().await.unwrap();
    let gone = tracker.until(PATIENCE, |devices| {
        simulator.phone(0).inject(Fault::Unplug);
        devices.is_empty().then_some(())
    });
    assert_eq!(gone.await.unwrap(), Some(()));
}

#[tokio::test]
async fn a_missing_server_is_started_once_for_all_who_wait() {
    let (simulator, _) = phone();
    let upstream = simulator.adb_server_socket().replace("tcp:", "");
    // Bound but not listening, so it refuses connections and no other test can take the port.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = Address::parse(&format!("tcp:{}", socket.local_addr().unwrap().port())).unwrap();
    let (socket, starts) = (std::sync::Mutex::new(Some(socket)), Arc::new(AtomicUsize::new(0)));
    let counted = starts.clone();
    let starter = move || {
        counted.fetch_add(1, Ordering::Relaxed);
        let listener = socket.lock().unwrap().take().unwrap().listen(8).unwrap();
        tokio::spawn(relay(listener, upstream.clone()));
        Box::pin(async { Ok(()) }) as _
    };
    let server = Server::new(address, Some(Box::new(starter)));
    let (version, devices) = tokio::join!(server.version(), server.devices());
    assert_eq!(
        (version.unwrap(), devices.unwrap().len(), starts.load(Ordering::Relaxed)),
        (41, 1, 1)
    );
}

async fn relay(listener: TcpListener, upstream: String) {
    while let Ok((mut client, _)) = listener.accept().await {
        let mut server = TcpStream::connect(&upstream).await.unwrap();
        tokio::spawn(async move { tokio::io::copy_bidirectional(&mut client, &mut server).await });
    }
}

#[tokio::test]
async fn another_program_on_the_port_is_named_as_such() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = Address::parse(&format!("tcp:{}", listener.local_addr().unwrap())).unwrap();
    let answer = async {
        let (mut client, _) = listener.accept().await.unwrap();
        client.read_u8().await.unwrap();
        client.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n").await.unwrap();
        client
    };
    let server = Server::new(address, None);
    let (_open, devices) = tokio::join!(answer, server.devices());
    assert_eq!(devices.unwrap_err().code, Code::EnvironmentMissing);
}
