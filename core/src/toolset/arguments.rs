//! Reads a model's arguments, and forgives the slips that have only one meaning.

use schemars::Schema;
use serde_json::{Map, Value};

use super::compact::{Detail, compact};
use crate::error::{Error, Result};

/// `given` is an object, or its JSON text.
pub(super) fn read(given: Value, schema: &Schema) -> Result<Value> {
    let given = match given {
        Value::String(text) if text.trim().is_empty() => Value::Null,
        Value::String(text) => serde_json::from_str(&text).map_err(|error| {
            Error::bad_input(format!(
                "its arguments are not JSON: {error}. Nothing was run. Send them again."
            ))
        })?,
        other => other,
    };
    let mut arguments = match given {
        Value::Null => Map::new(),
        Value::Object(arguments) => arguments,
        _ => return Err(Error::bad_input("its arguments must be a JSON object. Nothing was run.")),
    };
    let schema = compact(schema, Detail::Brief);
    let is_required =
        |name: &str| schema["required"].as_array().is_some_and(|all| all.contains(&name.into()));
    arguments.retain(|name, value| !value.is_null() || is_required(name));
    for (name, value) in &mut arguments {
        let is_compound = matches!(schema["properties"][name]["type"].as_str(), Some("array" | "object"));
        // Models write a list or an object as a string of JSON.
        if let Some(Ok(parsed)) = value.as_str().filter(|_| is_compound).map(serde_json::from_str) {
            *value = parsed;
        }
    }
    Ok(arguments.into())
}
