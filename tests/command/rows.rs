//! `wellworn flows run --rows`, counted at the server.

use std::ops::ControlFlow;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use wellworn::{Cancel, Rows};
use wellworn_tests::{Agent, Request, Response, Site, shop, step};

use crate::shell::Shell;

const ORDER: [&str; 5] = ["flows", "run", "order", "--rows", "rows.csv"];

fn learnt(site: &Site) -> (Agent, Shell) {
    let agent = Agent::start();
    shop::learn(&agent, site);
    let shell = Shell::at(agent.home());
    (agent, shell)
}

/// The exit status, and each row's status.
fn statuses(shell: &Shell, args: &[&str]) -> (i32, String) {
    let ran = shell.run(&[args, &["--json"]].concat());
    let result: Value = serde_json::from_str(&ran.out).unwrap();
    let rows = result["rows"].as_array().unwrap_or_else(|| panic!("{ran:?}"));
    (ran.status, rows.iter().map(|row| row["status"].as_str().unwrap()).collect::<Vec<_>>().join(" "))
}

fn order(shell: &Shell, more: &[&str]) -> (i32, String) {
    statuses(shell, &[&ORDER, more].concat())
}

type Trap = Arc<Mutex<Option<(u32, Signal, Box<dyn FnMut(&Request) -> bool + Send>)>>>;

/// A shop that signals the command when a request fits, before it answers.
fn trapped_shop() -> (Site, Trap) {
    let trap = Trap::default();
    let set = trap.clone();
    let site = shop::open(move |request| {
        if let Some((host, signal, _)) = set.lock().take_if(|(_, _, fits)| fits(request)) {
            kill_process(Pid::from_raw(host as i32).unwrap(), signal).unwrap();
        }
    });
    (site, trap)
}

/// Signals the command at the `nth` request for `path`, and gives its exit code.
fn strike(
    shell: &Shell,
    trap: &Trap,
    more: &[&str],
    signal: Signal,
    path: &'static str,
    mut nth: usize,
) -> Option<i32> {
    let scratch = tempfile::TempDir::new().unwrap();
    let mut set = trap.lock();
    let mut command = shell.command(&[&ORDER, more].concat());
    let mut host =
        command.env("TMPDIR", scratch.path()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let fits = move |request: &Request| {
        nth -= usize::from(request.path == path);
        nth == 0
    };
    *set = Some((host.id(), signal, Box::new(fits)));
    drop(set);
    host.wait().unwrap().code()
}

#[test]
fn after_a_kill_no_write_is_repeated_and_the_rest_is_done() {
    let (site, trap) = trapped_shop();
    let (_agent, shell) = learnt(&site);
    let counts = || ["a", "b", "c", "d"].map(|item| shop::orders(&site, item));
    shell.write("rows.csv", "item\na\na\nb\nc\n");
    // While the second row opens its page, and then when the third row's order has arrived.
    assert_eq!((strike(&shell, &trap, &[], Signal::KILL, "/", 2), counts()), (None, [1, 0, 0, 0]));
    assert_eq!((strike(&shell, &trap, &[], Signal::KILL, "/order", 2), counts()), (None, [2, 1, 0, 0]));

    shell.write("rows.csv", "Item;Note\nd;new\nc;\nb;\na;\na;\n");
    assert_eq!(order(&shell, &[]), (1, "done done in_doubt already_done already_done".into()));
    let said = shell.run(&ORDER).out;
    assert!(
        said.contains("line 4: in doubt (run ") && said.contains("5 rows: 4 already done, 1 in doubt"),
        "{said}"
    );
    assert_eq!(counts(), [2, 1, 1, 1]);

    assert_eq!((order(&shell, &["--redo", "4"]).0, counts()), (0, [2, 2, 1, 1]));
    for _ in 0..2 {
        assert_eq!((order(&shell, &["--idempotency-key", "June"]).0, counts()), (0, [4, 3, 2, 2]));
    }
}

#[test]
fn jobs_that_are_killed_and_commands_that_race_order_nothing_twice() {
    let (site, trap) = trapped_shop();
    let (_agent, shell) = learnt(&site);
    let items: Vec<String> = (0..12).map(|n| format!("item{n}")).collect();
    shell.write("rows.csv", format!("item\n{}", items.join("\n")));
    assert_eq!(strike(&shell, &trap, &["--jobs", "3"], Signal::KILL, "/order", 3), None);
    std::thread::scope(|threads| _ = [(); 2].map(|()| threads.spawn(|| order(&shell, &["--jobs", "2"]))));
    let (_, statuses) = order(&shell, &[]);
    assert!((1..=3).contains(&statuses.matches("in_doubt").count()), "{statuses}");
    for (item, status) in items.iter().zip(statuses.split(' ')) {
        assert!(
            matches!((status, shop::orders(&site, item)), ("already_done", 1) | ("in_doubt", 0 | 1)),
            "{statuses}"
        );
    }
}

#[test]
fn ctrl_c_lets_the_row_under_way_finish() {
    let (site, trap) = trapped_shop();
    let (_agent, shell) = learnt(&site);
    shell.write("rows.csv", "item\na\nb\nc\n");
    assert_eq!(strike(&shell, &trap, &[], Signal::INT, "/review", 2), Some(1));
    assert_eq!(order(&shell, &[]), (0, "already_done already_done done".into()));
}

#[test]
fn jobs_run_at_the_same_time() {
    let (waiting, met) = (Arc::new((Mutex::new(0), Condvar::new())), Arc::new(AtomicUsize::new(0)));
    let meetings = met.clone();
    let site = shop::open(move |request| {
        if request.path == "/review" && request.query.contains("pair") {
            let mut count = waiting.0.lock();
            *count += 1;
            waiting.1.notify_all();
            waiting.1.wait_while_for(&mut count, |count| *count < 2, Duration::from_secs(25));
            meetings.fetch_add(usize::from(*count == 2), Ordering::Relaxed);
        }
    });
    let (_agent, shell) = learnt(&site);
    shell.write("rows.csv", "item\nfirst\npair\npair\n");
    assert_eq!(order(&shell, &["--jobs", "2"]), (0, "done done done".into()));
    assert_eq!((met.load(Ordering::Relaxed), shop::orders(&site, "pair")), (2, 2));
}

#[test]
fn a_file_is_checked_whole_before_any_row_runs_and_its_values_stay_as_typed() {
    let site = shop::open(|_| {});
    let (_agent, shell) = learnt(&site);
    shell.write("rows.csv", "item,note\n007,\n,lost\n");
    let refused = shell.run(&ORDER);
    assert!(
        refused.status == 2 && refused.err.contains("rows.csv: line 3: it has no value for item"),
        "{refused:?}"
    );
    shell.write("rows.csv", "item\n007\n");
    for flags in [["--jobs", "0"], ["--redo", "1"], ["--arg", "item=x"], ["--arg", "colour=x"]] {
        assert_eq!(shell.run(&[&ORDER[..], &flags].concat()).status, 2, "{flags:?}");
    }
    assert_eq!(site.hits("/order"), 1);

    let utf16 =
        "\u{feff}Orders for May\r\n\r\nITEM\tNote\r\n007\t\r\n\t\r\n${SECRET:x}\t\r\n\r\n".encode_utf16();
    shell.write("rows.csv", utf16.flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    let ran = shell.run(&ORDER);
    assert_eq!((ran.status, ran.err.as_str()), (0, "1/2 line 4: done\n2/2 line 6: done\n"), "{ran:?}");
    shell.write("rows.jsonl", "{\"item\": \"007\"}\n{\"item\": 1.50}\n");
    assert_eq!(statuses(&shell, &["flows", "run", "order", "--rows", "rows.jsonl"]).1, "already_done done");
    assert_eq!(["007", "${SECRET:x}", "1.50"].map(|item| shop::orders(&site, item)), [1; 3]);
}

/// A desk whose form is down while `outages` lasts, and which answers "bad" with an error after taking it.
fn desk(outages: Arc<AtomicUsize>) -> Site {
    let looks = AtomicUsize::new(0);
    Site::with(move |request| {
        let is_down =
            || outages.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_ok();
        let page = match request.path.as_str() {
            "/" if is_down() => Response::html("<h1>Back soon</h1>"),
            "/" => Response::html(
                "<form method=post action=/order><label>Item <input name=item></label><button>Order</button></form>",
            ),
            "/order" if request.param("item").unwrap() == "bad" => Response::html("Broken").status(500),
            "/order" => Response::html("<h1>Thanks</h1>"),
            "/stock" => Response::html(
                "<form action=/count><label>Item <input name=item></label><button>Look</button></form>",
            ),
            "/count" => Response::html(format!("<h1>look {}</h1>", looks.fetch_add(1, Ordering::Relaxed))),
            _ => return None,
        };
        Some(page.header("Cache-Control", "no-store"))
    })
}

fn record(agent: &Agent, intent: &str, url: String, button: &str) {
    agent.ok("start_task", json!({"intent": intent, "url": url}));
    agent.batch([
        step("type", json!({"target": {"label": "Item"}, "text": "recorded"})),
        step("click", json!({"target": {"role": "button", "name": button}})),
        step("get_text", json!({"selector": "h1"})),
    ]);
    agent.ok("finish_task", json!({"success": true}));
}

#[test]
fn a_row_that_halted_is_tried_again_only_if_it_wrote_nothing() {
    let outages = Arc::new(AtomicUsize::new(0));
    let (site, agent) = (desk(outages.clone()), Agent::start());
    record(&agent, "order", site.url("/"), "Order");
    let shell = Shell::at(agent.home());
    shell.write("rows.csv", "item\na\nb\nbad\nc\n");
    let pending = shell.run(&ORDER);
    assert!(pending.status == 1 && pending.err.contains("pending"), "{pending:?}");

    agent.approve_flow("order").unwrap();
    outages.store(1, Ordering::Relaxed);
    assert_eq!(order(&shell, &[]), (1, "failed done in_doubt done".into()));
    assert_eq!(order(&shell, &[]), (1, "done already_done in_doubt already_done".into()));
    shell.write("rows.csv", "item\na\nb\nfixed\nc\n");
    assert_eq!(order(&shell, &[]), (0, "already_done already_done done already_done".into()));
    assert_eq!(["a", "b", "bad", "fixed", "c"].map(|item| shop::orders(&site, item)), [1; 5]);
}

#[test]
fn a_read_only_flow_gives_fresh_data_each_time() {
    let (site, agent) = (desk(Arc::default()), Agent::start());
    record(&agent, "look", site.url("/stock"), "Look");
    let shell = Shell::at(agent.home());
    shell.write("rows.csv", "item\nmop\n");
    for look in ["look 1", "look 2"] {
        let said = shell.run(&["flows", "run", "look", "--rows", "rows.csv"]).out;
        assert!(said.starts_with("line 2: done {") && said.contains(look), "{said}");
    }
}

#[test]
fn a_refused_sign_in_is_tried_once_whatever_the_number_of_jobs() {
    let site = Site::with(|request| {
        Some(match (request.path.as_str(), request.param("password")) {
            ("/login", None) => Response::html(
                "<form method=post><label>Password <input type=password name=password></label><button>Log in</button></form>",
            ),
            ("/login", Some(password)) if password == "right-horse" => Response::redirect("/stock"),
            ("/login", _) => Response::html("<p role=alert>Wrong password</p>").status(401),
            _ => Response::html(
                "<h1>Stock</h1><form><label>Item <input name=item></label><button>Look</button></form>",
            ),
        })
    });
    let agent = Agent::with(|config| _ = config.secrets.insert("pass".into(), "right-horse".into()));
    agent.ok("start_task", json!({"intent": "order", "url": site.url("/login")}));
    agent.ok("type", json!({"target": {"label": "Password"}, "text": "${SECRET:pass}"}));
    agent.click("Log in");
    agent.ok("type", json!({"target": {"label": "Item"}, "text": "recorded"}));
    agent.click("Look");
    agent.read("h1");
    agent.ok("finish_task", json!({"success": true}));
    let shell = Shell::at(agent.home());
    shell.write("rows.csv", "item\na\nb\nc\n");
    shell.write("wrong.env", "pass=wrong-horse");
    assert_eq!(
        order(&shell, &["--jobs", "3", "--secrets", "wrong.env"]),
        (1, "failed not_run not_run".into())
    );
    assert_eq!(site.requests().iter().filter(|it| it.text().contains("wrong-horse")).count(), 1);
    shell.write("right.env", "pass=right-horse");
    assert_eq!(order(&shell, &["--jobs", "2", "--secrets", "right.env"]), (0, "done done done".into()));
}

#[test]
fn a_host_hears_of_each_row_and_can_cancel_in_the_middle_of_one() {
    let cancel = Cancel::new();
    let switch = cancel.clone();
    let site = shop::open(move |request| {
        if request.path == "/order" && request.text() == "item=b" {
            switch.cancel();
            // The answer is held, so that the row is still under way when the call sees the switch.
            std::thread::park();
        }
    });
    let (agent, _) = learnt(&site);
    let rows = Rows::new("order", agent.home().join("rows.csv"));
    std::fs::write(&rows.file, "item\na\nb\nc").unwrap();
    let mut heard = Vec::new();
    let hear = |row: &Value| {
        heard.push(format!("{}/{} {}", row["finished"], row["total"], row["status"].as_str().unwrap()));
        ControlFlow::Continue(())
    };
    let summary = cancel.run(|| agent.run_rows(&rows, hear)).unwrap();
    assert_eq!(heard, ["1/3 done", "2/3 in_doubt"]);
    assert_eq!((&summary["stopped"]["code"], &summary["counts"]["notRun"]), (&json!("CANCELLED"), &json!(1)));
    agent.run_rows(&rows, |_| ControlFlow::Continue(())).unwrap();
    assert_eq!(["a", "b", "c"].map(|item| shop::orders(&site, item)), [1; 3]);
}

#[test]
fn a_flow_that_is_quarantined_stops_the_rows_that_are_left() {
    let outages = Arc::new(AtomicUsize::new(0));
    let (site, agent) = (desk(outages.clone()), Agent::start());
    record(&agent, "order", site.url("/"), "Order");
    agent.approve_flow("order").unwrap();
    let shell = Shell::at(agent.home());
    shell.write("rows.csv", "item\na\nb\nc\nd\ne\n");
    outages.store(usize::MAX, Ordering::Relaxed);
    let ran = shell.run(&ORDER);
    assert!(ran.status == 1 && ran.out.contains("quarantined"), "{ran:?}");
    assert!(ran.out.contains("5 rows: 3 failed, 2 not run"), "{ran:?}");
}
