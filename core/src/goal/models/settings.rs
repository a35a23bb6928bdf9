//! Fills in what the host's settings leave out, from the environment and then from `.env`.

use std::collections::BTreeMap;
use std::path::Path;

use crate::error::Result;
use crate::model::config::Endpoint;
use crate::steps::from_dotenv;
use crate::store::files::read_text;

const NAMES: [&str; 10] = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_BASE_URL",
    "ANTHROPIC_MODEL",
    "OPENAI_API_KEY",
    "OPENAI_BASE_URL",
    "OPENAI_MODEL",
    "TYPESAFE_API_KEY",
    "TYPESAFE_BASE_URL",
    "TYPESAFE_MODEL",
    // What TypeSafe's own library calls it.
    "TYPESAFE_DEFAULT_MODEL",
];

#[derive(Default)]
pub(super) struct Variables(BTreeMap<String, String>);

impl Variables {
    pub fn read(is_allowed: bool) -> Result<Self> {
        if !is_allowed {
            return Ok(Self::default());
        }
        let file = Path::new(".env");
        // A folder of that name is a Python environment.
        let text = if file.is_file() { read_text(file)? } else { String::new() };
        let mut variables = ours_in(&text).map_err(|error| error.within(file.display()))?;
        let set = NAMES.iter().filter_map(|name| Some(((*name).to_owned(), std::env::var(name).ok()?)));
        variables.extend(set.filter(|(_, value)| !value.trim().is_empty()));
        Ok(Self(variables))
    }

    pub fn fill(&self, given: &Endpoint, maker: &str) -> Endpoint {
        let pick = |given: &Option<String>, name: &str| {
            let value = given.as_ref().or(self.0.get(&format!("{maker}_{name}")))?;
            Some(value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        Endpoint {
            api_key: pick(&given.api_key, "API_KEY"),
            base_url: pick(&given.base_url, "BASE_URL"),
            model: pick(&given.model, "MODEL").or_else(|| pick(&None, "DEFAULT_MODEL")),
            timeout: given.timeout,
        }
    }
}

/// The file is shared with other programs, whose lines may be in any dialect. Those are left blank.
fn ours_in(text: &str) -> Result<BTreeMap<String, String>> {
    let is_ours = |line: &str| {
        let name = line.split('=').next().unwrap_or_default();
        NAMES.contains(&name.trim().trim_start_matches("export ").trim())
    };
    let lines: Vec<&str> = text.lines().map(|line| if is_ours(line) { line } else { "" }).collect();
    Ok(from_dotenv(&lines.join("\n"))?.into_iter().map(|(name, secret)| (name, secret.value)).collect())
}
