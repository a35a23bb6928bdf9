//! A file that is not a sound store of ours is refused, and stays as it was.

use std::fs;
use std::path::Path;

use rusqlite::Connection;
use rusqlite::config::DbConfig;
use serde_json::json;
use tempfile::TempDir;
use wellworn::Code;

use super::{fixture, flow, offline};

const PAGE: usize = 4096;

fn spoilt(spoil: impl FnOnce(&Path)) -> TempDir {
    let home = TempDir::new().unwrap();
    let file = home.path().join("wellworn.db");
    fs::copy(fixture("schema-1").join("wellworn.db"), &file).unwrap();
    spoil(&file);
    home
}

fn edit(file: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(file).unwrap();
    change(&mut bytes);
    fs::write(file, bytes).unwrap();
}

fn run(file: &Path, sql: &str) {
    Connection::open(file).unwrap().execute_batch(sql).unwrap();
}

/// Leaves the change in the log, as a process that is killed does.
fn run_and_die(file: &Path, sql: &str) {
    let db = Connection::open(file).unwrap();
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    db.execute_batch(sql).unwrap();
}

fn wipe(file: &Path, table: &str) {
    let ask = "SELECT rootpage FROM sqlite_schema WHERE name = ?";
    let page: u32 = Connection::open(file).unwrap().query_row(ask, [table], |row| row.get(0)).unwrap();
    edit(file, |bytes| bytes[(page as usize - 1) * PAGE..][..PAGE].fill(0));
}

#[test]
fn it_gets_a_clear_message_and_no_byte_of_it_changes() {
    let (damaged, newer, foreign) = ("the store is damaged", "a newer Wellworn", "not a Wellworn store");
    let another_programs = |file: &Path, sql: &str| {
        fs::remove_file(file).unwrap();
        run(file, sql);
    };
    let damaged_with_a_log = |file: &Path, damage: &dyn Fn(&Path)| {
        let log = file.with_extension("db-wal");
        run_and_die(file, "UPDATE flows SET failures = 1");
        let [bytes, logged] = [file, &log].map(|it| fs::read(it).unwrap());
        fs::remove_file(&log).and_then(|()| fs::write(file, bytes)).unwrap();
        damage(file);
        fs::write(log, logged).unwrap();
    };
    let cases = [
        ("not a database", damaged, spoilt(|file| edit(file, |bytes| bytes.fill(7)))),
        ("cut short", damaged, spoilt(|file| edit(file, |bytes| bytes.truncate(bytes.len() / 2)))),
        ("a table that the call reads", damaged, spoilt(|file| wipe(file, "flow_revisions"))),
        ("a table that it does not", damaged, spoilt(|file| wipe(file, "journal"))),
        ("an index", damaged, spoilt(|file| wipe(file, "sqlite_autoindex_runs_2"))),
        ("with a log", damaged, spoilt(|file| damaged_with_a_log(file, &|file| wipe(file, "macros")))),
        ("only a log", damaged, spoilt(|file| damaged_with_a_log(file, &|file| edit(file, Vec::clear)))),
        ("newer", newer, spoilt(|file| run(file, "PRAGMA user_version = 99"))),
        ("newer in its log", newer, spoilt(|file| run_and_die(file, "PRAGMA user_version = 99"))),
        ("no schema of ours", foreign, spoilt(|file| run(file, "PRAGMA user_version = -1"))),
        ("another program's", foreign, spoilt(|file| another_programs(file, "CREATE TABLE t (x)"))),
        ("and versioned", foreign, spoilt(|file| another_programs(file, "PRAGMA user_version = 1"))),
    ];
    for (case, said, home) in cases {
        let files = || ["wellworn.db", "wellworn.db-wal"].map(|name| fs::read(home.path().join(name)).ok());
        let (before, session) = (files(), offline(home.path()));
        for refused in [
            session.list_flows(),
            session.import_flow(&flow("new")),
            session.call("batch", json!({"steps": [{"tool": "get_url"}]})),
        ] {
            let error = refused.expect_err(case);
            let parts = ["wellworn.db: ", said, "left untouched"].map(|it| error.to_string().contains(it));
            assert_eq!((error.code(), parts), (Code::Storage, [true; 3]), "{case}: {error}");
        }
        drop(session);
        assert!(files() == before, "{case}");
    }
}

#[test]
fn the_doctor_reads_all_of_a_store_that_is_too_large_to_check_on_opening() {
    let home = spoilt(|file| {
        run(file, "UPDATE runs SET screenshot = zeroblob(9 << 20) WHERE serial = 1");
        wipe(file, "macros");
    });
    let session = offline(home.path());
    assert_eq!(session.list_flows().unwrap()["flows"][0]["name"], "order");
    let check = session.doctor()["checks"][0].take();
    assert!(check["detail"].as_str().unwrap().contains("the store is damaged"), "{check}");
}
