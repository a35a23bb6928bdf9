use serde_json::{Value, json};
use wellworn::Traces;
use wellworn_tests::{Agent, Response};

use super::{go, learn_list, shop};
use crate::commits::app::{App, PASSWORD, fill, order_page, press};

/// A reader of the run's page, which is also given as text.
fn open(app: &App, agent: &Agent, report: &Value) -> (Agent, String) {
    let page = agent.run_page(report["runId"].as_str().unwrap()).unwrap();
    app.page("/trace", &page);
    (Agent::at(&app.site.url("/trace")), page)
}

#[test]
fn the_page_of_a_failed_run_opens_at_the_cause_and_holds_no_secret() {
    let app = App::new(&order_page(
        "const answer = await post('/orders', JSON.stringify({item: item.value})); if (!answer.ok) { await answer.text(); console.error('order lost') }",
    ).replace("<input", "<input type=password"));
    app.route("/orders", |request| {
        Response::text(format!("ledger locked for {}", request.text())).status(500)
    });
    let agent = Agent::with(|config| _ = config.secrets.insert("pass".to_owned(), PASSWORD.into()));
    let mut order = press("Order");
    order["expect"] = json!([{"assert": "network", "method": "POST"}]);
    let banner = json!({"tool": "click", "params": {"target": {"text": "Got it"}}, "optional": true});
    let report = agent.ok(
        "run_script",
        json!({"script": {"steps": [go(&app), banner, fill("Item", "${SECRET:pass}"), order]}}),
    );

    let (reader, page) = open(&app, &agent, &report);
    let shown = || {
        reader.js("[...document.querySelectorAll('section')].find((it) => it.checkVisibility()).innerText")
    };
    for part in ["button \"Order\"", "/orders 500", "ledger locked for", "order lost"] {
        assert!(shown().as_str().unwrap().contains(part), "{part} is not in {}", shown());
    }
    assert_eq!(reader.js("document.querySelectorAll('.failed figure i').length"), 1);
    assert!(!page.contains(PASSWORD) && !page.contains("<script"));
    (0..2).for_each(|_| _ = reader.ok("press_key", json!({"key": "ArrowUp"})));
    assert!(shown().as_str().unwrap().to_lowercase().contains("step 1: skipped"), "{}", shown());
}

#[test]
fn a_trace_is_kept_on_failure_unless_the_host_says_otherwise() {
    let app = shop();
    let task = learn_list(&app);
    for (traces, item, has_pictures) in [
        (Traces::OnFailure, "mop", false),
        (Traces::OnFailure, "gone", true),
        (Traces::Always, "mop", true),
        (Traces::Never, "gone", false),
    ] {
        let agent = Agent::with(|config| {
            (config.home, config.policy.traces) = (Some(task.agent.home().to_owned()), traces)
        });
        let report = agent.ok("run_flow", json!({"name": "job", "args": {"items": [item]}}));
        let page = agent.run_page(report["runId"].as_str().unwrap()).unwrap();
        assert_eq!(page.contains("The page at step"), has_pictures, "{traces:?} {item}");
    }
    let count =
        |filter| task.agent.host().call("list_runs", filter).unwrap()["runs"].as_array().unwrap().len();
    assert_eq!(count(json!({"name": "job", "outcome": "halted", "since": "1h"})), 2);
    assert_eq!([count(json!({"name": "job", "limit": 3})), count(json!({"since": "2999-01-01"}))], [3, 0]);
}
