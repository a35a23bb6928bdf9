//! Looks at the page between turns.

use serde::Deserialize;
use serde_json::json;

use super::browsed::Observation;
use super::turns::GoalLoop;
use crate::error::{Code, Result};
use crate::model::parse::parse;
use crate::model::run::report::model_text;
use crate::model::text::quote;
use crate::steps::Output;

const SCOUT_TOKENS: usize = 1200;
const TEXT_TOKENS: usize = 800;

/// The page as a model is shown it, with all its frames.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct View {
    pub text: String,
    url: String,
    title: String,
    pub fields: Vec<Control>,
    pub buttons: Vec<Control>,
    pub links: Vec<Control>,
}

#[derive(Deserialize)]
pub(super) struct Control {
    #[serde(rename = "ref")]
    pub handle: String,
    pub role: String,
}

impl View {
    /// What the line that starts with this ref says of it.
    pub fn line_of(&self, handle: &str) -> Option<&str> {
        self.text.lines().find_map(|line| line.strip_prefix(handle)?.strip_prefix(' '))
    }
}

impl GoalLoop<'_> {
    /// Says whether the page is one that has not been seen before.
    pub fn observe(&mut self) -> Result<bool> {
        let params = json!({"maxTokens": SCOUT_TOKENS});
        let scouted = match self.view {
            // The guide opens the task's URL, if a flow had put that off.
            None => self.call("scout", params).map(Output::into_json),
            // The loop's own looks are not the model's to pay for, as when a dialog makes them fail.
            Some(_) => self.workspace.step("scout", params, self.deadline, self.mode.without_memory()),
        };
        let view = match scouted.and_then(|digest| parse::<View>(&digest)) {
            Ok(view) => View { text: format!("{}{}", view.text, self.page_text()), ..view },
            Err(error) if matches!(error.code(), Code::Cancelled | Code::NoBrowser) => return Err(error),
            Err(error) => View { text: error.to_string(), ..View::default() },
        };
        let is_new = self.guards.is_new(&view.text);
        let last = self.browsed.observations.last();
        if !view.url.is_empty()
            && last.is_none_or(|last| (&last.url, &last.title) != (&view.url, &view.title))
        {
            let (url, title) = (view.url.clone(), view.title.clone());
            self.browsed.observations.push(Observation { url, title, notes: Vec::new() });
        }
        self.view = Some(view);
        Ok(is_new)
    }

    /// It is kept from the recorder, or every turn would leave a read in the flow.
    fn page_text(&mut self) -> String {
        let read = self.workspace.step(
            "get_text",
            json!({"maxTokens": TEXT_TOKENS}),
            self.deadline,
            self.mode.unrecorded(),
        );
        read.map(|text| format!("\nall text: {}", quote(&model_text(&text), usize::MAX))).unwrap_or_default()
    }
}
