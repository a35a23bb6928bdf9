//! What is remembered of a site: a record for each path pattern, and its quirks.

use std::cmp::Reverse;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::is_default;
use crate::model::script::step::Step;
use crate::model::script::target::Target;
use crate::model::text::{json_line, quote};
use crate::model::to_json;

const MOST_USED: usize = 40;
const MOST_EDGES: usize = 20;

/// An origin and a path pattern, such as `/users/:id`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub origin: String,
    pub pattern: String,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.origin, self.pattern)
    }
}

/// Where a control stands in its page.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Bearings {
    /// The text of the row of data that holds it.
    pub row: Option<String>,
    /// Controls of its kind are often named after data.
    pub may_bear_data: bool,
}

/// What tells whether a used element's name is data. It is never stored.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Setting {
    #[serde(flatten)]
    pub bearings: Bearings,
    /// The page's title, its first headings and its fields' values.
    pub subject: String,
    /// The page's address at the time. Absent in a frame.
    pub url: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Record {
    /// The page's own fields, buttons and links, a line each.
    pub digest: String,
    /// Targets that worked, the most used first.
    pub inventory: Vec<Used>,
    /// Where actions have led from here, the most used first.
    pub edges: Vec<Edge>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Used")]
pub(crate) struct Used {
    pub tool: String,
    pub target: Target,
    /// Each row has one, so the target needs a `within`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub in_row: bool,
    pub uses: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Edge")]
pub(crate) struct Edge {
    /// A path pattern, after its origin if that is another.
    pub to: String,
    pub tool: String,
    /// Absent if the element was named after data, as a link in a row is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<Target>,
    /// The action changed something on the site.
    #[serde(default, skip_serializing_if = "is_default")]
    pub writes: bool,
    pub uses: u32,
}

/// Something odd about a site, and the steps that deal with it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Quirk")]
pub(crate) struct Quirk {
    pub name: String,
    pub description: String,
    /// Absent if it holds for the whole site.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
    /// The steps run only if this is on show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<Target>,
    pub steps: Vec<Step>,
}

impl Quirk {
    pub fn holds_at(&self, pattern: &str) -> bool {
        self.pattern.as_ref().is_none_or(|own| own == pattern)
    }
}

impl Record {
    /// Takes in what has been learnt since, and keeps to the caps.
    pub fn absorb(&mut self, news: &Self) {
        if !news.digest.is_empty() {
            self.digest.clone_from(&news.digest);
        }
        tally(&mut self.inventory, &news.inventory, MOST_USED);
        tally(&mut self.edges, &news.edges, MOST_EDGES);
    }
}

trait Counted: Clone {
    fn is_same(&self, other: &Self) -> bool;
    fn uses(&mut self) -> &mut u32;
}

impl Counted for Used {
    fn is_same(&self, other: &Self) -> bool {
        (&self.tool, &self.target) == (&other.tool, &other.target)
    }

    fn uses(&mut self) -> &mut u32 {
        &mut self.uses
    }
}

impl Counted for Edge {
    fn is_same(&self, other: &Self) -> bool {
        (&self.to, &self.tool, &self.via, self.writes) == (&other.to, &other.tool, &other.via, other.writes)
    }

    fn uses(&mut self) -> &mut u32 {
        &mut self.uses
    }
}

/// A newcomer to a full list takes the place of the least used, so that a redesign is learnt.
fn tally<T: Counted>(list: &mut Vec<T>, news: &[T], most: usize) {
    for mut new in news.iter().cloned() {
        match list.iter_mut().find(|known| known.is_same(&new)) {
            Some(known) => *known.uses() = known.uses().saturating_add(*new.uses()),
            None => {
                list.truncate(most - 1);
                list.insert(0, new);
            }
        }
    }
    let mut counted: Vec<(u32, T)> = list.drain(..).map(|mut item| (*item.uses(), item)).collect();
    counted.sort_by_key(|(uses, _)| Reverse(*uses));
    list.extend(counted.into_iter().map(|(_, item)| item));
}

impl fmt::Display for Used {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = if self.in_row { " in a row" } else { "" };
        write!(f, "{} {}{place}", self.tool, json_line(&to_json(&self.target)))
    }
}

impl fmt::Display for Edge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.via {
            Some(via) => write!(f, "{via}")?,
            None => f.write_str(&self.tool)?,
        }
        write!(f, "{} -> {}", if self.writes { " (writes)" } else { "" }, self.to)
    }
}

impl fmt::Display for Quirk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let handling = if self.steps.is_empty() { "" } else { " (handled for you)" };
        write!(f, "quirk {}{handling}: {}", self.name, quote(&self.description, 200))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_inventory_keeps_the_most_used_and_takes_in_the_new() {
        let used = |css: &str, uses| Record {
            inventory: vec![Used { tool: "click".into(), target: Target::css(css), in_row: false, uses }],
            ..Record::default()
        };
        let mut record = used("#save", 2);
        (0..100).for_each(|n| record.absorb(&used(&format!("#b{n}"), 1)));
        record.absorb(&used("#save", 1));
        assert_eq!(record.inventory.len(), MOST_USED);
        assert_eq!(record.inventory[..2], [used("#save", 3).inventory, used("#b99", 1).inventory].concat());
    }
}
