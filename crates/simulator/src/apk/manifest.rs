//! What the phone needs to know from a manifest.

use sxd_document::dom::Element;

use crate::markup::children;

#[derive(Clone, Debug, Default)]
pub struct Manifest {
    pub package: String,
    pub split: Option<String>,
    pub version_code: u64,
    pub version_name: String,
    pub min_sdk: u32,
    pub label: String,
    pub debuggable: bool,
    pub test_only: bool,
    pub permissions: Vec<String>,
    pub activities: Vec<ActivityInfo>,
    /// The runner's class and its target package.
    pub instrumentation: Option<(String, String)>,
}

#[derive(Clone, Debug)]
pub struct ActivityInfo {
    pub class: String,
    pub launcher: bool,
    pub exported: bool,
    /// The `scheme://host` prefixes that it opens.
    pub links: Vec<String>,
}

impl Manifest {
    pub fn read(root: Element) -> Option<Self> {
        let package = value(root, "package")?;
        let application = named(root, "application").pop();
        let setting = |name| application.and_then(|element| value(element, name));
        let components = application.map(children).unwrap_or_default().into_iter();
        let activities = components.filter(|e| e.name().local_part().starts_with("activity"));
        Some(Self {
            split: value(root, "split"),
            version_code: value(root, "versionCode")
                .and_then(|code| code.parse().ok())
                .unwrap_or(0),
            version_name: value(root, "versionName").unwrap_or_else(|| "null".into()),
            min_sdk: values(&named(root, "uses-sdk"), "minSdkVersion")
                .concat()
                .parse()
                .unwrap_or(1),
            label: setting("label")
                .filter(|label| !label.starts_with('@'))
                .unwrap_or(package.clone()),
            debuggable: setting("debuggable").is_some_and(|flag| flag == "true"),
            test_only: setting("testOnly").is_some_and(|flag| flag == "true"),
            permissions: values(&named(root, "uses-permission"), "name"),
            activities: activities.filter_map(|element| activity(element, &package)).collect(),
            instrumentation: named(root, "instrumentation")
                .pop()
                .and_then(|element| value(element, "name").zip(value(element, "targetPackage"))),
            package,
        })
    }

    pub fn launcher(&self) -> Option<&ActivityInfo> {
        self.activities.iter().find(|activity| activity.launcher)
    }
}

fn activity(element: Element, package: &str) -> Option<ActivityInfo> {
    let filters = named(element, "intent-filter");
    let parts = |name| filters.iter().flat_map(|filter| named(*filter, name)).collect::<Vec<_>>();
    let link = |data: Element| {
        Some(format!("{}://{}", value(data, "scheme")?, value(data, "host").unwrap_or_default()))
    };
    Some(ActivityInfo {
        class: match value(element, "name")? {
            name if name.starts_with('.') => format!("{package}{name}"),
            name if !name.contains('.') => format!("{package}.{name}"),
            name => name,
        },
        launcher: values(&parts("category"), "name").iter().any(|name| name.ends_with(".LAUNCHER")),
        exported: value(element, "exported").map_or(!filters.is_empty(), |flag| flag == "true"),
        links: parts("data").into_iter().filter_map(link).collect(),
    })
}

fn named<'d>(parent: Element<'d>, name: &str) -> Vec<Element<'d>> {
    children(parent).into_iter().filter(|child| child.name().local_part() == name).collect()
}

fn value(element: Element, name: &str) -> Option<String> {
    let attribute = element.attributes().into_iter().find(|a| a.name().local_part() == name);
    attribute.map(|attribute| attribute.value().to_owned())
}

fn values(elements: &[Element], name: &str) -> Vec<String> {
    elements.iter().filter_map(|element| value(*element, name)).collect()
}
