//! Reads a secrets file. No error quotes it, since any line may hold a secret.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::model::config::Secret;
use crate::store::files::{line_at, on_its_line, parse_json, read_text};

pub(super) fn read(path: &Path) -> Result<BTreeMap<String, Secret>> {
    let text = read_text(path)?;
    let secrets =
        if text.trim_start().starts_with(['{', '[']) { from_json(&text) } else { from_dotenv(&text) };
    secrets.map_err(|error| error.within(path.display()))
}

fn from_json(text: &str) -> Result<BTreeMap<String, Secret>> {
    let serde_json::Value::Object(entries) = parse_json(text)? else {
        return Err(Error::bad_input("a JSON secrets file is one object of names and values"));
    };
    let read = |(name, value): (String, serde_json::Value)| match Secret::deserialize(value) {
        Ok(secret) => Ok((name, secret)),
        Err(error) => Err(on_its_line(Error::bad_input(error.to_string()).within(name), text)),
    };
    entries.into_iter().map(read).collect()
}

// By hand, because dotenv libraries expand `$NAME`, which would silently change a password.
pub(crate) fn from_dotenv(text: &str) -> Result<BTreeMap<String, Secret>> {
    let mut secrets = BTreeMap::new();
    let mut rest = text;
    while let Some(line) = rest.lines().next() {
        let problem = |cause: &str| {
            Error::bad_input(format!("line {} {cause}", line_at(text, text.len() - rest.len())))
        };
        let mut used = line.len();
        if !line.trim().is_empty() && !line.trim_start().starts_with('#') {
            let (name, value) = line.split_once('=').ok_or_else(|| problem("is not NAME=value"))?;
            let name = name.trim().trim_start_matches("export ").trim();
            if name.is_empty() || name.contains(char::is_whitespace) {
                return Err(problem("needs a name, with no spaces, before its ="));
            }
            let from = line.len() - value.trim_start().len();
            let value = match rest[from..].chars().next() {
                Some(quote @ ('"' | '\'')) => {
                    let (value, after) = unquote(&rest[from + 1..], quote)
                        .ok_or_else(|| problem("opens a quote that never closes"))?;
                    let tail = after.lines().next().unwrap_or_default();
                    if !tail.trim().is_empty() && !tail.trim_start().starts_with('#') {
                        return Err(problem("has text after its closing quote"));
                    }
                    used = rest.len() - after.len() + tail.len();
                    value
                }
                Some('“' | '‘') => return Err(problem("has curly quotes. Use straight ones")),
                _ => without_comment(value).trim().to_owned(),
            };
            if secrets
                .insert(name.to_owned(), Secret::new(&value))
                .is_some_and(|earlier| earlier.value != value)
            {
                return Err(problem(&format!("gives \"{name}\" a second value. Keep one")));
            }
        }
        rest = rest.get(used + 1..).unwrap_or_default();
    }
    Ok(secrets)
}

fn without_comment(value: &str) -> &str {
    let comment = [" #", "\t# "].iter().filter_map(|start| value.find(start)).min();
    comment.map_or(value, |at| &value[..at])
}

/// The value up to the closing quote, and what follows it. Only double quotes have escapes.
fn unquote(text: &str, quote: char) -> Option<(String, &str)> {
    let mut value = String::new();
    let mut chars = text.chars();
    loop {
        match chars.next()? {
            c if c == quote => return Some((value, chars.as_str())),
            '\\' if quote == '"' => match chars.next()? {
                'n' => value.push('\n'),
                c @ ('"' | '\\' | '$') => value.push(c),
                c => value.extend(['\\', c]),
            },
            c => value.push(c),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dotenv_values_are_kept_as_typed() {
        let text = "# note\n\nexport a = p$HOME#1=2 # why\nb=\"two\\n\\\"x\\\" # y\"\nc='raw\\n\nline' # z\nd=007\t#1\t# x";
        let values: Vec<String> =
            from_dotenv(text).unwrap().into_values().map(|secret| secret.value).collect();
        assert_eq!(values, ["p$HOME#1=2", "two\n\"x\" # y", "raw\\n\nline", "007\t#1"]);
    }

    #[test]
    fn errors_name_the_place_and_never_the_value() {
        for (result, said) in [
            (from_dotenv("a=1\nhunter2"), "line 2 is not NAME=value"),
            (from_dotenv("a='hunter2"), "line 1 opens a quote that never closes"),
            (from_json(r#"{"a": {"valeu": "hunter2"}}"#), "line 1: a: must be text"),
        ] {
            let message = result.unwrap_err().to_string();
            assert!(message.starts_with(said) && !message.contains("hunter2"), "{message}");
        }
    }
}
