//! Input: the pointer, the keyboard, navigation, and the caller's own code.

mod choosing;
mod drag;
mod editing;
mod evaluate;
pub(super) mod input;
mod keys;
mod mac_keys;
pub(super) mod navigate;
pub(super) mod page_tools;
mod pointer;
mod remote;
mod typing;

pub(crate) use drag::End;
pub(crate) use keys::Chord;
pub(crate) use navigate::WaitUntil;
pub(crate) use pointer::Click;
pub(crate) use remote::{Gesture, Remote};
