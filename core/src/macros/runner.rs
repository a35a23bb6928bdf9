//! Serves a function's calls as the steps of one run, and holds it to what it may do.

use std::collections::VecDeque;
use std::time::Duration;

use serde_json::{Map, Value};
use url::Url;

use super::program::{Place, Program, Reply, Request, Thrown, one_line};
use super::recording::CodeRecording;
use super::sandbox::{GLANCE, Sandbox, out_of_time};
use crate::error::{Code, Error, Result};
use crate::model::changes::Effect;
use crate::model::limits::MACRO_STEPS;
use crate::model::memory::flow::{Flow, SideEffects};
use crate::model::run::report::Report;
use crate::model::script::step::Step;
use crate::model::script::traits::{Action, Kind, Traits};
use crate::model::text::pattern::{origin_matches, origin_of};
use crate::model::text::template::{literal, strings};
use crate::model::text::{clip, quote, short_url};
use crate::steps::{Context, FunctionRun, Halt, Opened};
use crate::steps::{Key, Redactions};

const LOG_LINES: usize = 50;
/// The tools behind `page`. The code is not trusted to keep to them.
const TOOLS: &str = "navigate go_back go_forward reload click hover scroll drag type press_key select_option \
    check upload dialog get_elements get_url get_html get_markdown extract scout run_js wait_for_function \
    wait_for_response wait_for_network_idle download fetch run_flow";

pub(super) struct Job {
    /// What the list of runs calls it.
    pub name: String,
    pub program: Program,
    /// The only site that it may work on.
    pub origin: Option<String>,
    pub is_read_only: bool,
    pub key: Option<Key>,
    /// For code that is not stored: its text. A recording may keep its steps in place of the call.
    pub source: Option<String>,
}

struct Server<'a> {
    job: &'a Job,
    run: FunctionRun,
    /// What the function returned, or else what it last asked to keep.
    value: Value,
    logs: VecDeque<String>,
    /// The error of the last step, if that failed.
    failed: Option<Error>,
    /// Present while its steps are being recorded.
    recording: Option<CodeRecording>,
}

/// Why no more of the code is run.
enum End {
    Returned,
    Halted(Halt),
    /// There was no browser, and so no run.
    Abandoned(Error),
}

fn halt(error: Error, in_last_step: bool, place: Place) -> End {
    let call = place.call.map(|call| one_line(&call, 200));
    End::Halted(Halt { error, in_last_step, call, line: place.line })
}

impl Job {
    /// Gives the run's report, whose `outputs` hold the function's `value` and its `logs`.
    pub fn execute(&self, cx: &mut Context) -> Result<Report> {
        cx.tab.take().map(|tab| cx.workspace.tabs.switch_to(&tab)).transpose()?;
        let sandbox = Sandbox::start(&self.program)?;

        let run = match FunctionRun::begin(&self.name, self.origin.as_deref(), self.key.as_ref(), cx)? {
            Opened::Going(run) => *run,
            Opened::Answered(report) => {
                report.outputs.values().for_each(|output| cx.redactor.note(&Redactions::in_stored(output)));
                return Ok(*report);
            }
        };
        let recording = self.source.as_ref().and_then(|code| CodeRecording::begin(code, cx));
        let mut server =
            Server { job: self, run, value: Value::Null, logs: VecDeque::new(), failed: None, recording };
        let halt = match server.serve(sandbox, cx) {
            End::Returned => None,
            End::Halted(halt) => Some(halt),
            End::Abandoned(error) => return Err(error),
        };
        let is_whole = halt.is_some() || server.recording.as_ref().is_some_and(|it| it.gives(&server.value));
        server.record_call_unless(is_whole, cx);
        cx.has_recorded_others = server.recording.is_some();
        // Whatever it did this time, a flow that replays it may write.
        cx.wrote = (halt.is_none() && server.recording.is_none()) || server.run.has_written();
        let outputs = [("value", server.value), ("logs", Vec::from(server.logs).into())]
            .map(|(name, output)| (name.to_owned(), cx.redactor.redact_json(output)));
        Ok(server.run.finish(Map::from_iter(outputs), halt, cx))
    }

    fn admit(&self, step: &Step, cx: &mut Context) -> Result<()> {
        let name = &self.name;
        if !TOOLS.split(' ').any(|tool| tool == step.tool) || step.params.contains_key("tab") {
            return Err(Error::not_allowed(format!("a macro cannot use {}.", quote(&step.tool, 40))));
        }
        let traits @ Traits { action, .. } = cx.workspace.catalogue.traits(step);
        if self.is_read_only && (action.always_writes() || action.uploads()) {
            return Err(Error::not_allowed(format!(
                "{name} is read-only, and this call counts as a write. Read with locators or page.extract, or \
                 save the macro as mutating."
            )));
        }
        if self.is_read_only
            && action == Action::Flow
            && self.callee(step, cx)?.side_effects == SideEffects::Mutating
        {
            return Err(Error::not_allowed(format!(
                "{name} is read-only, and this flow writes. Save the macro as mutating."
            )));
        }
        let redactions = cx.redactor.redactions();
        let entered = traits.entered(&step.params).into_iter().chain(step.params.get("url"));
        entered
            .flat_map(strings)
            .filter_map(|it| literal(&it))
            .try_for_each(|text| redactions.refuse_in(&text))?;
        let Some(origin) = &self.origin else { return Ok(()) };
        let url = match action {
            Action::Open => step.text_param("url").and_then(literal),
            // It only leaves a page, and the next step is checked where it lands.
            Action::History(..0) => return Ok(()),
            Action::Request if step.params.contains_key("url") => step.text_param("url").and_then(literal),
            Action::Flow => Some(self.callee(step, cx)?.origin),
            _ => cx.workspace.tabs.current_url(),
        };
        if url.as_deref().and_then(origin_of).is_some_and(|actual| origin_matches(origin, &actual)) {
            return Ok(());
        }
        let url = url.map_or("an empty tab".to_owned(), |url| short_url(&cx.redact(&url)));
        Err(Error::not_allowed(format!(
            "{name} works only on {origin}, and not on {url}. Go to that site first."
        )))
    }

    /// The code is not trusted to leave out what would run another revision, or on another site.
    fn callee(&self, step: &Step, cx: &mut Context) -> Result<Flow> {
        match step
            .text_param("name")
            .and_then(literal)
            .filter(|_| !["origin", "version"].iter().any(|it| step.params.contains_key(*it)))
        {
            Some(flow) => Ok(cx.workspace.store()?.flow(&flow)?.flow),
            None => Err(Error::bad_input(format!(
                "{} must name the flow that it calls, and give only its arguments.",
                self.name
            ))),
        }
    }

    /// A relative address starts from the tab's, or from the macro's origin while the tab is elsewhere.
    fn resolve(&self, url: &str, cx: &Context) -> String {
        let is_own = |current: &String| {
            let actual = origin_of(current).unwrap_or_default();
            self.origin.as_ref().is_none_or(|origin| origin_matches(origin, &actual))
        };
        let base = cx.workspace.tabs.current_url().filter(is_own).or_else(|| self.origin.clone());
        let whole = base.and_then(|base| Url::parse(&cx.redact(&base)).ok()?.join(url).ok());
        whole.map_or_else(|| url.to_owned(), String::from)
    }
}

impl Server<'_> {
    fn serve(&mut self, mut sandbox: Sandbox, cx: &mut Context) -> End {
        loop {
            let request = sandbox.next(cx.deadline).map_err(|error| halt(error, false, Place::default()));
            match request.and_then(|request| self.answer(request, cx)) {
                Ok(reply) => sandbox.reply(&reply),
                Err(end) => return end,
            }
        }
    }

    fn answer(&mut self, request: Request, cx: &mut Context) -> Result<Reply, End> {
        match request {
            Request::Step { tool, params, place } => return self.step(Step::new(&tool, params), place, cx),
            Request::Url => {
                let url = cx.workspace.tabs.current_url().unwrap_or_else(|| "about:blank".to_owned());
                return Ok(Reply::Value(cx.redact(&url).into()));
            }
            Request::Resolve { url } => return Ok(Reply::Value(self.job.resolve(&url, cx).into())),
            Request::Sleep { ms } => {
                let until = cx.deadline.within(Duration::from_millis(ms as u64));
                while !until.passed() {
                    std::thread::sleep(until.remaining().min(GLANCE));
                }
            }
            Request::Log { line } => {
                self.logs.push_back(clip(&cx.redact(&line), 500));
                self.logs.drain(..self.logs.len().saturating_sub(LOG_LINES));
            }
            Request::Told { tool, params } => {
                let is_kept = self
                    .recording
                    .as_mut()
                    .is_some_and(|it| it.add(tool.map(|tool| Step::new(&tool, params)), cx));
                self.record_call_unless(is_kept, cx);
            }
            Request::Keep { value } => self.value = value,
            Request::Returned { value } => {
                self.value = value;
                return Err(End::Returned);
            }
            Request::Threw(thrown) => return Err(self.uncaught(thrown, cx)),
        }
        Ok(Reply::Value(Value::Null))
    }

    fn record_call_unless(&mut self, are_steps_enough: bool, cx: &mut Context) {
        self.recording.take_if(|_| !are_steps_enough).into_iter().for_each(|recording| recording.abandon(cx));
    }

    fn step(&mut self, step: Step, place: Place, cx: &mut Context) -> Result<Reply, End> {
        let i = self.run.steps_taken();
        let admitted = match i {
            MACRO_STEPS.. => Err(Error::new(
                Code::ScriptError,
                format!("it took {MACRO_STEPS} steps, and was stopped. Look for a loop with no end."),
            )),
            _ => self.job.admit(&step, cx),
        };
        if let Err(error) = admitted {
            return Err(halt(error, false, place));
        }
        self.record_call_unless(self.recording.as_ref().is_some_and(|it| it.admits(&step, cx)), cx);
        // Its looks serve its locators. What the code itself is told comes as `Told`.
        let is_recorded = self.recording.is_some()
            && !matches!(cx.workspace.catalogue.traits(&step).kind, Kind::Read | Kind::Look);
        let mode = if is_recorded { cx.mode } else { cx.mode.unrecorded() };
        let mode = mode.without_writes_if(self.job.is_read_only).without_memory().for_model(false);
        let performed = self.run.perform(&step, mode, cx).map_err(End::Abandoned)?;
        self.failed = performed.result.as_ref().err().cloned();
        let error = match &performed.result {
            Ok(_) if self.job.is_read_only && performed.effect == Effect::Write => {
                let name = &self.job.name;
                let message =
                    format!("{name} is read-only, and this call may have written. Save it as mutating.");
                return Err(halt(Error::not_allowed(message), false, place));
            }
            Ok(value) => return Ok(Reply::Value(value.clone())),
            Err(error) => error.clone(),
        };
        // A `catch` must not get to send again what may have been sent, nor to try the host's refusals.
        let is_final = performed.effect != Effect::Read
            || matches!(
                error.code(),
                Code::BrowserLost | Code::NoBrowser | Code::Storage | Code::NotAllowed | Code::WriteBlocked
            );
        match () {
            () if is_final => Err(halt(error, true, place)),
            () if cx.deadline.passed() => Err(halt(out_of_time(cx.deadline), false, place)),
            () => Ok(Reply::Failure { code: error.code(), message: error.to_string(), step: Some(i) }),
        }
    }

    fn uncaught(&mut self, mut thrown: Thrown, cx: &Context) -> End {
        let is_last = thrown.step.is_some() && thrown.step == self.run.steps_taken().checked_sub(1);
        // Redacted first, or a cut could split a secret.
        thrown.message = cx.redact(&thrown.message);
        match self.failed.take().filter(|_| is_last) {
            Some(error) => halt(error, true, thrown.place),
            None => halt(thrown.error(), false, thrown.place),
        }
    }
}
