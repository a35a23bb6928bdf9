//! What a model is told of one call.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Code, Error};
use crate::model::run::report::model_text;

/// In pixels. One picture over it would have Anthropic refuse every later request. Only a program can take such a one.
const LONGEST_SIDE: u64 = 8000;

/// What a model is told of one call, in no provider's format.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Reply {
    /// The result in its compact form, or an error that starts with its code.
    pub text: String,
    /// The screenshots that the call took, in order.
    pub images: Vec<Image>,
    /// The call failed, or a step of its run did.
    pub is_error: bool,
    /// Why the call failed, or its run halted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
}

/// A screenshot.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ReplyImage")]
#[non_exhaustive]
pub struct Image {
    /// `image/png` or `image/jpeg`.
    pub mime_type: String,
    /// In base64.
    pub data: String,
}

impl Image {
    pub(super) fn url(&self) -> String {
        format!("data:{};base64,{}", self.mime_type, self.data)
    }
}

impl From<&Value> for Reply {
    /// From any tool's result.
    fn from(result: &Value) -> Self {
        let steps = result["data"].as_array().into_iter().flatten();
        let shots = [result].into_iter().chain(steps.map(|datum| &datum["result"]));
        let is_too_long =
            |it: &&Value| ["width", "height"].iter().any(|side| it[side].as_u64() > Some(LONGEST_SIDE));
        let (too_long, shots): (Vec<_>, Vec<_>) =
            shots.filter(|it| it["mimeType"].is_string()).partition(is_too_long);
        let mut text = model_text(result);
        text.extend(too_long.first().map(|_| "\n[a screenshot is left out, as too large for a model]"));
        Self {
            // Anthropic refuses an empty block of text.
            text: if text.trim().is_empty() { "(no text)".to_owned() } else { text },
            images: shots.into_iter().filter_map(|it| Image::deserialize(it).ok()).collect(),
            is_error: matches!(result["outcome"].as_str(), Some("halted" | "completed_with_errors")),
            code: Code::deserialize(&result["failure"]["code"]).ok(),
        }
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        let code = error.code();
        Self { text: format!("{code}: {error}"), images: Vec::new(), is_error: true, code: Some(code) }
    }
}
