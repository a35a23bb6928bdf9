//! The session's blocking calls, as futures.

use std::sync::Arc;

use rmcp::ErrorData;
use tokio::sync::oneshot;
use wellworn::{Cancel, Session};
use wellworn_bridge::{PANICKED, Worker};

pub struct Calls {
    pub session: Arc<Session>,
    pub worker: Worker,
}

impl Calls {
    /// Dropping the future cancels the work.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Session, &Cancel) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let ((done, result), guard) = (oneshot::channel(), CancelOnDrop(Cancel::new()));
        let (session, cancel) = (self.session.clone(), guard.0.clone());
        self.worker.submit(move || {
            if !cancel.is_cancelled() {
                let _ = done.send(cancel.run(|| work(&session, &cancel)));
            }
        });
        result.await.map_err(|_| ErrorData::internal_error(PANICKED, None))
    }
}

struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
