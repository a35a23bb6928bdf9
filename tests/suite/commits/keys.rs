//! An idempotency key belongs to what was asked for, whatever becomes of the flow.

use serde_json::{Value, json};
use wellworn::{Code, Rows};
use wellworn_tests::{Agent, Response, step};

use super::app::{App, ORDER_FORM, press, said};

fn order(item: &str) -> Value {
    json!({"name": "job", "args": {"item": item}, "idempotencyKey": "order-7"})
}

#[test]
fn a_key_gives_its_first_report_after_the_flow_was_healed_or_rejected() {
    let app = App::new(&ORDER_FORM.replace("name=item", "name=item id=item"));
    let task = app.learn_order();
    app.page("/", &ORDER_FORM.replace("name=item", "name=item id=item").replace("Item ", "Item name "));
    let first = task.agent.ok("run_flow", order("mop"));
    assert!(first["text"].as_str().unwrap().contains("kept as revision 2"), "{first:#}");

    assert_eq!(task.agent.ok("run_flow", order("mop"))["runId"], first["runId"]);
    task.agent.reject_flow("job").unwrap();
    assert_eq!(task.newcomer().ok("run_flow", order("mop"))["runId"], first["runId"]);
    let other = task.agent.fails("run_flow", order("rake"), Code::BadInput);
    assert!(other.to_string().contains("with other arguments"), "{other}");
    assert_eq!(app.writes(), ["/orders item=mop"]);
}

#[test]
fn the_host_frees_a_key_only_if_its_run_wrote_nothing() {
    let app = App::new(ORDER_FORM);
    let task = app.learn_order();
    let run = |agent: &Agent| agent.ok("run_flow", order("mop"));
    app.answer("/", Response::html("Down").status(503));
    let halted = run(&task.agent);
    app.page("/", ORDER_FORM);
    assert_eq!((said(&halted), &run(&task.agent)["runId"]), ("halted", &halted["runId"]));

    task.agent.allow_redo(halted["runId"].as_str().unwrap());
    let done = run(&task.newcomer());
    assert_eq!(said(&done), "completed");
    task.agent.allow_redo(done["runId"].as_str().unwrap());
    assert_eq!(run(&task.agent)["runId"], done["runId"]);
    assert_eq!(app.writes(), ["/orders item=mop"]);
}

#[test]
fn freeing_a_rows_first_try_does_not_hide_the_try_that_wrote() {
    let app = App::new(ORDER_FORM);
    let task = app.learn_order();
    let rows = Rows::new("job", task.agent.home().join("rows.csv"));
    std::fs::write(&rows.file, "item\nmop\n").unwrap();
    let run =
        || task.agent.run_rows(&rows, |_| std::ops::ControlFlow::Continue(())).unwrap()["rows"][0].take();
    app.answer("/", Response::html("Down").status(503));
    let failed = run();
    app.page("/", ORDER_FORM);
    run();
    task.agent.allow_redo(failed["runId"].as_str().unwrap());
    assert_eq!(run()["status"], "already_done");
    assert_eq!(app.writes(), ["/orders item=mop"]);
}

#[test]
fn a_run_whose_key_was_taken_over_cannot_be_resumed() {
    let app = App::new("<h1>Soon</h1>");
    let agent = Agent::start();
    let mut order = press("Order");
    order["params"]["timeoutMs"] = 2000.into();
    let script = json!({"steps": [step("navigate", json!({"url": app.site.url("/")})), order]});
    let keyed = json!({"script": script, "idempotencyKey": "order-7"});
    let halted = agent.ok("run_script", keyed.clone());
    agent.allow_redo(halted["runId"].as_str().unwrap());

    app.page("/", ORDER_FORM);
    app.page("/orders", ORDER_FORM);
    assert_eq!(said(&agent.ok("run_script", keyed)), "completed");
    agent.fails("run_script", json!({"script": script, "resume": halted["runId"]}), Code::NotAllowed);
    assert_eq!(app.writes(), ["/orders item="]);
}

#[test]
fn a_key_outlives_a_change_of_defaults() {
    let app = App::new(ORDER_FORM);
    let task = app.learn_order();
    let revise = |default: &str| {
        let mut flow = task.flow();
        flow["args"]["item"] = json!({"required": false, "default": default});
        task.agent.import_flow(&flow).and_then(|_| task.agent.approve_flow("job")).unwrap();
    };
    revise("mop");
    let first = task.agent.ok("run_flow", order("mop"));
    revise("rake");
    assert_eq!(task.agent.ok("run_flow", order("mop"))["runId"], first["runId"]);
    assert_eq!(app.writes(), ["/orders item=mop"]);
}
