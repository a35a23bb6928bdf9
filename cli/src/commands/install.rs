//! `wellworn install`.

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use wellworn::Session;

use crate::{CommandResult, Status};

#[derive(Args)]
pub struct Install {
    /// Fetch the whole browser, which --headed needs, instead of the smaller headless shell
    #[arg(long)]
    full: bool,
    /// The version to fetch, such as 140.0.7339.82 [default: the latest stable one]
    #[arg(long, value_name = "VERSION")]
    browser_version: Option<String>,
    /// Fetch from here [default: WELLWORN_MIRROR, or Google's hosts]
    #[arg(long, value_name = "URL")]
    mirror: Option<String>,
}

impl Install {
    pub(super) fn run(&self, session: &Session, headed: bool) -> CommandResult {
        let mut install = wellworn::Install::default();
        install.full = self.full || headed;
        (install.version, install.mirror) = (self.browser_version.clone(), self.mirror.clone());
        let bar = ProgressBar::no_length();
        let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left");
        bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let installed = session.install_browser(&install, |fetched, total| {
            total.into_iter().for_each(|total| bar.set_length(total));
            bar.set_position(fetched);
        });
        bar.finish_and_clear();
        Ok((installed?, Status::Done))
    }
}
