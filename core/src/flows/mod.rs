//! Flows: compiled from recordings, found by intent, replayed, and mended.

#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
pub(crate) mod rows;

mod compile;
mod contracts;
mod exchange;
mod keep;
mod lift;
mod made_up;
mod merge;
mod offer;
#[cfg(test)]
mod properties;
mod prune;
mod repair;
mod replay;
mod revise;
mod search;
mod shown;
mod stats;

#[cfg(feature = "internals")]
pub(crate) use compile::compile;
pub(crate) use compile::{Naming, draft};
pub(crate) use exchange::{export, import};
pub(crate) use keep::{Kept, Saved, Sweep, keep, keep_again, keep_sign_ins, sweep};
pub(crate) use offer::Offer;
pub(crate) use search::{Intent, find};
pub(crate) use shown::{Shown, under_review};
pub(crate) use stats::Stats;

use crate::steps::Catalogue;

pub(crate) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<search::FindFlows>().add::<replay::RunFlow>().add::<revise::ReviseFlow>();
}
