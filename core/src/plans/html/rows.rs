//! A table's cells, and the fields of a list's items.

use std::collections::BTreeSet;

use scraper::ElementRef;

use super::text::is_hidden;
use super::{Control, is, label_of, lineage, shown_text, tag, under};
use crate::plans::reply::Reply;

/// Browsers take a wider cell for this wide.
const WIDEST_SPAN: usize = 1000;

/// Each row's cells, with one that spans columns in each of them, and whether the row is of headings.
fn lines<'a>(table: ElementRef<'a>, hidden: &BTreeSet<String>) -> Vec<(Vec<ElementRef<'a>>, bool)> {
    let is_own = |row: &ElementRef| lineage(*row).find(|outer| tag(*outer) == "table") == Some(table);
    let line = |row: ElementRef<'a>| {
        let span = |cell: ElementRef| cell.attr("colspan").and_then(|it| it.parse().ok()).unwrap_or(1);
        let cells = row.child_elements().filter(|cell| matches!(tag(*cell), "td" | "th"));
        let cells = Vec::from_iter(cells.flat_map(|cell| vec![cell; span(cell).clamp(1, WIDEST_SPAN)]));
        let is_heading =
            cells.iter().all(|cell| tag(*cell) == "th") || is(row, "thead > *, tfoot > :has(> th)");
        (cells, is_heading)
    };
    under(table, "tr").into_iter().filter(is_own).filter(|row| !is_hidden(*row, hidden)).map(line).collect()
}

pub(in crate::plans) fn rows_of<'a>(
    table: ElementRef<'a>,
    hidden: &BTreeSet<String>,
) -> Vec<Vec<ElementRef<'a>>> {
    lines(table, hidden).into_iter().filter(|(_, is_heading)| !is_heading).map(|(cells, _)| cells).collect()
}

/// What the first row says, if it is of headings.
pub(in crate::plans) fn headings(table: ElementRef) -> Vec<String> {
    let first = lines(table, &BTreeSet::new()).into_iter().next().filter(|(_, is_heading)| *is_heading);
    first.into_iter().flat_map(|(cells, _)| cells).map(label_of).collect()
}

/// `field` is as `extract` takes it: `h3`, `a@href`, `@id`, or nothing for the item's own text.
pub(in crate::plans) fn field_of(
    item: ElementRef,
    field: &str,
    page: &Reply,
    hidden: &BTreeSet<String>,
) -> Option<String> {
    let (css, attribute) = field.trim().rsplit_once('@').unwrap_or((field.trim(), ""));
    let is_self = matches!(css.trim(), "" | "." | ":scope");
    let element = under(item, css).first().copied().or((is_self || is(item, css)).then_some(item))?;
    match attribute {
        "" if is(element, "input, textarea") => Control::of(element).values().pop(),
        "" => Some(shown_text(element, hidden)),
        "href" | "src" | "action" => page.resolve(element.attr(attribute)?).map(String::from),
        _ => element.attr(attribute).map(str::to_owned),
    }
}
