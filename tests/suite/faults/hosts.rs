//! However the host ends, its browser does too, and the next start clears away what it could not.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::json;
use wellworn::{Config, Session};
use wellworn_tests::{Launcher, Site, alone, full_browser, quickest_browser};

const READY: &str = "the host is ready";
/// Everything that a page can do to stay open.
const CLINGING: &str =
    "<button onclick=\"onbeforeunload = (event) => event.preventDefault(); confirm('Stay?')\">Ask</button>
    <script>if (location.hash) onload = () => setTimeout(() => { for (;;); })</script>";

fn be_the_host(url: &str) {
    let session = Session::new(Config::default()).unwrap();
    session.call("navigate", json!({"url": url})).unwrap();
    session.call("click", json!({"selector": "button"})).unwrap();
    let spinning = json!({"url": format!("{url}#spin"), "waitUntil": "load"});
    session.call("open_tab", spinning).unwrap();
    println!("{READY}");
    match std::io::stdin().lines().next().unwrap().unwrap().as_str() {
        "panic" => panic!("the host's own fault"),
        "exit" => std::process::exit(0),
        _ => {}
    }
}

/// Starts a host, ends it in this way, waits for its browser to go, and counts what is left in `temporary`.
fn left_after(ending: &str, browser: &Path, url: &str, temporary: &Path) -> usize {
    let (launcher, home) =
        (Launcher::new(&[("BROWSER", browser.to_str().unwrap())]), tempfile::tempdir().unwrap());
    // A shell's background job inherits an ignored Ctrl-C.
    let mut command = alone::command(&["--default-signal=INT"], url);
    command.env("WELLWORN_BROWSER", launcher.executable().unwrap()).env("WELLWORN_HOME", home.path());
    command.env("TMPDIR", temporary).process_group(0);
    let mut host =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut said = BufReader::new(host.stdout.take().unwrap()).lines();
    assert!(said.any(|line| line.unwrap().contains(READY)), "{ending}");
    match ending {
        "Ctrl-C" => kill_process_group(Pid::from_child(&host), Signal::INT).unwrap(),
        "SIGKILL" => host.kill().unwrap(),
        _ => writeln!(host.stdin.as_ref().unwrap(), "{ending}").unwrap(),
    }
    assert_eq!(host.wait().unwrap().success(), matches!(ending, "return" | "exit"), "{ending}");
    launcher.await_exit();
    temporary.read_dir().unwrap().count()
}

#[test]
fn no_browser_outlives_its_host_and_the_next_start_sweeps_up() {
    if let Some(url) = alone::argument() {
        return be_the_host(&url);
    }
    let (site, folder) = (Site::start(), tempfile::tempdir().unwrap());
    let (url, quick, full) = (site.page(CLINGING), quickest_browser(), full_browser());
    for (ending, left) in [("Ctrl-C", 1), ("panic", 0), ("exit", 1), ("return", 0), ("SIGKILL", 1)] {
        assert_eq!(left_after(ending, &quick, &url, folder.path()), left, "{ending}");
    }

    // Too long for Chrome's socket to fit in our folder, so that it makes one of its own.
    let long =
        folder.path().join("x".repeat(50_usize.saturating_sub(folder.path().as_os_str().len()).max(1)));
    std::fs::create_dir(&long).unwrap();
    assert!(left_after("SIGKILL", &full, &url, &long) > 0);
    assert_eq!(left_after("return", &full, &url, &long), 0);
}
