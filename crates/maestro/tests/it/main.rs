use std::collections::BTreeMap;
use std::path::Path;

use mobiloop_maestro::{Action, Flow, Setting, Suite, compile};
use mobiloop_outcome::{Code, Error, Result};
use mobiloop_screen::Screen;

/// Compiles the first file, with the variable NAME set to Ada.
fn compile_files(files: &[(&str, &str)]) -> Result<Flow> {
    let read = |path: &Path| {
        let found = files.iter().find(|(name, _)| Path::new(name) == path);
        found
            .map(|(_, source)| (*source).to_owned())
            .ok_or_else(|| Error::new(Code::NotFound, format!("Cannot read {}", path.display())))
    };
    let variables = BTreeMap::from([("NAME".to_owned(), "Ada".to_owned())]);
    compile(
        Path::new(files[0].0),
        Setting { read: &read, root: Path::new(""), variables: &variables, device: None },
    )
}

fn flow(commands: &str) -> Result<Flow> {
    compile_files(&[("a.yaml", &format!("appId: dev.app\n---\n{commands}"))])
}

fn actions(flow: Flow) -> Vec<Action> {
    let mut actions = Vec::new();
    for mut command in flow.commands {
        let mut add = |step: &mut mobiloop_flow::Step, _: &str| {
            serde_json::from_value(step.args["command"].clone()).map(|action| actions.push(action))
        };
        command.try_for_each_step(&mut add).unwrap();
    }
    actions
}

fn typed(flow: Flow) -> Vec<String> {
    let text =
        |action| if let Action::Type(text) = action { Some(text.with("<copied>")) } else { None };
    actions(flow).into_iter().filter_map(text).collect()
}

#[test]
fn each_fault_is_named_with_its_line() {
    for (commands, said) in [
        ("- tapOnn: A", "a.yaml:3: Unknown command tapOnn; did you mean tapOn?"),
        ("- back\n- tapOn:\n    txt: A", "a.yaml:5: tapOn has no option txt; did you mean text?"),
        ("- tapOn:\n  text: A", "a.yaml:4: text stands beside tapOn; indent it under that"),
        ("- tapOn", "a.yaml:3: tapOn needs a selector or a point"),
        ("- tapOn: {point: '120%,5%'}", "a.yaml:3: point takes x,y in pixels or percentages"),
        ("- pressKey: Retrun", "a.yaml:3: key takes one of Enter,"),
        ("- swipe: {direction: UP, start: '1,1'}", "a.yaml:3: swipe needs either"),
        ("- repeat: {commands: [back]}", "a.yaml:3: repeat would never end"),
        ("- launchApp: 'a.b; reboot'", "a.yaml:3: appId takes an application id"),
        ("- runFlow: ./a.yaml", "a.yaml:3: runFlow leads back to ./a.yaml"),
        ("- runFlow: b.yaml", "a.yaml:3: Cannot read b.yaml"),
        ("- tapOn: 'A", "a.yaml:3: Not valid YAML"),
        ("tapOn: A", "a.yaml:3: A flow is a header with appId"),
        ("- runScript: a.js", "a.yaml:3: runScript is JavaScript, which"),
        ("- inputText: ${output.name}", "a.yaml:3: ${output.name} is JavaScript, which"),
        ("- inputText: ${1 + 1}", "a.yaml:3: ${1 + 1} is JavaScript, which"),
        (
            "- runFlow: {when: {platform: Web}, commands: [{tapOn: {css: a}}]}",
            "a.yaml:3: css is a web selector, which",
        ),
    ] {
        let error = flow(commands).unwrap_err();
        assert!(error.message.starts_with(said), "{error}");
    }
    let web =
        compile_files(&[("a.yaml", "url: https://example.com\n---\n- launchApp")]).unwrap_err();
    assert_eq!(
        (web.code, web.message.as_str()),
        (Code::Unsupported, "a.yaml:1: url is for a web flow, which MobiLoop does not run")
    );
}

#[test]
fn expressions_mean_what_they_do_in_javascript() {
    for (expression, value) in [
        ("Hi ${NAME}${ '!' }", "Hi Ada!"),
        ("${UNSET || NAME}", "Ada"),
        ("${'' ?? 'a'}${null ?? 'b'}", "b"),
        ("${NAME == 'Ada' && !UNSET}", "true"),
        (
            "${'1' == 1} ${'1' === 1} ${'true' == true} ${UNSET == null} ${UNSET !== undefined}",
            "true false false true false",
        ),
        ("${(NAME || 1) != 'Ada'}", "false"),
        ("${MAESTRO_FILENAME} ${maestro.copiedText}.", "a <copied>."),
        ("$5 \\${NAME} ${", "$5 ${NAME} ${"),
    ] {
        assert_eq!(typed(flow(&format!("- inputText: |-\n    {expression}")).unwrap()), [value]);
    }
}

#[test]
fn a_sub_flows_variables_end_with_it() {
    let main = "appId: dev.app\nenv: {A: outer}\n---\n- runFlow: {file: sub/b.yaml, env: {A: inner, B: passed}}\n- inputText: ${A} ${B || 'gone'}";
    let sub = "appId: dev.app\nenv:\n  C: ${C || 'default'}\n---\n- inputText: ${A} ${B} ${C}";
    assert_eq!(
        typed(compile_files(&[("a.yaml", main), ("sub/b.yaml", sub)]).unwrap()),
        ["inner passed default", "outer gone"]
    );
    assert_eq!(
        flow("- inputText: ${B}\n- extendedWaitUntil: {visible: A, timeout: '${A}'}")
            .unwrap()
            .missing,
        ["A", "B"]
    );
}

#[test]
fn a_text_must_match_whole_in_any_case() {
    let screen = |text: &str| {
        Screen::parse(&format!(
            r#"<hierarchy><node text="{text}" bounds="[0,0][9,9]"/></hierarchy>"#
        ))
        .unwrap()
    };
    for (pattern, text, matches) in [
        ("sign in", "Sign In", true),
        ("Sign", "Sign in", false),
        ("Sign.*", "Sign&#10;in", true),
        ("Sign in", "Sign&#10;in", true),
        ("a|b", "ab", false),
        ("Pay ($5)", "Pay ($5)", true),
        ("c++ (beta", "C++ (Beta", true),
        ("a)|(b", "a", false),
        ("(?!Add).* item", "Add item", false),
        ("(?!Add).* item", "Edit item", true),
        ("\\Q1.5\\E kg", "125 kg", false),
        ("\\Q1.5\\E kg", "1.5 kg", true),
    ] {
        let [Action::Copy(element)] =
            &actions(flow(&format!("- copyTextFrom: '{pattern}'")).unwrap())[..]
        else {
            panic!()
        };
        assert_eq!(element.find(&screen(text), "").is_some(), matches, "{pattern} on {text}");
    }
}

#[test]
fn relations_traits_and_sizes_narrow_a_match() {
    let screen = Screen::parse(
        r#"<hierarchy><node resource-id="p:id/page" bounds="[0,0][900,900]">
        <node resource-id="card" content-desc="Tea" bounds="[0,0][900,200]"><node resource-id="name" text="Tea" bounds="[0,0][300,100]"/><node resource-id="icon" bounds="[400,0][500,100]"/></node>
        <node resource-id="total" text="Total" checked="true" bounds="[0,500][900,600]"/></node></hierarchy>"#,
    )
    .unwrap();
    for (selector, id) in [
        ("{text: Tea}", "name"),
        ("{id: page}", "p:id/page"),
        ("{containsChild: Tea}", "card"),
        ("{containsDescendants: [Tea, Total]}", "p:id/page"),
        ("{rightOf: Tea}", "icon"),
        ("{traits: text, above: Total, leftOf: {id: icon}}", "name"),
        ("{traits: square}", "icon"),
        ("{width: 305, tolerance: 5}", "name"),
        ("{checked: true}", "total"),
    ] {
        let [Action::Copy(element)] =
            &actions(flow(&format!("- copyTextFrom: {selector}")).unwrap())[..]
        else {
            panic!()
        };
        assert_eq!(screen.nodes[element.find(&screen, "").unwrap()].id, id, "{selector}");
    }
}

#[test]
fn a_flow_that_would_grow_without_bound_is_refused() {
    let aliases: String = (1..40).map(|n| format!("x{n}: &x{n} [*x{0}, *x{0}]\n", n - 1)).collect();
    let doubling: String =
        (1..40).map(|n| format!("  X{n}: ${{X{0}}}${{X{0}}}\n", n - 1)).collect();
    let nested = format!("appId: a\n---\n- tapOn: {}A{}", "{below: ".repeat(200), "}".repeat(200));
    for source in [
        format!("appId: a\nx0: &x0 a\n{aliases}---\n- back"),
        format!("appId: a\nenv:\n  X0: ab\n{doubling}---\n- back"),
        nested,
    ] {
        assert_eq!(compile_files(&[("a.yaml", &source)]).unwrap_err().code, Code::InvalidArgument);
    }
    let files: Vec<_> = (0..30)
        .map(|n| {
            (
                format!("{n}.yaml"),
                format!("appId: a\n---\n- runFlow: {0}.yaml\n- runFlow: {0}.yaml", n + 1),
            )
        })
        .collect();
    let files: Vec<_> = files
        .iter()
        .map(|(name, source)| (&**name, &**source))
        .chain([("30.yaml", "appId: a\n---\n- back")])
        .collect();
    assert!(compile_files(&files).unwrap_err().message.contains("A flow may have 10000 commands"));
}

#[test]
fn a_damaged_flow_compiles_or_names_a_line() {
    let source = "- launchApp: {clearState: true}\n- tapOn:\n    text: \"${NAME || 'é'}\"\n    below: {id: a}\n- repeat:\n    times: 2\n    commands:\n      - swipe: {start: '1%,2%', end: '3%,4%'}\n";
    let (mut random, pieces) = (
        fastrand::Rng::with_seed(7),
        [
            "",
            "${",
            "}",
            ":",
            "\n",
            "- ",
            "'",
            "[",
            "*a",
            "&a ",
            "é",
            "9999999999999999999999",
            "(",
            "---\n",
        ],
    );
    for _ in 0..2000 {
        let mut damaged = source.to_owned();
        for _ in 0..random.usize(1..4) {
            let at = damaged.floor_char_boundary(random.usize(..damaged.len()));
            damaged.replace_range(
                at..damaged.floor_char_boundary(at + random.usize(..4)),
                pieces[random.usize(..pieces.len())],
            );
        }
        if let Err(error) = flow(&damaged) {
            assert!(error.message.starts_with("a.yaml:"), "{error}");
        }
    }
}

#[test]
fn a_folders_configuration_chooses_its_flows() {
    assert_eq!(
        ["a.yaml", "sub/a.yaml", "config.yaml", "a.js"].map(|path| Suite::default().has_file(path)),
        [true, false, false, false]
    );
    let suite = Suite::parse(
        "flows: ['auth/**', '!auth/old/*']\nincludeTags: smoke\nexcludeTags: [slow]",
        "config.yaml",
    )
    .unwrap();
    assert_eq!(
        ["a.yaml", "auth/x/a.yml", "auth/old/a.yaml"].map(|path| suite.has_file(path)),
        [false, true, false]
    );
    let admits =
        |tags: &[&str]| suite.admits(&tags.iter().map(|tag| (*tag).to_owned()).collect::<Vec<_>>());
    assert_eq!([admits(&["smoke"]), admits(&["smoke", "slow"]), admits(&[])], [true, false, false]);
}
