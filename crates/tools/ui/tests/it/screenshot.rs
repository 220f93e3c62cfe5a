use mobiloop_simulator::Fault;
use serde_json::json;

use crate::behaviour::{Stage, has};
use crate::rig::Rig;

#[test]
fn the_inline_image_is_small_masked_and_maps_back_to_tap_space() {
    let mut rig = Rig::over("adb");
    rig.phone().inject(Fault::ScreencapWarning);
    rig.ok("fill", json!({"target": "#password", "text": "hunter2"}));
    let field = rig.reply("find", json!({"target": "#password"})).json()["rows"][0].clone();
    let reply = rig.reply("screenshot", json!({"marks": true, "maxEdge": 600}));
    has(&reply.text(), "image 270x600, tap space 1080x2400: multiply by 4");

    let at = |name: &str| field[name].as_u64().unwrap() as u32;
    let inline = image::load_from_memory(&reply.image.as_ref().unwrap().bytes).unwrap().into_rgb8();
    assert!(inline.get_pixel(at("x") / 4, at("y") / 4).0.iter().all(|&channel| channel < 16));
    let is_ink = |pixel: &&image::Rgb<u8>| pixel[0] > 150 && pixel[1] < 70;
    assert!(inline.pixels().filter(is_ink).count() > 50, "no marks were drawn");
    let saved = rig.harness.root().join(reply.json()["screenshotPath"].as_str().unwrap());
    assert_eq!(image::open(saved).unwrap().into_rgb8().get_pixel(at("x"), at("y")).0, [0; 3]);
}
