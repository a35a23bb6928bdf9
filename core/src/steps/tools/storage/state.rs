//! `save_state` and `load_state`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::folders;
use crate::error::{Error, Result};
use crate::model::config::Policy;
use crate::model::limits::TEXT_FILE;
use crate::model::parse::parse;
use crate::model::script::traits::{Action, Kind};
use crate::model::text::{plural, quote};
use crate::model::to_json;
use crate::page::storage::State;
use crate::steps::{Catalogue, Context, Tool};
use crate::store::files::with_json_within;

pub(super) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<SaveState>().add::<LoadState>();
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Moved")]
struct Moved {
    text: String,
    path: String,
    cookies: usize,
    /// How many origins' local storage.
    origins: usize,
}

impl Moved {
    fn new(verb: &str, state: &State, path: String) -> Self {
        let (cookies, origins) = (state.cookies.len(), state.origins.len());
        let text = format!(
            "{verb} {} and the storage of {}: {}",
            plural(cookies, "cookie"),
            plural(origins, "origin"),
            quote(&path, 400)
        );
        Self { text, path, cookies, origins }
    }
}

/// Save cookies and local storage in Playwright's `storageState` format. Needs the host's permission.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SaveState {
    /// A file name in the download folder. Default: `state.json`.
    path: Option<String>,
    #[serde(default)]
    confirm: bool,
}

impl Tool for SaveState {
    const NAME: &str = "save_state";
    const KIND: Kind = Kind::Compute;
    const ACTION: Action = Action::Storage;
    type Output = Moved;

    fn check(&self, policy: &Policy) -> Result<()> {
        policy.check_cookies(self.confirm).and_then(|()| policy.check_storage())
    }

    fn run(self, cx: &mut Context) -> Result<Moved> {
        let state = cx.page()?.save_state()?;
        let name = self.path.as_deref().unwrap_or("state.json");
        Ok(Moved::new("saved", &state, folders::save(&cx.workspace.tabs.settings, name, &to_json(&state))?))
    }
}

/// Add the cookies and local storage of a `storageState` file to the session. Needs the host's permission.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LoadState {
    /// A file in the download folder or an upload folder. Default: `state.json`.
    path: Option<String>,
    #[serde(default)]
    confirm: bool,
}

impl Tool for LoadState {
    const NAME: &str = "load_state";
    const KIND: Kind = Kind::Compute;
    const ACTION: Action = Action::Storage;
    type Output = Moved;

    fn check(&self, policy: &Policy) -> Result<()> {
        policy.check_cookies(self.confirm).and_then(|()| policy.check_storage())
    }

    fn run(self, cx: &mut Context) -> Result<Moved> {
        let path = folders::find(&cx.workspace.tabs.settings, self.path.as_deref().unwrap_or("state.json"))?;
        let mut state =
            with_json_within(TEXT_FILE, &path, |json| match json.get("cookies").or(json.get("origins")) {
                Some(_) => parse::<State>(&json)?.normalised(),
                None => Err(Error::bad_input(
                    "this is not a storageState file: it needs \"cookies\" or \"origins\".",
                )),
            })?;
        let warnings = cx.page()?.load_state(&mut state)?;
        let mut moved = Moved::new("loaded", &state, path.display().to_string());
        moved.text.extend(warnings.iter().map(|warning| format!("\nwarning: {warning}")));
        Ok(moved)
    }
}
