//! A flow's request plan: how it is proven, and what a run with no browser does at the server.

mod data;
mod faults;
mod forms;
mod proof;
mod rows;
mod sign_in;
mod surprises;

use serde_json::{Value, json};
use wellworn_tests::Agent;

use crate::commits::app::{App, Task, owned, said};

fn plan(agent: &Agent, flow: &str) -> Value {
    agent.host().call("show_flow", json!({"name": flow})).unwrap()["plan"].take()
}

#[track_caller]
fn approve(agent: &Agent, flow: &str) {
    agent.host().call("approve_plan", json!({"name": flow})).unwrap_or_else(|error| panic!("{error}"));
}

/// Replays `job` with each of these, and allows its plan.
#[track_caller]
fn prove(app: &App, task: &Task, runs: [Value; 2]) {
    for args in runs {
        let report = task.replay(args);
        assert_eq!((said(&report), &report["engine"]), ("completed", &json!("browser")), "{report:#}");
    }
    approve(&task.agent, "job");
    app.writes();
}

/// A session that has the store, and could not start a browser.
fn browserless(task: &Task) -> Agent {
    task.newcomer_with(|config| config.browser.executable = Some("/nowhere/chromium".into()))
}

/// Runs `job` where there is no browser, and asserts all that the server was sent.
#[track_caller]
fn assert_sent(app: &App, task: &Task, args: Value, writes: &[&str]) -> Value {
    let report = browserless(task).ok("run_flow", json!({"name": "job", "args": args}));
    assert_eq!(
        (said(&report), &report["engine"], app.writes()),
        ("completed", &json!("http"), owned(writes)),
        "{report:#}"
    );
    report
}

/// An order form, whose flow runs with no browser.
fn proven_order(app: &App) -> Task<'_> {
    let task = app.learn_order();
    prove(app, &task, [json!({"item": "jam"}), json!({"item": "rice"})]);
    task
}
