//! Macros: functions that drive the page from an embedded JavaScript engine.

mod arguments;
mod built_in;
mod engine;
mod index;
mod library;
mod offer;
mod program;
mod recording;
mod runner;
mod sandbox;
mod tools;

pub(crate) use library::{Author, Saved, approve, offers, remove, save};
pub(crate) use offer::MacroOffer;
pub(crate) use tools::register;
