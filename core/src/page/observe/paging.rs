//! Reading the rows of page after page, until there is evidence that they have ended.

use std::collections::HashSet;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::rows::{Reading, RowQuery};
use crate::error::{Code, Result};
use crate::model::script::target::Target;
use crate::model::to_json;
use crate::page::world::Document;
use crate::page::{Click, Page};
use crate::tab::next_serial;

/// How long a page that shows no sign of work has to bring more rows: after a press, and after a scroll.
const AFTER_PRESS: Duration = Duration::from_secs(5);
const AFTER_SCROLL: Duration = Duration::from_millis(1200);
/// No further page is begun with less time than this.
const LEAST_TIME: Duration = Duration::from_secs(2);

pub(crate) struct Paging<'a> {
    /// The control that leads on, if the caller knows it.
    pub next: Option<&'a Target>,
    pub most_rows: usize,
    pub most_pages: usize,
}

pub(crate) struct Pages {
    pub rows: Vec<Value>,
    pub count: usize,
    /// Why there may be more.
    pub lack: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WayOn {
    way: Way,
    node: Option<u32>,
    /// Where a numbered pager stands, or 0.
    page: usize,
    /// How many rows the pager says there are, or 0.
    total: usize,
    has_later_pages: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Way {
    Press,
    Scroll,
    End,
}

impl Page {
    pub fn extract_pages(&mut self, query: &RowQuery, paging: &Paging) -> Result<Pages> {
        let mut pages = Pages { rows: Vec::new(), count: 0, lack: None };
        pages.lack = match self.read_on(query, paging, &mut pages) {
            // What has been read is worth more than the error.
            Err(error)
                if pages.count > 0
                    && matches!(error.code(), Code::Timeout | Code::NotFound | Code::Covered) =>
            {
                Some(format!("page {} could not be reached: {error}", pages.count + 1))
            }
            lack => lack?,
        };
        pages.rows.truncate(paging.most_rows);
        Ok(pages)
    }

    /// Gives the reason that there may be more rows, if there is one.
    fn read_on(&mut self, query: &RowQuery, paging: &Paging, pages: &mut Pages) -> Result<Option<String>> {
        let (mut previous, mut seen, mut stated, mut began_at) = (Vec::new(), HashSet::new(), 0, None);
        let mut came_by = Way::Press;
        loop {
            let reading = self.extract(query)?;
            let (Reading { rows, stated_rows, .. }, is_cut) = (&reading, reading.is_cut);
            if !seen.insert(to_json(rows).to_string()) {
                // What a scroll added was no row, but a word that the feed has ended.
                return Ok((came_by == Way::Press).then(|| "its pages lead round in a circle".to_owned()));
            }
            pages.rows.extend_from_slice(&rows[overlap(&previous, rows, came_by)..]);
            pages.count += 1;
            if is_cut || pages.rows.len() > paging.most_rows {
                return Ok(reading
                    .lack()
                    .filter(|_| is_cut)
                    .or(Some("there are more than maxRows".to_owned())));
            }
            let Some((document, way_on)) = self.way_on(query, paging)? else {
                return Ok((pages.count > 1).then(|| format!("page {} has no rows", pages.count)));
            };
            stated = stated.max(way_on.total).max(*stated_rows);
            let first_page = *began_at.get_or_insert(way_on.page);
            let is_last = match way_on.way {
                Way::End => true,
                _ if pages.count >= paging.most_pages || pages.rows.len() == paging.most_rows => {
                    return Ok(Some("it stopped at maxPages or maxRows".to_owned()));
                }
                _ if self.deadline().remaining() < LEAST_TIME => {
                    return Ok(Some("time ran out: raise timeoutMs".to_owned()));
                }
                way => {
                    let first_request = next_serial();
                    let has_more = self.go_on(query, &document, &way_on)?;
                    match self.failure_since(first_request).filter(|_| !has_more) {
                        Some(failure) => return Ok(Some(format!("asking for more gave {failure}"))),
                        None if has_more => false,
                        None if way == Way::Press => {
                            return Ok(Some("the control for more rows brought none".to_owned()));
                        }
                        None if self.is_at_work(false) => {
                            return Ok(Some("the page was still loading".to_owned()));
                        }
                        None if way_on.has_later_pages => {
                            return Ok(Some(
                                "it has later pages, and no known way to them: give next".to_owned(),
                            ));
                        }
                        None => true,
                    }
                }
            };
            if is_last {
                let all = pages.rows.len();
                let is_short = (all < stated).then(|| format!("the page says that there are {stated}"));
                return Ok(is_short.or((first_page > 1).then(|| format!("it began at page {first_page}"))));
            }
            (previous, came_by) = (reading.rows, way_on.way);
        }
    }

    fn way_on(&mut self, query: &RowQuery, paging: &Paging) -> Result<Option<(Document, WayOn)>> {
        self.reading(|page| {
            let ask = |target| {
                let mut request = query.request(target);
                request["next"] = to_json(paging.next.and_then(Target::query));
                request
            };
            let found = page.ask_each::<Option<WayOn>>(page.scopes(&query.container)?, "wayOn", &ask)?;
            Ok(found.into_iter().find_map(|((document, _), way_on)| Some((document, way_on?))))
        })
    }

    /// Says whether other rows came of it.
    fn go_on(&mut self, query: &RowQuery, document: &Document, way_on: &WayOn) -> Result<bool> {
        let Some(node) = way_on.node.filter(|_| way_on.way == Way::Press) else {
            self.begin();
            document.run("begin", self.deadline())?;
            self.note_input();
            let before = self.extent(query, true)?;
            let _ = document.run("painted", self.deadline());
            self.settle(Some(document))?;
            return self.await_other(&before, AFTER_SCROLL, |page| page.extent(query, false));
        };
        let drawn = |page: &mut Self| {
            let found = page.reading(|page| page.drawn(query))?;
            Ok(Vec::from_iter(found.into_iter().flat_map(|(_, it)| it.parts).flat_map(|it| it.rows)))
        };
        let before = drawn(self)?;
        self.click_for(None, &Target::Ref(self.ref_to(document, node)), &Click::default())?;
        self.await_other(&before, AFTER_PRESS, drawn)
    }

    /// Waits until `look` gives something else, for `patience` after the page was last seen at work.
    fn await_other(
        &mut self,
        before: &[Value],
        patience: Duration,
        look: impl Fn(&mut Self) -> Result<Vec<Value>>,
    ) -> Result<bool> {
        let mut until = self.deadline().within(patience);
        loop {
            let now = look(self)?;
            // While it loads, a list may be empty or hold a placeholder.
            let is_other = now != before && !now.is_empty();
            let is_at_work = self.is_at_work(!is_other || now.len() < before.len());
            if is_at_work
                && self.deadline().remaining() > LEAST_TIME
                && (!is_other || self.has_open_request())
            {
                until = until.max(self.deadline().within(AFTER_SCROLL));
            }
            if (is_other && !is_at_work) || until.passed() {
                return Ok(is_other);
            }
            self.pause(until)?;
        }
    }

    /// How far the rows reach. With `scrolls`, it goes to their end.
    fn extent(&mut self, query: &RowQuery, scrolls: bool) -> Result<Vec<Value>> {
        let ask = |target| json!({"target": target, "fields": query.fields, "scrolls": scrolls});
        self.reading(|page| {
            let extents = page.ask_each::<Value>(page.scopes(&query.container)?, "extentOfRows", &ask)?;
            Ok(extents.into_iter().map(|(_, extent)| extent).collect())
        })
    }

    fn has_open_request(&self) -> bool {
        let state = self.tab.state();
        state.traffic.since(self.first_request).any(|it| it.is_awaited() && it.quiet_from().is_none())
    }

    /// A timer may be for anything, so it counts only while the rows look as if they have yet to come.
    fn is_at_work(&self, minds_timers: bool) -> bool {
        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Signs {
            is_loading: bool,
            has_timer: bool,
        }

        let ask = |document: Document| document.call("signsOfWork", Value::Null, self.grace());
        let signs: Signs = self.tab.main_document(self.grace()).and_then(ask).unwrap_or_default();
        self.has_open_request() || signs.is_loading || (signs.has_timer && minds_timers)
    }

    /// A request for data that the site failed, of those since the serial.
    fn failure_since(&self, serial: u64) -> Option<String> {
        let state = self.tab.state();
        let asked = state.traffic.since(serial).filter(|it| it.is_data() && !it.unprompted);
        asked
            .map(|it| it.line())
            .find(|line| line.stopped || line.status >= Some(400))
            .map(|line| line.to_string())
    }
}

/// How many of the first rows are the last of those before. "Load more" and a feed leave earlier rows in place.
fn overlap(previous: &[Value], rows: &[Value], came_by: Way) -> usize {
    let shortest = if came_by == Way::Scroll { 1 } else { previous.len() };
    (shortest..=previous.len().min(rows.len())).rev().find(|n| previous.ends_with(&rows[..*n])).unwrap_or(0)
}
