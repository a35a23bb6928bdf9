//! Compiles a recording into a script for a person to review.

use serde_json::json;

use super::lift::Lifts;
use super::{Compiler, Product, needed};
use crate::model::memory::recording::{Entry, Recording};
use crate::model::script::step::{FORMAT, Script, Step};
use crate::model::text::pattern::origin_of;
use crate::steps::Catalogue;

/// A script with the values as they were typed, which starts on the page where the recording did.
pub(crate) fn draft(recording: &Recording, catalogue: &Catalogue) -> Result<Script, String> {
    let mut entries = needed(recording, catalogue).0;
    let first = entries.first().ok_or("no step was recorded")?;
    if !first.action().opens_page() {
        let url = first.url_before.clone();
        origin_of(&url).ok_or("it did not begin on a web page")?;
        let step = Step::new("navigate", json!({"url": url}));
        entries.insert(
            0,
            Entry {
                traits: catalogue.traits(&step),
                step,
                ok: true,
                url_before: url.clone(),
                url_after: url,
                tab: first.tab.clone(),
                ..Entry::default()
            },
        );
    }
    let mut compiler = Compiler::new(recording, &entries, Product::Draft, Lifts::default());
    compiler.add_all(&entries, &[])?;
    let (steps, _) = compiler.steps();
    let version = steps.iter().map(Step::format).fold(FORMAT, u32::max);
    Ok(Script {
        version,
        name: Some(recording.intent.clone()),
        description: None,
        steps,
        args: Default::default(),
    })
}
