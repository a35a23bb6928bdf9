//! Compiles a recording into a script for a person to review.

use serde_json::json;

use super::{Compiler, Product, opens_a_page};
use crate::flows::lift::Lifts;
use crate::flows::prune::prune;
use crate::model::pattern::origin_of;
use crate::model::recording::{Entry, Recording};
use crate::model::step::{FORMAT, Script, Step};

/// A script with the values as they were typed, which starts on the page where the recording did.
pub(crate) fn draft(recording: &Recording) -> Result<Script, String> {
    let mut entries = prune(&recording.entries);
    let first = entries.first().ok_or("no step was recorded")?;
    if !opens_a_page(first) {
        let url = first.url_before.clone();
        origin_of(&url).ok_or("it did not begin on a web page")?;
        let step = Step::new("navigate", json!({"url": url}));
        entries.insert(
            0,
            Entry {
                step,
                ok: true,
                url_before: url.clone(),
                url_after: url,
                tab: first.tab.clone(),
                ..Entry::default()
            },
        );
    }
    let (steps, _) = Compiler::run(recording, &entries, Product::Draft, Lifts::default())?;
    Ok(Script { version: FORMAT, name: Some(recording.intent.clone()), description: None, steps })
}
