//! Sends commands, and routes replies and events.
//!
//! Only the reader thread runs listeners, and it holds none of the connection's locks while it does. Any other thread
//! can do no more than hang up, so it is safe to send under a lock that a listener takes.

use std::collections::HashMap;
use std::io;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread::{self, JoinHandle};

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::message::{Event, Incoming, decode};
use super::protocol::target::{DetachedFromTarget, TargetCrashed};
use super::protocol::{Command, Done, EventParams};
use super::wire::{Sender, Wire};
use super::{Fault, Signal};
use crate::deadline::Deadline;

/// Hears one session's events on the reader thread, so it may send but must never wait.
pub(crate) trait Listener: Send + Sync {
    fn event(self: Arc<Self>, from: &Channel, event: Event);
    /// The session is over.
    fn ended(&self, _session: &Channel, _why: Fault) {}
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
    waiters: HashMap<u64, Waiter>,
    /// Commands whose replies go to the session's listener, as events of the command's name.
    announced: HashMap<u64, (&'static str, Arc<str>)>,
    listeners: HashMap<Arc<str>, (Channel, Arc<dyn Listener>)>,
}

pub(crate) struct Connection {
    sender: Mutex<Option<Sender>>,
    /// Set, and the sender dropped, before the reader empties the routes for the last time. So nothing is left waiting.
    is_closed: AtomicBool,
    last_id: AtomicU64,
    routes: Mutex<Routes>,
    reader: Mutex<Option<JoinHandle<()>>>,
}

impl Connection {
    pub fn open(Wire { send, mut receive }: Wire) -> io::Result<Arc<Self>> {
        let (is_closed, last_id, routes, reader) = Default::default();
        let connection =
            Arc::new(Self { sender: Mutex::new(Some(send)), is_closed, last_id, routes, reader });
        let reader = connection.clone();
        let thread = thread::Builder::new().name("wellworn-cdp".to_owned()).spawn(move || {
            while let Some(bytes) = receive() {
                decode(bytes, |message| reader.route(message));
            }
            reader.hang_up();
            reader.end(|_| true, &Fault::Disconnected);
        })?;
        *connection.reader.lock() = Some(thread);
        Ok(connection)
    }

    /// The browser's own session.
    pub fn root(self: &Arc<Self>) -> Channel {
        Channel { connection: self.clone(), session: "".into(), signal: Arc::default() }
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::SeqCst)
    }

    /// Hangs up, and waits for the reader to end. The caller must hold no lock that a listener takes.
    pub fn finish(&self) {
        self.hang_up();
        let reader = self.reader.lock().take();
        reader.filter(|reader| reader.thread().id() != thread::current().id()).map(JoinHandle::join);
    }

    /// The reader then comes to the end of its input, and ends every session.
    fn hang_up(&self) {
        self.is_closed.store(true, Ordering::SeqCst);
        self.sender.lock().take();
    }

    fn write(&self, text: String) -> Result<(), Fault> {
        let written = self.sender.lock().as_mut().map(|send| send(text));
        if matches!(written, Some(Ok(()))) {
            return Ok(());
        }
        // Nothing can follow a message that may have gone out in part.
        self.hang_up();
        Err(Fault::Disconnected)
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
        // Only names are logged: parameters and results may hold secrets.
        tracing::trace!(id = message.id, method = message.method, "received");
        let announced =
            message.id.and_then(|id| self.routes.lock().announced.remove(&id)).map(|(method, _)| method);
        if let (Some(id), None) = (message.id, announced) {
            return self.answer(id, message.into_reply());
        }
        let event = message.as_event(announced);
        if event.method == TargetCrashed::METHOD {
            self.end(|session| session == message.session_id, &Fault::Crashed);
        } else if let Some(DetachedFromTarget { session_id, withdrawn, .. }) = event.read() {
            self.end(|session| session == session_id, &withdrawn.map_or(Fault::Detached, Fault::Withdrawn));
        }
        let route = self.routes.lock().listeners.get(message.session_id).cloned();
        if let Some((channel, listener)) = route {
            listener.event(&channel, event);
            channel.signal.notify();
        }
    }

    fn answer(&self, id: u64, reply: Result<Box<RawValue>, Fault>) {
        let waiter = self.routes.lock().waiters.remove(&id);
        if let Some(waiter) = waiter {
            waiter.answer(reply);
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

    /// Fails if the connection has closed, and then the listener hears nothing.
    pub fn listen(&self, listener: Arc<dyn Listener>) -> Result<(), Fault> {
        let mut routes = self.connection.routes.lock();
        if self.connection.is_closed() {
            return Err(Fault::Disconnected);
        }
        let _replaced = routes.listeners.insert(self.session.clone(), (self.clone(), listener));
        // A listener may own a `Pending`, whose drop takes this lock.
        drop(routes);
        Ok(())
    }

    /// Sends at once. Commands pipeline, and a reply that nobody waits for is dropped.
    pub fn send<C: Command>(&self, command: C) -> Pending<C::Reply> {
        let (id, slot, sent_after) = (self.next_id(), Slot::default(), self.signal.round_trips());
        let waiter =
            Waiter { slot: slot.clone(), session: self.session.clone(), signal: self.signal.clone() };
        self.connection.routes.lock().waiters.insert(id, waiter);
        if let Err(fault) = self.transmit(id, &command) {
            self.connection.answer(id, Err(fault));
        }
        Pending { id, slot, channel: self.clone(), sent_after, reply: PhantomData }
    }

    pub fn call<C: Command>(&self, command: C, deadline: Deadline) -> Result<C::Reply, Fault> {
        self.send(command).wait(deadline)
    }

    /// Sends a command whose reply the listener hears, in its place among the events.
    pub fn ask_listener<C: Command>(&self, command: C) {
        let id = self.next_id();
        self.connection.routes.lock().announced.insert(id, (C::METHOD, self.session.clone()));
        // The listener hears of a failure as the end of its session.
        let _ = self.transmit(id, &command);
    }

    fn next_id(&self) -> u64 {
        self.connection.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }

    fn transmit<C: Command>(&self, id: u64, params: &C) -> Result<(), Fault> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Outgoing<'a, C> {
            id: u64,
            method: &'static str,
            params: &'a C,
            #[serde(skip_serializing_if = "str::is_empty")]
            session_id: &'a str,
        }

        tracing::trace!(id, method = C::METHOD, "sent");
        let text =
            serde_json::to_string(&Outgoing { id, method: C::METHOD, params, session_id: &self.session });
        self.connection
            .write(text.map_err(|error| Fault::Refused(format!("nothing, to {} ({error})", C::METHOD)))?)
    }
}

/// A reply that has not been taken yet.
pub(crate) struct Pending<T = Done> {
    id: u64,
    slot: Slot,
    channel: Channel,
    /// In round trips.
    sent_after: u64,
    reply: PhantomData<fn() -> T>,
}

impl<T: DeserializeOwned> Pending<T> {
    /// The reply, once, if it has come. It is for a caller that is waiting, and counts as a round trip.
    pub fn take(&self) -> Option<Result<T, Fault>> {
        self.take_unawaited().inspect(|_| self.channel.signal.count_reply(self.sent_after))
    }

    /// The same for a caller that goes on without it, and so has lost no time.
    pub fn take_unawaited(&self) -> Option<Result<T, Fault>> {
        let unreadable = |error| Fault::Refused(format!("something unreadable ({error})"));
        let reply = self.slot.lock().take()?;
        Some(reply.and_then(|raw| serde_json::from_str(raw.get()).map_err(unreadable)))
    }

    /// For a reply that was asked for long before it is needed, and so adds no round trip.
    pub fn wait_uncounted(self, deadline: Deadline) -> Result<T, Fault> {
        self.channel.signal.wait_for(deadline, || self.take_unawaited()).unwrap_or(Err(Fault::TimedOut))
    }

    pub fn wait(self, deadline: Deadline) -> Result<T, Fault> {
        self.channel.signal.wait_for(deadline, || self.take()).unwrap_or(Err(Fault::TimedOut))
    }
}

impl<T> Drop for Pending<T> {
    fn drop(&mut self) {
        self.channel.connection.routes.lock().waiters.remove(&self.id);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

    use super::*;
    use crate::cdp::protocol::fetch;

    /// Notes what it hears, and answers each event under the same lock.
    #[derive(Default)]
    struct Guarded(Mutex<Vec<String>>);

    impl Listener for Guarded {
        fn event(self: Arc<Self>, from: &Channel, event: Event) {
            let mut heard = self.0.lock();
            let reply = from.send(fetch::Disable {}).take();
            heard.push(format!("{} {reply:?}", event.method));
        }

        fn ended(&self, _: &Channel, why: Fault) {
            self.0.try_lock_for(Duration::from_secs(20)).expect("a free lock").push(format!("{why:?}"));
        }
    }

    /// A browser that takes no command, and whose events can be read once the first has failed.
    fn dead_browser(events: &'static [&str]) -> Arc<Connection> {
        let (open, hung_up) = mpsc::channel::<()>();
        let send =
            Box::new(move |_| open.send(()).map_or(Ok(()), |()| Err(io::ErrorKind::BrokenPipe.into())));
        let mut events = events.iter().map(|method| format!(r#"{{"method": "{method}"}}"#).into_bytes());
        let receive = Box::new(move || {
            hung_up.iter().count();
            events.next()
        });
        Connection::open(Wire { send, receive }).unwrap()
    }

    #[test]
    fn a_send_that_fails_under_a_listeners_lock_only_fails() {
        let (connection, listener) = (dead_browser(&["First", "Second"]), Arc::new(Guarded::default()));
        let root = connection.root();
        root.listen(listener.clone()).unwrap();
        let held = listener.0.lock();
        assert_eq!(root.send(fetch::Disable {}).take(), Some(Err(Fault::Disconnected)));
        assert_eq!(root.listen(listener.clone()), Err(Fault::Disconnected));
        drop(held);
        connection.finish();
        let heard = ["First Some(Err(Disconnected))", "Second Some(Err(Disconnected))", "Disconnected"];
        assert_eq!(*listener.0.lock(), heard);
    }
}
