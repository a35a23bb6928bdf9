//! Keeps what each step did while a task is being recorded.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Performed;
use super::{Vault, Workspace};
use crate::error::Result;
use crate::model::changes::{Effect, RequestLine};
use crate::model::recording::{Entry, Facts, Kind, Recording, Remark};
use crate::model::step::{FORMAT, Step};
use crate::model::template::{escape, literal, map_strings};
use crate::model::text::{clip, plain};
use crate::model::to_json;
use crate::page::Noting;

/// Enough of a read text to find a value in that a later step reuses.
const TEXT_KEPT: usize = 2000;

pub(crate) struct Recorder {
    pub recording: Recording,
}

/// A step that has just been tried.
pub(super) struct Performance<'a> {
    pub step: Step,
    pub result: &'a Result<Value>,
    pub performed: &'a Performed,
    pub url_after: String,
    pub tab: String,
    pub link: Option<Facts>,
    pub secrets: BTreeMap<String, Vec<String>>,
}

impl Workspace {
    /// Ends the recording that no task asked for, and stores it if it has opened a page and done something there.
    pub fn shelve_recording(&mut self) {
        if !self.recorder.as_ref().is_some_and(|recorder| recorder.recording.unprompted) {
            return;
        }
        let (recording, _) = (self.recording(), self.recorder.take());
        let is_worth_it = |it: &Recording| {
            let mut steps = it.entries.iter().filter(|entry| entry.kind != Kind::Look);
            steps.next().is_some_and(|first| first.step.params.contains_key("url")) && steps.next().is_some()
        };
        if let Some(recording) = recording.filter(is_worth_it) {
            let success =
                recording.entries.iter().rfind(|entry| entry.kind != Kind::Look).is_some_and(|last| last.ok);
            // Nobody asked for it, so nobody's call fails for want of it.
            let stored = self.store().and_then(|store| store.add_recording(&recording, success));
            stored.err().inspect(|error| tracing::warn!(%error, "the session's recording was not stored"));
        }
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        self.shelve_recording();
    }
}

impl Recorder {
    pub fn new(intent: &str) -> Self {
        Self {
            recording: Recording {
                version: FORMAT,
                intent: intent.trim().to_owned(),
                entries: Vec::new(),
                calls: 0,
                unprompted: false,
            },
        }
    }

    /// For a session that has started no task.
    pub fn unprompted() -> Self {
        Self { recording: Recording { unprompted: true, ..Self::new("").recording } }
    }

    pub(super) fn noting(&self) -> Noting {
        // Most unprompted recordings are never compiled, so their steps should not pay for fallbacks, nor for all
        // that a long session has typed.
        let (most, values) = if self.recording.unprompted { (1, 20) } else { (8, usize::MAX) };
        let mut typed = Vec::from_iter(self.typed().rev().take(values));
        typed.reverse();
        Noting { typed, most }
    }

    /// The values typed or chosen so far, less secrets.
    fn typed(&self) -> impl DoubleEndedIterator<Item = String> {
        let typing = self
            .recording
            .entries
            .iter()
            .filter(|entry| entry.ok && matches!(entry.step.tool.as_str(), "type" | "select_option"));
        typing
            .filter_map(|entry| literal(entry.step.text_param("text").or(entry.step.text_param("value"))?))
            .filter(|text| !text.trim().is_empty())
    }

    pub(super) fn add(&mut self, performance: Performance) {
        let Performance { step, result, performed, url_after, tab, link, secrets } = performance;
        let Performed { trace, changes, kind, effect, .. } = performed;
        let text =
            result.as_ref().ok().filter(|_| *kind == Kind::Read).and_then(|value| value["text"].as_str());
        let whole = from_page(Entry {
            kind: *kind,
            ok: result.is_ok(),
            effect: *effect,
            url_before: performed.url_before.clone(),
            url_after,
            tab,
            elements: trace.touches.iter().map(|touch| touch.facts.clone()).collect(),
            link,
            requests: trace.requests.clone(),
            alerts: changes.alerts.iter().map(Remark::from).collect(),
            question: changes.dialogs.iter().rfind(|it| it.kind != "alert").map(|it| clip(&it.message, 200)),
            text: text.map(|text| clip(text, TEXT_KEPT)),
            rows: result.as_ref().ok().and_then(|value| value["total"].as_u64()),
            secrets,
            ..Entry::default()
        });
        let Some(fields) =
            step.params.get("fields").and_then(Value::as_array).filter(|_| step.tool == "fill_form")
        else {
            return self.recording.entries.push(Entry { step, ..whole });
        };
        // A form is kept as its fields, so that each has its own targets and argument.
        for (n, (field, touch)) in fields.iter().zip(&trace.touches).enumerate() {
            let is_last = n + 1 == trace.touches.len();
            let end = trace.touches.get(n + 1).map_or(whole.requests.len(), |next| next.first_request);
            let requests = whole.requests.get(touch.first_request..end).unwrap_or_default().to_vec();
            let mut part = field_step(touch.tool, field, &step);
            if n == 0 {
                part.pre.clone_from(&step.pre);
            }
            if is_last {
                part.expect.clone_from(&step.expect);
            }
            self.recording.entries.push(Entry {
                step: part,
                ok: whole.ok || n < trace.fields_filled,
                effect: if requests.iter().any(|it| it.is_write()) || trace.sent_on_socket {
                    whole.effect
                } else {
                    Effect::Read
                },
                elements: whole.elements[n..=n].to_vec(),
                requests,
                ..whole.clone()
            });
        }
    }

    /// Adds requests to the last action, which caused them.
    pub(super) fn add_late(&mut self, requests: &[RequestLine]) {
        let Some(entry) = self
            .recording
            .entries
            .iter_mut()
            .rfind(|entry| entry.kind == Kind::Act && !entry.step.tool.starts_with("wait_"))
        else {
            return;
        };
        for request in requests.iter().filter(|request| !request.stopped).cloned() {
            entry.effect = entry.effect.max(if request.is_write() { Effect::Write } else { Effect::Read });
            entry.ended_early = true;
            // One that is still open is taken to succeed.
            entry.requests.push(RequestLine {
                url: escape(&request.url),
                status: request.status.or(Some(200)),
                ..request
            });
        }
    }

    /// The recording, with every secret that is known by now turned into its slot.
    pub(super) fn redacted(&self, vault: &Vault) -> Recording {
        let mut recording = self.recording.clone();
        recording.intent = vault.redact(&recording.intent);
        for entry in &mut recording.entries {
            let mut json = to_json(&*entry);
            vault.redact_templates(&mut json);
            // If redaction has broken the entry, it must not be kept with the secret in it.
            *entry = serde_json::from_value(json).unwrap_or_default();
        }
        recording
    }
}

/// Makes templates of the strings that came from the page, so that none can pose as a placeholder.
fn from_page(entry: Entry) -> Entry {
    serde_json::from_value(map_strings(&to_json(entry), |_, text, _| escape(text))).unwrap_or_default()
}

fn field_step(tool: &str, field: &Value, form: &Step) -> Step {
    let (target, value) = (&field["target"], &field["value"]);
    let mut step = match tool {
        "check" => Step::new(tool, json!({"target": target, "checked": super::tools::truth(value)})),
        "select_option" => Step::new(tool, json!({"target": target, "value": value})),
        _ => Step::new(tool, json!({"target": target, "text": plain(value)})),
    };
    step.params.extend(
        form.params
            .iter()
            .filter(|(key, _)| *key != "fields")
            .map(|(key, value)| (key.clone(), value.clone())),
    );
    step
}
