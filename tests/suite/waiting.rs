//! The `wait_for_` tools. Pages take longer here than a step settles for, so that the wait has work to do.

use std::thread;
use std::time::Duration;

use serde_json::json;
use wellworn::Code;
use wellworn_tests::{Agent, Site, step};

const AMPLE: Duration = Duration::from_secs(30);

/// A page that runs `code` a good while after its button is clicked.
fn later(site: &Site, code: &str) -> String {
    site.page(format!(
        "<p id=busy>Busy</p><button onclick=\"setTimeout(() => {{ {code} }}, 1500)\">Go</button>"
    ))
}

#[test]
fn an_element_is_awaited_across_a_navigation() {
    let site = Site::start();
    let next = site.page("<h1>Done</h1><p id=shut hidden>").replace("127.0.0.1", "localhost");
    let agent = Agent::at(&later(&site, &format!("location = '{next}'")));
    agent.click("Go");
    agent.ok("wait_for_selector", json!({"target": {"text": "Done"}}));
    assert_eq!(agent.text("get_url", json!({})), next);
    agent.ok("wait_for_selector", json!({"selector": "#shut", "state": "attached"}));
    let error =
        agent.fails("wait_for_selector", json!({"selector": "#shut", "timeoutMs": 1000}), Code::Timeout);
    assert!(error.to_string().contains("it matches 1 element, with 0 on show"), "{error}");
    agent.fails("wait_for_selector", json!({"selector": "p["}), Code::BadInput);
}

#[test]
fn an_element_is_awaited_until_it_hides_or_goes() {
    let site = Site::start();
    let agent = Agent::at(&later(&site, "busy.hidden ? busy.remove() : busy.hidden = true"));
    for (state, left) in [("hidden", json!([true])), ("detached", json!([]))] {
        agent.click("Go");
        agent.ok("wait_for_selector", json!({"selector": "#busy", "state": state}));
        assert_eq!(agent.js("[...document.querySelectorAll('#busy')].map((it) => it.hidden)"), left);
    }
}

#[test]
fn a_response_counts_from_the_last_action_on() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<button onclick=\"fetch('/submit', {method: 'POST'}); setTimeout(() => fetch('/absent'), 1500)\">Go</button>
        <button>Idle</button>",
    ));
    agent.batch([
        step("click", json!({"target": {"text": "Go"}})),
        step("get_text", json!({})),
        step("wait_for_response", json!({"url": "/submit", "method": "post", "status": 200})),
    ]);
    assert_eq!(agent.text("wait_for_response", json!({"url": "**/absent"})), "GET /absent 404");
    let error = agent.fails(
        "wait_for_response",
        json!({"url": "/submit", "status": 500, "timeoutMs": 200}),
        Code::Timeout,
    );
    assert!(error.to_string().contains("POST /submit 200"), "{error}");
    agent.click("Idle");
    agent.fails("wait_for_response", json!({"url": "/submit", "timeoutMs": 200}), Code::Timeout);
}

#[test]
fn the_network_is_idle_only_after_a_chain_of_requests() {
    let (site, agent) = (Site::start(), Agent::start());
    let url = site.page("<script>fetch('/slow?ms=1500').then(() => fetch('/hit'))</script>");
    agent.ok("navigate", json!({"url": url, "waitUntil": "domcontentloaded"}));
    agent.ok("wait_for_network_idle", json!({"idleMs": 1000}));
    assert_eq!(site.hits("/hit"), 1);
    agent.fails("wait_for_network_idle", json!({"idleMs": 60_000}), Code::BadInput);
}

#[test]
fn a_function_is_awaited_across_a_navigation_and_counts_as_a_write() {
    let site = Site::start();
    let agent = Agent::at(&later(&site, &format!("location = '{}'", site.page("<h1>7</h1>"))));
    agent.click("Go");
    let code = "Number(document.querySelector('h1').textContent)";
    assert_eq!(agent.ok("wait_for_function", json!({"code": code}))["value"], 7);
    assert_eq!(
        agent.batch([step("wait_for_function", json!({"code": code}))])["steps"][0]["effect"],
        "write"
    );
    agent.fails("wait_for_function", json!({"code": "NaN", "timeoutMs": 300}), Code::Timeout);
    agent.fails("wait_for_function", json!({"code": "1 +* 2"}), Code::ScriptError);
    Agent::with(|config| config.policy.run_js = false).fails(
        "wait_for_function",
        json!({"code": "1"}),
        Code::NotAllowed,
    );
}

#[test]
fn the_host_ends_the_wait_that_is_on_and_no_other() {
    let agent = Agent::at("about:blank");
    assert!(!agent.proceed());
    agent.fails("wait_for_human", json!({"timeoutMs": 200}), Code::Timeout);
    assert!(agent.human_wait(Duration::ZERO).is_none());
    thread::scope(|scope| {
        let waits = [json!({"reason": "Sign in"}), json!({"reason": "Pay", "marker": {"text": "Paid"}})];
        let run = scope.spawn(|| agent.batch(waits.map(|params| step("wait_for_human", params))));
        let first = agent.human_wait(AMPLE).unwrap();
        assert_eq!(first.reason(), Some("Sign in"));
        assert!(agent.proceed());
        let second = agent.human_wait(AMPLE).unwrap();
        assert!(!first.proceed());
        assert_eq!((second.reason(), second.is_on()), (Some("Pay"), true));
        assert!(second.proceed());
        run.join().unwrap();
    });
}

#[test]
fn a_marker_ends_a_wait_for_a_person() {
    let site = Site::start();
    let next = site.page("<h1>Welcome</h1>");
    let agent = Agent::at(&later(&site, &format!("location = '{next}'")));
    agent.click("Go");
    let said = agent.text("wait_for_human", json!({"marker": {"text": "Welcome"}, "timeoutMs": 30_000}));
    assert!(said.starts_with("the marker is showing"), "{said}");
    assert_eq!(agent.read("h1"), "Welcome");
    assert!(!agent.proceed());
}

/// The picture is held until the click, or else for a moment.
fn clicked_before_load(script: &str) -> bool {
    let (click, clicked) = std::sync::mpsc::channel();
    let clicked = parking_lot::Mutex::new(clicked);
    let patience = std::time::Duration::from_millis(if script.is_empty() { 60_000 } else { 600 });
    let site = Site::with(move |request| {
        match request.path.as_str() {
            "/hit" => _ = click.send(()),
            "/held.png" => _ = clicked.lock().recv_timeout(patience),
            _ => {}
        }
        None
    });
    let url = site.page(format!(
        "<img src=/held.png><button id=buy>Buy</button><script>
        const bind = () => (buy.onclick = () => fetch('/hit?state=' + document.readyState)); {}</script>",
        if script.is_empty() { "bind()" } else { script }
    ));
    let report = Agent::start()
        .batch([step("navigate", json!({"url": url})), step("click", json!({"target": {"text": "Buy"}}))]);
    assert!(report["warnings"].as_array().is_none_or(Vec::is_empty), "{report:#}");
    let hit = site.requests().into_iter().find(|request| request.path == "/hit").expect(script);
    hit.param("state").unwrap() != "complete"
}

#[test]
fn an_action_waits_for_load_only_on_a_page_that_listens_for_it() {
    assert!(clicked_before_load(""));
    for script in [
        "onload = bind",
        "addEventListener('load', () => setTimeout(bind, 50))",
        "document.addEventListener('readystatechange', () => document.readyState === 'complete' && bind())",
        "setTimeout(() => document.readyState === 'complete' ? bind() : addEventListener('load', bind), 100)",
    ] {
        assert!(!clicked_before_load(script), "{script}");
    }
}
