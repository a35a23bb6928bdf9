//! The frames that a target can be in: asking them all at once, and choosing among their answers.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::element::Brief;
use super::obstacle::Obstacle;
use super::ready::Attempt;
use crate::error::{Code, Result};
use crate::model::script::target::{Query, Target};
use crate::model::to_json;
use crate::page::Page;
use crate::page::size::refuses_document;
use crate::page::world::Document;

/// An advert that never answers must not hold up the page around it.
pub(in crate::page) const FRAME_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
pub(in crate::page) struct Found {
    pub count: usize,
    pub rank: i32,
    pub exact: bool,
    pub doubtful: bool,
    pub matches: Vec<Brief>,
}

#[derive(Default, Deserialize)]
pub(in crate::page) struct FrameFacts {
    pub reachable: bool,
    pub shown: bool,
    pub name: String,
    pub target: Option<Target>,
}

/// A target as one document's script takes it.
pub(in crate::page) type Scope = (Document, Value);

fn with(object: &Value, key: &str, value: Value) -> Value {
    let mut object = object.clone();
    object[key] = value;
    object
}

impl Page {
    /// Asks every frame, and narrows the scopes to the one that holds the one best match.
    pub(in crate::page) fn choose_among(
        &self,
        scopes: Vec<Scope>,
        nth: Option<usize>,
        ask: &dyn Fn(Value) -> Value,
    ) -> Attempt<(Scope, Found)> {
        let unnumbered = |(document, mut query): Scope| {
            query.as_object_mut().map(|query| query.shift_remove("nth"));
            (document, query)
        };
        let scopes: Vec<Scope> = scopes.into_iter().map(unnumbered).collect();
        let mut answers = self.ask_each::<Found>(scopes, "locate", ask)?;
        answers.retain(|(_, found)| found.count > 0);
        let any_exact = answers.iter().any(|(_, found)| found.exact || found.doubtful);
        if answers.len() > 1 {
            for ((document, _), found) in &mut answers {
                if !self.frame_facts(document)?.reachable {
                    // Keeps only whether it is exact: it ranks as hidden.
                    found.rank &= 2;
                }
            }
        }
        let best = answers.iter().map(|(_, found)| found.rank).max();
        answers.retain(|(_, found)| Some(found.rank) == best);
        let count = answers.iter().map(|(_, found)| found.count).sum();
        if nth.is_none() && count > 1 {
            let each = |((document, _), found): (Scope, Found)| {
                found.matches.into_iter().map(move |it| (document.clone(), it))
            };
            return Ok(Err(Obstacle::Ambiguous {
                count,
                matches: answers.into_iter().flat_map(each).collect(),
            }));
        }
        let mut place = nth.unwrap_or(0);
        for ((document, mut query), mut found) in answers {
            if place < found.count {
                if nth.is_some() {
                    query["nth"] = place.into();
                }
                found.doubtful = any_exact && !found.exact;
                return Ok(Ok(((document, query), found)));
            }
            place -= found.count;
        }
        Ok(Err(Obstacle::Missing))
    }

    /// Calls a method in each scope at once. A child frame that does not answer, or is too large to, is left out.
    pub(in crate::page) fn ask_each<T: DeserializeOwned>(
        &self,
        scopes: Vec<Scope>,
        method: &str,
        ask: &dyn Fn(Value) -> Value,
    ) -> Result<Vec<(Scope, T)>> {
        let calls: Vec<_> =
            scopes.iter().map(|(document, query)| document.send::<T>(method, ask(query.clone()))).collect();
        let (mut answers, mut soon) = (Vec::new(), None);
        for (scope, call) in scopes.into_iter().zip(calls) {
            let is_main = scope.0.is_main();
            let deadline = if is_main {
                self.deadline()
            } else {
                *soon.get_or_insert(self.deadline().within(FRAME_PATIENCE))
            };
            match call.wait(deadline) {
                Ok(answer) => answers.push((scope, answer)),
                Err(error) if !is_main && (error.code() == Code::Timeout || refuses_document(&error)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(answers)
    }

    /// The document of each frame that answers, the main one first.
    pub(in crate::page) fn documents(&self) -> Result<Vec<Document>> {
        let mut documents = vec![self.tab.main_document(self.deadline())?];
        let children: Vec<String> =
            self.tab.state().frames.all().skip(1).map(|frame| frame.id.clone()).collect();
        let soon = self.deadline().within(FRAME_PATIENCE);
        documents.extend(children.iter().filter_map(|frame| self.tab.document(frame, soon).ok()));
        Ok(documents)
    }

    /// Where a target can match, and what to ask there.
    pub(in crate::page) fn scopes(&self, target: &Target) -> Result<Vec<Scope>> {
        let query = match target {
            Target::Ref(handle) => {
                return self.resolve(*handle).map(|(document, node)| vec![(document, json!({"node": node}))]);
            }
            Target::Query(query) => query,
        };
        let bare = to_json(Query { within: None, ..(**query).clone() });
        let documents = self.documents()?;
        let Some(within) = &query.within else {
            return Ok(documents.into_iter().map(|document| (document, bare.clone())).collect());
        };
        let outer = self.scopes(within)?;
        // A frame whose element lies in the container is in it as a whole, and so are the frames in that.
        let mut whole: Vec<Document> = Vec::new();
        for document in documents.into_iter().skip(1) {
            let Ok(Some((parent, owner))) = document.owner(self.deadline()) else { continue };
            let is_inside = match outer.iter().find(|(candidate, _)| candidate.id == parent.id) {
                _ if whole.iter().any(|inside| inside.id == parent.id) => true,
                Some((_, target)) => {
                    parent.call("isWithin", json!({"target": target, "node": owner}), self.deadline())?
                }
                None => false,
            };
            whole.extend(is_inside.then_some(document));
        }
        let narrowed =
            outer.into_iter().filter(|(document, _)| whole.iter().all(|inside| inside.id != document.id));
        let mut scopes: Vec<Scope> =
            narrowed.map(|(document, within)| (document, with(&bare, "within", within))).collect();
        scopes.extend(whole.into_iter().map(|document| (document, bare.clone())));
        Ok(scopes)
    }

    /// How a frame stands in the frames around it. Its `target` finds its element from the top.
    pub(in crate::page) fn frame_facts(&self, document: &Document) -> Result<FrameFacts> {
        let Some((parent, node)) = document.owner(self.deadline())? else {
            return Ok(FrameFacts { reachable: true, shown: true, ..FrameFacts::default() });
        };
        let own: FrameFacts = parent.call("frameFacts", json!({"node": node}), self.deadline())?;
        let outer = self.frame_facts(&parent)?;
        Ok(FrameFacts {
            reachable: own.reachable && outer.reachable,
            shown: own.shown && outer.shown,
            name: own.name,
            target: own.target.map(|target| target.inside(outer.target.as_ref())),
        })
    }

    /// The script checks that a target is unique in its own frame. This checks the others.
    pub(in crate::page) fn unique_in_all_frames(
        &self,
        document: &Document,
        targets: Vec<Target>,
    ) -> Result<Vec<Target>> {
        if targets.is_empty() || self.tab.state().frames.all().count() == 1 {
            return Ok(targets);
        }
        let frame = self.frame_facts(document)?.target;
        let is_unique = |target: &Target| {
            let nth = target.query().and_then(|query| query.nth);
            let chosen = self
                .scopes(target)
                .and_then(|scopes| self.choose_among(scopes, nth, &|it| json!({"target": it})));
            matches!(chosen, Ok(Ok(((found, _), _))) if found.id == document.id)
        };
        let unique =
            |target: Target| [target.clone(), target.inside(frame.as_ref())].into_iter().find(is_unique);
        Ok(targets.into_iter().filter_map(unique).collect())
    }

    pub(in crate::page) fn open_closed_roots(&self, thorough: bool) -> bool {
        let soon = self.deadline().within(FRAME_PATIENCE);
        let documents = self.documents().unwrap_or_default();
        documents
            .iter()
            .filter(|document| document.open_closed_roots(thorough, soon).unwrap_or(false))
            .count()
            > 0
    }
}
