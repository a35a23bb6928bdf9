//! The models of one goal, and what they have cost.

mod anthropic;
mod http;
mod openai;
mod parts;
mod settings;
mod typesafe;

use std::sync::Arc;

use serde_json::Value;

pub(super) use typesafe::{Choices, Question};

use super::browsed::TokensUsed;
use crate::deadline::Deadline;
use crate::error::Result;
use crate::model::chat::{Model, ModelReply, ModelRequest};
use crate::model::config::{Endpoint, GoalConfig};
use crate::model::text::tokens;
use anthropic::Anthropic;
use openai::OpenAi;
use settings::Variables;
use typesafe::TypeSafe;

/// A reply with less room than this is not worth asking for.
const SHORTEST_REPLY: u64 = 200;
/// About what a picture of a viewport costs.
const PICTURE_TOKENS: u64 = 1500;

pub(super) struct Models {
    chat: Arc<dyn Model>,
    decisions: Option<TypeSafe>,
    max_tokens: u64,
    max_reply_tokens: u32,
    /// What the last prompt cost, which is kept back for wording the answer.
    reserve: u64,
    pub calls: u32,
    pub tokens: TokensUsed,
}

/// Why there is no reply.
pub(super) enum Silence {
    OverBudget,
    Failed(String),
}

impl Models {
    /// Checks the settings. Nothing is sent yet.
    pub fn connect(config: &GoalConfig, deadline: Deadline) -> Result<Self> {
        let variables = Variables::read(config.environment)?;
        let (openai, anthropic) =
            (variables.fill(&config.chat, "OPENAI"), variables.fill(&config.anthropic, "ANTHROPIC"));
        // A model that the host has named comes before one that the environment has.
        let named = |given: &Endpoint, filled: &Endpoint| (given.model.is_some(), filled.model.is_some());
        let chat: Arc<dyn Model> = match &config.model {
            Some(model) => model.0.clone(),
            None if named(&config.anthropic, &anthropic) > named(&config.chat, &openai) => {
                Arc::new(Anthropic::new(anthropic, deadline)?)
            }
            None => Arc::new(OpenAi::new(openai, deadline)?),
        };
        Ok(Self {
            chat,
            decisions: TypeSafe::new(variables.fill(&config.decisions, "TYPESAFE"), deadline)?,
            max_tokens: config.max_tokens.into(),
            max_reply_tokens: config.max_reply_tokens,
            reserve: 0,
            calls: 0,
            tokens: TokensUsed::default(),
        })
    }

    /// Unless it `is_last`, a call leaves room for one more like it, so that a forced stop can still answer.
    pub fn chat(
        &mut self,
        system: &str,
        prompt: String,
        images: Vec<String>,
        is_last: bool,
    ) -> Result<ModelReply, Silence> {
        let text_cost = (tokens(system) + tokens(&prompt)) as u64;
        let cost = text_cost + PICTURE_TOKENS * images.len() as u64;
        // The last prompt says more, and has a turn's more history.
        self.reserve = if is_last { 0 } else { text_cost + 2 * SHORTEST_REPLY };
        let room = self.room_after(cost).ok_or(Silence::OverBudget)?;
        let max_tokens = self.max_reply_tokens.min(room.try_into().unwrap_or(u32::MAX));
        self.calls += 1;
        let request = ModelRequest { system: system.to_owned(), prompt, images, max_tokens };
        let reply = self.chat.reply(&request).map_err(|error| Silence::Failed(error.to_string()))?;
        self.count(
            reply.input_tokens.unwrap_or(cost),
            reply.output_tokens.unwrap_or(tokens(&reply.text) as u64),
        );
        match reply.cut_off && reply.words().trim().is_empty() {
            true if max_tokens < self.max_reply_tokens => Err(Silence::OverBudget),
            true => Err(Silence::Failed(format!(
                "the model's reasoning used up all {max_tokens} tokens of its reply. Raise goal.max_reply_tokens, or \
                 --max-reply-tokens."
            ))),
            false => Ok(reply),
        }
    }

    pub fn can_decide(&self) -> bool {
        self.decisions.is_some()
    }

    /// There are no choices if the budget has no room. A decision model that has failed is not asked again.
    pub fn decide(&mut self, state: &Value, questions: &[(String, Question)]) -> Result<Choices, String> {
        let Some(model) = &self.decisions else { return Ok(Choices::new()) };
        let request = model.request(state, questions);
        let cost = tokens(&request.to_string()) as u64;
        if self.room_after(cost).is_none() {
            return Ok(Choices::new());
        }
        self.calls += 1;
        let decided = model.decide(&request).inspect_err(|_| self.decisions = None)?;
        self.count(decided.usage.input_tokens.unwrap_or(cost), decided.usage.output_tokens.unwrap_or(0));
        Ok(decided.answers)
    }

    fn room_after(&self, cost: u64) -> Option<u64> {
        let room = self.max_tokens.saturating_sub(self.tokens.total).saturating_sub(cost + self.reserve);
        (room >= SHORTEST_REPLY).then_some(room)
    }

    fn count(&mut self, input: u64, output: u64) {
        let (input, output) =
            (self.tokens.input.saturating_add(input), self.tokens.output.saturating_add(output));
        self.tokens = TokensUsed { input, output, total: input.saturating_add(output) };
    }
}
