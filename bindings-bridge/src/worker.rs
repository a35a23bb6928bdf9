//! The thread that makes a session's blocking calls, for a host that must not block.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Sender};
use std::thread::{Builder, JoinHandle};

/// As much as a main thread has: pages and scripts nest deeply.
const STACK: usize = 8 << 20;

/// What a caller is told of a panic. The panic's own message is left out, since nothing has taken the secrets from it.
pub const PANICKED: &str = "Wellworn failed inside, and wrote the cause to standard error. Please report it. \
    Input may have been sent, so check the page before trying again.";

/// Does jobs in the order that they were given. Once it is dropped, its thread ends after the last of them.
pub struct Worker(Sender<Box<dyn FnOnce() + Send>>);

impl Worker {
    pub fn start() -> std::io::Result<(Self, JoinHandle<()>)> {
        let (jobs, queue) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
        // A job that panics drops whatever its caller waits on, and the next job still runs.
        let thread =
            spawn(move || queue.into_iter().for_each(|job| _ = catch_unwind(AssertUnwindSafe(job))))?;
        Ok((Self(jobs), thread))
    }

    pub fn submit(&self, job: impl FnOnce() + Send + 'static) {
        // The thread takes jobs for as long as there is a sender.
        let _ = self.0.send(Box::new(job));
    }
}

/// A thread for a job that must not wait its turn.
pub(crate) fn spawn(job: impl FnOnce() + Send + 'static) -> std::io::Result<JoinHandle<()>> {
    Builder::new().name("wellworn-session".to_owned()).stack_size(STACK).spawn(job)
}
