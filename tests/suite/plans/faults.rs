//! A connection that is cut at any point gives at most one commit.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::json;
use wellworn::Cancel;
use wellworn_tests::{Request, Response};

use super::{browserless, proven_order};
use crate::commits::app::{App, ORDER_FORM, said};

#[test]
fn a_cut_before_or_after_each_request_never_gives_two_commits() {
    let (app, orders, cut) = (App::new(""), Arc::new(AtomicUsize::new(0)), Arc::new(Mutex::new(None)));
    for path in ["/", "/orders", "/thanks"] {
        let (orders, cut) = (orders.clone(), cut.clone());
        app.route(path, move |_: &Request| {
            let is_after = cut.lock().take_if(|(at, _)| *at == path).map(|(_, is_after)| is_after);
            orders.fetch_add(usize::from(path == "/orders" && is_after != Some(false)), Ordering::SeqCst);
            match path {
                _ if is_after.is_some() => Response::hang_up(Duration::ZERO),
                "/orders" => Response::redirect("/thanks"),
                "/" => Response::html(ORDER_FORM),
                _ => Response::html("<h1>Thanks</h1>"),
            }
        });
    }
    let task = proven_order(&app);
    let agent = browserless(&task);
    for (path, is_after, outcome, count) in [
        ("/", false, "completed", 1),
        ("/", true, "completed", 1),
        ("/orders", false, "halted", 0),
        ("/orders", true, "halted", 1),
        ("/thanks", false, "completed", 1),
        ("/thanks", true, "completed", 1),
    ] {
        orders.store(0, Ordering::SeqCst);
        *cut.lock() = Some((path, is_after));
        let call =
            json!({"name": "job", "args": {"item": "oil"}, "idempotencyKey": format!("{path} {is_after}")});
        let [report, _] = [(); 2].map(|()| agent.ok("run_flow", call.clone()));
        assert_eq!(
            (said(&report), orders.load(Ordering::SeqCst), app.writes().len()),
            (outcome, count, 1),
            "{path}: {report:#}"
        );
        assert!(outcome == "completed" || report["failure"]["recovery"] == "verify_first", "{report:#}");
    }
}

#[test]
fn cancelling_ends_the_wait_for_a_commits_answer_and_leaves_it_in_doubt() {
    let app = App::new(ORDER_FORM);
    let task = proven_order(&app);
    let (agent, cancel, held) = (browserless(&task), Cancel::new(), Arc::new(Mutex::new(())));
    let (_hold, gate, canceller) = (held.lock(), held.clone(), cancel.clone());
    app.route("/orders", move |_| {
        canceller.cancel();
        drop(gate.lock());
        Response::text("ok")
    });
    let error =
        cancel.run(|| agent.call("run_flow", json!({"name": "job", "args": {"item": "oil"}}))).unwrap_err();
    assert!(error.to_string().contains("may have been written"), "{error}");
    assert_eq!(app.writes(), ["/orders item=oil"]);
}
