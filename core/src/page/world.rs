//! Calls into Wellworn's script, which runs in an isolated world of each document.

use std::marker::PhantomData;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::calls::{AdoptRoot, Call, ElementNumbered, NodeCall, NumberOf, Setup, SuspectHosts};
use super::size;
use crate::cdp::protocol::dom::{DescribeNode, FrameOwner, GetFrameOwner, ResolveNode};
use crate::cdp::protocol::page::CreateIsolatedWorld;
use crate::cdp::protocol::runtime::{Argument, CallFunctionOn, Evaluate, Evaluated, RemoteObject};
use crate::cdp::{Channel, Pending};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::to_json;
use crate::tab::{Scripts, Settings, Tab, WORLD, World};

/// The isolated world's script leaves all but the bridge until it is needed. V8 keeps what it has compiled of such a
/// script from one page to the next, which it does not for an evaluation.
pub(crate) static SCRIPTS: Scripts = Scripts {
    isolated: include_str!("script/generated/isolated.js"),
    hook: include_str!("script/generated/hook.js"),
};

/// Calls the script's one function, which is the object that it is called on.
const DISPATCH: &str = "function (name, request) { return this(name, request); }";

/// An expression that starts the script, if need be, and gives its one function.
pub(super) fn start_script(settings: &Settings) -> String {
    let setup = Setup { limits: size::LIMITS, skips_animations: settings.page.skip_animations };
    format!("wellwornStart({})", to_json(setup))
}

/// Requests and replies travel as text, because the extension's way sorts an object's keys and drops its nulls.
fn as_text(request: &impl Serialize) -> String {
    to_json(request).to_string()
}

/// One document of one frame. Calls on it fail as stale once it is replaced.
#[derive(Clone)]
pub(super) struct Document {
    pub tab: Arc<Tab>,
    pub frame: String,
    pub id: u64,
    pub channel: Channel,
    world: World,
}

impl Tab {
    /// The frame's current document, with the script in it.
    pub(super) fn document(self: &Arc<Self>, frame: &str, deadline: Deadline) -> Result<Document> {
        self.check_usable()?;
        let known =
            self.state().frames.get(frame).map(|it| (it.document, it.channel.clone(), it.world.clone()));
        let (id, channel, world) = known.ok_or_else(Error::stale)?;
        let document = |world| Document {
            tab: self.clone(),
            frame: frame.to_owned(),
            id,
            channel: channel.clone(),
            world,
        };
        if let Some(world) = world {
            return Ok(document(world));
        }
        let coming = self
            .state()
            .frames
            .get_mut(frame)
            .filter(|it| it.document == id)
            .and_then(|it| it.coming_world.take());
        let context = match coming {
            Some(created) => self.reply(&created, deadline)?.execution_context_id,
            None => self.isolated_world(&channel, frame, deadline)?,
        };
        let evaluate = |code: &str| self.reply(&channel.send(Evaluate::in_context(code, context)), deadline);
        let start = start_script(&self.settings);
        let Evaluated { result, exception_details } = match evaluate(&start)? {
            // A document in which scripts are off, or that came by an unusual way, has not run it.
            Evaluated { exception_details: Some(_), .. } => {
                evaluate(&format!("{}{start}", SCRIPTS.isolated))?
            }
            started => started,
        };
        if let Some(thrown) = exception_details {
            let message =
                format!("this browser cannot run Wellworn's script ({}). Upgrade it.", thrown.message());
            return Err(Error::new(Code::Protocol, message));
        }
        let world = World { object: result.object_id.ok_or_else(Error::stale)?.into(), context };
        let mut state = self.state();
        let current = state.frames.get_mut(frame).filter(|it| it.document == id).ok_or_else(Error::stale)?;
        current.world = Some(world.clone());
        Ok(document(world))
    }

    /// The id of the isolated world's context in the frame's current document.
    pub(super) fn isolated_world(&self, channel: &Channel, frame: &str, deadline: Deadline) -> Result<i64> {
        let created = channel.send(CreateIsolatedWorld { frame_id: frame.to_owned(), world_name: WORLD });
        Ok(self.reply(&created, deadline)?.execution_context_id)
    }

    pub(super) fn main_document(self: &Arc<Self>, deadline: Deadline) -> Result<Document> {
        self.document(&self.target_id, deadline)
    }
}

impl Document {
    pub fn is_main(&self) -> bool {
        self.frame == self.tab.target_id
    }

    pub fn is_current(&self) -> bool {
        self.tab.state().frames.get(&self.frame).is_some_and(|frame| frame.document == self.id)
    }

    /// Starts a call. Values travel as arguments, never as source.
    pub fn send<C: Call>(&self, call: C) -> PendingCall<C::Reply> {
        tracing::trace!(name = C::NAME, "asked");
        self.start(C::NAME, Argument::Value(as_text(&call)), true)
    }

    pub fn call<C: Call>(&self, call: C, deadline: Deadline) -> Result<C::Reply> {
        self.send(call).wait(deadline)
    }

    fn start<T>(
        &self,
        name: &str,
        request: Argument<impl Serialize>,
        return_by_value: bool,
    ) -> PendingCall<T> {
        let call = CallFunctionOn::new(DISPATCH, &self.world.object, (Argument::Value(name), request));
        let pending = self.channel.send(CallFunctionOn { return_by_value, ..call });
        PendingCall { pending, document: self.clone(), reply: PhantomData }
    }

    /// The protocol's handle on a numbered element.
    pub fn object_of(&self, node: u32, deadline: Deadline) -> Result<String> {
        self.object_from(ElementNumbered { node }, deadline)
    }

    /// The same for the element that a call gives.
    pub fn object_from<C: Call>(&self, call: C, deadline: Deadline) -> Result<String> {
        let call = self.start::<()>(C::NAME, Argument::Value(as_text(&call)), false);
        call.remote(deadline)?.object_id.ok_or_else(Error::stale)
    }

    pub fn call_on_node<C: NodeCall>(&self, _: C, backend_node: i64, deadline: Deadline) -> Result<C::Reply> {
        let resolve = ResolveNode { backend_node_id: backend_node, execution_context_id: self.world.context };
        let object = self.tab.reply(&self.channel.send(resolve), deadline)?.object;
        let node = Argument::<C>::ObjectId(object.object_id.ok_or_else(Error::stale)?);
        self.start(C::NAME, node, true).wait(deadline)
    }

    /// The parent's document, and this frame's element there. `None` for the main frame.
    pub fn owner(&self, deadline: Deadline) -> Result<Option<(Document, u32)>> {
        let known = self.tab.state().frames.get(&self.frame).map(|frame| (frame.parent.clone(), frame.owner));
        let (Some(parent), cached) = known.ok_or_else(Error::stale)? else { return Ok(None) };
        let parent = self.tab.document(&parent, deadline)?;
        if let Some((_, node)) = cached.filter(|(document, _)| *document == parent.id) {
            return Ok(Some((parent, node)));
        }
        let asked = parent.channel.send(GetFrameOwner { frame_id: self.frame.clone() });
        let FrameOwner { backend_node_id } = self.tab.reply(&asked, deadline)?;
        let node = parent.call_on_node(NumberOf {}, backend_node_id, deadline)?;
        if let Some(frame) = self.tab.state().frames.get_mut(&self.frame) {
            frame.owner = Some((parent.id, node));
        }
        Ok(Some((parent, node)))
    }

    /// Lets the script into closed shadow roots that were written in HTML, which the hook never sees made.
    pub fn open_closed_roots(&self, thorough: bool, deadline: Deadline) -> Result<bool> {
        let mut opened = false;
        for host in self.call(SuspectHosts { thorough }, deadline)? {
            let describe = DescribeNode { object_id: self.object_of(host, deadline)?, depth: 0 };
            let roots = self.tab.reply(&self.channel.send(describe), deadline)?.node.shadow_roots;
            if let Some(root) =
                roots.first().filter(|root| root.shadow_root_type.as_deref() == Some("closed"))
            {
                self.call_on_node(AdoptRoot {}, root.backend_node_id, deadline)?;
                opened = true;
            }
        }
        Ok(opened)
    }
}

/// A call into the script that has been sent.
pub(super) struct PendingCall<T> {
    pending: Pending<Evaluated>,
    pub document: Document,
    reply: PhantomData<T>,
}

impl<T: DeserializeOwned> PendingCall<T> {
    pub fn wait(&self, deadline: Deadline) -> Result<T> {
        self.remote(deadline)?.parse_text().map_err(|error| {
            Error::new(Code::Protocol, format!("the page script's answer is unreadable: {error}"))
        })
    }

    fn remote(&self, deadline: Deadline) -> Result<RemoteObject> {
        let Document { tab, frame, id, .. } = &self.document;
        let evaluated: Evaluated = tab.reply(&self.pending, deadline).inspect_err(|error| {
            if error.is_stale() {
                tab.state().frames.forget_world(frame, *id);
            }
        })?;
        let Some(message) = evaluated.exception_details.map(|thrown| thrown.message()) else {
            return Ok(evaluated.result);
        };
        Err(match message.split_once("': ").filter(|_| message.ends_with("is not a valid selector.")) {
            Some((_, cause)) => {
                Error::bad_input(format!("{cause} Use plain CSS, or a role, label or text target."))
            }
            None => size::refusal(&message).unwrap_or_else(|| {
                Error::new(Code::Protocol, format!("the page could not be read: {message}"))
            }),
        })
    }
}
