use url::Url;

use super::pattern::{key_of_row, pattern_of};
use super::words::Values;

/// A path, and on the next line the text of a row that links to it.
pub(crate) fn site_pattern(input: &[u8]) {
    let input = String::from_utf8_lossy(input);
    let (path, row) = input.split_once('\n').unwrap_or((&input, ""));
    let Ok(url) = Url::parse(&format!("https://shop.test/{path}")) else { return };
    let mut values = Values::default();
    values.add(row);
    key_of_row(&url, &url.join("/").unwrap(), row);
    let pattern = pattern_of(&url, &values, &[]);
    assert!(pattern.starts_with('/') && pattern.chars().all(|c| c.is_ascii_graphic()), "{pattern}");
}
