//! Settings, schemas, and what a model can see and do.

use serde_json::json;
use wellworn::{Code, Config, HostModel, ModelRequest};
use wellworn_tests::model::{KEY, ModelServer};
use wellworn_tests::{Agent, Response, Site, step};

use super::{agent, assert_ended, browse, does, done};

#[test]
fn with_a_schema_the_answer_is_data_that_fits_it_or_nothing() {
    let schema = json!({"$ref": "#/$defs/price", "$defs": {"price": {
        "type": "object", "required": ["euros"], "properties": {"euros": {"type": "number", "minimum": 0}},
    }}});
    let model = ModelServer::start(|prompt| match prompt.says("Goal: Price") && prompt.says("at '/euros'") {
        true => done(json!({"euros": 20.5})),
        false => done(json!({"euros": "20.5"})),
    });
    let (site, agent) = (Site::start(), agent(&model, |_| {}));
    let ask =
        |prompt| agent.ok("browse", json!({"prompt": prompt, "url": site.page("€20.50"), "schema": schema}));
    let mended = ask("Price it");
    assert_ended(&mended, "done");
    assert_eq!((&mended["answer"], &mended["modelCalls"]), (&json!({"euros": 20.5}), &json!(2)));
    let never = ask("Guess");
    assert_ended(&never, "failures");
    assert!(never["answer"].is_null());
}

#[test]
fn bad_input_is_refused_before_anything_is_opened_or_asked() {
    let (site, model) = (Site::start(), ModelServer::start(|_| done("No.")));
    let agent = agent(&model, |_| {});
    let file = agent.home().join("schema.json");
    std::fs::write(&file, "{}").unwrap();
    let remote = [site.url("/hit"), format!("file://{}", file.display())].map(|url| json!({"$ref": url}));
    for schema in
        remote.into_iter().chain([json!({"type": "nope"}), json!("object"), json!({"pattern": "("})])
    {
        agent.fails(
            "browse",
            json!({"prompt": "Look", "url": site.url("/hit"), "schema": schema}),
            Code::BadInput,
        );
    }
    for params in [
        json!({"prompt": " ", "url": site.url("/hit")}),
        json!({"prompt": "Look", "url": "shop"}),
        json!({"prompt": "Look", "url": site.url("/hit"), "model": "another"}),
    ] {
        agent.fails("browse", params, Code::BadInput);
    }
    let params = json!({"prompt": "Look", "url": site.url("/hit")});
    Agent::with(|config| config.goal.environment = false).fails("browse", params, Code::NoModel);
    assert!(site.requests().is_empty() && model.prompts().is_empty());

    let mut config = Config::default();
    model.serve(&mut config);
    assert!(!format!("{config:?}").contains(KEY));
}

#[test]
fn a_host_can_be_the_model() {
    let model = |request: &ModelRequest| match request.prompt.contains("Sesame") {
        true => Ok(done("Sesame").to_string().into()),
        false => Err("out of credit".into()),
    };
    let agent = Agent::with(|config| {
        (config.goal.environment, config.goal.model) = (false, Some(HostModel::new(model)))
    });
    let site = Site::start();
    let result = browse(&agent, "Find the word", &site.page("<p>Sesame"));
    assert_ended(&result, "done");
    assert!(result["tokens"]["input"].as_u64() > Some(500) && result["tokens"]["output"].as_u64() > Some(0));
    let result = browse(&agent, "Find the word", &site.page("<p>Barley"));
    assert_ended(&result, "model_error");
    assert_eq!(result["warnings"], json!(["out of credit"]));
}

#[test]
fn a_model_works_in_frames_and_with_dialogs_requests_storage_cookies_and_pictures() {
    let site = Site::with(|request| {
        let inner = "<p>Inner words <button onclick=\"confirm('Sure?') && fetch('/hit')\">Inner</button>";
        (request.path == "/inner").then(|| Response::html(inner))
    });
    let model = ModelServer::start(|prompt| match prompt.n {
        0 => json!({"note": "it has a frame", "steps": [prompt.click(r#"button "Inner""#)]}),
        1 => does("dialog", json!({"accept": true})),
        2 => json!({"plan": ["keep things"], "steps": [
            step("set_cookie", json!({"name": "seen", "value": "yes", "confirm": true})),
            step("set_storage", json!({"area": "local", "key": "k", "value": "v"})),
            step("fetch", json!({"url": "/submit"})),
            step("screenshot", json!({})),
        ]}),
        _ => done("All done."),
    });
    let agent = agent(&model, |config| config.policy.cookies = true);
    let result = browse(
        &agent,
        "Try it all",
        &site.page(format!("<iframe src={}></iframe>", site.other_url("/inner"))),
    );
    assert_ended(&result, "done");
    let prompts = model.prompts();
    assert!(prompts[0].says("Inner words") && prompts[3].says("it has a frame"));
    assert_eq!((site.hits("/hit"), agent.js("localStorage.k")), (1, json!("v")));
    let fetched = site.requests().into_iter().find(|request| request.path == "/submit").unwrap();
    assert_eq!(fetched.header("Cookie"), Some("seen=yes"));
    let picture = &prompts[3].body["messages"][1]["content"][1]["image_url"]["url"];
    assert!(picture.as_str().unwrap().starts_with("data:image/png;base64,iVBOR"));
}

#[cfg(unix)]
#[test]
fn headed_starts_a_window_and_says_when_it_is_too_late() {
    use wellworn_tests::{Daemon, Launcher};

    let (site, model, (_server, display)) =
        (Site::start(), ModelServer::start(|_| done("Seen.")), Daemon::display());
    let params = json!({"prompt": "Look", "url": site.url("/hit"), "headed": true});
    let launcher = Launcher::new(&[("DISPLAY", &display), ("WAYLAND_DISPLAY", "")]);
    let shown = agent(&model, |config| config.browser.executable = launcher.executable());
    assert_ended(&shown.ok("browse", params.clone()), "done");
    assert!(!site.requests()[0].header("User-Agent").unwrap().contains("Headless"));
    drop(shown);
    launcher.await_exit();

    let late = agent(&model, |_| {});
    late.goto("about:blank");
    late.fails("browse", params, Code::BadInput);
}
