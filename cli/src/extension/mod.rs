//! The extension's other half: its folder in the home, and the native host that Chrome starts.

mod folder;
mod host;
mod messaging;
mod recording;

pub use folder::Folder;
pub use host::serve;
