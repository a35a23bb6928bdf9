//! `mcp --tools flows`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};
use wellworn_tests::{Agent, shop};

use super::client::{Client, Era, Sdk};
use crate::shell::Shell;

const SERVE: [&str; 3] = ["mcp", "--tools", "flows"];

#[test]
fn a_flow_is_a_tool_and_the_client_hears_when_the_list_changes() {
    let (site, agent) = (shop::open(|_| {}), Agent::start());
    shop::learn(&agent, &site);
    let shell = Shell::at(agent.home());
    let mut client = Client::start(Sdk::TypeScript, Era::Stateless, false, &shell.command(&SERVE));
    assert_eq!(client.met["tools"][0]["inputSchema"]["required"], json!(["item"]));
    client.ok("order", json!({"item": "mop"}));
    assert_eq!(shop::orders(&site, "mop"), 1);

    let mut server = shell.command(&SERVE).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (input, mut lines) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let send = |mut message: Value| {
        message["jsonrpc"] = "2.0".into();
        writeln!(&input, "{message}").unwrap();
    };
    let mut read = || lines.next().unwrap().unwrap().parse::<Value>().unwrap();
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    send(json!({"id": 1, "method": "initialize", "params": hello}));
    assert_eq!(read()["result"]["capabilities"]["tools"]["listChanged"], true);
    send(json!({"method": "notifications/initialized"}));
    agent.remove_flow("order").unwrap();
    assert_eq!(read()["method"], "notifications/tools/list_changed");
    send(json!({"id": 2, "method": "tools/list"}));
    assert_eq!(read()["result"]["tools"], json!([]));
    drop(input);
    assert!(server.wait().unwrap().success());
}
