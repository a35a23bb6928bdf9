//! A flow as a model is offered it, and as a person is shown it.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::model::flow::{Argument, Flow, SideEffects};
use crate::model::recipe;
use crate::model::step::Step;
use crate::model::template::REQUIRED;
use crate::model::text::{plural, quote};
use crate::steps::Vault;
use crate::store::StoredFlow;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Offer {
    pub name: String,
    intent: String,
    origin: String,
    side_effects: SideEffects,
    status: Status,
    pub runnable: bool,
    /// Why it cannot run now, each with what unblocks it.
    pub reasons: Vec<String>,
    args: BTreeMap<String, Argument>,
    /// The call that runs it, once its placeholders are filled in.
    invocation: Value,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ready,
    /// It writes, and no person has approved it.
    Pending,
}

impl Offer {
    pub fn new(stored: &StoredFlow, vault: &Vault) -> Self {
        let Flow { name, intent, origin, side_effects, args, secrets, .. } = stored.flow.clone();
        let status = if stored.is_pending() { Status::Pending } else { Status::Ready };
        let pending = stored
            .is_pending()
            .then(|| format!("it writes, so a person must approve it: wellworn flows approve {name}"));
        let missing = secrets.keys().filter(|secret| !vault.may_have(secret));
        let reasons: Vec<String> = pending
            .into_iter()
            .chain(missing.map(|secret| format!("it needs the secret \"{secret}\": pass --secrets FILE")))
            .collect();
        let required: BTreeMap<_, _> =
            args.iter().filter(|(_, arg)| arg.required).map(|(name, _)| (name, REQUIRED)).collect();
        let invocation = json!({"tool": "run_flow", "params": {"name": name, "args": required}});
        Self {
            name,
            intent,
            origin,
            side_effects,
            status,
            runnable: reasons.is_empty(),
            reasons,
            args,
            invocation,
        }
    }
}

impl fmt::Display for Offer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} on {}, {}", self.name, quote(&self.intent, 160), self.origin, self.side_effects)?;
        let describe = |(name, arg): (&String, &Argument)| {
            format!("{name}{} {}", if arg.required { " like" } else { "? default" }, quote(&arg.example, 40))
        };
        if !self.args.is_empty() {
            write!(f, "\n  args: {}", self.args.iter().map(describe).collect::<Vec<_>>().join(", "))?;
        }
        self.reasons.iter().try_for_each(|reason| write!(f, "\n  not runnable: {reason}"))
    }
}

/// The whole flow, with what a person needs in order to approve it.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Shown {
    text: String,
    #[serde(flatten)]
    flow: Flow,
    status: Status,
    runnable: bool,
    reasons: Vec<String>,
}

impl Shown {
    pub fn new(stored: StoredFlow, vault: &Vault) -> Self {
        let offer = Offer::new(&stored, vault);
        let mut text = format!("{offer}\n{}:", plural(stored.flow.steps.len(), "step"));
        for (i, step) in stored.flow.steps.iter().enumerate() {
            let _ = write!(text, "\n{i:>3}  {}", describe(step));
        }
        Self {
            text,
            flow: stored.flow,
            status: offer.status,
            runnable: offer.runnable,
            reasons: offer.reasons,
        }
    }
}

fn describe(step: &Step) -> String {
    let output = step.output.iter().map(|name| format!(" as {}", quote(name, usize::MAX)));
    let checks = [("if", &step.pre), ("expect", &step.expect)].into_iter().flat_map(|(word, checks)| {
        checks.iter().map(move |assertion| format!("\n       {word} {}", recipe::check(&assertion.check)))
    });
    [recipe::action(step)].into_iter().chain(output).chain(checks).collect()
}
