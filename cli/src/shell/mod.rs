//! A session that outlives a command. A background process holds it, and each command is one exchange with that.

mod advice;
mod client;
mod holder;
mod message;
mod requests;

pub use client::send;
pub use holder::hold;

use std::fs::{DirBuilder, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

fn link_to(home: &Path, name: &str) -> PathBuf {
    home.join(format!("session-{name}"))
}

/// Links are made and cleared only under this lock. It is on the folder itself, so that no file stays behind.
fn take_turn(home: &Path) -> io::Result<File> {
    DirBuilder::new().recursive(true).mode(0o700).create(home)?;
    let folder = File::open(home)?;
    folder.lock().map(|()| folder)
}
