use crate::{App, arrows, fields, routes, screens, steps, texts};

const MANIFEST: (&str, &str) = (
    "app/src/main/AndroidManifest.xml",
    r#"<manifest><application>
      <activity android:name=".MainActivity"><intent-filter><category android:name="android.intent.category.LAUNCHER"/></intent-filter></activity>
      <activity android:name="com.library.LicensesActivity"/>
    </application></manifest>"#,
);
const STRINGS: (&str, &str) = (
    "app/src/main/res/values/strings.xml",
    r#"<resources>
      <string name="title">Don\'t   <b>panic</b> &amp; go</string>
      <string name="hello">Hello, %1$s</string>
      <string name="mail">@string/email</string><string name="email">E-mail</string>
    </resources>"#,
);

#[test]
fn compose_routes_lead_to_screens_and_callbacks_to_their_targets() {
    let code = r#"
class MainActivity : ComponentActivity() {
    override fun onCreate(state: Bundle?) { setContent { AppTheme { Routes() } } }
}
@Composable fun AppTheme(content: @Composable () -> Unit) { MaterialTheme(content = content) }
@Composable fun Routes() {
    NavHost(controller, startDestination = Screen.Start.route) {
        composable(Screen.Start.route) { StartRoute(onNext = { controller.navigate(Details(id = 1)) }) }
        composable<Details> { Detail() }
    }
}
@Composable fun StartRoute(onNext: () -> Unit) { StartScreen(onNext = onNext) }
@Composable fun StartScreen(onNext: () -> Unit) {
    Column {
        Text(stringResource(R.string.title))
        Text(text = stringResource(R.string.hello, name))
        Button(onClick = onNext) { Text("More") }
    }
}
@Composable fun Detail() {
    Text("All about it")
    OutlinedTextField(value = "typed", label = { Text("PIN") }, visualTransformation = PasswordVisualTransformation(), modifier = Modifier.testTag("pin"))
}
@Preview @Composable fun StartPreview() { Text("Only in the editor") }
"#;
    let app = App::new(&[
        MANIFEST,
        STRINGS,
        ("app/src/main/Main.kt", code),
        ("app/src/main/res/values-de/strings.xml", r#"<string name="title">Ruhe</string>"#),
    ]);
    let found = app.analyze();
    assert_eq!(found.limitations, [""; 0]);
    assert_eq!(screens(&found), ["Detail", "MainActivity", "StartScreen"]);
    assert_eq!(routes(&found), ["Details = Detail", "Start = StartScreen"]);
    assert_eq!(arrows(&found), ["StartScreen > Detail"]);
    assert_eq!(fields(&found), ["PIN #pin *"]);
    assert_eq!(texts(&found), ["All about it", "Don't panic & go", "Hello, %1$s ~", "More", "PIN"]);
    assert_eq!(
        steps(&app.plan(""), "tap-more"),
        "wait Don't panic & go; tap More; wait All about it"
    );
}

#[test]
fn a_navigation_graph_gives_the_first_fragment_and_view_binding_its_listeners() {
    let graph = r#"<navigation android:id="@+id/graph" app:startDestination="@id/first">
      <fragment android:id="@+id/first" android:name="a.FirstFragment"><action android:id="@+id/to_second" app:destination="@id/second"/></fragment>
      <fragment android:id="@+id/second" android:name="a.SecondFragment"/>
    </navigation>"#;
    let code = "
class MainActivity : AppCompatActivity(R.layout.main)
abstract class BaseFragment : Fragment()
class FirstFragment : BaseFragment() {
    override fun onCreateView() = FragmentFirstBinding.inflate(inflater).root
    override fun onViewCreated() { binding.goOn.setOnClickListener { findNavController().navigate(FirstFragmentDirections.toSecond()) } }
}
class SecondFragment : Fragment(R.layout.second)
class AskFragment : BottomSheetDialogFragment()";
    let app = App::new(&[
        MANIFEST,
        STRINGS,
        ("app/src/main/Main.kt", code),
        ("app/src/main/res/navigation/graph.xml", graph),
        (
            "app/src/main/res/layout/main.xml",
            r#"<FrameLayout><androidx.FragmentContainerView app:navGraph="@navigation/graph"/></FrameLayout>"#,
        ),
        (
            "app/src/main/res/layout/fragment_first.xml",
            r#"<LinearLayout><TextView tools:text="Sample"/><Button android:id="@+id/go_on" android:text="Go"/></LinearLayout>"#,
        ),
        (
            "app/src/main/res/layout/second.xml",
            r#"<LinearLayout><include layout="@layout/part"/></LinearLayout>"#,
        ),
        (
            "app/src/main/res/layout/part.xml",
            r#"<merge><TextView android:text="Second"/><TextInputLayout android:hint="@string/mail"><TextInputEditText android:id="@+id/mail"/></TextInputLayout></merge>"#,
        ),
    ]);
    let found = app.analyze();
    assert_eq!(
        screens(&found),
        ["AskFragment (dialog)", "FirstFragment", "MainActivity", "SecondFragment"]
    );
    assert_eq!(found.first_screens, ["FirstFragment"]);
    assert_eq!(fields(&found), ["E-mail #mail"]);
    assert_eq!(texts(&found), ["E-mail", "Go", "Second"]);
    assert!(
        found.mermaid().contains("s0([\"FirstFragment\"])")
            && found.mermaid().contains("s0 --> s2"),
        "{}",
        found.mermaid()
    );
    assert_eq!(steps(&app.plan(""), "tap-go"), "wait Go; tap #go_on; wait Second");
}

#[test]
fn texts_that_the_code_changes_or_hides_are_not_asserted() {
    let code = "
public class MainActivity extends Activity implements View.OnClickListener {
  private TextView name;
  protected void onCreate(Bundle state) {
    setContentView(R.layout.main);
    name = findViewById(R.id.name);
    name.setText(user.name());
    findViewById(R.id.empty).setVisibility(View.GONE);
    View tip = findViewById(R.id.tip);
    Tips.fade(tip);
    findViewById(R.id.next).setOnClickListener(this);
    findViewById(R.id.arrow).setOnClickListener(view -> startActivity(new Intent(this, NextActivity.class)));
  }
  public void onClick(View view) {
    switch (view.getId()) { case R.id.next: startActivity(new Intent(this, NextActivity.class)); break; }
  }
}
class NextActivity extends Activity { void onCreate() { setContentView(R.layout.next); } }";
    let layout = r#"<LinearLayout>
      <TextView android:id="@+id/name" android:text="Placeholder"/>
      <FrameLayout android:id="@+id/empty"><TextView android:text="Nothing here"/></FrameLayout>
      <TextView android:id="@+id/tip" android:text="A tip"/>
      <TextView android:text="Gone" android:visibility="gone"/>
      <ViewFlipper><TextView android:text="One page"/></ViewFlipper>
      <ImageView android:id="@+id/arrow"/>
      <Button android:id="@+id/next" android:text="Next"/>
    </LinearLayout>"#;
    let plan = App::new(&[
        MANIFEST,
        ("app/build.gradle", "applicationId 'com.example.app'"),
        ("app/src/main/MainActivity.java", code),
        ("app/src/main/res/layout/main.xml", layout),
        ("app/src/main/res/layout/next.xml", r#"<TextView android:text="Step two"/>"#),
    ])
    .plan("");
    assert_eq!(steps(&plan, "launch-smoke"), "wait Next; wait #next");
    assert_eq!(steps(&plan, "tap-next"), "wait Next; tap #next; wait Step two");
    assert_eq!(steps(&plan, "tap-arrow"), "wait Next; tap #arrow; wait Step two");
    assert_eq!(plan.scenarios[0].steps[0]["app"], "com.example.app");
}

#[test]
fn an_id_with_a_debug_suffix_is_not_guessed() {
    let gradle =
        "applicationId = \"com.example.app\"\ndebug {\n applicationIdSuffix = \".debug\"\n}";
    let plan = App::new(&[MANIFEST, ("app/build.gradle.kts", gradle)]).plan("");
    assert_eq!(plan.scenarios[0].steps[0], serde_json::json!({"action": "open", "restart": true}));
}

#[test]
fn a_voyager_screen_and_the_function_that_draws_it_are_one_screen() {
    let found = App::new(&[
        (
            "ui/Screens.kt",
            "interface Searchable : Screen\nclass BookScreen : Screen()\nobject ShelfTab : Tab",
        ),
        ("draw/Book.kt", "@Composable fun BookScreen(state: State) {}"),
    ])
    .analyze();
    assert_eq!(screens(&found), ["BookScreen", "ShelfTab"]);
}
