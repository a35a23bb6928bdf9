//! The requests that a site sends with no input.

use std::collections::{HashMap, HashSet};

use super::{Cause, Exchange, Field, Transport};

const MOST_KINDS: usize = 500;
const MOST_MARKS: usize = 300;

/// By kind of request: the places of its fields, and the words that stood there.
#[derive(Default)]
pub(crate) struct Habits(HashMap<String, HashSet<String>>);

/// `json:/calls/*/method`, and for a word also `json:/calls/*/method=save`.
fn marks(field: &Field) -> impl Iterator<Item = String> {
    let is_name = field.is_word() && !matches!(field.value.as_str(), "true" | "false");
    let worded = is_name.then(|| format!("{}={}", field.at, field.value));
    (field.at != "path").then(|| [field.at.clone()].into_iter().chain(worded)).into_iter().flatten()
}

impl Habits {
    pub fn learn(&mut self, exchange: &Exchange) {
        if exchange.cause <= Cause::View && exchange.transport != Transport::Socket {
            self.add(exchange);
        }
    }

    /// Takes it for a habit, whatever caused it.
    pub fn add(&mut self, exchange: &Exchange) {
        let kind = exchange.kind();
        if self.0.len() < MOST_KINDS || self.0.contains_key(&kind) {
            let known = self.0.entry(kind).or_default();
            let room = MOST_MARKS.saturating_sub(known.len());
            known.extend(exchange.fields.iter().flat_map(marks).take(room));
        }
    }

    /// What sets the request apart from the habits of its kind, or `None` if there are none. `typed` says which
    /// values came from the caller, and so mark nothing.
    pub fn differences(&self, exchange: &Exchange, typed: impl Fn(&str) -> bool) -> Option<Vec<String>> {
        let known = self.0.get(&exchange.kind())?;
        let own = exchange
            .fields
            .iter()
            .flat_map(|field| marks(field).take(if typed(&field.value) { 1 } else { 2 }));
        let mut seen = HashSet::new();
        Some(own.filter(|mark| !known.contains(mark) && seen.insert(mark.clone())).collect())
    }
}
