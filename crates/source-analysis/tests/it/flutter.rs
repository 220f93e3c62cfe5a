use crate::{App, arrows, fields, routes, screens, steps, texts};

pub const LOGIN: &str = r#"
void main() => runApp(const Shop());
class Shop extends StatelessWidget {
  Widget build(BuildContext context) => MaterialApp(
    title: 'Shop app',
    initialRoute: Routes.login,
    routes: {Routes.login: (_) => const LoginPage(), '/home': (_) => HomePage(), '/help': (_) => Questions()},
  );
}
class Routes { static const login = '/login'; }
class LoginPage extends StatefulWidget { State<LoginPage> createState() => _LoginState(); }
class _LoginState extends State<LoginPage> {
  Future<void> _submit() async {
    if (!_form.currentState!.validate()) return;
    if (await api.signIn()) Navigator.of(context).pushReplacementNamed('/home');
  }
  Widget build(BuildContext context) {
    return Scaffold(body: Form(child: Column(children: [
      Text(
        'Welcome back',
      ),
      // Text('Dead text'),
      if (failed) Text('Try again, $name'),
      TextFormField(
        key: const Key('email'),
        decoration: const InputDecoration(labelText: 'Email'),
        validator: (value) => value!.isEmpty ? 'Enter your email' : null,
      ),
      TextFormField(obscureText: true, decoration: InputDecoration(hintText: 'Password')),
      ElevatedButton(onPressed: _submit, child: const Text('Sign in')),
      TextButton(
        onPressed: () => Navigator.of(context).pushNamed('/help'),
        child: Text("Don't have an account?"),
      ),
    ])));
  }
}
class HomePage extends StatelessWidget { Widget build(c) => Scaffold(appBar: AppBar(title: Heading('Your orders'))); }
class Questions extends StatelessWidget { Widget build(c) => Text('Common ' 'questions'); }
class Heading extends StatelessWidget {
  const Heading(this.words);
  final String words;
  Widget build(c) => Padding(child: Text(words));
}
"#;

#[test]
fn calls_over_several_lines_are_found_whole_and_comments_are_not() {
    let found = App::new(&[("lib/main.dart", LOGIN)]).analyze();
    assert_eq!(screens(&found), ["HomePage", "LoginPage", "Questions"]);
    assert_eq!(found.first_screens, ["LoginPage"]);
    assert_eq!(routes(&found), ["/help = Questions", "/home = HomePage", "/login = LoginPage"]);
    assert_eq!(arrows(&found), ["LoginPage > HomePage", "LoginPage > Questions"]);
    assert_eq!(found.transitions[0].trigger, "navigator.pushNamed");
    assert_eq!(fields(&found), ["Email #email", "Password *"]);
    let expected = [
        "Common questions",
        "Don't have an account?",
        "Email",
        "Password",
        "Shop app",
        "Sign in",
        "Try again, {name} ~",
        "Welcome back",
        "Your orders",
    ];
    assert_eq!(texts(&found), expected);
    let welcome = found.visible_texts.iter().find(|text| text.text == "Welcome back").unwrap();
    assert_eq!(welcome.source.to_string(), "lib/main.dart:20");
}

#[test]
fn scenarios_come_from_the_first_screen_and_its_real_controls() {
    let plan = App::new(&[("lib/main.dart", LOGIN)]).plan("");
    assert_eq!(steps(&plan, "launch-smoke"), "wait Welcome back; wait Sign in");
    assert_eq!(
        steps(&plan, "form-validation-empty-submit"),
        "wait Welcome back; fill Email; fill Password; hideKeyboard; tap Sign in; wait Enter your email"
    );
    assert_eq!(
        steps(&plan, "sign-in-refused"),
        "wait Welcome back; fill Email nobody@example.com; fill Password Made-up-4821; hideKeyboard; tap Sign in; observe; wait Your orders absent"
    );
    assert_eq!(
        steps(&plan, "sign-in"),
        "wait Welcome back; fill Email email; fill Password password; hideKeyboard; tap Sign in; wait Your orders"
    );
    assert_eq!(
        steps(&plan, "tap-dont-have-an-account"),
        "wait Welcome back; tap Don't have an account?; wait Common questions"
    );
    assert_eq!(crate::all(&plan).count(), 5);
    assert_eq!(
        plan.scenarios_needing_inputs[0].sources,
        ["lib/main.dart:24", "lib/main.dart:29", "lib/main.dart:30"]
    );
}

#[test]
fn go_router_paths_nest_and_arb_texts_are_resolved_in_english() {
    let router = "
final router = GoRouter(initialLocation: '/books', routes: [
  GoRoute(
    path: '/books',
    builder: (context, state) => BlocProvider(create: (_) => Books(), child: Shelf()),
    routes: [GoRoute(path: ':id', name: 'book', builder: (context, state) => Book())],
  ),
]);
void main() => runApp(MaterialApp.router(routerConfig: router));
class Shelf extends StatelessWidget {
  Widget build(context) {
    final l10n = AppLocalizations.of(context)!;
    return Column(children: [
      Text(l10n.shelf), Text(context.l10n.count(3)),
      ListTile(onTap: () => context.go('/books/$id')), ListTile(onTap: () => showDialog(builder: (_) => Ask())),
    ]);
  }
}
class Book extends StatelessWidget { Widget build(c) => Text('One book'); }
class LoadingPage extends StatelessWidget { Widget build(c) => Spinner(); }
";
    let found = App::new(&[
        ("lib/main.dart", router),
        ("lib/l10n/app_de.arb", r#"{"shelf": "Regal"}"#),
        ("lib/l10n/app_en.arb", r#"{"shelf": "Shelf", "@shelf": {}, "count": "{n} books"}"#),
        ("pubspec.yaml", ""),
        ("android/app/src/main/MainActivity.kt", "class MainActivity : FlutterActivity()"),
    ])
    .analyze();
    assert_eq!(screens(&found), ["Book", "Shelf"]);
    assert_eq!(found.first_screens, ["Shelf"]);
    assert_eq!(routes(&found), ["/books = Shelf", "/books/:id = Book"]);
    assert_eq!(arrows(&found), ["Shelf > Book"]);
    assert_eq!(texts(&found), ["One book", "Shelf", "{n} books ~"]);
}

#[test]
fn generated_routes_pushed_pages_and_dialogs_are_told_apart() {
    let code = "
Route generate(RouteSettings settings) {
  switch (settings.name) {
    case '/cart': return MaterialPageRoute(builder: (_) => Cart());
  }
}
class Cart extends StatelessWidget {
  Widget build(c) => Column(children: [
    IconButton(onPressed: () => Get.to(() => CheckoutPage())),
    IconButton(onPressed: () => c.push(() => Notice())),
  ]);
}
class CheckoutPage extends StatelessWidget { Widget build(c) => BlocProvider(child: CheckoutView()); }
class CheckoutView extends StatelessWidget { Widget build(c) => Scaffold(); }
class Notice extends StatelessWidget { Widget build(c) { return AlertDialog(); } }
class BasePage extends StatelessWidget { final Widget child; Widget build(c) => Scaffold(body: child); }
";
    let found = App::new(&[("lib/app.dart", code)]).analyze();
    assert_eq!(screens(&found), ["Cart", "CheckoutPage", "Notice (dialog)"]);
    assert_eq!(routes(&found), ["/cart = Cart"]);
}
