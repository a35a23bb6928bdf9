//! Gives the text of a page's rows the types that a program wants.

use once_cell::sync::Lazy;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Number, Value};

use super::quote;
use crate::error::{Error, Result};
use crate::model::values::truth;

/// An amount, perhaps with a currency's sign or code on either side.
static AMOUNT: Lazy<Option<Regex>> = Lazy::new(|| {
    Regex::new(
        r"^([-−+]?)(?:[A-Z]{0,2}\p{Sc}|[A-Z]{3}\s)?\s*([-−]?)([0-9.,'\s]*[0-9])\s*(?:\p{Sc}|\s[A-Z]{3})?$",
    )
    .ok()
});

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ColumnType")]
pub(crate) enum ColumnType {
    String,
    Number,
    Integer,
    Boolean,
}

/// One column of some rows.
pub(crate) struct Column<'a> {
    key: &'a str,
    has_decimal_comma: bool,
}

impl<'a> Column<'a> {
    /// `unit_price` and `unitPrice` both name the column "Unit price".
    pub fn find(rows: &'a [Value], name: &str) -> Option<Self> {
        let fold = |name: &str| {
            String::from_iter(name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase))
        };
        let keys = || rows.iter().filter_map(Value::as_object).flat_map(Map::keys);
        let key = keys().find(|key| *key == name).or_else(|| keys().find(|key| fold(key) == fold(name)))?;
        // "1,234" can be read both ways, so the column's other values decide.
        let only_by = |comma: bool| {
            rows.iter()
                .filter_map(|row| row[key].as_str())
                .any(|text| number(text, comma).is_some() && number(text, !comma).is_none())
        };
        Some(Self { key, has_decimal_comma: only_by(true) && !only_by(false) })
    }

    /// Null if the row has nothing there, or for all but text, nothing but space.
    pub fn read(&self, row: &Value, kind: ColumnType) -> Result<Value> {
        let Some(text) = row[self.key].as_str().filter(|_| kind != ColumnType::String).map(str::trim) else {
            return Ok(row[self.key].clone());
        };
        let amount = || number(text, self.has_decimal_comma);
        let (value, wanted) = match kind {
            _ if text.is_empty() => return Ok(Value::Null),
            ColumnType::Boolean => (truth(&text.into()).map(Value::from), "yes or no"),
            ColumnType::Integer => (amount().filter(|it| !it.is_f64()).map(Value::from), "a whole number"),
            _ => (amount().map(Value::from), "a number"),
        };
        value.ok_or_else(|| Error::bad_input(format!("{} is not {wanted}.", quote(text, 60))))
    }
}

fn number(text: &str, has_decimal_comma: bool) -> Option<Number> {
    let found = AMOUNT.as_ref()?.captures(text.trim())?;
    let (whole, fraction) =
        found[3].split_once(if has_decimal_comma { ',' } else { '.' }).unwrap_or((&found[3], ""));
    let groups = Vec::from_iter(whole.split(|c: char| !c.is_ascii_digit()));
    // Groups of two are India's.
    let fits = match &groups[..] {
        [first, between @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && between.iter().all(|it| (2..=3).contains(&it.len()))
                && last.len() == 3
        }
        _ => true,
    };
    if !fits || !fraction.chars().all(|c| c.is_ascii_digit()) {
        return None;
    }
    let sign = if [&found[1], &found[2]].iter().any(|it| !["", "+"].contains(it)) { "-" } else { "" };
    let digits = format!("{sign}0{}", groups.concat());
    match fraction.trim_end_matches('0') {
        "" => digits.parse::<i64>().ok().map(Number::from),
        fraction => Number::from_f64(format!("{digits}.{fraction}").parse().ok()?),
    }
}

/// How errors name a value. `row` counts from 0.
pub(crate) fn place(row: usize, column: &str) -> String {
    format!("row {}, column {}", row + 1, quote(column, 60))
}

/// The rows with just these columns. One that the page lacks is null throughout.
pub(crate) fn typed(rows: &[Value], types: &[(String, ColumnType)]) -> Result<Vec<Value>> {
    let columns = Vec::from_iter(types.iter().map(|(name, kind)| (name, *kind, Column::find(rows, name))));
    let read = |(i, row)| {
        let cells = columns.iter().map(|(name, kind, column)| {
            let value = column.as_ref().map_or(Ok(Value::Null), |column| column.read(row, *kind));
            Ok(((*name).clone(), value.map_err(|error| error.within(place(i, name)))?))
        });
        cells.collect::<Result<Map<_, _>>>().map(Value::from)
    };
    rows.iter().enumerate().map(read).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn numbers(texts: &[&str]) -> Result<Value> {
        let rows = Vec::from_iter(texts.iter().map(|text| json!({"Unit price": text})));
        let rows = typed(&rows, &[("unit_price".to_owned(), ColumnType::Number)])?;
        Ok(rows.iter().map(|row| row["unit_price"].clone()).collect())
    }

    #[test]
    fn a_column_is_read_by_the_marks_that_its_values_agree_on() {
        assert_eq!(
            numbers(&["$1,234.50", "1,234", "-£3", "007", " ", "12.00 USD"]).unwrap(),
            json!([1234.5, 1234, -3, 7, null, 12])
        );
        assert_eq!(numbers(&["1.234", "12,50 €", "1 000"]).unwrap(), json!([1234, 12.5, 1000]));
    }

    #[test]
    fn a_value_that_is_no_number_names_its_row_and_column() {
        for bad in ["n/a", "12,50", "3 left", "15%", "1.2.3", "1.2K", "2026-01-31"] {
            let error = numbers(&["1.5", bad]).unwrap_err().to_string();
            assert_eq!(error, format!("row 2, column \"unit_price\": \"{bad}\" is not a number."));
        }
    }
}
