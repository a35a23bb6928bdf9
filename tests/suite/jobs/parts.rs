use serde_json::{Value, json};
use wellworn::Code;
use wellworn_tests::{Agent, step};

use super::{orders, shop};
use crate::commits::app::{App, said};

/// A flow that calls `callee` for each of its `items`.
pub fn caller(app: &App, name: &str, callee: &str) -> Value {
    let call = step("run_flow", json!({"name": callee, "args": {"item": "${ITEM:item}"}}));
    json!({
        "version": 2, "name": name, "origin": app.site.origin(), "args": {"items": {"type": "array"}},
        "steps": [{"forEach": "${ARG:items}", "steps": [call]}],
    })
}

#[test]
fn one_approval_covers_a_flow_and_those_that_it_calls() {
    let app = shop();
    let task = app.learn_order();
    task.agent.import_flow(&caller(&app, "restock", "job")).unwrap();
    task.agent.approve_flow("restock").unwrap();

    let elsewhere = Agent::start();
    elsewhere.import_flow(&task.agent.export_flow("restock").unwrap().parse().unwrap()).unwrap();
    let call = json!({"name": "restock", "args": {"items": ["mop", "gone", "pen"]}, "idempotencyKey": "may"});
    elsewhere.fails("run_flow", call.clone(), Code::NotAllowed);
    let shown = elsewhere.host().show_flow("restock", None).unwrap();
    assert!(
        shown.text.contains("It calls this flow") && shown.text.contains("POST /orders"),
        "{}",
        shown.text
    );
    elsewhere.approve_flow_as_shown("restock", &shown.fingerprint).unwrap();

    let report = elsewhere.ok("run_flow", call.clone());
    assert_eq!((said(&report), app.writes()), ("halted", orders(&["mop", "gone"])), "{report:#}");
    assert_eq!((said(&elsewhere.ok("run_flow", call)), app.writes()), ("halted", orders(&[])));
}

#[test]
fn a_call_that_could_not_go_through_is_refused_before_any_step() {
    let app = shop();
    let task = app.learn_order();
    let run = |name: &str| step("run_flow", json!({"name": name, "args": {"item": "mop"}}));
    let mut circle = caller(&app, "circle", "circle");
    circle["args"]["item"] = json!({});
    circle["args"]["items"]["default"] = json!([1]);
    task.agent.import_flow(&circle).unwrap();
    task.agent.fails("batch", json!({"steps": [run("job"), run("circle")]}), Code::NotAllowed);
    task.agent.approve_flow("circle").unwrap();
    let error = task.agent.fails("batch", json!({"steps": [run("job"), run("circle")]}), Code::BadInput);
    assert!(error.to_string().contains('5'), "{error}");
    task.agent.fails("batch", json!({"steps": [run("job"), run("none")]}), Code::NotFound);
    assert_eq!(app.writes(), orders(&[]));
}

#[test]
fn a_macro_downloads_fetches_and_calls_a_flow_within_what_it_may_do() {
    let app = shop();
    let task = app.learn_order();
    app.page("/files", "<a href=/low download=low.json>Low stock</a>");
    app.answer("/low", wellworn_tests::Response::json(json!(["mop", "pen"])));
    let run = |name: &str, side_effects: &str, body: &str| {
        let code = format!("async (page) => {{ await page.goto('/files'); {body} }}");
        let definition = json!({"name": name, "description": name, "origin": app.site.origin(), "sideEffects": side_effects, "code": code});
        task.agent.add_macro(&definition, false).unwrap();
        let shown = task.agent.ok("show_macro", json!({"name": name}));
        task.agent.approve_macro(name, shown["fingerprint"].as_str().unwrap()).unwrap();
        task.agent.ok("run_macro", json!({"name": name}))
    };
    let restock = "const { path } = await page.getByRole('link').download();
        for (const item of await (await page.fetch('/low')).json()) await page.runFlow('job', { item });
        return path;";
    let report = run("restock", "mutating", restock);
    assert_eq!((said(&report), app.writes()), ("completed", orders(&["mop", "pen"])), "{report:#}");
    assert_eq!(std::fs::read_to_string(report["value"].as_str().unwrap()).unwrap(), r#"["mop","pen"]"#);

    let abroad = format!("await page.fetch('{}')", app.site.other_url("/abroad"));
    for (name, side_effects, body) in [
        ("calls", "read-only", "await page.runFlow('job', { item: 'mop' })"),
        ("posts", "read-only", "await page.fetch('/orders', { method: 'POST', body: 'item=mop' })"),
        ("leaves", "mutating", &abroad),
    ] {
        assert_eq!((said(&run(name, side_effects, body)), app.writes()), ("halted", orders(&[])), "{name}");
    }
    assert_eq!(app.site.hits("/abroad"), 0);
}
