//! A run's trace: gathered as its steps are taken, and kept if it fails. [`page`] shows it to a person.

pub(crate) mod html;
pub(super) mod page;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::bindings::Bindings;
use super::{Context, Performed, Workspace};
use crate::deadline::Deadline;
use crate::model::config::Traces;
use crate::model::requests::{Exchange, RequestLine, Role, by_name};
use crate::model::run::position::Position;
use crate::model::run::report::{Report, model_text};
use crate::model::run::trace::{Logged, RunTrace, TracedRequest, TracedStep};
use crate::model::script::recipe;
use crate::model::script::step::{Step, expand_selector};
use crate::model::script::traits::{Gives, Kind, Param};
use crate::model::text::template::{SlotKind, slots, strings};
use crate::model::text::texts::Texts;
use crate::model::text::{clip, plain, quote};
use crate::model::to_json;
use crate::page::{Exposure, Page, StepOptions};

// `docs/guide/tracing.md` states these.
const STEPS_KEPT: usize = 200;
const PICTURES_KEPT: usize = 40;
/// In bytes of base64, for all of a trace's pictures.
const PICTURE_BYTES: usize = 4 << 20;
/// Of each step.
const REQUESTS_KEPT: usize = 20;
const LOGS_KEPT: usize = 100;
/// In characters, of any one text.
const LONGEST_TEXT: usize = 4000;
/// For the console, and for the pictures that have yet to come.
const LAST_LOOK: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Tracer {
    keeps: Traces,
    steps: VecDeque<(TracedStep, Option<Arc<Exposure>>)>,
}

/// The document in which a secret was typed where it can be read.
#[derive(Default)]
struct ShownSecret(Option<u64>);

impl Workspace {
    /// Whether a picture of the current page may show a secret, which no redaction would find there.
    pub(super) fn shows_secret(&mut self) -> bool {
        let document = self.tabs.document_in(None).map(|(document, _)| document);
        document.is_some() && self.state::<ShownSecret>().0 == document
    }

    pub(super) fn note_shown_secrets(&mut self, Performed { secrets, trace, .. }: &Performed) {
        let is_plain = |touch: &&crate::page::Touch| touch.action.types() && !touch.facts.password;
        let plain_fields = trace.touches.iter().filter(is_plain).count();
        // A form's one secret is its password, if it has a field for one.
        if plain_fields > 0 && secrets.len() > trace.touches.iter().filter(|it| it.facts.password).count() {
            *self.state() = ShownSecret(self.tabs.document_in(None).map(|(document, _)| document));
        }
    }
}

impl Tracer {
    pub fn new(keeps: Traces) -> Self {
        Self { keeps, steps: VecDeque::new() }
    }

    pub fn add(
        &mut self,
        at: &Position,
        step: &Step,
        performed: &Performed,
        bindings: &Bindings,
        cx: &Context,
    ) {
        if self.keeps == Traces::Never {
            return;
        }
        let Performed { result, traits, trace, late, url_before, .. } = performed;
        let element = trace.touches.last().map(|touch| &touch.facts.identity);
        let has_value = traits.kind != Kind::Act && traits.gives != Gives::Picture;
        let mut traced = TracedStep {
            action: in_words(step, performed, bindings, cx),
            element: element
                .map(|it| format!("{} {}", it.role, quote(it.name.as_deref().unwrap_or_default(), 200))),
            url: url_before.clone(),
            result: result.as_ref().ok().filter(|_| has_value).map(model_text),
            requests: requests(late.iter().chain(trace.ledger.exchanges()), &trace.failures, cx),
            ..TracedStep::at(at)
        };
        // Redacted first, or a cut could split a secret.
        cx.workspace.vault.lock().redact_in(&mut traced);
        self.push(traced.map_texts(|text, _| clip(text, LONGEST_TEXT)), trace.exposure.clone());
        if self.keeps == Traces::Always && self.steps.len() == 1 {
            // From here on, the console outlives each page.
            look(cx, |page| page.console(false));
        }
    }

    pub fn skip(&mut self, at: &Position, step: &Step) {
        let target = step.target().map(|target| format!(" {target}")).unwrap_or_default();
        let why = step
            .when
            .as_ref()
            .map_or_else(|| "its target was not there".to_owned(), |when| format!("it runs {when}"));
        let (action, result) = (format!("{}{target}", step.title()), Some(format!("skipped: {why}")));
        self.push(TracedStep { action, result, ..TracedStep::at(at) }, None);
    }

    fn push(&mut self, step: TracedStep, exposure: Option<Arc<Exposure>>) {
        self.steps.push_back((step, exposure));
        self.steps.drain(..self.steps.len().saturating_sub(STEPS_KEPT));
        self.steps.iter_mut().rev().nth(PICTURES_KEPT).into_iter().for_each(|(_, exposure)| *exposure = None);
    }

    /// The trace, if this run is one to keep it.
    pub fn finish(self, report: &Report, cx: &Context) -> Option<RunTrace> {
        if self.keeps == Traces::Never || (self.keeps == Traces::OnFailure && report.is_done()) {
            return None;
        }
        let messages = look(cx, |page| {
            // Pictures come in order, so the last step's has come once this one has.
            self.steps
                .back()
                .filter(|(_, exposure)| exposure.is_some() && report.failure.is_none())
                .map(|_| page.thumbnail());
            page.console(false)
        });
        let (mut steps, mut room) = (Vec::new(), PICTURE_BYTES);
        for (mut step, exposure) in self.steps.into_iter().rev() {
            step.picture = exposure.and_then(|it| it.develop()).filter(|it| it.jpeg.len() <= room);
            room -= step.picture.as_ref().map_or(0, |it| it.jpeg.len());
            steps.push(step);
        }
        steps.reverse();
        let messages = messages.unwrap_or_default();
        for message in &messages[messages.len().saturating_sub(LOGS_KEPT)..] {
            let place =
                steps.partition_point(|step| step.ended < message.time).min(steps.len().checked_sub(1)?);
            let text = clip(&cx.workspace.vault.lock().redact(&message.text), LONGEST_TEXT);
            steps[place].console.push(Logged { level: plain(&to_json(message.level)), text });
        }
        let mut trace = RunTrace { steps };
        // A password may have become known since the step that showed it.
        cx.workspace.vault.lock().redact_in(&mut trace);
        Some(trace)
    }
}

impl TracedStep {
    fn at(at: &Position) -> Self {
        let ended = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64() * 1000.0;
        Self { at: at.clone(), ended, ..Self::default() }
    }
}

fn look<T>(cx: &Context, see: impl FnOnce(&mut Page) -> crate::error::Result<T>) -> Option<T> {
    let tabs = &cx.workspace.tabs;
    let options = StepOptions::new(Deadline::after(LAST_LOOK), LAST_LOOK);
    let mut page = tabs.current_url().and_then(|_| Page::open(tabs, None, options).ok())?;
    let seen = see(&mut page).ok();
    page.finish();
    seen
}

/// The step with its values, less its secrets, and less any text that reached no field and may have been a password.
fn in_words(written: &Step, performed: &Performed, bindings: &Bindings, cx: &Context) -> String {
    if written.is_loop() {
        return recipe::loop_head(written);
    }
    let mut shown = bindings.as_recorded(written, cx.workspace.catalogue).unwrap_or_else(|_| written.clone());
    let (mut filled, traits) = (performed.params.clone(), performed.traits);
    let _ = expand_selector(&mut filled);
    let is_unsent = performed.result.is_err()
        && (!performed.trace.ledger.was_sent() || traits.param(Param::Fields).is_some());
    for (name, value) in &mut shown.params {
        let has_secret =
            strings(value).iter().flat_map(|text| slots(text)).any(|slot| slot.kind == SlotKind::Secret);
        filled.get(name).filter(|_| !has_secret).into_iter().for_each(|filled| value.clone_from(filled));
        match traits.role(name) {
            Param::Value | Param::Code | Param::Opaque
                if is_unsent && !value.is_number() && !value.is_boolean() =>
            {
                *value = "…".into()
            }
            Param::Fields if is_unsent => {
                let unfilled = value.as_array_mut().into_iter().flatten().skip(performed.trace.fields_filled);
                unfilled.filter_map(|field| field.get_mut("value")).for_each(|value| *value = "…".into());
            }
            _ => {}
        }
    }
    // Before it is quoted, which could respell a secret.
    cx.workspace.vault.lock().redact_step(&mut shown, &traits);
    recipe::action(&shown)
}

/// Those that failed, were stopped or are commits, and as many of the rest as there is room for.
fn requests<'a>(
    all: impl Iterator<Item = &'a Exchange> + Clone,
    failures: &[(u64, String)],
    cx: &Context,
) -> Vec<TracedRequest> {
    let matters = |it: &Exchange| it.is_commit() || it.line.failed() || it.refusal().is_some();
    let mut room = REQUESTS_KEPT.saturating_sub(all.clone().filter(|it| matters(it)).count());
    let is_kept = |it: &&Exchange| matters(it) || room.checked_sub(1).inspect(|left| room = *left).is_some();
    let scrubber = cx.scrubber(false);
    let scrubbed = |text: &str| scrubber.fields(text);
    let trace = |it: &Exchange| {
        let fields = Some(by_name(&it.fields)).filter(|fields| !fields.is_empty());
        let sent = fields.filter(|_| matters(it) && it.line.role != Some(Role::SignIn));
        TracedRequest {
            line: RequestLine { url: scrubbed(&it.line.url), ..it.line.clone() },
            sent: sent.map(|fields| scrubbed(&to_json(fields).to_string())),
            answer: failures.iter().find(|(serial, _)| *serial == it.serial).map(|(_, body)| scrubbed(body)),
        }
    };
    all.filter(is_kept).take(REQUESTS_KEPT).map(trace).collect()
}
