//! Reads a site's answer to a commit: whether it says no, and which ids it brings.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::model::text::address::components;
use crate::model::text::meaning::{listed, says, words};
use crate::model::text::texts::texts;
use crate::model::text::{clip, json_line};

const MOST_IDS: usize = 20;
const VERDICT_KEYS: &str = "ok success succeeded successful saved valid accepted issuccess isvalid";
const FAILED: &str = "error errors err fail failed failure invalid denied rejected declined ko";
const ID_KEYS: &str = "id uuid uid key slug code handle token name path url href location redirect";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Answer {
    /// The part of its JSON that says that it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// The status of 400 or more that its redirect led to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_status: Option<u16>,
    /// What its JSON calls the record that was made or changed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ids: Vec<String>,
}

texts!(Answer { failure, ids; error_status });

impl Answer {
    pub fn read(body: &str) -> Self {
        let Ok(json) = serde_json::from_str::<Value>(body) else { return Self::default() };
        let mut answer = Self::default();
        // A result is often wrapped, and a GraphQL mutation's twice. Deeper than that is the record's own data.
        let mut level = vec![&json];
        for depth in 0..3 {
            let items =
                level.iter().flat_map(|it| it.as_array().map_or(std::slice::from_ref(*it), Vec::as_slice));
            let objects: Vec<&Map<String, Value>> =
                items.filter_map(Value::as_object).take(MOST_IDS).collect();
            for (key, value) in objects.iter().copied().flatten() {
                if says_no(key, value, depth == 0) {
                    answer.failure.get_or_insert_with(|| clip(&format!("{key}: {}", json_line(value)), 200));
                }
                answer.ids.extend(ids_in(key, value));
            }
            level = objects.into_iter().flat_map(Map::values).collect();
        }
        answer.ids.truncate(MOST_IDS);
        answer
    }
}

fn says_no(key: &str, value: &Value, is_outermost: bool) -> bool {
    let key = key.to_lowercase().replace('_', "");
    let is_set = match value {
        Value::Bool(is_so) => *is_so,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(members) => !members.is_empty(),
        Value::Null => return false,
    };
    match value {
        _ if listed(VERDICT_KEYS, &key) => !is_set && (value.is_boolean() || value.is_number()),
        _ if listed("errors usererrors", &key) => is_set,
        _ if !is_outermost => false,
        _ if listed("error err errormessage errorcode failed", &key) => is_set,
        Value::String(text) => {
            listed("status result outcome type", &key) && listed(FAILED, &text.to_lowercase())
        }
        Value::Number(code) => {
            listed("status statuscode", &key) && code.as_u64().is_some_and(|code| (400..600).contains(&code))
        }
        _ => false,
    }
}

fn ids_in(key: &str, value: &Value) -> Vec<String> {
    let is_id =
        heck::ToSnakeCase::to_snake_case(key).rsplit('_').next().is_some_and(|it| listed(ID_KEYS, it));
    match value {
        Value::String(text) if is_id && text.contains('/') => {
            Vec::from_iter(components(&format!("/{text}")).pop().map(|last| last.value))
        }
        Value::String(text) if is_id && (1..=100).contains(&text.len()) => vec![text.clone()],
        Value::Number(number) if is_id => vec![number.to_string()],
        _ => Vec::new(),
    }
}

/// Whether a message that is not styled as an error reads as one. The words are English.
pub(crate) fn sounds_like_failure(text: &str) -> bool {
    const WORDS: [&str; 15] = [
        "error",
        "failed",
        "failure",
        "invalid",
        "denied",
        "forbidden",
        "unable",
        "cannot",
        "couldnt",
        "couldnot",
        "cant",
        "wentwrong",
        "notsaved",
        "notallowed",
        "tryagain",
    ];
    let words = words(text);
    let is_denied =
        words.windows(2).any(|pair| listed("no 0 without", &pair[0]) && pair[1].starts_with(['e', 'f']))
            || words.windows(2).any(|pair| listed("failed error", &pair[0]) && pair[1] == "0");
    says(&words.join(" "), &WORDS) && !is_denied
}

/// Whether a message says that something was done, with no "not" ahead of that. The words are English.
pub(crate) fn admits_a_change(text: &str) -> bool {
    const DONE: &str = "saved created added updated changed deleted removed sent placed submitted received recorded \
        stored charged paid booked success successful successfully thanks";
    let words = words(text);
    let mut undenied =
        words.iter().take_while(|word| !listed("not no nothing cannot cant couldnt wasnt already", word));
    undenied.any(|word| listed(DONE, word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_says_no_in_its_usual_ways() {
        let fails = |body: &str| Answer::read(body).failure.is_some();
        for no in [
            r#"{"ok": false}"#,
            r#"{"status": "error"}"#,
            r#"[{"error": {"code": 7}}]"#,
            r#"{"data": {"save": {"userErrors": [{"message": "no"}]}}}"#,
        ] {
            assert!(fails(no), "{no}");
        }
        for yes in
            [r#"{"ok": true, "error": null, "errors": []}"#, r#"{"job": {"status": "failed"}}"#, "saved"]
        {
            assert!(!fails(yes), "{yes}");
        }
        assert_eq!(Answer::read(r#"{"doc": {"docId": "quiet-fox", "state": "draft"}}"#).ids, ["quiet-fox"]);
    }

    #[test]
    fn a_message_that_counts_no_failures_is_none() {
        assert!(sounds_like_failure("Could not save") && sounds_like_failure("Sorry, that can’t be done"));
        assert!(!sounds_like_failure("3 saved, 0 failed") && !sounds_like_failure("Saved without error"));
    }
}
