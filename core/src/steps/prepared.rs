//! Readies one step: fills it in, reads it, and sets the guards that it runs under.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::catalogue::Ready;
use super::plan::{Bindings, Call, Filled};
use super::secrets::Gate;
use super::{Performed, Workspace};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::memory::recording::Kind;
use crate::model::script::likeness::{Recorded, Wanted};
use crate::model::script::step::Step;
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
    pub errand: StepOptions,
}

/// What is known of a step before it runs.
pub(super) struct Prepared {
    /// With its placeholders filled in.
    pub step: Step,
    pub patience: Duration,
    pub gate: Gate,
    pub limit: Option<Limit>,
    pub codes: Vec<OneTimeCode>,
    /// The run's arguments.
    pub args: Vec<String>,
    pub url_before: String,
    /// The site sent the tab to that address in place of another.
    pub was_redirected: bool,
}

impl Workspace {
    pub(super) fn prepare(
        &mut self,
        written: &Step,
        bindings: &Bindings,
        deadline: Deadline,
        performed: &mut Performed,
    ) -> Result<(Prepared, Launch)> {
        let remarks = std::mem::take(&mut self.remarks);
        let declaration = self.catalogue.get(&written.tool)?;
        performed.kind = declaration.kind;
        let (Filled { step, secrets }, codes) = self.fill_with_unused_codes(written, bindings, deadline)?;
        performed.params.clone_from(&step.params);
        let Call { tool, tab, timeout } = Call::read(declaration, step.params.clone())?;
        tool.check(self.policy())?;
        if deadline.is_cancelled() {
            return Err(Error::cancelled(false));
        }
        let loss = self.tabs.take_loss();
        performed.follows_loss = loss.as_ref().is_some_and(|loss| loss.code() == Code::BrowserLost);
        let needs_tab = !["navigate", "login", "open_tab", "list_tabs"].contains(&declaration.name);
        if let Some(loss) = loss.clone().filter(|_| needs_tab) {
            return Err(loss);
        }
        let remarks: Vec<String> = loss.iter().map(Error::to_string).chain(remarks).collect();
        performed.notice = Some(remarks.join("\n")).filter(|notice| !notice.is_empty());

        let patience = timeout.unwrap_or(PATIENCE);
        let gate = Gate::new(&self.vault, secrets, &bindings.secret_origins, self.policy());
        let errand = StepOptions {
            fallbacks: step.fallbacks.clone(),
            wanted: step.recorded.clone().map(|recorded| Arc::new(wanted(recorded, written))),
            recording: self.recorder.as_ref().map(|recorder| recorder.noting()),
            admit: gate.admit(),
            absence: step.optional.then(|| timeout.unwrap_or(GLANCE)),
            ..StepOptions::new(deadline.within(timeout.or(tool.time()).unwrap_or(declaration.time)), patience)
        };
        performed.url_before = self.tabs.current_url().unwrap_or_default();

        let limit = self.limit_for(&step, bindings)?;
        // A look leaves the last action's limit to run out.
        if limit.is_some() || matches!(declaration.kind, Kind::Act | Kind::Compute) {
            let listens = self.recorder.as_ref().is_some_and(|recorder| !recorder.recording.unprompted);
            self.tabs.limit_writes(limit.clone(), listens, errand.deadline);
        }
        let (args, url_before) = (bindings.args.values().cloned().collect(), performed.url_before.clone());
        let was_redirected = self.tabs.was_redirected();
        let prepared = Prepared { step, patience, gate, limit, codes, args, url_before, was_redirected };
        Ok((prepared, Launch { tool, tab, errand }))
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
