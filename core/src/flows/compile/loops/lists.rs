//! Works out what a repeated block was done for: a list that the caller named, rows that were read, or what was entered.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::repeats::Repeat;
use crate::flows::compile::Naming;
use crate::flows::compile::lift::label_of;
use crate::flows::compile::made_up::mentions;
use crate::flows::compile::naming::{enters, uses};
use crate::model::memory::recording::{Entry, Recording};
use crate::model::text::naming::{identifier, unused};
use crate::model::text::plain;
use crate::model::text::template::{Slot, SlotKind, literal};

#[derive(Clone)]
pub(super) struct List {
    pub origin: Origin,
    /// What the loop calls each item.
    pub item: String,
    pub fields: Vec<Field>,
    /// How many rows were read, if it came from those.
    pub rows: usize,
}

#[derive(Clone, PartialEq)]
pub(super) enum Origin {
    /// The caller gave it as this argument.
    Named(String),
    /// It is every row of this output.
    Output(String),
    /// It is an argument, made of some rows of an output.
    Picked(String, String),
    /// It is an argument, made of what each pass entered.
    Entered(String),
}

#[derive(Clone)]
pub(super) struct Field {
    /// Absent if items are plain values.
    key: Option<String>,
    /// One for each pass.
    pub values: Vec<String>,
    /// Of the page's field that it went into, if that is known and the same in each pass.
    pub label: Option<String>,
}

impl Field {
    fn new(key: Option<&str>, values: Vec<String>) -> Self {
        Self { key: key.map(str::to_owned), values, label: None }
    }

    pub fn varies(&self) -> bool {
        self.values.iter().any(|value| *value != self.values[0])
    }

    fn is_used_in(&self, repeat: &Repeat, entries: &[Entry]) -> bool {
        self.values.len() == repeat.passes.len()
            && repeat
                .passes
                .iter()
                .zip(&self.values)
                .all(|(pass, value)| !value.trim().is_empty() && uses(&entries[pass.clone()], value))
    }
}

impl List {
    /// What `forEach` has.
    pub fn slot(&self) -> String {
        match &self.origin {
            Origin::Output(name) => Slot { kind: SlotKind::Out, name: &format!("{name}.rows") }.to_string(),
            Origin::Named(name) | Origin::Picked(name, _) | Origin::Entered(name) => {
                Slot { kind: SlotKind::Arg, name }.to_string()
            }
        }
    }

    /// `line.sku`, or `line` for a plain value.
    pub fn reference(&self, field: &Field) -> String {
        field.key.as_ref().map_or_else(|| self.item.clone(), |key| format!("{}.{key}", self.item))
    }

    pub fn example(&self) -> Value {
        let item = |n: usize| match &self.fields[..] {
            [Field { key: None, values, .. }] => Value::from(values[n].as_str()),
            fields => fields.iter().filter_map(|it| Some((it.key.clone()?, it.values[n].as_str()))).collect(),
        };
        (0..self.fields.first().map_or(0, |it| it.values.len())).map(item).collect()
    }

    pub fn description(&self) -> Option<String> {
        let keys = Vec::from_iter(self.fields.iter().filter_map(|it| it.key.as_deref()));
        (!keys.is_empty()).then(|| format!("each with {}", keys.join(", ")))
    }

    /// Whether each pass of the repeat used its item, in the list's order.
    pub fn is_behind(&self, repeat: &Repeat, entries: &[Entry]) -> bool {
        let is_telling =
            |field: &&Field| field.varies() && field.values.iter().all(|it| it.chars().count() > 2);
        self.fields.iter().filter(is_telling).any(|field| field.is_used_in(repeat, entries))
    }
}

/// `others` are the lists of the task's other loops.
pub(super) fn behind(
    repeat: &Repeat,
    entries: &[Entry],
    recording: &Recording,
    naming: &Naming,
    others: &[&List],
) -> Option<List> {
    let is_free = |name: &str| {
        !naming.values.contains_key(name)
            && others.iter().all(|it| it.slot() != Slot { kind: SlotKind::Arg, name }.to_string())
    };
    let mut list = naming
        .lists(entries)
        .find_map(|(name, items)| named(name, &items, repeat, entries))
        .or_else(|| read(repeat, entries, &recording.intent))
        .or_else(|| entered(repeat, entries))?;
    if !matches!(list.origin, Origin::Named(_)) {
        // A caller who has named one pass's value wants that as an argument of its own.
        let mut varying = list.fields.iter().filter(|it| it.varies()).flat_map(|it| &it.values);
        varying.all(|value| naming.values.values().all(|named| named != value)).then_some(())?;
        list.fields
            .retain(|field| field.varies() || naming.values.values().all(|named| *named != field.values[0]));
    }
    if let Origin::Picked(name, _) | Origin::Entered(name) = &mut list.origin {
        if let [only] = &mut list.fields[..] {
            list.item = identifier(&only.key.take().unwrap_or_default(), "item");
            *name = format!("{}s", list.item.trim_end_matches('s'));
        }
        *name = unused(name, |name| !is_free(name));
    }
    let item = String::from_iter(list.item.chars().filter(|c| c.is_alphanumeric()));
    let item = if item.starts_with(char::is_alphabetic) { item } else { "item".to_owned() };
    list.item = unused(&item, |item| others.iter().any(|it| it.item == item));
    Some(list)
}

/// `invoice` for `invoices`.
fn singular(name: &str) -> String {
    let one = name.strip_suffix("ies").map(|stem| format!("{stem}y"));
    one.or_else(|| name.strip_suffix('s').map(str::to_owned)).unwrap_or_else(|| "item".to_owned())
}

fn named(name: &str, items: &[Value], repeat: &Repeat, entries: &[Entry]) -> Option<List> {
    let column = |key: &String| {
        Some(Field::new(Some(key), items.iter().map(|it| it.get(key).map(plain)).collect::<Option<_>>()?))
    };
    let mut fields = match items.first()? {
        Value::Object(first) => first.keys().filter(|key| !key.contains('}')).filter_map(column).collect(),
        _ => vec![Field::new(None, items.iter().map(plain).collect())],
    };
    fields.retain(|field| field.is_used_in(repeat, entries));
    (!fields.is_empty()).then(|| List {
        origin: Origin::Named(name.to_owned()),
        item: singular(name),
        fields,
        rows: 0,
    })
}

type Row<'a> = BTreeMap<&'a str, String>;

/// The rows that an entry extracted, as far as it has kept them.
fn rows_of(entry: &Entry) -> Vec<Row<'_>> {
    let mut rows = BTreeMap::<usize, Row>::new();
    for (path, cell) in &entry.cells {
        if let Some((n, key)) = path.strip_prefix("rows.").and_then(|it| it.split_once('.')) {
            rows.entry(n.parse().unwrap_or(usize::MAX))
                .or_default()
                .extend(literal(cell).map(|cell| (key, cell)));
        }
    }
    rows.into_values().collect()
}

/// A task that was done for the first rows, in their order and for no reason that shows, is for them all.
fn read(repeat: &Repeat, entries: &[Entry], intent: &str) -> Option<List> {
    let source = entries[..repeat.span().start].iter().rfind(|entry| !entry.cells.is_empty())?;
    let (rows, output) = (rows_of(source), source.step.output.clone()?);
    let keys = BTreeSet::from_iter(rows.iter().flat_map(|row| row.keys().copied()));
    let column = |key: &str, picked: &[usize]| {
        Some(Field::new(
            Some(key),
            picked.iter().map(|n| rows.get(*n)?.get(key).cloned()).collect::<Option<_>>()?,
        ))
    };
    let is_key = |key: &str, picked: &[usize]| {
        let is_unique = |value: &String| rows.iter().filter(|row| row.get(key) == Some(value)).count() == 1;
        column(key, picked).is_some_and(|it| {
            it.varies() && it.values.iter().all(is_unique) && it.is_used_in(repeat, entries)
        })
    };
    let first = Vec::from_iter(0..repeat.passes.len());
    let by_column = |key: &&str| {
        let row_of = |pass: &std::ops::Range<usize>| {
            rows.iter().position(|row| {
                row.get(key).is_some_and(|it| it.chars().count() > 2 && uses(&entries[pass.clone()], it))
            })
        };
        repeat.passes.iter().map(row_of).collect::<Option<Vec<_>>>().filter(|picked| is_key(key, picked))
    };
    let picked = keys
        .iter()
        .any(|key| is_key(key, &first))
        .then(|| first.clone())
        .or_else(|| keys.iter().find_map(by_column))?;
    let columns = Vec::from_iter(keys.iter().filter_map(|key| column(key, &picked)));
    // "Overdue" may be what these rows have, and the others lack.
    let sets_them_apart = |field: &Field| {
        let holders = rows
            .iter()
            .filter(|row| field.key.as_deref().and_then(|key| row.get(key)) == Some(&field.values[0]))
            .count();
        !field.varies()
            && holders == picked.len()
            && holders < rows.len()
            && !field.values[0].contains(char::is_numeric)
    };
    let is_asked_for = |field: &Field| {
        field.varies() && field.values.iter().all(|it| it.chars().count() > 2 && mentions(intent, it))
    };
    let is_for_all = picked == first && !columns.iter().any(|it| sets_them_apart(it) || is_asked_for(it));
    let is_entered = |field: &Field| {
        repeat.passes.iter().all(|pass| entries[pass.clone()].iter().any(|it| enters(it, &field.values[0])))
    };
    let mut fields = columns;
    fields.retain(|field| field.is_used_in(repeat, entries) && (field.varies() || is_entered(field)));
    let (item, rows) = (singular(&output), source.rows.unwrap_or_default() as usize);
    let origin = if is_for_all { Origin::Output(output) } else { Origin::Picked("items".to_owned(), output) };
    Some(List { origin, item, fields, rows })
}

/// One field that is filled twice is a correction or a code's digits, and no list.
fn entered(repeat: &Repeat, entries: &[Entry]) -> Option<List> {
    let length = repeat.blocks.first()?.len();
    let value = |entry: &Entry| match entry.entered()[..] {
        [Value::Array(values)] if values.len() == 1 => literal(values[0].as_str()?),
        [value] if !value.is_array() => literal(&plain(value)),
        _ => None,
    };
    let before = &entries[..repeat.span().start];
    let mut fields = Vec::<Field>::new();
    for place in 0..length {
        let own = Vec::from_iter(repeat.blocks.iter().map(|block| &entries[block[place]]));
        let values = own
            .iter()
            .map(|entry| value(entry).filter(|it| !it.trim().is_empty()))
            .collect::<Option<Vec<_>>>();
        let (Some(values), Some(element)) = (values, own[0].element()) else { continue };
        let label = label_of(element);
        // "Quantity for Kettle" and "SKU 1" name the same field in every pass.
        let words = fields.iter().fold(label.to_owned(), |label, it| label.replace(&it.values[0], ""));
        let key = identifier(
            &words.replace(char::is_numeric, ""),
            if own[0].action().uploads() { "file" } else { "value" },
        );
        let key = unused(&key, |key| fields.iter().any(|it| it.key.as_deref() == Some(key)));
        let is_shared = own.iter().all(|it| it.element().map(label_of) == Some(label));
        let field = Field { label: is_shared.then(|| label.to_owned()), ..Field::new(Some(&key), values) };
        // What was entered ahead of the loop is the same for all, and what is entered twice is one field.
        let is_known = match field.varies() {
            true => fields.iter().any(|it| it.values == field.values && it.values[0].chars().count() > 3),
            false => {
                before.iter().any(|it| enters(it, &field.values[0]) && field.values[0].chars().count() > 3)
            }
        };
        fields.extend((!is_known).then_some(field));
    }
    let has_lead = repeat.passes.windows(2).any(|pair| pair[0].end < pair[1].start);
    let is_list = (length > 1 || has_lead) && fields.iter().any(Field::varies);
    is_list.then(|| List {
        origin: Origin::Entered("items".to_owned()),
        item: "item".to_owned(),
        fields,
        rows: 0,
    })
}
