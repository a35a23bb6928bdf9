//! The ways in which real providers' replies differ.

use serde_json::{Value, json};
use wellworn_tests::model::{KEY, ModelServer, Prompt};
use wellworn_tests::shop::orders;
use wellworn_tests::{Agent, Response, Site};

use super::{agent, assert_ended, browse, does, done, shop, shopper};

fn choice(message: Value, finish_reason: &str) -> Response {
    Response::json(json!({"choices": [{"message": message, "finish_reason": finish_reason}]}))
}

#[test]
fn content_is_read_from_a_list_and_after_a_lone_closing_tag() {
    let model = ModelServer::raw(|prompt| {
        let reply = shopper(prompt).to_string();
        let thought = json!({"type": "thinking", "thinking": [{"type": "text", "text": "{\"answer\": 1}"}]});
        match prompt.n % 2 {
            0 => choice(json!({"content": [thought, {"type": "text", "text": reply}]}), "stop"),
            _ => prompt.completion(&format!("I might say {{\"answer\": 1}}.\n</think>\n{reply}"), "stop"),
        }
    });
    let site = shop();
    assert_ended(&browse(&agent(&model, |_| {}), "Order kettle", &site.url("/")), "done");
    assert_eq!((orders(&site, "kettle"), model.prompts().len()), (1, 3));
}

#[test]
fn a_reply_that_asking_again_would_not_mend_ends_the_goal_at_once() {
    let error = json!({"code": 502, "message": "the provider is down"});
    for (response, cause) in [
        (
            choice(json!({"content": null, "refusal": "I cannot help."}), "stop"),
            "refused: \"I cannot help.\"",
        ),
        (choice(json!({"content": [{"type": "refusal", "refusal": "No."}]}), "stop"), "refused"),
        (choice(json!({"content": "{"}), "content_filter"), "content filter"),
        (Response::json(json!({"error": error})), "the provider is down"),
        (
            Response::json(json!({"choices": [{"error": error, "message": {"content": ""}}]})),
            "the provider is down",
        ),
        (choice(json!({"content": "", "reasoning": "Hm."}), "length"), "reasoning used up all 4096 tokens"),
        (choice(json!({"content": "<think>Hm."}), "length"), "reasoning used up"),
    ] {
        let (model, site) = (ModelServer::raw(move |_| response.clone()), Site::start());
        let result = browse(&agent(&model, |_| {}), "Look", &site.page("Hi"));
        assert_ended(&result, "model_error");
        assert!(model.prompts().len() == 1 && result["text"].as_str().unwrap().contains(cause), "{result:#}");
    }
}

#[test]
fn the_cap_reaches_a_server_that_heeds_only_the_older_name_or_refuses_it() {
    let site = Site::start();
    let ollama = ModelServer::start(|prompt| done(prompt.body["max_tokens"].clone()));
    let azure = ModelServer::raw(|prompt| match prompt.body["max_tokens"].is_null() {
        true => prompt.reply(&done(prompt.body["max_completion_tokens"].clone())),
        false => {
            let message = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.";
            Response::json(json!({"error": {"message": message}})).status(400)
        }
    });
    for model in [ollama, azure] {
        let agent = agent(&model, |config| config.goal.max_reply_tokens = 900);
        assert_eq!(browse(&agent, "Look", &site.page("Hi"))["answer"], "900");
    }
}

/// Speaks the Messages format, and refuses what Anthropic would.
fn anthropic(script: impl Fn(&Prompt) -> (Value, &'static str) + Send + Sync + 'static) -> (Site, Agent) {
    let server = Site::with(move |request| {
        let body = request.json();
        let is_right = request.path == "/v1/messages"
            && request.header("x-api-key") == Some(KEY)
            && request.header("anthropic-version").is_some()
            && body.as_object()?.keys().eq(["model", "max_tokens", "system", "messages"]);
        let text = body["messages"][0]["content"].as_array()?.last()?["text"].as_str()?.to_owned();
        let (reply, stop_reason) =
            script(&Prompt { n: 0, system: body["system"].as_str()?.into(), text, body });
        let content =
            json!([{"type": "thinking", "thinking": "{}"}, {"type": "text", "text": reply.to_string()}]);
        let usage = json!({"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 5});
        is_right
            .then(|| Response::json(json!({"content": content, "stop_reason": stop_reason, "usage": usage})))
    });
    let agent = Agent::with(|config| {
        config.goal.environment = false;
        let to = &mut config.goal.anthropic;
        (to.base_url, to.api_key, to.model) =
            (Some(server.origin()), Some(KEY.into()), Some("scripted".into()));
    });
    (server, agent)
}

#[test]
fn anthropics_api_places_an_order_is_shown_a_picture_and_can_refuse() {
    let (site, (_server, agent)) = (shop(), anthropic(|prompt| (shopper(prompt), "end_turn")));
    let result = browse(&agent, "Order kettle", &site.url("/"));
    assert_ended(&result, "done");
    assert_eq!((orders(&site, "kettle"), &result["tokens"]["input"]), (1, &json!(300)), "{result:#}");

    let (_server, agent) = anthropic(|prompt| match &prompt.body["messages"][0]["content"][0]["source"] {
        Value::Null => (does("screenshot", json!({})), "end_turn"),
        source => (done(format!("{} {}", source["type"], source["media_type"])), "end_turn"),
    });
    assert_eq!(browse(&agent, "Look", &site.url("/"))["answer"], r#""base64" "image/png""#);

    let (server, agent) = anthropic(|_| (json!("No."), "refusal"));
    assert_ended(&browse(&agent, "Look", &site.url("/")), "model_error");
    assert_eq!(server.requests().len(), 1);
}
