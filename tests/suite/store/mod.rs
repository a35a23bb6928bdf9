//! The store: shared by processes that die, damaged, and as earlier releases left it.

mod damage;
mod kills;
mod released;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use wellworn::{Config, Session};
use wellworn_tests::{root, step};

/// A session that cannot start a browser, so that nothing reaches the sites which its store names.
fn offline(home: &Path) -> Session {
    let mut config = Config::default();
    config.home = Some(home.to_owned());
    config.browser.executable = Some(home.join("no browser"));
    Session::new(config).unwrap()
}

fn fixture(name: &str) -> PathBuf {
    let folder = root().join("tests/stored").join(name);
    assert!(folder.exists(), "{name} has no fixture. Make one with tests/stored/make.py.");
    folder
}

/// A flow that spans several of the store's pages, on a site of its own.
fn flow(name: &str) -> Value {
    let origin = format!("https://{name}.test");
    let steps =
        (0..8).map(|n| step("navigate", json!({"url": format!("{origin}/{n}/{}", name.repeat(100))})));
    json!({
        "version": 1, "name": name, "intent": format!("visit {name}"), "origin": origin,
        "sideEffects": "read-only", "steps": steps.collect::<Value>(),
    })
}
