//! No guard goes quiet: not for a popup, and not when a link of the relay dies.

use std::sync::mpsc;

use parking_lot::Mutex;
use rustix::process::Signal;
use serde_json::{Value, json};
use wellworn::Code;
use wellworn_tests::{Agent, OwnChrome, Person, Response, Site, eventually, step};

use super::{chrome, click, writes};

const ORDER: &str =
    "<form method=post action=/orders><label>Item <input name=item></label><button>Order</button></form>";

pub fn learn_order(agent: &Agent, page: &str) {
    agent.ok("start_task", json!({"intent": "order", "url": page}));
    agent.batch([step("type", json!({"target": {"label": "Item"}, "text": "tea"})), click("Order")]);
    let finished = agent.ok("finish_task", json!({"success": true, "args": {"item": "tea"}}));
    assert_eq!(finished["flow"]["sideEffects"], "mutating", "{finished}");
    agent.approve_flow("order").unwrap();
}

pub fn order(agent: &Agent, item: &str) -> Value {
    agent.ok("run_flow", json!({"name": "order", "args": {"item": item}, "idempotencyKey": item}))
}

#[test]
fn a_form_that_is_sent_into_a_new_tab_is_recorded_checked_and_sent_once() {
    let (chrome, site) =
        (chrome(), Site::with(|it| (it.path == "/orders").then(|| Response::html("Thanks"))));
    let agent = chrome.agent();
    learn_order(&agent, &site.page(ORDER.replace("<form", "<form target=_blank")));
    let dry = agent.ok("run_flow", json!({"name": "order", "args": {"item": "jam"}, "dryRun": true}));
    assert_eq!(dry["wouldSend"][0]["method"], "POST", "{dry:#}");
    let report = order(&agent, "rice");
    assert_eq!(report["outcome"], "completed", "{report:#}");
    assert_eq!(writes(&site), ["/orders item=tea", "/orders item=rice"]);
}

#[test]
fn a_popup_reaches_no_origin_that_the_host_has_not_allowed() {
    let (chrome, site) = (chrome(), Site::start());
    let elsewhere = site.other_url("/hit");
    let agent = chrome.agent_with(|config| config.policy.allowed_origins = Some(vec![site.origin()]));
    agent.goto(&site.page(format!(
        "<a href={elsewhere} target=_blank rel=noreferrer>Link</a> <button onclick=\"window.open('{elsewhere}', '', 'popup')\">Window</button>
        <button onclick=\"window.open('').location = '{elsewhere}'\">Blank</button>"
    )));
    for opener in ["Link", "Window", "Blank"] {
        let _ = agent.call("click", json!({"target": {"text": opener}, "tab": "t1"}));
        assert_eq!(site.hits("/hit"), 0, "{opener}");
    }
    agent.fails("click", json!({"target": {"text": "Link"}, "tab": "t1"}), Code::NotAllowed);
}

#[test]
fn a_popup_that_no_rule_can_hold_is_warned_of_and_counts_as_a_write() {
    let (chrome, site) = (chrome(), Site::start());
    let agent = chrome.agent();
    // A sandboxed frame has no origin for a rule to name.
    let link = format!("<a href={} target=_blank>Out</a>", site.page("Away"));
    agent.goto(&site.page(format!(
        "<iframe sandbox='allow-popups allow-popups-to-escape-sandbox' srcdoc='{link}'></iframe>"
    )));
    let report = agent.ok("batch", json!({"steps": [click("Out")]}));
    assert!(wellworn::model_text(&report).contains("before it could be checked"), "{report:#}");
    assert_eq!(report["steps"][0]["effect"], "write");
}

#[test]
fn what_the_relay_cannot_guard_is_refused_or_warned_of() {
    let worker = "onmessage = () => fetch('/hit', {method: 'POST'})";
    let site =
        Site::with(move |it| (it.path == "/worker.js").then(|| Response::bytes("text/javascript", worker)));
    let chrome = chrome();
    let agent = chrome.agent();
    agent.goto(&site.page(
        "<a href=mailto:desk@example.test>Mail</a> <script>navigator.serviceWorker.register('/worker.js')</script>
        <button onclick='navigator.serviceWorker.ready.then((it) => it.active.postMessage(1))'>Send</button>",
    ));
    agent.js("navigator.serviceWorker.ready.then(() => true)");
    agent.fails("click", json!({"target": {"text": "Mail"}}), Code::NotAllowed);
    let report = agent.ok("batch", json!({"steps": [click("Send")]}));
    assert!(wellworn::model_text(&report).contains("gave work to its service worker"), "{report:#}");
    assert_eq!(report["steps"][0]["effect"], "write");
}

#[test]
fn the_persons_own_new_tabs_load_as_ever_and_stay_theirs() {
    let (chrome, site) = (chrome(), Site::start());
    let agent = chrome.agent();
    agent.goto(&site.page("Working"));
    let next = site.page("<h1>Arrived</h1>");
    let own = site.page(format!("<a href={next} target=_blank>Next</a>"));
    chrome.browser.open(&own);
    Person::at(&chrome.browser.socket, &own).click("Next");
    Person::at(&chrome.browser.socket, &next).sees("Arrived");
    assert_eq!(site.hits(next.strip_prefix(&site.origin()).unwrap()), 1);
    assert_eq!(agent.ok("list_tabs", json!({}))["tabs"].as_array().unwrap().len(), 1);
}

/// A shop that says when an order for "held" has come, and never answers that one.
pub fn holding_shop() -> (Site, String, mpsc::Receiver<()>) {
    let ((arrive, arrived), (keep, never)) = (mpsc::channel(), mpsc::channel::<()>());
    let never = Mutex::new((keep, never));
    let site = Site::with(move |request| {
        if request.text() == "item=held" && arrive.send(()).is_ok() {
            let _ = never.lock().1.recv();
        }
        (request.path == "/orders").then(|| Response::html("Thanks"))
    });
    let page = site.page(ORDER);
    (site, page, arrived)
}

/// `cut` is given the browser while a commit waits for its answer, and gives it back once the run has ended.
fn a_cut_in_mid_run(cut: impl FnOnce(OwnChrome, &mut dyn FnMut()) -> OwnChrome) {
    let (chrome, (site, page, arrived)) = (chrome(), holding_shop());
    let agent = chrome.agent();
    learn_order(&agent, &page);
    let mut report = Value::Null;
    let chrome = std::thread::scope(|scope| {
        let mut run = Some(scope.spawn(|| order(&agent, "held")));
        arrived.recv().unwrap();
        cut(chrome, &mut || report = run.take().unwrap().join().unwrap())
    });
    assert_eq!((&report["outcome"], &report["failure"]["code"]), (&json!("halted"), &json!("BROWSER_LOST")));
    assert!(report["failure"]["error"].as_str().unwrap().contains("A commit had left: POST"), "{report:#}");

    assert_eq!(order(&agent, "held")["outcome"], "halted");
    let resumed =
        agent.call("run_flow", json!({"name": "order", "args": {"item": "held"}, "resume": report["runId"]}));
    assert!(!resumed.is_ok_and(|it| it["outcome"] == "completed"));
    assert_eq!(order(&agent, "rice")["outcome"], "completed");
    assert_eq!(writes(&site), ["/orders item=tea", "/orders item=held", "/orders item=rice"]);
    drop(agent);
    eventually("the lost session's tab to close", || chrome.pages().is_empty().then_some(()));
}

#[test]
fn killing_chrome_gives_no_hang_and_no_second_commit() {
    a_cut_in_mid_run(|chrome, ended| chrome.restart(ended));
}

#[test]
fn killing_the_native_host_gives_no_hang_and_no_second_commit() {
    a_cut_in_mid_run(|chrome, ended| {
        chrome.native_host().signal(Signal::KILL);
        ended();
        chrome
    });
}

#[test]
fn killing_the_service_worker_gives_no_hang_and_no_second_commit() {
    a_cut_in_mid_run(|chrome, ended| {
        let mut tab = wellworn_tests::Devtools::target(&chrome.browser.socket, "about:blank");
        tab.ok("ServiceWorker.enable", json!({}));
        tab.ok("ServiceWorker.stopAllWorkers", json!({}));
        ended();
        chrome
    });
}
