//! Finds a recorded element again when its target no longer does.

use super::scopes::Scope;
use crate::error::Result;
use crate::model::memory::recording::Facts;
use crate::model::script::likeness::{Fit, Likeness, Recorded, Wanted};
use crate::model::script::target::{Query, Target};
use crate::page::Page;
use crate::page::calls::{Candidates, FactsOf, ListCandidates, RecordRequest, RowKey, Unchanged};
use crate::page::world::Document;

/// The element that stands for a recorded one, as the page now has it.
#[derive(Debug, Clone)]
pub(crate) struct Repair {
    pub facts: Facts,
    /// The step went ahead on it. Otherwise it is for a person to approve.
    pub is_used: bool,
}

fn row_of(Likeness { row, column, .. }: &Likeness) -> Option<RowKey> {
    (!row.is_empty()).then(|| RowKey { texts: row.clone(), column: column.clone() })
}

/// The row that a flow's own target has to find its element in.
fn required_row(recorded: &Recorded) -> Option<RowKey> {
    row_of(&recorded.element).filter(|row| row.column.is_some() || recorded.pinned)
}

/// The recorded element, if that would pass [`Page::vet`] just as it was. The page can then vet it and ready it in one
/// round trip, by comparing alone.
pub(super) fn unchanged(wanted: &Wanted, target: &Target) -> Option<Unchanged> {
    let likeness = wanted.recorded.element.clone();
    let passes = !likeness.twins && wanted.vet(&[((), likeness.clone())], target).is_some();
    passes.then(|| Unchanged { likeness, row: required_row(&wanted.recorded) })
}

/// What a flow's own target came to.
pub(in crate::page) enum Vetted {
    Found(Place),
    Several,
    Missing,
}

/// An element, by its number in its document.
pub(super) type Place = (Document, u32);

impl Page {
    /// Looks at what `target` finds before anything is done to it, since it may no longer be what was recorded.
    pub(super) fn vet(&mut self, target: &Target, wanted: &Wanted) -> Result<Vetted> {
        let found = self.candidates(target, required_row(&wanted.recorded).as_ref(), false)?;
        Ok(match wanted.vet(&found, target) {
            Some(place) => Vetted::Found(place.clone()),
            None if found.len() > 1 => Vetted::Several,
            None => Vetted::Missing,
        })
    }

    /// Where to act in place of `target`, if anywhere.
    pub(super) fn heal(&mut self, target: &Target) -> Result<Option<Place>> {
        let wanted = self.options.wanted.clone();
        let key =
            target.row_key().map(|key| key.query().and_then(Query::words).unwrap_or_default().to_owned());
        let named = key.map(|key| RowKey { texts: vec![key], column: None });
        let row = wanted.as_ref().and_then(|wanted| row_of(&wanted.recorded.element).or(named));
        let found = match self.by_fallback(wanted.as_deref(), row.as_ref())? {
            Some(place) => Some((place, true)),
            None => wanted.map_or(Ok(None), |wanted| self.by_likeness(&wanted, row.as_ref()))?,
        };
        self.trace.repair = None;
        let Some(((document, node), is_used)) = found else { return Ok(None) };
        let typed = row.filter(|_| target.row_key().is_some()).map(|row| row.texts).unwrap_or_default();
        let reading = self.options.wanted.as_ref().is_some_and(|it| it.recorded.element.name.is_none());
        let record = RecordRequest { reading, pressing: false, typed, most: 8, text: None };
        let Some(mut facts) = document.call(FactsOf { node, record }, self.deadline())? else {
            return Ok(None);
        };
        facts.targets = self.unique_in_all_frames(&document, facts.targets)?;
        self.trace.repair = Some(Repair { facts, is_used });
        Ok(is_used.then_some((document, node)))
    }

    fn by_fallback(&mut self, wanted: Option<&Wanted>, row: Option<&RowKey>) -> Result<Option<Place>> {
        self.trace.fallbacks_tried.clone_from(&self.options.fallbacks);
        for fallback in &self.options.fallbacks.clone() {
            let found = self.candidates(fallback, row, false)?;
            if let [(place, found)] = &found[..]
                && wanted.is_none_or(|wanted| wanted.is_same(found) && !wanted.is_out_of_place(found))
            {
                return Ok(Some(place.clone()));
            }
        }
        Ok(None)
    }

    /// The clear winner among the page's elements, and whether the step may go ahead on it.
    fn by_likeness(&mut self, wanted: &Wanted, row: Option<&RowKey>) -> Result<Option<(Place, bool)>> {
        let mut found = Vec::new();
        for role in wanted.roles().into_iter().filter(|role| !role.is_empty()) {
            let all = Query { role: Some(role.to_owned()), ..Query::default() };
            found.extend(self.candidates(&all.into(), row, true)?);
        }
        let least = if wanted.may_write() { Fit::Same } else { Fit::Reworded };
        Ok(wanted.winner(&found, row.is_some()).map(|((place, _), fit)| (place.clone(), fit >= least)))
    }

    /// The best matches in `row`, or with `all`, every match there.
    fn candidates(
        &mut self,
        target: &Target,
        row: Option<&RowKey>,
        all: bool,
    ) -> Result<Vec<(Place, Likeness)>> {
        let ask = |target| ListCandidates { target, row: row.cloned(), all };
        let mut answers = self.ask_each(self.scopes(target)?, ask)?;
        self.trace.found_its_row |= answers.iter().any(|(_, found)| found.has_row);
        answers.retain(|((document, _), found)| {
            !found.candidates.is_empty() && self.frame_facts(document).is_ok_and(|frame| frame.reachable)
        });
        let best = answers.iter().map(|(_, found)| found.rank).max();
        let each = |((document, _), found): (Scope, Candidates)| {
            found.candidates.into_iter().map(move |it| ((document.clone(), it.node), it.likeness))
        };
        Ok(answers.into_iter().filter(|(_, found)| Some(found.rank) == best).flat_map(each).collect())
    }
}
