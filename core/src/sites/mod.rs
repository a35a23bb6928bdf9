//! Site records: what ordinary use has shown of each page.

mod applying;
mod brief;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
mod learning;
mod memory;
mod pattern;
#[cfg(test)]
mod properties;
mod quirks;
mod tools;
mod words;

pub(crate) use brief::{Brief, brief};

use crate::deadline::Deadline;
use crate::error::{Error, Result};
use crate::model::memory::site::Place;
use crate::model::script::step::Step;
use crate::model::text::pattern::origin_of;
use crate::model::text::quote;
use crate::steps::{Catalogue, Context, Mode, Performed, Watcher, Workspace};
use memory::{Memory, PATIENCE};

pub(crate) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<tools::SiteAffordances>().add::<tools::ShowSite>().add::<tools::ForgetSite>();
    catalogue.add::<quirks::NoteQuirk>().watch(Visitor);
}

/// Follows the caller's steps, and not those of a quirk.
struct Visitor;

impl Watcher for Visitor {
    fn before(&self, workspace: &mut Workspace, step: &Step, limit: Deadline, mode: Mode) -> Vec<String> {
        if mode.is_aside { Vec::new() } else { applying::apply(workspace, step, limit) }
    }

    fn after(&self, workspace: &mut Workspace, _: usize, step: &Step, performed: &Performed) {
        if !performed.mode.is_aside {
            applying::reconsider(workspace, performed);
            learning::learn(workspace, step, performed);
        }
    }
}

/// Each origin of which something is known, with its number of records.
pub(crate) fn origins(workspace: &mut Workspace) -> Result<Vec<(String, u32)>> {
    Memory::of(workspace).save(PATIENCE)?;
    workspace.store()?.site_origins()
}

/// The place whose record is about to be read, with the store brought up to date for that.
fn place_of(workspace: &mut Workspace, url: &str) -> Result<Place> {
    let memory = Memory::of(workspace);
    // While another process holds the store, what it has already can still be read.
    if memory.save(PATIENCE).is_ok() {
        memory.refresh(&origin_of(url).unwrap_or_default());
    }
    memory.place(url).ok_or_else(|| {
        Error::bad_input(format!(
            "{} is not a site's URL. Start it with https:// or http://.",
            quote(url, 120)
        ))
    })
}

/// As [`place_of`], for a tool whose `url` is by default the open page's.
fn place_asked(cx: &mut Context, url: Option<&str>) -> Result<Place> {
    let open = || cx.workspace.tabs.document_in(cx.tab.as_deref()).map(|(_, url)| url);
    let url = url.map(str::to_owned).or_else(open);
    place_of(cx.workspace, &url.ok_or_else(|| Error::bad_input("no page is open. Give \"url\"."))?)
}
