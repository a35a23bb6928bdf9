//! Cookies and web storage, and the two together as a signed-in state.

mod cookies;
mod state;
mod web;

pub(crate) use cookies::Cookie;
pub(crate) use state::State;

pub(crate) use crate::cdp::protocol::network::SameSite;
pub(crate) use crate::page::calls::{Edit, Item, StorageArea as Area};
