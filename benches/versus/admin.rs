//! The Django admin: log in, add a user, search for it, open it, set its email, save, read the message.
//!
//! The time runs from making a fresh session or context to having the message.

use std::time::{Duration, Instant};

use serde_json::json;
use wellworn::{Config, Session};
use wellworn_tests::{Agent, Django, journey};

use crate::{Contest, Peer};

pub struct Admin {
    django: Django,
    /// It recorded the flow, and its home holds it.
    recorder: Agent,
    flow: String,
}

/// A name and an email. No name is part of another, so a search finds one row.
fn user(run: usize) -> (String, String) {
    (format!("bench{run:05}"), format!("desk{run}@example.test"))
}

#[track_caller]
fn assert_saved(message: &str, username: &str) {
    assert!(message.contains(username) && message.contains("was changed successfully"), "{message}");
}

impl Admin {
    pub fn serve() -> Self {
        let (django, recorder) = (Django::start(), Agent::with(journey::grant_secrets));
        let (flow, _) = journey::record(&recorder, &django);
        recorder.approve_flow(&flow).expect("the flow was saved");
        Self { django, recorder, flow }
    }
}

impl Contest for Admin {
    const NAME: &str = "Django admin journey";

    fn wellworn(&self, run: usize) -> Duration {
        let (username, email) = user(run);
        let args = journey::args(&username, &email);
        let mut config = Config::default();
        config.home = Some(self.recorder.home().to_owned());
        journey::grant_secrets(&mut config);

        let started = Instant::now();
        let session = Session::new(config).expect("valid settings");
        let report = session.call("run_flow", json!({"name": self.flow, "args": args}));
        let time = started.elapsed();

        assert_saved(&wellworn::model_text(&report.expect("the flow runs")), &username);
        time
    }

    fn playwright(&self, run: usize, peer: &mut Peer) -> Duration {
        let (username, email) = user(run);
        let args = json!({
            "url": self.django.url("/admin/"),
            "admin": Django::USERNAME,
            "adminPassword": Django::PASSWORD,
            "username": username,
            "password": journey::NEW_PASSWORD,
            "email": email,
        });
        let (time, message) = peer.run("admin", args);
        assert_saved(&message, &username);
        time
    }

    fn confirm(&self, run: usize) {
        let mut added = self.django.users();
        added.retain(|(username, _)| username.starts_with("bench"));
        assert_eq!(added, (0..=run).map(user).collect::<Vec<_>>());
    }
}
