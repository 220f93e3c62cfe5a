use crate::{App, arrows, fields, screens, steps, texts};

#[test]
fn swiftui_screens_are_the_views_that_are_presented() {
    let code = r#"
@main struct Shop: App { var body: some Scene { WindowGroup { Start().environmentObject(store) } } }
struct Start: View {
    @State var isAsking = false
    var body: some View {
        NavigationStack {
            VStack {
                Text("start.title").bold()
                Badge()
                NavigationLink("Basket") { LazyView(Basket()) }
                Button("Ask") { isAsking = true }.accessibilityIdentifier("ask")
            }
            .sheet(isPresented: $isAsking) { NavigationStack { Question() } }
            .navigationDestination(for: Route.self) { route in switch route { case .item(let id): Item(id: id) } }
        }
    }
}
struct LazyView<Content: View>: View { let build: () -> Content; var body: some View { build() } }
struct Badge: View { var body: some View { Text("\(count) new") } }
struct Basket: ConnectedView { func body(props: Props) -> some View { NavigationLink(value: Route.item(1)) { Text("First item") } } }
struct Item: View { var body: some View { EmptyView() } }
struct Question: View { var body: some View { Form { Text("Why?"); SecureField("Code", text: $code) } } }
#Preview { Text("Only in the editor") }
"#;
    let catalog = r#"{"sourceLanguage": "en", "strings": {"Ask": {}, "start.title": {"localizations": {"en": {"stringUnit": {"value": "Hello"}}, "de": {"stringUnit": {"value": "Hallo"}}}}}}"#;
    let app = App::new(&[("Shop/Shop.swift", code), ("Shop/Localizable.xcstrings", catalog)]);
    let found = app.analyze();
    assert_eq!(screens(&found), ["Basket", "Item", "Question", "Start"]);
    assert_eq!(arrows(&found), ["Basket > Item", "Start > Basket", "Start > Question"]);
    assert_eq!(fields(&found), ["Code *"]);
    assert_eq!(
        texts(&found),
        ["Ask", "Basket", "Code", "First item", "Hello", "Why?", "{count} new ~"]
    );
    let plan = app.plan("");
    assert_eq!(steps(&plan, "tap-ask"), "wait Hello; tap #ask; wait Why?");
    assert_eq!(steps(&plan, "tap-basket"), "wait Hello; tap Basket; wait First item");
}

#[test]
fn storyboards_give_scenes_segues_and_actions() {
    let storyboard = r#"<document targetRuntime="iOS.CocoaTouch" initialViewController="nav"><scenes>
      <navigationController id="nav" sceneMemberID="viewController"><connections><segue destination="one" kind="relationship" relationship="rootViewController"/></connections></navigationController>
      <viewController id="one" customClass="StartController" sceneMemberID="viewController"><view><subviews>
        <button id="icon"><state key="normal" title="Button" image="star"/></button>
        <view id="empty"><rect key="frame" x="0" y="0" width="90" height="90"/><subviews><label id="none" text="No items"/></subviews></view>
        <tableView id="list"><rect key="frame" x="0" y="0" width="90" height="90"/></tableView>
        <label id="words" text="Welcome"/>
        <button id="go"><state key="normal" title="Go on"/><connections><action selector="goOn:" destination="one"/></connections></button>
      </subviews></view><connections><segue destination="two" kind="show" identifier="next"/></connections></viewController>
      <viewController id="two" storyboardIdentifier="Terms" sceneMemberID="viewController"><view><subviews><label id="l" text="Small print"/></subviews></view></viewController>
    </scenes></document>"#;
    let code = r#"
class Themed: UIViewController {}
class StartController: Themed {
    @IBAction func goOn(_ sender: Any) { performSegue(withIdentifier: "next", sender: self) }
}
extension StartController { func help() { let help = HelpController(); present(help, animated: true) } }
class HelpController: UITableViewController {
    let search = UITextField()
    override func viewDidLoad() { search.placeholder = NSLocalizedString("help.search", comment: "") }
}
class Stack: UINavigationController {}
"#;
    let app = App::new(&[
        (
            "App/Info.plist",
            "<plist><dict><key>UIMainStoryboardFile</key><string>Start</string></dict></plist>",
        ),
        ("App/Base.lproj/Start.storyboard", storyboard),
        ("App/Controllers.swift", code),
        ("App/Old.h", "@interface OldController : UIViewController\n@end"),
        (
            "App/en.lproj/Localizable.strings",
            "/* \"a\" = \"b\"; */\n\"help.search\" = \"Search \\\"help\\\"\";",
        ),
        ("Mac/Window.swift", "import AppKit\nclass Window: BaseViewController {}"),
    ]);
    let found = app.analyze();
    assert_eq!(screens(&found), ["HelpController", "OldController", "StartController", "Terms"]);
    assert_eq!(found.first_screens, ["StartController"]);
    assert_eq!(
        arrows(&found),
        ["StartController > HelpController", "StartController > Terms", "StartController > Terms"]
    );
    assert_eq!(fields(&found), ["Search \"help\""]);
    assert!(found.limitations[0].starts_with("1 file in Objective-C"));
    assert_eq!(steps(&app.plan(""), "tap-go-on"), "wait Welcome; tap Go on; wait Small print");
}
