//! JSON that people write, with errors that name the line.

use std::collections::HashMap;
use std::fmt;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::text::{line_at, read_from, read_within, tidy};
use crate::error::{Code, Error, Result};
use crate::model::limits::{Limit, NESTING, SCRIPT};
use crate::model::text::quote;

/// Reads a JSON file, such as a script, in the encodings that [`read_text`](super::read_text) takes.
pub fn read_json(path: &Path) -> Result<Value> {
    with_json_file(path, Ok)
}

/// Gives a JSON file's content to `work`. If that refuses it as bad input, the error names the file, and the line
/// of the step or the key that it speaks of.
pub fn with_json_file<T>(path: &Path, work: impl FnOnce(Value) -> Result<T>) -> Result<T> {
    with_json_within(SCRIPT, path, work)
}

/// The same for JSON that comes from `input`, such as a pipe, which errors call `name`.
pub fn with_json_from<T>(input: impl Read, name: &str, work: impl FnOnce(Value) -> Result<T>) -> Result<T> {
    with_json_text(&read_from(SCRIPT, input).map_err(|error| error.within(name))?, name, work)
}

pub(crate) fn with_json_within<T>(
    limit: Limit,
    path: &Path,
    work: impl FnOnce(Value) -> Result<T>,
) -> Result<T> {
    with_json_text(&read_within(limit, path)?, &path.to_string_lossy(), work)
}

fn with_json_text<T>(text: &str, name: &str, work: impl FnOnce(Value) -> Result<T>) -> Result<T> {
    let json = parse_json(text).map_err(|error| error.within(name))?;
    work(json).map_err(|error| match error.code() {
        Code::BadInput => on_its_line(error, text).within(name),
        _ => error,
    })
}

/// No error quotes a value, since the text may hold secrets.
pub(crate) fn parse_json(text: &str) -> Result<Value> {
    let text = tidy(text);
    let json = serde_json::from_str(&text).map_err(|error| malformed("JSON", &error, &text))?;
    refuse_second_values(&text, &text).map(|()| json)
}

/// Says in a person's words what the parser has stopped at.
pub(crate) fn malformed(format: &str, error: &serde_json::Error, text: &str) -> Error {
    let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
    let found = line.char_indices().rfind(|(at, _)| *at < error.column()).map(|(_, c)| c);
    let advice = match found {
        _ if text.trim().is_empty() => return Error::bad_input("it is empty."),
        _ if error.to_string().starts_with("recursion limit") => {
            return NESTING.refusal().within(format_args!("line {}", error.line()));
        }
        _ if error.is_eof() => " It is cut short, or a quote or a bracket is not closed.",
        _ if error.to_string().starts_with("invalid escape") => " Write each backslash twice.",
        Some('“' | '”' | '‘' | '’' | '\'') => " Use straight double quotes.",
        Some('/' | '#') => " Remove the comment.",
        Some('`') => " Remove the Markdown fence.",
        Some(c) if c.is_whitespace() && !c.is_ascii() => " Use plain spaces.",
        _ => "",
    };
    Error::bad_input(format!("this is not valid {format}: {error}.{advice}"))
}

/// An object's members as they were written: a number keeps its digits, and a repeated key is not lost.
pub(crate) struct Members<'a>(pub Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// The slices of `json` that are its members or its items, each with its key or its index.
fn children(json: &str) -> Vec<(String, &str)> {
    let children = match json.trim_start().chars().next() {
        Some('{') => serde_json::from_str(json).map(|Members(members)| members),
        Some('[') => serde_json::from_str::<Vec<&RawValue>>(json)
            .map(|items| items.into_iter().enumerate().map(|(i, item)| (i.to_string(), item)).collect()),
        _ => Ok(Vec::new()),
    };
    children.into_iter().flatten().map(|(key, child)| (key, child.get())).collect()
}

fn line_of(slice: &str, text: &str) -> usize {
    line_at(text, slice.as_ptr().addr() - text.as_ptr().addr())
}

/// The parser would keep the last of them without a word. It has already bounded the depth.
fn refuse_second_values(json: &str, text: &str) -> Result<()> {
    let mut seen = HashMap::new();
    for (key, child) in children(json) {
        if seen.get(&key).is_some_and(|first| *first != child) {
            let (line, key) = (line_of(child, text), quote(&key, 60));
            return Err(Error::bad_input(format!("line {line} gives {key} a second value. Keep one.")));
        }
        seen.insert(key, child);
        refuse_second_values(child, text)?;
    }
    Ok(())
}

/// Follows the places that a message starts with, as in `step 2: click: target.role: …`, as far as `text` has them.
pub(crate) fn on_its_line(error: Error, text: &str) -> Error {
    let message = error.to_string();
    let keys = message.lines().next().unwrap_or_default().split(": ").flat_map(|place| {
        match place.split(' ').collect::<Vec<_>>()[..] {
            ["step", number, ..] => vec!["steps", number],
            [path] => path.split(['.', '[', ']']).collect(),
            _ => Vec::new(),
        }
    });
    let child = |json, key: &str| children(json).into_iter().find_map(|(own, it)| (own == key).then_some(it));
    // A tool's errors name its parameters as if they were the step's own.
    let place = keys.fold(text, |json, key| {
        child(json, key).or_else(|| child(child(json, "params")?, key)).unwrap_or(json)
    });
    if place.len() == text.len() {
        error
    } else {
        error.within(format_args!("line {}", line_of(place, text)))
    }
}
