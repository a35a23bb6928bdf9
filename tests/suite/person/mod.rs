//! A person shows a task with a real pointer and real keys. The server says what its flow then does.

mod handover;
mod places;
mod steps;
mod trust;

use serde_json::{Value, json};
use wellworn::{Config, Demonstration};
use wellworn_tests::{Agent, Person, UsersBrowser};

use crate::commits::app::{App, owned};

struct Shown<'a> {
    app: &'a App,
    agent: Agent,
    result: Value,
    /// What the person's own run sent.
    writes: Vec<String>,
    browser: UsersBrowser,
}

/// The person begins at `/`, does what `play` has them do, and presses Done.
fn show<'a>(app: &'a App, args: &[(&str, &str)], play: impl FnOnce(&mut Person, &UsersBrowser)) -> Shown<'a> {
    let browser = UsersBrowser::start();
    let agent = Agent::with(|config| config.browser.cdp = Some(browser.socket.clone()));
    let mut task = Demonstration::new("job", app.site.url("/"));
    task.args = args.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    let result = std::thread::scope(|scope| {
        let recording = scope.spawn(|| agent.record_person(&task));
        let _unblock = Proceed(&agent);
        let mut person = Person::on(&browser.socket, &app.site.origin());
        person.sees("Done");
        play(&mut person, &browser);
        if agent.human_wait(std::time::Duration::ZERO).is_some() {
            person.click("Done");
        }
        recording.join().unwrap().unwrap()
    });
    Shown { app, agent, result, writes: app.writes(), browser }
}

/// Ends the recording if the test fails first.
struct Proceed<'a>(&'a Agent);

impl Drop for Proceed<'_> {
    fn drop(&mut self) {
        self.0.proceed();
    }
}

impl Shown<'_> {
    /// After the one that opens the first page.
    #[track_caller]
    fn assert_steps(&self, steps: &[&str]) {
        let shown = self.result["steps"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
        let shown = Vec::from_iter(shown.skip_while(|it| !it.starts_with("Open")).skip(1));
        assert_eq!(shown, steps, "{:#}", self.result);
    }

    /// In a browser that has no cookies.
    #[track_caller]
    fn replay(&self, args: Value, writes: &[&str]) -> Value {
        self.replay_with(|_| {}, args, writes)
    }

    #[track_caller]
    fn replay_with(&self, configure: impl FnOnce(&mut Config), args: Value, writes: &[&str]) -> Value {
        let fingerprint = self.result["fingerprint"].as_str().unwrap_or_else(|| panic!("{:#}", self.result));
        self.agent.approve_flow_as_shown("job", fingerprint).unwrap();
        let newcomer = Agent::with(|config| {
            config.home = Some(self.agent.home().to_owned());
            config.policy.upload_dirs.extend(config.home.clone());
            configure(config);
        });
        let report = newcomer.ok("run_flow", json!({"name": "job", "args": args}));
        let flow = self.agent.export_flow("job").unwrap();
        assert_eq!(
            (&report["outcome"], self.app.writes()),
            (&json!("completed"), owned(writes)),
            "{report:#}\n{flow}"
        );
        report
    }
}
