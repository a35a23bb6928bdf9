//! `start_task`: the cheapest way to do a task, in one answer.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::begin;
use super::guide::{Guide, Task};
use crate::error::Result;
use crate::flows::{self, Offer};
use crate::model::config::Policy;
use crate::model::pattern::origin_of;
use crate::model::recording::Kind;
use crate::model::template::literal;
use crate::page::Digest;
use crate::steps::{Context, Tool};

const MOST_OFFERED: usize = 3;

/// Start here. Gives a stored flow or macro that does the task, or else opens the URL and scouts it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct StartTask {
    /// What the task is, in a few general words: "add a user".
    intent: String,
    url: String,
    /// For the scout. Default: 800.
    max_tokens: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Started {
    text: String,
    route: Route,
    /// Those that may do the task, best first.
    flows: Vec<Offer>,
    /// The scout, if that is the route.
    #[serde(flatten)]
    #[schemars(with = "Option<Digest>")]
    page: Map<String, Value>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Route {
    /// A runnable flow surely does the task. The page opens only if some other tool is called.
    Flow,
    Scout,
}

impl Tool for StartTask {
    const NAME: &str = "start_task";
    const KIND: Kind = Kind::Call;
    type Output = Started;

    fn check(&self, policy: &Policy) -> Result<()> {
        literal(&self.url).map_or(Ok(()), |url| policy.check_url(&url).map(drop))
    }

    fn run(self, cx: &mut Context) -> Result<Started> {
        cx.workspace.shelve_recording();
        let earlier =
            (cx.workspace.recorder.take(), cx.workspace.state::<Guide>().task.replace(Task::default()));
        // A start that failed must not cost the task that was under way.
        self.start(cx).inspect_err(|_| (cx.workspace.recorder, cx.workspace.state::<Guide>().task) = earlier)
    }
}

impl StartTask {
    fn start(self, cx: &mut Context) -> Result<Started> {
        begin(cx.workspace, &self.intent)?;
        let origin = origin_of(&self.url).unwrap_or_default();
        let mut flows = flows::find(cx.workspace, &self.intent, Some(&origin))?;
        let route = match () {
            () if flows.iter().any(|(offer, closeness)| offer.runnable && closeness.is_sure) => Route::Flow,
            () => Route::Scout,
        };
        flows.sort_by_key(|(offer, closeness)| !(offer.runnable && closeness.is_sure));
        let flows: Vec<Offer> = flows.into_iter().map(|(offer, _)| offer).take(MOST_OFFERED).collect();
        let mut lines: Vec<String> = flows.iter().map(|offer| format!("flow {offer}")).collect();
        let mut started = Started { text: String::new(), route, flows, page: Map::new() };
        match route {
            Route::Flow => {
                cx.workspace.state::<Guide>().task.get_or_insert_default().unopened = Some(self.url);
                lines.push("Use run_flow, or scout if it does not fit.".to_owned());
            }
            Route::Scout => {
                cx.workspace.step("navigate", json!({"url": self.url, "tab": cx.tab}), cx.deadline)?;
                if let Value::Object(page) =
                    cx.workspace.step("scout", json!({"maxTokens": self.max_tokens}), cx.deadline)?
                {
                    started.page = page;
                }
                lines.extend(
                    started.page.shift_remove("text").and_then(|text| text.as_str().map(str::to_owned)),
                );
            }
        }
        Ok(Started { text: lines.join("\n"), ..started })
    }
}
