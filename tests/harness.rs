//! The benchmark harness still runs, and Wellworn still meets the targets that are counts. Time is never asserted.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use wellworn_tests::root;

/// One round, with the binaries that cargo has just built. The harness itself fails on a count that is missed.
fn results(contenders: &str, measures: &str) -> Value {
    let out = tempfile::tempdir().unwrap();
    let ran = Command::new("node")
        .arg(root().join("benches/harness/main.mjs"))
        .args(["--rounds=1", "--only", contenders, "--measure", measures, "--binaries"])
        .arg(Path::new(env!("CARGO_BIN_EXE_bench-host")).parent().unwrap())
        .arg("--out")
        .arg(out.path())
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
    assert!(ran.status.success() && !said.contains(" failed"), "{said}");
    let read = |name| fs::read_to_string(out.path().join(name)).unwrap();
    assert!(read("results.md").contains("| Wellworn |") && read("results.svg").contains(">Wellworn<"));
    read("results.json").parse().unwrap()
}

#[test]
fn a_cold_and_a_known_task_cost_a_fraction_of_the_best_peers_tokens() {
    let results = results("wellworn,playwright-mcp", "cold,first");
    let met =
        results["targets"].as_array().unwrap().iter().filter(|it| it["isCount"] == true && it["met"] == true);
    assert_eq!(met.count(), 6, "{}", results["targets"]);
}

#[test]
fn every_contender_starts_and_reads_a_page() {
    let all = "wellworn,playwright-core,playwright-mcp,devtools-mcp,agent-browser,tab,floor";
    let results = results(all, "start");
    assert_eq!(results["rows"][0]["entries"].as_object().unwrap().len(), 7);
}
