//! Waits until a target has one element that can be used, and readies it.

use std::time::{Duration, Instant};

use super::healing::{Vetted, unchanged};
use super::obstacle::{Attempt, Obstacle};
use super::scopes::Scope;
use crate::error::{Code, Error, Result};
use crate::model::requests::acts_by_get;
use crate::model::script::target::Target;
use crate::model::script::traits::Action;
use crate::model::text::{quote, short_url};
use crate::page::calls::{
    Act, Acted, Brief, Locator, NotReady, Operation, Readiness, RecordRequest, Unchanged,
};
use crate::page::still::Spot;
use crate::page::world::Document;
use crate::page::{Page, RecordOptions, Touch};
use crate::tab::{expired, opens_a_page};

/// How long an exact match has to show itself before a looser one, or a fallback, is taken.
const BENEFIT_OF_DOUBT: Duration = Duration::from_secs(1);

/// An operation, and what it is to the step.
pub(in crate::page) struct ElementCall<O> {
    pub operation: O,
    /// What the step does to the element. Without it, the call is part of a larger action and leaves no touch.
    pub action: Option<Action>,
    /// For errors: "Nothing was …".
    pub undone: &'static str,
    /// It is for the pointer, so text on a control beats the same text in a heading.
    pub points: bool,
    /// What it types, if a recording may know that.
    pub text: Option<String>,
}

impl<O> ElementCall<O> {
    pub fn new(operation: O, action: Option<Action>, undone: &'static str) -> Self {
        Self { operation, action, undone, points: false, text: None }
    }

    pub fn pointing(self) -> Self {
        Self { points: true, ..self }
    }
}

/// The element that an operation readied.
pub(in crate::page) struct Located {
    pub document: Document,
    pub brief: Brief,
}

struct Search<'a> {
    target: &'a Target,
    scopes: Vec<Scope>,
    even_if_doubtful: bool,
    /// Nothing is done unless the target finds just this.
    unchanged: Option<Unchanged>,
}

impl Page {
    /// Waits for the target, readies it, and runs `attempt`, until that is done or patience runs out.
    pub(in crate::page) fn act<O: Operation, R>(
        &mut self,
        target: &Target,
        call: &ElementCall<O>,
        mut attempt: impl FnMut(&mut Self, &Located, O::Reply) -> Attempt<R>,
    ) -> Result<R> {
        let (started, touches) = (Instant::now(), self.trace.touches.len());
        let give_up = self.deadline().within(self.options.patience);
        let is_absent = |page: &Self, last: &Option<Obstacle>| {
            let is_unseen = matches!(last, Some(Obstacle::Missing | Obstacle::NotReady(_, NotReady::Hidden)));
            is_unseen
                && !page.trace.ledger.was_sent()
                && page.options.absence.is_some_and(|it| started.elapsed() >= it)
        };
        let (mut blurred, mut looked_deeper, mut last) = (false, false, None);
        let mut subject = target.to_string();
        loop {
            let (before, is_late) = (
                self.trace.ledger.bookmark(),
                started.elapsed() >= BENEFIT_OF_DOUBT.min(self.options.patience / 2),
            );
            let tried = self.ready(target, call, is_late, touches).and_then(|readied| match readied {
                Ok((located, readiness)) => {
                    subject = format!("{} {}", located.brief.role, quote(&located.brief.name, 80));
                    match readiness {
                        Ok(ready) => self.refuse_if_cancelled().and_then(|()| attempt(self, &located, ready)),
                        Err(why) => Ok(Err(Obstacle::NotReady(located.document, why))),
                    }
                }
                Err(obstacle) => Ok(Err(obstacle)),
            });
            match tried {
                Ok(Ok(done)) => return Ok(done),
                Ok(Err(obstacle)) => last = Some(obstacle),
                Err(error) if self.trace.ledger.has_sent_since(before) => return Err(error),
                // The deadline may fall in the middle of a look, and what the last look saw is the real cause.
                Err(error) if error.is_stale() || (error.code() == Code::Timeout && last.is_some()) => {}
                Err(error) if error.code() == Code::NoTab && self.follow_closed_tab() => {}
                Err(error) => return Err(error),
            }
            self.trace.is_absent = is_absent(self, &last);
            if give_up.passed()
                || self.trace.is_absent
                || last.as_ref().is_some_and(|obstacle| started.elapsed() >= obstacle.patience())
            {
                let explain =
                    |obstacle| self.explain(obstacle, target, &subject, call.undone, started.elapsed());
                return Err(last.map_or_else(Error::stale, explain));
            }
            let helped = match &last {
                Some(Obstacle::NotReady(document, NotReady::Disabled)) if !blurred => {
                    blurred = true;
                    self.blur(document)?
                }
                Some(Obstacle::NotReady(document, NotReady::Unhovered { point })) => {
                    self.point_at(document, *point)?;
                    false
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
    pub(in crate::page) fn inspect<O: Operation>(
        &mut self,
        target: &Target,
        call: &ElementCall<O>,
    ) -> Result<(Document, O::Reply)> {
        self.act(target, call, |_, located, answer| Ok(Ok((located.document.clone(), answer))))
    }

    /// One look for the target, and then for what may stand for it.
    fn ready<O: Operation>(
        &mut self,
        target: &Target,
        call: &ElementCall<O>,
        is_late: bool,
        touches: usize,
    ) -> Attempt<(Located, Result<O::Reply, NotReady>)> {
        self.await_pending_navigation()?;
        self.begin();
        let is_the_steps = call.action.is_some();
        let at = |(document, node)| Search {
            target,
            scopes: vec![(document, Locator::node(node))],
            even_if_doubtful: true,
            unchanged: None,
        };
        let wanted = self.options.must_be().filter(|_| is_the_steps);
        if let Some(unchanged) = wanted.as_ref().and_then(|wanted| unchanged(wanted, target))
            && let scopes @ [_] = &self.scopes(target)?[..]
        {
            let search = Search {
                target,
                scopes: scopes.to_vec(),
                even_if_doubtful: true,
                unchanged: Some(unchanged),
            };
            if let Ok(readied) = self.ready_by(search, call, touches)? {
                self.trace.repair.take_if(|repair| !repair.is_used);
                return Ok(Ok(readied));
            }
        }
        let vetted = wanted.map(|wanted| self.vet(target, &wanted));
        let own = match vetted.transpose()? {
            Some(Vetted::Found(place)) => self.ready_by(at(place), call, touches)?,
            Some(Vetted::Missing) => Err(Obstacle::Missing),
            Some(Vetted::Several) => Err(self.rivals(target)?),
            None => {
                let search = Search {
                    target,
                    scopes: self.scopes(target)?,
                    even_if_doubtful: is_late,
                    unchanged: None,
                };
                self.ready_by(search, call, touches)?
            }
        };
        let has_missed = match own {
            Err(Obstacle::Missing) => true,
            // Words that fit two elements leave a real choice. A selector that does has only gone stale.
            Err(Obstacle::Ambiguous { .. }) => self.options.wanted.is_some() && !target.has_words(),
            _ => false,
        };
        if !(has_missed && is_the_steps && is_late) || self.options.absence.is_some() {
            self.trace.repair.take_if(|repair| is_the_steps && !repair.is_used);
            return Ok(own);
        }
        self.heal(target)?.map_or(Ok(own), |place| self.ready_by(at(place), call, touches))
    }

    fn rivals(&self, target: &Target) -> Result<Obstacle> {
        let chosen = self.choose_among(self.scopes(target)?, None, false)?;
        Ok(chosen.err().unwrap_or(Obstacle::Missing))
    }

    fn ready_by<O: Operation>(
        &mut self,
        mut search: Search,
        call: &ElementCall<O>,
        touches: usize,
    ) -> Attempt<(Located, Result<O::Reply, NotReady>)> {
        let to_press = call.points;
        let mut scopes = std::mem::take(&mut search.scopes);

        let mut chosen = None;
        if scopes.len() != 1 {
            let nth = search.target.query().and_then(|query| query.nth);
            match self.choose_among(scopes, nth, to_press)? {
                Ok((_, found)) if found.doubtful && !search.even_if_doubtful => {
                    return Ok(Err(Obstacle::Doubtful));
                }
                Ok((scope, found)) => (scopes, chosen) = (vec![scope], Some(found.exact)),
                Err(obstacle) => return Ok(Err(obstacle)),
            }
        }
        let Some((document, target)) = scopes.pop() else { return Ok(Err(Obstacle::Missing)) };
        let recording = self.options.recording.as_ref().filter(|_| call.action.is_some());
        let record = recording.map(|RecordOptions { typed, most }| RecordRequest {
            reading: call.undone == "read",
            pressing: to_press,
            typed: typed.clone(),
            most: *most,
            text: call.text.clone(),
        });
        let (even_if_doubtful, request) = (search.even_if_doubtful, &call.operation);
        let act = Act {
            target,
            to_press,
            even_if_doubtful,
            unchanged: search.unchanged,
            record,
            operation: O::NAME,
            request,
        };
        let Acted { mut found, facts, readiness, area, view } = document.call(act, self.deadline())?;
        let (Some(mut facts), Some(Readiness(readiness)), Some(brief)) =
            (facts, readiness, found.matches.first().cloned())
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
        if let Some(action) = call.action {
            if let Some(href) =
                facts.href.as_deref().filter(|href| action == Action::Click && acts_by_get(href))
                && self.tabs.forbids_writes()
            {
                let message = format!(
                    "it may only read, and {brief} leads to {}. Nothing was clicked.",
                    short_url(href)
                );
                return Err(Error::new(Code::WriteBlocked, message));
            }
            let hands_over = |href: &&str| {
                action == Action::Click && !opens_a_page(href) && !href.starts_with("javascript:")
            };
            if let Some(href) =
                facts.href.as_deref().filter(hands_over).filter(|_| self.tabs.settings.browser.extension)
            {
                return Err(Error::not_allowed(format!(
                    "{brief} leads to {}, which is no web page, and Chrome would take the tab from the extension. Nothing was clicked.",
                    quote(href, 80)
                )));
            }
            facts.exact = chosen.unwrap_or(found.exact);
            facts.targets = self.unique_in_all_frames(&document, facts.targets)?;
            self.changes.matched = (!facts.exact || !facts.narrowed_exactly)
                .then(|| Brief { value: None, ..brief.clone() }.to_string());
            self.trace.touches.truncate(touches);
            let (node, first_request) = ((document.id, brief.node), self.trace.ledger.bookmark().exchanges);
            let origin = self.tab.state().frames.origin(&document.frame);
            self.trace.touches.push(Touch { action, node, origin, first_request, facts });
            self.trace.element =
                area.zip(view).map(|(area, view)| Spot { document: document.clone(), area, view });
            if readiness.is_ok() {
                self.expose();
            }
        }
        Ok(Ok((Located { document, brief }, readiness)))
    }
}
