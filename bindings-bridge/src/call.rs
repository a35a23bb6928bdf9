//! One call: what it tells the host language, and how that answers or cancels it.

use std::sync::Arc;

use parking_lot::{Condvar, Mutex};
use serde_json::{Value, json};
use wellworn::{Cancel, Code, ModelError, ModelReply, ModelRequest, Secret};

use crate::{Failure, contain, read};

/// Each comes with JSON.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Event {
    /// A step has ended. The call waits for [`Call::answer`].
    Step,
    /// The call waits for the secret of this name, or for `null`, from [`Call::answer`].
    Secret,
    /// The call waits for the reply of the host's model to this request, from [`Call::answer`].
    Model,
    Result,
    Error,
}

impl Event {
    pub fn name(self) -> &'static str {
        match self {
            Self::Step => "step",
            Self::Secret => "secret",
            Self::Model => "model",
            Self::Result => "result",
            Self::Error => "error",
        }
    }
}

/// Called on any thread, and must not wait. It is dropped after the call's last event.
pub type Listener = Arc<dyn Fn(Event, String) + Send + Sync>;

#[derive(Clone)]
pub struct Call(Arc<Inner>);

struct Inner {
    cancel: Cancel,
    state: Mutex<State>,
    answered: Condvar,
}

#[derive(Default)]
struct State {
    /// Absent once the call has ended.
    listener: Option<Listener>,
    has_begun: bool,
    answer: Option<String>,
    /// Why the host gave no secret, which says more than the core's "unknown secret".
    no_secret: Option<Failure>,
}

impl Call {
    pub(crate) fn new(listener: Listener) -> Self {
        let state = Mutex::new(State { listener: Some(listener), ..State::default() });
        Self(Arc::new(Inner { cancel: Cancel::new(), state, answered: Condvar::new() }))
    }

    /// Asks the call to stop. It still ends with an event, at once if it had not begun.
    pub fn cancel(&self) {
        let state = self.0.state.lock();
        self.0.cancel.cancel();
        self.0.answered.notify_all();
        if !state.has_begun {
            drop(state);
            self.end(Err(Failure::new(Code::Cancelled, "cancelled. Nothing was sent.")));
        }
    }

    pub fn answer(&self, json: String) {
        self.0.state.lock().answer = Some(json);
        self.0.answered.notify_all();
    }

    pub fn has_ended(&self) -> bool {
        self.0.state.lock().listener.is_none()
    }

    pub(crate) fn run(&self, work: impl FnOnce() -> Result<Value, Failure>) {
        let mut state = self.0.state.lock();
        if self.0.cancel.is_cancelled() {
            return;
        }
        state.has_begun = true;
        drop(state);
        let outcome = contain(|| self.0.cancel.run(work));
        let no_secret = self.0.state.lock().no_secret.take();
        self.end(outcome.map_err(|failure| no_secret.unwrap_or(failure)));
    }

    pub(crate) fn end(&self, outcome: Result<Value, Failure>) {
        let Some(listener) = self.0.state.lock().listener.take() else { return };
        match outcome {
            Ok(result) => listener(Event::Result, result.to_string()),
            Err(Failure(error)) => listener(Event::Error, error),
        }
    }

    /// Gives the answer, unless the call is cancelled first.
    pub(crate) fn ask(&self, event: Event, json: String) -> Option<String> {
        let listener = self.0.state.lock().listener.clone()?;
        listener(event, json);
        let mut state = self.0.state.lock();
        self.0
            .answered
            .wait_while(&mut state, |state| state.answer.is_none() && !self.0.cancel.is_cancelled());
        state.answer.take().filter(|_| !self.0.cancel.is_cancelled())
    }

    /// The answer is the reply's text, or the whole reply.
    pub(crate) fn ask_model(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        let answer = self.ask(Event::Model, json!(request).to_string()).ok_or("the call was cancelled.")?;
        match serde_json::from_str(&answer)? {
            Value::String(text) => Ok(text.into()),
            reply => serde_json::from_value(reply)
                .map_err(|_| r#"the model callback must give text, or {"text": …}."#.into()),
        }
    }

    pub(crate) fn ask_for_secret(&self, name: &str) -> Option<Secret> {
        let answer = self.ask(Event::Secret, Value::from(name).to_string());
        let gave_up = || Failure::new(Code::Cancelled, "cancelled while it waited for a secret.");
        let secret = answer.ok_or_else(gave_up).and_then(|answer| {
            serde_json::from_value(read(&answer)?).map_err(|error| {
                Failure::new(Code::BadInput, &format!("the secret source's answer for {name:?} {error}"))
            })
        });
        secret.map_err(|failure| self.0.state.lock().no_secret = Some(failure)).ok()?
    }
}
