//! Tells a site's own words from its data. In doubt, a word is data: a thinner record is the smaller loss.

use std::collections::{HashSet, VecDeque};

use once_cell::sync::Lazy;

use crate::model::memory::site::Bearings;
use crate::model::script::target::{Query, Target};

/// Words that are part of most sites' addresses and controls.
static VOCABULARY: Lazy<HashSet<&str>> =
    Lazy::new(|| include_str!("vocabulary.txt").split_whitespace().collect());
/// A control in a row is the same in every row if it starts with one of these.
const ROW_ACTIONS: [&str; 12] = [
    "add", "approve", "archive", "change", "copy", "delete", "details", "download", "edit", "open", "remove",
    "view",
];
const LONGEST_NAME: usize = 60;
const VALUES_KEPT: usize = 200;

pub(super) fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// The word, and what its singular would be if it is a plural.
pub(super) fn forms(word: &str) -> impl Iterator<Item = String> {
    let endings = [("", ""), ("s", ""), ("es", ""), ("ies", "y")];
    endings
        .into_iter()
        .filter_map(|(ending, singular)| Some(format!("{}{singular}", word.strip_suffix(ending)?)))
}

pub(super) fn is_common(word: &str) -> bool {
    forms(word).any(|form| VOCABULARY.contains(form.as_str()))
}

/// The latest values that a session has typed, chosen or found in an address.
#[derive(Default)]
pub(super) struct Values(VecDeque<Vec<String>>);

impl Values {
    pub fn add(&mut self, value: &str) {
        let value: Vec<String> = words(value).take(12).collect();
        if !value.is_empty() && !self.0.contains(&value) {
            self.0.truncate(VALUES_KEPT - 1);
            self.0.push_front(value);
        }
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.0.iter().flatten().any(|known| known == word)
    }

    fn has(&self, value: &[String]) -> bool {
        self.0.iter().any(|known| known == value)
    }
}

/// Judges the names on one page.
pub(super) struct Sieve<'a> {
    pub values: &'a Values,
    pub pattern: &'a str,
    /// The page's title, its first headings and its fields' values.
    pub subject: &'a str,
}

/// A control, as far as it bears on whether its name is data.
pub(super) struct Named<'a> {
    pub role: &'a str,
    pub name: &'a str,
    pub bearings: &'a Bearings,
    /// For a link: the pattern that it leads to, and whether it has a query.
    pub link: Option<(String, bool)>,
}

impl Sieve<'_> {
    /// Whether the name belongs to the page, and would be the same with other data.
    pub fn passes(&self, Named { role, name, bearings, link }: &Named) -> bool {
        let all: Vec<String> = words(name).collect();
        let has_figures = name.contains(|c: char| c.is_numeric() || c == '@') || name.contains("${");
        if all.is_empty() || has_figures || name.chars().count() > LONGEST_NAME || self.values.has(&all) {
            return false;
        }
        let (leads_to, has_query) = link.as_ref().map_or(("", false), |(to, query)| (to.as_str(), *query));
        let picks_data = has_query || leads_to.contains(":id");
        let is_plain = |word: &str| is_common(word) || is_in(self.pattern, word) || is_in(leads_to, word);
        if all.iter().all(|word| is_plain(word)) {
            let names_its_page = !picks_data && all.iter().any(|word| is_in(leads_to, word));
            return bearings.row.is_none() || names_its_page || ROW_ACTIONS.contains(&all[0].as_str());
        }
        if bearings.row.is_some() || bearings.may_bear_data || picks_data {
            return false;
        }
        let is_label = !matches!(*role, "button" | "link");
        // A heading often repeats a lone word of the page's own, as "Anmelden" does.
        let may_echo = self.pattern.contains(":id") || all.len() > 1;
        let written = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        all.iter().zip(written).enumerate().filter(|(_, (word, _))| !is_plain(word)).all(
            |(n, (word, written))| {
                let is_proper_noun = n > 0 && !is_label && written.starts_with(char::is_uppercase);
                let is_echo = may_echo && words(self.subject).any(|said| said == *word);
                !is_proper_noun && !is_echo && !self.values.has_word(word)
            },
        )
    }

    /// Whether a target holds nothing but structure. `name` is its element's, if that has passed.
    pub fn passes_target(&self, target: &Target, name: Option<&str>) -> bool {
        let Some(query @ Query { has: None, nth: None, .. }) = target.query() else { return false };
        let is_name = |text: &String| name.is_some_and(|name| words(name).eq(words(text)));
        let is_container = |within: &Target| {
            let name = within.query().and_then(|query| query.name.as_deref());
            !within.is_in_row()
                && self.passes_target(within, name.filter(|name| words(name).all(|it| is_common(&it))))
        };
        [&query.name, &query.label, &query.text, &query.placeholder].into_iter().flatten().all(is_name)
            && [&query.css, &query.test_id].into_iter().flatten().all(|mark| self.passes_mark(mark))
            && query.within.as_ref().is_none_or(is_container)
    }

    /// A selector or a test id passes if it is made of tags, ids, classes and field names, none made of data.
    fn passes_mark(&self, mark: &str) -> bool {
        let bare = mark.replace("[name=", " ").replace("[type=", " ");
        let is_simple = bare.chars().all(|c| c.is_ascii_alphanumeric() || " #.>-_\"']".contains(c));
        let is_data = |word: &str| {
            // "h1" and "password2" are numbered, and "row-7" has an id.
            let stem = word.strip_suffix(|c: char| c.is_ascii_digit()).unwrap_or(word);
            let is_shown = self.values.has_word(word) || words(self.subject).any(|said| said == word);
            stem.is_empty()
                || stem.contains(char::is_numeric)
                || (is_shown && !is_common(word) && !is_in(self.pattern, word))
        };
        is_simple && mark.len() <= 100 && !words(mark).any(|word| is_data(&word))
    }
}

/// Whether a pattern has the word, which its site has then shown to be its own.
fn is_in(pattern: &str, word: &str) -> bool {
    words(pattern).any(|part| part != "id" && forms(word).any(|form| forms(&part).any(|other| other == form)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_hold_data_do_not_pass() {
        let mut values = Values::default();
        values.add("Quarterly zebra");
        let sieve = Sieve { values: &values, pattern: "/widgets/:id", subject: "Change widget kettle" };
        let passes = |role, name, row: bool, link: Option<&str>| {
            let bearings = Bearings { row: row.then(String::new), may_bear_data: false };
            sieve.passes(&Named {
                role,
                name,
                bearings: &bearings,
                link: link.map(|to| (to.to_owned(), false)),
            })
        };
        assert!(
            passes("button", "Save widget", false, None) && passes("textbox", "Lieferadresse", false, None)
        );
        assert!(
            passes("link", "Edit", true, Some("/widgets/:id"))
                && passes("link", "Gizmos", true, Some("/gizmo/"))
        );
        for name in
            ["Delete kettle", "Pay 30", "Follow Ann Lee", "Rename zebra", "ann@shop.test", "${SECRET:key}"]
        {
            assert!(!passes("button", name, false, None), "{name}");
        }
        assert!(
            !passes("link", "admin", true, Some("/users/:id"))
                && !passes("link", "Ann", false, Some("/users/:id"))
        );

        let passes = |css| sieve.passes_target(&Target::css(css), None);
        assert!(passes("input[name=\"password2\"]") && passes("#result_list > h1"));
        for css in ["#row-7", "#item42", "a[href='/ann']", "#delete-kettle", "li:nth-child(2)"] {
            assert!(!passes(css), "{css}");
        }
    }
}
