//! Scenarios generated from the example app's source, run on that app under Robolectric.

use mobiloop_real_tests::{JvmPhone, Rig, Sdk};
use mobiloop_simulator::{DEBUG_APK, sample};
use serde_json::{Value, json};

#[test]
fn generated_scenarios_pass_unedited_on_the_real_app() {
    let mut rig = Rig::with_adb();
    rig.write_example_project();
    rig.set("MOBILOOP_GRANT", "build.*,device.*,flow.*");
    let mut client = rig.connect(Sdk::TypeScript, "mobiloop-mcp");
    let plan = client.ok("flow_generate_test_scenarios", json!({}));
    client.ok("build_build_debug_apk", json!({}));
    client.ok("device_install_app", json!({"apkPath": DEBUG_APK}));
    let jvm = JvmPhone::start(&rig);

    let account = json!({"email": sample::EMAIL, "password": sample::PASSWORD});
    for (list, inputs) in [("scenarios", Value::Null), ("scenariosNeedingInputs", account)] {
        let scenarios = plan[list].as_array().unwrap();
        assert_eq!(scenarios.len(), 3);
        for scenario in scenarios {
            // The scenario's own restart reaches only the simulated system around the JVM.
            jvm.launch();
            let script =
                json!({"device": rig.serial, "steps": scenario["steps"], "inputs": inputs});
            let ran = client.ok("flow_run_script", script);
            assert_eq!(ran["passed"], true, "{}: {ran}", scenario["id"]);
        }
    }
}
