//! TypeSafe's decision model picks, and the chat model plans and writes.

use std::fs::File;

use serde_json::{Map, Value, json};
use wellworn_tests::model::{ModelServer, Prompt};
use wellworn_tests::shop::orders;
use wellworn_tests::{Agent, Response, Site, python};

use super::{agent, assert_ended, browse, shop, shopper};

const KEY: &str = "ts-scripted-0123456789";

fn writer(prompt: &Prompt) -> Value {
    match prompt.says(r#"Reply with only {"text""#) {
        true => json!({"text": prompt.word_after("Goal: Order ")}),
        false => shopper(prompt),
    }
}

/// Fills in what is empty, and then presses the button.
fn decide(request: &Value, confidence: f64) -> Value {
    let questions = request["questions"].as_object().unwrap();
    let criteria =
        |name: &str| questions.get(name).and_then(|it| it["criteria"].as_object()).into_iter().flatten();
    let operation = match () {
        () if criteria("type_target").any(|(_, field)| !field.as_str().unwrap().contains(" = ")) => "type",
        () if questions.contains_key("click_target") => "click",
        () => "done",
    };
    let answer = |name: &String| {
        let choice = if name == "operation" { operation } else { criteria(name).next().unwrap().0 };
        let picked = json!({"type": "choice", "choice": choice, "confidence": confidence, "probabilities": {choice: 1.0}});
        (name.clone(), picked)
    };
    let answers: Map<_, _> = questions.keys().map(answer).collect();
    json!({"model": "jev-latest", "answers": answers, "usage": {"input_tokens": 100, "output_tokens": 1}})
}

fn with_decisions(chat: &ModelServer, decider: &Site) -> Agent {
    agent(chat, |config| {
        (config.goal.decisions.base_url, config.goal.decisions.api_key) =
            (Some(decider.origin()), Some(KEY.into()));
    })
}

#[test]
fn one_request_a_cycle_picks_the_step_and_each_fits_the_makers_own_schema() {
    let (site, chat) = (shop(), ModelServer::start(writer));
    let decider = Site::with(|request| Some(Response::json(decide(&request.json(), 0.9))));
    let agent = with_decisions(&chat, &decider);
    let result = browse(&agent, "Order kettle", &site.url("/"));
    assert_ended(&result, "done");
    assert_eq!((orders(&site, "kettle"), result["steps"].as_array().unwrap().len()), (1, 3));
    // The plan, the text and the answer; and three steps, then "done".
    assert_eq!((chat.prompts().len(), decider.requests().len(), &result["modelCalls"]), (3, 4, &json!(7)));

    let exchanges = decider.requests().into_iter().map(|request| {
        assert_eq!(request.header("Authorization"), Some(format!("Bearer {KEY}").as_str()));
        assert!(request.json()["state"]["browser"].as_str().unwrap().starts_with("<untrusted-"));
        json!({"path": request.path, "request": request.json(), "response": decide(&request.json(), 0.9)})
    });
    let file = agent.home().join("exchanges.json");
    std::fs::write(&file, exchanges.collect::<Value>().to_string()).unwrap();
    let checked = python("typesafe_check.py", false).stdin(File::open(file).unwrap()).output().unwrap();
    assert_eq!(checked.stdout, b"4\n", "{}", String::from_utf8_lossy(&checked.stderr));

    agent.approve_flow("order").unwrap();
    assert_eq!(browse(&agent, "Order teapot", &site.url("/"))["modelCalls"], 2);
    assert_eq!(orders(&site, "teapot"), 1);
}

#[test]
fn the_chat_model_takes_a_turn_that_the_decision_model_cannot() {
    let unoffered = json!({"answers": {
        "operation": {"choice": "click", "confidence": 1.0}, "click_target": {"choice": "e900", "confidence": 1.0},
    }});
    let unsure = Site::with(|request| Some(Response::json(decide(&request.json(), 0.3))));
    let wrong = Site::with(move |_| Some(Response::json(unoffered.clone())));
    let down = Site::with(|_| Some(Response::text(KEY).status(503).header("retry-after-ms", "1")));
    for (decider, is_warned_of) in [(unsure, false), (wrong, false), (down, true)] {
        let (site, chat) = (shop(), ModelServer::start(writer));
        let result = browse(&with_decisions(&chat, &decider), "Order kettle", &site.url("/"));
        assert_ended(&result, "done");
        assert_eq!((orders(&site, "kettle"), chat.prompts().len(), decider.requests().len()), (1, 4, 3));
        assert_eq!(
            (result["steps"][0]["tool"] == "fill_form", result["warnings"].is_array()),
            (true, is_warned_of)
        );
        assert!(!result.to_string().contains(KEY));
    }
}
