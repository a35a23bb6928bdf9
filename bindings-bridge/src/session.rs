//! A session whose calls run in the background.

use std::sync::{Arc, Weak};

use parking_lot::{Mutex, RwLock};
use serde_json::{Value, json};
use wellworn::{Code, Config, Host, HostModel, ModelRequest, SecretSource};

use crate::worker::{self, Worker};
use crate::{Call, Event, Failure, Listener, contain, read};

/// Which events the host wants, besides each call's last.
#[derive(Debug, Clone, Copy, Default)]
pub struct Hooks {
    pub steps: bool,
    pub secrets: bool,
    pub model: bool,
}

/// Dropping it closes it, in the background.
pub struct Session(Arc<Shared>);

struct Shared {
    /// Each call reads it, so closing, which writes, waits for them all.
    core: RwLock<Option<wellworn::Session>>,
    /// Absent once closing has begun.
    queue: Mutex<Option<Queue>>,
    /// The call that has the turn.
    current: Arc<Mutex<Option<Call>>>,
    process_id: u32,
}

struct Queue {
    worker: Worker,
    unfinished: Vec<Call>,
}

/// Absent once the process is exiting.
static SESSIONS: Mutex<Option<Vec<Weak<Shared>>>> = Mutex::new(Some(Vec::new()));

/// Closes every session and waits, so that a process which is about to exit leaves no profile behind.
pub fn close_all() {
    let sessions: Vec<_> = SESSIONS.lock().take().iter().flatten().filter_map(Weak::upgrade).collect();
    for session in sessions.iter().filter(|session| session.is_ours()) {
        session.stop_calls();
        let _ = session.release();
    }
}

impl Session {
    pub fn open(settings: &str, hooks: Hooks) -> Result<Self, Failure> {
        contain(|| {
            let current = Arc::<Mutex<Option<Call>>>::default();
            let core = open_core(Config::from_json(&read(settings)?)?, hooks, &current)?;
            let (worker, _) = Worker::start().map_err(no_thread)?;
            let queue = Mutex::new(Some(Queue { worker, unfinished: Vec::new() }));
            let process_id = std::process::id();
            let shared = Arc::new(Shared { core: RwLock::new(Some(core)), queue, current, process_id });
            let mut sessions = SESSIONS.lock();
            let exiting = || Failure::new(Code::BadInput, "the process is exiting, so no session can open.");
            let sessions = sessions.as_mut().ok_or_else(exiting)?;
            sessions.retain(|session| session.strong_count() > 0);
            sessions.push(Arc::downgrade(&shared));
            Ok(Self(shared))
        })
    }

    pub fn call(&self, tool: String, params: String, listener: Listener) -> Call {
        self.start(false, listener, move |core| Ok(core.call(&tool, read(&params)?)?))
    }

    pub fn host(&self, method: String, params: String, listener: Listener) -> Call {
        self.start(Host::interrupts(&method), listener, move |core| {
            Ok(core.host().call(&method, read(&params)?)?)
        })
    }

    /// Cancels the calls that have not ended. This one ends when the browser has been let go.
    pub fn close(&self, listener: Listener) -> Call {
        let (call, shared) = (Call::new(listener), self.0.clone());
        let closing = call.clone();
        if !shared.is_ours() || shared.core.try_read().is_some_and(|core| core.is_none()) {
            call.end(Ok(Value::Null));
            return call;
        }
        shared.stop_calls();
        spawn(move || closing.end(shared.release())).unwrap_or_else(|failure| call.end(Err(failure)));
        call
    }

    fn start(
        &self,
        interrupts: bool,
        listener: Listener,
        work: impl FnOnce(&wellworn::Session) -> Result<Value, Failure> + Send + 'static,
    ) -> Call {
        let call = Call::new(listener);
        let (running, shared) = (call.clone(), self.0.clone());
        let job = move || {
            running.run(|| {
                if !interrupts {
                    *shared.current.lock() = Some(running.clone());
                }
                work(shared.core.read().as_ref().ok_or_else(closed)?)
            });
        };
        self.0.submit(&call, job, interrupts).unwrap_or_else(|failure| call.end(Err(failure)));
        call
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if !self.0.is_ours() {
            // The browser and its files are still the parent's.
            std::mem::forget(self.0.clone());
        } else if self.0.queue.lock().is_some() {
            self.close(Arc::new(|_, _| {}));
        }
    }
}

impl Shared {
    fn is_ours(&self) -> bool {
        self.process_id == std::process::id()
    }

    fn submit(
        &self,
        call: &Call,
        job: impl FnOnce() + Send + 'static,
        interrupts: bool,
    ) -> Result<(), Failure> {
        if !self.is_ours() {
            let message = "this session was opened before the process forked. Open a new one here.";
            return Err(Failure::new(Code::BadInput, message));
        }
        let mut queue = self.queue.lock();
        let Queue { worker, unfinished } = queue.as_mut().ok_or_else(closed)?;
        unfinished.retain(|call| !call.has_ended());
        unfinished.push(call.clone());
        if interrupts {
            return spawn(job);
        }
        worker.submit(job);
        Ok(())
    }

    fn stop_calls(&self) {
        let queue = self.queue.lock().take();
        // The last first, so that none begins when the one ahead of it stops.
        queue.iter().flat_map(|queue| queue.unfinished.iter().rev()).for_each(Call::cancel);
    }

    fn release(&self) -> Result<Value, Failure> {
        contain(|| {
            *self.core.write() = None;
            Ok(Value::Null)
        })
    }
}

fn open_core(
    mut config: Config,
    hooks: Hooks,
    current: &Arc<Mutex<Option<Call>>>,
) -> Result<wellworn::Session, Failure> {
    let current = current.clone();
    let current = move || current.lock().clone();
    if hooks.secrets {
        let current = current.clone();
        config.secret_source = Some(SecretSource::new(move |name| current()?.ask_for_secret(name)));
    }
    if hooks.model {
        let current = current.clone();
        let reply =
            move |request: &ModelRequest| current().ok_or("no call is under way.")?.ask_model(request);
        config.goal.model = Some(HostModel::new(reply));
    }
    let core = wellworn::Session::new(config)?;
    if hooks.steps {
        core.on_step(move |step| _ = current().map(|call| call.ask(Event::Step, json!(step).to_string())));
    }
    Ok(core)
}

fn spawn(work: impl FnOnce() + Send + 'static) -> Result<(), Failure> {
    worker::spawn(work).map(drop).map_err(no_thread)
}

fn no_thread(error: std::io::Error) -> Failure {
    Failure::new(Code::Internal, &format!("cannot start a thread: {error}"))
}

fn closed() -> Failure {
    Failure::new(Code::BadInput, "the session is closed. Open a new one.")
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    fn outcome(start: impl FnOnce(Listener) -> Call) -> (Event, String) {
        let (events, heard) = mpsc::channel();
        start(Arc::new(move |event, json| events.send((event, json)).unwrap()));
        heard.recv().unwrap()
    }

    #[test]
    fn a_panic_is_an_error_without_its_message_and_the_session_goes_on() {
        let session = Session::open("{}", Hooks::default()).unwrap();
        for interrupts in [false, true] {
            let (event, json) =
                outcome(|listener| session.start(interrupts, listener, |_| panic!("hunter2")));
            assert_eq!(event, Event::Error);
            assert!(json.contains("INTERNAL") && !json.contains("hunter2"), "{json}");
        }
        let (event, _) = outcome(|listener| session.call("list_tabs".into(), "{}".into(), listener));
        assert_eq!(event, Event::Result);
    }
}
