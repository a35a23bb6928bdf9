//! Cookies and web storage, and the two together as a signed-in state.

mod cookies;
mod state;
mod web;

pub(crate) use cookies::{Cookie, SameSite};
pub(crate) use state::State;
pub(crate) use web::{Area, Edit, Item};
