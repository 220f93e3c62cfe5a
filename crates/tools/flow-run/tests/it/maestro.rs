//! Maestro's documented behaviour on the screen.

use mobiloop_artifacts::Standing;
use mobiloop_outcome::Code;
use mobiloop_simulator::{Fault, sample};
use serde_json::json;

use crate::{APP, Rig, cause, files_with, passed};

const COUNTER: &str = "button \"Add\" id=add\n  on click\n    add items x\nbutton \"Other\" id=other\nif items\n  text \"Items: {items}\"";
const FORM: &str =
    "text \"Code 4821\" id=code\nfield id=first hint=\"First\"\nfield id=second hint=\"Second\"";

#[tokio::test]
async fn a_login_flow_takes_its_variables_from_the_caller_the_host_and_its_header() {
    let rig = Rig::with_env(&[("MAESTRO_GREETING", "Welcome.*")]).await;
    rig.harness.write("flows/common/sign-in.yaml", "appId: ${APP_ID}\n---\n- tapOn: Email\n- inputText: ${USER}\n- tapOn:\n    id: password\n- inputText: ${PASSWORD}\n- tapOn: sign IN");
    let flow = "appId: ${APP_ID}\nenv:\n  APP_ID: ${APP_ID || 'dev.mobiloop.sample'}\n---\n- launchApp\n- runFlow:\n    file: common/sign-in.yaml\n    env:\n      USER: ada@example.com\n- assertVisible: ${MAESTRO_GREETING}\n- assertNotVisible: Sign in";
    rig.harness.write("flows/login.yaml", flow);
    assert_eq!(
        rig.harness.error("flow.run_script", json!({"flowPath": "flows/login.yaml"})).await.message,
        "Missing inputs: PASSWORD"
    );
    assert_eq!(rig.tapped(), [""; 0]);

    let output = passed(
        rig.harness
            .ok(
                "flow.run_script",
                json!({"flowPath": "flows/login.yaml", "inputs": {"PASSWORD": sample::PASSWORD}}),
            )
            .await,
    );
    assert_eq!(
        output["executed"][5]["step"],
        json!({"command": "tapOn \"sign IN\"", "at": format!("{}:8", std::path::Path::new("flows").join("common").join("sign-in.yaml").display())})
    );
    assert_eq!(
        (rig.phone().screen().as_str(), rig.harness.verdict().standing),
        ("HomeActivity", Standing::Passed)
    );
    assert!(!output.to_string().contains(sample::PASSWORD));
    assert_eq!(files_with(rig.harness.root(), sample::PASSWORD), [""; 0]);
}

#[tokio::test]
async fn what_is_not_run_is_refused_before_anything_starts() {
    let rig = Rig::showing(COUNTER).await;
    rig.harness.write("flow.yaml", format!("appId: {APP}\n---\n- tapOn: Add\n- evalScript: ${{output.a = 1}}\n- assertWithAI: It looks fine"));
    let error = rig.harness.error("flow.run_script", json!({"flowPath": "flow.yaml"})).await;
    let said = "flow.yaml:4: evalScript is JavaScript, which MobiLoop does not run\nflow.yaml:5: assertWithAI is an AI command, which MobiLoop does not run";
    assert_eq!(
        (error.code, error.message.as_str(), rig.tapped().len()),
        (Code::Unsupported, said, 0)
    );
}

#[tokio::test]
async fn a_failure_names_its_line_and_ends_the_flow_but_not_its_hook() {
    let rig = Rig::showing(COUNTER).await;
    let flow = format!(
        "appId: {APP}\nonFlowStart:\n  - tapOn: Add\nonFlowComplete:\n  - tapOn: Other\n---\n- extendedWaitUntil:\n    visible: Items\n    timeout: 100\n- tapOn: Add"
    );
    rig.harness.write("flow.yaml", flow);
    let output = rig.harness.ok("flow.run_script", json!({"flowPath": "flow.yaml"})).await;
    assert!(
        cause(&output).starts_with("flow.yaml:7: \"Items\" is not on the screen, which shows"),
        "{output}"
    );
    assert_eq!(
        (rig.tapped(), rig.harness.verdict().standing),
        (vec!["add".into(), "other".into()], Standing::Failed)
    );
}

#[tokio::test]
async fn selectors_pick_what_maestro_picks() {
    let row = |fruit: &str| {
        format!("row id={fruit}\n  text \"{fruit}\"\n  button \"Buy\" id=buy_{fruit}\n")
    };
    let rig = Rig::showing(&format!(
        "text \"Buy\" id=heading\n{}{}{}button \"Pay ($5)\" id=pay\nbutton \"Off\" id=off disabled",
        row("fig"),
        row("pear"),
        row("plum")
    ))
    .await;
    let flow = "- tapOn: buy\n- tapOn: {text: Buy, index: 2}\n- tapOn: {text: Buy, index: -1}\n- tapOn: {text: Buy, childOf: {id: pear}}\n- tapOn: {text: Buy, below: {id: buy_pear}}\n- tapOn: {id: buy_p.*}\n- tapOn: Pay ($5)\n- tapOn: {text: Off, enabled: false}";
    rig.passes(flow).await;
    assert_eq!(
        rig.tapped()[..7],
        ["buy_fig", "buy_pear", "buy_plum", "buy_pear", "buy_plum", "buy_pear", "pay"]
    );
}

#[tokio::test]
async fn taps_can_be_long_repeated_or_at_a_point() {
    let rig = Rig::showing(COUNTER).await;
    rig.passes("- doubleTapOn: Add\n- tapOn: {text: Add, repeat: 3, delay: 1}\n- tapOn: {point: '50%,90%'}\n- tapOn: {point: '10,2000'}\n- longPressOn: Other").await;
    let taps = rig.phone().taps();
    assert_eq!(rig.phone().list("items").unwrap().len(), 5);
    assert_eq!([(taps[5].x, taps[5].y), (taps[6].x, taps[6].y)], [(540, 2160), (10, 2000)]);
    assert!(taps[7].long);
}

#[tokio::test]
async fn text_is_typed_as_written_erased_copied_and_pasted() {
    let rig = Rig::showing(FORM).await;
    rig.passes("- tapOn: First\n- inputText: 007\n- inputText: 'ab; $x \\${y}'\n- eraseText: 1\n- copyTextFrom: {id: code}\n- tapOn: Second\n- pasteText\n- inputText: /${maestro.copiedText}").await;
    assert_eq!(
        [rig.phone().field("first").unwrap(), rig.phone().field("second").unwrap()],
        ["007ab; $x ${y", "Code 4821/Code 4821"]
    );
    rig.passes("- eraseText\n- inputRandomNumber: {length: 5}\n- hideKeyboard").await;
    assert!(
        (10_000..100_000).contains(&rig.phone().field("second").unwrap().parse::<u32>().unwrap())
    );
    assert!(!rig.phone().is_keyboard_shown());
}

#[tokio::test]
async fn blocks_follow_their_conditions() {
    let rig = Rig::showing(COUNTER).await;
    let when = |condition: &str, button: &str| {
        format!("- runFlow:\n    when: {{{condition}}}\n    commands:\n      - tapOn: {button}\n")
    };
    let flow = [
        when("visible: Other", "Add"),
        when("platform: iOS", "${ONLY_ON_IOS}"),
        when("platform: Android, true: \"${MODE != 'fast'}\"", "Other"),
        when("true: '${UNSET}'", "Add"),
        "- repeat:\n    times: 2\n    commands: [{tapOn: Add}]\n".to_owned(),
        "- repeat:\n    while: {notVisible: 'Items: x, x, x, x, x'}\n    commands: [{tapOn: Add}]\n".to_owned(),
    ];
    rig.passes(&flow.concat()).await;
    assert_eq!(rig.tapped(), ["add", "other", "add", "add", "add", "add"]);
}

#[tokio::test]
async fn only_retry_repeats_an_action_and_optional_forgives_a_failure() {
    let rig = Rig::showing(COUNTER).await;
    let wait = |text: &str, optional: bool| {
        format!("{{extendedWaitUntil: {{visible: '{text}', timeout: 50, optional: {optional}}}}}")
    };
    let retry = |most: u8, text: &str| {
        format!(
            "- retry:\n    maxRetries: {most}\n    commands: [{{tapOn: Add}}, {}]\n",
            wait(text, false)
        )
    };
    let output =
        rig.passes(&format!("- {}\n{}", wait("Nowhere", true), retry(3, "Items: x, x"))).await;
    let standings: Vec<_> = output["executed"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| step["standing"].as_str())
        .collect();
    assert_eq!(standings, [Some("optional"), Some("retried"), Some("retried"), None, None]);
    cause(&rig.flow(&retry(9, "Nowhere")).await);
    assert_eq!(rig.tapped().len(), 2 + 4);
}

#[tokio::test]
async fn neither_optional_nor_retry_hides_a_crash() {
    let rig = Rig::showing(
        "button \"Pay\"\n  on click\n    throw java.lang.IllegalStateException \"no card\"",
    )
    .await;
    let output = rig.flow("- retry:\n    optional: true\n    commands: [launchApp, {tapOn: Pay}]\n- assertNotVisible: Pay").await;
    assert!(cause(&output).contains("IllegalStateException"), "{output}");
    assert_eq!((&output["status"], rig.tapped().len()), (&json!("app_bug"), 1));
}

#[tokio::test]
async fn lists_are_scrolled_and_swiped() {
    let rig = Rig::showing(
        "on create\n  range rows \"Row \" 60\nlist\n  each row in rows\n    text \"{row}\"",
    )
    .await;
    rig.passes("- scrollUntilVisible:\n    element: Row 45\n    centerElement: true\n- assertNotVisible: Row 1\n- scrollUntilVisible: {element: Row 1, direction: UP}").await;
    for stroke in [
        "scroll",
        "swipe: {direction: UP}",
        "swipe: {start: '50%,80%', end: '50%,30%'}",
        "swipe: {from: Row 8, direction: UP}",
    ] {
        rig.passes(&format!("- launchApp\n- {stroke}\n- assertNotVisible: Row 1")).await;
    }
    cause(&rig.flow("- scrollUntilVisible: {element: Row 61, timeout: 1}").await);
}

#[tokio::test]
async fn a_prompt_is_answered_by_its_label() {
    let rig = Rig::new().await;
    rig.phone().inject(Fault::PermissionPrompt);
    rig.passes("- tapOn: While using the app\n- assertVisible: Sign in").await;
    assert!(rig.phone().is_granted(sample::PACKAGE, "android.permission.CAMERA"));
}
