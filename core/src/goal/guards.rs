//! Notices a goal that is getting nowhere.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use super::browsed::StopReason;

/// So many failures, or so many turns that show nothing new, in a row: first a new plan, and then the end.
const REPLAN_AT: u32 = 2;
const STOP_AT: u32 = 4;

#[derive(Default)]
pub(super) struct Guards {
    failures: u32,
    stalls: u32,
    /// Why the next reply must have a new plan.
    pub replan: Option<&'static str>,
    seen: HashSet<u64>,
    hasher: RandomState,
}

impl Guards {
    pub fn failed(&mut self) {
        self.failures += 1;
        if self.failures == REPLAN_AT {
            self.replan = Some("Two turns in a row have failed.");
        }
    }

    pub fn succeeded(&mut self) {
        self.failures = 0;
    }

    /// Says whether this is the first time. Going round in a circle is as much a stall as standing still.
    pub fn is_new(&mut self, sight: &str) -> bool {
        // The same page has other refs once it has been loaded again.
        let is_ref = |word: &&str| word.strip_prefix('e').is_some_and(|it| it.parse::<u64>().is_ok());
        let words: Vec<&str> = sight.split_whitespace().filter(|word| !is_ref(word)).collect();
        self.seen.insert(self.hasher.hash_one(words))
    }

    pub fn progressed(&mut self) {
        self.stalls = 0;
    }

    pub fn stalled(&mut self) {
        self.stalls += 1;
        if self.stalls == REPLAN_AT {
            self.replan = Some("The page has stalled: the last two turns showed nothing new.");
        }
    }

    pub fn allows_scrolling(&self) -> bool {
        self.stalls < REPLAN_AT
    }

    pub fn stop(&self) -> Option<StopReason> {
        let failures = (self.failures >= STOP_AT).then_some(StopReason::Failures);
        failures.or((self.stalls >= STOP_AT).then_some(StopReason::Stalled))
    }
}
