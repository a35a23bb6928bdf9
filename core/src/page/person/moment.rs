//! One thing that a person did, and all that followed until they did the next.

use crate::model::changes::{Alert, Changes, Wall};
use crate::model::requests::{Cause, Exchange, Transport};
use crate::model::script::target::Ref;
use crate::model::script::traits::{Action, Field};
use crate::page::calls::{Deed, Reaction, Settled};
use crate::page::{Ledger, Touch, Trace};

#[derive(Clone)]
pub(crate) struct Moment {
    pub deed: Deed,
    /// Its document, and the script's number for it there.
    pub(super) key: Option<(u64, u32)>,
    pub touches: Vec<(Ref, Touch)>,
    pub tab: String,
    /// A replay would be in another tab at this point.
    pub switches_tab: bool,
    /// Its tab's address, and whether the site had sent it there in place of another.
    pub place: (String, bool),
    /// The current tab afterwards, and its address.
    pub after: (String, String),
    pub sent_cookie: bool,
    pub wall: Option<Wall>,
    pub changes: Changes,
    pub(super) reaction: Reaction,
    pub(super) first_request: u64,
    /// The least serial of a request that began after the page had come to rest.
    pub(super) rested_at: Option<u64>,
    /// Those of earlier inputs' timers, which fired during it.
    pub earlier: Vec<Exchange>,
    pub exchanges: Vec<Exchange>,
    pub late: Vec<Exchange>,
}

impl Moment {
    pub(super) fn new(deed: Deed, tab: &str, place: (String, bool), first_request: u64) -> Self {
        let (touches, earlier, exchanges, late) = Default::default();
        Self {
            deed,
            key: None,
            touches,
            tab: tab.to_owned(),
            switches_tab: false,
            after: (tab.to_owned(), place.0.clone()),
            place,
            sent_cookie: false,
            wall: None,
            changes: Changes::default(),
            reaction: Reaction::None,
            first_request,
            rested_at: None,
            earlier,
            exchanges,
            late,
        }
    }

    pub fn is_secret(&self) -> bool {
        matches!(self.deed, Deed::Type { secret: Some(_), .. })
    }

    pub fn trace(&self) -> Trace {
        Trace {
            ledger: Ledger::of_input(self.exchanges.clone()),
            touches: self.touches.iter().map(|(_, touch)| touch.clone()).collect(),
            sent_cookie: self.sent_cookie,
            wall: self.wall,
            ..Trace::default()
        }
    }

    pub(super) fn add(&mut self, mut exchange: Exchange) {
        let is_frame = exchange.transport == Transport::Socket;
        let is_late = self.rested_at.is_some_and(|serial| is_frame || exchange.serial >= serial);
        if is_late && is_frame {
            exchange.cause = Cause::Idle;
        }
        let matters = exchange.may_change || exchange.cause == Cause::Input;
        match exchange.cause {
            Cause::Earlier if matters => self.earlier.push(exchange),
            _ if is_late && matters => join(&mut self.late, exchange),
            cause if cause != Cause::Earlier && !is_late => join(&mut self.exchanges, exchange),
            _ => {}
        }
    }

    /// `alerts` are those of the news, with their refs.
    pub(super) fn note_news(&mut self, news: &Settled, alerts: Vec<Alert>, is_main: bool) {
        for alert in alerts {
            self.changes.alerts.retain(|earlier| earlier.handle != alert.handle);
            self.changes.alerts.push(alert);
        }
        self.changes.modal = news.modal.as_ref().map(ToString::to_string).or(self.changes.modal.take());
        self.wall = if is_main { news.wall } else { news.wall.or(self.wall) };
    }

    /// Takes in a later moment that is no step by itself, as if the two had been one.
    pub(super) fn extend(&mut self, later: Self) {
        later.exchanges.into_iter().for_each(|exchange| join(&mut self.exchanges, exchange));
        self.late.extend(later.earlier.into_iter().chain(later.late));
        self.changes.alerts.extend(later.changes.alerts);
        self.changes.dialogs.extend(later.changes.dialogs);
        (self.after, self.wall) = (later.after, later.wall.or(self.wall));
    }

    /// The same for one that only led up to this.
    pub(super) fn begin_with(&mut self, lead: Self) {
        let own = std::mem::replace(&mut self.exchanges, lead.exchanges);
        own.into_iter().for_each(|exchange| join(&mut self.exchanges, exchange));
        self.earlier.splice(..0, lead.earlier.into_iter().chain(lead.late));
        self.switches_tab |= lead.switches_tab;
    }

    pub(super) fn node(&self) -> Option<(u64, u32)> {
        self.touches.first().map(|(_, touch)| touch.node)
    }

    /// Whether the input itself set off a request, or a move to another address or tab.
    pub(super) fn has_reached_site(&self) -> bool {
        let has_moved = self.after != (self.tab.clone(), self.place.0.clone());
        let is_own = |it: &Exchange| it.cause == Cause::Input || it.transport == Transport::Document;
        has_moved || !self.changes.dialogs.is_empty() || self.exchanges.iter().any(is_own)
    }

    pub(super) fn may_have_written(&self) -> bool {
        self.exchanges
            .iter()
            .any(|it| it.may_change && it.follows_input() && it.transport != Transport::Beacon)
    }
}

/// A step has one exchange for each socket.
fn join(exchanges: &mut Vec<Exchange>, exchange: Exchange) {
    let is_same_socket = |it: &&mut Exchange| {
        it.transport == Transport::Socket && (&it.line.url, it.cause) == (&exchange.line.url, exchange.cause)
    };
    match exchanges.iter_mut().find(is_same_socket) {
        Some(earlier) => earlier.fields.extend(exchange.fields),
        None => exchanges.push(exchange),
    }
}

impl Deed {
    /// What the step that it becomes does.
    pub fn action(&self) -> Action {
        match self {
            Self::Click { .. } | Self::Download | Self::Lead | Self::Trail => Action::Click,
            Self::Type { .. } => Action::Fill(Field::Text),
            Self::Choose { .. } => Action::Fill(Field::Choice),
            Self::Check { .. } => Action::Fill(Field::Toggle),
            Self::Upload { .. } => Action::Fill(Field::File),
            Self::Key { .. } => Action::Key,
            Self::Drag { .. } => Action::Drag,
            Self::Hover => Action::Hover,
            Self::Scroll { .. } => Action::Scroll,
            Self::Open { .. } => Action::Open,
            Self::History(by) => Action::History(*by),
            Self::Answer { .. } => Action::Answer,
        }
    }
}
