//! The frames that a target can be in: asking them all at once, and choosing among their answers.

use std::time::Duration;

use serde::de::DeserializeOwned;

use super::obstacle::{Attempt, Obstacle};
use crate::error::{Code, Result};
use crate::model::script::target::Target;
use crate::page::Page;
use crate::page::calls::{Call, DescribeFrame, Found, FrameFacts, IsWithin, Locate, Locator};
use crate::page::size::refuses_document;
use crate::page::world::{Document, PendingCall};

/// An advert that never answers must not hold up the page around it.
pub(in crate::page) const FRAME_PATIENCE: Duration = Duration::from_secs(2);

/// A document, and what to look for in it.
pub(in crate::page) type Scope = (Document, Locator);

impl Page {
    /// Asks every frame, and narrows the scopes to the one that holds the one best match.
    pub(super) fn choose_among(
        &self,
        scopes: Vec<Scope>,
        nth: Option<usize>,
        to_press: bool,
    ) -> Attempt<(Scope, Found)> {
        let mut answers = self.ask_each(unnumbered(scopes), |target| Locate { target, to_press })?;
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
        for ((document, mut locator), mut found) in answers {
            if place < found.count {
                locator.nth = nth.and(Some(place));
                found.doubtful = any_exact && !found.exact;
                return Ok(Ok(((document, locator), found)));
            }
            place -= found.count;
        }
        Ok(Err(Obstacle::Missing))
    }

    /// Makes a call in each scope at once.
    pub(in crate::page) fn ask_each<C: Call>(
        &self,
        scopes: Vec<Scope>,
        ask: impl Fn(Locator) -> C,
    ) -> Result<Vec<(Scope, C::Reply)>> {
        let calls = scopes
            .into_iter()
            .map(|(document, locator)| (document.send(ask(locator.clone())), (document, locator)));
        self.await_replies(calls.collect())
    }

    /// Makes a call in each of these documents at once.
    pub(in crate::page) fn ask_documents<C: Call>(
        &self,
        documents: impl IntoIterator<Item = Document>,
        ask: impl Fn(&Document) -> C,
    ) -> Result<Vec<(Document, C::Reply)>> {
        self.await_replies(documents.into_iter().map(|it| (it.send(ask(&it)), it)).collect())
    }

    /// A child frame that does not answer, or is too large to, is left out.
    pub(in crate::page) fn await_replies<K, T: DeserializeOwned>(
        &self,
        calls: Vec<(PendingCall<T>, K)>,
    ) -> Result<Vec<(K, T)>> {
        let (mut replies, mut soon) = (Vec::new(), None);
        for (call, key) in calls {
            let is_main = call.document.is_main();
            let deadline = if is_main {
                self.deadline()
            } else {
                *soon.get_or_insert(self.deadline().within(FRAME_PATIENCE))
            };
            match call.wait(deadline) {
                Ok(reply) => replies.push((key, reply)),
                Err(error) if !is_main && (error.code() == Code::Timeout || refuses_document(&error)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(replies)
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
                return self.resolve(*handle).map(|(document, node)| vec![(document, Locator::node(node))]);
            }
            Target::Query(query) => query,
        };
        let bare = Locator { within: None, ..Locator::from(&**query) };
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
                    parent.call(IsWithin { target: target.clone(), node: owner }, self.deadline())?
                }
                None => false,
            };
            whole.extend(is_inside.then_some(document));
        }
        let narrowed =
            outer.into_iter().filter(|(document, _)| whole.iter().all(|inside| inside.id != document.id));
        let mut scopes: Vec<Scope> = narrowed
            .map(|(document, within)| (document, Locator { within: Some(Box::new(within)), ..bare.clone() }))
            .collect();
        scopes.extend(whole.into_iter().map(|document| (document, bare.clone())));
        Ok(scopes)
    }

    /// How a frame stands in the frames around it. Its `target` finds its element from the top.
    pub(in crate::page) fn frame_facts(&self, document: &Document) -> Result<FrameFacts> {
        let Some((parent, node)) = document.owner(self.deadline())? else {
            return Ok(FrameFacts { reachable: true, shown: true, ..FrameFacts::default() });
        };
        let own = parent.call(DescribeFrame { node }, self.deadline())?;
        let outer = self.frame_facts(&parent)?;
        Ok(FrameFacts {
            reachable: own.reachable && outer.reachable,
            shown: own.shown && outer.shown,
            name: own.name,
            target: own.target.map(|target| target.inside(outer.target.as_ref())),
        })
    }

    /// The script checks that a target is unique in its own frame. This checks the others.
    pub(super) fn unique_in_all_frames(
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
            let chosen = self.scopes(target).and_then(|scopes| self.choose_among(scopes, nth, false));
            matches!(chosen, Ok(Ok(((found, _), _))) if found.id == document.id)
        };
        let unique =
            |target: Target| [target.clone(), target.inside(frame.as_ref())].into_iter().find(is_unique);
        Ok(targets.into_iter().filter_map(unique).collect())
    }

    /// The same once the element may have changed or gone, when only the other frames can be asked.
    pub(in crate::page) fn apart_from_other_frames(
        &self,
        document: &Document,
        targets: &[Target],
    ) -> Vec<Target> {
        let frame = self.frame_facts(document).ok().and_then(|facts| facts.target);
        let has_rival = |target: &Target| {
            let others = |scopes: Vec<Scope>| {
                scopes.into_iter().filter(|(it, _)| it.frame != document.frame).collect()
            };
            let chosen =
                self.scopes(target).and_then(|scopes| self.choose_among(others(scopes), None, false));
            matches!(chosen, Ok(Ok(_) | Err(Obstacle::Ambiguous { .. })))
        };
        let apart = |target: &Target| {
            [target.clone(), target.clone().inside(frame.as_ref())].into_iter().find(|it| !has_rival(it))
        };
        Some(Vec::from_iter(targets.iter().filter_map(apart)))
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| targets.to_vec())
    }

    pub(in crate::page) fn open_closed_roots(&self, thorough: bool) -> bool {
        let soon = self.deadline().within(FRAME_PATIENCE);
        let Ok(documents) = self.documents() else { return false };
        documents
            .iter()
            .filter(|document| document.open_closed_roots(thorough, soon).unwrap_or(false))
            .count()
            > 0
    }
}

/// With several frames, a place is counted across them all.
pub(in crate::page) fn unnumbered(scopes: Vec<Scope>) -> Vec<Scope> {
    scopes.into_iter().map(|(document, locator)| (document, Locator { nth: None, ..locator })).collect()
}
