//! A tab's requests: holding them, ruling on them, and following each to its end.

mod barrier;
mod body;
mod capture;
mod intercept;
mod outgoing;
mod pdf;
mod tape;
mod traffic;

pub(crate) use barrier::{Barrier, Limit, Permit, Ruling};
pub(crate) use capture::Capture;
pub(crate) use intercept::{Blocked, Held, Interceptor};
pub(crate) use outgoing::Outgoing;
pub(super) use pdf::pass_answer;
pub(crate) use tape::{Resource, Tape, Taped};
pub(crate) use traffic::{Request, Traffic, next_serial};

use crate::cdp::Channel;
use crate::cdp::protocol::network::{Disable, Enable};

/// Has the session tell of its requests, and keep this many bytes of their answers.
pub(super) fn watch(channel: &Channel, kept_bytes: u64) {
    channel.send(Enable { max_total_buffer_size: kept_bytes, max_post_data_size: Some(64 << 10) });
}

/// Has the session drop what it keeps of them, and tell of no more.
pub(super) fn forget(channel: &Channel) {
    channel.send(Disable {});
}
