//! Which requests are the task's, and which are the page's housekeeping.

use serde_json::json;
use wellworn::{Code, Toolset};
use wellworn_tests::{Agent, Response, step};

use super::app::{App, choose, click, fill, order_page, press, read, said, socket};

const HEARTBEAT: &str =
    "<script>setTimeout(() => fetch('/ajax', {method: 'POST', body: 'action=heartbeat'}))</script>";
const SEARCH: &str =
    "<label>Search <input type=search oninput=\"out.textContent = 'Found ' + value\"></label><p id=out></p>";
const LIST_BY_POST: &str = "<a href=#/groups/1>Blue</a><div id=list></div><script>
    onhashchange = async () => {
      if (location.hash != '#/groups/1') return list.innerHTML = '<p id=score>0.9</p>';
      await fetch('/api/jobs/search', {method: 'POST', body: '{\"group\":1}'});
      list.innerHTML = '<a href=#/groups/1/jobs/abc>job-1</a>';
    }</script>";

#[test]
fn a_heartbeat_is_approved_once_for_its_site() {
    let app = App::new(&format!("{SEARCH}{HEARTBEAT}"));
    app.page("/help", &format!("<h1>Help</h1>{HEARTBEAT}"));
    let task = app.start("/");
    task.agent.batch([fill("Search", "ferry"), read("#out")]);
    let offer = task.finish(json!({"query": "ferry"}))["flow"].take();
    assert_eq!((&offer["sideEffects"], &offer["runnable"]), (&json!("read-only"), &json!(false)));

    task.agent.approve_flow("job").unwrap();
    let report = task.assert_replay(json!({"query": "soup"}), "completed", &["/ajax action=heartbeat"]);
    assert_eq!(report["outputs"]["read"]["text"], "Found soup");

    task.agent.ok("start_task", json!({"intent": "read the help", "url": app.site.url("/help")}));
    task.agent.batch([read("h1")]);
    assert_eq!(task.agent.ok("finish_task", json!({"success": true}))["flow"]["runnable"], true);
}

#[test]
fn a_request_that_is_new_to_the_site_is_stopped_and_named_and_the_run_goes_on() {
    let app = App::ordering_by("post('/orders', item.value)");
    let task = app.learn_order();
    app.page("/", &(order_page("post('/orders', item.value)") + "<script>post('/lock', '')</script>"));
    let report = task.replay(json!({"item": "jam"}));
    assert_eq!((said(&report) == "halted", app.writes()), (false, vec!["/orders jam".to_owned()]));
    assert!(wellworn::model_text(&report).contains("/lock"), "{report:#}");
}

#[test]
fn a_put_that_the_page_also_sends_by_itself_is_let_through_each_time() {
    let app = App::new(
        "<button id=go hidden>Open</button><p id=out></p><script>
        const keep = () => fetch('/layout', {method: 'PUT'});
        setTimeout(() => keep().finally(() => go.hidden = false), 3000);
        go.onclick = () => { keep(); out.textContent = 'opened' }</script>",
    );
    let task = app.start("/");
    app.await_write("/layout");
    task.agent.batch([press("Open"), read("#out")]);
    task.keep(json!({}));
    let report = task.assert_replay(json!({}), "completed", &["/layout ", "/layout "]);
    assert_eq!(report["outputs"]["read"]["text"], "opened");
}

#[test]
fn a_list_that_comes_by_post_makes_no_write_and_no_id() {
    let app = App::new(LIST_BY_POST);
    let task = app.learn([click("link", "Blue"), click("link", "job-1"), read("#score")], json!({}));
    assert_eq!(task.flow()["sideEffects"], "read-only");
    let report = task.assert_replay(json!({}), "completed", &["/api/jobs/search {\"group\":1}"]);
    assert_eq!(report["outputs"]["read"]["text"], "0.9");
}

#[test]
fn a_clean_failure_after_a_side_request_opens_no_gate() {
    let (app, agent) = (App::new(LIST_BY_POST), Agent::start());
    let call = |tool, params| agent.reply(Toolset::Default, tool, params).unwrap();
    call("start_task", json!({"intent": "open a job", "url": app.site.url("/")}));
    let missing = json!({"tool": "click", "params": {"target": {"text": "Reports"}, "timeoutMs": 500}});
    assert!(call("batch", json!({"steps": [click("link", "Blue"), missing]})).is_error);
    assert_eq!((app.writes().len(), agent.gate()), (1, None));
    assert!(!call("batch", json!({"steps": [click("link", "job-1")]})).is_error);
}

#[test]
fn a_page_that_mentions_paying_or_removing_is_a_read() {
    let app = App::new("");
    for (path, query) in [("/wiki/Apple_Pay", ""), ("/search", "?q=remove+stains")] {
        app.page(path, "<h1>An article</h1><p>Use cold water.</p>");
        let task = app.start(&format!("{path}{query}"));
        task.agent.batch([read("p")]);
        assert_eq!(task.finish(json!({}))["flow"]["runnable"], true, "{path}");
        task.assert_replay(json!({}), "completed", &[]);
    }
}

#[test]
fn a_get_form_that_acts_is_a_commit() {
    let app = App::new(
        "<form><label>Name <input name=name></label><label>Bulk action <select name=action>
        <option value=none>None<option value=trash>Move to Trash</select></label><button>Apply</button></form>",
    );
    let trashed = || {
        Vec::from_iter(app.site.requests().iter().filter_map(|it| it.param("action").and(it.param("name"))))
    };
    let task = app.start("/");
    task.agent.batch([fill("Name", "Ferry"), choose("Bulk action", "Move to Trash"), press("Apply")]);
    assert_eq!(task.finish(json!({"name": "Ferry"}))["flow"]["sideEffects"], "mutating");
    task.newcomer().fails("run_flow", json!({"name": "job", "args": {"name": "Soup"}}), Code::NotAllowed);
    assert_eq!(trashed(), ["Ferry"]);

    task.agent.approve_flow("job").unwrap();
    task.assert_replay(json!({"name": "Soup"}), "completed", &[]);
    assert_eq!(trashed(), ["Ferry", "Soup"]);
}

#[test]
fn a_beacon_or_a_service_worker_can_carry_the_commit() {
    let by_worker = "(await navigator.serviceWorker.ready).active.postMessage(item.value)";
    for script in ["navigator.sendBeacon('/orders', item.value)", by_worker] {
        let register = "<script>go.disabled = true; navigator.serviceWorker.register('/sw.js');
            navigator.serviceWorker.ready.then(() => go.disabled = false)</script>";
        let app = App::new(&(order_page(script) + register));
        let worker = "onmessage = (e) => e.waitUntil(fetch('/orders', {method: 'POST', body: e.data}))";
        app.answer("/sw.js", Response::bytes("text/javascript", worker));
        let task = app.start("/");
        task.agent.batch([fill("Item", "tea"), press("Order")]);
        app.await_write("/orders");
        assert_eq!(task.keep(json!({"item": "tea"}))["flow"]["sideEffects"], "mutating", "{script}");
        task.assert_replay(json!({"item": "jam"}), "completed", &["/orders jam"]);
    }
}

#[test]
fn a_commit_in_a_popup_is_the_flows() {
    let app = App::new(
        "<button onclick=\"setTimeout(() => window.open('/part'), 300)\">New part</button>
        <form method=post action=/count><label>Shelf <input name=shelf></label><button>Count</button></form>",
    );
    app.page("/part", &order_page("await post('/parts', item.value); close()"));
    let steps =
        [press("New part"), fill("Item", "dowel"), press("Order"), fill("Shelf", "North"), press("Count")];
    let task = app.learn(steps, json!({"item": "dowel", "shelf": "North"}));
    let args = json!({"item": "washer", "shelf": "South"});
    task.assert_replay(args, "completed", &["/parts washer", "/count shelf=South"]);
}

#[test]
fn frames_that_a_page_trades_with_its_server_do_not_halt_a_replay() {
    let (url, _heard) = socket(|_| Some("?"));
    let chatter = format!(
        "<script>const socket = new WebSocket('{url}');
        const tell = () => socket.send(JSON.stringify({{kind: 'status', at: Date.now()}}));
        socket.onopen = tell;
        socket.onmessage = () => setTimeout(tell, 10)</script>"
    );
    let app = App::new(&(order_page("post('/orders', item.value)") + &chatter));
    app.learn_order().assert_replay(json!({"item": "plum jam"}), "completed", &["/orders plum jam"]);
}

#[test]
fn a_field_that_sends_on_a_socket_and_clears_itself_is_typed_into_once() {
    let (url, heard) = socket(|_| Some("ok"));
    let app = App::new(&format!(
        "<label hidden id=box>Scan <input id=scan></label><script>
        const socket = new WebSocket('{url}');
        socket.onopen = () => box.hidden = false;
        scan.oninput = () => {{ if (scan.value.length == 6) {{ socket.send('add ' + scan.value); scan.value = '' }} }}
        </script>"
    ));
    let agent = Agent::at(&app.site.url("/"));
    agent.ok("batch", json!({"steps": [fill("Scan", "123456")]}));
    agent.batch([step("run_js", json!({"code": "socket.send('end')"}))]);
    assert_eq!(Vec::from_iter(heard.iter().take_while(|message| message != "end")), ["add 123456"]);
}
