//! Lost browsers, resumed runs and repeated calls never place a second order.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread;

use serde_json::{Value, json};
use tungstenite::protocol::frame::FrameHeader;
use wellworn::Code;
use wellworn_tests::{Agent, Launcher, Response, Site, UsersBrowser, shop, step};

/// Relays one connection to the browser, and cuts it at the client's `nth` command: before it is passed on,
/// or just after.
fn cutting_relay(browser: &UsersBrowser, nth: usize, passes_it_on: bool) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = browser.socket.replace(&browser.address, &listener.local_addr().unwrap().to_string());
    let mut server = TcpStream::connect(&browser.address).unwrap();
    thread::spawn(move || {
        let mut client = listener.accept().unwrap().0;
        client.set_nodelay(true).and(server.set_nodelay(true)).unwrap();
        let (mut from, mut to) = (server.try_clone().unwrap(), client.try_clone().unwrap());
        thread::spawn(move || std::io::copy(&mut from, &mut to));
        let (mut held, mut buffer, mut commands, mut is_open) = (Vec::new(), [0; 65536], 0, false);
        while let Ok(count @ 1..) = client.read(&mut buffer) {
            held.extend(&buffer[..count]);
            while let Some(end) = message_end(&held, is_open) {
                commands += usize::from(is_open);
                is_open = true;
                if commands == nth {
                    let _ = client.shutdown(Shutdown::Both);
                }
                if commands != nth || passes_it_on {
                    let _ = server.write_all(&held[..end]);
                }
                if commands == nth {
                    return drop(server.shutdown(Shutdown::Write));
                }
                held.drain(..end);
            }
        }
        let _ = server.shutdown(Shutdown::Both);
    });
    url
}

/// Where the handshake or the first frame ends, once it is all there.
fn message_end(bytes: &[u8], is_frame: bool) -> Option<usize> {
    if !is_frame {
        return bytes.windows(4).position(|window| window == b"\r\n\r\n").map(|at| at + 4);
    }
    let mut cursor = std::io::Cursor::new(bytes);
    let (_, length) = FrameHeader::parse(&mut cursor).unwrap()?;
    Some((cursor.position() + length) as usize).filter(|end| *end <= bytes.len())
}

#[test]
fn a_connection_cut_at_any_command_never_leads_to_two_orders() {
    let (site, browser, steady) = (shop::open(|_| {}), UsersBrowser::start(), Agent::start());
    shop::learn(&steady, &site);
    let users_tab = browser.tabs().remove(0);
    let (mut items, mut recoveries) = (Vec::new(), Vec::new());
    for (nth, passes_it_on) in (1..).flat_map(|nth| [(nth, false), (nth, true)]) {
        let item = format!("cut{nth}{passes_it_on}");
        let order = json!({"name": "order", "args": {"item": item}});
        let relay = cutting_relay(&browser, nth, passes_it_on);
        let cut = Agent::with(|config| {
            (config.home, config.browser.cdp) = (Some(steady.home().to_owned()), Some(relay))
        });
        let recovery = match cut.call("run_flow", order.clone()) {
            Ok(report) if report["failure"].is_null() => {
                assert_eq!(shop::orders(&site, &item), 1, "{}", report["text"]);
                break;
            }
            Ok(report) => {
                assert_eq!(report["failure"]["code"], "BROWSER_LOST", "{item}: {}", report["text"]);
                report["failure"]["recovery"].as_str().unwrap().to_owned()
            }
            Err(error) => {
                assert_eq!(error.code(), Code::NoBrowser, "{error}");
                "restart".to_owned()
            }
        };
        // Verifying means looking once the abandoned tab can do no more.
        browser.close_tabs_but(&users_tab);
        if recovery == "restart" || shop::orders(&site, &item) == 0 {
            assert_eq!(steady.ok("run_flow", order)["outcome"], "completed");
        }
        items.push(item);
        recoveries.push(recovery);
    }
    for item in &items {
        assert_eq!(shop::orders(&site, item), 1, "{item}");
    }
    let count = |wanted: &str| recoveries.iter().filter(|recovery| *recovery == wanted).count();
    println!("{} cuts: {} restart, {} verify_first", items.len(), count("restart"), count("verify_first"));
    assert!(count("restart") > 20 && count("verify_first") > 10 && count("resume") == 0, "{recoveries:?}");
}

#[test]
fn a_crashed_renderer_is_reported_and_the_next_call_says_so() {
    let site = shop::open(|_| {});
    let agent = Agent::with(|config| config.policy.local_urls = true);
    let crash = step("navigate", json!({"url": "chrome://kill"}));
    for (done, recovery) in [(3, "restart"), (4, "verify_first")] {
        let steps =
            [&shop::steps(&site, "kettle")[..done], &[crash.clone(), step("scout", json!({}))]].concat();
        let report = agent.ok("batch", json!({"steps": steps}));
        let failure = &report["failure"];
        assert_eq!(
            (&failure["code"], &failure["recovery"]),
            (&json!("BROWSER_LOST"), &json!(recovery)),
            "{}",
            report["text"]
        );
        assert_eq!(failure["error"].as_str().unwrap().contains("step 3 (click, POST /order 302)"), done == 4);
    }
    assert!(agent.text("navigate", json!({"url": site.url("/thanks")})).contains("crashed"));
    assert_eq!(agent.read("h1"), "Thanks");
    agent.ok("batch", json!({"steps": [crash]}));
    assert!(agent.batch(shop::steps(&site, "toaster"))["text"].as_str().unwrap().contains("crashed"));
}

#[test]
fn after_a_lost_browser_the_next_call_gets_a_new_one_and_says_so() {
    let (asked, was_asked) = std::sync::mpsc::channel();
    let site = Site::with(move |request| (request.path == "/slow").then(|| asked.send(())).and(None));
    let launcher = Launcher::new(&[]);
    let agent = Agent::with(|config| config.browser.executable = launcher.executable());
    let steps =
        [site.page("<h1>Up"), site.url("/slow?ms=60000")].map(|url| step("navigate", json!({"url": url})));
    let failure = thread::scope(|scope| {
        let run = scope.spawn(|| agent.ok("batch", json!({"steps": steps}))["failure"].take());
        was_asked.recv().unwrap();
        launcher.kill();
        run.join().unwrap()
    });
    assert_eq!(
        [&failure["code"], &failure["stepsCompleted"], &failure["recovery"]],
        [&json!("BROWSER_LOST"), &json!(1), &json!("restart")]
    );
    assert!(agent.text("navigate", steps[0]["params"].clone()).starts_with("the browser was lost"));
    assert_eq!(agent.read("h1"), "Up");
}

fn script(steps: &[Value]) -> Value {
    json!({"script": {"version": 1, "steps": steps}})
}

fn resume(steps: &[Value], halted: &Value) -> Value {
    let mut params = script(steps);
    params["resume"] = halted["runId"].clone();
    params
}

/// The shop's steps with a check on the order that cannot pass, and the report of running them.
fn halted_after_ordering(agent: &Agent, site: &Site) -> (Vec<Value>, Value) {
    let mut steps = shop::steps(site, "kettle");
    steps[3]["expect"] = json!([{"assert": "text", "selector": "h1", "equals": "Thank you"}]);
    steps[3]["params"]["timeoutMs"] = 2000.into();
    let halted = agent.ok("run_script", script(&steps));
    assert_eq!((&halted["haltedAt"], &halted["failure"]["recovery"]), (&json!(3), &json!("verify_first")));
    (steps, halted)
}

#[test]
fn a_step_that_was_not_sent_runs_when_the_script_is_patched() {
    let (site, agent) = (shop::open(|_| {}), Agent::start());
    let mut good = shop::steps(&site, "kettle");
    good.insert(2, json!({"tool": "get_text", "params": {"selector": "input"}, "as": "item"}));
    good.push(step("navigate", json!({"url": site.url("/hit?item=${OUT:item}")})));
    let mut bad = good.clone();
    bad[4]["params"] = json!({"target": {"text": "Buy"}, "timeoutMs": 700});
    let halted = agent.ok("run_script", script(&bad));
    assert_eq!(halted["failure"]["recovery"], "resume");

    let mut rewritten = good.clone();
    rewritten[1]["params"]["text"] = "toaster".into();
    assert!(
        agent
            .fails("run_script", resume(&rewritten, &halted), Code::BadInput)
            .to_string()
            .contains("step 1 was already sent")
    );
    let mut rewound = resume(&good, &halted);
    rewound["from"] = 0.into();
    agent.fails("run_script", rewound, Code::BadInput);

    let report = agent.ok("run_script", resume(&good, &halted));
    assert_eq!((&report["outcome"], &report["runId"]), (&json!("completed"), &halted["runId"]));
    assert_eq!(
        (report["steps"].as_array().unwrap().len(), site.hits("/"), shop::orders(&site, "kettle")),
        (7, 1, 1)
    );
    assert_eq!(site.requests().iter().find(|request| request.path == "/hit").unwrap().query, "item=kettle");
    agent.fails("run_script", resume(&good, &halted), Code::BadInput);
}

#[test]
fn a_step_that_was_sent_is_checked_and_never_sent_again() {
    let (site, agent) = (shop::open(|_| {}), Agent::start());
    let (failing, halted) = halted_after_ordering(&agent, &site);
    let unchecked = shop::steps(&site, "kettle");
    for steps in [&failing, &unchecked] {
        let failure = agent.ok("run_script", resume(steps, &halted))["failure"].take();
        assert_eq!(
            (&failure["code"], &failure["recovery"]),
            (&json!("ALREADY_SENT"), &json!("verify_first"))
        );
    }
    let mut shifted = unchecked.clone();
    shifted.insert(3, step("go_back", json!({})));
    agent.fails("run_script", resume(&shifted, &halted), Code::BadInput);

    let mut patched = failing;
    patched[3]["expect"] = json!([{"assert": "text", "selector": "h1", "equals": "Thanks"}, {"assert": "network", "url": "/order", "status": 302}]);
    let report = agent.ok("run_script", resume(&patched, &halted));
    assert_eq!(
        (&report["outcome"], &report["data"][0]["result"]["text"]),
        (&json!("completed"), &json!("Thanks"))
    );
    assert_eq!(shop::orders(&site, "kettle"), 1);
}

#[test]
fn a_page_that_says_success_cannot_overrule_its_server_on_resuming() {
    let site = Site::with(|request| (request.path == "/pay").then(|| Response::text("").status(402)));
    let agent = Agent::at(&site.page("<button onclick=\"fetch('/pay', {method: 'POST'}).then(() => textContent = 'Success')\">Pay</button>"));
    let checks = json!([{"assert": "network", "url": "/pay"}, {"assert": "text", "contains": "Success"}]);
    let steps = [json!({"tool": "click", "params": {"selector": "button"}, "expect": checks})];
    let halted = agent.ok("run_script", script(&steps));
    assert_eq!(
        (&agent.ok("run_script", resume(&steps, &halted))["failure"]["code"], site.hits("/pay")),
        (&json!("ALREADY_SENT"), 1)
    );
}

#[test]
fn no_check_counts_once_the_tab_is_gone_and_only_the_host_can_redo() {
    let (site, agent) = (shop::open(|_| {}), Agent::start());
    let (mut steps, halted) = halted_after_ordering(&agent, &site);
    agent.ok("close_tab", json!({}));
    steps[3]["expect"] = json!([{"assert": "selector", "selector": ".error", "state": "absent"}]);
    assert_eq!(agent.ok("run_script", resume(&steps, &halted))["failure"]["recovery"], "verify_first");
    let mut again = resume(&steps, &halted);
    again["redo"] = true.into();
    agent.fails("run_script", again, Code::BadInput);
    assert_eq!(shop::orders(&site, "kettle"), 1);

    let mut again = resume(&steps, &halted);
    again["from"] = 0.into();
    agent.allow_redo(halted["runId"].as_str().unwrap());
    assert_eq!(
        (&agent.ok("run_script", again)["outcome"], shop::orders(&site, "kettle")),
        (&json!("completed"), 2)
    );

    steps[2]["params"] = json!({"target": {"text": "Nothing"}, "timeoutMs": 700});
    let harmless = agent.ok("run_script", script(&steps));
    agent.ok("close_tab", json!({}));
    assert_eq!(agent.ok("run_script", resume(&steps, &harmless))["failure"]["recovery"], "restart");
}

#[test]
fn calls_with_one_key_place_one_order_even_at_the_same_moment() {
    let (site, first) = (shop::open(|_| {}), Agent::start());
    shop::learn(&first, &site);
    let order = |item| json!({"name": "order", "args": {"item": item}, "idempotencyKey": "basket 7"});
    let call =
        || Agent::with(|config| config.home = Some(first.home().to_owned())).ok("run_flow", order("kettle"));
    let reports = thread::scope(|scope| [(); 4].map(|()| scope.spawn(call)).map(|call| call.join().unwrap()));
    for report in &reports {
        assert_eq!(report["runId"], reports[0]["runId"]);
        assert!(
            report["outcome"] == "completed" || report["failure"]["recovery"] == "verify_first",
            "{report}"
        );
    }
    assert_eq!(call()["outputs"]["text"]["text"], "Thanks");
    assert!(
        first.fails("run_flow", order("toaster"), Code::BadInput).to_string().contains("other arguments")
    );
    assert_eq!([shop::orders(&site, "kettle"), shop::orders(&site, "toaster")], [1, 0]);
}
