//! Saving, finding, approving and removing macros.

use schemars::JsonSchema;
use serde::Serialize;

use super::offer::{MacroOffer, ShownMacro};
use super::{arguments, built_in, index, sandbox};
use crate::error::{Code, Error, Result};
use crate::model::memory::macros::Macro;
use crate::model::parse::{parse, unknown};
use crate::model::script::step::check_format;
use crate::model::text::naming::slug;
use crate::model::text::pattern::{origin_matches, parse_origin};
use crate::model::text::quote;
use crate::model::to_json;
use crate::steps::Workspace;
use crate::store::StoredMacro;

const LONGEST_DESCRIPTION: usize = 300;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Author {
    Agent,
    Host,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Saved")]
pub(crate) struct Saved {
    text: String,
    #[serde(flatten)]
    offer: MacroOffer,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct MacroList {
    text: String,
    macros: Vec<MacroOffer>,
}

/// The stored macros that work on `origin`, without the built-in ones.
pub(crate) fn offers(workspace: &mut Workspace, origin: &str) -> Result<Vec<MacroOffer>> {
    let stored = workspace.store()?.macros()?;
    Ok(stored
        .iter()
        .filter(|it| origin_matches(&it.definition.origin, origin))
        .map(MacroOffer::new)
        .collect())
}

/// The stored macros, of one site or of all, and then the built-in ones.
pub(crate) fn list(workspace: &mut Workspace, origin: Option<&str>) -> Result<MacroList> {
    let mut macros = match origin {
        Some(origin) => offers(workspace, &parse_origin(origin)?)?,
        None => workspace.store()?.macros()?.iter().map(MacroOffer::new).collect(),
    };
    macros.extend(built_in::all().map(|it| MacroOffer::new(&it)));
    Ok(MacroList { text: macros.iter().map(MacroOffer::to_string).collect::<Vec<_>>().join("\n"), macros })
}

pub(super) fn find(workspace: &mut Workspace, name: &str) -> Result<StoredMacro> {
    let store = workspace.store()?;
    // A stored one comes first, so that a later release's new built-in changes no one's calls.
    if let Some(found) = store.find_macro(name)?.or_else(|| built_in::named(name)) {
        return Ok(found);
    }
    let all: Vec<StoredMacro> = store.macros()?.into_iter().take(50).chain(built_in::all()).collect();
    Err(Error::new(Code::NotFound, unknown("macro", name, all.iter().map(|it| it.definition.name.as_str()))))
}

pub(crate) fn show(workspace: &mut Workspace, name: &str) -> Result<ShownMacro> {
    find(workspace, name).map(|stored| ShownMacro::new(&stored))
}

pub(crate) fn save(workspace: &mut Workspace, given: Macro, replace: bool, author: Author) -> Result<Saved> {
    let definition = checked(parse(&workspace.vault.lock().redact_json(to_json(given)))?)?;
    let name = &definition.name;
    match workspace.store()?.find_macro(name)?.filter(|old| old.definition != definition) {
        Some(old) if old.is_approved() && author == Author::Agent => {
            return Err(Error::not_allowed(format!(
                "a person approved {name} as it is. Save this under another name."
            )));
        }
        Some(_) if !replace => {
            return Err(Error::bad_input(format!(
                "there is already a macro {name}. Replace it, or choose another name."
            )));
        }
        _ => workspace.store()?.put_macro(&definition)?,
    }
    index::write(workspace)?;
    let offer = MacroOffer::new(&find(workspace, name)?);
    Ok(Saved { text: format!("saved macro {offer}"), offer })
}

/// `fingerprint` is of the macro as the person saw it.
pub(crate) fn approve(workspace: &mut Workspace, name: &str, fingerprint: &str) -> Result<()> {
    if find(workspace, name)?.definition.fingerprint() != fingerprint {
        return Err(Error::not_allowed(format!("{name} has changed since it was shown. Look at it again.")));
    }
    workspace.store()?.approve_macro(name, fingerprint)?;
    index::write(workspace)
}

pub(crate) fn remove(workspace: &mut Workspace, name: &str) -> Result<()> {
    if !workspace.store()?.remove_macro(name)? {
        find(workspace, name)?;
        return Err(Error::bad_input(format!("{name} is built in, and cannot be removed.")));
    }
    index::write(workspace)
}

fn checked(mut definition: Macro) -> Result<Macro> {
    let Macro { version, name, description, origin, params, code, .. } = &mut definition;
    check_format(*version)?;
    let is_word = |text: &str, marks: &str| {
        text.len() <= 64
            && text.starts_with(char::is_alphanumeric)
            && text.chars().all(|c| c.is_alphanumeric() || marks.contains(c))
    };
    if !is_word(name, "-_") {
        let (given, like) = (quote(name, 70), slug(name));
        return Err(Error::bad_input(format!(
            "{given} cannot be a name. Use letters, digits and hyphens: \"{like}\"."
        )));
    }
    if built_in::named(name).is_some() {
        return Err(Error::bad_input(format!("{name} is built in. Choose another name.")));
    }
    if !(1..=LONGEST_DESCRIPTION).contains(&description.trim().chars().count()) {
        return Err(Error::bad_input(format!(
            "say what it does, in at most {LONGEST_DESCRIPTION} characters."
        )));
    }
    *origin = parse_origin(origin)?;
    for (name, param) in params {
        let within = |error: Error| error.within(format_args!("parameter {}", quote(name, 70)));
        if !is_word(name, "_") {
            return Err(within(Error::bad_input("use letters, digits and underscores in its name.")));
        }
        param.default =
            param.default.take().map(|it| arguments::convert(it, param.kind)).transpose().map_err(within)?;
    }
    sandbox::check_syntax(code)?;
    Ok(definition)
}
