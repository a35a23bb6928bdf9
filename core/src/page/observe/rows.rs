//! Reading rows: those of one page, with any that a grid has yet to draw.

use std::time::Duration;

use serde_json::{Map, Value};

use crate::error::Result;
use crate::model::memory::recording::Facts;
use crate::model::script::target::Target;
use crate::model::script::traits::Action;
use crate::model::text::plural;
use crate::page::Page;
use crate::page::calls::{
    DrawnRows, Extract, KindOfRow, Locator, MainRows, Reading, RowKind, Sweep, WantedRows,
};
use crate::page::locate::ready::ElementCall;
use crate::page::locate::scopes::Scope;

/// Left for scrolling back and answering, when a sweep runs out of time.
const WINDING_UP: Duration = Duration::from_millis(1500);

/// Which rows, and what of each.
pub(crate) struct RowQuery<'a> {
    pub container: Target,
    pub fields: Option<&'a Map<String, Value>>,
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
    pub(in crate::page) fn request(&self, target: Locator) -> WantedRows {
        WantedRows { target, fields: self.fields.cloned() }
    }
}

impl Page {
    /// The target for all the rows that the caller means: with none the page's main ones, and with a ref to a row all
    /// of its kind. It is absent if the page has no table or list.
    pub fn rows_meant(&mut self, container: Option<&Target>, by_column: bool) -> Result<Option<Target>> {
        match container {
            Some(row @ Target::Ref(_)) => {
                let call = ElementCall::new(KindOfRow { by_column }, Some(Action::Read), "read");
                let (_, RowKind { target }) = self.inspect(row, &call)?;
                // A replay has to find the kind, and this row may be gone by then.
                if let Some((kind, touch)) = target.clone().zip(self.trace.touches.last_mut()) {
                    let setting = std::mem::take(&mut touch.facts.setting);
                    touch.facts = Facts { targets: vec![kind], exact: true, setting, ..Facts::default() };
                }
                Ok(target.or_else(|| Some(row.clone())))
            }
            Some(target) => Ok(Some(target.clone())),
            None => self.reading(|page| {
                let found = page.ask_documents(page.documents()?, |_| MainRows {})?;
                let shown = found.into_iter().filter_map(|(document, found)| {
                    let frame = page.frame_facts(&document).ok().filter(|frame| frame.shown)?;
                    found.map(|it| (it.score, it.target.inside(frame.target.as_ref())))
                });
                Ok(shown.max_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, target)| target))
            }),
        }
    }

    /// A row for each match. None is an answer too, so this does not wait for one.
    pub fn extract(&mut self, query: &RowQuery) -> Result<Reading> {
        self.reading(|page| {
            let mut all = Reading::default();
            for ((document, target), DrawnRows { mut parts, virtual_parts, .. }) in page.drawn(query)? {
                for place in virtual_parts {
                    let ms = page.deadline().remaining().saturating_sub(WINDING_UP).as_millis() as u64;
                    let sweep = Sweep { rows: query.request(target.clone()), part: place, ms };
                    let swept = document.call(sweep, page.deadline())?;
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
    pub(super) fn drawn(&mut self, query: &RowQuery) -> Result<Vec<(Scope, DrawnRows)>> {
        let scopes = self.scopes(&query.container)?;
        let mut found = self.ask_each(scopes, |target| Extract { rows: query.request(target) })?;
        let best = found.iter().map(|(_, drawn)| drawn.rank | 1).max();
        found.retain(|(_, drawn)| Some(drawn.rank | 1) == best);
        Ok(found)
    }
}
