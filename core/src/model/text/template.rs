//! `${ARG:name}` and the other placeholders in a step's strings.

use std::fmt::{self, Write};

use once_cell::sync::Lazy;
use regex::Regex;
use serde_json::Value;

use super::pattern::{percent_decode, percent_encode};
use super::quote;
use crate::error::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SlotKind {
    Arg,
    Secret,
    Out,
    /// What a loop's pass is for, or a part of that.
    Item,
    /// The number of a loop's pass.
    Pass,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Slot<'a> {
    pub kind: SlotKind,
    pub name: &'a str,
}

impl fmt::Display for Slot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (prefix, _) = PREFIXES.iter().find(|(_, kind)| *kind == self.kind).ok_or(fmt::Error)?;
        write!(f, "{prefix}{}}}", self.name)
    }
}

impl<'a> Slot<'a> {
    /// The output or the item that it names, without the path to a part of that.
    pub fn root(&self) -> &'a str {
        self.name.split('.').next().unwrap_or_default()
    }
}

const PREFIXES: [(&str, SlotKind); 5] = [
    ("${ARG:", SlotKind::Arg),
    ("${SECRET:", SlotKind::Secret),
    ("${OUT:", SlotKind::Out),
    ("${ITEM:", SlotKind::Item),
    ("${PASS:", SlotKind::Pass),
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Part<'a> {
    Text(&'a str),
    Slot(Slot<'a>),
}

/// A `$` that may stand before a slot, where a plain one would escape it.
const DOLLAR: &str = "${TEXT:$}";

/// Splits a template. Any other `${`, such as JavaScript's, is text.
pub(crate) fn parts(template: &str) -> Vec<Part<'_>> {
    // Nothing opens past the last closing brace, and looking for one each time would take quadratic time.
    let unclosed = template.rsplit('}').next().map_or(0, str::len);
    let mut parts = Vec::new();
    let mut rest = template;
    while let Some(at) = rest.find("${") {
        let (before, from) = rest.split_at(at);
        let escaped = before.strip_suffix('$');
        let opened = (escaped.is_none() && from.len() > unclosed).then(|| placeholder(from)).flatten();
        let (part, after) = opened.unwrap_or((Part::Text("${"), &from[2..]));
        parts.extend([Part::Text(escaped.unwrap_or(before)), part]);
        rest = after;
    }
    parts.push(Part::Text(rest));
    parts.retain(|part| *part != Part::Text(""));
    parts
}

/// The placeholder that `text` starts with, and what follows it.
fn placeholder(text: &str) -> Option<(Part<'_>, &str)> {
    let slot = PREFIXES.iter().find_map(|(prefix, kind)| {
        let (name, after) = text.strip_prefix(prefix)?.split_once('}')?;
        Some((Part::Slot(Slot { kind: *kind, name }), after))
    });
    slot.or_else(|| Some((Part::Text("$"), text.strip_prefix(DOLLAR)?)))
}

/// Writes a template piece by piece. Pieces that were escaped apart could join into an escape, or into a slot.
#[derive(Default)]
pub(crate) struct Writer(pub String);

impl Writer {
    pub fn text(&mut self, text: &str) {
        if self.0.ends_with('$') && text.starts_with('{') {
            self.0.push('$');
        }
        self.0 += &escape(text);
    }

    pub fn slot(&mut self, slot: impl fmt::Display) {
        let dollars = self.0.len() - self.0.trim_end_matches('$').len();
        self.0.truncate(self.0.len() - dollars);
        let _ = write!(self.0, "{}{slot}", DOLLAR.repeat(dollars));
    }
}

pub(crate) fn slots(template: &str) -> impl Iterator<Item = Slot<'_>> {
    parts(template).into_iter().filter_map(|part| if let Part::Slot(slot) = part { Some(slot) } else { None })
}

/// The slot that a template consists of, if it is nothing else.
pub(crate) fn sole_slot(template: &str) -> Option<Slot<'_>> {
    if let [Part::Slot(slot)] = parts(template)[..] { Some(slot) } else { None }
}

/// The template with another slot in place of each that `change` gives one for.
pub(crate) fn replace_slots(template: &str, change: impl Fn(Slot) -> Option<String>) -> String {
    if !slots(template).any(|slot| change(slot).is_some()) {
        return template.to_owned();
    }
    let mut written = Writer::default();
    for part in parts(template) {
        match part {
            Part::Text(text) => written.text(text),
            Part::Slot(slot) => written.slot(change(slot).unwrap_or_else(|| slot.to_string())),
        }
    }
    written.0
}

/// The text that a template stands for, if it has no slots.
pub(crate) fn literal(template: &str) -> Option<String> {
    parts(template)
        .into_iter()
        .map(|part| if let Part::Text(text) = part { Some(text) } else { None })
        .collect()
}

/// The template that stands for `text` itself.
pub(crate) fn escape(text: &str) -> String {
    text.replace("${", "$${")
}

/// The language that a string is written in, which decides how a value is encoded there so that it stays text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Syntax {
    Text,
    Url,
    Css,
    Script,
    Regex,
    /// A word from a fixed list, such as a role. It is filled in as text, and is never lifted or redacted.
    Word,
}

impl Syntax {
    /// `written` is what stands before it.
    pub fn encode(self, value: &str, written: &str) -> String {
        let escaped = |write: fn(&mut String, char) -> fmt::Result| {
            let mut out = String::new();
            for c in value.chars() {
                let _ = if c.is_ascii_alphabetic() { out.write_char(c) } else { write(&mut out, c) };
            }
            out
        };
        match self {
            Self::Text | Self::Word => value.to_owned(),
            // At the start it is the URL, or its base; anywhere else it is one component.
            Self::Url if written.is_empty() => value.to_owned(),
            Self::Url => percent_encode(value),
            // Digits may not start an identifier, but must stay plain in `:nth-child(…)`.
            Self::Css if written.ends_with('(') && value.bytes().all(|b| b.is_ascii_digit()) => {
                value.to_owned()
            }
            Self::Css => escaped(|out, c| write!(out, "\\{:x} ", u32::from(c))),
            // Right in any kind of string literal; outside one, only a plain number parses.
            Self::Script if value.bytes().all(|b| b.is_ascii_digit()) => value.to_owned(),
            Self::Script => value.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect(),
            Self::Regex => regex::escape(value),
        }
    }
}

/// Fills every slot in one pass, so that a value is never expanded again.
pub(crate) fn fill(
    template: &str,
    syntax: Syntax,
    lookup: &mut impl FnMut(Slot) -> Result<String>,
) -> Result<String> {
    let (mut filled, mut components) = (String::new(), Vec::new());
    for part in parts(template) {
        match part {
            Part::Text(text) => filled.push_str(text),
            Part::Slot(slot) => {
                components
                    .extend((syntax == Syntax::Url && !filled.is_empty()).then_some((filled.len(), slot)));
                filled.push_str(&syntax.encode(&lookup(slot)?, &filled));
            }
        }
    }
    refuse_dot_segments(&filled, &components).map(|()| filled)
}

/// No encoding keeps `..` from leading to another page. `slots` says where in `url` each value starts, in order.
fn refuse_dot_segments(url: &str, slots: &[(usize, Slot)]) -> Result<()> {
    let (mut slots, mut end) = (slots, 0);
    let mut segments = url.split(['?', '#']).take(1).flat_map(|path| path.split(['/', '\\']));
    while let Some(((_, slot), segment)) = slots.first().zip(segments.next()) {
        end += segment.len() + 1;
        let within = slots.partition_point(|(at, _)| *at < end);
        if within > 0 && matches!(&*percent_decode(segment), "." | "..") {
            return Err(Error::bad_input(format!(
                "{slot} would make \".\" or \"..\" of a part of the path, and so lead to another page. Give another value."
            )));
        }
        slots = &slots[within..];
    }
    Ok(())
}

pub(crate) fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// A template's text, with a space for each slot.
pub(crate) fn without_slots(template: &str) -> String {
    parts(template).into_iter().map(|part| if let Part::Text(text) = part { text } else { " " }).collect()
}

/// What an invocation shows where the caller must put a value.
pub(crate) const REQUIRED: &str = "<REQUIRED: string>";

/// Refuses a stand-in such as [`REQUIRED`] that a model copied without filling it in.
pub(crate) fn refuse_stand_in(text: &str) -> Result<()> {
    static STAND_IN: Lazy<Option<Regex>> = Lazy::new(|| Regex::new("<(REQUIRED|OPTIONAL)(:[^<>]*)?>").ok());
    let found = text.contains('<').then(|| STAND_IN.as_ref()?.find(text)).flatten();
    found.map_or(Ok(()), |found| {
        Err(Error::bad_input(format!(
            "{} is a placeholder. Put a real value in its place.",
            quote(found.as_str(), 60)
        )))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(template: &str, syntax: Syntax, value: &str) -> String {
        fill(template, syntax, &mut |_| Ok(value.to_owned())).unwrap()
    }

    #[test]
    fn a_value_is_never_expanded_again() {
        assert_eq!(filled("a ${ARG:x} b", Syntax::Text, "${SECRET:pass}"), "a ${SECRET:pass} b");
        assert_eq!(filled("$${ARG:x} `${y}` ${ARG:x", Syntax::Text, "!"), "${ARG:x} `${y}` ${ARG:x");
        for text in ["${ARG:x}", "$${ARG:x}", "$$", "${${"] {
            assert_eq!(filled(&escape(text), Syntax::Text, "!"), text);
        }
    }

    #[test]
    fn a_value_cannot_climb_out_of_its_place_in_a_path() {
        for (template, value) in
            [("/a/${ARG:x}/b", ".."), ("/a/${ARG:x}", "."), ("/a/%2e${ARG:x}?q", "."), ("/..${ARG:x}/", "")]
        {
            let refused = fill(template, Syntax::Url, &mut |_| Ok(value.to_owned())).unwrap_err();
            assert!(refused.to_string().starts_with("${ARG:x} would make"), "{refused}");
        }
        assert_eq!(filled("/../a${ARG:x}/./?q=/${ARG:x}", Syntax::Url, ".."), "/../a.././?q=/..");
        assert_eq!(filled("${ARG:x}/b", Syntax::Url, "http://a/.."), "http://a/../b");
    }

    #[test]
    fn a_value_is_encoded_for_where_it_lands() {
        assert_eq!(filled("http://a/?q=${ARG:x}", Syntax::Url, "é+&/"), "http://a/?q=%C3%A9%2B%26%2F");
        assert_eq!(filled("${OUT:x}/edit", Syntax::Url, "http://a/1"), "http://a/1/edit");
        assert_eq!(filled("[a=\"${ARG:x}\"]", Syntax::Css, "b\"]"), "[a=\"b\\22 \\5d \"]");
        assert_eq!(filled("f('${ARG:x}')", Syntax::Script, "'a"), "f('\\u0027\\u0061')");
        assert_eq!(filled("^${ARG:x}$", Syntax::Regex, "a+b"), "^a\\+b$");
    }
}
