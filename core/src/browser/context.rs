//! One session's part of a browser: its own cookies and storage, unless the browser holds the user's.

use std::sync::{Arc, Weak};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::downloads::STOPPING;
use super::{Browser, Downloads, Owner};
use crate::cdp::Pending;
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
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Created {
            browser_context_id: String,
        }

        let mut id = None;
        if browser.temporary {
            let params = json!({"disposeOnDetach": true});
            let created: Created = browser.root.call("Target.createBrowserContext", params, deadline)?;
            browser.targets.claim(&created.browser_context_id, owner.clone());
            id = Some(created.browser_context_id);
        }
        let downloads = browser.targets.track_downloads(&browser.root, id.clone(), owner.clone());
        Ok(Self { browser, id, owner, downloads })
    }

    pub fn is_headless(&self) -> bool {
        self.browser.is_headless
    }

    pub fn product(&self) -> &str {
        &self.browser.product
    }

    /// Whether others' tabs, or the user's, may be in it too.
    pub fn is_shared(&self) -> bool {
        self.id.is_none()
    }

    pub fn is_lost(&self) -> bool {
        self.browser.connection.is_closed()
    }

    /// Sends a browser-wide command, scoped to this context.
    pub fn send(&self, method: &str, mut params: Value) -> Pending {
        if let Some(id) = &self.id {
            params["browserContextId"] = id.as_str().into();
        }
        self.browser.root.send(method, params)
    }

    /// Opens a blank tab, which the owner adopts, and gives its id.
    pub fn open_tab(&self, deadline: Deadline) -> Result<String> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Created {
            target_id: String,
        }

        let create = || {
            let created = self.send("Target.createTarget", json!({"url": "about:blank"})).wait(deadline);
            created.map(|Created { target_id }| target_id)
        };
        Ok(match self.id {
            Some(_) => create(),
            None => self.browser.targets.claim_new(&self.browser.root, self.owner.clone(), create),
        }?)
    }

    pub fn close_tab(&self, target_id: &str) -> Pending {
        self.browser.root.send("Target.closeTarget", json!({"targetId": target_id}))
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let had_downloads = self.downloads.stop();
        let disposed = self.id.is_some().then(|| self.send("Target.disposeBrowserContext", json!({})));
        if let Some(disposed) = disposed.filter(|_| had_downloads) {
            let _ = disposed.wait::<IgnoredAny>(Deadline::after(STOPPING).despite_cancel());
        }
        self.downloads.remove_staging();
    }
}
