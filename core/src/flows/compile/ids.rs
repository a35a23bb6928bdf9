//! Keeps what the site made up out of a flow, by having a replay find it again.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::Compiler;
use super::Done;
use super::lift::replace_words;
use super::made_up::{id_tokens, is_made_up, is_page_word, mentions, reader};
use crate::model::changes::Effect;
use crate::model::memory::recording::{Entry, Facts};
use crate::model::script::assertion::{Assertion, Check, TextCheck};
use crate::model::script::step::Step;
use crate::model::script::target::Target;
use crate::model::text::address::{Component, components, looks_like_id};
use crate::model::text::template::{Part, parts, strings};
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
            .any(|done| done.entry.action().types())
    }

    /// Whether every run so far has come the same way, whatever its arguments.
    pub(super) fn is_about_one_record(&self) -> bool {
        let since_signing_in =
            || self.done.iter().rev().take_while(|done| done.entry.effect != Effect::SignIn);
        let varies = |done: &Done| {
            done.step.is_picked() || done.entry.action().types() || done.entry.action().chooses()
        };
        !self.has_written() && !since_signing_in().any(varies)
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
        let writes = || self.done.iter().map(|done| done.entry).filter(|entry| entry.effect == Effect::Write);
        // A small number in a query is a page, a count or a flag, unless its key says otherwise.
        let names_record = |it: &Component| {
            it.value.len() > 2 || it.key.as_ref().is_none_or(|key| key.to_lowercase().ends_with("id"))
        };
        let ends_in = |url: &str, id: &str| {
            components(url)
                .iter()
                .rfind(|it| looks_like_id(&it.value) && names_record(it))
                .is_some_and(|it| it.value == id)
        };
        let is_fresh = |text: &str, id: &str| {
            let is_long = id.chars().filter(char::is_ascii_digit).count() >= 3;
            let is_count = !is_long && text.trim_start().starts_with(&format!("{id} "));
            let was_brought = |entry: &Entry| {
                let is_numbered = entry.alerts.iter().any(|alert| mentions(&alert.text, &format!("#{id}")));
                ends_in(&entry.url_after, id)
                    || is_numbered
                    || entry.commits().any(|it| it.answer.ids.iter().any(|it| it == id))
            };
            let is_linked = element.href.as_ref().is_some_and(|href| {
                ends_in(href, id)
                    && components(href).last().is_some_and(|it| it.value == id || is_page_word(&it.value))
            });
            !self.was_known(id)
                && !is_count
                && (is_linked || (element.label.is_none() && (is_long || writes().any(was_brought))))
        };
        let texts = if self.has_written() { strings(value) } else { Vec::new() };
        let texts = texts
            .iter()
            .filter(|text| !text.contains(":nth-"))
            .map(|text| crate::model::text::template::without_slots(text));
        let is_readable =
            |id: &&String| self.done.iter().any(|done| reader(done.entry, &done.step, id).is_some());
        let ids = |text: String| {
            let worded = self
                .brought
                .iter()
                .filter(|id| text.contains(id.as_str()) && mentions(&text, id))
                .filter(is_readable);
            let numbered = id_tokens(&text).filter(|id| is_fresh(&text, id)).map(str::to_owned);
            numbered.chain(worded.cloned()).collect::<Vec<_>>()
        };
        texts.flat_map(ids).collect()
    }

    /// Notes the words by which the site's answer named what the entry made: in its JSON, or last in its address.
    pub(super) fn note_brought(&mut self, entry: &Entry) {
        let segments = self.lifts.new_segments(&entry.url_after);
        let depth = components(&entry.url_after).iter().filter(|it| it.key.is_none()).count();
        let named = segments.into_iter().map(|it| it.value).filter(|it| self.lifts.varying.contains(it));
        let named = named.filter(|it| depth > 1 || it.contains(|c: char| !c.is_lowercase()));
        let answered = entry.commits().flat_map(|it| it.answer.ids.clone());
        let was_sent = |id: &str| {
            entry.commits().any(|it| it.line.url.contains(id) || it.fields.iter().any(|it| it.value == id))
        };
        let is_new = |id: &String| {
            id.len() > 3
                && !looks_like_id(id)
                && !is_page_word(id)
                && !was_sent(id)
                && self.lifts.slot_of(id).is_none()
                && !self.was_known(id)
        };
        let ids: Vec<String> =
            named.filter(|_| entry.effect == Effect::Write).chain(answered).filter(is_new).collect();
        self.lifts.varying.extend(ids.clone());
        self.brought.extend(ids);
    }

    /// The parts of an address that may differ on the next run.
    pub(super) fn unstable_parts(&self, url: &str) -> Vec<String> {
        if self.link_of_item(&url.into()).is_some() {
            return Vec::new();
        }
        let is_id = |it: &Component| is_made_up(it, self.lifts.values()) || self.brought.contains(&it.value);
        let parts = components(url).into_iter().filter(is_id).map(|it| it.value);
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
        let name = self.output_name(if id.contains(' ') { "text" } else { "id" });
        let (done, step) = self
            .done
            .iter_mut()
            .find_map(|done| reader(done.entry, &done.step, id).map(|step| (done, step)))?;
        done.readers.push(Step { output: Some(name.clone()), ..step });
        let slot = format!("${{OUT:{name}}}");
        self.lifts.add(id, &slot, HashSet::new());
        Some(slot)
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

    /// The caller's check with values lifted. One that holds an id which the next run will not have is loosened to
    /// any id, if it is on a text, and is otherwise dropped.
    pub(super) fn portable(&self, assertion: &Assertion) -> Option<Assertion> {
        let mut lifted = self.lifted(assertion.clone());
        let has_id = |text: &String| {
            text.contains('/')
                && components(text).iter().any(|it| looks_like_id(&it.value) && !self.was_known(&it.value))
        };
        if let Check::Text(TextCheck { contains, matches: matches @ None, .. }) = &mut lifted.check {
            let ids = self.ids_in(&to_json(&contains), &Facts::default());
            *matches = contains.take_if(|_| !ids.is_empty()).map(|text| with_any_id(&text, &ids));
        }
        let json = to_json(&lifted);
        (self.ids_in(&json, &Facts::default()).is_empty() && !strings(&json).iter().any(has_id))
            .then_some(lifted)
    }
}

/// A regular expression for the template, with any id in place of these.
pub(super) fn with_any_id(template: &str, ids: &[String]) -> String {
    let pattern = |part| match part {
        Part::Slot(slot) => slot.to_string(),
        Part::Text(text) => {
            let marked = ids.iter().fold(text.to_owned(), |text, id| replace_words(&text, id, "\0"));
            regex::escape(&marked).replace('\0', r"[\w-]+").replace(' ', r"\s+")
        }
    };
    parts(template).into_iter().map(pattern).collect()
}
