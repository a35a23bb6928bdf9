//! `find_flows`, on the reworded intents of `intents.json`. They are model-written and model-labelled.

use serde_json::{Value, json};
use wellworn_tests::{Agent, step};

fn stocked() -> (Agent, Value) {
    let (agent, intents) = (Agent::start(), include_str!("intents.json").parse::<Value>().unwrap());
    for (name, flow) in intents["flows"].as_object().unwrap() {
        let steps = [step("navigate", json!({"url": format!("https://app.test/{name}")}))];
        let flow = json!({"version": 1, "name": name, "intent": flow["intent"], "origin": "https://app.test", "sideEffects": "read-only", "steps": steps});
        agent.import_flow(&flow).unwrap();
    }
    (agent, intents)
}

fn first(agent: &Agent, intent: &Value) -> Value {
    agent.ok("find_flows", json!({"intent": intent}))["candidates"][0]["name"].clone()
}

#[test]
fn the_right_flow_is_first_for_nine_rewordings_in_ten() {
    let (agent, intents) = stocked();
    for set in ["development", "heldOut"] {
        let pairs = intents[set].as_array().unwrap();
        let missed = Vec::from_iter(
            pairs
                .iter()
                .filter(|pair| first(&agent, &pair[0]) != pair[1])
                .map(|pair| format!("{pair}: {}", first(&agent, &pair[0]))),
        );
        println!("{set}: {} of {}", pairs.len() - missed.len(), pairs.len());
        assert!(pairs.len() >= 50 && missed.len() * 10 <= pairs.len(), "{}", missed.join("\n"));
    }
}

#[test]
fn another_task_finds_nothing_even_on_the_same_thing() {
    let (agent, intents) = stocked();
    let unrelated = intents["unrelated"].as_array().unwrap().iter();
    let found = Vec::from_iter(
        unrelated.map(|intent| (intent, first(&agent, intent))).filter(|(_, name)| !name.is_null()),
    );
    assert!(found.is_empty(), "{found:?}");
}
