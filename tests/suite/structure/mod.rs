//! The shape of the core's source, which keeps it easy to find one's way in.

mod imports;
mod layers;
mod tool_names;

use std::fs;
use std::path::{Path, PathBuf};

fn source() -> PathBuf {
    wellworn_tests::root().join("core/src")
}

/// Every file with this extension, by its path from `core/src`, and its text.
fn files(extension: &str) -> Vec<(PathBuf, String)> {
    fn under(folder: &Path) -> Vec<PathBuf> {
        let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        entries.flat_map(|path| if path.is_dir() { under(&path) } else { vec![path] }).collect()
    }
    let wanted =
        under(&source()).into_iter().filter(|path| path.extension().is_some_and(|it| it == extension));
    wanted
        .map(|path| (path.strip_prefix(source()).unwrap().to_owned(), fs::read_to_string(&path).unwrap()))
        .collect()
}
