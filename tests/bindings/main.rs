//! The packages, as their users load them: Rust, Python, Node and Swift against a real browser.

#![cfg(unix)]

mod agents;
mod cluster;
mod conformance;
mod examples;
mod languages;
mod miniwob;
mod rust;
mod site;

use languages::{node, output, python, swift};

#[test]
fn python_feels_like_python() {
    let site = site::open();
    let mut command = python();
    output(
        command
            .args(["-W", "error", "-m", "unittest", "discover", "-s", "python"])
            .env("CHECKOUT", wellworn_tests::root())
            .env("SITE", site.origin()),
    );
}

#[test]
fn node_feels_like_node() {
    let site = site::open();
    output(node().args(["--test", "--test-concurrency=1"]).env("SITE", site.origin()));
}

#[test]
fn swift_feels_like_swift() {
    let (Some(mut command), site) = (swift("ChecksPackageTests.xctest"), site::open()) else { return };
    let said = output(command.env("SITE", site.origin()));
    assert!(said.contains("with 0 failures") && !said.contains("Executed 0 tests"), "{said}");
}
