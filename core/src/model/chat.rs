//! The one trait that a chat model sits behind, and what crosses it.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Why a model gave no reply. Its message is shown, so it must hold no key.
pub type ModelError = Box<dyn std::error::Error + Send + Sync>;

/// A chat model for `browse`. A closure of the same shape is one.
pub trait Model: Send + Sync {
    /// Answers one request. An error ends the goal, so retry here. It must not call the session.
    fn reply(&self, request: &ModelRequest) -> Result<ModelReply, ModelError>;
}

impl<F: Fn(&ModelRequest) -> Result<ModelReply, ModelError> + Send + Sync> Model for F {
    fn reply(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        self(request)
    }
}

/// One question. It stands alone: the model needs no memory of the last.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ModelRequest {
    /// The system message, which is the same throughout a goal.
    pub system: String,
    /// The user message.
    pub prompt: String,
    /// Screenshots that the model asked for, as `data:` URLs.
    pub images: Vec<String>,
    /// The most tokens that the reply may have.
    pub max_tokens: u32,
}

/// What a model said. Make one from its text with `into()`.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct ModelReply {
    /// One JSON object, as the system message asks.
    pub text: String,
    /// Default: an estimate.
    pub input_tokens: Option<u64>,
    /// Default: an estimate.
    pub output_tokens: Option<u64>,
    /// It ended before the model had finished. Nothing in it is acted on.
    #[serde(default)]
    pub cut_off: bool,
}

impl ModelReply {
    /// Its text after any reasoning. Many chat templates write the opening tag themselves, so only the closing one comes.
    pub(crate) fn words(&self) -> &str {
        let text = self.text.trim_start();
        // An answer may quote the tag.
        let is_whole = || serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
        match text.split_once("</think>") {
            Some((_, after)) if !is_whole() => after,
            None if text.starts_with("<think>") => "",
            _ => text,
        }
    }
}

impl From<String> for ModelReply {
    fn from(text: String) -> Self {
        Self { text, input_tokens: None, output_tokens: None, cut_off: false }
    }
}

/// The host's own [`Model`], in a form that settings can hold.
#[derive(Clone)]
pub struct HostModel(pub(crate) Arc<dyn Model>);

impl HostModel {
    /// It is used in place of any chat endpoint.
    pub fn new(model: impl Model + 'static) -> Self {
        Self(Arc::new(model))
    }
}

impl fmt::Debug for HostModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("HostModel")
    }
}
