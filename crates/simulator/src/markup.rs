//! Small helpers over the XML library.

use sxd_document::{Package, dom::Element, parser};

/// The error reads `LINE: error: …`.
pub fn parse(xml: &str) -> Result<Package, String> {
    parser::parse(xml).map_err(|error| {
        let line = xml.bytes().take(error.location()).filter(|byte| *byte == b'\n').count() + 1;
        format!("{line}: error: the XML is not well formed")
    })
}

pub fn root(package: &Package) -> Option<Element<'_>> {
    package.as_document().root().children().into_iter().find_map(|child| child.element())
}

pub fn children(element: Element<'_>) -> Vec<Element<'_>> {
    element.children().into_iter().filter_map(|child| child.element()).collect()
}
