//! Reading a page: for a model within a token budget, and for a program in full.

pub(crate) mod console;
pub(crate) mod digest;
pub(crate) mod documents;
mod find;
mod framed;
pub(crate) mod listing;
mod paging;
pub(crate) mod pictures;
mod read;
mod requests;
mod rows;
mod scout;
mod snapshot;
mod structure;

pub(crate) use find::{Findings, Needle};
pub(crate) use paging::{Pages, Paging};
pub(crate) use requests::Watched;
pub(crate) use rows::RowQuery;
