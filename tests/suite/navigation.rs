//! Going to pages, through history, and past dialogs.

use serde_json::json;
use wellworn::Code;
use wellworn_tests::{Agent, Response, Site, step};

#[test]
fn history_goes_back_and_forward_through_documents_and_fragments() {
    let site = Site::start();
    let (first, second) = (site.page("<h1>First"), site.page("<h1>Second</h1><a href=#part>Part</a>"));
    let agent = Agent::at(&first);
    agent.fails("go_back", json!({}), Code::NotFound);
    agent.goto(&second);
    agent.click("Part");
    assert_eq!(agent.ok("go_back", json!({}))["url"], second);
    assert_eq!(agent.ok("go_back", json!({}))["url"], first);
    assert_eq!(agent.read("h1"), "First");
    assert_eq!(agent.ok("go_forward", json!({"waitUntil": "load"}))["url"], second);
    let loads = site.hits("/page-1.html");
    agent.ok("reload", json!({}));
    assert_eq!((agent.read("h1").as_str(), site.hits("/page-1.html")), ("Second", loads + 1));
}

#[test]
fn the_answer_to_a_form_is_never_asked_for_again() {
    let site = Site::with(|request| {
        (request.path == "/order")
            .then(|| Response::html("<h1>Thanks</h1><a href=/hit>On</a>").header("Cache-Control", "no-store"))
    });
    let agent = Agent::at(&site.page("<form method=post action=/order><button>Order</button></form>"));
    agent.click("Order");
    agent.fails("reload", json!({}), Code::NotAllowed);
    agent.click("On");
    let _ = agent.call("go_back", json!({}));
    let _ = agent.call("reload", json!({}));
    assert_eq!(site.hits("/order"), 1);
}

#[test]
fn wait_until_decides_how_far_a_page_gets() {
    let site = Site::start();
    let url = site.page("<img src=/slow?ms=3500><script>onload = () => fetch('/slow?ms=300').then(() => window.idle = true)</script>");
    let agent = Agent::start();
    let state_after = |until| {
        agent.ok("navigate", json!({"url": url, "waitUntil": until}));
        agent.ok("run_js", json!({"code": "[document.readyState, !!window.idle]"}))["value"].take()
    };
    assert_eq!(state_after("domcontentloaded"), json!(["interactive", false]));
    assert_eq!(state_after("load")[0], "complete");
    assert_eq!(state_after("networkidle"), json!(["complete", true]));
}

#[test]
fn a_page_that_does_not_load_is_an_error_and_the_tab_goes_on() {
    let site = Site::with(|request| match request.path.as_str() {
        "/loop" => Some(Response::redirect("/loop")),
        "/empty" => Some(Response::text("").status(204)),
        _ => None,
    });
    let agent = Agent::start();
    assert!(
        agent
            .fails("navigate", json!({"url": site.url("/loop")}), Code::NavigationFailed)
            .to_string()
            .contains("TOO_MANY_REDIRECTS")
    );
    agent.fails("navigate", json!({"url": site.url("/slow?ms=60000"), "timeoutMs": 500}), Code::Timeout);
    assert!(agent.text("navigate", json!({"url": site.url("/nowhere")})).starts_with("GET /nowhere 404"));
    agent.goto(&site.page("<a href=/empty>Empty</a> <a href='mailto:desk@example.test'>Mail</a> <a href='javascript:void(0)'>Void</a>"));
    for link in ["Empty", "Mail", "Void"] {
        assert_eq!(agent.click(link)["text"], "ok");
    }
}

const DIALOGS: &str = "<button onclick=\"alert('Hello'); out.textContent = 'greeted'\">Greet</button>
    <button onclick=\"if (confirm('Sure?')) fetch('/hit', {method: 'POST'})\">Delete</button>
    <button onclick=\"out.textContent = prompt('Name?', 'offered')\">Rename</button>
    <button onclick=\"onbeforeunload = (event) => event.preventDefault()\">Guard</button> <p id=out>none";

#[test]
fn alerts_and_leave_prompts_are_accepted_unasked() {
    let site = Site::start();
    let agent = Agent::at(&site.page(DIALOGS));
    assert_eq!(agent.click("Greet")["text"], r#"alert "Hello" accepted"#);
    assert_eq!(agent.read("#out"), "greeted");
    agent.click("Guard");
    assert_eq!(agent.goto(&site.page("<h1>Away"))["dialogs"][0]["type"], "beforeunload");
    assert_eq!(agent.read("h1"), "Away");
}

#[test]
fn a_confirm_is_reported_at_once_and_answered_by_the_next_call() {
    let site = Site::start();
    let agent = Agent::at(&site.page(DIALOGS));
    assert_eq!(agent.click("Delete")["dialogs"], json!([{"type": "confirm", "message": "Sure?"}]));
    for (tool, params) in [
        ("scout", json!({})),
        ("click", json!({"target": {"text": "Greet"}})),
        ("navigate", json!({"url": site.url("/")})),
    ] {
        assert!(agent.fails(tool, params, Code::DialogOpen).to_string().contains("dialog{accept}"));
    }
    agent.ok("dialog", json!({"accept": false}));
    assert_eq!(site.hits("/hit"), 0);

    let report = agent.batch([
        step("click", json!({"target": {"text": "Delete"}})),
        step("dialog", json!({"accept": true})),
    ]);
    assert_eq!((site.hits("/hit"), &report["steps"][1]["effect"]), (1, &json!("write")));
}

#[test]
fn an_armed_answer_serves_the_next_dialog_only() {
    let site = Site::start();
    let agent = Agent::at(&site.page(DIALOGS));
    agent.ok("dialog", json!({"accept": true, "promptText": "Zoë"}));
    agent.click("Greet");
    agent.click("Rename");
    assert_eq!(agent.read("#out"), "Zoë");
    assert!(agent.click("Rename")["dialogs"][0]["accepted"].is_null());
    agent.ok("dialog", json!({"accept": true}));
    assert_eq!(agent.read("#out"), "offered");
}

#[test]
fn with_auto_dialog_off_every_dialog_waits() {
    let site = Site::start();
    let agent = Agent::with(|config| config.page.auto_dialog = false);
    let (here, away) = (site.page(DIALOGS), site.page("<h1>Away"));
    agent.goto(&here);
    assert!(agent.click("Greet")["dialogs"][0]["accepted"].is_null());
    agent.ok("dialog", json!({"accept": true}));
    agent.click("Guard");
    for (accept, url) in [(false, &here), (true, &away)] {
        assert_eq!(agent.goto(&away)["dialogs"][0]["type"], "beforeunload");
        agent.ok("dialog", json!({"accept": accept}));
        assert_eq!(agent.js("location.href"), **url);
    }
}
