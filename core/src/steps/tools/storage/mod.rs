//! The tools for cookies, web storage and signed-in state.

mod cookies;
pub(super) mod folders;
mod state;
mod web;

use schemars::JsonSchema;
use serde::Serialize;

use crate::steps::Catalogue;

pub(super) fn register(catalogue: &mut Catalogue) {
    cookies::register(catalogue);
    web::register(catalogue);
    state::register(catalogue);
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Done")]
struct Done {
    text: String,
}
