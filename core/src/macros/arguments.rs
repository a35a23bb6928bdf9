//! Checks a call's arguments against a macro's parameters.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::program::Program;
use crate::error::{Error, Result};
use crate::model::memory::macros::{Parameter, ParameterType};
use crate::model::parse::unknown;
use crate::model::text::{clip, json_line};

/// Gives the program its arguments, with the defaults filled in.
pub(super) fn bind(
    program: &mut Program,
    params: &BTreeMap<String, Parameter>,
    mut given: Map<String, Value>,
) -> Result<()> {
    if let Some(name) = given.keys().find(|name| !params.contains_key(*name)) {
        return Err(Error::bad_input(unknown("argument", name, params.keys().map(String::as_str))));
    }
    for (name, param) in params {
        let value =
            given.shift_remove(name).filter(|value| !value.is_null()).or_else(|| param.default.clone());
        match value {
            Some(value) => {
                let value = convert(value, param.kind)
                    .map_err(|error| error.within(format_args!("argument {name}")))?;
                program.args.insert(name.clone(), value);
                program.secrets.extend((param.kind == ParameterType::Secret).then(|| name.clone()));
            }
            None if param.is_required() => {
                return Err(Error::bad_input(format!("missing argument \"{name}\" ({}).", param.kind)));
            }
            None => {}
        }
    }
    Ok(())
}

/// The value as the type has it. Flows and the command line give every value as text.
pub(super) fn convert(value: Value, kind: ParameterType) -> Result<Value> {
    use ParameterType as Type;

    let converted = match (kind, &value) {
        (Type::String, Value::Number(_) | Value::Bool(_)) => value.to_string().into(),
        (Type::String, _) => value.clone(),
        (Type::Secret, Value::String(text)) => {
            text.strip_prefix("${SECRET:").and_then(|rest| rest.strip_suffix('}')).unwrap_or(text).into()
        }
        (_, Value::String(text)) => serde_json::from_str(text).unwrap_or_default(),
        _ => value.clone(),
    };
    // JavaScript would round a larger whole number, which may be an id.
    let is_exact = converted.as_f64().is_some_and(|number| number.abs() < 2_f64.powi(53));
    let fits = match kind {
        Type::String | Type::Secret => converted.is_string(),
        Type::Number => is_exact || converted.is_f64(),
        Type::Integer => is_exact && converted.as_f64().is_some_and(|number| number.fract() == 0.0),
        Type::Boolean => converted.is_boolean(),
        Type::Array => converted.is_array(),
        Type::Object => converted.is_object(),
    };
    match fits {
        true => Ok(converted),
        false => Err(Error::bad_input(format!("{} is not of type {kind}.", clip(&json_line(&value), 60)))),
    }
}
