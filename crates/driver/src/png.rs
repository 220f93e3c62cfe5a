use image::{
    ImageFormat, Rgba,
    codecs::png::{CompressionType, FilterType, PngEncoder},
};
use mobiloop_outcome::{Code, Error, Result};
use mobiloop_screen::Rect;

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
const MASK: Rgba<u8> = Rgba([0, 0, 0, 255]);

/// A whole PNG file.
#[derive(Clone, PartialEq, Eq)]
pub struct Png {
    pub bytes: Vec<u8>,
    pub width: u32,
    pub height: u32,
}

impl Png {
    /// Drops text around the image, such as `screencap`'s warnings, and refuses one that is cut off.
    pub fn parse(mut bytes: Vec<u8>) -> Result<Self> {
        let Some(start) = memchr::memmem::find(&bytes, SIGNATURE) else {
            let said = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
            return Err(unusable(match said.trim() {
                "" => "it is empty".to_owned(),
                said => format!("the device said {said:?}"),
            }));
        };
        bytes.drain(..start);
        let number = |at: usize| Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?));
        let end = || {
            let mut at = SIGNATURE.len();
            loop {
                let is_last = bytes.get(at + 4..at + 8)? == b"IEND";
                at = at.checked_add(number(at)? as usize + 12).filter(|end| *end <= bytes.len())?;
                if is_last {
                    return Some(at);
                }
            }
        };
        let (Some(end), Some(width), Some(height)) = (end(), number(16), number(20)) else {
            return Err(unusable(format!("it is cut off after {} bytes", bytes.len())));
        };
        bytes.truncate(end);
        Ok(Self { bytes, width, height })
    }

    /// Paints over `regions`, whose coordinates are multiplied by `scale`.
    pub(crate) fn masked(self, regions: &[Rect], scale: f64) -> Result<Self> {
        if regions.is_empty() {
            return Ok(self);
        }
        let decoded = image::load_from_memory_with_format(&self.bytes, ImageFormat::Png);
        let mut image = decoded.map_err(unusable)?.into_rgba8();
        let span = |from: i32, to: i32, limit: u32| {
            let (from, to) = ((f64::from(from) * scale).floor(), (f64::from(to) * scale).ceil());
            from as u32..(to as u32).min(limit)
        };
        for region in regions {
            for y in span(region.top, region.bottom, self.height) {
                for x in span(region.left, region.right, self.width) {
                    image.put_pixel(x, y, MASK);
                }
            }
        }
        let mut bytes = Vec::new();
        let encoder =
            PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Up);
        image.write_with_encoder(encoder).map_err(Error::internal)?;
        Ok(Self { bytes, ..self })
    }
}

impl std::fmt::Debug for Png {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Png({}x{}, {} bytes)", self.width, self.height, self.bytes.len())
    }
}

fn unusable(why: impl std::fmt::Display) -> Error {
    Error::new(Code::AutomationError, format!("The screenshot is unusable: {why}"))
}

#[cfg(test)]
mod tests {
    use image::RgbaImage;

    use super::*;

    fn white(width: u32, height: u32) -> Vec<u8> {
        let mut bytes = Vec::new();
        let image = RgbaImage::from_pixel(width, height, Rgba([255; 4]));
        image.write_with_encoder(PngEncoder::new(&mut bytes)).unwrap();
        bytes
    }

    #[test]
    fn a_warning_before_the_image_is_dropped() {
        let image = white(4, 6);
        let output = [b"[Warning] Multiple displays were found\r\n", &image[..], b"\n"].concat();
        assert_eq!(Png::parse(output).unwrap(), Png { bytes: image, width: 4, height: 6 });
    }

    #[test]
    fn an_image_cut_anywhere_is_an_error() {
        let image = white(4, 6);
        for length in 0..image.len() {
            let error = Png::parse(image[..length].to_vec()).unwrap_err();
            assert_eq!(error.code, Code::AutomationError);
        }
    }

    #[test]
    fn masks_are_scaled_and_clipped_to_the_image() {
        let region = Rect { left: -5, top: 1, right: 2, bottom: 99 };
        let masked = Png::parse(white(9, 9)).unwrap().masked(&[region], 3.0).unwrap();
        let image = image::load_from_memory(&masked.bytes).unwrap().into_rgba8();
        for (x, y, pixel) in image.enumerate_pixels() {
            assert_eq!(*pixel == MASK, x < 6 && y >= 3, "at {x},{y}");
        }
    }
}
