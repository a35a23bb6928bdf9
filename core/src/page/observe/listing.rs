//! Lists a target's matches, in the order in which `nth` counts them.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::model::script::target::{Ref, Target};
use crate::model::text::quote;
use crate::page::Page;
use crate::page::calls::ListMatches;
use crate::page::locate::scopes::unnumbered;

/// What `script/observe/listing.js` can read, besides attributes.
pub(crate) const PROPERTIES: &str =
    "name text textContent html value visible enabled editable checked focused tag path";

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Listed")]
pub(crate) struct Listed {
    #[serde(rename = "ref")]
    handle: Ref,
    /// The properties that were asked for.
    #[serde(flatten)]
    properties: Map<String, Value>,
}

impl Page {
    /// The matches as they are now. None is an answer too, so this does not wait for one.
    pub fn listing(&mut self, target: &Target, read: &[String], xpath: Option<&str>) -> Result<Vec<Listed>> {
        self.reading(|page| {
            let scopes = page.scopes(target)?;
            let nth = target.query().and_then(|query| query.nth).filter(|_| scopes.len() > 1);
            let scopes = if nth.is_some() { unnumbered(scopes) } else { scopes };
            let ask = |target| ListMatches { target, read: read.to_vec(), xpath: xpath.map(str::to_owned) };
            let mut answers = page.ask_each(scopes, ask)?;
            for ((document, _), listing) in answers.iter_mut().filter(|(_, listing)| listing.rank > 0) {
                if !page.frame_facts(document)?.reachable {
                    // Keeps only whether it is exact: it ranks as hidden.
                    listing.rank &= 2;
                }
            }
            let best = answers.iter().map(|(_, listing)| listing.rank).max();
            let mut listed = Vec::new();
            for ((document, _), listing) in answers.into_iter().filter(|(_, it)| Some(it.rank) == best) {
                let elements = listing.elements.ok_or_else(|| {
                    let xpath = quote(xpath.unwrap_or_default(), 120);
                    Error::bad_input(format!("{xpath} is not an XPath that gives elements."))
                })?;
                listed.extend(
                    elements.into_iter().map(|(node, properties)| (document.clone(), node, properties)),
                );
            }
            let wanted = listed.into_iter().skip(nth.unwrap_or(0)).take(nth.map_or(usize::MAX, |_| 1));
            Ok(wanted
                .map(|(document, node, properties)| Listed {
                    handle: page.ref_to(&document, node),
                    properties,
                })
                .collect())
        })
    }
}
