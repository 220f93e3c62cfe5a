use mobiloop_testkit::Harness;
use serde_json::Value;

const APP: &str = "
void main() => runApp(MaterialApp(home: StartPage()));
class StartPage extends StatelessWidget {
  Widget build(c) => Column(children: [
    TextButton(onPressed: () => Navigator.push(c, MaterialPageRoute(builder: (_) => HelpPage())), child: Text('Help')),
    TextButton(onPressed: () => Navigator.push(c, MaterialPageRoute(builder: (_) => CartPage())), child: Text('Basket')),
  ]);
}
class HelpPage extends StatelessWidget { Widget build(c) => Text('Questions'); }
class CartPage extends StatelessWidget { Widget build(c) => Text('Your items'); }
";

#[test]
fn generate_scenarios_joins_its_words_into_the_goal_and_prints_json() {
    let harness = Harness::new(Vec::new());
    harness.write("lib/main.dart", APP);
    let mut command = harness.command(env!("CARGO_BIN_EXE_mobiloop"));
    let output = command.args(["generate-scenarios", "cover", "the", "cart"]).output().unwrap();
    assert!(output.status.success());
    let plan: Value = serde_json::from_slice(&output.stdout).unwrap();
    let ids: Vec<_> =
        plan["scenarios"].as_array().unwrap().iter().map(|scenario| &scenario["id"]).collect();
    assert_eq!(plan["goal"], "cover the cart");
    assert_eq!(ids, ["launch-smoke", "tap-basket"]);
}
