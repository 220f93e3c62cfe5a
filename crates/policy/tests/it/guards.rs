use std::{io::Read, sync::Arc};

use mobiloop_outcome::Code;
use mobiloop_policy::{
    ApiUrl, AppiumUrl, Approval, BranchName, PackageName, ReadPath, Serial, SessionId, parse_with,
    text,
};
use serde_json::{from_value, json};

use crate::Project;

#[test]
fn parsing_hands_back_the_guards_own_error() {
    let config = Arc::new(Project::new().config());
    let parse = |value| parse_with(&config, || from_value::<Vec<ReadPath>>(value));
    assert_eq!(parse(json!(["a.txt"])).unwrap()[0].relative(), "a.txt");
    assert_eq!(parse(json!(["a.txt", ".env"])).unwrap_err().code, Code::Refused);
    assert_eq!(parse(json!([7])).unwrap_err().code, Code::InvalidArgument);
    assert!(from_value::<ReadPath>(json!("a.txt")).is_err(), "no scope admits nothing");
}

#[test]
fn names_that_could_reach_a_shell_or_a_route_are_refused() {
    for name in ["com.example.app; echo hi", "a.b;id", "a..b", "-a", "", "a b", "$(id)"] {
        assert!(PackageName::parse(name).is_err(), "{name}");
    }
    for id in ["../status", "a/b", "a?b", "..", "adb:", "adb:-s"] {
        assert!(SessionId::parse(id).is_err(), "{id}");
    }
    for serial in ["10.0.0.2:5555", "adb-X (2)._adb-tls-connect._tcp", "[::1]:5555"] {
        let serial = Serial::parse(serial).unwrap();
        assert_eq!(
            SessionId::parse(SessionId::from(&serial).as_str()).unwrap().adb_serial(),
            Some(serial)
        );
    }
}

#[test]
fn a_branch_must_be_well_formed_and_match_the_pattern() {
    let config = Project::new().config();
    assert!(BranchName::parse(&config, "feature/ai-reset-token").is_ok());
    assert_eq!(BranchName::parse(&config, "main").unwrap_err().code, Code::Refused);
    for name in ["feature/ai-a..b", "feature/ai-a/", "feature/ai-a.lock", "feature/ai-a\n"] {
        assert_eq!(
            BranchName::parse(&config, name).unwrap_err().code,
            Code::InvalidArgument,
            "{name}"
        );
    }
}

#[test]
fn urls_are_judged_by_their_parsed_origin() {
    let file = r#"{"apiAllowlist": ["http://localhost:*", "https://*.example.com:443/"]}"#;
    let config = Project::new().load_file(file).unwrap();
    for url in ["http://localhost/a", "HTTP://LocalHost:8080", "https://api.example.com/v1?x=1"] {
        assert!(ApiUrl::parse(&config, url).is_ok(), "{url}");
    }
    for url in [
        "http://localhost:80@other.test/",
        "http://localhost.other.test/",
        "https://other.test/.example.com:443",
        "https://other.test\\@api.example.com/",
        "https://api.example.com:8443/",
        "https://localhost/",
        "file:///etc/hosts",
    ] {
        assert!(ApiUrl::parse(&config, url).is_err(), "{url}");
    }
    let url = ApiUrl::parse(&config, "http://localhost:1/a/b").unwrap();
    assert_eq!(url.redirect(&config, "../c").unwrap().as_str(), "http://localhost:1/c");
    assert_eq!(url.redirect(&config, "//other.test/").unwrap_err().code, Code::Refused);
}

#[test]
fn only_trusted_mode_lets_a_call_name_an_appium_server() {
    let project = Project::new();
    assert_eq!(
        AppiumUrl::parse(&project.config(), "http://127.0.0.1:1").unwrap_err().code,
        Code::Refused
    );
    let trusted = project.load(&[("MOBILOOP_SECURITY_MODE", "trusted")]).unwrap();
    assert!(AppiumUrl::parse(&trusted, "http://127.0.0.1:1").is_ok());
    assert!(AppiumUrl::parse(&trusted, "http://grid.test").is_err());
}

#[test]
fn an_approval_must_be_complete_and_current() {
    let with = |field: &str, value| {
        let mut approval = json!({"approved": true, "approvedBy": "Ada", "reason": "test"});
        approval[field] = value;
        from_value::<Approval>(approval).unwrap().validate()
    };
    for expiry in ["2999-01-01T00:00:00Z", "2999-01-01T00:00:00+03:00", "2999-01-01"] {
        assert!(with("expiresAt", json!(expiry)).is_ok(), "{expiry}");
    }
    assert!(with("expiresAt", json!("2001-01-01T00:00:00Z")).is_err());
    assert!(with("expiresAt", json!("soon")).is_err());
    assert!(with("approved", json!(false)).is_err());
    assert!(with("reason", json!(" ")).is_err());
}

#[test]
fn text_is_the_same_however_it_was_saved() {
    let wide: Vec<u8> = "\u{feff}Giriş".encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [&wide, "\u{feff}Giriş".as_bytes(), "Giriş".as_bytes()] {
        let mut streamed = String::new();
        text::reader(bytes).read_to_string(&mut streamed).unwrap();
        assert_eq!((text::decode(bytes).as_str(), streamed.as_str()), ("Giriş", "Giriş"));
    }
    assert_eq!(text::strip_ansi("\x1b[1;31ma\tb\x1b[0m\x1b]0;title\x07\x1b(Bç\x1b"), "a\tbç");
}
