//! The browser or the host is killed in the middle of each step, and the journal tells what to do next.

use std::fs;
use std::process::Stdio;
use std::sync::Arc;

use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::{Value, json};
use wellworn_tests::{Agent, Site, shop};

use crate::shell::Shell;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Victim {
    Browser,
    Host,
}

/// Kills the victim when the shop has had so many more requests.
struct Trap {
    host: u32,
    victim: Victim,
    requests: usize,
}

/// The host's one child leads the browser's process group.
fn browser_of(host: u32) -> Pid {
    let children = fs::read_to_string(format!("/proc/{host}/task/{host}/children")).unwrap();
    Pid::from_raw(children.trim().parse().unwrap()).unwrap()
}

fn trapped_shop() -> (Site, Arc<Mutex<Option<Trap>>>) {
    let trap = Arc::new(Mutex::new(None::<Trap>));
    let set = trap.clone();
    let site = shop::open(move |_| {
        let sprung = set.lock().take_if(|trap| {
            trap.requests -= 1;
            trap.requests == 0
        });
        let Some(Trap { host, victim, .. }) = sprung else { return };
        let browser = browser_of(host);
        if victim == Victim::Host {
            kill_process(Pid::from_raw(host as i32).unwrap(), Signal::KILL).unwrap();
        }
        // Without its host the browser would exit by itself, but not before it had read this answer.
        let _ = kill_process_group(browser, Signal::KILL);
    });
    (site, trap)
}

/// Runs the command with the trap set, and says whether it was sprung.
fn run_trapped(
    shell: &Shell,
    args: &[&str],
    trap: &Mutex<Option<Trap>>,
    victim: Victim,
    requests: usize,
) -> bool {
    let scratch = tempfile::TempDir::new().unwrap();
    let mut set = trap.lock();
    let mut host = shell.command(args).env("TMPDIR", scratch.path()).stdout(Stdio::null()).spawn().unwrap();
    *set = Some(Trap { host: host.id(), victim, requests });
    drop(set);
    host.wait().unwrap();
    trap.lock().take().is_none()
}

#[test]
fn a_kill_at_any_step_never_leads_to_two_orders() {
    let ((site, trap), agent) = (trapped_shop(), Agent::start());
    shop::learn(&agent, &site);
    let shell = Shell::at(agent.home());
    for victim in [Victim::Browser, Victim::Host] {
        let mut halts = Vec::new();
        for requests in 1.. {
            let item = format!("{victim:?}{requests}");
            let order = ["flows", "run", "order", "--arg", &format!("item={item}")];
            if !run_trapped(&shell, &order, &trap, victim, requests) {
                break;
            }
            let run = shell.json(&["runs", "list"])["runs"][0].take();
            let failure = shell.json(&["runs", "show", run["runId"].as_str().unwrap()])["failure"].take();
            assert_eq!(
                failure["code"],
                if victim == Victim::Host { "INTERRUPTED" } else { "BROWSER_LOST" },
                "{run}"
            );
            assert_eq!((&run["outcome"], &run["stepsCompleted"]), (&json!("halted"), &failure["failedStep"]));
            if run["recovery"] == "restart" || shop::orders(&site, &item) == 0 {
                assert_eq!(shell.run(&order).status, 0);
            }
            assert_eq!(shop::orders(&site, &item), 1, "{item}: {run}");
            halts.push((failure["failedStep"].as_u64().unwrap(), run["recovery"] == "restart"));
        }
        assert_eq!(
            halts,
            [(0, true), (1, false), (2, false), (2, false), (3, false), (3, false), (3, false)],
            "{victim:?}"
        );
    }
}

#[test]
fn after_the_host_is_killed_neither_a_key_nor_a_resume_sends_the_order_again() {
    let ((site, trap), shell) = (trapped_shop(), Shell::new());
    shell.write("order.json", json!({"steps": shop::steps(&site, "kettle")}).to_string());
    let keyed = ["run", "order.json", "--idempotency-key", "basket 7", "--json"];
    assert!(run_trapped(&shell, &keyed, &trap, Victim::Host, 6));
    let id = shell.json(&["runs", "list"])["runs"][0]["runId"].as_str().unwrap().to_owned();
    assert!(shell.run(&["runs", "show", &id]).out.contains("3  click may have been sent"));

    for args in [&keyed[..], &["run", "order.json", "--resume", &id, "--json"]] {
        let ran = shell.run(args);
        let report: Value = serde_json::from_str(&ran.out).unwrap();
        assert_eq!(
            (ran.status, &report["failure"]["recovery"], shop::orders(&site, "kettle")),
            (1, &json!("verify_first"), 1)
        );
    }
    assert_eq!(
        shell.json(&["run", "order.json", "--resume", &id, "--redo", "--from", "0"])["outcome"],
        "completed"
    );
    assert_eq!(
        (shell.json(&keyed[..4])["runId"].as_str(), shop::orders(&site, "kettle")),
        (Some(id.as_str()), 2)
    );
}

#[test]
fn a_run_is_a_page_that_a_person_can_read() {
    let (site, shell) = (Site::start(), Shell::new());
    let hostile = "</pre><script>fetch('/hit')</script><img src=/hit>";
    let url = site.page(format!("<p role=alert>{}</p>", hostile.replace('<', "&lt;")));
    let steps = json!([
        {"tool": "navigate", "params": {"url": url}, "expect": [{"assert": "url", "contains": "page"}]},
        {"tool": "get_url", "params": {"timeoutMs": 700}, "expect": [{"assert": "text", "contains": "Saved"}]},
    ]);
    shell.write("look.json", json!({"name": hostile, "steps": steps}).to_string());
    assert_eq!(shell.run(&["run", "look.json"]).status, 1);
    let id = shell.json(&["runs", "list"])["runs"][0]["runId"].as_str().unwrap().to_owned();

    let page = shell.run(&["runs", "show", &id, "--html"]).out;
    let reader = Agent::at(&site.page(page));
    let rows = reader.ok("extract", json!({"container": "table"}))["rows"].take();
    assert_eq!((&rows[0]["State"], &rows[1]["State"]), (&json!("done"), &json!("failed, not sent")));
    assert!(
        rows[1]["Checks"].as_str().unwrap().contains(hostile)
            && rows[0]["ms"].as_str().unwrap().parse::<u64>().is_ok(),
        "{rows}"
    );
    assert_eq!(
        (
            reader
                .js("[...document.querySelectorAll('.failed img')].map((image) => image.naturalWidth > 500)"),
            site.hits("/hit")
        ),
        (json!([true]), 0)
    );
}
