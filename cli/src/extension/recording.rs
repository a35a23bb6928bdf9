//! A recording that the extension's button has started, and the person's review of its flow.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use serde_json::{Value, json};
use wellworn::{Config, Session};

use super::messaging::{Decision, ToExtension};

pub(super) struct Recorder {
    config: Config,
    latest: Option<(Sender<Decision>, JoinHandle<()>)>,
}

impl Recorder {
    pub fn new(mut config: Config) -> Self {
        config.browser.extension = true;
        Self { config, latest: None }
    }

    /// The review of any earlier one ends, and leaves its flow as it is.
    pub fn start(&mut self, intent: String) {
        let (config, (decide, decisions)) = (self.config.clone(), mpsc::channel());
        let record = move || {
            if let Err(error) = record(config, &intent, &decisions) {
                ToExtension::Review { review: &json!({"reason": error.to_string()}) }.send();
            }
        };
        self.latest = Some((decide, thread::spawn(record)));
    }

    pub fn pass_on(&self, decision: Decision) {
        self.latest.iter().zip([decision]).for_each(|((decide, _), decision)| _ = decide.send(decision));
    }

    /// What the person had shown by the time Chrome went away is still saved.
    pub fn finish(self) {
        if let Some((decide, thread)) = self.latest {
            drop(decide);
            let _ = thread.join();
        }
    }
}

fn record(config: Config, intent: &str, decisions: &Receiver<Decision>) -> wellworn::Result<()> {
    let session = Session::new(config)?;
    let mut review = session.host().call("record_person", json!({"intent": intent}))?;
    loop {
        ToExtension::Review { review: &review }.send();
        let name = review["flow"]["name"].clone();
        let changed = match decisions.recv() {
            Ok(Decision::Rename(args)) => {
                session.host().call("name_arguments", json!({"args": args, "name": name}))
            }
            Ok(Decision::Approve) => {
                let approval = json!({"name": name, "fingerprint": review["fingerprint"]});
                session.host().call("approve_flow", approval).map(|_| {
                    let mut approved = review.clone();
                    (approved["flow"]["status"], approved["reason"]) = ("ready".into(), Value::Null);
                    approved
                })
            }
            Ok(Decision::Leave) | Err(_) => return Ok(()),
        };
        match changed {
            Ok(changed) => review = changed,
            Err(error) => review["reason"] = error.to_string().into(),
        }
    }
}
