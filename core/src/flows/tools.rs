//! `find_flows` and `run_flow`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Offer, search};
use crate::error::{Code, Error, Result};
use crate::model::config::Policy;
use crate::model::flow::Flow;
use crate::model::parse::unknown;
use crate::model::pattern::{after_host, origin_matches, origin_of, parse_origin};
use crate::model::recording::Kind;
use crate::model::report::Report;
use crate::model::step::{Args, Scalar};
use crate::model::text::quote;
use crate::steps::{Catalogue, Context, Run, Tool};

pub(crate) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<FindFlows>().add::<RunFlow>();
}

/// Find stored flows that do a task, best first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FindFlows {
    intent: String,
    /// Only flows for this site.
    origin: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Candidates {
    text: String,
    candidates: Vec<Offer>,
}

impl Tool for FindFlows {
    const NAME: &str = "find_flows";
    const KIND: Kind = Kind::Call;
    type Output = Candidates;

    fn run(self, cx: &mut Context) -> Result<Candidates> {
        let origin = self.origin.as_deref().map(parse_origin).transpose()?;
        let found = search::find(cx.workspace.store()?, &self.intent, origin.as_deref())?;
        let candidates: Vec<Offer> =
            found.iter().map(|flow| Offer::new(flow, &cx.workspace.vault.lock())).collect();
        let lines: Vec<String> = candidates.iter().map(Offer::to_string).collect();
        let text =
            if lines.is_empty() { "no flow does that. Use start_task.".to_owned() } else { lines.join("\n") };
        Ok(Candidates { text, candidates })
    }
}

/// Replay a stored flow with these arguments.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct RunFlow {
    name: String,
    #[serde(default)]
    args: BTreeMap<String, Scalar>,
    /// Run it on another site than it was recorded on, if the host allows that one.
    origin: Option<String>,
    /// Refuse to run any other revision.
    version: Option<u32>,
    /// A second call with the same key runs nothing, and gives the first one's report.
    idempotency_key: Option<String>,
}

impl Tool for RunFlow {
    const NAME: &str = "run_flow";
    const KIND: Kind = Kind::Call;
    type Output = Report;

    fn run(self, cx: &mut Context) -> Result<Report> {
        let stored = cx.workspace.store()?.flow(&self.name)?;
        let args = bind(&stored.flow, self.args)?;
        if let Some(version) = self.version.filter(|version| *version != stored.flow.revision) {
            let message =
                format!("{} has no revision {version}; it is at {}.", self.name, stored.flow.revision);
            return Err(Error::new(Code::NotFound, message));
        }
        if stored.is_pending() {
            let reasons = Offer::new(&stored, &cx.workspace.vault.lock()).reasons;
            return Err(Error::not_allowed(format!("{} is pending: {}", self.name, reasons.join("; "))));
        }
        let mut flow = stored.flow;
        if let Some(origin) = self.origin {
            move_to(&mut flow, &parse_origin(&origin)?, cx.workspace.policy())?;
        }
        let Flow { name, steps, secrets: secret_origins, .. } = flow;
        Run { name, steps, args, secret_origins, idempotency_key: self.idempotency_key, ..Run::default() }
            .execute(cx)
    }
}

fn bind(flow: &Flow, given: BTreeMap<String, Scalar>) -> Result<Args> {
    if let Some(name) = given.keys().find(|name| !flow.args.contains_key(*name)) {
        return Err(Error::bad_input(unknown("argument", name, flow.args.keys().map(String::as_str))));
    }
    let mut args: Args =
        flow.args.iter().filter_map(|(name, arg)| Some((name.clone(), arg.default.clone()?))).collect();
    args.extend(given.into_iter().map(|(name, value)| (name, value.0)));
    let missing = flow.args.iter().filter(|(name, arg)| arg.required && !args.contains_key(*name));
    let missing: Vec<String> =
        missing.map(|(name, arg)| format!("\"{name}\" (such as {})", quote(&arg.example, 40))).collect();
    if missing.is_empty() {
        Ok(args)
    } else {
        Err(Error::bad_input(format!("missing argument {}.", missing.join(", "))))
    }
}

fn move_to(flow: &mut Flow, origin: &str, policy: &Policy) -> Result<()> {
    if origin != flow.origin && !policy.flow_origins.iter().any(|allowed| origin_matches(allowed, origin)) {
        let Flow { name, origin: recorded, .. } = flow;
        return Err(Error::not_allowed(format!(
            "{name} was recorded on {recorded}. Only the host can let it run on {origin}."
        )));
    }
    for step in &mut flow.steps {
        let moved = step.text_param("url").filter(|url| origin_of(url).as_ref() == Some(&flow.origin));
        if let Some(path) = moved.map(|url| after_host(url).unwrap_or_default().to_owned()) {
            step.params["url"] = format!("{origin}/{path}").into();
        }
    }
    flow.secrets
        .values_mut()
        .flatten()
        .filter(|used| **used == flow.origin)
        .for_each(|used| origin.clone_into(used));
    Ok(())
}
