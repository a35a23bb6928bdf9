//! The arguments that a flow or a script declares, and the check of a caller's values against them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::model::parse::unknown;
use crate::model::text::{clip, plain, quote};
use crate::model::values::{is_date, truth};

/// By name, each as text. A list or an object is its JSON.
pub(crate) type Args = BTreeMap<String, String>;
pub(crate) type Arguments = BTreeMap<String, Argument>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Argument")]
pub(crate) struct Argument {
    pub required: bool,
    #[serde(default)]
    pub example: String,
    /// What an optional argument is when it is not given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    /// In place of a default: the argument whose value it takes when it is not given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_as: Option<String>,
    /// What a value has to be. Default: `string`.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<ArgType>,
    /// What it is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ArgumentType")]
pub(crate) enum ArgType {
    #[default]
    String,
    Number,
    Integer,
    Boolean,
    /// Written as 2026-01-31.
    Date,
    /// The path of a file in a folder that the host allows uploads from.
    File,
    Array,
    Object,
}

/// An argument's value as a caller gave it.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(transparent)]
pub(crate) struct Given(pub Value);

pub(crate) type GivenArgs = BTreeMap<String, Given>;

impl JsonSchema for Given {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Given".into()
    }

    /// Any value has a form as text, which is how the languages that have no type for "any" give it.
    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "format": "argument"})
    }
}

impl Argument {
    pub fn required(example: &str) -> Self {
        Self { required: true, example: example.to_owned(), ..Self::default() }
    }

    /// It stays as it was recorded unless it is given.
    pub fn optional(recorded: &str) -> Self {
        Self { required: false, default: Some(recorded.to_owned()), ..Self::required(recorded) }
    }

    /// All that a caller needs to know of it, but for its type.
    pub fn explanation(&self) -> String {
        let form = match self.kind {
            Some(ArgType::Date) => Some("A date, written as 2026-01-31.".to_owned()),
            Some(ArgType::File) => Some("The path of a file.".to_owned()),
            _ => None,
        };
        let shown = |value: &str| {
            if self.kind.is_some_and(ArgType::is_compound) { clip(value, 200) } else { quote(value, 80) }
        };
        let value = match (&self.default, &self.same_as) {
            (Some(default), _) => Some(format!("Default: {}.", shown(default))),
            (_, Some(other)) => Some(format!("Default: the same as {other}.")),
            _ => (!self.example.is_empty()).then(|| format!("For example, {}.", shown(&self.example))),
        };
        let purpose = self.description.as_ref().map(|it| format!("{}.", it.trim_end_matches('.')));
        Vec::from_iter([purpose, form, value].into_iter().flatten()).join(" ")
    }

    /// The text that stands for a value, if the value is of this argument's type.
    pub fn read(&self, value: &Value) -> Result<String> {
        let (kind, text) = (self.kind.unwrap_or_default(), plain(value));
        let json = || if value.is_string() { serde_json::from_str(&text).ok() } else { Some(value.clone()) };
        let fits = match kind {
            // In one spelling, since idempotency keys are bound to it.
            ArgType::Array | ArgType::Object => {
                let is_it = |it: &Value| if kind == ArgType::Array { it.is_array() } else { it.is_object() };
                return json().filter(is_it).map(|it| it.to_string()).ok_or_else(|| kind.refusal(&text));
            }
            _ if value.is_array() || value.is_object() || value.is_null() => false,
            ArgType::String => true,
            // It leaves a field blank.
            ArgType::Number | ArgType::Integer | ArgType::Date if text.is_empty() => !self.required,
            ArgType::Number => text.parse().is_ok_and(f64::is_finite),
            ArgType::Integer => text.parse::<i128>().is_ok(),
            ArgType::Boolean => truth(value).is_some(),
            ArgType::Date => is_date(&text),
            ArgType::File => !text.is_empty(),
        };
        if fits { Ok(text) } else { Err(kind.refusal(&text)) }
    }
}

impl ArgType {
    pub fn is_compound(self) -> bool {
        matches!(self, Self::Array | Self::Object)
    }

    fn refusal(self, given: &str) -> Error {
        let wanted = match self {
            Self::String => "text, a number, true or false",
            Self::Number => "a number, such as 12.5",
            Self::Integer => "a whole number",
            Self::Boolean => "true or false",
            Self::Date => "a date, such as 2026-01-31",
            Self::File => "the path of a file",
            Self::Array => "a list, such as [\"a\", \"b\"]",
            Self::Object => "an object, such as {\"a\": 1}",
        };
        Error::bad_input(format!("it must be {wanted}, and not {}.", quote(given, 60)))
    }
}

impl fmt::Display for ArgType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The caller's values as text, each checked against its argument if one is declared.
pub(crate) fn read_given(declared: &Arguments, given: &GivenArgs) -> Result<Args> {
    let read = |(name, Given(value)): (&String, &Given)| {
        let text = match declared.get(name) {
            None if !value.is_null() => Ok(plain(value)),
            argument => argument.cloned().unwrap_or_default().read(value),
        };
        Ok((name.clone(), text.map_err(|error| error.within(format_args!("argument {name}")))?))
    };
    given.iter().map(read).collect()
}

pub(crate) fn refuse_unknown<'a>(
    declared: &Arguments,
    mut names: impl Iterator<Item = &'a String>,
) -> Result<()> {
    names.find(|name| !declared.contains_key(*name)).map_or(Ok(()), |name| {
        Err(Error::bad_input(unknown("argument", name, declared.keys().map(String::as_str))))
    })
}

/// Adds the defaults, and refuses a call that has an argument too many or too few.
pub(crate) fn bind(declared: &Arguments, given: &Args) -> Result<Args> {
    refuse_unknown(declared, given.keys())?;
    let mut args: Args =
        declared.iter().filter_map(|(name, arg)| Some((name.clone(), arg.default.clone()?))).collect();
    args.extend(given.clone());
    let followers = declared.iter().filter(|(name, _)| !args.contains_key(*name));
    let followed =
        followers.filter_map(|(name, arg)| Some((name.clone(), args.get(arg.same_as.as_ref()?)?.clone())));
    args.extend(followed.collect::<Vec<_>>());
    let hint = |arg: &Argument| match &arg.description {
        _ if !arg.example.is_empty() => format!(" (such as {})", quote(&arg.example, 40)),
        Some(description) => format!(" ({})", quote(description, 80)),
        None => String::new(),
    };
    let missing = declared.iter().filter(|(name, arg)| arg.required && !args.contains_key(*name));
    let missing: Vec<String> = missing.map(|(name, arg)| format!("\"{name}\"{}", hint(arg))).collect();
    if missing.is_empty() {
        Ok(args)
    } else {
        Err(Error::bad_input(format!("missing argument {}.", missing.join(", "))))
    }
}

/// Reads declarations as people write them: `required` may be left out, and a default may be any JSON.
pub(crate) fn declarations<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Arguments, D::Error> {
    let read = |(name, mut fields): (String, serde_json::Map<String, Value>)| {
        let is_needed = ["default", "sameAs"].iter().all(|key| fields.get(*key).is_none_or(Value::is_null));
        fields.entry("required").or_insert(is_needed.into());
        for key in ["default", "example"] {
            fields.get_mut(key).filter(|it| !it.is_null()).into_iter().for_each(|it| *it = plain(it).into());
        }
        let checked = crate::model::parse::parse::<Argument>(&fields.into()).and_then(|argument| {
            let default = argument.default.as_deref().map(|default| argument.read(&default.into()));
            default.transpose().map_err(|error| error.within("default")).map(|_| argument)
        });
        checked.map_err(|error| serde::de::Error::custom(error.within(&name))).map(|it| (name, it))
    };
    BTreeMap::deserialize(input)?.into_iter().map(read).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_type_takes_its_values_and_their_text_and_nothing_else() {
        for (kind, good, bad) in [
            (ArgType::String, json!(["a", 3, true, ""]), json!([[], {}, null])),
            (ArgType::Number, json!([1.5, "-2", "1.10"]), json!(["1,5", "NaN", "inf", "", true])),
            (ArgType::Integer, json!([3, "007"]), json!([1.5, "3 "])),
            (ArgType::Boolean, json!([true, "no"]), json!(["maybe", 2])),
            (ArgType::Date, json!(["1968-02-29"]), json!(["2026-02-29", "01/02/2026", "2026-1-2", 20260102])),
            (ArgType::Array, json!([[1], "[ 1 ]"]), json!(["a,b", {}, "[1"])),
            (ArgType::Object, json!([{"a": 1}, "{}"]), json!([[], "a"])),
        ] {
            let argument = Argument { kind: Some(kind), ..Argument::required("") };
            let takes = |value: &Value| argument.read(value).is_ok();
            assert!(good.as_array().unwrap().iter().all(takes), "{kind}");
            assert!(!bad.as_array().unwrap().iter().any(takes), "{kind}");
        }
    }
}
