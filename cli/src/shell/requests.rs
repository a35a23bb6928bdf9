//! What each command asks of its session.

use serde_json::{Value, json};

use super::message::Request;
use crate::Failure;
use crate::commands::Shell;

pub fn request_of(command: &Shell) -> Result<Request, Failure> {
    let (tool, params) = match command {
        Shell::Open { url, intent: Some(intent), .. } => {
            ("start_task", json!({"intent": intent, "url": url}))
        }
        Shell::Open { url, .. } => {
            ("batch", json!({"steps": [{"tool": "navigate", "params": {"url": url}}, {"tool": "scout"}]}))
        }
        Shell::Scout { max_tokens, .. } => ("scout", json!({"maxTokens": max_tokens})),
        Shell::Find { text, .. } => ("find", json!({"text": text})),
        Shell::Click { target, .. } => ("click", json!({"target": read_target(target, "text")})),
        Shell::Type { target, text, .. } => {
            ("type", json!({"target": read_target(target, "label"), "text": text}))
        }
        Shell::Call { tool, params, .. } if params.as_deref() == Some("-") => {
            (&**tool, wellworn::with_json_from(std::io::stdin(), "standard input", Ok)?)
        }
        Shell::Call { tool, params, .. } => (&**tool, json!(params)),
        Shell::View { .. } => return Ok(Request::View),
        Shell::Close { .. } | Shell::HoldSession => return Ok(Request::Close),
    };
    Ok(Request::Call { tool: tool.to_owned(), params })
}

/// Words that have no other form are a target of the kind `plain`.
fn read_target(text: &str, plain: &str) -> Value {
    let is_ref =
        text.trim_start_matches('@').strip_prefix('e').is_some_and(|number| number.parse::<u32>().is_ok());
    let by_kind = text
        .split_once('=')
        .filter(|(kind, _)| ["label", "text", "placeholder", "testId", "css", "role"].contains(kind));
    // As a scout writes it.
    let by_role = text.split_once(' ').filter(|(role, _)| role.bytes().all(|it| it.is_ascii_lowercase()));
    let by_role = by_role.and_then(|(role, name)| Some((role, serde_json::from_str::<String>(name).ok()?)));
    match (by_kind, by_role) {
        _ if is_ref || text.starts_with('{') => text.into(),
        (Some((kind, words)), _) => json!({kind: words}),
        (_, Some(("text", words))) => json!({"text": words}),
        (_, Some((role, name))) => json!({"role": role, "name": name}),
        _ => json!({plain: text}),
    }
}
