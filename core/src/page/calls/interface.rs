//! The JSON Schemas of all entry points, for the generator.

use std::collections::BTreeMap;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde_json::{Map, Value};

use super::{
    Act, Acted, Call, Edit, Edited, Identify, OnRoot, Setup, Sign, act, dom, locate, observe, person, settle,
};

/// One direction: what the script is sent, or what it answers.
#[derive(Serialize)]
struct Side {
    #[serde(skip)]
    generator: SchemaGenerator,
    /// By kind, and then by name.
    entries: BTreeMap<&'static str, BTreeMap<&'static str, Schema>>,
    definitions: Map<String, Value>,
}

#[derive(Serialize)]
pub(super) struct Interface {
    requests: Side,
    replies: Side,
}

impl Side {
    fn new(settings: SchemaSettings) -> Self {
        Self { generator: settings.into_generator(), entries: BTreeMap::new(), definitions: Map::new() }
    }

    fn add(&mut self, kind: &'static str, name: &'static str, schema: fn(&mut SchemaGenerator) -> Schema) {
        self.entries.entry(kind).or_default().insert(name, schema(&mut self.generator));
    }
}

impl Interface {
    pub fn add<Request: JsonSchema, Reply: JsonSchema>(&mut self, kind: &'static str, name: &'static str) {
        self.requests.add(kind, name, Request::json_schema);
        self.replies.add(kind, name, SchemaGenerator::subschema_for::<Reply>);
    }
}

pub(crate) fn script_interface() -> impl Serialize {
    let settings = SchemaSettings::default();
    let (requests, replies) =
        (Side::new(settings.clone().for_serialize()), Side::new(settings.for_deserialize()));
    let mut interface = Interface { requests, replies };
    for describe in [
        dom::describe,
        locate::describe,
        act::describe,
        settle::describe,
        observe::describe,
        person::describe,
    ] {
        describe(&mut interface);
    }
    // These two carry any operation, each of which is checked by itself.
    interface.add::<Act<Value>, Acted<Value>>("Call", Act::<Identify>::NAME);
    interface.add::<OnRoot<Value>, Value>("Call", OnRoot::<Identify>::NAME);
    interface.add::<Setup, Value>("Function", "start");
    interface.add::<Edit, Edited>("Function", "storage");
    interface.add::<(), Sign>("Function", "tell");
    for side in [&mut interface.requests, &mut interface.replies] {
        side.definitions = side.generator.take_definitions(true);
    }
    interface
}
