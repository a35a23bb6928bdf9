//! Signs a flow's run in, as the site's record says, when the site asks for that.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::script::{Cursor, ScriptRun, Way};
use super::skipping::{look, shows};
use crate::error::{Code, Error, Result};
use crate::model::changes::{Effect, Wall};
use crate::model::memory::sign_in::{ACCOUNT, SignIn};
use crate::model::parse::parse;
use crate::model::requests::{Exchange, Transport};
use crate::model::run::journal::JournalStep;
use crate::model::run::position::Position;
use crate::model::script::arguments::Args;
use crate::model::script::step::{Step, When, walk};
use crate::model::script::traits::{Action, Kind};
use crate::model::text::address::without_query;
use crate::model::text::pattern::origin_of;
use crate::model::text::quote;
use crate::model::to_json;
use crate::page::Page;
use crate::steps::Replay;
use crate::steps::bindings::Bindings;
use crate::steps::{Context, Performed, Workspace};

/// What a run has done about signing in. It does each at most once.
#[derive(Default)]
pub(super) struct SignInState {
    has_signed_in: bool,
    has_borrowed: bool,
    /// It went to the sign-in page, and found no form there.
    has_checked: bool,
}

/// Lets sessions that run side by side use one sign-in, since a site may take each one-time code only once.
#[derive(Clone, Default)]
pub(crate) struct SharedSignIn {
    shared: Option<Arc<Mutex<Shared>>>,
    /// The last round that this session has.
    round: u32,
}

#[derive(Default)]
struct Shared {
    round: u32,
    /// Whom the last round signed in as, and the cookies and local storage that it left.
    state: Option<(String, Value)>,
    refusal: Option<Error>,
}

impl SharedSignIn {
    pub fn among_sessions() -> Self {
        Self { shared: Some(Arc::default()), round: 0 }
    }
}

/// Refuses to go on as someone else. A profile stays signed in between sessions, so the store remembers its user.
pub(super) fn check_account(url: &str, user: &str, is_signed_in: bool, cx: &mut Context) -> Result<()> {
    let mut known = cx.workspace.roles.credentials.account_on(url).map(str::to_owned);
    if let Some((profile, origin)) = cx.workspace.tabs.settings.browser.profile.clone().zip(origin_of(url)) {
        let store = cx.workspace.store()?;
        match is_signed_in {
            true => known = store.signed_in_user(&profile, &origin)?.filter(|it| it != user).or(known),
            false => store.note_sign_in(&profile, &origin, user)?,
        }
    }
    match known {
        Some(known) if is_signed_in && !known.is_empty() && known != user => Err(Error::not_allowed(
            "this session is signed in there as someone else. Sign out first, or use another session.",
        )),
        _ => Ok(()),
    }
}

pub(super) fn check_untried(origin: &str, sign_in: &SignIn, cx: &Context) -> Result<()> {
    let checked =
        cx.workspace.roles.credentials.check_untried(&(Some(origin.to_owned()), vec![sign_in.key()]));
    checked.map_err(|it| Error::new(Code::LoginFailed, it.to_string()))
}

/// These credentials are not tried again.
pub(super) fn note_refusal(origin: &str, sign_in: &SignIn, cause: &str, cx: &mut Context) -> Error {
    cx.workspace.roles.credentials.refused.push((Some(origin.to_owned()), vec![sign_in.key()]));
    cx.workspace.roles.credentials.note_account(origin, None);
    Error::new(
        Code::LoginFailed,
        format!("the site refused the sign-in: {cause} Do not try again: ask a person."),
    )
}

impl Workspace {
    /// The site's latest sign-in for a flow's account, or else the flow's `own`.
    pub fn way_in(&mut self, origin: &str, own: Option<&SignIn>, args: &Args) -> Result<Option<SignIn>> {
        let known = self.store()?.sign_ins(origin)?;
        let Some(own) = own else {
            let account =
                self.roles.credentials.account_on(origin).map(|name| self.vault.lock().redact(name));
            return Ok(SignIn::choose(known, account.as_deref()));
        };
        let account = Bindings { args: args.clone(), ..Bindings::default() }.fill_text(&own.account)?;
        let own = SignIn { account, ..own.clone() };
        Ok(Some(known.into_iter().find(|it| it.key() == own.key()).unwrap_or(own)))
    }
}

impl ScriptRun {
    /// A site that shows visitors a page of their own never asks, so a flow for one signs in before its first step.
    pub(super) fn sign_in_first(&mut self, is_first: bool, cx: &mut Context) -> Result<()> {
        let Some(Replay { origin, sign_in: Some(SignIn { first: true, .. }), .. }) =
            &self.runner.bindings.replay
        else {
            return Ok(());
        };
        let SignInState { has_signed_in, has_borrowed, has_checked } = self.sign_in_state;
        if !is_first || has_signed_in || has_borrowed || has_checked {
            return Ok(());
        }
        let known = cx.workspace.roles.credentials.account_on(origin).map(str::to_owned);
        // Some sites show their form to a user who is signed in, and that user may be a person.
        let may_be_person =
            |page: &mut Page| Ok(cx.workspace.tabs.keeps_cookies() && page.has_cookies_for(origin)?);
        if known.is_none() && look(None, cx, may_be_person)? {
            return Ok(());
        }
        let is_needed =
            |sign_in: &SignIn| known.as_ref().is_none_or(|it| !it.is_empty() && *it != sign_in.account);
        match self.way_in(cx)?.filter(is_needed) {
            Some(sign_in) => self.sign_in(&sign_in, false, cx).map(drop),
            None => Ok(()),
        }
    }

    /// Looks at where a step has left the run, and signs in if the site is asking for that.
    pub(super) fn sign_in_if_asked(
        &mut self,
        cursor: Cursor,
        is_opening: bool,
        performed: &mut Performed,
        cx: &mut Context,
    ) -> Result<Way> {
        let Some(Replay { origin, sign_in: own, .. }) = self.runner.bindings.replay.clone() else {
            return Ok(Way::On);
        };
        let usual = cursor.step().recorded.as_ref().and_then(|recorded| recorded.wall);
        let wall = performed.trace.wall.filter(|wall| Some(*wall) != usual && *wall != Wall::Captcha);
        let is_lost = performed.result.as_ref().is_err_and(|error| {
            matches!(
                error.code(),
                Code::NotFound | Code::Covered | Code::AssertionFailed | Code::WriteBlocked
            )
        });
        let is_unauthorized = performed.trace.ledger.lines().iter().any(|it| it.status == Some(401));
        let is_first = is_opening && own.is_some() && performed.result.is_ok();
        let has_written = performed.effect == Effect::Write
            || self.runner.own_steps().iter().any(JournalStep::may_have_written);
        if !(wall.is_some() || is_lost || is_first)
            || has_written
            || performed.run.is_some()
            || walk(cursor.rest()).any(|it| signs_in(it, cx))
        {
            return Ok(Way::On);
        }
        let sign_in = self.way_in(cx)?;
        let shows_form = sign_in.as_ref().map_or(Ok(false), |it| shows_form(it, cx))?;
        let is_turned_away = matches!(wall, Some(Wall::Unauthorized | Wall::Sso))
            || (wall == Some(Wall::Login) && was_redirected(performed))
            || (is_lost && is_unauthorized);
        let is_known =
            cx.workspace.roles.credentials.account_on(&origin).is_some() || self.sign_in_state.has_checked;
        // A page for visitors may lack no more than the control that the flow needs.
        let may_be_visitor = own.is_some() && !is_known && (is_lost || wall == Some(Wall::Forbidden));
        // A visitor's page may have the form in a corner, and a flow that was recorded as a visitor has met it.
        let is_asked = is_turned_away || (shows_form && (own.is_some() || wall.is_some() || is_lost));
        match sign_in {
            Some(sign_in) if (is_asked || may_be_visitor) && !self.sign_in_state.has_signed_in => {
                let last = self.sign_in(&sign_in, shows_form, cx)?;
                let is_back =
                    |last: &Performed| is_opening && performed.result.is_ok() && has_loaded(last, performed);
                if !last.as_ref().is_some_and(is_back) {
                    return Ok(Way::Again);
                }
                performed.changes.wall = None;
                Ok(Way::On)
            }
            _ if is_turned_away && performed.result.is_ok()
                || is_asked && self.sign_in_state.has_signed_in && wall.is_some() =>
            {
                let advice = match sign_in {
                    Some(_) => "it asks again after signing in. Ask a person.",
                    None => {
                        "Wellworn knows no one way to sign in there. Sign in during a task, and it is kept for the site."
                    }
                };
                Err(Error::new(Code::LoginFailed, format!("the site asks for a sign-in, and {advice}")))
            }
            Some(SignIn { account, .. })
                if is_first && !account.is_empty() && !self.sign_in_state.has_signed_in =>
            {
                check_account(&origin, &account, true, cx).map(|()| Way::On)
            }
            _ => Ok(Way::On),
        }
    }

    fn way_in(&self, cx: &mut Context) -> Result<Option<SignIn>> {
        let Bindings { replay: Some(Replay { origin, sign_in, .. }), args, .. } = &self.runner.bindings
        else {
            return Ok(None);
        };
        cx.workspace.way_in(origin, sign_in.as_ref(), args)
    }

    /// Gives its last step, unless there was none to take.
    fn sign_in(&mut self, sign_in: &SignIn, shows_form: bool, cx: &mut Context) -> Result<Option<Performed>> {
        let SharedSignIn { shared, round } = cx.workspace.state::<SharedSignIn>().clone();
        // The others wait here, and then find it done.
        let Some(mut shared) = shared.as_deref().map(Mutex::lock) else {
            return self.take_steps(sign_in, shows_form, cx);
        };
        shared.refusal.clone().map_or(Ok(()), Err)?;
        let is_newer = shared.round > round && !self.sign_in_state.has_borrowed;
        let last = match shared.state.as_ref().filter(|(key, _)| is_newer && *key == sign_in.key()) {
            Some((_, state)) => {
                look(None, cx, |page| page.load_state(&mut parse(state)?))?;
                self.sign_in_state.has_borrowed = true;
                self.note_account(sign_in, cx);
                None
            }
            None => {
                let last = self.take_steps(sign_in, shows_form, cx);
                let last = last.inspect_err(|it| {
                    shared.refusal = (it.code() == Code::LoginFailed).then(|| it.clone())
                })?;
                shared.state = Some((sign_in.key(), to_json(look(None, cx, |page| page.save_state())?)));
                shared.round += 1;
                last
            }
        };
        cx.workspace.state::<SharedSignIn>().round = shared.round;
        Ok(last)
    }

    fn take_steps(
        &mut self,
        sign_in: &SignIn,
        is_at_form: bool,
        cx: &mut Context,
    ) -> Result<Option<Performed>> {
        let origin =
            self.runner.bindings.replay.as_ref().map(|replay| replay.origin.clone()).unwrap_or_default();
        let bindings = Bindings {
            args: [(ACCOUNT.to_owned(), sign_in.account.clone())].into(),
            secret_origins: sign_in.secrets.clone(),
            replay: self.runner.bindings.replay.clone(),
            run: self.runner.bindings.run.clone(),
            ..Bindings::default()
        };
        let failed = |error: Error| error.within("signing in");
        if !is_at_form
            && sign_in
                .steps
                .first()
                .is_some_and(|step| cx.workspace.catalogue.traits(step).action != Action::SignIn)
        {
            let visit = Step::new("navigate", json!({"url": sign_in.url}));
            let recorded = Some(parse(&json!({"effect": Effect::Read}))?);
            cx.workspace
                .perform(&Position::default(), &Step { recorded, ..visit }, &bindings, cx.deadline, cx.mode)
                .result
                .map_err(failed)?;
            if !awaits_form(sign_in, cx)? {
                self.sign_in_state.has_checked = true;
                return Ok(None);
            }
        }
        check_untried(&origin, sign_in, cx)?;
        bindings.validate(&sign_in.steps, 0, cx.workspace).map_err(failed)?;
        self.sign_in_state.has_signed_in = true;
        let mut last: Option<Performed> = None;
        for (n, step) in sign_in.steps.iter().enumerate() {
            // A site that remembers the device asks for no code.
            let is_through = last.as_ref().is_some_and(|it| {
                it.effect == Effect::SignIn && it.changes.url.is_some() && it.trace.wall.is_none()
            });
            if is_through
                && !step
                    .target()
                    .map_or(Ok(true), |it| look(None, cx, |page| awaits(page, |page| shows(page, &it))))?
            {
                break;
            }
            let performed = cx.workspace.perform(&Position::at(n), step, &bindings, cx.deadline, cx.mode);
            self.runner.warn_of(&performed.changes);
            let is_last = n + 1 == sign_in.steps.len();
            let stays = is_last
                && performed.result.is_ok()
                && !look(None, cx, |page| awaits(page, |page| Ok(!is_form(sign_in, page, cx)?)))?;
            match &performed.result {
                Err(error) if performed.effect == Effect::Read || error.code() == Code::BrowserLost => {
                    return Err(failed(error.clone()));
                }
                result if result.is_err() || stays => {
                    let cause =
                        result.as_ref().err().map_or("the form is still there.".to_owned(), Error::to_string);
                    return Err(note_refusal(&origin, sign_in, &cause, cx));
                }
                _ => last = Some(performed),
            }
        }
        self.note_account(sign_in, cx);
        check_account(&origin, &sign_in.account, false, cx)?;
        Ok(last)
    }

    pub(super) fn note_account(&mut self, SignIn { account, .. }: &SignIn, cx: &mut Context) {
        let origin = self.runner.bindings.replay.as_ref().map_or("", |replay| &replay.origin);
        cx.workspace.roles.credentials.note_account(origin, Some(account));
        let name = if account.is_empty() { String::new() } else { format!(" as {}", quote(account, 60)) };
        self.runner.summary.remark(format!("signed in{name}"));
    }
}

/// Whether the flow has its own way in here.
fn signs_in(step: &Step, cx: &Context) -> bool {
    step.when == Some(When::SignedOut)
        || cx.workspace.catalogue.traits(step).action.may_sign_in()
        || step.recorded.as_ref().is_some_and(|recorded| recorded.effect == Some(Effect::SignIn))
}

fn pages(performed: &Performed) -> impl Iterator<Item = &Exchange> {
    performed.trace.ledger.exchanges().iter().filter(|it| it.transport == Transport::Document)
}

/// Whether the site sent the tab to another page than the one that was asked for.
fn was_redirected(performed: &Performed) -> bool {
    let landed = performed.changes.url.as_deref().map(without_query);
    let asked = performed
        .params
        .get("url")
        .and_then(Value::as_str)
        .or(pages(performed).next().map(|it| &*it.line.url));
    performed.traits.kind == Kind::Act
        && landed.is_some()
        && asked.is_some_and(|asked| {
            Some(without_query(asked).trim_end_matches('/')) != landed.map(|it| it.trim_end_matches('/'))
        })
}

/// Whether the sign-in's `last` step led to the page that `opening` had asked for.
fn has_loaded(last: &Performed, opening: &Performed) -> bool {
    let has_fragment = opening.params.get("url").and_then(Value::as_str).is_some_and(|url| url.contains('#'));
    let asked = pages(opening).next().filter(|_| !has_fragment);
    asked
        .zip(pages(last).last())
        .is_some_and(|(asked, loaded)| asked.line.url == loaded.line.url && loaded.line.method == "GET")
}

fn shows_form(sign_in: &SignIn, cx: &Context) -> Result<bool> {
    look(None, cx, |page| is_form(sign_in, page, cx))
}

/// A page that is drawn by a script may take a moment to make up its mind.
fn awaits_form(sign_in: &SignIn, cx: &Context) -> Result<bool> {
    look(None, cx, |page| match without_query(&page.url()) == without_query(&sign_in.url) {
        true => awaits(page, |page| is_form(sign_in, page, cx)),
        false => is_form(sign_in, page, cx),
    })
}

fn awaits(page: &mut Page, holds: impl Fn(&mut Page) -> Result<bool>) -> Result<bool> {
    let until = page.patience();
    while !holds(page)? {
        if until.passed() {
            return Ok(false);
        }
        page.pause(until)?;
    }
    Ok(true)
}

/// Whether the page has each control that the sign-in uses there, up to its first click. The button is asked for
/// first, since a form that adds a user has the fields too.
fn is_form(sign_in: &SignIn, page: &mut Page, cx: &Context) -> Result<bool> {
    let is_click = |step: &Step| cx.workspace.catalogue.traits(step).action == Action::Click;
    let end = sign_in.steps.iter().position(is_click).map_or(sign_in.steps.len(), |at| at + 1);
    let targets: Vec<_> = sign_in.steps[..end].iter().filter_map(Step::target).collect();
    targets.iter().rev().try_fold(!targets.is_empty(), |is_so, target| Ok(is_so && shows(page, target)?))
}
