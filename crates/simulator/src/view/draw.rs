//! Draws windows as a PNG.

use image::{
    ExtendedColorType, ImageEncoder,
    codecs::png::{CompressionType, FilterType, PngEncoder},
};
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster};

use super::{
    Rect, Shape, View,
    layout::{GLYPH_WIDTH, LINE_HEIGHT, STATUS_BAR, TEXT_INSET, lines},
};

type Color = [u8; 4];

const ACCENT: Color = [0x1f, 0x5f, 0xbf, 0xff];
const WHITE: Color = [0xff; 4];
const GREY: Color = [0x80, 0x86, 0x8b, 0xff];
const LIGHT: Color = [0xe4, 0xe7, 0xeb, 0xff];
const DARK: Color = [0x20, 0x21, 0x24, 0xff];

/// All that a screenshot shows, bottom first.
pub struct Scene {
    pub display: Rect,
    pub dark: bool,
    pub windows: Vec<View>,
    pub keyboard: Option<Rect>,
    pub toast: Option<View>,
}

struct Canvas {
    pixels: Vec<u8>,
    bounds: Rect,
    ink: Color,
}

impl Scene {
    pub fn png(&self) -> Vec<u8> {
        let (paper, ink) = if self.dark { (DARK, LIGHT) } else { (WHITE, DARK) };
        let (width, height) = (self.display.width(), self.display.height());
        let pixels = paper.repeat((width * height) as usize);
        let mut canvas = Canvas { pixels, bounds: self.display, ink };
        let bar = Rect { bottom: STATUS_BAR / 2, ..self.display };
        canvas.fill(bar, ACCENT);
        canvas.text("MobiLoop Simulator", bar.inset(TEXT_INSET, 0), 1, WHITE);
        for (layer, root) in self.windows.iter().enumerate() {
            if layer > 0 {
                canvas.fill(root.bounds.inset(-6, -6), GREY);
                canvas.fill(root.bounds, paper);
            }
            root.all().into_iter().for_each(|view| canvas.view(view, paper));
        }
        if let Some(keyboard) = self.keyboard {
            canvas.keyboard(keyboard);
        }
        if let Some(toast) = &self.toast {
            canvas.fill(toast.bounds, GREY);
            canvas.text(&toast.text, toast.bounds.inset(TEXT_INSET, 0), 1, WHITE);
        }
        let mut png = Vec::new();
        PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::Up)
            .write_image(&canvas.pixels, width as u32, height as u32, ExtendedColorType::Rgba8)
            .expect("the buffer has the image's size");
        png
    }
}

impl Canvas {
    fn view(&mut self, view: &View, paper: Color) {
        let ink = if view.enabled && !view.showing_hint { self.ink } else { GREY };
        let inside = view.bounds.inset(TEXT_INSET, 0);
        match view.shape {
            Shape::Button => {
                self.fill(view.bounds, if view.enabled { ACCENT } else { GREY });
                let spare = view.bounds.width() - view.text.chars().count() as i32 * GLYPH_WIDTH;
                self.text(&view.text, view.bounds.inset((spare / 2).max(0), 0), 1, WHITE);
            }
            Shape::Field => {
                self.fill(view.bounds, if view.focused { ACCENT } else { GREY });
                self.fill(view.bounds.inset(4, 4), paper);
                self.text(&view.text, inside, 1, ink);
            }
            Shape::Toggle => {
                let (left, y) = (view.bounds.left, view.bounds.center().1);
                let mark = Rect::new(left, y - 26, left + 52, y + 26);
                self.fill(mark, ink);
                self.fill(mark.inset(4, 4), if view.checked { ACCENT } else { paper });
                self.text(&view.text, Rect { left: left + 76, ..view.bounds }, 1, ink);
            }
            Shape::Picture => self.fill(view.bounds.inset(16, 16), GREY),
            _ => self.text(&view.text, view.bounds, if view.large { 2 } else { 1 }, ink),
        }
    }

    fn keyboard(&mut self, area: Rect) {
        self.fill(area, LIGHT);
        let (width, height) = (area.width() / 10, area.height() / 4);
        for (row, keys) in (0..).zip(["qwertyuiop", "asdfghjkl", "zxcvbnm"]) {
            for (column, letter) in (0..).zip(keys.chars()) {
                let (left, top) = (column * width + row * width / 2, area.top + row * height);
                let key = Rect::new(left, top, left + width, top + height).inset(8, 24);
                self.fill(key, WHITE);
                self.text(&letter.to_string(), key.inset(width / 4, 0), 1, DARK);
            }
        }
    }

    fn fill(&mut self, area: Rect, color: Color) {
        let Some(area) = area.intersect(self.bounds) else { return };
        let row = color.repeat(area.width() as usize);
        for y in area.top..area.bottom {
            let start = self.offset(area.left, y);
            self.pixels[start..start + row.len()].copy_from_slice(&row);
        }
    }

    /// Left-aligned, centred vertically, and cut at the edges of `area`.
    fn text(&mut self, text: &str, area: Rect, scale: i32, color: Color) {
        let Some(clip) = area.intersect(self.bounds) else { return };
        let lines = lines(text, area.width() / scale);
        let spare = area.height() - lines.len() as i32 * LINE_HEIGHT * scale;
        for (row, line) in (0..).zip(lines) {
            let top = area.top + (spare / 2).max(0) + row * LINE_HEIGHT * scale;
            for (column, letter) in (0..).zip(line.chars()) {
                let left = area.left + column * GLYPH_WIDTH * scale;
                let cell = Rect::new(left, top, left + GLYPH_WIDTH * scale, top + 52 * scale);
                self.glyph(letter, cell, clip, color);
            }
        }
    }

    fn glyph(&mut self, letter: char, cell: Rect, clip: Rect, color: Color) {
        let raster = |letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size32);
        let letter = match letter {
            '•' => '*',
            '’' => '\'',
            letter => letter,
        };
        let Some((glyph, area)) = raster(letter).or(raster('?')).zip(cell.intersect(clip)) else {
            return;
        };
        for y in area.top..area.bottom {
            let row = (y - cell.top) as usize * glyph.height() / cell.height() as usize;
            for x in area.left..area.right {
                let column = (x - cell.left) as usize * glyph.width() / cell.width() as usize;
                let cover = u16::from(glyph.pixel(column, row).unwrap_or(0));
                if cover > 0 {
                    let start = self.offset(x, y);
                    for (old, new) in self.pixels[start..start + 3].iter_mut().zip(color) {
                        *old = ((u16::from(new) * cover + u16::from(*old) * (255 - cover)) / 255)
                            as u8;
                    }
                }
            }
        }
    }

    fn offset(&self, x: i32, y: i32) -> usize {
        4 * (y * self.bounds.width() + x) as usize
    }
}
