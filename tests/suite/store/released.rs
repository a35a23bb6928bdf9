//! What each release stored still opens. The fixtures are in `tests/stored/`.

use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};
use tempfile::TempDir;
use wellworn::{Rows, read_json, read_text};
use wellworn_tests::{Agent, Response, Site};

use super::{fixture, offline};

/// Words for a model may be put better, and a site's record goes stale.
const FREE_TO_CHANGE: [&str; 4] = ["text", "reasons", "error", "stale"];

/// Each released schema's store, in a home of its own.
fn stores() -> Vec<(String, TempDir)> {
    let fresh = TempDir::new().unwrap();
    offline(fresh.path()).list_flows().unwrap();
    let db = Connection::open(fresh.path().join("wellworn.db")).unwrap();
    let newest: u32 = db.query_row("PRAGMA user_version", [], |row| row.get(0)).unwrap();
    let copy = |name: String| {
        let home = TempDir::new().unwrap();
        fs::copy(fixture(&name).join("wellworn.db"), home.path().join("wellworn.db")).unwrap();
        (name, home)
    };
    (1..=newest).map(|schema| copy(format!("schema-{schema}"))).collect()
}

#[track_caller]
fn assert_still_has(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (_, Value::Object(fields)) => {
            // A step's parameter may have any of those names.
            let is_fixed = |key: &str| place.contains(".params") || !FREE_TO_CHANGE.contains(&key);
            for (key, field) in fields.iter().filter(|(key, _)| is_fixed(key)) {
                assert_still_has(&now[key], field, &format!("{place}.{key}"));
            }
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_still_has(now, then, place));
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

/// It has the fixtures' pages, at another origin.
fn shop() -> Site {
    Site::with(|request| match request.path.as_str() {
        "/" => Some(Response::html(
            "<form method=post action=/order><label>Item <input name=item></label><button>Order</button></form>",
        )),
        "/order" => Some(Response::html("<h1>Thanks</h1>")),
        _ => None,
    })
}

fn replays(agent: &Agent, site: &Site, item: &str) {
    let run = json!({"name": "order", "args": {"item": item}, "origin": site.origin()});
    let report = agent.ok("run_flow", run);
    assert_eq!(report["outputs"]["text"]["text"], "Thanks", "{report}");
    assert_eq!(wellworn_tests::shop::orders(site, item), 1);
}

#[test]
fn each_store_is_full_and_answers_as_it_did() {
    for (name, home) in stores() {
        let db = Connection::open(home.path().join("wellworn.db")).unwrap();
        let mut tables = db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").unwrap();
        for table in tables.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap) {
            let has_rows = db.prepare(&format!("SELECT 1 FROM {table}")).and_then(|mut it| it.exists([]));
            assert_eq!(has_rows, Ok(true), "{name} has nothing in {table}");
        }
        let session = offline(home.path());
        for line in read_text(&fixture(&name).join("answers.jsonl")).unwrap().lines() {
            let then: Value = serde_json::from_str(line).unwrap();
            let now = match (then["host"].as_str(), then["params"].clone()) {
                (Some(method), params) => session.host().call(method, params),
                (None, params) => session.call(then["tool"].as_str().unwrap(), params),
            };
            assert_still_has(
                &now.unwrap(),
                &then["result"],
                &format!("{name} {}{}", then["host"], then["tool"]),
            );
        }
        assert_eq!(session.compile_flows().unwrap()["flows"][0]["name"], "read-the-button", "{name}");
        assert_eq!(session.doctor()["checks"][0]["ok"], true, "{name}");
    }
}

#[test]
fn each_stores_keys_still_keep_work_from_being_done_twice() {
    for (name, home) in stores() {
        let session = offline(home.path());
        let again = |item: &str, key: &str| {
            session.call("run_flow", json!({"name": "order", "args": {"item": item}, "idempotencyKey": key}))
        };
        assert_eq!(again("007", "done").unwrap()["outcome"], "completed", "{name}");
        assert_eq!(again("mop", "cut off").unwrap()["failure"]["recovery"], "verify_first", "{name}");
        let rows = Rows::new("order", home.path().join("rows.csv"));
        fs::write(&rows.file, "item\nbolt\n").unwrap();
        let summary = session.run_rows(&rows, |_| std::ops::ControlFlow::Continue(())).unwrap();
        assert_eq!(summary["rows"][0]["status"], "already_done", "{name}");
    }
}

#[test]
fn each_stores_keys_outlive_a_new_revision_and_its_flows_are_known_as_twins() {
    for (name, home) in stores() {
        let session = offline(home.path());
        session.approve_flow("order").unwrap();
        assert_eq!(session.show_flow("order").unwrap()["revision"], 2, "{name}");
        let again = json!({"name": "order", "args": {"item": "007"}, "idempotencyKey": "done"});
        assert_eq!(session.call("run_flow", again).unwrap()["outcome"], "completed", "{name}");

        let mut flow: Value = session.export_flow("order").unwrap().parse().unwrap();
        flow["name"] = "twin".into();
        assert_eq!(session.import_flow(&flow).unwrap()["flow"]["name"], "order", "{name}");
    }
}

#[test]
fn each_stores_approved_flow_replays() {
    let site = shop();
    for (name, home) in stores() {
        let agent = Agent::with(|config| {
            (config.home, config.policy.flow_origins) = (Some(home.path().into()), vec![site.origin()]);
        });
        replays(&agent, &site, &name);
    }
}

#[test]
fn a_flow_of_each_format_is_imported_pulled_and_replayed() {
    let (site, author) = (shop(), Agent::start());
    let is_known = |version: &u64| {
        let script = json!({"version": version, "steps": [{"tool": "list_tabs"}]});
        author.call("run_script", json!({"script": script})).is_ok()
    };
    assert!(is_known(&1));
    for format in (1..).take_while(is_known) {
        let kept = fixture(&format!("format-{format}"));
        let agent = || Agent::with(|config| config.policy.flow_origins = vec![site.origin()]);
        let (importer, puller, flow) = (agent(), agent(), read_json(&kept.join("flow.json")).unwrap());
        assert_eq!(flow["version"], format);
        importer.import_flow(&flow).unwrap();
        let exported = serde_json::from_str(&importer.export_flow("order").unwrap()).unwrap();
        assert_still_has(&exported, &flow, "flow.json");

        puller.init_registry(kept.join("registry").to_str().unwrap()).unwrap();
        puller.trust_key(read_text(&kept.join("signer.txt")).unwrap().trim(), "signer").unwrap();
        puller.pull_flows(None, &[]).unwrap();
        for (agent, how) in [(importer, "imported"), (puller, "pulled")] {
            agent.approve_flow("order").unwrap();
            replays(&agent, &site, &format!("{how} {format}"));
        }
    }
}
