//! Tapes browser runs, and drafts or proves a flow's plan with each.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::Duration;

use super::draft::{Drafter, obstacle, taken, used_args};
use super::foretell::{Evidence, Foretold, Miss, foretell};
use super::html::shown_text;
use super::plan::{Body, Edit, Fields, Plan};
use super::record::Record;
use super::reply::Reply;
use super::roles::Roles;
use super::transcript::{Mark, Transcript};
use super::walk::{Sights, is_token};
use crate::deadline::Deadline;
use crate::error::{Error, Result};
use crate::model::memory::flow::Flow;
use crate::model::memory::sign_in::{ACCOUNT, SignIn};
use crate::model::requests::{RequestLine, Role};
use crate::model::run::report::Report;
use crate::model::script::arguments::{Args, bind};
use crate::model::script::step::Step;
use crate::model::script::traits::Kind;
use crate::model::text::address::replace_components;
use crate::model::to_json;
use crate::page::storage::Edit as StorageEdit;
use crate::page::{Page, StepOptions};
use crate::steps::{Performed, Watcher, Workspace};
use crate::tab::{Resource, Taped};

/// For the bodies that the browser has yet to hand over, and for a look at its storage.
const PATIENCE: Duration = Duration::from_secs(2);
/// A proven plan that so many replays in a row have surprised is drafted anew.
const MOST_SURPRISES: u32 = 3;

/// What the steps have made of the run since the tape began.
#[derive(Clone, Default)]
struct Notes {
    reads: Vec<Mark>,
    /// The requests that have a role.
    requests: Vec<RequestLine>,
}

pub(super) struct NoteTaker;

impl Watcher for NoteTaker {
    fn after(&self, workspace: &mut Workspace, _: usize, step: &Step, performed: &Performed) {
        let Some(taped_at) = workspace.tabs.tape.length() else { return };
        let (notes, Performed { result, traits, trace, late, .. }) = (workspace.state::<Notes>(), performed);
        let read = result.as_ref().ok().filter(|_| traits.kind == Kind::Read);
        notes.reads.extend(read.map(|result| Mark {
            tool: step.tool.clone(),
            result: result.clone(),
            taped_at,
        }));
        let lines = late.iter().chain(trace.ledger.exchanges()).map(|exchange| &exchange.line);
        notes.requests.extend(lines.filter(|line| line.role.is_some()).cloned());
    }
}

/// Has the task that now begins give its flow a first draft.
pub(crate) fn tape_task(workspace: &mut Workspace) {
    *workspace.state() = Notes::default();
    workspace.tabs.tape.start();
}

/// `flow` is the one that the task has made, if any.
pub(crate) fn learn_from_task(workspace: &mut Workspace, flow: Option<&str>) {
    let flow = flow.and_then(|name| workspace.store().ok()?.flow(name).ok()).map(|stored| stored.flow);
    let examples =
        |flow: &Flow| flow.args.iter().map(|(name, it)| (name.clone(), it.example.clone())).collect();
    if let Some(flow) = flow.filter(|flow| obstacle(&flow.steps, workspace.catalogue).is_none())
        && let Ok(args) = bind(&flow.args, &examples(&flow))
    {
        Lesson { from: 0, is_replay: false, owns_tape: false }.study(workspace, &flow, &args);
    }
}

/// A browser replay that is being taped.
pub(crate) struct Lesson {
    from: usize,
    is_replay: bool,
    /// No task had begun one.
    owns_tape: bool,
}

impl Lesson {
    /// With `has_plan_failed`, the browser runs because the plan could not.
    pub fn begin(workspace: &mut Workspace, flow: &Flow, args: &Args, has_plan_failed: bool) -> Option<Self> {
        let is_possible =
            obstacle(&flow.steps, workspace.catalogue).is_none() && workspace.tabs.settings.routes.is_empty();
        let mut is_useful = || {
            Record::of_flow(workspace.store().ok()?, flow)
                .ok()
                .map(|it| it.would_learn_from(&used_args(&flow.steps, args)))
        };
        if !is_possible || !(has_plan_failed || is_useful()?) {
            return None;
        }
        let length = workspace.tabs.tape.length();
        if length.is_none() {
            tape_task(workspace);
        }
        Some(Self { from: length.unwrap_or_default(), is_replay: true, owns_tape: length.is_none() })
    }

    pub fn end(self, workspace: &mut Workspace, flow: &Flow, args: &Args, report: Option<&Report>) {
        // A flow that has healed is another flow.
        if report.is_some_and(|it| it.is_done() && it.steps.iter().all(|step| step.healed.is_none())) {
            self.study(workspace, flow, args);
        }
        if self.owns_tape {
            workspace.tabs.tape.stop();
        }
    }

    /// The work is done whatever becomes of its plan.
    fn study(&self, workspace: &mut Workspace, flow: &Flow, args: &Args) {
        let Some(tape) = workspace.tabs.tape.read(self.from, Deadline::after(PATIENCE)) else { return };
        // In a single-page app that was open already, the page has much in hand that a plan would have to ask for.
        if self.is_replay && tape.iter().all(|taped| taped.resource != Resource::Page) {
            return;
        }
        let studied = self.study_tape(tape, workspace, flow, args);
        studied.err().inspect(|error| tracing::warn!(%error, "the flow's plan was not updated"));
    }

    fn study_tape(
        &self,
        tape: Vec<Taped>,
        workspace: &mut Workspace,
        flow: &Flow,
        args: &Args,
    ) -> Result<()> {
        let (catalogue, mut record) = (workspace.catalogue, Record::of_flow(workspace.store()?, flow)?);
        let sign_in = workspace.way_in(&flow.origin, flow.sign_in.as_ref(), args)?;
        let args = &used_args(&flow.steps, args);
        let names = flow.secrets.keys().chain(sign_in.iter().flat_map(|it| it.secrets.keys()));
        let secrets = workspace.vault.lock().lasting_values(names);
        let storage = if tape.iter().any(sends_token) { local_storage(workspace)? } else { BTreeMap::new() };
        let (reads, notes) = (workspace.policy().read_requests.clone(), workspace.state::<Notes>().clone());
        let mut transcript = match Transcript::of(
            tape,
            Roles::of(flow, sign_in.as_ref(), &secrets, &reads, &notes.requests),
        ) {
            Ok(transcript) => Transcript { storage, ..transcript },
            Err(why) if self.is_replay => {
                record.replace(Err(why), &Transcript::default());
                return workspace.store()?.save_flow_plan(&flow.name, &record.body());
            }
            Err(_) => return Ok(()),
        };
        let marks = notes.reads.iter().filter(|mark| mark.taped_at >= self.from);
        let marks = Vec::from_iter(marks.map(|it| Mark { taped_at: it.taped_at - self.from, ..it.clone() }));
        transcript.assign_reads(
            taken(&flow.steps, args).filter(|(_, it)| catalogue.traits(it).kind == Kind::Read),
            &marks,
        );

        let shared = RefCell::new(&mut *workspace);
        let present = |i: usize, sight| shared.borrow_mut().present(&flow.steps[i], args, sight).ok();
        let judge = |i: usize, phase, n, page: &Reply| {
            let verdict =
                shared
                    .borrow()
                    .judge_page(&flow.steps[i], args, (i, phase, n), page.url.as_str(), || page.text());
            verdict.map(|it| it.pass)
        };
        let evidence = Evidence { transcript: &transcript, args, secrets: &secrets, present: &present };
        if self.tries(&mut record, &evidence) {
            let drafted = proofread(Drafter::new(&evidence, &flow.steps, catalogue).flow(&judge), &evidence);
            // A recording has detours, so its failure says little.
            if self.is_replay || drafted.is_ok() {
                record.replace(drafted, &transcript);
            } else {
                record.obstacle = drafted.err();
            }
        }
        save(record, workspace, |store, body| store.save_flow_plan(&flow.name, body))?;
        match sign_in.filter(|_| transcript.sign_in.is_some()) {
            Some(sign_in) => study_sign_in(transcript, &sign_in, &flow.origin, &secrets, workspace),
            None => Ok(()),
        }
    }

    /// Tries the plan that there is, and says whether a new one is needed.
    fn tries(&self, record: &mut Record, evidence: &Evidence) -> bool {
        let Some(plan) = record.plan.as_ref().filter(|_| self.is_replay) else {
            return record.plan.is_none();
        };
        match foretell(plan, &record.sights, evidence) {
            Ok(Foretold { sights, has_new_code, .. }) => {
                record.proofs.retain(|_| !has_new_code);
                (record.sights, record.identity) = (sights, evidence.transcript.identity.clone());
                record.add_proof(evidence.args);
                record.obstacle = None;
                false
            }
            Err(Miss { was_guarded: true, is_the_callers, .. }) if record.is_proven() => {
                record.surprises += u32::from(!is_the_callers);
                record.surprises >= MOST_SURPRISES
            }
            Err(Miss { why, .. }) => {
                tracing::debug!(why, "the plan did not foretell the replay");
                record.obstacle = Some(why);
                true
            }
        }
    }
}

impl Reply {
    pub(super) fn text(&self) -> String {
        self.html().map(|html| shown_text(html.root_element(), &Default::default())).unwrap_or_default()
    }
}

impl Record {
    fn replace(
        &mut self,
        drafted: std::result::Result<(Plan, Sights, Vec<String>), String>,
        run: &Transcript,
    ) {
        (self.drafts, self.proofs, self.surprises) = (self.drafts.saturating_add(1), Vec::new(), 0);
        self.identity.clone_from(&run.identity);
        match drafted {
            Ok((plan, sights, requests)) => {
                (self.plan, self.sights, self.requests) = (Some(plan), sights, requests)
            }
            failed => {
                (self.plan, self.sights, self.requests) = Default::default();
                self.obstacle = failed.err().or(self.obstacle.take());
            }
        }
    }
}

/// A draft must at least foretell its own run. That gives what it knows of the site, and a line for each request.
fn proofread(
    drafted: std::result::Result<Plan, String>,
    evidence: &Evidence,
) -> std::result::Result<(Plan, Sights, Vec<String>), String> {
    let plan = drafted?;
    let Foretold { sights, urls, .. } =
        foretell(&plan, &Sights::default(), evidence).map_err(|miss| miss.why)?;
    let line = |(call, url): (&super::plan::Call, url::Url)| {
        let varies = |text: &str| {
            text.contains(char::is_numeric) || evidence.args.values().any(|it| text.contains(it))
        };
        let path = replace_components(url.path(), |part| varies(&part.value).then(|| "*".to_owned()));
        let role = match call.role {
            Some(Role::Commit) => ", a commit",
            _ => "",
        };
        let fields = match &call.body {
            Body::Fields(Fields { form: Some(_), edits, .. }) => {
                let names =
                    edits.iter().map(|(Edit::Set { name, .. } | Edit::Tick { name, .. })| name.as_str());
                format!(": the page's form, with {} set", Vec::from_iter(names).join(", "))
            }
            _ => String::new(),
        };
        format!("{} {path}{role}{}", call.method, fields.replace(", with  set", ""))
    };
    let requests = plan.calls.iter().zip(urls).map(line).collect();
    Ok((plan, sights, requests))
}

fn study_sign_in(
    mut transcript: Transcript,
    sign_in: &SignIn,
    origin: &str,
    secrets: &BTreeMap<String, String>,
    workspace: &mut Workspace,
) -> Result<()> {
    // A one-time code is left to the browser, which knows when each is spent.
    if !sign_in.secrets.keys().all(|name| secrets.contains_key(name)) {
        return Ok(());
    }
    if let Some(form) = transcript.sign_in.as_ref().and_then(|it| transcript.page_before(it.start)) {
        transcript.turns[form] = transcript.turns[form].as_plain_visit();
    }
    let args = [(ACCOUNT.to_owned(), sign_in.account.clone())].into();
    let evidence = Evidence { transcript: &transcript, args: &args, secrets, present: &|_, _| None };
    let mut record =
        Record::read(workspace.store()?.sign_in_plan(origin, &sign_in.key())?).unwrap_or_default();
    let drafted =
        proofread(Drafter::new(&evidence, &sign_in.steps, workspace.catalogue).sign_in(), &evidence);
    let stores = |plan: &Plan| plan.stores.len();
    let known =
        record.plan.as_ref().filter(|old| drafted.as_ref().map_or(0, |(new, ..)| stores(new)) <= stores(old));
    match known.and_then(|plan| foretell(plan, &record.sights, &evidence).ok()) {
        Some(foretold) => record.sights = foretold.sights,
        None => record.replace(drafted, &transcript),
    }
    save(record, workspace, |store, body| store.save_sign_in_plan(origin, &sign_in.key(), Some(body)))
}

fn save(
    mut record: Record,
    workspace: &mut Workspace,
    write: impl Fn(&crate::store::Store, &str) -> Result<()>,
) -> Result<()> {
    let vault = workspace.vault.lock();
    record.obstacle = record.obstacle.as_ref().map(|why| vault.redact(why));
    let texts = to_json((&record.plan, &record.requests));
    if vault.redact_json(texts.clone()) != texts {
        record.replace(Err("a secret stands where it cannot be traced".to_owned()), &Transcript::default());
    }
    drop(vault);
    write(workspace.store()?, &record.body())
}

fn sends_token(taped: &Taped) -> bool {
    let mut own = taped.headers.iter().filter(|(name, _)| !name.eq_ignore_ascii_case("content-type"));
    taped.resource == Resource::Data
        && own
            .any(|(name, value)| name != "Referer" && value.split(' ').any(is_token) && name != "User-Agent")
}

fn local_storage(workspace: &Workspace) -> std::result::Result<BTreeMap<String, String>, Error> {
    let mut page = Page::open(&workspace.tabs, None, StepOptions::new(Deadline::after(PATIENCE), PATIENCE))?;
    let items = page.storage(&StorageEdit::default());
    page.finish();
    Ok(items.unwrap_or_default().into_iter().map(|item| (item.name, item.value)).collect())
}
