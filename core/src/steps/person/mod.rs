//! Records what a person does as the steps that an agent would have taken, so that the same compiler can have them.

mod entries;

use serde_json::json;

use super::{Context, Mode, Workspace};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::changes::Effect;
use crate::model::memory::recording::Entry;
use crate::model::script::phrase::phrase;
use crate::model::script::target::Target;
use crate::model::script::traits::Kind;
use crate::page::person::{BarMode, Deed, Event, Moment, PersonWatch, tidy};
use crate::tab::{HumanWait, NOBODY_ANSWERED};

/// Where a demonstration begins.
pub(crate) enum Outset<'a> {
    Url(&'a str),
    /// The page that is open, which the flow will open.
    Here,
    /// The task has steps already.
    Midway,
}

/// How a person is to be watched.
pub(crate) struct Showing<'a> {
    pub outset: Outset<'a>,
    /// Values that the task is about, by which a row is known.
    pub values: Vec<String>,
    /// The person's Done ends it too.
    pub wait: &'a HumanWait,
    /// An element whose showing ends it.
    pub marker: Option<&'a Target>,
    pub deadline: Deadline,
}

/// What came of it.
#[derive(Default)]
pub(crate) struct Witnessed {
    pub steps: usize,
    pub wrote: bool,
    pub saw_marker: bool,
    pub warnings: Vec<String>,
}

impl Workspace {
    /// Adds a person's steps to the recording that is under way. However it ends, what they had done is kept.
    pub fn watch_person(&mut self, showing: &Showing) -> Result<Witnessed> {
        let (first, soon) =
            (self.entries().len(), showing.deadline.within(std::time::Duration::from_secs(60)));
        self.take_late_requests(None, Mode::default());
        let mut watch = PersonWatch::start(&self.tabs, soon)?;
        match showing.outset {
            Outset::Url(url) => watch.open(url, soon)?,
            Outset::Here => watch.begin_here(soon)?,
            Outset::Midway => {}
        }
        let mut witnessed = Witnessed::default();
        let is_over = || !showing.wait.is_on() || showing.deadline.passed();
        while !is_over() && !witnessed.saw_marker {
            match watch.next(is_over) {
                Event::Done => _ = showing.wait.proceed(),
                Event::Quiet => {
                    witnessed.saw_marker = showing.marker.is_some_and(|marker| watch.shows(marker))
                }
                Event::Changed => self.show_progress(&mut watch, showing, first, None),
                Event::Mode(mode) => self.show_progress(&mut watch, showing, first, Some(mode)),
                Event::Picked { tab, target, is_rows } => {
                    self.add_moments(watch.take_moments(false), &mut witnessed.warnings);
                    let (tool, key) = if is_rows { ("extract", "container") } else { ("get_text", "target") };
                    let tab =
                        Some(tab).filter(|tab| self.tabs.current_place().is_some_and(|(id, _)| id != *tab));
                    let mut params = json!({key: target});
                    tab.into_iter().for_each(|tab| params["tab"] = tab.into());
                    let read = self.step(tool, params, showing.deadline, Mode::default());
                    witnessed
                        .warnings
                        .extend(read.err().map(|error| format!("an output was not kept: {error}")));
                    self.show_progress(&mut watch, showing, first, Some(BarMode::Steps));
                }
            }
        }
        watch.stop();
        self.add_moments(watch.take_moments(true), &mut witnessed.warnings);
        let own = &self.entries()[first..];
        Ok(Witnessed {
            steps: own.len(),
            wrote: own.iter().any(|it| it.effect == Effect::Write),
            ..witnessed
        })
    }

    fn entries(&self) -> &[Entry] {
        self.recorder.as_ref().map_or(&[], |recorder| &recorder.recording.entries)
    }

    fn show_progress(&self, watch: &mut PersonWatch, showing: &Showing, first: usize, mode: Option<BarMode>) {
        let moments = tidy(watch.moments.clone());
        let kept = self.entries()[first..].iter().filter(|it| it.ok && it.kind != Kind::Look);
        let kept =
            kept.map(|entry| phrase(&entry.step, &entry.traits, entry.element().map(|it| &it.identity)));
        let recent = moments.iter().filter_map(|moment| {
            let step = self.step_for(moment, moment.is_secret().then_some("•••"))?;
            Some(phrase(
                &step,
                &self.catalogue.traits(&step),
                moment.touches.first().map(|(_, it)| &it.facts.identity),
            ))
        });
        let earlier = self.recorder.iter().flat_map(|recorder| recorder.options().typed);
        let typed = Vec::from_iter(earlier.chain(values_in(&moments)));
        watch.show(kept.chain(recent).collect(), &typed, &showing.values, mode);
    }
}

/// What was typed or chosen, less secrets and the name that signed in, which picks no row.
fn values_in(moments: &[Moment]) -> impl Iterator<Item = String> {
    let is_account = |n: usize| moments[n..].iter().take(2).any(Moment::is_secret);
    let each =
        moments.iter().enumerate().filter(move |(n, _)| !is_account(*n)).flat_map(
            |(_, moment)| match &moment.deed {
                Deed::Type { text, .. } => vec![text.clone()],
                Deed::Choose { values, .. } => values.clone(),
                _ => Vec::new(),
            },
        );
    each.filter(|value| !value.trim().is_empty())
}

impl Context<'_> {
    /// As [`Page::await_human`](crate::page::Page::await_human), with the person's steps in the recording in place of the wait.
    pub(super) fn await_recorded_person(
        &mut self,
        reason: Option<String>,
        marker: Option<&Target>,
    ) -> Result<bool> {
        let tabs = self.workspace.tabs.clone();
        tabs.select(self.tab.as_deref(), self.deadline)?;
        let wait = tabs.handover.begin(reason, tabs.signal.clone());
        let showing = Showing {
            outset: Outset::Midway,
            values: Vec::new(),
            wait: &wait,
            marker,
            deadline: self.deadline,
        };
        let witnessed = self.workspace.watch_person(&showing);
        let by_host = !wait.proceed();
        let Witnessed { steps, wrote, saw_marker, warnings } = witnessed?;
        (self.wrote, self.has_recorded_others) = (wrote, steps > 0);
        self.warn_of(warnings);
        if by_host || saw_marker { Ok(saw_marker) } else { Err(Error::new(Code::Timeout, NOBODY_ANSWERED)) }
    }
}
