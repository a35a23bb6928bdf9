//! `run_flow`: replays a flow, by itself or as a step of another run.

pub(crate) mod file;
mod learning;
mod repair;
pub(crate) mod rows;

use crate::plans::{Lesson, Planned, hand_to_browser};
use serde_json::{Map, json};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::library::bundle::called_by;
use super::library::offer::hindrance;
use crate::error::{Code, Error, Result};
use crate::model::config::Policy;
use crate::model::limits::CALL_DEPTH;
use crate::model::memory::flow::{Cause, Flow, SideEffects, Status};
use crate::model::memory::sign_in::SignIn;
use crate::model::requests::Sides;
use crate::model::run::report::{Engine, Outcome, Report};
use crate::model::script::arguments::{Args, GivenArgs, bind, read_given};
use crate::model::script::step::{Step, walk, walk_mut};
use crate::model::script::traits::{Action, Kind, Param, Parameters};
use crate::model::text::pattern::{after_host, origin_matches, origin_of, parse_origin};
use crate::model::text::plain;
use crate::model::text::template::{SlotKind, slots, strings};
use crate::model::to_json;
use crate::steps::{Context, Key, Mode, Redactions, Replay, Run, Tool, Workspace, check_files};
use crate::store::StoredFlow;

/// Replay a stored flow with these arguments.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct RunFlow {
    name: String,
    #[serde(default)]
    args: GivenArgs,
    /// Run it on another site than it was recorded on, if the host allows that one.
    origin: Option<String>,
    /// The revision to run. Default: the current one.
    version: Option<u32>,
    /// A second call with the same key repeats nothing, and gives the first one's report.
    idempotency_key: Option<String>,
    /// Stop the first commit, and show it.
    #[serde(default)]
    dry_run: bool,
    /// Default: `http` once a person has allowed that.
    engine: Option<Engine>,
}

/// A flow that is to run.
#[derive(Clone)]
pub(crate) enum Source {
    Stored(Box<StoredFlow>),
    /// From a file whose fingerprint the host gave, with the other flows of that file.
    File(Box<Flow>, Arc<Vec<Flow>>),
}

/// What a caller asks of a flow.
#[derive(Default)]
pub(crate) struct Request {
    pub args: GivenArgs,
    pub origin: Option<String>,
    pub key: Option<String>,
    pub engine: Option<Engine>,
}

impl Tool for RunFlow {
    const NAME: &str = "run_flow";
    const KIND: Kind = Kind::Compute;
    const ACTION: Action = Action::Flow;
    const PARAMS: Parameters = &[("name", Param::Word)];
    const TIME: Duration = Duration::MAX;
    type Output = Report;

    fn check_callee(
        &self,
        workspace: &mut Workspace,
        caller: Option<&Replay>,
        has_values: bool,
    ) -> Result<()> {
        let texts = Vec::from_iter(self.args.values().flat_map(|value| strings(&value.0)));
        if texts.iter().flat_map(|text| slots(text)).any(|slot| slot.kind == SlotKind::Secret) {
            return Err(Error::bad_input(
                "a secret cannot be an argument. The flow's own step must name it.",
            ));
        }
        if self.dry_run {
            return Err(Error::bad_input("a dry run cannot be a step. Call it by itself."));
        }
        let source = Source::find(workspace, &self.name, self.version, caller)?;
        let declared = &source.flow().args;
        // Values that stand in for outputs say nothing of their types.
        let given = read_given(if has_values { declared } else { const { &BTreeMap::new() } }, &self.args)?;
        source.bind(&given).and_then(|_| source.check_as_part(workspace, caller, 1))
    }

    fn run(self, cx: &mut Context) -> Result<Report> {
        let Self { name, args, origin, version, idempotency_key: key, dry_run, engine } = self;
        let caller = cx.caller().cloned();
        let source = Source::find(cx.workspace, &name, version, caller.as_ref())?;
        if !cx.is_step() {
            cx.mode = cx.mode.dry_if(dry_run);
            let call = json!({"name": name, "args": Map::from_iter(args.iter().map(|(name, it)| (name.clone(), it.0.clone())))});
            let report = source.run(Request { args, origin, key, engine }, cx)?;
            if report.engine == Some(Engine::Http) {
                cx.note_direct_run(Step::new(Self::NAME, call), &report);
            }
            return Ok(report);
        }
        // A recording keeps the call, and not the steps behind it.
        cx.mode = Mode { depth: cx.mode.depth + 1, ..cx.mode.unrecorded() };
        source.check_as_part(cx.workspace, caller.as_ref(), cx.mode.depth)?;
        let redactions = cx.redactor.redactions();
        args.values().flat_map(|value| strings(&value.0)).try_for_each(|text| redactions.refuse_in(&text))?;
        // A run that was moved to another site must not write to the recorded one through its parts.
        let moved =
            caller.filter(|it| it.home == source.flow().origin && it.origin != it.home).map(|it| it.origin);
        let report =
            source.run(Request { args, origin: origin.or(moved), key, engine }, cx).inspect_err(|error| {
                let cancelled = error.run_id().and_then(|id| cx.workspace.store().ok()?.run(id).ok()?.report);
                cancelled.iter().for_each(|report| cx.note_run(report));
            })?;
        as_step(report, &name, cx)
    }
}

/// To the run that called it, a flow that did not do all its work is a step that failed.
fn as_step(report: Report, name: &str, cx: &mut Context) -> Result<Report> {
    cx.note_run(&report);
    report.outputs.values().for_each(|output| cx.redactor.note(&Redactions::in_stored(output)));
    cx.warn_of(report.warnings.iter().map(|warning| format!("{name}: {warning}")));
    let failed = report.steps.iter().rev().find_map(|step| step.error.as_ref());
    let (code, cause) = match (&report.failure, report.outcome) {
        (Some(failure), _) => (failure.code, failure.error.as_str()),
        (_, Outcome::CompletedWithErrors) => {
            (Code::AssertionFailed, failed.map_or("it completed with errors", String::as_str))
        }
        _ => return Ok(report),
    };
    Err(Error::new(code, format!("{name} (run {}): {cause}", report.run_id)))
}

impl Source {
    /// A flow from a file calls those that came with it, before any of the store's.
    fn find(
        workspace: &mut Workspace,
        name: &str,
        version: Option<u32>,
        caller: Option<&Replay>,
    ) -> Result<Self> {
        let parts = caller.map(|caller| caller.parts.clone()).unwrap_or_default();
        Self::find_among(workspace, name, version, parts)
    }

    fn find_among(
        workspace: &mut Workspace,
        name: &str,
        version: Option<u32>,
        parts: Arc<Vec<Flow>>,
    ) -> Result<Self> {
        if let Some(part) = parts.iter().find(|part| part.name == name) {
            return Ok(Self::File(Box::new(part.clone()), parts));
        }
        let store = workspace.store()?;
        Ok(Self::Stored(Box::new(
            version.map_or_else(|| store.flow(name), |revision| store.revision(name, revision))?,
        )))
    }

    pub fn flow(&self) -> &Flow {
        match self {
            Self::Stored(stored) => &stored.flow,
            Self::File(flow, _) => flow,
        }
    }

    fn parts(&self) -> Arc<Vec<Flow>> {
        if let Self::File(_, parts) = self { parts.clone() } else { Arc::default() }
    }

    fn bind(&self, given: &Args) -> Result<Args> {
        let is_unknown = given.keys().any(|name| !self.flow().args.contains_key(name));
        bind(&self.flow().args, given).map_err(|error| match self {
            Self::Stored(stored) if is_unknown => {
                let hint = stored
                    .proposed
                    .map(|it| format!(" Revision {it} may have it, once a person approves it."));
                error.map_text(|text| format!("{text}{}", hint.as_deref().unwrap_or_default()))
            }
            _ => error,
        })
    }

    /// A dry run sends no commit, so it may be made of a task's own flow before a person has approved that.
    fn check_ready(&self, is_dry: bool) -> Result<()> {
        let Self::Stored(stored) = self else { return Ok(()) };
        let (name, status) = (&stored.flow.name, stored.status());
        match hindrance(stored, status) {
            Some(_) if is_dry && status == Status::Pending && stored.cause == Cause::Recorded => Ok(()),
            Some(reason) => {
                Err(Error::not_allowed(format!("{name} is {}: {reason}", plain(&to_json(status)))))
            }
            None => Ok(()),
        }
    }

    /// Refuses a call of it that could not go through, down to the last flow that it would call.
    fn check_as_part(&self, workspace: &mut Workspace, caller: Option<&Replay>, depth: usize) -> Result<()> {
        let flow = self.flow();
        CALL_DEPTH.check(depth).map_err(|error| error.within(&flow.name))?;
        self.check_ready(false)?;
        if flow.side_effects == SideEffects::Mutating && caller.is_some_and(|caller| caller.is_read_only) {
            return Err(Error::not_allowed(format!(
                "{} writes, and the flow that calls it may only read.",
                flow.name
            )));
        }
        let catalogue = workspace.catalogue;
        for name in BTreeSet::from_iter(walk(&flow.steps).filter_map(|step| called_by(step, catalogue))) {
            Self::find_among(workspace, &name, None, self.parts())?.check_as_part(
                workspace,
                caller,
                depth + 1,
            )?;
        }
        Ok(())
    }

    fn may_have_plan(&self, site: &str) -> bool {
        matches!(self, Self::Stored(stored) if stored.is_current && stored.flow.origin == site)
    }

    /// The plan to run it by, unless it is to run in the browser.
    fn plan(
        &self,
        site: &str,
        args: &Args,
        asked: Option<Engine>,
        cx: &mut Context,
    ) -> Result<Option<Planned>> {
        let why_not = match () {
            () if !self.may_have_plan(site) => {
                "only a stored flow's current revision has a plan, for its own site"
            }
            () if !cx.workspace.tabs.settings.routes.is_empty() => {
                "the host's routes apply only in a browser"
            }
            () if cx.mode.blocks_writes => "writes are blocked",
            () => return Planned::find(cx.workspace, self.flow(), args, asked),
        };
        match asked {
            Some(Engine::Http) => {
                Err(Error::not_allowed(format!("{why_not}. Leave engine out to use the browser.")))
            }
            _ => Ok(None),
        }
    }

    pub fn run(&self, Request { args, origin, key, engine }: Request, cx: &mut Context) -> Result<Report> {
        let (mut flow, is_dry) = (self.flow().clone(), cx.mode.is_dry);
        let origin = origin.as_deref().map(parse_origin).transpose()?;
        let site = origin.clone().unwrap_or_else(|| flow.origin.clone());
        let given = read_given(&flow.args, &args)?;
        let mut key = key
            .map(Key::new)
            .transpose()?
            .filter(|_| !is_dry)
            .map(|key| bound_to_request(key, &flow, &site, &given));
        let store = cx.workspace.store()?;
        if let Some(first) = key.as_ref().map(|key| key.holder(store)).transpose()?.flatten() {
            let or_to = |key, revision| or_to_revision(key, revision, &site, &given, cx.tab.as_deref());
            let revisions = store.revisions(&flow.name)?;
            key = key.map(|key| revisions.into_iter().fold(key, or_to));
            // The first run's report stands, whatever has become of the flow since.
            if let Some(key) =
                key.as_ref().filter(|_| !first.may_be_taken_up() || self.check_ready(false).is_err())
            {
                return key.answer(&first);
            }
        }
        let args = self.bind(&given)?;
        self.check_ready(is_dry)?;
        check_origin(&flow, &site, cx.workspace.policy())?;
        check_files(&flow.args, &args, cx.workspace.policy())?;
        origin.iter().for_each(|origin| move_to(&mut flow, origin));
        // Only a person can let a side request through.
        let own_sides = flow.side.iter().filter(|_| self.check_ready(false).is_ok());
        let sides = Arc::new(Sides::new(&site, own_sides, flow.commits())?);
        let planned = self.plan(&site, &args, engine, cx)?;
        let learner = Some(self.flow()).filter(|_| self.may_have_plan(&site) && !is_dry);
        let Flow {
            name, origin: home, steps, secrets: secret_origins, side_effects, sign_in, dismiss, ..
        } = flow;
        // What an old revision, another site or a dry run does says nothing of the flow.
        let is_telling = site == home && !is_dry;
        let is_read_only = side_effects == SideEffects::ReadOnly;
        let replay =
            Some(Replay { origin: site, home, is_read_only, sides, sign_in, dismiss, parts: self.parts() });
        let lesson = match &planned {
            Some(_) => None,
            None => {
                hand_to_browser(cx.workspace, cx.deadline)?;
                learner.and_then(|flow| Lesson::begin(cx.workspace, flow, &args, false))
            }
        };
        let run = Run {
            name,
            steps,
            args: args.clone(),
            secret_origins,
            replay,
            key,
            is_unattended: true,
            ..Run::default()
        };
        let ran = run.learn(planned.as_ref().map(|it| it as _), cx);
        if let Some(lesson) = lesson.or_else(|| planned?.into_lesson()) {
            let report = ran.as_ref().ok().filter(|(_, drift)| drift.is_some()).map(|(report, _)| report);
            lesson.end(cx.workspace, self.flow(), &args, report);
        }
        let (mut report, drift) = ran?;
        match (self, drift.filter(|_| !is_dry)) {
            (Self::Stored(stored), Some(drift)) => learning::keep(
                stored,
                Some(&drift).filter(|_| is_telling && stored.is_current),
                &mut report,
                cx,
            ),
            (Self::File(flow, _), Some(drift)) if is_telling => {
                file::note_repairs(flow, &drift, &report, cx.workspace)
            }
            _ => {}
        }
        Ok(report)
    }
}

/// Giving an argument its default asks for nothing else than leaving it out.
fn bound_to_request(key: Key, flow: &Flow, site: &str, given: &Args) -> Key {
    let is_default =
        |name: &str, value| flow.args.get(name).is_some_and(|it| it.default.as_ref() == Some(value));
    let args = BTreeMap::from_iter(given.iter().filter(|(name, value)| !is_default(name, *value)));
    key.bound_to((RunFlow::NAME, &flow.name, site, args))
}

/// The first run may have been of another revision, with other defaults. Earlier releases bound its key to its steps.
fn or_to_revision(key: Key, mut revision: StoredFlow, site: &str, given: &Args, tab: Option<&str>) -> Key {
    let key = bound_to_request(key, &revision.flow, site, given);
    let Ok(args) = bind(&revision.flow.args, given) else { return key };
    let flow = &mut revision.flow;
    if let Some((first, tab)) = flow.steps.first_mut().zip(tab) {
        first.params.entry("tab").or_insert(tab.into());
    }
    // Naming the recorded origin respelt the flow's addresses too.
    let key = if site == flow.origin { key.or_to_steps(0, &flow.steps, &args) } else { key };
    move_to(flow, site);
    key.or_to_steps(0, &flow.steps, &args)
}

fn check_origin(flow: &Flow, origin: &str, policy: &Policy) -> Result<()> {
    if origin != flow.origin && !policy.flow_origins.iter().any(|allowed| origin_matches(allowed, origin)) {
        let Flow { name, origin: recorded, .. } = flow;
        return Err(Error::not_allowed(format!(
            "{name} was recorded on {recorded}. Only the host can let it run on {origin}."
        )));
    }
    Ok(())
}

fn move_to(flow: &mut Flow, origin: &str) {
    let Flow { origin: recorded, steps, secrets, sign_in, .. } = flow;
    let moved = |url: &str| {
        (origin_of(url).as_ref() == Some(recorded))
            .then(|| format!("{origin}/{}", after_host(url).unwrap_or_default()))
    };
    let mut parts = vec![(steps, secrets)];
    if let Some(SignIn { url, steps, secrets, .. }) = sign_in {
        *url = moved(url).unwrap_or_else(|| url.clone());
        parts.push((steps, secrets));
    }
    for (steps, secrets) in parts {
        walk_mut(steps, &mut |step| {
            step.params
                .extend(step.text_param("url").and_then(moved).map(|url| ("url".to_owned(), url.into())));
        });
        secrets
            .values_mut()
            .flatten()
            .filter(|used| *used == recorded)
            .for_each(|used| origin.clone_into(used));
    }
}
