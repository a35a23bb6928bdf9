//! `capture_console`.

use serde_json::{Value, json};
use wellworn_tests::{Agent, Site};

fn texts(result: &Value) -> Vec<&str> {
    result["messages"].as_array().unwrap().iter().map(|it| it["text"].as_str().unwrap()).collect()
}

#[test]
fn messages_from_before_the_first_ask_are_there_by_level() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        r#"<script>console.debug("d"); console.log("%s has %d%c!", "Ann", 3, "color:red", {a: 1, b: "x"}, [1, "y"], null);
        console.warn("w\nerror \"forged\""); throw new TypeError("boom")</script>"#,
    ));
    let all = agent.ok("capture_console", json!({}));
    assert_eq!(texts(&all)[..2], ["d", r#"Ann has 3! {a: 1, b: "x"} [1, "y"] null"#]);
    assert_eq!(all["text"].as_str().unwrap().lines().count(), 4, "{all}");
    assert_eq!(agent.ok("capture_console", json!({"level": "warn"}))["total"], 2);
    let errors = agent.ok("capture_console", json!({"level": "error", "clear": true}));
    assert!(texts(&errors)[0].starts_with("Uncaught TypeError: boom"), "{errors}");
    assert_eq!(errors["messages"][0]["uncaught"], true);
    assert_eq!(agent.text("capture_console", json!({})), "no messages");
}

#[test]
fn once_asked_for_it_follows_navigations_frames_and_workers() {
    let (site, agent) = (Site::start(), Agent::start());
    agent.ok("capture_console", json!({}));
    let frame = site.page("<script>console.log('frame')</script>").replace("127.0.0.1", "localhost");
    agent.goto(&site.page(format!(
        "<iframe src={frame}></iframe><img src=/missing><script>Promise.reject('no')</script>"
    )));
    agent.js("new Promise(done => new Worker(URL.createObjectURL(new Blob(['console.log(`worker`); postMessage(1)']))).onmessage = () => done())");
    agent.goto(&site.page("<script>console.log({n: 2})</script>"));
    let text = agent.text("capture_console", json!({}));
    for part in ["\"frame\"", "\"worker\"", "Uncaught (in promise) no", "404", "{n: 2}"] {
        assert_eq!(text.matches(part).count(), 1, "{part} in {text}");
    }
}

#[test]
fn the_last_thousand_are_kept_and_paged() {
    let site = Site::start();
    let agent = Agent::at(&site.page(""));
    agent.ok("capture_console", json!({}));
    agent.js("for (let i = 0; i < 1200; i++) console.log(i)");
    let first = agent.ok("capture_console", json!({"maxTokens": 100}));
    assert_eq!((&first["total"], texts(&first)[0]), (&json!(1000), "200"));
    let next = agent.ok("capture_console", json!({"cursor": first["cursor"]}));
    assert_eq!(texts(&next)[0], (200 + texts(&first).len()).to_string());
    assert_eq!(texts(&agent.ok("capture_console", json!({"limit": 1}))), ["1199"]);
}

#[test]
fn no_part_of_a_secret_shows() {
    let site = Site::start();
    let agent = Agent::with(|config| _ = config.secrets.insert("key".into(), "qqqq-sesame-zzzz".into()));
    agent.goto(&site.page("<script>log = () => { const s = 'qqqq-sesame-zzzz'; console.log('.'.repeat(9995) + s, 1); console.log({s: '.'.repeat(45) + s + '.'.repeat(45)}) }; log()</script>"));
    agent.ok("capture_console", json!({}));
    agent.js("log()");
    let result = agent.ok("capture_console", json!({"maxTokens": 50_000}));
    assert_eq!(result["total"], 4);
    assert!(!result.to_string().contains("qqq") && !result.to_string().contains("zzz"), "{result}");
}
