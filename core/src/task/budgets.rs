//! How much may go wrong in one task.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::error::Code;
use crate::model::canonical;
use crate::model::run::gate::GateReason;
use crate::model::script::step::Step;
use crate::model::script::traits::{Action, Kind};
use crate::steps::Declaration;

const FLOW_TRIES: u32 = 1;
const MACRO_TRIES: u32 = 2;
const SAME_CALL_FAILURES: u32 = 2;
const CALL_FAILURES: u32 = 4;
const BATCH_FAILURES: u32 = 6;
const LOGIN_SCREENS: u32 = 2;
const RESTARTS: u32 = 1;

/// A call, as far as it counts as the same one again.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Attempt {
    Flow(String),
    Macro(String),
    Single(String),
    Batch,
    /// It manages the task, and has no budget.
    Free,
}

impl Attempt {
    pub fn of(tool: &Declaration, params: &Value) -> Self {
        match tool.traits.action {
            Action::Flow => Self::Flow(canonical::text(json!([
                params["name"],
                params["args"],
                params["version"],
                params["dryRun"]
            ]))),
            Action::Function { is_stored: true } => Self::Macro(canonical::text(&params["name"])),
            Action::Function { is_stored: false } | Action::Steps => Self::Batch,
            _ if tool.traits.kind == Kind::Call => Self::Free,
            _ => Self::Single(step_key(tool.name, params)),
        }
    }
}

/// Waiting longer does not make it another step.
fn step_key(tool: &str, params: &Value) -> String {
    let mut params = params.as_object().cloned().unwrap_or_default();
    params.retain(|key, value| key != "timeoutMs" && !value.is_null());
    canonical::text(json!([tool, params]))
}

#[derive(Default)]
pub(super) struct Budgets {
    failures: HashMap<Attempt, u32>,
    failed_calls: u32,
    /// How often each step has halted a batch.
    failed_steps: HashMap<String, u32>,
    login_screens: u32,
    restarts: u32,
}

impl Budgets {
    /// Why this call is not worth making, if it has already failed as often as it may.
    pub fn refuses(&self, attempt: &Attempt) -> Option<GateReason> {
        let (most, reason) = match attempt {
            Attempt::Flow(_) => (FLOW_TRIES, GateReason::FlowFailed),
            Attempt::Macro(_) => (MACRO_TRIES, GateReason::MacroFailed),
            Attempt::Single(_) => (SAME_CALL_FAILURES, GateReason::SameCallFailed),
            Attempt::Batch | Attempt::Free => return None,
        };
        self.failures.get(attempt).is_some_and(|failures| *failures >= most).then_some(reason)
    }

    pub fn succeeded(&mut self, attempt: &Attempt) {
        if matches!(attempt, Attempt::Single(_)) {
            self.failures.remove(attempt);
        }
    }

    /// Gives the budget that this failure has overdrawn. `ran` says that the call got as far as the page.
    pub fn failed(&mut self, attempt: &Attempt, code: Code, ran: bool) -> Option<GateReason> {
        let is_single = matches!(attempt, Attempt::Single(_));
        if !ran && !is_single {
            return None;
        }
        let failures = self.failures.entry(attempt.clone()).or_default();
        *failures += 1;
        // A mistake in a call's form costs the site nothing, and only repeating it is held against the task.
        self.failed_calls += u32::from(is_single && code != Code::BadInput);
        match attempt {
            Attempt::Batch if *failures > BATCH_FAILURES => Some(GateReason::BatchesFailed),
            Attempt::Single(_) if self.failed_calls > CALL_FAILURES && code != Code::BadInput => {
                Some(GateReason::CallsFailed)
            }
            _ => None,
        }
    }

    /// Says whether this step has halted a batch before.
    pub fn step_failed(&mut self, step: Step) -> bool {
        let count = self.failed_steps.entry(step_key(&step.tool, &step.params.into())).or_default();
        *count += 1;
        *count > 1
    }

    pub fn login_screens(&mut self, seen: u32) -> Option<GateReason> {
        self.login_screens += seen;
        (seen > 0 && self.login_screens > LOGIN_SCREENS).then_some(GateReason::LoginScreens)
    }

    pub fn browser_losses(&mut self, seen: u32) -> Option<GateReason> {
        self.restarts += seen;
        (seen > 0 && self.restarts > RESTARTS).then_some(GateReason::BrowserLost)
    }
}
