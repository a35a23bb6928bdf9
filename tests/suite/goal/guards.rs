//! What stops a goal that is getting nowhere.

use serde_json::{Value, json};
use wellworn::Code;
use wellworn_tests::model::{ModelServer, Prompt};
use wellworn_tests::{Response, Site, step};

use super::{agent, assert_ended, browse, does, done};

const COUNTER: &str = "<button onclick='this.textContent = ++n'>0</button><script>n = 0</script>";
const REPLAN: &str = r#"must have a new "plan""#;

/// Even when told to stop, it claims success.
fn stubborn(script: impl Fn(&Prompt) -> Value + Send + Sync + 'static) -> ModelServer {
    ModelServer::start(
        move |prompt| if prompt.says("You must stop") { done("So far.") } else { script(prompt) },
    )
}

fn which_say(model: &ModelServer, words: &str) -> Vec<usize> {
    model.prompts().iter().filter(|prompt| prompt.says(words)).map(|prompt| prompt.n).collect()
}

#[test]
fn the_cap_on_steps_stops_before_a_batch_that_would_pass_it() {
    let model = stubborn(|prompt| json!({"steps": [prompt.click("button"), prompt.click("button")]}));
    let (site, agent) = (Site::start(), agent(&model, |config| config.goal.max_steps = 5));
    let result = browse(&agent, "Count for ever", &site.page(COUNTER));
    assert_ended(&result, "max_steps");
    assert_eq!((agent.read("button").as_str(), &result["answer"]), ("4", &json!("So far.")));
    assert!(result["flow"].is_null());
}

#[test]
fn the_cap_on_tokens_holds_and_leaves_room_to_answer() {
    let model = stubborn(|prompt| json!({"steps": [prompt.click("button")]}));
    let site = Site::start();
    let result = browse(&agent(&model, |config| config.goal.max_tokens = 9000), "Count", &site.page(COUNTER));
    assert_ended(&result, "max_tokens");
    assert_eq!(result["answer"], "So far.");
    assert!((4500..=9000).contains(&result["tokens"]["total"].as_u64().unwrap()), "{result:#}");

    let result = browse(&agent(&model, |config| config.goal.max_tokens = 10), "Count", &site.page(COUNTER));
    assert_ended(&result, "max_tokens");
    assert_eq!(result["modelCalls"], 0);
    assert!(result["answer"].as_str().unwrap().contains("cap on tokens"));
}

#[test]
fn a_stalled_page_withdraws_scrolling_and_forces_a_new_plan_and_then_stops() {
    let model = stubborn(|prompt| match prompt.n {
        0..=2 => does("scroll", json!({"dy": 100})),
        _ => does("reload", json!({})),
    });
    let site = Site::start();
    let result =
        browse(&agent(&model, |_| {}), "Find the end", &site.page("<h1 style=height:9000px>Tall</h1>"));
    assert_ended(&result, "stalled");
    let tools: Vec<_> = result["steps"].as_array().unwrap().iter().map(|step| &step["tool"]).collect();
    assert_eq!(tools, ["scroll", "scroll", "reload", "reload"]);
    assert_eq!(which_say(&model, REPLAN), [2]);
    assert_eq!(which_say(&model, "Scrolling is withdrawn"), [2, 3, 4]);
    assert_eq!(result["answer"], "So far.");
}

#[test]
fn scrolling_that_loads_more_is_no_stall() {
    let model = stubborn(|prompt| match prompt.says("Item 6") {
        true => done("Six."),
        false => does("scroll", json!({"dy": 100})),
    });
    let site = Site::start();
    let feed = "<body style=height:9000px><script>onscroll = () => document.body.append(` Item ${scrollY / 100}`)</script>";
    assert_ended(&browse(&agent(&model, |_| {}), "Read the feed", &site.page(feed)), "done");
}

#[test]
fn two_failures_in_a_row_force_a_new_plan_and_four_stop() {
    let model = stubborn(|prompt| {
        let missing = step("click", json!({"target": format!("e{}", 900 + prompt.n)}));
        match prompt.n {
            // It would work, but it comes without the plan that was asked for.
            2 => json!({"steps": [prompt.click("button")]}),
            _ => json!({"plan": [format!("try {}", prompt.n)], "steps": [missing]}),
        }
    });
    let (site, agent) = (Site::start(), agent(&model, |_| {}));
    let result = browse(&agent, "Press it", &site.page(COUNTER));
    assert_ended(&result, "failures");
    assert_eq!((which_say(&model, REPLAN), which_say(&model, "You must stop")), (vec![2, 3], vec![4]));
    assert_eq!((agent.read("button").as_str(), &result["plan"]), ("0", &json!(["try 3"])));
}

#[test]
fn a_success_starts_the_count_of_failures_again() {
    let model = stubborn(|prompt| match prompt.n {
        8 => done("Four."),
        n if n % 2 == 0 => does("no_such_tool", json!({})),
        _ => json!({"steps": [prompt.click("button")]}),
    });
    let site = Site::start();
    assert_ended(&browse(&agent(&model, |_| {}), "Press it", &site.page(COUNTER)), "done");
    assert!(which_say(&model, REPLAN).is_empty());
}

#[test]
fn a_model_that_only_plans_is_stopped() {
    let (site, model) = (Site::start(), stubborn(|_| json!({"plan": ["think"]})));
    assert_ended(&browse(&agent(&model, |_| {}), "Press it", &site.page(COUNTER)), "stalled");
}

#[test]
fn a_write_that_left_the_page_as_it_was_is_not_sent_again() {
    let (site, model) = (Site::start(), stubborn(|_| does("click", json!({"selector": "button"}))));
    let page = site.page("<button onclick=\"fetch('/submit', {method: 'POST'})\">Pay</button>");
    assert_ended(&browse(&agent(&model, |_| {}), "Pay", &page), "failures");
    assert_eq!(site.hits("/submit"), 1);
}

#[test]
fn a_gate_ends_the_goal_and_a_goal_cannot_get_round_one() {
    let site = Site::with(|request| (request.path == "/pay").then(|| Response::html("<h1>Paid</h1>")));
    let page = site.page("<form method=post action=/pay><button>Pay</button></form>");
    let steps = [step("click", json!({"selector": "button"})), step("click", json!({"target": "e900"}))];
    let reply = json!({"steps": steps});
    let model = stubborn(move |_| reply.clone());
    let agent = agent(&model, |_| {});
    let result = browse(&agent, "Pay", &page);
    assert_ended(&result, "gate");
    assert_eq!((&result["gate"]["reason"], site.hits("/pay")), (&json!("failed_after_write"), 1));

    agent.ok("start_task", json!({"intent": "pay", "url": page}));
    agent.ok("batch", json!({"steps": steps}));
    agent.fails("browse", json!({"prompt": "Pay", "url": page}), Code::Gate);
    assert_eq!((site.hits("/pay"), model.prompts().len()), (2, 2));
}
