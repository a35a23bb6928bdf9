//! Starts a browser process.

use std::env::consts::OS;
use std::fs::{DirBuilder, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::find::{find_executables, is_snap};
use super::process::NO_SANDBOX;
use super::scratch::Scratch;
use super::{Process, certificate};
use crate::cdp::Wire;
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::config::BrowserConfig;
use crate::model::text::quote;

const FLAGS: &[&str] = &[
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--no-default-browser-check",
    "--no-startup-window",
    // Tabs in the background must keep their timers and frames, or steps there would stall.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-back-forward-cache",
    "--disable-smooth-scrolling",
    // An unbranded build would turn on experiments that Chrome's users do not have.
    "--disable-field-trial-config",
    // Otherwise a new page drops input until its first frame.
    "--allow-pre-commit-input",
    "--window-size=1280,800",
    // No flag turns off the full browser's calls for components and for Google's accounts, so they get nowhere to go.
    "--component-updater=url-source=about:blank",
    r#"--gaia-config-contents={"urls":{"list_accounts_url":{"url":"about:blank"}}}"#,
];

/// The browser heeds only the last flag of each name, so the host's own lists are added to these.
const FEATURES: [&str; 2] = [
    "--enable-features=WebMCP",
    // With the first three, a new page shows the old one until its first frame, holds tasks after input until the next,
    // and gets a new frame host and compositor though it is on the same site.
    "--disable-features=PaintHolding,DeferRendererTasksAfterInput,RenderDocument,Translate,MediaRouter,\
     OptimizationHints,AutofillServerCommunication,HttpsUpgrades,Prerender2,NetworkTimeServiceQuerying",
];

/// What a browser is started with.
#[derive(PartialEq)]
pub(super) struct Launch {
    /// Each is tried if the one before it was denied its sandbox.
    executables: Vec<PathBuf>,
    flags: Vec<String>,
    profile: Option<PathBuf>,
}

impl Launch {
    pub fn new(config: &BrowserConfig, home: &Path) -> Result<Self> {
        let profile = config.profile.as_deref().map(|name| profile_folder(home, name)).transpose()?;
        Ok(Self { flags: flags(config, OS)?, executables: find_executables(config, home)?, profile })
    }

    pub fn is_temporary(&self) -> bool {
        self.profile.is_none()
    }

    /// If none starts, the first one's failure is told.
    pub fn first_with_a_sandbox<T>(&self, start: impl Fn(&Path) -> Result<T>) -> Result<T> {
        let mut tries = self.executables.iter().map(|executable| start(executable));
        match tries.next().unwrap_or_else(|| Err(Error::new(Code::NoBrowser, "no browser was found."))) {
            Err(error) if error.to_string().contains(NO_SANDBOX) => tries.find_map(Result::ok).ok_or(error),
            first => first,
        }
    }

    #[cfg_attr(unix, expect(unused_variables, reason = "pipes are there at once"))]
    pub fn start(&self, executable: &Path, deadline: Deadline) -> Result<(Wire, Process)> {
        let temporary = match is_snap(executable) {
            true => self.folder_for_snap(&dirs::home_dir().unwrap_or_default())?,
            false => std::env::temp_dir(),
        };
        let lock = self.profile.as_deref().map(lock_profile).transpose()?;
        let scratch = Scratch::create_in(&temporary).map_err(|error| {
            let advice = "Make room there, or set TMPDIR to another folder";
            let temporary = temporary.display();
            Error::new(
                Code::NoBrowser,
                format!("cannot make the browser's folder in {temporary}: {error}. {advice}."),
            )
        })?;
        let profile = self.profile.clone().unwrap_or_else(|| scratch.profile());
        let mut data_flag = std::ffi::OsString::from("--user-data-dir=");
        data_flag.push(&profile);
        let mut command = Command::new(executable);
        command.args(&self.flags).arg(data_flag);
        // A browser that is killed leaves its own temporary files. One is a socket, whose path must be short.
        if scratch.path.as_os_str().len() <= 56 {
            command.env("TMPDIR", &scratch.path);
        }
        let cannot_start = |error| {
            let executable = executable.display();
            Error::new(Code::NoBrowser, format!("cannot start {executable}: {error}. Run `wellworn doctor`."))
        };
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(scratch.share_log().map_err(cannot_start)?);
        let own = |child| Process::new(child, executable.to_owned(), scratch, lock);
        #[cfg(unix)]
        return by_pipes(command, own).map_err(cannot_start);
        #[cfg(not(unix))]
        by_port(command, &profile, deadline, own).map_err(cannot_start)?
    }

    /// The folder for a snap's temporary files, if it can reach the profile too.
    fn folder_for_snap(&self, user_folder: &Path) -> Result<PathBuf> {
        let is_in_reach = |path: &Path| {
            path.strip_prefix(user_folder)
                .is_ok_and(|rest| !rest.as_os_str().as_encoded_bytes().starts_with(b"."))
        };
        if let Some(profile) = self.profile.as_deref().filter(|profile| !is_in_reach(profile)) {
            let message = format!(
                "this Chromium is a snap, and cannot reach the profile {}. Set WELLWORN_HOME to a folder in {} that is \
                 not hidden, or install Google Chrome.",
                profile.display(),
                user_folder.display()
            );
            return Err(Error::new(Code::NoBrowser, message));
        }
        let folder = user_folder.join("snap/chromium/common");
        // If this fails, so does making a folder in it.
        let _ = std::fs::create_dir_all(&folder);
        Ok(folder)
    }
}

fn flags(config: &BrowserConfig, system: &str) -> Result<Vec<String>> {
    let mut flags: Vec<String> = library_flags().chain(FLAGS.iter().copied()).map(str::to_owned).collect();
    if !config.headed {
        flags.extend(["--headless", "--disable-gpu", "--mute-audio"].map(str::to_owned));
        // With no mouse attached, pages would see a touch screen and drop their hover styles.
        flags.push(
            "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4"
                .to_owned(),
        );
    }
    #[cfg(unix)]
    let is_root = rustix::process::geteuid().is_root();
    #[cfg(not(unix))]
    let is_root = false;
    flags.extend((!config.sandbox.unwrap_or(!is_root)).then(|| "--no-sandbox".to_owned()));
    // Started by an administrator, it would start itself again as a process that is not ours.
    flags.extend((system == "windows").then(|| "--do-not-de-elevate".to_owned()));
    flags.extend(config.proxy.iter().map(|proxy| format!("--proxy-server={}", proxy.trim_end_matches('/'))));
    if !config.proxy_bypass.is_empty() {
        flags.push(format!("--proxy-bypass-list={}", config.proxy_bypass.join(";")));
    }
    if let Some(file) = &config.trusted_certificate {
        flags.push(format!("--ignore-certificate-errors-spki-list={}", certificate::key_hash(file)?));
    }
    flags.extend(config.flags.iter().cloned());
    for ours in FEATURES {
        let name = ours.split_inclusive('=').next().unwrap_or_default();
        let theirs = flags.extract_if(.., |flag| flag.starts_with(name));
        let joined = theirs.fold(ours.to_owned(), |list, flag| format!("{list},{}", &flag[name.len()..]));
        flags.push(joined);
    }
    Ok(flags)
}

/// Pipes leave no port open, and the browser exits when they close, even if the host was killed.
#[cfg(unix)]
fn by_pipes(mut command: Command, own: impl FnOnce(Child) -> Process) -> io::Result<(Wire, Process)> {
    use std::os::unix::net::UnixStream;
    use std::os::unix::process::CommandExt;

    use command_fds::{CommandFdExt, FdMapping};

    let ((its_input, to_browser), (from_browser, its_output)) = (UnixStream::pair()?, UnixStream::pair()?);
    let ends = vec![
        FdMapping { parent_fd: its_input.into(), child_fd: 3 },
        FdMapping { parent_fd: its_output.into(), child_fd: 4 },
    ];
    command.arg("--remote-debugging-pipe").process_group(0).fd_mappings(ends).map_err(io::Error::other)?;
    let (wire, child) = (Wire::pipes(from_browser, to_browser), command.spawn());
    // It holds the log open, which would keep the folder from being removed if the start has failed.
    drop(command);
    let process = own(child?);
    Ok((wire?, process))
}

/// For Windows. The inner error is that of a browser which did run.
#[cfg(any(test, not(unix)))]
fn by_port(
    mut command: Command,
    profile: &Path,
    deadline: Deadline,
    own: impl FnOnce(Child) -> Process,
) -> io::Result<Result<(Wire, Process)>> {
    use crate::cdp::Fault;

    let port_file = profile.join("DevToolsActivePort");
    let _ = std::fs::remove_file(&port_file);
    let child = command.arg("--remote-debugging-port=0").spawn();
    drop(command);
    let mut process = own(child?);
    let remote =
        super::Remote { address: port_file.to_string_lossy().into_owned(), headers: Default::default() };
    loop {
        match remote.connect(deadline) {
            Ok(wire) => return Ok(Ok((wire, process))),
            Err(_) if process.has_exited() != Some(false) => {
                return Ok(Err(process.failure(&Fault::Disconnected)));
            }
            Err(_) if deadline.passed() => return Ok(Err(process.failure(&Fault::TimedOut))),
            Err(_) => std::thread::sleep(std::time::Duration::from_millis(5)),
        }
    }
}

/// `headless_chrome`'s defaults, less the automation banner and the feature lists, which are ours to set.
fn library_flags() -> impl Iterator<Item = &'static str> {
    #[cfg(feature = "headless_chrome")]
    let flags = headless_chrome::browser::DEFAULT_ARGS;
    #[cfg(not(feature = "headless_chrome"))]
    let flags = [
        "--disable-dev-shm-usage",
        "--disable-popup-blocking",
        "--password-store=basic",
        "--use-mock-keychain",
    ];
    flags.into_iter().filter(|flag| *flag != "--enable-automation" && !flag.contains("-features="))
}

fn profile_folder(home: &Path, name: &str) -> Result<PathBuf> {
    match !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_ ".contains(c)) {
        true => Ok(home.join("profiles").join(name)),
        false => Err(Error::bad_input(format!(
            "{} is not a profile name. Use letters, digits, spaces, - and _.",
            quote(name, 60)
        ))),
    }
}

/// The headless shell would share a profile and damage it, and Chrome would hand over to its other process.
fn lock_profile(folder: &Path) -> Result<File> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let file =
        builder.recursive(true).create(folder).and_then(|()| File::create(folder.join("wellworn.lock")));
    let shown = folder.display();
    let file = file.map_err(|error| {
        Error::new(Code::Storage, format!("cannot write the profile {shown}: {error}. Choose another home."))
    })?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Error::new(
            Code::NoBrowser,
            format!(
                "the profile {shown} is in use by another browser. Close that one, or choose another profile."
            ),
        )),
        // Some file systems have no locks.
        _ => Ok(file),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_hosts_flags_are_added_and_its_features_join_ours() {
        let own = ["--lang=de", "--disable-features=A", "--disable-features=B"].map(str::to_owned).into();
        let config = BrowserConfig { flags: own, sandbox: Some(true), ..BrowserConfig::default() };
        let given = flags(&config, "linux").unwrap();
        let lists = Vec::from_iter(given.iter().filter(|flag| flag.starts_with("--disable-features=")));
        assert!(matches!(lists[..], [list] if list.contains("PaintHolding") && list.ends_with(",A,B")));
        let has = |flags: &[String], flag: &str| flags.iter().any(|it| it == flag);
        assert!(
            has(&given, "--lang=de") && !has(&given, "--no-sandbox") && !has(&given, "--do-not-de-elevate")
        );
        let given = flags(&BrowserConfig { sandbox: Some(false), ..config }, "windows").unwrap();
        assert!(has(&given, "--no-sandbox") && has(&given, "--do-not-de-elevate"));
    }

    #[test]
    fn a_browser_that_exits_before_it_has_a_port_is_quoted_without_waiting() {
        let scratch = Scratch::create_in(&std::env::temp_dir()).unwrap();
        let (mut command, profile) = (Command::new("sh"), scratch.profile());
        command.args(["-c", "echo a library is missing >&2"]).stderr(scratch.share_log().unwrap());
        let own = |child| Process::new(child, "chrome.exe".into(), scratch, None);
        let started = by_port(command, &profile, Deadline::after(Duration::MAX), own).unwrap();
        assert!(started.err().unwrap().to_string().ends_with("a library is missing"));
    }
}
