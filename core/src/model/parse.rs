//! Turns callers' JSON into types, with errors that name the place and the nearest valid spelling.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::text::quote;
use crate::error::{Error, Result};

pub(crate) fn parse<T: DeserializeOwned>(value: &Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let message = explain(&error.inner().to_string());
        match error.path().to_string().as_str() {
            "." => Error::bad_input(message),
            path => Error::bad_input(message).within(path),
        }
    })
}

/// Rewords serde's "unknown field `a`, expected one of `b`, `c`".
fn explain(message: &str) -> String {
    let noun = match message.split_once(" `") {
        Some(("unknown field", _)) => "parameter",
        Some(("unknown variant", _)) => "value",
        Some(("missing field", name)) => return format!("missing parameter \"{}\"", name.trim_matches('`')),
        _ if message.starts_with("invalid length") && message.contains("expected struct") => {
            return "this is a list, and must be an object, in braces".to_owned();
        }
        _ => return message.to_owned(),
    };
    let mut names = message.split('`').skip(1).step_by(2);
    unknown(noun, names.next().unwrap_or_default(), names)
}

/// Says that `given` is not a known `noun`, and offers the nearest of `valid`, or else all of them.
pub(crate) fn unknown<'a>(noun: &str, given: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    let valid: Vec<&str> = valid.into_iter().collect();
    let advice = match nearest(given, &valid) {
        Some(name) => format!("Did you mean \"{name}\"?"),
        None if valid.is_empty() => "There are none.".to_owned(),
        None => format!("Use one of: {}.", valid.join(", ")),
    };
    format!("unknown {noun} {}. {advice}", quote(given, 60))
}

fn nearest<'a>(given: &str, valid: &[&'a str]) -> Option<&'a str> {
    let fold = |name: &str| name.to_lowercase().replace(['_', '-'], "").chars().take(100).collect::<String>();
    let given = fold(given);
    let likeness = |name: &str| {
        let name = fold(name);
        let contained = given.len().min(name.len()) >= 3 && (name.contains(&given) || given.contains(&name));
        strsim::normalized_damerau_levenshtein(&given, &name).max(if contained { 0.55 } else { 0.0 })
    };
    let scored = valid.iter().rev().map(|name| (likeness(name), *name));
    scored.filter(|(score, _)| *score >= 0.5).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[derive(Debug, serde::Deserialize)]
    #[serde(deny_unknown_fields, rename_all = "camelCase")]
    #[expect(dead_code)]
    struct Params {
        max_tokens: u32,
        text: Option<String>,
    }

    #[test]
    fn a_misspelling_gets_the_nearest_name() {
        let message = |value| parse::<Params>(&value).unwrap_err().to_string();
        assert!(message(json!({"max_tokens": 1})).ends_with(r#"Did you mean "maxTokens"?"#));
        assert!(message(json!({"txet": ""})).ends_with(r#"Did you mean "text"?"#));
        assert!(message(json!({"zzz": 1})).ends_with("Use one of: maxTokens, text."));
        assert_eq!(message(json!({})), r#"missing parameter "maxTokens""#);
    }
}
