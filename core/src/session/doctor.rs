//! Tries each thing that a session needs, and says what it found.

use std::time::Duration;

use serde_json::{Value, json};

use crate::browser::find_executable;
use crate::deadline::Deadline;
use crate::error::Result;
use crate::steps::Workspace;

pub(super) fn examine(workspace: &mut Workspace) -> Value {
    let checks = [("store", store(workspace)), ("browser", browser(workspace))];
    let detail = |found: &Result<String>| found.clone().unwrap_or_else(|error| error.to_string());
    let lines = checks.iter().map(|(name, found)| {
        format!("{} {name}: {}", if found.is_ok() { "ok  " } else { "FAIL" }, detail(found))
    });
    json!({
        "ok": checks.iter().all(|(_, found)| found.is_ok()),
        "text": lines.collect::<Vec<_>>().join("\n"),
        "checks": checks.iter().map(|(name, found)| json!({"name": name, "ok": found.is_ok(), "detail": detail(found)})).collect::<Value>(),
    })
}

fn store(workspace: &mut Workspace) -> Result<String> {
    let store = workspace.store()?;
    store.check_integrity().map_err(|error| error.within(store.path.display()))?;
    Ok(format!("{} (schema {}, {} flows)", store.path.display(), store.version()?, store.flows()?.len()))
}

fn browser(workspace: &mut Workspace) -> Result<String> {
    let (tabs, deadline) = (workspace.tabs.clone(), Deadline::after(Duration::from_secs(30)));
    let config = &tabs.settings.browser;
    let place = match &config.cdp {
        Some(_) => "attached".to_owned(),
        None => find_executable(config, &tabs.settings.home)?.display().to_string(),
    };
    let tab = tabs.open(None, deadline)?;
    let scouted = workspace.step("scout", json!({}), deadline);
    tabs.close(Some(&tab), deadline)?;
    scouted.and_then(|_| Ok(format!("{} ({place})", tabs.context(deadline)?.product())))
}
