use mobiloop_screen::{Choice, InterruptKind, View};

use crate::dump::*;

const FLOATING: [i32; 4] = [50, 700, 950, 1300];

fn kind(view: &View) -> Option<InterruptKind> {
    view.interrupt.as_ref().map(|dialog| dialog.kind)
}

/// The labels for accept, decline and dismiss; empty where no button is known to mean it.
fn answers(view: &View) -> [&str; 3] {
    let dialog = view.interrupt.as_ref().unwrap();
    let label =
        |choice| dialog.button_for(view, choice).map_or("", |row| &view.rows[row].labels[0]);
    [Choice::Accept, Choice::Decline, Choice::Dismiss].map(label)
}

fn ios_alert(buttons: &[&str]) -> View {
    let at = [60, 300, 280, 40];
    let title = ios("StaticText", at, "label='?'", &[]);
    let buttons = buttons.iter().map(|label| ios("Button", at, &format!("label=\"{label}\""), &[]));
    ios_app(&[ios(
        "Alert",
        [60, 300, 280, 200],
        "",
        &[title].into_iter().chain(buttons).collect::<Vec<_>>(),
    )])
}

#[test]
fn androids_dialogs_are_known_by_id_in_any_language() {
    let dialog = |package: &str, ids: [&str; 2]| {
        let [first, second] = ids.map(|id| format!("{package}:id/{id}"));
        view_of(&[window(
            package,
            FLOATING,
            &[text(800, "ሰላም"), button(900, "ሀ", &first), button(1000, "ለ", &second)],
        )])
    };
    let prompt = dialog(
        "com.android.permissioncontroller",
        ["permission_dont_allow_more_selected_button", "permission_allow_all_button"],
    );
    assert_eq!(
        (kind(&prompt), answers(&prompt)),
        (Some(InterruptKind::Permission), ["ለ", "ሀ", "ሀ"])
    );
    let alert = dialog("android", ["button2", "button1"]);
    assert_eq!((kind(&alert), answers(&alert)), (Some(InterruptKind::Alert), ["ለ", "ሀ", "ሀ"]));
    let frozen = dialog("android", ["aerr_close", "aerr_wait"]);
    assert_eq!((kind(&frozen), answers(&frozen)), (Some(InterruptKind::Anr), ["ለ", "ሀ", "ለ"]));
    assert_eq!(
        kind(&dialog("android", ["aerr_app_info", "aerr_close"])),
        Some(InterruptKind::Crash)
    );
}

#[test]
fn dialogs_without_ids_are_known_by_shape() {
    let content = [text(800, "Discard?"), button(1000, "Cancel", ""), button(1100, "OK", "")];
    let compose = view_of(&[window("dev.example", FLOATING, &content)]);
    let flutter = page(&[node("View", PAGE, "content-desc='Fermer' clickable='true'", &content)]);
    for view in [compose, flutter] {
        assert_eq!(
            (kind(&view), answers(&view)),
            (Some(InterruptKind::Alert), ["OK", "Cancel", "Cancel"])
        );
    }
}

#[test]
fn pages_menus_and_sheets_are_no_interrupts() {
    let asks = [
        text(1500, "Allow access to your camera?"),
        button(1600, "Allow", "app:id/permission_allow_button"),
        button(1700, "Don't allow", ""),
    ];
    let menu = [button(800, "Copy", ""), button(900, "Paste", "")];
    let settings = node(
        "RadioButton",
        line(0),
        "text='Allow' resource-id='x:id/allow_radio_button' checkable='true'",
        &[],
    );
    for view in [
        page(&asks),
        view_of(&[window("dev.example", [0, 1400, 1000, 2000], &asks)]),
        view_of(&[window("dev.example", FLOATING, &menu)]),
        view_of(&[window("com.android.permissioncontroller", PAGE, &[settings])]),
    ] {
        assert_eq!(kind(&view), None, "{:?}", lines(&view));
    }
}

#[test]
fn an_ios_permission_is_granted_only_by_accept() {
    for [deny, allow] in [
        ["Don’t Allow", "OK"],
        ["Ask App Not to Track", "Allow"],
        ["Nicht erlauben", "Erlauben"],
        ["Ne pas autoriser", "Autoriser"],
        ["Refuser", "Autoriser"],
        ["No permitir", "Permitir"],
        ["Não Permitir", "Permitir"],
        ["Non consentire", "Consenti"],
        ["Sta niet toe", "Sta toe"],
        ["İzin Verme", "İzin Ver"],
        ["Запретить", "Разрешить"],
        ["Nepovolovat", "Povolit"],
        ["عدم السماح", "السماح"],
        ["不允许", "好"],
        ["許可しない", "許可"],
        ["허용 안 함", "허용"],
    ] {
        for view in [ios_alert(&[deny, allow]), ios_alert(&[allow, deny])] {
            assert_eq!(
                (kind(&view), answers(&view)),
                (Some(InterruptKind::Permission), [allow, deny, deny])
            );
        }
    }
}

#[test]
fn unknown_words_are_never_guessed_at() {
    assert_eq!(answers(&ios_alert(&["ሀ", "ለ"])), ["", "", ""]);
    assert_eq!(answers(&ios_alert(&["Allow Once", "Allow Always"]))[1..], ["", ""]);
    assert_eq!(answers(&ios_alert(&["OK"])), ["OK", "", "OK"]);
}
