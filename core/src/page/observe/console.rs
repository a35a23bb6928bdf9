//! What a tab's pages and workers logged or threw.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::cdp::Channel;
use crate::cdp::protocol::runtime::{
    ConsoleApiCalled, EntryAdded, ExceptionThrown, GetProperties, Place, Preview, PreviewProperty, Property,
    RemoteObject,
};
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

impl Message {
    fn read(kept: &Kept, deadline: Deadline) -> Option<Self> {
        let (event, show) = (kept.event(), |object: &RemoteObject| show(object, &kept.from, deadline));
        if let Some(ExceptionThrown { timestamp, exception_details: thrown }) = event.read() {
            let text = Vec::from_iter([thrown.text].into_iter().chain(thrown.exception.as_ref().map(show)))
                .join(" ");
            return Some(Self { uncaught: true, ..Self::new("error", text, thrown.place, timestamp) });
        }
        if let Some(EntryAdded { entry }) = event.read() {
            // A worker's own session has told of it.
            return (entry.source != "worker")
                .then(|| Self::new(&entry.level, entry.text, entry.place, entry.timestamp));
        }
        let ConsoleApiCalled { kind, args, timestamp, stack_trace } = event.read()?;
        if ["endGroup", "clear"].contains(&kind.as_str()) {
            return None;
        }
        let text = formatted(args.iter().map(show), args.first().is_some_and(|first| first.kind == "string"));
        let place = stack_trace.and_then(|stack| stack.call_frames.into_iter().next()).unwrap_or_default();
        Some(Self::new(&kind, text, place, timestamp))
    }

    fn new(level: &str, text: String, Place { url, line_number }: Place, time: f64) -> Self {
        let level = match level {
            "debug" | "verbose" => Level::Debug,
            "info" => Level::Info,
            "warning" => Level::Warning,
            "error" | "assert" => Level::Error,
            _ => Level::Log,
        };
        let line = line_number.and_then(|line| u64::try_from(line).ok()).map(|line| line + 1);
        Self { level, text, uncaught: false, url, line, time }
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

fn brief(object: &RemoteObject) -> String {
    match &object.value {
        Some(value) => object.parse().unwrap_or_else(|_| value.get().to_owned()),
        None if object.subtype.as_deref() == Some("null") => "null".to_owned(),
        None => object.description.as_ref().unwrap_or(&object.kind).clone(),
    }
}

/// A value, with one level of a plain object's or an array's contents. None of the page's code runs.
fn show(object: &RemoteObject, from: &Channel, deadline: Deadline) -> String {
    let description = object.description.as_deref().unwrap_or("");
    let length =
        description.strip_prefix("Array(").and_then(|rest| rest.trim_end_matches(')').parse::<usize>().ok());
    let is_plain = description == "Object" || length.is_some_and(|length| length <= MOST_PROPERTIES);
    let Some(Preview { properties, overflow }) = is_plain.then(|| contents(object, from, deadline)).flatten()
    else {
        return brief(object);
    };
    let pair = |PreviewProperty { name, kind, value }| {
        let value = if kind == "string" { Value::from(value).to_string() } else { value };
        if length.is_some() { value } else { format!("{name}: {value}") }
    };
    let parts =
        Vec::from_iter(properties.into_iter().map(pair).chain(overflow.then(|| "…".to_owned()))).join(", ");
    if length.is_some() { format!("[{parts}]") } else { format!("{{{parts}}}") }
}

/// The browser's own preview is of the moment of logging, but replayed messages have none.
fn contents(object: &RemoteObject, from: &Channel, deadline: Deadline) -> Option<Preview> {
    if let Some(mut preview) = object.preview.clone() {
        // The browser cuts the middle out of a long text, and half a secret could not be redacted.
        let long = preview.properties.iter_mut().filter(|it| it.value.chars().count() >= 100);
        long.for_each(|it| it.value = "…".to_owned());
        return Some(preview);
    }
    let found = from
        .call(GetProperties { object_id: object.object_id.clone()?, own_properties: true }, deadline)
        .ok()?;
    let mut listed =
        found.result.into_iter().filter(|it| it.enumerable).map(|Property { name, value, .. }| {
            // A getter has no value.
            let (kind, value) = value.map_or_else(Default::default, |it| (it.kind.clone(), brief(&it)));
            PreviewProperty { name, kind, value }
        });
    let properties = listed.by_ref().take(MOST_PROPERTIES).collect();
    Some(Preview { properties, overflow: listed.next().is_some() })
}

impl Page {
    /// The tab's messages, oldest first.
    pub fn console(&self, clear: bool) -> Result<Vec<Message>> {
        let asked = self.tab.state().console.listen();
        let patience = self.deadline().within(PATIENCE);
        for (session, pending) in asked {
            if session.session() == self.tab.channel.session() {
                self.tab.reply(&pending, self.deadline())?;
            } else {
                let _ = pending.wait(patience);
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
