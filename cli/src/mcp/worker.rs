//! The thread that makes the session's calls, in the order that they were asked for.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::thread::{Builder, Scope};

use rmcp::ErrorData;
use tokio::sync::oneshot;
use wellworn::{Cancel, Session};

type Job = Box<dyn FnOnce(&Session) + Send>;

/// As a main thread has: a page's tree and a macro's calls nest deeply.
const STACK: usize = 8 << 20;

/// Its thread ends when it is dropped.
pub struct Worker(mpsc::Sender<Job>);

impl Worker {
    pub fn start<'scope>(threads: &'scope Scope<'scope, '_>, session: &'scope Session) -> io::Result<Self> {
        let (jobs, queue) = mpsc::channel::<Job>();
        Builder::new().stack_size(STACK).spawn_scoped(threads, move || {
            for job in queue {
                // The job's caller hears of a panic, by getting no answer.
                let _ = catch_unwind(AssertUnwindSafe(|| job(session)));
            }
        })?;
        Ok(Self(jobs))
    }

    /// Dropping the future cancels the work.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Session, &Cancel) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let (done, result) = oneshot::channel();
        let guard = CancelOnDrop(Cancel::new());
        let cancel = guard.0.clone();
        let _ = self.0.send(Box::new(move |session| {
            if !cancel.is_cancelled() {
                let _ = done.send(cancel.run(|| work(session, &cancel)));
            }
        }));
        let message = "Wellworn failed inside, and wrote the cause to standard error. Input may have been \
            sent, so check the page before trying again.";
        result.await.map_err(|_| ErrorData::internal_error(message, None))
    }
}

struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
