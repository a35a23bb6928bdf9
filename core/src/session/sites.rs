//! The host's side of sites.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::Session;
use crate::error::Result;
use crate::model::text::plural;
use crate::model::to_json;
use crate::sites;

#[derive(Serialize, JsonSchema)]
pub(super) struct SiteList {
    text: String,
    sites: Vec<SiteLine>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "SiteLine")]
struct SiteLine {
    origin: String,
    /// How many kinds of page are known.
    pages: usize,
}

impl Session {
    /// Every site that has a record or a quirk, under `sites`. The `show_site` tool gives the rest.
    #[deprecated(note = "use `host().list_sites`, which is typed")]
    pub fn list_sites(&self) -> Result<Value> {
        let known = self.with(sites::origins)?;
        let sites = Vec::from_iter(
            known.into_iter().map(|(origin, pages)| SiteLine { origin, pages: pages as usize }),
        );
        let lines =
            Vec::from_iter(sites.iter().map(|it| format!("{}: {}", it.origin, plural(it.pages, "page"))));
        let text = if lines.is_empty() { "no sites".to_owned() } else { lines.join("\n") };
        Ok(to_json(SiteList { text, sites }))
    }
}
