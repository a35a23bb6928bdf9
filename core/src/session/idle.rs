//! Lets go of the browser when a session has made no call for a while.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use parking_lot::Mutex;

use crate::error::{Code, Error, Result};
use crate::steps::Workspace;

pub(super) struct IdleWatch {
    calls: Option<Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

impl IdleWatch {
    pub fn start(workspace: &Arc<Mutex<Workspace>>, timeout: Duration) -> Result<Self> {
        let (calls, called) = mpsc::channel();
        let (workspace, tabs) = (workspace.clone(), workspace.lock().tabs.clone());
        let watch = move || {
            while called.recv().is_ok() {
                let mut heard = Ok(());
                // A person at the live view is using the browser, though they make no call.
                while heard.is_ok() || (heard == Err(RecvTimeoutError::Timeout) && tabs.audience.is_present())
                {
                    heard = called.recv_timeout(timeout);
                }
                // A call that is under way holds the lock, and starts the wait afresh when it ends.
                if let Some(workspace) =
                    workspace.try_lock().filter(|_| heard == Err(RecvTimeoutError::Timeout))
                {
                    let message = format!(
                        "the browser was shut down after {timeout:?} idle, and its tabs are gone. Navigating starts a new one."
                    );
                    workspace.tabs.release(Error::new(Code::NoTab, message));
                }
            }
        };
        let thread = std::thread::Builder::new().name("wellworn-idle".to_owned()).spawn(watch);
        let thread =
            thread.map_err(|error| Error::new(Code::NoBrowser, format!("cannot start a thread: {error}")))?;
        Ok(Self { calls: Some(calls), thread: Some(thread) })
    }

    pub fn touch(&self) {
        self.calls.iter().for_each(|calls| _ = calls.send(()));
    }
}

impl Drop for IdleWatch {
    fn drop(&mut self) {
        self.calls.take();
        self.thread.take().map(JoinHandle::join);
    }
}
