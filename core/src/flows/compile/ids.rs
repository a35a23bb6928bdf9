//! Keeps what the site made up out of a flow, by having a replay find it again.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::Compiler;
use crate::flows::address::components;
use crate::flows::made_up::{id_tokens, is_made_up, looks_like_id, mentions, reader};
use crate::model::assertion::Assertion;
use crate::model::changes::Effect;
use crate::model::recording::{Entry, Facts};
use crate::model::step::Step;
use crate::model::target::Target;
use crate::model::template::strings;
use crate::model::to_json;

impl<'a> Compiler<'a> {
    pub(super) fn has_written(&self) -> bool {
        self.done.iter().any(|done| done.entry.effect == Effect::Write)
    }

    /// Whether something other than a sign-in was typed, on which a later address may depend.
    pub(super) fn has_searched(&self) -> bool {
        self.done
            .iter()
            .rev()
            .take_while(|done| done.entry.effect != Effect::SignIn)
            .any(|done| done.step.tool == "type")
    }

    /// Whether every run so far has come the same way, whatever its arguments.
    pub(super) fn is_about_one_record(&self) -> bool {
        let since_signing_in =
            || self.done.iter().rev().take_while(|done| done.entry.effect != Effect::SignIn);
        let varies = |step: &Step| step.is_picked() || matches!(step.tool.as_str(), "type" | "select_option");
        !self.has_written() && !since_signing_in().any(|done| varies(&done.step))
    }

    /// Whether the caller brought this value to the task, or saw it before anything was written.
    pub(super) fn was_known(&self, id: &str) -> bool {
        let before_writing = self.done.iter().take_while(|done| done.entry.effect != Effect::Write);
        let mut given = before_writing.filter_map(|done| done.step.text_param("url"));
        mentions(&self.recording.intent, id)
            || given.any(|url| components(url).iter().any(|it| it.value == id))
    }

    /// The ids in a target or a check that a write of this task brought into being.
    pub(super) fn ids_in(&self, value: &Value, element: &Facts) -> Vec<String> {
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
    pub(super) fn unstable_parts(&self, url: &str) -> Vec<String> {
        let parts =
            components(url).into_iter().filter(|it| is_made_up(it, self.lifts.values())).map(|it| it.value);
        let may_vary = self.has_written() || self.lifts.values().next().is_some();
        parts.filter(|id| may_vary && self.lifts.slot_of(id).is_none() && !self.was_known(id)).collect()
    }

    /// For a `navigate` to an address that the site made up: the link that led there, if it can be found again.
    pub(super) fn link_instead(&self, entry: &'a Entry) -> Option<&'a Facts> {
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

    pub(super) fn read_ids_in(&mut self, url: &str) -> Result<(), String> {
        for id in self.unstable_parts(url) {
            if self.read_again(&id).is_none() && (self.has_written() || self.has_searched()) {
                return Err(format!(
                    "it went to an address with \"{id}\" in it, and no link or read text showed where that came from"
                ));
            }
        }
        Ok(())
    }

    /// Has a replay read `id` afresh where the task first saw it, and gives the slot that stands for it.
    pub(super) fn read_again(&mut self, id: &str) -> Option<String> {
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
    pub(super) fn read_back(&mut self, text: &str) -> Option<String> {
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
    pub(super) fn relate_tab(&mut self, step: &mut Step) {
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
    pub(super) fn portable(&self, assertion: &Assertion) -> Option<Assertion> {
        let lifted = self.lifted(&to_json(assertion));
        let has_id = |text: &String| {
            text.contains('/')
                && components(text).iter().any(|it| looks_like_id(&it.value) && !self.was_known(&it.value))
        };
        let is_portable =
            self.ids_in(&lifted, &Facts::default()).is_empty() && !strings(&lifted).iter().any(has_id);
        is_portable.then(|| serde_json::from_value(lifted).ok()).flatten()
    }
}
