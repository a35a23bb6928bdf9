//! Other tools' files. One of them is read, and the rest are refused by name.

use serde::Deserialize;
use serde_json::Value;

use super::devtools;
use super::step::Script;
use crate::error::{Error, Result};
use crate::model::parse::parse;

/// Each format, and the JSON pointers that together tell it from any other.
const FORMATS: [(&str, &[&str]); 10] = [
    ("a Selenium IDE project", &["/tests", "/suites"]),
    ("a HAR archive", &["/log/entries"]),
    ("a Postman collection", &["/info/schema", "/item"]),
    ("an Insomnia export", &["/__export_format"]),
    ("an OpenAPI description", &["/openapi"]),
    ("a UI.Vision macro", &["/Commands"]),
    ("an Automa workflow", &["/drawflow"]),
    ("an n8n workflow", &["/nodes", "/connections"]),
    ("a Ghost Inspector test", &["/steps/0/command"]),
    ("a Playwright storage state", &["/cookies", "/origins"]),
];

fn refuse_known(json: &Value) -> Result<()> {
    let known = FORMATS.iter().find(|(_, marks)| marks.iter().all(|mark| json.pointer(mark).is_some()));
    known.map_or(Ok(()), |(format, _)| {
        Err(Error::bad_input(format!(
            "this is {format}, which Wellworn does not read. Record the task with Chrome DevTools Recorder, and run \
             its JSON export."
        )))
    })
}

pub(crate) fn refuse_as_flow(json: &Value) -> Result<()> {
    if devtools::is_recording(json) {
        return Err(Error::bad_input(
            "this is a Chrome DevTools Recorder file. To make a flow of it, use: wellworn run FILE --intent TEXT",
        ));
    }
    refuse_known(json)
}

/// A script, or the one that a DevTools recording comes to.
pub(crate) fn read_script(json: &Value) -> Result<Script> {
    refuse_known(json)?;
    if devtools::is_recording(json) { devtools::script(json) } else { parse(json) }
}

pub(crate) fn any_script<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Script, D::Error> {
    read_script(&Value::deserialize(input)?).map_err(serde::de::Error::custom)
}
