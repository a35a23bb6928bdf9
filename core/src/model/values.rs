//! Values that callers may write in more than one way.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Text, or a number or boolean that stands for its text: models write `"value": 3`.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(transparent)]
pub(crate) struct Scalar(pub String);

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        match Value::deserialize(input)? {
            Value::String(text) => Ok(Self(text)),
            value @ (Value::Number(_) | Value::Bool(_)) => Ok(Self(value.to_string())),
            _ => Err(serde::de::Error::custom("expected text, a number, true or false")),
        }
    }
}

/// One value, or a list of them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a value or a list of values")]
#[schemars(rename = "OneOrMany")]
pub(crate) enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

impl<T> OneOrMany<T> {
    pub fn as_slice(&self) -> &[T] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Many(many) => many,
        }
    }
}

/// What a value means for a checkbox.
pub(crate) fn truth(value: &Value) -> Option<bool> {
    match value.as_str().map_or_else(|| value.to_string(), str::to_lowercase).as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// Whether it is a day of the calendar, written as 2026-01-31.
pub(crate) fn is_date(text: &str) -> bool {
    let number = |part: &str, digits| {
        part.parse::<u32>()
            .ok()
            .filter(|_| part.len() == digits && part.bytes().all(|it| it.is_ascii_digit()))
    };
    let [year, month, day] = text.split('-').collect::<Vec<_>>()[..] else { return false };
    let (Some(year), Some(month), Some(day)) = (number(year, 4), number(month, 2), number(day, 2)) else {
        return false;
    };
    let last = match month {
        2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    (1..=12).contains(&month) && (1..=last).contains(&day)
}

/// The part of a value that a path such as `rows.0.title` leads to. The last key may have dots of its own.
pub(crate) fn part_of<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    if path.is_empty() {
        return Some(value);
    }
    let (key, rest) = path.split_once('.').unwrap_or((path, ""));
    value
        .get(path)
        .or_else(|| part_of(value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?))?, rest))
}

/// What a step's result is for: its rows, its value, its file or its text. A loop's is a list of those.
pub(crate) fn main_part(result: &Value) -> Value {
    match result {
        Value::Array(passes) => passes.iter().map(main_part).collect(),
        _ => {
            ["rows", "value", "path", "text"].iter().find_map(|key| result.get(key)).unwrap_or(result).clone()
        }
    }
}
