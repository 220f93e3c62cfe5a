//! What is on the screen.

use std::{sync::Arc, time::Instant};

use super::Os;
use crate::{
    app::{Inflater, Line, Variables, parse},
    view::{
        Rect, View, Window,
        draw::Scene,
        layout::{Layout, Offsets},
    },
};

const DISPLAY_SIZE: (i32, i32) = (1080, 2400);
pub const LAUNCHER: &str = "com.android.launcher3";
const PERMISSION_CONTROLLER: &str = "com.android.permissioncontroller";

/// A dialog that the system shows about an app.
#[derive(Clone, Debug)]
pub struct Dialog {
    pub package: String,
    pub kind: DialogKind,
}

#[derive(Clone, Debug)]
pub enum DialogKind {
    Crash,
    Anr,
    Permission(String),
}

impl Os {
    pub fn rotation(&self) -> u8 {
        let locked = self.setting("system/accelerometer_rotation") == "0";
        if locked { self.setting("system/user_rotation").parse().unwrap_or(0) % 4 } else { 0 }
    }

    pub fn is_dark(&self) -> bool {
        self.setting("secure/ui_night_mode") == "2"
    }

    pub fn lock_rotation(&mut self, turns: u8) {
        self.settings.insert("system/accelerometer_rotation".into(), "0".into());
        self.settings.insert("system/user_rotation".into(), turns.to_string());
    }

    pub fn show(&mut self, saved: Window, rotation: u8) {
        if rotation != self.rotation() {
            self.lock_rotation(rotation);
        }
        self.saved_screen = Some(saved);
    }

    /// The display as it is turned now. It grows to hold a dump from a larger one.
    pub fn display(&self) -> Rect {
        let (width, height) = self.turned(DISPLAY_SIZE);
        let saved = self.saved_screen.as_ref().map_or(Rect::default(), |window| window.root.bounds);
        Rect::new(0, 0, saved.right.clamp(width, 4096), saved.bottom.clamp(height, 4096))
    }

    /// `WIDTHxHEIGHT` of the display held upright.
    pub fn physical_size(&self) -> String {
        let (width, height) = self.turned((self.display().width(), self.display().height()));
        format!("{width}x{height}")
    }

    fn turned(&self, (width, height): (i32, i32)) -> (i32, i32) {
        if self.rotation() % 2 == 1 { (height, width) } else { (width, height) }
    }

    pub fn keyboard(&self) -> Option<Rect> {
        let display = self.display();
        self.keyboard_shown.then_some(Rect { top: display.bottom * 5 / 8, ..display })
    }

    /// The window that has the focus: the only one that a dump shows and that takes touches.
    pub fn window(&mut self) -> Window {
        self.windows().pop().expect("the launcher is always there")
    }

    pub fn toast_view(&self) -> Option<View> {
        let ((text, _), Rect { right, bottom, .. }) = (self.toast.as_ref()?, self.display());
        let bounds = Rect::new(right / 8, bottom - 340, right * 7 / 8, bottom - 200);
        let plain = View::of("android.widget.Toast", "");
        Some(View { text: text.clone(), bounds, key: "toast".into(), ..plain })
    }

    pub fn scene(&mut self) -> Scene {
        Scene {
            windows: self.windows().into_iter().map(|window| window.root).collect(),
            display: self.display(),
            dark: self.is_dark(),
            keyboard: self.keyboard(),
            toast: self.toast_view(),
        }
    }

    fn windows(&mut self) -> Vec<Window> {
        let mut windows = match self.saved_screen.clone() {
            Some(saved) => vec![saved],
            None => self.app_windows().unwrap_or_else(|| vec![self.launcher()]),
        };
        windows.extend(self.dialog.clone().and_then(|dialog| self.system_dialog(&dialog)));
        windows
    }

    fn layout<'a>(&self, offsets: &'a Offsets) -> Layout<'a> {
        let left =
            self.troubles.moving_until.and_then(|end| end.checked_duration_since(Instant::now()));
        let slide = left.map_or(0, |left| 1 + (left.as_millis() / 2 % 400) as i32);
        Layout { display: self.display(), offsets, slide }
    }

    fn app_windows(&mut self) -> Option<Vec<Window>> {
        let (package, top) = self.top()?;
        let (package, class, instance) = (package.to_owned(), top.class.clone(), top.instance);
        // An APK of real code has no screens that we can show.
        let blank = || Arc::new(Line { verb: "column".into(), ..Line::default() });
        let screen = self.packages.get(&package)?.screens.get(top.screen_name()).cloned();
        let variables = &mut self.processes.get_mut(&package)?.variables;
        let inflated =
            Inflater::new(&package, instance, variables).inflate(&screen.unwrap_or_else(blank));
        let (content, dialogs) = inflated
            .map_err(|thrown| {
                let caller = "view.ViewRootImpl.performTraversals(ViewRootImpl.java:3385)";
                self.uncaught(&package, &thrown, &class, "onBind", caller);
            })
            .ok()?;
        let (_, top) = self.top()?;
        let layout = self.layout(&top.offsets);
        let dialogs = dialogs.into_iter().map(|panel| layout.dialog(panel));
        let window = |mut root: View| {
            root.focus(top.cursor.as_ref().map_or("", |cursor| &cursor.key));
            Window { package: package.clone(), title: format!("{package}/{class}"), root }
        };
        Some(
            std::iter::once(layout.activity(&package, content))
                .chain(dialogs)
                .map(window)
                .collect(),
        )
    }

    fn launcher(&self) -> Window {
        let apps = self.packages.values().filter(|app| app.manifest.launcher().is_some());
        let labels = apps.map(|app| app.manifest.label.clone()).collect();
        let source = include_str!("../../system/Launcher.screen");
        let (content, _) = system_screen(LAUNCHER, source, [("apps".into(), labels)].into());
        Window {
            package: LAUNCHER.into(),
            title: format!("{LAUNCHER}/{LAUNCHER}.Launcher"),
            root: self.layout(&Offsets::new()).activity(LAUNCHER, content),
        }
    }

    fn system_dialog(&self, Dialog { package: app, kind }: &Dialog) -> Option<Window> {
        let label = &self.packages.get(app)?.manifest.label;
        let mut variables = Variables::new();
        let (package, title, source, question) = match kind {
            DialogKind::Crash => (
                "android",
                format!("Application Error: {app}"),
                include_str!("../../system/Crash.screen"),
                format!("{label} keeps stopping"),
            ),
            DialogKind::Anr => (
                "android",
                format!("Application Not Responding: {app}"),
                include_str!("../../system/Anr.screen"),
                format!("{label} isn't responding"),
            ),
            DialogKind::Permission(permission) => {
                let (purpose, foreground) = match permission.rsplit(['.', '_']).next()? {
                    "CAMERA" => ("take pictures and record video", true),
                    "LOCATION" => ("access this device’s location", true),
                    "AUDIO" => ("record audio", true),
                    "NOTIFICATIONS" => ("send you notifications", false),
                    _ => ("access your data", false),
                };
                variables.insert("foreground".into(), vec![foreground.to_string()]);
                let class =
                    format!("{PERMISSION_CONTROLLER}.permission.ui.GrantPermissionsActivity");
                (
                    PERMISSION_CONTROLLER,
                    format!("{PERMISSION_CONTROLLER}/{class}"),
                    include_str!("../../system/Permission.screen"),
                    format!("Allow {label} to {purpose}?"),
                )
            }
        };
        variables.insert("title".into(), vec![question]);
        let panel = system_screen(package, source, variables).1.pop()?;
        let root = self.layout(&Offsets::new()).dialog(panel);
        Some(Window { package: package.into(), title, root })
    }
}

fn system_screen(package: &str, source: &str, mut variables: Variables) -> (View, Vec<View>) {
    let screen = Arc::new(parse(source).expect("system screens are well formed"));
    let inflater = Inflater::new(package, source.len() as u32, &mut variables);
    inflater.inflate(&screen).expect("system screens get all their variables")
}
