//! A flow's templates and targets as JavaScript expressions.

use heck::AsLowerCamelCase;
use serde_json::Value;

use super::{JAVASCRIPT_WORDS, Names, quoted};
use crate::model::script::step::Step;
use crate::model::script::target::{Query, Target};
use crate::model::text::template::{Part, Slot, SlotKind, literal, parts, slots, sole_slot, strings};
use crate::model::to_json;

/// What the script itself declares.
const TAKEN: &str = "args outputs page browser context flow main signIn bind secret find shows act open click hover \
    fill choose check press upload download extract textOf expect expectWrite list valueOf pass options pending answers squeezed textsOf cssEscape until settle";

pub(super) fn variable(name: &str) -> String {
    Names::avoiding(&format!("{JAVASCRIPT_WORDS} {TAKEN}")).take(AsLowerCamelCase(name))
}

pub(super) fn member(key: &str) -> String {
    let is_word = key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_word { format!(".{key}") } else { format!("[{}]", quoted(key)) }
}

fn slot(slot: Slot) -> String {
    let path = String::from_iter(slot.name.split('.').skip(1).map(member));
    match slot.kind {
        SlotKind::Arg => format!("args{}", member(slot.name)),
        SlotKind::Secret => format!("secret({})", quoted(slot.name)),
        SlotKind::Out if path.is_empty() => format!("valueOf(outputs{})", member(slot.name)),
        SlotKind::Out => format!("outputs{}{path}", member(slot.root())),
        SlotKind::Item => variable(slot.root()) + &path,
        SlotKind::Pass => format!("{}Pass", variable(slot.root())),
    }
}

/// `escape` names the function that keeps a value from being read as syntax. One that starts the text is left as it is.
pub(super) fn escaped(template: &str, escape: &str) -> String {
    let all = parts(template);
    let piece = |(i, part): (usize, &Part)| match part {
        Part::Text(text) => {
            let literal = quoted(text);
            literal[1..literal.len() - 1].replace('`', "\\`").replace('$', "\\$")
        }
        Part::Slot(it) if escape.is_empty() || i == 0 => format!("${{{}}}", slot(*it)),
        Part::Slot(it) => format!("${{{escape}({})}}", slot(*it)),
    };
    match (&all[..], literal(template)) {
        (_, Some(text)) => quoted(&text),
        ([Part::Slot(it)], _) if matches!(it.kind, SlotKind::Arg | SlotKind::Secret) => slot(*it),
        _ => format!("`{}`", String::from_iter(all.iter().enumerate().map(piece))),
    }
}

pub(super) fn text(template: &str) -> String {
    escaped(template, "")
}

/// Any JSON. A text that is one placeholder is that value, whatever its type.
pub(super) fn value(json: &Value) -> String {
    match json {
        Value::String(template) => sole_slot(template).map_or_else(|| text(template), slot),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(value)).join(", ")),
        Value::Object(members) if members.is_empty() => "{}".to_owned(),
        Value::Object(members) => {
            let key = |key: &str| member(key).strip_prefix('.').map_or_else(|| quoted(key), str::to_owned);
            format!(
                "{{ {} }}",
                Vec::from_iter(members.iter().map(|(name, it)| format!("{}: {}", key(name), value(it))))
                    .join(", ")
            )
        }
        other => other.to_string(),
    }
}

pub(super) fn locator(target: &Target) -> String {
    let Some(query) = target.query() else { return "page.locator(\":not(*)\")".to_owned() };
    let Query { role, name, label, text: words, placeholder, test_id, css, within, has, at, nth, exact } =
        query;
    let exactly = if *exact { ", exact: true" } else { "" };
    let by = |method: &str, wanted: &String| {
        format!("{method}({}{})", text(wanted), if *exact { ", { exact: true }" } else { "" })
    };
    let own = match (role.as_deref(), name) {
        (Some("iframe"), _) => Some("locator(\"iframe\")".to_owned()),
        (Some("clickable"), name) => name.as_ref().map(|name| by("getByText", name)),
        (Some(role), Some(name)) => {
            Some(format!("getByRole({}, {{ name: {}{exactly} }})", quoted(role), text(name)))
        }
        (Some(role), None) => Some(format!("getByRole({})", quoted(role))),
        _ => None,
    };
    let others = [
        label.as_ref().map(|it| by("getByLabel", it)),
        words.as_ref().map(|it| by("getByText", it)),
        placeholder.as_ref().map(|it| by("getByPlaceholder", it)),
        test_id.as_ref().map(|it| format!("getByTestId({})", text(it))),
        css.as_ref().map(|it| format!("locator({})", escaped(it, "cssEscape"))),
    ];
    let own = own.or(others.into_iter().flatten().next()).unwrap_or_else(|| "locator(\"*\")".to_owned());
    let mut chain = format!("{}.{own}", within.as_ref().map_or("page".to_owned(), locator));
    chain.extend(has.iter().map(|has| format!(".filter({{ has: {} }})", locator(has))));
    let place = nth.map(|nth| nth.to_string()).or(at.as_ref().map(|at| format!("Number({})", text(at))));
    chain.extend(place.map(|place| format!(".filter({{ visible: true }}).nth({place})")));
    chain
}

/// The step's locator. Playwright spells some names otherwise, so one sure fallback may go with it.
pub(super) fn aim(step: &Step, own: &Target) -> String {
    let values = |target: &Target| {
        Vec::from_iter(strings(&to_json(target)).iter().flat_map(|text| slots(text).map(|it| it.to_string())))
    };
    let is_sure = |css: &str| !css.contains([' ', '>']) && (css.starts_with('#') || css.contains("[name="));
    let mut alike =
        step.fallbacks.iter().filter(|it| values(own).iter().all(|value| values(it).contains(value)));
    let sure = alike.find(|it| it.query().and_then(|it| it.css.as_deref()).is_some_and(is_sure));
    match sure.filter(|_| own.query().is_some_and(|it| it.css.is_none())) {
        Some(fallback) => format!("[{}, {}]", locator(own), locator(fallback)),
        None => locator(own),
    }
}
