//! A client that cancels a call, or leaves in the middle of one.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use wellworn_tests::{Launcher, Site, shop, step};

use super::client::{Client, Era, Sdk};
use crate::shell::Shell;

/// Orders once, waits an hour, and would then order again.
fn stalling(site: &Site) -> Value {
    let wait = step("wait_for_selector", json!({"selector": "#never", "timeoutMs": 3_600_000}));
    json!({"steps": ([shop::steps(site, "before"), vec![wait], shop::steps(site, "after")].concat())})
}

#[test]
fn progress_is_told_and_a_cancelled_call_stops_and_says_how_far_it_got() {
    for (sdk, era) in [(Sdk::Python, Era::Stateless), (Sdk::TypeScript, Era::Handshake)] {
        let (site, shell) = (shop::open(|_| {}), Shell::new());
        let mut client = Client::start(sdk, era, false, &shell.command(&["mcp"]));
        let told = client.send(json!({"tool": "batch", "arguments": stalling(&site), "cancelAfter": 5}));
        let steps = ["navigate: ok", "type: ok", "click: ok", "click: ok", "get_text: ok"];
        assert_eq!(told.whole["progress"], json!(steps));

        let next = client.ok("scout", json!({})).text;
        assert!(
            next.starts_with("An earlier call was cancelled") && next.contains("after 5 steps"),
            "{next}"
        );
        assert!(!client.ok("scout", json!({})).text.contains("cancelled"));
        assert_eq!((shop::orders(&site, "before"), shop::orders(&site, "after")), (1, 0));
    }
}

fn leaves_nothing_behind(leave: impl FnOnce(&mut Child)) {
    let (site, shell, browser) = (shop::open(|_| {}), Shell::new(), Launcher::new(&[]));
    let mut command = shell.command(&["mcp"]);
    command
        .env("WELLWORN_BROWSER", browser.executable().unwrap())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut server = command.spawn().unwrap();
    let hello = super::hello();
    let call = json!({"name": "batch", "arguments": stalling(&site), "_meta": {"progressToken": 1}});
    for line in [
        json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}).to_string(),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string(),
        "this is not JSON".to_owned(),
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}).to_string(),
    ] {
        writeln!(server.stdin.as_ref().unwrap(), "{line}").unwrap();
    }
    let lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut messages = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).expect("only JSON"));
    assert!(messages.any(|message| message["params"]["progress"].as_f64() == Some(5.0)));

    leave(&mut server);
    messages.for_each(drop);
    assert_eq!(server.wait().unwrap().code(), Some(0));
    browser.await_exit();
    assert!(!browser.profile().exists());
    assert_eq!((shop::orders(&site, "before"), shop::orders(&site, "after")), (1, 0));
}

#[test]
fn closing_its_input_in_the_middle_of_a_call_leaves_no_browser() {
    leaves_nothing_behind(|server| drop(server.stdin.take()));
}

#[test]
fn nor_does_a_signal() {
    leaves_nothing_behind(|server| kill_process(Pid::from_child(server), Signal::TERM).unwrap());
}

#[test]
fn with_no_client_it_exits_and_prints_nothing() {
    let ran = Shell::new().run(&["mcp", "--json"]);
    assert_eq!((ran.status, ran.out.as_str(), ran.err.as_str()), (0, "", ""));
}
