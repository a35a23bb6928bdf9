//! Calls into Wellworn's script, which runs in an isolated world of each document.

use std::marker::PhantomData;
use std::sync::Arc;

use once_cell::sync::Lazy;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::size;
use crate::cdp::protocol::dom::{DescribeNode, FrameOwner, GetFrameOwner, ResolveNode};
use crate::cdp::protocol::page::CreateIsolatedWorld;
use crate::cdp::protocol::runtime::{Argument, CallFunctionOn, Evaluate, Evaluated, RemoteObject};
use crate::cdp::{Channel, Pending};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::tab::{Scripts, Tab, WORLD, World};

macro_rules! modules {
    ($($name:literal)*) => { [$(include_str!(concat!("script/", $name, ".js"))),*] };
}

/// In an order in which each module's top level finds what it uses.
const MODULES: &[&str] = &modules! {
    "memo" "tree" "text" "role" "name" "editors" "handles" "looks" "areas" "reach" "state" "selectors" "locate"
    "durable" "brief" "likeness" "aim" "hovering" "guard" "hosts" "notices" "outcome" "hurry" "loading" "clipboard"
    "rest" "editing" "actions" "options" "scout" "find" "read" "tables" "rows" "lists" "pagers" "listing" "shown"
    "outline" "markdown" "markup" "picture" "drag" "transfer" "structure" "person" "size" "main"
};

/// Runs in each new document, and leaves all but the bridge until it is needed. V8 keeps what it has compiled of such a
/// script from one page to the next, which it does not for an evaluation.
pub(super) static SCRIPT: Lazy<String> = Lazy::new(|| {
    let rest = bundle(MODULES, &format!("setLimits({}); return main;", size::figures()));
    bundle(
        &modules!("bridge"),
        &format!("globalThis.wellwornLoad ??= () => (globalThis.wellwornMain ??= {rest});"),
    )
});
static HOOK: Lazy<String> = Lazy::new(|| bundle(&modules!("hook"), ""));
pub(crate) static SCRIPTS: Lazy<Scripts> = Lazy::new(|| Scripts { isolated: &SCRIPT, hook: &HOOK });

/// Joins modules into one function, so that building needs no Node. They share its scope.
fn bundle(modules: &[&str], ending: &str) -> String {
    let mut script = String::from("(() => {\n'use strict';\n");
    let mut in_import = false;
    for line in modules.iter().flat_map(|module| module.lines()).map(str::trim_start) {
        let is_import = in_import || line.starts_with("import ");
        in_import = is_import && !line.ends_with(';');
        let is_comment = line.starts_with("//") || line.starts_with("* ") || line == "/**" || line == "*/";
        if !is_import && !is_comment {
            script.extend([line.strip_prefix("export ").unwrap_or(line), "\n"]);
        }
    }
    script + ending + "})()"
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
        let context = self.isolated_world(&channel, frame, deadline)?;
        let evaluate = |code: &str| self.reply(&channel.send(Evaluate::in_context(code, context)), deadline);
        let Evaluated { result, exception_details } = match evaluate("wellwornLoad()")? {
            // A document in which scripts are off, or that came by an unusual way, has not run it.
            Evaluated { exception_details: Some(_), .. } => {
                evaluate(&format!("{}; wellwornLoad()", *SCRIPT))?
            }
            loaded => loaded,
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

    /// Starts one of `main.js`'s methods. Values travel as arguments, never as source.
    pub fn send<T: DeserializeOwned>(&self, method: &str, request: Value) -> Call<T> {
        self.start(method, Argument::Value(request), true)
    }

    pub fn call<T: DeserializeOwned>(&self, method: &str, request: Value, deadline: Deadline) -> Result<T> {
        self.send(method, request).wait(deadline)
    }

    /// Calls a method for its effect.
    pub fn run(&self, method: &str, deadline: Deadline) -> Result<()> {
        self.call::<IgnoredAny>(method, Value::Null, deadline).map(drop)
    }

    fn start<T>(&self, method: &str, argument: Argument<Value>, by_value: bool) -> Call<T> {
        let call = CallFunctionOn::new(
            "function (method, request) { return this(method, request); }",
            &self.world.object,
            (Argument::Value(method), argument),
        );
        Call {
            pending: self.channel.send(CallFunctionOn { return_by_value: by_value, ..call }),
            document: self.clone(),
            result: PhantomData,
        }
    }

    /// The protocol's handle on a numbered element.
    pub fn object_of(&self, node: u32, deadline: Deadline) -> Result<String> {
        let call = self.start::<()>("element", Argument::Value(node.into()), false);
        call.remote(deadline)?.object_id.ok_or_else(Error::stale)
    }

    /// Calls a method on a node that only the browser could name.
    pub fn call_on_node<T: DeserializeOwned>(
        &self,
        method: &str,
        backend_node: i64,
        deadline: Deadline,
    ) -> Result<T> {
        let resolve = ResolveNode { backend_node_id: backend_node, execution_context_id: self.world.context };
        let object = self.tab.reply(&self.channel.send(resolve), deadline)?.object;
        self.start(method, Argument::ObjectId(object.object_id.ok_or_else(Error::stale)?), true)
            .wait(deadline)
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
        let node = parent.call_on_node("numberOf", backend_node_id, deadline)?;
        if let Some(frame) = self.tab.state().frames.get_mut(&self.frame) {
            frame.owner = Some((parent.id, node));
        }
        Ok(Some((parent, node)))
    }

    /// Lets the script into closed shadow roots that were written in HTML, which the hook never sees made.
    pub fn open_closed_roots(&self, thorough: bool, deadline: Deadline) -> Result<bool> {
        let mut opened = false;
        for host in self.call::<Vec<u32>>("suspectHosts", json!({"thorough": thorough}), deadline)? {
            let describe = DescribeNode { object_id: self.object_of(host, deadline)?, depth: 0 };
            let roots = self.tab.reply(&self.channel.send(describe), deadline)?.node.shadow_roots;
            if let Some(root) =
                roots.first().filter(|root| root.shadow_root_type.as_deref() == Some("closed"))
            {
                self.call_on_node::<IgnoredAny>("adoptRoot", root.backend_node_id, deadline)?;
                opened = true;
            }
        }
        Ok(opened)
    }
}

/// A call into the script that has been sent.
pub(super) struct Call<T> {
    pending: Pending<Evaluated>,
    pub document: Document,
    result: PhantomData<T>,
}

impl<T: DeserializeOwned> Call<T> {
    pub fn wait(&self, deadline: Deadline) -> Result<T> {
        self.remote(deadline)?.parse().map_err(|error| {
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

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    /// Functions of the same name would silently replace each other in the shared scope.
    #[test]
    fn top_level_names_are_unique() {
        let declaration =
            regex::Regex::new(r"(?m)^(?:export )?(?:async )?(?:function\*?|const|let|class) (\w+)").unwrap();
        let mut seen = HashSet::new();
        for name in super::MODULES
            .iter()
            .chain(&modules!("bridge"))
            .flat_map(|module| declaration.captures_iter(module))
        {
            assert!(seen.insert(name[1].to_owned()), "{} is declared twice", &name[1]);
        }
        assert!(seen.contains("main"));
    }
}
