//! A step in a few everyday words, for a person who has just shown it.

use serde_json::Value;

use super::recipe;
use super::step::{Identity, Step};
use super::traits::{Action, Field, Gives, Param, Traits};
use crate::model::text::template::{SlotKind, slots};
use crate::model::text::{clip, plain};

/// `element` is what the step's target found, if that is known. Otherwise the target speaks for itself.
pub(crate) fn phrase(step: &Step, traits: &Traits, element: Option<&Identity>) -> String {
    let query = step.target().and_then(|target| target.query().cloned());
    let named = query.as_ref().and_then(|it| it.words()).or(element.and_then(|it| it.name.as_deref()));
    let kind = query.as_ref().and_then(|it| it.role.as_deref()).or(element.map(|it| it.role.as_str()));
    let kind = kind.filter(|kind| !matches!(*kind, "generic" | "none" | "clickable"));
    let it = named
        .filter(|name| !name.is_empty())
        .map_or_else(|| format!("the {}", kind.unwrap_or("element")), said);
    let row =
        query.as_ref().and_then(|it| it.within.as_ref()?.query()?.has.as_ref()?.query()?.words().map(said));
    let it = row.map_or(it.clone(), |row| format!("{it} beside {row}"));
    let value = traits.param(Param::Value).and_then(|key| step.params.get(key));
    let each =
        value.map_or(&[][..], |value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    let given = Vec::from_iter(each.iter().map(|value| said(&plain(value)))).join(" and ");
    let text = |key: &str| step.text_param(key).unwrap_or_default();
    let words = match traits.action {
        _ if step.is_loop() => format!("Do {} steps {}", step.steps.len(), recipe::loop_head(step)),
        Action::Open => format!("Open {}", said(text("url")).trim_matches(['“', '”'])),
        Action::History(0) => "Load the page again".to_owned(),
        Action::History(by) => format!("Go {}", if by < 0 { "back" } else { "forward" }),
        Action::Click if step.params.contains_key("clickCount") => format!("Double-click {it}"),
        Action::Click => format!("Click {it}"),
        Action::Key => format!("Press {}", text("key").replace("ControlOrMeta", "Control")),
        Action::Fill(Field::Text) => format!("Type {given} into {it}"),
        Action::Fill(Field::Choice) => format!("Choose {given} in {it}"),
        Action::Fill(Field::Toggle) if value == Some(&Value::Bool(false)) => format!("Untick {it}"),
        Action::Fill(Field::Toggle) => format!("Tick {it}"),
        Action::Fill(Field::File) => format!("Upload {given}"),
        Action::PageTool => format!("Call the page's tool {} with {given}", said(text("name"))),
        Action::Hover => format!("Point at {it}"),
        Action::Scroll => "Scroll".to_owned(),
        Action::Drag => format!("Drag {it} to its new place"),
        Action::Answer if value.is_some() => format!("Answer the page's question with {given}"),
        Action::Answer => format!(
            "Answer {}",
            if step.params.get("accept") == Some(&true.into()) { "OK" } else { "Cancel" }
        ),
        Action::Request if step.target().is_some() => format!("Save the file that {it} gives"),
        _ if traits.gives == Gives::Rows => "Keep the rows".to_owned(),
        _ if traits.gives == Gives::Text => "Keep the text".to_owned(),
        _ => recipe::action(step),
    };
    let output = step.output.as_ref().map(|name| format!(" as {name}")).unwrap_or_default();
    format!("{words}{output}{}", if step.optional { ", if it is there" } else { "" })
}

/// A template in quotes, with each slot's name in braces. One that is only a slot needs no quotes.
fn said(template: &str) -> String {
    let text = slots(template).fold(template.to_owned(), |text, slot| {
        let kind = if slot.kind == SlotKind::Secret { "secret " } else { "" };
        text.replace(&slot.to_string(), &format!("{{{kind}{}}}", slot.name))
    });
    let is_slot = slots(template).next().is_some_and(|slot| slot.to_string() == template);
    if is_slot { text } else { format!("“{}”", clip(&text.replace('\n', " "), 80)) }
}
