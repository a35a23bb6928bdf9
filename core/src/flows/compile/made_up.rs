//! Recognises values that the site made up, such as a new row's id, and finds where a replay can read them.

use serde_json::json;

use super::lift::replace_words;
use crate::model::memory::recording::Entry;
use crate::model::script::step::Step;
use crate::model::text::address::{Component, components, looks_like_id};
use crate::model::text::meaning::{listed, words};
use crate::model::text::naming::slug;

/// Whether a part of an address is an id, or a slug that the site made of a typed value.
pub(super) fn is_made_up<'a>(component: &Component, mut typed: impl Iterator<Item = &'a str>) -> bool {
    let is_slug = typed.any(|value| value != component.value && slug(value) == component.value);
    is_slug || (looks_like_id(&component.value) && !component.is_paging())
}

pub(super) fn id_tokens(text: &str) -> impl Iterator<Item = &str> {
    let tokens = text.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c));
    // In "row-251" the id may be the whole, or only the number.
    tokens
        .flat_map(|token| [token, token.rsplit(['-', '_']).next().unwrap_or_default()])
        .filter(|token| looks_like_id(token))
}

/// Whether a part of an address says how things went or what the page is for, which no record is called.
pub(super) fn is_page_word(part: &str) -> bool {
    const WORDS: &str = "success successful thanks thank you done complete completed confirm confirmed confirmation ok \
        saved sent list index home edit view show new dashboard settings";
    words(part).iter().all(|word| listed(WORDS, word))
}

pub(super) fn mentions(text: &str, token: &str) -> bool {
    replace_words(text, token, "") != text
}

/// A step that reads `id` again, if `entry` is where the task learnt it.
pub(super) fn reader(entry: &Entry, step: &Step, id: &str) -> Option<Step> {
    from_url(entry, id)
        .or_else(|| {
            let pattern = text_pattern(entry.text.as_deref().filter(|_| entry.reads_text())?, id)?;
            let mut reader = Step { output: None, pre: Vec::new(), expect: Vec::new(), ..step.clone() };
            reader.params.insert("match".to_owned(), pattern.into());
            Some(reader)
        })
        .or_else(|| {
            // A message's own element is not known, so it is found by the words before the id.
            let pattern = entry.alerts.iter().find_map(|alert| text_pattern(&alert.text, id))?;
            Some(Step::new("get_text", json!({"match": pattern}))).filter(|_| !pattern.starts_with('^'))
        })
}

fn from_url(entry: &Entry, id: &str) -> Option<Step> {
    let url = &entry.url_after;
    let all = components(url);
    let place =
        all.iter().position(|component| component.value == id).filter(|_| *url != entry.url_before)?;
    let pattern = match (&all[place].key, place.checked_sub(1).map(|before| &all[before])) {
        (Some(key), _) => format!("[?&]{}=([^&#]+)", regex::escape(key)),
        (None, Some(before)) if !looks_like_id(&before.value) => {
            format!("/{}/([^/?#]+)", regex::escape(&url[before.range.clone()]))
        }
        _ => format!("^(?:[^/]*/){{{}}}([^/?#]+)", url[..all[place].range.start].matches('/').count()),
    };
    Some(Step::new("get_url", json!({"match": pattern})))
}

/// A pattern that finds, in a text like this one, what stands where `id` does.
fn text_pattern(text: &str, id: &str) -> Option<String> {
    let shape = match () {
        () if id.bytes().all(|byte| byte.is_ascii_digit()) => r"(\d+)",
        () if looks_like_id(id) => r"([\w-]*\d[\w-]*)",
        () if !id.contains(' ') => r"([\w@.-]*\w)",
        () => r"(.*\S)",
    };
    let before = replace_words(text, id, "\0").split_once('\0')?.0.trim_end().to_owned();
    let lead = before.split_whitespace().rev().take(2).collect::<Vec<_>>();
    let leads = (1..=lead.len()).map(|count| {
        lead[..count].iter().rev().map(|word| regex::escape(word)).collect::<Vec<_>>().join(r"\s+")
    });
    // A lone "#" says too little, so the word before it is taken too.
    let patterns =
        leads.filter(|lead| lead.contains(char::is_alphabetic)).map(|lead| format!(r"{lead}\s*{shape}"));
    let finds_it = |pattern: &String| {
        regex::Regex::new(pattern)
            .ok()
            .and_then(|it| it.captures(text))
            .is_some_and(|groups| &groups[1] == id)
    };
    patterns.chain([format!(r"^\W*{shape}")]).find(finds_it)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_finds_the_next_id_in_the_same_place() {
        for (text, id, next, found) in [
            ("2 items. Order #1042 is placed", "1042", "11 items. Order #7 is placed", "7"),
            ("Ticket: AB-12-X9", "AB-12-X9", "Ticket: ZZ-3", "ZZ-3"),
            ("1042", "1042", "9", "9"),
        ] {
            let pattern = regex::Regex::new(&text_pattern(text, id).unwrap()).unwrap();
            assert_eq!(&pattern.captures(next).unwrap()[1], found);
        }
    }
}
