//! Drafts a plan from one run: its commits, its reads, and whichever requests those draw on.

mod calls;
mod forms;
mod json;
mod picks;
mod reads;
mod tracing;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use super::foretell::Evidence;
use super::html::normal;
use super::plan::{Call, CallId, KeptCheck, Needs, Plan, Read, Source, Sources};
use super::reply::Reply;
use super::transcript::Turn;
use crate::model::changes::Effect;
use crate::model::requests::{Commit, FRAME, Role};
use crate::model::run::report::Phase;
use crate::model::script::arguments::Args;
use crate::model::script::assertion::Check;
use crate::model::script::step::{OnError, Step, When};
use crate::model::script::traits::{Action, Awaited, Kind};
use crate::model::text::template::{SlotKind, literal, slots, strings};
use crate::model::to_json;
use crate::steps::Catalogue;

/// Why there is no plan.
type Drafted<T> = Result<T, String>;

/// Whether the page decides if a value is sent, as when a tag is made only if it is new. A request that only repeats
/// what the step's main commit carries, such as the address to go on to, decides nothing.
fn has_conditional_commit(commits: &[Commit]) -> bool {
    let carried =
        |optional: bool| commits.iter().filter(move |it| it.optional == optional).flat_map(|it| &it.carries);
    carried(true).any(|proof| !proof.inside || carried(false).all(|main| main.value != proof.value))
}

/// Why no run of these steps could give a plan.
pub(super) fn obstacle(steps: &[Step], catalogue: &Catalogue) -> Option<String> {
    steps.iter().enumerate().find_map(|(i, step)| {
        let (traits, recorded) = (catalogue.traits(step), step.recorded.clone().unwrap_or_default());
        let is_plain = traits.action.presses()
            || traits.action.fills()
            || matches!(
                traits.action,
                Action::Open
                    | Action::History(_)
                    | Action::Hover
                    | Action::Scroll
                    | Action::Drag
                    | Action::Answer
            )
            || matches!(traits.action, Action::Tabs | Action::Read | Action::Wait(Awaited::Page));
        let matters =
            recorded.effect != Some(Effect::Read) || traits.action.fills() || traits.kind == Kind::Read;
        let is_unsure = step.optional || step.on_error == OnError::Continue;
        let takes_output =
            strings(&to_json(step)).iter().flat_map(|it| slots(it)).any(|it| it.kind == SlotKind::Out);
        let why = match &step.when {
            _ if step.is_loop() => "is a loop".to_owned(),
            _ if !is_plain || traits.kind == Kind::Look => format!("uses {}", step.tool),
            _ if recorded.writes.iter().any(|write| write.starts_with(FRAME)) => {
                "writes on a WebSocket".to_owned()
            }
            _ if has_conditional_commit(&recorded.commits) => "sends a commit only at times".to_owned(),
            _ if takes_output => "uses what an earlier step has read".to_owned(),
            _ if step.params.get("allPages").is_some_and(|it| it == true) => "turns pages".to_owned(),
            Some(When::Arg(_)) => return None,
            Some(when) if matters || when.is_about_signing_in() => format!("runs {when}"),
            _ if is_unsure && matters => "may be left out".to_owned(),
            _ => return None,
        };
        Some(format!("step {i} {why}"))
    })
}

/// The steps that a run with these arguments takes.
pub(super) fn taken<'a>(
    steps: &'a [Step],
    args: &'a Args,
) -> impl DoubleEndedIterator<Item = (usize, &'a Step)> {
    steps
        .iter()
        .enumerate()
        .filter(|(_, step)| !matches!(&step.when, Some(When::Arg(name)) if !args.contains_key(name)))
}

/// The arguments that the steps use. Any other only says whom to sign in as.
pub(super) fn used_args(steps: &[Step], args: &Args) -> Args {
    let texts = strings(&to_json(steps));
    let is_used = |name: &String| {
        texts
            .iter()
            .flat_map(|text| slots(text))
            .any(|slot| slot.kind == SlotKind::Arg && slot.root() == name)
            || steps.iter().any(|step| step.when == Some(When::Arg(name.clone())))
    };
    args.clone().into_iter().filter(|(name, _)| is_used(name)).collect()
}

/// Whether a step's check holds on a page, unless it takes a browser to tell.
pub(super) type Judge<'a> = &'a dyn Fn(usize, Phase, usize, &Reply) -> Option<bool>;

pub(super) struct Drafter<'a> {
    evidence: &'a Evidence<'a>,
    steps: &'a [Step],
    catalogue: &'a Catalogue,
    /// Each text that the steps hold, in its normal form.
    constants: BTreeSet<String>,
    /// The turns that the steps open by their address, each with its step.
    opened: BTreeMap<usize, usize>,
    /// By turn, which is also what they call each other until the plan is put together.
    calls: BTreeMap<usize, Drafted<Call>>,
    /// It is for the sign-in, and not for the flow.
    signs_in: bool,
}

impl<'a> Drafter<'a> {
    pub fn new(evidence: &'a Evidence<'a>, steps: &'a [Step], catalogue: &'a Catalogue) -> Self {
        let texts = steps.iter().flat_map(|step| {
            let element = step.recorded.as_ref().map(|it| (&it.element.name, &it.element.row));
            strings(&to_json((&step.params, element)))
        });
        let constants = texts.filter_map(|text| literal(&text)).map(|text| normal(&text)).collect();
        Self {
            evidence,
            steps,
            catalogue,
            constants,
            opened: BTreeMap::new(),
            calls: BTreeMap::new(),
            signs_in: false,
        }
    }

    fn turn(&self, n: usize) -> &'a Turn {
        &self.evidence.transcript.turns[n]
    }

    pub fn flow(mut self, judge: Judge) -> Drafted<Plan> {
        let (transcript, args) = (self.evidence.transcript, self.evidence.args);
        self.opened = self.find_opened()?;
        let mut plan = Plan { args: args.keys().cloned().collect(), ..Plan::default() };
        // The turns that are needed, and by which step.
        let mut roots = Vec::from_iter(transcript.commits().map(|n| (n, self.turn(n).step)));
        roots.extend(self.opened.clone());
        for (step, _) in
            taken(self.steps, args).filter(|(_, it)| self.catalogue.traits(it).kind == Kind::Read)
        {
            let read = Read { step, reading: self.reading(step)? };
            roots.extend(Needs::of(&read).answers.into_iter().map(|n| (n, step)));
            plan.reads.push(read);
        }
        self.keep_checks(judge, &mut plan)?;
        roots.extend(plan.checks.iter().map(|check| (check.page, check.step)));
        let plan = self.put_together(plan, roots)?;
        match plan.args.iter().find(|name| !Needs::of(&plan).args.contains_key(*name)) {
            Some(name) => Err(format!("the argument {name} cannot be traced to any request")),
            None if plan.reads.is_empty() && !plan.calls.iter().any(Call::is_commit) => {
                Err("it neither writes nor reads, so what it gives is the page itself".to_owned())
            }
            None => Ok(plan),
        }
    }

    pub fn sign_in(mut self) -> Drafted<Plan> {
        let transcript = self.evidence.transcript;
        let range = transcript.sign_in.clone().ok_or("the run did not sign in")?;
        self.signs_in = true;
        self.opened.extend(transcript.page_before(range.start).map(|n| (n, 0)));
        let mut plan = Plan { args: self.evidence.args.keys().cloned().collect(), ..Plan::default() };
        let mut roots =
            Vec::from_iter(range.clone().filter(|n| self.turn(*n).role.is_some()).map(|n| (n, 0)));
        plan.stores = self.stores(range)?;
        roots.extend(Needs::of(&plan).answers.into_iter().map(|n| (n, 0)));
        self.put_together(plan, roots)
    }

    /// The turns after the last commit of a step before this one, up to the first of a step that is `next` or later.
    fn between_commits(&self, step: usize, next: usize) -> std::ops::Range<usize> {
        let commits = || self.evidence.transcript.commits();
        let start = commits().filter(|n| self.turn(*n).step < step).last().unwrap_or(0);
        start
            ..commits()
                .find(|n| self.turn(*n).step >= next)
                .unwrap_or(self.evidence.transcript.turns.len())
                .max(start)
    }

    fn keep_checks(&mut self, judge: Judge, plan: &mut Plan) -> Drafted<()> {
        let transcript = self.evidence.transcript;
        let last_commit = transcript.commits().last().map(|n| self.turn(n).step);
        for (i, step) in taken(self.steps, self.evidence.args) {
            for (phase, next, checks) in [(Phase::Pre, i, &step.pre), (Phase::Expect, i + 1, &step.expect)] {
                let range = self.between_commits(next, next);
                let open = transcript.page_before((range.start + 1).min(transcript.turns.len()));
                let pages =
                    Vec::from_iter(transcript.in_order(range).filter(|n| self.turn(*n).is_page).chain(open));
                for (n, assertion) in checks.iter().enumerate() {
                    let mut passed = pages
                        .iter()
                        .filter(|it| judge(i, phase, n, &transcript.turns[**it].reply) == Some(true));
                    match (passed.find(|it| self.call(**it).is_ok()), &assertion.check) {
                        (Some(page), _) => plan.checks.push(KeptCheck { step: i, phase, n, page: *page }),
                        // A script's own idea of the address, and the statuses that a plan checks anyway.
                        (None, Check::Url(_)) => {}
                        (None, Check::Network(check)) if check.body.is_none() => {}
                        (None, _) if last_commit.is_none_or(|last| last < next) => {
                            _ = plan.unchecked.insert(i)
                        }
                        (None, _) => {
                            return Err(format!(
                                "step {i} guards a commit with a check that takes a browser"
                            ));
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Adds the calls of the roots, and all that those draw on, and numbers them in their order.
    fn put_together(mut self, mut plan: Plan, mut roots: Vec<(usize, usize)>) -> Drafted<Plan> {
        let mut needed: BTreeMap<usize, Call> = BTreeMap::new();
        while let Some((n, step)) = roots.pop() {
            if let Entry::Vacant(place) = needed.entry(n) {
                let call = self.call(n)?;
                roots.extend(Needs::of(&call).answers.into_iter().map(|source| (source, usize::MAX)));
                place.insert(Call { step, ..call });
            }
            needed.entry(n).and_modify(|call| call.step = step.min(call.step));
        }
        let mut latest = usize::MAX;
        for (n, call) in needed.iter_mut().rev() {
            latest = latest.min(call.step);
            call.step = latest;
            if call.role == Some(Role::Commit) && call.step != self.turn(*n).step {
                return Err("its requests come in another order than its steps".to_owned());
            }
        }
        let numbers: BTreeMap<usize, CallId> = needed.keys().enumerate().map(|(id, n)| (*n, id)).collect();
        plan.calls = needed.into_values().collect();
        plan.each_source(&mut |source| {
            if let Source::Answer(call) = source {
                *call = numbers.get(call).copied().unwrap_or_default();
            }
        });
        Ok(plan)
    }
}
