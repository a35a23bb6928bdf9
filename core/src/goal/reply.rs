//! Reads what a chat model wrote.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::model::chat::ModelReply;
use crate::model::parse::parse;
use crate::model::script::step::Params;
use crate::model::values::Scalar;

/// Whatever else a model adds is ignored, and a `null` stands for what it left out.
#[derive(Deserialize)]
pub(super) struct Reply {
    pub plan: Option<Vec<String>>,
    pub intent: Option<String>,
    pub note: Option<String>,
    steps: Option<Vec<Action>>,
    flow: Option<String>,
    args: Option<Map<String, Value>>,
    #[serde(default)]
    answer: Value,
    ok: Option<bool>,
}

/// A step with none of the fields that could make a batch go on after a failure.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Action {
    pub tool: String,
    #[serde(default)]
    pub params: Params,
}

/// The text for a field that the decision model picked.
#[derive(Deserialize)]
pub(super) struct Writing {
    pub text: Scalar,
}

pub(super) enum Move {
    Act(Vec<Action>),
    Flow { name: String, args: Map<String, Value> },
    Answer { answer: Value, ok: bool },
    Plan,
}

impl Reply {
    pub fn has_plan(&self) -> bool {
        self.plan.iter().flatten().any(|line| !line.trim().is_empty())
    }

    /// An answer that comes with an action was written before its outcome was seen, and does not count.
    pub fn into_move(self) -> Result<Move, String> {
        let has_plan = self.has_plan();
        let (steps, flow) = (self.steps.filter(|it| !it.is_empty()), self.flow.filter(|it| !it.is_empty()));
        match (steps, flow, self.ok) {
            (Some(_), Some(_), _) => Err(r#"it has both "steps" and "flow". Give one."#.to_owned()),
            (Some(steps), None, _) => Ok(Move::Act(steps)),
            (None, Some(name), _) => Ok(Move::Flow { name, args: self.args.unwrap_or_default() }),
            (None, None, Some(ok)) => Ok(Move::Answer { answer: self.answer, ok }),
            _ if !self.answer.is_null() => Err(r#"an answer needs "ok": true or false."#.to_owned()),
            _ if has_plan => Ok(Move::Plan),
            _ => Err(r#"it has no "steps", "flow" or "answer"."#.to_owned()),
        }
    }
}

/// The error is for the model to read. Reasoning, a code fence or a sentence may stand around the object.
pub(super) fn read<T: DeserializeOwned>(reply: &ModelReply) -> Result<T, String> {
    if reply.cut_off {
        return Err("it was cut off. Write less.".to_owned());
    }
    let text = reply.words();
    // From the first brace to the last, so that a whole step inside a broken reply is never taken for the reply.
    let object = text.find('{').zip(text.rfind('}')).and_then(|(start, end)| text.get(start..=end));
    let json = serde_json::from_str(object.unwrap_or(text))
        .map_err(|error| format!("it is not one JSON object ({error})."))?;
    match json {
        Value::Object(_) => parse(&json).map_err(|error| error.to_string()),
        _ => Err("it is not one JSON object.".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn move_in(text: &str) -> Result<Move, String> {
        read::<Reply>(&text.to_owned().into())?.into_move()
    }

    #[test]
    fn the_object_is_found_inside_what_models_put_around_it() {
        for text in [
            "```json\n{\"answer\": \"a } b\", \"ok\": true}\n```",
            "<think>{\"steps\": [{\"tool\": \"click\"}]}</think> Here: {\"answer\": \"a } b\", \"ok\": true}",
            "I could send {\"steps\": []}.\n</think>\n{\"answer\": \"a } b\", \"ok\": true}",
            "{\"note\": \"</think>\", \"answer\": \"a } b\", \"ok\": true}",
            "{\"steps\": [], \"flow\": null, \"answer\": \"a } b\", \"ok\": true, \"mood\": 1}",
        ] {
            assert!(
                matches!(move_in(text), Ok(Move::Answer { answer, ok: true }) if answer == "a } b"),
                "{text}"
            );
        }
    }

    #[test]
    fn no_part_of_a_broken_reply_is_a_move() {
        for text in [
            r#"{"steps": [{"tool": "click", "params": {"target": "e1"}}, {"tool": "cl"#,
            r#"{"steps": [{"tool": "click"}]} {"steps": [{"tool": "click"}]}"#,
            r#"<think>{"steps": [{"tool": "click"}]}"#,
            r#"{"steps": [{"tool": "click"}], "flow": "order"}"#,
            r#"{"answer": "done"}"#,
            "} {",
            "[]",
            "",
        ] {
            assert!(move_in(text).is_err(), "{text}");
        }
    }

    #[test]
    fn an_answer_beside_steps_waits_for_their_outcome() {
        let text = r#"{"steps": [{"tool": "reload"}], "answer": "done", "ok": true}"#;
        assert!(matches!(move_in(text), Ok(Move::Act(_))));
    }
}
