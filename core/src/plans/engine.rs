//! Runs a flow by its plan. Before the first commit a surprise hands the run to the browser, and after it is a halt.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Instant;

use url::Url;

use super::draft::{taken, used_args};
use super::html::notices;
use super::http::{Client, Pace, Sending};
use super::learning::Lesson;
use super::plan::{Call, Needs, Plan};
use super::record::{Record, ShownPlan};
use super::reply::{Reply, Request};
use super::sharing::{Visit, hand_to_browser};
use super::walk::{Difference, Features, Place, Sights, Site, Stop, Surprise, Walk, Walked, surprise};
use crate::error::{Code, Error, Result};
use crate::model::memory::flow::Flow;
use crate::model::memory::sign_in::{ACCOUNT, SignIn};
use crate::model::requests::{Answer, Cause, Exchange, Landing, Role, Sent, Transport, admits_a_change};
use crate::model::run::report::{Engine, Phase};
use crate::model::script::arguments::Args;
use crate::model::script::step::Step;
use crate::model::text::{plain, short_url};
use crate::steps::{Context, Direct, Done, Shortcut, Workspace};

/// A flow with a plan that may run.
pub(crate) struct Planned {
    record: Record,
    flow: Flow,
    args: Args,
    /// Of the browser's run, if that had to take over.
    lesson: Cell<Option<Lesson>>,
}

impl Planned {
    /// `asked` is the engine that the caller named.
    pub fn find(
        workspace: &mut Workspace,
        flow: &Flow,
        args: &Args,
        asked: Option<Engine>,
    ) -> Result<Option<Self>> {
        let (catalogue, store) = (workspace.catalogue, workspace.store()?);
        let record = (asked != Some(Engine::Browser)).then(|| Record::of_flow(store, flow)).transpose()?;
        match record.filter(Record::may_run) {
            None if asked == Some(Engine::Http) => {
                let (name, reason) = (&flow.name, ShownPlan::of(store, flow, catalogue)?.reason);
                Err(Error::not_allowed(format!(
                    "{name} has no approved request plan: {reason}. Leave engine out to use the browser."
                )))
            }
            record => Ok(record.map(|record| Self {
                record,
                flow: flow.clone(),
                args: args.clone(),
                lesson: Cell::default(),
            })),
        }
    }

    pub fn into_lesson(self) -> Option<Lesson> {
        self.lesson.into_inner()
    }
}

/// The site itself.
struct Live<'a, 'r, 'c> {
    run: &'a mut Direct<'r, 'c>,
    visit: &'a mut Visit,
    sights: &'a Sights,
    /// Of the page whose scripts would be reading cookies and storage.
    page: Url,
    /// Where the recording used each secret.
    secret_origins: &'a BTreeMap<String, Vec<String>>,
    /// Those of the request that is being built.
    secrets: Vec<String>,
    /// An answer that is in hand, and need not be asked for again.
    spare: Option<Rc<Reply>>,
    /// What the step under way has sent.
    exchanges: Vec<Exchange>,
}

impl Site for Live<'_, '_, '_> {
    fn cookie(&self, name: &str) -> Option<String> {
        self.visit.client.jar.value(name, &self.page)
    }

    fn stored(&self, key: &str) -> Option<String> {
        self.visit.storage.get(&self.page.origin().ascii_serialization())?.get(key).cloned()
    }

    fn secret(&mut self, name: &str) -> Walked<String> {
        self.secrets.push(name.to_owned());
        Ok(self.run.reveal(name)?)
    }

    fn compare(&mut self, place: Place, features: Features) -> Option<Difference> {
        self.sights.difference(place, &features)
    }

    fn changed_script(&mut self, files: &[Url]) -> Walked<Option<Url>> {
        let (settings, deadline) = (self.run.settings(), self.run.deadline());
        let how = Sending {
            settings: &settings,
            deadline,
            referer: Some(&self.page),
            is_page: false,
            is_read: true,
        };
        for file in files.iter().filter(|file| self.sights.knows_script(file)) {
            if self.sights.is_other_script(file, self.visit.client.script_hash(file, how)?) {
                return Ok(Some(file.clone()));
            }
        }
        Ok(None)
    }
}

type LiveWalk<'a, 'r, 'c> = Walk<'a, Live<'a, 'r, 'c>>;

impl LiveWalk<'_, '_, '_> {
    /// Builds the next request, and refuses it if the host's policy does.
    fn prepare(&mut self, call: &Call) -> Walked<Request> {
        if let Some(page) = call.page.and_then(|page| self.replies.get(page)) {
            self.site.page = page.url.clone();
        }
        let request = self.request(call)?;
        for (name, value) in self.texts(&call.cookies)? {
            self.site
                .visit
                .client
                .jar
                .store([format!("{name}={value}; Path=/").as_str()].into_iter(), &request.url);
        }
        let Live { run, secrets, secret_origins, page, .. } = &mut self.site;
        // A secret is typed into a page, and it is that page's origin which the host has allowed.
        let origin = page.origin().ascii_serialization();
        secrets.drain(..).try_for_each(|name| run.admit(&name, &origin, secret_origins))?;
        Client::check(&request, &run.settings()).map(|()| request)
    }

    fn send(&mut self, call: &Call, request: &Request) -> Walked<()> {
        let Live { run, visit, spare, exchanges, page, .. } = &mut self.site;
        let is_in_hand = |it: &Rc<Reply>| call.role.is_none() && call.is_page && it.url == request.url;
        if let Some(Reply { url, status, content_type, body, .. }) =
            spare.take().filter(is_in_hand).as_deref()
        {
            return self.receive(Rc::new(Reply::new(
                url.clone(),
                *status,
                *status,
                content_type,
                body.clone(),
            )));
        }
        let (settings, referer) = (run.settings(), call.page.map(|_| &*page));
        let how = Sending {
            settings: &settings,
            deadline: run.deadline(),
            referer,
            is_page: call.is_page,
            is_read: call.role.is_none(),
        };
        let mut exchange = exchange_of(call, request);
        let reply = visit.client.send(request, how, &mut exchange.line.status);
        if let Some(reply) = reply.as_ref().ok().filter(|_| call.role.is_some()) {
            exchange.answer = Answer::read(&reply.body);
            exchange.answer.error_status =
                Some(reply.status).filter(|status| *status >= 400 && reply.was_redirected());
        }
        exchanges.push(exchange);
        self.receive(Rc::new(reply?))
    }

    /// Whether the site has just asked for a sign-in.
    fn wall(&self) -> Option<Rc<Reply>> {
        self.replies.last().filter(|it| matches!(it.status, 401 | 403) || it.asks_for_password()).cloned()
    }

    fn pages(&self) -> impl DoubleEndedIterator<Item = (&Call, &Rc<Reply>)> {
        self.plan.calls.iter().zip(&self.replies).filter(|(call, _)| call.is_page)
    }
}

fn exchange_of(call: &Call, request: &Request) -> Exchange {
    let (kind, body) = request.payload.as_text();
    let mut exchange =
        Exchange::of(&Sent::new(&request.method, request.url.as_str(), kind, body.as_str().into()));
    exchange.transport = if call.is_page { Transport::Document } else { Transport::Script };
    (exchange.cause, exchange.may_change) = (Cause::Input, call.role.is_some());
    (exchange.line.role, exchange.line.reads) = (call.role, call.role.is_none() && call.method != "GET");
    exchange
}

/// Why a run did not come to its first commit.
struct Turned {
    why: String,
    wall: Option<Rc<Reply>>,
}

impl Shortcut for Planned {
    fn take(&self, run: &mut Direct) -> Result<Option<String>> {
        let Some(plan) = &self.record.plan else { return Ok(Some("it has no plan".to_owned())) };
        let (deadline, storage) =
            (run.deadline(), Needs::of(plan).storage.then_some(self.flow.origin.as_str()));
        let mut visit = match Visit::borrow(run.workspace(), storage, deadline) {
            Ok(visit) => visit,
            Err(error) => return Ok(Some(error.to_string())),
        };
        (visit.client.pace, visit.page) = (run.workspace().state::<Pace>().clone(), None);
        visit.client.identity.clone_from(&self.record.identity);
        let ended = match self.sign_in_and_run(plan, run, &mut visit) {
            Ok(()) => Ok(None),
            Err(Stop::Surprise(Surprise { why, .. })) => Ok(Some(why)),
            Err(Stop::Error(error)) => {
                run.conclude(0, Done::failed(error));
                Ok(None)
            }
        };
        if let Err(error) = visit.give_back(run.workspace(), deadline) {
            run.warn(format!("the browser was not given the site's new cookies: {error}"));
        }
        ended
    }

    fn give_way(&self, cx: &mut Context) -> Result<()> {
        cx.workspace.state::<Visit>().page = None;
        hand_to_browser(cx.workspace, cx.deadline)?;
        self.lesson.set(
            (!cx.mode.is_dry).then(|| Lesson::begin(cx.workspace, &self.flow, &self.args, true)).flatten(),
        );
        Ok(())
    }
}

impl Planned {
    fn sign_in_and_run(&self, plan: &Plan, run: &mut Direct, visit: &mut Visit) -> Walked<()> {
        let (args, origin) = (used_args(&self.flow.steps, &self.args), &self.flow.origin);
        let home = Url::parse(origin).map_err(|_| Error::bad_input("the flow's origin is no address."))?;
        let way_in = run.workspace().way_in(origin, self.flow.sign_in.as_ref(), &self.args)?;
        let has_state = visit.client.jar.header(&home).is_some()
            || visit.storage.get(origin).is_some_and(|it| !it.is_empty());
        let (mut spare, mut has_signed_in) = (None, false);
        if let Some(sign_in) = way_in.as_ref().filter(|_| self.flow.sign_in.is_some())
            && run.must_sign_in(sign_in, has_state)?
        {
            (spare, has_signed_in) = (self.sign_in(sign_in, None, &home, run, visit)?, true);
        }
        loop {
            let site = Live::new(run, visit, &self.record.sights, &home, &self.flow.secrets, spare.take());
            let Err(Turned { why, wall }) = self.run_steps(Walk::new(plan, &args, site)) else {
                return Ok(());
            };
            let Some((sign_in, wall)) = way_in.as_ref().zip(wall).filter(|_| !has_signed_in) else {
                return surprise(why);
            };
            run.start_again()?;
            (spare, has_signed_in) = (self.sign_in(sign_in, Some(wall), &home, run, visit)?, true);
        }
    }

    /// Gives the page that it led to.
    fn sign_in(
        &self,
        sign_in: &SignIn,
        wall: Option<Rc<Reply>>,
        home: &Url,
        run: &mut Direct,
        visit: &mut Visit,
    ) -> Walked<Option<Rc<Reply>>> {
        let (origin, key) = (&self.flow.origin, sign_in.key());
        let record = Record::read(run.workspace().store()?.sign_in_plan(origin, &key)?).unwrap_or_default();
        let Some(plan) = &record.plan else { return surprise("the site's sign-in has no plan".to_owned()) };
        run.check_untried(sign_in)?;
        let args: Args = [(ACCOUNT.to_owned(), sign_in.account.clone())].into();
        let mut walk =
            Walk::new(plan, &args, Live::new(run, visit, &record.sights, home, &sign_in.secrets, wall));
        while let Some(call) = walk.next_call() {
            let request = walk.prepare(call)?;
            let (sent, is_last) = (walk.send(call, &request), walk.next_call().is_none());
            let reply =
                walk.replies.get(walk.replies.len().saturating_sub(1)).filter(|_| call.role.is_some());
            let is_answered = walk.site.exchanges.last().is_some_and(|it| it.line.status.is_some());
            // Where a sign-in leads differs from task to task, so only a plain refusal counts as one.
            let is_refused = reply.is_some_and(|it| {
                it.first_status >= 400
                    || Answer::read(&it.body).failure.is_some()
                    || (is_last && it.asks_for_password())
            });
            match sent {
                Err(stop @ Stop::Surprise(_))
                    if call.role == Some(Role::SignIn) && (is_refused || !is_answered) =>
                {
                    // The fault may be the plan's, so the next session uses the browser.
                    walk.site.run.workspace().store()?.save_sign_in_plan(origin, &key, None)?;
                    return Err(walk.site.run.refuse_sign_in(sign_in, &format!("{stop}.")).into());
                }
                Err(Stop::Surprise(_)) if call.role.is_some() && is_last => {}
                sent => sent?,
            }
        }
        for (key, node) in &plan.stores {
            let value = plain(&walk.values().node(node)?);
            walk.site.visit.storage.entry(origin.clone()).or_default().insert(key.clone(), value);
            walk.site.visit.has_stored = true;
        }
        walk.site.run.note_sign_in(sign_in)?;
        Ok(walk.replies.pop().filter(|it| it.was_redirected()))
    }

    fn run_steps(&self, mut walk: LiveWalk) -> Result<(), Turned> {
        walk.check_args().map_err(|stop| Turned { why: stop.to_string(), wall: None })?;
        let mut has_committed = false;
        for (i, step) in self.flow.steps.iter().enumerate() {
            if taken(std::slice::from_ref(step), walk.args).next().is_none() {
                walk.site.run.skip(i);
                continue;
            }
            let (mut done, began) = (Done::default(), Instant::now());
            let ended = self.run_step(i, step, &mut walk, &mut done, &mut has_committed);
            (done.exchanges, done.took) = (std::mem::take(&mut walk.site.exchanges), began.elapsed());
            match ended {
                Ok(()) => {}
                Err(Stop::Surprise(Surprise { why, .. })) if !has_committed => {
                    return Err(Turned { why, wall: walk.wall() });
                }
                Err(Stop::Surprise(Surprise { why, message })) => {
                    let is_unanswered =
                        done.exchanges.iter().any(|it| it.is_commit() && it.line.status.is_none());
                    done.error = Some(match is_unanswered {
                        true => Error::new(
                            Code::NavigationFailed,
                            format!("{why}, so the site may or may not have taken it."),
                        ),
                        false => Error::new(
                            Code::AssertionFailed,
                            format!("{why}. A commit has left, so the browser cannot take over."),
                        ),
                    });
                    done.message = message;
                }
                Err(Stop::Error(error)) => done.error = Some(error),
            }
            let last = walk.pages().next_back().map(|(_, page)| page.url.to_string());
            // Opening the address of a form's answer could send nothing, but would show another page.
            let safe = walk.pages().rfind(|(call, page)| call.role.is_none() || page.was_redirected());
            walk.site.visit.page =
                safe.map(|(_, page)| page.url.to_string()).filter(|_| !walk.site.run.is_dry());
            done.url = last.unwrap_or_default();
            if !walk.site.run.conclude(i, done) {
                break;
            }
        }
        Ok(())
    }

    fn run_step(
        &self,
        i: usize,
        step: &Step,
        walk: &mut LiveWalk,
        done: &mut Done,
        has_committed: &mut bool,
    ) -> Walked<()> {
        let mut is_guarded = false;
        while let Some(call) = walk.next_call().filter(|call| call.step <= i) {
            if call.is_commit() && !std::mem::replace(&mut is_guarded, true) {
                check(i, Phase::Pre, step, walk, done)?;
            }
            let request = walk.prepare(call)?;
            if call.is_commit() {
                if walk.site.run.is_dry() {
                    done.would_send.push(exchange_of(call, &request));
                    return Ok(());
                }
                walk.site.run.announce(i)?;
                *has_committed = true;
            }
            walk.send(call, &request)?;
        }
        if !is_guarded {
            check(i, Phase::Pre, step, walk, done)?;
        }
        let landed =
            walk.pages().rfind(|(call, _)| call.is_commit() && call.step == i).map(|(_, page)| page.clone());
        if let Some(page) = landed {
            let (lands, values) = (
                step.recorded.as_ref().and_then(|it| it.lands.as_ref()),
                Vec::from_iter(walk.args.values().cloned()),
            );
            if let Some(landing) = lands
                .map(|it| walk.site.run.fill(it))
                .transpose()?
                .filter(|it| !Landing(it).fits(page.url.as_str(), &values))
            {
                return surprise(format!(
                    "its commit led to {landing} when it was recorded, and now leads to {}",
                    short_url(page.url.as_str())
                ));
            }
            let said = page
                .html()
                .into_iter()
                .flat_map(notices)
                .find(|it| !it.is_error && admits_a_change(&it.text));
            done.message = said.map(|it| it.text);
        }
        if let Some(n) = walk.plan.reads.iter().position(|read| read.step == i) {
            let sight = walk.read(n)?;
            let presented = walk.site.run.workspace().present(step, walk.args, sight);
            done.result = presented.or_else(|error| surprise(error.to_string()))?;
        }
        check(i, Phase::Expect, step, walk, done)
    }
}

fn check(i: usize, phase: Phase, step: &Step, walk: &mut LiveWalk, done: &mut Done) -> Walked<()> {
    for kept in walk.plan.checks.iter().filter(|kept| (kept.step, kept.phase) == (i, phase)) {
        let page = walk.values().reply(kept.page)?.clone();
        let verdict = walk.site.run.workspace().judge_page(
            step,
            walk.args,
            (i, phase, kept.n),
            page.url.as_str(),
            || page.text(),
        );
        let failure = verdict.as_ref().and_then(|verdict| verdict.halt());
        done.verdicts.extend(verdict);
        failure.map_or(Ok(()), surprise)?;
    }
    Ok(())
}

impl<'a, 'r, 'c> Live<'a, 'r, 'c> {
    fn new(
        run: &'a mut Direct<'r, 'c>,
        visit: &'a mut Visit,
        sights: &'a Sights,
        home: &Url,
        secret_origins: &'a BTreeMap<String, Vec<String>>,
        spare: Option<Rc<Reply>>,
    ) -> Self {
        Self {
            run,
            visit,
            sights,
            page: home.clone(),
            secret_origins,
            secrets: Vec::new(),
            spare,
            exchanges: Vec::new(),
        }
    }
}
