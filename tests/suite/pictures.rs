//! `screenshot` and `save_pdf`.

use std::fs;

use serde_json::{Value, json};
use wellworn::Code;
use wellworn_tests::{Agent, Site};

const STRIPES: &str = "<body style=margin:0><div style=height:100px;background:red></div>
    <div style=height:2800px></div><div id=low style=width:60px;height:100px;background:blue></div>";
const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// The image's real size, and the colour of one pixel, as a browser decodes it.
fn look(shot: &Value, x: u32, y: u32) -> ([u32; 2], [u8; 3]) {
    let code = "async ({shot, x, y}) => {
        const image = await createImageBitmap(await (await fetch(`data:${shot.mimeType};base64,${shot.data}`)).blob());
        const pen = new OffscreenCanvas(1, 1).getContext('2d');
        pen.drawImage(image, -x, -y);
        return [[image.width, image.height], [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)]];
    }";
    let mut seen = Agent::start().ok("run_js", json!({"code": code, "args": {"shot": shot, "x": x, "y": y}}));
    assert_eq!(seen["value"][0], json!([shot["width"], shot["height"]]));
    serde_json::from_value(seen["value"].take()).unwrap()
}

#[test]
fn the_viewport_the_page_a_clip_and_an_element_each_have_their_pixels() {
    let site = Site::start();
    let agent = Agent::at(&site.page(STRIPES));
    let shot = |params| agent.ok("screenshot", params);
    let view: [u32; 2] = serde_json::from_value(agent.js("[innerWidth, innerHeight]")).unwrap();
    assert_eq!(look(&shot(json!({})), 5, 5), (view, RED));
    let ([_, height], colour) = look(&shot(json!({"fullPage": true})), 5, 2950);
    assert_eq!((height, colour), (3000, BLUE));
    let clip = json!({"x": 10, "y": 90, "width": 30, "height": 20});
    assert_eq!(look(&shot(json!({"clip": clip})), 0, 9), ([30, 20], RED));
    let element = shot(json!({"selector": "#low"}));
    assert_eq!([look(&element, 0, 0), look(&element, 59, 99)], [([60, 100], BLUE); 2]);
    assert_eq!(look(&shot(json!({"fullPage": true, "clip": clip})), 0, 9), ([30, 20], RED));
    agent.fails("screenshot", json!({"clip": {"x": 9000, "y": 0, "width": 5, "height": 5}}), Code::BadInput);
}

#[test]
fn an_element_in_a_scaled_frame_of_another_site_is_pictured() {
    let site = Site::start();
    let inner = site.page(STRIPES).replace("127.0.0.1", "localhost");
    let agent = Agent::at(&site.page(format!(
        "<div style=height:2000px></div><iframe style=scale:.5;border:0;height:200px src={inner}></iframe>"
    )));
    let shot = agent.ok("screenshot", json!({"selector": "#low"}));
    assert_eq!([look(&shot, 1, 1), look(&shot, 28, 48)], [([30, 50], BLUE); 2]);
}

#[test]
fn jpeg_obeys_its_quality_and_a_name_saves_a_file() {
    let site = Site::start();
    let agent = Agent::at(&site.page("Some words to compress. ".repeat(200)));
    let [rough, fine] =
        [5, 95].map(|quality| agent.ok("screenshot", json!({"format": "jpeg", "quality": quality})));
    assert_eq!(look(&rough, 0, 0).0, look(&fine, 0, 0).0);
    assert!(rough["data"].as_str().unwrap().len() * 2 < fine["data"].as_str().unwrap().len());

    let saved = agent.ok("screenshot", json!({"name": "view"}));
    let path = agent.home().join("downloads/view.png");
    assert_eq!((&saved["path"], &saved["data"]), (&json!(path), &Value::Null));
    assert!(fs::read(path).unwrap().starts_with(b"\x89PNG"));
    agent.fails("screenshot", json!({"name": "../view"}), Code::BadInput);
    agent.fails("screenshot", json!({"format": "png", "quality": 5}), Code::BadInput);
}

#[test]
fn refs_are_drawn_on_the_image_and_the_page_sees_nothing() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        r#"<meta http-equiv=Content-Security-Policy content="img-src 'none'"><body style=margin:0>
        <iframe style="position:absolute;left:100px;top:50px;border:0"
          srcdoc="<button style='position:absolute;left:20px;top:30px;width:80px;height:40px' onclick=fetch('/hit')>Go</button>"></iframe>
        <button style=margin-top:3000px>Below</button>
        <script>const seen = []; new MutationObserver((changes) => seen.push(changes.length))
          .observe(document, {subtree: true, childList: true, attributes: true})</script>"#,
    ));
    let before = agent.js("[seen, Object.keys(window)]");
    let shot = agent.ok("screenshot", json!({"refs": true}));
    assert_eq!(shot["marks"], json!([{"ref": "e1", "x": 120.0, "y": 80.0, "width": 80.0, "height": 40.0}]));
    assert_eq!(look(&shot, 200, 100).1, [0xd0, 0, 0x6f]);
    assert_eq!(agent.js("[seen, Object.keys(window)]"), before);
    agent.ok("click", json!({"target": "e1"}));
    assert_eq!(site.hits("/hit"), 1);
    assert_eq!(
        agent.ok("screenshot", json!({"refs": true, "fullPage": true}))["marks"].as_array().unwrap().len(),
        2
    );
}

#[test]
fn a_pdf_has_the_pages_that_were_asked_for() {
    let site = Site::start();
    let agent = Agent::at(&site.page("<p style=break-after:page>One<p style=break-after:page>Two<p>Three"));
    let pages = |params| {
        let pdf = fs::read(agent.ok("save_pdf", params)["path"].as_str().unwrap()).unwrap();
        assert!(pdf.starts_with(b"%PDF-"));
        String::from_utf8_lossy(&pdf).matches("/MediaBox").count()
    };
    assert_eq!([pages(json!({})), pages(json!({"paper": "a4", "pages": "2-3"}))], [3, 2]);
    assert!(agent.home().join("downloads/page (1).pdf").is_file());
    agent.fails("save_pdf", json!({"pages": "nine"}), Code::BadInput);
}
