//! A run's report as a model reads it: a line or two, whatever went oddly, and the data.

use serde_json::Value;

use crate::model::changes::{Changes, Effect};
use crate::model::requests::Role;
use crate::model::run::position::Position;
use crate::model::run::report::{Disposition, Engine, Failure, Outcome, Recovery, Report, model_text};
use crate::model::script::step::Step;
use crate::model::script::traits::{Gives, Kind};
use crate::model::text::{json_line, plural, quote, short_url};
use crate::steps::Performed;
use crate::steps::checks;

/// How many of a loop's passes have their data in the text.
const PASSES_TOLD: usize = 25;

#[derive(Default)]
pub(in crate::steps::run) struct Summary {
    remarks: Vec<String>,
    /// What the page is showing since the last action, and the writes that led there.
    standing: Changes,
    data: Vec<String>,
    /// The last step was a `scout`, which shows the address and the messages itself.
    ends_in_scout: bool,
    /// Some of a loop's data is left out.
    is_folded: bool,
}

impl Summary {
    pub fn add(&mut self, at: &Position, step: &Step, performed: &Performed) {
        let Performed { result, traits, changes, verdicts, .. } = performed;
        self.remarks.extend(performed.notices.clone());
        let mut odd = changes.clone();
        let standing = &mut self.standing;
        if odd.url.take().is_some() {
            (standing.alerts, standing.modal, standing.wall) = (Vec::new(), None, None);
        }
        if traits.kind == Kind::Act {
            standing.modal = odd.modal.take();
        }
        standing.wall = odd.wall.take().or(standing.wall);
        standing.requests.extend(odd.requests.extract_if(.., |request| !request.failed()));
        standing.requests.sort_by_key(|request| request.role != Some(Role::Commit));
        standing.requests.dedup_by(|next, last| next == last && next.status.is_none());
        standing.alerts.retain(|old| odd.alerts.iter().all(|new| new.handle != old.handle));
        standing.alerts.extend(odd.alerts.extract_if(.., |alert| !alert.error));

        let mut remarks = odd.lines();
        remarks.extend(
            performed.healed().map(|element| format!("its target missed, and a fallback found {element}")),
        );
        let warned = verdicts.iter().filter(|verdict| verdict.disposition == Disposition::Warn);
        remarks.extend(warned.map(|verdict| format!("warning: {}", checks::describe(verdict))));
        // A loop may have thousands of passes, and the report's other fields have them all.
        let is_folded = at.within.iter().any(|it| it.pass > PASSES_TOLD) && result.is_ok();
        self.is_folded |= is_folded && traits.kind != Kind::Act;
        let has_room = !is_folded || self.remarks.len() < PASSES_TOLD;
        if has_room && !remarks.is_empty() {
            self.remarks.push(format!("{}: {}", step.place(at), remarks.join("; ")));
        }
        self.ends_in_scout = traits.gives == Gives::Digest && result.is_ok();
        let name = step.output.as_ref().unwrap_or(&step.tool);
        match (result, traits.kind) {
            _ if is_folded => {}
            (Ok(value), Kind::Look) => self.data.push(model_text(value)),
            (Ok(value), Kind::Read | Kind::Compute) => self.data.push(format!("{name}: {}", as_data(value))),
            _ => {}
        }
    }

    /// For a run of many steps whose values went to a function: keeps only the last few remarks.
    pub fn condense(&mut self) {
        (self.data, self.ends_in_scout) = (Vec::new(), false);
        self.remarks.drain(..self.remarks.len().saturating_sub(5));
    }

    /// For what came after the last step.
    pub fn add_trailing(&mut self, changes: &Changes) {
        self.remarks.extend(Some(changes.lines().join("; ")).filter(|line| !line.is_empty()));
    }

    pub fn start_again(&mut self) {
        *self = Self { remarks: std::mem::take(&mut self.remarks), ..Self::default() };
    }

    pub fn remark(&mut self, remark: String) {
        self.remarks.push(remark);
    }

    pub fn text(mut self, report: &Report, place: impl Fn(&Position) -> String, url: Option<&str>) -> String {
        let done = plural(report.steps.iter().filter(|step| step.ok && !step.skipped).count(), "step");
        let mut first = match report.outcome {
            Outcome::Completed => format!("completed {done}"),
            Outcome::CompletedWithWarnings => format!("completed {done}, with warnings"),
            Outcome::CompletedWithErrors => format!("completed {done}, with errors"),
            Outcome::Halted => format!("halted after {done}"),
        };
        first.extend((report.engine == Some(Engine::Http)).then_some(" with no browser"));
        if let Some(stopped) = &report.would_send {
            let ending = if stopped.is_empty() { "it came to no commit" } else { "its commit was not sent" };
            first = format!("dry run, {ending}: {first}");
            self.remarks.extend(stopped.iter().map(ToString::to_string));
        }
        self.data.extend(
            self.is_folded.then(|| format!("[the passes after the first {PASSES_TOLD} are in outputs]")),
        );
        if self.ends_in_scout || report.failure.is_some() {
            (self.standing.alerts, self.standing.modal, self.standing.wall) = (Vec::new(), None, None);
        } else {
            first.extend(url.map(|url| format!(" at {}", short_url(url))));
        }
        // A message that was also read is said once.
        self.standing
            .alerts
            .retain(|alert| !self.data.iter().any(|data| data.contains(&quote(&alert.text, usize::MAX))));
        let standing = Some(self.standing.lines().join("; ")).filter(|line| !line.is_empty());
        let errors = report
            .steps
            .iter()
            .filter_map(|line| Some(format!("{} failed: {}", place(&line.position()), line.error.as_ref()?)));
        let mut lines: Vec<String> =
            [first].into_iter().chain(standing).chain(self.remarks).chain(self.data).chain(errors).collect();
        if let Some(failure) = &report.failure {
            let has_written = report.steps.iter().any(|step| step.effect == Effect::Write);
            lines.push(advice(&report.run_id, failure, has_written));
            lines.extend(Some(failure.snapshot.tree_preview.clone()).filter(|preview| !preview.is_empty()));
        }
        lines.join("\n")
    }
}

pub(in crate::steps::run) fn advice(run: &str, failure: &Failure, has_written: bool) -> String {
    let advice = match failure.recovery {
        Recovery::Resume if has_written => {
            "go on from that step; earlier ones have written, so do not repeat them"
        }
        Recovery::Resume => "go on from that step",
        Recovery::Restart => "nothing was written, so start again",
        Recovery::VerifyFirst => "something may have been written: check before repeating it",
    };
    format!("{}: {advice}. Run {run}.", failure.code)
}

/// Page data on one line, so that it cannot pass for a line of the report.
fn as_data(result: &Value) -> String {
    match (result.get("rows"), result.get("text")) {
        (Some(rows), _) if result.get("remaining").or(result.get("missing")).is_none() => json_line(rows),
        (_, Some(_)) => quote(&model_text(result), usize::MAX),
        _ => model_text(result),
    }
}
