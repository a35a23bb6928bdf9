//! Steps and scripts, as callers write them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::assertion::Assertion;
use super::likeness::Recorded;
use super::target::Target;
use crate::error::{Error, Result};
use crate::model::is_default;
use crate::model::limits::STEPS;
use crate::model::parse::parse;
use crate::model::requests::RequestPattern;
use crate::model::script::traits::Traits;
use crate::model::text::template::{slots, strings};
use crate::model::text::texts::{Texts, Visit, texts};

/// The format of whatever uses nothing that a later one added, so that earlier releases can read it.
pub(crate) const FORMAT: u32 = 1;
/// The latest format of scripts and flows that this build reads.
pub(crate) const NEWEST_FORMAT: u32 = 2;

pub(crate) type Params = Map<String, Value>;
pub(crate) type Args = BTreeMap<String, String>;

/// One call of one tool.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "Step")]
pub(crate) struct Step {
    pub tool: String,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub params: Params,
    /// A name for people, shown in errors.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Names the step's value, for `outputs` and `${OUT:name}`.
    #[serde(rename = "as", skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// Checks made before the step.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pre: Vec<Assertion>,
    /// Checks made after the step.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub expect: Vec<Assertion>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub on_error: OnError,
    /// Targets to try, in order, when the step's own matches nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fallbacks: Vec<Target>,
    /// What the step and its element were when recorded, by which the element is found again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recorded: Option<Recorded>,
    /// The step is skipped unless this holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<When>,
    /// The step is skipped if its target is not there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "When")]
pub(crate) enum When {
    /// This argument was given.
    Arg(String),
    /// The page asks for a sign-in. The first of a row of such steps decides for them all.
    SignedOut,
    /// The steps before it that sign in were skipped.
    SignedIn,
    /// This element is on show.
    Visible(Target),
    /// This element is not on show, or not there.
    Hidden(Target),
}

impl Texts for When {
    fn each_text(&mut self, visit: Visit) {
        if let Self::Visible(target) | Self::Hidden(target) = self {
            target.each_text(visit);
        }
    }
}

impl When {
    pub fn is_about_signing_in(&self) -> bool {
        matches!(self, Self::SignedOut | Self::SignedIn)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "OnError")]
pub(crate) enum OnError {
    #[default]
    Halt,
    Continue,
}

/// What an element is to a person.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Identity {
    pub role: String,
    /// Absent for an element that was read, whose text is expected to change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

texts!(Identity { role as Word, name });

impl Step {
    pub fn new(tool: &str, params: Value) -> Self {
        let mut params = if let Value::Object(params) = params { params } else { Params::new() };
        // Hosts and models send null for what they mean to leave out.
        params.retain(|_, value| !value.is_null());
        Self { tool: tool.to_owned(), params, ..Self::default() }
    }

    /// How errors name the step at `index`.
    pub fn place(&self, index: usize) -> String {
        match &self.label {
            Some(label) => format!("step {index} ({label})"),
            None => format!("step {index}"),
        }
    }

    /// Visits each of its templates. `traits` are those of its tool.
    pub fn each_template(&mut self, traits: &Traits, visit: Visit) {
        let Self {
            params,
            pre,
            expect,
            fallbacks,
            recorded,
            when,
            tool: _,
            label: _,
            output: _,
            on_error: _,
            optional: _,
        } = self;
        params.iter_mut().for_each(|(name, value)| traits.role(name).each_text(value, visit));
        pre.each_text(visit);
        expect.each_text(visit);
        fallbacks.each_text(visit);
        recorded.each_text(visit);
        when.each_text(visit);
    }

    /// Refuses what its placeholders' values have made unusable, but for its parameters, which its tool reads.
    pub fn check_filled(&self) -> Result<()> {
        self.pre.iter().chain(&self.expect).try_for_each(|assertion| assertion.check.check_filled())?;
        self.fallbacks.iter().try_for_each(Target::check)?;
        match &self.when {
            Some(When::Visible(target) | When::Hidden(target)) => target.check(),
            _ => Ok(()),
        }
    }

    /// Whether it adds to a field's text, and does not replace it.
    pub fn appends(&self) -> bool {
        self.params.get("append").is_some_and(|append| append == true)
    }

    pub fn text_param(&self, name: &str) -> Option<&str> {
        self.params.get(name)?.as_str()
    }

    /// The parameter that names the one element which it works on.
    pub fn target_key(&self) -> Option<&'static str> {
        ["target", "container"].into_iter().find(|key| self.params.contains_key(*key))
    }

    pub fn target(&self) -> Option<Target> {
        parse(&self.params[self.target_key()?]).ok()
    }

    /// The earliest format that has all that it uses.
    pub fn format(&self) -> u32 {
        let has_marks = |pattern: &String| RequestPattern::parse(pattern).is_ok_and(|it| it.has_marks());
        let is_new = self.optional
            || matches!(self.when, Some(When::Visible(_) | When::Hidden(_)))
            || self
                .recorded
                .as_ref()
                .is_some_and(|it| it.expands.is_some() || it.writes.iter().any(has_marks));
        if is_new { NEWEST_FORMAT } else { FORMAT }
    }

    /// Whether an argument or an earlier value decides which element or address it goes to.
    pub fn is_picked(&self) -> bool {
        let aim = self.params.get(self.target_key().unwrap_or("url"));
        aim.is_some_and(|aim| strings(aim).iter().any(|text| slots(text).next().is_some()))
    }
}

/// Steps with a name and a format version.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Script")]
pub(crate) struct Script {
    #[serde(default = "current_format")]
    pub version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(deserialize_with = "numbered_steps")]
    pub steps: Vec<Step>,
}

fn current_format() -> u32 {
    FORMAT
}

pub(crate) fn check_format(version: u32) -> Result<()> {
    match version {
        FORMAT..=NEWEST_FORMAT => Ok(()),
        _ => Err(Error::bad_input(format!(
            "this is format version {version}, and this Wellworn reads up to version {NEWEST_FORMAT}. Upgrade Wellworn."
        ))),
    }
}

/// Reads a list of steps so that an error names the step as reports do.
pub(crate) fn numbered_steps<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<Step>, D::Error> {
    let steps = Vec::<Value>::deserialize(input)?;
    STEPS.check(steps.len()).map_err(serde::de::Error::custom)?;
    let read = |(i, step)| parse(step).map_err(|error| error.within(format_args!("step {i}")));
    steps.iter().enumerate().map(read).collect::<Result<_>>().map_err(serde::de::Error::custom)
}

/// Rewrites `"selector": S` as `"target": {"css": S}`, here and in a form's fields.
pub(crate) fn expand_selector(params: &mut Params) -> Result<()> {
    if let Some(selector) = params.shift_remove("selector")
        && params.insert("target".to_owned(), json!({"css": selector})).is_some()
    {
        return Err(Error::bad_input("give \"target\" or \"selector\", not both"));
    }
    let fields = params.get_mut("fields").and_then(Value::as_array_mut).into_iter().flatten();
    fields.filter_map(Value::as_object_mut).try_for_each(expand_selector)
}
