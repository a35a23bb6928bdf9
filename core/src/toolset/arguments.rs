//! Reads a model's arguments, and forgives the slips that have only one meaning.

use schemars::Schema;
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::model::limits::{NESTING, admit};
use crate::steps::Catalogue;

/// `given` is an object, or its JSON text.
pub(super) fn read(given: Value, schema: &Schema, catalogue: &Catalogue) -> Result<Value> {
    let given = match given {
        Value::String(text) if text.trim().is_empty() => Value::Null,
        Value::String(text) => serde_json::from_str(&text).map_err(|error| {
            Error::bad_input(format!(
                "its arguments are not JSON: {error}. Nothing was run. Send them again."
            ))
        })?,
        other => other,
    };
    let mut arguments = match admit(given)? {
        Value::Null => Map::new().into(),
        arguments @ Value::Object(_) => arguments,
        _ => return Err(Error::bad_input("its arguments must be a JSON object. Nothing was run.")),
    };
    Mender { root: schema.as_value(), catalogue, depth: 0 }.mend(&mut arguments, &[schema.as_value()]);
    Ok(arguments)
}

/// Walks a value beside its schema. Adapters with no open objects send one as a string of JSON, those that go through
/// protocol buffers make every number a float, and strict modes send `null` for whatever is left out.
#[derive(Clone, Copy)]
struct Mender<'a> {
    root: &'a Value,
    catalogue: &'a Catalogue,
    /// Each string that is parsed may hold more levels.
    depth: u64,
}

/// One form that a value may take, and the name of the type that it is of.
#[derive(Clone, Copy)]
struct Form<'a> {
    schema: &'a Value,
    name: Option<&'a str>,
}

impl Form<'_> {
    fn is(&self, kind: &str) -> bool {
        let kinds = &self.schema["type"];
        kinds == kind || kinds.as_array().is_some_and(|kinds| kinds.iter().any(|it| it == kind))
    }

    /// A ref is a string too, but never one of JSON.
    fn takes_text(&self) -> bool {
        self.schema["type"].is_null() || (self.is("string") && self.schema["pattern"].is_null())
    }
}

impl<'a> Mender<'a> {
    fn forms(self, schema: &'a Value, name: Option<&'a str>) -> Vec<Form<'a>> {
        let named = schema["$ref"]
            .as_str()
            .and_then(|path| self.root.pointer(&path[1..]).zip(path.rsplit('/').next()));
        let choices = ["anyOf", "oneOf", "allOf"].iter().filter_map(|key| schema[key].as_array()).flatten();
        let inner = named.map(|(it, name)| (it, Some(name))).into_iter().chain(choices.map(|it| (it, name)));
        let mut forms = Vec::from_iter(inner.flat_map(|(it, name)| self.forms(it, name)));
        forms.extend((forms.is_empty() || !schema["type"].is_null()).then_some(Form { schema, name }));
        forms
    }

    /// With no schemas, the value is the caller's own data.
    fn mend(self, value: &mut Value, schemas: &[&'a Value]) {
        let forms = Vec::from_iter(schemas.iter().flat_map(|schema| self.forms(schema, None)));
        let inner = Self { depth: self.depth + 1, ..self };
        if let Some(parsed) = value.as_str().and_then(|text| meant_by(text, &forms)) {
            *value = parsed;
        }
        match value {
            _ if self.depth > NESTING.most => {}
            Value::Number(number) if number.is_f64() => {
                // Past 2^53, a float has lost digits.
                let whole = number.as_f64().filter(|it| it.fract() == 0.0 && it.abs() < 2_f64.powi(53));
                *number = whole.map_or(number.clone(), |it| (it as i64).into());
            }
            Value::Array(items) => {
                let schemas = Vec::from_iter(forms.iter().filter_map(|it| it.schema.get("items")));
                items.iter_mut().for_each(|item| inner.mend(item, &schemas));
            }
            Value::Object(fields) => {
                inner.mend_fields(fields, &forms);
                if forms.iter().any(|it| it.name == Some("Step")) {
                    inner.mend_params(fields);
                }
            }
            _ => {}
        }
    }

    fn mend_fields(self, fields: &mut Map<String, Value>, forms: &[Form<'a>]) {
        fields.retain(|name, value| {
            let declared = Vec::from_iter(forms.iter().filter_map(|it| it.schema["properties"].get(name)));
            let rest = Vec::from_iter(forms.iter().map(|it| &it.schema["additionalProperties"]));
            let rest = Vec::from_iter(rest.into_iter().filter(|it| it.is_object()));
            self.mend(value, if declared.is_empty() { &rest } else { &declared });
            let requires = |it: &Form| {
                it.schema["required"].as_array().is_some_and(|all| all.iter().any(|it| it == name))
            };
            let is_optional =
                forms.iter().any(|it| it.schema["properties"].is_object()) && !forms.iter().any(requires);
            !(value.is_null() && is_optional)
        });
    }

    /// A step's own schema says only that its parameters are an object.
    fn mend_params(self, step: &mut Map<String, Value>) {
        let tool = step.get("tool").and_then(Value::as_str).and_then(|name| self.catalogue.get(name).ok());
        let Some((tool, params)) = tool.zip(step.get_mut("params")) else { return };
        let root = tool.step_schema().as_value();
        Mender { root, ..self }.mend(params, &[root]);
    }
}

/// What a string stands for, where it cannot be meant as text. No selector starts with a brace.
fn meant_by(text: &str, forms: &[Form]) -> Option<Value> {
    let is_target = text.trim_start().starts_with('{') && forms.iter().any(|it| it.name == Some("Query"));
    let may_be_text = forms.is_empty() || forms.iter().any(Form::takes_text);
    let parsed: Value = (is_target || !may_be_text).then(|| serde_json::from_str(text).ok())??;
    // A flow types its argument as it was written, and "1.10" would lose a digit.
    let is_respelt = parsed.as_number().map(ToString::to_string).is_some_and(|it| it != text.trim());
    Some(parsed).filter(|it| !it.is_string() && !is_respelt)
}
