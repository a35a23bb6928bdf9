//! Reads rows from JSON Lines, or from one JSON list of objects.

use serde_json::value::RawValue;

use super::columns::{Columns, Row};
use crate::error::{Error, Result};
use crate::model::text::quote;
use crate::store::files::{Members, malformed};

/// Each row, or what is wrong with it.
pub(super) fn read(text: &str, columns: &mut Columns) -> Result<Vec<Result<Row>>> {
    let objects: Result<Vec<&RawValue>, _> = match text.trim_start().starts_with('[') {
        true => serde_json::from_str(text),
        false => serde_json::Deserializer::from_str(text).into_iter().collect(),
    };
    let objects = objects.map_err(|error| malformed("JSON Lines", &error, text))?;
    let (mut line, mut counted) = (1, 0);
    let rows = objects.into_iter().map(|object| {
        // A raw value is a slice of the text.
        let start = object.get().as_ptr().addr() - text.as_ptr().addr();
        line += text[counted..start].matches('\n').count();
        counted = start;
        row(object, line, columns).map_err(|error| error.within(format_args!("line {line}")))
    });
    Ok(rows.filter_map(Result::transpose).collect())
}

/// `None` for an empty object.
fn row(object: &RawValue, line: usize, columns: &mut Columns) -> Result<Option<Row>> {
    let Ok(Members(members)) = serde_json::from_str(object.get()) else {
        return Err(Error::bad_input("a row must be an object, such as {\"name\": \"value\"}."));
    };
    if members.is_empty() {
        return Ok(None);
    }
    let args = columns.match_all(&members.iter().map(|(key, _)| key.as_str()).collect::<Vec<_>>())?;
    let mut values = Vec::new();
    for (arg, (key, value)) in
        args.iter().zip(&members).filter_map(|(arg, member)| Some((arg.as_deref()?, member)))
    {
        let text = match value.get() {
            "null" => Some(String::new()),
            written if written.starts_with(['"', '{', '[']) => serde_json::from_str(written).ok(),
            written => Some(written.to_owned()),
        };
        let unfit = || Error::bad_input(format!("{} must be text, a number, true or false.", quote(key, 60)));
        values.push((arg, text.ok_or_else(unfit)?));
    }
    columns.row(line, values.iter().map(|(arg, value)| (*arg, value.as_str()))).map(Some)
}
