//! Rules on each request that may change something, before it leaves the browser.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;

use crate::deadline::Deadline;
use crate::model::config::Policy;
use crate::model::requests::{
    Commit, FRAME, Field, Proof, RequestPattern, Role, Sent, Sides, Spellings, Stop,
};
use crate::model::text::address::without_query;
use crate::model::text::meaning::{is_irreversible, says};
use crate::model::text::pattern::after_host;

/// A limit outlasts its step by this much, for the timers that the step set.
const LINGER: Duration = Duration::from_secs(5);

/// Leave to send one request of a kind.
#[derive(Clone)]
pub(crate) struct Permit {
    pub id: u64,
    pub pattern: RequestPattern,
    pub role: Role,
    /// Absent if it need not leave, and nothing is known of it but its pattern.
    pub commit: Option<Commit>,
    /// It may be used again and again, as by an autosave.
    pub repeats: bool,
    is_used: bool,
    /// A request that had all its values has left.
    is_met: bool,
    /// It is left over from an earlier step of the run.
    is_spare: bool,
}

/// What may leave the browser during one step.
#[derive(Clone, Default)]
pub(crate) struct Limit {
    pub permits: Vec<Permit>,
    /// The flow's own side requests and commits.
    pub own: Arc<Sides>,
    /// Those of the site's record.
    pub site: Arc<Sides>,
    /// What one step of this run may send and did not, a later step may.
    pub run: Option<String>,
    /// A commit that would have been let out is stopped.
    pub is_dry: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Ruling {
    Let { role: Role, permit: Option<u64> },
    Stop(Stop),
}

/// One for all of a session's tabs and workers.
pub(crate) struct Barrier {
    known_reads: Vec<RequestPattern>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    limit: Option<Limit>,
    /// Absent while a step is under way.
    expiry: Option<Deadline>,
    /// Requests are held though there is no limit, since only then does the browser give each body whole.
    is_listening: bool,
    spellings: Spellings,
    /// A request has been answered with 401, and no token has been renewed since.
    is_unauthorized: bool,
}

impl Permit {
    pub fn new(pattern: RequestPattern, role: Role, commit: Option<Commit>, repeats: bool) -> Self {
        static LAST: AtomicU64 = AtomicU64::new(0);
        let id = LAST.fetch_add(1, Ordering::Relaxed);
        Self { id, pattern, role, commit, repeats, is_used: false, is_met: false, is_spare: false }
    }

    /// Whether the step fails without it.
    pub fn is_required(&self) -> bool {
        self.commit.as_ref().is_some_and(|commit| !commit.optional)
    }

    fn outlasts_step(&self) -> bool {
        self.commit.is_some() && (self.repeats || !(self.is_used || self.is_required()))
    }

    fn proofs(&self) -> &[Proof] {
        self.commit.as_ref().map_or(&[], |commit| &commit.carries)
    }

    fn check(&self, fields: &[Field], spellings: &Spellings) -> Result<(), String> {
        self.proofs().iter().try_for_each(|proof| proof.check(fields, spellings))
    }
}

impl Barrier {
    pub fn new(policy: &Policy) -> Self {
        let known_reads = policy.read_requests.iter().flat_map(|text| RequestPattern::parse(text)).collect();
        Self { known_reads, state: Mutex::default() }
    }

    pub fn only_reads(&self, request: &Sent) -> bool {
        request.only_reads(&self.known_reads)
    }

    pub fn is_up(&self) -> bool {
        self.state.lock().limit.is_some()
    }

    pub fn holds_requests(&self) -> bool {
        let state = self.state.lock();
        state.limit.is_some() || state.is_listening
    }

    pub fn forbids_all(&self) -> bool {
        let state = self.state.lock();
        state.expiry.is_none()
            && state.limit.as_ref().is_some_and(|it| it.permits.iter().all(|it| it.is_spare))
    }

    /// Whether an earlier step has left leave to send something, which the next may use.
    pub fn has_spare_permits(&self) -> bool {
        self.state.lock().limit.iter().flat_map(|limit| &limit.permits).any(Permit::outlasts_step)
    }

    /// `None` takes the barrier down.
    pub fn set(&self, mut limit: Option<Limit>, is_listening: bool) {
        let state = &mut *self.state.lock();
        let earlier = state
            .limit
            .take()
            .filter(|it| it.run.is_some() && Some(&it.run) == limit.as_ref().map(|it| &it.run));
        match earlier.zip(limit.as_mut()) {
            Some((earlier, limit)) => {
                let spare = earlier.permits.into_iter().filter(Permit::outlasts_step);
                limit.permits.extend(spare.map(|permit| Permit { is_spare: true, ..permit }));
            }
            None => state.spellings = Spellings::default(),
        }
        (state.limit, state.expiry, state.is_listening) = (limit, None, is_listening);
    }

    /// The step has ended. If it failed, what it was to send must not leave behind the caller's back.
    pub fn start_expiring(&self, has_failed: bool) {
        let state = &mut *self.state.lock();
        state.expiry.get_or_insert(Deadline::after(LINGER).despite_cancel());
        state.limit.iter_mut().filter(|_| has_failed).for_each(|limit| limit.permits.clear());
    }

    pub fn respell(&self, entered: &str, sent: &[String]) {
        let state = &mut *self.state.lock();
        state.limit.iter().for_each(|_| state.spellings.add(entered, sent));
    }

    /// The step's commits that have yet to leave with all their values.
    pub fn unmet(&self) -> Vec<Permit> {
        let state = self.state.lock();
        let permits = state.limit.iter().flat_map(|limit| &limit.permits);
        permits.filter(|it| it.commit.is_some() && !it.is_met && !it.is_spare).cloned().collect()
    }

    /// A site that answers 401 has not acted, so the page may renew its token and send the request again.
    pub fn note_unauthorized(&self, permit: Option<u64>) {
        let state = &mut *self.state.lock();
        state.is_unauthorized = true;
        let permits = state.limit.iter_mut().flat_map(|limit| &mut limit.permits);
        permits
            .filter(|it| Some(it.id) == permit && it.role == Role::Commit)
            .for_each(|it| it.is_used = false);
    }

    pub fn renews_token(&self, request: &Sent) -> bool {
        let path = without_query(after_host(&request.url).unwrap_or_default());
        let is_asked_for = || {
            self.state.lock().is_unauthorized && says(path, &["refresh", "renew"]) && !is_irreversible(path)
        };
        request.renews_token() || (request.method == "POST" && is_asked_for())
    }

    /// A frame cannot be stopped, only counted. `fields` is asked for if some permit is for that socket.
    pub fn count_frame(&self, url: &str, fields: impl FnOnce() -> Vec<Field>) {
        let State { limit, spellings, .. } = &mut *self.state.lock();
        let permits = limit.iter_mut().flat_map(|limit| &mut limit.permits);
        let waiting: Vec<_> = permits.filter(|it| !it.is_met && it.pattern.is_for(FRAME, url)).collect();
        let fields = if waiting.is_empty() { Vec::new() } else { fields() };
        waiting.into_iter().for_each(|permit| permit.is_met = permit.check(&fields, spellings).is_ok());
    }

    /// `None` leaves the request alone.
    pub fn rule(&self, request: &Sent) -> Option<Ruling> {
        let (reads, renews_token) = (self.only_reads(request), self.renews_token(request));
        let State { limit, expiry, spellings, .. } = &mut *self.state.lock();
        let limit = limit.as_mut().filter(|_| expiry.is_none_or(|it| !it.remaining().is_zero()))?;
        // A GET that acted when it was recorded is counted, though nothing in it would have it stopped.
        let is_meant =
            |it: &&mut Permit| (!reads || it.pattern.method() == "GET") && it.pattern.matches(request);
        let meant: Vec<&mut Permit> = limit.permits.iter_mut().filter(is_meant).collect();
        match by_permit(meant, request, spellings) {
            Some(Ruling::Let { role: Role::Commit, .. }) if limit.is_dry => Some(Ruling::Stop(Stop::DryRun)),
            Some(ruling) if !reads || ruling != Ruling::Stop(Stop::Again) => Some(ruling),
            _ if reads => None,
            _ if renews_token => Some(Ruling::Let { role: Role::SignIn, permit: None }),
            _ if !limit.own.forbids(request) && (limit.own.names(request) || limit.site.allows(request)) => {
                Some(Ruling::Let { role: Role::Side, permit: None })
            }
            _ => Some(Ruling::Stop(Stop::Unknown)),
        }
    }
}

/// `permits` are those whose patterns the request fits, the step's own first.
fn by_permit(mut permits: Vec<&mut Permit>, request: &Sent, spellings: &Spellings) -> Option<Ruling> {
    permits.first()?;
    // What the browser withheld may be where the values are.
    let is_unreadable = request.body.is_partial && request.body.text.is_empty();
    let check =
        |permit: &Permit| if is_unreadable { Ok(()) } else { permit.check(request.fields(), spellings) };
    let is_placed =
        |permit: &Permit| permit.proofs().iter().any(|proof| proof.has_place_in(request.fields()));
    let has_own = permits.iter().any(|permit| !permit.is_spare);
    permits.retain(|permit| {
        (permit.repeats || !permit.is_used) && !(permit.is_spare && has_own && is_placed(permit))
    });
    // A permit that asks for nothing must not let out what another finds mangled.
    if permits.iter().any(|permit| is_placed(permit)) {
        permits.retain(|permit| !permit.proofs().is_empty());
    }
    permits.sort_by_key(|permit| (permit.is_met, permit.proofs().is_empty()));
    let may_lead_up = |permit: &&mut Permit| {
        permit.repeats && permit.proofs().iter().all(|it| it.may_follow(request.fields()))
    };
    let whole = permits.iter().position(|permit| check(permit).is_ok());
    let Some(place) = whole.or_else(|| permits.iter().position(may_lead_up)) else {
        let lack = permits.first().and_then(|permit| check(permit).err());
        return Some(Ruling::Stop(lack.map_or(Stop::Again, Stop::Mangled)));
    };
    let permit = &mut permits[place];
    (permit.is_used, permit.is_met) = (true, permit.is_met || whole.is_some());
    Some(Ruling::Let { role: permit.role, permit: Some(permit.id) })
}
