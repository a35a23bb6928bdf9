//! Remembers what redaction took out of a result, so that a later step gets the text as it stood, or is refused.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;

use super::Vault;
use crate::error::{Error, Result};
use crate::model::text::texts::Texts;

/// By the slot that was put in: the text that it replaced, unless that was not the same each time, or is not known.
#[derive(Clone, Default)]
pub(crate) struct Redactions(BTreeMap<String, Option<String>>);

impl Redactions {
    /// For a result that was read back from the store.
    pub(super) fn unknown(slots: impl IntoIterator<Item = String>) -> Self {
        Self(slots.into_iter().map(|slot| (slot, None)).collect())
    }

    pub(super) fn note(&mut self, slot: &str, spelling: Option<&str>) {
        let known = self.0.entry(slot.to_owned()).or_insert_with(|| spelling.map(str::to_owned));
        known.take_if(|known| Some(known.as_str()) != spelling);
    }

    /// The text, with what each slot replaced.
    pub fn undo(&self, text: &str) -> Result<String> {
        let (mut restored, mut rest) = (String::new(), text);
        let next =
            |rest: &str| self.0.iter().filter_map(|(slot, was)| Some((rest.find(slot)?, slot, was))).min();
        while let Some((at, slot, was)) = next(rest) {
            restored.extend([&rest[..at], was.as_deref().ok_or_else(|| lost(slot))?]);
            rest = &rest[at + slot.len()..];
        }
        Ok(restored + rest)
    }

    /// Refuses a text that is still redacted.
    pub fn refuse_in(&self, text: &str) -> Result<()> {
        self.0.keys().find(|slot| text.contains(*slot)).map_or(Ok(()), |slot| Err(lost(slot)))
    }
}

fn lost(slot: &str) -> Error {
    Error::bad_input(format!(
        "the text was read with {slot} in place of a secret, so it is not what the page showed. Nothing was entered. \
         Read it with get_text and enter it with ${{OUT:name}}, in one batch."
    ))
}

/// Redacts for one call, and notes what it takes out. A tool needs it only if it cuts, searches or saves a text
/// itself: the executor redacts every result.
#[derive(Clone)]
pub(crate) struct Redactor {
    vault: Arc<Mutex<Vault>>,
    noted: Arc<Mutex<Redactions>>,
}

impl Redactor {
    pub(in crate::steps) fn new(vault: &Arc<Mutex<Vault>>) -> Self {
        Self { vault: vault.clone(), noted: Arc::default() }
    }

    pub fn redact(&self, text: &str) -> String {
        self.vault.lock().redact_noting(text, &mut self.noted.lock())
    }

    pub fn redact_json(&self, value: Value) -> Value {
        value.map_texts(|text, _| self.redact(text))
    }

    /// Takes on what was redacted elsewhere, in a text that this call was given.
    pub(in crate::steps) fn note(&self, others: &Redactions) {
        others.0.iter().for_each(|(slot, spelling)| self.noted.lock().note(slot, spelling.as_deref()));
    }

    pub fn redactions(&self) -> Redactions {
        self.noted.lock().clone()
    }
}
