//! What counts as a write, and how a read-only flow is kept from making one.

use std::net::TcpListener;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use wellworn::{Code, Config, Session};
use wellworn_tests::{Agent, Response, Site, step};

const GRAPHQL_QUERY: &str =
    "fetch('/hit', {method: 'POST', body: JSON.stringify({query: '{ orders { id } }'})})";

/// A page whose button runs whatever script the test has last put there.
struct Button {
    site: Site,
    script: Arc<Mutex<String>>,
}

impl Button {
    fn doing(script: &str) -> Self {
        let script = Arc::new(Mutex::new(script.to_owned()));
        let served = script.clone();
        let site = Site::with(move |request| {
            let page = format!(
                "<button>Go</button><p>Ready</p><script>document.querySelector('button').onclick = () => {{ {} }}</script>",
                served.lock()
            );
            (request.path == "/").then(|| Response::html(page).header("Cache-Control", "no-store"))
        });
        Self { site, script }
    }

    /// Gives the offer.
    fn learn(&self, agent: &Agent) -> Value {
        agent.ok("start_task", json!({"intent": "look", "url": self.site.url("/")}));
        agent.batch([
            step("click", json!({"selector": "button"})),
            step("get_text", json!({"selector": "p"})),
        ]);
        agent.ok("finish_task", json!({"success": true}))["flow"].take()
    }

    fn writes(&self) -> usize {
        self.site
            .requests()
            .iter()
            .filter(|request| !["GET", "OPTIONS"].contains(&request.method.as_str()))
            .count()
    }
}

/// The address of a server that takes one WebSocket and answers each message.
fn echo_socket() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("ws://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut socket = tungstenite::accept(listener.accept().unwrap().0).unwrap();
        while socket.read().and_then(|message| socket.send(message)).is_ok() {}
    });
    url
}

#[test]
fn side_effects_are_what_the_page_was_seen_to_send() {
    for (script, effects) in [
        ("fetch('/hit')", "read-only"),
        ("navigator.sendBeacon('/hit', 'seen')", "read-only"),
        (GRAPHQL_QUERY, "read-only"),
        (&GRAPHQL_QUERY.replace("'{ orders", "'mutation { orders"), "mutating"),
        ("fetch('/hit', {method: 'POST'})", "mutating"),
        ("fetch('/hit', {method: 'DELETE'})", "mutating"),
    ] {
        let offer = Button::doing(script).learn(&Agent::start());
        assert_eq!(
            (&offer["sideEffects"], &offer["runnable"]),
            (&json!(effects), &json!(effects == "read-only")),
            "{script}"
        );
    }
}

#[test]
fn an_autosave_a_socket_message_and_a_script_each_make_a_flow_pending() {
    let site = Site::start();
    let socket = format!(
        "<script>ws = new WebSocket('{}'); ws.onopen = () => document.write('<input oninput=ws.send(value)>')</script>",
        echo_socket()
    );
    let typing = step("type", json!({"selector": "input", "text": "draft"}));
    for (html, action) in [
        ("<input oninput=\"setTimeout(() => fetch('/hit', {method: 'PUT'}), 200)\">", &typing),
        (
            &socket
                .replace("document.write(", "document.body.insertAdjacentHTML('beforeend', ")
                .replace("<script>", "<body><script>"),
            &typing,
        ),
        ("<p>", &step("run_js", json!({"code": "1"}))),
    ] {
        let agent = Agent::start();
        agent.ok("start_task", json!({"intent": "note", "url": site.page(html)}));
        agent.batch([action.clone()]);
        assert_eq!(agent.ok("finish_task", json!({"success": true}))["flow"]["status"], "pending", "{html}");
    }
}

#[test]
fn a_read_only_flow_s_new_write_is_stopped_however_it_is_sent() {
    let (agent, page) = (Agent::start(), Button::doing(GRAPHQL_QUERY));
    page.learn(&agent);
    assert_eq!(
        (&agent.ok("run_flow", json!({"name": "look"}))["outcome"], page.writes()),
        (&json!("completed"), 2)
    );

    let post = format!("fetch('{}', {{method: 'POST', mode: 'no-cors'}})", page.site.url("/hit"));
    let form = |target| {
        format!(
            "const form = document.createElement('form'); Object.assign(form, {{method: 'post', action: '/hit', target: '{target}'}}); document.body.append(form); form.submit()"
        )
    };
    let frame = page.site.page(format!("<script>{post}</script>")).replace("127.0.0.1", "localhost");
    for script in [
        post.clone(),
        post.replace("mode:", "keepalive: true, mode:"),
        "const request = new XMLHttpRequest(); request.open('DELETE', '/hit'); request.send()".to_owned(),
        GRAPHQL_QUERY.replace("'{ orders", "'mutation { orders"),
        form(""),
        form("_blank"),
        format!("setTimeout(() => {post}, 300)"),
        format!("document.body.append(Object.assign(document.createElement('iframe'), {{src: '{frame}'}}))"),
    ] {
        *page.script.lock() = script.clone();
        let failure = agent.ok("run_flow", json!({"name": "look"}))["failure"].take();
        assert_eq!((&failure["code"], page.writes()), (&json!("WRITE_BLOCKED"), 2), "{script}");
        agent.approve_flow("look").unwrap();
    }

    // What comes after the run has ended cannot halt it, and is stopped all the same.
    let done = "catch(() => {}).then(() => document.body.append('Tried'))";
    for script in [
        format!("setTimeout(() => {post}.{done}, 1500)"),
        format!(
            "new Worker('data:text/javascript,' + encodeURIComponent(`{post}.catch(() => 0).then(() => postMessage(1))`)).onmessage = () => document.body.append('Tried')"
        ),
    ] {
        *page.script.lock() = script.clone();
        agent.ok("run_flow", json!({"name": "look"}));
        while !agent.read("body").contains("Tried") {}
        assert_eq!(page.writes(), 2, "{script}");
        agent.approve_flow("look").unwrap();
    }

    *page.script.lock() = post;
    agent.goto(&page.site.url("/"));
    agent.click("Go");
    assert_eq!(page.writes(), 3, "the agent's own next action is free");
}

#[test]
fn the_host_can_say_that_a_request_only_reads() {
    let page = Button::doing("fetch('/submit', {method: 'POST'})");
    let agent = Agent::with(|config| config.policy.read_requests = vec!["post /submit".to_owned()]);
    assert_eq!(page.learn(&agent)["runnable"], true);
    assert_eq!(
        (&agent.ok("run_flow", json!({"name": "look"}))["outcome"], page.writes()),
        (&json!("completed"), 2)
    );
    *page.script.lock() = "fetch('/submit', {method: 'DELETE'})".to_owned();
    assert_eq!(
        (&agent.ok("run_flow", json!({"name": "look"}))["outcome"], page.writes()),
        (&json!("halted"), 2)
    );

    let mut config = Config::default();
    config.policy.read_requests = vec!["/submit".to_owned()];
    assert_eq!(Session::new(config).unwrap_err().code(), Code::BadInput);
}

#[test]
fn a_write_that_trails_its_step_is_waited_for_and_not_stopped_by_the_next() {
    let publish =
        "setTimeout(() => fetch('/submit', {method: 'POST'}).then(() => document.body.append('Live')), 1400)";
    let (agent, page) =
        (Agent::start(), Button::doing(&format!("fetch('/hit', {{method: 'POST'}}); {publish}")));
    agent.ok("start_task", json!({"intent": "publish", "url": page.site.url("/")}));
    agent.click("Go");
    agent.ok("wait_for_selector", json!({"target": {"text": "Live"}}));
    agent.click("Ready");
    agent.ok("finish_task", json!({"success": true}));
    let mut flow: Value = agent.export_flow("publish").unwrap().parse().unwrap();
    flow["steps"].as_array_mut().unwrap().remove(2);
    agent.import_flow(&flow).unwrap();
    agent.approve_flow("publish").unwrap();
    assert_eq!(
        (&agent.ok("run_flow", json!({"name": "publish"}))["outcome"], page.site.hits("/submit")),
        (&json!("completed"), 2)
    );
}
