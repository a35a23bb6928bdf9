//! A tab's requests: holding them, ruling on them, and following each to its end.

mod barrier;
mod capture;
mod intercept;
mod outgoing;
mod pdf;
mod traffic;

pub(crate) use barrier::{Barrier, Limit, Permit, Ruling};
pub(crate) use capture::Capture;
pub(crate) use intercept::{Asked, Blocked, Held, Interceptor, content_type};
pub(crate) use outgoing::Outgoing;
pub(crate) use traffic::{Request, Traffic, next_serial};
