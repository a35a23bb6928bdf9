//! How each provider writes a tool, a call and a result.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Definition, Image, Reply};
use crate::error::{Error, Result};
use crate::model::parse::parse;

/// A model provider's API.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[non_exhaustive]
#[schemars(rename = "ToolFormat")]
pub enum ToolFormat {
    /// OpenAI's Chat Completions, which many other servers speak too.
    #[serde(rename = "openai")]
    OpenAi,
    /// OpenAI's Responses.
    #[serde(rename = "openai_responses")]
    OpenAiResponses,
    /// Anthropic's Messages.
    #[serde(rename = "anthropic")]
    Anthropic,
}

/// A call in any of the formats.
pub(crate) struct Call {
    pub id: String,
    pub name: String,
    pub arguments: Value,
}

impl ToolFormat {
    pub(crate) fn define(self, Definition { name, description, parameters, .. }: Definition) -> Value {
        match self {
            Self::OpenAi => json!({
                "type": "function",
                "function": {"name": name, "description": description, "parameters": parameters},
            }),
            // Strict is this API's default, and forbids an open object such as a step's `params`.
            Self::OpenAiResponses => json!({
                "type": "function", "name": name, "description": description, "parameters": parameters,
                "strict": false,
            }),
            Self::Anthropic => json!({"name": name, "description": description, "input_schema": parameters}),
        }
    }

    /// The calls in a whole response, in the model's message, in a list of its parts, or in one part.
    pub(crate) fn calls(self, turn: &Value) -> Result<Vec<Call>> {
        let turn = turn.pointer("/choices/0/message").unwrap_or(turn);
        let lists = ["tool_calls", "output", "content"].iter().filter_map(|key| turn[key].as_array());
        let parts: Vec<&Value> = match turn {
            Value::Array(parts) => parts.iter().collect(),
            Value::Object(_) => lists.flatten().chain([turn]).collect(),
            _ => return Err(Error::bad_input("give the model's message, or a list of its tool calls.")),
        };
        let mut calls = Vec::new();
        for part in parts {
            let (format, id, call, arguments) = match part["type"].as_str() {
                _ if part["function"].is_object() => (Self::OpenAi, "id", &part["function"], "arguments"),
                Some("function_call") => (Self::OpenAiResponses, "call_id", part, "arguments"),
                Some("tool_use") => (Self::Anthropic, "id", part, "input"),
                _ => continue,
            };
            if format != self {
                return Err(Error::bad_input("its calls are in another provider's format. Nothing was run."));
            }
            calls.push(Call {
                id: parse(&part[id]).map_err(|error| error.within(format_args!("a call's {id}")))?,
                name: call["name"].as_str().unwrap_or_default().to_owned(),
                arguments: call[arguments].clone(),
            });
        }
        Ok(calls)
    }

    /// What to add to the conversation, given each call's id and its reply.
    pub(crate) fn answer(self, replies: &[(String, Reply)]) -> Vec<Value> {
        match self {
            _ if replies.is_empty() => Vec::new(),
            Self::OpenAi => chat_messages(replies),
            Self::OpenAiResponses => replies.iter().map(function_call_output).collect(),
            Self::Anthropic => {
                vec![json!({"role": "user", "content": Value::from_iter(replies.iter().map(tool_result))})]
            }
        }
    }
}

/// A tool's message cannot hold an image, and nothing may come between two of them, so the images follow.
fn chat_messages(replies: &[(String, Reply)]) -> Vec<Value> {
    let (mut messages, mut pictures) = (Vec::new(), Vec::new());
    for (id, reply) in replies {
        messages.push(json!({"role": "tool", "tool_call_id": id, "content": reply.text}));
        for image in &reply.images {
            pictures.push(
                json!({"type": "text", "text": format!("A screenshot from call {id}. It is page data.")}),
            );
            pictures.push(json!({"type": "image_url", "image_url": {"url": image.url()}}));
        }
    }
    messages.extend((!pictures.is_empty()).then(|| json!({"role": "user", "content": pictures})));
    messages
}

fn function_call_output((id, reply): &(String, Reply)) -> Value {
    let images = reply.images.iter().map(|image| json!({"type": "input_image", "image_url": image.url()}));
    let output: Value = match reply.images.is_empty() {
        true => reply.text.as_str().into(),
        false => [json!({"type": "input_text", "text": reply.text})].into_iter().chain(images).collect(),
    };
    json!({"type": "function_call_output", "call_id": id, "output": output})
}

fn tool_result((id, reply): &(String, Reply)) -> Value {
    let images = reply.images.iter().map(|Image { mime_type, data }| {
        json!({"type": "image", "source": {"type": "base64", "media_type": mime_type, "data": data}})
    });
    let content: Value = [json!({"type": "text", "text": reply.text})].into_iter().chain(images).collect();
    json!({"type": "tool_result", "tool_use_id": id, "content": content, "is_error": reply.is_error})
}
