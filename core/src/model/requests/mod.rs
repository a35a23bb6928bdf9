//! What a request asks of a site, what part it plays in a task, and what a flow holds it to.

mod acting;
mod answer;
mod commit;
mod exchange;
mod fields;
mod graphql;
mod habits;
mod line;
mod pattern;
mod proof;
mod sent;
mod sides;

pub(crate) use acting::{acts_by_get, is_token_operation};
pub(crate) use answer::{Answer, admits_a_change, sounds_like_failure};
pub(crate) use commit::{Commit, Landing};
pub(crate) use exchange::{Cause, Exchange, FRAME, Refusal, Role, Stop, Transport};
pub(crate) use fields::{Field, by_name, frame_fields, multipart};
pub(crate) use habits::Habits;
pub(crate) use line::{RequestLine, is_safe_method};
pub(crate) use pattern::{RequestPattern, pattern_of, with_marks};
pub(crate) use proof::{Proof, Spellings, find_value};
pub(crate) use sent::{Body, Sent};
pub(crate) use sides::Sides;
