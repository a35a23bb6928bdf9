//! Reading the rows of page after page, until there is evidence that they have ended.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::Value;

use super::rows::RowQuery;
use crate::error::{Code, Result};
use crate::model::script::target::Target;
use crate::model::to_json;
use crate::page::calls::{
    Begin, ExtentOfRows, FindNextPage, GetSignsOfWork, Locator, NextPage, Reading, WayOn,
};
use crate::page::world::Document;
use crate::page::{Click, Page};
use crate::tab::Limit;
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
    /// The buttons of banners that any page may bring.
    pub banners: &'a [Target],
}

pub(crate) struct Pages {
    pub rows: Vec<Value>,
    pub count: usize,
    /// Why there may be more.
    pub lack: Option<String>,
}

/// What came of asking for more rows.
enum Turn {
    Turned,
    /// A scroll brought none, and nothing says that there are more.
    Ended,
    /// There may be more, for this reason.
    Stopped(String),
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
        let mut came_by = WayOn::Press;
        loop {
            let reading = self.extract(query)?;
            let (Reading { rows, stated_rows, .. }, is_cut) = (&reading, reading.is_cut);
            if !seen.insert(to_json(rows).to_string()) {
                // What a scroll added was no row, but a word that the feed has ended.
                return Ok((came_by == WayOn::Press).then(|| "its pages lead round in a circle".to_owned()));
            }
            pages.rows.extend_from_slice(&rows[overlap(&previous, rows, came_by)..]);
            pages.count += 1;
            if is_cut || pages.rows.len() > paging.most_rows {
                return Ok(reading
                    .lack()
                    .filter(|_| is_cut)
                    .or(Some("there are more than maxRows".to_owned())));
            }
            let Some((document, next_page)) = self.next_page(query, paging)? else {
                return Ok((pages.count > 1).then(|| format!("page {} has no rows", pages.count)));
            };
            stated = stated.max(next_page.total).max(*stated_rows);
            let first_page = *began_at.get_or_insert(next_page.page);
            if next_page.way != WayOn::End {
                match self.turn_page(query, paging, pages, &document, &next_page)? {
                    Turn::Turned => {
                        (previous, came_by) = (reading.rows, next_page.way);
                        continue;
                    }
                    Turn::Stopped(why) => return Ok(Some(why)),
                    Turn::Ended => {}
                }
            }
            let is_short =
                (pages.rows.len() < stated).then(|| format!("the page says that there are {stated}"));
            return Ok(is_short.or((first_page > 1).then(|| format!("it began at page {first_page}"))));
        }
    }

    fn turn_page(
        &mut self,
        query: &RowQuery,
        paging: &Paging,
        pages: &Pages,
        document: &Document,
        next_page: &NextPage,
    ) -> Result<Turn> {
        let stopped = |why: &str| Ok(Turn::Stopped(why.to_owned()));
        if pages.count >= paging.most_pages || pages.rows.len() == paging.most_rows {
            return stopped("it stopped at maxPages or maxRows");
        }
        if self.deadline().remaining() < LEAST_TIME {
            return stopped("time ran out: raise timeoutMs");
        }
        self.dismiss(paging.banners)?;
        let first_request = next_serial();
        if self.go_on(query, document, next_page)? {
            return Ok(Turn::Turned);
        }
        match self.failure_since(first_request) {
            Some(failure) => stopped(&format!("asking for more gave {failure}")),
            None if next_page.way == WayOn::Press => stopped("the control for more rows brought none"),
            None if self.is_at_work(false) => stopped("the page was still loading"),
            None if next_page.has_later_pages => {
                stopped("it has later pages, and no known way to them: give next")
            }
            None => Ok(Turn::Ended),
        }
    }

    /// Clicks those that are on show, with writes blocked.
    fn dismiss(&mut self, buttons: &[Target]) -> Result<()> {
        for button in buttons {
            if self.census(button)?.visible > 0 {
                let (tabs, is_free) = (self.tabs.clone(), !self.tabs.forbids_writes());
                if is_free {
                    tabs.limit_writes(Some(Limit::default()), false, self.deadline());
                }
                let clicked = self.click_for(None, button, &Click::default());
                if is_free {
                    tabs.limit_writes(None, false, self.deadline());
                }
                clicked?;
            }
        }
        Ok(())
    }

    fn next_page(&mut self, query: &RowQuery, paging: &Paging) -> Result<Option<(Document, NextPage)>> {
        let next = paging.next.and_then(Target::query);
        let ask = |target| FindNextPage { rows: query.request(target), next: next.map(Locator::from) };
        let found = self.reading(|page| page.ask_each(page.scopes(&query.container)?, ask))?;
        Ok(found.into_iter().find_map(|((document, _), next_page)| Some((document, next_page?))))
    }

    /// Says whether other rows came of it.
    fn go_on(&mut self, query: &RowQuery, document: &Document, next_page: &NextPage) -> Result<bool> {
        let Some(node) = next_page.node.filter(|_| next_page.way == WayOn::Press) else {
            self.begin();
            document.call(Begin {}, self.deadline())?;
            self.note_input();
            let before = self.extent(query, true)?;
            self.settle_scroll(document)?;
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
    fn await_other<T: PartialEq>(
        &mut self,
        before: &[T],
        patience: Duration,
        look: impl Fn(&mut Self) -> Result<Vec<T>>,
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
    fn extent(&mut self, query: &RowQuery, scrolls: bool) -> Result<Vec<u64>> {
        let ask = |target| ExtentOfRows { rows: query.request(target), scrolls };
        let extents = self.reading(|page| page.ask_each(page.scopes(&query.container)?, ask))?;
        Ok(extents.into_iter().map(|(_, extent)| extent).collect())
    }

    fn has_open_request(&self) -> bool {
        let state = self.tab.state();
        state.traffic.since(self.first_request).any(|it| it.is_awaited() && it.quiet_from().is_none())
    }

    /// A timer may be for anything, so it counts only while the rows look as if they have yet to come.
    fn is_at_work(&self, minds_timers: bool) -> bool {
        let until = self.grace().max(self.deadline().within(self.options.patience));
        let signs =
            self.tab.main_document(until).and_then(|document| document.call(GetSignsOfWork {}, until));
        // A page that cannot say, as while it is being replaced, has not finished.
        self.has_open_request() || signs.map_or(true, |it| it.is_loading || (it.has_timer && minds_timers))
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
fn overlap(previous: &[Value], rows: &[Value], came_by: WayOn) -> usize {
    let shortest = if came_by == WayOn::Scroll { 1 } else { previous.len() };
    (shortest..=previous.len().min(rows.len())).rev().find(|n| previous.ends_with(&rows[..*n])).unwrap_or(0)
}
