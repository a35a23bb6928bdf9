//! Turns a step as it was written into one that can run, and refuses bad input before any has.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::catalogue::{Declaration, Ready};
use super::secrets::Carried;
use super::{Catalogue, Redactions, Workspace};
use crate::error::{Error, Result};
use crate::model::limits::FILLED;
use crate::model::memory::sign_in::SignIn;
use crate::model::parse::{parse, unknown};
use crate::model::requests::{Proof, Sides};
use crate::model::script::step::{Args, Params, Step, When, expand_selector};
use crate::model::script::traits::Kind;
use crate::model::text::plain;
use crate::model::text::template::{
    Part, Slot, SlotKind, Syntax, Writer, fill, parts, refuse_stand_in, slots,
};

/// What a run's placeholders stand for.
#[derive(Default)]
pub(super) struct Bindings {
    pub args: Args,
    /// Each named result as its tool gave it, with what the tool itself had redacted.
    pub outputs: BTreeMap<String, (Value, Redactions)>,
    /// For a flow: where its recording used each secret.
    pub secret_origins: BTreeMap<String, Vec<String>>,
    pub replay: Option<Replay>,
    /// The id of the run.
    pub run: String,
}

/// What a flow brings to its run, besides its steps.
#[derive(Clone)]
pub(crate) struct Replay {
    pub origin: String,
    /// None of its steps may write.
    pub is_read_only: bool,
    pub sides: Arc<Sides>,
    pub sign_in: Option<SignIn>,
}

/// The parameters that every tool takes.
#[derive(Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Common {
    /// The id or label of the tab to work in. Default: the current one.
    tab: Option<String>,
    /// How long the call may take.
    timeout_ms: Option<u64>,
}

pub(crate) fn common_schema() -> schemars::Schema {
    schemars::schema_for!(Common)
}

/// A tool that is ready to run.
pub(super) struct Call {
    pub tool: Box<dyn Ready>,
    pub tab: Option<String>,
    pub timeout: Option<Duration>,
}

impl Call {
    pub fn read(declaration: &Declaration, mut params: Params) -> Result<Self> {
        let common: Params =
            ["tab", "timeoutMs"].iter().filter_map(|key| params.shift_remove_entry(*key)).collect();
        let Common { tab, timeout_ms } = parse(&common.into())?;
        if let Some(key) = params
            .keys()
            .find(|key| ["timeout", "timeoutms"].contains(&key.to_lowercase().replace('_', "").as_str()))
        {
            return Err(Error::bad_input(unknown("parameter", key, ["timeoutMs"])));
        }
        if timeout_ms == Some(0) {
            return Err(Error::bad_input("timeoutMs must be at least 1"));
        }
        expand_selector(&mut params)?;
        Ok(Self {
            tool: (declaration.read)(&params.into())?,
            tab,
            timeout: timeout_ms.map(Duration::from_millis),
        })
    }
}

/// A step with its placeholders filled in.
pub(super) struct Filled {
    pub step: Step,
    /// The secrets that it holds, with the values that were put in.
    pub secrets: BTreeMap<String, String>,
    pub carried: Vec<Carried>,
    /// For a function, which is given those outputs redacted.
    pub redactions: Redactions,
}

/// The step in its long form, with `change` applied to every template. Gives the first error.
fn map_templates(
    mut step: Step,
    declaration: &Declaration,
    mut change: impl FnMut(&str, Syntax) -> Result<String>,
) -> Result<Step> {
    (declaration.expand)(&mut step.params);
    let mut changed = Ok(());
    step.each_template(&declaration.traits, &mut |text, syntax| {
        if changed.is_ok() {
            changed = change(text, syntax).map(|new| *text = new);
        }
    });
    changed.map(|()| step)
}

/// The template with its secrets left as they are written. Code that saw one could spell it past redaction.
fn without_secrets(template: &str) -> String {
    let mut kept = Writer::default();
    for part in parts(template) {
        match part {
            Part::Text(text) => kept.text(text),
            Part::Slot(slot @ Slot { kind: SlotKind::Secret, .. }) => kept.text(&slot.to_string()),
            Part::Slot(slot) => kept.slot(slot),
        }
    }
    kept.0
}

/// Counts what is put in for one step's placeholders, of which a few bytes can repeat a long value many times.
fn meter() -> impl FnMut(String) -> Result<String> {
    let mut bytes = 0;
    move |value| {
        bytes += value.len();
        FILLED.check(bytes).map(|()| value)
    }
}

impl Bindings {
    pub fn fill(&self, step: &Step, workspace: &Workspace) -> Result<Filled> {
        self.fill_with(step, workspace, |name| self.output(name))
    }

    fn fill_with(
        &self,
        step: &Step,
        workspace: &Workspace,
        output: impl Fn(&str) -> Result<(String, Redactions)>,
    ) -> Result<Filled> {
        let declaration = workspace.catalogue.get(&step.tool)?;
        let runs_function = declaration.traits.action.runs_function();
        let (mut secrets, mut carried, mut redactions) = (BTreeMap::new(), Vec::new(), Redactions::default());
        let mut lookup = |Slot { kind, name }: Slot| match kind {
            SlotKind::Arg => self.arg(name),
            SlotKind::Out => {
                let ((text, earlier), vault) = (output(name)?, workspace.vault.lock());
                if runs_function {
                    redactions.add(&earlier);
                    return Ok(vault.redact_noting(&text, &mut redactions));
                }
                carried.extend(vault.secrets_in(&text));
                earlier.undo(&text, &mut carried).map_err(|error| error.within(Slot { kind, name }))
            }
            SlotKind::Secret => {
                // A one-time code must not change halfway through a step.
                let known = secrets.get(name).cloned();
                known
                    .map_or_else(|| workspace.vault.lock().reveal(name), Ok)
                    .inspect(|value| _ = secrets.insert(name.to_owned(), value.clone()))
            }
        };
        let mut metered = meter();
        let step = map_templates(self.without_absent_proofs(step), declaration, |text, syntax| {
            refuse_stand_in(text)?;
            let kept = runs_function.then(|| without_secrets(text));
            fill(kept.as_deref().unwrap_or(text), syntax, &mut |slot| metered(lookup(slot)?))
        })?;
        step.check_filled()?;
        Ok(Filled { step, secrets, carried, redactions })
    }

    /// The step as a recording keeps it: with this run's arguments in place, and its other placeholders intact.
    pub fn with_args(&self, step: &Step, catalogue: &Catalogue) -> Result<Step> {
        let mut metered = meter();
        let mut step =
            map_templates(self.without_absent_proofs(step), catalogue.get(&step.tool)?, |text, syntax| {
                let mut kept = Writer::default();
                for part in parts(text) {
                    match part {
                        Part::Text(text) => kept.text(text),
                        Part::Slot(Slot { kind: SlotKind::Arg, name }) => {
                            kept.text(&syntax.encode(&metered(self.arg(name)?)?, &kept.0));
                        }
                        Part::Slot(slot) => kept.slot(slot),
                    }
                }
                Ok(kept.0)
            })?;
        expand_selector(&mut step.params).map(|()| step)
    }

    /// A text that may have arguments in it.
    pub fn fill_text(&self, template: &str) -> Result<String> {
        fill(template, Syntax::Text, &mut |slot| self.arg(slot.name))
    }

    /// A commit need not carry an optional argument that was not given.
    fn without_absent_proofs(&self, step: &Step) -> Step {
        let is_given = |proof: &Proof| {
            slots(&proof.value).all(|it| it.kind != SlotKind::Arg || self.args.contains_key(it.name))
        };
        let mut step = step.clone();
        let commits = step.recorded.iter_mut().flat_map(|it| &mut it.commits);
        commits.for_each(|commit| commit.carries.retain(is_given));
        step
    }

    fn arg(&self, name: &str) -> Result<String> {
        let value = self
            .args
            .get(name)
            .ok_or_else(|| Error::bad_input(format!("missing argument \"{name}\". Give it in args.")))?;
        refuse_stand_in(value).map_err(|error| error.within(format_args!("argument {name}")))?;
        Ok(value.clone())
    }

    /// `name` is a result's `value` or `text`, and `name.rows.0.title` is a part of that result.
    fn output(&self, reference: &str) -> Result<(String, Redactions)> {
        let mut path = reference.split('.');
        let named = path.next().and_then(|name| self.outputs.get(name));
        let result = named.map(|(result, _)| result);
        if path.clone().next().is_none() && result.is_some_and(|result| result.get("remaining").is_some()) {
            let message = format!("${{OUT:{reference}}} was cut to its budget. Raise that step's maxTokens.");
            return Err(Error::bad_input(message));
        }
        let main = result.map(|result| result.get("value").or(result.get("text")).unwrap_or(result));
        let follow = |from| {
            path.clone().try_fold(from, |value: &Value, key| {
                value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?))
            })
        };
        let found = main.and_then(follow).or_else(|| result.and_then(follow)).filter(|it| !it.is_null());
        let (value, (_, redactions)) = found.zip(named).ok_or_else(|| {
            Error::bad_input(format!("${{OUT:{reference}}} has no value: its step gave none there."))
        })?;
        Ok((plain(value), redactions.clone()))
    }

    /// Checks a whole run. What depends on an earlier step's value is checked again when it is known.
    pub fn validate(&self, steps: &[Step], first: usize, workspace: &Workspace) -> Result<()> {
        let mut named: BTreeSet<&str> = self.outputs.keys().map(String::as_str).collect();
        let is_left_out =
            |step: &Step| matches!(&step.when, Some(When::Arg(name)) if !self.args.contains_key(name));
        for (i, step) in steps.iter().enumerate().skip(first).filter(|(_, step)| !is_left_out(step)) {
            self.validate_after(step, &named, workspace).map_err(|error| error.within(step.place(i)))?;
            named.extend(step.output.as_deref());
        }
        Ok(())
    }

    pub fn validate_step(&self, step: &Step, named: &[&str], workspace: &Workspace) -> Result<()> {
        self.validate_after(step, &named.iter().copied().collect(), workspace)
    }

    /// `named` is the outputs of the steps before it.
    fn validate_after(&self, step: &Step, named: &BTreeSet<&str>, workspace: &Workspace) -> Result<()> {
        let declaration = workspace.catalogue.get(&step.tool)?;
        let uses_output = std::cell::Cell::new(false);
        let validate = || {
            if declaration.traits.kind == Kind::Call {
                return Err(Error::bad_input("it cannot be a step. Call it by itself."));
            }
            if step.output.as_ref().is_some_and(|name| name.is_empty() || name.contains(['.', '}'])) {
                return Err(Error::bad_input("the name in \"as\" must be a word, with no dot"));
            }
            if step.optional && step.target_key().is_none() && !step.params.contains_key("selector") {
                return Err(Error::bad_input(
                    "only a step with a target can be optional. Use \"when\" or onError",
                ));
            }
            if step.pre.iter().any(|assertion| assertion.check.layer() == "network") {
                return Err(Error::bad_input(
                    "a network check sees what its step caused, so it belongs in expect",
                ));
            }
            let filled = self.fill_with(step, workspace, |reference| {
                let name = reference.split('.').next().unwrap_or_default();
                uses_output.set(true);
                if named.contains(name) {
                    Ok(("0".to_owned(), Redactions::default()))
                } else {
                    Err(Error::bad_input(unknown("output", name, named.iter().copied())))
                }
            })?;
            let call = Call::read(declaration, filled.step.params)?;
            match call.tool.check(workspace.policy()) {
                Err(error) if uses_output.get() && error.code() == crate::error::Code::BadInput => Ok(()),
                checked => checked,
            }
        };
        validate().map_err(|error| workspace.vault.lock().redact_error(error.within(&step.tool)))
    }
}
