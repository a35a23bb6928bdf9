//! Decides whether a step read, signed in, or wrote.

use std::collections::{HashMap, HashSet};

use crate::model::changes::Effect;
use crate::model::meaning::{is_drastic, is_drastic_url, says};
use crate::model::pattern::{after_host, origin_of};
use crate::model::step::Step;
use crate::model::template::strings;
use crate::page::Trace;

const SIGNING_IN: [&str; 8] =
    ["login", "logon", "signin", "session", "sessions", "authenticate", "auth", "token"];
const NOT_SIGNING_IN: [&str; 7] = ["signup", "register", "create", "delete", "remove", "change", "reset"];

/// What has been typed and not yet submitted, and who has signed in.
#[derive(Default)]
pub(super) struct Effects {
    typed: HashMap<(u64, u32), Typed>,
    /// The texts that went into those fields, and their origin.
    texts: (Option<String>, HashSet<String>),
    /// By origin: the texts with which the session last signed in.
    sign_ins: HashMap<Option<String>, HashSet<String>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Typed {
    Text,
    Password,
    NewPassword,
}

impl Effects {
    /// Whether the session is known to have signed in to the site of `url`, and not as `user`.
    pub fn has_other_user(&self, url: &str, user: &str) -> bool {
        self.sign_ins.get(&origin_of(url)).is_some_and(|texts| !texts.contains(user))
    }

    pub fn judge(&mut self, step: &Step, trace: &Trace, wrote: bool) -> Effect {
        for touch in trace.touches.iter().filter(|touch| touch.tool == "type") {
            self.typed.retain(|(document, _), _| *document == touch.node.0);
            if self.typed.is_empty() {
                self.texts = (touch.origin.clone(), HashSet::new());
            }
            self.texts.1.extend(step.params.values().flat_map(strings));
            let kind = match (touch.facts.new_password, touch.facts.password) {
                (true, _) => Typed::NewPassword,
                (_, true) => Typed::Password,
                _ => Typed::Text,
            };
            self.typed.insert(touch.node, kind);
        }
        if wrote || trace.sent_on_socket || (trace.inputs > 0 && trace.lost_sight && could_write(step)) {
            return Effect::Write;
        }
        let writes: Vec<&str> =
            trace.requests.iter().filter(|it| it.is_write()).map(|it| path_of(&it.url)).collect();
        let control = trace.touches.last().filter(|touch| touch.tool == "click").map(|touch| &touch.facts);
        let name = control.and_then(|facts| facts.identity.name.as_deref()).unwrap_or_default();
        if writes.is_empty() {
            let followed = control.and_then(|facts| facts.href.as_deref()).or(step.text_param("url"));
            let went_somewhere = followed.is_some() || !trace.requests.is_empty();
            let was_stopped = trace.requests.iter().any(|request| request.stopped);
            let is_drastic =
                followed.is_some_and(is_drastic_url) || (went_somewhere && !was_stopped && is_drastic(name));
            return if is_drastic && trace.inputs > 0 { Effect::Write } else { Effect::Read };
        }
        let typed: Vec<Typed> = self.typed.drain().map(|(_, kind)| kind).collect();
        let count = |kind| typed.iter().filter(|other| **other == kind).count();
        let is_credentials =
            count(Typed::Password) == 1 && count(Typed::NewPassword) == 0 && count(Typed::Text) <= 1;
        let clues = format!("{name} {}", writes[0]);
        if is_credentials
            && (step.tool == "login" || says(&clues, &SIGNING_IN))
            && !says(&clues, &NOT_SIGNING_IN)
        {
            let (origin, texts) = std::mem::take(&mut self.texts);
            self.sign_ins.insert(origin, texts);
            return Effect::SignIn;
        }
        Effect::Write
    }
}

/// Whether an action has to count as a write when nobody saw what came of it. Going to an address sends a GET.
pub(super) fn could_write(step: &Step) -> bool {
    match step.tool.as_str() {
        "navigate" | "open_tab" => step.text_param("url").is_some_and(is_drastic_url),
        "login" | "wait_for_selector" | "wait_for_response" | "wait_for_network_idle" => false,
        _ => true,
    }
}

/// The path and query, without the host, whose name says nothing of the request.
fn path_of(url: &str) -> &str {
    after_host(url).unwrap_or_default()
}
