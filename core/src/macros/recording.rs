//! Decides whether a recording keeps the steps of `run_code`, or the call.
//!
//! Its steps say all that it does only if nothing that it learnt of the page could have decided them, and if its value
//! holds no more than what it read.

use once_cell::sync::Lazy;

use regex::Regex;
use serde_json::Value;

use crate::model::script::step::Step;
use crate::model::script::traits::{Action, Awaited, Kind};
use crate::model::text::squash;
use crate::model::text::template::strings;
use crate::steps::Context;

pub(super) struct CodeRecording {
    /// How many entries the recording had before it.
    start: usize,
    may_branch: bool,
    /// The results of the steps that stand for what the code was told.
    reads: Vec<Value>,
}

impl CodeRecording {
    /// `None` if nothing is being recorded, or if other steps may depend on the call.
    pub fn begin(code: &str, cx: &Context) -> Option<Self> {
        static BRANCH: Lazy<Option<Regex>> = Lazy::new(|| {
            Regex::new(
                r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|(\b(?:if|while|switch|for)\b|\?[^.]|&&|\|\|)"#,
            )
            .ok()
        });
        let may_branch =
            BRANCH.as_ref().is_none_or(|it| it.captures_iter(code).any(|found| found.get(1).is_some()));
        cx.replaceable_entries().map(|start| Self { start, may_branch, reads: Vec::new() })
    }

    /// Whether the step can be recorded: none may follow what the code has read.
    pub fn admits(&self, step: &Step, cx: &Context) -> bool {
        self.reads.is_empty() || cx.workspace.catalogue.traits(step).kind != Kind::Act
    }

    /// The code has been told something, or has waited. `step` does the same, if any can. Says whether one has.
    pub fn add(&mut self, step: Option<Step>, cx: &mut Context) -> bool {
        let Some(step) = step.filter(|step| !step.params.contains_key("tab")) else { return false };
        match cx.workspace.catalogue.traits(&step).action {
            Action::Wait(Awaited::Page) => cx.step(&step.tool, step.params.into()).is_ok(),
            Action::Read if !self.may_branch => {
                cx.step(&step.tool, step.params.into()).map(|it| self.reads.push(it)).is_ok()
            }
            _ => false,
        }
    }

    /// Whether its steps give all that the code's value holds.
    pub fn gives(&self, value: &Value) -> bool {
        match value {
            _ if self.reads.is_empty() => true,
            Value::String(text) => {
                let text = squash(text);
                self.reads.iter().flat_map(strings).any(|read| squash(&read) == text)
            }
            Value::Array(items) => items.iter().all(|item| self.gives(item)),
            Value::Object(members) => members.values().all(|member| self.gives(member)),
            other => other.is_null(),
        }
    }

    /// The call is recorded after all.
    pub fn abandon(self, cx: &mut Context) {
        cx.workspace.recorder.iter_mut().for_each(|recorder| recorder.recording.entries.truncate(self.start));
    }
}
