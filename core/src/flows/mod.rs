//! Flows: compiled from recordings, found by intent, replayed, and mended.

mod compile;
mod export;
mod library;
mod replay;

#[cfg(feature = "internals")]
pub(crate) use compile::compile;
#[cfg(any(test, fuzzing))]
pub(crate) use compile::lift::fuzzing;
pub(crate) use compile::{Naming, draft};
pub(crate) use export::{Format, Language, playwright, stubs};
pub(crate) use library::bundle::{Bundle, Callees, Meant};
pub(crate) use library::exchange::{export, import};
pub(crate) use library::keep::{Kept, Saved, Sweep, keep, keep_again, keep_sign_ins, sweep};
pub(crate) use library::offer::Offer;
pub(crate) use library::search::{Intent, find};
pub(crate) use library::shown::{Shown, ShownFile, approve, under_review};
pub(crate) use library::stats::Stats;
pub(crate) use replay::{Request, file, rows};

use crate::steps::Catalogue;

pub(crate) fn register(catalogue: &mut Catalogue) {
    catalogue
        .add::<library::search::FindFlows>()
        .add::<replay::RunFlow>()
        .add::<library::revise::ReviseFlow>();
}
