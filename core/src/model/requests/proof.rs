//! Finds where a value stands in a request, and checks that another value stands there in the next.

use std::collections::HashMap;

use once_cell::sync::Lazy;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Field;
use crate::model::is_default;
use crate::model::text::pattern::{fits_glob, percent_decode};
use crate::model::text::quote;
use crate::model::text::readback::kept;
use crate::model::text::texts::texts;

/// A shorter value stands inside other text by chance.
const TELLING: usize = 3;

/// A value that a commit has to carry.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "CarriedValue")]
#[serde(deny_unknown_fields)]
pub(crate) struct Proof {
    pub value: String,
    /// The places where it stood. One of them must have it, or any place if the request has none of them.
    pub at: Vec<String>,
    /// It stood inside a longer text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inside: bool,
}

texts!(Proof { value, at; inside });

/// What pages send in place of what was entered: an option's value for its label, and a file's name for its path.
#[derive(Default)]
pub(crate) struct Spellings(HashMap<String, Vec<String>>);

impl Spellings {
    pub fn add(&mut self, entered: &str, sent: &[String]) {
        self.0.entry(entered.to_owned()).or_default().extend_from_slice(sent);
    }

    fn of<'a>(&'a self, value: &'a str) -> impl Iterator<Item = &'a str> {
        [value].into_iter().chain(self.0.get(value).into_iter().flatten().map(String::as_str))
    }
}

/// The fields that hold `value` whole, or else those that hold it inside other text, and whether it is the latter.
pub(crate) fn find_value<'a>(fields: &'a [Field], value: &str) -> Option<(Vec<&'a Field>, bool)> {
    let value = plain(value);
    let value = Some(value.trim()).filter(|value| !value.is_empty())?;
    let those = |test: &dyn Fn(&str) -> bool| {
        let found: Vec<&Field> =
            fields.iter().filter(|it| readings(&it.value).iter().any(|it| test(it))).collect();
        Some(found).filter(|found| !found.is_empty())
    };
    let is_number =
        |text: &str| text.parse::<f64>().ok().zip(value.parse::<f64>().ok()).is_some_and(|(a, b)| a == b);
    let whole = those(&|text| text == value || is_number(text));
    let is_telling = value.chars().count() >= TELLING;
    let inside = || those(&|text| stands_in(text, value)).filter(|_| is_telling);
    // Lines may each have a field, as in a notebook or an editor's tree.
    let by_line = || {
        let first = value.lines().next().filter(|first| *first != value && first.trim().len() >= TELLING)?;
        let found = those(&|text| text.trim() == first.trim())?;
        squeezed(&joined(fields.iter().filter(|it| it.at == found[0].at)))
            .contains(&squeezed(value))
            .then_some(found)
    };
    whole.map(|found| (found, false)).or_else(|| inside().or_else(by_line).map(|found| (found, true)))
}

impl Proof {
    /// `Err` says what the request has in its place.
    pub fn check(&self, fields: &[Field], spellings: &Spellings) -> Result<(), String> {
        let placed = self.placed(fields);
        let (looked_at, inside) = match placed.is_empty() {
            true => (fields.iter().collect(), true),
            false => (placed.clone(), self.inside),
        };
        let holds = |text: &str| spellings.of(&self.value).any(|value| holds(text, value, inside));
        // Each line may have a field, and so may each entry of a list that was typed with commas.
        let is_entry = |entry: &str| {
            entry.is_empty()
                || placed.iter().any(|it| it.value.split(' ').any(|word| self::holds(word, entry, false)))
        };
        let is_in_parts = || match (joined(placed.iter().copied()), self.value.contains('\n')) {
            (parts, true) => has_lines(&parts, &self.value),
            (_, false) => self.value.split([',', ';', ' ']).all(is_entry),
        };
        let is_spread =
            placed.len() > 1 && placed.iter().all(|it| it.at == placed[0].at || self.value.contains('\n'));
        if self.value.trim().is_empty()
            || looked_at.iter().any(|it| holds(&it.value))
            || (is_spread && is_in_parts())
        {
            return Ok(());
        }
        let (value, at) = (quote(&self.value, 120), self.at.first().map_or("it", String::as_str));
        Err(match &placed[..] {
            [only] => format!("{} holds {} in place of {value}", only.at, quote(&only.value, 120)),
            _ => format!("{value} is missing from {at}"),
        })
    }

    /// Whether a request that is sent while the value is being typed may lead up to it.
    pub fn may_follow(&self, fields: &[Field]) -> bool {
        let placed = self.placed(fields);
        self.inside
            || placed.is_empty()
            || placed.iter().any(|it| plain(&self.value).starts_with(&plain(&it.value)))
    }

    /// Whether the request has any of the places where the value stood.
    pub fn has_place_in(&self, fields: &[Field]) -> bool {
        self.placed(fields).iter().any(|field| field.at != "path")
    }

    fn placed<'a>(&self, fields: &'a [Field]) -> Vec<&'a Field> {
        fields.iter().filter(|field| self.at.iter().any(|at| fits_glob(at, &field.at))).collect()
    }
}

/// Whether a field has the value, in any spelling that a page may fairly give it.
fn holds(field: &str, value: &str, inside: bool) -> bool {
    let value = plain(value);
    // The page's own encoding is not UTF-8, so there is no telling.
    if field.contains('\u{fffd}') && !value.is_ascii() {
        return true;
    }
    let is_one_line = !value.trim().contains('\n');
    let is_it = |text: &str| {
        let is_masked = value.contains(|c: char| c.is_ascii_digit()) || !value.contains(' ');
        let is_tidied =
            text.trim().to_lowercase() == value.trim().to_lowercase() || (is_masked && kept(&value, text));
        text == value || text == value.trim() || (is_one_line && !text.contains('\n') && is_tidied)
    };
    // An editor may escape or curl a mark, and markup has white space of its own.
    let (letters, is_markup) = (squeezed(&value), markup_text(field).is_some());
    let is_in = |text: &str| {
        text.contains(value.trim())
            || (is_one_line && !letters.is_empty() && squeezed(text).contains(&letters))
    };
    let is_laid_out = || {
        let text = squeezed(&markup_text(field).unwrap_or_default());
        !letters.is_empty() && if inside { text.contains(&letters) } else { text == letters }
    };
    readings(field).iter().any(|text| if inside { is_in(text) } else { is_it(text) })
        || (is_markup && is_laid_out())
}

/// The field as it is, and with each encoding that it may be in undone.
fn readings(field: &str) -> Vec<String> {
    let decoded = field.contains('%').then(|| percent_decode(&field.replace('+', " ")));
    let unescaped = field.contains('&').then(|| html_escape::decode_html_entities(field).into_owned());
    let all = [field.to_owned()].into_iter().chain(decoded).chain(unescaped).chain(markup_text(field));
    all.map(|text| plain(&text)).collect()
}

/// What a person reads in it, if it is markup.
fn markup_text(field: &str) -> Option<String> {
    static BREAK: Lazy<Option<Regex>> =
        Lazy::new(|| Regex::new(r"(?i)\s*(<br\s*/?>|</(p|div|li|h\d)>)\s*").ok());
    static TAG: Lazy<Option<Regex>> = Lazy::new(|| Regex::new(r"(?s)<!--.*?-->|</?[a-zA-Z][^<>]*>").ok());
    let (breaks, tag) = (BREAK.as_ref()?, TAG.as_ref()?);
    (field.contains("</") || field.contains("<br")).then(|| {
        let text = tag.replace_all(&breaks.replace_all(field, "\n"), "").into_owned();
        html_escape::decode_html_entities(text.trim()).into_owned()
    })
}

fn plain(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\u{a0}', " ")
}

fn squeezed(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn joined<'a>(fields: impl Iterator<Item = &'a Field>) -> String {
    fields.map(|field| field.value.trim_end_matches('\n')).collect::<Vec<_>>().join("\n")
}

fn has_lines(text: &str, value: &str) -> bool {
    let filled =
        |text: &str| plain(text).lines().filter(|it| !it.trim().is_empty()).collect::<Vec<_>>().join("\n");
    filled(text).contains(&filled(value))
}

fn stands_in(text: &str, value: &str) -> bool {
    let is_letter = |c: char| c.is_alphanumeric() && c < '\u{2e80}';
    text.match_indices(value)
        .any(|(at, _)| !text[..at].ends_with(is_letter) && !text[at + value.len()..].starts_with(is_letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether a proof that was learnt from the first pair passes the second.
    fn passes((typed, sent): (&str, &str), (value, sent_now): (&str, &str)) -> bool {
        let at = |value: &str| [Field { at: "field:text".to_owned(), value: value.to_owned() }];
        let (_, inside) = find_value(&at(sent), typed).map(|(found, inside)| (found.len(), inside)).unwrap();
        let proof = Proof { value: value.to_owned(), at: vec!["field:text".to_owned()], inside };
        proof.check(&at(sent_now), &Spellings::default()).is_ok()
    }

    #[test]
    fn a_fair_spelling_passes() {
        for (recorded, replayed) in [
            (("tea", "tea"), ("a\nb", "a\r\nb")),
            (("tea", "tea"), ("Salt & <pepper>", "Salt &amp; &lt;pepper&gt;")),
            (("tea", "tea"), (" Bob@a.test ", "bob@a.test")),
            (("555-0100", "555-0100"), ("5550199", "555-0199")),
            (("2.5", "2.5"), ("3.50", "3.5")),
            (("tea", "<p>tea</p>"), ("It's one\ntwo", "<p>It’s one</p>\n<p>two</p>")),
            (("tea", "Re: tea"), ("a_b", "Re: a\\_b")),
            (("tea", "tea"), ("Zoë", "Zo\u{fffd}")),
        ] {
            assert!(passes(recorded, replayed), "{replayed:?}");
        }
    }

    #[test]
    fn a_list_may_be_sent_entry_by_entry() {
        let tags = |tags: &[&str]| {
            Vec::from_iter(
                tags.iter().map(|it| Field { at: "json:/tags/*".to_owned(), value: (*it).to_owned() }),
            )
        };
        let proof =
            Proof { value: "blue, sea green".to_owned(), at: vec!["json:/tags/*".to_owned()], inside: false };
        assert!(proof.check(&tags(&["sea green", "blue"]), &Spellings::default()).is_ok());
        assert!(proof.check(&tags(&["red", "blue"]), &Spellings::default()).is_err());
    }

    #[test]
    fn a_lost_or_mangled_value_does_not() {
        for (recorded, replayed) in [
            (("tea", "tea"), ("jam", "tea")),
            (("tea", "tea"), ("jam", "teajam")),
            (("tea", "tea"), ("wide net", "widenet")),
            (("a\nb", "a\r\nb"), ("a:\n  b\nc", "a:\r\n  b\r\n  c")),
            (("tea", "tea"), ("print(1)", "print(1)\n\n")),
            (("tea", "<p>tea</p>"), ("one two", "<p>two one</p>")),
            (("tea", "Re: tea"), ("jam", "Re: ")),
            (("250", "250"), ("12.50", "1250")),
        ] {
            assert!(!passes(recorded, replayed), "{replayed:?}");
        }
    }
}
