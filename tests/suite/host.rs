//! What the host sees: settings as JSON, its own door, progress, and the typed API.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};
use wellworn::api::{BatchParams, ClickParams, NavigateParams, Outcome, Query, Step, TypeParams};
use wellworn::{Cancel, Code, Config, Result, Secret, Session};
use wellworn_tests::{Agent, shop};

#[test]
fn a_session_and_its_switch_cross_threads() {
    let (session, cancel) = (Session::new(Config::default()).unwrap(), Cancel::new());
    let elsewhere = std::thread::spawn(move || cancel.run(|| session.call("list_tabs", json!({}))));
    assert_eq!(elsewhere.join().unwrap().unwrap()["tabs"], json!([]));
}

#[test]
fn settings_are_read_from_json() {
    let config = Config::from_json(&json!({
        "secrets": {"a": "one", "b": {"value": "two", "origins": ["https://shop.test"]}, "c": {"totp": "ABCD"}},
        "browser": {"idleTimeoutMs": 1500},
        "page": {"viewport": {"width": 800, "height": 600}},
        "policy": {"cookies": true},
    }))
    .unwrap();
    let bound = Secret::new("two").for_origins(["https://shop.test"]);
    assert_eq!(Vec::from_iter(config.secrets.into_values()), ["one".into(), bound, Secret::totp("ABCD")]);
    assert_eq!(config.browser.idle_timeout, Some(Duration::from_millis(1500)));
    assert_eq!(config.page.viewport, Some((800, 600)));
    assert!(config.policy.cookies && config.policy.run_js && config.page.auto_dialog);
}

#[test]
fn a_wrong_setting_is_named_and_its_value_is_not() {
    for (settings, said) in [
        (json!({"secrets": "hunter2"}), "secrets: expected a map"),
        (json!({"secrets": {"pin": 2222}}), "secrets.pin: must be text"),
        (json!({"secrets": {"a": {"valeu": "hunter2"}}}), "secrets.a: must be text"),
        (json!({"browser": {"proxyCredentials": "me:a, expected hunter2"}}), "with username and password"),
        (json!({"page": {"headers": {"https://a.test": {"key": 2222}}}}), "key: expected a string"),
        (json!({"policy": {"run_js": false}}), "Did you mean \"runJs\"?"),
        (json!("hunter2"), "expected an object of settings"),
    ] {
        let error = Config::from_json(&settings).unwrap_err();
        let message = error.to_string();
        assert_eq!(error.code(), Code::BadInput);
        assert!(
            message.contains(said) && !message.contains("hunter2") && !message.contains("2222"),
            "{message}"
        );
    }
}

#[test]
fn no_method_of_the_host_is_a_tool_or_a_step() {
    let agent = Agent::start();
    for method in Session::schema()["host"].as_array().unwrap() {
        let name = method["name"].as_str().unwrap();
        for (tool, params) in [(name, json!({})), ("batch", json!({"steps": [{"tool": name}]}))] {
            assert!(agent.fails(tool, params, Code::BadInput).to_string().contains("unknown tool"));
        }
    }
    assert!(agent.host().call("scout", json!({})).unwrap_err().to_string().contains("unknown method"));
}

#[test]
fn each_step_is_reported_without_secrets_and_a_cancel_stops_the_next() {
    let site = shop::open(|_| {});
    let agent = Agent::with(|config| _ = config.secrets.insert("item".into(), "hunter2".into()));
    let (heard, cancel) = (Arc::new(Mutex::new(Vec::new())), Cancel::new());
    let (log, switch) = (heard.clone(), cancel.clone());
    agent.on_step(move |step| {
        log.lock().push(json!(step));
        step.label.iter().for_each(|_| switch.cancel());
    });
    let mut steps = shop::steps(&site, "${SECRET:item}");
    steps[2]["label"] = "review hunter2".into();
    cancel.run(|| agent.fails("batch", json!({"steps": steps}), Code::Cancelled));

    let heard = heard.lock();
    let outcomes: Value = heard.iter().map(|step| json!([step["i"], step["tool"], step["code"]])).collect();
    let expected =
        json!([[0, "navigate", null], [1, "type", null], [2, "click", null], [3, "click", "CANCELLED"]]);
    assert_eq!(outcomes, expected);
    assert!(heard[2]["changed"].as_str().unwrap().contains("/review"));
    assert!(!json!(*heard).to_string().contains("hunter2"));
    assert_eq!(site.hits("/order"), 0);
}

#[test]
fn typed_steps_place_an_order() {
    let (site, agent) = (shop::open(|_| {}), Agent::start());
    let click = |text: &str| Step::from(ClickParams::new(Query::new().text(text)));
    let steps = [
        NavigateParams::new(site.url("/")).into(),
        TypeParams::new(Query::new().label("Item"), "hinge").into(),
        click("Review"),
        click("Order"),
    ];
    assert_eq!(agent.run(BatchParams::new(steps)).unwrap().outcome, Outcome::Completed);
    assert_eq!(shop::orders(&site, "hinge"), 1);
}

/// The typed result, written out again, is all of the plain one.
#[track_caller]
fn assert_whole(typed: Result<impl Serialize>, plain: Result<Value>) {
    assert_eq!(json!(typed.unwrap()), plain.unwrap());
}

#[test]
fn the_hosts_results_fit_their_declared_shapes() {
    let (site, agent) = (shop::open(|_| {}), Agent::start());
    let host = agent.host();
    shop::learn(&agent, &site);
    let halted = agent.ok("batch", json!({"steps": [{"tool": "scout", "params": {"tab": "t9"}}]}));
    let id = halted["runId"].as_str().unwrap();
    // The halted batch is a recording, which only the first sweep would see.
    agent.compile_flows().unwrap();
    assert_whole(host.list_flows(), agent.list_flows());
    assert_whole(host.show_flow("order", None), agent.show_flow("order"));
    assert_whole(host.list_runs(), agent.list_runs());
    assert_whole(host.show_run(id), agent.show_run(id));
    assert_whole(host.list_sites(), agent.list_sites());
    assert_whole(host.compile_flows(None), agent.compile_flows());
    assert_whole(host.stats(), agent.stats());
    assert_whole(host.registry_keys(), agent.registry_keys());
    let exported = host.export_flow("order").unwrap();
    assert_whole(
        host.import_flow(json!(exported)),
        agent.import_flow(&serde_json::from_str(&exported).unwrap()),
    );
    assert_whole(host.doctor(), Ok(agent.doctor()));
    assert!(host.run_page(id).unwrap().contains("<table>"));
}

#[test]
fn the_typed_host_shares_a_flow_and_runs_its_rows() {
    let (site, author, reader) = (shop::open(|_| {}), Agent::start(), Agent::start());
    shop::learn(&author, &site);
    let path = |name: &str| author.home().join(name).display().to_string();
    let key = author.host().init_registry(&path("shared")).unwrap().key;
    assert_eq!(author.host().push_flows(vec!["order".into()], None, None, None).unwrap().pushed, ["order"]);

    let host = reader.host();
    host.init_registry(&path("shared")).and_then(|_| host.trust_key(&key, "author")).unwrap();
    assert_eq!(host.pull_flows(None, None).unwrap().pulled[0].signer, "author");
    assert_eq!(host.approve_flow("order", Some("stale")).unwrap_err().code(), Code::NotAllowed);
    host.approve_flow("order", Some(&host.show_flow("order", None).unwrap().fingerprint)).unwrap();
    std::fs::write(path("rows.csv"), "item\nhinge\nlatch\n").unwrap();
    let ran = host.run_rows("order", &path("rows.csv"), Some(2), None, None, None, None).unwrap();
    assert_eq!((ran.outcome, ran.rows.len()), (Outcome::Completed, 2));
    assert_eq!([shop::orders(&site, "hinge"), shop::orders(&site, "latch")], [1, 1]);
}
