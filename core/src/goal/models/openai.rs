//! A chat model behind OpenAI's Chat Completions format.

use std::time::Duration;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::http::{BEARER, Maker, Refusal, Service};
use super::parts::{Part, refused, text_of};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::chat::{Model, ModelError, ModelReply, ModelRequest};
use crate::model::config::Endpoint;

static OPENAI: Maker = Maker {
    prefix: "OPENAI",
    base_url: "https://api.openai.com/v1",
    path: "/chat/completions",
    timeout: Duration::from_secs(600),
    retried_statuses: &[408, 409, 429],
    retry_budget: Duration::MAX,
    key_header: BEARER,
    headers: &[],
};

pub(super) struct OpenAi {
    service: Service,
    model: String,
    dialect: Mutex<Dialect>,
}

/// What a compatible server has turned out not to take.
#[derive(Clone, Copy, Default, PartialEq)]
struct Dialect {
    no_json_mode: bool,
    cap: Cap,
    no_images: bool,
}

/// Which parameter limits the reply.
#[derive(Clone, Copy, Default, PartialEq)]
enum Cap {
    /// Ollama takes the newer one without a word, and heeds only the older.
    #[default]
    Both,
    /// `max_completion_tokens`
    Newer,
    /// `max_tokens`
    Older,
}

#[derive(Deserialize)]
struct Completion {
    /// Only one is asked for.
    choices: [Choice; 1],
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Choice {
    message: Message,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    content: Option<Content>,
    refusal: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Parts(Vec<Part>),
}

#[derive(Default, Deserialize)]
struct Usage {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
}

impl OpenAi {
    /// A local server needs no key.
    pub fn new(endpoint: Endpoint, deadline: Deadline) -> Result<Self> {
        let lacks = |what| {
            Error::new(Code::NoModel, format!("no model is set. Set {what}, in the environment or in .env."))
        };
        if endpoint.api_key.is_none() && endpoint.base_url.is_none() {
            return Err(lacks(
                "OPENAI_MODEL, and OPENAI_API_KEY or OPENAI_BASE_URL (or ANTHROPIC_MODEL and ANTHROPIC_API_KEY)",
            ));
        }
        let service = Service::new(&OPENAI, &endpoint, deadline)?;
        let cap = if service.host() == Some("api.openai.com") { Cap::Newer } else { Cap::Both };
        let model = endpoint.model.ok_or_else(|| lacks("OPENAI_MODEL"))?;
        Ok(Self { service, model, dialect: Mutex::new(Dialect { cap, ..Dialect::default() }) })
    }

    fn body(&self, request: &ModelRequest, dialect: Dialect) -> Value {
        let ModelRequest { system, prompt, images, max_tokens } = request;
        let pictures = images.iter().map(|url| json!({"type": "image_url", "image_url": {"url": url}}));
        let content = match (images.is_empty(), dialect.no_images) {
            (true, _) => json!(prompt),
            (false, true) => json!(format!("{prompt}\nYou cannot be shown pictures.")),
            (false, false) => [json!({"type": "text", "text": prompt})].into_iter().chain(pictures).collect(),
        };
        let messages = json!([{"role": "system", "content": system}, {"role": "user", "content": content}]);
        let mut body = json!({"model": self.model, "messages": messages});
        if dialect.cap != Cap::Older {
            body["max_completion_tokens"] = json!(max_tokens);
        }
        if dialect.cap != Cap::Newer {
            body["max_tokens"] = json!(max_tokens);
        }
        if !dialect.no_json_mode {
            body["response_format"] = json!({"type": "json_object"});
        }
        body
    }
}

impl Dialect {
    /// The same, less what the server seems to have refused.
    fn after(self, refusal: &Refusal, had_images: bool) -> Self {
        let names = |word| matches!(refusal.status, Some(400 | 422)) && refusal.message.contains(word);
        Self {
            no_json_mode: self.no_json_mode || names("response_format") || names("json_object"),
            cap: match self.cap {
                Cap::Both if names("max_tokens") => Cap::Newer,
                _ if names("max_completion_tokens") => Cap::Older,
                cap => cap,
            },
            // Servers word this one in too many ways, and llama.cpp gives it a 500.
            no_images: self.no_images
                || (had_images && matches!(refusal.status, Some(400 | 413 | 422 | 500))),
        }
    }
}

impl Model for OpenAi {
    fn reply(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        let mut dialect = self.dialect.lock();
        let Completion { choices: [choice], usage } = loop {
            let refusal = match self.service.post(&self.body(request, *dialect)) {
                Ok(completion) => break completion,
                Err(refusal) => refusal,
            };
            let plainer = dialect.after(&refusal, !request.images.is_empty());
            if std::mem::replace(&mut *dialect, plainer) == plainer {
                return Err(refusal.message.into());
            }
        };
        let (usage, Choice { message, finish_reason }) = (usage.unwrap_or_default(), choice);
        if let Some(why) = message.refusal.filter(|why| !why.is_empty()) {
            return Err(refused(&why));
        }
        if finish_reason.as_deref() == Some("content_filter") {
            return Err(
                "the provider's content filter stopped the reply. Reword the goal, or use another model."
                    .into(),
            );
        }
        Ok(ModelReply {
            text: match message.content {
                Some(Content::Text(text)) => text,
                Some(Content::Parts(parts)) => text_of(parts)?,
                None => String::new(),
            },
            // A server that does not count says 0, which would lift the cap.
            input_tokens: usage.prompt_tokens.filter(|count| *count > 0),
            output_tokens: usage.completion_tokens.filter(|count| *count > 0),
            cut_off: finish_reason.as_deref() == Some("length"),
        })
    }
}
