//! The pure parts, opened for `benches/parts.rs` and the generator. This is no part of the API, and may change in any
//! version.

use std::path::Path;

use crate::cdp::message;
use crate::flows::{Naming, compile};
use crate::model::script::target::Ref;
use crate::page::digest::{Digest, RefSource};
use crate::steps::Catalogue;
use crate::store::Store;

/// Gives a function that compiles the store's first waiting recording, and counts the flow's steps.
pub fn compiler(home: &Path) -> Option<impl Fn() -> Option<usize> + use<>> {
    let recording = Store::open(home).ok()?.unswept_recordings().ok()?.into_iter().next()?.recording?;
    let mut catalogue = Catalogue::default();
    crate::steps::register(&mut catalogue);
    Some(move || Some(compile(&recording, &Naming::default(), &catalogue).ok()?.flow.steps.len()))
}

struct NodeNumbers;

impl RefSource for NodeNumbers {
    fn ref_to(&self, _: usize, node: u32) -> Ref {
        Ref(node)
    }

    fn longest(&self, count: usize) -> Ref {
        Ref(count as u32)
    }
}

/// The text of a digest, from the JSON of the page script's survey.
pub fn digest(survey: &str, budget: usize) -> Option<String> {
    let surveys = vec![(serde_json::from_str(survey).ok()?, None)];
    Some(
        Digest { url: "https://shop.test/".to_owned(), ..Digest::default() }
            .render(surveys, budget, &NodeNumbers)
            .text,
    )
}

/// Decodes a protocol message, and gives the length of its result or its parameters.
pub fn decode(bytes: Vec<u8>) -> Option<usize> {
    message::decode(bytes, |it| Some(it.params.or(it.result.as_deref())?.get().len()))?
}

/// The JSON Schemas of what the page script is asked and answers, for `scripts/generate`.
pub fn page_script_interface() -> serde_json::Value {
    crate::model::to_json(crate::page::script_interface())
}
