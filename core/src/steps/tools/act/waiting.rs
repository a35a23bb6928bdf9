//! The `wait_for_` tools. They count as actions, so that flows keep them.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::model::config::Policy;
use crate::model::requests::RequestLine;
use crate::model::script::target::Target;
use crate::model::script::traits::{Action, Awaited, Impact, Kind, Param, Parameters};
use crate::model::text::pattern::UrlGlob;
use crate::model::text::quote;
use crate::model::values::OneOrMany;
use crate::page::Presence;
use crate::steps::tools::acted::Acted;
use crate::steps::{Catalogue, Context, Tool};

pub(in crate::steps::tools) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<WaitForSelector>().add::<WaitForResponse>().add::<WaitForNetworkIdle>();
    catalogue.add::<WaitForFunction>().add::<WaitForHuman>();
}

/// Wait for an element to show or to go. Other tools wait for their own targets.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WaitForSelector {
    target: Target,
    #[serde(default)]
    state: Presence,
}

impl Tool for WaitForSelector {
    const NAME: &str = "wait_for_selector";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Wait(Awaited::Page);
    const PARAMS: Parameters = &[("target", Param::Target), ("state", Param::Word)];
    const IMPACT: Impact = Impact::Harmless;
    type Output = Acted;

    fn run(self, cx: &mut Context) -> Result<Acted> {
        cx.act(|page| {
            page.note_element(&self.target);
            page.await_element(&self.target, self.state)
        })
    }
}

/// Wait for a response. One that has come since the last action began counts.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WaitForResponse {
    /// A pattern such as `/api/jobs/*` or `**/report.json`.
    url: String,
    method: Option<String>,
    /// Default: any.
    status: Option<OneOrMany<u16>>,
}

#[derive(Serialize, JsonSchema)]
struct Answered {
    text: String,
    #[serde(flatten)]
    request: RequestLine,
}

impl Tool for WaitForResponse {
    const NAME: &str = "wait_for_response";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Wait(Awaited::Page);
    const PARAMS: Parameters = &[("url", Param::Url), ("method", Param::Word)];
    const IMPACT: Impact = Impact::Harmless;
    type Output = Answered;

    fn check(&self, _: &Policy) -> Result<()> {
        UrlGlob::new(&self.url).map(drop)
    }

    fn run(self, cx: &mut Context) -> Result<Answered> {
        let (glob, statuses) = (UrlGlob::new(&self.url)?, self.status.as_ref().map(OneOrMany::as_slice));
        let suits = |line: &RequestLine| {
            self.method.as_ref().is_none_or(|method| method.eq_ignore_ascii_case(&line.method))
                && statuses.is_none_or(|statuses| line.status.is_some_and(|it| statuses.contains(&it)))
                && glob.matches(&line.url)
        };
        let mut described: Vec<String> = self.method.iter().map(|method| method.to_uppercase()).collect();
        described.push(quote(&self.url, 120));
        described.extend(statuses.map(|statuses| format!("with a status in {statuses:?}")));
        let request = cx.page()?.await_response(&described.join(" "), suits)?;
        Ok(Answered { text: request.to_string(), request })
    }
}

/// Wait until no request has been open for a while.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct WaitForNetworkIdle {
    /// Default: 500.
    idle_ms: Option<u32>,
}

impl Tool for WaitForNetworkIdle {
    const NAME: &str = "wait_for_network_idle";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Wait(Awaited::Page);
    const IMPACT: Impact = Impact::Harmless;
    type Output = Acted;

    fn run(self, cx: &mut Context) -> Result<Acted> {
        let quiet = Duration::from_millis(self.idle_ms.unwrap_or(500).into());
        if quiet >= cx.deadline.remaining() {
            return Err(Error::bad_input(
                "idleMs is longer than the step may take. Lower it, or raise timeoutMs.",
            ));
        }
        cx.act(|page| page.await_network_idle(quiet))
    }
}

/// Wait until JavaScript gives a truthy value. The code is as for run_js, and runs many times.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WaitForFunction {
    code: String,
    /// Passed to the code, if it is a function.
    #[serde(default)]
    args: Value,
}

#[derive(Serialize, JsonSchema)]
struct Held {
    #[serde(flatten)]
    acted: Acted,
    value: Value,
}

impl Tool for WaitForFunction {
    const NAME: &str = "wait_for_function";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Wait(Awaited::Code);
    const PARAMS: Parameters = &[("code", Param::Code)];
    type Output = Held;

    fn check(&self, policy: &Policy) -> Result<()> {
        policy.check_run_js()
    }

    fn run(self, cx: &mut Context) -> Result<Held> {
        cx.page()?;
        cx.wrote = true;
        let value = cx.page()?.await_function(&self.code, &self.args)?;
        Ok(Held { acted: cx.act(|_| Ok(()))?, value })
    }
}

/// Wait while a person does something in the browser, until the host says go or the marker shows.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WaitForHuman {
    /// What the person should do.
    reason: Option<String>,
    /// An element that shows once they have.
    marker: Option<Target>,
}

impl Tool for WaitForHuman {
    const NAME: &str = "wait_for_human";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Wait(Awaited::Person);
    const PARAMS: Parameters = &[("marker", Param::Marker)];
    const IMPACT: Impact = Impact::Harmless;
    const TIME: Duration = Duration::from_secs(300);
    type Output = Acted;

    fn run(self, cx: &mut Context) -> Result<Acted> {
        let reason = self.reason.map(|reason| cx.redact(&reason));
        let is_recorded = cx.workspace.policy().record_person && cx.workspace.recorder_in(cx.mode).is_some();
        let by_marker = match is_recorded {
            true => cx.await_recorded_person(reason, self.marker.as_ref())?,
            false => cx.page()?.await_human(reason, self.marker.as_ref())?,
        };
        let ending = if by_marker { "the marker is showing" } else { "the host said to go on" };
        Ok(cx.act(|_| Ok(()))?.saying(ending.to_owned()))
    }
}
