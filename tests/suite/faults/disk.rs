//! A disk that fills up in the middle of a session.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::json;
use wellworn::{Code, Config, Session};
use wellworn_tests::{Agent, Response, Site, alone, shop};

use super::{each_kind, in_little_time, works};

const DISK_BYTES: usize = 64 << 20;

/// `set_full` fills the disk that the agent's home is on, or makes room again.
fn nothing_is_sent_unrecorded_or_lost(
    agent: &Agent,
    set_full: impl Fn(bool) + Clone + Send + Sync + 'static,
) {
    let fill_up = set_full.clone();
    let site = shop::open(move |request| {
        if request.path == "/review" && request.query == "item=during" {
            fill_up(true);
        }
    });
    let halted = agent.ok("batch", json!({"steps": shop::steps(&site, "during")}));
    assert_eq!((&halted["haltedAt"], &halted["failure"]["code"]), (&json!(3), &json!("STORAGE")));
    set_full(false);

    agent.ok("start_task", json!({"intent": "order", "url": site.url("/")}));
    agent.batch(shop::steps(&site, "before").split_off(1));
    set_full(true);
    for (tool, params) in [
        ("batch", json!({"steps": shop::steps(&site, "during")})),
        ("screenshot", json!({"name": "page.png"})),
        ("finish_task", json!({"success": true})),
    ] {
        let error = agent.fails(tool, params, Code::Storage).to_string();
        assert!(error.contains("free space") || error.contains("cannot save"), "{error}");
    }
    assert_eq!(agent.read("h1"), "Thanks");
    set_full(false);
    assert_eq!(agent.ok("finish_task", json!({"success": true}))["flow"]["name"], "order");
    agent.approve_flow("order").unwrap();
    agent.ok("run_flow", json!({"name": "order", "args": {"item": "after"}}));
    assert_eq!(["before", "during", "after"].map(|item| shop::orders(&site, item)), [1, 0, 1]);
    let saved = agent.text("screenshot", json!({"name": "page.png"}));
    assert!(saved.contains("/page.png"), "half a file has taken the name: {saved}");
}

/// It needs no privilege, but the browser does not feel it.
#[test]
fn when_no_file_may_grow_a_call_says_so_and_the_session_goes_on() {
    if alone::argument().is_none() {
        alone::pass(&mut alone::command(&["--ignore-signal=XFSZ"], ""));
        return;
    }
    let usual = getrlimit(Resource::Fsize);
    nothing_is_sent_unrecorded_or_lost(&Agent::start(), move |is_full| {
        let current = if is_full { Some(0) } else { usual.current };
        setrlimit(Resource::Fsize, Rlimit { current, maximum: usual.maximum }).unwrap();
    });
}

fn fill(disk: &Path, is_full: bool) {
    let ballast = disk.join("ballast");
    if !is_full {
        return fs::remove_file(ballast).unwrap();
    }
    let error = fs::write(ballast, vec![0; DISK_BYTES + 1]).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::StorageFull);
}

#[test]
fn when_a_real_disk_is_full_a_call_says_so_and_the_session_goes_on() {
    let Some(disks) = alone::argument() else {
        let folder = tempfile::tempdir().unwrap();
        let disks = folder.path().to_str().unwrap();
        let mount = format!(
            r#"for disk in home tmp; do
            mkdir -p "$0/$disk" && mount -t tmpfs -o size={DISK_BYTES} none "$0/$disk" || exit; done; exec "$@""#
        );
        let private = ["unshare", "--map-root-user", "--mount", "sh", "-c", &mount, disks];
        if !Command::new("env").args(private).arg("true").status().unwrap().success() {
            return wellworn_tests::skip("this user cannot mount a small disk in a namespace of its own");
        }
        alone::pass(alone::command(&private, disks).env("TMPDIR", folder.path().join("tmp")));
        return;
    };
    let [home, tmp] = ["home", "tmp"].map(|disk| Path::new(&disks).join(disk));
    let agent = Agent::with(|config| config.home = Some(home.clone()));
    let disk = home.clone();
    nothing_is_sent_unrecorded_or_lost(&agent, move |is_full| fill(&disk, is_full));

    let file = || Response::bytes("application/octet-stream", vec![7; 100_000]);
    let site = Site::with(move |request| (request.path == "/file").then(file));
    let download = json!({"url": site.url("/file")});
    fill(&home, true);
    let error = agent.call("download", download.clone()).unwrap_err().to_string();
    assert!(error.contains("download folder"), "{error}");
    fill(&home, false);
    assert_eq!(agent.ok("download", download)["bytes"], 100_000);

    // Some browsers keep their shared memory there, so whether a call succeeds is up to the browser.
    fill(&tmp, true);
    each_kind().into_iter().for_each(|(tool, params)| _ = in_little_time(&agent, tool, params));
    fill(&tmp, false);
    works(&agent, &site, "open_tab");
    drop(agent);
    assert_eq!(tmp.read_dir().unwrap().count(), 0);
}

#[test]
fn a_temporary_folder_that_cannot_be_written_is_named() {
    let Some(home) = alone::argument() else {
        let home = tempfile::tempdir().unwrap();
        alone::pass(
            alone::command(&[], home.path().to_str().unwrap()).env("TMPDIR", home.path().join("none")),
        );
        return;
    };
    let mut config = Config::default();
    config.home = Some(home.into());
    let error = Session::new(config).unwrap().call("scout", json!({})).unwrap_err();
    assert!(error.code() == Code::NoBrowser && error.to_string().contains("set TMPDIR"), "{error}");
}
