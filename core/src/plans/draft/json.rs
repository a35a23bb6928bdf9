//! Drafts a JSON body, and finds values in JSON answers.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;

use super::{Drafted, Drafter};
use crate::model::text::meaning::{listed, words};
use crate::model::text::template::strings;
use crate::model::text::{plain, quote};
use crate::plans::html::normal;
use crate::plans::plan::{Hop, Needs, Node, Part, constant};
use crate::plans::walk::{as_stored, is_token};

/// How many of the latest answers a value is looked for in.
const MOST_SOURCES: usize = 40;

/// Given a member's key and its value.
pub(super) type Wanted<'a> = &'a dyn Fn(&str, &Value) -> bool;

pub(super) fn is_id_key(key: &str) -> bool {
    let key = heck::ToSnakeCase::to_snake_case(key);
    words(&key).last().is_some_and(|word| listed("id ids uuid uid pk number", word))
}

/// Each value in it that is neither a list nor inside one, by its JSON pointer.
pub(super) fn leaves(value: &Value) -> Vec<(String, &Value)> {
    match value {
        Value::Object(members) => {
            let each = members.iter().flat_map(|(key, member)| {
                let key = key.replace('~', "~0").replace('/', "~1");
                leaves(member).into_iter().map(move |(rest, leaf)| (format!("/{key}{rest}"), leaf))
            });
            each.collect()
        }
        Value::Array(_) | Value::Null => Vec::new(),
        leaf => vec![(String::new(), leaf)],
    }
}

impl Drafter<'_> {
    pub(super) fn node(&mut self, key: &str, value: &Value, n: usize) -> Drafted<Node> {
        let text = plain(value);
        let is_leaf = !value.is_object() && !value.is_array();
        let given = self
            .as_given(key, &text)
            .filter(|_| is_leaf && !value.is_null())
            .or_else(|| self.as_number(value));
        // Whatever a step has entered must not pass for what the record happened to hold.
        let is_entered = strings(value).iter().any(|it| {
            self.constants.contains(&normal(it))
                || self.evidence.args.values().any(|given| it.contains(given))
        });
        let may_copy = given.is_none() && !is_entered && !key.is_empty();
        let copied = may_copy.then(|| self.in_json(n, &|own, found| own == key && found == value)).flatten();
        let typed = |text| if value.is_string() { Node::String(text) } else { Node::Scalar(text) };
        Ok(match (value, given, copied) {
            (_, Some(part), _) => typed(vec![part]),
            (_, _, Some(Part::Json(source, hops))) => Node::Copy(source, hops),
            (Value::Array(items), ..) => {
                Node::Array(items.iter().map(|it| self.node(key, it, n)).collect::<Drafted<_>>()?)
            }
            (Value::Object(members), ..) => {
                let each = members.iter().map(|(key, member)| Ok((key.clone(), self.node(key, member, n)?)));
                Node::Object(each.collect::<Drafted<_>>()?)
            }
            (Value::Null, ..) => Node::Constant(Value::Null),
            (Value::Bool(_), ..) => {
                self.in_field(key, &text, n).map_or(Node::Constant(value.clone()), |it| typed(vec![it]))
            }
            _ => match self
                .trace(key, &text, n)
                .ok_or(format!("the value {} cannot be traced", quote(key, 60)))?
            {
                traced if traced == constant(&text) => Node::Constant(value.clone()),
                traced => typed(traced),
            },
        })
    }

    /// The argument that a script has read as this number, as `3.50` is read as 3.5.
    fn as_number(&self, value: &Value) -> Option<Part> {
        let number = value.as_f64().filter(|_| value.is_f64())?;
        let found = self.evidence.args.iter().find(|(_, given)| given.parse() == Ok(number));
        found.map(|(name, _)| Part::Arg(name.clone()))
    }

    /// In an answer before this turn. One that an argument leads to comes first, and then the latest.
    pub(super) fn in_json(&mut self, n: usize, wanted: Wanted) -> Option<Part> {
        if self.opened.contains_key(&n) {
            return None;
        }
        // A script forgets all when its page goes, but for where it was told to go.
        let page = self.evidence.transcript.page_before(n).unwrap_or_default();
        let sources = (page..n).rev().filter_map(|source| Some((source, self.turn(source).reply.json()?)));
        let found = sources
            .take(MOST_SOURCES)
            .filter_map(|(source, json)| Some((source, self.way_to("", json, wanted)?)));
        let mut found = Vec::from_iter(found);
        found.sort_by_key(|(source, hops)| {
            (self.turn(*source).role.is_none(), Needs::of(hops).args.is_empty())
        });
        let (source, hops) = found.into_iter().find(|(source, _)| self.call(*source).is_ok())?;
        Some(Part::Json(source, hops))
    }

    pub(super) fn way_to(&self, key: &str, value: &Value, wanted: Wanted) -> Option<Vec<Hop>> {
        if wanted(key, value) {
            return Some(Vec::new());
        }
        let ways: Vec<Vec<Hop>> = match value {
            Value::Object(members) => {
                let way = |(key, member): (&String, &Value)| {
                    Some([vec![Hop::Key(key.clone())], self.way_to(key, member, wanted)?].concat())
                };
                members.iter().filter_map(way).collect()
            }
            Value::Array(items) => {
                let way = |item| {
                    self.way_to(key, item, wanted)
                        .and_then(|rest| Some([vec![self.hop_to(item, items)?], rest].concat()))
                };
                items.iter().filter_map(way).collect()
            }
            _ => return None,
        };
        ways.into_iter().min_by_key(|hops| (Needs::of(hops).args.is_empty(), hops.len()))
    }

    /// How to know the item among the others: by an argument, by a text of the flow's, or as the only one.
    fn hop_to(&self, item: &Value, items: &[Value]) -> Option<Hop> {
        let is_alone = |pointer: &str, leaf: &Value| {
            items.iter().filter(|it| it.pointer(pointer) == Some(leaf)).count() == 1
        };
        let own = Vec::from_iter(
            leaves(item).into_iter().filter(|(pointer, leaf)| !leaf.is_boolean() && is_alone(pointer, leaf)),
        );
        let by_arg = own.iter().filter_map(|(pointer, leaf)| {
            let (name, given) = self.evidence.args.iter().find(|(_, given)| **given == plain(leaf))?;
            Some((given.len(), Hop::Where(pointer.clone(), vec![Part::Arg(name.clone())])))
        });
        let by_constant = || {
            let (pointer, leaf) = own
                .iter()
                .find(|(_, leaf)| leaf.as_str().is_some_and(|it| self.constants.contains(&normal(it))))?;
            Some(Hop::Where(pointer.clone(), constant(&plain(leaf))))
        };
        by_arg
            .max_by_key(|(length, _)| *length)
            .map(|(_, hop)| hop)
            .or_else(by_constant)
            .or((items.len() == 1).then_some(Hop::Only))
    }

    /// The items of local storage that hold a token which the sign-in was answered with.
    pub(super) fn stores(&mut self, sign_in: Range<usize>) -> Drafted<BTreeMap<String, Node>> {
        let answers = sign_in.clone().filter_map(|n| self.turn(n).reply.json());
        let tokens = Vec::from_iter(answers.flat_map(strings).filter(|it| is_token(it)));
        let storage = self.evidence.transcript.storage.iter();
        let holding = storage.filter(|(_, value)| tokens.iter().any(|token| value.contains(token)));
        holding
            .map(|(key, value)| Ok((key.clone(), self.node("", &as_stored(value), sign_in.end)?)))
            .collect()
    }
}
