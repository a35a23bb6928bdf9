//! A task that a person shows, from its first page to its flow.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::{Finished, begin};
use crate::deadline::Deadline;
use crate::error::Result;
use crate::flows::{Naming, Offer, Shown};
use crate::live_view::LiveView;
use crate::model::script::phrase::phrase;
use crate::model::script::step::Step;
use crate::model::text::template::strings;
use crate::steps::{Mode, Outset, Showing, Workspace};

/// A task for a person to show. See [`Session::record_person`](crate::Session::record_person).
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Demonstration {
    /// What the task is, in a few general words.
    pub intent: String,
    /// Where it begins. Default: the page that is open.
    pub url: Option<String>,
    /// The flow's name. Default: from the intent.
    pub name: Option<String>,
    /// By name: values that the person will use, to become the flow's arguments. Default: whatever they type.
    pub args: BTreeMap<String, String>,
}

impl Demonstration {
    /// One that begins at `url`.
    pub fn new(intent: impl Into<String>, url: impl Into<String>) -> Self {
        Self { intent: intent.into(), url: Some(url.into()), ..Self::default() }
    }
}

/// The flow that a person's demonstration has made.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Demonstrated {
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    flow: Option<Offer>,
    /// Each step, in everyday words.
    steps: Vec<String>,
    /// For `approve_flow`, once the person has read the steps.
    #[serde(skip_serializing_if = "Option::is_none")]
    fingerprint: Option<String>,
    /// The names of the secrets that a replay needs.
    secrets: Vec<String>,
    /// What the flow cannot promise.
    warnings: Vec<String>,
    /// Why there is no flow.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

pub(crate) fn demonstrate(workspace: &mut Workspace, task: &Demonstration) -> Result<Demonstrated> {
    let Demonstration { intent, url, name, args } = task;
    Naming::new(name.clone(), args.clone())?;
    url.iter().try_for_each(|url| workspace.policy().check_url(url).map(drop))?;
    // Nobody should show a whole task, and only then hear that it cannot be stored.
    workspace.store()?;
    workspace.store_open_recording();
    let (tabs, earlier) = (workspace.tabs.clone(), workspace.recorder.take());
    let witnessed = begin(workspace, intent).and_then(|()| {
        if !tabs.settings.browser.is_attached() && !LiveView::of(workspace).is_open() {
            let instead = "With no window, a person can work in the live view. Open that first, as `record --live-view` does.";
tabs.show_window(Deadline::after(Duration::from_secs(60))).map_err(|error| error.clone().leading_to(error.code(), instead))?;
        }
        let wait = tabs.handover.begin(Some(format!("Show how to {}.", intent.trim())), tabs.signal.clone());
        let (outset, values) = (url.as_deref().map_or(Outset::Here, Outset::Url), values_of(args));
        let deadline = Deadline::after(Duration::MAX);
        let witnessed = workspace.watch_person(&Showing { outset, values, wait: &wait, marker: None, deadline });
        wait.proceed();
        witnessed
    });
    let mut warnings = witnessed.inspect_err(|_| workspace.recorder = earlier)?.warnings;
    // The person's work is worth more than a name that was planned for a value which they did not use.
    let (recording, mut used) = (workspace.recording().unwrap_or_default(), args.clone());
    used.retain(|name, value| {
        let alone = Naming::new(None, [(name.clone(), value.clone())].into());
        alone
            .and_then(|it| it.check_used_in(&[&recording]))
            .map_err(|error| warnings.push(error.to_string()))
            .is_ok()
    });
    let finished = finish(workspace, name.as_deref(), &used)?;
    describe(workspace, finished, warnings)
}

/// Compiles the last demonstration again, with these names.
pub(crate) fn name_arguments(
    workspace: &mut Workspace,
    name: Option<&str>,
    args: &BTreeMap<String, String>,
) -> Result<Demonstrated> {
    let finished = finish(workspace, name, args)?;
    describe(workspace, finished, Vec::new())
}

/// A list stands for the texts in it.
fn values_of(args: &BTreeMap<String, String>) -> Vec<String> {
    let listed = |value: &String| {
        serde_json::from_str::<Vec<serde_json::Value>>(value).ok().map(|it| strings(&it.into()))
    };
    args.values().flat_map(|value| listed(value).unwrap_or_else(|| vec![value.clone()])).collect()
}

fn finish(
    workspace: &mut Workspace,
    name: Option<&str>,
    args: &BTreeMap<String, String>,
) -> Result<Finished> {
    workspace
        .call("finish_task", json!({"success": true, "name": name, "args": args}), Mode::default())?
        .take()
}

fn describe(
    workspace: &mut Workspace,
    finished: Finished,
    mut warnings: Vec<String>,
) -> Result<Demonstrated> {
    let Finished { mut text, flow, reason, warnings: own } = finished;
    let (mut steps, mut secrets, mut fingerprint) = Default::default();
    if let Some(offer) = &flow {
        let Shown { flow, proposed, fingerprint: shown, .. } = Shown::new(workspace, &offer.name, None)?;
        let (flow, catalogue) = (proposed.unwrap_or(flow), workspace.catalogue);
        let said = |step: &Step| phrase(step, &catalogue.traits(step), None);
        let nested =
            |step: &Step| [said(step)].into_iter().chain(step.steps.iter().map(said)).collect::<Vec<_>>();
        let signing_in = flow.sign_in.iter().map(|it| format!("Sign in at {}, if the site asks", it.url));
        (steps, fingerprint) =
            (Vec::from_iter(signing_in.chain(flow.steps.iter().flat_map(nested))), Some(shown));
        secrets = Vec::from_iter(flow.secrets.into_keys());
    }
    text.extend(steps.iter().enumerate().map(|(n, step)| format!("\n  {}. {step}", n + 1)));
    text.extend(
        (!secrets.is_empty()).then(|| format!("\n  a replay needs these secrets: {}", secrets.join(", "))),
    );
    text.extend(warnings.iter().map(|warning| format!("\n  warning: {warning}")));
    warnings.extend(own);
    Ok(Demonstrated { text, flow, steps, fingerprint, secrets, warnings, reason })
}
