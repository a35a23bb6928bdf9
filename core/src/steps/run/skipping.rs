//! `when`: the steps that a run leaves out.

use std::time::Duration;

use super::Progress;
use crate::error::{Code, Error, Result};
use crate::model::changes::{Effect, Wall};
use crate::model::journal::{Input, JournalStep};
use crate::model::pattern::origin_of;
use crate::model::report::StepLine;
use crate::model::step::{Step, When};
use crate::model::template::{Source, slots};
use crate::page::{Errand, Page};
use crate::steps::Context;

/// How long a page that shows neither its sign-in form nor what follows it is given to make up its mind.
const HESITATION: Duration = Duration::from_millis(1500);

impl Progress {
    pub(super) fn is_skipped(&mut self, i: usize, cx: &mut Context) -> Result<bool> {
        Ok(match &self.steps[i].when {
            None => false,
            Some(When::Arg(name)) => !self.bindings.args.contains_key(name),
            Some(When::SignedIn) => !self.is_signed_in,
            Some(When::SignedOut) => {
                if i == 0 || self.steps[i - 1].when != Some(When::SignedOut) {
                    self.is_signed_in = self.finds_itself_signed_in(i, cx)?;
                }
                self.is_signed_in
            }
        })
    }

    pub(super) fn skip(&mut self, i: usize, cx: &mut Context) {
        let step = &self.steps[i];
        let line = StepLine { ok: true, skipped: true, ..StepLine::unfinished(i, &step.tool, Effect::Read) };
        let entry =
            JournalStep { action: self.action(step, false), ..JournalStep::of(line.clone(), Input::NotSent) };
        // Nothing was sent, so nothing is at risk if this is lost.
        let _ = cx.workspace.store().and_then(|store| store.journal(&self.report.run_id, &entry));
        self.journal.push(entry);
        self.report.steps.push(line);
    }

    /// A profile stays signed in between sessions, so the store remembers whom a flow signed it in as.
    fn profile_has_other_user(
        &self,
        first: usize,
        url: &str,
        is_signed_in: bool,
        cx: &mut Context,
    ) -> Result<bool> {
        let signing_in = self.steps[first..].iter().take_while(|step| step.when == Some(When::SignedOut));
        let mut typed = signing_in.filter_map(|step| step.text_param("text")).flat_map(slots);
        let user =
            typed.find(|slot| slot.source == Source::Arg).and_then(|slot| self.bindings.args.get(slot.name));
        let profile = cx.workspace.tabs.settings.browser.profile.clone();
        let (Some(user), Some(profile), Some(origin)) = (user, profile, origin_of(url)) else {
            return Ok(false);
        };
        let store = cx.workspace.store()?;
        if !is_signed_in {
            store.note_sign_in(&profile, &origin, user)?;
        }
        Ok(store.signed_in_user(&profile, &origin)?.is_some_and(|known| known != *user))
    }

    /// Judges by the page, at the first of the steps that sign in.
    fn finds_itself_signed_in(&mut self, first: usize, cx: &mut Context) -> Result<bool> {
        let filled = |step: &Step| self.bindings.fill(step, cx.workspace).ok().map(|filled| filled.step);
        let rest = &self.steps[first..];
        let signing_in: Vec<Step> =
            rest.iter().take_while(|step| step.when == Some(When::SignedOut)).filter_map(filled).collect();
        let next = rest.iter().find(|step| step.when.is_none()).and_then(filled);
        let (form, marker) =
            (signing_in.first().and_then(Step::target), next.as_ref().and_then(Step::target));

        let errand = Errand::new(cx.deadline.within(Duration::from_secs(30)), HESITATION);
        let mut page = Page::open(&cx.workspace.tabs, None, errand)?;
        let until = page.patience();
        let shows = |page: &mut Page, target: &Option<_>| {
            target.as_ref().map_or(Ok(false), |target| page.census(target).map(|census| census.visible > 0))
        };
        let is_signed_in = loop {
            if shows(&mut page, &form)? || page.shown_wall()? == Some(Wall::Login) {
                break false;
            }
            if shows(&mut page, &marker)? || until.passed() {
                break true;
            }
            page.pause(until)?;
        };
        let url = page.url();
        page.finish();

        let user = signing_in.iter().find_map(|step| step.text_param("text"));
        let is_other = |user| cx.workspace.effects.has_other_user(&url, user);
        let is_other =
            user.is_some_and(is_other) || self.profile_has_other_user(first, &url, is_signed_in, cx)?;
        if is_signed_in && is_other {
            return Err(Error::new(
                Code::NotAllowed,
                "this session is signed in there as someone else. Sign out first, or use another session.",
            ));
        }
        if is_signed_in {
            self.summary.remark("already signed in".to_owned());
        }
        Ok(is_signed_in)
    }
}
