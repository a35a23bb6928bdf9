//! How Chrome for Testing names its builds, and where a fetched one is kept.

use std::env::consts::{ARCH, OS};
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version([u32; 4]);

impl FromStr for Version {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let numbers: Vec<u32> = text.split('.').map(str::parse).collect::<Result<_, _>>().map_err(drop)?;
        numbers.try_into().map(Self).map_err(drop)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, build, patch] = self.0;
        write!(f, "{major}.{minor}.{build}.{patch}")
    }
}

pub(super) fn folder_in(home: &Path) -> PathBuf {
    home.join("browsers")
}

/// The full browser or the headless shell, for one platform.
pub(in crate::browser) struct Build {
    full: bool,
    platform: &'static str,
}

impl Build {
    /// `None` on a machine that has no build.
    pub fn here(full: bool) -> Option<Self> {
        Self::on(OS, ARCH, full)
    }

    fn on(system: &str, processor: &str, full: bool) -> Option<Self> {
        let platform = match (system, processor) {
            ("linux", "x86_64") => "linux64",
            ("linux", "aarch64") => "linux-arm64",
            ("macos", "aarch64") => "mac-arm64",
            ("macos", "x86_64") => "mac-x64",
            // Windows on Arm runs x64 programs.
            ("windows", "x86_64" | "aarch64") => "win64",
            ("windows", "x86") => "win32",
            _ => return None,
        };
        Some(Self { full, platform })
    }

    /// Of the archive, and of the one folder in it.
    pub fn name(&self) -> String {
        format!("{}-{}", if self.full { "chrome" } else { "chrome-headless-shell" }, self.platform)
    }

    /// The archive's path on the server.
    pub fn archive(&self, version: Version) -> String {
        format!("{version}/{}/{}.zip", self.platform, self.name())
    }

    /// The executable's path in the archive's folder.
    pub fn program(&self) -> &'static str {
        match (self.full, OS) {
            (true, "macos") => "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing",
            (true, "windows") => "chrome.exe",
            (true, _) => "chrome",
            (false, "windows") => "chrome-headless-shell.exe",
            (false, _) => "chrome-headless-shell",
        }
    }

    pub fn folder(&self, home: &Path, version: Version) -> PathBuf {
        folder_in(home).join(version.to_string()).join(self.name())
    }

    pub fn executable(&self, home: &Path, version: Version) -> PathBuf {
        self.folder(home, version).join(self.program())
    }

    /// The executable of the highest version that has been fetched into `home`.
    pub fn newest(&self, home: &Path) -> Option<PathBuf> {
        let folders = folder_in(home).read_dir().ok()?.flatten();
        let versions = folders.filter_map(|folder| folder.file_name().to_str()?.parse().ok());
        let newest = versions.filter(|version| self.executable(home, *version).is_file()).max()?;
        Some(self.executable(home, newest))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn linux_on_arm_has_both_builds() {
        let archive = |full| Build::on("linux", "aarch64", full).unwrap().archive(Version([156, 0, 1, 2]));
        assert_eq!(archive(true), "156.0.1.2/linux-arm64/chrome-linux-arm64.zip");
        assert_eq!(archive(false), "156.0.1.2/linux-arm64/chrome-headless-shell-linux-arm64.zip");
        assert!(Build::on("linux", "riscv64", true).is_none());
    }
}
