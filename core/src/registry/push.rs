//! Signs flows and puts them in a registry: all of them, or none.

use ed25519_dalek::SigningKey;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::entry::Entry;
use super::folder::Folder;
use super::keys::PublicKey;
use super::local::Local;
use super::{scrub, sensitive};
use crate::error::{Error, Result};
use crate::flows;
use crate::flows::Bundle;
use crate::model::memory::flow::Status;
use crate::steps::Workspace;
use crate::store::{Seen, files};

/// How [`Session::push_flows`](crate::Session::push_flows) pushes.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct PushOptions {
    /// A registry that has been joined. Default: the one that was joined last.
    pub registry: Option<String>,
    /// Texts that only look private, such as a shop's own address. One of the session's secrets is never let by.
    pub allow: Vec<String>,
    /// Replace an entry that has changed since it was last pulled or pushed from here.
    pub force: bool,
}

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Pushed {
    text: String,
    pushed: Vec<String>,
    unchanged: Vec<String>,
}

/// A flow that is fit to share.
struct Parcel {
    /// Its name in this store, and in the registry.
    flow: String,
    name: String,
    json: Value,
    /// What the line about it adds.
    remark: String,
}

pub(crate) fn push(workspace: &mut Workspace, names: &[String], options: &PushOptions) -> Result<Pushed> {
    if names.is_empty() {
        return Err(Error::bad_input("name the flows to push. `wellworn flows list` shows them."));
    }
    let local = Local::read(workspace)?;
    let ((location, id), key) = (local.registry(options.registry.as_deref())?, local.signing_key()?);
    let seen = workspace.store()?.seen_entries(&id)?;
    let mut parcels: Vec<Parcel> = Vec::new();
    for name in names {
        let parcel = pack(workspace, name, &seen, &options.allow)?;
        match parcels.iter().find(|other| other.name == parcel.name) {
            Some(other) if other.flow == parcel.flow => {}
            Some(other) => {
                let message = format!("{} and {name} would both be {}. Push one.", other.flow, other.name);
                return Err(Error::bad_input(message));
            }
            None => parcels.push(parcel),
        }
    }
    let listed: Vec<&str> = parcels.iter().map(|parcel| parcel.name.as_str()).collect();
    let entries = location.change(&format!("Push {}", listed.join(", ")), |root| {
        let folder = Folder::open(root, &id)?;
        let entries = parcels.iter().map(|parcel| successor(&folder, parcel, &seen, &key, options.force));
        let entries = entries.collect::<Result<Vec<_>>>()?;
        for (parcel, (entry, _)) in parcels.iter().zip(&entries).filter(|(_, (_, is_new))| *is_new) {
            folder.put(&parcel.name, &entry.signed(&key))?;
        }
        Ok(entries)
    })?;

    let (mut result, mut lines) = (Pushed::default(), Vec::new());
    for (Parcel { flow, name, remark, .. }, (entry, is_new)) in parcels.into_iter().zip(entries) {
        let seen = Seen { name: name.clone(), serial: entry.serial, digest: entry.digest(), flow };
        workspace.store()?.note_entry(&id, &seen)?;
        lines.push(if is_new { format!("pushed {name}{remark}") } else { format!("{name} is unchanged") });
        if is_new { &mut result.pushed } else { &mut result.unchanged }.push(name);
    }
    Ok(Pushed { text: lines.join("\n"), ..result })
}

fn pack(workspace: &mut Workspace, name: &str, seen: &[Seen], allowed: &[String]) -> Result<Parcel> {
    let stored = workspace.store()?.flow(name)?;
    if stored.status() != Status::Ready {
        return Err(Error::not_allowed(format!(
            "{name} cannot run here, and a signature vouches for it. See `wellworn flows show {name}`."
        )));
    }
    let mut flow = stored.flow;
    let now_required = scrub::strip_examples(&mut flow);
    // A flow that was pulled goes back under the name that it came by.
    if let Some(known) = seen.iter().find(|it| it.flow == name) {
        flow.name.clone_from(&known.name);
    }
    let json = files::parse_json(&flows::export(&Bundle { flow: flow.clone(), parts: Vec::new() }))?;
    let findings = sensitive::findings(&json, &workspace.vault.lock(), workspace.catalogue, allowed);
    if !findings.is_empty() {
        return Err(Error::not_allowed(format!(
            "nothing was pushed, as {name} holds what looks private:\n  {}\nExport it, make each an argument or a \
             secret, and import it. If one is harmless, pass it to --allow.",
            findings.join("\n  ")
        )));
    }
    let remark = match now_required.is_empty() {
        true => String::new(),
        false => format!(", without the recorded defaults of {}", now_required.join(", ")),
    };
    Ok(Parcel { flow: name.to_owned(), name: flow.name, json, remark })
}

/// The entry that the registry should have for the parcel, and whether it is a new one.
fn successor(
    folder: &Folder,
    parcel: &Parcel,
    seen: &[Seen],
    key: &SigningKey,
    force: bool,
) -> Result<(Entry, bool)> {
    let (name, signer) = (&parcel.name, PublicKey::of(key));
    let seen = seen.iter().find(|seen| seen.name == *name);
    let conflict =
        |what: String| Error::not_allowed(format!("nothing was pushed, as {name} {what}, or pass --force."));
    let current = match folder.entry(name) {
        Err(error) if !force => {
            return Err(conflict(format!("in the registry is not sound ({error}) Look at it")));
        }
        current => current.unwrap_or_default(),
    };
    let seen_serial = seen.map_or(0, |seen| seen.serial);
    let serial = current.as_ref().map_or(0, |it| it.serial).max(seen_serial).saturating_add(1);
    let is_known =
        |entry: &Entry| seen.is_some_and(|it| it.digest == entry.digest() && it.flow == parcel.flow);
    match current {
        Some(it)
            if it.flow == parcel.json
                && (is_known(&it) || (it.signer == signer && it.serial > seen_serial)) =>
        {
            Ok((it, false))
        }
        Some(it) if !is_known(&it) && !force => {
            Err(conflict("in the registry is not what was last seen from here. Pull it first".to_owned()))
        }
        _ => Ok((Entry::new(&folder.id, name, serial, signer, parcel.json.clone()), true)),
    }
}
