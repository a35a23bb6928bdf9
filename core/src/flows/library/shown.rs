//! A flow as a person is shown it, with all that they need in order to approve it.

use std::fmt::Write;

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Result;
use crate::flows::Offer;
use crate::model::changes::Effect;
use crate::model::memory::flow::{Cause, Flow, Status};
use crate::model::memory::sign_in::SignIn;
use crate::model::requests::Commit;
use crate::model::script::likeness::Recorded;
use crate::model::script::recipe;
use crate::model::script::step::{Step, When};
use crate::model::text::{plural, quote};
use crate::steps::Workspace;
use crate::store::{Store, StoredFlow};

/// The revision that approving or rejecting the flow would be about.
pub(crate) fn under_review(store: &Store, name: &str) -> Result<StoredFlow> {
    let current = store.flow(name)?;
    current.proposed.map_or(Ok(current), |revision| store.revision(name, revision))
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Shown {
    text: String,
    #[serde(flatten)]
    flow: Flow,
    status: Status,
    runnable: bool,
    reasons: Vec<String>,
    /// A revision that waits for a person to put it in this one's place.
    #[serde(skip_serializing_if = "Option::is_none")]
    proposed: Option<Flow>,
    /// A hash of what approval would let run: the proposed revision, or else this one.
    fingerprint: String,
    revisions: Vec<Revision>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Revision")]
struct Revision {
    revision: u32,
    cause: Cause,
    created_at: String,
    status: Status,
}

impl Shown {
    /// Without `revision`, the one that runs and any that is proposed.
    pub fn new(workspace: &mut Workspace, name: &str, revision: Option<u32>) -> Result<Self> {
        let store = workspace.store()?;
        let stored = revision.map_or_else(|| store.flow(name), |revision| store.revision(name, revision))?;
        let proposed =
            stored.proposed.filter(|_| revision.is_none()).map(|it| store.revision(name, it)).transpose()?;
        let entry = |it: StoredFlow| Revision {
            revision: it.flow.revision,
            cause: it.cause,
            status: it.status(),
            created_at: it.created_at,
        };
        let revisions = store.revisions(name)?.into_iter().map(entry).collect();

        let offer = Offer::new(&stored, &workspace.vault.lock());
        let mut text = format!("{offer}\n{}", listing(&stored, &stored.flow));
        if let Some(proposed) = &proposed {
            let offer = Offer::new(proposed, &workspace.vault.lock());
            let _ = write!(
                text,
                "\n\nProposed in its place, with * where it differs:\n{offer}\n{}",
                listing(proposed, &stored.flow)
            );
        }
        let Offer { status, runnable, reasons, .. } = offer;
        let fingerprint = proposed.as_ref().unwrap_or(&stored).flow.fingerprint();
        let proposed = proposed.map(|proposed| proposed.flow);
        Ok(Self { text, flow: stored.flow, status, runnable, reasons, proposed, fingerprint, revisions })
    }
}

fn listing(StoredFlow { flow, cause, .. }: &StoredFlow, beside: &Flow) -> String {
    let mut text = String::new();
    for (i, step) in flow.steps.iter().enumerate() {
        let recorded = step.recorded.iter().filter(|recorded| recorded.effect == Some(Effect::Write));
        recorded.flat_map(commits).for_each(|commit| _ = writeln!(text, "step {i} commits {commit}"));
    }
    let of_sign_in =
        flow.sign_in.iter().flat_map(|it| &it.secrets).filter(|it| flow.secrets.get(it.0) != Some(it.1));
    for (name, origins) in flow.secrets.iter().chain(of_sign_in) {
        let _ = writeln!(text, "sends the secret {} to {}", quote(name, 60), origins.join(", "));
    }
    if let Some(SignIn { account, url, steps, .. }) = &flow.sign_in {
        let steps: Vec<String> = steps.iter().map(recipe::action).collect();
        let who =
            if account.is_empty() { String::new() } else { format!(" as {}", quote(account, usize::MAX)) };
        let _ =
            writeln!(text, "signs in{who} at {}, if need be: {}", quote(url, usize::MAX), steps.join("; "));
    }
    let _ = write!(text, "revision {} ({cause}), {}:", flow.revision, plural(flow.steps.len(), "step"));
    for (i, step) in flow.steps.iter().enumerate() {
        let mark = if beside.steps.contains(step) { ' ' } else { '*' };
        let _ = write!(text, "\n{i:>3}{mark} {}", describe(step));
    }
    if !flow.side.is_empty() {
        let sides: Vec<String> = flow.side.iter().map(|side| on_one_line(side)).collect();
        let _ = write!(text, "\nlets through {}: {}", plural(sides.len(), "side request"), sides.join("; "));
    }
    text
}

fn on_one_line(text: &str) -> String {
    quote(text, usize::MAX).trim_matches('"').to_owned()
}

/// Each write that the step may send, with the values that it must carry.
fn commits(Recorded { writes, commits, repeats, .. }: &Recorded) -> Vec<String> {
    let others = writes.iter().filter(|write| commits.iter().all(|commit| commit.request != **write));
    let others = others.map(|request| Commit { request: request.clone(), ..Commit::default() });
    let describe = |Commit { request, carries, optional, .. }: Commit| {
        let values: Vec<String> = carries.iter().map(|proof| quote(&proof.value, usize::MAX)).collect();
        let notes = [
            (!values.is_empty()).then(|| format!("carrying {}", values.join(", "))),
            optional.then(|| "at times".to_owned()),
            repeats.then(|| "as often as the page does".to_owned()),
        ];
        [on_one_line(&request)].into_iter().chain(notes.into_iter().flatten()).collect::<Vec<_>>().join(", ")
    };
    let known: Vec<String> = commits.iter().cloned().chain(others).map(describe).collect();
    if known.is_empty() { vec!["whatever the page sends".to_owned()] } else { known }
}

fn describe(step: &Step) -> String {
    let mut text = recipe::action(step);
    text.extend(step.output.iter().map(|name| format!(" as {}", quote(name, usize::MAX))));
    text += match step.recorded.as_ref().and_then(|recorded| recorded.effect) {
        Some(Effect::Write) => " [writes]",
        Some(Effect::SignIn) => " [signs in]",
        _ => "",
    };
    let when = step.when.iter().map(|when| match when {
        When::Arg(name) => format!("only with {}", quote(name, usize::MAX)),
        When::SignedOut => "only if signed out".to_owned(),
        When::SignedIn => "only if already signed in".to_owned(),
        When::Visible(target) => format!("only if {target} shows"),
        When::Hidden(target) => format!("only if {target} does not show"),
    });
    let expands = step.recorded.iter().filter_map(|it| it.expands);
    let state = expands.map(|opens| format!("only if it is {}", if opens { "closed" } else { "open" }));
    let when = when.chain(state).chain(step.optional.then(|| "only if it is there".to_owned()));
    // What else a step may act on is part of what is approved.
    let element = step.recorded.iter().filter_map(|it| Some((&it.element.role, it.element.name.as_deref()?)));
    let element = element
        .filter(|(_, name)| {
            step.target().is_none_or(|target| target.query().and_then(|it| it.words()) != Some(name))
        })
        .map(|(role, name)| {
            format!("which is {} {}", quote(role, usize::MAX).trim_matches('"'), quote(name, usize::MAX))
        });
    let unchecked =
        step.fallbacks.iter().filter(|_| step.recorded.as_ref().is_none_or(|it| it.element.name.is_none()));
    let checks = [("if", &step.pre), ("expect", &step.expect)].into_iter().flat_map(|(word, checks)| {
        checks.iter().map(move |assertion| format!("{word} {}", recipe::check(&assertion.check)))
    });
    let notes = when.chain(element).chain(unchecked.map(|target| format!("or else {target}"))).chain(checks);
    notes.fold(text, |text, note| format!("{text}\n       {note}"))
}
