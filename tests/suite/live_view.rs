//! The live view, used by a second real browser as a person would, and asked by those it must refuse.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use url::Url;
use wellworn::Code;
use wellworn_tests::{Agent, Response, Site};
#[cfg(unix)]
use wellworn_tests::{Daemon, Launcher};

const LONG: Duration = Duration::from_secs(60);
const PASSWORD: &str = "Tall wïndow-7+";

/// Each control has a place, since a person sees only a picture.
const SIGN_IN: &str = "<style>input, button { position: fixed; left: 0; width: 300px; height: 90px }</style>
    <form method=post action=/session><input name=user style=top:0><input name=word type=password style=top:100px>
    <button style=top:200px>Sign in</button></form>";

fn bank() -> Site {
    Site::with(|request| match request.path.as_str() {
        "/" => Some(Response::html(SIGN_IN)),
        "/session" => {
            let echo = request.param("word").unwrap_or_default();
            Some(Response::html(format!("<h1>Welcome</h1><p>You sent {echo}")).header("Set-Cookie", "in=1"))
        }
        _ => None,
    })
}

/// Someone with the view open in a browser of their own, smaller than the session's.
struct Person(Agent);

impl Person {
    fn at(url: &str) -> Self {
        let person = Self(Agent::with(|config| config.page.viewport = Some((900, 700))));
        person.0.goto(url);
        person
    }

    fn sees(&self, css: &str) {
        self.0.ok("wait_for_selector", json!({"selector": css, "timeoutMs": LONG.as_millis()}));
    }

    /// At a point of the session's page, whose viewport is 1,200 pixels wide.
    fn clicks(&self, x: f64, y: f64) {
        self.sees("#screen");
        let picture = self.0.ok("screenshot", json!({"selector": "#screen"}));
        let scale = picture["width"].as_f64().unwrap() / 1200.0;
        self.0.ok("click", json!({"selector": "#screen", "position": {"x": x * scale, "y": y * scale}}));
    }

    fn presses(&self, keys: impl IntoIterator<Item = impl ToString>) {
        keys.into_iter().for_each(|key| _ = self.0.ok("press_key", json!({"key": key.to_string()})));
    }

    /// Waits for the middle of the picture to be mostly red (0), green (1) or blue (2).
    fn sees_colour(&self, channel: usize) {
        let code = "(channel) => { const picture = document.getElementById('screen');
            const pen = new OffscreenCanvas(9, 9).getContext('2d');
            if (picture.hidden || !picture.naturalWidth) return false;
            pen.drawImage(picture, 0, 0, 9, 9);
            return pen.getImageData(4, 4, 1, 1).data.slice(0, 3).every((it, i) => it > 200 === (i === channel)); }";
        self.0.ok("wait_for_function", json!({"code": code, "args": channel, "timeoutMs": LONG.as_millis()}));
    }
}

fn agent_at(url: &str) -> Agent {
    let agent = Agent::with(|config| config.page.viewport = Some((1200, 600)));
    agent.goto(url);
    agent
}

fn until(agent: &Agent, code: &str) {
    agent.ok("wait_for_function", json!({"code": code, "timeoutMs": LONG.as_millis()}));
}

/// Sends a request by hand. `{host}` and `{path}` in it are the view's own.
fn send(view: &str, head: &str, body: &str) -> TcpStream {
    let url = Url::parse(view).unwrap();
    let mut stream = TcpStream::connect(url.authority()).unwrap();
    stream.set_read_timeout(Some(LONG)).unwrap();
    let head = head.replace("{host}", url.authority()).replace("{path}", url.path()).replace('\n', "\r\n");
    stream.write_all(format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).unwrap();
    stream
}

fn status(view: &str, head: &str, body: &str) -> u16 {
    let mut line = String::new();
    BufReader::new(send(view, head, body)).read_line(&mut line).unwrap();
    line.split(' ').nth(1).unwrap().parse().unwrap()
}

const WATCH: &str = "GET {path}events HTTP/1.1\nHost: {host}";
const POST: &str = "POST {path}input HTTP/1.1\nHost: {host}\nOrigin: http://{host}";

/// The view's events, from after its first picture.
fn watch(view: &str) -> BufReader<TcpStream> {
    let mut events = BufReader::new(send(view, WATCH, ""));
    await_line(&mut events, "event: still");
    events
}

fn await_line(events: &mut BufReader<TcpStream>, wanted: &str) {
    let start = Instant::now();
    assert!(events.lines().take_while(|_| start.elapsed() < LONG).any(|line| line.unwrap() == wanted));
}

fn gesture(gesture: Value) -> String {
    json!([{"gesture": {"tab": "t1", "gesture": gesture}}]).to_string()
}

fn typing(text: &str) -> String {
    gesture(json!({"type": "text", "text": text}))
}

fn files_under(folder: &std::path::Path) -> Vec<u8> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { files_under(&path) } else { std::fs::read(path).unwrap() })
        .collect()
}

#[test]
fn a_person_signs_in_from_an_editors_frame_while_the_agent_waits() {
    let (site, editor) = (bank(), Site::start());
    let agent = Agent::with(|config| config.page.viewport = Some((1200, 600)));
    agent.ok("start_task", json!({"intent": "sign in", "url": site.url("/")}));
    let mut results: Vec<Value> = Vec::new();
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| agent.ok("wait_for_human", json!({"reason": "Sign in <b>now"})));
        agent.human_wait(LONG).unwrap();
        let view = agent.live_view().unwrap();
        let pane = editor.page(format!(
            "<iframe sandbox='allow-scripts allow-forms allow-same-origin' width=800 height=600 src={view}></iframe>"
        ));
        let person = Person::at(&pane.replace("127.0.0.1", "localhost"));
        person.sees("#reason:has-text('Sign in <b>now')");
        person.clicks(150.0, 45.0);
        person.presses("adaX".chars());
        person.presses(["Backspace", "Tab"]);
        person.presses(PASSWORD.chars());
        person.clicks(150.0, 245.0);
        person.sees("#address:has-text('/session')");
        person.0.click("Done");
        results.push(waiting.join().unwrap());
    });
    let sent = site.requests().into_iter().find(|request| request.path == "/session").unwrap();
    assert_eq!([sent.param("user").unwrap(), sent.param("word").unwrap()], ["ada", PASSWORD]);
    agent.ok("fetch", json!({"url": "/hit"}));
    assert!(
        site.requests()
            .iter()
            .any(|request| request.path == "/hit" && request.header("cookie") == Some("in=1"))
    );

    assert_eq!(agent.read("p"), "You sent ${SECRET:typedByPerson}");
    results.extend(["scout", "snapshot", "get_html"].map(|tool| agent.ok(tool, json!({}))));
    results.push(agent.ok("capture_requests", json!({"bodies": true})));
    results.push(agent.ok("finish_task", json!({"success": true})));
    let kept = String::from_utf8_lossy(&files_under(agent.home())).into_owned();
    assert!(kept.contains("wait_for_human"));
    for text in [kept, Value::from(results).to_string()] {
        assert!(!text.contains("ndow-7"), "the password got out");
    }
}

#[test]
fn pasting_chords_and_the_wheel_get_through_and_no_look_shows_the_field() {
    let site = Site::start();
    let agent = agent_at(
        &site.page("<input id=f style='position:fixed;top:0;height:90px'><p style='height:9000px'>"),
    );
    let person = Person::at(&site.page("<input value='pasted 🙂 text' aria-label=Clip>"));
    for key in ["ControlOrMeta+a", "ControlOrMeta+c"] {
        person.0.ok("press_key", json!({"key": key, "target": {"label": "Clip"}}));
    }
    person.0.goto(&agent.live_view().unwrap());
    person.clicks(50.0, 45.0);
    person.presses(["x", "ControlOrMeta+a", "ControlOrMeta+v"]);
    until(&agent, "f.value === 'pasted 🙂 text'");
    assert_eq!(agent.read("#f"), "•••");
    assert_eq!(
        agent.ok("extract", json!({"container": "#f", "fields": {"v": "@value"}}))["rows"][0]["v"],
        "•••"
    );
    let wheel = "new WheelEvent('wheel', {deltaY: 300, clientX: 400, clientY: 300})";
    person.0.js(&format!("document.getElementById('screen').dispatchEvent({wheel})"));
    until(&agent, "scrollY === 300");
}

#[test]
fn the_picture_follows_the_page_the_current_tab_and_a_popup() {
    let site = Site::start();
    let popup = site.page("<body style='background:blue;height:100vh' onclick='window.close()'>");
    let agent = agent_at(
        &site.page(format!("<body style='background:red;height:100vh' onclick='window.open(`{popup}`)'>")),
    );
    let person = Person::at(&agent.live_view().unwrap());
    person.sees_colour(0);
    person.clicks(300.0, 300.0);
    person.sees_colour(2);
    person.clicks(300.0, 300.0);
    person.sees_colour(0);
    agent.ok("open_tab", json!({"url": site.page("<body style=background:lime>")}));
    person.sees_colour(1);
    agent.goto(&site.page("<body style=background:blue>").replace("127.0.0.1", "localhost"));
    person.sees_colour(2);
    agent.ok("get_url", json!({"tab": "t1"}));
    person.sees_colour(0);
    person.0.ok("select_option", json!({"target": {"label": "Tab"}, "value": "t3"}));
    person.sees_colour(2);
}

#[test]
fn a_person_answers_a_dialog() {
    let site = Site::start();
    let agent =
        agent_at(&site.page("<body style=height:100vh onclick=\"location = '/hit?' + prompt('Code?')\">"));
    let person = Person::at(&agent.live_view().unwrap());
    person.clicks(300.0, 300.0);
    person.sees("#message:has-text('Code?')");
    person.0.ok("type", json!({"target": {"label": "Answer"}, "text": "481516"}));
    person.0.click("OK");
    person.sees("#address:has-text('/hit')");
    assert!(site.requests().iter().any(|request| request.query == "481516"));
    assert!(!agent.text("get_url", json!({})).contains("481516"));
}

#[test]
fn a_wrong_path_and_a_foreign_origin_or_host_are_refused() {
    let site = Site::start();
    let agent = agent_at(&site.page("<input id=f>"));
    agent.ok("click", json!({"selector": "#f"}));
    let view = agent.live_view().unwrap();
    let url = Url::parse(&view).unwrap();
    assert_eq!((url.host_str(), url.path().len()), (Some("127.0.0.1"), 66));
    assert_ne!(Url::parse(&Agent::start().live_view().unwrap()).unwrap().path(), url.path());

    let (port, near_miss) = (url.port().unwrap(), format!("{}x/", &url.path()[..64]));
    for own in [POST, WATCH, "GET {path} HTTP/1.1\nHost: {host}"] {
        let bare = own.split("\nOrigin").next().unwrap();
        for (head, expected) in [
            (own.replace("{path}", "/"), 404),
            (own.replace("{path}", &near_miss), 404),
            (own.replace("{path}", "{path}../"), 404),
            (own.replace("{host}", &format!("shop.test:{port}")), 403),
            (own.replace("{host}", &format!("127.0.0.1.shop.test:{port}")), 403),
            (own.replace("\nHost: {host}", ""), 403),
            (format!("{own}\nHost: shop.test"), 403),
            (format!("{bare}\nOrigin: {}", site.origin()), 403),
            (format!("{bare}\nOrigin: null"), 403),
        ] {
            assert_eq!(status(&view, &head, &typing("no")), expected, "{head}");
        }
    }
    assert_eq!(status(&view, "POST {path}input HTTP/1.1\nHost: {host}", &typing("no")), 403);
    assert_eq!([status(&view, POST, "[{"), status(&view, "\u{0}", "")], [400, 400]);
    let stranger = Agent::at(&site.page("Another site"));
    let post = "([url, body]) => fetch(url + 'input', {method: 'POST', mode: 'no-cors', body}).then(() => 1)";
    stranger.ok("run_js", json!({"code": post, "args": [view, typing("no")]}));

    assert_eq!(status(&view, &POST.replace("{host}", &format!("localhost:{port}")), &typing("yes")), 200);
    assert_eq!(agent.js("f.value"), "yes");
}

#[test]
fn the_url_reaches_a_caller_only_by_the_hosts_leave_and_is_of_no_use_to_its_browser() {
    let site = Site::with(|request| request.param("to").map(Response::redirect));
    let open = json!({"action": "open", "url": site.page("Page"), "mode": "panel"});
    let discreet = Agent::start();
    let view = Url::parse(&discreet.live_view().unwrap()).unwrap();
    let said = discreet.ok("browser", open.clone()).to_string();
    assert!(said.contains("live view") && !said.contains(view.path()), "{said}");

    let agent = Agent::with(|config| config.policy.live_view = true);
    let opened = agent.ok("browser", open);
    let view = opened["liveView"].as_str().unwrap();
    assert!(view == agent.live_view().unwrap() && wellworn::model_text(&opened).contains(view));
    for url in [view.to_owned(), view.replace("127.0.0.1", "localhost"), site.url(&format!("/go?to={view}"))]
    {
        for tool in ["navigate", "open_tab", "fetch"] {
            agent.fails(tool, json!({"url": url}), Code::NotAllowed);
        }
    }
    let reach = "(url) => fetch(url, {mode: 'no-cors'}).then(() => 'reached', () => 'stopped')";
    assert_eq!(agent.ok("run_js", json!({"code": reach, "args": view}))["value"], "stopped");
    let _ = agent.call("run_js", json!({"code": "(url) => void window.open(url)", "args": view}));
    assert!(!agent.text("list_tabs", json!({})).contains(&view[..30]));
}

#[test]
fn the_view_ends_when_it_is_closed_and_with_its_session() {
    let site = Site::start();
    let agent = agent_at(&site.page("Page"));
    let first = agent.live_view().unwrap();
    let mut events = watch(&first);
    agent.close_live_view();
    events.read_to_end(&mut Vec::new()).unwrap();

    let second = agent.live_view().unwrap();
    let old_path = WATCH.replace("{path}", Url::parse(&first).unwrap().path());
    assert_eq!(status(&second, &old_path, ""), 404);
    let (mut events, person) = (watch(&second), Person::at(&second));
    person.sees("#screen");
    drop(agent);
    events.read_to_end(&mut Vec::new()).unwrap();
    person.sees("#address:has-text('Not connected')");
}

#[test]
fn a_code_typed_out_of_order_in_another_sites_frame_is_hidden() {
    let site = Site::start();
    let form = site.page("<form action=/submit target=_top><input name=c autocomplete=one-time-code></form>");
    let agent =
        agent_at(&site.page(format!("<iframe src={}></iframe>", form.replace("127.0.0.1", "localhost"))));
    agent.ok("click", json!({"selector": "input"}));
    let (view, key) = (agent.live_view().unwrap(), |chord| gesture(json!({"type": "key", "chord": chord})));
    for input in
        [typing("1"), typing("5"), typing("16"), key("Home"), typing("48"), key("Mute"), key("Enter")]
    {
        assert_eq!(status(&view, POST, &input), 200);
    }
    until(&agent, "location.search === '?c=481516'");
    assert_eq!(agent.text("get_url", json!({})), site.other_url("/submit?c=${SECRET:typedByPerson}"));
}

#[test]
fn input_goes_to_the_tab_that_the_person_saw() {
    let site = Site::start();
    let page = site.page("<input id=f>");
    let agent = agent_at(&page);
    agent.ok("click", json!({"selector": "#f"}));
    agent.ok("open_tab", json!({"url": page}));
    agent.ok("click", json!({"selector": "#f"}));
    assert_eq!(status(&agent.live_view().unwrap(), POST, &typing("first")), 200);
    let held = |tab| agent.ok("run_js", json!({"code": "f.value", "tab": tab}))["value"].take();
    assert_eq!([held("t2"), held("t1")], ["", "first"]);
}

#[cfg(unix)]
#[test]
fn a_browser_is_not_idle_until_its_last_viewer_has_gone() {
    let (site, launcher) = (Site::start(), Launcher::new(&[]));
    let agent = Agent::with(|config| {
        config.browser.executable = launcher.executable();
        config.browser.idle_timeout = Some(Duration::from_millis(200));
    });
    let mut events = BufReader::new(send(&agent.live_view().unwrap(), WATCH, ""));
    await_line(&mut events, "event: scene");
    agent.goto(&site.page("Still here"));
    await_line(&mut events, "event: still");
    // Each is half a second in which nothing happened.
    (0..3).for_each(|_| await_line(&mut events, ":"));
    assert_eq!(agent.read("body"), "Still here");
    drop(events);
    launcher.await_exit();
}

#[cfg(unix)]
#[test]
fn a_browser_with_a_window_takes_any_mode_and_can_be_watched_too() {
    let (site, (_server, display)) = (Site::start(), Daemon::display());
    let launcher = Launcher::new(&[("DISPLAY", &display), ("WAYLAND_DISPLAY", "")]);
    let agent = Agent::with(|config| {
        (config.browser.headed, config.browser.executable) = (true, launcher.executable())
    });
    let open =
        |mode| agent.text("browser", json!({"action": "open", "url": site.page("Page"), "mode": mode}));
    assert!(!open("ui").contains("in a window") && open("headless").contains("in a window"));
    // The first tab is now behind the second.
    agent.ok("get_url", json!({"tab": "t1"}));
    watch(&agent.live_view().unwrap());
}
