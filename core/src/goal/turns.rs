//! One goal, from `start_task` to `finish_task`.

use std::time::Duration;

use serde_json::{Value, json};

use super::browsed::{Browsed, Observation, StopReason};
use super::guards::Guards;
use super::models::{Models, Silence};
use super::observing::View;
use super::prompt::{Ask, Goal, INSTRUCTIONS};
use super::reply::{self, Action, Move, Reply};
use super::toolbox::Toolbox;
use crate::deadline::Deadline;
use crate::error::{Error, Result};
use crate::flows::Offer;
use crate::model::chat::ModelReply;
use crate::model::text::clip;
use crate::steps::{Mode, Workspace};
use crate::task::{self, Route, Started};

/// A deadline further off than this is the one that a call without `timeoutMs` has.
const UNTIMED: Duration = Duration::from_secs(300 * 24 * 3600);

pub(super) struct GoalLoop<'a> {
    pub workspace: &'a mut Workspace,
    pub deadline: Deadline,
    pub mode: Mode,
    pub is_timed: bool,
    pub goal: Goal,
    pub models: Models,
    pub toolbox: Toolbox,
    system: String,
    pub guards: Guards,
    pub steps_left: usize,
    /// The flows that may still be run.
    pub offers: Vec<Offer>,
    /// A flow surely does the goal, so the page is not looked at unless the model turns that down.
    pub awaits_flow: bool,
    /// Absent until the page has been looked at.
    pub view: Option<View>,
    /// A line a step.
    pub history: Vec<String>,
    pub last_result: String,
    /// A screenshot for the next prompt.
    pub picture: Option<String>,
    /// Why the last reply was not acted on.
    pub complaint: Option<String>,
    /// Steps that wrote and left the page as it was, which tempts a model to send them again.
    pub unanswered_writes: Vec<Action>,
    /// A flow has written, so no step may follow.
    pub is_sealed: bool,
    /// The last turn ran a flow to its end.
    pub follows_flow: bool,
    /// The task in general words, which the flow is kept under.
    pub intent: Option<String>,
    pub browsed: Browsed,
}

pub(super) enum End {
    Answered {
        answer: Value,
        ok: bool,
    },
    Forced(StopReason),
    /// The call itself fails: it was cancelled, or there is no browser.
    Failed(Error),
}

impl From<Error> for End {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// A turn after which the loop goes on, or else its end.
pub(super) type Turn = Result<(), End>;

impl<'a> GoalLoop<'a> {
    pub fn new(
        workspace: &'a mut Workspace,
        deadline: Deadline,
        mode: Mode,
        goal: Goal,
        models: Models,
        steps: u32,
    ) -> Self {
        let toolbox = Toolbox::of(workspace);
        let (guards, offers, awaits_flow, view, history, last_result, picture) = Default::default();
        let (complaint, unanswered_writes, is_sealed, follows_flow, intent, browsed) = Default::default();
        Self {
            system: format!("{INSTRUCTIONS}{}", toolbox.describe(workspace)),
            is_timed: deadline.remaining() < UNTIMED,
            steps_left: steps as usize,
            workspace,
            deadline,
            mode,
            goal,
            models,
            toolbox,
            guards,
            offers,
            awaits_flow,
            view,
            history,
            last_result,
            picture,
            complaint,
            unanswered_writes,
            is_sealed,
            follows_flow,
            intent,
            browsed,
        }
    }

    pub fn run(mut self) -> Result<Browsed> {
        self.start()?;
        let end = loop {
            if let Err(end) = self.turn() {
                break end;
            }
        };
        self.end(end)
    }

    pub fn start(&mut self) -> Result<()> {
        let params = json!({"intent": self.goal.words, "url": self.goal.url});
        let Started { text, route, flows, .. } = self.call("start_task", params)?.take()?;
        self.offers = flows.into_iter().filter(|flow| flow.runnable).collect();
        // One that was recorded on another record's page would act on that record.
        self.offers.retain(|offer| offer.suits(&self.goal.url));
        self.view = None;
        self.awaits_flow = route == Route::Flow && !self.offers.is_empty();
        if route == Route::Macro {
            self.last_result = text;
        }
        Ok(())
    }

    fn turn(&mut self) -> Turn {
        self.check_time()?;
        let gate = task::gate(self.workspace).map(|_| StopReason::Gate);
        if let Some(reason) = gate.or(self.guards.stop()) {
            return Err(End::Forced(reason));
        }
        if self.view.is_none() && !self.awaits_flow {
            self.observe()?;
        }
        let needs_plan = self.browsed.plan.is_empty() || self.guards.replan.is_some();
        let follows_flow = std::mem::take(&mut self.follows_flow);
        let ask = match () {
            () if self.is_sealed => Ask::Answer,
            () if self.view.is_none() => Ask::Flow,
            () if follows_flow || !self.models.can_decide() => Ask::Move,
            () if needs_plan => Ask::Plan,
            () => match self.pick() {
                Some(turn) => return turn,
                None => Ask::Move,
            },
        };
        match reply::read(&self.ask(ask)?) {
            Ok(reply) => self.follow(reply, ask),
            Err(complaint) => self.complain(complaint),
        }
    }

    fn follow(&mut self, reply: Reply, ask: Ask) -> Turn {
        let was_owed = self.guards.replan.is_some();
        self.remember(&reply);
        match reply.into_move() {
            Err(complaint) => self.complain(complaint),
            Ok(Move::Answer { answer, ok }) => match self.checked(answer, ok) {
                Ok(answer) => Err(End::Answered { answer, ok }),
                Err(complaint) => self.complain(complaint),
            },
            Ok(_) if ask == Ask::Answer => self.complain("only an answer is taken now.".to_owned()),
            Ok(_) if self.guards.replan.is_some() => self.complain(r#"it has no new "plan"."#.to_owned()),
            Ok(Move::Flow { name, args }) => self.replay(&name, args),
            // Steps for a page that the model has not seen are guesses.
            Ok(_) if ask == Ask::Flow => Ok(self.observe().map(drop)?),
            Ok(_) if ask == Ask::Plan && self.browsed.plan.is_empty() => {
                self.complain(r#"it has no "plan"."#.to_owned())
            }
            Ok(_) if ask == Ask::Plan => Ok(()),
            Ok(Move::Act(actions)) => self.act(actions),
            Ok(Move::Plan) => {
                if !was_owed {
                    self.guards.stalled();
                }
                Ok(())
            }
        }
    }

    fn remember(&mut self, reply: &Reply) {
        let short = |text: &String, limit| clip(&self.redact(text), limit);
        let plan = reply.plan.iter().flatten().take(20).map(|line| short(line, 300)).collect();
        let intent = reply.intent.as_ref().filter(|it| !it.trim().is_empty()).map(|it| short(it, 120));
        let note = reply.note.as_ref().filter(|it| !it.trim().is_empty()).map(|it| short(it, 2000));
        if reply.has_plan() {
            (self.browsed.plan, self.guards.replan) = (plan, None);
        }
        self.intent = self.intent.take().or(intent);
        if let Some(Observation { notes, .. }) = self.browsed.observations.last_mut() {
            notes.extend(note.filter(|note| !notes.contains(note)));
        }
    }

    pub fn ask(&mut self, ask: Ask) -> Result<ModelReply, End> {
        let (prompt, images) = (self.prompt(ask), Vec::from_iter(self.picture.take()));
        self.complaint = None;
        let is_last = matches!(ask, Ask::Answer | Ask::LastWords(_));
        let reply = self.models.chat(&self.system, prompt, images, is_last);
        // Nothing is done on a reply that came too late.
        self.check_time()?;
        reply.map_err(|silence| match silence {
            Silence::OverBudget => End::Forced(StopReason::MaxTokens),
            Silence::Failed(cause) => {
                self.browsed.warnings.push(cause);
                End::Forced(StopReason::ModelError)
            }
        })
    }

    /// A turn in which nothing was done.
    pub fn complain(&mut self, complaint: String) -> Turn {
        self.complaint = Some(complaint);
        self.guards.failed();
        Ok(())
    }

    fn check_time(&self) -> Turn {
        match (self.deadline.is_cancelled(), self.deadline.passed()) {
            (true, _) => Err(Error::cancelled(!self.browsed.steps.is_empty()).into()),
            (_, true) => Err(End::Forced(StopReason::Timeout)),
            _ => Ok(()),
        }
    }

    pub fn redact(&self, text: &str) -> String {
        self.workspace.vault.lock().redact(text)
    }
}
