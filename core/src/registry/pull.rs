//! Brings in the entries that trusted keys have signed. Each lands pending.

use schemars::JsonSchema;
use serde::Serialize;

use super::folder::Folder;
use super::keys::Keys;
use super::local::Local;
use crate::error::{Code, Error, Result};
use crate::flows::{self, Offer};
use crate::model::parse::unknown;
use crate::model::text::quote;
use crate::steps::Workspace;
use crate::store::Seen;

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Pulled {
    text: String,
    pulled: Vec<Arrival>,
    unchanged: Vec<String>,
    refused: Vec<Refusal>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Arrival")]
struct Arrival {
    /// The name that its key is trusted under.
    signer: String,
    #[serde(flatten)]
    flow: Offer,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Refusal")]
struct Refusal {
    name: String,
    reason: String,
}

/// With no names, every entry that is new. One that is named is taken again, though it was pulled before.
pub(crate) fn pull(workspace: &mut Workspace, registry: Option<&str>, names: &[String]) -> Result<Pulled> {
    let local = Local::read(workspace)?;
    let ((location, id), keys) = (local.registry(registry)?, Keys::of(&local)?);
    location.read(|root| {
        let folder = Folder::open(root, &id)?;
        let all = folder.names()?;
        if let Some(name) = names.iter().find(|name| !all.contains(name)) {
            let listable = all.iter().map(String::as_str).filter(|it| !it.contains(char::is_control));
            return Err(Error::new(Code::NotFound, unknown("entry", name, listable.take(50))));
        }
        let (mut result, mut lines) = (Pulled::default(), Vec::new());
        for name in all.into_iter().filter(|name| names.is_empty() || names.contains(name)) {
            match take(workspace, &folder, &keys, &name, !names.is_empty()) {
                Ok(Some(arrival)) => {
                    lines.push(format!("pulled from {}: {}", quote(&arrival.signer, 80), arrival.flow));
                    result.pulled.push(arrival);
                }
                Ok(None) => result.unchanged.push(name),
                Err(error) => {
                    // An error may repeat a part of the file, which must not pass for a line of ours.
                    let reason = error.to_string().replace(char::is_control, " ");
                    lines.push(format!("refused {}: {reason}", quote(&name, 80)));
                    result.refused.push(Refusal { name, reason });
                }
            }
        }
        result.text = if lines.is_empty() { "nothing new".to_owned() } else { lines.join("\n") };
        Ok(result)
    })
}

fn take(
    workspace: &mut Workspace,
    folder: &Folder,
    keys: &Keys,
    name: &str,
    again: bool,
) -> Result<Option<Arrival>> {
    let Some(entry) = folder.entry(name)? else { return Ok(None) };
    let (serial, digest) = (entry.serial, entry.digest());
    let signer = keys.owner(entry.signer).ok_or_else(|| {
        Error::not_allowed(format!(
            "its key is not trusted. If its owner confirms it, run: wellworn registry trust {} --name NAME",
            entry.signer
        ))
    })?;
    match workspace.store()?.seen_entries(&folder.id)?.into_iter().find(|seen| seen.name == name) {
        Some(seen) if seen.digest == digest && !again => return Ok(None),
        Some(seen) if seen.digest != digest && seen.serial >= serial => {
            return Err(Error::not_allowed(format!(
                "it is push {serial}, and another push {} was seen before, so an old one has been put back. Its \
                 author must push again.",
                seen.serial
            )));
        }
        _ => {}
    }
    let imported = flows::import(workspace, &entry.flow);
    let local_name = match &imported {
        Ok(flow) => flow.name.clone(),
        // A person has rejected it, and need be told only once.
        Err(error) if error.code() == Code::NotAllowed => name.to_owned(),
        Err(error) => return Err(error.clone()),
    };
    workspace
        .store()?
        .note_entry(&folder.id, &Seen { name: name.to_owned(), serial, digest, flow: local_name })?;
    imported.map(|flow| Some(Arrival { signer, flow }))
}
