//! Keeps what each step did while a task is being recorded.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Performed;
use super::roles::gesture::entered;
use super::{Catalogue, Declaration};
use super::{Vault, Workspace};
use crate::error::Result;
use crate::model::changes::Effect;
use crate::model::memory::recording::{Entry, Facts, Gesture, Recording, Remark};
use crate::model::requests::{Cause, Exchange, Field, Role, find_value};
use crate::model::script::step::{FORMAT, Step};
use crate::model::script::traits::{Action, Kind, Param, Traits};
use crate::model::text::address::components;
use crate::model::text::template::{escape, literal, strings};
use crate::model::text::texts::Texts;
use crate::model::text::{clip, plain};
use crate::model::values::truth;
use crate::page::RecordOptions;

/// Enough of a read text to find a value in that a later step reuses.
const TEXT_KEPT: usize = 2000;
const CELLS_KEPT: usize = 200;
/// Of each request, besides the fields that hold a value of the task's.
const FIELDS_KEPT: usize = 100;

pub(crate) struct Recorder {
    pub recording: Recording,
    /// The texts that the steps have used, any of which may become an argument.
    used: Vec<String>,
}

/// A step that has just been tried.
pub(super) struct Performance<'a> {
    pub step: Step,
    pub result: &'a Result<Value>,
    pub performed: &'a Performed,
    pub url_after: String,
    pub tab: String,
    pub link: Option<Facts>,
    pub gesture: Gesture,
}

impl Workspace {
    /// Ends the recording that no task asked for, and stores it if it has opened a page and done something there.
    pub fn store_open_recording(&mut self) {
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
        self.store_open_recording();
    }
}

impl Recorder {
    pub fn new(intent: &str) -> Self {
        let recording =
            Recording { version: FORMAT, intent: intent.trim().to_owned(), ..Recording::default() };
        Self { recording, used: Vec::new() }
    }

    /// For a session that has started no task.
    pub fn unprompted() -> Self {
        let mut recorder = Self::new("");
        recorder.recording.unprompted = true;
        recorder
    }

    pub(super) fn options(&self) -> RecordOptions {
        // Most unprompted recordings are never compiled, so their steps should not pay for fallbacks, nor for all
        // that a long session has typed.
        let (most, values) = if self.recording.unprompted { (1, 20) } else { (8, usize::MAX) };
        let mut typed = Vec::from_iter(self.typed().rev().take(values));
        typed.reverse();
        RecordOptions { typed, most }
    }

    /// The values typed or chosen so far, less secrets and the name that signed in, which picks no row.
    fn typed(&self) -> impl DoubleEndedIterator<Item = String> {
        let entries = &self.recording.entries;
        let signs_in = |n: usize| {
            let submission = entries[n..]
                .iter()
                .take(6)
                .find(|it| it.gesture != Gesture::Fill || it.effect == Effect::SignIn);
            submission.is_some_and(|it| it.effect == Effect::SignIn)
        };
        let is_typing = move |(n, it): &(usize, &Entry)| {
            it.ok && (it.action().types() || it.action().chooses()) && !signs_in(*n)
        };
        let typing = entries.iter().enumerate().filter(is_typing).map(|(_, entry)| entry);
        typing
            .filter_map(|entry| literal(entry.traits.value(&entry.step)?))
            .filter(|text| !text.trim().is_empty())
    }

    pub(super) fn add(&mut self, performance: Performance, catalogue: &Catalogue) {
        let Performance { mut step, result, performed, gesture, url_after, tab, link } = performance;
        let Performed { trace, changes, traits, effect, refusal, secrets, .. } = performed;
        let has_sent_nothing = result.is_err() && !trace.ledger.was_sent();
        if has_sent_nothing {
            // A box that was as it should be has been filled, with no input.
            forget_input(&mut step, traits, trace.fields_filled);
        } else if result.is_err() && traits.param(Param::Fields).is_some() {
            forget_input(&mut step, traits, trace.touches.len());
        }
        let in_address = step.text_param("url").into_iter().flat_map(components).map(|it| it.value);
        let of_elements =
            trace.touches.iter().flat_map(|it| it.facts.sends.iter().chain(&it.facts.identity.name));
        let texts = performed.params.values().filter(|_| !has_sent_nothing).flat_map(strings);
        let texts = texts.chain(entered(&step, traits).concat());
        for text in texts.chain(in_address).chain(of_elements.cloned()).collect::<Vec<_>>() {
            self.used.extend((!self.used.contains(&text)).then_some(text));
        }
        let rows = result.as_ref().ok().and_then(|value| value["rows"].as_array());
        let text = result
            .as_ref()
            .ok()
            .filter(|_| traits.kind == Kind::Read)
            .and_then(|value| value["text"].as_str());
        let alerts = changes.dialogs.iter().filter(|dialog| dialog.kind == "alert");
        let popped_up = alerts.map(|dialog| Remark { text: clip(&dialog.message, 300), error: false });
        // The page may have moved on by itself while the step waited for its element.
        let acted_at = trace.touches.first().and_then(|touch| touch.facts.setting.url.as_ref());
        let follows_sign_in = self
            .recording
            .entries
            .iter()
            .rfind(|it| it.kind != Kind::Look)
            .is_some_and(|it| it.effect == Effect::SignIn);
        let acted_at = acted_at.filter(|_| follows_sign_in && traits.action != Action::SignIn);
        let whole = from_page(Entry {
            kind: traits.kind,
            traits: *traits,
            ok: result.is_ok(),
            effect: *effect,
            url_before: acted_at.unwrap_or(&performed.url_before).clone(),
            url_after,
            tab,
            elements: trace.touches.iter().map(|touch| touch.facts.clone()).collect(),
            link,
            gesture,
            requests: trace.ledger.exchanges().iter().map(|exchange| self.pared(exchange)).collect(),
            refusal: refusal.clone(),
            wall: trace.wall,
            sent_cookie: trace.sent_cookie,
            opened_modal: changes.modal.is_some(),
            cells: rows.filter(|_| !self.recording.unprompted).map(|rows| cells(rows)).unwrap_or_default(),
            alerts: changes.alerts.iter().map(Remark::from).chain(popped_up).collect(),
            question: changes.dialogs.iter().rfind(|it| it.kind != "alert").map(|it| clip(&it.message, 200)),
            text: text.map(|text| clip(text, TEXT_KEPT)),
            rows: result.as_ref().ok().and_then(|value| value["total"].as_u64()),
            secrets: secrets.clone(),
            ..Entry::default()
        });
        let Some(fields) = form_fields(&step, traits) else {
            return self.recording.entries.push(Entry { step, ..whole });
        };
        // A form is kept as its fields, so that each has its own targets and argument.
        for (n, (field, touch)) in fields.iter().zip(&trace.touches).enumerate() {
            let is_last = n + 1 == trace.touches.len();
            let end = trace.touches.get(n + 1).map_or(whole.requests.len(), |next| next.first_request);
            let requests = whole.requests.get(touch.first_request..end).unwrap_or_default().to_vec();
            let Some((mut part, traits)) = field_step(touch.action, field, &step, catalogue) else {
                continue;
            };
            if n == 0 {
                part.pre.clone_from(&step.pre);
            }
            if is_last {
                part.expect.clone_from(&step.expect);
            }
            self.recording.entries.push(Entry {
                step: part,
                traits,
                ok: whole.ok || n < trace.fields_filled,
                effect: if requests.iter().any(|it| it.line.is_write()) {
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

    /// Adds each request to the action that caused it.
    pub(super) fn add_late(&mut self, exchanges: &[Exchange]) {
        for exchange in exchanges.iter().filter(|exchange| !exchange.line.stopped) {
            let kept = from_page(self.pared(exchange));
            let Some(entry) = self.cause_of(exchange) else { return };
            entry.effect = entry.effect.max(if exchange.is_commit() { Effect::Write } else { Effect::Read });
            entry.ended_early |= exchange.line.role.is_none();
            entry.requests.push(Exchange { is_late: true, ..kept });
        }
    }

    /// The last action, unless the request comes from an earlier one's timer: then the last whose value it carries.
    fn cause_of(&mut self, exchange: &Exchange) -> Option<&mut Entry> {
        let is_action = |it: &&mut Entry| {
            let was_sent = it.ok || it.gesture != Gesture::None || it.action().opens_page();
            it.kind == Kind::Act && !it.action().waits() && was_sent
        };
        let mut actions: Vec<&mut Entry> =
            self.recording.entries.iter_mut().rev().filter(is_action).take(20).collect();
        let is_carried = |it: &&mut Entry| {
            entered(&it.step, &it.traits)
                .concat()
                .iter()
                .any(|value| find_value(&exchange.fields, value).is_some())
        };
        let place = match exchange.cause {
            Cause::Earlier | Cause::Idle if exchange.is_commit() => actions.iter().position(is_carried),
            _ => None,
        };
        let place = place.unwrap_or(usize::from(exchange.cause == Cause::Earlier && actions.len() > 1));
        (place < actions.len()).then(|| actions.swap_remove(place))
    }

    /// The exchange without the values that the task had no part in, which may be tokens or other people's data.
    fn pared(&self, exchange: &Exchange) -> Exchange {
        let is_used = |field: &Field| {
            let is_part = |used: &String| !field.value.is_empty() && used.contains(&field.value);
            self.used
                .iter()
                .any(|used| is_part(used) || find_value(std::slice::from_ref(field), used).is_some())
        };
        let is_commit = exchange.line.role.is_some_and(|role| role != Role::SignIn);
        let (mut fields, mut others) = (Vec::new(), Vec::<Field>::new());
        for field in exchange.fields.iter().filter(|_| exchange.line.role.is_some()) {
            if is_commit && is_used(field) {
                fields.push(field.clone());
            } else if others.len() < FIELDS_KEPT {
                let is_kept = field.is_route() || (is_commit && field.is_word());
                let field = Field {
                    at: field.at.clone(),
                    value: if is_kept { field.value.clone() } else { String::new() },
                };
                others.extend((!others.contains(&field)).then_some(field));
            }
        }
        fields.append(&mut others);
        exchange.recorded(fields)
    }

    /// The recording, with every secret that is known by now turned into its slot.
    pub(super) fn redacted(&self, vault: &Vault, accounts: &BTreeMap<String, String>) -> Recording {
        let mut recording = self.recording.clone();
        recording.intent = vault.redact(&recording.intent);
        recording.accounts =
            accounts.iter().map(|(origin, name)| (origin.clone(), vault.redact(name))).collect();
        for entry in &mut recording.entries {
            vault.redact_step(&mut entry.step, &entry.traits);
            vault.redact_in(entry);
        }
        recording
    }
}

/// Makes templates of the strings that came from the page, so that none can pose as a placeholder.
fn from_page<T: Texts>(value: T) -> T {
    value.map_texts(|text, _| escape(text))
}

/// Takes out all that a failed step was to enter, but for its first `reached` fields. Text that reached no field may
/// have been meant for a password.
fn forget_input(step: &mut Step, traits: &Traits, reached: usize) {
    step.params.retain(|name, value| match traits.role(name) {
        Param::Target | Param::TargetOrCss | Param::Marker | Param::Css | Param::Url => true,
        Param::Fields => {
            let fields = value.as_array_mut().into_iter().flatten().skip(reached);
            fields.filter_map(Value::as_object_mut).for_each(|field| _ = field.shift_remove("value"));
            true
        }
        Param::Value | Param::Code | Param::Regex | Param::Word | Param::Opaque => reached > 0,
    });
    if reached == 0 {
        // They may name the text, too.
        (step.pre, step.expect, step.recorded) = Default::default();
    }
}

/// The first texts of some extracted rows, each with its path in the result.
fn cells(rows: &[Value]) -> Vec<(String, String)> {
    let each = rows.iter().enumerate().flat_map(|(n, row)| {
        let named = row.as_object().into_iter().flatten().filter(|(key, _)| !key.contains('}'));
        named
            .filter_map(move |(key, cell)| Some((format!("rows.{n}.{key}"), clip(cell.as_str()?, TEXT_KEPT))))
    });
    each.take(CELLS_KEPT).collect()
}

fn form_fields<'a>(step: &'a Step, traits: &Traits) -> Option<&'a Vec<Value>> {
    step.params.get(traits.param(Param::Fields).filter(|_| traits.action == Action::FillForm)?)?.as_array()
}

/// The step that does to one of the form's fields what the form did.
fn field_step(action: Action, field: &Value, form: &Step, catalogue: &Catalogue) -> Option<(Step, Traits)> {
    let Declaration { name, traits, .. } = catalogue.tool_for(action)?;
    let value = match &field["value"] {
        value if action.ticks() => truth(value).into(),
        value if action.types() && !value.is_null() => plain(value).into(),
        value => value.clone(),
    };
    let mut step = Step::new(name, json!({"target": field["target"], traits.param(Param::Value)?: value}));
    let common = form.params.iter().filter(|(name, _)| catalogue.traits(form).role(name) != Param::Fields);
    step.params.extend(common.map(|(name, value)| (name.clone(), value.clone())));
    Some((step, *traits))
}
