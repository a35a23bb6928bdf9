//! Batches and scripts: their reports, their placeholders, and the input that they refuse.

use serde_json::{Value, json};
use wellworn::{Code, Session};
use wellworn_tests::{Agent, Site, step};

fn named(mut step: Value, name: &str) -> Value {
    step["as"] = name.into();
    step
}

#[test]
fn a_batch_stops_at_the_first_failure_and_returns_the_work_done() {
    let site = Site::start();
    let url = site.page(
        "<title>Desk</title><h1>Desk</h1><button onclick=\"fetch('/hit', {method: 'POST'})\">Send</button>",
    );
    let send = step("click", json!({"target": {"text": "Send"}}));
    let steps = json!([
        step("navigate", json!({"url": url})),
        named(step("get_text", json!({"selector": "h1"})), "title"),
        send,
        {"tool": "click", "params": {"target": {"role": "button", "name": "Sent"}, "timeoutMs": 700}, "label": "confirm"},
        send,
    ]);
    let report = Agent::start().ok("batch", json!({"steps": steps}));
    assert_eq!(
        (&report["outcome"], &report["haltedAt"], site.hits("/hit")),
        (&json!("halted"), &json!(3), 1)
    );
    assert_eq!(report["data"], json!([{"i": 1, "tool": "get_text", "result": {"text": "Desk"}}]));
    assert_eq!(report["outputs"], json!({"title": {"text": "Desk"}}));
    let steps = report["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| (step["ok"] == true, step["effect"].as_str().unwrap()));
    assert_eq!(Vec::from_iter(steps), [(true, "read"), (true, "read"), (true, "write"), (false, "read")]);

    let failure = &report["failure"];
    for (key, value) in [
        ("code", json!("NOT_FOUND")),
        ("failedStep", json!(3)),
        ("stepsCompleted", json!(3)),
        ("url", json!(url)),
        ("recovery", json!("resume")),
    ] {
        assert_eq!(failure[key], value, "{key}");
    }
    assert_eq!(failure["snapshot"]["title"], "Desk");
    assert!(failure["candidates"][0].as_str().unwrap().ends_with(r#"button "Send""#));
    assert!(report["text"].as_str().unwrap().contains("step 3 (confirm) failed: click: nothing matches"));
}

#[test]
fn a_step_may_be_allowed_to_fail() {
    let site = Site::start();
    let optional = json!({"tool": "click", "params": {"target": {"text": "Dismiss"}, "timeoutMs": 700}, "onError": "continue"});
    let report = Agent::at(&site.page("<a href=/hit>On</a>"))
        .ok("batch", json!({"steps": [optional, step("click", json!({"selector": "a"}))]}));
    assert_eq!((&report["outcome"], site.hits("/hit")), (&json!("completed_with_errors"), 1));
}

#[test]
fn bad_input_is_refused_before_any_step_runs() {
    let (site, agent) = (Site::start(), Agent::start());
    let go = |url: &str| step("navigate", json!({"url": url}));
    let type_text = |text: &str| step("type", json!({"selector": "input", "text": text}));
    for (bad, said) in [
        (step("clik", json!({})), r#"unknown tool "clik". Did you mean "click"?"#),
        (step("click", json!({"traget": "e1"})), r#"Did you mean "target"?"#),
        (step("click", json!({"target": {"lable": "Name"}})), r#"Did you mean "label"?"#),
        (step("click", json!({"target": {"role": "buton"}})), r#"Did you mean "button"?"#),
        (step("click", json!({"target": "Save"})), r#"Use {"text": "Save"}"#),
        (step("click", json!({"target": "e1", "timeout": 5})), r#"Did you mean "timeoutMs"?"#),
        (step("click", json!({"target": "e1", "selector": "a"})), "not both"),
        (step("type", json!({"target": "e1"})), r#"missing parameter "text""#),
        (step("press_key", json!({"key": "Entr"})), r#"Did you mean "Enter"?"#),
        (step("find", json!({"regex": "("})), "not a regular expression"),
        (step("scout", json!({"maxTokens": -1})), "maxTokens"),
        (step("batch", json!({"steps": []})), "cannot be a step"),
        (json!({"tool": "scout", "parms": {}}), r#"Did you mean "params"?"#),
        (json!({"tool": "scout", "expect": [{"assert": "url", "pth": "/"}]}), r#"Did you mean "path"?"#),
        (json!({"tool": "scout", "expect": [{"assert": "text"}]}), "needs contains, equals or matches"),
        (type_text("${ARG:name}"), r#"missing argument "name""#),
        (type_text("${SECRET:pass}"), r#"unknown secret "pass""#),
        (type_text("${OUT:later}"), r#"unknown output "later""#),
        (type_text("<REQUIRED: string>"), "is a placeholder"),
        (go("file:///etc/hostname"), "file: URL"),
        (go("shop.test/login"), "https://"),
    ] {
        let error =
            agent.fails("batch", json!({"steps": [go(&site.url("/hit")), bad]}), Code::BadInput).to_string();
        assert!(error.contains("step 1") && error.contains(said), "{error}");
    }
    assert!(
        agent
            .fails("run_script", json!({"script": {"version": 3, "steps": []}}), Code::BadInput)
            .to_string()
            .contains("Upgrade")
    );
    agent.fails("batch", json!({"steps": []}), Code::BadInput);
    agent.fails("scout", json!([]), Code::BadInput);
    assert_eq!((site.hits("/hit"), agent.text("list_tabs", json!({})).as_str()), (0, "no tabs"));
}

#[test]
fn a_value_stays_text_wherever_it_lands() {
    let value = r#"a"b'c] &d=${SECRET:x}</script>\ é"#;
    let site = Site::start();
    let attribute = value.replace('&', "&amp;").replace('"', "&quot;");
    let url = site.page(format!("<input data-key=\"{attribute}\"><input data-key=other>"));
    let steps = json!([
        step("navigate", json!({"url": format!("{url}?q=${{ARG:v}}")})),
        step("type", json!({"selector": "[data-key=\"${ARG:v}\"]", "text": "${ARG:v} $${ARG:v}"})),
        named(step("get_text", json!({"selector": "input:focus"})), "typed"),
        named(step("run_js", json!({"code": "({same: ['${ARG:v}', \"${ARG:v}\", `${ARG:v}`]})"})), "js"),
        step("navigate", json!({"url": site.url("/hit?typed=${OUT:typed}&js=${OUT:js.same.2}")})),
    ]);
    let report = Agent::start().ok("run_script", json!({"script": {"steps": steps}, "args": {"v": value}}));
    assert_eq!(report["outputs"]["js"]["value"]["same"], json!([value, value, value]), "{}", report["text"]);
    let got = |key| site.requests().iter().find_map(|request| request.param(key)).unwrap();
    assert_eq!([got("q"), got("typed"), got("js")], [value, &format!("{value} ${{ARG:v}}"), value]);
}

#[test]
fn a_script_can_start_at_a_later_step() {
    let site = Site::start();
    let steps = ["/submit", "/hit"].map(|path| step("navigate", json!({"url": site.url(path)})));
    let agent = Agent::start();
    let report = agent.ok("run_script", json!({"script": {"version": 1, "steps": steps}, "from": 1}));
    assert_eq!((&report["steps"][0]["i"], site.hits("/submit"), site.hits("/hit")), (&json!(1), 0, 1));
    agent.fails("run_script", json!({"script": {"steps": steps}, "from": 2}), Code::BadInput);
}

#[test]
fn every_tool_is_described_and_none_approves_a_flow() {
    for tool in Session::tools() {
        assert!(tool["description"].as_str().is_some_and(|text| text.ends_with('.')), "{}", tool["name"]);
        assert_eq!(tool["params"]["additionalProperties"], false, "{}", tool["name"]);
        assert!(!tool["name"].as_str().unwrap().contains("approve"));
    }
}
