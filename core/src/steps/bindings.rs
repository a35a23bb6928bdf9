//! Turns a step as it was written into one that can run.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::catalogue::{Declaration, Ready};
use super::secrets::Carried;
use super::{Catalogue, Redactions, Workspace};
use crate::error::{Error, Result};
use crate::model::limits::FILLED;
use crate::model::memory::flow::Flow;
use crate::model::memory::sign_in::SignIn;
use crate::model::parse::{parse, unknown};
use crate::model::requests::{Proof, Sides};
use crate::model::run::journal::JournalStep;
use crate::model::script::arguments::Args;
use crate::model::script::step::{Params, Step, expand_selector};
use crate::model::script::target::Target;
use crate::model::text::template::{
    Part, Slot, SlotKind, Syntax, Writer, escape, fill, parts, refuse_stand_in, replace_slots, slots,
    sole_slot, strings,
};
use crate::model::text::{clip, json_line, plain, quote};
use crate::model::values::part_of;

/// What a run's placeholders stand for.
#[derive(Clone, Default)]
pub(super) struct Bindings {
    pub args: Args,
    /// Each named result as its tool gave it, with what the tool itself had redacted.
    pub outputs: Outputs,
    /// The pass of each loop that the run is in, the outermost first.
    pub passes: Vec<Pass>,
    /// The items of the loops that have ended, by the name that each loop gave them.
    pub past_lists: BTreeMap<String, Arc<List>>,
    /// For a flow: where its recording used each secret.
    pub secret_origins: BTreeMap<String, Vec<String>>,
    pub replay: Option<Replay>,
    /// The id of the run.
    pub run: String,
    /// Its steps have their pictures taken.
    pub is_filmed: bool,
}

pub(super) type Outputs = BTreeMap<String, Arc<(Value, Redactions)>>;

/// For a result that was read back from the store.
pub(super) fn stored_output(result: Value) -> Arc<(Value, Redactions)> {
    let redactions = Redactions::in_stored(&result);
    Arc::new((result, redactions))
}

/// What a loop goes over.
#[derive(Default)]
pub(super) struct List {
    pub items: Vec<Value>,
    pub redactions: Redactions,
    /// Why the page may have more items than these.
    pub lack: Option<String>,
}

#[derive(Clone)]
pub(super) struct Pass {
    /// What the loop calls its item.
    pub name: String,
    pub list: Arc<List>,
    /// From 0.
    pub n: usize,
}

/// What a flow brings to its run, besides its steps.
#[derive(Clone)]
pub(crate) struct Replay {
    pub origin: String,
    /// Where it was recorded, which may be another origin.
    pub home: String,
    /// None of its steps may write.
    pub is_read_only: bool,
    pub sides: Arc<Sides>,
    pub sign_in: Option<SignIn>,
    pub dismiss: Vec<Target>,
    /// For a flow from a file: the flows that came with it, and were approved with it.
    pub parts: Arc<Vec<Flow>>,
}

/// The parameters that every tool takes.
#[derive(Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Common {
    /// The id or label of the tab to work in. Default: the current one.
    tab: Option<String>,
    /// How long the call may take.
    timeout_ms: Option<u64>,
    /// Names the result, for `${OUT:name}` in later calls and for the task's flow.
    #[serde(rename = "as")]
    name: Option<String>,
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
            ["tab", "timeoutMs", "as"].iter().filter_map(|key| params.shift_remove_entry(*key)).collect();
        let Common { tab, timeout_ms, name } = parse(&common.into())?;
        if name.is_some() {
            return Err(Error::bad_input("give \"as\" once"));
        }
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
        self.fill_with(step, workspace, |slot| self.read(slot))
    }

    /// `read` gives the text of an output or an item.
    pub(super) fn fill_with(
        &self,
        step: &Step,
        workspace: &Workspace,
        read: impl Fn(Slot) -> Result<(String, Redactions)>,
    ) -> Result<Filled> {
        let declaration = workspace.catalogue.get(&step.tool)?;
        let runs_function = declaration.traits.action.runs_steps();
        let (mut secrets, mut carried, mut redactions) = (BTreeMap::new(), Vec::new(), Redactions::default());
        let mut lookup = |Slot { kind, name }: Slot| match kind {
            SlotKind::Arg => self.arg(name),
            SlotKind::Pass => self.pass_number(name),
            SlotKind::Out | SlotKind::Item => {
                let ((text, earlier), vault) = (read(Slot { kind, name })?, workspace.vault.lock());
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
        let step = map_templates(self.with_present_proofs(step), declaration, |text, syntax| {
            refuse_stand_in(text)?;
            let kept = runs_function.then(|| without_secrets(text));
            fill(kept.as_deref().unwrap_or(text), syntax, &mut |slot| metered(lookup(slot)?))
        })?;
        step.check_filled()?;
        Ok(Filled { step, secrets, carried, redactions })
    }

    /// The step with this run's arguments in place, and its other placeholders intact.
    pub fn with_args(&self, step: &Step, catalogue: &Catalogue) -> Result<Step> {
        self.partly_filled(step, &[SlotKind::Arg], catalogue)
    }

    /// The step as a recording keeps it: with its loops' items in place too.
    pub fn as_recorded(&self, step: &Step, catalogue: &Catalogue) -> Result<Step> {
        self.partly_filled(step, &[SlotKind::Arg, SlotKind::Item, SlotKind::Pass], catalogue)
    }

    fn partly_filled(&self, step: &Step, kinds: &[SlotKind], catalogue: &Catalogue) -> Result<Step> {
        let mut metered = meter();
        let mut step =
            map_templates(self.with_present_proofs(step), catalogue.get(&step.tool)?, |text, syntax| {
                let mut kept = Writer::default();
                for part in parts(text) {
                    match part {
                        Part::Text(text) => kept.text(text),
                        Part::Slot(slot) if kinds.contains(&slot.kind) => {
                            kept.text(&syntax.encode(&metered(self.text_of(slot)?)?, &kept.0));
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

    /// The text of any placeholder but a secret's, as the page showed it or with what its tool redacted.
    pub fn text_of(&self, slot: Slot) -> Result<String> {
        match slot.kind {
            SlotKind::Arg => self.arg(slot.name),
            SlotKind::Pass => self.pass_number(slot.name),
            _ => self.read(slot).map(|(text, _)| text),
        }
    }

    /// The arguments and the items' values: what a page may quote or be named after.
    pub fn values(&self) -> Vec<String> {
        let items = self.passes.iter().flat_map(|pass| strings(&pass.list.items[pass.n]));
        self.args.values().cloned().chain(items).collect()
    }

    /// A commit need not carry an optional argument that was not given. One that follows a loop carries every item.
    fn with_present_proofs(&self, step: &Step) -> Step {
        let present = |proof: Proof| {
            if slots(&proof.value).any(|it| it.kind == SlotKind::Arg && !self.args.contains_key(it.name)) {
                return Vec::new();
            }
            let past =
                slots(&proof.value).filter(|it| it.kind == SlotKind::Item && self.pass(it.root()).is_none());
            let Some((name, list)) = past.filter_map(|it| self.past_lists.get_key_value(it.root())).next()
            else {
                return vec![proof];
            };
            let for_item = |item: &Value| {
                let text = |slot: Slot| part_of(item, path_in(slot.name)).map(|it| escape(&plain(it)));
                let is_own = |slot: &Slot| slot.kind == SlotKind::Item && slot.root() == name;
                Proof {
                    value: replace_slots(&proof.value, |slot| text(Some(slot).filter(is_own)?)),
                    ..proof.clone()
                }
            };
            list.items.iter().map(for_item).collect()
        };
        let mut step = step.clone();
        for commit in step.recorded.iter_mut().flat_map(|it| &mut it.commits) {
            commit.carries = commit.carries.drain(..).flat_map(present).collect();
        }
        step
    }

    fn pass(&self, name: &str) -> Option<&Pass> {
        self.passes.iter().rfind(|pass| pass.name == name)
    }

    fn pass_named(&self, name: &str) -> Result<&Pass> {
        let names = self.passes.iter().map(|pass| pass.name.as_str());
        self.pass(name).ok_or_else(|| Error::bad_input(unknown("loop item", name, names)))
    }

    /// `line` is the number of the pass, from 1, and `line-1` or `line+2` is that much less or more.
    fn pass_number(&self, reference: &str) -> Result<String> {
        let (name, offset) = reference.split_at(reference.find(['+', '-']).unwrap_or(reference.len()));
        let offset = if offset.is_empty() { Ok(0) } else { offset.parse::<i32>() };
        let offset = offset.map_err(|_| {
            Error::bad_input(format!("write ${{PASS:{name}}}, or with a number, ${{PASS:{name}-1}}"))
        })?;
        Ok((self.pass_named(name)?.n as i64 + 1 + i64::from(offset)).to_string())
    }

    fn arg(&self, name: &str) -> Result<String> {
        let value = self
            .args
            .get(name)
            .ok_or_else(|| Error::bad_input(format!("missing argument \"{name}\". Give it in args.")))?;
        refuse_stand_in(value).map_err(|error| error.within(format_args!("argument {name}")))?;
        Ok(value.clone())
    }

    pub fn read(&self, slot: Slot) -> Result<(String, Redactions)> {
        let (value, redactions) = self.value_of(slot)?;
        Ok((plain(value), redactions.clone()))
    }

    /// For an output, `name` is a result's `value` or `text`, and `name.rows.0.title` is a part of that result.
    fn value_of(&self, slot: Slot) -> Result<(&Value, &Redactions)> {
        let (path, is_there) = (path_in(slot.name), |it: &&Value| !it.is_null());
        if slot.kind == SlotKind::Item {
            let Pass { list, n, .. } = self.pass_named(slot.root())?;
            let item = &list.items[*n];
            let lack = || match item.as_object() {
                Some(fields) if !fields.contains_key(path) => {
                    unknown("field", path, fields.keys().map(String::as_str))
                }
                _ => format!("it is {}.", clip(&json_line(item), 80)),
            };
            let value = part_of(item, path).filter(is_there);
            let value = value.ok_or_else(|| {
                Error::bad_input(format!("{slot} has no value in item {}: {}", n + 1, lack()))
            });
            return Ok((value?, &list.redactions));
        }
        let lack = || Error::bad_input(format!("{slot} has no value: its step gave none there."));
        let (result, redactions) = &**self.outputs.get(slot.root()).ok_or_else(lack)?;
        if path.is_empty() && result.get("remaining").is_some() {
            return Err(Error::bad_input(format!(
                "{slot} was cut to its budget. Raise that step's maxTokens."
            )));
        }
        let main = result.get("value").or(result.get("text")).unwrap_or(result);
        let found = part_of(main, path).or_else(|| part_of(result, path)).filter(is_there);
        Ok((found.ok_or_else(lack)?, redactions))
    }

    /// A loop's list: the one that the journal kept when the loop had `begun`, if it kept one.
    pub fn list_again(&self, each: &Step, begun: Option<&JournalStep>) -> Result<List> {
        match begun.and_then(|it| it.value.as_ref()) {
            Some(kept @ Value::Array(items)) => {
                Ok(List { items: items.clone(), redactions: Redactions::in_stored(kept), lack: None })
            }
            _ => self.list(each.for_each.as_deref().unwrap_or_default()),
        }
    }

    /// What a loop's `forEach` stands for.
    pub fn list(&self, for_each: &str) -> Result<List> {
        let Some(slot) = sole_slot(for_each) else {
            return Ok(List { items: serde_json::from_str(for_each).unwrap_or_default(), ..List::default() });
        };
        let result = self.outputs.get(slot.root()).filter(|_| slot.kind == SlotKind::Out).map(|it| &it.0);
        // `${OUT:found}` is short for its rows.
        let rows = format!("{}.rows", slot.root());
        let has_rows = slot.name == slot.root() && result.is_some_and(|it| it["rows"].is_array());
        let (text, redactions) = match slot.kind {
            SlotKind::Arg => (self.arg(slot.name)?, Redactions::default()),
            _ => self.read(if has_rows { Slot { name: &rows, ..slot } } else { slot })?,
        };
        let items: Vec<Value> = serde_json::from_str(&text).map_err(|_| {
            Error::bad_input(format!(
                "{slot} must be a list, such as [\"a\", \"b\"], and is {}.",
                quote(&text, 60)
            ))
        })?;
        let is_cut =
            |result: &Value| result["total"].as_u64().is_some_and(|total| total > items.len() as u64);
        let lack =
            result.filter(|_| has_rows || slot.name == rows).and_then(|result| match &result["missing"] {
                Value::String(missing) => Some(missing.clone()),
                _ => is_cut(result).then(|| "its rows were cut to maxTokens".to_owned()),
            });
        Ok(List { items, redactions, lack })
    }
}

/// What follows the name in `name.rows.0`.
fn path_in(reference: &str) -> &str {
    reference.split_once('.').map_or("", |(_, path)| path)
}
