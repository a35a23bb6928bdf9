//! Gates go to the person, and only to the person.

use serde_json::{Value, json};
use wellworn_tests::{Site, shop, step};

use super::client::{Client, Era, Sdk, Told};
use crate::shell::Shell;

fn accept(content: Value) -> Value {
    json!({"action": "accept", "content": content})
}

/// Starts a task that orders `item` and then fails, which is a gate.
fn fail_after_ordering(client: &mut Client, site: &Site, item: &str, answers: &[Value]) -> Told {
    client.ok("start_task", json!({"intent": "order", "url": site.url("/")}));
    let steps = [shop::steps(site, item), vec![step("click", json!({"target": "e9999"}))]].concat();
    let told = client.send(json!({"tool": "batch", "arguments": {"steps": steps}, "answers": answers}));
    assert_eq!(told.whole["questions"].as_array().unwrap().len(), answers.len(), "{told:?}");
    assert!(told.whole["isError"] == true && told.text.contains("halted after 5 steps"), "{told:?}");
    assert_eq!(shop::orders(site, item), 1, "a call that asked a question is not made again");
    told
}

/// Whether the task can still place an order. It is then finished.
fn can_order(client: &mut Client, site: &Site) -> bool {
    let before = shop::orders(site, "more");
    let arguments = json!({"steps": shop::steps(site, "more")});
    client.send(json!({"tool": "batch", "arguments": arguments, "answers": [{"action": "decline"}]}));
    client.ok("finish_task", json!({"success": false}));
    shop::orders(site, "more") > before
}

fn the_person_decides(sdk: Sdk, era: Era) {
    let (site, shell) = (shop::open(|_| {}), Shell::new());
    let client = &mut Client::start(sdk, era, true, &shell.command(&["mcp"]));

    let told = fail_after_ordering(client, &site, "a", &[accept(json!({"choice": "iterate"}))]);
    let question = told.whole["questions"][0]["message"].as_str().unwrap();
    assert!(question.contains("failed after write") && question.contains("/order"), "{question}");
    assert!(told.text.contains("The person's answer: iterate") && can_order(client, &site), "{told:?}");

    let told = fail_after_ordering(client, &site, "b", &[json!({"action": "decline"})]);
    assert!(told.text.contains("The person's answer: hand back") && !can_order(client, &site), "{told:?}");

    let told = fail_after_ordering(client, &site, "c", &[accept(json!({"choice": "hold"}))]);
    assert!(told.text.contains("The person's answer: hold") && !can_order(client, &site), "{told:?}");

    let take = |params| accept(json!({"choice": "take", "tool": "get_text", "params": params}));
    let told = fail_after_ordering(client, &site, "d", &[take("{h1"), take(r#"{"selector": "h1"}"#)]);
    assert!(told.whole["questions"][1]["message"].as_str().unwrap().starts_with("That move was not made."));
    assert!(told.text.ends_with("and the task goes on: Thanks"), "{told:?}");
}

#[test]
fn a_handshake_client_is_asked_by_a_request() {
    the_person_decides(Sdk::Python, Era::Handshake);
}

#[test]
fn a_stateless_client_is_asked_by_a_result() {
    the_person_decides(Sdk::TypeScript, Era::Stateless);
}

#[test]
fn without_elicitation_the_task_stays_at_its_gate() {
    let (site, shell) = (shop::open(|_| {}), Shell::new());
    let client = &mut Client::start(Sdk::TypeScript, Era::Handshake, false, &shell.command(&["mcp"]));
    assert!(fail_after_ordering(client, &site, "a", &[]).text.contains("gate: "));
    client.fails("answer_gate", json!({"answer": {"choice": "iterate"}}), "unknown tool");
    assert!(!can_order(client, &site));
}
