//! The end of a goal: its answer, `finish_task`, and the result.

use serde_json::{Value, json};

use super::browsed::{Browsed, StopReason};
use super::prompt::Ask;
use super::reply::{self, Move, Reply};
use super::turns::{End, GoalLoop};
use crate::error::Result;
use crate::flows::Offer;
use crate::model::text::{plain, quote};
use crate::steps::Output;
use crate::task::{self, Finished};

impl GoalLoop<'_> {
    /// The answer as the caller gets it, or what the model has to mend.
    pub fn checked(&mut self, answer: Value, ok: bool) -> Result<Value, String> {
        let answer = self.workspace.vault.lock().redact_json(answer);
        let Some(schema) = &self.goal.schema else {
            let text = Some(plain(&answer)).filter(|text| !answer.is_null() && !text.trim().is_empty());
            return text.map(Value::from).ok_or_else(|| r#"its "answer" is empty."#.to_owned());
        };
        match schema.fault(&answer) {
            None => Ok(answer),
            Some(fault) if ok => Err(format!(r#"its "answer" does not fit the schema: {fault}"#)),
            // Data that was never found is not to be made up.
            Some(_) => {
                let said = answer.as_str().map(|text| format!("the model said {}", quote(text, 600)));
                self.browsed.warnings.extend(said);
                Ok(Value::Null)
            }
        }
    }

    pub fn end(mut self, end: End) -> Result<Browsed> {
        self.browsed.gate = task::gate(self.workspace);
        let (answer, reason) = match end {
            End::Answered { answer, ok } => (answer, if ok { StopReason::Done } else { StopReason::GaveUp }),
            End::Forced(reason) => (self.last_words(reason), reason),
            End::Failed(error) => {
                self.finish(false);
                return Err(error);
            }
        };
        let ok = reason == StopReason::Done;
        self.finish(ok);

        let vault = self.workspace.vault.lock();
        let mut browsed = Browsed {
            ok,
            answer,
            goal: vault.redact(&self.goal.words),
            final_url: vault.redact(&self.workspace.tabs.current_url().unwrap_or_default()),
            stop_reason: reason,
            model_calls: self.models.calls,
            tokens: self.models.tokens,
            ..self.browsed
        };
        // A password that was typed as it is became a secret only then, after some of this was written.
        let notes = browsed.observations.iter_mut().flat_map(|seen| &mut seen.notes);
        for text in notes.chain(&mut browsed.plan).chain(&mut browsed.warnings) {
            *text = vault.redact(text);
        }
        for value in browsed.steps.iter_mut().flat_map(|step| step.params.values_mut()) {
            *value = vault.redact_json(value.take());
        }
        Ok(Browsed { text: browsed.summary(), ..browsed })
    }

    /// A forced stop still answers: in the model's words if it can be asked, and else in ours.
    fn last_words(&mut self, reason: StopReason) -> Value {
        if let Some(complaint) = &self.complaint {
            self.browsed
                .warnings
                .push(format!("the model's last reply was refused: {}", quote(complaint, 300)));
        }
        let may_ask = !matches!(reason, StopReason::ModelError | StopReason::Timeout);
        let reply = may_ask.then(|| self.ask(Ask::LastWords(reason)).ok()).flatten();
        let said = match reply.map(|reply| reply::read(&reply).and_then(Reply::into_move)) {
            Some(Ok(Move::Answer { answer, .. })) => self.checked(answer, false).ok(),
            _ => None,
        };
        let ours = self.goal.schema.is_none().then(|| format!("Stopped before the goal was met: {reason}."));
        said.unwrap_or(ours.into())
    }

    /// The work is done whatever becomes of the store, so a failure here is only a warning.
    fn finish(&mut self, success: bool) {
        if let Some((recorder, intent)) = self.workspace.recorder.as_mut().zip(self.intent.take()) {
            recorder.recording.intent = intent;
        }
        let finished = task::call(self.workspace, "finish_task", json!({"success": success}), self.mode);
        let kept = finished
            .and_then(Output::take)
            .and_then(|Finished { flow, .. }| flow.map_or(Ok(()), |it| self.keep(it)));
        self.browsed.warnings.extend(kept.err().map(|error| format!("the task was not stored: {error}")));
    }

    /// The flow is kept in general words. The prompt's own must find it too.
    fn keep(&mut self, flow: Offer) -> Result<()> {
        let (name, wording) = (flow.name.clone(), self.redact(&self.goal.words));
        self.browsed.flow = Some(flow);
        let store = self.workspace.store()?;
        store.add_wording(&store.flow(&name)?, &wording)
    }
}
