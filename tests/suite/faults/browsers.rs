//! Browsers that crash, freeze, or never start.

use std::fs::{self, File};
use std::sync::mpsc;
use std::thread;

use rustix::process::Signal;
use serde_json::json;
use wellworn::{Cancel, Code};
use wellworn_tests::{Agent, Launcher, Site, quickest_browser, step};

use super::{each_kind, each_kind_fails, in_little_time, with_own_browser, works};

#[test]
fn a_renderer_that_dies_under_a_call_ends_it_at_once() {
    let (asked, was_asked) = mpsc::channel();
    let site = Site::with(move |request| (request.path == "/slow").then(|| asked.send(())).and(None));
    let (agent, launcher) = with_own_browser();
    let stall = "const it = new XMLHttpRequest(); it.open('GET', '/slow?ms=600000', false); it.send()";
    for (tool, params) in [
        ("click", json!({"selector": "button"})),
        ("run_js", json!({"code": stall})),
        ("batch", json!({"steps": [step("click", json!({"selector": "button"}))]})),
    ] {
        agent.goto(&site.page(format!("<button onclick=\"{stall}\">Go</button>")));
        let result = thread::scope(|scope| {
            let call = scope.spawn(|| agent.call(tool, params));
            was_asked.recv().unwrap();
            let renderers = launcher.process().family().into_iter().filter(|it| it.is_renderer());
            renderers.for_each(|renderer| renderer.signal(Signal::KILL));
            call.join().unwrap()
        });
        let failure = result.map_or_else(|error| json!(error), |mut report| report["failure"].take());
        assert_eq!(failure["code"], "BROWSER_LOST", "{tool}: {failure}");
        assert!(failure["error"].as_str().unwrap().contains("crashed. Navigate"), "{failure}");
        assert!(agent.fails("scout", json!({}), Code::BrowserLost).to_string().contains("crashed"));
    }
    works(&agent, &site, "navigate");
}

#[test]
fn a_browser_that_dies_with_a_held_request_unread_ends_the_call() {
    let (site, launcher) =
        (Site::start(), Launcher::new(&[("BROWSER", &quickest_browser().to_string_lossy())]));
    // The event is passed on only once the browser has gone, so that the answer to it cannot be sent.
    launcher.run_first(
        r#"mkfifo "$here/events"
        setsid sed -uz "/Fetch.requestPaused.*last-words/e { kill -9 -$$; cat; } <'$here/alive'" <"$here/events" >&4 3<&- &
        exec 4>"$here/events""#,
    );
    let agent = Agent::with(|config| {
        config.browser.executable = launcher.executable();
        config.policy.allowed_origins = Some(vec![site.url("")]);
    });
    agent.goto(&site.page("<button onclick=\"fetch('/last-words')\">Go</button>"));
    agent.fails("click", json!({"selector": "button"}), Code::BrowserLost);
    assert_eq!(site.hits("/last-words"), 0);
    works(&agent, &site, "navigate");
}

#[test]
fn a_frozen_browser_holds_no_call_however_large_and_does_not_hold_up_closing() {
    let (site, (agent, launcher)) = (Site::start(), with_own_browser());
    works(&agent, &site, "navigate");
    let signal = |signal| launcher.process().family().into_iter().for_each(|it| it.signal(signal));
    let overfill = || {
        signal(Signal::STOP);
        // More than the connection can hold unread.
        for _ in 0..8 {
            let code = format!("1 // {}", "x".repeat(90_000));
            let params = json!({"code": code, "timeoutMs": 20});
            agent.fails("run_js", params, Code::Timeout);
        }
    };
    overfill();
    each_kind_fails(&agent, Code::Timeout);
    signal(Signal::CONT);
    works(&agent, &site, "open_tab");

    overfill();
    drop(agent);
    launcher.await_exit();
}

#[test]
fn a_browser_that_hangs_at_its_start_holds_up_no_other_session() {
    let (site, launcher) = (Site::start(), Launcher::new(&[]));
    launcher.run_first("sleep 600 >\"$here/alive\"");
    let [stuck, queued] =
        [(); 2].map(|()| Agent::with(|config| config.browser.executable = launcher.executable()));
    let cancel = Cancel::new();
    thread::scope(|scope| {
        let params = json!({"url": "about:blank", "timeoutMs": 120_000});
        let start = scope.spawn(|| cancel.run(|| stuck.call("navigate", params)));
        while launcher.flags().is_empty() {
            thread::yield_now();
        }
        let waited = in_little_time(&queued, "scout", json!({}));
        works(&Agent::start(), &site, "navigate");
        cancel.cancel();
        assert!(waited.unwrap().1.contains("still starting"));
        assert_eq!(start.join().unwrap().unwrap_err().code(), Code::Cancelled);
    });
    let (code, message) = in_little_time(&stuck, "scout", json!({})).unwrap();
    assert!(code == Code::NoBrowser && message.contains("did not answer in time"), "{message}");
}

#[test]
fn a_browser_that_hangs_at_its_start_is_not_waited_for_to_save_its_profile() {
    let launcher = Launcher::new(&[]);
    // It leaves a note if it is asked to close, and goes on hanging.
    launcher.run_first("grep -qz Browser.close <&3 && touch \"$here/asked\"; sleep 600");
    let agent = Agent::with(|config| {
        (config.browser.executable, config.browser.profile) =
            (launcher.executable(), Some("work".to_owned()));
    });
    assert_eq!(in_little_time(&agent, "scout", json!({})).unwrap().0, Code::NoBrowser);
    assert!(!launcher.executable().unwrap().with_file_name("asked").exists());
}

#[test]
fn a_browser_that_dies_at_its_start_is_quoted_and_takes_its_helpers_with_it() {
    let launcher = Launcher::new(&[]);
    launcher
        .run_first("exec >\"$here/alive\"; sleep 600 3>&- 4>&- & echo 'libnss3.so is missing' >&2; exit 127");
    let agent = Agent::with(|config| config.browser.executable = launcher.executable());
    for (tool, params) in each_kind() {
        let error = agent.fails(tool, params, Code::NoBrowser).to_string();
        assert!(error.contains("did not start") && error.contains("libnss3.so is missing"), "{error}");
        assert!(!launcher.profile().parent().unwrap().exists());
        launcher.await_exit();
    }
}

#[test]
fn a_locked_profile_is_refused_until_it_is_free() {
    let (site, agent) = (Site::start(), Agent::with(|config| config.browser.profile = Some("work".into())));
    let folder = agent.home().join("profiles/work");
    fs::create_dir_all(&folder).unwrap();
    let lock = File::create(folder.join("wellworn.lock")).unwrap();
    lock.lock().unwrap();
    for (tool, params) in each_kind() {
        assert!(agent.fails(tool, params, Code::NoBrowser).to_string().contains("in use by another browser"));
    }
    lock.unlock().unwrap();
    works(&agent, &site, "navigate");
}
