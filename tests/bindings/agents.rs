//! The adapters, each inside its real framework with a scripted model or a mock of its API.

use std::process::Command;

use wellworn_tests::{Site, root};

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

/// Runs a program of `tests/agents/` with one major version of the Vercel AI SDK.
fn vercel(major: &str, program: &str, site: &Site) {
    let (home, mut command, ours) = (tempfile::tempdir().unwrap(), node(), root().join("tests/agents"));
    command.arg("--import").arg(ours.join("installed.mjs")).arg(ours.join(program));
    output(command.env("AI_MAJOR", major).env("SITE", site.origin()).env("WELLWORN_HOME", home.path()));
}

#[test]
fn the_vercel_ai_sdk_places_an_order() {
    for major in ["6", "7"] {
        let site = site::open();
        vercel(major, "vercel.mjs", &site);
        assert_eq!(site::orders(&site), ["vercel"], "ai {major}");
    }
}

#[test]
fn the_vercel_ai_sdk_sends_screenshots_as_each_api_takes_them() {
    for major in ["6", "7"] {
        vercel(major, "vercel_screenshots.mjs", &site::open());
    }
}
