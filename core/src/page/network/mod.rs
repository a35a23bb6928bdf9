//! A tab's requests as a log to look through, and requests of the caller's own.

mod capture;
mod fetch;

pub(crate) use capture::{Body, Captured, Timings};
pub(crate) use fetch::Fetched;

pub(crate) use crate::cdp::protocol::fetch::{Header, header};
pub(crate) use crate::tab::Outgoing;
