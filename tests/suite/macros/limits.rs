//! Code that runs away is stopped, and the session goes on.

use serde_json::json;
use wellworn::{Cancel, Code};
use wellworn_tests::{Agent, Site};

use super::{desk, failure, halted, value};

#[test]
fn a_loop_with_no_end_is_stopped_and_the_session_goes_on() {
    let site = desk();
    let agent = Agent::at(&site.url("/"));
    for code in [
        "for (;;) {}",
        "for (;;) try { for (;;) {} } catch {} finally { continue }",
        "for (;;) await null",
        "for (;;) new Promise(() => { for (;;) {} })",
        "for (;;) console.log('again')",
        "/^(a+)+$/.test('a'.repeat(80) + '!')",
        "await page.waitForTimeout(1e12)",
    ] {
        halted(agent.ok("run_code", json!({"code": code, "timeoutMs": 300})), "TIMEOUT", "was stopped");
    }
    failure(&agent, "for (;;) {}", "TIMEOUT", "computed for 10 s");
    failure(&agent, "await new Promise(() => {})", "SCRIPT_ERROR", "nothing will settle");
    assert_eq!(value(&agent, "page.innerText('h1')"), "Tickets");
}

#[test]
fn allocating_without_end_is_stopped_and_the_session_goes_on() {
    let site = desk();
    let agent = Agent::at(&site.url("/"));
    for (code, words) in [
        ("const all = []; for (;;) all.push(new Array(1e5).fill(0))", "64 MB of memory"),
        ("for (globalThis.all = null; ; ) all = {all, bytes: new ArrayBuffer(2000)}", "64 MB of memory"),
        ("for (let text = 'x'; ; ) text += text", "64 MB of memory"),
        ("const deeper = () => deeper() + 1; return deeper()", "call stack"),
        ("'x'.repeat(5e6)", "over 4 MB"),
        ("const loop = {}; loop.loop = loop; return loop", "circular"),
        ("let deep = []; for (let i = 0; i < 200; i++) deep = [deep]; return deep", "cannot be read"),
    ] {
        failure(&agent, code, "SCRIPT_ERROR", words);
    }
    assert_eq!(agent.read("h1"), "Tickets");
}

#[test]
fn steps_are_capped_even_if_their_failures_are_caught() {
    let code = "for (;;) await page.keyboard.press('NoSuchKey').catch(() => {})";
    let report = Agent::start().ok("run_code", json!({"code": code}));
    assert!(wellworn::model_text(&report).lines().count() < 10);
    halted(report, "SCRIPT_ERROR", "5000 steps");
}

#[test]
fn the_engine_has_no_files_network_or_process_and_keeps_nothing() {
    let agent = Agent::start();
    let kinds = "['fetch', 'require', 'process', 'std', 'os', 'askHost'].filter(name => name in globalThis)";
    assert_eq!(value(&agent, kinds), json!([]));
    failure(&agent, "await import('os')", "SCRIPT_ERROR", "could not load");
    value(&agent, "globalThis.left = 1");
    assert_eq!(
        value(&agent, "[typeof left, new Set([1n]), '\\ud800']"),
        json!(["undefined", ["1"], "\u{fffd}"])
    );
}

#[test]
fn the_host_can_cancel_it_and_is_told_how_far_it_got() {
    let cancel = Cancel::new();
    let switch = cancel.clone();
    let site = Site::with(move |request| {
        if request.path == "/hit" {
            switch.cancel();
        }
        None
    });
    let agent = Agent::at(&site.page("<a href=/hit>Go</a>"));
    let code = "await page.title(); try { await page.click('a') } catch {} for (;;) {}";
    let error = cancel.run(|| agent.fails("run_code", json!({"code": code}), Code::Cancelled));
    assert!(error.to_string().contains("halted after"), "{error}");
    assert_eq!(value(&agent, "1 + 1"), 2);
}
