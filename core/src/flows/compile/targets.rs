//! Chooses the targets that a flow keeps for an element.

use std::collections::HashSet;

use super::Compiler;
use super::made_up::id_tokens;
use crate::model::memory::recording::Facts;
use crate::model::script::likeness::Recorded;
use crate::model::script::step::Step;
use crate::model::script::target::Target;
use crate::model::script::traits::{Action, Kind, Traits};
use crate::model::text::template::{slots, strings, without_slots};
use crate::model::to_json;

const MOST_FALLBACKS: usize = 3;

/// A name that matched whole when recorded must not match loosely on a replay.
fn exactly(target: Target, own: bool, nested: bool) -> Target {
    let Target::Query(mut query) = target else { return target };
    query.exact |=
        own && [&query.name, &query.label, &query.text, &query.placeholder].iter().any(|it| it.is_some());
    for inner in [&mut query.within, &mut query.has] {
        *inner = inner.take().map(|inner| exactly(inner, nested, nested));
    }
    Target::Query(query)
}

pub(in crate::flows) fn slot_names(target: &Target) -> HashSet<String> {
    strings(&to_json(target)).iter().flat_map(|text| slots(text).map(|slot| slot.to_string())).collect()
}

/// A fallback that ignores what picks the row would find the recorded row, not the wanted one.
pub(in crate::flows) fn choose_fallbacks(first: &Target, targets: Vec<Target>) -> Vec<Target> {
    let needed = slot_names(first);
    let is_safe = |target: &Target| {
        target != first && !target.is_positional() && slot_names(target).is_superset(&needed)
    };
    targets.into_iter().filter(is_safe).take(MOST_FALLBACKS).collect()
}

impl Compiler<'_> {
    /// Sets a step's target and fallbacks: the caller's own if it was durable, then those of the element.
    pub(super) fn aim(
        &mut self,
        step: &mut Step,
        key: &str,
        element: &Facts,
        traits: Traits,
    ) -> Result<(), String> {
        // A download clicks its element, as any action does.
        let (kind, action) = (if traits.is_held() { Kind::Act } else { traits.kind }, traits.action);
        let own =
            step.params.get(key).and_then(|target| serde_json::from_value::<Target>(target.clone()).ok());
        // Rows change places. Unless a search has ranked them, a flow that writes must get the same row.
        let has_row_key = element.targets.first().is_some_and(|target| target.row_key().is_some());
        let needs_key = self.writes && has_row_key && !self.has_searched();
        let own = own
            .filter(|target| target.is_durable() && !(needs_key && target.is_positional()))
            .map(|target| exactly(target, element.exact, element.narrowed_exactly));
        // A row that shows a typed value was picked by it, however the caller put it: `a.edit` was enough only
        // because the search left one row. A flow that only reads may mean the first result, whichever it is.
        let is_picked = |target: &Target| self.depends_on_run(&self.lifts.apply_to_target(target, false));
        let says_which = |own: &Target| {
            element.narrowed_exactly && (is_picked(own) || (own.is_positional() && !self.writes))
        };
        let by_cell = element.targets.first().filter(|target| target.is_in_row() && is_picked(target));
        let by_cell = by_cell.filter(|_| !own.as_ref().is_some_and(says_which));
        // So was an element that is named after an argument, where a selector has frozen that.
        let is_frozen =
            own.as_ref().is_some_and(|own| !own.has_words() && !own.is_positional() && !is_picked(own));
        let by_name = element
            .targets
            .first()
            .filter(|it| is_frozen && kind == Kind::Act && it.has_words() && is_picked(it));
        let ranked: Vec<&Target> =
            by_cell.or(by_name).or(own.as_ref()).into_iter().chain(&element.targets).collect();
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
        // A step has room for what was recorded of one element.
        if action != Action::Drag {
            step.fallbacks = choose_fallbacks(&first, targets);
            let mut found = self.lifts.apply_to_likeness(&element.likeness, first.is_in_row());
            found.name.take_if(|_| kind != Kind::Act);
            let ids = |text: &str| self.ids_in(&text.into(), element);
            found.name =
                found.name.map(|name| ids(&name).iter().fold(name, |name, id| name.replace(id, "0")));
            found.area.take_if(|text| !ids(text).is_empty());
            found.row.retain(|text| found.column.is_some() || ids(text).is_empty());
            let pinned = self.writes
                && kind == Kind::Act
                && self.is_about_one_record()
                && !self.depends_on_run(&first);
            step.recorded = Some(Recorded { element: found, pinned, ..Recorded::default() });
        }
        step.params.insert(key.to_owned(), to_json(first));
        Ok(())
    }

    /// The targets with values lifted, less those that hold a made-up id.
    pub(super) fn usable(&self, targets: &[&Target], element: &Facts) -> Vec<Target> {
        let mut usable: Vec<Target> = Vec::new();
        for target in targets.iter().map(|target| self.lifts.apply_to_target(target, false)) {
            // In a row that an argument picks, a number in the name is that one record's.
            let own_words = target.query().and_then(|query| query.name.as_ref().or(query.text.as_ref()));
            let is_numbered =
                own_words.is_some_and(|words| id_tokens(&without_slots(words)).next().is_some());
            let names_a_record = is_numbered && target.is_in_row() && self.depends_on_run(&target);
            if !names_a_record
                && self.ids_in(&to_json(&target), element).is_empty()
                && !usable.contains(&target)
            {
                usable.push(target);
            }
        }
        usable
    }

    pub(super) fn depends_on_run(&self, target: &Target) -> bool {
        !slot_names(target).is_empty()
    }
}
