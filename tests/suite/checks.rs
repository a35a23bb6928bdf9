//! `pre` and `expect`.

use serde_json::{Value, json};
use wellworn_tests::{Agent, Response, Site, step};

/// A checkout that says "Success" whatever its server answered.
fn checkout() -> (Site, Agent) {
    let site = Site::with(|request| match request.path.as_str() {
        "/declined" => Some(Response::json(json!({})).status(402)),
        "/soft" => Some(Response::json(json!({"order": {"ok": false, "error": "no stock"}}))),
        "/paid" => Some(Response::json(json!({"order": {"ok": true, "total": 12, "error": null}}))),
        "/form" => Some(Response::redirect("/thanks?order=7&by=a+b#top")),
        "/thanks" => Some(Response::html("<h1>Thank   you</h1><li>a<li>b<li hidden>c")),
        _ => None,
    });
    let agent = Agent::at(&site.page(
        "<p id=out></p> <form method=post action=/form><button>Submit</button></form> <button id=declined>1</button>
        <button id=soft>2</button> <button id=paid>3</button> <button id=late onclick=\"setTimeout(() => out.textContent = 'Late', 1500)\">4</button>
        <script>for (const button of [declined, soft, paid]) button.onclick = () =>
            fetch(button.id, {method: 'POST'}).then((answer) => answer.json()).then(() => (out.textContent = 'Success'))</script>",
    ));
    (site, agent)
}

fn click_expecting(agent: &Agent, selector: &str, expect: Value) -> Value {
    let click =
        json!({"tool": "click", "params": {"selector": selector, "timeoutMs": 3000}, "expect": expect});
    agent.ok("batch", json!({"steps": [click]}))
}

#[test]
fn success_over_a_refusal_halts() {
    let (site, agent) = checkout();
    let paid = json!([
        {"assert": "text", "selector": "#out", "equals": "Success"},
        {"assert": "network", "method": "POST", "status": 200, "body": {"pointer": "/order/ok", "equals": true}},
    ]);
    for (button, key, actual) in [("#declined", "status", json!(402)), ("#soft", "body", json!(false))] {
        let failure = click_expecting(&agent, button, paid.clone())["failure"].take();
        assert_eq!(
            (&failure["code"], &failure["recovery"]),
            (&json!("ASSERTION_FAILED"), &json!("verify_first"))
        );
        assert_eq!(failure["failedAssertion"]["actual"][0][key], actual);
    }
    assert_eq!(click_expecting(&agent, "#paid", paid)["outcome"], "completed");
    assert_eq!(["/declined", "/soft", "/paid"].map(|path| site.hits(path)), [1; 3]);
}

#[test]
fn each_layer_passes_on_what_is_so_and_fails_on_what_is_not() {
    let (site, agent) = checkout();
    let cases = json!([
        [{"assert": "network", "method": "post", "url": "**/form", "status": 302}, {"assert": "network", "url": "**/form", "status": 200}],
        [{"assert": "network", "url": "/thanks", "resourceTypes": ["document"], "body": {"contains": "Thank"}}, {"assert": "network", "resourceTypes": ["xhr"], "settleMs": 0}],
        [{"assert": "url", "path": "thank", "hash": "#top"}, {"assert": "url", "pathEquals": "/thank"}],
        [{"assert": "url", "query": {"order": 7, "by": "a b"}}, {"assert": "url", "query": "order=8"}],
        [{"assert": "url", "equals": site.url("/thanks?order=7&by=a+b#top")}, {"assert": "url", "contains": "cart"}],
        [{"assert": "selector", "selector": "[hidden]", "state": "present"}, {"assert": "selector", "selector": "[hidden]", "state": "visible"}],
        [{"assert": "selector", "target": {"text": "Submit"}, "state": "absent"}, {"assert": "selector", "selector": "h1", "state": "absent"}],
        [{"assert": "text", "selector": "h1", "equals": "Thank you", "matches": "^Th"}, {"assert": "text", "contains": "Sorry"}],
        [{"assert": "count", "selector": "li", "equals": 2, "min": 1}, {"assert": "count", "selector": "li", "max": 1}],
    ]);
    let expect = cases.as_array().unwrap().iter().flat_map(|pair| {
        let mut warning = pair[1].clone();
        warning["onFail"] = "warn".into();
        [pair[0].clone(), warning]
    });
    let report = click_expecting(&agent, "form button", expect.collect());
    assert_eq!(report["outcome"], "completed_with_warnings", "{}", report["text"]);
    let dispositions = report["assertions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|verdict| verdict["disposition"].as_str().unwrap());
    assert_eq!(Vec::from_iter(dispositions), ["pass", "warn"].repeat(9), "{}", report["text"]);
}

#[test]
fn a_network_check_sees_only_its_own_step() {
    let (_site, agent) = checkout();
    agent.ok("click", json!({"selector": "#paid"}));
    let report =
        click_expecting(&agent, "#soft", json!([{"assert": "network", "url": "/paid", "settleMs": 100}]));
    assert_eq!(report["outcome"], "halted");
}

#[test]
fn a_guard_that_fails_keeps_the_step_from_running() {
    let (site, agent) = checkout();
    let mut pay = step("click", json!({"selector": "#paid", "timeoutMs": 700}));
    pay["pre"] = json!([{"assert": "url", "path": "/basket"}]);
    let failure = agent.ok("batch", json!({"steps": [pay]}))["failure"].take();
    assert_eq!(
        (&failure["failedAssertion"]["phase"], &failure["recovery"], site.hits("/paid")),
        (&json!("pre"), &json!("resume"), 0)
    );
}

#[test]
fn a_check_waits_and_a_retry_never_repeats_the_step() {
    let (site, agent) = checkout();
    assert_eq!(
        click_expecting(&agent, "#late", json!([{"assert": "text", "selector": "#out", "equals": "Late"}]))["outcome"],
        "completed"
    );
    let retried = json!([{"assert": "text", "selector": "#out", "equals": "Never", "onFail": {"retry": {"max": 3, "delayMs": 20}}}]);
    assert_eq!(
        (&click_expecting(&agent, "#paid", retried)["outcome"], site.hits("/paid")),
        (&json!("halted"), 1)
    );
}

#[test]
fn hidden_or_negated_words_pass_no_check() {
    let site = Site::start();
    let agent = Agent::at(
        &site
            .page("<p id=done hidden>Order placed</p><p>Not saved</p><button onclick=confirm()>Pay</button>"),
    );
    for check in [
        json!({"assert": "text", "selector": "#done", "contains": "placed"}),
        json!({"assert": "selector", "target": {"text": "Saved"}}),
    ] {
        let look = json!({"tool": "get_url", "params": {"timeoutMs": 700}, "expect": [check]});
        assert_eq!(agent.ok("batch", json!({"steps": [look]}))["failure"]["code"], "ASSERTION_FAILED");
    }
    assert_eq!(
        click_expecting(&agent, "button", json!([]))["outcome"],
        "completed_with_warnings",
        "the confirm is unanswered"
    );
}

#[test]
fn a_steps_checks_hold_of_one_document() {
    let site = Site::start();
    let next = site.page("<h1>Next</h1>");
    let agent = Agent::at(&site.page(format!(
        "<h1>First</h1><button onclick=\"setTimeout(() => location = '{next}', 1500)\">Go</button>"
    )));
    let mut click = step("click", json!({"selector": "button"}));
    click["expect"] =
        json!([{"assert": "text", "selector": "h1", "equals": "First"}, {"assert": "url", "equals": next}]);
    assert_eq!(agent.ok("batch", json!({"steps": [click]}))["failure"]["failedAssertion"]["actual"], "Next");
}
