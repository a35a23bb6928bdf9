//! `browse`, with scripted models that see only their prompts.

mod answers;
mod decisions;
mod faults;
mod guards;
mod learning;
mod providers;
mod safety;

use serde_json::{Value, json};
use wellworn::Config;
use wellworn_tests::model::{ModelServer, Prompt};
use wellworn_tests::{Agent, Site, step};

fn agent(model: &ModelServer, configure: impl FnOnce(&mut Config)) -> Agent {
    Agent::with(|config| {
        model.serve(config);
        configure(config);
    })
}

#[track_caller]
fn browse(agent: &Agent, prompt: &str, url: &str) -> Value {
    agent.ok("browse", json!({"prompt": prompt, "url": url}))
}

#[track_caller]
fn assert_ended(result: &Value, reason: &str) {
    assert_eq!(
        (&result["stopReason"], &result["ok"]),
        (&json!(reason), &json!(reason == "done")),
        "{result:#}"
    );
}

fn done(answer: impl Into<Value>) -> Value {
    json!({"answer": answer.into(), "ok": true})
}

fn does(tool: &str, params: Value) -> Value {
    json!({"plan": ["carry on"], "steps": [step(tool, params)]})
}

/// Does "Order ITEM" in the shop, by a flow if it is offered one.
fn shopper(prompt: &Prompt) -> Value {
    let (item, flow) = (prompt.word_after("Goal: Order "), prompt.word_after("## Stored flows\n"));
    let steps = if prompt.says("You must stop") {
        return json!({"answer": "Unsure.", "ok": false});
    } else if !flow.is_empty() {
        return json!({"flow": flow, "args": {"item": item}});
    } else if prompt.sees(r#"h1 "Thanks""#).is_some() {
        return done(format!("Ordered {item}."));
    } else if prompt.sees(r#"button "Order""#).is_some() {
        vec![prompt.click(r#"button "Order""#)]
    } else {
        vec![prompt.fill(&[(r#"textbox "Item""#, item)]), prompt.click(r#"button "Review""#)]
    };
    json!({"plan": ["review", "order"], "intent": "order", "steps": steps})
}

fn shop() -> Site {
    wellworn_tests::shop::open(|_| {})
}
