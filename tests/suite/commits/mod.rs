//! A task's own write, among all else that a real app sends. The server says what happened.

mod answers;
pub mod app;
mod keys;
mod lifting;
mod outputs;
mod proofs;
mod revising;
mod roles;
mod sign_in;
mod states;
