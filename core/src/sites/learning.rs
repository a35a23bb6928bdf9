//! Builds records from ordinary steps: a digest of each page, the targets that worked, and where they led.

use std::time::Duration;

use url::Url;

use super::memory::Memory;
use super::pattern::{key_of_row, segments};
use super::words::{Named, Sieve};
use crate::deadline::Deadline;
use crate::model::changes::Effect;
use crate::model::memory::recording::Facts;
use crate::model::memory::site::{Edge, Place, Record, Used};
use crate::model::parse::parse;
use crate::model::script::step::Step;
use crate::model::script::target::{Query, Target};
use crate::model::script::traits::{Action, Gives, Kind, Param, Traits};
use crate::model::text::quote;
use crate::model::text::template::strings;
use crate::model::to_json;
use crate::page::{Structure, Touch};
use crate::steps::{Catalogue, Performed, Workspace};

/// A page that is too busy to answer in this time goes without a digest.
const DIGEST_TIME: Duration = Duration::from_secs(3);
const DIGEST_LINES: usize = 40;

pub(super) fn learn(workspace: &mut Workspace, step: &Step, performed: &Performed) {
    let (tabs, catalogue) = (workspace.tabs.clone(), workspace.catalogue);
    let Some(url) = tabs.current_url() else { return };
    let memory = Memory::of(workspace);
    note_values(memory, performed);
    let was_broken = memory.broken.as_ref() == Some(&performed.url_before);
    if let Some(load) = performed.trace.ledger.lines().iter().rfind(|it| it.url == url && !it.is_write()) {
        memory.broken = load.failed().then(|| url.clone());
    }
    if performed.result.is_err() {
        return;
    }
    let here = memory.place(&url).filter(|_| memory.broken.as_ref() != Some(&url));
    let left = note_use(memory, step, performed, here.as_ref(), was_broken, catalogue);
    let soon = performed.trace.deadline.into_iter().fold(Deadline::after(DIGEST_TIME), Deadline::min);
    let due = here.filter(|place| {
        !soon.passed() && memory.claim_digest(place, performed.traits.gives == Gives::Digest)
    });
    if let Some(place) = &due {
        let structure = tabs.structure(soon).filter(|structure| structure.url == url);
        let digest = structure.map(|structure| digest(memory, place, &structure)).unwrap_or_default();
        memory.learn(place, &Record { digest, ..Record::default() });
    }
    if left || due.is_some() {
        // A store that is busy now takes it later.
        let _ = memory.save(Duration::ZERO);
    }
}

/// Remembers what was entered, and the key of a row that was followed, as data.
fn note_values(memory: &mut Memory, performed: &Performed) {
    let entered = performed.traits.entered(&performed.params).into_iter().flat_map(strings);
    entered.for_each(|value| memory.values.add(&value));
    for Touch { facts, .. } in &performed.trace.touches {
        let key = || {
            let (link, page) =
                (Url::parse(facts.href.as_ref()?).ok()?, Url::parse(&performed.url_before).ok()?);
            key_of_row(&link, &page, facts.setting.bearings.row.as_ref()?)
        };
        key().into_iter().for_each(|key| memory.values.add(&key));
    }
}

/// Adds the step's targets and its edge to the page that it was taken on. Says whether it left that page.
fn note_use(
    memory: &mut Memory,
    step: &Step,
    performed: &Performed,
    here: Option<&Place>,
    was_broken: bool,
    catalogue: &Catalogue,
) -> bool {
    let Performed { trace, traits, url_before, effect, .. } = performed;
    // A step may open a page first, as `login` does, or name another tab.
    let url =
        trace.touches.iter().rev().find_map(|touch| touch.facts.setting.url.as_ref()).unwrap_or(url_before);
    let Some(place) = memory.place(url).filter(|_| !was_broken) else { return false };
    let own = own_target(step, traits).filter(|_| trace.touches.len() <= 1);
    // A form's field is noted under the tool that would work it alone.
    let tool = |touch: &Touch| match catalogue.tool_for(touch.action) {
        Some(tool) if ![traits.action, Action::Read].contains(&touch.action) => tool.name,
        _ => &step.tool,
    };
    let is_read = traits.kind == Kind::Read;
    let used: Vec<Option<Used>> = trace
        .touches
        .iter()
        .map(|touch| used(memory, &place, &touch.facts, tool(touch), is_read, own.as_ref()))
        .collect();
    let mut news = Record { inventory: used.iter().flatten().cloned().collect(), ..Record::default() };
    if traits.gives == Gives::Rows && used.is_empty() {
        let sieve = Sieve { values: &memory.values, pattern: &place.pattern, subject: "" };
        let has_rows = performed.result.as_ref().is_ok_and(|result| result["total"] != 0);
        let container = own.filter(|target| has_rows && sieve.passes_target(target, None));
        news.inventory.extend(container.map(|target| Used {
            tool: step.tool.clone(),
            target,
            in_row: false,
            uses: 1,
        }));
    }
    let next = here.filter(|next| **next != place);
    let is_by_hand = !trace.touches.is_empty() || traits.action == Action::Key;
    if let Some(next) = next.filter(|_| !is_read && is_by_hand) {
        news.edges.push(Edge {
            to: if next.origin == place.origin { next.pattern.clone() } else { next.to_string() },
            tool: step.tool.clone(),
            via: used.last().cloned().flatten().map(|used| used.target),
            writes: *effect == Effect::Write,
            uses: 1,
        });
    }
    if !news.inventory.is_empty() || !news.edges.is_empty() {
        memory.learn(&place, &news);
    }
    next.is_some()
}

/// The first element that the step works on, as the caller wrote it.
pub(super) fn own_target(step: &Step, traits: &Traits) -> Option<Target> {
    let first_field = traits.param(Param::Fields).and_then(|name| step.params.get(name)?.get(0)?.as_object());
    let params = first_field.unwrap_or(&step.params);
    if let Some(css) = params.get("selector") {
        return css.as_str().map(Target::css);
    }
    let name = traits.params.iter().find(|(_, role)| role.is_element()).map_or("target", |(name, _)| name);
    let value = params.get(name)?;
    let selector = value.as_str().filter(|_| traits.role(name) == Param::TargetOrCss);
    parse(value).ok().or_else(|| selector.map(Target::css))
}

/// The best target for a used element that has no data in it, if there is one.
fn used(
    memory: &mut Memory,
    place: &Place,
    facts: &Facts,
    tool: &str,
    is_read: bool,
    own: Option<&Target>,
) -> Option<Used> {
    let Facts { identity, href, setting, targets, .. } = facts;
    let name = memory.redact(identity.name.as_deref().unwrap_or_default());
    let link = link(memory, href.as_deref());
    let named = Named { role: &identity.role, name: &name, bearings: &setting.bearings, link };
    let sieve = Sieve { values: &memory.values, pattern: &place.pattern, subject: &setting.subject };
    // The name of something that is read is its content.
    let name = Some(name.as_str()).filter(|_| !is_read && sieve.passes(&named));
    let by_name = name.filter(|_| identity.role != "generic").map(|name| {
        Target::from(Query {
            role: Some(identity.role.clone()),
            name: Some(name.to_owned()),
            ..Query::default()
        })
    });
    // An id or a class in a row may be made of the row's data, as may that of a control named after data.
    let in_row = setting.bearings.row.is_some();
    let may_have_marks = !in_row && (name.is_some() || is_read || !setting.bearings.may_bear_data);
    let candidates = targets.iter().chain(own).filter(|_| may_have_marks).chain(&by_name);
    let is_clean = |target: &&Target| {
        sieve.passes_target(target, name)
            && strings(&to_json(target)).iter().all(|text| memory.redact(text) == *text)
    };
    let target = candidates.into_iter().find(is_clean)?.clone();
    let in_row = in_row && named.link.is_none_or(|(to, has_query)| has_query || to.contains(":id"));
    Some(Used { tool: tool.to_owned(), target, in_row, uses: 1 })
}

fn link(memory: &mut Memory, href: Option<&str>) -> Option<(String, bool)> {
    let href = href?;
    // One that leads to no page, such as `mailto:`, is taken to pick data.
    Some(memory.place(href).map_or((String::new(), true), |place| (place.pattern, href.contains('?'))))
}

fn digest(memory: &mut Memory, place: &Place, Structure { url, subject, controls }: &Structure) -> String {
    // What the address holds in place of an id, or as a query's value, may also be on the page.
    let in_address = Url::parse(url).into_iter().flat_map(|url| {
        let values: Vec<String> = url.query_pairs().map(|(_, value)| value.into_owned()).collect();
        segments(&url).into_iter().chain(values)
    });
    let subject = in_address.fold(subject.clone(), |subject, part| format!("{subject} {part}"));
    let mut lines: Vec<String> = Vec::new();
    for control in controls.iter().filter(|control| control.bearings.row.is_none() || control.href.is_none())
    {
        let (name, link) = (memory.redact(&control.name), link(memory, control.href.as_deref()));
        let named = Named { role: &control.role, name: &name, bearings: &control.bearings, link };
        let sieve = Sieve { values: &memory.values, pattern: &place.pattern, subject: &subject };
        let line = format!("{} {}", control.role, quote(&name, 60));
        if lines.len() < DIGEST_LINES && !lines.contains(&line) && sieve.passes(&named) {
            lines.push(line);
        }
    }
    lines.join("\n")
}
