use std::path::Path;

use anyhow::{Context, Result, ensure};
use image::{
    Rgba, RgbaImage,
    codecs::png::{CompressionType, FilterType, PngEncoder},
};
use serde_json::json;

use super::{PEERS, RUNS, call, stdout};
use crate::{
    bench::{
        Bench,
        client::Client,
        figures::{millis, table, target, time},
    },
    install::NODE,
};

const TOOL: &str = "verify.assert_screenshot_diff";
const PIXELMATCH: &str = "const [a, b] = process.argv.slice(1).map(f => require('pngjs').PNG.sync.read(fs.readFileSync(f)));
import('pixelmatch').then(m => console.log(m.default(a.data, b.data, null, a.width, a.height, {threshold: 0.1})))";

/// How far the text of each row is moved.
type Shift = fn(u32) -> f32;

pub fn run(bench: &Bench) -> Result<()> {
    let modules = PEERS.program("../..");
    let arch = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    // The binary itself, without npm's Node wrapper.
    let odiff = modules.join(format!("node_modules/@odiff/linux-{arch}/odiff"));
    let (baseline, actual) =
        (bench.workspace().join("baseline.png"), bench.workspace().join("actual.png"));
    save(&screen(|_| 0.0), &baseline)?;
    let mut server = Client::start(&mut bench.command(bench.binary("mobiloop-mcp")))?;

    let cases: [(&str, Shift); 3] = [
        ("identical", |_| 0.0),
        ("one row changed", |row| if row == 5 { 9.4 } else { 0.0 }),
        ("all text moved", |_| 1.6),
    ];
    let (mut rows, mut worst) = (Vec::new(), f64::INFINITY);
    for (name, shift) in cases {
        save(&screen(shift), &actual)?;
        let arguments = json!({"baselinePath": baseline, "actualPath": actual});
        let counted =
            call(bench, TOOL, &arguments)?["diffPixels"].as_u64().context("no diffPixels")?;
        let mut node = bench.command(NODE.program("node"));
        let expected: u64 =
            stdout(node.current_dir(&modules).args(["-e", PIXELMATCH]).args([&baseline, &actual]))?
                .trim()
                .parse()?;
        ensure!(
            counted == expected,
            "{name}: {counted} pixels differ, but pixelmatch counts {expected}"
        );

        let peer = time(RUNS, || {
            let exit = bench
                .command(&odiff)
                .args([&baseline, &actual])
                .args(["odiff.png", "--antialiasing"])
                .output()?
                .status;
            ensure!(
                exit.code() == Some(if expected == 0 { 0 } else { 22 }),
                "odiff ended with {exit}"
            );
            Ok(())
        })?;
        let process = time(RUNS, || call(bench, TOOL, &arguments).map(drop))?;
        let served = time(RUNS, || server.call(TOOL, arguments.clone()).map(drop))?;
        worst = worst.min(peer.div_duration_f64(process));
        rows.push(vec![
            name.to_owned(),
            counted.to_string(),
            millis(peer),
            millis(process),
            millis(served),
        ]);
    }
    table(
        &["Diff, 1080x2400", "Pixels (= pixelmatch)", "odiff", "mobiloop call", "Over MCP"],
        &rows,
    );
    target(
        "Slowest case against odiff, process for process",
        format!("{worst:.1}x faster"),
        "2x",
        worst >= 2.0,
    );
    println!();
    Ok(())
}

/// A list of rows, each a shaded picture and two lines of anti-aliased rings for text.
fn screen(shift: Shift) -> RgbaImage {
    RgbaImage::from_fn(1080, 2400, |x, y| {
        let (row, down) = (y / 200, y % 200);
        if (40..180).contains(&x) && (30..170).contains(&down) {
            return Rgba([(x + row * 20) as u8, (down + (x * y) % 7) as u8, (row * 21) as u8, 255]);
        }
        let across = x as f32 - 220.0 - shift(row);
        let glyph = (across / 24.0) as u32;
        let has_text = across > 0.0
            && (40..140).contains(&down)
            && glyph < 20 + row * 7 % 14
            && !(glyph + row).is_multiple_of(6);
        let radius = (across % 24.0 - 12.0).hypot(((down + 10) % 50) as f32 * 0.7 - 17.0);
        let ink = if has_text {
            (2.2 - (radius - 5.0 - (glyph * 7 % 5) as f32).abs()).clamp(0.0, 1.0)
        } else {
            0.0
        };
        let shade = |paper: f32| (paper - ink * (paper - 30.0)) as u8;
        Rgba([shade(250.0), shade(248.0), shade(255.0), 255])
    })
}

/// Compressed as a phone's `screencap` does.
fn save(picture: &RgbaImage, path: &Path) -> Result<()> {
    let file = std::io::BufWriter::new(std::fs::File::create(path)?);
    Ok(picture.write_with_encoder(PngEncoder::new_with_quality(
        file,
        CompressionType::Default,
        FilterType::Adaptive,
    ))?)
}
