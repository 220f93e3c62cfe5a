//! Draws a row's frame and number on a screenshot.

use image::{Rgb, RgbImage};
use mobiloop_screen::{Rect, Ref};

const INK: Rgb<u8> = Rgb([220, 0, 120]);
const PAPER: Rgb<u8> = Rgb([255; 3]);
/// Three dots by five: each octal digit is one line.
const DIGITS: [u16; 10] =
    [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717];

pub fn draw(image: &mut RgbImage, number: Ref, area: Rect, scale: f64) {
    let [left, top, right, bottom] =
        [area.left, area.top, area.right, area.bottom].map(|at| (f64::from(at) * scale) as u32);
    let dot = (image.width().max(image.height()) / 340).max(1);
    let mut paint = |x: u32, y: u32, width: u32, height: u32, colour| {
        for y in y..(y + height).min(image.height()) {
            for x in x..(x + width).min(image.width()) {
                image.put_pixel(x, y, colour);
            }
        }
    };
    let (width, height) = (right.saturating_sub(left), bottom.saturating_sub(top));
    for (x, y, width, height) in [
        (left, top, width, 1),
        (left, bottom, width, 1),
        (left, top, 1, height),
        (right, top, 1, height),
    ] {
        paint(x, y, width, height, INK);
    }
    let digits = number.0.to_string();
    paint(left, top, (digits.len() as u32 * 4 + 1) * dot, 7 * dot, INK);
    for (digit, place) in digits.bytes().zip(0..) {
        let shape = DIGITS[usize::from(digit - b'0')];
        for cell in (0..15).filter(|cell| shape >> (14 - cell) & 1 == 1) {
            paint(
                left + (1 + place * 4 + cell % 3) * dot,
                top + (1 + cell / 3) * dot,
                dot,
                dot,
                PAPER,
            );
        }
    }
}
