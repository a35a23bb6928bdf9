//! `wellworn sites`.

use clap::Subcommand;
use serde_json::json;
use wellworn::Session;

use crate::{CommandResult, Status};

#[derive(Subcommand)]
pub enum Sites {
    /// List the sites that have records
    List,
    /// Show what is known of one page
    Affordances {
        /// The page's address
        #[arg(long)]
        url: String,
    },
    /// Show a site's pages and quirks
    Show {
        /// The site's origin, such as https://shop.test
        origin: String,
    },
    /// Forget a site, one of its pages, or one of its quirks
    Forget {
        /// The site's origin, such as https://shop.test
        #[arg(required_unless_present = "url")]
        origin: Option<String>,
        /// Forget only this page's record
        #[arg(long, conflicts_with_all = ["origin", "quirk"])]
        url: Option<String>,
        /// Forget only the quirk of this name
        #[arg(long, value_name = "NAME")]
        quirk: Option<String>,
    },
}

impl Sites {
    pub(super) fn run(&self, session: &Session) -> CommandResult {
        let result = match self {
            Self::List => session.host().call("list_sites", json!({})),
            Self::Affordances { url } => session.call("site_affordances", json!({"url": url})),
            Self::Show { origin } => session.call("show_site", json!({"origin": origin})),
            Self::Forget { origin, url, quirk } => {
                session.call("forget_site", json!({"origin": origin, "url": url, "quirk": quirk}))
            }
        };
        Ok((result?, Status::Done))
    }
}
