//! Finds the stretches of a recording in which a block of like steps comes again and again.

use std::ops::Range;

use crate::flows::compile::lift::label_of;
use crate::flows::compile::states::dismissal;
use crate::model::changes::Effect;
use crate::model::memory::recording::Entry;

/// In entries.
const LONGEST_BLOCK: usize = 40;
/// How many steps may lead from one pass to the next and be missing after the last, as "Add line" or "Back" is.
const LONGEST_LEAD: usize = 3;

#[derive(Clone)]
pub(super) struct Repeat {
    /// The entries of each. Any between two of them only lead from one to the next.
    pub passes: Vec<Range<usize>>,
    /// For each pass, those of its entries that every pass has.
    pub blocks: Vec<Vec<usize>>,
}

impl Repeat {
    pub fn span(&self) -> Range<usize> {
        self.passes.first().map_or(0, |it| it.start)..self.passes.last().map_or(0, |it| it.end)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.span().start < other.span().end && other.span().start < self.span().end
    }
}

/// What two passes' steps have in common at the least. What is clicked may be named after the item, and a field may be
/// numbered.
fn likeness(entry: &Entry) -> (&str, Effect, Option<(&str, String)>) {
    let label = |field| if entry.action().ticks() || !entry.action().fills() { "" } else { label_of(field) };
    let first_word =
        |field| label(field).split(|c: char| !c.is_alphabetic()).next().unwrap_or_default().to_owned();
    (&entry.step.tool, entry.effect, entry.element().map(|it| (it.identity.role.as_str(), first_word(it))))
}

/// Those that cover the most come first, and of those, the ones with the shortest block.
pub(super) fn find(entries: &[Entry]) -> Vec<Repeat> {
    let is_banner = |i: &usize| dismissal(entries, *i).is_some_and(|it| it.is_plain && it.was_unasked);
    let places = Vec::from_iter((0..entries.len()).filter(|i| !is_banner(i)));
    let likenesses = Vec::from_iter(places.iter().map(|i| likeness(&entries[*i])));
    let mut found = Vec::new();
    for period in 1..=LONGEST_BLOCK.min(places.len()) {
        let recurs = Vec::from_iter((period..places.len()).map(|n| likenesses[n] == likenesses[n - period]));
        let mut start = 0;
        for run in recurs.chunk_by(|a, b| a == b) {
            let end = start + run.len() + period;
            // The stretch may begin or end with steps that only look like part of a pass.
            for (first, lead) in (start..start + period)
                .flat_map(|it| (0..period.min(LONGEST_LEAD + 1)).map(move |lead| (it, lead)))
            {
                let count = if run[0] { (end - first + lead) / period } else { 0 };
                let leads = || places[first + period - lead..first + period].iter().map(|i| &entries[*i]);
                if count >= 2 && leads().all(|it| it.effect == Effect::Read && !it.action().fills()) {
                    found.push((std::cmp::Reverse(count * period - lead), period, lead, first, count));
                }
            }
            start += run.len();
        }
    }
    found.sort_unstable();
    let repeat = |(_, period, lead, first, count): (_, usize, usize, usize, usize)| {
        let blocks =
            Vec::from_iter((0..count).map(|n| places[first + n * period..][..period - lead].to_vec()));
        let passes = blocks.iter().map(|block| block[0]..block[block.len() - 1] + 1).collect();
        Repeat { passes, blocks }
    };
    found.into_iter().take(super::MOST_TRIES * 5).map(repeat).collect()
}
