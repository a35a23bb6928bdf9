//! Gives each request that may change something its role, by what caused it and what it carries.

mod credentials;
pub(super) mod gesture;

pub(crate) use credentials::SIGNING_IN;

use crate::model::memory::recording::{Facts, Gesture};
use crate::model::requests::{
    Cause, Exchange, Habits, Role, Sides, Transport, find_value, is_token_operation,
};
use crate::model::script::step::Step;
use crate::model::script::traits::{Action, Traits};
use crate::model::text::address::without_query;
use crate::model::text::meaning::{orders_the_irreversible, words};
use crate::model::text::pattern::{after_host, percent_decode};
use crate::page::Trace;
use credentials::Credentials;
use gesture::{entered, followed_link, gesture_of};

/// How many entered values are looked for in requests.
const MOST_UNSENT: usize = 50;

#[derive(Default)]
pub(super) struct Roles {
    pub credentials: Credentials,
    habits: Habits,
    /// What has been entered in the current page, and whether a commit has carried it yet.
    entered: Vec<(String, bool)>,
    has_unsent_file: bool,
    /// The last input, which is what any request that comes late follows from.
    input: Input,
}

#[derive(Default)]
struct Input {
    gesture: Gesture,
    control: Facts,
    followed_link: bool,
    is_login: bool,
    /// The address of the page that it was made in, and whether a redirect had led there.
    page: (String, bool),
    has_committed: bool,
}

/// What is known of a step whose input has been sent.
pub(super) struct Occasion<'a> {
    pub step: &'a Step,
    pub traits: &'a Traits,
    pub trace: &'a Trace,
    /// The one-time codes that it typed.
    pub codes: &'a [String],
    pub url_before: &'a str,
    pub was_redirected: bool,
    pub url: &'a str,
}

impl Roles {
    pub fn gesture(&self) -> Gesture {
        self.input.gesture
    }

    /// Whether the last input has made a commit.
    pub fn has_committed(&self) -> bool {
        self.input.has_committed
    }

    pub fn values(&self) -> Vec<String> {
        self.entered.iter().map(|(value, _)| value.clone()).collect()
    }

    pub fn note_input(
        &mut self,
        Occasion { step, traits, trace, codes, url_before, was_redirected, url }: Occasion,
    ) {
        let gesture = gesture_of(step, traits.action, trace, self.input.gesture, url);
        if gesture == Gesture::None {
            (self.entered, self.has_unsent_file) = Default::default();
        }
        for (touch, values) in
            trace.touches.iter().zip(entered(step, traits)).filter(|(it, _)| !it.action.ticks())
        {
            if let [text] = &values[..]
                && touch.action.types()
            {
                self.credentials.note_typing(touch, text, codes.contains(text));
            }
            let values = values.into_iter().chain(touch.facts.sends.clone());
            self.entered.extend(values.map(|value| (value, touch.facts.searches)));
            self.has_unsent_file |= touch.action.uploads();
        }
        self.entered.drain(..self.entered.len().saturating_sub(MOST_UNSENT));
        let control = trace.touches.last().filter(|it| it.action == Action::Click).map(|it| it.facts.clone());
        let control = control.unwrap_or_default();
        self.input = Input {
            gesture,
            followed_link: followed_link(&control, trace, url),
            control,
            is_login: traits.action == Action::SignIn,
            page: (url_before.to_owned(), was_redirected),
            has_committed: false,
        };
    }

    /// Takes the exchanges for the last input's. `site` is the side requests that a person has allowed there.
    pub fn assign(&mut self, exchanges: &mut [Exchange], site: &Sides) {
        for exchange in exchanges.iter_mut().filter(|it| it.may_change) {
            let is_fresh = self.is_fresh(exchange);
            let is_habit = self.habits.differences(exchange, |_| false).is_some();
            // What a link fetches on its way is for the view that it leads to.
            if self.input.followed_link
                && exchange.transport == Transport::Script
                && exchange.line.method == "POST"
            {
                exchange.cause = exchange.cause.min(if is_fresh { Cause::Input } else { Cause::View });
            }
            if exchange.line.stopped {
                exchange.cause =
                    if is_habit && exchange.cause == Cause::Unclear { Cause::Idle } else { exchange.cause };
                continue;
            }
            let role = exchange.line.role.unwrap_or_else(|| self.role_of(exchange, is_fresh, site));
            exchange.line.role = Some(role);
            match role {
                Role::Side => self.habits.learn(exchange),
                _ => self.note_carried(exchange),
            }
        }
        self.find_acting_get(exchanges);
        self.find_sign_in(exchanges);
        self.input.has_committed |= exchanges.iter().any(Exchange::is_commit);
    }

    fn role_of(&self, exchange: &Exchange, is_fresh: bool, site: &Sides) -> Role {
        let (Input { gesture, control, .. }, Exchange { cause, line, .. }) = (&self.input, exchange);
        let acts = matches!(gesture, Gesture::Fill | Gesture::Press);
        let is_entered =
            |value: &str| self.entered.iter().any(|(entered, _)| value.contains(entered.as_str()));
        let differences = self.habits.differences(exchange, is_entered);
        let is_commit = match (exchange.transport, line.method.as_str()) {
            _ if exchange.renews_token => return Role::SignIn,
            (Transport::Document, method) => method == "GET" || acts || *gesture == Gesture::Browse,
            _ if *cause == Cause::Load => false,
            (Transport::Socket, _) => {
                is_fresh || *cause == Cause::Input || (*cause == Cause::Unclear && *gesture == Gesture::Press)
            }
            (Transport::Beacon, _) => {
                is_fresh && *cause >= Cause::Earlier && is_same_site(&line.url, &self.input.page.0)
            }
            (_, "GET" | "DELETE") => *cause >= Cause::Unclear || (*cause == Cause::View && acts),
            // It replaces what the page keeps replacing by itself, such as its layout.
            (_, "PUT") if differences.is_some() => is_fresh,
            // The page sends just the same with no input, so with the caller's values it is a look-up.
            _ if differences.as_ref().is_some_and(Vec::is_empty) => false,
            _ if differences.is_none() && site.allows(exchange) => false,
            _ if is_fresh => true,
            _ => match cause {
                Cause::Idle | Cause::Load => false,
                Cause::View => acts && (control.submits || orders_the_irreversible(self.name())),
                Cause::Unclear => acts && differences.is_none(),
                Cause::Earlier => differences.is_none(),
                Cause::Input => acts,
            },
        };
        if is_commit { Role::Commit } else { Role::Side }
    }

    fn name(&self) -> &str {
        self.input.control.identity.name.as_deref().unwrap_or_default()
    }

    /// Whether it has a file, or a value that was entered and that no commit has had yet.
    fn is_fresh(&self, exchange: &Exchange) -> bool {
        // Analytics and heartbeats send the page's address, with any value that is in it.
        let address = percent_decode(&self.input.page.0.replace('+', " "));
        let is_carried = |(value, is_sent): &(String, bool)| {
            let is_telling =
                value.len() > 2 && (exchange.follows_input() || !address.contains(value.as_str()));
            !is_sent && is_telling && find_value(&exchange.fields, value).is_some()
        };
        (self.has_unsent_file && exchange.is_partial) || self.entered.iter().any(is_carried)
    }

    fn note_carried(&mut self, exchange: &Exchange) {
        self.has_unsent_file &= !exchange.is_partial;
        for (value, is_sent) in self.entered.iter_mut().filter(|(_, is_sent)| !is_sent) {
            *is_sent = find_value(&exchange.fields, value).is_some();
        }
    }

    /// A GET acts if its control orders something irreversible, or if it sends an operation with a token and is redirected.
    fn find_acting_get(&self, exchanges: &mut [Exchange]) {
        let is_first = |it: &&mut Exchange| it.line.method == "GET" && it.follows_input() && !it.is_hop;
        let has_write =
            exchanges.iter().any(|it| it.line.is_write() || it.line.stopped) || self.input.has_committed;
        let Some(get) = exchanges.iter_mut().find(is_first).filter(|_| !has_write) else { return };
        let is_redirected =
            get.line.status.is_some_and(|status| (300..400).contains(&status) && status != 304);
        // A link whose name goes on, and which leads straight to a page, is that page's title.
        let is_title = self.input.followed_link && !is_redirected && words(self.name()).len() > 1;
        let is_guarded =
            is_redirected && self.input.gesture != Gesture::Search && is_token_operation(&get.fields);
        if (orders_the_irreversible(self.name()) && !is_title) || is_guarded {
            (get.line.role, get.may_change) = (Some(Role::Commit), true);
        }
    }

    fn find_sign_in(&mut self, exchanges: &mut [Exchange]) {
        let is_sent = |it: &&mut Exchange| {
            it.may_change && it.line.is_write() && !it.renews_token && it.line.method != "GET"
        };
        let mut sent: Vec<&mut Exchange> = exchanges.iter_mut().filter(is_sent).collect();
        let Some(first) = sent.first() else { return };
        let path = |url| without_query(after_host(url).unwrap_or_default());
        let (page, was_redirected) = &self.input.page;
        let clues =
            format!("{} {} {}", self.name(), after_host(&first.line.url).unwrap_or_default(), path(page));
        let is_sign_in = match self.input.gesture {
            // A page that keeps its state on its server sends each field as it is typed, ahead of the button.
            Gesture::Fill if first.transport == Transport::Socket => self.credentials.are_typed(),
            Gesture::Fill if !self.credentials.are_typed() => false,
            _ => self.credentials.submit(&clues, self.input.is_login || *was_redirected),
        };
        sent.iter_mut().filter(|_| is_sign_in).for_each(|exchange| exchange.line.role = Some(Role::SignIn));
    }
}

/// By the last two labels of their hosts, which is enough to tell a site's own beacons from an advertiser's.
fn is_same_site(url: &str, other: &str) -> bool {
    let site = |url: &str| {
        let url = url::Url::parse(url).ok()?;
        Some(url.host_str()?.rsplit('.').take(2).map(str::to_owned).collect::<Vec<_>>())
    };
    site(url) == site(other)
}
