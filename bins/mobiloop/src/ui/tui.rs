//! The screen's rows, live, in the terminal. Each action is shown as the line that would script it.

use std::io::IsTerminal;

use mobiloop_outcome::{Code, Error, IoContext, Result};
use mobiloop_screen::Kind;
use mobiloop_tools_ui::{Report, RowReport, journal};
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use ratatui::layout::{Constraint, Layout};
use ratatui::style::{Style, Stylize};
use ratatui::widgets::{List, ListState, Paragraph, Wrap};
use ratatui::{DefaultTerminal, Frame};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::options::Shared;
use crate::session::Session;

const HELP: &str = "↑↓ move  Enter tap or fill  PgUp PgDn scroll  Esc back  r reload  q quit";

pub async fn run(session: &Session, shared: Shared) -> Result<u8> {
    if !std::io::stdout().is_terminal() {
        return Err(Error::invalid("tui needs a terminal").next("Use look or watch in a pipe"));
    }
    let mut tui = Tui {
        session,
        shared,
        screen: Report::default(),
        list: ListState::default(),
        entry: None,
        status: String::new(),
    };
    tui.look().await?;
    let mut terminal = ratatui::try_init().cannot("set up the terminal")?;
    let (sender, events) = unbounded_channel();
    std::thread::spawn(
        move || while event::read().is_ok_and(|event| sender.send(event).is_ok()) {},
    );
    let ended = session.interrupted.run_until_cancelled(tui.serve(&mut terminal, events)).await;
    ratatui::restore();
    ended.unwrap_or(Ok(())).map(|()| 0)
}

struct Tui<'a> {
    session: &'a Session,
    shared: Shared,
    screen: Report,
    list: ListState,
    /// The field being filled, and the text so far.
    entry: Option<(RowReport, String)>,
    status: String,
}

impl Tui<'_> {
    async fn serve(
        &mut self,
        terminal: &mut DefaultTerminal,
        mut events: UnboundedReceiver<Event>,
    ) -> Result<()> {
        let mut is_live = true;
        loop {
            terminal.draw(|frame| self.draw(frame)).cannot("draw")?;
            let change = self.session.call_quietly("ui.watch", self.shared.with(json!({})));
            let woken = tokio::select! {
                biased;
                event = events.recv() => Ok(event),
                reply = change, if is_live => Err(reply),
            };
            let result = match woken {
                Ok(None) => return Ok(()),
                Ok(Some(Event::Key(key))) if key.kind != KeyEventKind::Release => {
                    let is_quit = key.code == KeyCode::Char('q') && self.entry.is_none();
                    if is_quit
                        || (key.code, key.modifiers) == (KeyCode::Char('c'), KeyModifiers::CONTROL)
                    {
                        return Ok(());
                    }
                    let Some((tool, arguments)) = self.press(key) else { continue };
                    self.act(tool, arguments).await
                }
                Ok(Some(_)) => continue,
                Err(reply) => reply.result.map(drop),
            };
            // After a fault of the device, watching would only fail again at once.
            is_live = result
                .as_ref()
                .err()
                .is_none_or(|error| error.code.exit_code() < 5 && error.code != Code::Timeout);
            if let Err(error) = result.and(self.look().await) {
                self.status = error.message;
            }
        }
    }

    fn rows(&self) -> &[RowReport] {
        self.screen.rows.as_deref().unwrap_or_default()
    }

    fn selected(&self) -> Option<&RowReport> {
        self.rows().get(self.list.selected()?)
    }

    async fn look(&mut self) -> Result<()> {
        let output =
            self.session.call_quietly("ui.look", self.shared.with(json!({}))).await.result?;
        let chosen = self.selected().map(|row| row.number.clone());
        self.screen = Report::deserialize(&output).map_err(Error::internal)?;
        let same_row = self.rows().iter().position(|row| Some(&row.number) == chosen.as_ref());
        self.list.select(same_row.or(Some(0)));
        Ok(())
    }

    /// The call that a key asks for, if any.
    fn press(&mut self, key: KeyEvent) -> Option<(&'static str, Value)> {
        if let Some((field, mut text)) = self.entry.take() {
            match key.code {
                KeyCode::Enter => {
                    return Some(("fill", json!({"target": field.number, "text": text})));
                }
                KeyCode::Esc => return None,
                KeyCode::Backspace => drop(text.pop()),
                KeyCode::Char(character) => text.push(character),
                _ => {}
            }
            self.entry = Some((field, text));
            return None;
        }
        let at = self.list.selected().unwrap_or(0);
        match key.code {
            KeyCode::Up | KeyCode::Char('k') => self.list.select(Some(at.saturating_sub(1))),
            KeyCode::Down | KeyCode::Char('j') => {
                self.list.select(Some((at + 1).min(self.rows().len().saturating_sub(1))))
            }
            KeyCode::PageDown => return Some(("swipe", json!({"direction": "up"}))),
            KeyCode::PageUp => return Some(("swipe", json!({"direction": "down"}))),
            KeyCode::Esc => return Some(("press", json!({"key": "back"}))),
            KeyCode::Char('r') => return Some(("look", json!({}))),
            KeyCode::Enter => match self.selected()?.clone() {
                field if field.kind == Kind::Fill => self.entry = Some((field, String::new())),
                row => return Some(("tap", json!({"target": row.number}))),
            },
            _ => {}
        }
        None
    }

    async fn act(&mut self, tool: &str, arguments: Value) -> Result<()> {
        let output = self
            .session
            .call_quietly(&format!("ui.{tool}"), self.shared.with(arguments))
            .await
            .result?;
        let last =
            journal::read(self.session.runtime.store())?.pop().filter(|_| output["sent"] == true);
        self.status = last.map(|action| script_line(&action.step)).unwrap_or_default();
        Ok(())
    }

    fn draw(&mut self, frame: &mut Frame) {
        let heights = [
            Constraint::Length(1),
            Constraint::Fill(1),
            Constraint::Length(2),
            Constraint::Length(1),
        ];
        let [head, body, status, help] = Layout::vertical(heights).areas(frame.area());
        let simulated = if self.screen.simulated { ", simulated" } else { "" };
        let interrupt =
            self.screen.interrupt.as_ref().map(|dialog| format!(", interrupt: {}", dialog.kind));
        frame.render_widget(
            format!("{}{simulated}{}", self.screen.app, interrupt.unwrap_or_default()).bold(),
            head,
        );
        let rows = List::new(self.rows().iter().map(|row| row.line.clone()).collect::<Vec<_>>());
        frame.render_stateful_widget(
            rows.highlight_symbol("> ").highlight_style(Style::new().reversed()),
            body,
            &mut self.list,
        );
        let line = match &self.entry {
            Some((field, text)) if field.value.is_none() => {
                format!("Text: {}", "•".repeat(text.chars().count()))
            }
            Some((_, text)) => format!("Text: {text}"),
            None => self.status.clone(),
        };
        frame.render_widget(Paragraph::new(line).wrap(Wrap { trim: false }), status);
        frame.render_widget(HELP.dim(), help);
    }
}

fn script_line(step: &Value) -> String {
    let words = ["action", "target", "direction", "key", "text"]
        .into_iter()
        .filter_map(|name| step[name].as_str());
    let line = shlex::try_join(words).unwrap_or_default();
    step["textFrom"].as_str().map_or(line.clone(), |name| format!("{line} <{name}>"))
}
