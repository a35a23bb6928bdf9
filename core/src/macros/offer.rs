//! How a macro is put to a model or a person.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::built_in;
use crate::model::memory::flow::SideEffects;
use crate::model::memory::macros::{Macro, Parameter};
use crate::model::text::{json_line, quote};
use crate::store::StoredMacro;

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "MacroOffer")]
pub(crate) struct MacroOffer {
    pub name: String,
    pub description: String,
    /// Absent for a built-in, which works on any site.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    pub side_effects: SideEffects,
    pub params: BTreeMap<String, Parameter>,
    pub runnable: bool,
    /// Why it cannot run, and what unblocks it.
    pub reasons: Vec<String>,
    /// The call, with a placeholder for each argument that it needs.
    pub invocation: Value,
}

/// A macro with its code.
#[derive(Serialize, JsonSchema)]
pub(crate) struct ShownMacro {
    text: String,
    #[serde(flatten)]
    offer: MacroOffer,
    code: String,
    /// A hash of the whole macro, to which an approval is bound.
    fingerprint: String,
}

impl MacroOffer {
    pub(super) fn new(stored: &StoredMacro) -> Self {
        let Macro { name, description, origin, params, side_effects, .. } = stored.definition.clone();
        let needed = params.iter().filter(|(_, param)| param.is_required());
        let args: Map<_, _> = needed
            .map(|(name, param)| (name.clone(), format!("<REQUIRED: {}>", param.kind).into()))
            .collect();
        let reasons = Vec::from_iter(
            stored
                .is_pending()
                .then(|| format!("it writes, so a person must approve it: wellworn macros approve {name}")),
        );
        Self {
            invocation: json!({"tool": "run_macro", "params": {"name": name, "args": args}}),
            origin: Some(origin).filter(|origin| origin != built_in::ANY_SITE),
            runnable: reasons.is_empty(),
            name,
            description,
            side_effects,
            params,
            reasons,
        }
    }
}

/// `days?: integer = 30`.
pub(super) fn signature(name: &str, param: &Parameter) -> String {
    let default = param.default.as_ref().map(|value| format!(" = {}", json_line(value))).unwrap_or_default();
    format!("{name}{}: {}{default}", if param.is_required() { "" } else { "?" }, param.kind)
}

impl fmt::Display for MacroOffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let params: Vec<String> = self.params.iter().map(|(name, param)| signature(name, param)).collect();
        let (site, description) =
            (self.origin.as_deref().unwrap_or("any site"), quote(&self.description, 300));
        write!(f, "{}({}), {} on {site}: {description}", self.name, params.join(", "), self.side_effects)?;
        self.reasons.iter().try_for_each(|reason| write!(f, "; {reason}"))
    }
}

impl ShownMacro {
    pub(super) fn new(stored: &StoredMacro) -> Self {
        let (offer, code) = (MacroOffer::new(stored), stored.definition.code.clone());
        let mut lines = vec![offer.to_string()];
        for (name, param) in &offer.params {
            lines.extend(param.description.as_ref().map(|text| format!("  {name}: {}", quote(text, 300))));
        }
        lines.extend((1..).zip(code.lines()).map(|(number, line)| format!("{number:>4}  {}", legible(line))));
        Self { text: lines.join("\n"), offer, code, fingerprint: stored.definition.fingerprint() }
    }
}

/// Spells out the characters by which code could hide a part of itself from the person who approves it.
fn legible(line: &str) -> String {
    let hides = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    line.chars()
        .map(|c| if c != '\t' && hides(c) { c.escape_unicode().to_string() } else { c.into() })
        .collect()
}
