//! What a chat model is told. Each prompt stands alone, so its size does not grow with the pages seen.

use super::browsed::StopReason;
use super::schema::AnswerSchema;
use super::turns::GoalLoop;
use crate::model::text::{json_line, quote};
use crate::model::to_json;

pub(super) const INSTRUCTIONS: &str = include_str!("instructions.md");

pub(super) struct Goal {
    pub words: String,
    pub url: String,
    pub schema: Option<AnswerSchema>,
}

/// What a turn wants of the chat model.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ask<'a> {
    /// Steps, a flow or the answer.
    Move,
    /// The page is not open yet, since a flow may make that needless.
    Flow,
    /// The decision model will pick the steps.
    Plan,
    /// The text for this field.
    Text(&'a str),
    /// A flow has written, and nothing may be done on top of it.
    Answer,
    LastWords(StopReason),
}

impl GoalLoop<'_> {
    pub fn prompt(&self, ask: Ask) -> String {
        let Goal { words, url, schema } = &self.goal;
        let mut lines = vec![format!("Goal: {words}"), format!("Start: {url}")];
        let secrets = self.workspace.vault.lock().slots();
        lines.extend((!secrets.is_empty()).then(|| format!("Secrets: {}", secrets.join(", "))));
        lines.extend(
            schema.iter().map(|it| format!("\"answer\" must be JSON that fits this schema: {}", it.json)),
        );
        if !self.browsed.plan.is_empty() {
            lines.push(format!("Your plan: {}", json_line(&to_json(&self.browsed.plan))));
        }
        lines.push(self.untrusted());
        lines.push(self.question(ask));
        self.redact(&lines.join("\n"))
    }

    /// All that a page may have had a hand in, inside a fence whose name no page can know.
    pub fn untrusted(&self) -> String {
        let notes = self.browsed.observations.iter().flat_map(|seen| &seen.notes);
        let flows = self.offers.iter().map(|offer| offer.to_string());
        let sections = [
            ("Stored flows", flows.collect::<Vec<_>>().join("\n")),
            ("Your notes", notes.map(|note| quote(note, usize::MAX)).collect::<Vec<_>>().join("\n")),
            ("Done so far", self.history.join("\n")),
            ("Last result", self.last_result.clone()),
            ("Your last reply was not acted on", self.complaint.clone().unwrap_or_default()),
            ("Page", self.view.as_ref().map(|view| view.text.clone()).unwrap_or_default()),
        ];
        let filled = sections.iter().filter(|(_, text)| !text.is_empty());
        let body: Vec<String> = filled.map(|(title, text)| format!("## {title}\n{text}")).collect();
        let fence = format!("untrusted-{}", &uuid::Uuid::new_v4().simple().to_string()[..12]);
        format!("<{fence}>\n{}\n</{fence}>", body.join("\n"))
    }

    fn question(&self, ask: Ask) -> String {
        let question = match ask {
            Ask::Move => format!("Give your next move. Steps left: {}.", self.steps_left),
            Ask::Flow => {
                "Pick a stored flow. If none does what the goal asks, give only a \"plan\".".to_owned()
            }
            Ask::Plan => {
                "Give a \"plan\" and no \"steps\", which another model picks. Or use a flow, or answer."
                    .to_owned()
            }
            Ask::Text(field) => {
                return format!("Reply with only {{\"text\": \"…\"}}: what to type or choose in {field}.");
            }
            Ask::Answer => return "The flow has run. Take no more steps: answer now.".to_owned(),
            Ask::LastWords(reason) => {
                return format!(
                    "You must stop, because {reason}. Take no more steps: answer now with what was found and \
                     what is left undone, and \"ok\": false."
                );
            }
        };
        let replan = self.guards.replan.map(|why| format!("{why} Your reply must have a new \"plan\"."));
        let scrolling = (!self.guards.allows_scrolling()).then(|| "Scrolling is withdrawn.".to_owned());
        replan.into_iter().chain(scrolling).chain([question]).collect::<Vec<_>>().join("\n")
    }
}
