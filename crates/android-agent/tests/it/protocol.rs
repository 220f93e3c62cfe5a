//! What the agent must do, shown on the sample app. It runs against the simulator's stand-in here,
//! and against the real Java under Robolectric in `tests/real`.

use std::time::{Duration, Instant};

use mobiloop_adb::{Address, Device, Server};
use mobiloop_android_agent::{Agent, Failure, Field, Reason, start};
use mobiloop_screen::{Node, Point, Screen};
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

const PATIENCE: Duration = Duration::from_secs(20);
const BACK: u16 = 4;
const LEFT: u16 = 21;

pub fn device(socket: &str, serial: &str) -> Device {
    let address = Address::from_variables(|name| (name == "ADB_SERVER_SOCKET").then_some(socket));
    Server::new(address.unwrap(), None).device(serial, PATIENCE)
}

/// `launch` puts the app at a fresh login screen.
pub async fn run(adb: Device, mut launch: impl FnMut()) {
    let agent = start(&adb, Duration::from_secs(600)).await.unwrap().unwrap();
    let app = App { adb, agent };
    macro_rules! cases {
        ($($case:ident),*) => {$(
            eprintln!(stringify!($case));
            launch();
            app.$case().await;
        )*};
    }
    cases!(
        a_look_tells_what_each_node_is,
        a_tap_reaches_the_view_under_it,
        any_script_replaces_a_fields_text,
        inserted_text_goes_to_the_caret,
        a_password_is_never_read_or_spliced,
        text_goes_only_to_the_field_it_is_meant_for,
        a_wait_ends_with_an_event_and_not_without,
        lists_dialogs_toasts_and_keys_work,
        a_screenshot_is_a_png_of_the_display,
        the_clipboard_takes_any_script,
        a_bad_request_is_refused_and_ends_nothing
    );
}

struct App {
    adb: Device,
    agent: Agent,
}

impl App {
    async fn a_look_tells_what_each_node_is(&self) {
        let screen = self.screen().await;
        let (email, button) = (node(&screen, "email"), node(&screen, "sign_in"));
        assert_eq!((email.text.as_str(), email.hint.as_str()), ("", "Email"));
        assert!(email.editable && !email.password && node(&screen, "password").password);
        assert_eq!(button.id, "dev.mobiloop.sample:id/sign_in");
        assert_eq!(
            (button.class.as_str(), button.text.as_str()),
            ("android.widget.Button", "Sign in")
        );
        assert!(button.clickable && button.enabled && button.visible && !button.editable);
        assert!(email.bounds.bottom <= button.bounds.top && button.bounds.right <= screen.size().0);
        assert_eq!(screen.foreground_package(), Some("dev.mobiloop.sample"));
        assert!(!self.agent.windows().await.unwrap().is_readable());
    }

    async fn a_tap_reaches_the_view_under_it(&self) {
        assert!(!node(&self.screen().await, "remember").checked);
        self.tap("remember").await;
        self.until(|screen| node(screen, "remember").checked).await;
        self.tap("sign_in").await;
        self.until(|screen| screen.shows("Wrong email or password")).await;
    }

    async fn any_script_replaces_a_fields_text(&self) {
        for text in ["안녕하세요 🙂", "Giriş <&\"'> %s \\n", "Email", &"가".repeat(4_000), ""]
        {
            self.fill("email", text).await;
            assert_eq!(node(&self.screen().await, "email").text, text);
        }
    }

    async fn inserted_text_goes_to_the_caret(&self) {
        self.fill("email", "").await;
        self.agent.insert("🙂z").await.unwrap();
        self.agent.press(&[LEFT]).await.unwrap();
        self.agent.insert("한🙂").await.unwrap();
        self.agent.insert("글").await.unwrap();
        assert_eq!(node(&self.screen().await, "email").text, "🙂한🙂글z");
    }

    async fn a_password_is_never_read_or_spliced(&self) {
        self.fill("password", "").await;
        self.agent.insert("비밀 word").await.unwrap();
        assert_eq!(refusal(self.agent.insert("more").await), Reason::NeedsKeys);
        assert!(!self.agent.look().await.unwrap().source().contains("비밀"));
        assert_eq!(node(&self.screen().await, "password").text.chars().count(), 7);
    }

    async fn text_goes_only_to_the_field_it_is_meant_for(&self) {
        self.fill("email", "ada").await;
        let screen = self.screen().await;
        let replaced = self.agent.replace(field(node(&screen, "password")), "secret").await;
        assert_eq!(refusal(replaced), Reason::FocusMoved);
        assert_eq!(node(&self.screen().await, "email").text, "ada");
        self.sign_in().await;
        assert_eq!(refusal(self.agent.insert("secret").await), Reason::NoField);
    }

    async fn a_wait_ends_with_an_event_and_not_without(&self) {
        let (quiet, start) = (Duration::from_millis(300), Instant::now());
        let seen = loop {
            let (seen, began) = (self.agent.look().await.unwrap().events, Instant::now());
            if !self.agent.wait(seen, quiet).await.unwrap() {
                assert!(began.elapsed() >= quiet);
                break seen;
            }
            assert!(start.elapsed() < PATIENCE, "the screen never rests");
        };
        // A wait holds up no other request, and one that is cancelled leaves no reply behind.
        assert!(tokio::time::timeout(quiet, self.agent.wait(seen, PATIENCE)).await.is_err());
        let (woken, ()) = tokio::join!(self.agent.wait(seen, PATIENCE), self.tap("remember"));
        assert!(woken.unwrap());
        assert!(self.agent.wait(seen, PATIENCE).await.unwrap(), "a past event counts too");
    }

    async fn lists_dialogs_toasts_and_keys_work(&self) {
        self.sign_in().await;
        self.tap("orders").await;
        self.until(|screen| screen.shows("Order 1")).await;
        self.tap("delete").await;
        let dialog = self.until(|screen| screen.shows("Delete Order 1?")).await;
        assert!(!dialog.shows("Order 2"));
        self.tap("button1").await;
        self.until(|screen| screen.shows("Order 2") && node(screen, "name").text == "Order 2")
            .await;
        self.tap("name").await;
        self.until(|screen| screen.shows("Order 2 is on its way")).await;

        let swipe: Vec<_> =
            (0..=20).map(|step| (400, 1900 - 60 * step, 25 * step as u64)).collect();
        self.agent.touch(&swipe).await.unwrap();
        self.until(|screen| node(screen, "name").text != "Order 2").await;
        self.agent.press(&[BACK]).await.unwrap();
        self.until(|screen| screen.shows("Welcome, Ada")).await;
    }

    async fn a_screenshot_is_a_png_of_the_display(&self) {
        let png = self.agent.screenshot().await.unwrap();
        assert!(png.starts_with(b"\x89PNG") && png[..png.len() - 4].ends_with(b"IEND"));
        let number = |at: usize| i32::from_be_bytes(png[at..at + 4].try_into().unwrap());
        assert_eq!((number(16), number(20)), self.screen().await.size());
    }

    async fn the_clipboard_takes_any_script(&self) {
        for text in ["안녕 🙂", ""] {
            self.agent.set_clipboard(text).await.expect("it is read back on the device");
        }
    }

    async fn a_bad_request_is_refused_and_ends_nothing(&self) {
        let mut stream = self.adb.open("localabstract:mobiloop-agent").await.unwrap();
        let requests: [&[u8]; 6] = [
            b"",
            b"\xff{",
            br#"{"op":"format"}"#,
            br#"{"op":"touch","path":[[1,2,0]]}"#,
            br#"{"op":"touch","path":[[1,2,0],[1]]}"#,
            br#"{"op":"replace","text":"secret""#,
        ];
        for request in requests {
            stream.write_u32(request.len() as u32).await.unwrap();
            stream.write_all(request).await.unwrap();
            let mut reply = vec![0; stream.read_u32().await.unwrap() as usize];
            stream.read_exact(&mut reply).await.unwrap();
            let refusal: Value = serde_json::from_slice(&reply[1..]).unwrap();
            assert_eq!((reply[0], refusal["code"].as_str()), (1, Some("bad_request")));
            assert!(!refusal.to_string().contains("secret"));
        }
        stream.write_u32(u32::MAX).await.unwrap();
        assert!(stream.read_u8().await.is_err(), "an oversized frame ends its connection");
        assert!(self.screen().await.shows("Sign in"));
    }

    async fn screen(&self) -> Screen {
        self.until(|_| true).await
    }

    /// Reads again only after an event, so a change that sent none fails the test.
    async fn until(&self, holds: impl Fn(&Screen) -> bool) -> Screen {
        loop {
            let look = self.agent.look().await.unwrap();
            let screen = Screen::parse(&look.source()).unwrap();
            if !look.torn && holds(&screen) {
                return screen;
            }
            assert!(self.agent.wait(look.events, PATIENCE).await.unwrap(), "{}", look.source());
        }
    }

    async fn tap(&self, id: &str) {
        let Point { x, y } = node(&self.screen().await, id).bounds.center();
        self.agent.touch(&[(x, y, 0), (x, y, 16)]).await.unwrap();
    }

    async fn fill(&self, id: &str, text: &str) {
        if !node(&self.screen().await, id).focused {
            self.tap(id).await;
        }
        let screen = self.until(|screen| node(screen, id).focused).await;
        self.agent.replace(field(node(&screen, id)), text).await.unwrap();
    }

    async fn sign_in(&self) {
        self.fill("email", "ada@example.com").await;
        self.fill("password", "correct horse").await;
        self.tap("sign_in").await;
        self.until(|screen| screen.shows("Home")).await;
    }
}

#[track_caller]
fn node<'a>(screen: &'a Screen, id: &str) -> &'a Node {
    let found = screen.nodes.iter().find(|node| node.short_id() == id);
    found.unwrap_or_else(|| panic!("no #{id} among {:?}", screen.shown_texts().collect::<Vec<_>>()))
}

fn field(node: &Node) -> Field<'_> {
    Field { class: &node.class, id: &node.id, password: node.password }
}

#[track_caller]
fn refusal(result: Result<(), Failure>) -> Reason {
    match result {
        Err(Failure::Refused(reason, _)) => reason,
        other => panic!("not refused: {other:?}"),
    }
}
