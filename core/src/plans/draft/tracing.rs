//! Traces one value to its source: an argument, a secret, a cookie, an earlier answer, or the page's own code.

use once_cell::sync::Lazy;
use regex::Regex;

use super::Drafter;
use super::json::is_id_key;
use super::picks::Footing;
use crate::model::text::address::looks_like_id;
use crate::model::text::meaning::listed;
use crate::model::text::pattern::percent_decode;
use crate::model::text::plain;
use crate::plans::html::{Form, Kind, normal, tag};
use crate::plans::plan::{Aspect, Part, Text, constant};
use crate::plans::reply::file_name;
use crate::plans::walk::{cut, is_token, with_crlf};

/// Attributes that say how an element looks, and name nothing.
const LOOKS: &str = "class style width height size rows cols colspan rowspan tabindex maxlength min max step d viewbox \
    x y r cx cy for aria-level aria-describedby aria-labelledby aria-controls";

/// Where `part` stands in `whole` as a word of its own.
fn places<'a>(whole: &'a str, part: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_apart = move |at: &usize| {
        let joins = |left: &str, right: &str| {
            left.ends_with(char::is_alphanumeric) && right.starts_with(char::is_alphanumeric)
        };
        !joins(&whole[..*at], part) && !joins(part, &whole[at + part.len()..])
    };
    whole.match_indices(part).map(|(at, _)| at).filter(move |_| !part.is_empty()).filter(is_apart)
}

/// The text with each of these values, the longest first, in place of a constant.
pub(super) fn split(text: &str, mut values: Vec<(String, Part)>) -> Text {
    values.sort_by_key(|(value, _)| std::cmp::Reverse(value.len()));
    let mut parts = constant(text);
    for (value, source) in values {
        let divide = |part: Part| {
            let Part::Constant(text) = &part else { return vec![part] };
            let (mut pieces, mut from) = (Vec::new(), 0);
            for at in places(text, &value) {
                pieces.extend([Part::Constant(text[from..at].to_owned()), source.clone()]);
                from = at + value.len();
            }
            pieces.push(Part::Constant(text[from..].to_owned()));
            pieces
        };
        parts = parts.into_iter().flat_map(divide).collect();
    }
    parts.retain(|part| *part != Part::Constant(String::new()) || text.is_empty());
    parts
}

fn is_dated(text: &str) -> bool {
    static DATE: Lazy<Option<Regex>> =
        Lazy::new(|| Regex::new(r"(?-u)\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[./]\d\d?[./]\d{4}|\d\d:\d\d:\d\d").ok());
    DATE.as_ref().is_some_and(|date| date.is_match(text))
}

impl Drafter<'_> {
    pub(super) fn given(&self) -> Vec<(String, Part)> {
        self.evidence.args.iter().map(|(name, value)| (value.clone(), Part::Arg(name.clone()))).collect()
    }

    /// A page's words, with the arguments in them.
    pub(super) fn label(&self, text: &str) -> Text {
        split(&normal(text), self.given().into_iter().map(|(value, part)| (normal(&value), part)).collect())
    }

    /// A text of constants and arguments, as it is in this run.
    pub(super) fn filled(&self, text: &Text) -> String {
        let part = |part: &Part| match part {
            Part::Arg(name) => self.evidence.args.get(name).cloned().unwrap_or_default(),
            Part::Constant(text) => text.clone(),
            _ => String::new(),
        };
        text.iter().map(part).collect()
    }

    /// The HTML that was in sight before this turn, the latest first: the page, and what it has loaded into itself.
    pub(super) fn html_before(&mut self, n: usize) -> Vec<usize> {
        let Some(page) = self.evidence.transcript.page_before(n).filter(|_| !self.opened.contains_key(&n))
        else {
            return Vec::new();
        };
        let is_html = |it: &usize| self.turn(*it).reply.html().is_some();
        let found = Vec::from_iter((page..n).rev().filter(is_html));
        found.into_iter().filter(|it| *it == page || self.call(*it).is_ok()).collect()
    }

    /// `key` is the name that it is sent under, if it has one.
    pub(super) fn trace(&mut self, key: &str, value: &str, n: usize) -> Option<Text> {
        if let Some(part) = self.as_given(key, value) {
            return Some(vec![part]);
        }
        let found = self.in_field(key, value, n);
        if found.is_none() && (value.is_empty() || self.constants.contains(&normal(value))) {
            return Some(constant(value));
        }
        if let Some(part) = found.or_else(|| self.find(key, value, n)) {
            return Some(vec![part]);
        }
        let secrets =
            self.evidence.secrets.iter().map(|(name, value)| (value.clone(), Part::Secret(name.clone())));
        let given = self
            .given()
            .into_iter()
            .flat_map(|(value, part)| [(with_crlf(&value), part.clone()), (value, part)]);
        let mut text = Text::new();
        for part in split(value, given.chain(secrets).collect()) {
            let Part::Constant(piece) = &part else {
                text.push(part);
                continue;
            };
            let is_own = |word: &str| self.constants.iter().any(|known| known.contains(&normal(word)));
            let words = piece.split(|c: char| c.is_whitespace() || "\"'<>,;()[]{}&?".contains(c));
            let made =
                Vec::from_iter(words.filter(|word| (is_token(word) || is_dated(word)) && !is_own(word)));
            let sources = made.into_iter().map(|word| Some((word.to_owned(), self.find(key, word, n)?)));
            text.extend(split(piece, sources.collect::<Option<_>>()?));
        }
        Some(text)
    }

    /// The argument or the secret that it is.
    pub(super) fn as_given(&self, key: &str, value: &str) -> Option<Part> {
        let (args, secrets) = (self.evidence.args, self.evidence.secrets);
        let is_named =
            |name: &str| normal(key).contains(&normal(name)) || normal(name).contains(&normal(key));
        let equal =
            args.iter().filter(|(_, given)| !value.is_empty() && with_crlf(given) == with_crlf(value));
        let secret = secrets.iter().find(|(_, it)| *it == value).map(|(name, _)| Part::Secret(name.clone()));
        let file = || args.iter().find(|(_, path)| value.contains('.') && file_name(path) == value);
        // A file's argument is a path, though it may be given as a bare name.
        let is_path = |name: &str| {
            let uploads = self.steps.iter().filter(|step| self.catalogue.traits(step).action.uploads());
            uploads
                .into_iter()
                .any(|step| crate::model::to_json(&step.params).to_string().contains(&format!(":{name}}}")))
        };
        secret
            .or_else(|| {
                file().filter(|(name, _)| is_path(name)).map(|(name, _)| Part::FileName(name.clone()))
            })
            .or_else(|| equal.max_by_key(|(name, _)| is_named(name)).map(|(name, _)| Part::Arg(name.clone())))
    }

    /// The page's field of this name, if it holds the value and no step sets it.
    pub(super) fn in_field(&mut self, key: &str, value: &str, n: usize) -> Option<Part> {
        let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        self.html_before(n).into_iter().filter(|_| !key.is_empty()).find_map(|page| {
            let form = Form::of(self.turn(page).reply.html()?, None);
            let control = form.controls.iter().find(|it| {
                let is_named =
                    [it.name, it.element.attr("id").unwrap_or_default()].map(letters).contains(&letters(key));
                is_named
                    && matches!(it.kind, Kind::Text | Kind::List | Kind::Box)
                    && Aspect::Value.of(it.element).is_some_and(|it| it == value)
            })?;
            let (_, pick) = self.describe(control.element, page, Some(&Aspect::Value))?;
            self.setter(control, &form.label(control)).is_none().then_some(Part::Html(
                page,
                pick,
                Aspect::Value,
            ))
        })
    }

    /// Where the site gave it, if it is the kind of value that a site gives.
    pub(super) fn find(&mut self, key: &str, value: &str, n: usize) -> Option<Part> {
        let is_it = |found: &serde_json::Value| !found.is_null() && plain(found) == value;
        if is_token(value) {
            return self
                .in_html(value, n, Footing::Argument)
                .or_else(|| self.in_state(value, n))
                .or_else(|| self.in_json(n, &|_, found| is_it(found)))
                .or_else(|| self.in_html(value, n, Footing::Markup))
                .or_else(|| self.in_answers(value, n, true));
        }
        // A 0 or a 1 is a switch more often than not.
        let is_id = looks_like_id(value)
            && (value.len() > 1 || key.is_empty() || is_id_key(key) || value > "1")
            && value != "0";
        let by_key = self.in_json(n, &|own, found| !key.is_empty() && own == key && is_it(found));
        let is_telling = value.contains(' ') || is_dated(value);
        by_key
            .or_else(|| self.in_html(value, n, Footing::Argument).filter(|_| value != "0"))
            .or_else(|| {
                is_id.then(|| self.in_json(n, &|own, found| is_id_key(own) && is_it(found))).flatten()
            })
            .or_else(|| is_id.then(|| self.in_answers(value, n, false)).flatten())
            .or_else(|| is_telling.then(|| self.in_json(n, &|_, found| is_it(found))).flatten())
            .or_else(|| {
                self.in_json(n, &|own, found| {
                    key.is_empty() && listed("slug handle key code", own) && is_it(found)
                })
            })
    }

    /// In a cookie, or in local storage.
    fn in_state(&self, value: &str, n: usize) -> Option<Part> {
        let transcript = self.evidence.transcript;
        let cookies =
            transcript.turns.get(n).into_iter().flat_map(|turn| &turn.cookies).flat_map(|(name, whole)| {
                let cookie = Part::Cookie(name.clone());
                [
                    (cookie.clone(), whole.clone()),
                    (Part::PercentDecoded(Box::new(cookie)), percent_decode(whole)),
                ]
            });
        // What a sign-in stores is not there yet while it is under way.
        let stored = transcript.storage.iter().filter(|_| !self.signs_in);
        let stored = stored.map(|(key, whole)| (Part::Stored(key.clone()), whole.clone()));
        cookies.chain(stored).find_map(|(part, whole)| self.within(part, &whole, value))
    }

    /// In an attribute of an element that has at least this footing.
    fn in_html(&mut self, value: &str, n: usize, least: Footing) -> Option<Part> {
        self.html_before(n).into_iter().find_map(|page| {
            let elements = self.turn(page).reply.html()?.root_element().descendent_elements();
            let attributes =
                elements.flat_map(|element| element.value().attrs().map(move |it| (element, it)));
            // Only a number or a token is looked for inside an attribute. A word would be found all over.
            let is_in = |whole: &str| {
                whole == value
                    || ((looks_like_id(value) || is_token(value)) && places(whole, value).next().is_some())
            };
            let mut found = Vec::from_iter(attributes.filter(|(element, (name, whole))| {
                !listed(LOOKS, name)
                    && is_in(whole)
                    && (least == Footing::Markup || self.is_near_argument(*element))
            }));
            found.sort_by_key(|(element, (name, whole))| {
                (*whole != value, tag(*element) != "meta", *name == "href")
            });
            found.into_iter().take(12).find_map(|(element, (name, whole))| {
                let aspect = Aspect::Attribute(name.to_owned());
                let (_, pick) =
                    self.describe(element, page, Some(&aspect)).filter(|(footing, _)| *footing <= least)?;
                self.within(Part::Html(page, pick, aspect), whole, value)
            })
        })
    }

    /// In the address or the text of an earlier answer. With `is_anywhere`, a part of the text will do.
    fn in_answers(&mut self, value: &str, n: usize, is_anywhere: bool) -> Option<Part> {
        let page = self.evidence.transcript.page_before(n).filter(|_| !self.opened.contains_key(&n))?;
        (page..n).rev().find_map(|source| {
            let turn = self.turn(source);
            let url = &turn.reply.url;
            let in_url = turn.is_page && places(&url[url::Position::BeforePath..], value).next().is_some();
            let in_body = is_anywhere || turn.reply.body == value;
            let found = in_url.then(|| self.within(Part::Url(source), url.as_str(), value)).flatten();
            let found = found
                .or_else(|| in_body.then(|| self.within(Part::Body(source), &turn.reply.body, value))?)?;
            self.call(source).is_ok().then_some(found)
        })
    }

    /// The value as a part of `whole`, known by what stands before it.
    pub(super) fn within(&self, from: Part, whole: &str, value: &str) -> Option<Part> {
        if whole == value {
            return Some(from);
        }
        let is_lasting = |after: &&str| {
            !after.split(|c: char| !c.is_alphanumeric()).any(is_token)
                && self.evidence.args.values().all(|given| places(after, given).next().is_none())
        };
        places(whole, value).take(8).find_map(|at| {
            let until = whole[at + value.len()..].chars().next();
            let before = |length: usize| whole.get(at.saturating_sub(length)..at);
            let mut contexts =
                [12, 8, 5, 20, 32, 48, 80, 3].into_iter().filter_map(before).filter(is_lasting);
            let after = contexts
                .find(|after| !after.contains(char::is_numeric) && cut(whole, after, until) == Some(value))?;
            Some(Part::Cut { from: Box::new(from.clone()), after: after.to_owned(), until })
        })
    }

    /// A quick test, before the slow search for a pick.
    fn is_near_argument(&self, element: scraper::ElementRef) -> bool {
        let mut rows =
            crate::plans::html::lineage(element).take(6).take_while(|it| it.descendants().nth(400).is_none());
        rows.any(|row| {
            let text = normal(&String::from_iter(row.text()));
            self.evidence.args.values().any(|given| text.contains(&normal(given)))
        })
    }
}
