//! TypeSafe's decision model, which answers several multiple-choice questions about one state in one request.

use std::collections::HashMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::http::{BEARER, Maker, Service};
use crate::deadline::Deadline;
use crate::error::Result;
use crate::model::config::Endpoint;

static TYPESAFE: Maker = Maker {
    prefix: "TYPESAFE",
    base_url: "https://api.typesafe.ai",
    path: "/v1/systemone",
    timeout: Duration::from_secs(10),
    retried_statuses: &[408, 429],
    retry_budget: Duration::from_secs(30),
    key_header: BEARER,
    headers: &[],
};
const DEFAULT_MODEL: &str = "jev-latest";

pub(super) struct TypeSafe {
    service: Service,
    model: String,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "choice")]
pub(in crate::goal) struct Question {
    pub instructions: String,
    /// Each choice, and when it applies. There must be at least one.
    pub criteria: Map<String, Value>,
}

/// By the question's name.
pub(in crate::goal) type Choices = HashMap<String, Picked>;

#[derive(Deserialize)]
pub(in crate::goal) struct Picked {
    pub choice: String,
    /// From 0 to 1.
    pub confidence: f64,
}

#[derive(Deserialize)]
pub(super) struct Decided {
    pub answers: Choices,
    #[serde(default)]
    pub usage: Usage,
}

#[derive(Default, Deserialize)]
pub(super) struct Usage {
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
}

impl TypeSafe {
    /// There is none without a key.
    pub fn new(endpoint: Endpoint, deadline: Deadline) -> Result<Option<Self>> {
        if endpoint.api_key.is_none() {
            return Ok(None);
        }
        let service = Service::new(&TYPESAFE, &endpoint, deadline)?;
        Ok(Some(Self { service, model: endpoint.model.unwrap_or_else(|| DEFAULT_MODEL.to_owned()) }))
    }

    pub fn request(&self, state: &Value, questions: &[(String, Question)]) -> Value {
        let questions: Map<String, Value> =
            questions.iter().map(|(name, it)| (name.clone(), json!(it))).collect();
        json!({"model": self.model, "state": state, "questions": questions})
    }

    pub fn decide(&self, request: &Value) -> Result<Decided, String> {
        self.service.post(request).map_err(|refusal| refusal.message)
    }
}
