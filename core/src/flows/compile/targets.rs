//! Chooses the targets that a flow keeps for an element.

use super::Compiler;
use crate::model::recording::{Facts, Kind};
use crate::model::step::{Identity, Step};
use crate::model::target::{Query, Target};
use crate::model::template::{Landing, slots, strings};
use crate::model::to_json;
use std::collections::HashSet;

const MOST_FALLBACKS: usize = 3;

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

fn slot_names(target: &Target) -> HashSet<String> {
    strings(&to_json(target)).iter().flat_map(|text| slots(text).map(|slot| slot.to_string())).collect()
}

impl Compiler<'_> {
    /// Sets a step's target and fallbacks: the caller's own if it was durable, then those of the element.
    pub(super) fn aim(
        &mut self,
        step: &mut Step,
        key: &str,
        element: &Facts,
        kind: Kind,
    ) -> Result<(), String> {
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
    pub(super) fn usable(&self, targets: &[&Target], element: &Facts) -> Vec<Target> {
        let mut usable: Vec<Target> = Vec::new();
        for target in targets.iter().map(|target| self.lifts.apply_to_target(target, false)) {
            if self.ids_in(&to_json(&target), element).is_empty() && !usable.contains(&target) {
                usable.push(target);
            }
        }
        usable
    }

    pub(super) fn depends_on_run(&self, target: &Target) -> bool {
        !slot_names(target).is_empty()
    }
}
