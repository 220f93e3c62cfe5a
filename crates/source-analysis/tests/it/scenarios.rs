use mobiloop_source_analysis::{Plan, Request};

use crate::flutter::LOGIN;
use crate::{App, all, steps};

fn ids(plan: &Plan) -> Vec<&str> {
    all(plan).map(|scenario| &*scenario.id).collect()
}

fn edited(old: &str, new: &str) -> Plan {
    assert!(LOGIN.contains(old), "{old}");
    App::new(&[("lib/main.dart", LOGIN.replace(old, new))]).plan("")
}

#[test]
fn the_goal_chooses_the_scenarios() {
    let app = App::new(&[("lib/main.dart", LOGIN)]);
    assert_eq!(ids(&app.plan("the questions page")), ["launch-smoke", "tap-dont-have-an-account"]);
    assert_eq!(
        ids(&app.plan("invalid input")),
        ["launch-smoke", "form-validation-empty-submit", "sign-in-refused"]
    );
    let plan = app.plan("Log in, then checkout");
    assert_eq!(
        ids(&plan),
        ["launch-smoke", "form-validation-empty-submit", "sign-in-refused", "sign-in"]
    );
    assert!(plan.limitations.iter().any(|limit| limit.ends_with("of the goal: checkout.")));
}

#[test]
fn negative_cases_can_be_left_out_and_a_cut_is_reported() {
    let request = Request { goal: None, max_scenarios: 2, include_negative_cases: false };
    let plan = App::new(&[("lib/main.dart", LOGIN)]).plan_for(&request);
    assert_eq!(ids(&plan), ["launch-smoke", "sign-in"]);
    assert!(plan.limitations.iter().any(|limit| limit.contains("maxScenarios")));
}

#[test]
fn a_first_screen_that_is_chosen_at_run_time_is_assumed_and_not_asserted() {
    let choices = [
        ("initialRoute: Routes.login", "home: user == null ? LoginPage() : HomePage()"),
        ("initialRoute: Routes.login", "initialRoute: known ? '/home' : '/login'"),
        (
            "  Future<void> _submit",
            "  void initState() { _resume(); }\n  void _resume() { if (known) Navigator.pushNamed(context, '/home'); }\n  Future<void> _submit",
        ),
    ];
    for (old, new) in choices {
        let plan = edited(old, new);
        assert_eq!(steps(&plan, "launch-smoke"), "observe", "{new}");
        assert!(plan.scenarios[0].assertions[0].contains("not asserted"));
        assert!(
            plan.scenarios[1].assumptions[0].starts_with("The app opens on LoginPage"),
            "{new}"
        );
    }
}

#[test]
fn an_outcome_that_the_source_does_not_settle_is_observed_and_not_asserted() {
    let push = "() => Navigator.of(context).pushNamed('/help')";
    let text = "Text('Common ' 'questions')";
    let doubts = [
        (push, "() { if (online) Navigator.of(context).pushNamed('/help'); }"),
        (push, "() { if (busy) return; Navigator.of(context).pushNamed('/help'); }"),
        (push, "() async { await load(); Navigator.of(context).pushNamed('/help'); }"),
        (push, "() => load().then((_) => Navigator.of(context).pushNamed('/help'))"),
        (push, "() => Navigator.of(context).pushNamed(known ? '/help' : '/home')"),
        (text, "ready ? Text('Common questions') : Spinner()"),
        (text, "Text('Questions of $name')"),
        (text, "FutureBuilder(builder: (c, s) => Text('Common questions'))"),
        (text, "Carousel(children: [Text('Common questions')])"),
        (text, "Scaffold(drawer: Text('Common questions'))"),
        (text, "Text('Welcome')"),
        (
            text,
            "BlocListener(listener: (c, s) => Navigator.pushNamed(c, '/home'), child: Text('Common questions'))",
        ),
    ];
    for (old, new) in doubts {
        let steps = steps(&edited(old, new), "tap-dont-have-an-account");
        assert_eq!(steps, "wait Welcome back; tap Don't have an account?; observe", "{new}");
    }
}

#[test]
fn a_sign_in_that_accepts_anything_needs_no_inputs_and_is_not_expected_to_refuse() {
    let guards = "if (!_form.currentState!.validate()) return;\n    if (await api.signIn()) ";
    let plan = edited(guards, "");
    assert!(plan.scenarios_needing_inputs.is_empty());
    assert_eq!(ids(&plan), ["launch-smoke", "sign-in", "tap-dont-have-an-account"]);
}

#[test]
fn buttons_that_destroy_or_pay_are_not_tapped() {
    for label in ["Delete account", "Pay now"] {
        let plan = edited("Don't have an account?", label);
        assert!(ids(&plan).iter().all(|id| !id.starts_with("tap-")), "{label}");
    }
}

#[test]
fn a_label_that_looks_like_a_selector_is_quoted() {
    let plan = edited("\"Don't have an account?\"", "'#1: \"help\"'");
    assert!(steps(&plan, "tap-1-help").contains(r##"tap "#1: \"help\"""##));
}

#[test]
fn fields_of_another_mode_of_the_form_are_not_filled() {
    let extra = "if (isNew) TextField(obscureText: true, decoration: InputDecoration(labelText: 'Repeat')),\nElevatedButton(";
    assert!(!steps(&edited("ElevatedButton(", extra), "sign-in").contains("Repeat"));
}
