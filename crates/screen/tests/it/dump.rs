//! Short ways to write a dump.

use std::borrow::Cow;

use mobiloop_screen::{Row, Screen, View};

pub const PAGE: [i32; 4] = [0, 0, 1000, 2000];

/// `attributes` are XML, in single quotes.
pub fn node(
    class: &str,
    [left, top, right, bottom]: [i32; 4],
    attributes: &str,
    children: &[String],
) -> String {
    let children = children.concat();
    format!(
        "<node index='0' class='android.widget.{class}' bounds='[{left},{top}][{right},{bottom}]' {attributes}>{children}</node>"
    )
}

/// The whole of the 100 px line at this height.
pub fn line(top: i32) -> [i32; 4] {
    [100, top, 900, top + 100]
}

pub fn text(top: i32, words: &str) -> String {
    node("TextView", line(top), &format!("text=\"{words}\""), &[])
}

pub fn button(top: i32, words: &str, id: &str) -> String {
    node("Button", line(top), &format!("text=\"{words}\" resource-id='{id}' clickable='true'"), &[])
}

pub fn field(top: i32, attributes: &str) -> String {
    node("EditText", line(top), &format!("clickable='true' {attributes}"), &[])
}

pub fn window(package: &str, bounds: [i32; 4], children: &[String]) -> String {
    node("FrameLayout", bounds, &format!("package='{package}'"), children)
}

pub fn view_of(windows: &[String]) -> View {
    View::new(
        Screen::parse(&format!("<hierarchy rotation='0'>{}</hierarchy>", windows.concat()))
            .unwrap(),
    )
}

pub fn page(children: &[String]) -> View {
    view_of(&[window("dev.example", PAGE, children)])
}

pub fn ios(
    kind: &str,
    [x, y, width, height]: [i32; 4],
    attributes: &str,
    children: &[String],
) -> String {
    let (tag, children) = (format!("XCUIElementType{kind}"), children.concat());
    format!(
        "<{tag} type='{tag}' x='{x}' y='{y}' width='{width}' height='{height}' {attributes}>{children}</{tag}>"
    )
}

pub fn ios_app(children: &[String]) -> View {
    let app = ios("Application", [0, 0, 400, 800], "name='Notes' label='Notes'", children);
    View::new(Screen::parse(&format!("<AppiumAUT>{app}</AppiumAUT>")).unwrap())
}

pub fn lines(view: &View) -> Vec<String> {
    view.rows.iter().map(|row| row.line(Row::BRIEF, |text| Cow::Borrowed(text))).collect()
}
