//! The adapters, each inside its real framework with a scripted model.

use std::fs;
use std::process::Command;

use wellworn_tests::root;

use crate::languages::{node, output, python};
use crate::site;

#[test]
fn langchain_and_the_openai_agents_sdk_each_place_an_order() {
    let site = site::open();
    let mut command = Command::new(root().join(".venv/agents/bin/python"));
    command.arg("-m").args(["unittest", "discover", "-s"]).arg(root().join("tests/agents"));
    command.current_dir(python().get_current_dir().unwrap()).env("SITE", site.origin());
    command.envs([("LANGSMITH_TRACING", "false"), ("OPENAI_AGENTS_DISABLE_TRACING", "1")]);
    output(command.env_remove("PYTHONDONTWRITEBYTECODE"));
    assert_eq!(site::orders(&site), ["langgraph", "langchain", "agents", "agents in a thread"]);
}

#[test]
fn the_vercel_ai_sdk_places_an_order() {
    let (site, home, mut command) = (site::open(), tempfile::tempdir().unwrap(), node());
    let (folder, ours) = (command.get_current_dir().unwrap().to_owned(), root().join("tests/agents"));
    std::os::unix::fs::symlink(ours.join("node_modules/ai"), folder.join("node_modules/ai")).unwrap();
    fs::copy(ours.join("vercel.mjs"), folder.join("vercel.mjs")).unwrap();
    output(command.arg("vercel.mjs").env("SITE", site.origin()).env("WELLWORN_HOME", home.path()));
    assert_eq!(site::orders(&site), ["vercel"]);
}
