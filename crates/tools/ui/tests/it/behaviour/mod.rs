//! What a user of the ui tools can count on, whichever driver is underneath.
//!
//! The tests with real Appium include this module too, so it uses only the replies' text and the
//! simulated phone's own account of what happened to it.

pub mod faults;
pub mod input;
pub mod interrupts;
pub mod refs;

use mobiloop_simulator::{Apk, Phone, sample};
use serde_json::{Value, json};

/// Calls `$make!` with a name and every scenario.
macro_rules! scenarios {
    ($make:ident, $name:ident) => {
        $make! { $name:
            input::a_login_takes_a_look_and_a_batch,
            input::an_action_answers_with_what_changed,
            input::a_result_that_never_comes_is_told_from_input_sent,
            input::text_arrives_unchanged_or_is_refused_unsent,
            input::a_field_that_drops_text_fails_the_fill,
            input::an_unfit_target_is_refused_untouched,
            input::a_target_under_the_keyboard_is_refused,
            input::a_batch_is_checked_whole_and_stops_at_a_failure,
            input::a_long_press_and_a_drag_reach_their_rows,
            input::a_swipe_scrolls_until_its_target_shows,
            input::waits_follow_presence_absence_and_state,
            input::apps_open_and_close,
            refs::a_ref_follows_its_row_and_dies_with_it,
            refs::a_ref_from_another_screen_is_refused,
            refs::no_tap_lands_on_the_wrong_row_of_a_changing_list,
            interrupts::a_permission_is_granted_only_by_choice,
            interrupts::an_alert_blocks_input_until_it_is_answered,
            interrupts::what_a_dialog_hides_is_not_absent,
            interrupts::a_frozen_app_is_reported,
            faults::a_crash_is_answered_at_once_with_its_cause,
            faults::a_crash_ends_a_wait_and_never_passes_it,
            faults::a_slow_and_moving_screen_is_waited_out,
            faults::a_failed_read_is_never_an_empty_screen,
            faults::lost_input_is_neither_repeated_nor_called_a_success,
        }
    };
}
pub(crate) use scenarios;

/// A phone that shows the sample's login screen, and the ui tools pointed at it.
pub trait Stage {
    fn phone(&self) -> Phone;

    /// The text of the reply, or of the error.
    fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String>;

    fn types_any_script(&self) -> bool;

    /// iOS tells no focus, words its crashes otherwise, and has no dialog for a frozen app.
    fn is_ios(&self) -> bool {
        false
    }

    #[track_caller]
    fn ok(&mut self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments).unwrap_or_else(|error| panic!("{tool} failed: {error}"))
    }

    #[track_caller]
    fn error(&mut self, tool: &str, arguments: Value, code: &str) -> String {
        let error = self.call(tool, arguments).expect_err("it should have failed");
        has(&error, &format!("Code: {code}"));
        error
    }

    #[track_caller]
    fn look(&mut self) -> String {
        self.ok("look", json!({}))
    }

    /// Installs an app of one screen, and looks at it.
    fn show(&mut self, screen: &str) -> String {
        self.phone().install(&Apk::new("dev.example.app", screen)).unwrap();
        self.look()
    }

    #[track_caller]
    fn sign_in(&mut self) -> String {
        self.ok("batch", json!({"steps": sign_in_steps()}))
    }
}

pub fn sign_in_steps() -> Value {
    json!([
        {"action": "fill", "target": "#email", "text": sample::EMAIL},
        {"action": "fill", "target": "#password", "text": sample::PASSWORD},
        {"action": "tap", "target": "Sign in", "waitFor": "Home"},
    ])
}

#[track_caller]
pub fn has(reply: &str, part: &str) {
    assert!(reply.contains(part), "no {part:?} in:\n{reply}");
}

/// The ref of the first row that holds `part`.
#[track_caller]
pub fn ref_of(reply: &str, part: &str) -> String {
    let mut words =
        reply.lines().filter(|line| line.contains(part)).flat_map(|line| line.split(' ').take(2));
    words
        .find(|word| word.starts_with('@'))
        .unwrap_or_else(|| panic!("no row with {part:?} in:\n{reply}"))
        .to_owned()
}
