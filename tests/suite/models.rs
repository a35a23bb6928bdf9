//! What real models send, and what they can be sent.

use serde_json::json;
use wellworn::{Device, Reply, Toolset};
use wellworn_tests::{Agent, Site, step};

fn picture(agent: &Agent, params: serde_json::Value) -> Reply {
    agent.reply(Toolset::Default, "batch", json!({"steps": [step("screenshot", params)]})).unwrap()
}

#[test]
fn a_picture_for_a_model_is_small_and_a_programs_is_whole() {
    let site = Site::start();
    let (agent, tall) = (Agent::start(), site.page("<body style='margin: 0; height: 12000px'>Hi"));
    agent.goto(&tall);
    let told = picture(&agent, json!({"fullPage": true})).text;
    assert!(told.contains("640x2000 of 1280x4000") && told.contains("cut short"), "{told}");
    let whole = agent.ok("screenshot", json!({"fullPage": true}));
    assert_eq!(whole["height"], 12000);
    assert!(Reply::from(&whole).images.is_empty());

    let phone = Agent::with(|config| config.page.device = Some(Device::Tablet));
    phone.goto(&site.page("<meta name=viewport content='width=device-width'>Hi"));
    assert!(picture(&phone, json!({})).text.contains("1250x2000"));

    agent.goto(&site.page(
        "<canvas id=noise width=1260 height=780></canvas><script>const image = new ImageData(1260, 780);
        image.data.set(image.data.map(() => Math.random() * 256)); noise.getContext('2d').putImageData(image, 0, 0)</script>",
    ));
    let image = &picture(&agent, json!({})).images[0];
    assert!(image.mime_type == "image/jpeg" && image.data.len() * 3 / 4 <= 400 << 10, "{}", image.data.len());
}

#[test]
fn json_in_strings_nulls_and_whole_floats_are_understood_at_any_depth() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<form action=/submit><label>Note <input name=note></label><label>Code <input name=code></label><button>Send</button></form>",
    ));
    let target = |label: &str| {
        json!({"label": label, "within": json!({"css": "form"}).to_string(), "nth": null}).to_string()
    };
    let fields = json!([json!({"target": target("Code"), "value": "null"}).to_string()]).to_string();
    let steps = json!([
        {"tool": "type", "params": json!({"target": target("Note"), "text": "{\"a\": 300.0}", "timeoutMs": 30000.0}).to_string()},
        json!({"tool": "fill_form", "params": {"fields": fields}, "label": null}).to_string(),
        {"tool": "scout", "params": {"maxTokens": 300.0}},
        {"tool": "find", "params": {"text": "Send", "role": null}},
        {"tool": "click", "params": {"target": "{\"text\": \"Send\"}"}},
        {"tool": "scout", "params": null},
    ]);
    let reply = agent.reply(Toolset::Default, "batch", json!({"steps": steps.to_string()})).unwrap();
    assert!(!reply.is_error, "{}", reply.text);
    let sent = site.requests().into_iter().rfind(|it| it.path == "/submit").unwrap();
    assert_eq!(["note", "code"].map(|name| sent.param(name).unwrap()), ["{\"a\": 300.0}", "null"]);
    assert!(agent.reply(Toolset::Default, "scout", json!({"maxTokens": 300.5})).unwrap().is_error);
}
