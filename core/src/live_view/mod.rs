//! The live view: a page on loopback that shows a session's browser to a person, and passes their input back.
//!
//! Pictures go out as server-sent events, and input comes back in posts. Neither takes the session's turn.

mod http;
mod input;
mod routes;
mod server;

use std::sync::Arc;

use parking_lot::Mutex;

use crate::error::{Code, Error, Result};
use crate::steps::{Vault, Workspace};
use crate::tab::Tabs;
use server::Server;

/// A session's one view. It has no socket and no thread until it is opened.
pub(crate) struct LiveView {
    tabs: Arc<Tabs>,
    vault: Arc<Mutex<Vault>>,
    server: Mutex<Option<Server>>,
}

impl LiveView {
    pub fn of(workspace: &mut Workspace) -> Arc<Self> {
        let (tabs, vault) = (workspace.tabs.clone(), workspace.vault.clone());
        let new = || Arc::new(Self { tabs, vault, server: Mutex::default() });
        workspace.state::<Option<Arc<Self>>>().get_or_insert_with(new).clone()
    }

    pub fn is_open(&self) -> bool {
        self.server.lock().is_some()
    }

    /// Gives the view's URL, which stays the same until it is closed.
    pub fn open(&self) -> Result<String> {
        let mut held = self.server.lock();
        if let Some(server) = &*held {
            return Ok(server.url());
        }
        let server = Server::start(&self.tabs, &self.vault).map_err(|error| {
            Error::new(Code::NoBrowser, format!("cannot serve the live view on loopback: {error}"))
        })?;
        self.tabs.block_live_view(Some(server.port()));
        Ok(held.insert(server).url())
    }

    /// Cuts off whoever is watching, and waits for the view's threads.
    pub fn close(&self) {
        let mut held = self.server.lock();
        if held.take().map(drop).is_some() {
            self.tabs.block_live_view(None);
        }
    }
}
