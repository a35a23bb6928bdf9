//! Remembers what redaction took out of a result, so that a later step gets the text as it stood, or is refused.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;

use super::Vault;
use crate::error::{Error, Result};
use crate::model::text::template::{SlotKind, slots, strings};

/// By the slot that was put in: the text that it replaced, unless that was not the same each time, or is not known.
#[derive(Clone, Default)]
pub(crate) struct Redactions(BTreeMap<String, Option<String>>);

/// A secret that is in an output which a step uses.
#[derive(Clone)]
pub(in crate::steps) struct Carried {
    pub name: String,
    pub spelling: String,
}

impl Carried {
    pub(super) fn of(slot: &str, spelling: &str) -> Option<Self> {
        slots(slot).next().map(|slot| Self { name: slot.name.to_owned(), spelling: spelling.to_owned() })
    }
}

impl Redactions {
    /// For a result that was read back from the store, which keeps no secret.
    pub fn in_stored(result: &Value) -> Self {
        let texts = strings(result);
        let secrets = texts.iter().flat_map(|text| slots(text)).filter(|slot| slot.kind == SlotKind::Secret);
        Self(secrets.map(|slot| (slot.to_string(), None)).collect())
    }

    pub(super) fn note(&mut self, slot: &str, spelling: Option<&str>) {
        let known = self.0.entry(slot.to_owned()).or_insert_with(|| spelling.map(str::to_owned));
        known.take_if(|known| Some(known.as_str()) != spelling);
    }

    pub(in crate::steps) fn add(&mut self, others: &Self) {
        others.0.iter().for_each(|(slot, spelling)| self.note(slot, spelling.as_deref()));
    }

    /// The text, with what each slot replaced. Each of those secrets is added to `carried`, since no search would find
    /// one that was cut short or that now stands inside a word.
    pub(in crate::steps) fn undo(&self, text: &str, carried: &mut Vec<Carried>) -> Result<String> {
        let (mut restored, mut rest) = (String::new(), text);
        let next =
            |rest: &str| self.0.iter().filter_map(|(slot, was)| Some((rest.find(slot)?, slot, was))).min();
        while let Some((at, slot, was)) = next(rest) {
            let spelling = was.as_deref().ok_or_else(|| lost(slot))?;
            carried.extend(Carried::of(slot, spelling));
            restored.extend([&rest[..at], spelling]);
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
         Read only the element that holds it, and enter it with ${{OUT:name}} in the same run."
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

    pub fn redact_json(&self, mut value: Value) -> Value {
        self.vault.lock().redact_json_noting(&mut value, &mut self.noted.lock());
        value
    }

    /// Takes on what was redacted elsewhere, in a text that this call was given.
    pub fn note(&self, others: &Redactions) {
        self.noted.lock().add(others);
    }

    pub fn redactions(&self) -> Redactions {
        self.noted.lock().clone()
    }
}
