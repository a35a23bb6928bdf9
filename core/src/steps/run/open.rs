//! A run whose steps arrive one at a time, from a macro's code.

use std::collections::VecDeque;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value};

use super::{Progress, Start};
use crate::deadline::Deadline;
use crate::error::{Error, Result};
use crate::model::canonical;
use crate::model::changes::Effect;
use crate::model::run::journal::Head;
use crate::model::run::report::{Datum, Outcome, Recovery, Report};
use crate::model::script::step::Step;
use crate::model::text::template::{SlotKind, escape, slots, strings};
use crate::model::text::texts::Texts;
use crate::model::to_json;
use crate::steps::Performed;
use crate::steps::{Context, Workspace};

/// How many of the last reads a halted run's report holds, and the size in bytes of one that it leaves out.
const READS_KEPT: usize = 20;
const LARGE_READ: usize = 20_000;
/// How many of the failures that the code caught are spelled out. The journal has them all.
const ERRORS_KEPT: usize = 3;

pub(crate) struct OpenRun {
    progress: Progress,
    /// Where a secret that has no origins of its own may go.
    origin: Option<String>,
    reads: VecDeque<Datum>,
    last: Performed,
}

pub(crate) enum Opened {
    Going(Box<OpenRun>),
    /// An earlier run had the idempotency key.
    Answered(Box<Report>),
}

/// Why the code stopped short, and where in it.
pub(crate) struct Halt {
    pub error: Error,
    /// The last step is what failed, and not the code around it.
    pub in_last_step: bool,
    pub call: Option<String>,
    pub line: Option<u32>,
}

/// The result of a function that halted. To the executor that is a failed step, and to a direct caller a report.
#[derive(Default)]
struct Halted(Option<Value>);

impl Workspace {
    /// A direct call of `run_code` or `run_macro`, in which nothing is a placeholder.
    pub(in crate::steps) fn call_function(&mut self, tool: &str, params: &Value) -> Result<Value> {
        self.state::<Halted>().0 = None;
        let params = params.clone().map_texts(|text, _| escape(text));
        let result = self.step(tool, params, Deadline::after(Duration::MAX));
        self.state::<Halted>().0.take().map_or(result, Ok)
    }

    /// Has the direct call that is under way give this, though its step fails.
    pub fn answer_halt_with(&mut self, result: impl Serialize) {
        self.state::<Halted>().0 = Some(to_json(result));
    }
}

impl OpenRun {
    /// `request` is what was asked for, which a second use of the key must ask for too.
    pub fn begin(
        name: &str,
        origin: Option<&str>,
        request: impl Serialize,
        key: Option<&str>,
        cx: &mut Context,
    ) -> Result<Opened> {
        let session = cx.workspace.id.clone();
        let head = Head { name: cx.redact(name), process: std::process::id(), session, ..Head::default() };
        let mut progress = Progress { head, ..Progress::default() };
        progress.bindings.args.insert("request".to_owned(), canonical::hash(request));
        if let Start::Answered(report) = progress.begin(0, key, cx)? {
            return Ok(Opened::Answered(report));
        }
        progress.bindings.args.clear();
        progress.bindings.secret_origins.extend(cx.guard.iter().flat_map(|guard| guard.recorded.clone()));
        let (origin, last) = (origin.map(str::to_owned), Performed::with(Ok(Value::Null)));
        Ok(Opened::Going(Box::new(Self { progress, origin, reads: VecDeque::new(), last })))
    }

    pub fn steps_taken(&self) -> usize {
        self.progress.steps.len()
    }

    pub fn has_written(&self) -> bool {
        self.progress.journal.iter().any(|step| step.may_have_written())
    }

    /// Journals and performs one more step. After an error there is no run, as there was no browser.
    pub fn perform(&mut self, step: Step, is_read_only: bool, cx: &mut Context) -> Result<&Performed> {
        let progress = &mut self.progress;
        if let Some(origin) = &self.origin {
            for text in strings(&to_json(&step.params)) {
                let secrets = slots(&text).filter(|slot| slot.kind == SlotKind::Secret);
                progress
                    .bindings
                    .secret_origins
                    .extend(secrets.map(|it| (it.name.to_owned(), vec![origin.clone()])));
            }
        }
        progress.steps.push(step);
        progress.head.step_count = progress.steps.len();
        let was_blocking = cx.workspace.blocks_writes;
        cx.workspace.blocks_writes |= is_read_only;
        let performed = progress.attempt(progress.steps.len() - 1, cx);
        cx.workspace.blocks_writes = was_blocking;
        self.last = performed?;
        progress.note(progress.steps.len() - 1, &self.last, cx);
        cx.guard.iter().for_each(|guard| guard.note_all(&self.last.secrets));
        // The code has the values, and thousands of them must not pile up here.
        progress.summary.condense();
        let reads = progress.report.data.drain(..);
        self.reads.extend(reads.filter(|read| read.result.to_string().len() < LARGE_READ));
        self.reads.drain(..self.reads.len().saturating_sub(READS_KEPT));
        Ok(&self.last)
    }

    /// Ends the run. `outputs` are stored with its report, and must hold no secret.
    pub fn finish(self, outputs: Map<String, Value>, halt: Option<Halt>, cx: &mut Context) -> Report {
        let Self { mut progress, reads, last, .. } = self;
        progress.bindings.outputs = outputs;
        let mut failed: Vec<_> = progress.report.steps.iter_mut().filter(|line| !line.ok).collect();
        failed.iter_mut().rev().skip(ERRORS_KEPT).for_each(|line| line.error = None);
        if !failed.is_empty() {
            progress.report.outcome = Outcome::CompletedWithWarnings;
        }
        if let Some(halt) = halt {
            progress.report.data = reads.into();
            let last = if halt.in_last_step { last } else { Performed::with(Ok(Value::Null)) };
            progress.halt_function(halt, &last, cx);
        } else {
            progress.await_trailing_writes(cx);
            // Code may mend a refusal and send again, so it is the last commit that counts.
            if progress.journal.iter().rfind(|step| step.may_have_written()).is_some_and(|step| step.refused)
            {
                progress.report.outcome = Outcome::CompletedWithErrors;
            }
        }
        progress.finish(cx)
    }
}

impl Progress {
    fn halt_function(&mut self, halt: Halt, performed: &Performed, cx: &Context) {
        let Halt { error, in_last_step, call, line } = halt;
        let error = cx.workspace.vault.lock().redact_error(error);
        let call = call.map(|call| cx.redact(&call));
        let place: Vec<String> =
            line.map(|line| format!("line {line}")).into_iter().chain(call.clone()).collect();
        let place = if place.is_empty() { "the code".to_owned() } else { place.join(", ") };
        let at = self.steps.len().saturating_sub(usize::from(in_last_step));
        match self.steps.get_mut(at) {
            Some(step) => step.label = Some(place.clone()),
            None => self.summary.remark(format!("{place}: {error}")),
        }
        self.halt(at, &error.within(place), performed, cx);
        let has_written = self.report.steps.iter().any(|step| step.effect == Effect::Write);
        if let Some(failure) = &mut self.report.failure {
            (failure.failed_step, failure.call, failure.line) = (at, call, line);
            // Code cannot be taken up in the middle, and running it again would repeat its writes.
            failure.recovery = if has_written { Recovery::VerifyFirst } else { Recovery::Restart };
        }
    }
}
