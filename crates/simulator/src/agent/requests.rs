//! What each request does.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::look;
use crate::{
    Phone,
    os::{Os, spend},
    view::{Shape, View},
};

/// How soon a change is noticed during a wait.
const TICK: Duration = Duration::from_millis(5);
/// A finger that rests this long before it moves has picked something up.
const PICK_UP_MILLIS: u64 = 400;

/// A code and a message.
type Refusal = (&'static str, &'static str);
type PathPoint = (i32, i32, u64);

const MALFORMED: Refusal = ("bad_request", "The request is malformed");

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "lowercase")]
enum Request {
    Hello,
    Look { types: u32 },
    Wait { seen: u64, ms: u32 },
    Screenshot,
    Touch { path: Vec<PathPoint> },
    Keys { codes: Vec<u32> },
    Replace { text: String, field: Field },
    Insert { text: String },
    Clipboard { text: String },
}

#[derive(Deserialize)]
struct Field {
    class: String,
    id: String,
    password: bool,
}

pub async fn answer(phone: &Phone, request: Value) -> Result<Vec<u8>, Refusal> {
    let mut reply = json!({});
    match serde_json::from_value(request).map_err(|_| MALFORMED)? {
        Request::Hello => {
            let agent = &phone.os().agent;
            reply = json!({"build": agent.build, "token": agent.token});
        }
        Request::Look { types } => return Ok(look::look(&mut phone.os(), types)),
        Request::Wait { seen, ms } => reply = json!({"events": wait(phone, seen, ms).await}),
        Request::Screenshot => {
            let scene = phone.os().scene();
            return Ok(scene.png());
        }
        Request::Touch { path } => touch(&mut phone.os(), &path)?,
        Request::Keys { codes } => codes.into_iter().for_each(|code| phone.os().key(code)),
        Request::Replace { text, field } => replace(&mut phone.os(), &field, &text)?,
        Request::Clipboard { text } => phone.os().clipboard = text,
        Request::Insert { text } => insert(&mut phone.os(), &text)?,
    }
    Ok(reply.to_string().into())
}

async fn wait(phone: &Phone, seen: u64, millis: u32) -> u64 {
    let deadline = Instant::now() + Duration::from_millis(millis.into());
    loop {
        let events = look::events(&mut phone.os());
        let left = deadline.saturating_duration_since(Instant::now());
        if events != seen || left.is_zero() {
            return events;
        }
        sleep(left.min(TICK)).await;
    }
}

fn touch(os: &mut Os, path: &[PathPoint]) -> Result<(), Refusal> {
    let &[(x, y, _), .., (to_x, to_y, millis)] = path else { return Err(MALFORMED) };
    let (from, to) = ((x, y), (to_x, to_y));
    let rested = path.iter().take_while(|point| (point.0, point.1) == from).last();
    match rested {
        Some(point) if point.2 >= PICK_UP_MILLIS && from != to => os.drag(from, to),
        _ => os.stroke(from, to, Duration::from_millis(millis)),
    }
    Ok(())
}

fn replace(os: &mut Os, expected: &Field, text: &str) -> Result<(), Refusal> {
    let field = focused(os)?;
    if (&field.class, &field.id, field.password)
        != (&expected.class, &expected.id, expected.password)
    {
        return Err(("focus_moved", "Another field has the focus"));
    }
    os.set_text(&field, text);
    Ok(())
}

fn insert(os: &mut Os, text: &str) -> Result<(), Refusal> {
    let field = focused(os)?;
    if field.password && os.value(&field).is_some_and(|value| !value.is_empty()) {
        return Err((
            "needs_keys",
            "What the field holds cannot be read, so it cannot be added to",
        ));
    }
    if !spend(&mut os.troubles.lost_inputs) {
        os.insert(text);
    }
    Ok(())
}

fn focused(os: &mut Os) -> Result<View, Refusal> {
    let field = os.focused().filter(|view| view.shape == Shape::Field);
    field.ok_or(("no_field", "No text field has the focus"))
}
