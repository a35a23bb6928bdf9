//! Notices when the flows that can run have changed.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio_util::sync::CancellationToken;
use wellworn::{Session, Toolset};

/// Flows are approved in another process, which has no way to tell this one.
const GLANCE: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Watch {
    session: Arc<Session>,
    closed: CancellationToken,
    seen: Option<Value>,
}

impl Watch {
    pub fn new(session: Arc<Session>, closed: CancellationToken) -> Self {
        Self { seen: tools(&session), session, closed }
    }

    /// Waits for the next change. It gives false once the client has gone.
    pub async fn changed(&mut self) -> bool {
        while self.closed.run_until_cancelled(tokio::time::sleep(GLANCE)).await.is_some() {
            if let Some(now) = tools(&self.session).filter(|now| Some(now) != self.seen.as_ref()) {
                self.seen = Some(now);
                return true;
            }
        }
        false
    }
}

fn tools(session: &Session) -> Option<Value> {
    serde_json::to_value(session.definitions(Toolset::Flows).ok()?).ok()
}
