//! `type`, `fill_form`, `press_key`, `select_option` and `check`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::model::config::Policy;
use crate::model::script::target::Target;
use crate::model::script::traits::{Action, Field, Kind, Param, Parameters};
use crate::model::text::plural;
use crate::model::values::{OneOrMany, Scalar, truth};
use crate::page::{Chord, FieldKind, Page};
use crate::steps::tools::acted::Acted;
use crate::steps::{Catalogue, Context, Tool};

pub(in crate::steps::tools) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<Type>().add::<FillForm>().add::<PressKey>().add::<SelectOption>().add::<Check>();
}

/// Replace what a field holds, and read it back. Dates and times take ISO values.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Type {
    target: Target,
    text: Scalar,
    /// Add the text at the end instead.
    #[serde(default)]
    append: bool,
}

impl Tool for Type {
    const NAME: &str = "type";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Fill(Field::Text);
    const PARAMS: Parameters = &[("target", Param::Target), ("text", Param::Value)];
    type Output = Acted;

    fn run(self, cx: &mut Context) -> Result<Acted> {
        cx.act(|page| match self.append {
            true => page.append_text(&self.target, &self.text.0),
            false => page.type_text(&self.target, &self.text.0),
        })
    }
}

/// Fill several fields in order: text, lists, checkboxes and radio buttons.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FillForm {
    fields: Vec<FormField>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Field")]
struct FormField {
    target: Target,
    /// Text, an option's label, or true or false.
    value: OneOrMany<Scalar>,
}

fn texts(values: &OneOrMany<Scalar>) -> Vec<String> {
    values.as_slice().iter().map(|value| value.0.clone()).collect()
}

impl FormField {
    fn fill(&self, page: &mut Page) -> Result<()> {
        match (page.field_kind(&self.target)?, &self.value) {
            (FieldKind::List, values) => page.select(&self.target, &texts(values)),
            (FieldKind::Text, OneOrMany::One(text)) => page.type_text(&self.target, &text.0),
            (FieldKind::Toggle, OneOrMany::One(state)) => {
                let checked = truth(&state.0.as_str().into());
                page.check(
                    &self.target,
                    checked
                        .ok_or_else(|| Error::bad_input(format!("{} takes true or false.", self.target)))?,
                )
            }
            _ => Err(Error::bad_input(format!("{} takes one value, not a list.", self.target))),
        }
    }
}

impl Tool for FillForm {
    const NAME: &str = "fill_form";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::FillForm;
    const PARAMS: Parameters = &[("fields", Param::Fields)];
    type Output = Acted;

    fn check(&self, _: &Policy) -> Result<()> {
        if self.fields.is_empty() {
            Err(Error::bad_input("there are no fields. Give at least one."))
        } else {
            Ok(())
        }
    }

    fn run(self, cx: &mut Context) -> Result<Acted> {
        cx.act(|page| {
            for (n, field) in self.fields.iter().enumerate() {
                field
                    .fill(page)
                    .map_err(|error| error.within(format_args!("after {}", plural(n, "field"))))?;
                page.trace.fields_filled += 1;
            }
            Ok(())
        })
    }
}

/// Press a key or a chord, such as `Enter` or `Control+a`, in a target or wherever the focus is.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PressKey {
    key: String,
    target: Option<Target>,
}

impl Tool for PressKey {
    const NAME: &str = "press_key";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Key;
    const PARAMS: Parameters = &[("target", Param::Target), ("key", Param::Word)];
    type Output = Acted;

    fn check(&self, _: &Policy) -> Result<()> {
        Chord::parse(&self.key).map(drop)
    }

    fn run(self, cx: &mut Context) -> Result<Acted> {
        cx.act(|page| page.press_key(&Chord::parse(&self.key)?, self.target.as_ref()))
    }
}

/// Choose from a list, native or custom, by an option's label or value.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SelectOption {
    target: Target,
    value: OneOrMany<Scalar>,
}

impl Tool for SelectOption {
    const NAME: &str = "select_option";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Fill(Field::Choice);
    const PARAMS: Parameters = &[("target", Param::Target), ("value", Param::Value)];
    type Output = Acted;

    fn run(self, cx: &mut Context) -> Result<Acted> {
        cx.act(|page| page.select(&self.target, &texts(&self.value)))
    }
}

/// Set a checkbox, a radio button or a switch. One that is already so is left alone.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Check {
    target: Target,
    /// Default: true.
    #[serde(default, deserialize_with = "truth_or_text")]
    checked: Option<bool>,
}

/// An argument is always text.
fn truth_or_text<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<bool>, D::Error> {
    let read = |value| truth(&value).ok_or_else(|| serde::de::Error::custom("expected true or false"));
    Option::<Value>::deserialize(input)?.map(read).transpose()
}

impl Tool for Check {
    const NAME: &str = "check";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Fill(Field::Toggle);
    const PARAMS: Parameters = &[("target", Param::Target), ("checked", Param::Value)];
    type Output = Acted;

    fn run(self, cx: &mut Context) -> Result<Acted> {
        cx.act(|page| page.check(&self.target, self.checked.unwrap_or(true)))
    }
}
