//! A run whose steps arrive one at a time, from a macro's code.

use std::collections::VecDeque;

use serde_json::{Map, Value};

use super::Key;
use super::runner::Runner;
use crate::error::{Code, Error, Result};
use crate::model::changes::Effect;
use crate::model::run::position::Position;
use crate::model::run::report::{Datum, Outcome, Recovery, Report};
use crate::model::script::step::Step;
use crate::model::text::template::{SlotKind, slots, strings};
use crate::steps::Context;
use crate::steps::Mode;
use crate::steps::Performed;
use crate::steps::bindings::Bindings;

/// How many of the last reads a halted run's report holds, and the size in bytes of one that it leaves out.
const READS_KEPT: usize = 20;
const LARGE_READ: usize = 20_000;
/// How many of the failures that the code caught are spelled out. The journal has them all.
const ERRORS_KEPT: usize = 3;

pub(crate) struct FunctionRun {
    runner: Runner,
    /// Where a secret that has no origins of its own may go.
    origin: Option<String>,
    reads: VecDeque<Datum>,
    last: Performed,
}

pub(crate) enum Opened {
    Going(Box<FunctionRun>),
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

impl FunctionRun {
    pub fn begin(name: &str, origin: Option<&str>, key: Option<&Key>, cx: &mut Context) -> Result<Opened> {
        let secret_origins = cx.guard.iter().flat_map(|guard| guard.recorded.clone()).collect();
        let mut runner = Runner::new(name, Bindings { secret_origins, ..Bindings::default() }, cx);
        if let Some((first, key)) = runner.begin(key, cx)?.zip(key) {
            return Ok(Opened::Answered(Box::new(key.answer(&first)?)));
        }
        let (origin, last) = (origin.map(str::to_owned), Performed::with(Ok(Value::Null)));
        Ok(Opened::Going(Box::new(Self { runner, origin, reads: VecDeque::new(), last })))
    }

    pub fn steps_taken(&self) -> usize {
        self.runner.head.step_count
    }

    pub fn has_written(&self) -> bool {
        self.runner.journal.iter().any(|step| step.may_have_written())
    }

    /// Journals and performs one more step. After an error there is no run, as there was no browser.
    pub fn perform(&mut self, step: &Step, mode: Mode, cx: &mut Context) -> Result<&Performed> {
        let (at, runner) = (Position::at(self.steps_taken()), &mut self.runner);
        if let Some(origin) = &self.origin {
            for text in step.params.values().flat_map(strings) {
                let secrets = slots(&text).filter(|slot| slot.kind == SlotKind::Secret);
                runner
                    .bindings
                    .secret_origins
                    .extend(secrets.map(|it| (it.name.to_owned(), vec![origin.clone()])));
            }
        }
        runner.head.step_count += 1;
        self.last = runner.attempt(&at, step, mode, cx)?;
        if !self.last.would_send.is_empty() {
            runner.report.would_send = Some(self.last.would_send.clone());
            self.last.result =
                Err(Error::new(Code::WriteBlocked, "this is a dry run, so its commit was stopped."));
        }
        runner.note(&at, step, &self.last, true, cx);
        cx.guard.iter().for_each(|guard| guard.note_all(&self.last.secrets));
        cx.redactor.note(&self.last.redactions);
        // The code has the values, and thousands of them must not pile up here.
        runner.summary.condense();
        let reads = runner.report.data.drain(..);
        self.reads.extend(reads.filter(|read| read.result.to_string().len() < LARGE_READ));
        self.reads.drain(..self.reads.len().saturating_sub(READS_KEPT));
        Ok(&self.last)
    }

    /// Ends the run. `outputs` are stored with its report, and must hold no secret.
    pub fn finish(mut self, outputs: Map<String, Value>, halt: Option<Halt>, cx: &mut Context) -> Report {
        let report = &mut self.runner.report;
        report.outputs = outputs;
        let mut failed: Vec<_> = report.steps.iter_mut().filter(|line| !line.ok).collect();
        failed.iter_mut().rev().skip(ERRORS_KEPT).for_each(|line| line.error = None);
        if !failed.is_empty() {
            report.outcome = Outcome::CompletedWithWarnings;
        }
        let halted = halt.map(|halt| self.halt(halt, cx));
        let Self { mut runner, .. } = self;
        if halted.is_none() {
            runner.await_trailing_writes(cx);
            // Code may mend a refusal and send again, so it is the last commit that counts.
            if runner.journal.iter().rfind(|step| step.may_have_written()).is_some_and(|step| step.refused) {
                runner.report.outcome = Outcome::CompletedWithErrors;
            }
        }
        let label = |i| halted.clone().filter(|(at, _)| *at == i).map(|(_, place)| place);
        let report = runner.finish(|at| Step { label: label(at.i), ..Step::default() }.place(at), cx);
        cx.note_run(&report);
        report
    }

    /// Gives the step that it halted at, and that step's place in the code.
    fn halt(&mut self, Halt { error, in_last_step, call, line }: Halt, cx: &mut Context) -> (usize, String) {
        let error = cx.workspace.vault.lock().redact_error(error);
        let call = call.map(|call| cx.redact(&call));
        let place: Vec<String> =
            line.map(|line| format!("line {line}")).into_iter().chain(call.clone()).collect();
        let place = if place.is_empty() { "the code".to_owned() } else { place.join(", ") };
        let (at, runner) = (self.steps_taken().saturating_sub(usize::from(in_last_step)), &mut self.runner);
        if !in_last_step {
            self.last = Performed::with(Ok(Value::Null));
            runner.summary.remark(format!("{place}: {error}"));
        }
        runner.report.data = std::mem::take(&mut self.reads).into();
        runner.halt(at, &error.within(&place), &self.last, cx);
        let has_written = runner.report.steps.iter().any(|step| step.effect == Effect::Write);
        if let Some(failure) = &mut runner.report.failure {
            (failure.failed_step, failure.call, failure.line) = (at, call, line);
            // Code cannot be taken up in the middle, and running it again would repeat its writes.
            failure.recovery = if has_written { Recovery::VerifyFirst } else { Recovery::Restart };
        }
        (at, place)
    }
}
