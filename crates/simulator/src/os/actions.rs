//! Runs an app's handlers.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{Dialog, DialogKind, Os};
use crate::{
    app::{Line, Locals, Scope, Thrown},
    view::View,
};

const TOAST_TIME: Duration = Duration::from_secs(2);
/// Handlers that keep starting one another past this count have hung the app.
const MAX_HANDLERS_AT_ONCE: usize = 1000;

/// A handler that waits for its time.
pub struct Pending {
    due: Instant,
    handler: Arc<Line>,
    locals: Locals,
    class: String,
    instance: u32,
}

impl Os {
    /// Runs the view's handler for `event`, and tells whether it has one.
    pub(super) fn fire(&mut self, view: &View, event: &str) -> bool {
        let Some((origin, package)) = view.origin.as_ref().zip(self.front.clone()) else {
            return false;
        };
        let handler = origin.line.handler(event);
        if let Some(handler) = handler {
            self.schedule(&package, handler, origin.locals.clone(), self.troubles.slowness);
        }
        self.settle(&package);
        handler.is_some()
    }

    pub(super) fn schedule(
        &mut self,
        package: &str,
        line: &Arc<Line>,
        locals: Locals,
        delay: Duration,
    ) {
        let Some(process) = self.processes.get_mut(package) else { return };
        let Some(top) = process.stack.last() else { return };
        let (due, handler) = (Instant::now() + delay, line.clone());
        let (class, instance) = (top.class.clone(), top.instance);
        process.pending.push(Pending { due, handler, locals, class, instance });
    }

    /// Catches up with the clock. Time passes only when somebody looks, so no task has to tick.
    pub fn advance(&mut self) {
        let busy = self.processes.iter().filter(|(_, process)| !process.pending.is_empty());
        for package in busy.map(|(package, _)| package.clone()).collect::<Vec<_>>() {
            self.settle(&package);
        }
        self.toast.take_if(|(_, shown)| shown.elapsed() > TOAST_TIME);
    }

    pub(super) fn settle(&mut self, package: &str) {
        for _ in 0..MAX_HANDLERS_AT_ONCE {
            let Some(process) = self.processes.get_mut(package) else { return };
            let now = Instant::now();
            let Some(index) = process.pending.iter().position(|next| next.due <= now) else {
                return;
            };
            let next = process.pending.remove(index);
            if let Err(thrown) = self.run(package, &next.handler.body, &next) {
                let (method, caller) = match next.handler.arg(0) {
                    "create" => ("onCreate", "app.Activity.performCreate(Activity.java:8595)"),
                    "click" => ("onClick", "view.View.performClick(View.java:7659)"),
                    _ => ("run", "os.Handler.dispatchMessage(Handler.java:99)"),
                };
                return self.uncaught(package, &thrown, &next.class, method, caller);
            }
        }
        self.processes.get_mut(package).map(|process| std::mem::take(&mut process.pending));
        self.freeze(package);
    }

    pub(super) fn uncaught(
        &mut self,
        package: &str,
        thrown: &Thrown,
        class: &str,
        method: &str,
        caller: &str,
    ) {
        let (Thrown { exception, line }, file) =
            (thrown, class.rsplit('.').next().unwrap_or(class));
        let frame = format!("{class}.{method}({file}.screen:{line})");
        self.crash(package, &format!("{exception}\n\tat {frame}\n\tat android.{caller}"));
    }

    fn run(&mut self, package: &str, lines: &[Arc<Line>], call: &Pending) -> Result<(), Thrown> {
        let mut taken = false;
        for line in lines {
            let Some(process) = self.processes.get(package) else { break };
            let scope = Scope { variables: &process.variables, locals: &call.locals };
            if matches!(line.verb.as_str(), "if" | "else") {
                if scope.takes(line, &mut taken)? {
                    self.run(package, &line.body, call)?;
                }
            } else {
                let args = line.args.iter().map(|template| scope.expand(template, line));
                self.act(package, line, &args.collect::<Result<Vec<_>, _>>()?, call)?;
            }
        }
        Ok(())
    }

    fn act(
        &mut self,
        package: &str,
        line: &Arc<Line>,
        args: &[String],
        call: &Pending,
    ) -> Result<(), Thrown> {
        let Some((process, installed)) =
            self.processes.get_mut(package).zip(self.packages.get_mut(package))
        else {
            return Ok(());
        };
        let variables = &mut process.variables;
        let (prefix, screen) = call.class.rsplit_once('.').unwrap_or_default();
        match (line.verb.as_str(), args) {
            ("set", [name, values @ ..]) => _ = variables.insert(name.clone(), values.to_vec()),
            ("add", [name, item]) => variables.entry(name.clone()).or_default().push(item.clone()),
            ("remove", [name, item]) => {
                variables.entry(name.clone()).or_default().retain(|i| i != item)
            }
            ("range", [name, label, count]) => {
                let items = (1..=count.parse().unwrap_or(0_u32)).map(|n| format!("{label}{n}"));
                variables.insert(name.clone(), items.collect());
            }
            ("save", [name]) => {
                installed
                    .saved
                    .insert(name.clone(), variables.get(name).cloned().unwrap_or_default());
            }
            ("after", [millis]) => {
                let delay = Duration::from_millis(millis.parse().unwrap_or(0));
                self.schedule(package, line, call.locals.clone(), delay);
            }
            ("open", [name]) => self.open(package, &format!("{prefix}.{name}")),
            ("finish", []) => self.finish(package, call.instance),
            ("log", [text]) => self.log.write("main", process.pid, 'I', screen, text),
            ("toast", [text]) => self.toast = Some((text.clone(), Instant::now())),
            ("request", [permission]) if !installed.granted.contains(permission) => {
                let kind = DialogKind::Permission(permission.clone());
                self.dialog = Some(Dialog { package: package.to_owned(), kind });
                self.keyboard_shown = false;
            }
            ("hang", []) => self.freeze(package),
            ("throw", [class, message]) => {
                return Err(Thrown { exception: format!("{class}: {message}"), line: line.number });
            }
            _ => {}
        }
        Ok(())
    }
}
