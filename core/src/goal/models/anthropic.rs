//! A chat model behind Anthropic's Messages format.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::http::{Maker, Service};
use super::parts::{Part, refused, text_of};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::chat::{Model, ModelError, ModelReply, ModelRequest};
use crate::model::config::Endpoint;

static ANTHROPIC: Maker = Maker {
    prefix: "ANTHROPIC",
    base_url: "https://api.anthropic.com",
    path: "/v1/messages",
    timeout: Duration::from_secs(600),
    retried_statuses: &[408, 409, 429],
    retry_budget: Duration::MAX,
    key_header: ("x-api-key", ""),
    headers: &[("anthropic-version", "2023-06-01")],
};

pub(super) struct Anthropic {
    service: Service,
    model: String,
}

#[derive(Deserialize)]
struct Message {
    content: Vec<Part>,
    stop_reason: Option<String>,
    #[serde(default)]
    usage: Usage,
}

#[derive(Default, Deserialize)]
struct Usage {
    /// Less those that were written to the cache or read from it.
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

impl Anthropic {
    pub fn new(endpoint: Endpoint, deadline: Deadline) -> Result<Self> {
        let is_reachable = endpoint.api_key.is_some() || endpoint.base_url.is_some();
        let model = endpoint.model.clone().filter(|_| is_reachable).ok_or_else(|| {
            let advice = "Set ANTHROPIC_MODEL and ANTHROPIC_API_KEY, in the environment or in .env";
            Error::new(Code::NoModel, format!("no model is set. {advice}."))
        })?;
        Ok(Self { service: Service::new(&ANTHROPIC, &endpoint, deadline)?, model })
    }
}

fn picture(url: &str) -> Option<Value> {
    let (kind, data) = url.strip_prefix("data:")?.split_once(";base64,")?;
    Some(json!({"type": "image", "source": {"type": "base64", "media_type": kind, "data": data}}))
}

impl Model for Anthropic {
    fn reply(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        let ModelRequest { system, prompt, images, max_tokens } = request;
        let content =
            images.iter().filter_map(|url| picture(url)).chain([json!({"type": "text", "text": prompt})]);
        let messages = json!([{"role": "user", "content": Value::from_iter(content)}]);
        let body =
            json!({"model": self.model, "max_tokens": max_tokens, "system": system, "messages": messages});
        let Message { content, stop_reason, usage } = self.service.post(&body).map_err(|it| it.message)?;
        let text = text_of(content)?;
        if stop_reason.as_deref() == Some("refusal") {
            return Err(refused(&text));
        }
        let input = [usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens];
        Ok(ModelReply {
            text,
            input_tokens: input.into_iter().flatten().reduce(u64::saturating_add).filter(|count| *count > 0),
            output_tokens: usage.output_tokens.filter(|count| *count > 0),
            cut_off: matches!(stop_reason.as_deref(), Some("max_tokens" | "model_context_window_exceeded")),
        })
    }
}
