//! Applies a site's quirks before the first interaction with each document.

use std::collections::VecDeque;
use std::time::Duration;

use serde_json::{Value, json};

use super::learning::own_target;
use super::memory::Memory;
use super::quirks::is_harmful;
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::parse::parse;
use crate::model::script::step::Step;
use crate::model::script::target::Target;
use crate::model::script::traits::Action;
use crate::model::text::quote;
use crate::page::{Page, StepOptions, VisibleElement};
use crate::steps::{Mode, Performed, Workspace};

/// For each look, and for each of a quirk's steps.
const TIME: Duration = Duration::from_secs(5);
const DOCUMENTS_KEPT: usize = 64;

/// The documents whose quirks have had their turn.
#[derive(Default)]
pub(super) struct Applied {
    documents: VecDeque<u64>,
}

impl Applied {
    pub fn start_over(&mut self) {
        self.documents.clear();
    }
}

/// Gives a line for each quirk that it tried.
pub(super) fn apply(workspace: &mut Workspace, step: &Step, limit: Deadline) -> Vec<String> {
    let mut remarks = Vec::new();
    let action = workspace.catalogue.traits(step).action;
    match step.text_param("url") {
        Some(url) if action == Action::SignIn && opened_ahead(workspace, url, step, limit) => {}
        None if action.uses_controls() => {}
        _ => return remarks,
    }
    let Some((document, url)) = workspace.tabs.document_in(step.text_param("tab")) else { return remarks };
    let documents = &mut workspace.state::<Applied>().documents;
    if documents.contains(&document) {
        return remarks;
    }
    documents.truncate(DOCUMENTS_KEPT - 1);
    documents.push_front(document);
    let memory = Memory::of(workspace);
    for quirk in memory.place(&url).map(|place| memory.quirks(&place)).unwrap_or_default() {
        let Some(when) = quirk.when.as_ref().filter(|_| !quirk.steps.is_empty()) else { continue };
        // A step that is aimed at the banner is dealing with it in its own way.
        if visible_element(workspace, step, when, limit).is_none_or(|element| element.holds_other) {
            continue;
        }
        let done = quirk.steps.iter().try_for_each(|own| perform(workspace, own, step, &url, limit));
        remarks.push(match done {
            Ok(()) => format!("applied quirk {}", quirk.name),
            Err(error) => format!("quirk {} failed: {}", quirk.name, quote(&error.to_string(), 200)),
        });
    }
    remarks
}

/// `login` opens its page and acts in one step. If that page has quirks it is opened ahead for them, since most
/// sites remember that a banner was dismissed.
fn opened_ahead(workspace: &mut Workspace, url: &str, next: &Step, limit: Deadline) -> bool {
    let memory = Memory::of(workspace);
    let quirks = memory.place(url).map(|place| memory.quirks(&place)).unwrap_or_default();
    let visit = json!({"url": url, "tab": next.text_param("tab")});
    quirks.iter().any(|quirk| !quirk.steps.is_empty())
        && workspace.step("navigate", visit, limit, Mode::ASIDE).is_ok()
}

/// A banner that came late is in the way, so the next interaction gives the quirks another turn.
pub(super) fn reconsider(workspace: &mut Workspace, performed: &Performed) {
    if performed.result.as_ref().is_err_and(|error| matches!(error.code(), Code::Covered | Code::NotFound)) {
        workspace.state::<Applied>().start_over();
    }
}

fn visible_element(
    workspace: &Workspace,
    next: &Step,
    target: &Target,
    limit: Deadline,
) -> Option<VisibleElement> {
    let page =
        Page::open(&workspace.tabs, next.text_param("tab"), StepOptions::new(limit.within(TIME), TIME))
            .ok()?;
    let element = page.visible_element(target, own_target(next, &workspace.catalogue.traits(next)).as_ref());
    page.finish();
    element.ok()?
}

/// Runs one of a quirk's steps, ahead of the caller's `next`.
fn perform(workspace: &mut Workspace, own: &Step, next: &Step, url: &str, limit: Deadline) -> Result<()> {
    if workspace.catalogue.traits(own).action == Action::Click {
        let target: Target = parse(own.params.get("target").unwrap_or(&Value::Null))?;
        let wait = json!({"target": target});
        workspace.step("wait_for_selector", wait, limit.within(TIME), Mode::ASIDE)?;
        // A selector does not say what it finds, and the site may have changed since the quirk was noted.
        let page_of = |url: &str| url.split(['?', '#']).next().map(str::to_owned);
        let is_safe = visible_element(workspace, next, &target, limit).is_some_and(
            |VisibleElement { name, href, .. }| {
                let stays = |href: &str| href.starts_with("javascript:") || page_of(href) == page_of(url);
                !is_harmful(&name)
                    && href.is_none_or(|href| {
                        stays(&href) && !is_harmful(href.split_once('?').unwrap_or_default().1)
                    })
            },
        );
        if !is_safe {
            return Err(Error::not_allowed(format!(
                "{target} leaves the page or may change something, so it was not clicked."
            )));
        }
    }
    workspace.step(&own.tool, own.params.clone().into(), limit.within(TIME), Mode::ASIDE).map(drop)
}
