//! What is noted of arguments, addresses, pages and answers, in order to know when they have changed.

use std::collections::BTreeMap;

use once_cell::sync::Lazy;
use regex::Regex;
use scraper::{ElementRef, Html};
use serde_json::Value;
use url::Url;

use super::shape::Features;
use crate::model::requests::sounds_like_failure;
use crate::model::script::arguments::Args;
use crate::model::text::address::{components, looks_like_id};
use crate::model::text::meaning::{is_irreversible, listed};
use crate::model::text::quote;
use crate::plans::html::{Form, Kind, all, label_of, normal, notices, own_texts, tag};
use crate::plans::reply::Reply;

/// A value that is shorter than this may stand in a request by chance.
const DISTINCTIVE: usize = 6;

/// Whether it reads as made by a machine: a nonce, a signature, a time or a long id.
pub(in crate::plans) fn is_token(text: &str) -> bool {
    let is_random = |run: &str| {
        let changes =
            run.as_bytes().windows(2).filter(|it| it[0].is_ascii_digit() != it[1].is_ascii_digit()).count();
        let is_hex = run.bytes().all(|byte| byte.is_ascii_hexdigit());
        let capitals = run.bytes().filter(u8::is_ascii_uppercase).count();
        (run.len() >= 8 && (changes >= 3 || (is_hex && changes > 0)))
            || (run.len() >= 10 && is_hex)
            || (run.len() >= 20 && (run.len() / 4..run.len()).contains(&capitals))
    };
    !text.contains(char::is_whitespace) && text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random)
}

/// Its words, without those that differ from run to run.
fn gist(text: &str, args: &Args) -> String {
    let values = args.values().map(|value| normal(value)).filter(|value| value.len() > 1);
    let rest = values.fold(normal(text), |text, value| text.replace(&value, " "));
    let words = rest.split(|c: char| !c.is_alphanumeric());
    Vec::from_iter(words.filter(|word| !word.is_empty() && !word.contains(char::is_numeric))).join(" ")
}

fn without_digits(name: &str) -> String {
    if is_token(name) { String::new() } else { name.replace(char::is_numeric, "") }
}

/// The kinds of value that a page may treat in a way of its own. `uses` counts each argument's places in the plan.
pub(super) fn of_args(args: &Args, uses: &BTreeMap<String, usize>, is_scripted: bool) -> Features {
    let mut features = Features::default();
    for (name, value) in args {
        let kinds = [
            ("is empty", value.is_empty()),
            ("has spaces around it", value.trim() != value),
            ("has several lines", is_scripted && value.contains('\n')),
            ("is a fraction", is_scripted && value.contains('.') && value.parse::<f64>().is_ok()),
        ];
        kinds
            .iter()
            .filter(|(_, is_so)| *is_so)
            .for_each(|(kind, _)| features.closed(format!("{name} {kind}")));
        // Until it has been seen to vary, one of its places may be a constant that happened to be equal.
        if value.len() < DISTINCTIVE && uses.get(name).is_some_and(|count| *count > 1) {
            features.open(&format!("{name}={value}"));
        }
    }
    features
}

/// With `pins_ids`, an id that every run has had must be there too.
pub(super) fn of_address(url: &Url, args: &Args, pins_ids: bool, features: &mut Features) {
    features.closed(url.origin().ascii_serialization());
    features.closed_as(&format!("depth {}", url.path().matches('/').count()), url.path().to_owned());
    for (n, part) in components(&url[..url::Position::AfterQuery]).iter().enumerate() {
        let place = part.key.clone().unwrap_or_else(|| n.to_string());
        let is_given =
            args.values().any(|value| !value.is_empty() && normal(&part.value).contains(&normal(value)));
        let is_id = part.value.contains(char::is_numeric) || looks_like_id(&part.value);
        if is_given || is_token(&part.value) || (is_id && !pins_ids) {
            continue;
        }
        match is_irreversible(&part.value) {
            true => {
                features.closed_as(&format!("{place}={}", without_digits(&part.value)), part.value.clone())
            }
            false => features.open(&format!("{place}={}", part.value)),
        }
    }
}

pub(super) fn of_form(form: &Form, element: Option<ElementRef>, args: &Args) -> Features {
    let mut features = Features::default();
    for name in ["method", "enctype", "accept-charset"] {
        let value = element.and_then(|it| it.attr(name));
        value.iter().for_each(|value| features.closed(format!("{name}={}", value.to_lowercase())));
    }
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for control in &form.controls {
        let (label, name) = (gist(&form.label(control), args), without_digits(control.name));
        let flags = ["required", "disabled", "readonly", "multiple", "formaction", "formmethod"];
        let flags = Vec::from_iter(flags.into_iter().filter(|flag| control.has(flag))).join(" ");
        let kind = control.element.attr("type").unwrap_or(tag(control.element));
        // A list of boxes has one for each record, and what they say is data.
        let is_of_many =
            matches!(control.kind, Kind::Box | Kind::Radio) && form.named(control.name).nth(1).is_some();
        let says =
            if is_of_many || control.name.is_empty() && control.kind != Kind::Button { "" } else { &label };
        let words =
            format!("{kind} {} {flags}", quote(if label.is_empty() { control.name } else { &label }, 60));
        let feature = format!("{kind} {name} {flags}");
        match control.kind {
            Kind::Button if element.is_some() && !control.name.is_empty() => {
                features.closed_as(
                    &format!("{feature} {}", gist(control.own_value(), args)),
                    words.trim().to_owned(),
                );
            }
            _ => features.closed_as(&feature, words.trim().to_owned()),
        }
        features.open(&format!("{feature} {says}"));
        *counts.entry(format!("{feature} {says}")).or_default() +=
            usize::from(!is_of_many && !says.is_empty());
    }
    // With two of a kind, the step would no longer know which is meant.
    counts
        .iter()
        .filter(|(_, count)| **count == 1)
        .for_each(|(feature, _)| features.open(&format!("one {feature}")));
    features
}

pub(super) fn of_heading(html: &Html, args: &Args) -> Features {
    let mut features = Features::default();
    all(html, "h1, legend").into_iter().for_each(|heading| features.open(&gist(&label_of(heading), args)));
    features
}

/// The page's own code, and the addresses of its script files.
pub(super) fn of_scripts(page: &Reply, html: &Html, args: &Args) -> (Features, Vec<Url>) {
    let (mut features, mut files) = (Features::default(), Vec::new());
    for element in html.root_element().descendent_elements() {
        let handlers = element.value().attrs().filter(|(name, _)| name.starts_with("on"));
        handlers.for_each(|(name, code)| add_code(code, &format!("an {name} handler"), args, &mut features));
        let kind = element.attr("type").unwrap_or_default().to_lowercase();
        let is_script =
            tag(element) == "script" && (matches!(&*kind, "" | "module") || kind.ends_with("script"));
        let is_preload = element.attr("rel") == Some("modulepreload");
        let file = element.attr(if is_preload { "href" } else { "src" }).filter(|_| is_script || is_preload);
        match file.and_then(|link| page.resolve(link)) {
            Some(url) => {
                features.closed(url[..url::Position::AfterPath].to_owned());
                files.push(url);
            }
            None if is_script => {
                add_code(&String::from_iter(own_texts(element)), "other code", args, &mut features)
            }
            None => {}
        }
    }
    (features, files)
}

/// Servers write data and tokens into their pages' scripts, so the code counts apart from its literals.
fn add_code(code: &str, words: &str, args: &Args, features: &mut Features) {
    static PIECE: Lazy<Option<Regex>> = Lazy::new(|| {
        Regex::new(r#"(?s)"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|-?[0-9][\w.]*|[\w$]+|[^\s\w{}\[\],:]"#).ok()
    });
    let mut skeleton = String::new();
    for piece in PIECE.iter().flat_map(|pattern| pattern.find_iter(code)).map(|found| found.as_str()) {
        let is_text = piece.len() > 1 && piece.starts_with(['"', '\'']);
        if is_text || piece.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit()) {
            let is_given = args.values().any(|value| value.len() > 2 && piece.contains(value));
            let is_dated = is_text && piece.matches(char::is_numeric).count() > 5;
            if !is_given && !is_dated && !is_token(piece) {
                features.open(piece);
            }
        } else if !listed("true false null", piece) {
            skeleton.extend([piece, " "]);
        }
    }
    features.closed_as(&skeleton, words.to_owned());
}

/// What kind of answer it is.
pub(super) fn of_status(reply: &Reply) -> Features {
    let mut features = Features::default();
    let class = |status: u16| if status == 304 { 2 } else { status / 100 };
    features
        .closed_as(&format!("first {}", class(reply.first_status)), format!("status {}", reply.first_status));
    features.closed_as(&format!("last {}", class(reply.status)), format!("status {}", reply.status));
    if reply.asks_for_password() {
        features.closed("a page that asks for a password".to_owned());
    }
    features
}

/// The page's error messages, which may be there to be shown later.
pub(super) fn of_errors(html: &Html, args: &Args) -> Features {
    let mut features = Features::default();
    for notice in notices(html) {
        let gist = gist(&notice.text, args);
        if notice.is_error || sounds_like_failure(&gist) {
            features.closed_as(&gist, notice.text);
        }
    }
    features
}

/// The verdicts of a JSON answer, which a script may word in its own way. With `has_keys`, its structure too.
pub(super) fn of_json(json: &Value, has_keys: bool) -> Features {
    let mut features = Features::default();
    features.open("json");
    let mut level = vec![(String::new(), json)];
    for depth in 0..4 {
        let mut next = Vec::new();
        for (path, value) in level {
            match value {
                Value::Array(items) => next.extend(items.iter().map(|item| (format!("{path}/*"), item))),
                Value::Object(members) => {
                    for (key, member) in members {
                        let path = format!("{path}/{}", without_digits(key));
                        let is_verdict = member.is_boolean() || listed("status state result outcome", key);
                        if depth == 0 && is_verdict && !member.is_object() && !member.is_array() {
                            features.open(&format!("{path}={member}"));
                        }
                        if has_keys {
                            features.closed(path.clone());
                        }
                        next.push((path, member));
                    }
                }
                _ => {}
            }
        }
        level = next;
    }
    features
}

/// The classes inside what is read. A style may hide a part that has a new one.
pub(super) fn of_content<'a>(read: impl IntoIterator<Item = ElementRef<'a>>, features: &mut Features) {
    let inner = read.into_iter().flat_map(|element| element.descendent_elements().skip(1));
    for element in inner.filter(|it| it.text().any(|text| !text.trim().is_empty())) {
        let classes = element.value().classes().filter(|class| !class.contains(char::is_numeric));
        classes.for_each(|class| features.closed(format!("class {class}")));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_are_told_from_words() {
        for token in
            ["3f9c0a7be1", "1767225600000", "xYzQwErTyUiOpAsDfGhJkL", "a1b2c3d4", "9b1deb4d-3b7d-4bad"]
        {
            assert!(is_token(token), "{token}");
        }
        for word in
            ["replyto-comment", "application/json", "zeta1000", "ACTIVE_ONLY", "getUserAccountSettings", "42"]
        {
            assert!(!is_token(word), "{word}");
        }
    }
}
