//! Stands between the agent and its tools during a task, and keeps the budgets so that no prompt has to.

use serde_json::{Value, json};

use super::budgets::{Attempt, Budgets};
use super::unprompted;
use super::watcher::CallLog;
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::parse::parse;
use crate::model::run::gate::{Gate, GateAnswer, GateReason, MOST_ROUNDS};
use crate::model::run::report::{Recovery, model_text};
use crate::model::script::traits::{Action, Kind, Traits};
use crate::model::text::{clip, plain};
use crate::model::to_json;
use crate::steps::Workspace;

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
pub(crate) fn call(workspace: &mut Workspace, tool: &str, params: Value) -> Result<Value> {
    let declaration = workspace.catalogue.get(tool)?;
    let Traits { kind, action, .. } = declaration.traits;
    if action == Action::Relay {
        // It comes back here as the call that it stands for, and counts as that alone.
        return workspace.call(tool, params);
    }

    let Some(task) = &mut workspace.state::<Guide>().task else {
        return unprompted::call(workspace, tool, params);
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
            None => return make(workspace, tool, params, &attempt),
        },
        _ => return make(workspace, tool, params, &attempt),
    };
    Err(Error::new(Code::Gate, format!("{tool} was not run: {refusal}")))
}

/// Makes the call, and counts what came of it.
fn make(workspace: &mut Workspace, tool: &str, params: Value, attempt: &Attempt) -> Result<Value> {
    workspace.recorder.iter_mut().for_each(|recorder| recorder.recording.calls += 1);
    let is_holding = task_of(workspace).is_some_and(|task| matches!(task.standing, Standing::Holding));
    let steps = params.get("steps").or(params.pointer("/script/steps")).cloned().unwrap_or_default();
    let (name, may_act) = (params["name"].as_str().map(str::to_owned), may_act(workspace, tool, attempt));
    let work = |workspace: &mut Workspace| {
        open_if_needed(workspace, steps[0]["tool"].as_str().unwrap_or(tool), attempt)?;
        workspace.call(tool, params)
    };
    let result = if is_holding { workspace.without_writes(work) } else { work(workspace) };

    let Some(task) = task_of(workspace) else { return result };
    let seen = std::mem::take(&mut task.log);
    let failure = match &result {
        Ok(report) => parse::<Code>(&report["failure"]["code"])
            .ok()
            .map(|code| (code, report["failure"]["error"].to_string())),
        Err(error) => Some((error.code(), to_json(error.to_string()).to_string())),
    };
    if seen.has_run && may_act {
        let is_whole_flow = matches!(attempt, Attempt::Flow(_)) && failure.is_none() && !task.has_acted;
        (task.done_by, task.has_acted, task.unopened) = (name.filter(|_| is_whole_flow), true, None);
    }
    let mut hint = None;
    let overdrawn = match failure {
        Some((Code::Cancelled, _)) => None,
        Some((code, error)) if *attempt != Attempt::Free => {
            task.failures.push(format!("{code}: {}", clip(&error, 300)));
            task.failures.drain(..task.failures.len().saturating_sub(MOST_EVIDENCE));
            let halted_at =
                result.as_ref().ok().and_then(|report| steps.get(report["haltedAt"].as_u64()? as usize));
            hint = halted_at
                .filter(|step| task.budgets.step_failed(step))
                .map(|_| "That step has failed twice: go singly.");
            let overdrawn = task.budgets.failed(attempt, code, seen.has_run);
            (!seen.writes.is_empty()).then_some(GateReason::FailedAfterWrite).or(overdrawn)
        }
        _ => {
            task.budgets.succeeded(attempt);
            None
        }
    };
    let [screens, losses] =
        [task.budgets.login_screens(seen.login_screens), task.budgets.browser_losses(seen.browser_losses)];
    let reason = seen.login_failed.then_some(GateReason::LoginFailed).or(overdrawn).or(losses).or(screens);
    let is_stopped = matches!(task.standing, Standing::AtGate(_) | Standing::HandedBack);
    match (reason.filter(|_| !is_stopped).map(|reason| raise(workspace, reason, seen.writes)), result) {
        (Some(gate), Ok(result)) => {
            let mut result =
                with_line(with_advice(result, "do not go on until the gate is answered"), &gate.to_string());
            if gate.reason == GateReason::FailedAfterWrite && result["failure"].is_object() {
                result["failure"]["recovery"] = to_json(Recovery::VerifyFirst);
            }
            result.as_object_mut().map(|fields| fields.insert("gate".to_owned(), to_json(gate)));
            Ok(result)
        }
        (Some(gate), Err(error)) => Err(error.leading_to(Code::Gate, gate)),
        (None, Ok(result))
            if matches!(attempt, Attempt::Flow(_)) && result["failure"]["recovery"] == "restart" =>
        {
            Ok(with_advice(result, "nothing was written, so do the task step by step"))
        }
        (None, Ok(result)) => Ok(hint.into_iter().fold(result, with_line)),
        (None, failed) => failed,
    }
}

fn task_of(workspace: &mut Workspace) -> Option<&mut Task> {
    workspace.state::<Guide>().task.as_mut()
}

fn may_act(workspace: &Workspace, tool: &str, attempt: &Attempt) -> bool {
    *attempt != Attempt::Free
        && workspace.catalogue.get(tool).is_ok_and(|tool| tool.traits.kind != Kind::Look)
}

/// Puts `advice` in place of what a halted run advises, which does not know of the task's budgets.
fn with_advice(mut result: Value, advice: &str) -> Value {
    let Some((text, run)) = result["text"].as_str().zip(result["runId"].as_str()) else { return result };
    let (start, end) = (format!("{}: ", plain(&result["failure"]["code"])), format!(". Run {run}."));
    let line = |line: &str| match line.starts_with(&start) && line.ends_with(&end) {
        true => format!("{start}{advice}{end}"),
        false => line.to_owned(),
    };
    result["text"] = text.lines().map(line).collect::<Vec<_>>().join("\n").into();
    result
}

fn with_line(mut result: Value, line: &str) -> Value {
    let text =
        format!("{}\n{line}", result["text"].as_str().map_or_else(|| model_text(&result), str::to_owned));
    result.as_object_mut().map(|fields| fields.insert("text".to_owned(), text.into()));
    result
}

/// The agent was offered a flow, and has chosen to work on the page.
fn open_if_needed(workspace: &mut Workspace, first_tool: &str, attempt: &Attempt) -> Result<()> {
    let needs_no_page = matches!(attempt, Attempt::Flow(_) | Attempt::Free);
    let url = task_of(workspace).and_then(|task| task.unopened.take_if(|_| !needs_no_page));
    let opens_its_own = workspace.catalogue.get(first_tool).is_ok_and(|tool| tool.traits.action.opens_page());
    match url.filter(|_| !opens_its_own) {
        Some(url) => workspace
            .step("navigate", json!({"url": url}), Deadline::after(std::time::Duration::MAX))
            .map(drop),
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
    let attempt = Attempt::of(workspace.catalogue.get(tool)?, &params);
    task_of(workspace).into_iter().for_each(|task| task.standing = Standing::Going);
    workspace.forget_refused_logins();
    let result = make(workspace, tool, params, &attempt);
    // A move that was misspelt has not been made, and the gate still waits for its answer.
    if let (Err(error), Some(task)) = (&result, task_of(workspace))
        && error.code() == Code::BadInput
    {
        task.standing = Standing::AtGate(gate);
    }
    result
}
