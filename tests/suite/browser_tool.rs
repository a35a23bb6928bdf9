//! The single `browser` tool: each action does what the tool that it stands for would, and no more.

use serde_json::{Value, json};
use wellworn::{Code, GateAnswer, Secret};
use wellworn_tests::{Agent, Response, Site, shop, step};

#[track_caller]
fn say(agent: &Agent, call: Value) -> String {
    agent.text("browser", call)
}

fn open(agent: &Agent, url: &str) {
    say(agent, json!({"action": "open", "url": url}));
}

fn ref_of(snapshot: &str, name: &str) -> String {
    let line = snapshot.lines().find(|line| line.contains(name)).unwrap();
    let is_ref = |word: &&str| word.strip_prefix('e').is_some_and(|number| number.parse::<u32>().is_ok());
    format!("@{}", line.split(|c: char| !c.is_alphanumeric()).find(is_ref).unwrap())
}

#[test]
fn a_form_is_filled_by_ref_selector_and_text() {
    let (site, files) = (Site::start(), tempfile::tempdir().unwrap());
    std::fs::write(files.path().join("note.txt"), "hello").unwrap();
    let agent = Agent::with(|config| config.policy.upload_dirs = vec![files.path().to_owned()]);
    let form = "<form method=post action=/submit><label>Name <input name=name></label>
        <label>Town <input name=town></label><label>Size <select name=size><option>S<option>L</select></label>
        <input type=file name=file><input type=hidden name=hovered>
        <span onmouseenter='forms[0].hovered.value=1'>Help</span>
        <button hidden formaction=/hit>Send</button><button>Send</button></form>";
    open(&agent, &site.page(form.replace("forms[0]", "document.forms[0]")));
    let name = ref_of(&say(&agent, json!({"action": "read"})), "textbox \"Name\"");
    for mut call in [
        json!({"kind": "type", "ref": name, "element": "the first field", "text": "Adam"}),
        json!({"kind": "press", "key": "Backspace"}),
        json!({"kind": "type", "element": "Town", "text": "Bath", "selector": null, "fullPage": false}),
        json!({"kind": "select", "element": "Size", "value": "L"}),
        json!({"kind": "upload", "selector": "[type=file]", "value": "note.txt"}),
        json!({"kind": "hover", "element": "Help"}),
    ] {
        call["action"] = "act".into();
        say(&agent, call);
    }
    assert!(say(&agent, json!({"action": "diff"})).contains("Bath"));
    say(&agent, json!({"action": "act", "kind": "click", "selector": "button:has-text('send'):visible"}));
    let sent = site.requests().into_iter().find(|request| request.path == "/submit").unwrap();
    assert_eq!(sent.text(), "name=Ada&town=Bath&size=L&file=note.txt&hovered=1");
}

#[test]
fn a_page_is_read_scrolled_dragged_and_pictured() {
    let site = Site::start();
    let agent = Agent::start();
    let page = "<h1>Title</h1><p id=from draggable=true>Card</p><p id=to ondragover='return false'
        ondrop='fetch(`/hit`)'>Tray</p><div style='height:5000px'></div><h2>End</h2>";
    open(&agent, &site.page(page));
    for (mode, expected) in [("dom", "<h1>Title</h1>"), ("markdown", "# Title"), ("text", "Title")] {
        assert_eq!(
            say(&agent, json!({"action": "read", "readMode": mode, "selector": "h1"})).trim(),
            expected
        );
    }
    say(&agent, json!({"action": "act", "kind": "drag", "fromSelector": "#from", "toSelector": "#to"}));
    assert_eq!(site.hits("/hit"), 1);
    for (value, y) in [(json!(null), "600"), (json!(250), "850"), (json!("up"), "250"), (json!("-50"), "200")]
    {
        say(&agent, json!({"action": "act", "kind": "scroll", "value": value}));
        assert_eq!(say(&agent, json!({"action": "eval", "code": "scrollY"})), y);
    }
    let clip = json!({"x": 0, "y": 0, "width": 40, "height": 30});
    let picture = agent.ok("browser", json!({"action": "screenshot", "clip": clip, "format": "jpeg"}));
    assert_eq!([&picture["tool"], &picture["mimeType"]], ["screenshot", "image/jpeg"]);
    assert!(picture["width"] == 40 && picture["data"].as_str().unwrap().starts_with("/9j/"));
    assert!(
        agent.ok("browser", json!({"action": "screenshot", "fullPage": true}))["height"].as_u64()
            > Some(5000)
    );
}

#[test]
fn pages_go_by_id_or_label_and_have_a_history() {
    let site = Site::start();
    let agent = Agent::start();
    let late = "<body><script>setTimeout(() => document.body.append('Ready'), 1500)</script>";
    let [first, second, other] = ["First", late, "Other"].map(|html| site.page(html));
    say(
        &agent,
        json!({"action": "open", "url": first, "label": "main", "mode": "headless", "waitUntil": "load"}),
    );
    open(&agent, &other);
    let go = |mut call: Value| {
        (call["action"], call["pageId"]) = ("navigate".into(), "main".into());
        say(&agent, call);
        say(&agent, json!({"action": "read", "readMode": "text", "pageId": "t1"}))
    };
    go(json!({"url": second}));
    assert_eq!(go(json!({"type": "waitFor", "text": "Ready"})), "Ready");
    assert_eq!(go(json!({"type": "back"})), "First");
    go(json!({"type": "reload"}));
    go(json!({"type": "forward"}));
    assert_eq!(go(json!({"type": "waitFor", "selector": "body:has-text('Ready')"})), "Ready");
    assert_eq!(
        agent.ok("browser", json!({"action": "navigate", "type": "waitFor"}))["tool"],
        "wait_for_network_idle"
    );
    say(&agent, json!({"action": "session", "sessionAction": "close", "pageId": "main"}));
    let listed = agent.ok("browser", json!({"action": "session", "sessionAction": "list"}));
    assert_eq!(listed["tabs"], json!([{"id": "t2", "url": other, "current": true}]));
}

#[test]
fn requests_and_the_console_are_listed_and_cleared() {
    let site = Site::start();
    let agent = Agent::start();
    open(&agent, &site.page("Page"));
    assert_eq!(say(&agent, json!({"action": "network", "subAction": "enable"})), "requests are being kept");
    say(&agent, json!({"action": "console", "consoleSubAction": "enable"}));
    let code = "console.log('calm'); console.error('loud'); await fetch('/hit?a'); await fetch('/hit?b')";
    say(&agent, json!({"action": "eval", "code": code}));
    let errors = say(&agent, json!({"action": "console", "level": "error"}));
    assert!(errors.contains("loud") && !errors.contains("calm"), "{errors}");
    let filter = json!({"resourceTypes": ["fetch"], "urlPattern": "/hit", "excludeUrls": ["?b"]});
    assert_eq!(agent.ok("browser", json!({"action": "network", "filter": filter}))["total"], 1);
    let saved =
        agent.ok("browser", json!({"action": "network", "subAction": "export-har", "filter": filter}));
    let har = wellworn::read_json(saved["path"].as_str().unwrap().as_ref()).unwrap();
    assert_eq!(har["log"]["entries"][0]["request"]["url"], site.url("/hit?a"));
    say(&agent, json!({"action": "network", "subAction": "clear"}));
    say(&agent, json!({"action": "console", "consoleSubAction": "clear"}));
    assert_eq!(say(&agent, json!({"action": "network", "filter": filter})), "no requests");
    assert_eq!(say(&agent, json!({"action": "console"})), "no messages");
}

#[test]
fn cookies_storage_and_fetch_reach_the_site() {
    let site = Site::start();
    let agent = Agent::with(|config| config.policy.cookies = true);
    open(&agent, &site.page("Page"));
    let session = |action: &str, mut call: Value| {
        (call["action"], call["sessionAction"], call["confirm"]) =
            ("session".into(), action.into(), true.into());
        say(&agent, call)
    };
    for name in ["a", "b"] {
        session("set-cookie", json!({"name": name, "value": "1"}));
    }
    session("delete-cookie", json!({"name": "a"}));
    let call = json!({"action": "fetch", "fetchUrl": "/submit", "fetchMethod": "PUT",
        "fetchHeaders": {"X-Note": "n"}, "fetchBody": "text"});
    assert_eq!(agent.ok("browser", call)["status"], 200);
    let sent = site.requests().into_iter().find(|request| request.path == "/submit").unwrap();
    assert_eq!(
        (&*sent.method, sent.header("x-note"), sent.header("cookie")),
        ("PUT", Some("n"), Some("b=1"))
    );
    assert_eq!(sent.text(), "text");
    assert!(session("cookies", json!({})).starts_with("\"b\" = \"1\""));
    session("clear-cookies", json!({}));
    assert_eq!(session("cookies", json!({})), "no cookies");
    session("set-storage", json!({"key": "k", "value": "v", "area": "session"}));
    assert_eq!(agent.js("sessionStorage.k"), "v");
    assert_eq!(session("get-storage", json!({"key": "k", "area": "session"})), "v");
    session("clear-storage", json!({"area": "session"}));
    assert_eq!(agent.js("sessionStorage.length"), 0);
}

#[test]
fn auto_dialog_can_be_turned_off_for_a_page_but_not_on_against_the_host() {
    let site = Site::start();
    let url = site.page("<button onclick=\"alert('Hi'); fetch('/hit?' + prompt('Name?'))\">Go</button>");
    let agent = Agent::start();
    say(&agent, json!({"action": "open", "url": url, "autoDialog": false}));
    assert!(say(&agent, json!({"action": "act", "kind": "click", "element": "Go"})).contains("Hi"));
    assert!(say(&agent, json!({"action": "dialog", "accept": true})).contains("Name?"));
    say(&agent, json!({"action": "dialog", "accept": true, "promptText": "Ada"}));
    agent.ok("wait_for_response", json!({"url": "**/hit*"}));
    assert!(site.requests().iter().any(|request| request.query == "Ada"));

    let strict = Agent::with(|config| config.page.auto_dialog = false);
    strict.fails("browser", json!({"action": "open", "url": url, "autoDialog": true}), Code::NotAllowed);
}

#[test]
fn a_batch_of_actions_is_recorded_as_steps_and_replays() {
    let site = shop::open(|_| {});
    let agent = Agent::start();
    agent.ok("start_task", json!({"intent": "order", "url": site.url("/")}));
    say(&agent, json!({"action": "act", "kind": "type", "element": "Item", "text": "hinge"}));
    let steps = json!([
        {"action": "act", "kind": "click", "selector": "button:has-text('Review')", "timeoutMs": 20000},
        step("click", json!({"target": {"text": "Order"}})),
        {"action": "read", "readMode": "text", "selector": "h1"},
    ]);
    assert_eq!(agent.ok("browser", json!({"action": "batch", "steps": steps}))["outcome"], "completed");
    agent.ok("finish_task", json!({"success": true}));
    agent.approve_flow("order").unwrap();
    agent.ok("run_flow", json!({"name": "order", "args": {"item": "latch"}}));
    assert_eq!([shop::orders(&site, "hinge"), shop::orders(&site, "latch")], [1, 1]);
}

#[test]
fn policy_and_secrets_hold_as_for_the_tool_itself() {
    let (site, elsewhere) = (Site::start(), Site::start());
    let agent = Agent::with(|config| {
        (config.policy.run_js, config.policy.literal_passwords) = (false, false);
        config.policy.allowed_origins = Some(vec![site.origin()]);
        config.secrets.insert("pass".to_owned(), Secret::new("tall-window"));
    });
    open(
        &agent,
        &site.page("<form action=/submit><label>Password <input type=password name=p></label></form>"),
    );
    let opening = |mode| json!({"action": "open", "url": site.url("/hit"), "mode": mode});
    for call in [
        json!({"action": "eval", "code": "1"}),
        json!({"action": "open", "url": elsewhere.url("/hit")}),
        json!({"action": "fetch", "fetchUrl": elsewhere.url("/hit")}),
        json!({"action": "session", "sessionAction": "cookies", "confirm": true}),
        json!({"action": "network", "showSensitive": true, "confirm": true}),
        json!({"action": "act", "kind": "type", "element": "Password", "text": "literal"}),
        opening("ui"),
        opening("panel"),
        json!({"action": "batch", "steps": [opening("headless"), opening("panel")]}),
        json!({"action": "batch", "steps": [opening("headless"), {"action": "eval", "code": "1"}]}),
    ] {
        agent.fails("browser", call, Code::NotAllowed);
    }
    assert_eq!(site.hits("/hit") + elsewhere.hits("/hit"), 0);
    say(&agent, json!({"action": "act", "kind": "type", "element": "Password", "text": "${SECRET:pass}"}));
    let said = agent.ok("browser", json!({"action": "act", "kind": "press", "key": "Enter"})).to_string();
    assert!(said.contains("${SECRET:pass}") && !said.contains("tall-window"), "{said}");
    assert!(site.requests().iter().any(|request| request.query == "p=tall-window"));
}

#[test]
fn a_tasks_budgets_and_gates_hold_as_for_the_tool_itself() {
    let site = Site::with(|request| {
        (request.path == "/")
            .then(|| Response::html("<form method=post action=/submit><button>Pay</button></form>"))
    });
    let agent = Agent::start();
    agent.ok("start_task", json!({"intent": "pay", "url": site.url("/")}));
    let click = |text| json!({"action": "act", "kind": "click", "element": text, "timeoutMs": 2000});
    // The two shapes draw on one budget.
    agent.fails("click", json!({"target": {"text": "Missing"}, "timeoutMs": 2000}), Code::NotFound);
    let _ = agent.call("browser", click("Missing"));
    agent.fails("browser", click("Missing"), Code::Gate);
    agent.fails("browser", click("Pay"), Code::Gate);
    assert!(say(&agent, json!({"action": "read"})).contains("Pay"));
    agent.answer_gate(GateAnswer::Hold).unwrap();
    assert!(agent.call("browser", click("Pay")).is_err());
    assert_eq!(site.hits("/submit"), 0);
}

#[test]
fn a_call_that_is_unclear_is_refused_in_its_own_words() {
    let agent = Agent::start();
    for (call, words) in [
        (json!({}), "missing parameter \"action\""),
        (json!({"action": "opne"}), "Did you mean \"open\"?"),
        (json!({"action": "read", "selectr": "a"}), "Did you mean \"selector\"?"),
        (json!({"action": "act", "ref": "e1"}), "missing parameter \"kind\""),
        (json!({"action": "act", "kind": "click"}), "\"ref\", \"selector\" or \"element\""),
        (json!({"action": "act", "kind": "click", "ref": "e1", "selector": "a"}), "not both"),
        (json!({"action": "act", "kind": "click", "ref": "Save"}), "is not a ref"),
        (json!({"action": "act", "kind": "click", "ref": "e1", "text": "x"}), "no use for \"text\""),
        (json!({"action": "act", "kind": "drag", "fromRef": "@e1"}), "\"toRef\" or \"toSelector\""),
        (json!({"action": "act", "kind": "scroll", "value": "NaN"}), "pixels down"),
        (json!({"action": "navigate", "type": "back", "url": "https://shop.test"}), "no use for \"url\""),
        (json!({"action": "diff", "selector": "a"}), "no use for \"selector\""),
        (json!({"action": "fetch"}), "missing parameter \"fetchUrl\""),
        (json!({"action": "batch", "steps": [{"action": "diff"}, {"action": "act"}]}), "step 1: missing"),
        (json!({"action": "batch", "steps": [{"action": "batch", "steps": []}]}), "cannot be a step"),
    ] {
        let error = agent.fails("browser", call, Code::BadInput).to_string();
        assert!(error.contains(words), "{error}");
    }
}
