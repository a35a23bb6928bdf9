//! One session's part of a browser: its own cookies and storage, unless the browser holds the user's.

use std::sync::{Arc, Weak};

use super::downloads::STOPPING;
use super::{Browser, Downloads, Owner, relay};
use crate::cdp::protocol::browser::InContext;
use crate::cdp::protocol::target::{
    CloseTarget, CreateBrowserContext, CreateTarget, DisposeBrowserContext, SetAutoAttach,
};
use crate::cdp::{Command, Pending};
use crate::deadline::Deadline;
use crate::error::Result;

pub(crate) struct Context {
    browser: Arc<Browser>,
    /// Absent for the browser's default context.
    id: Option<String>,
    owner: Weak<dyn Owner>,
    pub downloads: Arc<Downloads>,
}

impl Context {
    pub fn new(browser: Arc<Browser>, owner: Weak<dyn Owner>, deadline: Deadline) -> Result<Self> {
        let mut id = None;
        if browser.temporary {
            let created = browser.root.call(CreateBrowserContext { dispose_on_detach: true }, deadline)?;
            browser.targets.claim(&created.browser_context_id, owner.clone());
            id = Some(created.browser_context_id);
        }
        let downloads = Downloads::new(&browser, id.clone(), owner.clone());
        if browser.is_relayed {
            browser.targets.claim(relay::GROUP, owner.clone());
            // A tab that the person has set aside for the next session comes before the answer.
            browser.root.call(SetAutoAttach::paused(&["page"]), deadline)?;
        }
        Ok(Self { browser, id, owner, downloads })
    }

    pub fn is_headless(&self) -> bool {
        self.browser.is_headless
    }

    pub fn product(&self) -> &str {
        &self.browser.product
    }

    /// Of a browser that we started.
    pub fn executable(&self) -> Option<&std::path::Path> {
        self.browser.process.as_ref().map(|process| &*process.executable)
    }

    /// Whether the browser may not see the host's files.
    pub fn may_be_elsewhere(&self) -> bool {
        !self.browser.is_relayed && (self.browser.process.is_none() || self.browser.confinement().is_some())
    }

    /// Whether others' tabs, or the user's, may be in it too.
    pub fn is_shared(&self) -> bool {
        self.id.is_none()
    }

    pub fn is_lost(&self) -> bool {
        self.browser.connection.is_closed()
    }

    /// Sends a browser-wide command, scoped to this context.
    pub fn send<C: Command>(&self, command: C) -> Pending<C::Reply> {
        self.browser.root.send(InContext { command, browser_context_id: self.id.as_deref() })
    }

    /// Opens a blank tab, which the owner adopts, and gives its id.
    pub fn open_tab(&self, deadline: Deadline) -> Result<String> {
        let create = || self.send(CreateTarget { url: "about:blank" }).wait(deadline).map(|it| it.target_id);
        Ok(match self.id {
            Some(_) => create(),
            None => self.browser.targets.claim_new(&self.browser.root, self.owner.clone(), create),
        }?)
    }

    pub fn close_tab(&self, target_id: &str) -> Pending {
        self.browser.root.send(CloseTarget { target_id: target_id.to_owned() })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let had_downloads = self.downloads.stop();
        let disposed = self.id.is_some().then(|| self.send(DisposeBrowserContext {}));
        if let Some(disposed) = disposed.filter(|_| had_downloads) {
            let _ = disposed.wait(Deadline::after(STOPPING).despite_cancel());
        }
        self.downloads.remove_staging();
    }
}
