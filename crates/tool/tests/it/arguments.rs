use mobiloop_outcome::Code;
use mobiloop_testkit::Harness;
use mobiloop_tool::Registry;
use serde_json::{Value, json};

use crate::tools;

#[tokio::test]
async fn values_sent_as_strings_are_coerced_and_numbers_clamped() {
    let harness = Harness::new(tools());
    let sent = json!({"text": 12, "maxResults": "9000", "staged": "true", "mode": null, "places": r#"[{"x": "2.6"}]"#});
    let echoed = json!({"text": "12", "maxResults": 500, "staged": true, "places": [{"x": 3}]});
    assert_eq!(harness.ok("test_echo", sent).await, echoed);
}

#[tokio::test]
async fn bad_arguments_are_named() {
    let harness = Harness::new(tools());
    for (arguments, said) in [
        (
            json!({"text": "a", "stagged": true}),
            "Unknown argument: stagged\nNext: Did you mean staged?",
        ),
        (
            json!({"text": "a", "places": [{"x": 1, "depth": 2}]}),
            "Unknown argument: places[0].depth\nNext: The arguments are: x.",
        ),
        (json!({"text": ""}), "Missing required string: text"),
        (json!({"text": null}), "Missing required string: text"),
        (
            json!({"text": "a", "mode": "fuzzy"}),
            "mode: unknown variant `fuzzy`, expected `exact` or `loose`",
        ),
        (
            json!({"text": "a", "maxResults": "many"}),
            "maxResults: invalid type: string \"many\", expected u64",
        ),
    ] {
        let error = harness.error("test.echo", arguments).await;
        assert_eq!((error.code, error.to_string().as_str()), (Code::InvalidArgument, said));
    }
    let unknown = harness.error("test.eccho", json!({})).await;
    assert_eq!(
        unknown.to_string(),
        "Unknown tool: test.eccho\nNext: The nearest one here is test.echo."
    );
}

#[tokio::test]
async fn a_guard_refuses_before_the_handler_runs() {
    let error =
        Harness::new(tools()).error("test.echo", json!({"text": "a", "path": "../x"})).await;
    assert_eq!(error.code, Code::Refused);
    assert!(error.message.starts_with("Path escapes workspaceRoot:"), "{error}");
}

#[tokio::test]
async fn no_json_at_all_panics_the_parser() {
    fn any(random: &mut fastrand::Rng, depth: u32) -> Value {
        let names =
            ["text", "maxResults", "staged", "mode", "places", "x", "path", "approval", "lease"];
        match random.u32(..if depth == 0 { 5 } else { 8 }) {
            0 => Value::Null,
            1 => random.bool().into(),
            2 => (f64::from(random.i32(..)) * 10_f64.powi(random.i32(-9..30))).into(),
            3 => random.choice(["", "exact", "[", "1e999", "{}", "-1"]).into(),
            4 => any(random, depth.saturating_sub(1)).to_string().into(),
            5 => (0..random.u32(..3)).map(|_| any(random, depth - 1)).collect(),
            _ => (0..random.u32(..4))
                .map(|_| (random.choice(names).unwrap(), any(random, depth - 1)))
                .collect(),
        }
    }
    let (harness, mut random, mut accepted) =
        (Harness::new(tools()), fastrand::Rng::with_seed(3), 0);
    for _ in 0..3000 {
        match harness.unapproved("test.echo", any(&mut random, 3)).await.result {
            Ok(echo) => {
                accepted += u32::from((1..=500).contains(&echo["maxResults"].as_u64().unwrap()))
            }
            Err(error) => {
                assert!(matches!(error.code, Code::InvalidArgument | Code::Refused), "{error}")
            }
        }
    }
    assert!(accepted > 0);
}

#[test]
fn schemas_are_flat_and_declare_what_the_call_path_takes() {
    let registry = Registry::new(tools());
    let schema =
        |name, approval| Value::Object(registry.find(name).unwrap().input_schema(approval));
    let echo = schema("test.echo", false);
    assert_eq!(echo["properties"]["mode"], json!({"type": "string", "enum": ["loose", "exact"]}));
    assert_eq!(
        echo["properties"]["maxResults"],
        json!({"type": "integer", "minimum": 1, "maximum": 500, "default": 100})
    );
    assert_eq!(
        echo["properties"]["places"]["items"]["properties"],
        json!({"x": {"type": "integer"}})
    );
    assert_eq!(schema("test.slow", false), json!({"type": "object", "properties": {}}));
    let tap = schema("test.tap", true);
    assert_eq!(
        tap["properties"].as_object().unwrap().keys().collect::<Vec<_>>(),
        ["name", "lease", "approval"]
    );
}

#[test]
fn a_selection_keeps_groups_and_tools_and_refuses_a_typo() {
    let names = |list| {
        Registry::new(tools())
            .narrow(list)
            .map(|kept| kept.with_jobs().tools().iter().map(|tool| tool.name).collect::<Vec<_>>())
    };
    assert_eq!(names("outer, test_echo").unwrap(), ["test.echo", "outer.run"]);
    assert_eq!(names("test.slow").unwrap(), ["test.slow", "job.wait", "job.cancel"]);
    assert!(names("outter").unwrap_err().message.ends_with("The nearest is outer."));
}

#[tokio::test]
async fn replies_are_redacted_but_for_fields_that_the_tool_vouches_for() {
    let (harness, secret) = (Harness::new(tools()), json!({"text": "password=hunter2hunter2"}));
    assert_eq!(harness.ok("test.echo", secret.clone()).await["text"], "password=[REDACTED_SECRET]");
    assert_eq!(harness.ok("test.source", secret).await["text"], "password=hunter2hunter2");
    let error =
        harness.error("test.echo", json!({"text": "a", "mode": "password=hunter2hunter2"})).await;
    assert!(!error.message.contains("hunter2"), "{error}");
}
