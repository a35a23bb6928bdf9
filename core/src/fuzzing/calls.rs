//! Scripts and flows, as far as they go without a browser.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::error::Code;
use crate::model::config::Config;
use crate::session::Session;

fn session() -> (Session, TempDir) {
    let home = TempDir::new().unwrap();
    let mut config = Config { home: Some(home.path().to_owned()), ..Config::default() };
    // Should a step ever run, it has no browser to take to a made-up address.
    config.browser.executable = Some(home.path().join("no browser"));
    (Session::new(config).unwrap(), home)
}

pub(super) fn script(input: &[u8]) {
    let Ok(mut script) = serde_json::from_slice::<Value>(input) else { return };
    _ = Session::recipe(&script);
    let Some(steps) = script.get_mut("steps").and_then(Value::as_array_mut) else { return };
    // Every step is checked before any runs, so this one keeps them all from running.
    steps.push(json!({"tool": "no such tool"}));
    let (session, _home) = session();
    let error = session.call("run_script", json!({"script": script, "args": {"item": "a"}})).unwrap_err();
    assert!(matches!(error.code(), Code::BadInput | Code::NotAllowed | Code::NotFound), "{error}");
}

pub(super) fn flow(input: &[u8]) {
    let Ok(flow) = serde_json::from_slice::<Value>(input) else { return };
    let exported = |flow: &Value| {
        let (session, _home) = session();
        let imported = session
            .host()
            .call("import_flow", json!({"flow": flow}))
            .inspect_err(|error| assert_eq!(error.code(), Code::BadInput))
            .ok()?;
        let name = imported["flow"]["name"].as_str().unwrap();
        session.host().show_flow(name, None).unwrap();
        Some(session.export_flow(name).unwrap())
    };
    if let Some(text) = exported(&flow) {
        assert_eq!(exported(&text.parse().unwrap()), Some(text));
    }
}
