//! `when`: the steps that a run leaves out.

use std::time::Duration;

use serde_json::json;

use super::script::{Cursor, ScriptRun};
use super::signing_in::check_account;
use crate::error::Result;
use crate::model::changes::Wall;
use crate::model::script::step::{Step, When};
use crate::model::script::target::Target;
use crate::model::text::template::{SlotKind, slots};
use crate::page::{Page, StepOptions};
use crate::steps::Context;

/// How long a page that shows neither its sign-in form nor what follows it is given to make up its mind.
const HESITATION: Duration = Duration::from_millis(1500);

impl ScriptRun {
    pub(super) fn is_skipped(&mut self, cursor: Cursor, cx: &mut Context) -> Result<bool> {
        Ok(match &cursor.step().when {
            None => false,
            Some(When::Arg(name)) => !self.runner.bindings.args.contains_key(name),
            Some(When::Visible(_) | When::Hidden(_)) => !self.shows_what_it_needs(cursor.step(), cx)?,
            // The page has seen nothing of the passes that an earlier try took.
            Some(When::LaterPass) => match cursor.at.within[..] {
                [only] => (1..only.pass).all(|pass| self.spent.contains(&(cursor.at.i, pass))),
                _ => cursor.at.within.last().is_none_or(|it| it.pass == 1),
            },
            Some(When::SignedIn) => !self.is_signed_in,
            Some(When::SignedOut) => {
                let before = cursor.steps[..cursor.at.index()].last();
                if before.is_none_or(|step| step.when != Some(When::SignedOut)) {
                    self.is_signed_in = self.finds_itself_signed_in(cursor.rest(), cx)?;
                }
                self.is_signed_in
            }
        })
    }

    /// Takes one look, since the step before it has waited for the page to come to rest.
    fn shows_what_it_needs(&self, step: &Step, cx: &mut Context) -> Result<bool> {
        let glance =
            Step { when: step.when.clone(), ..Step::new("get_url", json!({"tab": step.params.get("tab")})) };
        let step = self.runner.bindings.fill(&glance, cx.workspace)?.step;
        let Some(when @ (When::Visible(target) | When::Hidden(target))) = &step.when else { return Ok(true) };
        let is_shown = look(step.text_param("tab"), cx, |page| shows(page, target))?;
        Ok(is_shown == matches!(when, When::Visible(_)))
    }

    /// Judges by the page, at the first of the steps that sign in.
    fn finds_itself_signed_in(&mut self, rest: &[Step], cx: &mut Context) -> Result<bool> {
        let filled =
            |step: &Step| self.runner.bindings.fill(step, cx.workspace).ok().map(|filled| filled.step);
        let signing_in: Vec<Step> =
            rest.iter().take_while(|step| step.when == Some(When::SignedOut)).filter_map(filled).collect();
        let next = rest.iter().find(|step| step.when.is_none()).and_then(filled);
        let (form, marker) =
            (signing_in.first().and_then(Step::target), next.as_ref().and_then(Step::target));

        let is_signed_in = look(None, cx, |page| {
            let until = page.patience();
            let has =
                |page: &mut Page, target: &Option<_>| target.as_ref().map_or(Ok(false), |it| shows(page, it));
            loop {
                if has(page, &form)? || page.shown_wall()? == Some(Wall::Login) {
                    return Ok(false);
                }
                if has(page, &marker)? || until.passed() {
                    return Ok(true);
                }
                page.pause(until)?;
            }
        })?;
        // The user's name is the first text that is typed. One that is a secret is not kept.
        let typed = rest.iter().take(signing_in.len()).zip(&signing_in).find_map(|(written, filled)| {
            let traits = cx.workspace.catalogue.traits(written);
            traits.typed(written).zip(traits.typed(filled))
        });
        let url = cx.workspace.tabs.current_url().unwrap_or_default();
        if let Some((_, user)) =
            typed.filter(|(written, _)| slots(written).all(|it| it.kind != SlotKind::Secret))
        {
            check_account(&url, user, is_signed_in, cx)?;
        }
        if is_signed_in {
            self.runner.summary.remark("already signed in".to_owned());
        }
        Ok(is_signed_in)
    }
}

/// Looks at a tab between two steps.
pub(super) fn look<T>(
    tab: Option<&str>,
    cx: &Context,
    see: impl FnOnce(&mut Page) -> Result<T>,
) -> Result<T> {
    let options = StepOptions::new(cx.deadline.within(Duration::from_secs(30)), HESITATION);
    let mut page = Page::open(&cx.workspace.tabs, tab, options)?;
    let seen = see(&mut page);
    page.finish();
    seen
}

pub(super) fn shows(page: &mut Page, target: &Target) -> Result<bool> {
    page.census(target).map(|census| census.visible > 0)
}
