//! A call that the host cancels. Each wait here is for an hour, so a test that ends was cut short.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use wellworn::{Cancel, Code, Error};
use wellworn_tests::{Agent, Response, Site, shop, step};

const HOUR: u64 = 3_600_000;

#[track_caller]
fn cancelled(agent: &Agent, cancel: &Cancel, tool: &str, params: Value) -> Error {
    cancel.run(|| agent.fails(tool, params, Code::Cancelled))
}

/// A request for `/cancel` cancels, and one for `/stall` also goes unanswered.
fn tripwire() -> (Site, Cancel) {
    let cancel = Cancel::new();
    let tripped = cancel.clone();
    let site = Site::with(move |request| {
        let answer = match request.path.as_str() {
            "/cancel" => Response::text(""),
            "/stall" => Response::redirect(format!("/slow?ms={HOUR}")),
            _ => return None,
        };
        tripped.cancel();
        Some(answer)
    });
    (site, cancel)
}

#[test]
fn every_kind_of_wait_ends_and_the_tab_still_works() {
    let trip = "const trip = new XMLHttpRequest(); trip.open('GET', '/cancel', false); trip.send();";
    let agent = Agent::start();
    for case in 0..6 {
        let (site, cancel) = tripwire();
        let page = site.page("<h1>Here</h1><button onclick=\"fetch('/stall')\">Go</button>");
        agent.goto(&page);
        let (tool, mut params) = match case {
            0 => ("navigate", json!({"url": site.url("/stall")})),
            1 => ("click", json!({"target": {"text": "Go"}})),
            2 => ("run_js", json!({"code": format!("{trip} await new Promise(() => {{}})")})),
            3 => ("run_js", json!({"code": format!("{trip} for (;;);")})),
            4 => ("wait_for_function", json!({"code": format!("{trip} false")})),
            _ => ("fetch", json!({"url": site.url("/stall")})),
        };
        params["timeoutMs"] = HOUR.into();
        cancelled(&agent, &cancel, tool, params);
        assert_eq!(agent.read("h1"), "Here", "after case {case}");
        assert_eq!(agent.js("1 + 1"), 2);
    }
}

#[test]
fn a_call_that_is_waiting_its_turn_is_cancelled_alone() {
    let (agent, cancel) = (Agent::start(), Cancel::new());
    thread::scope(|threads| {
        let first = threads.spawn(|| agent.ok("wait_for_human", json!({"timeoutMs": HOUR})));
        let wait = agent.human_wait(Duration::from_millis(HOUR)).unwrap();
        let second = threads.spawn(|| cancelled(&agent, &cancel, "scout", json!({})));
        cancel.cancel();
        assert_eq!(second.join().unwrap().to_string(), "scout: cancelled. Nothing was sent.");
        assert!(wait.proceed());
        first.join().unwrap();
    });
}

#[test]
fn a_run_cancelled_at_any_request_tells_the_truth_and_orders_at_most_once() {
    let agent = Agent::start();
    for strike_at in 0.. {
        let (cancel, seen) = (Cancel::new(), Arc::new(AtomicUsize::new(0)));
        let tripped = cancel.clone();
        let site = shop::open(move |_| {
            if seen.fetch_add(1, Ordering::SeqCst) == strike_at {
                tripped.cancel();
            }
        });
        let mut steps = shop::steps(&site, "hinge");
        steps[1]["onError"] = "continue".into();
        let Err(error) = cancel.run(|| agent.call("batch", json!({"steps": steps}))) else {
            assert!(strike_at > 4, "the run made only {strike_at} requests");
            break;
        };
        assert_eq!(error.code(), Code::Cancelled, "{error}");
        let id = error.run_id().unwrap();
        let report = agent.show_run(id).unwrap();
        assert_eq!(report["failure"]["code"], "CANCELLED");
        let halted_at = report["haltedAt"].as_u64().unwrap();
        if halted_at == 3 && shop::orders(&site, "hinge") > 0 {
            assert_eq!(report["failure"]["recovery"], "verify_first", "{report}");
        }
        let _ = agent.call("run_script", json!({"script": {"steps": steps}, "resume": id}));
        assert!(shop::orders(&site, "hinge") <= 1, "struck at {strike_at}");

        agent.batch(shop::steps(&site, "latch"));
        assert_eq!(shop::orders(&site, "latch"), 1);
    }
}

#[test]
fn nothing_is_sent_once_the_switch_is_on() {
    let (site, agent, cancel) = (Site::start(), Agent::start(), Cancel::new());
    cancel.cancel();
    cancelled(
        &agent,
        &cancel,
        "batch",
        json!({"steps": [step("navigate", json!({"url": site.url("/hit")}))]}),
    );
    assert_eq!(site.hits("/hit"), 0);
}
