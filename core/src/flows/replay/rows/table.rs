//! Reads rows from a table of delimited text, as spreadsheets and people write it.

use super::columns::{Columns, Row};
use crate::error::{Error, Result};
use crate::model::text::{plural, quote};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How far down the header may be, under a title and notes.
pub(super) const HEADER_WITHIN: usize = 20;

/// One record, with the text that it was read from.
struct Line<'a> {
    number: usize,
    written: &'a str,
    cells: csv::StringRecord,
}

fn lines(text: &str, delimiter: u8) -> impl Iterator<Item = Line<'_>> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut next_number = 1;
    let all = std::iter::from_fn(move || {
        let (start, mut cells) = (reader.position().byte() as usize, csv::StringRecord::new());
        // Neither reading from memory nor splitting UTF-8 at ASCII can fail.
        reader.read_record(&mut cells).ok().filter(|more| *more)?;
        let read = text.get(start..reader.position().byte() as usize)?;
        let written = read.trim_start_matches('\n');
        let number = next_number + read.len() - written.len();
        next_number += read.matches('\n').count();
        Some(Line { number, written, cells })
    });
    all.filter(|line| line.cells.iter().any(|cell| !cell.trim().is_empty()))
}

impl Line<'_> {
    /// Without the spaces around them, unless they are in quotes. The reader takes any quoting without a word, so
    /// that one stray quote would join rows.
    fn values(&self) -> Result<Vec<&str>> {
        let (mut rest, mut values) = (self.written, Vec::new());
        for cell in &self.cells {
            let is_quoted = rest.starts_with('"');
            let written =
                if is_quoted { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell.to_owned() };
            let after =
                rest.strip_prefix(&written).filter(|_| is_quoted || !cell.trim_start().starts_with('"'));
            rest = after.and_then(|after| after.get(1..).or(Some(""))).ok_or_else(|| {
                Error::bad_input(format!(
                    "the quotes around {} do not enclose the whole value. Close them, leave no space outside them, \
                     and double each quote inside.",
                    quote(cell, 40)
                ))
            })?;
            values.push(if is_quoted { cell } else { cell.trim() });
        }
        Ok(values)
    }
}

/// Each row, or what is wrong with it.
pub(super) fn read(text: &str, columns: &mut Columns) -> Result<Vec<Result<Row>>> {
    let (delimiter, header) = find_header(text, columns)?;
    let on = |line: &Line| {
        let number = line.number;
        move |error: Error| error.within(format_args!("line {number}"))
    };
    let names = header.values().map_err(on(&header))?;
    let args = columns.match_all(&names).map_err(on(&header))?;
    let width = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    let row = |line: &Line| {
        let values = line.values()?;
        if values.len() < width || values[width..].iter().any(|value| !value.is_empty()) {
            let advice = match values.len() < width {
                true => "Give every column, even if it is empty, or remove the line".to_owned(),
                false => format!("Put a value that has a {:?} in quotes", char::from(delimiter)),
            };
            let count = plural(values.len(), "value");
            return Err(Error::bad_input(format!("it has {count}, and the header has {width}. {advice}.")));
        }
        if values[..width] == names[..width] {
            return Err(Error::bad_input("it repeats the header. Remove one of them."));
        }
        columns.row(line.number, &names, &args, &values)
    };
    let below = lines(text, delimiter).filter(|line| line.number > header.number);
    Ok(below.map(|line| row(&line).map_err(on(&line))).collect())
}

/// The delimiter and the line with which the most arguments are named.
fn find_header<'a>(text: &'a str, columns: &Columns) -> Result<(u8, Line<'a>)> {
    let candidates =
        DELIMITERS.into_iter().flat_map(|it| lines(text, it).take(HEADER_WITHIN).map(move |line| (it, line)));
    let scored = candidates.map(|(delimiter, line)| {
        let named = line.cells.iter().filter(|cell| columns.argument(cell).is_some()).count();
        (named, delimiter, line)
    });
    let best = scored.min_by_key(|(named, _, line)| {
        std::cmp::Reverse((*named, std::cmp::Reverse(line.number), line.cells.len()))
    });
    match best {
        Some((1.., delimiter, line)) => Ok((delimiter, line)),
        Some((_, _, first)) => Err(Error::bad_input(format!(
            "line {}: {} names no argument. The rows need a header with the flow's arguments: {}.",
            first.number,
            quote(first.written.trim(), 80),
            columns.names()
        ))),
        None => Err(Error::bad_input("it has no rows.")),
    }
}
