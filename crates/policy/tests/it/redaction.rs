use std::{io::Write, path::Path};

use mobiloop_policy::redact::{self, Syntax};
use serde_json::json;

const SYNTAXES: [Syntax; 4] = [Syntax::Text, Syntax::Code, Syntax::Settings, Syntax::Translation];

/// Made up, and put together here so that no scanner takes this file for a leak.
fn shaped_secrets() -> Vec<(String, &'static str)> {
    let body = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
    vec![
        (format!("AIza{body}"), "GOOGLE_API_KEY"),
        (format!("AKIA{}", body[..16].to_uppercase()), "AWS_ACCESS_KEY"),
        (format!("ghp_{body}"), "GITHUB_TOKEN"),
        (format!("gho_{body}"), "GITHUB_TOKEN"),
        (format!("sk-proj-{body}"), "OPENAI_KEY"),
        (format!("sk_live_{body}"), "SECRET"),
        (format!("xoxb-12-{body}"), "SLACK_TOKEN"),
        (format!("eyJ{body}.eyJ{body}.{body}"), "JWT"),
        ("ada.lovelace+app@mail.co.uk".to_owned(), "EMAIL"),
        ("+90 532 123 45 67".to_owned(), "PHONE"),
        ("(415) 555-2671".to_owned(), "PHONE"),
    ]
}

/// `«` and `»` enclose what must be hidden; all else must stay.
#[track_caller]
fn check(syntax: Syntax, cases: &[&str]) {
    let wrong = cases.iter().filter_map(|case| {
        let text = case.replace(['«', '»'], "");
        let mut marked = text.clone();
        for found in redact::findings(text.as_bytes(), syntax).iter().rev() {
            marked.insert(found.range.end, '»');
            marked.insert(found.range.start, '«');
        }
        (marked != *case).then(|| format!("\nwanted {case}\n   got {marked}"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{syntax:?}:{wrong}");
}

#[test]
fn known_shapes_are_hidden_everywhere() {
    for (secret, marker) in shaped_secrets() {
        for syntax in SYNTAXES {
            for (before, after) in [
                ("", ""),
                ("x = \"", "\";"),
                ("\x1b[31m", "\x1b[0m"),
                ("a\\n", ", b"),
                ("-", "\r\n"),
            ] {
                let redacted =
                    redact::with_syntax(&format!("{before}{secret}{after}"), syntax).into_owned();
                assert_eq!(redacted, format!("{before}[REDACTED_{marker}]{after}"), "{syntax:?}");
            }
        }
    }
}

#[test]
fn named_values_in_logs_are_hidden() {
    check(
        Syntax::Text,
        &[
            "GET /a?access_token=«abc123def»&page=2",
            "refreshToken: «r-77aa», next",
            "client_secret=«s3cr3t» storePassword=«android»",
            "password=\"«two words»\" user='ada'",
            r#"{"password":"«a\"b»","apiKey": "«abcd1234efgh»"}"#,
            r#"body="{\"token\":\"«abc123»\"}""#,
            "User(name=ada, password=«hunter2»)",
            "Authorization: Basic «dXNlcjpwdw==»",
            "authorization: bearer «abc.def»",
            "sent bearer «a1b2c3» twice",
            "Authorization: «9f8e7d6c5b4a39281706»",
            "Cookie: «sid=abc; theme=dark»\nHost: a",
            "X-Api-Key: «k-123456»",
            "api key: «abcdef»",
            "session cookie: «abcdef123456»",
            "postgres://u:«p@ss»@db/x",
            "gradle -Pandroid.injected.signing.key.password=«pa;ss,word» --password «hunter2»",
            "<password>«hunter2»</password>",
            "I/Login( 123): password=«şifre»",
            "I/Login:password=«hunter2»",
            "password: «hunter.two»",
            "password=«[a1b2c3]x»",
        ],
    );
}

#[test]
fn ordinary_output_is_left_alone() {
    check(
        Syntax::Text,
        &[
            "2027-01-02 13:05:07.123 +0300  4242  4260 E AndroidRuntime: FATAL EXCEPTION: main",
            "\tat com.example.presentation.onboarding.LoginViewModel.token(LoginToken.kt:42)",
            "MaterialTheme.colorScheme.onPrimaryContainer assets/logo@2x.png icon@3x.jpg",
            "token expired at noon; the bearer of bad news; Unexpected token: }",
            "[feature/ai-reset-token 3f2a9c1] feature/ai-task-abcdefghijklmnopqrstuv",
            "10.0.0.2:5555 192.168.100.1234 emulator-5554 [0,1080][1440,2400] 1767225600000",
            "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855 550e8400-e29b-41d4-a716-446655440000",
            "/w/.mobiloop/logs/2027-05-11T08-41-51-768Z-token.log PWD=/home/ada/app",
            "<node password=\"false\" text=\"Password:\" resource-id=\"a:id/password\" />",
            "01-02 13:05:07.123  1  2 D AuthToken: refreshing now",
            "token=android.os.BinderProxy@8f3a mToken=Token{1f ActivityRecord{2}} token=null cookie=3",
            "android.hardware.graphics@2.1-service.so system@framework@boot.art react@18.2.0 git@github.com:a/b.git",
            "Invalid token: signature has expired",
            "> Task :feature:token:compileDebugKotlin",
            "e: Login.kt:3:9 val password = field.text; val token = readToken()",
            "ada@example.com bob@mail.example.org eve@corp.test",
            "leaseToken=ab12cd34 nextPageToken: abc123 Displayed +1s234ms",
        ],
    );
}

#[test]
fn code_comes_back_as_it_is() {
    check(
        Syntax::Code,
        &[
            "final password = passwordController.text;\ntoken = readToken();",
            "fun login(password: String, token: Token?) = api.login(password = password, token=sha256Hash)",
            "val url = \"$base?password=\" + password + \"&token=$token\"",
            "headers[\"Authorization\"] = \"Bearer $token\"; h = 'Bearer ' + token; `Bearer ${token}`",
            "const val KEY_PASSWORD = \"password\"; const val PREF_TOKEN = \"auth_token\"",
            "forgotPassword: 'Mot de passe oublié ?', password: 'Enter your password', apiKey: 'YOUR_API_KEY'",
            "if (password == \"\") return@launch this@Login.context; this@A.id",
            "type={hidden ? 'password' : 'text'} case \"token\": return \"something\"",
            "storePassword keystoreProperties['storePassword']\nkeyPassword = System.getenv(\"KEY_PASSWORD\")",
            "/** imap://user:password@host */ val TOKEN = \"([a-z0-9]+)\"; val KEY_AUTHORIZATION = \"app.k9_auth_state\"",
            "val n = x +1234567890; String password; Token::new",
        ],
    );
}

#[test]
fn literals_in_code_are_hidden() {
    check(
        Syntax::Code,
        &[
            "apiKey: \"«abcd1234efgh»\",",
            "password=\"«two words»\"",
            "private val clientSecret: String = \"«s3cr3t-value»\"",
            "    storePassword '«android»'",
            r#"buildConfigField "String", "API_KEY", "\"«a1b2c3d4e5f6g7»\"""#,
            "NSString *token = @\"«abcdefgh»\";",
            "headers[\"Authorization\"] = \"Basic «dXNlcjpwdw==»\"",
            "get(\"https://a.dev/x?access_token=«a1b2c3d4e5f6»&b=1\")",
            "// password=«hunter2»",
            "val pin = Login(password = \"\"\"«hunter2»\"\"\")",
        ],
    );
}

#[test]
fn settings_and_translations_have_their_own_rules() {
    check(
        Syntax::Settings,
        &[
            "storePassword=«two words»\nkeyAlias=upload",
            "  refreshToken: «abcdefgh»\r\n",
            "password = «correct.horse»",
            "token: ${{ secrets.TOKEN }}\npassword: $PASSWORD\nid-token: write",
            "<meta-data android:name=\"a.API_KEY\"\n android:value=\"«a1b2c3d4e5f6g7»\"/>",
            "<key>API_KEY</key>\n<string>«a1b2c3d4e5f6g7»</string>",
            "Run `upload --token <your-token> now`.\n- API_KEY: Issued by the console\n\"SIGNING_KEY\": new_signing_key,",
            "<EditText android:password=\"true\" android:hint=\"@string/password\"/>",
            "\"registry-auth-token\": \"^5.0.1\", \"js-cookie\": \"3.0.5-beta.1\"",
        ],
    );
    check(
        Syntax::Translation,
        &[
            "\"password\": \"Contraseña\"",
            "<string name=\"password\">Passwort</string><string name=\"api_key\">«a1b2c3d4e5f6g7»</string>",
        ],
    );
    let syntaxes = ["lang/Main.kt", "gradle.properties", "lib/l10n/es.json"]
        .map(|path| Syntax::of(Path::new(path)));
    assert_eq!(syntaxes, [Syntax::Code, Syntax::Settings, Syntax::Translation]);
}

fn private_key(line_end: &str) -> String {
    let line = "Ab1+".repeat(16);
    [
        "-----BEGIN RSA PRIVATE KEY-----",
        &format!("«{line}»"),
        &format!("«{line}»"),
        "«Zm9v==»",
        "-----END RSA PRIVATE KEY-----",
        "after",
    ]
    .join(line_end)
}

#[test]
fn a_private_key_is_hidden_line_by_line() {
    for syntax in SYNTAXES {
        for line_end in ["\n", "\r\n", "\\n", "\\n\" +\n    \"", "\n01-02 13:05:07.123 D Keys: "] {
            check(syntax, &[&private_key(line_end)]);
        }
    }
    check(
        Syntax::Code,
        &["pem.replace(\"-----BEGIN PRIVATE KEY-----\", \"\")\n    .trim()\nreturn decoded\n"],
    );
}

#[test]
fn json_stays_json_and_keeps_flags_counts_and_leases() {
    let mut value = json!({
        "password": "two words", "nested": [{"accessToken": "abc", "note": "mail ada@mail.dev"}],
        "Authorization": "Bearer a1b2c3d4", "passcode": 123_456, "ada@mail.dev": 1,
        "leaseToken": "l-1", "lease": "l-1", "token": 3, "secret": true, "tokenCount": 12_000, "source": "password=\"false\"",
    });
    redact::json(&mut value);
    let expected = json!({
        "password": "[REDACTED_SECRET]", "nested": [{"accessToken": "[REDACTED_SECRET]", "note": "mail [REDACTED_EMAIL]"}],
        "Authorization": "Bearer [REDACTED_TOKEN]", "passcode": "[REDACTED_SECRET]", "[REDACTED_EMAIL]#4": 1,
        "leaseToken": "l-1", "lease": "l-1", "token": 3, "secret": true, "tokenCount": 12_000, "source": "password=\"false\"",
    });
    assert_eq!(value, expected);
}

#[test]
fn a_screens_markup_is_untouched_and_its_passwords_hidden() {
    let clean = "<?xml version='1.0'?><a><node password=\"false\" text=\"Password: \" x='&amp;'/>\
                 <node password=\"true\" text=\"Password\" hint=\"Password\"/><node password=\"true\" text=\"••\"/></a>";
    assert_eq!(redact::xml(clean), clean);
    assert_eq!(
        redact::xml(
            "\u{feff}<a><n text=\"hunter2\" password=\"true\"/><n text=\"token=&quot;a b&quot; &amp;&#10;ada@mail.dev\"/></a>"
        ),
        "\u{feff}<a><n text=\"[REDACTED_SECRET]\" password=\"true\"/>\
         <n text=\"token=&quot;[REDACTED_SECRET]&quot; &amp;&#10;[REDACTED_EMAIL]\"/></a>"
    );
    assert_eq!(redact::xml("<a><n text=\"ada@mail.dev"), "<a><n text=\"[REDACTED_EMAIL]");
}

fn noise(random: &mut fastrand::Rng) -> String {
    const PIECES: [&str; 40] = [
        "password",
        "token",
        "Bearer",
        "Cookie",
        "Authorization",
        "Basic",
        "api key",
        "=",
        ":",
        " ",
        " ",
        "\"",
        "'",
        "\\",
        "\n",
        "\r\n",
        "a1b2c3d4e5f6",
        "x",
        "ş",
        "🙂",
        "@",
        "mail.dev",
        "+",
        "4155552671",
        "://",
        "eyJ",
        ".",
        "-",
        "sk-",
        "<",
        ">",
        "(",
        ")",
        ",",
        "&",
        "\x1b[",
        "%2",
        "[REDACTED_",
        "-----BEGIN PRIVATE KEY-----",
        "</key>",
    ];
    (0..random.usize(..24)).map(|_| PIECES[random.usize(..PIECES.len())]).collect()
}

#[test]
fn findings_in_any_text_are_ordered_whole_and_within_a_line() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..30_000 {
        let text = noise(&mut random);
        redact::xml(&text);
        for syntax in SYNTAXES {
            let mut end = 0;
            for found in redact::findings(text.as_bytes(), syntax) {
                let hidden =
                    text.get(found.range.clone()).unwrap_or_else(|| panic!("{text:?} {found:?}"));
                assert!(
                    found.range.start >= end
                        && !hidden.is_empty()
                        && !hidden.contains(['\n', '\r']),
                    "{text:?}"
                );
                end = found.range.end;
            }
        }
    }
}

#[test]
fn no_surrounding_text_keeps_a_known_shape_in_the_clear() {
    let (mut random, secrets) = (fastrand::Rng::with_seed(3), shaped_secrets());
    for _ in 0..20_000 {
        let (secret, _) = &secrets[random.usize(..secrets.len())];
        let text = format!(
            "{}\n{}x {secret} ;{}",
            noise(&mut random),
            noise(&mut random).replace('\x1b', ""),
            noise(&mut random)
        );
        for syntax in SYNTAXES {
            assert!(!redact::with_syntax(&text, syntax).contains(secret), "{syntax:?} {text:?}");
        }
    }
}

#[test]
fn a_stream_is_redacted_the_same_however_it_is_cut() {
    let key = private_key("\n").replace(['«', '»'], "");
    let secrets: String =
        shaped_secrets().into_iter().map(|(secret, _)| format!("got {secret}\n")).collect();
    let (text, mut random) =
        (format!("{secrets}{key}\npassword=last"), fastrand::Rng::with_seed(4));
    let whole = redact::text(&text);
    assert_eq!(redact::text(&whole), whole, "redacting twice changes nothing more");
    for _ in 0..100 {
        let mut writer = redact::Writer::new(Vec::new());
        for piece in text.as_bytes().chunks(random.usize(1..80)) {
            writer.write_all(piece).and_then(|()| writer.flush()).unwrap();
        }
        assert_eq!(String::from_utf8(writer.finish().unwrap()).unwrap(), whole);
    }
}

/// A rule that read on from every repeat would take minutes here.
#[test]
fn long_repeats_are_read_once() {
    for unit in [
        "a-",
        "eyJa-",
        "sk-a-",
        "a@",
        "a.",
        "+1 ",
        "://a",
        "token=(",
        "token:",
        "bearer.",
        "--token ",
        "token=${",
        "token>",
        "Cookie:a=$",
    ] {
        let text = unit.repeat(160_000 / unit.len());
        for syntax in [Syntax::Text, Syntax::Code] {
            assert_eq!(redact::with_syntax(&text, syntax).lines().count(), 1);
        }
    }
}
