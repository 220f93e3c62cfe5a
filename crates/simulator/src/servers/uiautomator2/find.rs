//! The strategies for finding elements.

use std::sync::LazyLock;

use regex::Regex;
use sxd_document::dom::Element;
use sxd_xpath::{Context, Factory, Value, nodeset::Node};

use super::{Failure, source};
use crate::{
    markup,
    os::Os,
    view::{View, xml},
};

/// One call in a `UiSelector` chain, with a quoted or a bare argument.
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^\s*\.(\w+)\(\s*(?:"((?:[^"\\]|\\.)*)"|(\w*))\s*\)"#).expect("a valid pattern")
});

/// The keys of the matching views, in document order.
pub fn find(
    os: &mut Os,
    strategy: &str,
    selector: &str,
    context: Option<View>,
) -> Result<Vec<String>, Failure> {
    let (source, window, toast) = (source(os)?, os.window(), os.toast_view());
    let mut views = window.root.all();
    let found = match strategy {
        "xpath" => {
            views.extend(&toast);
            xpath(&source, selector, &views, context.as_ref())?
        }
        _ => {
            if let Some(context) = &context {
                views.retain(|view| view.key != context.key && context.find(&view.key).is_some());
            }
            let qualified = format!("{}:id/{selector}", window.package);
            match strategy {
                "id" => views.retain(|view| {
                    view.id == if selector.contains(":id/") { selector } else { &qualified }
                }),
                "accessibility id" => views.retain(|view| view.description == selector),
                "class name" => views.retain(|view| view.class == selector),
                "-android uiautomator" => ui_selector(selector, &window.package, &mut views)
                    .ok_or_else(|| {
                        invalid(format!("Could not parse selector expression `{selector}`"))
                    })?,
                _ => return Err(invalid(format!("Unsupported strategy '{strategy}'"))),
            }
            views
        }
    };
    Ok(found.into_iter().map(|view| view.key.clone()).collect())
}

fn invalid(message: impl ToString) -> Failure {
    Failure("invalid selector", message.to_string())
}

fn xpath<'v>(
    source: &str,
    path: &str,
    views: &[&'v View],
    context: Option<&View>,
) -> Result<Vec<&'v View>, Failure> {
    let package = markup::parse(source).map_err(|error| Failure("unknown error", error))?;
    // The elements under <hierarchy> come in the same order as the views.
    let (mut elements, mut pending) =
        (Vec::<Element>::new(), Vec::from_iter(markup::root(&package)));
    while let Some(element) = pending.pop() {
        elements.push(element);
        pending.extend(markup::children(element).into_iter().rev());
    }
    let pairs = || elements.iter().skip(1).map(|element| Node::from(*element)).zip(views);
    let start = context.and_then(|context| pairs().find(|(_, view)| view.key == context.key));
    let start = start.map_or(package.as_document().root().into(), |(node, _)| node);
    let path =
        Factory::new().build(path).map_err(invalid)?.ok_or_else(|| invalid("Empty XPath"))?;
    match path.evaluate(&Context::new(), start).map_err(invalid)? {
        Value::Nodeset(nodes) => {
            Ok(pairs().filter(|(node, _)| nodes.contains(*node)).map(|(_, view)| *view).collect())
        }
        _ => Err(invalid("The XPath does not select elements")),
    }
}

/// Narrows `views` by a flat chain such as `new UiSelector().textContains("Sign").instance(0)`.
fn ui_selector(selector: &str, package: &str, views: &mut Vec<&View>) -> Option<()> {
    let mut rest = selector.trim().trim_end_matches(';').strip_prefix("new UiSelector()")?;
    let mut instance = None;
    while !rest.is_empty() {
        let call = CALL.captures(rest)?;
        rest = &rest[call[0].len()..];
        let wanted = call.get(2).or(call.get(3))?.as_str().replace("\\\"", "\"");
        if &call[1] == "instance" {
            instance = Some(wanted.parse::<usize>().ok()?);
            continue;
        }
        let split = |suffix| Some((call[1].strip_suffix(suffix)?, suffix));
        let (property, how) = ["Contains", "StartsWith", "Matches"]
            .into_iter()
            .find_map(split)
            .unwrap_or((&call[1], ""));
        let pattern = Regex::new(&match how {
            "Contains" => format!("(?i){}", regex::escape(&wanted)),
            "StartsWith" => format!("(?i)^{}", regex::escape(&wanted)),
            "Matches" => format!("^(?:{wanted})$"),
            _ => format!("^{}$", regex::escape(&wanted)),
        })
        .ok()?;
        let name = match property {
            "description" => "content-desc",
            "resourceId" => "resource-id",
            "className" => "class",
            "packageName" => "package",
            "longClickable" => "long-clickable",
            name => name,
        };
        let index =
            xml::attributes(&View::default(), "").iter().position(|(known, _)| *known == name)?;
        views.retain(|view| pattern.is_match(&xml::attributes(view, package)[index].1));
    }
    if let Some(instance) = instance {
        *views = Vec::from_iter(views.get(instance).copied());
    }
    Some(())
}
