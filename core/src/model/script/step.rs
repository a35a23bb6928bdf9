//! Steps and scripts, as callers write them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::arguments::{Arguments, declarations};
use super::assertion::Assertion;
use super::likeness::Recorded;
use super::target::Target;
use crate::error::{Error, Result};
use crate::model::is_default;
use crate::model::limits::STEPS;
use crate::model::parse::parse;
use crate::model::requests::RequestPattern;
use crate::model::script::traits::Traits;
use crate::model::text::template::{SlotKind, Syntax, slots, sole_slot, strings};
use crate::model::text::texts::{Texts, Visit, texts};
use crate::model::text::{plain, quote};

/// The format of whatever uses nothing that a later one added, so that earlier releases can read it.
pub(crate) const FORMAT: u32 = 1;
/// The latest format of scripts and flows that this build reads.
pub(crate) const NEWEST_FORMAT: u32 = 2;

pub(crate) type Params = Map<String, Value>;

/// One call of one tool, or with `forEach` a loop.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "Step")]
pub(crate) struct Step {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(extend("format" = "blank"))]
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
    /// In place of a tool: a list, such as `${ARG:lines}` or `${OUT:found.rows}`. `steps` run for each item.
    #[serde(default, deserialize_with = "list_or_slot", skip_serializing_if = "Option::is_none")]
    pub for_each: Option<String>,
    /// What those steps call the item, as in `${ITEM:line.sku}`. Default: `item`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item: Option<String>,
    #[serde(default, deserialize_with = "numbered_steps", skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
}

/// A list that is written out is kept as its JSON, in which nothing is a placeholder.
fn list_or_slot<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    Ok(Option::<Value>::deserialize(input)?.as_ref().map(plain))
}

/// Each step, and after a loop the steps inside it.
pub(crate) fn walk(steps: &[Step]) -> impl Iterator<Item = &Step> {
    let mut pending = Vec::from_iter(steps.iter().rev());
    std::iter::from_fn(move || pending.pop().inspect(|step| pending.extend(step.steps.iter().rev())))
}

/// The step that these indices lead to, through loops.
pub(crate) fn step_at<'a>(steps: &'a [Step], path: &[usize]) -> Option<&'a Step> {
    let (first, rest) = path.split_first()?;
    rest.iter().try_fold(steps.get(*first)?, |step, i| step.steps.get(*i))
}

pub(crate) fn step_at_mut<'a>(steps: &'a mut [Step], path: &[usize]) -> Option<&'a mut Step> {
    let (first, rest) = path.split_first()?;
    rest.iter().try_fold(steps.get_mut(*first)?, |step, i| step.steps.get_mut(*i))
}

pub(crate) fn walk_mut(steps: &mut [Step], visit: &mut impl FnMut(&mut Step)) {
    for step in steps {
        visit(step);
        walk_mut(&mut step.steps, visit);
    }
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
    /// Its loop has had a pass before this one.
    LaterPass,
}

impl Texts for When {
    fn each_text(&mut self, visit: Visit) {
        if let Self::Visible(target) | Self::Hidden(target) = self {
            target.each_text(visit);
        }
    }
}

impl std::fmt::Display for When {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Arg(name) => write!(f, "only with {}", quote(name, usize::MAX)),
            Self::SignedOut => f.write_str("only if signed out"),
            Self::SignedIn => f.write_str("only if already signed in"),
            Self::Visible(target) => write!(f, "only if {target} shows"),
            Self::Hidden(target) => write!(f, "only if {target} does not show"),
            Self::LaterPass => f.write_str("only after the first pass"),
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
        Self { tool: tool.to_owned(), params, ..Self::default() }.named_by_params()
    }

    /// A single call has nowhere else to put `as`.
    fn named_by_params(mut self) -> Self {
        if let Some(name) = self.text_param("as").filter(|_| self.output.is_none()) {
            self.output = Some(name.to_owned());
            self.params.shift_remove("as");
        }
        self
    }

    /// What `outputs` has its result under.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.output.as_deref().into_iter().chain(self.recorded.as_ref().and_then(|it| it.also_as.as_deref()))
    }

    pub fn is_loop(&self) -> bool {
        self.for_each.is_some()
    }

    pub fn item_name(&self) -> &str {
        self.item.as_deref().unwrap_or("item")
    }

    /// Its tool, or for a loop the word that reports have in place of one.
    pub fn title(&self) -> &str {
        if self.is_loop() { "forEach" } else { &self.tool }
    }

    /// Refuses one that is neither a call nor a loop, or has parts of both.
    pub fn check_shape(&self) -> Result<()> {
        let as_loop = || {
            let Self { label, on_error, when, for_each, item, steps, .. } = self.clone();
            Self { label, on_error, when, for_each, item, steps, ..Self::default() }
        };
        let is_list = |text: &str| match sole_slot(text) {
            Some(slot) => matches!(slot.kind, SlotKind::Arg | SlotKind::Out | SlotKind::Item),
            None => serde_json::from_str::<Vec<Value>>(text).is_ok(),
        };
        Err(Error::bad_input(match &self.for_each {
            None if !self.steps.is_empty() || self.item.is_some() => {
                "\"steps\" and \"item\" need \"forEach\" beside them"
            }
            None if self.tool.is_empty() => "missing parameter \"tool\"",
            None => return Ok(()),
            Some(list) if !is_list(list) => {
                "forEach takes a list, or one placeholder such as ${ARG:lines} or ${OUT:found.rows}"
            }
            Some(_) if self.steps.is_empty() => "the loop has no steps. Give at least one",
            Some(_) if as_loop() != *self => {
                "besides item and steps, a loop takes only label, when and onError. Put the rest on its steps"
            }
            Some(_)
                if !self.item_name().starts_with(char::is_alphabetic)
                    || !self.item_name().chars().all(|c| c.is_alphanumeric() || c == '_') =>
            {
                "the name in \"item\" must be one word"
            }
            Some(_) => return Ok(()),
        }))
    }

    /// How errors name the step, which is at `index` in its list or at that place in a run.
    pub fn place(&self, index: impl std::fmt::Display) -> String {
        match &self.label {
            Some(label) => format!("step {index} ({label})"),
            None => format!("step {index}"),
        }
    }

    /// Visits each of its own templates, and none of a loop's steps. `traits` are those of its tool.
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
            for_each,
            item: _,
            steps: _,
        } = self;
        for_each
            .iter_mut()
            .filter(|list| sole_slot(list).is_some())
            .for_each(|list| visit(list, Syntax::Word));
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
            || self.is_loop()
            || matches!(self.when, Some(When::Visible(_) | When::Hidden(_)))
            || self.recorded.as_ref().is_some_and(|it| {
                it.expands.is_some() || it.also_as.is_some() || it.writes.iter().any(has_marks)
            });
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
    /// If any are declared, a run takes no others, and their values are checked before any step.
    #[serde(default, deserialize_with = "declarations", skip_serializing_if = "Arguments::is_empty")]
    pub args: Arguments,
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
    let read = |(i, step)| {
        let step = parse::<Step>(step).and_then(|step| step.check_shape().map(|()| step.named_by_params()));
        step.map_err(|error| error.within(format_args!("step {i}")))
    };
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
