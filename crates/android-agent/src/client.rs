use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use mobiloop_adb::Device;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    Failure, Look,
    connection::{Connection, parse},
    look::APP_WINDOW,
};

/// Android waits five seconds for each window of a frozen app.
const REPLY_LIMIT: Duration = Duration::from_secs(30);
/// A change cannot be sent twice, so a connection unused for this long is tried first.
const KNOWN_ALIVE: Duration = Duration::from_millis(250);
const SPARE_CONNECTIONS: usize = 4;

/// One run of the agent. Each request has a connection to itself, so a wait holds up nothing, and
/// a cancelled call leaves no reply behind for the next.
pub struct Agent {
    adb: Device,
    token: String,
    spare: Mutex<Vec<Connection>>,
}

/// `x`, `y`, and milliseconds since the finger went down.
pub type PathPoint = (i32, i32, u64);

/// How the agent knows that the focus is still where the text belongs.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Field<'a> {
    pub class: &'a str,
    pub id: &'a str,
    pub password: bool,
}

impl Agent {
    pub(crate) fn new(adb: Device, token: String, first: Connection) -> Self {
        Self { adb, token, spare: Mutex::new(vec![first]) }
    }

    /// Every window, with the nodes of the apps' windows and of the focused one.
    pub async fn look(&self) -> Result<Look, Failure> {
        parse(&self.read(json!({"op": "look", "types": 1 << APP_WINDOW}), Duration::ZERO).await?)
    }

    /// Every window, without nodes.
    pub async fn windows(&self) -> Result<Look, Failure> {
        parse(&self.read(json!({"op": "look", "types": 0}), Duration::ZERO).await?)
    }

    /// Answers `true` as soon as an event has followed the `seen` ones, or `false` at `limit`.
    pub async fn wait(&self, seen: u64, limit: Duration) -> Result<bool, Failure> {
        #[derive(Deserialize)]
        struct Count {
            events: u64,
        }
        let millis = limit.as_micros().div_ceil(1000) as u64;
        let reply = self.read(json!({"op": "wait", "seen": seen, "ms": millis}), limit).await?;
        Ok(parse::<Count>(&reply)?.events != seen)
    }

    /// A PNG file.
    pub async fn screenshot(&self) -> Result<Vec<u8>, Failure> {
        self.read(json!({"op": "screenshot"}), Duration::ZERO).await
    }

    /// One finger: down at the first point, and up at the last.
    pub async fn touch(&self, path: &[PathPoint]) -> Result<(), Failure> {
        let lasting = Duration::from_millis(path.last().map_or(0, |point| point.2));
        self.change(json!({"op": "touch", "path": path}), lasting).await
    }

    pub async fn press(&self, codes: &[u16]) -> Result<(), Failure> {
        self.change(json!({"op": "keys", "codes": codes}), Duration::ZERO).await
    }

    /// Replaces what the focused field holds.
    pub async fn replace(&self, field: Field<'_>, text: &str) -> Result<(), Failure> {
        self.change(json!({"op": "replace", "field": field, "text": text}), Duration::ZERO).await
    }

    /// Adds to the focused field, at its caret.
    pub async fn insert(&self, text: &str) -> Result<(), Failure> {
        self.change(json!({"op": "insert", "text": text}), Duration::ZERO).await
    }

    /// Succeeds only if the clipboard then holds the text.
    pub async fn set_clipboard(&self, text: &str) -> Result<(), Failure> {
        self.change(json!({"op": "clipboard", "text": text}), Duration::ZERO).await
    }

    async fn read(&self, request: Value, lasting: Duration) -> Result<Vec<u8>, Failure> {
        self.ask(self.connection().await?, request, lasting).await
    }

    async fn change(&self, request: Value, lasting: Duration) -> Result<(), Failure> {
        let mut connection = self.connection().await?;
        if connection.last_used.elapsed() > KNOWN_ALIVE {
            connection.hello().await?;
        }
        self.ask(connection, request, lasting).await.map(drop)
    }

    async fn ask(
        &self,
        mut connection: Connection,
        request: Value,
        lasting: Duration,
    ) -> Result<Vec<u8>, Failure> {
        let reply = connection.ask(&request, REPLY_LIMIT + lasting).await;
        let mut spare = self.spare();
        if matches!(reply, Ok(_) | Err(Failure::Refused(..))) && spare.len() < SPARE_CONNECTIONS {
            spare.push(connection);
        }
        reply
    }

    async fn connection(&self) -> Result<Connection, Failure> {
        if let Some(connection) = self.spare().pop() {
            return Ok(connection);
        }
        let mut connection = Connection::open(&self.adb).await?;
        let is_same_run = connection.hello().await?.token == self.token;
        if is_same_run { Ok(connection) } else { Err(Failure::Gone) }
    }

    fn spare(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
