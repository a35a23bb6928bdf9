//! Finds a recorded element again when its target no longer does.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Page;
use super::scopes::Scope;
use super::world::Document;
use crate::error::Result;
use crate::model::likeness::{Fit, Likeness, Wanted};
use crate::model::recording::Facts;
use crate::model::target::{Query, Target};
use crate::model::to_json;

/// The element that stands for a recorded one, as the page now has it.
#[derive(Debug, Clone)]
pub(crate) struct Repair {
    pub facts: Facts,
    /// The step went ahead on it. Otherwise it is for a person to approve.
    pub is_used: bool,
}

#[derive(Deserialize)]
struct Portraits {
    portraits: Vec<Portrait>,
    /// Whether the page has the row that was asked for.
    has_row: bool,
}

#[derive(Deserialize)]
struct Portrait {
    node: u32,
    likeness: Likeness,
}

type Candidate = ((Document, u32), Likeness);

impl Page {
    /// Where to act in place of `target`, if anywhere. Until `is_late`, its own element may yet appear.
    pub(super) fn heal(&mut self, target: &Target, is_late: bool) -> Result<Option<Scope>> {
        let (wanted, scope) =
            (self.errand.wanted.clone(), |(document, node)| (document, json!({"node": node})));
        if let Some(wanted) = wanted.as_ref().filter(|_| self.errand.must_be().is_some())
            && let [(place, found)] = &self.portraits(target, Value::Null)?[..]
            && wanted.tolerates(found, target)
        {
            return Ok(Some(scope(place.clone())));
        }
        if !is_late {
            return Ok(None);
        }
        let recorded_row = wanted.as_ref().and_then(|wanted| wanted.recorded.element.row.as_deref());
        let row = target.row_key().or(recorded_row.map(Target::exact_text));
        let found = match self.by_fallback(wanted.as_deref(), row.as_ref())? {
            Some(place) => Some((place, true)),
            None => wanted.map_or(Ok(None), |wanted| self.by_likeness(&wanted, row.as_ref()))?,
        };
        self.trace.repair = None;
        let Some(((document, node), is_used)) = found else { return Ok(None) };
        let typed = row.as_ref().and_then(|row| row.query()?.text.clone());
        let reading = self.errand.wanted.as_ref().is_some_and(|it| it.recorded.element.name.is_none());
        let request =
            json!({"node": node, "record": {"reading": reading, "typed": Vec::from_iter(typed), "most": 8}});
        let Some(mut facts) = document.call::<Option<Facts>>("facts", request, self.deadline())? else {
            return Ok(None);
        };
        facts.targets = self.unique_in_all_frames(&document, facts.targets)?;
        self.trace.repair = Some(Repair { facts, is_used });
        Ok(is_used.then(|| scope((document, node))))
    }

    fn by_fallback(
        &mut self,
        wanted: Option<&Wanted>,
        row: Option<&Target>,
    ) -> Result<Option<(Document, u32)>> {
        self.trace.fallbacks_tried.clone_from(&self.errand.fallbacks);
        for fallback in &self.errand.fallbacks.clone() {
            let found = self.portraits(fallback, json!({"row": wanted.and(row)}))?;
            if let [(place, found)] = &found[..]
                && wanted.is_none_or(|wanted| wanted.is_same(found))
            {
                return Ok(Some(place.clone()));
            }
        }
        Ok(None)
    }

    /// The clear winner among the page's elements, and whether the step may go ahead on it.
    fn by_likeness(
        &mut self,
        wanted: &Wanted,
        row: Option<&Target>,
    ) -> Result<Option<((Document, u32), bool)>> {
        let mut found = Vec::new();
        for role in wanted.roles().into_iter().filter(|role| !role.is_empty()) {
            let all = Query { role: Some(role.to_owned()), ..Query::default() };
            found.extend(self.portraits(&all.into(), json!({"row": row, "all": true}))?);
        }
        let least = if wanted.may_write() { Fit::Same } else { Fit::Reworded };
        Ok(wanted.winner(&found, row.is_some()).map(|((place, _), fit)| (place.clone(), fit >= least)))
    }

    fn portraits(&mut self, target: &Target, options: Value) -> Result<Vec<Candidate>> {
        let ask = |target| json!({"target": target, "options": to_json(&options)});
        let mut candidates = Vec::new();
        for ((document, _), found) in self.ask_each::<Portraits>(self.scopes(target)?, "portraits", &ask)? {
            self.trace.found_its_row |= found.has_row;
            if !found.portraits.is_empty() && self.frame_facts(&document)?.reachable {
                candidates
                    .extend(found.portraits.into_iter().map(|it| ((document.clone(), it.node), it.likeness)));
            }
        }
        Ok(candidates)
    }
}
