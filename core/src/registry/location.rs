//! Where a registry is, and how to get at its files.

use std::fmt;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use url::Url;

use super::git::Checkout;
use crate::error::{Error, Result};
use crate::model::text::quote;
use crate::store::files;

/// How often a change is made afresh because another push got there first.
const TRIES: usize = 3;

pub(super) enum Location {
    Folder(PathBuf),
    /// An address for `git clone`.
    Git(String),
}

impl Location {
    pub fn parse(text: &str) -> Result<Self> {
        let refuse = |why: &str| Err(Error::bad_input(why));
        let before_slash = text.split(['/', '\\']).next().unwrap_or_default();
        // `host:path` is SSH to git, and `C:` is a drive.
        let is_remote = before_slash.find(':').is_some_and(|colon| colon > 1);
        let url = Url::parse(text).ok().filter(|_| text.contains("://"));
        if url.as_ref().is_some_and(|url| url.password().is_some()) {
            return refuse(
                "the address holds a password, which would be stored. Use a git credential helper.",
            );
        }
        let is_unknown =
            url.as_ref().is_some_and(|url| !["https", "http", "ssh", "git", "file"].contains(&url.scheme()));
        // Git would take a dash for an option, and `ext::` for a command to run.
        let is_helper = before_slash.split('[').next().is_some_and(|start| start.contains("::"));
        if text.trim().is_empty() || text.starts_with('-') || is_unknown || is_helper {
            return refuse(&format!(
                "{} is not a folder, or an https, ssh or file address for git.",
                quote(text, 120)
            ));
        }
        if is_remote {
            return Ok(Self::Git(text.to_owned()));
        }
        let path = std::path::absolute(text).map_err(|error| Error::bad_input(format!("{text}: {error}")))?;
        let path: PathBuf = path.components().collect();
        let is_bare = path.join("HEAD").is_file() && path.join("objects").is_dir();
        Ok(if is_bare || path.extension().is_some_and(|it| it == "git") {
            Self::Git(path.display().to_string())
        } else {
            Self::Folder(path)
        })
    }

    pub fn read<T>(&self, work: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        match self {
            Self::Folder(root) => work(root),
            Self::Git(address) => work(Checkout::clone(address)?.root()),
        }
    }

    /// Has `work` change the newest files, with no other change in between. `summary` is for git's log.
    pub fn change<T>(&self, summary: &str, mut work: impl FnMut(&Path) -> Result<T>) -> Result<T> {
        let address = match self {
            Self::Git(address) => address,
            Self::Folder(root) => {
                fs::create_dir_all(root).map_err(|error| files::cannot_write(root, &error))?;
                // Not every system can lock a folder. A push that then loses a race is told so by its next one.
                let _lock = File::open(root).and_then(|folder| folder.lock().map(|()| folder));
                return work(root);
            }
        };
        let mut tries = 1;
        loop {
            let checkout = Checkout::clone(address)?;
            let done = work(checkout.root())?;
            match checkout.publish(summary) {
                Err(_) if tries < TRIES && checkout.is_behind() => tries += 1,
                published => return published.map(|()| done),
            }
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(root) => root.display().fmt(f),
            Self::Git(address) => address.fmt(f),
        }
    }
}
