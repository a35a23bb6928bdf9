//! Reading rows: those of one page, with any that a grid has yet to draw.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::error::Result;
use crate::model::memory::recording::Facts;
use crate::model::script::target::Target;
use crate::model::text::plural;
use crate::page::Page;
use crate::page::locate::ready::Operation;
use crate::page::locate::scopes::Scope;

/// Left for scrolling back and answering, when a sweep runs out of time.
const WINDING_UP: Duration = Duration::from_millis(1500);

/// Which rows, and what of each.
pub(crate) struct RowQuery<'a> {
    pub container: Target,
    pub fields: Option<&'a Map<String, Value>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Reading {
    pub rows: Vec<Value>,
    /// How many the page says there are, on this page of its list and on others.
    pub stated_rows: usize,
    pub missing_columns: usize,
    /// Time ran out while it was being scrolled through.
    pub is_cut: bool,
}

impl Reading {
    /// What the page has and the rows lack, in words.
    pub fn lack(&self) -> Option<String> {
        let (rows, columns) = (self.stated_rows.saturating_sub(self.rows.len()), self.missing_columns);
        let counts = [(rows, "row"), (columns, "column")].into_iter().filter(|(count, _)| *count > 0);
        let counts = counts.map(|(count, noun)| plural(count, noun)).collect::<Vec<_>>().join(" and ");
        match (counts.is_empty(), self.is_cut) {
            (true, false) => None,
            (true, true) => Some("time ran out before the last row: raise timeoutMs".to_owned()),
            (false, true) => Some(format!("time ran out with {counts} to go: raise timeoutMs")),
            (false, false) => Some(format!("the page has {counts} more that it does not draw: try allPages")),
        }
    }
}

impl RowQuery<'_> {
    pub(in crate::page) fn request(&self, target: Value) -> Value {
        json!({"target": target, "fields": self.fields})
    }
}

impl Page {
    /// The target for all the rows that the caller means: with none the page's main ones, and with a ref to a row all
    /// of its kind. It is absent if the page has no table or list.
    pub fn rows_meant(&mut self, container: Option<&Target>, by_column: bool) -> Result<Option<Target>> {
        #[derive(Deserialize)]
        struct Found {
            target: Option<Target>,
            #[serde(default)]
            score: f64,
        }

        match container {
            Some(row @ Target::Ref(_)) => {
                let request = json!({"byColumn": by_column});
                let operation =
                    Operation { name: "kindOfRow", request, tool: Some("extract"), undone: "read" };
                let (_, Found { target, .. }) = self.inspect(row, &operation)?;
                // A replay has to find the kind, and this row may be gone by then.
                if let Some((kind, touch)) = target.clone().zip(self.trace.touches.last_mut()) {
                    let setting = std::mem::take(&mut touch.facts.setting);
                    touch.facts = Facts { targets: vec![kind], exact: true, setting, ..Facts::default() };
                }
                Ok(target.or_else(|| Some(row.clone())))
            }
            Some(target) => Ok(Some(target.clone())),
            None => self.reading(|page| {
                let scopes = page.documents()?.into_iter().map(|document| (document, Value::Null)).collect();
                let found = page.ask_each::<Option<Found>>(scopes, "mainRows", &|request| request)?;
                let shown = found.into_iter().filter_map(|((document, _), found)| {
                    let frame = page.frame_facts(&document).ok().filter(|frame| frame.shown)?;
                    found.map(|it| (it.score, it.target.map(|target| target.inside(frame.target.as_ref()))))
                });
                Ok(shown.max_by(|(a, _), (b, _)| a.total_cmp(b)).and_then(|(_, target)| target))
            }),
        }
    }

    /// A row for each match. None is an answer too, so this does not wait for one.
    pub fn extract(&mut self, query: &RowQuery) -> Result<Reading> {
        self.reading(|page| {
            let mut all = Reading::default();
            for ((document, target), Drawn { mut parts, virtual_parts, .. }) in page.drawn(query)? {
                for place in virtual_parts {
                    let mut request = query.request(target.clone());
                    let time = page.deadline().remaining().saturating_sub(WINDING_UP);
                    (request["view"], request["ms"]) = (place.into(), (time.as_millis() as u64).into());
                    let swept = document.call("sweep", request, page.deadline())?;
                    parts.get_mut(place).into_iter().zip([swept]).for_each(|(part, swept)| *part = swept);
                }
                for part in parts {
                    all.rows.extend(part.rows);
                    all.stated_rows += part.stated_rows;
                    all.missing_columns = all.missing_columns.max(part.missing_columns);
                    all.is_cut |= part.is_cut;
                }
            }
            Ok(all)
        })
    }

    /// What each document draws of the rows, of those whose matches are the best.
    pub(in crate::page) fn drawn(&mut self, query: &RowQuery) -> Result<Vec<(Scope, Drawn)>> {
        let scopes = self.scopes(&query.container)?;
        let mut found = self.ask_each::<Drawn>(scopes, "extract", &|target| query.request(target))?;
        let best = found.iter().map(|(_, drawn)| drawn.rank | 1).max();
        found.retain(|(_, drawn)| Some(drawn.rank | 1) == best);
        Ok(found)
    }
}

#[derive(Deserialize)]
pub(in crate::page) struct Drawn {
    rank: i32,
    /// One for each table, or one for all the matches.
    pub parts: Vec<Reading>,
    /// The places of the parts that have to be scrolled through.
    #[serde(rename = "virtual")]
    virtual_parts: Vec<usize>,
}
