//! A picture of the screen that any host accepts.

use std::path::PathBuf;

use image::ImageFormat;
use image::codecs::jpeg::JpegEncoder;
use mobiloop_driver::{Png, evidence};
use mobiloop_outcome::{Code, Error, Result};
use mobiloop_screen::{Platform, Rect, Ref};
use mobiloop_tool::{Call, Image};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::arguments::Device;
use crate::marks;
use crate::report::Report;
use crate::sight::Sight;

const USUAL_EDGE: u32 = 1024;
/// Hosts refuse an image of 2000 px a side, and a reply of 1 MB once it is in base64.
const LONGEST_EDGE: u32 = 1980;
const MOST_BYTES: usize = 700_000;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// Draw the refs
    #[serde(default)]
    marks: bool,
    max_edge: Option<u32>,
    #[serde(flatten)]
    on: Device,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Screenshot {
    /// Of the inline image.
    size: [u32; 2],
    tap_space: [u32; 2],
    /// A place in the image times this is the place to tap.
    tap_scale: f64,
    /// At full size, masked and not marked.
    screenshot_path: PathBuf,
    /// Why private text may show in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    unmasked: Option<String>,
    /// With `marks`: the rows that the numbers stand for, or how they changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    screen: Option<Report>,
}

pub async fn screenshot(call: Call, input: Input) -> Result<Screenshot> {
    let device = input.on.observe(&call).await?;
    let masked = evidence::masked_screenshot(&call, &*device).await?;
    let screenshot_path = evidence::save_screenshot(&call, &masked, "ui")?;
    let evidence::Masked { png, snapshot, unmasked } = masked;
    let tap_space = match (device.identity().platform, &snapshot) {
        (Platform::Android, _) => [png.width, png.height],
        (Platform::Ios, Some(snapshot)) => {
            <[i32; 2]>::from(snapshot.screen.size()).map(|side| side.max(1) as u32)
        }
        (Platform::Ios, None) => {
            return Err(Error::new(
                Code::AutomationError,
                "The screen could not be read, so its size in points is unknown",
            )
            .with("screenshotPath", screenshot_path));
        }
    };
    let mut sight =
        snapshot.filter(|_| input.marks).map(|snapshot| Sight::of(&call, device, snapshot));
    let marked: Vec<(Ref, Rect)> = sight.as_ref().map_or_else(Vec::new, |sight| {
        let rows = sight.now.refs.iter().zip(&sight.view().rows);
        rows.filter(|(_, row)| row.kind.is_control())
            .map(|(&number, row)| (number, row.bounds))
            .collect()
    });
    let edge = input.max_edge.unwrap_or(USUAL_EDGE).clamp(64, LONGEST_EDGE);
    let (bytes, size) = call.blocking(move |_| inline(&png, edge, &marked, tap_space[0])).await?;
    call.show(Image { bytes, mime_type: "image/jpeg" });
    let tap_scale = (f64::from(tap_space[1]) / f64::from(size[1]) * 1e4).round() / 1e4;
    Ok(Screenshot {
        size,
        tap_space,
        tap_scale,
        screenshot_path,
        unmasked,
        screen: sight.as_mut().map(Sight::changes),
    })
}

fn inline(
    png: &Png,
    edge: u32,
    marked: &[(Ref, Rect)],
    tap_width: u32,
) -> Result<(Vec<u8>, [u32; 2])> {
    let unusable =
        |error| Error::new(Code::AutomationError, format!("The screenshot is unusable: {error}"));
    let full =
        image::load_from_memory_with_format(&png.bytes, ImageFormat::Png).map_err(unusable)?;
    let mut edge = edge.min(png.width.max(png.height));
    loop {
        let mut image = full.thumbnail(edge, edge).into_rgb8();
        let scale = f64::from(image.width()) / f64::from(tap_width);
        marked.iter().for_each(|&(number, area)| marks::draw(&mut image, number, area, scale));
        let mut bytes = Vec::new();
        image
            .write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, 80))
            .map_err(unusable)?;
        if bytes.len() <= MOST_BYTES {
            return Ok((bytes, [image.width(), image.height()]));
        }
        edge = edge * 3 / 4;
    }
}

pub fn caption(output: &Value) -> String {
    let pair = |name: &str| format!("{}x{}", output[name][0], output[name][1]);
    let simulated = if output["simulated"] == true { ", simulated" } else { "" };
    let sizes = format!(
        "image {}, tap space {}: multiply by {}{simulated}",
        pair("size"),
        pair("tapSpace"),
        output["tapScale"]
    );
    let notes = ["unmasked", "screenshotPath"].into_iter().filter_map(|name| output[name].as_str());
    [sizes.as_str()].into_iter().chain(notes).collect::<Vec<_>>().join("\n")
}

pub fn render(output: &Value) -> String {
    match output.get("screen") {
        Some(screen) => format!("{}\n{}", caption(output), crate::report::render(screen)),
        None => caption(output),
    }
}
