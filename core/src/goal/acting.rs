//! Carries out what a model chose. Every action goes through the task's guide.

use serde_json::{Map, Value, json};

use super::browsed::{GoalStep, StopReason};
use super::reply::Action;
use super::turns::{End, GoalLoop, Turn};
use crate::error::{Code, Result};
use crate::model::changes::Effect;
use crate::model::parse::unknown;
use crate::model::run::report::{Outcome, Recovery, Report, model_text};
use crate::model::script::traits;
use crate::model::script::traits::{Gives, Kind};
use crate::model::text::template::strings;
use crate::model::text::{clip, fitting, json_line, quote};
use crate::model::to_json;
use crate::steps::Output;
use crate::task;

const RESULT_TOKENS: usize = 5000;

impl GoalLoop<'_> {
    /// One call of the task, in what is left of the goal's time.
    pub fn call(&mut self, tool: &str, mut params: Value) -> Result<Output> {
        if self.is_timed {
            params["timeoutMs"] = json!(self.deadline.remaining().as_millis() as u64 + 1);
        }
        task::call(self.workspace, tool, params, self.mode.without_memory())
    }

    pub fn act(&mut self, actions: Vec<Action>) -> Turn {
        if let Err(complaint) = actions.iter().try_for_each(|action| self.vet(action)) {
            return self.complain(complaint);
        }
        // Half a batch could leave a form half sent.
        if actions.len() > self.steps_left {
            return Err(End::Forced(StopReason::MaxSteps));
        }
        let Some(report) = self.run_steps("batch", json!({"steps": actions}))? else { return Ok(()) };
        self.steps_left = self.steps_left.saturating_sub(report.steps.len());
        // What a flow does may have been done by now.
        self.offers.clear();
        self.note_steps(&report, &actions);
        let mut has_learnt = false;
        for datum in &report.data {
            let is_data = self.workspace.catalogue.traits_of(&datum.tool).kind != Kind::Act;
            has_learnt |= is_data && self.guards.is_new(&model_text(&datum.result));
        }
        self.keep_picture(&report);

        let before = self.view.as_ref().map(|view| view.text.clone());
        let is_new = self.observe()?;
        if self.view.as_ref().map(|view| &view.text) != before.as_ref() {
            self.unanswered_writes.clear();
        } else {
            let writes = report.steps.iter().filter(|line| line.effect == Effect::Write);
            self.unanswered_writes.extend(writes.filter_map(|line| actions.get(line.i).cloned()));
        }
        if is_new || has_learnt {
            self.guards.progressed();
        } else if report.failure.is_none() {
            self.guards.stalled();
        }
        Ok(())
    }

    fn vet(&self, action: &Action) -> Result<(), String> {
        self.toolbox.check(&action.tool)?;
        if self.workspace.catalogue.traits_of(&action.tool).action == traits::Action::Scroll
            && !self.guards.allows_scrolling()
        {
            return Err("scrolling is withdrawn, since it has shown nothing new.".to_owned());
        }
        if self.unanswered_writes.contains(action) {
            return Err(format!(
                "this very {} has already written, though the page did not change. Check what it did.",
                action.tool
            ));
        }
        Ok(())
    }

    /// Only a flow that was offered runs, and `run_flow` itself refuses one that awaits a person.
    pub fn replay(&mut self, name: &str, args: Map<String, Value>) -> Turn {
        if !self.offers.iter().any(|offer| offer.name == name) {
            return self.complain(unknown("flow", name, self.offers.iter().map(|offer| offer.name.as_str())));
        }
        let args: Map<String, Value> = args.into_iter().filter(|(_, value)| !value.is_null()).collect();
        let Some(report) = self.run_steps("run_flow", json!({"name": name, "args": args}))? else {
            return Ok(());
        };
        self.offers.clear();
        self.note_steps(&report, &[]);
        let is_in_doubt = report.failure.as_ref().is_some_and(|it| it.recovery == Recovery::VerifyFirst);
        let has_written = is_in_doubt || self.browsed.has_written();
        let is_whole = report.outcome <= Outcome::CompletedWithWarnings;
        let verdict = if is_whole { "completed" } else { "failed" };
        self.history.push(format!("flow {name} {}: {verdict}", json_line(&args.into())));
        self.is_sealed = has_written;
        self.follows_flow = is_whole;
        if is_whole || has_written || task::gate(self.workspace).is_some() {
            self.observe()?;
            return if is_whole || !has_written { Ok(()) } else { Err(End::Forced(StopReason::FlowHalted)) };
        }
        // Nothing was written. A fresh start keeps the outdated steps out of the flow that takes its place.
        self.start()?;
        (self.offers, self.awaits_flow) = (Vec::new(), false);
        Ok(())
    }

    /// There is no report if the call was refused, in which case the model is told why.
    fn run_steps(&mut self, tool: &str, params: Value) -> Result<Option<Report>, End> {
        let report: Report = match self.call(tool, params) {
            Ok(report) => report.take()?,
            Err(error) if matches!(error.code(), Code::Cancelled | Code::NoBrowser) => {
                return Err(error.into());
            }
            Err(error) => return self.complain(error.to_string()).map(|()| None),
        };
        match report.outcome {
            Outcome::Completed | Outcome::CompletedWithWarnings => self.guards.succeeded(),
            Outcome::CompletedWithErrors | Outcome::Halted => self.guards.failed(),
        }
        let (kept, cut) = report.text.split_at(fitting(&report.text, RESULT_TOKENS));
        self.last_result =
            format!("{kept}{}", if cut.is_empty() { "" } else { "… [cut: read less at once]" });
        Ok(Some(report))
    }

    fn note_steps(&mut self, report: &Report, actions: &[Action]) {
        for line in report.steps.iter().filter(|line| !line.skipped) {
            let action = actions.get(line.i);
            let error = line.error.clone();
            if let Some(action) = action {
                let verdict = match (&error, line.effect) {
                    (Some(error), _) => format!("failed {}", quote(error, 200)),
                    (None, Effect::Write) => "ok, and it wrote".to_owned(),
                    (None, _) => "ok".to_owned(),
                };
                self.history.push(format!("{}: {verdict}", self.in_words(action)));
            }
            self.browsed.steps.push(GoalStep {
                tool: line.tool.clone(),
                params: action.map(|action| action.params.clone()).unwrap_or_default(),
                ok: line.ok,
                effect: line.effect,
                error,
                run_id: report.run_id.clone(),
            });
        }
    }

    /// A ref means nothing once its page has gone, so each is spelt out.
    fn in_words(&self, action: &Action) -> String {
        // Before it is cut or escaped, after which a secret could no longer be told.
        let params = self.workspace.vault.lock().redact_json(to_json(&action.params));
        let named = |text: &String| Some(format!(" ({text} is {})", self.view.as_ref()?.line_of(text)?));
        let names: String = strings(&params).iter().filter_map(named).collect();
        format!("{} {}{}", action.tool, clip(&json_line(&params), 400), clip(&names, 400))
    }

    /// Pixels cannot be redacted, so no picture leaves a session that holds a secret.
    fn keep_picture(&mut self, report: &Report) {
        let shot = report
            .data
            .iter()
            .rfind(|datum| self.workspace.catalogue.traits_of(&datum.tool).gives == Gives::Picture)
            .map(|datum| &datum.result);
        let Some((kind, data)) = shot.and_then(|shot| shot["mimeType"].as_str().zip(shot["data"].as_str()))
        else {
            return;
        };
        if self.workspace.vault.lock().slots().is_empty() {
            self.picture = Some(format!("data:{kind};base64,{data}"));
        } else {
            self.last_result += "\nThe picture is withheld, since it could show a secret.";
        }
    }
}
