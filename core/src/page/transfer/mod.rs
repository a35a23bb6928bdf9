//! Files into a page, and out of it into the download folder.

mod carrying;
mod download;
mod folder;
mod upload;

pub(crate) use download::Trigger;
pub(crate) use folder::{Folder, Saved};
