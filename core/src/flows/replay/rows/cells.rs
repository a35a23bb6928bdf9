//! The text that a workbook's cell stands for. Where what it shows and what it holds differ, neither is guessed.

use calamine::{DataRef, ExcelDateTime};

/// A spreadsheet keeps 15 digits, and has put zeros in place of any others.
const LARGEST_EXACT: f64 = 1e15;

pub(super) struct Cell {
    pub text: String,
    /// Why it cannot be an argument, and the way out.
    pub doubt: Option<&'static str>,
}

impl Cell {
    pub fn not_calculated() -> Self {
        let doubt = "is a formula with no saved result. Open the workbook in a spreadsheet, and save it";
        Self { text: String::new(), doubt: Some(doubt) }
    }
}

/// `format` is the cell's number format.
pub(super) fn read(value: &DataRef, format: &str) -> Cell {
    let (text, doubt) = match value {
        DataRef::Empty => (String::new(), None),
        DataRef::String(text) | DataRef::DurationIso(text) => (text.trim().to_owned(), None),
        DataRef::DateTimeIso(text) => {
            (text.trim_end_matches('Z').trim_end_matches("T00:00:00").to_owned(), None)
        }
        DataRef::SharedString(text) => (text.trim().to_owned(), None),
        DataRef::Bool(truth) => (truth.to_string(), None),
        DataRef::Int(whole) => number(*whole as f64, format),
        DataRef::Float(value) => number(*value, format),
        DataRef::DateTime(span) if span.is_duration() => {
            (span.as_f64().to_string(), Some("is a length of time. Write it as text"))
        }
        DataRef::DateTime(moment) => (time(moment), None),
        DataRef::Error(error) => (error.to_string(), Some("is a formula's error. Mend the formula")),
    };
    Cell { text: text.replace("\r\n", "\n"), doubt }
}

/// As date and time fields take it.
fn time(moment: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
    let seconds = if second > 0 { format!(":{second:02}") } else { String::new() };
    let (date, clock) = (format!("{year:04}-{month:02}-{day:02}"), format!("{hour:02}:{minute:02}{seconds}"));
    match (hour, minute, second) {
        _ if moment.as_f64() < 1.0 => clock,
        (0, 0, 0) => date,
        _ => format!("{date}T{clock}"),
    }
}

fn number(value: f64, format: &str) -> (String, Option<&'static str>) {
    // To 15 digits, as it is shown: 0.1 + 0.2 is 0.3.
    let plain = format!("{value:.14e}").parse().unwrap_or(value).to_string();
    // Without what is in quotes or brackets, such as a currency.
    let parts = format.split(';').next().unwrap_or_default().split(['"', '[', ']']).step_by(2);
    let marks = String::from_iter(parts);
    let digits = marks.trim_matches(|c: char| !"0#?".contains(c));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let (width, decimals) =
        (whole.matches('0').count(), fraction.split('E').next().unwrap_or_default().matches('0').count());
    let doubt = match () {
        () if value.abs() >= LARGEST_EXACT => {
            "is too long a number for a spreadsheet to keep whole. Write it as text"
        }
        () if marks.contains('%') => {
            "is a percentage, which shows one number and holds another. Write it as text"
        }
        () if width > 1 && whole.contains(|c: char| !"0#,".contains(c)) => {
            "shows marks that it does not hold. Write it as text"
        }
        () => {
            // Zeros that the format adds are kept, and digits that it hides are too.
            let (sign, size) = plain.strip_prefix('-').map_or(("", plain.as_str()), |size| ("-", size));
            let (whole, fraction) = size.split_once('.').unwrap_or((size, ""));
            let decimals = if digits.contains('E') { 0 } else { decimals };
            let point = if fraction.is_empty() && decimals == 0 { "" } else { "." };
            return (format!("{sign}{whole:0>width$}{point}{fraction:0<decimals$}"), None);
        }
    };
    (plain, Some(doubt))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_keeps_the_zeros_that_it_shows_and_the_digits_that_it_holds() {
        for (value, format, text) in [
            (7.0, "General", Some("7")),
            (0.1 + 0.2, "", Some("0.3")),
            (7.0, "00000", Some("00007")),
            (-1234.5, "\"$\"#,##0.00_);\\(\"$\"#,##0.00\\)", Some("-1234.50")),
            (12.5, "#,##0.00\\ [$€-407]", Some("12.50")),
            (1.005, "0.00", Some("1.005")),
            (123_456_789_012.0, "0.00E+00", Some("123456789012")),
            (0.15, "0%", None),
            (5_550_100.0, "000\\-0000", None),
            (4_111_111_111_111_110.0, "0", None),
        ] {
            let cell = read(&DataRef::Float(value), format);
            assert_eq!(cell.doubt.is_none().then_some(cell.text.as_str()), text, "{format}");
        }
    }
}
