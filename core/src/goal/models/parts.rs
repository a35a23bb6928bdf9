//! A reply that comes as a list of parts, as Anthropic's always does and Mistral's does when it has reasoned.

use serde::Deserialize;

use crate::model::chat::ModelError;
use crate::model::text::quote;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Part {
    Text {
        text: String,
    },
    Refusal {
        refusal: String,
    },
    /// Such as reasoning.
    #[serde(other)]
    Other,
}

pub(super) fn text_of(parts: Vec<Part>) -> Result<String, ModelError> {
    let each = |part| match part {
        Part::Text { text } => Ok(text),
        Part::Refusal { refusal } => Err(refused(&refusal)),
        Part::Other => Ok(String::new()),
    };
    parts.into_iter().map(each).collect()
}

/// Asking again would cost tokens, and get the same answer.
pub(super) fn refused(why: &str) -> ModelError {
    let why = if why.is_empty() { String::new() } else { format!(": {}", quote(why, 300)) };
    format!("the model refused{why}. Reword the goal, or use another model.").into()
}
