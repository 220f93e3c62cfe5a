mod launch;
mod protocol;
mod source;

use mobiloop_adb::Device;
use mobiloop_simulator::{Options, Phone, Simulator, sample};

fn simulated() -> (Simulator, Phone, Device) {
    let simulator = Simulator::new(Options::default()).unwrap();
    let phone = simulator.phone(0).clone();
    let adb = protocol::device(&simulator.adb_server_socket(), phone.serial());
    (simulator, phone, adb)
}

#[tokio::test]
async fn the_simulators_stand_in_keeps_the_protocol() {
    let (_simulator, phone, adb) = simulated();
    protocol::run(adb, || phone.launch(sample::PACKAGE).unwrap()).await;
    assert_eq!(phone.unknown_commands(), [""; 0]);
}
