//! A throwaway clone, made with the person's own `git`, and so with their credentials and settings.

use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::error::{Code, Error, Result};
use crate::model::text::quote;

/// A git hook sets these for its own repository, and they would turn our commands on that one.
const OUTER_REPOSITORY: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"];

pub(super) struct Checkout {
    folder: TempDir,
    /// The remote's head as it was cloned. Empty if it had no commit.
    base: String,
}

impl Checkout {
    pub fn clone(address: &str) -> Result<Self> {
        let folder = TempDir::with_prefix("wellworn-registry-").map_err(|error| {
            Error::new(Code::Storage, format!("no temporary folder can be made: {error}."))
        })?;
        let mut checkout = Self { folder, base: String::new() };
        checkout.git(&[
            "clone",
            "--quiet",
            "--depth=1",
            "--no-local",
            "--no-recurse-submodules",
            "--origin=origin",
            "--",
            address,
            ".",
        ])?;
        checkout.base = checkout.git(&["rev-parse", "--verify", "--quiet", "HEAD"]).unwrap_or_default();
        Ok(checkout)
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    /// Commits and pushes whatever has changed. It never forces.
    pub fn publish(&self, summary: &str) -> Result<()> {
        self.git(&["add", "--all", "--force"])?;
        if self.git(&["status", "--porcelain"])?.is_empty() {
            return Ok(());
        }
        let has_identity = self.git(&["var", "GIT_AUTHOR_IDENT"]).is_ok();
        let identity: &[&str] =
            if has_identity { &[] } else { &["-c", "user.name=Wellworn", "-c", "user.email="] };
        self.git(&[identity, &["commit", "--quiet", "--message", summary]].concat())?;
        self.git(&["push", "--quiet", "origin", "HEAD"]).map(drop)
    }

    /// Whether someone else has pushed since the clone.
    pub fn is_behind(&self) -> bool {
        let head = self.git(&["ls-remote", "origin", "HEAD"]);
        head.is_ok_and(|line| line.split_whitespace().next().unwrap_or_default() != self.base)
    }

    fn git(&self, args: &[&str]) -> Result<String> {
        let mut command = Command::new("git");
        // A link is checked out as a plain file, and a repository's own files choose no hooks.
        command.args(["-c", "core.symlinks=false", "-c", "core.hooksPath=.git/hooks"]);
        command.args(args).current_dir(self.root()).stdin(Stdio::null());
        OUTER_REPOSITORY.iter().for_each(|name| _ = command.env_remove(name));
        let output = command.output().map_err(|error| {
            Error::new(Code::Storage, format!("git cannot be run ({error}). Install it, or use a folder."))
        })?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned());
        }
        let said = quote(String::from_utf8_lossy(&output.stderr).trim(), 600);
        Err(Error::new(
            Code::Storage,
            format!("git failed with {said}. Check the address and your access to it."),
        ))
    }
}
