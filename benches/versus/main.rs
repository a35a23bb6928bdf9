//! Wellworn beside playwright-core: the same work on the same browser binary, interleaved in one run.
//!
//! Both browsers are warm. A run counts only if the server then holds the data that it should have sent.

mod admin;
mod form;
mod peer;
mod report;

use std::env;
use std::time::Duration;

use wellworn_tests::Agent;

use admin::Admin;
use form::Form;
use peer::Peer;
use report::{Samples, Setting};

/// Rounds that are not counted, so that caches and both JIT compilers are warm.
const WARM_UP: usize = 3;
const DEFAULT_ROUNDS: usize = 20;

/// One piece of work, done by each side. `run` is never repeated, so each has data of its own.
trait Contest {
    const NAME: &str;
    fn wellworn(&self, run: usize) -> Duration;
    fn playwright(&self, run: usize, peer: &mut Peer) -> Duration;
    /// Panics unless the server holds what this run should have left.
    fn confirm(&self, run: usize);
}

fn measure<C: Contest>(contest: &C, peer: &mut Peer, rounds: usize) -> Samples {
    eprintln!("{}: {WARM_UP} rounds to warm up, then {rounds}", C::NAME);
    let mut samples = Samples { name: C::NAME, wellworn: Vec::new(), playwright: Vec::new() };
    for run in 0..2 * (WARM_UP + rounds) {
        // W P, P W, W P: neither side always follows the other.
        let (time, times) = match run % 4 {
            0 | 3 => (contest.wellworn(run), &mut samples.wellworn),
            _ => (contest.playwright(run, peer), &mut samples.playwright),
        };
        contest.confirm(run);
        if run >= 2 * WARM_UP {
            times.push(time.as_secs_f64() * 1e3);
        }
    }
    samples
}

/// The path of the binary that Wellworn chose, which `doctor` gives as `PRODUCT (PATH)`.
fn browser_of(agent: &Agent) -> String {
    let health = agent.doctor();
    assert_eq!(health["ok"], true, "{}", wellworn::model_text(&health));
    let check = health["checks"].as_array().into_iter().flatten().find(|check| check["name"] == "browser");
    let path = check.and_then(|check| check["detail"].as_str()?.split_once(" (")?.1.strip_suffix(')'));
    path.expect("doctor names the browser").to_owned()
}

fn main() {
    // `cargo test --all-targets` starts this too, but without the flag.
    if !env::args().any(|arg| arg == "--bench") {
        return;
    }
    let rounds = env::var("ROUNDS").map_or(Some(DEFAULT_ROUNDS), |rounds| rounds.parse().ok());
    let Some(rounds @ 1..) = rounds else {
        eprintln!("ROUNDS must be a whole number, 1 or more.");
        std::process::exit(2);
    };

    // While this session lives, so does the browser that the others share.
    let keeper = Agent::start();
    let browser = browser_of(&keeper);
    let (mut peer, versions) = Peer::start(&browser);

    let results = [measure(&Form::serve(), &mut peer, rounds), measure(&Admin::serve(), &mut peer, rounds)];
    report::print(&results, &Setting { browser, versions, rounds });
}
