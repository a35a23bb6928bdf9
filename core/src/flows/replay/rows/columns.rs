//! Matches a file's columns to a flow's arguments, and checks each row against them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

use crate::error::{Error, Result};
use crate::model::parse::unknown;
use crate::model::script::arguments::ArgType;
use crate::model::script::arguments::Args;
use crate::model::script::arguments::Argument;
use crate::model::text::naming::identifier;
use crate::model::text::quote;
use crate::model::text::template::refuse_stand_in;

#[derive(Debug, PartialEq)]
pub(super) struct Row {
    /// Where it starts in its file, from 1.
    pub line: usize,
    pub args: Args,
    /// All its values by heading, those that the flow ignores too.
    pub input: Map<String, Value>,
}

pub(super) struct Columns<'a> {
    arguments: &'a BTreeMap<String, Argument>,
    /// What every row gets.
    shared: &'a Args,
    /// The columns that name no argument.
    pub ignored: BTreeSet<String>,
    matched: BTreeSet<String>,
}

/// An accent may have been saved as a character of its own.
fn fold(name: &str) -> String {
    name.nfc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl<'a> Columns<'a> {
    pub fn new(arguments: &'a BTreeMap<String, Argument>, shared: &'a Args) -> Result<Self> {
        if let Some(name) = shared.keys().find(|name| !arguments.contains_key(*name)) {
            return Err(Error::bad_input(unknown("argument", name, arguments.keys().map(String::as_str))));
        }
        Ok(Self { arguments, shared, ignored: BTreeSet::new(), matched: BTreeSet::new() })
    }

    pub fn names(&self) -> String {
        self.arguments.keys().map(String::as_str).collect::<Vec<_>>().join(", ")
    }

    pub fn takes_json(&self, argument: &str) -> bool {
        self.arguments.get(argument).and_then(|it| it.kind).is_some_and(ArgType::is_compound)
    }

    pub fn has_headings(&self) -> bool {
        !self.matched.is_empty() || !self.ignored.is_empty()
    }

    /// The argument that a heading names: "E-mail address (work):" names `emailAddress`.
    pub fn argument(&self, heading: &str) -> Option<&'a str> {
        let names = || self.arguments.keys().map(String::as_str);
        let like = |spelling: String| {
            let mut alike = names().filter(|name| fold(name) == spelling);
            alike.next().filter(|_| alike.next().is_none())
        };
        let exact = names().find(|name| *name == heading.trim());
        exact.or_else(|| like(fold(heading))).or_else(|| like(fold(&identifier(heading, ""))))
    }

    /// The argument of each heading, if it has one.
    pub fn match_all(&mut self, headings: &[&str]) -> Result<Vec<Option<String>>> {
        let mut args: Vec<Option<String>> = Vec::new();
        for heading in headings {
            let arg = self.argument(heading).map(str::to_owned);
            let shown = quote(heading, 60);
            match (&arg, args.iter().position(|other| *other == arg)) {
                (None, _) if heading.is_empty() => {}
                (None, _) => _ = self.ignored.insert((*heading).to_owned()),
                (Some(arg), Some(twin)) => {
                    let twin = quote(headings[twin], 60);
                    return Err(Error::bad_input(format!("{twin} and {shown} both name {arg}. Keep one.")));
                }
                (Some(arg), None) if self.shared.contains_key(arg) => {
                    return Err(Error::bad_input(format!("{shown} is also given for every row. Keep one.")));
                }
                (Some(arg), None) => _ = self.matched.insert(arg.clone()),
            }
            args.push(arg);
        }
        Ok(args)
    }

    /// Each of the three has a place for each column, and `named` is what `match_all` gave. An empty value is absent.
    pub fn row(
        &self,
        line: usize,
        headings: &[&str],
        named: &[Option<String>],
        values: &[impl AsRef<str>],
    ) -> Result<Row> {
        let (mut args, values) = (self.shared.clone(), values.iter().map(AsRef::as_ref));
        let given = named.iter().zip(values.clone()).filter(|(_, value)| !value.is_empty());
        for (name, value) in given.filter_map(|(name, value)| Some((name.as_ref()?, value))) {
            let value = self.arguments[name].read(&value.into()).map_err(|error| error.within(name))?;
            args.insert(name.clone(), value);
        }
        let input = headings.iter().zip(values).filter(|(heading, _)| !heading.is_empty());
        let input = input.map(|(heading, value)| ((*heading).to_owned(), value.into())).collect();
        for (name, value) in &args {
            refuse_stand_in(value)?;
            // Nobody can see one, and it would go to the site with the rest.
            if let Some(hidden) = value.chars().find(|c| c.is_control() && !c.is_whitespace()).map(u32::from)
            {
                return Err(Error::bad_input(format!(
                    "{name} holds the control character U+{hidden:04X}. Remove it."
                )));
            }
        }
        let is_missing = |(name, arg): &(&String, &Argument)| arg.required && !args.contains_key(*name);
        match self.arguments.iter().find(is_missing) {
            Some((name, _)) => {
                Err(Error::bad_input(format!("it has no value for {name}, which the flow needs.")))
            }
            None => Ok(Row { line, args, input }),
        }
    }

    /// Refuses a file that lacks a column. A spare one beside an argument that has none may be a misspelling.
    pub fn check(&self) -> Result<()> {
        let lacking = || {
            self.arguments
                .iter()
                .filter(|(name, _)| !self.matched.contains(*name) && !self.shared.contains_key(*name))
        };
        let needed = lacking().find(|(_, arg)| arg.required);
        match (self.ignored.first(), needed.or(lacking().next())) {
            (Some(_), Some((name, _))) => {
                let spare: Vec<String> =
                    self.ignored.iter().take(8).map(|column| quote(column, 40)).collect();
                Err(Error::bad_input(format!(
                    "no column names the argument {name}, and the flow has no argument {}. Rename a column, or add one \
                     for {name}.",
                    spare.join(" or ")
                )))
            }
            (None, Some((name, arg))) if arg.required => Err(Error::bad_input(format!(
                "no column names the argument {name}, which the flow needs. Add one."
            ))),
            _ => Ok(()),
        }
    }
}
