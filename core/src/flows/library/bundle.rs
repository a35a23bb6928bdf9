//! A flow with all that it needs from the store: what a person approves, and what its file holds.

use crate::error::{Code, Result};
use crate::model::canonical;
use crate::model::limits::CALL_DEPTH;
use crate::model::memory::flow::{Cause, Flow};
use crate::model::memory::sign_in::SignIn;
use crate::model::memory::site::Quirk;
use crate::model::script::step::{NEWEST_FORMAT, Step, walk};
use crate::model::script::traits::Action;
use crate::model::text::template::{Syntax, fill, literal};
use crate::steps::Catalogue;
use crate::store::{Store, StoredFlow};

#[derive(Clone)]
pub(crate) struct Bundle {
    pub flow: Flow,
    /// The flows that it calls, at any depth, each after those that it calls itself.
    pub parts: Vec<Flow>,
}

/// The stored flows that one calls.
#[derive(Default)]
pub(crate) struct Callees {
    pub found: Vec<StoredFlow>,
    pub missing: Vec<String>,
}

/// Which revision of a called flow is meant.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Meant {
    Running,
    /// One that was imported, perhaps in its caller's file, and waits for approval. A repair is not meant.
    UnderReview,
}

/// The name of the flow that a step calls.
pub(crate) fn called_by(step: &Step, catalogue: &Catalogue) -> Option<String> {
    literal(step.text_param("name").filter(|_| catalogue.traits(step).action == Action::Flow)?)
}

impl Callees {
    pub fn of(store: &Store, flow: &Flow, meant: Meant, catalogue: &Catalogue) -> Result<Self> {
        let mut callees = Self::default();
        callees.add(store, flow, meant, 1, catalogue).map(|()| callees)
    }

    fn add(
        &mut self,
        store: &Store,
        flow: &Flow,
        meant: Meant,
        depth: usize,
        catalogue: &Catalogue,
    ) -> Result<()> {
        for name in walk(&flow.steps).filter_map(|step| called_by(step, catalogue)) {
            // A run refuses to go that deep, and says why.
            let is_known = self.missing.contains(&name) || self.found.iter().any(|it| it.flow.name == name);
            if is_known || CALL_DEPTH.check(depth).is_err() {
                continue;
            }
            let current = match store.flow(&name) {
                Err(error) if error.code() == Code::NotFound => {
                    self.missing.push(name);
                    continue;
                }
                found => found?,
            };
            let proposed = current.proposed.filter(|_| meant == Meant::UnderReview);
            let proposed = proposed.map(|revision| store.revision(&name, revision)).transpose()?;
            let callee = proposed.filter(|it| it.cause == Cause::Imported).unwrap_or(current);
            self.add(store, &callee.flow, meant, depth + 1, catalogue)?;
            self.found.retain(|it| it.flow.name != name);
            self.found.push(callee);
        }
        Ok(())
    }
}

impl Bundle {
    pub fn of(store: &Store, flow: &Flow, callees: &Callees) -> Result<Self> {
        let parts = callees
            .found
            .iter()
            .map(|callee| self_contained(store, &callee.flow))
            .collect::<Result<Vec<_>>>()?;
        let mut flow = self_contained(store, flow)?;
        if !parts.is_empty() || !callees.missing.is_empty() {
            flow.version = NEWEST_FORMAT;
        }
        Ok(Self { flow, parts })
    }

    /// Covers all that decides what a run of it does.
    pub fn fingerprint(&self) -> String {
        let parts = Vec::from_iter(self.parts.iter().map(|part| (&part.name, part.fingerprint())));
        if parts.is_empty() {
            self.flow.fingerprint()
        } else {
            canonical::hash((self.flow.fingerprint(), parts))
        }
    }
}

/// The flow with what its runs take from the site's record: the latest way to sign in as its account, and the banners
/// that are dismissed there.
pub(super) fn self_contained(store: &Store, flow: &Flow) -> Result<Flow> {
    let mut flow = flow.clone();
    if let Some(own) = flow.sign_in.take() {
        let example =
            |name: &str| flow.args.get(name).map(|it| it.default.as_ref().unwrap_or(&it.example).clone());
        let account =
            fill(&own.account, Syntax::Text, &mut |slot| Ok(example(slot.name).unwrap_or_default()))?;
        let key = SignIn { account, ..own.clone() }.key();
        let latest =
            store.sign_ins(&flow.origin)?.into_iter().find(|it| it.key() == key && it.steps != own.steps);
        let approved = store.site_requests(&flow.origin)?.approved;
        let sides = latest
            .iter()
            .flat_map(|it| &it.side)
            .filter(|it| approved.contains(it) && !flow.side.contains(it));
        flow.side.extend(Vec::from_iter(sides.cloned()));
        let SignIn { account, first, .. } = own.clone();
        flow.sign_in =
            Some(latest.map_or(own, |latest| SignIn { account, first, side: Vec::new(), ..latest }));
    }
    for Quirk { pattern, when, steps, .. } in store.quirks(&flow.origin)? {
        let button =
            steps.first().and_then(Step::target).filter(|it| steps.len() == 1 && Some(it) == when.as_ref());
        let is_click = |button: &_| steps[0] == Step::new("click", serde_json::json!({"target": button}));
        let is_new = |button: &_| !flow.dismiss.contains(button);
        let button = button.filter(|it| pattern.is_none() && is_click(it) && is_new(it));
        flow.dismiss.extend(button);
    }
    Ok(flow.versioned())
}
