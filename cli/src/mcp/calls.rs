//! The session's blocking calls, as futures.

use std::io;
use std::sync::Arc;
use std::thread::JoinHandle;

use parking_lot::Mutex;
use rmcp::ErrorData;
use tokio::sync::oneshot;
use wellworn::{Cancel, Session};
use wellworn_bridge::{PANICKED, Worker};

/// The threads of the sessions that have been served.
#[derive(Clone, Default)]
pub struct Threads(Arc<Mutex<Vec<JoinHandle<()>>>>);

impl Threads {
    pub fn join(&self) {
        std::mem::take(&mut *self.0.lock()).into_iter().for_each(|thread| _ = thread.join());
    }
}

pub struct Calls {
    pub session: Arc<Session>,
    worker: Worker,
}

impl Calls {
    pub fn start(session: Session, threads: &Threads) -> io::Result<Self> {
        let ((worker, thread), mut threads) = (Worker::start()?, threads.0.lock());
        threads.retain(|thread| !thread.is_finished());
        threads.push(thread);
        Ok(Self { session: Arc::new(session), worker })
    }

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
