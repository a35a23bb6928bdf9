use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::{awkward_text, seeded};
use crate::model::memory::flow::Flow;
use crate::model::parse::parse;
use crate::model::script::step::Step;
use crate::model::text::json_line;
use crate::model::to_json;

fn text() -> BoxedStrategy<Value> {
    awkward_text().prop_map(|text| format!("a{text}").into()).boxed()
}

fn one_of(values: Value) -> BoxedStrategy<Value> {
    select(values.as_array().unwrap().clone()).boxed()
}

fn list(item: BoxedStrategy<Value>) -> BoxedStrategy<Value> {
    vec(item, 1..3).prop_map(Value::from).boxed()
}

fn map(item: BoxedStrategy<Value>) -> BoxedStrategy<Value> {
    btree_map(awkward_text(), item, 1..3).prop_map(Value::from_iter).boxed()
}

/// A key that ends in `?` is sometimes left out.
fn object<const N: usize>(fields: [(&'static str, BoxedStrategy<Value>); N]) -> BoxedStrategy<Value> {
    let fields = fields.map(|(key, value)| {
        let name = key.trim_end_matches('?');
        let field = value.prop_map(move |value| (name, value));
        if name == key { field.prop_map(Some).boxed() } else { option::of(field).boxed() }
    });
    Vec::from(fields).prop_map(|fields| fields.into_iter().flatten().collect()).boxed()
}

fn any_json() -> BoxedStrategy<Value> {
    let number = prop_oneof![any::<i64>().prop_map(Value::from), any::<u64>().prop_map(Value::from)];
    let leaf = prop_oneof![one_of(json!([null, true, 0.5, [], {}])), number, text()];
    leaf.prop_recursive(3, 8, 2, |inner| prop_oneof![list(inner.clone()), map(inner)]).boxed()
}

fn target() -> BoxedStrategy<Value> {
    let named = object([
        ("role", one_of(json!(["button", "row"]))),
        ("name?", text()),
        ("exact?", one_of(json!([true]))),
    ]);
    let plain = prop_oneof![named, object([("testId", text()), ("nth?", one_of(json!([0, 3])))])];
    let narrowed =
        |inner: BoxedStrategy<Value>| object([("css", text()), ("within?", inner.clone()), ("has?", inner)]);
    plain.prop_recursive(3, 4, 2, narrowed).boxed()
}

fn check() -> BoxedStrategy<Value> {
    let kind = |name: &str| ("assert", one_of(json!([name])));
    let on_fail = || ("onFail?", one_of(json!(["warn", {"retry": {"max": 0, "delayMs": 5}}])));
    let body = object([("pointer?", text()), ("equals", any_json())]);
    prop_oneof![
        object([
            kind("network"),
            ("url", text()),
            ("status?", one_of(json!([200, [200], []]))),
            ("body?", body),
            on_fail()
        ]),
        object([
            kind("url"),
            ("path", text()),
            ("query?", prop_oneof![text(), map(text())].boxed()),
            on_fail()
        ]),
        object([kind("selector"), ("target", target()), ("state", one_of(json!(["absent", "visible"])))]),
        object([
            kind("text"),
            ("target?", target()),
            ("equals", text()),
            ("candidate?", one_of(json!([true])))
        ]),
        object([kind("count"), ("target", target()), ("max", one_of(json!([0, 9]))), on_fail()]),
    ]
    .boxed()
}

/// In the one spelling that is written back, which leaves out what holds its default.
fn step() -> BoxedStrategy<Value> {
    let marks = object([("testId", text()), ("field?", text())]);
    let recorded = object([
        ("role?", text()),
        ("name?", text()),
        ("row?", list(text())),
        ("marks?", marks),
        ("effect?", one_of(json!(["read", "sign_in", "write"]))),
        ("writes?", list(text())),
        ("pinned?", one_of(json!([true]))),
    ]);
    object([
        ("tool", text()),
        ("params?", map(any_json())),
        ("as?", text()),
        ("pre?", list(check())),
        ("expect?", list(check())),
        ("onError?", one_of(json!(["continue"]))),
        ("fallbacks?", list(target())),
        ("recorded?", recorded),
        ("when?", one_of(json!(["signedOut", "signedIn", {"arg": "x"}]))),
    ])
}

fn flow() -> BoxedStrategy<Value> {
    let argument =
        object([("required", one_of(json!([true, false]))), ("example", text()), ("default?", text())]);
    object([
        ("version", one_of(json!([1]))),
        ("name", text()),
        ("revision", one_of(json!([0, 2]))),
        ("intent", text()),
        ("origin", text()),
        ("sideEffects", one_of(json!(["read-only", "mutating"]))),
        ("args", map(argument)),
        ("secrets", map(list(text()))),
        ("steps", list(step())),
    ])
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_step_is_written_as_it_was_read(json in step()) {
        prop_assert_eq!(to_json(parse::<Step>(&json)?), json);
    }

    #[test]
    fn a_flow_keeps_its_content_and_its_fingerprint_as_text(json in flow()) {
        let flow: Flow = parse(&json)?;
        let mut read: Value = serde_json::from_str(&serde_json::to_string(&flow)?)?;
        prop_assert_eq!(&read, &json);
        read.sort_all_objects();
        prop_assert_eq!(parse::<Flow>(&read)?.fingerprint(), flow.fingerprint());
    }

    #[test]
    fn a_line_of_json_is_one_line_with_the_same_value(json in any_json()) {
        let line = json_line(&json);
        let has_break = line.contains(['\n', '\u{2028}']);
        prop_assert!(!has_break);
        prop_assert_eq!(serde_json::from_str::<Value>(&line)?, json);
    }
}
