//! The scenarios of a form: filled, empty, and with an account that does not exist.

use super::draft::{Draft, slug};
use super::explore::{Explorer, Visit};
use super::form::Form;
use super::target::{landmarks, shows};
use super::{Candidates, Priority, Scenario};
use crate::content::{Content, Effects};

impl<'a> Explorer<'_, 'a> {
    pub(super) fn form(&mut self, visit: &Visit<'_, 'a>, form: &Form<'_, 'a>) {
        let (button, name) = (form.submit.1, visit.name);
        let effects = self.effects(visit, button);
        let is_unguarded = effects.moves.iter().any(|step| step.is_certain);
        let subject =
            format!("{name} {} {}", button.name(), if form.is_sign_in { "login" } else { "" });
        if self.with_negatives && !is_unguarded {
            self.refusals(visit, form, &effects, &subject);
        }
        let mut draft = visit.draft.clone();
        let needs_account = form.is_sign_in && !is_unguarded;
        if needs_account {
            form.submit_inputs(&mut draft)
        } else {
            form.submit_made_up(&mut draft)
        }
        let next = effects.only_target().filter(|_| needs_account || is_unguarded);
        let is_certain = next.is_some_and(|next| self.arrive(visit, next, &mut draft));
        if next.is_none() && !needs_account {
            expect_message(visit, &effects, &mut draft);
        }
        let (id, title, priority) = match form.is_sign_in {
            true => ("sign-in".to_owned(), format!("Sign in on {name}"), Priority::P0),
            false => (
                format!("form-{}", slug(name)),
                format!("Fill and submit the form of {name}"),
                Priority::P1,
            ),
        };
        let target = next.map(|next| self.map.screens[next].name.clone());
        let topics = format!("form {subject} {}", target.as_deref().unwrap_or_default());
        self.explored.scenarios.push(Scenario {
            target: target.clone(),
            ..draft.clone().finish(id, title, priority, topics, button.source())
        });
        if let Some((next, target)) = next.zip(target) {
            if !is_certain {
                draft.assume(format!("The app then stays on {target}."));
            }
            draft.observe_unless_checked();
            self.go_on(next, draft);
        }
    }

    fn refusals(
        &mut self,
        visit: &Visit<'_, 'a>,
        form: &Form<'_, 'a>,
        effects: &Effects,
        subject: &str,
    ) {
        let (button, name) = (form.submit.1, visit.name);
        let topics = format!("form validation {subject}");
        // A button that waits for valid input cannot be tapped without it.
        if !button.may_be_disabled {
            let mut draft = visit.draft.clone();
            form.submit_empty(&mut draft);
            let complaint = form.fields.iter().find_map(|(_, field)| field.message_when_empty());
            match complaint.filter(|(text, _)| effects.validates && !shows(visit.controls, text)) {
                Some(complaint) => draft.expect_any(&[complaint]),
                None if form.is_sign_in => self.expect_refusal(visit, effects, &mut draft),
                None => _ = expect_message(visit, effects, &mut draft),
            }
            let title = format!("Submit the form of {name} empty");
            let scenario = draft.finish(
                "form-validation-empty-submit".into(),
                title,
                Priority::P1,
                topics.clone(),
                button.source(),
            );
            let form_hints = form.fields.iter().map(|(_, field)| field.name().to_owned()).collect();
            self.explored
                .scenarios
                .push(Scenario { candidates: Some(Candidates { form_hints }), ..scenario });
        }
        if form.is_sign_in {
            let mut draft = visit.draft.clone();
            form.submit_made_up(&mut draft);
            self.expect_refusal(visit, effects, &mut draft);
            let title = format!("{name} refuses an account that does not exist");
            self.explored.scenarios.push(draft.finish(
                "sign-in-refused".into(),
                title,
                Priority::P1,
                topics,
                button.source(),
            ));
        }
    }

    /// A sign-in that fails shows its message, or at least does not show what lies behind it.
    fn expect_refusal(&self, visit: &Visit<'_, 'a>, effects: &Effects, draft: &mut Draft) {
        if effects.always_answers && are_new(visit, effects) {
            return draft.expect_any(&effects.messages);
        }
        let Some(next) = effects.only_target() else { return };
        if let Some(mark) = landmarks(&Content::of(self.map, next).controls, visit.controls).first()
        {
            draft.observe();
            draft.expect_absent(mark, &self.map.screens[next].name);
        }
    }
}

/// A text that was there before the tap proves nothing.
fn are_new(visit: &Visit, effects: &Effects) -> bool {
    let before: Vec<_> = visit
        .controls
        .iter()
        .filter(|control| {
            control.is_certain && control.label.as_ref().is_some_and(|label| label.is_sure)
        })
        .cloned()
        .collect();
    !effects.messages.is_empty() && effects.messages.iter().all(|(text, _)| !shows(&before, text))
}

/// Says whether the handler is known to end in a message, which is then checked.
pub(super) fn expect_message(visit: &Visit, effects: &Effects, draft: &mut Draft) -> bool {
    let is_known = effects.always_answers && effects.moves.is_empty() && are_new(visit, effects);
    if is_known {
        draft.expect_any(&effects.messages);
    }
    is_known
}
