//! Many rows with no browser.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};
use wellworn::{Code, Rows};
use wellworn_tests::Response;

use super::{browserless, proven_order};
use crate::commits::app::{App, ORDER_FORM, Task};

fn run(task: &Task, count: usize, change: impl FnOnce(&mut Rows)) -> Value {
    let list = (0..count).map(|n| Map::from_iter([("item".to_owned(), format!("part {n}").into())]));
    let mut rows = Rows::of_list("job", list.collect());
    change(&mut rows);
    browserless(task).run_rows(&rows, |_| ControlFlow::Continue(())).unwrap()
}

#[test]
fn rows_keep_their_connections_and_a_second_run_repeats_nothing() {
    let app = App::new(ORDER_FORM);
    let task = proven_order(&app);
    let connections = app.site.connections();
    let summary = run(&task, 60, |rows| (rows.jobs, rows.rate) = (3, 0));
    assert_eq!((&summary["counts"]["done"], app.writes().len()), (&json!(60), 60), "{summary:#}");
    assert!(app.site.connections() - connections <= 3);
    run(&task, 60, |rows| rows.rate = 0);
    assert!(app.writes().is_empty());
}

#[test]
fn the_jobs_keep_one_pace_between_them() {
    let app = App::new(ORDER_FORM);
    let task = proven_order(&app);
    let began = Instant::now();
    run(&task, 8, |rows| rows.jobs = 4);
    // A lower bound, which no slow machine can break: 15 gaps at 20 requests a second.
    assert!(began.elapsed() >= Duration::from_millis(750));
    assert_eq!(app.writes().len(), 8);
}

#[test]
fn retry_after_is_obeyed_for_a_read_and_a_commit_is_never_sent_again() {
    let app = App::new(ORDER_FORM);
    let task = proven_order(&app);
    let (busy, asked) =
        (Response::text("slow down").status(429).header("Retry-After", "1"), AtomicUsize::new(0));
    app.answer("/orders", busy.clone());
    app.route("/", move |_| {
        if asked.fetch_add(1, Ordering::SeqCst) == 0 { busy.clone() } else { Response::html(ORDER_FORM) }
    });
    let began = Instant::now();
    let summary = run(&task, 1, |_| {});
    assert!(began.elapsed() >= Duration::from_secs(1));
    assert_eq!((summary["rows"][0]["status"] == "done", app.writes().len()), (false, 1), "{summary:#}");
}

#[test]
fn a_host_names_the_engine_of_its_rows() {
    let app = App::new(ORDER_FORM);
    let task = proven_order(&app);
    let rows = |engine| json!({"flow": "job", "rows": [{"item": engine}], "engine": engine, "rate": 0});
    let by_plan = browserless(&task).host().call("run_row_list", rows("http")).unwrap();
    assert_eq!((&by_plan["counts"]["done"], app.writes().len()), (&json!(1), 1), "{by_plan:#}");
    let by_browser = browserless(&task).host().call("run_row_list", rows("browser")).unwrap_err();
    assert_eq!((by_browser.code(), app.writes().len()), (Code::NoBrowser, 0));
}
