//! Eight processes write to one store, and each is killed at a random moment, again and again.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use rusqlite::Connection;
use serde_json::{Value, json};

use super::{flow, offline};

/// With this set, the test is one of its own writers.
const WRITER: &str = "WELLWORN_TEST_WRITER";

/// Says what it has stored, after each call that has returned.
fn write_until_killed(home: &Path, writer: &str) {
    let session = offline(home);
    for name in (0..).map(|n| format!("{writer}-{n}")) {
        let acknowledge = |what: &str| writeln!(std::io::stdout().lock(), "\nstored {what} {name}").unwrap();
        let stored = session.import_flow(&flow(&name)).map(|_| acknowledge("flow"));
        if let Err(error) =
            stored.and_then(|()| session.approve_flow(&name)).map(|()| acknowledge("approval"))
        {
            // On a crowded machine a writer may wait too long for its turn.
            assert!(error.to_string().contains("Another process is holding it"), "{error}");
        }
    }
}

/// What a writer acknowledged before it was killed, which is `delay` after it had done so `count` times.
fn kill_a_writer(home: &Path, writer: &str, count: usize, delay: Duration) -> Vec<String> {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", "store::kills::no_acknowledged_flow_is_lost", "--nocapture"]);
    let mut process = command.env(WRITER, writer).current_dir(home).stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(process.stdout.take().unwrap()).lines().map(Result::unwrap);
    // The harness says "running" just before the store is opened, so some writers die while they open or make it.
    let mut lines = lines.filter(|line| line.starts_with("running") || line.starts_with("stored"));
    let mut said: Vec<String> = lines.by_ref().take(1 + count).collect();
    thread::sleep(delay);
    process.kill().unwrap();
    assert_eq!(process.wait().unwrap().code(), None, "{writer} ended by itself");
    said.extend(lines);
    said.split_off(1)
}

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |value| value.parse().unwrap())
}

#[test]
fn no_acknowledged_flow_is_lost() {
    if let Ok(writer) = env::var(WRITER) {
        return write_until_killed(&env::current_dir().unwrap(), &writer);
    }
    let (home, seed, rounds) =
        (tempfile::tempdir().unwrap(), setting("WELLWORN_SEED", 1), setting("WELLWORN_KILLS", 12));
    let one_after_another = |lane: u64| {
        let mut state = seed * 8 + lane;
        let mut below = move |most: u64| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (state >> 33) % most
        };
        let mut kill = |round| {
            let (count, delay) = (below(6) as usize, Duration::from_micros(below(30_000)));
            kill_a_writer(home.path(), &format!("w{lane}-{round}"), count, delay)
        };
        (0..rounds).flat_map(&mut kill).collect::<Vec<_>>()
    };
    let acknowledged: Vec<String> = thread::scope(|threads| {
        let lanes = Vec::from_iter((0..8).map(|lane| threads.spawn(move || one_after_another(lane))));
        lanes.into_iter().flat_map(|lane| lane.join().unwrap()).collect()
    });
    assert!(acknowledged.len() as u64 > 8 * rounds, "{acknowledged:?}");

    let (session, mut found) = (offline(home.path()), BTreeSet::new());
    let flows = session.list_flows().unwrap()["flows"].take();
    for listed in flows.as_array().unwrap() {
        // One that was never acknowledged may be there or not, but never in part.
        let name = listed["name"].as_str().unwrap();
        let stored: Value = serde_json::from_str(&session.export_flow(name).unwrap()).unwrap();
        assert_eq!(stored["steps"], flow(name)["steps"]);
        let search = json!({"intent": listed["intent"], "origin": listed["origin"]});
        assert_eq!(session.call("find_flows", search).unwrap()["candidates"][0]["name"], name);
        found.insert(format!("stored flow {name}"));
        found.extend((listed["status"] == "ready").then(|| format!("stored approval {name}")));
    }
    let lost: Vec<_> = acknowledged.iter().filter(|it| !found.contains(*it)).collect();
    assert!(lost.is_empty(), "{lost:?}");

    let db = Connection::open(home.path().join("wellworn.db")).unwrap();
    assert_eq!(db.query_row("PRAGMA integrity_check", [], |row| row.get(0)), Ok("ok".to_owned()));
    for table in ["flows", "flow_revisions", "flow_words"] {
        let count = db.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0));
        assert_eq!(count, Ok(flows.as_array().unwrap().len() as i64), "{table}");
    }
}
