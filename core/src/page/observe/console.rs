//! What a tab's pages and workers logged or threw.

use std::time::Duration;

use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::cdp::Channel;
use crate::deadline::Deadline;
use crate::error::Result;
use crate::page::Page;
use crate::tab::Kept;

/// A worker that is busy never answers, and must not hold up the rest.
const PATIENCE: Duration = Duration::from_secs(2);
const MOST_PROPERTIES: usize = 100;

/// From the least severe to the most.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Level")]
pub(crate) enum Level {
    Debug,
    Log,
    Info,
    #[serde(alias = "warn")]
    Warning,
    Error,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Message")]
pub(crate) struct Message {
    pub level: Level,
    pub text: String,
    /// It was thrown, or a promise was rejected with it, and nothing caught it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub uncaught: bool,
    /// The script or resource that it came from.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub url: String,
    /// From 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// Milliseconds since 1970.
    pub time: f64,
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl Message {
    fn read(event: &Kept, deadline: Deadline) -> Option<Self> {
        let told: Value = event.parse()?;
        let show = |object: &Value| show(object, &event.from, deadline);
        let (about, level, text, place) = match event.method {
            "Runtime.exceptionThrown" => {
                let details = &told["exceptionDetails"];
                let parts = [text_of(&details["text"]).to_owned()]
                    .into_iter()
                    .chain(details.get("exception").map(show));
                (&told, "error", parts.collect::<Vec<_>>().join(" "), details)
            }
            "Log.entryAdded" => {
                // A worker's own session has told of it.
                let entry = Some(&told["entry"]).filter(|entry| entry["source"] != "worker")?;
                (entry, text_of(&entry["level"]), text_of(&entry["text"]).to_owned(), entry)
            }
            _ => {
                let kind =
                    Some(text_of(&told["type"])).filter(|kind| !["endGroup", "clear"].contains(kind))?;
                let args = told["args"].as_array()?;
                let is_format = args.first().is_some_and(|first| first["type"] == "string");
                (
                    &told,
                    kind,
                    formatted(args.iter().map(show), is_format),
                    &told["stackTrace"]["callFrames"][0],
                )
            }
        };
        Some(Self {
            level: match level {
                "debug" | "verbose" => Level::Debug,
                "info" => Level::Info,
                "warning" => Level::Warning,
                "error" | "assert" => Level::Error,
                _ => Level::Log,
            },
            text,
            uncaught: event.method == "Runtime.exceptionThrown",
            url: text_of(&place["url"]).to_owned(),
            line: place["lineNumber"].as_u64().map(|line| line + 1),
            time: about["timestamp"].as_f64().unwrap_or_default(),
        })
    }
}

/// Joins a call's arguments as a console does, with `%s` and its like filled in.
fn formatted(mut args: impl Iterator<Item = String>, is_format: bool) -> String {
    let first = args.next().unwrap_or_default();
    let (mut text, mut chars) = (String::new(), first.chars().peekable());
    while let Some(c) = chars.next() {
        let specifier =
            chars.peek().copied().filter(|next| is_format && c == '%' && "sdifoOc".contains(*next));
        match specifier.and_then(|_| args.next()) {
            Some(arg) => text.extend((chars.next() != Some('c')).then_some(arg)),
            None => text.push(c),
        }
    }
    args.fold(text, |text, arg| text + " " + &arg)
}

fn brief(object: &Value) -> String {
    match object.get("value") {
        Some(Value::String(text)) => text.clone(),
        Some(value) => value.to_string(),
        None => text_of(object.get("description").unwrap_or(&object["type"])).to_owned(),
    }
}

/// A value, with one level of a plain object's or an array's contents. None of the page's code runs.
fn show(object: &Value, from: &Channel, deadline: Deadline) -> String {
    let description = text_of(&object["description"]);
    let length =
        description.strip_prefix("Array(").and_then(|rest| rest.trim_end_matches(')').parse::<usize>().ok());
    if description != "Object" && length.is_none_or(|length| length > MOST_PROPERTIES) {
        return brief(object);
    }
    let pair = |property: &Value, is_string: bool, value: String| {
        let value = if is_string { Value::from(value).to_string() } else { value };
        if length.is_some() { value } else { format!("{}: {value}", text_of(&property["name"])) }
    };
    // A preview is of the moment of logging, but replayed messages have none.
    let (mut parts, mut has_more): (Vec<String>, _) = (Vec::new(), object["preview"]["overflow"] == true);
    if let Some(properties) = object["preview"]["properties"].as_array() {
        for property in properties {
            // The browser cuts the middle out of a long text, and half a secret could not be redacted.
            let value =
                Some(text_of(&property["value"])).filter(|it| it.chars().count() < 100).unwrap_or("…");
            parts.push(pair(property, property["type"] == "string", value.to_owned()));
        }
    } else {
        let params = json!({"objectId": object["objectId"], "ownProperties": true});
        let Ok(found) = from.call::<Value>("Runtime.getProperties", params, deadline) else {
            return brief(object);
        };
        let mut properties =
            found["result"].as_array().into_iter().flatten().filter(|it| it["enumerable"] == true);
        let shown = properties.by_ref().take(MOST_PROPERTIES);
        parts.extend(shown.map(|it| pair(it, it["value"]["type"] == "string", brief(&it["value"]))));
        has_more = properties.next().is_some();
    }
    parts.extend(has_more.then(|| "…".to_owned()));
    if length.is_some() { format!("[{}]", parts.join(", ")) } else { format!("{{{}}}", parts.join(", ")) }
}

impl Page {
    /// The tab's messages, oldest first.
    pub fn console(&self, clear: bool) -> Result<Vec<Message>> {
        let asked = self.tab.state().console.listen();
        let patience = self.deadline().within(PATIENCE);
        for (session, pending) in asked {
            if session.session() == self.tab.channel.session() {
                self.tab.reply::<IgnoredAny>(&pending, self.deadline())?;
            } else {
                let _ = pending.wait::<IgnoredAny>(patience);
            }
        }
        let events = self.tab.state().console.events.read();
        let patience = self.deadline().within(PATIENCE);
        let mut messages: Vec<_> = events.iter().filter_map(|event| Message::read(event, patience)).collect();
        messages.sort_by(|a, b| a.time.total_cmp(&b.time));
        events.last().filter(|_| clear).inspect(|last| self.tab.state().console.events.clear_through(last));
        Ok(messages)
    }
}
