//! `wellworn mcp --http`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::json;
use wellworn_tests::{Daemon, Launcher, Site, shop};

use super::client::{Client, Era, Sdk};
use crate::shell::{Shell, finish};

const TOKEN: &str = "a-token-of-some-length";

fn serve(shell: &Shell, browser: &Launcher) -> (Daemon, String) {
    let mut command = shell.command(&["mcp", "--http", "127.0.0.1:0"]);
    Daemon::start(
        command.env("WELLWORN_MCP_TOKEN", TOKEN).env("WELLWORN_BROWSER", browser.executable().unwrap()),
    )
}

#[test]
fn both_official_clients_work_at_once_and_each_has_a_session() {
    let (site, shell, browser) = (shop::open(|_| {}), Shell::new(), Launcher::new(&[]));
    let (server, url) = serve(&shell, &browser);
    let mut clients = [
        (Sdk::Python, Era::Handshake, ""),
        (Sdk::TypeScript, Era::Handshake, ""),
        (Sdk::Python, Era::Stateless, "/ann"),
        (Sdk::TypeScript, Era::Stateless, "/bob"),
    ]
    .map(|(sdk, era, name)| Client::over_http(sdk, era, &format!("{url}{name}"), TOKEN));
    for (n, client) in clients.iter_mut().enumerate() {
        let told = client.ok("batch", json!({"steps": shop::steps(&site, &format!("item{n}"))[..3]}));
        assert!(told.whole["progress"].as_array().unwrap().contains(&json!("type: ok")), "{told:?}");
    }
    for (n, client) in clients.iter_mut().enumerate() {
        client.ok("batch", json!({"steps": shop::steps(&site, "")[3..]}));
        assert_eq!(shop::orders(&site, &format!("item{n}")), 1);
    }
    drop((clients, server));
    browser.await_exit();
    assert!(!browser.profile().exists());
}

/// The status and the body.
fn post(url: &str, headers: &str, body: &str) -> (u16, String) {
    let (host, path) = url["http://".len()..].split_once('/').unwrap();
    let (mut stream, mut answer) = (TcpStream::connect(host).unwrap(), String::new());
    let host = if headers.contains("Host:") { String::new() } else { format!("Host: {host}\r\n") };
    let usual =
        "Connection: close\r\nContent-Type: application/json\r\nAccept: application/json, text/event-stream";
    let length = body.len();
    write!(
        stream,
        "POST /{path} HTTP/1.1\r\n{host}{usual}\r\n{headers}Content-Length: {length}\r\n\r\n{body}"
    )
    .unwrap();
    stream.read_to_string(&mut answer).unwrap();
    (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.to_owned())
}

#[test]
fn a_request_needs_the_token_and_a_local_origin_and_always_gets_an_answer() {
    let (shell, browser) = (Shell::new(), Launcher::new(&[]));
    let (_server, url) = serve(&shell, &browser);
    let hello = super::hello();
    let hello = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}).to_string();
    let right = format!("Authorization: Bearer {TOKEN}\r\n");
    for (headers, status) in [
        (String::new(), 401),
        (right.replace("some", "same"), 401),
        (format!("{right}Origin: https://shop.test\r\n"), 403),
        (format!("{right}Origin: http://localhost.shop.test\r\n"), 403),
        (format!("{right}Origin: null\r\n"), 403),
        (format!("{right}Host: shop.test\r\n"), 403),
        (format!("{right}Origin: http://localhost:6274\r\n"), 200),
    ] {
        assert_eq!(post(&url, &headers, &hello).0, status, "{headers}");
    }
    let (status, body) =
        post(&url, &right, r#"{"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": "#);
    assert!(status == 200 && body.contains(r#""id":7"#) && body.contains("-32700"), "{body}");
    assert_eq!(post(&url, &right, "nonsense").0, 400);
    assert_eq!(post(&url.replace("/mcp", "/sse"), &right, &hello).0, 404);
}

#[test]
fn it_serves_only_loopback_and_makes_a_token_if_it_is_given_none() {
    let (shell, taken) = (Shell::new(), Site::start());
    assert!(shell.run(&["mcp", "--http", "0.0.0.0:0"]).err.contains("only loopback"));
    assert!(shell.run(&["mcp", "--http", &taken.port().to_string()]).err.contains("Choose another port"));
    assert!(
        finish(shell.command(&["mcp", "--http", "0"]).env("WELLWORN_MCP_TOKEN", "short"))
            .err
            .contains("16 or more")
    );

    let mut server =
        shell.command(&["mcp", "--http", "0"]).stdout(std::process::Stdio::piped()).spawn().unwrap();
    let lines = Vec::from_iter(BufReader::new(server.stdout.take().unwrap()).lines().take(2).flatten());
    let statuses =
        [format!("{}\r\n", lines[1]), String::new()].map(|headers| post(&lines[0], &headers, "{").0);
    server.kill().and_then(|()| server.wait()).unwrap();
    assert_eq!(statuses, [400, 401]);
}
