//! What a step's input was to the site, and what it entered.

use serde_json::Value;

use crate::model::memory::recording::{Facts, Gesture};
use crate::model::requests::Transport;
use crate::model::script::step::Step;
use crate::model::script::traits::{Action, Traits};
use crate::model::text::address::without_query;
use crate::model::text::template::strings;
use crate::page::Trace;

/// `last` is the gesture before it, and `url` is where the tab is now.
pub(in crate::steps) fn gesture_of(
    step: &Step,
    action: Action,
    trace: &Trace,
    last: Gesture,
    url: &str,
) -> Gesture {
    let facts = || trace.touches.iter().map(|touch| &touch.facts);
    let searches = !trace.touches.is_empty() && facts().all(|it| it.searches);
    let browses = |it: &Facts| {
        (it.expanded.is_some() && it.flipped) || it.identity.role == "tab" || followed_link(it, trace, url)
    };
    match (action, step.text_param("key")) {
        _ if searches && (action.presses() || (action.fills() && !action.uploads())) => Gesture::Search,
        _ if action.fills() => Gesture::Fill,
        (Action::Key, Some("Enter")) if last == Gesture::Search && trace.touches.is_empty() => {
            Gesture::Search
        }
        (Action::Hover | Action::Scroll | Action::Read, _) | (Action::Key, Some("Escape")) => Gesture::Browse,
        (Action::Click, _) if facts().any(browses) => Gesture::Browse,
        (Action::Open | Action::History(_), _) => Gesture::None,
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
pub(in crate::steps) fn entered(step: &Step, traits: &Traits) -> Vec<Vec<String>> {
    let texts = |value: &Value| if value.is_number() { vec![value.to_string()] } else { strings(value) };
    traits.entered(&step.params).into_iter().map(texts).collect()
}
