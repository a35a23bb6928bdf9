//! The host's side of sites.

use serde_json::{Value, json};

use super::Session;
use crate::error::Result;
use crate::model::text::plural;
use crate::sites;

impl Session {
    /// Every site that has a record or a quirk, under `sites`. The `show_site` tool gives the rest.
    pub fn list_sites(&self) -> Result<Value> {
        let known = self.with(sites::origins)?;
        let lines: Vec<String> = known
            .iter()
            .map(|(origin, pages)| format!("{origin}: {}", plural(*pages as usize, "page")))
            .collect();
        Ok(json!({
            "text": if lines.is_empty() { "no sites".to_owned() } else { lines.join("\n") },
            "sites": known.iter().map(|(origin, pages)| json!({"origin": origin, "pages": pages})).collect::<Value>(),
        }))
    }
}
