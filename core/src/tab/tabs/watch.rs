//! Pictures of a session's tabs as they change, for a person to watch from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Serialize;

use crate::deadline::Deadline;
use crate::model::changes::Dialog;
use crate::tab::screencast::{Filming, Still};
use crate::tab::{TabInfo, Tabs};

/// How many people are watching a session.
#[derive(Default)]
pub(crate) struct Audience(AtomicUsize);

impl Audience {
    pub fn is_present(&self) -> bool {
        self.0.load(Ordering::SeqCst) > 0
    }
}

/// All that a person is shown besides the picture.
#[derive(Clone, PartialEq, Serialize)]
pub(crate) struct Scene {
    tabs: Vec<TabInfo>,
    /// The id of the tab that the pictures are of.
    shown: Option<String>,
    dialog: Option<Dialog>,
    /// While `wait_for_human` is on: its reason, which may be empty.
    request: Option<String>,
}

pub(crate) enum Update {
    Scene(Scene),
    Still(Arc<Still>),
}

/// One person's view. It follows the current tab, and a popup for as long as that is open.
pub(crate) struct Watch {
    tabs: Arc<Tabs>,
    filming: Option<Filming>,
    scene: Option<Scene>,
    still: Option<Arc<Still>>,
}

impl Watch {
    /// Starts at the tab with this id, or else at the current one.
    pub fn start(tabs: &Arc<Tabs>, tab: Option<&str>) -> Self {
        tabs.audience.0.fetch_add(1, Ordering::SeqCst);
        let filming = tab.and_then(|id| tabs.named(id).ok()).map(Filming::start);
        Self { tabs: tabs.clone(), filming, scene: None, still: None }
    }

    /// What has changed, or nothing by the deadline. [`Tabs::wake`] has `is_over` looked at again.
    pub fn next(&mut self, deadline: Deadline, is_over: impl Fn() -> bool) -> Option<Update> {
        let tabs = self.tabs.clone();
        tabs.signal
            .wait_for(deadline, || if is_over() { Some(None) } else { self.look().map(Some) })
            .flatten()
    }

    fn look(&mut self) -> Option<Update> {
        let mut tabs = self.tabs.list();
        // A tab that is still starting up may not take the command to film it.
        tabs.retain(|tab| self.tabs.named(&tab.id).is_ok_and(|tab| tab.state().is_ready));
        let wanted = self.choose(&tabs).and_then(|id| self.tabs.named(id).ok());
        if wanted.as_ref().map(|tab| &tab.id) != self.filming.as_ref().map(|filming| &filming.0.id) {
            self.filming = wanted.map(Filming::start);
        }
        let tab = self.filming.as_ref().map(|filming| &filming.0);
        let wait = self.tabs.handover.current(Deadline::after(std::time::Duration::ZERO));
        let scene = Scene {
            tabs,
            shown: tab.map(|tab| tab.id.clone()),
            dialog: tab.and_then(|tab| tab.state().open_dialog.clone()),
            request: wait.map(|wait| wait.reason().unwrap_or_default().to_owned()),
        };
        if self.scene.as_ref() != Some(&scene) {
            return Some(Update::Scene(self.scene.insert(scene).clone()));
        }
        let latest = tab?.state().screencast.latest.clone()?;
        let is_new = !self.still.as_ref().is_some_and(|seen| Arc::ptr_eq(seen, &latest));
        is_new.then(|| Update::Still(self.still.insert(latest).clone()))
    }

    /// A tab that has just opened, or just become current, or else the one that is shown already.
    fn choose<'a>(&self, tabs: &'a [TabInfo]) -> Option<&'a str> {
        let is_news = |tab: &&TabInfo| {
            let Some(scene) = &self.scene else { return false };
            let before = scene.tabs.iter().find(|old| old.id == tab.id);
            before.is_none_or(|before| tab.current && !before.current)
        };
        let shown = self.filming.as_ref().and_then(|filming| tabs.iter().find(|tab| tab.id == filming.0.id));
        let chosen = tabs.iter().rfind(is_news).or(shown).or(tabs.iter().find(|tab| tab.current));
        chosen.map(|tab| tab.id.as_str())
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.tabs.audience.0.fetch_sub(1, Ordering::SeqCst);
    }
}
