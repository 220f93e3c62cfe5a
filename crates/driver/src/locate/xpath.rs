//! XPath 1.0 over a tree, in the vocabulary of Appium's page source.

use std::{collections::HashMap, panic};

use mobiloop_outcome::{Error, Result};
use mobiloop_screen::{Node, NodeId, Screen};
use sxd_document::{Package, dom::Element};
use sxd_xpath::Value;

/// The evaluator recurses over brackets and operators, so this also bounds its stack.
const LONGEST: usize = 2000;
const DEEPEST: usize = 24;

pub fn find(screen: &Screen, xpath: &str) -> Result<Vec<NodeId>> {
    if xpath.len() > LONGEST || depth(xpath) > DEEPEST {
        return Err(invalid(format_args!(
            "it is over {LONGEST} bytes long or {DEEPEST} levels deep"
        )));
    }
    let by_class = evaluate(screen, xpath, |node| &node.class)?;
    // In `uiautomator dump` every tag is `node`, and a path copied from there must not miss.
    if by_class.is_empty() && xpath.contains("node") {
        return evaluate(screen, xpath, |_| "node");
    }
    Ok(by_class)
}

fn depth(xpath: &str) -> usize {
    let levels = xpath.chars().scan(0_usize, |level, c| {
        *level = match c {
            '(' | '[' => *level + 1,
            ')' | ']' => level.saturating_sub(1),
            _ => *level,
        };
        Some(*level)
    });
    levels.max().unwrap_or(0)
}

fn evaluate(screen: &Screen, xpath: &str, tag: fn(&Node) -> &str) -> Result<Vec<NodeId>> {
    // The evaluator panics at a name with a prefix, such as `a:b`.
    let evaluated = panic::catch_unwind(|| {
        let package = Package::new();
        let document = package.as_document();
        let root = document.create_element("hierarchy");
        document.root().append_child(root);
        // The evaluator wrongly takes `!=` for true of an attribute that is missing.
        if xpath.contains("!=") {
            describe(root, &Node::default(), 0);
        }
        let mut elements: Vec<Element> = Vec::with_capacity(screen.nodes.len());
        let mut child_counts: HashMap<Option<NodeId>, usize> = HashMap::new();
        for node in &screen.nodes {
            let element = document.create_element(tag(node));
            let index = child_counts.entry(node.parent).or_default();
            describe(element, node, *index);
            *index += 1;
            node.parent.map_or(root, |parent| elements[parent]).append_child(element);
            elements.push(element);
        }
        match sxd_xpath::evaluate_xpath(&document, xpath).map_err(invalid)? {
            Value::Nodeset(set) if set.iter().all(|found| found.element().is_some()) => {
                Ok((0..elements.len()).filter(|id| set.contains(elements[*id])).collect())
            }
            _ => Err(invalid("it selects something other than elements")),
        }
    });
    evaluated.unwrap_or_else(|_| Err(invalid("names cannot have a prefix")))
}

fn describe(element: Element, node: &Node, index: usize) {
    let area = node.bounds;
    let texts = [
        ("index", &index.to_string()),
        ("class", &node.class),
        ("package", &node.package),
        ("resource-id", &node.id),
        ("text", if node.text.is_empty() && node.editable { &node.hint } else { &node.text }),
        ("content-desc", &node.description),
        ("hint", &node.hint),
        ("bounds", &format!("[{},{}][{},{}]", area.left, area.top, area.right, area.bottom)),
    ];
    let flags = [
        ("displayed", node.visible),
        ("enabled", node.enabled),
        ("clickable", node.clickable),
        ("long-clickable", node.long_clickable),
        ("checkable", node.checkable),
        ("checked", node.checked),
        ("selected", node.selected),
        ("focusable", node.focusable),
        ("focused", node.focused),
        ("scrollable", node.scrollable),
        ("password", node.password),
    ];
    for (name, value) in texts {
        element.set_attribute_value(name, value);
    }
    for (name, is_set) in flags {
        element.set_attribute_value(name, if is_set { "true" } else { "false" });
    }
}

fn invalid(why: impl std::fmt::Display) -> Error {
    Error::invalid(format!("The XPath is not valid: {why}")).next("Write XPath 1.0.")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn screen() -> Screen {
        Screen::parse(
            r#"<hierarchy><node class="a.Frame" bounds="[0,0][9,9]">
            <node class="a.Button" text="One" bounds="[0,0][9,4]"/>
            <node class="a.Button" text="Two &amp; more" bounds="[0,4][9,9]"/></node></hierarchy>"#,
        )
        .unwrap()
    }

    #[test]
    fn both_vocabularies_find_the_same_nodes() {
        for xpath in
            ["//a.Button[2]", "//node[@text='Two & more']", "//*[@index=1]", "(//*[@text!=''])[2]"]
        {
            assert_eq!(find(&screen(), xpath).unwrap(), [2], "{xpath}");
        }
    }

    #[test]
    fn what_is_malformed_is_never_an_absence() {
        let deep = format!("{}//a{}", "(".repeat(500), ")".repeat(500));
        for xpath in
            ["//*[@text=", "//a]", "count(//*)", "//@text", "//x:y", "//*[no(1)]", " ", &deep]
        {
            assert!(find(&screen(), xpath).is_err(), "{xpath}");
        }
    }

    #[test]
    fn the_longest_chains_of_operators_fit_the_stack() {
        for xpath in [format!("//*[{}1]", "-".repeat(1990)), format!("//*[1{}]", "+1".repeat(995))]
        {
            assert!(find(&screen(), &xpath).map_or(true, |found| found.len() < 4));
        }
    }
}
