//! `wellworn browse`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use wellworn::{GoalConfig, Session};

use crate::{CommandResult, Status};

#[derive(Args)]
pub struct Browse {
    /// The goal, in plain words
    #[arg(long, value_name = "TEXT")]
    prompt: String,
    /// Where to start
    #[arg(long)]
    url: String,
    /// A JSON Schema that the answer must validate against
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// The most steps that the model may take
    #[arg(long, value_name = "N", default_value_t = GoalConfig::default().max_steps)]
    max_steps: u32,
    /// The most tokens that the models may use
    #[arg(long, value_name = "N", default_value_t = GoalConfig::default().max_tokens)]
    max_tokens: u32,
    /// The most tokens in one reply
    #[arg(long, value_name = "N", default_value_t = GoalConfig::default().max_reply_tokens)]
    max_reply_tokens: u32,
}

impl Browse {
    pub fn configure(&self, config: &mut GoalConfig) {
        config.max_steps = self.max_steps;
        config.max_tokens = self.max_tokens;
        config.max_reply_tokens = self.max_reply_tokens;
    }

    pub fn run(&self, session: &Session) -> CommandResult {
        let schema = self.schema.as_deref().map(wellworn::read_json).transpose()?;
        session.on_step(|step| step.changed.iter().for_each(|changed| eprintln!("{}: {changed}", step.tool)));
        let result =
            session.call("browse", json!({"prompt": self.prompt, "url": self.url, "schema": schema}))?;
        let status = match result["stopReason"].as_str() {
            Some("done") => Status::Done,
            Some("model_error") => Status::Environment,
            _ => Status::Failed,
        };
        Ok((result, status))
    }
}
