//! A flow as a model is offered it.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::model::memory::flow::{Cause, Flow, SideEffects, Status};
use crate::model::script::arguments::{ArgType, Argument};
use crate::model::script::recipe;
use crate::model::script::step::walk;
use crate::model::text::address::{Component, components, looks_like_id, without_query};
use crate::model::text::template::REQUIRED;
use crate::model::text::{clip, plural, quote, short_url};
use crate::steps::Vault;
use crate::store::StoredFlow;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Offer")]
pub(crate) struct Offer {
    pub name: String,
    intent: String,
    origin: String,
    /// The address that it opens first.
    starts_at: String,
    side_effects: SideEffects,
    pub revision: u32,
    pub status: Status,
    pub runnable: bool,
    /// Why it cannot run now, each with what unblocks it.
    pub reasons: Vec<String>,
    /// A revision that waits for a person to put it in this one's place.
    #[serde(skip_serializing_if = "Option::is_none")]
    proposed: Option<u32>,
    args: BTreeMap<String, Argument>,
    /// Each step, in words.
    pub steps: Vec<String>,
    /// The call that runs it, once its placeholders are filled in.
    invocation: Value,
    /// Where it signs in, which is as good a place to begin a task.
    #[serde(skip)]
    signs_in_at: Option<String>,
}

impl Offer {
    pub fn new(stored: &StoredFlow, vault: &Vault) -> Self {
        let Flow { name, intent, origin, side_effects, args, secrets, steps, revision, .. } = &stored.flow;
        let missing = secrets.keys().filter(|secret| !vault.may_have(secret));
        let status = stored.status();
        let reasons: Vec<String> = hindrance(stored, status)
            .into_iter()
            .chain(missing.map(|secret| format!("it needs the secret \"{secret}\": pass --secrets FILE")))
            .collect();
        let blank = |arg: &Argument| REQUIRED.replace("string", &arg.kind.unwrap_or_default().to_string());
        let required: BTreeMap<_, _> =
            args.iter().filter(|(_, arg)| arg.required).map(|(name, arg)| (name, blank(arg))).collect();
        let opening = walk(steps).find(|step| !step.is_loop());
        Self {
            name: name.clone(),
            intent: intent.clone(),
            origin: origin.clone(),
            starts_at: opening.and_then(|step| step.text_param("url")).unwrap_or(origin).to_owned(),
            side_effects: *side_effects,
            revision: *revision,
            status,
            runnable: reasons.is_empty(),
            reasons,
            proposed: stored.proposed.filter(|proposed| proposed != revision),
            args: args.clone(),
            steps: steps.iter().map(recipe::action).collect(),
            invocation: json!({"tool": "run_flow", "params": {"name": name, "args": required}}),
            signs_in_at: stored.flow.sign_in.as_ref().map(|sign_in| sign_in.url.clone()),
        }
    }

    /// Whether a task that begins at `url` can be this flow's. One that begins at another record's page cannot.
    pub fn suits(&self, url: &str) -> bool {
        let (own, asked) = (components(&self.starts_at), components(url));
        let fits = |(own, asked): (&Component, &Component)| {
            own.key == asked.key && (own.value == asked.value || own.value.contains("${"))
        };
        let names_a_record =
            |parts: &[Component]| parts.iter().any(|it| it.key.is_some() || looks_like_id(&it.value));
        let shared = own.iter().zip(&asked).take_while(|pair| fits(*pair)).count();
        // From the page above it, or the one below, the flow will do, unless the difference names a record.
        let is_near = shared == own.len().min(asked.len())
            && !names_a_record(&own[shared..])
            && !names_a_record(&asked[shared..]);
        is_near || (self.signs_in_at.as_deref() == Some(url) && without_query(url) == url)
    }
}

/// Why a person has to act before this revision can run, and how.
pub(crate) fn hindrance(stored: &StoredFlow, status: Status) -> Option<String> {
    let approve = format!("wellworn flows approve {}", stored.flow.name);
    Some(match (status, stored.cause) {
        (Status::Ready, _) => return None,
        (Status::Pending, Cause::Imported) => {
            format!("it was imported, so a person must approve it: {approve}")
        }
        (Status::Pending, Cause::Repair) => {
            format!("it acts on another element, so a person must approve it: {approve}")
        }
        (Status::Pending, _)
            if stored.flow.side_effects == SideEffects::ReadOnly && !stored.flow.side.is_empty() =>
        {
            format!("it sends side requests that no person has allowed on this site yet: {approve}")
        }
        (Status::Pending, Cause::Revised) => {
            format!("it was revised, so a person must approve it: {approve}")
        }
        (Status::Pending, _) => format!("it writes, so a person must approve it: {approve}"),
        (Status::Quarantined, _) => format!(
            "it had {} in a row. Do the task afresh, or have a person end its quarantine: {approve}",
            plural(stored.failures as usize, "failure")
        ),
        (Status::Rejected, _) => {
            format!("a person has rejected it. To forget that: wellworn flows remove {}", stored.flow.name)
        }
    })
}

impl fmt::Display for Offer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}: {} on {}, {}",
            self.name,
            quote(&self.intent, 160),
            short_url(&self.starts_at),
            self.side_effects
        )?;
        let describe = |(name, arg): (&String, &Argument)| {
            // A list is shown as it is to be given.
            let shown = |value: &str| match arg.kind.is_some_and(ArgType::is_compound) {
                true => clip(value, 120),
                false => quote(value, 40),
            };
            let name = format!("{name}{}", if arg.required { "" } else { "?" });
            match (&arg.default, &arg.same_as, &arg.description) {
                (Some(default), ..) => format!("{name} default {}", shown(default)),
                (_, Some(other), _) => format!("{name} same as {other}"),
                _ if !arg.example.is_empty() => format!("{name} like {}", shown(&arg.example)),
                (.., Some(description)) => format!("{name} {}", quote(description, 80)),
                _ => name,
            }
        };
        if !self.args.is_empty() {
            write!(f, "\n  args: {}", self.args.iter().map(describe).collect::<Vec<_>>().join(", "))?;
        }
        if let Some(revision) = self.proposed {
            write!(f, "\n  revision {revision} awaits a person: wellworn flows approve {}", self.name)?;
        }
        self.reasons.iter().try_for_each(|reason| write!(f, "\n  not runnable: {reason}"))
    }
}
