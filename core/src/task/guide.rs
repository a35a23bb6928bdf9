//! Stands between the agent and its tools during a task, and keeps the budgets so that no prompt has to.

use std::time::Duration;

use serde_json::{Value, json};

use super::budgets::{Attempt, Budgets};
use super::unprompted;
use super::watcher::CallLog;
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::run::gate::{Gate, GateAnswer, GateReason, MOST_ROUNDS};
use crate::model::run::report::{Recovery, Report};
use crate::model::script::traits::{Action, Kind, Traits};
use crate::model::text::clip;
use crate::steps::Workspace;
use crate::steps::{Declaration, Mode, Output};

/// How many of a task's latest failures a gate shows.
const MOST_EVIDENCE: usize = 4;

#[derive(Default)]
pub(super) struct Guide {
    pub task: Option<Task>,
}

#[derive(Default)]
pub(super) struct Task {
    standing: Standing,
    budgets: Budgets,
    gates: u32,
    failures: Vec<String>,
    pub log: CallLog,
    pub is_browser_lost: bool,
    /// The task's URL, while a flow may yet make opening it needless.
    pub unopened: Option<String>,
    /// The flow that has done all that was done.
    pub done_by: Option<String>,
    has_acted: bool,
}

#[derive(Default)]
enum Standing {
    #[default]
    Going,
    AtGate(Gate),
    Holding,
    HandedBack,
}

/// One call from the agent.
pub(crate) fn call(workspace: &mut Workspace, tool: &str, params: Value, mode: Mode) -> Result<Output> {
    let declaration = workspace.catalogue.get(tool)?;
    let Traits { kind, action, .. } = declaration.traits;
    if action == Action::Relay {
        // It comes back here as the call that it stands for, and counts as that alone.
        return workspace.call(tool, params, mode);
    }

    if action == Action::Steps && !params["finish"].is_null() {
        return super::finish::after_steps(workspace, tool, params, mode);
    }
    let Some(task) = &mut workspace.state::<Guide>().task else {
        return unprompted::call(workspace, tool, params, mode);
    };
    let (attempt, only_looks) = (Attempt::of(declaration, &params), matches!(kind, Kind::Look | Kind::Read));
    let is_harmless = only_looks || (attempt == Attempt::Free && action != Action::StartTask);
    let refusal = match &task.standing {
        Standing::AtGate(gate) if !is_harmless => format!("the task has stopped at a {gate}"),
        Standing::HandedBack if !is_harmless => {
            "the task was handed back. Call finish_task, and report.".to_owned()
        }
        Standing::Holding if action == Action::StartTask => {
            "the task is on hold. Call finish_task, and report.".to_owned()
        }
        Standing::Going | Standing::Holding => match task.budgets.refuses(&attempt) {
            Some(reason) => {
                let gate = raise(workspace, reason, Vec::new());
                [gate.to_string()].into_iter().chain(gate.evidence).collect::<Vec<_>>().join("\n")
            }
            None => return make(workspace, declaration, params, &attempt, mode),
        },
        _ => return make(workspace, declaration, params, &attempt, mode),
    };
    Err(Error::new(Code::Gate, format!("{tool} was not run: {refusal}")))
}

/// Makes the call, and counts what came of it.
fn make(
    workspace: &mut Workspace,
    tool: &Declaration,
    params: Value,
    attempt: &Attempt,
    mode: Mode,
) -> Result<Output> {
    workspace.recorder.iter_mut().for_each(|recorder| recorder.recording.calls += 1);
    let is_holding = task_of(workspace).is_some_and(|task| matches!(task.standing, Standing::Holding));
    let (mode, name) = (mode.without_writes_if(is_holding), params["name"].as_str().map(str::to_owned));
    // The steps with which the task opened its page are not this call's.
    task_of(workspace).into_iter().for_each(|task| task.log.has_run = false);
    let mut result = open_if_needed(workspace, tool, &params, attempt, mode)
        .and_then(|()| workspace.call(tool.name, params, mode));
    let Some(task) = task_of(workspace) else { return result };

    let mut log = std::mem::take(&mut task.log);
    let failure = match &mut result {
        Ok(output) => {
            output.report().and_then(|it| it.failure.as_ref()).map(|it| (it.code, it.error.clone()))
        }
        Err(error) => Some((error.code(), error.to_string())),
    };
    let is_dry =
        result.as_mut().is_ok_and(|output| output.report().is_some_and(|it| it.would_send.is_some()));
    if log.has_run && !is_dry && *attempt != Attempt::Free && tool.traits.kind != Kind::Look {
        let is_whole_flow = matches!(attempt, Attempt::Flow(_)) && failure.is_none() && !task.has_acted;
        (task.done_by, task.has_acted, task.unopened) = (name.filter(|_| is_whole_flow), true, None);
    }
    let has_halted = tool.traits.action == Action::Steps && result.is_ok() && failure.is_some();
    let has_failed_twice =
        log.last_failed.take().filter(|_| has_halted).is_some_and(|it| task.budgets.step_failed(it));
    let gate = task.count(attempt, failure, &log).map(|reason| raise(workspace, reason, log.writes));

    let mut output = match (result, &gate) {
        (Err(error), Some(gate)) => return Err(error.leading_to(Code::Gate, gate.clone())),
        (result, _) => result?,
    };
    if let Some(report) = output.report() {
        advise(report, gate.as_ref(), attempt);
    }
    match gate {
        Some(gate) => output.stop_at(gate),
        None if has_failed_twice => output.add_line("That step has failed twice: go singly."),
        None => {}
    }
    Ok(output)
}

impl Task {
    /// Counts a call against the budgets. Gives the reason for a gate, if the task has to stop at one now.
    fn count(
        &mut self,
        attempt: &Attempt,
        failure: Option<(Code, String)>,
        log: &CallLog,
    ) -> Option<GateReason> {
        let overdrawn = match failure {
            Some((Code::Cancelled, _)) => None,
            Some((code, error)) if *attempt != Attempt::Free => {
                self.failures.push(format!("{code}: {}", clip(&Value::from(error).to_string(), 300)));
                self.failures.drain(..self.failures.len().saturating_sub(MOST_EVIDENCE));
                let overdrawn = self.budgets.failed(attempt, code, log.has_run);
                (!log.writes.is_empty()).then_some(GateReason::FailedAfterWrite).or(overdrawn)
            }
            _ => {
                self.budgets.succeeded(attempt);
                None
            }
        };
        let [screens, losses] =
            [self.budgets.login_screens(log.login_screens), self.budgets.browser_losses(log.browser_losses)];
        let reason = log.login_failed.then_some(GateReason::LoginFailed).or(overdrawn).or(losses).or(screens);
        reason.filter(|_| !matches!(self.standing, Standing::AtGate(_) | Standing::HandedBack))
    }
}

fn task_of(workspace: &mut Workspace) -> Option<&mut Task> {
    workspace.state::<Guide>().task.as_mut()
}

/// Replaces what a halted run advises, which does not know of the task's budgets.
fn advise(report: &mut Report, gate: Option<&Gate>, attempt: &Attempt) {
    let Some(failure) = &mut report.failure else { return };
    let advice = match gate {
        Some(_) => "do not go on until the gate is answered",
        None if matches!(attempt, Attempt::Flow(_)) && failure.recovery == Recovery::Restart => {
            "nothing was written, so do the task step by step"
        }
        None => return,
    };
    if gate.is_some_and(|gate| gate.reason == GateReason::FailedAfterWrite) {
        failure.recovery = Recovery::VerifyFirst;
    }
    let (start, end) = (format!("{}: ", failure.code), format!(". Run {}.", report.run_id));
    let line = |line: &str| match line.starts_with(&start) && line.ends_with(&end) {
        true => format!("{start}{advice}{end}"),
        false => line.to_owned(),
    };
    report.text = report.text.lines().map(line).collect::<Vec<_>>().join("\n");
}

/// The agent was offered a flow, and has chosen to work on the page.
fn open_if_needed(
    workspace: &mut Workspace,
    tool: &Declaration,
    params: &Value,
    attempt: &Attempt,
    mode: Mode,
) -> Result<()> {
    let needs_no_page = matches!(attempt, Attempt::Flow(_) | Attempt::Free);
    let url = task_of(workspace).and_then(|task| task.unopened.take_if(|_| !needs_no_page));
    let first =
        params.pointer("/steps/0/tool").or(params.pointer("/script/steps/0/tool")).and_then(Value::as_str);
    let first = first.map_or(Ok(tool), |name| workspace.catalogue.get(name));
    match url.filter(|_| !first.is_ok_and(|first| first.traits.action.opens_page())) {
        Some(url) => {
            workspace.step("navigate", json!({"url": url}), Deadline::after(Duration::MAX), mode).map(drop)
        }
        None => Ok(()),
    }
}

fn raise(workspace: &mut Workspace, reason: GateReason, writes: Vec<String>) -> Gate {
    let url = workspace.vault.lock().redact(&workspace.tabs.current_url().unwrap_or_default());
    let task = workspace.state::<Guide>().task.get_or_insert_default();
    task.gates += 1;
    let evidence = task.failures.iter().cloned().chain(writes.into_iter().rev().take(MOST_EVIDENCE).rev());
    let gate = Gate::new(reason, evidence.collect(), url, task.gates);
    task.standing = Standing::AtGate(gate.clone());
    gate
}

/// The gate that the task is waiting at.
pub(crate) fn gate(workspace: &mut Workspace) -> Option<Gate> {
    match &task_of(workspace)?.standing {
        Standing::AtGate(gate) => Some(gate.clone()),
        _ => None,
    }
}

/// Gives what the agent should be told: for `Take`, the move's result.
pub(crate) fn answer(workspace: &mut Workspace, answer: GateAnswer) -> Result<Value> {
    let gate = gate(workspace).ok_or_else(|| Error::bad_input("no task is waiting at a gate."))?;
    if gate.round > MOST_ROUNDS && answer != GateAnswer::HandBack {
        return Err(Error::not_allowed(format!(
            "the task has had its {MOST_ROUNDS} rounds. Hand it back, and start another."
        )));
    }
    let mut stand = |standing, text: &str| {
        task_of(workspace).into_iter().zip([standing]).for_each(|(task, standing)| task.standing = standing);
        json!({"text": text})
    };
    Ok(match answer {
        GateAnswer::Hold => stand(
            Standing::Holding,
            "hold: change nothing more. You may look and navigate; writes are stopped.",
        ),
        GateAnswer::HandBack => {
            stand(Standing::HandedBack, "hand back: call finish_task, and report what happened.")
        }
        GateAnswer::Iterate => {
            let told = stand(
                Standing::Going,
                "iterate: the cause is fixed, so try again. Do not repeat what was written.",
            );
            task_of(workspace).into_iter().for_each(|task| task.budgets = Budgets::default());
            workspace.forget_refused_logins();
            told
        }
        GateAnswer::Take { tool, params } => return take(workspace, gate, &tool, params),
    })
}

fn take(workspace: &mut Workspace, gate: Gate, tool: &str, params: Value) -> Result<Value> {
    let tool = workspace.catalogue.get(tool)?;
    let attempt = Attempt::of(tool, &params);
    task_of(workspace).into_iter().for_each(|task| task.standing = Standing::Going);
    workspace.forget_refused_logins();
    let result = make(workspace, tool, params, &attempt, Mode::default()).map(Output::into_json);
    // A move that was misspelt has not been made, and the gate still waits for its answer.
    if let (Err(error), Some(task)) = (&result, task_of(workspace))
        && error.code() == Code::BadInput
    {
        task.standing = Standing::AtGate(gate);
    }
    result
}
