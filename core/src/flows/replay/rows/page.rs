//! What came of a file of rows, as one HTML page.

use serde_json::Value;

use super::results::{RowOutcome, Status};
use crate::error::Result;
use crate::model::parse::parse;
use crate::model::text::{clip, plain, plural};
use crate::steps::html;
use crate::store::Store;

const PICTURES: usize = 20;

/// `summary` is a [`Summary`](super::Summary) as the host was given it.
pub(crate) fn page(store: &Store, summary: &Value) -> Result<String> {
    let rows: Vec<RowOutcome> = parse(&summary["rows"]).map_err(|error| error.within("summary.rows"))?;
    let tally = Status::ALL.map(|status| (rows.iter().filter(|row| row.status == status).count(), status));
    let tally = Vec::from_iter(
        tally.iter().filter(|(count, _)| *count > 0).map(|(count, status)| format!("{count} {status}")),
    );
    let mut headings = Vec::new();
    for heading in rows.iter().flat_map(|row| row.input.keys()) {
        headings.extend((!headings.contains(&heading)).then_some(heading));
    }
    let mut page = html::head(&format!("{}: {}", plural(rows.len(), "row"), tally.join(", ")));
    page += "</header><footer><table><tr><th>Line<th>Status";
    page.extend(headings.iter().map(|heading| format!("<th>{}", html::text(heading))));
    page += "<th>The site said<th>Result<th>Run";
    let is_bad = |row: &&RowOutcome| matches!(row.status, Status::Failed | Status::InDoubt);
    for row in &rows {
        let input = headings.iter().map(|heading| row.input.get(*heading).map(plain).unwrap_or_default());
        let outputs = row.data().into_iter().map(|(name, it)| format!("{name}: {}", clip(&plain(&it), 300)));
        let stopped = row.would_send.iter().flatten().map(ToString::to_string);
        let result =
            Vec::from_iter(row.error.iter().chain(&row.warnings).cloned().chain(stopped).chain(outputs));
        let rest = [
            row.message.clone().unwrap_or_default(),
            result.join("\n"),
            row.run_id.clone().unwrap_or_default(),
        ];
        let cells = [row.line.to_string(), row.status.to_string()].into_iter().chain(input).chain(rest);
        page += &html::row(if is_bad(&row) { "failed" } else { "" }, cells);
    }
    page += "</table>";
    for row in rows.iter().filter(is_bad).take(PICTURES) {
        if let Some(jpeg) = row.run_id.as_ref().map(|run| store.screenshot(run)).transpose()?.flatten() {
            page += &format!("<h2>Line {}</h2>{}", row.line, html::picture_at_failure(&jpeg));
        }
    }
    Ok(page + "</footer>")
}
