//! The two ends of a step inside the page, and the waits between them.

use schemars::JsonSchema;
use serde::Serialize;

use super::act::Verdict;
use super::{Brief, entry_points, replies};
use crate::model::changes::Wall;
use crate::model::requests::Cause;

entry_points! {
    /// From here on, timers are the step's. An operation that readies an element for input does this too.
    Call Begin = "begin" {};
    /// Waits up to `ms` for the step's timers, and then says what came of its input and what the page shows.
    /// A page that `isLoading` and listens for `load` is first let finish.
    Call Settle = "settle" { ms: u64, pace: Pace, is_loading: bool } -> Settled;
    /// Lets the page do what the last key set going, such as moving the focus.
    Call YieldToPage = "yieldToPage" {};
    /// Returns after the next frame.
    Call Painted = "painted" {};
    /// Returns soon after the page changes, or after a moment.
    Call Changed = "changed" {};
    Call BusyRegionsDone = "busyRegionsDone" { ms: u64 };
    Call GetSignsOfWork = "signsOfWork" {} -> SignsOfWork;
    Call GetWall = "wall" {} -> Option<Wall>;
}

replies! {
    /// One document, once its timers have fired.
    #[derive(Default)]
    #[serde(default)]
    Settled {
        verdict: Option<Verdict>,
        /// They have not fired yet, and the page asks whether it may skip the animation that they wait for.
        could_skip: bool,
        closing: bool,
        /// A link with `download` was followed, of which the browser tells nothing until the file starts.
        downloading: bool,
        notices: Vec<Notice>,
        modal: Option<Brief>,
        wall: Option<Wall>,
        /// The likeliest cause of the frames that it has sent on sockets during the step.
        frames: Option<Cause>,
        due: Due,
        /// It called `print()`, which does nothing.
        printed: bool,
        /// It has written to its service worker, which may act on that.
        told_service_worker: bool,
        copied: Option<String>,
        /// A region has become `aria-busy` during the step, and still is.
        busy: bool,
    }
    /// In how many milliseconds the last of some timers fires, or 0 if there are none.
    #[derive(Default)]
    Due {
        /// Those that the step's input set.
        by_input: u64,
        /// Those that any typing set.
        by_typing: u64,
    }
    /// A message that the page shows.
    Notice {
        node: u32,
        text: String,
        error: bool,
        /// The caller has not been told of it.
        #[serde(default)]
        fresh: bool,
    }
    SignsOfWork {
        is_loading: bool,
        /// It has set a timer since the step began, which has yet to fire.
        has_timer: bool,
    }
}

/// What the page does when all that it waits for is an animation's timer.
#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Pace {
    Wait,
    Ask,
    /// Takes one shortcut, and asks before the next.
    Skip,
}
