//! One sign-in for both engines. While a session has a browser, that holds it, and each plan borrows it for its run.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::json;

use super::http::{Client, Jar};
use crate::deadline::Deadline;
use crate::error::Result;
use crate::model::parse::parse;
use crate::model::script::step::Step;
use crate::model::script::traits::Action;
use crate::model::to_json;
use crate::page::storage::{Cookie, Item};
use crate::page::{Page, StepOptions};
use crate::steps::{Mode, Watcher, Workspace};

const TIME: Duration = Duration::from_secs(30);

/// What a session's plans have come to.
#[derive(Default)]
pub(super) struct Visit {
    pub client: Client,
    /// By origin: what they know of its local storage.
    pub storage: BTreeMap<String, BTreeMap<String, String>>,
    /// The page that the last run ended on, until a browser has opened it or gone elsewhere.
    pub page: Option<String>,
    /// The cookies as the browser lent them.
    borrowed: Vec<Cookie>,
    /// A sign-in has put something in `storage`.
    pub has_stored: bool,
}

fn in_page<T>(workspace: &Workspace, deadline: Deadline, work: impl FnOnce(&Page) -> Result<T>) -> Result<T> {
    let page = Page::open(&workspace.tabs, None, StepOptions::new(deadline.within(TIME), TIME))?;
    let done = work(&page);
    page.finish();
    done
}

/// Whether there is a browser whose cookies count. A profile's do even before it has started.
fn has_browser(workspace: &Workspace) -> bool {
    let browser = &workspace.tabs.settings.browser;
    workspace.tabs.held_context().is_some_and(|it| !it.is_lost())
        || browser.profile.is_some()
        || browser.is_attached()
}

impl Visit {
    /// With `storage_of`, that origin's local storage is needed too.
    pub fn borrow(workspace: &mut Workspace, storage_of: Option<&str>, deadline: Deadline) -> Result<Self> {
        if has_browser(workspace) {
            hand_to_browser(workspace, deadline)?;
            let cookies = in_page(workspace, deadline, Page::cookies)?;
            let items = storage_of.map(|origin| {
                in_page(workspace, deadline, |page| page.storage_at(origin)).map(|it| (origin, it))
            });
            let visit = workspace.state::<Self>();
            for (origin, items) in items.transpose()?.into_iter() {
                visit
                    .storage
                    .insert(origin.to_owned(), items.into_iter().map(|it| (it.name, it.value)).collect());
            }
            visit.client.jar = Jar::of_browser(&cookies);
            visit.borrowed = visit.client.jar.for_browser();
        }
        Ok(std::mem::take(workspace.state()))
    }

    pub fn give_back(self, workspace: &mut Workspace, deadline: Deadline) -> Result<()> {
        *workspace.state() = self;
        if has_browser(workspace) { hand_to_browser(workspace, deadline.despite_cancel()) } else { Ok(()) }
    }
}

/// Gives the browser whatever the plans have been given since they last had anything from it. That may start it.
pub(crate) fn hand_to_browser(workspace: &mut Workspace, deadline: Deadline) -> Result<()> {
    let visit = workspace.state::<Visit>();
    let (now, before) = (visit.client.jar.for_browser(), &visit.borrowed);
    let is_same = |a: &Cookie, b: &Cookie| (&a.name, &a.domain, &a.path) == (&b.name, &b.domain, &b.path);
    let changed =
        Vec::from_iter(now.iter().filter(|it| !before.iter().any(|old| to_json(old) == to_json(it))));
    let gone = Vec::from_iter(before.iter().filter(|old| !now.iter().any(|it| is_same(old, it))).cloned());
    let origins = visit.storage.iter().filter(|_| visit.has_stored).map(|(origin, items)| {
        let items = items.iter().map(|(name, value)| Item { name: name.clone(), value: value.clone() });
        json!({"origin": origin, "localStorage": Vec::from_iter(items)})
    });
    let state = json!({"cookies": changed, "origins": Vec::from_iter(origins)});
    if !changed.is_empty() || !gone.is_empty() || visit.has_stored {
        in_page(workspace, deadline, |page| {
            page.load_state(&mut parse(&state)?)?;
            page.delete_cookies(|cookie| gone.iter().any(|old| is_same(old, cookie)))
        })?;
    }
    let visit = workspace.state::<Visit>();
    (visit.client.jar, visit.storage, visit.borrowed, visit.has_stored) = Default::default();
    Ok(())
}

/// Has the first step after a plan's run find the browser signed in, and on the page where that run ended.
pub(super) struct PageOpener;

impl Watcher for PageOpener {
    fn before(&self, workspace: &mut Workspace, step: &Step, limit: Deadline, _: Mode) -> Vec<String> {
        let traits = workspace.catalogue.traits(step);
        // The steps that these run come here too.
        if traits.action.runs_steps() {
            return Vec::new();
        }
        let page = workspace.state::<Visit>().page.take_if(|_| traits.action != Action::Tabs);
        let opened =
            hand_to_browser(workspace, limit).and_then(|()| match page.filter(|_| !traits.needs_no_tab()) {
                Some(url) => workspace
                    .step(
                        "navigate",
                        json!({"url": crate::model::text::template::escape(&url)}),
                        limit,
                        Mode::ASIDE,
                    )
                    .map(drop),
                None => Ok(()),
            });
        Vec::from_iter(
            opened.err().map(|error| format!("the page where the flow ended was not opened: {error}")),
        )
    }
}
