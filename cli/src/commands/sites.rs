//! `wellworn sites`.

use clap::Subcommand;
use serde_json::json;
use wellworn::Session;

use crate::{Outcome, Status};

#[derive(Subcommand)]
pub enum Sites {
    /// List the sites that have records
    List,
    /// Show what is known of one page
    Affordances {
        #[arg(long)]
        url: String,
    },
    /// Show a site's pages and quirks
    Show { origin: String },
    /// Forget a site, one of its pages, or one of its quirks
    Forget {
        #[arg(required_unless_present = "url")]
        origin: Option<String>,
        /// Only this page's record
        #[arg(long, conflicts_with_all = ["origin", "quirk"])]
        url: Option<String>,
        /// Only the quirk of this name
        #[arg(long, value_name = "NAME")]
        quirk: Option<String>,
    },
}

impl Sites {
    pub(super) fn run(&self, session: &Session) -> Outcome {
        let result = match self {
            Self::List => session.list_sites(),
            Self::Affordances { url } => session.call("site_affordances", json!({"url": url})),
            Self::Show { origin } => session.call("show_site", json!({"origin": origin})),
            Self::Forget { origin, url, quirk } => {
                session.call("forget_site", json!({"origin": origin, "url": url, "quirk": quirk}))
            }
        };
        Ok((result?, Status::Done))
    }
}
