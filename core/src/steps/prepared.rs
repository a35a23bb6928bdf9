//! Readies one step: fills it in, reads it, and sets the guards that it runs under.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::bindings::{Bindings, Call, Filled, Replay};
use super::catalogue::Ready;
use super::secrets::SecretGuard;
use super::{Performed, Redactions, Workspace};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::run::journal::Caller;
use crate::model::run::position::Position;
use crate::model::script::likeness::{Recorded, Wanted};
use crate::model::script::step::Step;
use crate::model::script::traits::{Kind, Traits};
use crate::model::text::template::slots;
use crate::page::StepOptions;
use crate::tab::Limit;

/// Without `timeoutMs`: how long a step waits for a target or a check.
pub(super) const PATIENCE: Duration = Duration::from_secs(5);
/// Without `timeoutMs`: how long an optional step waits for its target to show.
const GLANCE: Duration = Duration::from_millis(700);

/// A code that was put in for a secret.
pub(super) struct OneTimeCode {
    pub secret: String,
    pub code: String,
    /// In seconds since 1970.
    pub expiry: u64,
}

/// What running a step uses up.
pub(super) struct Launch {
    pub tool: Box<dyn Ready>,
    pub tab: Option<String>,
    pub options: StepOptions,
    /// What was redacted in the outputs that a function is given.
    pub redactions: Redactions,
}

/// What is known of a step before it runs.
pub(super) struct Prepared {
    /// With its placeholders filled in.
    pub step: Step,
    pub traits: Traits,
    pub patience: Duration,
    pub guard: SecretGuard,
    pub limit: Option<Limit>,
    pub codes: Vec<OneTimeCode>,
    /// The run's arguments, and the values of its loops' items.
    pub args: Vec<String>,
    /// Its run, and its place there.
    pub caller: Caller,
    pub replay: Option<Replay>,
    pub url_before: String,
    /// The site sent the tab to that address in place of another.
    pub was_redirected: bool,
}

impl Workspace {
    pub(super) fn prepare(
        &mut self,
        at: &Position,
        written: &Step,
        bindings: &Bindings,
        deadline: Deadline,
        performed: &mut Performed,
    ) -> Result<(Prepared, Launch)> {
        let mode = performed.mode;
        let declaration = self.catalogue.get(&written.tool)?;
        let traits = declaration.traits;
        performed.traits = traits;
        let (Filled { step, secrets, carried, redactions }, codes) =
            self.fill_with_unused_codes(written, bindings, deadline)?;
        performed.params.clone_from(&step.params);
        let Call { tool, tab, timeout } = Call::read(declaration, step.params.clone())?;
        tool.check(self.policy())?;
        if deadline.is_cancelled() {
            return Err(Error::cancelled(false));
        }
        let loss = self.tabs.take_loss();
        performed.follows_loss = loss.as_ref().is_some_and(|loss| loss.code() == Code::BrowserLost);

        if let Some(loss) = loss.clone().filter(|_| !traits.needs_no_tab()) {
            return Err(loss);
        }
        performed.notices.splice(..0, loss.iter().map(Error::to_string));

        let patience = timeout.unwrap_or(PATIENCE);
        let guard = SecretGuard::new(&self.vault, secrets, carried, &bindings.secret_origins, self.policy());
        let options = StepOptions {
            fallbacks: step.fallbacks.clone(),
            wanted: step.recorded.clone().map(|recorded| Arc::new(wanted(recorded, written))),
            recording: self.recorder_in(mode).map(|recorder| recorder.options()),
            admit: guard.admit(),
            is_filmed: bindings.is_filmed
                && traits.kind != Kind::Look
                && guard.admit().is_none()
                && !self.shows_secret(),
            leads_to_action: mode.leads_to_action,
            absence: step.optional.then(|| timeout.unwrap_or(GLANCE)),
            ..StepOptions::new(deadline.within(timeout.or(tool.time()).unwrap_or(declaration.time)), patience)
        };
        performed.url_before = self.tabs.current_url().unwrap_or_default();

        if mode.is_dry {
            performed.would_send = self.unstoppable(&step, &traits)?;
            if !performed.would_send.is_empty() {
                return Err(Error::new(Code::WriteBlocked, "this is a dry run, so it was not taken."));
            }
        }
        let limit = self.limit_for(&step, traits.action, bindings, mode)?;
        // A look leaves the last action's limit to run out.
        if limit.is_some() || matches!(traits.kind, Kind::Act | Kind::Compute) {
            let listens = self.recorder_in(mode).is_some_and(|recorder| !recorder.recording.unprompted);
            self.tabs.limit_writes(limit.clone(), listens, options.deadline);
        }
        let (args, url_before) = (bindings.values(), performed.url_before.clone());
        let (caller, replay) =
            (Caller { run: bindings.run.clone(), at: at.clone() }, bindings.replay.clone());
        let was_redirected = self.tabs.was_redirected();
        let prepared = Prepared {
            step,
            traits,
            patience,
            guard,
            limit,
            codes,
            args,
            caller,
            replay,
            url_before,
            was_redirected,
        };
        Ok((prepared, Launch { tool, tab, options, redactions }))
    }

    /// A site takes each one-time code once, so a step whose code has been used waits for the next.
    fn fill_with_unused_codes(
        &mut self,
        written: &Step,
        bindings: &Bindings,
        deadline: Deadline,
    ) -> Result<(Filled, Vec<OneTimeCode>)> {
        loop {
            let filled = bindings.fill(written, self)?;
            let with_expiry = |(name, code): (&String, &String)| {
                Some(OneTimeCode {
                    secret: name.clone(),
                    code: code.clone(),
                    expiry: self.vault.lock().code_expiry(name)?,
                })
            };
            let codes: Vec<OneTimeCode> = filled.secrets.iter().filter_map(with_expiry).collect();
            let mut used_until = None;
            for OneTimeCode { secret, expiry, .. } in &codes {
                used_until = used_until.or((!self.store()?.claim_code(secret, *expiry)?).then_some(*expiry));
            }
            let Some(expiry) = used_until else { return Ok((filled, codes)) };
            let wait = (UNIX_EPOCH + Duration::from_secs(expiry)).duration_since(SystemTime::now());
            self.tabs.idle(deadline.within(wait.unwrap_or_default()));
            if deadline.passed() {
                let message =
                    "its one-time code has been used, and the next did not come in time. Raise timeoutMs.";
                return Err(if deadline.is_cancelled() {
                    Error::cancelled(false)
                } else {
                    Error::new(Code::Timeout, message)
                });
            }
        }
    }
}

fn wanted(recorded: Recorded, written: &Step) -> Wanted {
    let name = written.recorded.as_ref().and_then(|recorded| recorded.element.name.as_deref());
    let name_is_data = name.is_some_and(|name| slots(name).next().is_some());
    Wanted { recorded, name_is_data, is_picked: written.is_picked() }
}
