//! A step cuts short the animation that it would only be waiting for, and no other wait.

use serde_json::{Value, json};
use wellworn_tests::{Agent, Site};

/// `after(ms, then)` is a timer that notes whether it fired early, and `ripple()` starts an animation of a second.
const WIDGETS: &str = "<style>
    @keyframes fade { to { opacity: 0 } }
    i { position: fixed; width: 9px; height: 9px; background: navy; animation: fade 1s }
    </style><script>
    const [log, early] = [[], []];
    const after = (ms, then = () => {}) => {
      const due = performance.now() + ms;
      return setTimeout(() => (early.push(performance.now() < due - 5), then()), ms);
    };
    const ripple = () => document.body.appendChild(document.createElement('i'));
    </script>";

fn page(site: &Site, on_click: &str) -> String {
    site.page(format!(
        "{WIDGETS}<button id=go>Go</button><script>go.onclick = () => {{ {on_click} }}</script>"
    ))
}

/// Whether each timer that a click set fired early, in the order of firing.
fn early_after(on_click: &str) -> Value {
    let site = Site::start();
    let agent = Agent::at(&page(&site, on_click));
    agent.click("Go");
    agent.js("early")
}

#[test]
fn what_follows_an_animation_happens_once_and_in_its_own_step() {
    let site = Site::start();
    let agent = Agent::at(&page(
        &site,
        "const wave = ripple();
        wave.onanimationend = () => log.push('ended');
        after(1005, () => (wave.remove(), log.push('sent'), fetch('/submit', {method: 'POST'})));",
    ));
    for clicks in 1..=3 {
        let requests = agent.click("Go")["requests"].clone();
        assert_eq!(requests.as_array().map(Vec::len), Some(1), "{requests}");
        assert_eq!(site.hits("/submit"), clicks);
    }
    // This timer comes after those that were fired early, had they been left to fire again.
    agent.js("await new Promise((done) => setTimeout(done, 1005))");
    assert_eq!(agent.js("log.toSorted().join()"), "ended,ended,ended,sent,sent,sent");
    assert_eq!(site.hits("/submit"), 3);
}

#[test]
fn a_timer_that_fires_early_keeps_its_arguments_and_its_place() {
    let site = Site::start();
    let agent = Agent::at(&page(
        &site,
        "ripple();
        setTimeout(function (a, b) { log.push(`${this === window} ${a} ${b}`) }, 1000, 'one', 'two');
        setTimeout(() => log.push('same length'), 1000);
        after(300, () => log.push('sooner'));",
    ));
    agent.click("Go");
    assert_eq!(agent.js("[log, early]"), json!([["sooner", "true one two", "same length"], [false]]));
}

#[test]
fn a_timer_that_was_cancelled_never_fires() {
    for cancel in [
        "clearTimeout(`${timer}`)",
        "clearInterval({valueOf: () => timer})",
        "after(1000); wave.onanimationstart = () => clearTimeout(timer)",
    ] {
        let site = Site::start();
        let script = format!("const wave = ripple(), timer = after(1000, () => log.push('fired')); {cancel}");
        let agent = Agent::at(&page(&site, &script));
        agent.click("Go");
        assert_eq!(agent.js("log"), json!([]), "{cancel}");
    }
}

#[test]
fn a_timer_of_another_length_is_waited_for() {
    assert_eq!(early_after("ripple(); after(900)"), json!([false]));
    assert_eq!(early_after("ripple(); after(1050)"), json!([false]));
}

#[test]
fn a_timer_as_long_as_a_hover_effect_is_waited_for() {
    let site = Site::start();
    let agent = Agent::at(&site.page(format!(
        "{WIDGETS}<style>button {{ transition: color 1s }} button:hover {{ color: red }}</style>
        <button onclick=\"note.textContent = 'Sending'; after(1000)\">Go</button><p id=note>"
    )));
    agent.click("Go");
    assert_eq!(agent.js("early"), json!([false]));
}

#[test]
fn a_timer_does_not_overtake_an_answer() {
    // The timer is a time limit, which the animation shows running out.
    for (ask, answered) in [
        ("fetch('/slow?ms=200').then(done)", "a request"),
        ("Object.assign(new Image(), {onerror: done, src: '/slow?ms=200'})", "a picture"),
        (
            "const worker = new Worker(URL.createObjectURL(new Blob(['onmessage = () => setTimeout(postMessage, 200, 1)'])));
            worker.onmessage = done; worker.postMessage(1)",
            "a worker",
        ),
    ] {
        let script = format!("ripple(); const limit = after(1000), done = () => clearTimeout(limit); {ask}");
        assert!(!early_after(&script).as_array().unwrap().contains(&json!(true)), "{answered}");
    }
}

#[test]
fn the_host_can_have_animations_waited_for() {
    let site = Site::start();
    let agent = Agent::with(|config| config.page.skip_animations = false);
    agent.goto(&page(&site, "ripple(); after(1000)"));
    agent.click("Go");
    assert_eq!(agent.js("early"), json!([false]));
}
