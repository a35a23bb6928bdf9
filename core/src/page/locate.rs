//! Finds a target in every frame, and waits until one element is there to be used.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::element::{Brief, expired};
use super::obstacle::{Hindrance, Obstacle, Outcome};
use super::world::Document;
use super::{Page, Touch};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::recording::Facts;
use crate::model::step::Identity;
use crate::model::target::{Query, Target};
use crate::model::to_json;

/// How long an exact match has to show itself before a looser one, or a fallback, is taken.
const BENEFIT_OF_DOUBT: Duration = Duration::from_secs(1);
/// An advert that never answers must not hold up the page around it.
const FRAME_PATIENCE: Duration = Duration::from_secs(2);

/// Something for the page script to do with the element, in the same evaluation that finds it.
pub(super) struct Operation {
    /// One of `main.js`'s operations.
    pub name: &'static str,
    pub request: Value,
    /// The tool that it serves. Without one, it is part of a larger action and leaves no touch.
    pub tool: Option<&'static str>,
    /// For errors: "Nothing was …".
    pub undone: &'static str,
}

/// The element that an operation readied.
pub(super) struct Located {
    pub document: Document,
    pub brief: Brief,
}

/// The result of one try: done, or held up with no input delivered.
pub(super) type Attempt<T> = Result<Result<T, Obstacle>>;

#[derive(Deserialize)]
struct Found {
    count: usize,
    rank: i32,
    exact: bool,
    doubtful: bool,
    matches: Vec<Brief>,
}

#[derive(Deserialize)]
#[serde(bound = "T: DeserializeOwned")]
struct Acted<T> {
    found: Found,
    facts: Option<Facts>,
    outcome: Option<Outcome<T>>,
}

#[derive(Default, Deserialize)]
pub(super) struct FrameFacts {
    pub reachable: bool,
    pub shown: bool,
    pub name: String,
    pub target: Option<Target>,
}

/// A target as one document's script takes it.
pub(super) type Scope = (Document, Value);

struct Search<'a> {
    target: &'a Target,
    must_be: Option<Identity>,
    even_if_doubtful: bool,
}

impl Page {
    /// Waits for the target, readies it, and runs `attempt`, until that is done or patience runs out.
    pub(super) fn act<T: DeserializeOwned, R>(
        &mut self,
        target: &Target,
        operation: &Operation,
        mut attempt: impl FnMut(&mut Self, &Located, T) -> Attempt<R>,
    ) -> Result<R> {
        let (started, touches) = (Instant::now(), self.trace.touches.len());
        let give_up = self.deadline().within(self.errand.patience);
        let (mut blurred, mut looked_deeper, mut last) = (false, false, None);
        let mut subject = target.to_string();
        loop {
            let (inputs, is_late) =
                (self.trace.inputs, started.elapsed() >= BENEFIT_OF_DOUBT.min(self.errand.patience / 2));
            let tried = self.ready(target, operation, is_late, touches).and_then(|readied| match readied {
                Ok((located, outcome)) => {
                    subject = format!(
                        "{} {}",
                        located.brief.role,
                        crate::model::text::quote(&located.brief.name, 80)
                    );
                    match outcome {
                        Ok(ready) => attempt(self, &located, ready),
                        Err(hindrance) => Ok(Err(Obstacle::Hindered(located.document, hindrance))),
                    }
                }
                Err(obstacle) => Ok(Err(obstacle)),
            });
            match tried {
                Ok(Ok(done)) => return Ok(done),
                Ok(Err(obstacle)) => last = Some(obstacle),
                Err(error) if self.trace.inputs != inputs => return Err(error),
                // The deadline may fall in the middle of a look, and what the last look saw is the real cause.
                Err(error) if error.is_stale() || (error.code() == Code::Timeout && last.is_some()) => {}
                Err(error) if error.code() == Code::NoTab && self.follow_closed_tab() => {}
                Err(error) => return Err(error),
            }
            if give_up.passed()
                || last.as_ref().is_some_and(|obstacle| started.elapsed() >= obstacle.patience())
            {
                let explain =
                    |obstacle| self.explain(obstacle, target, &subject, operation.undone, started.elapsed());
                return Err(last.map_or_else(Error::stale, explain));
            }
            let helped = match &last {
                Some(Obstacle::Hindered(document, Hindrance::Disabled)) if !blurred => {
                    blurred = true;
                    self.blur(document)?
                }
                Some(Obstacle::Missing) if !looked_deeper => {
                    looked_deeper = true;
                    self.open_closed_roots(true)
                }
                _ => false,
            };
            if !helped {
                self.await_change(give_up);
            }
        }
    }

    /// Waits for the target, and gives what the operation says of it. No input is sent.
    pub(super) fn inspect<T: DeserializeOwned>(
        &mut self,
        target: &Target,
        operation: &Operation,
    ) -> Result<(Document, T)> {
        self.act(target, operation, |_, located, answer| Ok(Ok((located.document.clone(), answer))))
    }

    /// One look for the target, and then for its fallbacks.
    fn ready<T: DeserializeOwned>(
        &mut self,
        target: &Target,
        operation: &Operation,
        is_late: bool,
        touches: usize,
    ) -> Attempt<(Located, Result<T, Hindrance>)> {
        self.await_pending_navigation()?;
        self.begin();
        let own =
            self.ready_by(&Search { target, must_be: None, even_if_doubtful: is_late }, operation, touches)?;
        if !(is_late && operation.tool.is_some() && matches!(own, Err(Obstacle::Missing))) {
            return Ok(own);
        }
        self.trace.fallbacks_tried.clone_from(&self.errand.fallbacks);
        for target in &self.errand.fallbacks.clone() {
            let search = Search { target, must_be: self.errand.recorded.clone(), even_if_doubtful: false };
            if let Ok(readied) = self.ready_by(&search, operation, touches)? {
                self.trace.fell_back = true;
                return Ok(Ok(readied));
            }
        }
        Ok(own)
    }

    fn ready_by<T: DeserializeOwned>(
        &mut self,
        search: &Search,
        operation: &Operation,
        touches: usize,
    ) -> Attempt<(Located, Result<T, Hindrance>)> {
        let to_press = operation.name == "point";
        let ask = |target| json!({"target": target, "toPress": to_press, "mustBe": search.must_be.as_ref().map(to_json)});
        let mut scopes = self.scopes(search.target)?;
        let mut chosen = None;
        if scopes.len() != 1 {
            let nth = search.target.query().and_then(|query| query.nth);
            match self.choose_among(scopes, nth, &ask)? {
                Ok((_, found)) if found.doubtful && !search.even_if_doubtful => {
                    return Ok(Err(Obstacle::Doubtful));
                }
                Ok((scope, found)) => (scopes, chosen) = (vec![scope], Some(found.exact)),
                Err(obstacle) => return Ok(Err(obstacle)),
            }
        }
        let Some((document, query)) = scopes.pop() else { return Ok(Err(Obstacle::Missing)) };
        let mut request = ask(query);
        request["operation"] = operation.name.into();
        request["request"] = operation.request.clone();
        request["evenIfDoubtful"] = search.even_if_doubtful.into();
        if let Some(typed) = self.errand.recording.as_ref().filter(|_| operation.tool.is_some()) {
            request["record"] = json!({"reading": operation.undone == "read", "typed": typed, "text": operation.request["text"]});
        }
        let Acted { mut found, facts, outcome } = document.call("act", request, self.deadline())?;
        let (Some(mut facts), Some(Outcome(outcome)), Some(brief)) =
            (facts, outcome, found.matches.first().cloned())
        else {
            return match (search.target, found.count) {
                (Target::Ref(handle), 0) => Err(expired(*handle)),
                (_, 0) => Ok(Err(Obstacle::Missing)),
                (_, 1) => Ok(Err(Obstacle::Doubtful)),
                (_, count) => {
                    let matches = found.matches.drain(..).map(|brief| (document.clone(), brief)).collect();
                    Ok(Err(Obstacle::Ambiguous { count, matches }))
                }
            };
        };
        if let Some(tool) = operation.tool {
            facts.exact = chosen.unwrap_or(found.exact);
            facts.targets = self.unique_in_all_frames(&document, facts.targets)?;
            self.changes.matched = (!facts.exact).then(|| Brief { value: None, ..brief.clone() }.to_string());
            self.trace.touches.truncate(touches);
            let (node, first_request) = ((document.id, brief.node), self.trace.requests.len());
            let origin = self.tab.state().frames.origin(&document.frame);
            self.trace.touches.push(Touch { tool, node, origin, first_request, facts });
        }
        Ok(Ok((Located { document, brief }, outcome)))
    }

    /// Asks every frame, and narrows the scopes to the one that holds the one best match.
    fn choose_among(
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

    /// Calls a method in each scope at once. A child frame that does not answer is left out.
    pub(super) fn ask_each<T: DeserializeOwned>(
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
                Err(error) if !is_main && error.code() == Code::Timeout => {}
                Err(error) => return Err(error),
            }
        }
        Ok(answers)
    }

    /// The document of each frame that answers, the main one first.
    pub(super) fn documents(&self) -> Result<Vec<Document>> {
        let mut documents = vec![self.tab.main_document(self.deadline())?];
        let children: Vec<String> =
            self.tab.state().frames.all().skip(1).map(|frame| frame.id.clone()).collect();
        let soon = self.deadline().within(FRAME_PATIENCE);
        documents.extend(children.iter().filter_map(|frame| self.tab.document(frame, soon).ok()));
        Ok(documents)
    }

    /// Where a target can match, and what to ask there.
    pub(super) fn scopes(&self, target: &Target) -> Result<Vec<Scope>> {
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
    pub(super) fn frame_facts(&self, document: &Document) -> Result<FrameFacts> {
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
    fn unique_in_all_frames(&self, document: &Document, targets: Vec<Target>) -> Result<Vec<Target>> {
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

    pub(super) fn open_closed_roots(&self, thorough: bool) -> bool {
        let soon = self.deadline().within(FRAME_PATIENCE);
        let documents = self.documents().unwrap_or_default();
        documents
            .iter()
            .filter(|document| document.open_closed_roots(thorough, soon).unwrap_or(false))
            .count()
            > 0
    }

    /// Returns when the page has changed, or after a moment: not every change is an event.
    pub(super) fn await_change(&self, deadline: Deadline) {
        let changed = self.tab.main_document(deadline).and_then(|document| document.run("changed", deadline));
        if changed.is_err() {
            let _ = self.tab.wait_for(deadline.within(Duration::from_millis(10)), || None::<()>);
        }
    }

    /// Runs a read again if the document is replaced under it.
    pub(super) fn reading<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        let give_up = self.deadline().within(self.errand.patience.max(FRAME_PATIENCE));
        loop {
            match self.await_pending_navigation().and_then(|()| read(self)) {
                Err(error) if error.is_stale() && !give_up.passed() => self.await_change(give_up),
                Err(error) if error.code() == Code::NoTab && self.follow_closed_tab() => {}
                done => return done,
            }
        }
    }

    /// A moment past the deadline, in which to find out what to say about missing it.
    pub(super) fn grace(&self) -> Deadline {
        Deadline::after(Duration::from_millis(500))
    }
}

fn with(object: &Value, key: &str, value: Value) -> Value {
    let mut object = object.clone();
    object[key] = value;
    object
}
