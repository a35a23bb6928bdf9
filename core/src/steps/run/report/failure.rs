//! What a halted run says of its failure, and of the way on.

use std::time::Duration;

use crate::deadline::Deadline;
use crate::error::{Code, Error};
use crate::model::changes::Wall;
use crate::model::run::journal::JournalStep;
use crate::model::run::report::{Disposition, Failure, Recovery, Snapshot};
use crate::page::{Page, StepOptions};
use crate::steps::Context;
use crate::steps::Performed;

/// The size of the look at the page that comes with a failure, and the time allowed for it.
const PREVIEW_TOKENS: usize = 300;
const PREVIEW_TIME: Duration = Duration::from_secs(2);
/// What that look still gets when the call is out of time.
const LATE_PREVIEW_TIME: Duration = Duration::from_millis(500);

/// The way on from the journal's last step.
pub(in crate::steps::run) fn recovery(journal: &[JournalStep], has_tab: bool) -> Recovery {
    let is_in_doubt = journal.last().is_some_and(|step| !step.line.ok && step.may_have_written());
    match has_tab {
        true if !is_in_doubt => Recovery::Resume,
        false if !journal.iter().any(JournalStep::may_have_written) => Recovery::Restart,
        _ => Recovery::VerifyFirst,
    }
}

/// A failure that holds what the journal alone can tell.
pub(in crate::steps::run) fn from_journal(
    journal: &[JournalStep],
    at: usize,
    error: &Error,
    recovery: Recovery,
) -> Failure {
    let describe = |step: &JournalStep| {
        let writes = step.requests.iter().filter(|request| request.is_write()).take(4);
        let requests: String = writes.map(|request| format!(", {request}")).collect();
        format!("step {} ({}{requests})", step.line.position(), step.line.tool)
    };
    let suspects: Vec<String> = journal.iter().filter(|step| step.may_have_written()).map(describe).collect();
    let mut message = error.to_string();
    if recovery == Recovery::VerifyFirst && !suspects.is_empty() {
        message +=
            &format!("\nMay have written: {}.", suspects[suspects.len().saturating_sub(5)..].join("; "));
    }
    Failure {
        code: error.code(),
        error: message,
        failed_step: at,
        steps_completed: journal.iter().filter(|step| step.line.ok).count(),
        url: String::new(),
        failed_assertion: None,
        locator_fallbacks: Vec::new(),
        candidates: error.candidates().to_vec(),
        repair: None,
        call: None,
        line: None,
        recovery,
        snapshot: Snapshot::default(),
    }
}

/// The failure of the journal's last step, the wall that the page shows, and a picture of the page unless it `is_private`.
pub(in crate::steps::run) fn examine(
    cx: &Context,
    journal: &[JournalStep],
    error: &Error,
    performed: &Performed,
    is_private: bool,
) -> (Failure, Option<Wall>, Option<Vec<u8>>) {
    let tabs = &cx.workspace.tabs;
    let url = tabs.current_url().filter(|_| error.code() != Code::BrowserLost);
    let deadline = Deadline::after(LATE_PREVIEW_TIME).max(cx.deadline).within(PREVIEW_TIME);
    let options = StepOptions::new(deadline, PREVIEW_TIME);
    let (mut digest, mut screenshot) = Default::default();
    if let Some(mut page) = url.as_ref().and_then(|_| Page::open(tabs, None, options).ok()) {
        (digest, screenshot) = (
            page.scout(PREVIEW_TOKENS, false).unwrap_or_default(),
            (!is_private).then(|| page.thumbnail()).flatten(),
        );
        page.finish();
    }
    let at = journal.last().map_or(0, |step| step.line.i);
    // The look itself may be what finds that the tab is gone.
    let recovery = recovery(journal, url.is_some() && tabs.current_url().is_some());
    let url = cx.redact(&url.unwrap_or_default());
    let failure = Failure {
        url: url.clone(),
        failed_assertion: performed
            .verdicts
            .iter()
            .find(|verdict| verdict.disposition == Disposition::Halt)
            .cloned(),
        locator_fallbacks: performed.trace.fallbacks_tried.clone(),
        snapshot: Snapshot { url, title: cx.redact(&digest.title), tree_preview: cx.redact(&digest.text) },
        ..from_journal(journal, at, error, recovery)
    };
    (failure, digest.wall, screenshot)
}
