//! Tells a client that its call is getting on, if it has asked for that.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;

/// Clients give up on a call that has been silent for a minute, and some sooner.
const PULSE: Duration = Duration::from_secs(5);

pub struct Progress<'a> {
    pub context: &'a RequestContext<RoleServer>,
    /// How many notifications there have been. The protocol wants each to have a higher number than the last.
    pub count: AtomicU32,
}

impl Progress<'_> {
    pub async fn tell(&self, message: String) {
        if let Some(token) = self.context.meta.get_progress_token() {
            let count = self.count.fetch_add(1, Ordering::Relaxed) + 1;
            let progress = ProgressNotificationParam::new(token, count.into()).with_message(message);
            let _ = self.context.peer.notify_progress(progress).await;
        }
    }

    /// Never ends. It breaks each silence, as while a person signs in or thinks.
    pub async fn keep_alive(&self) {
        loop {
            let before = self.count.load(Ordering::Relaxed);
            tokio::time::sleep(PULSE).await;
            if self.count.load(Ordering::Relaxed) == before {
                self.tell("still waiting".to_owned()).await;
            }
        }
    }
}
