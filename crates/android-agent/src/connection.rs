//! One stream to the agent, which carries one request at a time.

use std::time::Duration;

use mobiloop_adb::{Device, Stream};
use mobiloop_outcome::{Code, Error};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, BufReader},
    time::{Instant, timeout},
};

use crate::{Failure, Reason};

const SOCKET: &str = "localabstract:mobiloop-agent";
const MAX_REPLY_BYTES: u32 = 128 << 20;
/// An agent that is still starting answers when it is ready.
const HELLO_LIMIT: Duration = Duration::from_secs(15);

pub(crate) struct Connection {
    stream: BufReader<Stream>,
    pub last_used: Instant,
}

#[derive(Deserialize)]
pub(crate) struct Hello {
    pub build: String,
    pub token: String,
}

#[derive(Deserialize)]
struct Refusal {
    code: Reason,
    message: String,
}

impl Connection {
    pub async fn open(adb: &Device) -> Result<Self, Failure> {
        match adb.open(SOCKET).await {
            Ok(stream) => Ok(Self { stream: BufReader::new(stream), last_used: Instant::now() }),
            Err(error) if error.code == Code::AutomationError => Err(Failure::Gone),
            Err(error) => Err(error.into()),
        }
    }

    pub async fn hello(&mut self) -> Result<Hello, Failure> {
        match self.ask(&json!({"op": "hello"}), HELLO_LIMIT).await {
            Err(Failure::Broke) => Err(Failure::Gone),
            reply => parse(&reply?),
        }
    }

    /// After any failure but a refusal, and if this is dropped half way, the connection is spent.
    pub async fn ask(&mut self, request: &Value, limit: Duration) -> Result<Vec<u8>, Failure> {
        let (status, body) = timeout(limit, self.exchange(request)).await.map_err(|_| {
            let message = format!("The on-device agent did not answer within {limit:.1?}");
            Error::new(Code::Timeout, message).next("If it stays so, run mobiloop drop.")
        })??;
        self.last_used = Instant::now();
        if status == 0 {
            return Ok(body);
        }
        let Refusal { code, message } = parse(&body)?;
        Err(Failure::Refused(code, message))
    }

    async fn exchange(&mut self, request: &Value) -> Result<(u8, Vec<u8>), Failure> {
        let text = request.to_string();
        let frame = [&(text.len() as u32).to_be_bytes(), text.as_bytes()].concat();
        self.stream.write_all(&frame).await.map_err(|_| Failure::Broke)?;

        let length = self.stream.read_u32().await.map_err(|_| Failure::Broke)?;
        if !(1..=MAX_REPLY_BYTES).contains(&length) {
            return Err(garbled(format_args!("it announces {length} bytes")));
        }
        let status = self.stream.read_u8().await.map_err(|_| Failure::Broke)?;
        let mut body = vec![0; length as usize - 1];
        self.stream.read_exact(&mut body).await.map_err(|_| Failure::Broke)?;
        Ok((status, body))
    }
}

pub(crate) fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Failure> {
    // serde's own message may quote what is on the screen.
    serde_json::from_slice(body)
        .map_err(|error| garbled(format_args!("it is wrong at byte {}", error.column())))
}

fn garbled(how: std::fmt::Arguments) -> Failure {
    let message = format!("The on-device agent's reply is unusable: {how}");
    Error::new(Code::AutomationError, message).into()
}
