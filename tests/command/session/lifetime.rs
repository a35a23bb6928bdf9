//! How a session's process starts and ends, and who can reach it.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use rustix::process::Signal;
use serde_json::{Value, json};
use wellworn_tests::{Launcher, Process, Site, eventually, shop, step};

use super::Terminal;

fn holder(sh: &Terminal) -> Process {
    Process(sh.json(&["call", "help"])["pid"].as_u64().unwrap() as u32)
}

fn socket(sh: &Terminal) -> PathBuf {
    fs::read_link(sh.home.join("session-default")).unwrap()
}

#[test]
fn nothing_is_left_however_it_ends() {
    for way in ["close", "idle", "signal", "link"] {
        let (site, sh, browser) = (Site::start(), Terminal::new(), Launcher::new(&[]));
        let (executable, url) = (browser.executable().unwrap(), site.page("Hi"));
        let mut open = sh.command(&["open", &url, "--json", "--idle-timeout"]);
        open.arg(if way == "idle" { "1" } else { "3600" }).env("WELLWORN_BROWSER", executable);
        let child = open.stdout(std::process::Stdio::piped()).spawn().unwrap();
        // While a command is connected, the session is not idle.
        let socket = eventually("the link", || fs::read_link(sh.home.join("session-default")).ok());
        let opened: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
        let holder = Process(opened["pid"].as_u64().unwrap() as u32);
        match way {
            "close" => assert_eq!(sh.ok("wellworn close"), "closed\n"),
            "signal" => holder.signal(Signal::TERM),
            "link" => fs::remove_file(sh.home.join("session-default")).unwrap(),
            _ => {}
        }
        eventually("the process to end", || holder.family().is_empty().then_some(()));
        browser.await_exit();
        let left = [browser.profile(), socket.parent().unwrap().into(), sh.home.join("session-default")];
        assert!(left.iter().all(|path| path.symlink_metadata().is_err()), "{way}: {left:?}");
        sh.fails("wellworn scout", "there is no session default");
        sh.ok("wellworn close");
    }
}

#[test]
fn named_sessions_run_side_by_side_and_racing_commands_share_one() {
    let (site, sh) = (Site::start(), Terminal::new());
    let [first, second] = ["First", "Second"].map(|title| site.page(format!("<h1>{title}</h1>")));
    sh.ok(&format!("wellworn open {first} --session a & WELLWORN_SESSION=b wellworn open {second} & wait"));
    assert!(sh.ok("wellworn scout --session a").contains("First"));
    sh.ok("wellworn close --session a");
    assert!(sh.ok("wellworn scout --session b").contains("Second"));
    sh.fails("wellworn scout --session a", "wellworn open URL --session=a");
    sh.fails("wellworn scout --session ../b", "letters, digits");
    sh.ok("wellworn close --session b");

    let start = || holder(&sh).0;
    let pids = std::thread::scope(|scope| [(); 6].map(|()| scope.spawn(start)).map(|it| it.join().unwrap()));
    assert!(pids.iter().all(|pid| *pid == pids[0]), "{pids:?}");
    sh.ok("wellworn close");
}

#[test]
fn the_socket_is_its_owners_and_carries_only_tools() {
    let sh = Terminal::new();
    sh.ok("wellworn call help");
    let (socket, mode) =
        (socket(&sh), |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!((mode(&socket), mode(socket.parent().unwrap())), (0o600, 0o700));
    for method in wellworn::Session::schema()["host"].as_array().unwrap() {
        sh.fails(&format!("wellworn call {}", method["name"].as_str().unwrap()), "unknown tool");
    }
    for line in [r#"{"call_host": {"name": "approve_flow"}}"#, "nonsense"] {
        let mut stream = UnixStream::connect(&socket).unwrap();
        writeln!(stream, "{line}").unwrap();
        assert_eq!(BufReader::new(stream).lines().count(), 1, "only the greeting");
    }
    sh.ok("wellworn call help && wellworn close");
}

#[test]
fn the_defaults_are_strict_and_a_running_session_keeps_its_flags() {
    let (site, sh) = (Site::start(), Terminal::new());
    let (url, js) = (site.page("Hi"), r#"wellworn call run_js '{"code": "6 * 7"}'"#);
    sh.ok(&format!("wellworn open {url}"));
    sh.fails("wellworn open file://$PWD", "blocked");
    for line in [js, "wellworn view --no-open"] {
        sh.fails(line, "NOT_ALLOWED");
    }
    sh.fails(&format!("{js} --allow-js"), "was started with other flags");
    sh.fails(&format!("wellworn scout --allow-origin {}", site.origin()), "was started with other flags");
    sh.ok(&format!("wellworn close && wellworn open {url} --allow-js"));
    assert!(sh.ok(js).contains("42") && sh.ok(&format!("{js} --allow-js")).contains("42"));
    sh.ok("wellworn close");
}

#[test]
fn a_command_that_is_ended_takes_its_call_with_it() {
    let (site, sh) = (shop::open(|_| {}), Terminal::new());
    let wait = step("wait_for_selector", json!({"selector": "#never", "timeoutMs": 3_600_000}));
    let steps = [shop::steps(&site, "before"), vec![wait], shop::steps(&site, "after")].concat();
    let mut command = sh.command(&["call", "batch", &json!({"steps": steps}).to_string()]).spawn().unwrap();
    eventually("the order", || (site.hits("/thanks") == 1).then_some(()));
    command.kill().and_then(|()| command.wait()).unwrap();
    sh.ok("wellworn scout && wellworn close");
    assert_eq!((shop::orders(&site, "before"), shop::orders(&site, "after")), (1, 0));
}
