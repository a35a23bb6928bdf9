//! One step's account: whether its input was sent, what that caused, and what the site answered.

use std::collections::BTreeSet;

use crate::model::changes::{Changes, Effect};
use crate::model::requests::{
    Cause, Exchange, Refusal, RequestLine, Role, Transport, admits_a_change, sounds_like_failure,
};
use crate::model::text::meaning::words;
use crate::model::text::quote;

#[derive(Default)]
pub(crate) struct Ledger {
    /// How many inputs reached the page, or may have.
    inputs: usize,
    /// Input went out, and not all that came of it could be watched.
    lost_sight: bool,
    /// A request left that no guard saw.
    has_gap: bool,
    /// Requests from any tab, frame or worker, beacons, and a line for each socket.
    exchanges: Vec<Exchange>,
    /// The places of those that the step gave up waiting for, until it has said so.
    overdue: BTreeSet<usize>,
}

/// A place in the ledger, to ask what has happened since. The default is its start.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Bookmark {
    inputs: usize,
    pub exchanges: usize,
}

/// Which of a page's messages say nothing of the step.
#[derive(Default)]
pub(crate) struct Tolerance<'a> {
    /// The caller's own values, which a message may quote.
    pub values: &'a [String],
    /// In a replay: the errors that showed when all went well. Those that showed before the step count as these do.
    pub errors: Option<&'a [String]>,
}

impl Ledger {
    /// For input that a person has sent, all of whose requests were seen.
    pub fn of_input(exchanges: Vec<Exchange>) -> Self {
        Self { inputs: 1, exchanges, ..Self::default() }
    }

    /// Input is about to go out. Until the page has settled, nobody knows what came of it.
    pub(super) fn send(&mut self) {
        (self.inputs, self.lost_sight) = (self.inputs + 1, true);
    }

    /// The page's guard swallowed the input since the bookmark.
    pub(super) fn retract(&mut self, to: Bookmark) {
        self.inputs = to.inputs;
    }

    pub(super) fn settle(&mut self, saw_all: bool) {
        self.lost_sight = !saw_all;
    }

    pub(super) fn add(&mut self, exchange: Exchange) {
        self.exchanges.push(exchange);
    }

    /// The step waits no longer for these, of the exchanges since the bookmark that are open.
    pub(super) fn note_overdue(&mut self, since: Bookmark, pick: impl Fn(&Exchange) -> bool) {
        let later = self.exchanges.iter().enumerate().skip(since.exchanges);
        self.overdue.extend(later.filter(|(_, it)| it.is_open && pick(it)).map(|(place, _)| place));
    }

    /// The step has what it was waiting for, whatever else is still open.
    pub(super) fn excuse_overdue(&mut self) {
        self.overdue.clear();
    }

    pub(super) fn take_overdue(&mut self) -> impl Iterator<Item = &Exchange> {
        std::mem::take(&mut self.overdue).into_iter().filter_map(|place| self.exchanges.get(place))
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark { inputs: self.inputs, exchanges: self.exchanges.len() }
    }

    pub fn was_sent(&self) -> bool {
        self.inputs > 0
    }

    pub fn has_sent_since(&self, bookmark: Bookmark) -> bool {
        self.inputs > bookmark.inputs
    }

    /// Whether input was sent whose requests, if any, nobody saw.
    pub fn is_in_doubt(&self) -> bool {
        self.was_sent() && (self.lost_sight || self.has_gap)
    }

    pub fn lose_sight(&mut self) {
        self.lost_sight = true;
    }

    pub(super) fn note_unseen_request(&mut self) {
        self.has_gap = true;
    }

    /// For a step whose tab has gone: whether the site may have acted.
    pub fn account_of_commits(&self) -> String {
        match self.commits().map(|it| it.line.to_string()).collect::<Vec<_>>() {
            left if !left.is_empty() => format!("A commit had left: {}.", left.join(", ")),
            _ if self.was_sent() => {
                "No commit was seen to leave, but the step's input had been sent.".to_owned()
            }
            _ => "No commit of this step had left.".to_owned(),
        }
    }

    pub fn exchanges(&self) -> &[Exchange] {
        &self.exchanges
    }

    /// For giving them their roles, and their late answers.
    pub fn exchanges_mut(&mut self) -> &mut [Exchange] {
        &mut self.exchanges
    }

    pub fn lines(&self) -> Vec<RequestLine> {
        self.exchanges.iter().map(|exchange| exchange.line.clone()).collect()
    }

    /// What the input set off since the bookmark.
    pub fn caused_since(&self, bookmark: Bookmark) -> impl Iterator<Item = &Exchange> + Clone {
        self.exchanges.iter().skip(bookmark.exchanges).filter(|exchange| exchange.cause != Cause::Idle)
    }

    /// Whether sending the input since the bookmark again could do something twice. Roles may not be known yet.
    pub fn may_have_written_since(&self, bookmark: Bookmark) -> bool {
        self.caused_since(bookmark).any(|it| {
            let is_housekeeping = it.line.role == Some(Role::Side) || it.transport == Transport::Beacon;
            it.may_change && !it.line.stopped && !is_housekeeping
        })
    }

    pub fn commits(&self) -> impl Iterator<Item = &Exchange> {
        self.exchanges.iter().filter(|exchange| exchange.is_commit())
    }

    /// What the step did to the site, as far as its requests show.
    pub fn effect(&self) -> Effect {
        match self.commits().next() {
            Some(_) => Effect::Write,
            None if self.exchanges.iter().any(|it| it.has_role(Role::SignIn) && !it.renews_token) => {
                Effect::SignIn
            }
            None => Effect::Read,
        }
    }

    /// The commits and the sign-ins, less a try that met an expired token and was made again.
    fn submissions(&self) -> impl Iterator<Item = &Exchange> {
        let was_made_again = |n: usize, first: &Exchange| {
            let is_same = |it: &Exchange| it.line.is_write() && it.line.url == first.line.url;
            first.line.status == Some(401) && self.exchanges[n + 1..].iter().any(is_same)
        };
        let is_own =
            |it: &Exchange| it.is_commit() || (it.may_change && it.follows_input() && it.line.is_write());
        let own =
            self.exchanges.iter().enumerate().filter(move |(n, it)| is_own(it) && !was_made_again(*n, it));
        own.map(|(_, exchange)| exchange)
    }

    /// What the site said to the step in its own words: in the page, errors first, or else in a commit's answer.
    pub fn message(&self, changes: &Changes) -> Option<String> {
        let alerts = changes.alerts.iter().filter(|alert| alert.error || !alert.is_old);
        let has_error = alerts.clone().any(|alert| alert.error);
        let dialogs = changes.dialogs.iter().filter(|it| it.kind == "alert").map(|it| it.message.as_str());
        let shown =
            alerts.filter(|alert| alert.error == has_error).map(|alert| alert.text.as_str()).chain(dialogs);
        let shown = Some(shown.collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty());
        shown.or_else(|| self.commits().find_map(|it| it.answer.failure.clone()))
    }

    /// Whether the site said so plainly that it took none of the step's commits that they can be sent again. After a
    /// server's error, a redirect or silence, it may have taken one.
    pub fn is_turned_down(&self, changes: &Changes) -> bool {
        let errors = || changes.alerts.iter().filter(|alert| alert.error && !alert.is_old);
        // "Saved, but the mail was not sent" is an error too.
        let shows_form_again =
            errors().next().is_some() && !changes.alerts.iter().any(|it| admits_a_change(&it.text));
        let is_plain = |it: &Exchange| match it.line.status {
            _ if it.was_resent => false,
            Some(400..=407 | 409..=498) => true,
            Some(200..300) => {
                it.answer.failure.is_some() || (it.transport == Transport::Document && shows_form_again)
            }
            _ => false,
        };
        !self.is_in_doubt() && self.commits().next().is_some() && self.commits().all(is_plain)
    }

    /// How the site or the page turned the step down, if it did. `changes` is what the page showed afterwards.
    pub fn refusal(&self, changes: &Changes, tolerance: &Tolerance) -> Option<Refusal> {
        let has_submitted = self.submissions().next().is_some();
        let sounds_bad = |text: &str| {
            let own = tolerance.values.iter().filter(|value| value.len() > 2);
            has_submitted
                && sounds_like_failure(&own.fold(text.to_owned(), |text, value| text.replace(value, " ")))
        };
        // A count or a time in a message differs from day to day.
        let gist =
            |text: &str| Vec::from_iter(words(text).into_iter().filter(|it| !it.contains(char::is_numeric)));
        let is_known =
            |text: &str| tolerance.errors.into_iter().flatten().any(|known| gist(known) == gist(text));
        let alerts = changes.alerts.iter().filter(|alert| match alert.is_old {
            true => alert.error && tolerance.errors.is_none(),
            false => alert.error || sounds_bad(&alert.text),
        });
        let dialogs = changes.dialogs.iter().filter(|it| it.kind == "alert" && sounds_bad(&it.message));
        let mut messages = alerts.map(|alert| &alert.text).chain(dialogs.map(|dialog| &dialog.message));
        let message = messages.find(|text| !is_known(text)).map(|text| Refusal::Message(quote(text, 200)));
        let wall = changes.wall.filter(|_| self.commits().any(|commit| commit.line.method != "GET"));
        message
            .or_else(|| self.submissions().find_map(Exchange::refusal))
            .or(wall.map(|wall| Refusal::Wall(wall.to_string())))
    }
}
