//! Cuts the catalogue's schemas down to what a model needs, in the plain JSON Schema that every provider takes.

use schemars::Schema;
use serde_json::{Map, Value, json};

/// What only a recording writes.
const RECORDED: [&str; 4] = ["recorded", "fallbacks", "when", "candidate"];
/// The parts of a step that a first batch does without.
const SELDOM: [&str; 6] = ["label", "pre", "onError", "forEach", "item", "steps"];
/// Parameters that a result names when they are needed, or that only a program needs.
const PAGING: [&str; 6] = ["maxTokens", "cursor", "next", "maxRows", "maxPages", "types"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    /// For a definition, which every prompt pays for.
    Brief,
    /// For `help`.
    Whole,
}

/// With no `$ref`, no `null`, and no keyword that only a validator reads.
pub(super) fn compact(schema: &Schema, detail: Detail) -> Value {
    let mut compacted =
        Compactor { root: schema.as_value(), detail, path: Vec::new() }.node(schema.as_value());
    compacted.shift_remove("description");
    compacted.entry("properties").or_insert_with(|| json!({}));
    compacted.into()
}

/// One of the named types that `schema` uses, whole.
pub(super) fn part(schema: &Schema, name: &str) -> Value {
    let root = schema.as_value();
    Compactor { root, detail: Detail::Whole, path: Vec::new() }.node(&root["$defs"][name]).into()
}

/// A doc comment on one line.
pub(super) fn description(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ")
}

/// A compacted object's fields in few words: `{fields:[{target,value}],tab?}`.
pub(super) fn signature(schema: &Value) -> String {
    let required = schema["required"].as_array().map(Vec::as_slice).unwrap_or_default();
    let field = |(name, field): (&String, &Value)| {
        let mark = if required.iter().any(|it| it == name) { "" } else { "?" };
        match (&field["const"], &field["items"]) {
            (fixed @ Value::String(_), _) => format!("{name}:{fixed}"),
            (_, item) if item["properties"].is_object() => format!("{name}{mark}:[{}]", signature(item)),
            _ => format!("{name}{mark}"),
        }
    };
    let fields = schema["properties"].as_object().into_iter().flatten();
    let fields: Vec<_> = fields.filter(|(name, _)| !PAGING.contains(&name.as_str())).map(field).collect();
    format!("{{{}}}", fields.join(","))
}

type Node = Map<String, Value>;

struct Compactor<'a> {
    root: &'a Value,
    detail: Detail,
    /// The named types that are being written out, outermost first.
    path: Vec<&'a str>,
}

impl<'a> Compactor<'a> {
    fn node(&mut self, schema: &'a Value) -> Node {
        let named = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next());
        let mut node = named.map(|name| self.named(name)).unwrap_or_default();
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            let kept = match keyword.as_str() {
                "description" => description(schema).into(),
                "type" if schema["format"] == "argument" => continue,
                "type" => without_null(value, &"null".into(), true),
                "enum" => without_null(value, &Value::Null, false),
                "const" | "required" => value.clone(),
                "default" if self.detail == Detail::Whole && (value.is_string() || *value == true) => {
                    value.clone()
                }
                "items" => self.node(value).into(),
                "additionalProperties" if value.is_object() => self.node(value).into(),
                "properties" => self.properties(value).into(),
                "anyOf" | "oneOf" => {
                    let choices = self.choices(value);
                    choices.into_iter().for_each(|(keyword, value)| _ = node.entry(keyword).or_insert(value));
                    continue;
                }
                _ => continue,
            };
            node.insert(keyword.clone(), kept);
        }
        // OpenAI refuses a list that does not say what it holds.
        if node.get("type").is_some_and(|kind| kind == "array") {
            node.entry("items").or_insert_with(|| json!({}));
        }
        node
    }

    /// Targets and checks are large and recur, so the step language says once how they are written.
    fn named(&mut self, name: &'a str) -> Node {
        let is_brief = self.detail == Detail::Brief;
        let stand_in = match name {
            "Target" => {
                json!({"description": "A target.", "anyOf": [{"type": "string"}, {"type": "object"}]})
            }
            _ if self.path.contains(&name) || (is_brief && name == "Assertion") => json!({"type": "object"}),
            _ => {
                self.path.push(name);
                let mut node = self.node(&self.root["$defs"][name]);
                self.path.pop();
                // Only a loop has none, and `help` tells of those.
                if is_brief && name == "Step" {
                    node.insert("required".to_owned(), json!(["tool"]));
                }
                // A type's own comment is for those who keep the code, unless it is a choice of shapes.
                if is_brief || node.get("type").is_some_and(|kind| kind == "string") {
                    node.shift_remove("description");
                }
                return node;
            }
        };
        stand_in.as_object().cloned().unwrap_or_default()
    }

    fn properties(&mut self, properties: &'a Value) -> Node {
        let is_step = matches!(self.path.last(), Some(&("Step" | "Assertion")));
        let is_brief = self.detail == Detail::Brief;
        let is_query = self.path.last() == Some(&"Query");
        let is_left_out = |name: &str| {
            (is_step && (RECORDED.contains(&name) || (is_brief && SELDOM.contains(&name))))
                || (is_query && name == "at")
        };
        let kept = properties.as_object().into_iter().flatten().filter(|(name, _)| !is_left_out(name));
        kept.map(|(name, schema)| (name.clone(), self.node(schema).into())).collect()
    }

    fn choices(&mut self, choices: &'a Value) -> Node {
        let choices = choices.as_array().into_iter().flatten().filter(|choice| choice["type"] != "null");
        let mut choices: Vec<Node> = choices.map(|choice| self.node(choice)).collect();
        if choices.len() == 1 {
            return choices.remove(0);
        }
        let words = |choice: &Node| match (choice.get("const"), choice.get("enum")) {
            (Some(word @ Value::String(_)), _) => Some(vec![word.clone()]),
            (_, Some(Value::Array(words))) => Some(words.clone()),
            _ => None,
        };
        let is_explained =
            self.detail == Detail::Whole && choices.iter().any(|it| it.contains_key("description"));
        match choices.iter().map(words).collect::<Option<Vec<_>>>().filter(|_| !is_explained) {
            Some(words) => {
                Node::from_iter([("type".into(), "string".into()), ("enum".into(), words.concat().into())])
            }
            None => Node::from_iter([("anyOf".into(), choices.into())]),
        }
    }
}

fn without_null(list: &Value, null: &Value, may_be_one: bool) -> Value {
    let Some(list) = list.as_array() else { return list.clone() };
    let mut rest: Vec<Value> = list.iter().filter(|it| *it != null).cloned().collect();
    if may_be_one && rest.len() == 1 { rest.remove(0) } else { rest.into() }
}
