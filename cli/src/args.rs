//! The command line's shape.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, FromArgMatches, Parser, Subcommand};
use serde::de::DeserializeOwned;
use wellworn::{Config, Device, Geolocation, Traces};

use crate::commands::{Flows, Install, Runs, Shell, Sites};

/// A browser for AI agents: do a task once, then replay it in one call.
#[derive(Parser)]
#[command(name = "wellworn", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print the whole result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    #[command(flatten, next_help_heading = "Session")]
    pub settings: Settings,
    /// The words that start this command.
    #[arg(skip)]
    pub program: Vec<OsString>,
    /// The words that it was given, from its name on.
    #[arg(skip)]
    pub words: Vec<OsString>,
}

#[derive(Args, Clone, Default, PartialEq)]
pub struct Settings {
    /// The store's folder [default: WELLWORN_HOME, or the platform's data folder]
    #[arg(long, global = true, value_name = "DIR")]
    pub home: Option<PathBuf>,
    /// A dotenv or JSON file of secrets [default: WELLWORN_SECRETS]
    #[arg(long, global = true, value_name = "FILE")]
    secrets: Option<PathBuf>,
    /// Show the browser's window
    #[arg(long, global = true)]
    headed: bool,
    /// Keep cookies and storage in a profile of this name
    #[arg(long, global = true, value_name = "NAME", conflicts_with = "cdp")]
    profile: Option<String>,
    /// Attach to a running Chrome, by its debugging URL, HOST:PORT or DevToolsActivePort file
    #[arg(long, global = true, value_name = "URL")]
    cdp: Option<String>,
    /// A header for the connection to --cdp, as "Name: value"; may be repeated
    #[arg(long, global = true, value_name = "HEADER")]
    cdp_header: Vec<String>,
    /// Start the browser without its sandbox, where the system denies it one
    #[arg(long, global = true)]
    no_sandbox: bool,
    /// One more flag to start the browser with; may be repeated
    #[arg(long, global = true, value_name = "FLAG", allow_hyphen_values = true)]
    browser_flag: Vec<String>,
    /// Pass for a phone or a tablet
    #[arg(long, global = true, value_name = "KIND", value_parser = one_of::<Device>)]
    device: Option<Device>,
    /// The latitude and longitude that pages are told
    #[arg(long, global = true, value_name = "LAT,LON", allow_hyphen_values = true, value_parser = position)]
    geolocation: Option<Geolocation>,
    /// Grant an origin a permission, as https://shop.test=notifications; may be repeated
    #[arg(long, global = true, value_name = "ORIGIN=NAME", value_parser = key_value)]
    permission: Vec<(String, String)>,
    /// Work in your own Chrome, through the extension
    #[arg(long, global = true, conflicts_with_all = ["cdp", "profile"])]
    extension: bool,
    /// Let pages load only from the origins given; may be repeated
    #[arg(long, global = true, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
    /// Let `upload` send files from this folder; may be repeated
    #[arg(long, global = true, value_name = "DIR")]
    upload_dir: Vec<PathBuf>,
    /// Where downloads and other saved files go [default: downloads in the home folder]
    #[arg(long, global = true, value_name = "DIR")]
    download_dir: Option<PathBuf>,
    /// Let steps read and change cookies, and show credential headers
    #[arg(long, global = true)]
    allow_cookies: bool,
    /// A request that changes nothing though it is not a GET, as "POST /api/search"; may be repeated
    #[arg(long, global = true, value_name = "PATTERN")]
    read_request: Vec<String>,
    /// Do not record what is done outside a task
    #[arg(long, global = true)]
    no_record: bool,
    /// Let what a person does during wait_for_human join the task
    #[arg(long, global = true)]
    record_person: bool,
    /// Refuse steps that run JavaScript
    #[arg(long, global = true)]
    no_js: bool,
    /// Which runs' traces to keep [default: on_failure]
    #[arg(long, global = true, value_name = "WHEN", value_parser = one_of::<Traces>)]
    traces: Option<Traces>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a script
    Run {
        /// The script's JSON file, one that Chrome DevTools Recorder exported, or - for standard input
        script: PathBuf,
        /// Record the run as a task, which `flows compile` turns into a flow
        #[arg(long, value_name = "TEXT")]
        intent: Option<String>,
        /// Start at this step, counting from 0
        #[arg(long, value_name = "N")]
        from: Option<usize>,
        /// Say whether this halted run may be started again; with --redo, run it again from --from
        #[arg(long, value_name = "RUN_ID", conflicts_with_all = ["intent", "idempotency_key"])]
        resume: Option<String>,
        /// With --resume: send steps again even if they were sent
        #[arg(long, requires = "resume")]
        redo: bool,
        /// If a run had this key, print its report and run nothing
        #[arg(long, value_name = "KEY")]
        idempotency_key: Option<String>,
        /// A value for ${ARG:KEY}; may be repeated
        #[arg(long = "arg", value_name = "KEY=VALUE", value_parser = key_value)]
        args: Vec<(String, String)>,
    },
    /// Run a script several times, and report its tokens, time, round trips and memory
    Bench(crate::commands::Bench),
    #[command(flatten)]
    Shell(Shell),
    /// Have a model work toward a goal in plain words
    Browse(crate::commands::Browse),
    /// Do a task yourself, once, and get a flow of it
    Record(crate::commands::Record),
    /// Compile, find, approve and run flows
    #[command(subcommand)]
    Flows(Flows),
    /// Add, approve and run macros
    #[command(subcommand)]
    Macros(crate::commands::Macros),
    /// Share signed flows through a folder or a git repository
    #[command(subcommand)]
    Registry(crate::commands::Registry),
    /// Serve the tools to an MCP client, over standard input and output or over HTTP
    Mcp(crate::commands::Mcp),
    /// See how far past runs got
    #[command(subcommand)]
    Runs(Runs),
    /// See and forget what is known of sites
    #[command(subcommand)]
    Sites(Sites),
    /// Show how replays have gone, and the calls that they saved
    Stats,
    /// Print a script in words, as Markdown
    Recipe {
        /// The script's JSON file
        script: PathBuf,
    },
    /// Fetch a browser into the home folder
    Install(Install),
    /// Set up the extension, through which --extension works in your own Chrome
    #[command(subcommand)]
    Extension(crate::commands::Extension),
    /// Show or install the skill that teaches a coding agent the session in the shell
    #[command(subcommand)]
    Skill(crate::commands::Skill),
    /// Print the script with which a shell completes these commands
    Completions {
        /// One of bash, elvish, fish, powershell and zsh
        #[arg(hide_possible_values = true)]
        shell: clap_complete::Shell,
    },
    /// Check the whole store for damage, and try the browser
    Doctor,
}

pub fn key_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned())).ok_or("write it as KEY=VALUE")
}

/// One of the library's words for a setting.
pub fn one_of<T: DeserializeOwned>(word: &str) -> Result<T, String> {
    serde_json::from_value(word.into()).map_err(|error| {
        let known = Vec::from_iter(
            error
                .to_string()
                .rsplit(", expected")
                .next()
                .into_iter()
                .flat_map(|it| it.split('`').skip(1).step_by(2))
                .map(str::to_owned),
        );
        format!("write one of {}", known.join(", "))
    })
}

fn position(text: &str) -> Result<Geolocation, &'static str> {
    let read = |(latitude, longitude): (&str, &str)| {
        Some(Geolocation::new(latitude.trim().parse().ok()?, longitude.trim().parse().ok()?))
    };
    text.split_once(',').and_then(read).ok_or("write it as 47.37,8.54")
}

impl Cli {
    /// Exits with the help or an error if that is what the words call for.
    pub fn read(words: &[OsString]) -> Self {
        Self::of_one_step(words).unwrap_or_else(|| Self::parse_from(words))
    }

    /// A session's command runs for every click, and the whole tree of commands takes a third of its time to build.
    fn of_one_step(words: &[OsString]) -> Option<Self> {
        let bare = || clap::Command::new("wellworn");
        let only = Shell::augment_subcommands(bare()).find_subcommand(words.get(1)?)?.clone();
        let line = Settings::augment_args(bare()).arg(clap::arg!(--json).global(true)).subcommand(only);
        Self::from_arg_matches(&line.try_get_matches_from(words).ok()?).ok()
    }

    pub fn config(&self) -> Config {
        let args = &self.settings;
        let mut config = Config::default();
        config.home.clone_from(&args.home);
        config.secrets_file.clone_from(&args.secrets);
        config.browser.headed = args.headed;
        config.browser.profile.clone_from(&args.profile);
        config.browser.cdp.clone_from(&args.cdp);
        // One with no colon has no valid name, and is refused in words that do not repeat it.
        let headers = args.cdp_header.iter().map(|line| line.split_once(':').unwrap_or(("", line)));
        config.browser.cdp_headers =
            headers.map(|(name, value)| (name.trim().into(), value.trim().into())).collect();
        config.browser.sandbox = args.no_sandbox.then_some(false);
        config.browser.flags.clone_from(&args.browser_flag);
        (config.page.device, config.page.geolocation) = (args.device, args.geolocation);
        for (origin, name) in &args.permission {
            config.page.permissions.entry(origin.clone()).or_default().push(name.clone());
        }
        config.browser.extension = args.extension;
        config.policy.allowed_origins = Some(args.allow_origin.clone()).filter(|origins| !origins.is_empty());
        config.policy.upload_dirs.clone_from(&args.upload_dir);
        config.policy.download_dir.clone_from(&args.download_dir);
        config.policy.cookies = args.allow_cookies;
        config.policy.read_requests.clone_from(&args.read_request);
        config.policy.record_sessions = !args.no_record;
        config.policy.record_person = args.record_person;
        config.policy.run_js = !args.no_js;
        config.policy.traces = args.traces.unwrap_or_default();
        if let Command::Browse(browse) = &self.command {
            browse.configure(&mut config.goal);
        }
        if let Command::Mcp(server) = &self.command {
            server.grants.restrict(&mut config);
        }
        // Whoever types the command is the host.
        if let Command::Flows(Flows::Run(replay)) = &self.command {
            config.policy.flow_origins.extend(replay.origin.clone());
        }
        config
    }
}
