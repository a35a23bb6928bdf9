//! Reads a file of rows, and checks all of it before any row runs.

use std::path::Path;

use super::columns::{Columns, Row};
use super::{objects, table, workbook};
use crate::error::{Error, Result};
use crate::store::files::read_text;

const FAULTS_SHOWN: usize = 10;

pub(super) fn read(path: &Path, columns: &mut Columns) -> Result<Vec<Row>> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if ["xls", "xlsb", "ods", "numbers"].iter().any(|workbook| extension == *workbook) {
        let advice = "this is a workbook of a kind that is not read. Save it as .xlsx, or as CSV in UTF-8.";
        return Err(Error::bad_input(advice).within(path.display()));
    }
    if ["xlsx", "xlsm"].iter().any(|workbook| extension == *workbook) {
        let rows = workbook::read(path, columns).and_then(|rows| checked(rows, columns));
        return rows.map_err(|error| error.within(path.display()));
    }
    let text = read_text(path)?;
    let is_json = ["jsonl", "ndjson", "json"].iter().any(|json| extension == *json);
    parse(&text, is_json, columns).map_err(|error| error.within(path.display()))
}

pub(super) fn parse(text: &str, is_json: bool, columns: &mut Columns) -> Result<Vec<Row>> {
    let read = if is_json || text.trim_start().starts_with('{') { objects::read } else { table::read };
    checked(read(text, columns)?, columns)
}

fn checked(rows: Vec<Result<Row>>, columns: &Columns) -> Result<Vec<Row>> {
    if rows.is_empty() {
        return Err(Error::bad_input("it has no rows."));
    }
    let faults: Vec<String> = rows.iter().filter_map(|row| Some(row.as_ref().err()?.to_string())).collect();
    if let Err(lack) = columns.check() {
        // A row that could not be read at all has named no column.
        return Err(rows
            .into_iter()
            .find_map(Result::err)
            .filter(|_| !columns.has_headings())
            .unwrap_or(lack));
    }
    if faults.is_empty() {
        return rows.into_iter().collect();
    }
    let more = (faults.len() > FAULTS_SHOWN).then(|| format!("And {} more.", faults.len() - FAULTS_SHOWN));
    let shown: Vec<String> = faults.into_iter().take(FAULTS_SHOWN).chain(more).collect();
    Err(Error::bad_input(format!("{} No row was run.", shown.join("\n"))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::script::arguments::Args;
    use crate::model::script::arguments::Argument;

    /// Each row as "line: values", for a flow with `code` and an optional `emailAddress`.
    fn rows(text: &str) -> Result<Vec<String>> {
        let argument = |required| {
            serde_json::from_value::<Argument>(serde_json::json!({"required": required, "example": ""}))
                .unwrap()
        };
        let arguments =
            [("code".to_owned(), argument(true)), ("emailAddress".to_owned(), argument(false))].into();
        let shared = Args::new();
        let rows = parse(text, false, &mut Columns::new(&arguments, &shared)?)?;
        let show =
            |row: Row| format!("{}: {}", row.line, row.args.into_values().collect::<Vec<_>>().join("/"));
        Ok(rows.into_iter().map(show).collect())
    }

    #[test]
    fn every_layout_gives_the_same_values() {
        for (text, lines) in [
            ("code,emailAddress\n007,a@b.test\n1.10,", [2, 3]),
            ("Staff, May\n\nE-mail address (work);CODE;Notes\na@b.test;007;x, y\n;;\n\n;1.10;\n\n\n", [4, 7]),
            ("sep=\t\n\tcode \temail_address\t\n0\t 007 \t\"a@b.test\"\t\n1\t1.10\t\n", [3, 4]),
            (
                "{\"code\": \"007\", \"Email address\": \"a@b.test\"}\n\n{}\n{\"code\": 1.10, \"emailAddress\": null}\n",
                [1, 4],
            ),
        ] {
            assert_eq!(
                rows(text).unwrap(),
                [format!("{}: 007/a@b.test", lines[0]), format!("{}: 1.10", lines[1])]
            );
        }
        assert_eq!(rows("code\n\" a,\"\"b\"\"\n\"\n5\" disk;é").unwrap(), ["2:  a,\"b\"\n", "4: 5\" disk;é"]);
    }

    #[test]
    fn a_broken_or_ambiguous_file_names_the_line_and_the_cause() {
        for (text, cause) in [
            ("", "it has no rows"),
            ("code\n", "it has no rows"),
            ("007,a@b.test\n", "line 1: \"007,a@b.test\" names no argument"),
            ("code,Code\n1,2", "line 1: \"code\" and \"Code\" both name code"),
            (
                "code,mail\n1,2",
                "no column names the argument emailAddress, and the flow has no argument \"mail\"",
            ),
            ("emailAddress\na", "no column names the argument code"),
            ("code\n1\nLee, Ann", "line 3: it has 2 values, and the header has 1"),
            ("code,emailAddress\n1,a\nTotal: 1", "line 3: it has 1 value,"),
            (
                "code,emailAddress\n,a\n1,\n,b",
                "line 2: it has no value for code, which the flow needs.\nline 4:",
            ),
            ("code\n\"1\n2\n3\n", "line 2: the quotes around"),
            ("code,emailAddress\n1,\"a\n2,\"b\"\n", "line 2: the quotes around"),
            ("code\n1\0", "line 2: code holds the control character U+0000"),
            ("code\n1\ncode\n2", "line 3: it repeats the header"),
            ("{\"code\": 1}\n{\"code\": }", "at line 2"),
            ("{\"code\": 1}\n{\"code\": [2]}", "line 2: \"code\" must be text"),
            ("{\"code\": 1, \"code\": 2}", "line 1: \"code\" and \"code\" both name"),
        ] {
            let error = rows(text).unwrap_err().to_string();
            assert!(error.contains(cause), "{text:?}: {error}");
        }
    }
}
