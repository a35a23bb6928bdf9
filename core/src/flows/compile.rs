//! Compiles a recording into a flow.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};

use super::contracts;
use super::lift::{Lifts, components};
use super::made_up::{id_tokens, is_made_up, looks_like_id, mentions, reader};
use super::prune::prune;
use crate::model::assertion::Assertion;
use crate::model::changes::Effect;
use crate::model::flow::{Argument, Flow, SideEffects};
use crate::model::naming::{slug, unused};
use crate::model::pattern::origin_of;
use crate::model::recording::{Entry, Facts, Kind, Recording};
use crate::model::step::{FORMAT, Identity, Script, Step};
use crate::model::target::{Query, Target};
use crate::model::template::{Landing, Source, literal, map_strings, slots, strings};
use crate::model::to_json;

const MOST_FALLBACKS: usize = 3;

/// The flow, or the reason that this recording makes none.
pub(super) fn compile(recording: &Recording, name: Option<&str>) -> Result<Flow, String> {
    let entries = prune(&recording.entries);
    let start = entries.first().filter(|entry| opens_a_page(entry));
    let origin = start
        .and_then(|entry| origin_of(entry.step.text_param("url")?).or_else(|| origin_of(&entry.url_after)));
    let origin = origin.ok_or("it does not begin by opening a web page")?;
    if entries.iter().filter(|entry| entry.kind != Kind::Look).count() < 2 {
        return Err("it is too short: it only opened a page".to_owned());
    }
    let (steps, args) = Compiler::run(recording, &entries, Product::Flow)?;
    let mut secrets: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for template in strings(&to_json(&steps)) {
        secrets.extend(
            slots(&template)
                .filter(|slot| slot.source == Source::Secret)
                .map(|slot| (slot.name.to_owned(), Vec::new())),
        );
    }
    for (name, origins) in &mut secrets {
        origins.extend(entries.iter().filter_map(|entry| entry.secrets.get(name)).flatten().cloned());
        origins.extend(origins.is_empty().then(|| origin.clone()));
        origins.sort();
        origins.dedup();
    }
    let writes = entries.iter().any(|entry| entry.effect == Effect::Write);
    Ok(Flow {
        version: FORMAT,
        name: slug(name.unwrap_or(&recording.intent)),
        revision: 1,
        intent: recording.intent.clone(),
        origin,
        side_effects: if writes { SideEffects::Mutating } else { SideEffects::ReadOnly },
        args,
        secrets,
        steps,
    })
}

/// A script with the values as they were typed, which starts on the page where the recording did.
pub(crate) fn draft(recording: &Recording) -> Result<Script, String> {
    let mut entries = prune(&recording.entries);
    let first = entries.first().ok_or("no step was recorded")?;
    if !opens_a_page(first) {
        let url = first.url_before.clone();
        origin_of(&url).ok_or("it did not begin on a web page")?;
        let step = Step::new("navigate", json!({"url": url}));
        entries.insert(
            0,
            Entry {
                step,
                ok: true,
                url_before: url.clone(),
                url_after: url,
                tab: first.tab.clone(),
                ..Entry::default()
            },
        );
    }
    let (steps, _) = Compiler::run(recording, &entries, Product::Draft)?;
    Ok(Script { version: FORMAT, name: Some(recording.intent.clone()), description: None, steps })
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
    ) -> Result<(Vec<Step>, BTreeMap<String, Argument>), String> {
        let mut compiler = Self { product, recording, lifts: Lifts::default(), done: Vec::new() };
        entries.iter().try_for_each(|entry| compiler.add(entry))?;
        let steps = compiler.done.into_iter().flat_map(|done| [done.step].into_iter().chain(done.readers));
        Ok((steps.collect(), compiler.lifts.args))
    }

    fn add(&mut self, entry: &'a Entry) -> Result<(), String> {
        let mut step = Step { fallbacks: Vec::new(), recorded: None, ..entry.step.clone() };
        self.lifts.meet_url(&entry.url_before);
        match self.link_instead(entry) {
            Some(link) => {
                (step.tool, step.params) = ("click".to_owned(), Default::default());
                self.aim(&mut step, "target", link, Kind::Act)?;
            }
            None => self.compile_params(&mut step, entry)?,
        }
        self.relate_tab(&mut step);
        for checks in [&mut step.pre, &mut step.expect] {
            *checks = checks.iter().filter_map(|check| self.portable(check)).collect();
        }
        if self.product == Product::Draft {
            contracts::add_candidates(&mut step, entry, &self.lifts);
        } else if !step.expect.iter().any(|assertion| assertion.check.layer() == "network") {
            step.expect.extend(contracts::required(entry, &self.lifts));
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

    /// Sets a step's target and fallbacks: the caller's own if it was durable, then those of the element.
    fn aim(&mut self, step: &mut Step, key: &str, element: &Facts, kind: Kind) -> Result<(), String> {
        let own =
            step.params.get(key).and_then(|target| serde_json::from_value::<Target>(target.clone()).ok());
        let own =
            own.filter(Target::is_durable).map(|target| if element.exact { exactly(target) } else { target });
        let ranked: Vec<&Target> = own.iter().chain(&element.targets).collect();
        let mut targets = self.usable(&ranked, element);
        // An id is read from the page only if nothing else tells this element from its likes.
        if !targets.iter().any(|target| self.depends_on_run(target)) {
            let ids: Vec<String> =
                ranked.iter().take(1).flat_map(|target| self.ids_in(&to_json(target), element)).collect();
            if !ids.is_empty() {
                ids.iter().for_each(|id| _ = self.read_again(id));
                targets = self.usable(&ranked, element);
                targets.retain(|target| self.depends_on_run(target));
            }
        }
        let Some(first) = targets.first().cloned() else {
            let name = element.identity.name.as_deref().unwrap_or_default();
            return Err(format!(
                "nothing lasting finds {} \"{name}\" again, only an id that the site made up",
                element.identity.role
            ));
        };
        // A fallback that ignores what picks the row would find the recorded row, not the wanted one.
        let needed = slot_names(&first);
        let is_safe = |target: &Target| !target.is_positional() && slot_names(target).is_superset(&needed);
        if step.tool != "drag" {
            step.fallbacks = targets.into_iter().skip(1).filter(is_safe).take(MOST_FALLBACKS).collect();
        }
        if !step.fallbacks.is_empty() {
            let name = element
                .identity
                .name
                .as_ref()
                .filter(|_| kind == Kind::Act)
                .map(|name| self.lifts.apply_to_text(name, Landing::Text, first.is_in_row()));
            step.recorded = Some(Identity { role: element.identity.role.clone(), name });
        }
        step.params.insert(key.to_owned(), to_json(first));
        Ok(())
    }

    /// The targets with values lifted, less those that hold a made-up id.
    fn usable(&self, targets: &[&Target], element: &Facts) -> Vec<Target> {
        let mut usable: Vec<Target> = Vec::new();
        for target in targets.iter().map(|target| self.lifts.apply_to_target(target, false)) {
            if self.ids_in(&to_json(&target), element).is_empty() && !usable.contains(&target) {
                usable.push(target);
            }
        }
        usable
    }

    fn depends_on_run(&self, target: &Target) -> bool {
        !slot_names(target).is_empty()
    }

    fn lifted(&self, value: &Value) -> Value {
        map_strings(value, |key, text, landing| match key {
            "role" | "assert" | "method" | "state" | "onFail" | "waitUntil" => text.to_owned(),
            _ => self.lifts.apply(text, landing),
        })
    }

    fn has_written(&self) -> bool {
        self.done.iter().any(|done| done.entry.effect == Effect::Write)
    }

    /// Whether the caller brought this value to the task, or saw it before anything was written.
    fn was_known(&self, id: &str) -> bool {
        let before_writing = self.done.iter().take_while(|done| done.entry.effect != Effect::Write);
        let mut given = before_writing.filter_map(|done| done.step.text_param("url"));
        mentions(&self.recording.intent, id)
            || given.any(|url| components(url).iter().any(|it| it.value == id))
    }

    /// The ids in a target or a check that a write of this task brought into being.
    fn ids_in(&self, value: &Value, element: &Facts) -> Vec<String> {
        let since_writing =
            || self.done.iter().map(|done| done.entry).skip_while(|entry| entry.effect != Effect::Write);
        let in_url = |url: &str, id: &str| components(url).iter().any(|component| component.value == id);
        let is_fresh = |id: &&str| {
            let is_telling = id.chars().filter(char::is_ascii_digit).count() >= 3 && element.label.is_none();
            let was_shown = |entry: &Entry| {
                in_url(&entry.url_after, id) || entry.alerts.iter().any(|alert| mentions(&alert.text, id))
            };
            let is_linked = element.href.as_ref().is_some_and(|href| in_url(href, id));
            !self.was_known(id)
                && (is_telling || is_linked || (element.label.is_none() && since_writing().any(was_shown)))
        };
        let texts = if self.has_written() { strings(value) } else { Vec::new() };
        let texts = texts
            .iter()
            .filter(|text| !text.contains(":nth-"))
            .map(|text| crate::model::template::without_slots(text));
        texts
            .flat_map(|text| id_tokens(&text).filter(is_fresh).map(str::to_owned).collect::<Vec<_>>())
            .collect()
    }

    /// The parts of an address that may differ on the next run.
    fn unstable_parts(&self, url: &str) -> Vec<String> {
        let parts =
            components(url).into_iter().filter(|it| is_made_up(it, self.lifts.values())).map(|it| it.value);
        let may_vary = self.has_written() || self.lifts.values().next().is_some();
        parts.filter(|id| may_vary && self.lifts.slot_of(id).is_none() && !self.was_known(id)).collect()
    }

    /// For a `navigate` to an address that the site made up: the link that led there, if it can be found again.
    fn link_instead(&self, entry: &'a Entry) -> Option<&'a Facts> {
        let link = entry.link.as_ref().filter(|_| {
            entry.step.text_param("url").is_some_and(|url| !self.unstable_parts(url).is_empty())
        })?;
        let targets: Vec<&Target> = link.targets.iter().collect();
        let was_landed_on =
            |id: &String| self.done.iter().any(|done| reader(done.entry, &done.step, id).is_some());
        let is_readable = self.unstable_parts(entry.step.text_param("url")?).iter().all(was_landed_on);
        let usable = self.usable(&targets, link);
        usable
            .first()
            .filter(|target| self.depends_on_run(target) || !(is_readable || target.is_positional()))
            .map(|_| link)
    }

    fn read_ids_in(&mut self, url: &str) -> Result<(), String> {
        for id in self.unstable_parts(url) {
            if self.read_again(&id).is_none() && self.has_written() {
                return Err(format!(
                    "it went to an address with \"{id}\" in it, and no link or read text showed where that came from"
                ));
            }
        }
        Ok(())
    }

    /// Has a replay read `id` afresh where the task first saw it, and gives the slot that stands for it.
    fn read_again(&mut self, id: &str) -> Option<String> {
        if let Some(slot) = self.lifts.slot_of(id) {
            return Some(slot.to_owned());
        }
        let name = self.output_name("id");
        let (done, step) = self
            .done
            .iter_mut()
            .find_map(|done| reader(done.entry, &done.step, id).map(|step| (done, step)))?;
        done.readers.push(Step { output: Some(name.clone()), ..step });
        let slot = format!("${{OUT:{name}}}");
        self.lifts.add(id, &slot, HashSet::new());
        Some(slot)
    }

    /// The slot for a typed value that the task took from the page, and not from its caller.
    fn read_back(&mut self, text: &str) -> Option<String> {
        if self.lifts.slot_of(text).is_some() || mentions(&self.recording.intent, text) {
            return None;
        }
        let read_whole = self
            .done
            .iter()
            .rfind(|done| done.step.tool == "get_text" && done.entry.text.as_deref() == Some(text));
        if let Some(name) = read_whole.and_then(|done| done.step.output.as_ref()) {
            let slot = format!("${{OUT:{name}}}");
            self.lifts.add(text, &slot, HashSet::new());
            return Some(slot);
        }
        // A small number that a page also showed is more likely a quantity than an id.
        (looks_like_id(text) && text.len() >= 3 && self.has_written())
            .then(|| self.read_again(text))
            .flatten()
    }

    /// Tab ids differ from session to session, so one is read from the step that first reached that tab.
    fn relate_tab(&mut self, step: &mut Step) {
        let Some(tab) = step.text_param("tab").map(str::to_owned) else { return };
        let name = format!("tab{}", tab.trim_start_matches('t'));
        let Some(done) = self.done.iter_mut().find(|done| done.entry.tab == tab) else {
            // The tab that the task began in is whichever is current.
            return self.done.is_empty().then(|| step.params.shift_remove("tab")).map_or((), drop);
        };
        if !done.readers.iter().any(|reader| reader.output.as_ref() == Some(&name)) {
            done.readers.push(Step { output: Some(name.clone()), ..Step::new("get_url", json!({})) });
        }
        step.params["tab"] = format!("${{OUT:{name}.tab}}").into();
    }

    /// The caller's check with values lifted, unless it holds an id that the next run will not have.
    fn portable(&self, assertion: &Assertion) -> Option<Assertion> {
        let lifted = self.lifted(&to_json(assertion));
        let has_id = |text: &String| {
            text.contains('/')
                && components(text).iter().any(|it| looks_like_id(&it.value) && !self.was_known(&it.value))
        };
        let is_portable =
            self.ids_in(&lifted, &Facts::default()).is_empty() && !strings(&lifted).iter().any(has_id);
        is_portable.then(|| serde_json::from_value(lifted).ok()).flatten()
    }

    fn output_name(&self, wanted: &str) -> String {
        let compiled = self.done.iter().flat_map(|done| std::iter::once(&done.step).chain(&done.readers));
        let steps = compiled.chain(self.recording.entries.iter().map(|entry| &entry.step));
        let taken: Vec<&str> = steps.filter_map(|step| step.output.as_deref()).collect();
        unused(wanted, |name| taken.contains(&name))
    }
}

/// A name that matched whole when recorded must not match loosely on a replay.
fn exactly(target: Target) -> Target {
    match target {
        Target::Query(query)
            if [&query.name, &query.label, &query.text, &query.placeholder].iter().any(|it| it.is_some()) =>
        {
            Query { exact: true, ..*query }.into()
        }
        other => other,
    }
}

fn has_ref(target: &Value) -> bool {
    serde_json::from_value::<Target>(target.clone()).is_ok_and(|target| !target.is_durable())
}

fn slot_names(target: &Target) -> HashSet<String> {
    strings(&to_json(target)).iter().flat_map(|text| slots(text).map(|slot| slot.to_string())).collect()
}
