//! Starts a browser process.

use std::fs::{DirBuilder, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::scratch::Scratch;
use super::{Process, certificate, find_executable};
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
    // Otherwise a new page drops input until its first frame, holds tasks after input until the next, and gets a new
    // frame host and compositor though it is on the same site.
    "--allow-pre-commit-input",
    "--disable-features=PaintHolding,DeferRendererTasksAfterInput,RenderDocument,Translate,MediaRouter,\
     OptimizationHints,AutofillServerCommunication,HttpsUpgrades,Prerender2",
    "--window-size=1280,800",
];

/// What a browser is started with.
#[derive(PartialEq)]
pub(super) struct Launch {
    executable: PathBuf,
    flags: Vec<String>,
    profile: Option<PathBuf>,
}

impl Launch {
    pub fn new(config: &BrowserConfig, home: &Path) -> Result<Self> {
        let mut flags: Vec<String> =
            library_flags().chain(FLAGS.iter().copied()).map(str::to_owned).collect();
        if !config.headed {
            flags.extend(["--headless", "--disable-gpu", "--mute-audio"].map(str::to_owned));
            // With no mouse attached, pages would see a touch screen and drop their hover styles.
            flags.push(
                "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4"
                    .to_owned(),
            );
        }
        #[cfg(unix)]
        if rustix::process::geteuid().is_root() {
            flags.push("--no-sandbox".to_owned());
        }
        flags.extend(
            config.proxy.iter().map(|proxy| format!("--proxy-server={}", proxy.trim_end_matches('/'))),
        );
        if !config.proxy_bypass.is_empty() {
            flags.push(format!("--proxy-bypass-list={}", config.proxy_bypass.join(";")));
        }
        if let Some(file) = &config.trusted_certificate {
            flags.push(format!("--ignore-certificate-errors-spki-list={}", certificate::key_hash(file)?));
        }
        let profile = config.profile.as_deref().map(|name| profile_folder(home, name)).transpose()?;
        Ok(Self { executable: find_executable(config, home)?, flags, profile })
    }

    pub fn is_temporary(&self) -> bool {
        self.profile.is_none()
    }

    pub fn start(&self, deadline: Deadline) -> Result<(Wire, Process)> {
        let lock = self.profile.as_deref().map(lock_profile).transpose()?;
        let temporary = std::env::temp_dir();
        let scratch = Scratch::create_in(&temporary).map_err(|error| {
            let advice = "Make room there, or set TMPDIR to another folder";
            let temporary = temporary.display();
            Error::new(
                Code::NoBrowser,
                format!("cannot make the browser's folder in {temporary}: {error}. {advice}."),
            )
        })?;
        self.spawn(scratch, lock, deadline).map_err(|error| {
            let executable = self.executable.display();
            Error::new(Code::NoBrowser, format!("cannot start {executable}: {error}. Run `wellworn doctor`."))
        })
    }

    fn spawn(&self, scratch: Scratch, lock: Option<File>, deadline: Deadline) -> io::Result<(Wire, Process)> {
        let profile = self.profile.clone().unwrap_or_else(|| scratch.profile());
        let mut data_flag = std::ffi::OsString::from("--user-data-dir=");
        data_flag.push(&profile);
        let mut command = Command::new(&self.executable);
        command.args(&self.flags).arg(data_flag);
        // A browser that is killed leaves its own temporary files. One is a socket, whose path must be short.
        if scratch.path.as_os_str().len() <= 56 {
            command.env("TMPDIR", &scratch.path);
        }
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(scratch.share_log()?);
        connect(command, &profile, deadline, |child| {
            Process::new(child, self.executable.clone(), scratch, lock)
        })
    }
}

/// Pipes leave no port open, and the browser exits when they close, even if the host was killed.
#[cfg(unix)]
fn connect(
    mut command: Command,
    _: &Path,
    _: Deadline,
    own: impl FnOnce(Child) -> Process,
) -> io::Result<(Wire, Process)> {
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

#[cfg(not(unix))]
fn connect(
    mut command: Command,
    profile: &Path,
    deadline: Deadline,
    own: impl FnOnce(Child) -> Process,
) -> io::Result<(Wire, Process)> {
    let port_file = profile.join("DevToolsActivePort");
    let _ = std::fs::remove_file(&port_file);
    let process = own(command.arg("--remote-debugging-port=0").spawn()?);
    loop {
        match super::attach::connect(&port_file.to_string_lossy(), deadline) {
            Ok(wire) => return Ok((wire, process)),
            Err(error) if deadline.passed() => return Err(io::Error::other(error)),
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
