//! A model's server that misbehaves.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::json;
use wellworn::{Cancel, Code};
use wellworn_tests::model::{KEY, ModelServer};
use wellworn_tests::shop::orders;
use wellworn_tests::{Response, Site};

use super::{agent, assert_ended, browse, done, shop, shopper};

fn refusal(status: u16, message: &str) -> Response {
    Response::json(json!({"error": {"message": message}})).status(status)
}

#[test]
fn passing_faults_and_broken_replies_never_repeat_the_order() {
    let model = ModelServer::raw(|prompt| {
        let reply = shopper(prompt).to_string();
        match prompt.n {
            0 => refusal(500, "oops"),
            // Whole as JSON, and yet the model had not finished.
            2 => prompt.completion(&reply, "length"),
            3 => prompt.completion(&reply[..reply.len() - 3], "stop"),
            5 => refusal(429, "slow down").header("retry-after-ms", "1"),
            6 => Response::bytes("application/json", r#"{"choices": [{"mess"#),
            _ => prompt.completion(&reply, "stop"),
        }
    });
    let site = shop();
    let result = browse(&agent(&model, |_| {}), "Order kettle", &site.url("/"));
    assert_ended(&result, "done");
    let prompts = model.prompts();
    assert!(prompts[3].says("cut off") && prompts[4].says("not one JSON object"));
    assert_eq!((orders(&site, "kettle"), prompts.len(), &result["modelCalls"]), (1, 8, &json!(5)));
}

#[test]
fn retry_after_is_waited_for() {
    let first = Mutex::new(None);
    let model =
        ModelServer::raw(move |prompt| match first.lock().get_or_insert_with(Instant::now).elapsed() {
            waited if waited < Duration::from_secs(2) => refusal(429, "slow down").header("Retry-After", "2"),
            _ => prompt.reply(&done("Yes.")),
        });
    let site = Site::start();
    assert_ended(&browse(&agent(&model, |_| {}), "Look", &site.page("Hi")), "done");
    assert_eq!(model.prompts().len(), 2);
}

#[test]
fn a_lasting_fault_ends_the_goal_with_its_cause_and_without_the_key() {
    let (site, elsewhere) = (Site::start(), Site::start());
    for (response, tries, cause) in [
        (refusal(503, "down").header("retry-after-ms", "1"), 3, r#"503: "down""#),
        (refusal(503, "down").header("x-should-retry", "false"), 1, "503"),
        (refusal(429, "quota").header("Retry-After", "3600"), 1, "a wait of 3600 s"),
        (refusal(401, &format!("Incorrect key {KEY}")), 1, "Check OPENAI_API_KEY"),
        (Response::redirect(elsewhere.url("/hit")).status(307), 1, "Check OPENAI_BASE_URL"),
    ] {
        let model = ModelServer::raw(move |_| response.clone());
        let result = browse(&agent(&model, |_| {}), "Look", &site.page("Hi"));
        assert_ended(&result, "model_error");
        assert_eq!(model.prompts().len(), tries, "{cause}");
        assert!(result["text"].as_str().unwrap().contains(cause), "{result:#}");
        assert!(result["answer"].is_string() && !result.to_string().contains(KEY));
    }
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_server_that_lacks_newer_parameters_is_asked_without_them() {
    let model = ModelServer::raw(|prompt| {
        match ["response_format", "max_completion_tokens"].iter().find(|name| !prompt.body[name].is_null()) {
            Some(name) => refusal(400, &format!("unknown parameter {name}")),
            None => prompt.reply(&done(prompt.body["max_tokens"].clone())),
        }
    });
    let site = Site::start();
    assert_eq!(browse(&agent(&model, |_| {}), "Look", &site.page("Hi"))["answer"], "4096");
}

/// It calls `on_hang`, and then does not answer the prompts that follow an order until the sender is dropped.
fn hanging(on_hang: impl Fn() + Send + Sync + 'static) -> (ModelServer, mpsc::Sender<()>) {
    let (release, released) = mpsc::channel();
    let released = Mutex::new(released);
    let model = ModelServer::start(move |prompt| {
        if prompt.says("Thanks") || prompt.says("Goal: Wait") {
            on_hang();
            let _ = released.lock().recv();
        }
        shopper(prompt)
    });
    (model, release)
}

#[test]
fn a_request_that_times_out_is_tried_three_times() {
    let (site, (model, _release)) = (shop(), hanging(|| {}));
    let agent = agent(&model, |config| config.goal.chat.timeout = Some(Duration::from_secs(1)));
    let result = browse(&agent, "Wait", &site.url("/"));
    assert_ended(&result, "model_error");
    assert!(result["warnings"][0].as_str().unwrap().contains("timeout"), "{result:#}");
    assert_eq!(model.prompts().len(), 3);
}

#[test]
fn the_calls_own_time_limit_ends_the_wait_for_a_model() {
    let model = ModelServer::raw(|_| refusal(429, "later").header("Retry-After", "100"));
    let (site, agent) = (shop(), agent(&model, |_| {}));
    // With a flow on offer the model is asked first, so no page has to load in time.
    wellworn_tests::shop::learn(&agent, &site);
    let result = agent.ok("browse", json!({"prompt": "order", "url": site.url("/"), "timeoutMs": 500}));
    assert_ended(&result, "timeout");
}

#[test]
fn cancelling_ends_the_wait_and_the_task() {
    let (site, cancel) = (shop(), Cancel::new());
    let switch = cancel.clone();
    let (model, _release) = hanging(move || switch.cancel());
    let agent = agent(&model, |_| {});
    cancel.run(|| {
        agent.fails("browse", json!({"prompt": "Order kettle", "url": site.url("/")}), Code::Cancelled)
    });
    assert_eq!((orders(&site, "kettle"), agent.read("h1").as_str()), (1, "Thanks"));
    agent.fails("finish_task", json!({"success": true}), Code::BadInput);
}
