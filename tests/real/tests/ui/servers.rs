//! Split servers, as separate processes on one phone.

use mobiloop_real_tests::{Rig, Sdk, binary};
use serde_json::json;

#[test]
fn a_lease_holds_through_the_ui_and_flow_servers_and_keeps_a_fourth_process_out() {
    let mut rig = Rig::with_adb();
    rig.set("MOBILOOP_GRANT", "device.*,ui.*,flow.*");
    let [mut device, mut ui, mut flow] = ["device", "ui", "flow"]
        .map(|group| rig.connect(Sdk::TypeScript, &format!("mobiloop-{group}-mcp")));
    let outsider = || {
        rig.command(binary("mobiloop")).args(["tap", "Remember me"]).output().unwrap().status.code()
    };

    let lease = device.ok("device_claim", json!({"owner": "nightly"}))["lease"].take();
    ui.ok("ui_tap", json!({"target": "Remember me", "lease": lease}));
    let steps = json!([{"action": "ui.tap", "target": "Remember me"}]);
    flow.ok("flow_run_script", json!({"device": rig.serial, "steps": steps, "lease": lease}));
    assert_eq!((outsider(), rig.phone().taps().len()), (Some(6), 2));

    device.ok("device_release", json!({ "lease": lease }));
    assert_eq!((outsider(), rig.phone().taps().len()), (Some(0), 3));
}

#[test]
fn the_ui_servers_listing_fits_in_8_kb_with_its_approvals() {
    let rig = Rig::simulated();
    let listing = json!(rig.connect(Sdk::TypeScript, "mobiloop-ui-mcp").tools()).to_string();
    assert!(listing.contains("approvedBy") && listing.len() <= 7_950, "{} bytes", listing.len());
}
