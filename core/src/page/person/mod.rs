//! Watching a person work in a session's tabs. Nothing here sends input, or holds any up.

mod moment;
mod tidy;
mod watch;

pub(crate) use moment::Moment;
pub(crate) use tidy::tidy;
pub(crate) use watch::{Event, PersonWatch};

pub(crate) use super::calls::{Deed, Mode as BarMode, SecretKind};
