//! Works out a plan's texts and JSON. Where a source is missing or says two things, it does not guess.

use std::rc::Rc;

use scraper::{ElementRef, Html, Selector};
use serde_json::{Map, Value};
use url::Url;

use super::{Site, Walked, surprise};
use crate::model::script::arguments::Args;
use crate::model::text::pattern::{percent_decode, percent_encode};
use crate::model::text::{plain, quote, short_url};
use crate::plans::html::{Control, Kind, all, label_of, lineage, normal, own_texts, shown_text};
use crate::plans::plan::{Aspect, CallId, Hop, Node, Part, Pick, Text};
use crate::plans::reply::{Reply, file_name};

pub(in crate::plans) struct Values<'a> {
    pub args: &'a Args,
    pub replies: &'a [Rc<Reply>],
    pub site: &'a mut dyn Site,
}

/// The elements of a pick whose texts have been worked out.
pub(in crate::plans) fn pick<'a>(
    html: &'a Html,
    wanted: &Pick,
    label: Option<&str>,
    anchor: Option<&str>,
) -> Vec<ElementRef<'a>> {
    let mut found = match (&wanted.near, Selector::parse(&wanted.css)) {
        (Some(near), Ok(selector)) => {
            let text = normal(anchor.unwrap_or_default());
            let anchors =
                all(html, &near.css).into_iter().filter(|it| own_texts(*it).any(|own| normal(own) == text));
            let rows = anchors.filter_map(|it| lineage(it).nth(near.up));
            rows.flat_map(|row| row.descendent_elements()).filter(|it| selector.matches(it)).collect()
        }
        _ => all(html, &wanted.css),
    };
    let label = label.map(normal);
    found.retain(|it| label.as_ref().is_none_or(|label| normal(&label_of(*it)) == *label));
    found.dedup();
    found
}

/// The one value that all of them have.
fn sole<T: PartialEq>(values: impl IntoIterator<Item = T>, what: impl Fn() -> String) -> Walked<T> {
    let mut values = values.into_iter();
    match values.next() {
        Some(first) if values.all(|other| other == first) => Ok(first),
        Some(_) => surprise(format!("there is more than one {}", what())),
        None => surprise(format!("there is no {}", what())),
    }
}

/// The word that follows `after` wherever that stands.
pub(in crate::plans) fn cut<'a>(whole: &'a str, after: &str, until: Option<char>) -> Option<&'a str> {
    let starts = whole.match_indices(after).map(|(at, _)| &whole[at + after.len()..]);
    let mut cuts = starts
        .take(if after.is_empty() { 1 } else { usize::MAX })
        .filter_map(|rest| rest.split(|c| Some(c) == until).next());
    cuts.next().filter(|first| {
        !first.is_empty() && !first.contains(char::is_whitespace) && cuts.all(|it| it == *first)
    })
}

/// An item of local storage, as JSON if it is an object.
pub(in crate::plans) fn as_stored(text: &str) -> Value {
    serde_json::from_str(text).ok().filter(Value::is_object).unwrap_or_else(|| text.into())
}

impl Aspect {
    pub(in crate::plans) fn of(&self, element: ElementRef) -> Option<String> {
        match self {
            Self::Attribute(name) => element.attr(name).map(str::to_owned),
            Self::Text(hidden) => Some(shown_text(element, hidden)),
            Self::Value => match Control::of(element) {
                control if control.kind == Kind::Box => Some(control.has("checked").to_string()),
                control => control.values().pop(),
            },
        }
    }
}

impl<'a> Values<'a> {
    pub fn reply(&self, call: CallId) -> Walked<&'a Rc<Reply>> {
        self.replies.get(call).map_or_else(|| surprise("the plan is damaged".to_owned()), Ok)
    }

    pub fn text(&mut self, text: &Text) -> Walked<String> {
        text.iter().map(|part| self.part(part)).collect()
    }

    /// A link, as it is meant on `page`, or else on the page that it was read from.
    pub fn url(&mut self, text: &Text, page: Option<CallId>) -> Walked<Url> {
        let link = self.text(text)?;
        let source = if let [Part::Html(source, ..)] = &text[..] { Some(*source) } else { page };
        let url = match source {
            Some(page) => self.reply(page)?.resolve(&link),
            None => Url::parse(&link).ok(),
        };
        let web = url.filter(|url| matches!(url.scheme(), "http" | "https"));
        web.map_or_else(|| surprise(format!("{} is no web address", quote(&link, 80))), Ok)
    }

    fn part(&mut self, part: &Part) -> Walked<String> {
        let arg = |name: &String| sole(self.args.get(name).cloned(), || format!("argument {name}"));
        match part {
            Part::Constant(text) => Ok(text.clone()),
            Part::Arg(name) => arg(name),
            Part::FileName(name) => arg(name).map(|path| file_name(&path).to_owned()),
            Part::Secret(name) => self.site.secret(name),
            Part::Cookie(name) => sole(self.site.cookie(name), || format!("cookie {name}")),
            Part::Stored(key) => {
                sole(self.site.stored(key), || format!("{} in the site's storage", quote(key, 60)))
            }
            Part::Url(call) => Ok(self.reply(*call)?.url.to_string()),
            Part::Body(call) => Ok(self.reply(*call)?.body.clone()),
            Part::Json(call, hops) => match self.json(*call, hops)? {
                Value::Null | Value::Array(_) | Value::Object(_) => {
                    surprise("an answer lacks a value".to_owned())
                }
                value => Ok(plain(&value)),
            },
            Part::Html(call, wanted, aspect) => {
                let page = self.reply(*call)?;
                let found = self.elements(page, wanted)?.into_iter().filter_map(|it| aspect.of(it));
                let what = self.describe(page, wanted)?;
                sole(found, || what.clone())
            }
            Part::Cut { from, after, until } => {
                let whole = self.part(from)?;
                sole(cut(&whole, after, *until).map(str::to_owned), || {
                    format!("one value after {}", quote(after, 40))
                })
            }
            Part::PercentEncoded(text) => match self.text(text)? {
                // In a path, these would lead to another page.
                dots if matches!(&*dots, "." | "..") => {
                    surprise(format!("{dots} cannot be part of an address"))
                }
                text => Ok(percent_encode(&text)),
            },
            Part::PercentDecoded(from) => Ok(percent_decode(&self.part(from)?)),
        }
    }

    fn describe(&mut self, page: &Reply, wanted: &Pick) -> Walked<String> {
        let text = wanted.near.as_ref().map(|near| &near.text).or(wanted.label.as_ref());
        let text =
            text.map(|text| self.text(text)).transpose()?.map(|text| format!(" for {}", quote(&text, 60)));
        Ok(format!("{}{} on {}", wanted.css, text.unwrap_or_default(), short_url(page.url.path())))
    }

    pub fn elements<'p>(&mut self, page: &'p Reply, wanted: &Pick) -> Walked<Vec<ElementRef<'p>>> {
        let label = wanted.label.as_ref().map(|text| self.text(text)).transpose()?;
        let anchor = wanted.near.as_ref().map(|near| self.text(&near.text)).transpose()?;
        Ok(page
            .html()
            .map(|html| pick(html, wanted, label.as_deref(), anchor.as_deref()))
            .unwrap_or_default())
    }

    pub fn element<'p>(&mut self, page: &'p Reply, wanted: &Pick) -> Walked<ElementRef<'p>> {
        let what = self.describe(page, wanted)?;
        sole(self.elements(page, wanted)?, || what.clone())
    }

    pub fn json(&mut self, call: CallId, hops: &[Hop]) -> Walked<Value> {
        let reply = self.reply(call)?;
        let what = |part: &str| format!("{part} in the answer of {}", short_url(reply.url.path()));
        let mut value = sole(reply.json(), || what("JSON"))?;
        for hop in hops {
            let items = value.as_array().into_iter().flatten();
            value = match hop {
                Hop::Key(key) => sole(value.get(key), || what(&quote(key, 60)))?,
                Hop::Only => sole(items, || what("item"))?,
                Hop::Where(pointer, text) => {
                    let text = self.text(text)?;
                    let fitting =
                        items.filter(|item| item.pointer(pointer).is_some_and(|it| plain(it) == text));
                    sole(fitting, || what(&format!("item for {}", quote(&text, 60))))?
                }
            };
        }
        Ok(value.clone())
    }

    pub fn node(&mut self, node: &Node) -> Walked<Value> {
        Ok(match node {
            Node::Constant(value) => value.clone(),
            Node::String(text) => self.text(text)?.into(),
            Node::Scalar(text) => {
                let text = self.text(text)?;
                let value =
                    serde_json::from_str::<Value>(&text).ok().filter(|it| it.is_number() || it.is_boolean());
                sole(value, || format!("number in {}", quote(&text, 60)))?
            }
            Node::Copy(call, hops) => self.json(*call, hops)?,
            Node::Array(items) => items.iter().map(|item| self.node(item)).collect::<Walked<_>>()?,
            Node::Object(members) => {
                let members = members.iter().map(|(key, member)| Ok((key.clone(), self.node(member)?)));
                members.collect::<Walked<Map<_, _>>>()?.into()
            }
        })
    }
}
