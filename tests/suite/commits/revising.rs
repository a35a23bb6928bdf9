//! A flow is corrected without doing its task again, and a correction needs approval as any revision does.

use serde_json::json;
use wellworn::Code;

use super::app::{App, ORDER_FORM, fill, order_page, press, read};

#[test]
fn finishing_again_gives_the_same_flow_other_arguments() {
    let app = App::new(ORDER_FORM);
    let task = app.start("/");
    task.agent.batch([fill("Item", "green tea"), press("Order")]);
    task.finish(json!({}));
    task.keep(json!({"colour": "green"}));
    assert_eq!(task.agent.list_flows().unwrap()["flows"].as_array().unwrap().len(), 1);
    task.assert_replay(json!({"colour": "black"}), "completed", &["/orders item=black+tea"]);
}

#[test]
fn a_last_batch_that_halted_is_a_warning() {
    let app = App::new(ORDER_FORM);
    let task = app.start("/");
    let missing = json!({"tool": "click", "params": {"target": {"text": "Receipt"}, "timeoutMs": 500}});
    task.agent.ok("batch", json!({"steps": [fill("Item", "tea"), press("Order"), missing]}));
    let finished = task.finish(json!({}));
    assert!(finished["warnings"].to_string().contains("last step, click, failed"), "{finished:#}");
}

#[test]
fn a_revision_of_a_flow_that_writes_waits_for_a_person() {
    let app = App::new(&format!("<button onclick='this.remove()'>Hint</button>{ORDER_FORM}"));
    let mut order = press("Order");
    order["expect"] = json!([{"assert": "text", "contains": "ok"}]);
    let task = app.learn([press("Hint"), fill("Item", "tea"), order], json!({"item": "tea"}));
    let changes = json!({"name": "job", "renameArgs": {"item": "product"}, "optionalSteps": [1], "dropChecks": [{"step": 3}]});
    task.agent.ok("revise_flow", changes);
    task.assert_replay(json!({"item": "jam"}), "completed", &["/orders item=jam"]);

    task.agent.approve_flow("job").unwrap();
    app.page("/", ORDER_FORM);
    app.page("/orders", "Thank you");
    task.assert_replay(json!({"product": "bun"}), "completed", &["/orders item=bun"]);
    assert_eq!(task.flow()["version"], 2);
}

#[test]
fn calling_a_commit_a_side_request_does_not_get_round_approval() {
    let app = App::new(&order_page("await post('/orders', item.value); out.textContent = 'sent'"));
    let task = app.start("/");
    task.agent.batch([fill("Item", "tea"), press("Order"), read("#out")]);
    task.finish(json!({"item": "tea"}));
    let roles = json!([{"request": "POST /orders", "role": "side"}]);
    let offer = task.agent.ok("revise_flow", json!({"name": "job", "roles": roles}))["flow"].take();
    assert_eq!(offer["runnable"], false, "{offer:#}");
    task.newcomer().fails("run_flow", json!({"name": "job", "args": {"item": "jam"}}), Code::NotAllowed);
    assert_eq!(app.writes(), [""; 0]);
}

#[test]
fn a_revision_that_cannot_run_is_refused() {
    let app = App::new(ORDER_FORM);
    let task = app.learn_order();
    for (key, value) in [
        ("dropSteps", json!([0])),
        ("dropSteps", json!([9])),
        ("renameArgs", json!({"itme": "product"})),
        ("renameArgs", json!({"item": "two words"})),
        ("roles", json!([{"request": "POST /other", "role": "commit"}])),
        ("optionalSteps", json!([])),
    ] {
        task.agent.fails("revise_flow", json!({"name": "job", key: value}), Code::BadInput);
    }
    assert_eq!(task.agent.show_flow("job").unwrap()["revision"], 1);
}
