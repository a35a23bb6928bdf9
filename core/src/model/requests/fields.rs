//! Takes a request apart into the values that it carries, each with its place.
//!
//! A place is `path`, `query:KEY`, `field:NAME` (of a form), `file:NAME` (its file's name), `json:POINTER`, `body` or
//! `frame`. JSON inside a value adds its pointer to that value's place. Each index or id in a place is `*`.

use once_cell::sync::Lazy;
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::text::address::{components, looks_like_id};
use crate::model::text::texts::texts;

/// JSON in a string in JSON is common, and a third level is not.
const DEEPEST_NESTING: u8 = 2;
const LONGEST_KEY: usize = 60;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Field {
    pub at: String,
    pub value: String,
}

texts!(Field { at, value });

impl Field {
    /// The last part of its place: `title` for `field:issue[title]` and for `json:/issue/title`.
    pub fn key(&self) -> &str {
        let name = self.at.split_once(':').map_or("", |(_, name)| name);
        name.rsplit(['/', '[', ']']).find(|part| !part.is_empty() && *part != "*").unwrap_or_default()
    }

    /// Whether its value could name an operation, as `save` and `replyto-comment` do.
    pub fn is_word(&self) -> bool {
        (1..40).contains(&self.value.len())
            && self.value.starts_with(|c: char| c.is_ascii_alphabetic())
            && self.value.chars().all(|c| c.is_ascii_alphabetic() || "_-.:".contains(c))
    }
}

#[derive(Default)]
struct Fields(Vec<Field>);

pub(super) fn of_request(url: &str, content_type: &str, body: &str) -> Vec<Field> {
    let mut fields = Fields::default();
    for part in components(url.split('#').next().unwrap_or_default()) {
        let at = part
            .key
            .map(|key| format!("query:{}", lasting(&crate::model::text::pattern::percent_decode(&key))));
        fields.add(at.unwrap_or_else(|| "path".to_owned()), part.value, 1);
    }
    match (content_type.split_once("boundary="), container(body)) {
        _ if body.is_empty() => {}
        (Some((_, boundary)), _) => fields.add_parts(body, boundary),
        (_, Some(json)) => fields.add_json("json:", json, 0),
        _ if content_type.contains("urlencoded") => {
            for (name, value) in url::form_urlencoded::parse(body.as_bytes()) {
                fields.add(format!("field:{}", lasting(&name)), value.into_owned(), 0);
            }
        }
        _ => fields.add_text("body", body, 0),
    }
    fields.0
}

/// A socket's message has no standard form, so its values are all at one place.
pub(crate) fn frame_fields(payload: &str) -> Vec<Field> {
    let mut fields = Fields::default();
    fields.add_text("frame", payload, 0);
    fields.0
}

/// The values of a request's body as a person is shown them: a form's by their names, and JSON's by their paths.
pub(crate) fn by_name(fields: &[Field]) -> serde_json::Map<String, Value> {
    let mut named = serde_json::Map::new();
    let is_file = |name: &str| fields.iter().any(|it| it.at.strip_prefix("file:") == Some(name));
    for Field { at, value } in fields {
        let (part, name) = at.split_once(':').unwrap_or((at, at));
        if matches!(part, "path" | "query") || (part == "field" && is_file(name)) {
            continue;
        }
        match named.get_mut(name.trim_start_matches('/')) {
            Some(Value::Array(values)) => values.push(value.as_str().into()),
            Some(first) => *first = Value::Array(vec![first.take(), value.as_str().into()]),
            None => _ = named.insert(name.trim_start_matches('/').to_owned(), value.as_str().into()),
        }
    }
    named
}

/// Each part's name, its file's name if it is a file, and its content.
pub(crate) fn multipart<'a>(
    body: &'a str,
    boundary: &str,
) -> impl Iterator<Item = (&'a str, Option<String>, &'a str)> {
    let parts = Vec::from_iter(body.split(&format!("--{}", boundary.trim_matches('"'))));
    parts.into_iter().filter_map(|part| part.split_once("\r\n\r\n")).map(|(head, content)| {
        let parameter = |name: &str| head.split_once(name)?.1.split('"').next();
        // A browser escapes only these in a file's name.
        let file = parameter(" filename=\"").map(|file| file.replace("%22", "\""));
        (parameter(" name=\"").unwrap_or_default(), file, content.strip_suffix("\r\n").unwrap_or(content))
    })
}

fn container(text: &str) -> Option<Value> {
    text.trim_start().starts_with(['{', '[']).then(|| serde_json::from_str(text).ok()).flatten()
}

/// The key with `*` for each part that may differ on another day, or that a pattern could not hold.
fn lasting(key: &str) -> String {
    static TOKEN: Lazy<Option<Regex>> = Lazy::new(|| Regex::new(r"[0-9A-Za-z]+|[\s,=]+").ok());
    if looks_like_id(key) && key.len() > 20 || key.len() > LONGEST_KEY {
        return "*".to_owned();
    }
    let replace = |found: &regex::Captures| match &found[0] {
        token if looks_like_id(token) || !token.starts_with(char::is_alphanumeric) => "*".to_owned(),
        token => token.to_owned(),
    };
    TOKEN.as_ref().map_or_else(|| key.to_owned(), |token| token.replace_all(key, replace).into_owned())
}

impl Fields {
    fn add(&mut self, at: String, value: String, depth: u8) {
        if let Some(json) = container(&value).filter(|_| depth < DEEPEST_NESTING) {
            self.add_json(&at, json, depth + 1);
        }
        self.0.push(Field { at, value });
    }

    fn add_json(&mut self, at: &str, json: Value, depth: u8) {
        match json {
            Value::Object(members) => members
                .into_iter()
                .for_each(|(key, member)| self.add_json(&format!("{at}/{}", lasting(&key)), member, depth)),
            Value::Array(items) => {
                items.into_iter().for_each(|item| self.add_json(&format!("{at}/*"), item, depth))
            }
            Value::String(text) => self.add(at.to_owned(), text, depth),
            Value::Null => self.add(at.to_owned(), String::new(), depth),
            scalar => self.add(at.to_owned(), scalar.to_string(), depth),
        }
    }

    fn add_parts(&mut self, body: &str, boundary: &str) {
        for (name, file, content) in multipart(body, boundary) {
            let name = lasting(name);
            self.0.extend(file.map(|value| Field { at: format!("file:{name}"), value }));
            self.add(format!("field:{name}"), content.to_owned(), 0);
        }
    }

    /// The text, and each JSON string in it, whatever framing is around those.
    fn add_text(&mut self, at: &str, text: &str, depth: u8) {
        static STRING: Lazy<Option<Regex>> = Lazy::new(|| Regex::new(r#""(?:[^"\\\x00-\x1f]|\\.)*""#).ok());
        let quoted = STRING.iter().filter(|_| depth < DEEPEST_NESTING).flat_map(|it| it.find_iter(text));
        for inner in quoted.filter_map(|found| serde_json::from_str::<String>(found.as_str()).ok()) {
            self.add_text(at, &inner, depth + 1);
        }
        self.0.push(Field { at: at.to_owned(), value: text.to_owned() });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has(fields: &[Field], at: &str, value: &str) -> bool {
        fields.iter().any(|field| field.at == at && field.value == value)
    }

    #[test]
    fn each_kind_of_body_gives_its_values() {
        let form =
            of_request("http://a/x/7?q=a+b", "application/x-www-form-urlencoded", "post%5B15%5D=Zo%C3%AB");
        assert!(
            has(&form, "path", "7") && has(&form, "query:q", "a b") && has(&form, "field:post[*]", "Zoë")
        );
        let json = of_request(
            "http://a/",
            "text/plain",
            r#"{"lines": [{"n": 2}], "state": "{\"title\": \"Tea\"}"}"#,
        );
        assert!(has(&json, "json:/lines/*/n", "2") && has(&json, "json:/state/title", "Tea"));
        let parts = "--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a.png\"\r\n\r\n\r\n\
            --b\r\nContent-Disposition: form-data; name=\"note\"\r\n\r\none\r\n\r\ntwo\r\n--b--\r\n";
        let parts = of_request("http://a/", "multipart/form-data; boundary=b", parts);
        assert!(has(&parts, "file:f", "a.png") && has(&parts, "field:note", "one\r\n\r\ntwo"));
        assert!(has(&frame_fields(r#"42["event",{"args":["\"a\\nb\""]}]"#), "frame", "a\nb"));
    }
}
