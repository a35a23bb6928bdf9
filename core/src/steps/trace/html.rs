//! What the pages for people share. Each is one file, with no script and nothing to fetch.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

pub(crate) fn text(text: &str) -> String {
    html_escape::encode_quoted_attribute(text).into_owned()
}

/// The page up to its first content.
pub(crate) fn head(title: &str) -> String {
    format!("{}<title>{1}</title><header><h1>{1}</h1>", include_str!("head.html"), text(title))
}

/// `jpeg` is in base64.
pub(super) fn picture(jpeg: &str, of: &str) -> String {
    format!("<img alt=\"{}\" src=\"data:image/jpeg;base64,{}\">", text(of), text(jpeg))
}

pub(crate) fn picture_at_failure(jpeg: &[u8]) -> String {
    picture(&BASE64_STANDARD.encode(jpeg), "The page at the failure")
}

pub(crate) fn row(class: &str, cells: impl IntoIterator<Item = String>) -> String {
    cells.into_iter().fold(format!("<tr class=\"{class}\">"), |row, cell| row + "<td>" + &text(&cell))
}
