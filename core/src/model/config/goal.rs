//! Which models `browse` uses, and how much it may spend.

use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::json;
use crate::error::{Error, Result};
use crate::model::chat::HostModel;
use crate::model::text::pattern::origin_of;

/// Which models `browse` uses, and how much one goal may spend.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields, expecting = "an object of settings")]
#[non_exhaustive]
#[schemars(rename = "GoalConfig")]
pub struct GoalConfig {
    /// An OpenAI-compatible endpoint. Default: `OPENAI_API_KEY`, `OPENAI_BASE_URL` and `OPENAI_MODEL`.
    pub chat: Endpoint,
    /// The host's own chat model, in place of that endpoint.
    #[serde(skip)]
    pub model: Option<HostModel>,
    /// TypeSafe's decision model, which is used if it has a key. Default: `TYPESAFE_API_KEY`,
    /// `TYPESAFE_BASE_URL` and `TYPESAFE_MODEL`.
    pub decisions: Endpoint,
    /// Take those defaults from the environment, and then from `.env` in the working folder. Default: true.
    pub environment: bool,
    /// The most steps that a model may take for one goal. Default: 60.
    pub max_steps: u32,
    /// The most tokens, in and out, that one goal may use. Default: 200,000.
    pub max_tokens: u32,
    /// The most tokens in one reply, with its reasoning. Default: 4,096.
    pub max_reply_tokens: u32,
    /// An endpoint of Anthropic's Messages API, which is used if it names a model and `chat` does not. Default:
    /// `ANTHROPIC_API_KEY`, `ANTHROPIC_BASE_URL` and `ANTHROPIC_MODEL`.
    pub anthropic: Endpoint,
}

impl Default for GoalConfig {
    fn default() -> Self {
        Self {
            chat: Endpoint::default(),
            model: None,
            decisions: Endpoint::default(),
            environment: true,
            max_steps: 60,
            max_tokens: 200_000,
            max_reply_tokens: 4096,
            anthropic: Endpoint::default(),
        }
    }
}

impl GoalConfig {
    pub(super) fn check(&self) -> Result<()> {
        let zeros = [
            ("max_steps", self.max_steps == 0),
            ("max_tokens", self.max_tokens == 0),
            ("max_reply_tokens", self.max_reply_tokens == 0),
            ("chat.timeout", self.chat.timeout == Some(Duration::ZERO)),
            ("anthropic.timeout", self.anthropic.timeout == Some(Duration::ZERO)),
            ("decisions.timeout", self.decisions.timeout == Some(Duration::ZERO)),
        ];
        match zeros.iter().find(|(_, is_zero)| *is_zero) {
            Some((name, _)) => Err(Error::bad_input(format!("goal.{name} must be above zero."))),
            None => Ok(()),
        }
    }
}

/// Where a model is served.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields, expecting = "an object of settings")]
#[non_exhaustive]
#[schemars(rename = "Endpoint")]
pub struct Endpoint {
    /// It is sent in a header, and shown nowhere.
    pub api_key: Option<String>,
    /// As its makers' own library takes it, such as `http://127.0.0.1:8080/v1` for a chat model.
    pub base_url: Option<String>,
    /// The model's name.
    pub model: Option<String>,
    /// How long one request may take. Default: 10 minutes for a chat model, and 10 seconds for a decision.
    #[serde(rename = "timeoutMs", deserialize_with = "json::milliseconds")]
    #[schemars(with = "Option<u64>")]
    pub timeout: Option<Duration>,
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The address may carry a password or a token.
        f.debug_struct("Endpoint")
            .field("base_url", &self.base_url.as_deref().and_then(origin_of))
            .field("model", &self.model)
            .field("timeout", &self.timeout)
            .finish_non_exhaustive()
    }
}
