//! Decides where a replay gets each value that a step entered: from its caller, or from the page.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::commits::Given;
use super::lift::label_of;
use super::made_up::mentions;
use super::{Compiler, Product};
use crate::model::memory::recording::{Entry, Facts};
use crate::model::script::arguments::{ArgType, Argument};
use crate::model::script::step::Step;
use crate::model::script::traits::{Action, Field, Param};
use crate::model::text::address::looks_like_id;
use crate::model::text::meaning::says;
use crate::model::text::naming::identifier;
use crate::model::text::template::{Slot, SlotKind, literal, slots, sole_slot};
use crate::model::text::{clip, quote};
use crate::model::values::is_date;

/// A field's text that is shorter than this may begin the new text by chance.
const TELLING: usize = 8;
/// In tokens. Text that is typed back must not be cut.
const WHOLE: usize = 10_000_000;

impl Compiler<'_> {
    /// Puts a slot in place of each text, choice and file that the entry gave.
    pub(super) fn lift_values(&mut self, step: &mut Step, entry: &Entry) {
        let action = entry.action();
        let is_given =
            matches!(action, Action::Answer | Action::PageTool) || (action.fills() && !action.ticks());
        let Some(key) = entry.traits.param(Param::Value).filter(|_| is_given) else { return };
        let field = entry.element().cloned().unwrap_or_default();
        if let Some(Value::Object(input)) = entry.step.params.get(key) {
            let lifted = self.lift_input(input);
            let numbers = input.iter().filter(|(name, it)| it.is_number() && lifted[*name].is_string());
            let known =
                entry.step.params.get("numbers").and_then(Value::as_array).into_iter().flatten().cloned();
            let numbers = Vec::from_iter(known.chain(numbers.map(|(name, _)| name.as_str().into())));
            step.params.extend((!numbers.is_empty()).then(|| ("numbers".to_owned(), numbers.into())));
            step.params.insert(key.to_owned(), lifted.into());
            return;
        }
        let mut lifted = |written: &Value| {
            let value = if written.is_number() { written.to_string() } else { literal(written.as_str()?)? };
            let template =
                self.slot_for(Some(&value).filter(|it| !it.trim().is_empty())?, action, step, &field)?;
            self.describe_argument(&template, &value, action, &field);
            self.given.push(Given::new(&template, &value, Some(&field)));
            Some(Value::from(template))
        };
        let slots = match entry.step.params.get(key) {
            Some(Value::Array(paths)) if action.uploads() => paths.iter().map(lifted).collect(),
            written => written.and_then(&mut lifted),
        };
        step.params.extend(slots.map(|slots| (key.to_owned(), slots)));
    }

    /// Each text and number in a page tool's input is as if typed into a field of its name.
    fn lift_input(&mut self, input: &Map<String, Value>) -> Map<String, Value> {
        let is_flow = self.product == Product::Flow;
        let mut lifted = |name: &String, written: &Value| {
            let value = if written.is_number() { written.to_string() } else { literal(written.as_str()?)? };
            let field =
                Facts { label: Some(heck::ToTitleCase::to_title_case(name.as_str())), ..Facts::default() };
            let value = Some(value).filter(|it| is_flow && !it.trim().is_empty())?;
            let template = self.read_back(&value).unwrap_or_else(|| self.typed(&value, &field));
            self.given.push(Given::new(&template, &value, Some(&field)));
            let argument = sole_slot(&template).and_then(|slot| self.lifts.args.get_mut(slot.name));
            argument
                .filter(|_| written.is_number())
                .into_iter()
                .for_each(|it| it.kind = Some(ArgType::Number));
            Some(Value::from(template))
        };
        input
            .iter()
            .map(|(name, written)| (name.clone(), lifted(name, written).unwrap_or(written.clone())))
            .collect()
    }

    /// An argument that is entered whole is of the type that its first field takes, and is for what that is called.
    fn describe_argument(&mut self, template: &str, value: &str, action: Action, field: &Facts) {
        let slot =
            sole_slot(template).filter(|slot| slot.kind == SlotKind::Arg && self.product == Product::Flow);
        let is_first = self.given.iter().all(|given| given.template != template);
        let Some((name, argument)) =
            slot.filter(|_| is_first).and_then(|it| Some((it.name, self.lifts.args.get_mut(it.name)?)))
        else {
            return;
        };
        let label = literal(label_of(field)).unwrap_or_default();
        argument.kind = match () {
            () if action.uploads() => Some(ArgType::File),
            () if field.identity.role == "spinbutton" && value.parse::<f64>().is_ok() => {
                Some(ArgType::Number)
            }
            () if action.types()
                && is_date(value)
                && says(&label, &["date", "day", "due", "from", "until"]) =>
            {
                Some(ArgType::Date)
            }
            () => None,
        };
        // A label such as "Quantity for Kettle" is about one run.
        let is_lasting = self.lifts.values().all(|value| !mentions(&label, value));
        let adds_to_name = !identifier(&label, name).eq_ignore_ascii_case(name) && !action.uploads();
        let label = clip(label.trim_end_matches([':', '*', ' ']), 80);
        self.lifts
            .args
            .entry(name.to_owned())
            .and_modify(|it| it.description = (is_lasting && adds_to_name).then_some(label));
    }

    fn slot_for(&mut self, value: &str, action: Action, step: &Step, field: &Facts) -> Option<String> {
        let labelled = |label: &str| Facts { label: Some(label.to_owned()), ..field.clone() };
        Some(match action {
            Action::Fill(Field::Text) if self.product == Product::Draft => self.read_back(value)?,
            _ if self.product == Product::Draft => return None,
            Action::Fill(Field::Text) => {
                match self.read_back(value).or_else(|| self.added_to(value, step, field)) {
                    Some(template) => template,
                    None => self.typed(value, field),
                }
            }
            Action::Fill(Field::Choice) => self.lifts.chosen(value, field),
            Action::Fill(Field::File) => self.lifts.typed(value, &labelled("file")),
            _ => self.lifts.typed(value, &labelled("prompt text")),
        })
    }

    /// A value that stood in some row of a list may be in another row tomorrow, so it cannot be read again. Nor may it
    /// stay as it was.
    fn typed(&mut self, value: &str, field: &Facts) -> String {
        let template = self.lifts.typed(value, field);
        let was_listed = self.done.iter().flat_map(|done| &done.entry.cells).any(|(_, cell)| cell == value);
        let name = slots(&template)
            .next()
            .map(|slot| slot.name)
            .filter(|_| was_listed && !mentions(&self.recording.intent, value));
        if let Some((name, argument)) = name.and_then(|name| Some((name, self.lifts.args.get_mut(name)?)))
            && argument.default.is_some()
        {
            *argument = Argument::required(value);
            self.warnings.push(format!(
                "{} was one of several rows on the page, so {name} must be given",
                quote(value, 60)
            ));
        }
        template
    }

    /// The slot for a typed value that the task took from the page, and not from its caller.
    fn read_back(&mut self, text: &str) -> Option<String> {
        if self.lifts.slot_of(text).is_some() || mentions(&self.recording.intent, text) {
            return None;
        }
        let read_whole = self.done.iter().rev().find_map(|done| {
            let name = done.step.output.as_ref()?;
            let cell =
                done.entry.cells.iter().find(|(_, cell)| cell == text).filter(|_| done.entry.rows == Some(1));
            let is_whole =
                done.entry.reads_text() && done.entry.text.as_deref().map(str::trim) == Some(text.trim());
            is_whole.then(|| name.clone()).or(cell.map(|(path, _)| format!("{name}.{path}")))
        });
        if let Some(name) = read_whole {
            let slot = Slot { kind: SlotKind::Out, name: &name }.to_string();
            self.lifts.add(text, &slot, HashSet::new());
            return Some(slot);
        }
        let is_in =
            |entry: &Entry| entry.reads_text() && entry.text.as_ref().is_some_and(|it| mentions(it, text));
        // A short text that names a part of the page is about one thing, and a list has any word by chance.
        let is_line =
            |entry: &Entry| is_in(entry) && entry.text.as_ref().is_some_and(|it| !it.contains('\n'));
        let entries = || self.done.iter().map(|done| done.entry);
        // A small number that a page also showed is more likely a quantity than an id.
        let is_id = looks_like_id(text) && (self.has_written() || entries().any(is_in));
        (text.len() >= 3 && (is_id || entries().any(is_line))).then(|| self.read_again(text)).flatten()
    }

    /// The template for a text that begins or ends with what its field held, or with what the task had read. A replay
    /// reads that afresh.
    fn added_to(&mut self, text: &str, step: &Step, field: &Facts) -> Option<String> {
        let is_kept = |old: &&str| {
            old.trim().len() >= TELLING
                && text.len() > old.len()
                && (text.starts_with(old) || text.ends_with(old))
        };
        (self.lifts.slot_of(text).is_none() && !step.appends()).then_some(())?;
        let read = self.done.iter().rev().filter(|done| done.entry.reads_text());
        let read =
            read.filter_map(|done| Some((done.step.output.clone()?, literal(done.entry.text.as_ref()?)?)));
        let (name, old) = match read.into_iter().find(|(_, old)| is_kept(&old.as_str())) {
            Some(read) => read,
            None => {
                let old = literal(field.held.as_ref()?).filter(|old| is_kept(&old.as_str()))?;
                let name = self.output_name("held");
                let reader = Step {
                    output: Some(name.clone()),
                    ..Step::new("get_text", json!({"target": step.params.get("target")?, "maxTokens": WHOLE}))
                };
                self.done.last_mut()?.readers.push(reader);
                (name, old)
            }
        };
        let kept = Slot { kind: SlotKind::Out, name: &name }.to_string();
        let (is_appended, added) =
            text.strip_prefix(&old).map_or((false, &text[..text.len() - old.len()]), |it| (true, it));
        // The line break between the old text and the new is the task's own.
        let (own, lead) = (added.trim(), added.len() - added.trim_start().len());
        let slot = self.lifts.typed(Some(own).filter(|it| !it.is_empty())?, field);
        let added = format!("{}{slot}{}", &added[..lead], &added[lead + own.len()..]);
        Some(if is_appended { kept + &added } else { added + &kept })
    }
}
