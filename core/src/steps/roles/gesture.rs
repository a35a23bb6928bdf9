//! What a step's input was to the site, and what it entered.

use serde_json::Value;

use crate::model::memory::recording::{Facts, Gesture};
use crate::model::requests::{Transport, acts_by_get};
use crate::model::script::step::Step;
use crate::model::text::address::without_query;
use crate::model::text::template::strings;
use crate::page::Trace;

/// `last` is the gesture before it, and `url` is where the tab is now.
pub(in crate::steps) fn gesture_of(step: &Step, trace: &Trace, last: Gesture, url: &str) -> Gesture {
    let facts = || trace.touches.iter().map(|touch| &touch.facts);
    let searches = !trace.touches.is_empty() && facts().all(|it| it.searches);
    let browses = |it: &Facts| {
        (it.expanded.is_some() && it.flipped) || it.identity.role == "tab" || followed_link(it, trace, url)
    };
    match (step.tool.as_str(), step.text_param("key")) {
        ("type" | "select_option" | "check" | "fill_form" | "click" | "press_key", _) if searches => {
            Gesture::Search
        }
        ("type" | "select_option" | "check" | "fill_form" | "upload", _) => Gesture::Fill,
        ("press_key", Some("Enter")) if last == Gesture::Search && trace.touches.is_empty() => {
            Gesture::Search
        }
        ("hover" | "scroll" | "extract" | "get_text", _) | ("press_key", Some("Escape")) => Gesture::Browse,
        ("click", _) if facts().any(browses) => Gesture::Browse,
        ("navigate" | "open_tab" | "go_back" | "go_forward" | "reload", _) => Gesture::None,
        _ => Gesture::Press,
    }
}

/// Whether the element is a link, and the tab went where it points.
pub(in crate::steps) fn followed_link(facts: &Facts, trace: &Trace, url: &str) -> bool {
    let is_stub = |href: &str| href.ends_with('#') || facts.setting.url.as_deref() == Some(href);
    let was_loaded = |href: &str| {
        let mut pages = trace.ledger.exchanges().iter().filter(|it| it.transport == Transport::Document);
        pages.any(|it| it.line.method == "GET" && without_query(&it.line.url) == without_query(href))
    };
    facts.href.as_deref().is_some_and(|href| !is_stub(href) && (href == url || was_loaded(href)))
}

/// What the step entered in each element that it used.
pub(in crate::steps) fn entered(step: &Step) -> Vec<Vec<String>> {
    let texts = |value: &Value| if value.is_number() { vec![value.to_string()] } else { strings(value) };
    match step.params.get("fields").and_then(Value::as_array) {
        Some(fields) => fields.iter().map(|field| texts(&field["value"])).collect(),
        None => {
            ["text", "value", "paths"].iter().filter_map(|key| step.params.get(*key)).map(texts).collect()
        }
    }
}

/// Whether an action has to count as a write when nobody saw what came of it. Going to an address sends a GET.
pub(in crate::steps) fn could_write(step: &Step) -> bool {
    match step.tool.as_str() {
        "navigate" | "open_tab" => step.text_param("url").is_some_and(acts_by_get),
        "login"
        | "extract"
        | "get_text"
        | "wait_for_selector"
        | "wait_for_response"
        | "wait_for_network_idle" => false,
        _ => true,
    }
}
