//! Whatever goes wrong, a call ends by its deadline with a clear error, and work can go on.
#![cfg(target_os = "linux")]

mod browsers;
mod disk;
mod hosts;
mod load;
mod pages;

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use wellworn::Code;
use wellworn_tests::{Agent, Launcher, Site, quickest_browser, step};

/// A call of each kind: acting, observing, drawing, scripting and running steps.
fn each_kind() -> [(&'static str, Value); 6] {
    [
        ("click", json!({"selector": "button"})),
        ("scout", json!({})),
        ("screenshot", json!({})),
        ("run_js", json!({"code": "1"})),
        ("batch", json!({"steps": [step("get_text", json!({}))]})),
        ("run_code", json!({"code": "await page.title()"})),
    ]
}

/// Makes a call that has little time, and gives the code and the message if it fails or halts.
#[track_caller]
fn in_little_time(agent: &Agent, tool: &str, mut params: Value) -> Option<(Code, String)> {
    params["timeoutMs"] = 300.into();
    let started = Instant::now();
    let result = agent.call(tool, params);
    // Not a measure of speed: it only tells the caller's deadline from the default of 30 seconds.
    assert!(started.elapsed() < Duration::from_secs(25), "{tool} overran: {result:?}");
    match result {
        Ok(mut report) => {
            let code = serde_json::from_value(report["failure"]["code"].take()).ok()?;
            Some((code, report["failure"]["error"].to_string()))
        }
        Err(error) => Some((error.code(), error.to_string())),
    }
}

#[track_caller]
fn each_kind_fails(agent: &Agent, expected: Code) {
    for (tool, params) in each_kind() {
        let failure = in_little_time(agent, tool, params);
        assert!(failure.as_ref().is_some_and(|(code, _)| *code == expected), "{tool}: {failure:?}");
    }
}

/// Opens a form with `tool`, fills it in, and checks that the server got it.
#[track_caller]
fn works(agent: &Agent, site: &Site, tool: &str) {
    let form = site.page("<form method=post action=/submit><input name=note><button>Send</button></form>");
    agent.batch([
        step(tool, json!({"url": form})),
        step("type", json!({"selector": "input", "text": form})),
        step("click", json!({"selector": "button"})),
    ]);
    assert_eq!(site.requests().iter().filter(|it| it.param("note").as_ref() == Some(&form)).count(), 1);
}

/// An agent whose browser no other test shares, so that it can be harmed.
fn with_own_browser() -> (Agent, Launcher) {
    let launcher = Launcher::new(&[("BROWSER", &quickest_browser().to_string_lossy())]);
    (Agent::with(|config| config.browser.executable = launcher.executable()), launcher)
}
