//! Pages and servers that never stop, never answer, or go away.

use serde_json::json;
use wellworn::Code;
use wellworn_tests::{Agent, Response, Site, step};

use super::{each_kind, each_kind_fails, in_little_time, with_own_browser, works};

const NEVER: &str = "/slow?ms=600000";

fn button(site: &Site, script: &str) -> String {
    site.page(format!("<button onclick=\"{script}\">Go</button>"))
}

/// Sets `script` off, and returns once it is running.
fn set_off(agent: &Agent, site: &Site, script: &str) {
    let hits = site.hits("/hit");
    let tell = "const told = new XMLHttpRequest(); told.open('GET', '/hit', false); told.send()";
    agent.goto(&button(site, &format!("{tell}; {script}")));
    // The click may run out of time before it is sent.
    for patience in (1..=8).map(|doublings| 250 << doublings) {
        let _ = agent.call("click", json!({"selector": "button", "timeoutMs": patience}));
        if site.hits("/hit") > hits {
            return;
        }
    }
    panic!("the script never ran");
}

#[test]
fn a_page_in_an_endless_loop_times_out_and_can_be_left_or_closed() {
    let (site, (agent, _launcher)) = (Site::start(), with_own_browser());
    set_off(&agent, &site, "for (;;);");
    each_kind_fails(&agent, Code::Timeout);
    works(&agent, &site, "navigate");

    set_off(&agent, &site, "for (;;) alert('Again')");
    assert!(in_little_time(&agent, "scout", json!({})).unwrap().1.contains("close the tab"));
    works(&agent, &site, "open_tab");
    agent.ok("close_tab", json!({"tab": "t1"}));
    assert_eq!(agent.read("body"), "ok");
}

#[test]
fn navigating_does_not_claim_to_have_left_a_page_that_will_not_let_go() {
    let (site, (agent, _launcher)) = (Site::start(), with_own_browser());
    // Once the first loop is stopped, the new page may arrive ahead of the timer.
    set_off(&agent, &site, "onpagehide = () => { for (;;); }; setInterval(onpagehide); for (;;);");
    for _ in 0..2 {
        let error =
            agent.fails("navigate", json!({"url": site.url("/hit"), "timeoutMs": 2000}), Code::Timeout);
        assert!(error.to_string().contains("stuck in a script: close the tab"), "{error}");
    }
    agent.ok("close_tab", json!({}));
    works(&agent, &site, "navigate");
}

#[test]
fn endless_questions_are_reported_at_once_and_their_tab_can_be_closed() {
    let site = Site::start();
    let agent = Agent::at(&button(&site, "for (;;) confirm('Sure?')"));
    agent.click("Go");
    for (tool, params) in each_kind() {
        let said = agent.call(tool, params).map_or_else(|error| error.to_string(), |it| it.to_string());
        assert!(said.contains("dialog{accept}"), "{tool}: {said}");
    }
    assert_eq!(agent.ok("dialog", json!({"accept": false}))["dialogs"][0]["accepted"], false);
    agent.ok("close_tab", json!({}));
    works(&agent, &site, "navigate");
}

#[test]
fn a_server_that_never_answers_costs_each_call_its_time_and_leaves_no_tab() {
    let site = Site::start();
    let agent = Agent::at(&site.url("/hit"));
    for tool in ["fetch", "download", "open_tab", "navigate"] {
        let mut params = json!({"url": site.url(NEVER), "timeoutMs": 700});
        if tool == "open_tab" {
            params["label"] = "waiting".into();
        }
        let error = agent.fails(tool, params, Code::Timeout).to_string();
        assert!(error.contains("in time"), "{error}");
    }
    assert!(!agent.text("list_tabs", json!({})).contains("waiting"));
    agent.goto(&button(&site, &format!("location = '{NEVER}&clicked'")));
    while !site.requests().iter().any(|request| request.query.ends_with("clicked")) {
        let _ = agent.call("click", json!({"selector": "button", "timeoutMs": 1000}));
    }
    each_kind_fails(&agent, Code::Timeout);
    works(&agent, &site, "navigate");
}

#[test]
fn redirects_without_end_are_given_up_whether_the_server_or_the_page_makes_them() {
    let site = Site::with(|request| match request.path.as_str() {
        "/loop" => Some(Response::redirect("/loop")),
        "/again" => Some(Response::html("<script>location.replace('/again?' + Math.random())</script>")),
        _ => None,
    });
    let agent = Agent::at(&site.url("/hit"));
    for tool in ["fetch", "download", "open_tab", "navigate"] {
        let error = agent.fails(tool, json!({"url": site.url("/loop")}), Code::NavigationFailed).to_string();
        assert!(error.to_lowercase().contains("redirect"), "{error}");
    }
    agent.ok("navigate", json!({"url": site.url("/again"), "waitUntil": "commit"}));
    for (tool, params) in each_kind() {
        // A look may fall between two pages, and succeed.
        let failure = in_little_time(&agent, tool, params);
        assert!(matches!(failure, None | Some((Code::Timeout | Code::NotFound, _))), "{tool}: {failure:?}");
    }
    agent.ok("close_tab", json!({}));
    works(&agent, &site, "navigate");
}

#[test]
fn a_storm_of_popups_gets_twenty_tabs_and_the_rest_load_nothing() {
    let (site, (agent, _launcher)) = (Site::start(), with_own_browser());
    agent.goto(&button(&site, "for (let n = 0; n < 30; n++) window.open('/hit?' + n)"));
    let clicked = agent.text("click", json!({"selector": "button", "timeoutMs": 120_000}));
    assert!(clicked.contains("has opened 20 tabs that no step has used"), "{clicked}");
    assert_eq!(agent.text("list_tabs", json!({})).lines().count(), 21);
    assert_eq!(agent.text("get_text", json!({"tab": "t1"})), "Go");
    works(&agent, &site, "open_tab");
    let loaded = site.requests().into_iter().filter(|request| request.path == "/hit");
    assert_eq!(loaded.map(|request| request.query.parse::<u8>().unwrap()).max(), Some(19));

    agent.goto(&button(&site, "window.open('/hit')"));
    assert_eq!(agent.click("Go")["openedTab"], "t23");
}

#[test]
fn a_step_does_not_follow_popups_that_open_popups_for_ever() {
    let site = Site::with(|request| {
        (request.path == "/chain").then(|| Response::html("<script>window.open('/chain')</script>"))
    });
    let (agent, _launcher) = with_own_browser();
    agent.goto(&button(&site, "window.open('/chain')"));
    let clicked = agent.text("click", json!({"selector": "button", "timeoutMs": 120_000}));
    assert!(clicked.contains("opened tab") && !clicked.contains("still busy"), "{clicked}");
    works(&agent, &site, "open_tab");
    assert!(agent.text("list_tabs", json!({})).lines().count() <= 27);
}

#[test]
fn a_frame_that_goes_in_the_middle_of_a_step_gets_no_input_twice_and_nor_does_what_was_behind_it() {
    let (site, agent) = (Site::start(), Agent::start());
    for host in ["127.0.0.1", "localhost"] {
        for (event, tool) in
            [("mousemove", "click"), ("mousedown", "click"), ("click", "click"), ("keydown", "type")]
        {
            let inner = site.page(format!(
                "<input id=inner onclick=\"navigator.sendBeacon('/hit?{host}{event}')\"><script>
                addEventListener('{event}', () => frameElement ? frameElement.remove() : parent.postMessage('', '*'))</script>"
            ));
            agent.goto(&site.page(format!(
                "<input id=behind style='position: fixed; width: 100%; height: 100%; z-index: -1' onclick='value = 1'>
                <iframe id=frame src={}></iframe><script>onmessage = () => frame.remove()</script>",
                inner.replace("127.0.0.1", host)
            )));
            agent.ok("wait_for_selector", json!({"selector": "#inner"}));
            let mut params = json!({"selector": "#inner", "timeoutMs": 2000});
            if tool == "type" {
                params["text"] = "several keys".into();
            }
            // It is a race between the input and the frame's removal, which either may win.
            let code = agent.call(tool, params).err().map(|error| error.code());
            assert!(
                matches!(code, None | Some(Code::NotFound | Code::Covered | Code::Timeout)),
                "{event}: {code:?}"
            );
            let report =
                agent.batch([step("run_js", json!({"code": "behind.value"})), step("scout", json!({}))]);
            assert_eq!(report["data"][0]["result"]["value"], "", "{host} {event}");
            assert!(site.requests().iter().filter(|it| it.query == format!("{host}{event}")).count() <= 1);
        }
    }
    works(&agent, &site, "navigate");
}

#[test]
fn rows_that_come_to_too_much_text_only_once_they_are_scrolled_through_are_refused() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<div id=pane style='height: 200px; overflow: auto'><div id=list style='height: 2000px; position: relative'></div></div>
        <script>
        const long = 'x'.repeat(700_000);
        const row = (n) => {
          const it = Object.assign(document.createElement('p'), {ariaPosInSet: n + 1, ariaSetSize: 100, textContent: n});
          Object.assign(it.style, {position: 'absolute', top: `${n * 20}px`, margin: 0});
          return Object.assign(it, {title: long});
        };
        pane.onscroll = () => list.replaceChildren(...Array.from({length: 10}, (_, n) => row(Math.floor(pane.scrollTop / 20) + n)));
        pane.onscroll();
        </script>",
    ));
    let rows = |field| json!({"container": {"css": "p"}, "fields": {"it": field}});
    assert_eq!(agent.ok("extract", rows("."))["rows"].as_array().map(Vec::len), Some(100));
    let error = agent.fails("extract", rows("@title"), Code::TooLarge);
    assert!(error.to_string().contains("the text to read"), "{error}");
    assert_eq!(agent.js("pane.scrollTop"), 0);
}
