//! Fetches Chrome for Testing into the home folder.
//!
//! The crate `headless_chrome` has a fetcher, but only for Chromium's snapshots, from one fixed host, and with no
//! headless shell.

mod builds;

use std::env;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use url::Url;

use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::text::quote;
pub(super) use builds::Build;
use builds::{Version, folder_in};

const VERSIONS: &str = "https://googlechromelabs.github.io/chrome-for-testing";
const ARCHIVES: &str = "https://storage.googleapis.com/chrome-for-testing-public";
/// Several times the size of any build, packed or unpacked.
const LARGEST: u64 = 3 << 30;
const UNFINISHED: &str = ".unfinished-";

/// Which browser to fetch. See [`Session::install_browser`](crate::Session::install_browser).
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Install {
    /// The whole browser, which can show a window, and not the smaller headless shell.
    pub full: bool,
    /// Such as `140.0.7339.82`. Default: the latest stable one.
    pub version: Option<String>,
    /// A URL with the same files as Google's hosts. Default: `WELLWORN_MIRROR`, or those hosts.
    pub mirror: Option<String>,
}

pub(crate) struct Installed {
    pub version: Version,
    pub executable: PathBuf,
    /// It was there already.
    pub was_there: bool,
}

/// `progress` gets the bytes fetched so far, and their total if the server gives it.
pub(crate) fn install(
    request: &Install,
    home: &Path,
    progress: &mut dyn FnMut(u64, Option<u64>),
) -> Result<Installed> {
    let build = Build::here(request.full).ok_or_else(|| {
        let machine = format!("{} on {}", env::consts::OS, env::consts::ARCH);
        let message = format!(
            "Chrome for Testing has no build for {machine}. Install Chromium with the system's packages."
        );
        Error::new(Code::NoBrowser, message)
    })?;
    let mirror = mirror(request)?;
    let version = match &request.version {
        Some(given) => given.parse().map_err(|()| {
            Error::bad_input(format!("{} is not a version such as 140.0.7339.82.", quote(given, 40)))
        })?,
        None => latest(mirror.as_deref().unwrap_or(VERSIONS))?,
    };
    let executable = build.executable(home, version);
    let was_there = executable.is_file();
    if !was_there {
        let url = format!("{}/{}", mirror.as_deref().unwrap_or(ARCHIVES), build.archive(version));
        fetch_into_place(&url, &build, home, version, progress)?;
    }
    Ok(Installed { version, executable, was_there })
}

fn mirror(request: &Install) -> Result<Option<String>> {
    let setting = env::var("WELLWORN_MIRROR").ok().filter(|value| !value.is_empty());
    let Some(mirror) = request.mirror.clone().or(setting) else { return Ok(None) };
    match Url::parse(&mirror) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => {
            Ok(Some(url.as_str().trim_end_matches('/').to_owned()))
        }
        _ => Err(Error::bad_input("the mirror is not a whole URL. Start it with https:// or http://.")),
    }
}

fn latest(base: &str) -> Result<Version> {
    let (url, mut text) = (format!("{base}/LATEST_RELEASE_STABLE"), String::new());
    let read = get(&url, Duration::from_secs(30))?.into_reader().take(100).read_to_string(&mut text);
    read.map_err(|error| cannot_fetch(&url, error))?;
    let version = text.trim_start_matches('\u{feff}').trim().parse();
    version.map_err(|()| {
        cannot_fetch(&url, format_args!("it holds {}, which is not a version", quote(&text, 40)))
    })
}

fn get(url: &str, time: Duration) -> Result<ureq::Body> {
    let soon = Some(Duration::from_secs(30));
    // A redirect must not take a browser's download off TLS.
    let parsed = Url::parse(url).map_err(|error| cannot_fetch(url, error))?;
    let config = crate::net::client_for(&parsed).https_only(parsed.scheme() == "https");
    let agent = config
        .timeout_connect(soon)
        .timeout_recv_response(soon)
        .timeout_recv_body(Some(time))
        .build()
        .new_agent();
    match agent.get(url).call() {
        Ok(response) => Ok(response.into_body()),
        Err(ureq::Error::StatusCode(status)) => {
            Err(cannot_fetch(url, format_args!("the answer was {status}")))
        }
        Err(error) => Err(cannot_fetch(url, error)),
    }
}

fn cannot_fetch(url: &str, cause: impl std::fmt::Display) -> Error {
    // A mirror's address may carry a password.
    let shown = Url::parse(url).map(|url| format!("{}{}", url.origin().ascii_serialization(), url.path()));
    let message = format!(
        "cannot fetch {}: {cause}. Nothing was installed. Check the connection and the version, or use another mirror.",
        shown.as_deref().unwrap_or("from the mirror")
    );
    Error::new(Code::NoBrowser, message)
}

/// Works in a folder beside the final one and renames it, so that a browser is there whole or not at all.
fn fetch_into_place(
    url: &str,
    build: &Build,
    home: &Path,
    version: Version,
    progress: &mut dyn FnMut(u64, Option<u64>),
) -> Result<()> {
    let browsers = folder_in(home);
    let cannot_write = |error: io::Error| {
        let message =
            format!("cannot write in {}: {error}. Check its permissions and free space.", browsers.display());
        Error::new(Code::Storage, message)
    };
    let _turn = take_turn(&browsers).map_err(cannot_write)?;
    if build.executable(home, version).is_file() {
        return Ok(());
    }
    let scratch = tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(&browsers).map_err(cannot_write)?;
    let mut archive = tempfile::tempfile_in(scratch.path()).map_err(cannot_write)?;
    let (body, call) = (get(url, Duration::from_secs(3600))?, Deadline::after(Duration::MAX));
    let (total, mut body, mut fetched) =
        (body.content_length(), body.into_with_config().limit(LARGEST).reader(), 0);
    let mut buffer = vec![0; 1 << 16];
    while let count @ 1.. = body.read(&mut buffer).map_err(|error| cannot_fetch(url, error))? {
        if call.is_cancelled() {
            return Err(Error::new(Code::Cancelled, "cancelled. Nothing was installed."));
        }
        archive.write_all(&buffer[..count]).map_err(cannot_write)?;
        fetched += count as u64;
        progress(fetched, total);
    }
    unpack(archive, scratch.path()).map_err(|error| match error {
        zip::result::ZipError::Io(error) if error.raw_os_error().is_some() => cannot_write(error),
        error => cannot_fetch(url, format_args!("the archive is damaged or unsafe ({error})")),
    })?;
    let unpacked = scratch.path().join(build.name());
    if !unpacked.symlink_metadata().is_ok_and(|it| it.is_dir()) || !unpacked.join(build.program()).is_file() {
        return Err(cannot_fetch(
            url,
            format_args!("the archive has no {}/{}", build.name(), build.program()),
        ));
    }
    let place = build.folder(home, version);
    // A folder that has lost its executable is in the way.
    let _ = fs::remove_dir_all(&place);
    fs::create_dir_all(browsers.join(version.to_string()))
        .and_then(|()| fs::rename(unpacked, place))
        .map_err(cannot_write)
}

/// Waits for any other install into this home, and then clears what a killed one left.
fn take_turn(browsers: &Path) -> io::Result<File> {
    let mut builder = fs::DirBuilder::new();
    // This may be what makes the home folder, which only its owner may read.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(browsers)?;
    let lock = File::create(browsers.join(".lock"))?;
    lock.lock()?;
    for entry in fs::read_dir(browsers)?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(UNFINISHED) {
            fs::remove_dir_all(entry.path())?;
        }
    }
    Ok(lock)
}

/// The reader checks each entry's checksum, and refuses a path or a link that leads out of `folder`.
fn unpack(archive: File, folder: &Path) -> zip::result::ZipResult<()> {
    let mut archive = zip::ZipArchive::new(io::BufReader::new(archive))?;
    if archive.decompressed_size().is_some_and(|size| size > LARGEST.into()) {
        return Err(zip::result::ZipError::UnsupportedArchive("it is too large"));
    }
    archive.extract(folder)
}
