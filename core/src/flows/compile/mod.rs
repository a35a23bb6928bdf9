//! Compiles a recording into a flow.

mod draft;
mod ids;
mod naming;
mod sign_in;
mod targets;

use std::collections::BTreeMap;

use serde_json::{Value, json};

pub(crate) use draft::draft;
pub(crate) use naming::Naming;
pub(super) use targets::{choose_fallbacks, slot_names};

use crate::flows::contracts;
use crate::flows::lift::Lifts;
use crate::flows::prune::prune;
use crate::model::changes::Effect;
use crate::model::flow::{Argument, Flow, SideEffects};
use crate::model::naming::{slug, unused};
use crate::model::pattern::origin_of;
use crate::model::recording::{Entry, Facts, Kind, Recording};
use crate::model::step::{FORMAT, Step};
use crate::model::target::Target;
use crate::model::template::{Landing, Slot, Source, literal, map_strings, slots, strings};
use crate::model::to_json;

/// The flow, or the reason that this recording makes none.
pub(crate) fn compile(recording: &Recording, naming: &Naming) -> Result<Flow, String> {
    let entries = prune(&recording.entries);
    let start = entries.first().filter(|entry| opens_a_page(entry));
    let origin = start
        .and_then(|entry| origin_of(entry.step.text_param("url")?).or_else(|| origin_of(&entry.url_after)));
    let origin = origin.ok_or("it does not begin by opening a web page")?;
    match entries.iter().filter(|entry| entry.kind != Kind::Look).count() {
        1 => return Err("it is too short: it only opened a page".to_owned()),
        2 if recording.unprompted => {
            return Err("it is too short: with no task, a flow takes 3 steps".to_owned());
        }
        _ => {}
    }
    let (steps, args) = Compiler::run(recording, &entries, Product::Flow, naming.lifts_for(recording))?;
    let intent = if recording.intent.is_empty() {
        naming::describe(&entries, &steps)
    } else {
        recording.intent.clone()
    };
    let mut secrets: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for template in strings(&to_json(&steps)) {
        secrets.extend(
            slots(&template)
                .filter(|slot| slot.source == Source::Secret)
                .map(|slot| (slot.name.to_owned(), Vec::new())),
        );
    }
    // A function's code names its secrets in its own way.
    let functions = entries.iter().filter(|entry| entry.step.runs_function());
    secrets.extend(functions.flat_map(|entry| entry.secrets.keys()).map(|name| (name.clone(), Vec::new())));
    for (name, origins) in &mut secrets {
        origins.extend(entries.iter().filter_map(|entry| entry.secrets.get(name)).flatten().cloned());
        origins.extend(origins.is_empty().then(|| origin.clone()));
        origins.sort();
        origins.dedup();
    }
    let writes = entries.iter().any(|entry| entry.effect == Effect::Write);
    Ok(Flow {
        version: FORMAT,
        name: slug(naming.flow.as_ref().unwrap_or(&intent)),
        revision: 1,
        intent,
        // A script stands for a call a step.
        calls: if recording.calls > 1 { recording.calls } else { entries.len() as u32 },
        origin,
        side_effects: if writes { SideEffects::Mutating } else { SideEffects::ReadOnly },
        args,
        secrets,
        steps,
    })
}

fn opens_a_page(entry: &Entry) -> bool {
    matches!(entry.step.tool.as_str(), "navigate" | "open_tab" | "login")
}

#[derive(Clone, Copy, PartialEq)]
enum Product {
    Flow,
    Draft,
}

struct Compiler<'a> {
    product: Product,
    recording: &'a Recording,
    lifts: Lifts,
    done: Vec<Done<'a>>,
    /// Some step of the task wrote.
    writes: bool,
}

/// An entry that has been compiled, and the steps put after it to read what it revealed.
struct Done<'a> {
    entry: &'a Entry,
    step: Step,
    readers: Vec<Step>,
}

impl<'a> Compiler<'a> {
    fn run(
        recording: &'a Recording,
        entries: &'a [Entry],
        product: Product,
        lifts: Lifts,
    ) -> Result<(Vec<Step>, BTreeMap<String, Argument>), String> {
        let mut compiler = Self {
            product,
            recording,
            lifts,
            done: Vec::new(),
            writes: entries.iter().any(|it| it.effect == Effect::Write),
        };
        for (i, entry) in entries.iter().enumerate() {
            compiler.add(entry)?;
            if product == Product::Flow && entry.effect == Effect::SignIn && entry.step.tool != "login" {
                compiler.mark_sign_in(entries.get(i + 1));
            }
        }
        let steps: Vec<Step> =
            compiler.done.into_iter().flat_map(|done| [done.step].into_iter().chain(done.readers)).collect();
        let (texts, mut args) = (strings(&to_json(&steps)), compiler.lifts.args);
        args.retain(|name, _| {
            texts.iter().flat_map(|text| slots(text)).any(|slot| slot == Slot { source: Source::Arg, name })
        });
        Ok((steps, args))
    }

    fn add(&mut self, entry: &'a Entry) -> Result<(), String> {
        let mut step = Step { fallbacks: Vec::new(), recorded: None, when: None, ..entry.step.clone() };
        self.lifts.meet_url(&entry.url_before);
        match self.link_instead(entry) {
            Some(link) => {
                (step.tool, step.params) = ("click".to_owned(), Default::default());
                self.aim(&mut step, "target", link, Kind::Act)?;
            }
            None => self.compile_params(&mut step, entry)?,
        }
        // A click on a box meant the state that it left, and not the opposite of whatever a replay finds.
        if let Some(was) = entry
            .elements
            .first()
            .and_then(|it| it.checked)
            .filter(|_| step.tool == "click" && step.params.len() == 1)
        {
            step.tool = "check".to_owned();
            step.params.insert("checked".to_owned(), (!was).into());
        }
        self.relate_tab(&mut step);
        for checks in [&mut step.pre, &mut step.expect] {
            *checks = checks.iter().filter_map(|check| self.portable(check)).collect();
        }
        if self.product == Product::Draft {
            contracts::add_candidates(&mut step, entry, &self.lifts);
        } else {
            contracts::note_varying(&step, entry, &mut self.lifts);
            let inferred = [
                contracts::required(entry, &self.lifts),
                contracts::trailing_write(entry, &self.lifts),
                contracts::destination(&step, entry, &self.lifts),
            ];
            // The caller's own check of a kind takes the place of ours.
            let own: Vec<&str> = step.expect.iter().map(|own| own.check.layer()).collect();
            step.expect.extend(inferred.into_iter().flatten().filter(|it| !own.contains(&it.check.layer())));
            contracts::hold_to_effect(&mut step, entry, &self.lifts);
        }
        if entry.kind != Kind::Act && step.output.is_none() {
            step.output = Some(self.output_name(match step.tool.as_str() {
                "extract" => "rows",
                "run_js" => "value",
                tool => tool.trim_start_matches("get_").trim_start_matches("extract_"),
            }));
        }
        self.lifts.meet(entry);
        self.done.push(Done { entry, step, readers: Vec::new() });
        // The answer may have been armed before the step that brought the question.
        let answer = self
            .done
            .iter_mut()
            .rfind(|done| done.step.tool == "dialog")
            .and_then(|done| done.step.recorded.as_mut());
        if let Some(answer) = answer.filter(|answer| answer.question.is_none()) {
            answer.question =
                entry.question.as_ref().map(|question| self.lifts.apply(question, Landing::Text));
        }
        Ok(())
    }

    fn compile_params(&mut self, step: &mut Step, entry: &Entry) -> Result<(), String> {
        let keys: Vec<&str> = ["target", "container", "from", "to", "marker"]
            .into_iter()
            .filter(|key| step.params.contains_key(*key))
            .collect();
        if let Some(url) = entry.step.text_param("url") {
            self.read_ids_in(url)?;
        }
        let mut elements = entry.elements.iter();
        for (key, value) in
            entry.step.params.iter().filter(|(key, _)| !["tab", "key", "button"].contains(&key.as_str()))
        {
            if !keys.contains(&key.as_str()) {
                step.params[key] = self.lifted(&json!({key: value}))[key].take();
            }
        }
        for key in keys {
            match elements.next().filter(|_| key != "marker") {
                Some(element) => self.aim(step, key, element, entry.kind)?,
                None if has_ref(&step.params[key]) => {
                    return Err(format!("its {} step depends on a ref, which no replay has", step.tool));
                }
                None => step.params[key] = self.lifted(&json!({key: step.params[key]}))[key].take(),
            }
        }
        let field = entry.elements.first().cloned().unwrap_or_default();
        let written = |key| {
            entry.step.params.get(key).and_then(|it: &Value| {
                if it.is_number() { Some(it.to_string()) } else { literal(it.as_str()?) }
            })
        };
        let (key, slot) = match (step.tool.as_str(), written("text"), written("value"), written("promptText"))
        {
            (_, Some(text), ..) if text.trim().is_empty() => return Ok(()),
            (tool, text, ..) if self.product == Product::Draft => {
                let Some(slot) = text.filter(|_| tool == "type").and_then(|text| self.read_back(&text))
                else {
                    return Ok(());
                };
                ("text", slot)
            }
            ("type", Some(text), ..) => {
                ("text", self.read_back(&text).unwrap_or_else(|| self.lifts.typed(&text, &field)))
            }
            ("select_option", _, Some(value), _) => ("value", self.lifts.chosen(&value, &field)),
            ("dialog", .., Some(text)) => (
                "promptText",
                self.lifts.typed(&text, &Facts { label: Some("prompt text".to_owned()), ..field }),
            ),
            _ => return Ok(()),
        };
        step.params[key] = slot.into();
        Ok(())
    }

    fn lifted(&self, value: &Value) -> Value {
        map_strings(value, |key, text, landing| match key {
            "role" | "assert" | "method" | "state" | "onFail" | "waitUntil" => text.to_owned(),
            _ => self.lifts.apply(text, landing),
        })
    }

    fn output_name(&self, wanted: &str) -> String {
        let compiled = self.done.iter().flat_map(|done| std::iter::once(&done.step).chain(&done.readers));
        let steps = compiled.chain(self.recording.entries.iter().map(|entry| &entry.step));
        let taken: Vec<&str> = steps.filter_map(|step| step.output.as_deref()).collect();
        unused(wanted, |name| taken.contains(&name))
    }
}

fn has_ref(target: &Value) -> bool {
    serde_json::from_value::<Target>(target.clone()).is_ok_and(|target| !target.is_durable())
}
