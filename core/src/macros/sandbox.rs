//! Runs the engine on a thread of its own, so that the session can give up on it whatever it does.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::engine;
use super::program::{Program, Reply, Request};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::limits::{MACRO_MEMORY, MACRO_MESSAGE};
use crate::model::to_json;

/// How long the code may compute with no step or sleep in between.
const COMPUTING: Duration = Duration::from_secs(10);
/// How often a wait looks at its deadline, which the host may cut short.
pub(super) const GLANCE: Duration = Duration::from_millis(20);

pub(super) struct Sandbox {
    requests: Receiver<String>,
    replies: Sender<String>,
    stop: Arc<AtomicBool>,
    computed: Duration,
}

impl Sandbox {
    pub fn start(program: &Program) -> Result<Self> {
        let ((asking, requests), (replies, answers)) = (mpsc::channel(), mpsc::channel());
        let stop = Arc::new(AtomicBool::new(false));
        let (program, stopped) = (to_json(program).to_string(), stop.clone());
        // Once the session has gone, the code gets an empty answer, which it cannot parse.
        let ask =
            move |request| asking.send(request).ok().and_then(|()| answers.recv().ok()).unwrap_or_default();
        let thread =
            thread::Builder::new().name("wellworn-macro".to_owned()).stack_size(engine::THREAD_STACK);
        thread
            .spawn(move || {
                engine::run(&program, &stopped, ask).map_err(|error| tracing::debug!(%error, "macro"))
            })
            .map_err(|error| {
                Error::new(Code::ScriptError, format!("the code could not be started: {error}."))
            })?;
        Ok(Self { requests, replies, stop, computed: Duration::ZERO })
    }

    /// Lets the code run until it asks for something.
    pub fn next(&mut self, deadline: Deadline) -> Result<Request> {
        let failed = |message: String| Error::new(Code::ScriptError, message);
        let request = loop {
            if deadline.passed() {
                return Err(out_of_time(deadline));
            }
            if self.computed > COMPUTING {
                let seconds = COMPUTING.as_secs();
                let message = format!(
                    "it computed for {seconds} s on end, and was stopped. Look for a loop with no end."
                );
                return Err(Error::new(Code::Timeout, message));
            }
            let started = Instant::now();
            let received = self.requests.recv_timeout(GLANCE);
            // A machine that was suspended has not been computing.
            self.computed += started.elapsed().min(GLANCE * 2);
            match received {
                Ok(request) => break request,
                Err(RecvTimeoutError::Timeout) => {}
                // The script reports every end for which it has the memory.
                Err(RecvTimeoutError::Disconnected) => return Err(out_of_memory()),
            }
        };
        if request.len() > MACRO_MESSAGE {
            let megabytes = MACRO_MESSAGE >> 20;
            return Err(failed(format!("it gave a value of over {megabytes} MB. Return or pass less.")));
        }
        let request = serde_json::from_str(&request);
        if let Ok(Request::Step { .. } | Request::Sleep { .. }) = request {
            self.computed = Duration::ZERO;
        }
        request.map_err(|error| failed(format!("it gave a value that cannot be read: {error}.")))
    }

    pub fn reply(&self, reply: &Reply) {
        // If the engine has gone, `next` says so.
        let _ = self.replies.send(to_json(reply).to_string());
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
    }
}

pub(super) fn out_of_time(deadline: Deadline) -> Error {
    if deadline.is_cancelled() {
        return Error::new(Code::Cancelled, "the host cancelled it.");
    }
    Error::new(Code::Timeout, "it ran out of time, and was stopped. Do less in one call, or raise timeoutMs.")
}

pub(super) fn out_of_memory() -> Error {
    let megabytes = MACRO_MEMORY >> 20;
    Error::new(
        Code::ScriptError,
        format!("it ran out of its {megabytes} MB of memory, and was stopped. Keep less."),
    )
}

/// Refuses code that does not compile.
pub(super) fn check_syntax(code: &str) -> Result<()> {
    let mut program = Program::new(code)?;
    program.only_compile = true;
    match Sandbox::start(&program)?.next(Deadline::after(Duration::MAX))? {
        Request::Returned { .. } => Ok(()),
        Request::Threw(thrown) => {
            let place = thrown.place.line.map_or("the code".to_owned(), |line| format!("line {line}"));
            Err(Error::bad_input(thrown.error().to_string()).within(place))
        }
        _ => Err(Error::bad_input("the code is not one function. Give `async (page, args) => {...}`.")),
    }
}
