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
    let keys = Vec::from_iter(members.iter().map(|(key, _)| key.as_str()));
    let (args, mut values) = (columns.match_all(&keys)?, Vec::new());
    for (arg, (key, value)) in args.iter().zip(&members) {
        let is_plain = arg.as_ref().is_some_and(|arg| !columns.takes_json(arg));
        let text = match value.get() {
            "null" => Some(String::new()),
            written if written.starts_with('"') || (is_plain && written.starts_with(['{', '['])) => {
                serde_json::from_str(written).ok()
            }
            written => Some(written.to_owned()),
        };
        let unfit = || Error::bad_input(format!("{} must be text, a number, true or false.", quote(key, 60)));
        values.push(text.ok_or_else(unfit)?);
    }
    columns.row(line, &keys, &args, &values).map(Some)
}
