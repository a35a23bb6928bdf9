//! Tries each thing that a session needs, and says what it found.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use crate::browser::Relay;
use crate::deadline::Deadline;
use crate::error::Result;
use crate::steps::{Mode, Workspace};

#[derive(Serialize, JsonSchema)]
pub(super) struct Diagnosis {
    ok: bool,
    text: String,
    checks: Vec<Finding>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Finding")]
struct Finding {
    name: &'static str,
    ok: bool,
    detail: String,
}

pub(super) fn examine(workspace: &mut Workspace) -> Diagnosis {
    let finding = |(name, found): (_, Result<String>)| Finding {
        name,
        ok: found.is_ok(),
        detail: found.unwrap_or_else(|error| error.to_string()),
    };
    let found = [("store", store(workspace)), ("browser", browser(workspace))];
    let checks = Vec::from_iter(
        found.into_iter().chain(extension(workspace).map(|it| ("extension", Ok(it)))).map(finding),
    );
    let line = |Finding { name, ok, detail }: &Finding| {
        format!("{} {name}: {detail}", if *ok { "ok  " } else { "FAIL" })
    };
    Diagnosis {
        ok: checks.iter().all(|it| it.ok),
        text: checks.iter().map(line).collect::<Vec<_>>().join("\n"),
        checks,
    }
}

fn store(workspace: &mut Workspace) -> Result<String> {
    let store = workspace.store()?;
    store.check_integrity().map_err(|error| error.within(store.path.display()))?;
    Ok(format!("{} (schema {}, {} flows)", store.path.display(), store.version()?, store.flows()?.len()))
}

fn browser(workspace: &mut Workspace) -> Result<String> {
    let (tabs, deadline) = (workspace.tabs.clone(), Deadline::after(Duration::from_secs(30)));
    let tab = tabs.open(None, deadline)?;
    let scouted = workspace.step("scout", json!({}), deadline, Mode::default());
    tabs.close(Some(&tab), deadline)?;
    let context = scouted.and_then(|_| tabs.context(deadline))?;
    let place = match context.executable() {
        Some(executable) => executable.display().to_string(),
        None if tabs.settings.browser.extension => "through the extension".to_owned(),
        None => "attached".to_owned(),
    };
    Ok(format!("{} ({place})", context.product()))
}

/// How an installed extension stands, for a session that does not use it. Chrome may well be closed.
fn extension(workspace: &Workspace) -> Option<String> {
    let settings = &workspace.tabs.settings;
    let relay = Relay::find(&settings.home).ok().filter(|_| !settings.browser.extension)?;
    Some(relay.check().map_or_else(|error| format!("not in use, and {error}"), |()| "connected".to_owned()))
}
