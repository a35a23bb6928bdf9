//! Recognises the requests that a page repeats by itself, which no step should wait for.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::cdp::protocol::network::Request;
use crate::model::requests::Cause;

const MOST: usize = 2000;

/// What is known of the requests that differ only in their numbers.
#[derive(Default)]
struct Series {
    /// The step during or after which it last started, and how often it has since that step's input.
    step: u64,
    rounds: u32,
    starts_between_steps: u32,
    is_poll: bool,
    /// The step during which one that began earlier ended.
    carried_into: Option<u64>,
}

#[derive(Default)]
pub(super) struct Polls {
    series: HashMap<u64, Series>,
    step: u64,
    pub in_step: bool,
}

impl Polls {
    pub fn begin_step(&mut self) {
        (self.step, self.in_step) = (self.step + 1, true);
    }

    pub fn forget(&mut self) {
        self.series.clear();
    }

    /// The step ran out of patience, so this series is a poll if it kept repeating.
    pub fn learn(&mut self, key: u64) {
        if let Some(series) = self.series.get_mut(&key) {
            series.is_poll |= series.step == self.step && series.rounds >= 3;
        }
    }

    pub fn note_end(&mut self, key: u64, succeeded: bool) {
        if let Some(series) = self.series.get_mut(&key).filter(|series| series.step != self.step) {
            series.carried_into = Some(self.step).filter(|_| succeeded);
        }
    }

    /// Whether the page makes this request unprompted, and the key of its series.
    pub fn judge(&mut self, request: &Request, cause: Option<Cause>, only_reads: bool) -> (bool, u64) {
        let Request { method, url, post_data, .. } = request;
        let mut hasher = DefaultHasher::new();
        // Digits are left out, because a poll's cursor or time stamp changes.
        let texts = [method, url, post_data.as_deref().unwrap_or("")];
        texts.map(|text| text.replace(|c: char| c.is_ascii_digit(), "")).hash(&mut hasher);
        let key = hasher.finish();
        if self.series.len() >= MOST {
            self.series.retain(|_, series| series.is_poll);
        }
        let is_known = self.series.contains_key(&key);
        let series = self.series.entry(key).or_default();
        series.rounds = if series.step == self.step { series.rounds + 1 } else { 1 };
        series.step = self.step;
        series.starts_between_steps += u32::from(!self.in_step);
        // A write has to have been seen before: in doubt, it is waited for.
        let restarts = only_reads && series.carried_into == Some(self.step);
        let is_poll = series.is_poll || series.starts_between_steps >= if only_reads { 2 } else { 3 };
        let unprompted = match cause {
            Some(Cause::Input) => false,
            Some(Cause::Earlier) => only_reads,
            Some(_) => is_poll || only_reads || is_known,
            None => is_poll || restarts,
        };
        (unprompted, key)
    }
}
