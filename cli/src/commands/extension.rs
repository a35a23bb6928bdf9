//! `wellworn extension`.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use wellworn::Code;

use crate::args::Cli;
use crate::{CommandResult, Failure, Status};

#[derive(Subcommand)]
pub enum Extension {
    /// Write the extension out, register its native host, and say how to load it
    Install {
        /// The browser's own folder, if it is started with that flag [default: those of the browsers that are here]
        #[arg(long, value_name = "DIR")]
        user_data_dir: Option<PathBuf>,
    },
    /// What Chrome starts when the extension connects
    #[command(hide = true)]
    Host,
}

impl Extension {
    #[cfg(unix)]
    pub(super) fn run(&self, home: &Path, cli: &Cli) -> CommandResult {
        use serde_json::{Value, json};

        use crate::extension::{Folder, serve};

        let folder = Folder::in_home(home);
        let done = match self {
            Self::Host => serve(&folder, cli.config()).map(|()| Value::Null),
            Self::Install { user_data_dir } => {
                folder.install(&cli.program, user_data_dir.as_deref()).map(|manifests| {
                    let path = folder.unpacked().display().to_string();
                    let text = format!(
                        "1. Open chrome://extensions, and turn on Developer mode.\n\
                         2. Press Load unpacked, and choose {path}\n\
                         3. Check it with: wellworn doctor --extension"
                    );
                    json!({"text": text, "path": path, "id": wellworn_extension::ID, "manifests": manifests})
                })
            }
        };
        let failure = |error| Failure::new(Code::Storage, format!("{error}"));
        Ok((done.map_err(failure)?, Status::Done))
    }

    #[cfg(not(unix))]
    pub(super) fn run(&self, _: &Path, _: &Cli) -> CommandResult {
        let message = "the extension works on Linux and macOS. Here, use --cdp or --profile.".to_owned();
        Err(Failure::new(Code::NoBrowser, message))
    }
}
