//! The routes of elements.

use serde_json::{Value, json};

use super::{Failure, Reply, Session, find::find, uuid};
use crate::{
    os::{Os, keys},
    view::{Shape, View, xml},
};

pub const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

impl Session {
    pub(super) fn elements(
        &mut self,
        os: &mut Os,
        method: &str,
        route: &[&str],
        body: &Value,
    ) -> Option<Reply> {
        let missing = || {
            let message =
                "An element could not be located on the page using the given search parameters";
            Failure("no such element", message.into())
        };
        Some(match (method, route) {
            ("POST", ["elements"]) => self.search(os, body).map(Value::from),
            ("POST", ["element"]) => {
                self.search(os, body).and_then(|all| all.into_iter().next().ok_or_else(missing))
            }
            (_, ["element", "active"]) => {
                os.focused().map(|view| self.handle(view.key)).ok_or_else(missing)
            }
            ("POST", ["keys"]) => {
                os.focused().ok_or_else(missing).and_then(|view| set_value(os, &view, body))
            }
            (_, ["element", id, route @ ..]) => match self.view(os, id) {
                Ok(view) => element(os, &view, method, route, body)?,
                Err(failure) => Err(failure),
            },
            _ => return None,
        })
    }

    /// The view as it is now.
    pub(super) fn view(&self, os: &mut Os, id: &str) -> Result<View, Failure> {
        let index = id.rsplit('-').next().and_then(|index| usize::from_str_radix(index, 16).ok());
        let unknown = || {
            Failure("no such element", format!("The element '{id}' is not present in the cache"))
        };
        let key = index.and_then(|index| self.found.get(index)).ok_or_else(unknown)?;
        let view = os
            .window()
            .root
            .find(key)
            .cloned()
            .or(os.toast_view().filter(|toast| toast.key == *key));
        view.ok_or(Failure(
            "stale element reference",
            format!("The element '{id}' does not exist in DOM anymore"),
        ))
    }

    fn search(&mut self, os: &mut Os, body: &Value) -> Result<Vec<Value>, Failure> {
        let text = |name: &str| body[name].as_str().unwrap_or_default();
        let context = Some(text("context"))
            .filter(|id| !id.is_empty())
            .map(|id| self.view(os, id))
            .transpose()?;
        let keys = find(os, text("strategy"), text("selector"), context)?;
        Ok(keys.into_iter().map(|key| self.handle(key)).collect())
    }

    fn handle(&mut self, key: String) -> Value {
        let id = uuid(self.found.len() as u64);
        self.found.push(key);
        json!({ELEMENT: id, "ELEMENT": id})
    }
}

fn element(os: &mut Os, view: &View, method: &str, route: &[&str], body: &Value) -> Option<Reply> {
    let bounds = view.bounds;
    Some(Ok(match (method, route) {
        ("POST", ["click"]) => {
            os.tap(bounds.center());
            Value::Null
        }
        ("POST", ["clear"]) => {
            return Some(set_value(os, view, &json!({"text": "", "replace": true})));
        }
        ("POST", ["value"]) => return Some(set_value(os, view, body)),
        ("GET", ["text"]) => view.text.clone().into(),
        ("GET", ["name"]) => view.description.clone().into(),
        ("GET", ["rect" | "location" | "size"]) => {
            json!({"x": bounds.left, "y": bounds.top, "width": bounds.width(), "height": bounds.height()})
        }
        ("GET", ["attribute", name]) => return Some(attribute(view, &os.window().package, name)),
        _ => return None,
    }))
}

fn attribute(view: &View, package: &str, name: &str) -> Reply {
    let name = match name {
        "displayed" => return Ok("true".into()),
        "hint" => return Ok(Some(view.hint.clone()).filter(|hint| !hint.is_empty()).into()),
        "showing-hint" | "showingHintText" => return Ok(view.showing_hint.to_string().into()),
        "resourceId" => "resource-id",
        "className" => "class",
        "contentDescription" => "content-desc",
        "longClickable" => "long-clickable",
        "name" => "text",
        name => name,
    };
    let value = xml::attributes(view, package).into_iter().find(|(known, _)| *known == name);
    value
        .map(|(_, value)| value.into())
        .ok_or(Failure("unknown command", format!("'{name}' attribute is unknown for the element")))
}

/// Appends unless told to replace. It appends to the text that it can see: a password's bullets.
fn set_value(os: &mut Os, view: &View, body: &Value) -> Reply {
    let text = body["text"].as_str().unwrap_or_default();
    if view.shape != Shape::Field || !view.enabled {
        let message = format!(
            "Cannot set the element to '{text}'. Did you interact with the correct element?"
        );
        return Err(Failure("invalid element state", message));
    }
    let keeps = body["replace"] != true && !view.showing_hint;
    let (typed, enter) = text.strip_suffix("\\n").map_or((text, false), |typed| (typed, true));
    os.set_text(view, &format!("{}{typed}", if keeps { view.text.as_str() } else { "" }));
    if enter {
        os.key(keys::ENTER);
    }
    Ok(Value::Null)
}
