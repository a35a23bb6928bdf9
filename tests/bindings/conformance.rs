//! One fixture gives the same results in every language.
//!
//! `conformance.json` is a list of sessions, each with `settings` and `calls`. A language's runner is given it
//! as an argument, and prints each call's outcome and each session's steps. A call's `expect` is a part of its
//! outcome, in which text need only be contained.

use std::process::Command;
use std::sync::LazyLock;

use parking_lot::Mutex;
use regex::Regex;
use serde_json::{Value, json};
use tempfile::TempDir;
use wellworn_tests::{Launcher, Site};

use crate::languages::{node, output, python, swift};
use crate::{rust, site};

const FIXTURE: &str = include_str!("conformance.json");
const RECORDED: &str = "ヒンジ 🔩";
const REPLAYED: &str = "Петля مفصلة e\u{301}";

static FROM_RUST: LazyLock<Value> = LazyLock::new(|| outcomes(rust::run));

fn plan(site: &Site, home: &TempDir) -> Value {
    let text = FIXTURE.replace("$site", &site.origin()).replace("$home", home.path().to_str().unwrap());
    serde_json::from_str(&text).unwrap()
}

fn run_in(command: &mut Command, plan: &Value) -> Value {
    serde_json::from_str(&output(command.arg(plan.to_string()))).unwrap()
}

fn run_in_python(plan: &Value) -> Value {
    run_in(python().arg("python/conformance.py"), plan)
}

fn run_in_node(plan: &Value) -> Value {
    run_in(node().arg("node/conformance.mjs"), plan)
}

/// Runs the fixture, checks it and the server's data, and takes out what differs from run to run.
fn outcomes(run: impl FnOnce(&Value) -> Value) -> Value {
    let (site, home) = (site::open(), TempDir::new().unwrap());
    std::fs::write(home.path().join("file"), "").unwrap();
    // A request for this site ends the browser that makes it.
    let launcher = Launcher::new(&[]);
    let doomed = launcher.executable().unwrap();
    let launcher = Mutex::new(Some(launcher));
    let trap = Site::with(move |_| {
        launcher.lock().take().inspect(|it| it.kill())?.await_exit();
        None
    });
    let plan = plan(&site, &home).to_string();
    let plan = plan.replace("$trap", &trap.origin()).replace("$doomed", doomed.to_str().unwrap());
    let plan: Value = serde_json::from_str(&plan).unwrap();
    let outcomes = run(&plan);
    for (i, session) in plan.as_array().unwrap().iter().enumerate() {
        for (j, call) in session["calls"].as_array().unwrap().iter().enumerate() {
            let outcome = &outcomes[i]["calls"][j];
            let expected = call.get("expect").cloned().unwrap_or(json!({"code": null}));
            assert!(outcome.is_object() && contains(outcome, &expected), "{call}\ngave {outcome:#}");
        }
    }
    assert_eq!(site::orders(&site), [RECORDED, REPLAYED, "once"]);
    let passwords: Vec<_> = site.requests().iter().filter_map(|request| request.param("password")).collect();
    assert_eq!(passwords, ["пароль-秘密"]);
    assert!(!outcomes.to_string().contains("пароль-秘密"));

    let text = outcomes.to_string().replace(&format!(":{}", site.port()), ":PORT");
    let text = text.replace(home.path().to_str().unwrap(), "HOME");
    steady(serde_json::from_str(&text).unwrap())
}

/// Without ids, hashes and times, and without the nulls that a typed result may leave out.
fn steady(value: Value) -> Value {
    static VARYING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\b[0-9a-f]{16,}\b|\d{4}-\d\d-\d\d[T ][\d:.]+Z?|\b[\d.]+ m?s\b").unwrap()
    });
    match value {
        Value::String(text) => VARYING.replace_all(&text, "…").into(),
        Value::Array(items) => items.into_iter().map(steady).collect(),
        // How much of its last request a dying browser reports is a race.
        Value::Object(members) if members.get("code") == Some(&json!("BROWSER_LOST")) => {
            json!("BROWSER_LOST")
        }
        Value::Object(members) => {
            let kept = members.into_iter().filter(|(key, value)| key != "ms" && !value.is_null());
            kept.map(|(key, value)| (key, steady(value))).collect()
        }
        other => other,
    }
}

fn contains(actual: &Value, expected: &Value) -> bool {
    match expected {
        Value::Object(members) => members.iter().all(|(key, value)| contains(&actual[key], value)),
        Value::Array(items) => items.iter().enumerate().all(|(i, item)| contains(&actual[i], item)),
        Value::String(text) => actual.as_str().is_some_and(|actual| actual.contains(text)),
        other => actual == other,
    }
}

#[track_caller]
fn assert_same(rust: &Value, other: &Value, place: &str) {
    match (rust.as_array(), rust.as_object()) {
        (Some(items), _) => {
            items.iter().enumerate().for_each(|(i, it)| assert_same(it, &other[i], &format!("{place}/{i}")))
        }
        (_, Some(members)) => {
            members.iter().for_each(|(key, it)| assert_same(it, &other[key], &format!("{place}/{key}")))
        }
        _ => {}
    }
    assert_eq!(rust, other, "at {place}");
}

#[test]
fn rust_gives_what_the_fixture_expects() {
    assert_eq!(FROM_RUST[0]["steps"][0]["tool"], "navigate");
}

#[test]
fn python_agrees_with_rust() {
    let seen = outcomes(run_in_python);
    assert_same(&FROM_RUST, &seen, "");
}

#[test]
fn node_agrees_with_rust() {
    let seen = outcomes(run_in_node);
    assert_same(&FROM_RUST, &seen, "");
}

#[test]
fn swift_agrees_with_rust() {
    let Some(mut runner) = swift("Conformance") else { return };
    let seen = outcomes(|plan| run_in(&mut runner, plan));
    assert_same(&FROM_RUST, &seen, "");
}

#[test]
fn a_flow_recorded_from_python_replays_from_node() {
    let (site, home) = (site::open(), TempDir::new().unwrap());
    let plan = plan(&site, &home);
    run_in_python(&json!([plan[0]]));
    assert_eq!(site::orders(&site), [RECORDED]);
    run_in_node(&json!([plan[1]]));
    assert_eq!(site::orders(&site), [RECORDED, REPLAYED]);
}
