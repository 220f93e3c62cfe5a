use std::{collections::HashSet, time::Duration};

use mobiloop_outcome::Outcome;
use mobiloop_screen::Screen;
use mobiloop_simulator::Fault;
use serde_json::{Value, json};

use crate::{EVERY, Over, Rig, dump};

#[tokio::test]
async fn the_source_stays_well_formed_and_loses_only_what_is_private() {
    for over in EVERY {
        let rig = Rig::new(over).await;
        rig.phone().set("email", ["ada@mail.dev"]);
        let returned =
            rig.ok("get_page_source", json!({})).await["source"].as_str().unwrap().to_owned();
        let saved = rig
            .harness
            .read(rig.ok("observe_screen", json!({})).await["sourcePath"].as_str().unwrap());
        for source in [returned, saved] {
            assert!(source.contains(r#"password="false""#) && !source.contains("ada@mail.dev"));
            assert!(Screen::parse(&source).unwrap().shows("Sign in"));
        }
    }
}

#[tokio::test]
async fn private_fields_are_painted_out_and_nothing_else() {
    for over in EVERY {
        let rig = Rig::new(over).await;
        rig.phone().set("email", ["ada@mail.dev"]);
        let observed = rig.ok("observe_screen", json!({})).await;
        let image = image::open(observed["screenshotPath"].as_str().unwrap()).unwrap().into_rgb8();
        let screen =
            Screen::parse(&rig.harness.read(observed["sourcePath"].as_str().unwrap())).unwrap();
        for (id, is_private) in [("email", true), ("password", true), ("sign_in", false)] {
            let area = screen.nodes.iter().find(|node| node.short_id() == id).unwrap().bounds;
            let y = area.center().y as u32;
            let is_black =
                (area.left..area.right).all(|x| image.get_pixel(x as u32, y).0 == [0; 3]);
            assert_eq!(is_black, is_private, "{id}");
        }
        assert_eq!(observed["unmasked"], Value::Null);
    }
}

#[tokio::test]
async fn a_text_that_never_shows_fails_the_step_and_leaves_evidence() {
    let rig = Rig::new(Over::Adb).await;
    let found = rig.ok("observe_screen", json!({"waitForAnyText": ["Home", "Sign in"]})).await;
    assert_eq!(
        found["readiness"]["waitForAnyText"],
        json!({"found": true, "matchedText": "Sign in"})
    );
    rig.ok("observe_screen", json!({"waitForAnyText": ["Home", ""], "timeoutMs": 500})).await;
    let entry = rig.harness.ledger().pop().unwrap();
    assert_eq!((entry.outcome, entry.evidence.len()), (Some(Outcome::Failed), 2));
}

#[tokio::test]
async fn a_screen_is_idle_only_once_it_rests() {
    let rig = Rig::new(Over::Appium).await;
    let idle = json!({"waitForPackageIdle": true, "stableMs": 500, "timeoutMs": 500});
    let rested = rig.ok("observe_screen", idle.clone()).await;
    assert_eq!(rested["readiness"]["waitForPackageIdle"]["stable"], true);
    rig.phone().inject(Fault::Moving(Duration::from_secs(60)));
    let moving = rig.ok("observe_screen", idle).await;
    assert_eq!(moving["readiness"]["waitForPackageIdle"]["stable"], false);
}

#[tokio::test]
async fn parallel_calls_get_files_of_their_own() {
    let rig = Rig::showing(Over::Adb, "text \"Hello\"").await;
    let calls = (0..20).map(|_| rig.ok("observe_screen", json!({})));
    let observed = futures_util::future::join_all(calls).await;
    let paths = observed.iter().flat_map(|reply| [&reply["screenshotPath"], &reply["sourcePath"]]);
    assert_eq!(paths.map(|path| path.as_str().unwrap()).collect::<HashSet<_>>().len(), 40);
}

#[tokio::test]
async fn the_tree_holds_labels_at_any_depth_and_still_parses() {
    let open = |n| {
        format!(
            r#"<node class="a.Layout" bounds="[0,0][99,99]"><node class="a.View" content-desc="Level {n}." bounds="[0,0][99,99]">"#
        )
    };
    let nested = (0..60).map(open).collect::<String>() + &"</node>".repeat(120);
    for over in EVERY {
        let rig = Rig::new(over).await;
        rig.phone().show(&dump(&nested)).unwrap();
        let tree = rig.ok("get_accessibility_tree", json!({})).await["tree"].to_string();
        assert!(
            (0..60).all(|n| tree.contains(&format!("Level {n}."))) && !tree.contains("a.Layout")
        );
        serde_json::from_str::<Value>(&tree).unwrap();
    }
}

#[tokio::test]
async fn a_huge_screen_gives_bounded_replies_and_a_whole_file() {
    let row = |n| format!(r#"<node class="a.Text" text="Row {n}" bounds="[0,0][99,99]"/>"#);
    let rig = Rig::new(Over::Adb).await;
    rig.phone().show(&dump(&(0..3000).map(row).collect::<String>())).unwrap();
    for tool in ["get_accessibility_tree", "get_page_source"] {
        let reply = rig.ok(tool, json!({})).await;
        assert!(reply.to_string().len() < 1_000_000);
        assert!(rig.harness.read(reply["sourcePath"].as_str().unwrap()).contains("Row 2999"));
    }
}
