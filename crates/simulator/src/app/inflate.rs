//! Turns a screen's lines and the app's variables into views.

use std::{collections::BTreeMap, sync::Arc};

use super::{Line, Locals, Scope, Thrown, Variables, scope::is_true};
use crate::view::{Origin, Shape, View};

pub struct Inflater<'a> {
    package: &'a str,
    /// Tells this activity's views from those of an earlier one with the same screen.
    instance: u32,
    variables: &'a mut Variables,
    locals: Locals,
    dialogs: Vec<View>,
}

impl<'a> Inflater<'a> {
    pub fn new(package: &'a str, instance: u32, variables: &'a mut Variables) -> Self {
        Self { package, instance, variables, locals: Locals::new(), dialogs: Vec::new() }
    }

    /// The screen's content, and the dialogs that are open over it.
    pub fn inflate(mut self, screen: &Arc<Line>) -> Result<(View, Vec<View>), Thrown> {
        Ok((self.view(screen)?, self.dialogs))
    }

    fn scope(&self) -> Scope<'_> {
        Scope { variables: self.variables, locals: &self.locals }
    }

    fn children(&mut self, lines: &[Arc<Line>], views: &mut Vec<View>) -> Result<(), Thrown> {
        let mut taken = false;
        for line in lines {
            match line.verb.as_str() {
                "on" => {}
                "if" | "else" => {
                    if self.scope().takes(line, &mut taken)? {
                        self.children(&line.body, views)?;
                    }
                }
                "each" => {
                    for item in self.variables.get(line.arg(2)).cloned().unwrap_or_default() {
                        self.locals.push((line.arg(0).to_owned(), item));
                        self.children(&line.body, views)?;
                        self.locals.pop();
                    }
                }
                "dialog" => {
                    let mut dialog = self.view(line)?;
                    let title = std::mem::take(&mut dialog.text);
                    if !title.is_empty() {
                        let plain = View::of("android.widget.TextView", "android:id/alertTitle");
                        let key = format!("{}/title", dialog.key);
                        dialog.children.insert(0, View { text: title, key, ..plain });
                    }
                    self.dialogs.push(dialog);
                }
                _ => views.push(self.view(line)?),
            }
        }
        Ok(())
    }

    fn view(&mut self, line: &Arc<Line>) -> Result<View, Thrown> {
        let mut attributes = BTreeMap::new();
        for (name, template) in &line.attributes {
            attributes.insert(name.as_str(), self.scope().expand(template, line)?);
        }
        let text_of = |name: &str| attributes.get(name).cloned().unwrap_or_default();
        let flag = |name: &str| is_true(&text_of(name));
        let (class, shape) = widget(&line.verb);
        let id = match text_of("id") {
            id if id.is_empty() || id.contains(":id/") => id,
            id => format!("{}:id/{id}", self.package),
        };
        let items: String = self.locals.iter().map(|(_, item)| format!("/{item}")).collect();
        let checkable = shape == Shape::Toggle;
        let clickable = checkable
            || matches!(shape, Shape::Button | Shape::Field)
            || line.handler("click").is_some();
        let mut view = View {
            text: self.scope().expand(line.arg(0), line)?,
            description: text_of("desc"),
            hint: text_of("hint"),
            checkable,
            clickable,
            enabled: !flag("disabled"),
            focusable: clickable || shape == Shape::Scroll,
            long_clickable: shape == Shape::Field || line.handler("longclick").is_some(),
            password: flag("password"),
            selected: flag("selected"),
            large: flag("large"),
            width: text_of("width").parse::<u16>().ok().map(i32::from),
            height: text_of("height").parse::<u16>().ok().map(i32::from),
            key: format!("{}:{}{items}", self.instance, line.number),
            shape,
            ..View::of(attributes.get("class").map_or(class, String::as_str), &id)
        };
        let variable = attributes.get("bind").or(attributes.get("id")).unwrap_or(&view.key).clone();
        if shape == Shape::Field {
            let initial = vec![std::mem::take(&mut view.text)];
            view.show_value(&self.variables.entry(variable.clone()).or_insert(initial).concat());
        } else if checkable {
            let initial = vec![flag("checked").to_string()];
            let value = self.variables.entry(variable.clone()).or_insert(initial);
            view.checked = is_true(&value.concat());
        }
        view.origin = Some(Origin { line: line.clone(), locals: self.locals.clone(), variable });
        self.children(&line.body, &mut view.children)?;
        Ok(view)
    }
}

fn widget(verb: &str) -> (&'static str, Shape) {
    match verb {
        "row" => ("android.widget.LinearLayout", Shape::Row),
        "scroll" => ("android.widget.ScrollView", Shape::Scroll),
        "list" => ("androidx.recyclerview.widget.RecyclerView", Shape::Scroll),
        "text" => ("android.widget.TextView", Shape::Text),
        "button" => ("android.widget.Button", Shape::Button),
        "field" => ("android.widget.EditText", Shape::Field),
        "checkbox" => ("android.widget.CheckBox", Shape::Toggle),
        "switch" => ("android.widget.Switch", Shape::Toggle),
        "image" => ("android.widget.ImageView", Shape::Picture),
        "progress" => ("android.widget.ProgressBar", Shape::Picture),
        _ => ("android.widget.LinearLayout", Shape::Column),
    }
}
