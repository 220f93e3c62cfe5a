use std::{fmt, io::Cursor};

use image::{ImageError, ImageReader, Limits};
use mobiloop_outcome::{Code, Error, Result};
use mobiloop_policy::ReadPath;
use schemars::JsonSchema;
use serde::Serialize;

use super::compare::PALETTE;

const MAX_FILE_BYTES: u64 = 256 << 20;
/// 64 million pixels: a scrolled capture of twenty screens.
const MAX_PIXEL_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

pub struct Picture {
    pub size: Size,
    rgba: Vec<u8>,
}

impl Picture {
    /// A PNG or JPEG, whatever its name says.
    pub fn read(path: &ReadPath) -> Result<Self> {
        let bytes = path.read(MAX_FILE_BYTES)?;
        let decode = || {
            let mut limits = Limits::default();
            limits.max_alloc = Some(MAX_PIXEL_BYTES);
            let mut reader = ImageReader::new(Cursor::new(&bytes)).with_guessed_format()?;
            reader.limits(limits);
            reader.decode()
        };
        let image = decode().map_err(|error| match error {
            ImageError::Limits(_) => {
                Error::new(Code::TooLarge, "it has more than 64 million pixels")
            }
            error => Error::invalid(format!("not a readable PNG or JPEG ({error})")),
        });
        let image = image.map_err(|error| error.within(path.relative()))?.into_rgba8();
        Ok(Self {
            size: Size { width: image.width(), height: image.height() },
            rgba: image.into_raw(),
        })
    }

    /// Row by row.
    pub fn pixels(&self) -> &[[u8; 4]] {
        self.rgba.as_chunks().0
    }
}

/// A PNG of indices into the diff's palette, which is a quarter of the work of one in colour.
pub fn encode(size: Size, indices: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size.width, size.height);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(PALETTE.as_flattened());
    encoder.set_compression(png::Compression::Fastest);
    let mut writer = encoder.write_header().map_err(Error::internal)?;
    writer.write_image_data(indices).and_then(|()| writer.finish()).map_err(Error::internal)?;
    Ok(bytes)
}
