//! The task guide: the cheapest route, budgets, and gates.

use serde_json::{Value, json};
use wellworn::{Code, GateAnswer, model_text};
use wellworn_tests::{Agent, Launcher, Response, Site, shop, step};

const LOGIN: &str = "<form method=post action=/login><label>User <input name=user></label>
    <label>Password <input type=password name=pass></label><button>Log in</button></form>";

fn in_task(agent: &Agent, url: &str) {
    agent.ok("start_task", json!({"intent": "do it", "url": url}));
}

fn missing(text: &str) -> Value {
    json!({"target": {"text": text}, "timeoutMs": 600})
}

fn reason(agent: &Agent) -> Value {
    agent.gate().unwrap_or_default()["reason"].take()
}

#[test]
fn a_known_task_is_answered_with_its_flow_and_opens_no_page() {
    let (site, agent) = (shop::open(|_| ()), Agent::start());
    shop::learn(&agent, &site);
    let start = |intent: &str| agent.ok("start_task", json!({"intent": intent, "url": site.url("/")}));
    let visits = site.hits("/");
    let known = start("order");
    assert_eq!(
        (&known["route"], &known["flows"][0]["name"], site.hits("/")),
        (&json!("flow"), &json!("order"), visits)
    );
    agent.ok("run_flow", json!({"name": "order", "args": {"item": "kettle"}}));
    assert_eq!(agent.text("finish_task", json!({"success": true})), "done by flow order");
    assert_eq!((shop::orders(&site, "kettle"), site.hits("/")), (1, visits + 1));

    // An agent that goes its own way finds the page open.
    start("order");
    assert!(agent.text("scout", json!({})).contains(r#"textbox "Item""#));
    let other = start("cancel my subscription");
    assert_eq!(
        (&other["route"], &other["flows"], &other["fields"][0]["name"]),
        (&json!("scout"), &json!([]), &json!("Item"))
    );
}

#[test]
fn a_call_may_fail_twice_and_calls_four_times() {
    let (site, agent) = (Site::start(), Agent::start());
    in_task(&agent, &site.page("<button onclick=fetch('/hit')>Go</button>"));
    (0..2).for_each(|_| _ = agent.fails("click", missing("Absent"), Code::NotFound));
    assert!(agent.fails("click", missing("Absent"), Code::Gate).to_string().contains("nothing matches"));
    let gate = agent.gate().unwrap();
    assert_eq!(
        (&gate["reason"], &gate["choices"]),
        (&json!("same_call_failed"), &json!(["take", "iterate", "hold", "hand_back"]))
    );

    // With no answer it is hand back: the agent may look, and may not act or start afresh.
    agent.ok("scout", json!({}));
    agent.fails("click", json!({"selector": "button"}), Code::Gate);
    agent.fails("start_task", json!({"intent": "other words", "url": site.url("/")}), Code::Gate);
    assert_eq!(site.hits("/hit"), 0);

    agent.answer_gate(GateAnswer::Iterate).unwrap();
    ["a1", "b2", "c3", "Absent"]
        .into_iter()
        .for_each(|text| _ = agent.fails("click", missing(text), Code::NotFound));
    agent.fails("click", missing("e5"), Code::Gate);
    assert_eq!(reason(&agent), "calls_failed");

    let take = |tool: &str, params| agent.answer_gate(GateAnswer::Take { tool: tool.to_owned(), params });
    assert_eq!(take("click", json!({"taget": 1})).unwrap_err().code(), Code::BadInput);
    take("click", json!({"selector": "button"})).unwrap();
    assert_eq!((site.hits("/hit"), agent.gate()), (1, None));

    agent.fails("click", missing("f6"), Code::Gate);
    assert_eq!(agent.gate().unwrap()["choices"], json!(["hand_back"]));
    assert_eq!(agent.answer_gate(GateAnswer::Iterate).unwrap_err().code(), Code::NotAllowed);
    agent.answer_gate(GateAnswer::HandBack).unwrap();
    agent.fails("click", json!({"selector": "button"}), Code::Gate);
    agent.ok("finish_task", json!({"success": false}));
    // Outside a task there are no budgets.
    (0..3).for_each(|_| _ = agent.fails("click", missing("Absent"), Code::NotFound));
}

#[test]
fn batches_have_a_budget_of_their_own_and_a_hint() {
    let (site, agent) = (Site::start(), Agent::start());
    in_task(&agent, &site.page("<p>Empty"));
    let halt = |text: &str| agent.ok("batch", json!({"steps": [step("click", missing(text))]}));
    let hinted =
        ["a1", "b2", "a1", "c3", "d4", "e5"].map(|text| model_text(&halt(text)).contains("go singly"));
    assert_eq!((hinted, agent.gate()), ([false, false, true, false, false, false], None));
    let last = halt("f6");
    assert!(
        last["gate"]["reason"] == "batches_failed" && model_text(&last).contains("gate: too many batches"),
        "{last}"
    );
}

#[test]
fn a_failure_after_a_write_stops_the_task_and_a_hold_stops_its_writes() {
    let (site, agent) = (shop::open(|_| ()), Agent::start());
    in_task(&agent, &site.url("/"));
    let mut steps = shop::steps(&site, "kettle");
    steps.push(step("click", missing("Receipt")));
    let gate = agent.ok("batch", json!({"steps": steps}))["gate"].take();
    assert!(
        gate["reason"] == "failed_after_write" && gate["evidence"].to_string().contains("POST /order 302"),
        "{gate}"
    );
    agent.fails("batch", json!({"steps": steps}), Code::Gate);

    agent.answer_gate(GateAnswer::Hold).unwrap();
    let held = agent.ok("batch", json!({"steps": steps}));
    assert_eq!((&held["haltedAt"], &held["failure"]["code"]), (&json!(3), &json!("WRITE_BLOCKED")));
    assert_eq!(shop::orders(&site, "kettle"), 1);
}

#[test]
fn a_failed_flow_is_not_run_again_as_it_was() {
    let is_down = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false));
    let served = is_down.clone();
    let site = Site::with(move |request| {
        let status = if served.load(std::sync::atomic::Ordering::Relaxed) { 503 } else { 200 };
        (request.path == "/").then(|| Response::html("<h1>Rates</h1>").status(status))
    });
    let agent = Agent::start();
    in_task(&agent, &site.url("/"));
    agent.read("h1");
    agent.ok("finish_task", json!({"success": true}));
    is_down.store(true, std::sync::atomic::Ordering::Relaxed);
    in_task(&agent, &site.url("/"));
    assert_eq!(agent.ok("run_flow", json!({"name": "do-it"}))["outcome"], "halted");
    let visits = site.hits("/");
    agent.fails("run_flow", json!({"name": "do-it"}), Code::Gate);
    assert_eq!((reason(&agent), site.hits("/")), (json!("flow_failed"), visits));
}

#[test]
fn a_refused_sign_in_and_a_third_login_screen_each_stop_the_task() {
    let site = Site::with(|request| {
        let error = if request.method == "POST" { "<p class=error>Wrong password</p>" } else { "" };
        (request.path == "/login").then(|| Response::html(format!("{error}{LOGIN}")))
    });
    let agent = Agent::start();
    in_task(&agent, &site.url("/login"));
    agent.ok("fill_form", json!({"fields": [{"selector": "[name=user]", "value": "ash"}, {"selector": "[name=pass]", "value": "wrong-one"}]}));
    assert_eq!(agent.click("Log in")["gate"]["reason"], "login_failed");
    agent.fails("click", json!({"selector": "button"}), Code::Gate);
    agent.ok("finish_task", json!({"success": false}));

    in_task(&agent, &site.url("/login"));
    assert!(agent.goto(&site.url("/login"))["gate"].is_null());
    assert_eq!(agent.goto(&site.url("/login"))["gate"]["reason"], "login_screens");
}

#[test]
fn the_browser_may_be_lost_once() {
    let (site, launcher) = (Site::start(), Launcher::new(&[]));
    let (agent, url) =
        (Agent::with(|config| config.browser.executable = launcher.executable()), site.page("<p>Up"));
    in_task(&agent, &url);
    launcher.kill();
    agent.fails("scout", json!({}), Code::BrowserLost);
    assert!(agent.goto(&url)["gate"].is_null());
    launcher.kill();
    agent.fails("scout", json!({}), Code::Gate);
    assert_eq!(reason(&agent), "browser_lost");
}

#[test]
fn a_macro_is_the_route_when_no_flow_is_and_gets_two_tries() {
    let (site, agent) = (Site::start(), Agent::start());
    let code = "async (page) => { await page.getByText('Absent').click({timeout: 600}) }";
    agent.ok("save_macro", json!({"name": "count-parts", "description": "Count the parts", "origin": site.origin(), "code": code}));
    let started = agent.ok("start_task", json!({"intent": "count parts", "url": site.page("<p>None")}));
    assert_eq!(
        (&started["route"], &started["macros"][0]["name"]),
        (&json!("macro"), &json!("count-parts")),
        "{started}"
    );
    (0..2)
        .for_each(|_| assert_eq!(agent.ok("run_macro", json!({"name": "count-parts"}))["outcome"], "halted"));
    agent.fails("run_macro", json!({"name": "count-parts"}), Code::Gate);
    assert_eq!(reason(&agent), "macro_failed");
}

#[test]
fn a_scout_comes_with_what_earlier_visits_showed() {
    let (site, agent) = (shop::open(|_| ()), Agent::start());
    agent.batch(shop::steps(&site, "kettle"));
    let started = agent.ok("start_task", json!({"intent": "something new", "url": site.url("/")}));
    assert!(
        started["site"]["edges"].to_string().contains("/review") && model_text(&started).contains("/review"),
        "{started}"
    );
}

#[test]
fn a_flow_that_was_recorded_on_one_record_s_page_is_not_the_route_for_another() {
    let site =
        Site::with(|request| request.path.starts_with("/users/").then(|| Response::html("<h1>User</h1>")));
    let agent = Agent::start();
    let start =
        |path: &str| agent.ok("start_task", json!({"intent": "read the name", "url": site.url(path)}));
    start("/users/7");
    agent.read("h1");
    agent.ok("finish_task", json!({"success": true}));
    assert_eq!(
        ["/users/7", "/users/8", "/users/"].map(|path| start(path)["route"].take()),
        ["flow", "scout", "scout"]
    );
    assert!(model_text(&start("/users/8")).contains("/users/7, read-only"));
}
