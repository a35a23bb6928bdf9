//! Stops a call from another thread, by making its deadlines pass.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use parking_lot::Mutex;

/// Stops the calls that are made under it. Clones share one switch, which cannot be turned back.
///
/// A cancelled call fails with [`Code::Cancelled`](crate::Code::Cancelled), and says whether its step had
/// been sent. The session stays usable.
///
/// ```
/// use serde_json::json;
/// use wellworn::{Cancel, Code, Config, Session};
///
/// let (session, cancel) = (Session::new(Config::default())?, Cancel::new());
/// let waited = std::thread::scope(|threads| {
///     threads.spawn(|| cancel.cancel());
///     cancel.run(|| session.call("wait_for_human", json!({})))
/// });
/// assert_eq!(waited.unwrap_err().code(), Code::Cancelled);
/// # Ok::<(), wellworn::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Cancel(Arc<Switch>);

#[derive(Default)]
struct Switch {
    is_on: AtomicBool,
    sleepers: Mutex<Vec<Arc<dyn Wake>>>,
}

/// What a waiting call sleeps on.
pub(crate) trait Wake: Send + Sync {
    fn wake(&self);
}

/// Names a [`Cancel::run`] that is under way. It is a number so that a deadline can hold it and be `Copy`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Scope(NonZeroU64);

static SCOPES: Mutex<BTreeMap<Scope, Cancel>> = Mutex::new(BTreeMap::new());

thread_local! {
    static CURRENT: Cell<Option<Scope>> = const { Cell::new(None) };
}

impl Cancel {
    /// A switch that is off.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops the calls that are under way, and any that are made under it later. It does not wait for them.
    pub fn cancel(&self) {
        self.0.is_on.store(true, Ordering::SeqCst);
        self.0.sleepers.lock().iter().for_each(|sleeper| sleeper.wake());
    }

    /// Whether [`Self::cancel`] has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_on.load(Ordering::SeqCst)
    }

    /// Runs `calls` on this thread, under this switch. Where these nest, the innermost one counts.
    pub fn run<T>(&self, calls: impl FnOnce() -> T) -> T {
        static STARTED: AtomicU64 = AtomicU64::new(0);

        let scope = Scope(NonZeroU64::MIN.saturating_add(STARTED.fetch_add(1, Ordering::Relaxed)));
        SCOPES.lock().insert(scope, self.clone());
        let outer = CURRENT.replace(Some(scope));
        let _leave = OnDrop(|| {
            CURRENT.set(outer);
            SCOPES.lock().remove(&scope);
        });
        calls()
    }
}

impl std::fmt::Debug for Cancel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cancel").field("is_cancelled", &self.is_cancelled()).finish()
    }
}

impl Scope {
    pub fn current() -> Option<Self> {
        CURRENT.get()
    }

    pub fn is_cancelled(self) -> bool {
        SCOPES.lock().get(&self).is_some_and(Cancel::is_cancelled)
    }

    /// Has a cancellation wake `sleeper`, until the guard is dropped.
    pub fn wake_on_cancel(self, sleeper: Arc<dyn Wake>) -> Option<impl Drop> {
        let Cancel(switch) = SCOPES.lock().get(&self)?.clone();
        switch.sleepers.lock().push(sleeper.clone());
        Some(OnDrop(move || {
            let mut sleepers = switch.sleepers.lock();
            sleepers.iter().position(|other| Arc::ptr_eq(other, &sleeper)).map(|at| sleepers.swap_remove(at));
        }))
    }
}

struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}
