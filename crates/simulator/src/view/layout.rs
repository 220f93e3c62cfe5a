//! Gives views their bounds, and drops those that are scrolled out of sight.

use std::collections::BTreeMap;

use super::{Rect, Shape, View};

pub const STATUS_BAR: i32 = 128;
pub const NAVIGATION_BAR: i32 = 63;
pub const GLYPH_WIDTH: i32 = 22;
pub const LINE_HEIGHT: i32 = 56;
/// The space left of a field's or button's text.
pub const TEXT_INSET: i32 = 24;
const GAP: i32 = 24;
const MARGIN: i32 = 42;
const CONTROL_HEIGHT: i32 = 132;
const FRAME: &str = "android.widget.FrameLayout";
const LINEAR: &str = "android.widget.LinearLayout";

/// How far each scrolling view is scrolled, by key.
pub type Offsets = BTreeMap<String, i32>;

pub struct Layout<'a> {
    pub display: Rect,
    pub offsets: &'a Offsets,
    /// How far the content has still to slide up.
    pub slide: i32,
}

impl Layout<'_> {
    pub fn activity(&self, package: &str, mut content: View) -> View {
        let Rect { right, bottom, .. } = self.display;
        let area = Rect::new(0, STATUS_BAR, right, bottom - NAVIGATION_BAR);
        self.place(&mut content, self.slid(area.inset(MARGIN, MARGIN)));
        let bar = format!("{package}:id/action_bar_root");
        let root =
            wrap(content, area, &[(FRAME, "android:id/content"), (LINEAR, &bar), (FRAME, "")]);
        clipped(wrap(root, self.display, &[(LINEAR, ""), (FRAME, "")]), self.display)
    }

    pub fn dialog(&self, mut panel: View) -> View {
        let (x, y) = self.display.center();
        let (half_width, padding) = (440, 2 * MARGIN);
        let half_height = (measure(&panel, 2 * half_width).0 / 2 + 1).min(y - 2 * STATUS_BAR);
        let area = self.slid(Rect::new(x, y, x, y).inset(-half_width, -half_height));
        self.place(&mut panel, area);
        if panel.id.is_empty() {
            panel.id = "android:id/parentPanel".into();
        }
        let frames = [(FRAME, "android:id/content"), (FRAME, ""), (FRAME, "")];
        clipped(wrap(panel, area.inset(-padding / 2, -padding / 2), &frames), self.display)
    }

    fn slid(&self, area: Rect) -> Rect {
        Rect { top: area.top + self.slide, bottom: area.bottom + self.slide, ..area }
    }

    fn place(&self, view: &mut View, bounds: Rect) {
        view.bounds = bounds;
        if view.shape == Shape::Row {
            let mut left = bounds.left;
            for (width, child) in widths(view, bounds.width()).into_iter().zip(&mut view.children) {
                self.place(child, Rect { left, right: left + width, ..bounds });
                left += width + GAP;
            }
            return;
        }
        let sizes: Vec<_> = view.children.iter().map(|v| measure(v, bounds.width())).collect();
        let spare = bounds.height() - stacked(&sizes);
        let stretching = sizes.iter().filter(|(_, stretches)| *stretches).count() as i32;
        if view.shape == Shape::Scroll {
            let range = (-spare).max(0);
            view.scroll = (self.offsets.get(&view.key).map_or(0, |at| range.min(*at)), range);
            view.scrollable = range > 0;
        }
        let mut top = bounds.top - view.scroll.0;
        for (child, (least, stretches)) in view.children.iter_mut().zip(sizes) {
            let height = least + if stretches { spare.max(0) / stretching } else { 0 };
            let right = child.width.map_or(bounds.right, |width| bounds.left + width);
            self.place(child, Rect::new(bounds.left, top, right, top + height));
            top += height + GAP;
        }
    }
}

/// A view's least height, and whether it takes a share of what is left over.
fn measure(view: &View, width: i32) -> (i32, bool) {
    if let Some(height) = view.height {
        return (height, false);
    }
    match view.shape {
        Shape::Scroll => (3 * CONTROL_HEIGHT, true),
        Shape::Column => {
            let sizes: Vec<_> = view.children.iter().map(|child| measure(child, width)).collect();
            (stacked(&sizes), sizes.iter().any(|(_, stretches)| *stretches))
        }
        Shape::Row => {
            let cells = view.children.iter().zip(widths(view, width));
            let heights = cells.map(|(child, width)| measure(child, width).0);
            (heights.fold(CONTROL_HEIGHT, i32::max), false)
        }
        Shape::Text if view.large => (2 * LINE_HEIGHT, false),
        Shape::Text => (LINE_HEIGHT * lines(&view.text, width).len().max(1) as i32 + GAP, false),
        _ => (CONTROL_HEIGHT, false),
    }
}

/// Text broken into lines that fit `width`.
pub fn lines(text: &str, width: i32) -> Vec<String> {
    let columns = (width / GLYPH_WIDTH).max(1) as usize;
    let paragraphs: Vec<Vec<char>> = text.lines().map(|line| line.chars().collect()).collect();
    paragraphs.iter().flat_map(|line| line.chunks(columns)).map(String::from_iter).collect()
}

fn stacked(sizes: &[(i32, bool)]) -> i32 {
    (sizes.iter().map(|(height, _)| height + GAP).sum::<i32>() - GAP).max(0)
}

fn widths(row: &View, width: i32) -> Vec<i32> {
    let fixed =
        |view: &View| view.width.or((view.shape == Shape::Picture).then_some(CONTROL_HEIGHT));
    let taken: i32 = row.children.iter().map(|view| fixed(view).unwrap_or(0) + GAP).sum();
    let sharing = row.children.iter().filter(|view| fixed(view).is_none()).count().max(1) as i32;
    row.children.iter().map(|view| fixed(view).unwrap_or((width + GAP - taken) / sharing)).collect()
}

/// Nests a view in `(class, id)` wrappers, innermost first.
fn wrap(view: View, bounds: Rect, wrappers: &[(&str, &str)]) -> View {
    wrappers.iter().fold(view, |inner, (class, id)| View {
        key: format!("{}^", inner.key),
        shape: Shape::Column,
        bounds,
        children: vec![inner],
        ..View::of(class, id)
    })
}

fn clipped(mut view: View, bounds: Rect) -> View {
    view.bounds = view.bounds.intersect(bounds).unwrap_or_default();
    let visible = |child: &View| child.bounds.intersect(view.bounds).is_some();
    let children = std::mem::take(&mut view.children).into_iter().filter(visible);
    view.children = children.map(|child| clipped(child, view.bounds)).collect();
    view
}
