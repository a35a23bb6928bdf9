//! Reads rows from the sheet of an `.xlsx` workbook whose header names the flow's arguments.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::panic::catch_unwind;
use std::path::Path;

use calamine::{Dimensions, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::cells::{self, Cell};
use super::columns::{Columns, Row};
use super::table::HEADER_WITHIN;
use crate::error::{Error, Result};
use crate::model::text::quote;

const MOST_CELLS: usize = 2_000_000;

struct Sheet {
    name: String,
    /// By row and column, from 0. Empty ones are left out.
    cells: BTreeMap<u32, BTreeMap<u32, Cell>>,
    merged: Vec<Dimensions>,
}

/// Each row, or what is wrong with it.
pub(super) fn read(path: &Path, columns: &mut Columns) -> Result<Vec<Result<Row>>> {
    let sheets = catch_unwind(|| sheets(path)).unwrap_or(Err(XlsxError::Unexpected("it is damaged")));
    let sheets = sheets.map_err(|error| match error {
        XlsxError::Io(error) => Error::bad_input(format!("cannot read it: {error}")),
        error => Error::bad_input(format!(
            "it cannot be read as a workbook: {error}. Save it again as .xlsx, with no password."
        )),
    })?;
    let mut fitting = Vec::from_iter(sheets.iter().filter_map(|sheet| Some((sheet.header(columns)?, sheet))));
    fitting.sort_by_key(|((named, _), _)| Reverse(*named));
    match fitting[..] {
        [((named, _), first), ((as_many, _), second), ..] if named == as_many => {
            Err(Error::bad_input(format!(
                "the sheets {} and {} both have the flow's columns. Hide or remove all but one.",
                quote(&first.name, 40),
                quote(&second.name, 40)
            )))
        }
        [((_, header), sheet), ..] => sheet.rows(header, columns),
        [] => Err(Error::bad_input(format!(
            "no sheet has a header with the flow's arguments: {}.",
            columns.names()
        ))),
    }
}

/// Those that are on show.
fn sheets(path: &Path) -> Result<Vec<Sheet>, XlsxError> {
    let mut book = Xlsx::new(BufReader::new(File::open(path)?))?;
    let shown = book
        .sheets_metadata()
        .iter()
        .filter(|it| it.visible == SheetVisible::Visible && it.typ == SheetType::WorkSheet);
    let (mut sheets, mut count) = (Vec::new(), 0);
    for name in Vec::from_iter(shown.map(|it| it.name.clone())) {
        let mut sheet =
            Sheet { cells: BTreeMap::new(), merged: book.merge_cells_by_sheet_name(&name)?, name };
        let mut reader = book.worksheet_cells_reader(&sheet.name)?;
        while let Some((cell, style)) = reader.next_cell_with_style_id()? {
            let format = reader.styles().get(style).and_then(|it| it.number_format.as_ref());
            let ((row, column), read) =
                (cell.get_position(), cells::read(cell.get_value(), format.map_or("", |it| &it.format_code)));
            if !read.text.is_empty() || read.doubt.is_some() {
                sheet.cells.entry(row).or_default().insert(column, read);
                count += 1;
            }
            if count > MOST_CELLS {
                return Err(XlsxError::Unexpected("it has more than 2,000,000 cells"));
            }
        }
        drop(reader);
        let mut reader = book.worksheet_cells_reader(&sheet.name)?;
        while let Some(cell) = reader.next_cell_with_formula()? {
            if cell.formula.is_some() && cell.value == calamine::DataRef::Empty {
                sheet.cells.entry(cell.pos.0).or_default().insert(cell.pos.1, Cell::not_calculated());
            }
        }
        sheets.push(sheet);
    }
    Ok(sheets)
}

impl Sheet {
    /// How many arguments are named by the row that names the most, and that row.
    fn header(&self, columns: &Columns) -> Option<(usize, u32)> {
        let named = |cells: &BTreeMap<u32, Cell>| {
            cells.values().filter(|it| columns.argument(&it.text).is_some()).count()
        };
        let scored = self.cells.iter().take(HEADER_WITHIN).map(|(row, cells)| (named(cells), *row));
        scored.filter(|(named, _)| *named > 0).min_by_key(|(named, row)| (Reverse(*named), *row))
    }

    fn rows(&self, header: u32, columns: &mut Columns) -> Result<Vec<Result<Row>>> {
        let on = |row: u32| move |error: Error| error.within(format_args!("line {}", u64::from(row) + 1));
        let (places, headings): (Vec<u32>, Vec<&str>) =
            self.cells[&header].iter().map(|(column, it)| (*column, it.text.as_str())).unzip();
        let args = columns.match_all(&headings).map_err(on(header))?;
        let read = |row: u32, cells: &BTreeMap<u32, Cell>| {
            let values = Vec::from_iter(
                places.iter().map(|column| cells.get(column).map_or("", |it| it.text.as_str())),
            );
            if values == headings {
                return Err(Error::bad_input("it repeats the header. Remove one of them."));
            }
            for (i, column) in places.iter().enumerate().filter(|(i, _)| args[*i].is_some()) {
                let is_merged = self.merged.iter().any(|it| it.contains(row, *column) && it.start != it.end);
                let merging =
                    is_merged.then_some("is merged with another cell. Unmerge them, and give each its value");
                if let Some(doubt) = merging.or(cells.get(column).and_then(|it| it.doubt)) {
                    return Err(Error::bad_input(format!("its {} {doubt}.", quote(headings[i], 40))));
                }
            }
            columns.row(row as usize + 1, &headings, &args, &values)
        };
        let below = self
            .cells
            .iter()
            .filter(|(row, cells)| **row > header && places.iter().any(|it| cells.contains_key(it)));
        Ok(below.map(|(row, cells)| read(*row, cells).map_err(on(*row))).collect())
    }
}
