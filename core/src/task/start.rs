//! `start_task`: the cheapest way to do a task, in one answer.

use crate::model::parse::parse;
use crate::model::run::report::Report;
use crate::model::script::finish::Finish;
use crate::model::script::step::{Step, numbered_steps};
use crate::model::text::plain;
use crate::plans;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::begin;
use super::guide::{Guide, Task, call};
use crate::error::{Error, Result};
use crate::flows::{self, Intent, Offer};
use crate::macros::{self, MacroOffer};
use crate::model::config::Policy;
use crate::model::script::traits::{Action, Impact, Kind};
use crate::model::text::pattern::origin_of;
use crate::model::text::template::literal;
use crate::page::Digest;
use crate::sites::{self, Brief};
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
    /// If you know them: steps to take there, as for batch, in place of the scout.
    #[schemars(with = "Option<Vec<Step>>")]
    steps: Option<Value>,
    /// Calls finish_task with this if every step passes.
    #[schemars(with = "Option<Finish>")]
    finish: Option<Value>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Started")]
pub(crate) struct Started {
    pub text: String,
    pub route: Route,
    /// Those that may do the task, best first.
    pub flows: Vec<Offer>,
    macros: Vec<MacroOffer>,
    /// What earlier visits showed of the page.
    #[serde(skip_serializing_if = "Option::is_none")]
    site: Option<Brief>,
    /// The scout, if that is the route.
    #[serde(flatten)]
    #[schemars(with = "Option<Digest>")]
    page: Map<String, Value>,
    /// The report of the steps, if that is the route.
    #[serde(flatten)]
    #[schemars(with = "Option<Report>")]
    run: Map<String, Value>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Route")]
pub(crate) enum Route {
    /// A runnable flow surely does the task. The page opens only if some other tool is called.
    Flow,
    /// A macro does, and the page is open.
    Macro,
    Scout,
    /// The caller gave steps, and they were taken.
    Steps,
}

impl Tool for StartTask {
    const NAME: &str = "start_task";
    const KIND: Kind = Kind::Call;
    const ACTION: Action = Action::StartTask;
    const IMPACT: Impact = Impact::Harmless;
    type Output = Started;

    fn check(&self, policy: &Policy) -> Result<()> {
        match (&self.steps, &self.finish) {
            (None, Some(_)) => {
                return Err(Error::bad_input("finish needs steps to go before it. Give them, or drop it."));
            }
            (_, Some(finish)) => {
                parse::<Finish>(finish).and_then(|it| it.check()).map_err(|it| it.within("finish"))?
            }
            _ => {}
        }
        self.steps
            .iter()
            .try_for_each(|steps| numbered_steps(steps).map(drop))
            .map_err(|it| Error::bad_input(it.to_string()))?;
        literal(&self.url).map_or(Ok(()), |url| policy.check_url(&url).map(drop))
    }

    fn run(self, cx: &mut Context) -> Result<Started> {
        // A session may have signed in before its first task, or in one that it now gives up.
        if let Some(recording) = cx.workspace.recording() {
            let catalogue = cx.workspace.catalogue;
            flows::keep_sign_ins(cx.workspace.store()?, &recording, catalogue)?;
        }
        cx.workspace.store_open_recording();
        let earlier =
            (cx.workspace.recorder.take(), cx.workspace.state::<Guide>().task.replace(Task::default()));
        // A start that failed must not cost the task that was under way.
        let started = self
            .start(cx)
            .inspect_err(|_| (cx.workspace.recorder, cx.workspace.state::<Guide>().task) = earlier)?;
        let Some(steps) = self.steps else { return Ok(started) };
        let batch = cx.workspace.catalogue.tool_for(Action::Steps).map_or("", |tool| tool.name);
        let ran =
            call(cx.workspace, batch, json!({"steps": steps, "finish": self.finish}), cx.mode)?.into_json();
        let mut run = if let Value::Object(run) = ran { run } else { Map::new() };
        let told = run.shift_remove("text").as_ref().map(plain);
        let lines = Some(started.text.clone()).filter(|text| !text.is_empty()).into_iter().chain(told);
        Ok(Started { text: Vec::from_iter(lines).join("\n"), run, ..started })
    }
}

impl StartTask {
    fn start(&self, cx: &mut Context) -> Result<Started> {
        begin(cx.workspace, &self.intent)?;
        let (origin, intent) = (origin_of(&self.url).unwrap_or_default(), Intent::of(&self.intent));
        let mut flows = flows::find(cx.workspace, &self.intent, Some(&origin))?;
        flows.iter_mut().for_each(|(offer, closeness)| closeness.is_sure &= offer.suits(&self.url));
        let closeness = |offer: &MacroOffer| {
            let each = [&offer.name, &offer.description].map(|text| intent.closeness(&Intent::of(text)));
            each.into_iter().flatten().max_by(|a, b| a.score.total_cmp(&b.score))
        };
        let offers = macros::offers(cx.workspace, &origin)?.into_iter();
        let mut macros: Vec<_> = offers.filter_map(|offer| closeness(&offer).map(|it| (offer, it))).collect();
        macros.sort_by(|(_, a), (_, b)| b.score.total_cmp(&a.score));

        let route = match () {
            () if self.steps.is_some() => Route::Steps,
            () if flows.iter().any(|(offer, closeness)| offer.runnable && closeness.is_sure) => Route::Flow,
            () if macros.iter().any(|(offer, closeness)| offer.runnable && closeness.is_sure) => Route::Macro,
            () => Route::Scout,
        };
        flows.sort_by_key(|(offer, closeness)| !(offer.runnable && closeness.is_sure));
        let flows: Vec<Offer> = flows.into_iter().map(|(offer, _)| offer).take(MOST_OFFERED).collect();
        let macros: Vec<MacroOffer> = macros
            .into_iter()
            .map(|(offer, _)| offer)
            .filter(|_| route != Route::Flow)
            .take(MOST_OFFERED)
            .collect();
        let mut lines: Vec<String> = flows.iter().map(|offer| format!("flow {offer}")).collect();
        lines.extend(macros.iter().map(|offer| format!("macro {offer}")));
        let mut started = Started {
            text: String::new(),
            route,
            flows,
            macros,
            site: None,
            page: Map::new(),
            run: Map::new(),
        };
        match route {
            Route::Flow => {
                cx.workspace.state::<Guide>().task.get_or_insert_default().unopened = Some(self.url.clone());
                lines.push("Use run_flow, or scout if it does not fit.".to_owned());
            }
            Route::Macro => {
                cx.step("navigate", json!({"url": self.url, "tab": cx.tab}))?;
                lines.push("Use run_macro, or scout if it does not fit.".to_owned());
            }
            Route::Steps => {
                plans::tape_task(cx.workspace);
                cx.step("navigate", json!({"url": self.url, "tab": cx.tab}))?;
            }
            Route::Scout => {
                plans::tape_task(cx.workspace);
                cx.step("navigate", json!({"url": self.url, "tab": cx.tab}))?;
                let url = cx.workspace.tabs.current_url().unwrap_or_default();
                // Scouting makes the record fresh, so it is read first.
                started.site = sites::brief(cx.workspace, &url)?;
                lines.extend(started.site.iter().map(Brief::to_string));
                if let Value::Object(page) = cx.step("scout", json!({"maxTokens": self.max_tokens}))? {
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
