use super::reply::{Move, Reply, Writing, read};
use crate::model::chat::ModelReply;

/// No reply makes a move of no steps, and none that was cut off makes any.
pub(crate) fn reply(input: &[u8]) {
    let mut reply: ModelReply = String::from_utf8_lossy(input).into_owned().into();
    _ = read::<Writing>(&reply);
    assert!(!matches!(read(&reply).and_then(Reply::into_move), Ok(Move::Act(steps)) if steps.is_empty()));
    reply.cut_off = true;
    assert!(read::<Reply>(&reply).is_err());
}
