//! What a binding adds to a call: `list_tabs`, which does no work, from each language and from Rust.

#[path = "../../tests/bindings/languages.rs"]
mod languages;

use std::time::Instant;

use languages::{node, output, python, swift};
use serde_json::json;
use wellworn_tests::Agent;

const CALLS: usize = 5000;

fn main() {
    let agent = Agent::start();
    let time = |_| {
        let start = Instant::now();
        agent.ok("list_tabs", json!({}));
        start.elapsed()
    };
    let mut spans: Vec<_> = (0..CALLS).map(time).collect();
    let rust = spans.select_nth_unstable(CALLS / 2).1.as_secs_f64() * 1e6;
    println!("{:<16}{rust:>5.0} µs", "Rust");

    let (mut in_python, mut in_node) = (python(), node());
    in_python.arg("overhead.py");
    in_node.arg("overhead.mjs");
    for mut program in [in_python, in_node].into_iter().chain(swift("Overhead")) {
        for line in output(program.arg(CALLS.to_string()).env("WELLWORN_HOME", agent.home())).lines() {
            let (name, time) = line.split_once('\t').expect("a name and a time");
            let time: f64 = time.parse().expect("a number");
            println!("{name:<16}{time:>5.0} µs, which adds {:.0}", time - rust);
        }
    }
}
