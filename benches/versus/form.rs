//! Fifteen fills by label and fifteen clicks by role and name, a call each. Navigation is not timed.

use std::time::{Duration, Instant};

use serde_json::json;
use wellworn_tests::{Agent, Response, Site};

use crate::{Contest, Peer};

const FIELDS: u32 = 15;
const STEPS: u32 = 2 * FIELDS;

pub struct Form {
    site: Site,
    url: String,
}

/// Each field's label, its text, and the name of the button that keeps it.
fn entries(run: usize) -> Vec<[String; 3]> {
    let entry = |n| [format!("Field {n:02}"), format!("run {run} value {n}"), format!("Keep {n:02}")];
    (0..FIELDS).map(entry).collect()
}

/// Only a click puts a field's text in the form, so the server can tell if any step was lost or repeated.
fn row(n: u32) -> String {
    format!(
        "<p><label>Field {n:02} <input id=field{n}></label> <input type=hidden id=kept{n} name=kept{n}>
        <button type=button onclick='kept{n}.value += field{n}.value'>Keep {n:02}</button>"
    )
}

impl Form {
    pub fn serve() -> Self {
        let site = Site::with(|request| (request.path == "/sent").then(|| Response::html("<h1>Sent</h1>")));
        let rows: String = (0..FIELDS).map(row).collect();
        let url = site.page(format!("<form method=post action=/sent>{rows}<p><button>Send</button></form>"));
        Self { site, url }
    }
}

impl Contest for Form {
    const NAME: &str = "Fill and click, a step";

    fn wellworn(&self, run: usize) -> Duration {
        let (agent, entries) = (Agent::at(&self.url), entries(run));
        let click = |name: &str| agent.ok("click", json!({"target": {"role": "button", "name": name}}));
        // Both sides look at the page once first, so that loading their page scripts is not timed.
        agent.ok("get_text", json!({"target": {"role": "button", "name": "Send"}}));
        let started = Instant::now();
        for [label, text, button] in &entries {
            agent.ok("type", json!({"target": {"label": label}, "text": text}));
            click(button);
        }
        let time = started.elapsed();
        click("Send");
        time / STEPS
    }

    fn playwright(&self, run: usize, peer: &mut Peer) -> Duration {
        peer.run("form", json!({"url": self.url, "entries": entries(run)})).0 / STEPS
    }

    fn confirm(&self, run: usize) {
        let sent: Vec<_> =
            self.site.requests().into_iter().filter(|request| request.path == "/sent").collect();
        assert_eq!(sent.len(), run + 1, "each run sends the form once");
        for (n, [label, text, _]) in entries(run).into_iter().enumerate() {
            assert_eq!(sent[run].param(&format!("kept{n}")), Some(text), "{label} of run {run}");
        }
    }
}
