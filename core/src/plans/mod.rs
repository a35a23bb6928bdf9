//! Request plans: a flow's work as plain HTTP requests, with no browser.
//!
//! A browser run is taped, and [`draft`] traces each part of its requests to a source. [`walk`] builds the requests from
//! those sources again: against a later tape to prove the plan, or against the site to run it.

mod draft;
mod engine;
mod foretell;
mod html;
mod http;
mod learning;
mod plan;
mod record;
mod reply;
mod roles;
mod sharing;
mod transcript;
mod walk;

pub(crate) use engine::Planned;
pub(crate) use http::Pace;
pub(crate) use learning::{Lesson, learn_from_task, tape_task};
pub(crate) use record::{ShownPlan, approve};
pub(crate) use sharing::hand_to_browser;

use crate::steps::Catalogue;

pub(crate) fn register(catalogue: &mut Catalogue) {
    catalogue.watch(sharing::PageOpener);
    catalogue.watch(learning::NoteTaker);
}
