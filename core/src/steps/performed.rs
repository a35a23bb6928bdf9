//! All that is known of a step once it has been tried.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::Value;

use super::{Mode, Redactions, Vault};
use crate::error::Result;
use crate::model::changes::{Changes, Effect, Wall};
use crate::model::requests::{Exchange, Refusal};
use crate::model::run::report::{FunctionReport, Verdict, WouldSend};
use crate::model::script::step::Params;
use crate::model::script::traits::{Gives, Traits};
use crate::model::text::quote;
use crate::page::Trace;

/// A step that has been tried. Only its `raw`, `params`, `trace`, `late` and `url_before` may hold a secret.
pub(crate) struct Performed {
    pub result: Result<Value>,
    /// For a step that is named with `as`: its result as the tool gave it, which is what later steps get.
    pub raw: Option<Value>,
    /// The secrets that were taken out of its result.
    pub redactions: Redactions,
    /// The report of a function that halted.
    pub halted: Option<FunctionReport>,
    pub traits: Traits,
    pub mode: Mode,
    /// With their placeholders filled in.
    pub params: Params,
    pub changes: Changes,
    /// What happened before it, such as the loss of the session's tabs. None of it is this step's fault.
    pub notices: Vec<String>,
    /// The browser had been lost before it.
    pub follows_loss: bool,
    pub effect: Effect,
    pub refusal: Option<Refusal>,
    /// What was sent between the last input's step and this one's input.
    pub late: Vec<Exchange>,
    /// That last input had made a commit.
    pub had_committed: bool,
    pub verdicts: Vec<Verdict>,
    pub trace: Trace,
    /// The origins where it used each secret.
    pub secrets: BTreeMap<String, Vec<String>>,
    pub url_before: String,
    /// For a flow or a macro: the id of its own run.
    pub run: Option<String>,
    /// What a dry run stopped.
    pub would_send: Vec<WouldSend>,
    /// What the site said to it.
    pub message: Option<String>,
    /// The site plainly took none of its commits.
    pub is_turned_down: bool,
    pub took: Duration,
}

impl Performed {
    /// A step that has sent nothing.
    pub fn with(result: Result<Value>) -> Self {
        let (changes, notices, effect, refusal, late, had_committed, verdicts, trace, url_before, took) =
            Default::default();
        Self {
            result,
            traits: Traits::default(),
            params: Params::new(),
            follows_loss: false,
            secrets: BTreeMap::new(),
            changes,
            notices,
            raw: None,
            redactions: Redactions::default(),
            halted: None,
            mode: Mode::default(),
            effect,
            refusal,
            late,
            had_committed,
            verdicts,
            trace,
            url_before,
            run: None,
            would_send: Vec::new(),
            message: None,
            is_turned_down: false,
            took,
        }
    }

    /// Whether it sent credentials, and the site turned them down or asked for them again.
    pub fn is_refused_sign_in(&self) -> bool {
        let has_submitted =
            self.trace.touches.iter().all(|touch| !touch.action.types()) || self.changes.url.is_some();
        let is_asked_again = has_submitted && self.changes.wall == Some(Wall::Login);
        self.effect == Effect::SignIn && (self.refusal.is_some() || is_asked_again)
    }

    /// The element that it went ahead on, if its own target missed.
    pub fn healed(&self) -> Option<String> {
        let element = &self.trace.repair.as_ref().filter(|repair| repair.is_used)?.facts.identity;
        Some(format!("{} {}", element.role, quote(element.name.as_deref().unwrap_or_default(), 80)))
    }

    /// The edge: all that a caller, a watcher or the store is given of the step comes after this.
    pub(super) fn redact(&mut self, vault: &Vault) {
        self.result = std::mem::replace(&mut self.result, Ok(Value::Null))
            .map(|mut value| {
                // A picture's base64 can spell a short secret by chance.
                let pixels =
                    value.get_mut("data").filter(|_| self.traits.gives == Gives::Picture).map(Value::take);
                vault.redact_json_noting(&mut value, &mut self.redactions);
                pixels.into_iter().for_each(|pixels| value["data"] = pixels);
                value
            })
            .map_err(|error| vault.redact_error(error));
        vault.redact_in(&mut self.verdicts);
        vault.redact_in(&mut self.changes);
        vault.redact_in(&mut self.refusal);
        vault.redact_in(&mut self.would_send);
        vault.redact_in(&mut self.message);
        vault.redact_in(&mut self.trace.fallbacks_tried);
        self.trace.repair.iter_mut().for_each(|repair| vault.redact_in(&mut repair.facts));
    }
}
