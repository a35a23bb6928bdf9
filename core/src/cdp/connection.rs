//! Sends commands, and routes replies and events.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::message::{Incoming, decode};
use super::wire::{Sender, Wire};
use super::{Fault, Signal};
use crate::deadline::Deadline;

/// Hears one session's events on the reader thread, so it may send but must never wait.
pub(crate) trait Listener: Send + Sync {
    fn event(self: Arc<Self>, from: &Channel, event: Event);
    /// The session is over.
    fn ended(&self, _session: &Channel, _why: Fault) {}
}

#[derive(Clone, Copy)]
pub(crate) struct Event<'a> {
    pub method: &'a str,
    params: &'a str,
}

impl Event<'_> {
    /// The fields of the event that `T` names.
    pub fn parse<T: DeserializeOwned>(self) -> Option<T> {
        let parsed = serde_json::from_str(self.params);
        parsed.inspect_err(|error| tracing::debug!(self.method, %error, "unreadable event")).ok()
    }
}

type Slot = Arc<Mutex<Option<Result<Box<RawValue>, Fault>>>>;

struct Waiter {
    slot: Slot,
    session: Arc<str>,
    signal: Arc<Signal>,
}

impl Waiter {
    fn answer(self, reply: Result<Box<RawValue>, Fault>) {
        *self.slot.lock() = Some(reply);
        self.signal.notify();
    }
}

#[derive(Default)]
struct Routes {
    last_id: u64,
    waiters: HashMap<u64, Waiter>,
    /// Commands whose replies go to the session's listener, as events of the command's name.
    announced: HashMap<u64, (&'static str, Arc<str>)>,
    listeners: HashMap<Arc<str>, (Channel, Arc<dyn Listener>)>,
    closed: bool,
}

pub(crate) struct Connection {
    sender: Mutex<Option<Sender>>,
    routes: Mutex<Routes>,
    reader: Mutex<Option<JoinHandle<()>>>,
}

impl Connection {
    pub fn open(Wire { send, mut receive }: Wire) -> io::Result<Arc<Self>> {
        let (routes, reader) = Default::default();
        let connection = Arc::new(Self { sender: Mutex::new(Some(send)), routes, reader });
        let reader = connection.clone();
        let thread = thread::Builder::new().name("wellworn-cdp".to_owned()).spawn(move || {
            while let Some(bytes) = receive() {
                decode(bytes, |message| reader.route(message));
            }
            reader.close();
        })?;
        *connection.reader.lock() = Some(thread);
        Ok(connection)
    }

    /// The browser's own session.
    pub fn root(self: &Arc<Self>) -> Channel {
        Channel { connection: self.clone(), session: "".into(), signal: Arc::default() }
    }

    pub fn is_closed(&self) -> bool {
        self.routes.lock().closed
    }

    /// Hangs up, and fails whatever is pending.
    pub fn close(&self) {
        self.routes.lock().closed = true;
        self.end(|_| true, &Fault::Disconnected);
        self.sender.lock().take();
    }

    /// A command could not be sent. Its sender may hold a lock that a listener takes, so no listener runs on this thread.
    fn fail(self: &Arc<Self>, id: u64) {
        let connection = self.clone();
        let was_closed = std::mem::replace(&mut self.routes.lock().closed, true);
        if was_closed || thread::Builder::new().spawn(move || connection.close()).is_err() {
            let waiter = self.routes.lock().waiters.remove(&id);
            waiter.into_iter().for_each(|waiter| waiter.answer(Err(Fault::Disconnected)));
        }
    }

    /// Hangs up, and waits for the reader to end. The caller must hold no lock that a listener takes.
    pub fn finish(&self) {
        self.close();
        let reader = self.reader.lock().take();
        reader.filter(|reader| reader.thread().id() != thread::current().id()).map(JoinHandle::join);
    }

    fn end(&self, ends: impl Fn(&str) -> bool, why: &Fault) {
        let (waiters, listeners): (Vec<_>, Vec<_>) = {
            let routes = &mut *self.routes.lock();
            routes.announced.retain(|_, (_, session)| !ends(session));
            let waiters = routes.waiters.extract_if(|_, waiter| ends(&waiter.session)).collect();
            (waiters, routes.listeners.extract_if(|session, _| ends(session)).collect())
        };
        // Listeners first, so that a call which wakes with the fault sees the state that goes with it.
        for (_, (channel, listener)) in listeners {
            listener.ended(&channel, why.clone());
            channel.signal.notify();
        }
        waiters.into_iter().for_each(|(_, waiter)| waiter.answer(Err(why.clone())));
    }

    fn route(&self, message: Incoming) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Detached {
            session_id: String,
        }

        // Only names are logged: parameters and results may hold secrets.
        tracing::trace!(id = message.id, method = message.method, "received");
        let announced =
            message.id.and_then(|id| self.routes.lock().announced.remove(&id)).map(|(method, _)| method);
        if let (Some(id), None) = (message.id, announced) {
            let waiter = self.routes.lock().waiters.remove(&id);
            let refusal = || Fault::Refused(message.error.map(|error| error.message).unwrap_or_default());
            return waiter.map_or((), |waiter| waiter.answer(message.result.ok_or_else(refusal)));
        }
        let params = message.params.or(message.result.as_deref()).map_or("{}", RawValue::get);
        let event = Event { method: announced.or(message.method).unwrap_or_default(), params };
        match event.method {
            "Inspector.targetCrashed" => self.end(|session| session == message.session_id, &Fault::Crashed),
            "Target.detachedFromTarget" => {
                if let Some(Detached { session_id }) = event.parse() {
                    self.end(|session| session == session_id, &Fault::Detached);
                }
            }
            _ => {}
        }
        let route = self.routes.lock().listeners.get(message.session_id).cloned();
        if let Some((channel, listener)) = route {
            listener.event(&channel, event);
            channel.signal.notify();
        }
    }
}

/// One session of a connection, and the signal that its replies and events raise.
#[derive(Clone)]
pub(crate) struct Channel {
    connection: Arc<Connection>,
    session: Arc<str>,
    signal: Arc<Signal>,
}

impl Channel {
    pub fn attached(&self, session: &str, signal: &Arc<Signal>) -> Self {
        Self { connection: self.connection.clone(), session: session.into(), signal: signal.clone() }
    }

    pub fn session(&self) -> &str {
        &self.session
    }

    pub fn signal(&self) -> &Arc<Signal> {
        &self.signal
    }

    pub fn listen(&self, listener: Arc<dyn Listener>) {
        let mut routes = self.connection.routes.lock();
        if routes.closed {
            drop(routes);
            return listener.ended(self, Fault::Disconnected);
        }
        routes.listeners.insert(self.session.clone(), (self.clone(), listener));
    }

    /// Sends at once. Commands pipeline, and a reply that nobody waits for is dropped.
    pub fn send(&self, method: &str, params: Value) -> Pending {
        self.transmit(method, params, None)
    }

    /// Sends a command whose reply the listener hears, in its place among the events.
    pub fn ask_listener(&self, method: &'static str, params: Value) {
        self.transmit(method, params, Some(method));
    }

    fn transmit(&self, method: &str, params: Value, announce: Option<&'static str>) -> Pending {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Command<'a> {
            id: u64,
            method: &'a str,
            params: Value,
            #[serde(skip_serializing_if = "str::is_empty")]
            session_id: &'a str,
        }

        let slot = Slot::default();
        let id = {
            let mut routes = self.connection.routes.lock();
            routes.last_id += 1;
            let (id, session, signal) = (routes.last_id, self.session.clone(), self.signal.clone());
            routes.waiters.insert(id, Waiter { slot: slot.clone(), session, signal });
            routes.announced.extend(announce.map(|method| (id, (method, self.session.clone()))));
            id
        };
        tracing::trace!(id, method, "sent");
        let command = serde_json::to_string(&Command { id, method, params, session_id: &self.session });
        let sent = self.connection.sender.lock().as_mut().zip(command.ok()).map(|(send, text)| send(text));
        if !matches!(sent, Some(Ok(()))) || self.connection.is_closed() {
            self.connection.fail(id);
        }
        Pending { id, slot, channel: self.clone(), sent_after: self.signal.round_trips() }
    }

    pub fn call<T: DeserializeOwned>(
        &self,
        method: &str,
        params: Value,
        deadline: Deadline,
    ) -> Result<T, Fault> {
        self.send(method, params).wait(deadline)
    }
}

/// A reply that has not been taken yet.
pub(crate) struct Pending {
    id: u64,
    slot: Slot,
    channel: Channel,
    /// In round trips.
    sent_after: u64,
}

impl Pending {
    /// The reply, once, if it has come. It is for a caller that is waiting, and counts as a round trip.
    pub fn take<T: DeserializeOwned>(&self) -> Option<Result<T, Fault>> {
        self.take_unawaited().inspect(|_| self.channel.signal.count_reply(self.sent_after))
    }

    /// The same for a caller that goes on without it, and so has lost no time.
    pub fn take_unawaited<T: DeserializeOwned>(&self) -> Option<Result<T, Fault>> {
        let unreadable = |error| Fault::Refused(format!("something unreadable ({error})"));
        let reply = self.slot.lock().take()?;
        Some(reply.and_then(|raw| serde_json::from_str(raw.get()).map_err(unreadable)))
    }

    pub fn wait<T: DeserializeOwned>(self, deadline: Deadline) -> Result<T, Fault> {
        self.channel.signal.wait_for(deadline, || self.take()).unwrap_or(Err(Fault::TimedOut))
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        self.channel.connection.routes.lock().waiters.remove(&self.id);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

    use super::*;

    struct Guarded(Mutex<Option<Fault>>);

    impl Listener for Guarded {
        fn event(self: Arc<Self>, _: &Channel, _: Event) {}

        fn ended(&self, _: &Channel, why: Fault) {
            *self.0.try_lock_for(Duration::from_secs(20)).expect("the sender to let go") = Some(why);
        }
    }

    #[test]
    fn a_send_that_fails_under_a_listeners_lock_does_not_run_that_listener() {
        let (_open, silence) = mpsc::channel();
        let send = Box::new(|_| Err(io::ErrorKind::BrokenPipe.into()));
        let root =
            Connection::open(Wire { send, receive: Box::new(move || silence.recv().ok()) }).unwrap().root();
        let listener = Arc::new(Guarded(Mutex::default()));
        root.listen(listener.clone());
        let held = listener.0.lock();
        let pending = root.send("Fetch.continueRequest", Value::Null);
        drop(held);
        assert_eq!(pending.wait::<Value>(Deadline::after(Duration::from_secs(20))), Err(Fault::Disconnected));
        assert_eq!(*listener.0.lock(), Some(Fault::Disconnected));
    }
}
