//! Requests that no step's own tab accounts for: those of workers, of other tabs, and of the time between steps.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Tabs;
use crate::cdp::{Channel, Event, Listener};
use crate::model::requests::{Cause, Exchange};
use crate::tab::Tab;
use crate::tab::network::{Held, Interceptor, Request, Traffic};

/// Hears a shared or a service worker.
pub(super) struct Worker {
    pub interceptor: Interceptor,
    pub traffic: Arc<Mutex<Traffic>>,
}

impl Listener for Worker {
    fn event(self: Arc<Self>, from: &Channel, event: Event) {
        let (mut traffic, barrier) = (self.traffic.lock(), &self.interceptor.barrier);
        if event.method.starts_with("Network.") {
            traffic.observe(from, event, barrier);
        } else if let Some(challenge) = event.read() {
            self.interceptor.answer_challenge(from, challenge);
        } else if let Some(Held::Inspected(seen)) =
            event.read().and_then(|it| self.interceptor.rule_on(from, it))
        {
            traffic.hold(seen, barrier);
        }
    }
}

impl Tabs {
    /// What no step has accounted for: any request that may change something, and reads that an input is known to
    /// have caused. During a step, `until` is where that step's own requests start.
    pub fn take_unaccounted(&self, until: Option<u64>) -> Vec<Exchange> {
        let (current, end) = (self.current(), until.unwrap_or(u64::MAX));
        let mut found = current.as_ref().map_or_else(Vec::new, |tab| {
            let traffic = &mut tab.state().traffic;
            let matters = |it: &Request| it.may_change() || (it.cause == Cause::Input && it.is_data());
            let mut found =
                traffic.account(|it| (it.serial < end || it.cause == Cause::Earlier) && matters(it));
            found.extend(
                until.is_none().then(|| traffic.sockets.account(Some(Cause::Idle))).into_iter().flatten(),
            );
            found
        });
        found.extend(self.account_elsewhere(current.as_deref(), 0..end, &found));
        found
    }

    /// What may have changed something, in the workers and in every tab but `own`, with these serials. `seen`
    /// is what that tab has sent.
    pub fn account_elsewhere(
        &self,
        own: Option<&Tab>,
        serials: Range<u64>,
        seen: &[Exchange],
    ) -> Vec<Exchange> {
        let pick = |it: &Request| serials.contains(&it.serial) && it.may_change();
        let mut found = self.worker_traffic.lock().account(pick);
        self.worker_traffic.lock().end_step();
        // A service worker passes on what its page asks for.
        found.retain(|it| {
            !seen.iter().any(|own| (&own.line.method, &own.line.url) == (&it.line.method, &it.line.url))
        });
        let family = own.map(|own| own.state().family.clone());
        for tab in self.all().iter().filter(|tab| own.is_none_or(|own| own.id != tab.id)) {
            let state = &mut *tab.state();
            // Only a popup or its opener can have heard of the input.
            let most = if family.as_ref() == Some(&state.family) { Cause::Input } else { Cause::Idle };
            found.extend(
                state
                    .traffic
                    .account(pick)
                    .into_iter()
                    .map(|it| Exchange { cause: it.cause.min(most), ..it }),
            );
        }
        found.into_iter().map(|exchange| Exchange { is_elsewhere: true, ..exchange }).collect()
    }

    /// The requests for data that no ledger has, of any tab or worker, each with its tab's id. `pick` chooses among them.
    pub fn account_everywhere(&self, pick: impl Fn(&Request) -> bool) -> Vec<(Option<String>, Exchange)> {
        let of_workers = self.worker_traffic.lock().account(|it| it.may_change() && pick(it));
        let mut found = Vec::from_iter(of_workers.into_iter().map(|it| (None, it)));
        for tab in self.all() {
            let own = tab
                .state()
                .traffic
                .account(|it| it.is_data() && (!it.unprompted || it.may_change()) && pick(it));
            found.extend(own.into_iter().map(|it| (Some(tab.id.clone()), it)));
        }
        found.sort_by_key(|(_, exchange)| exchange.serial);
        found
    }

    /// Brings up to date the exchanges that may have changed something.
    pub fn tell_answers(&self, exchanges: &mut [Exchange]) {
        let tabs = self.all();
        for exchange in exchanges.iter_mut().filter(|it| it.may_change && it.serial > 0) {
            tabs.iter().for_each(|tab| tab.state().traffic.tell_answer(exchange));
            self.worker_traffic.lock().tell_answer(exchange);
        }
    }

    /// Whether some tab's request with this serial is still waiting for its answer.
    pub fn is_unanswered(&self, serial: u64) -> bool {
        let is_it = |it: &Request| it.serial == serial && it.is_unanswered();
        self.all().iter().any(|tab| tab.state().traffic.since(serial).next().is_some_and(is_it))
    }

    pub fn all(&self) -> Vec<Arc<Tab>> {
        self.list.lock().tabs.clone()
    }
}
