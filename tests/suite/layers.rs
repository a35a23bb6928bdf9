//! Imports point down the list of layers and never up.

use std::fs;
use std::path::{Path, PathBuf};

use wellworn_tests::root;

/// From the top down. Modules on one line may use each other.
const LAYERS: [&[&str]; 11] = [
    &["lib", "api", "session", "fuzzing", "internals"],
    &["goal"],
    &["task", "browser_tool", "live_view", "toolset"],
    &["registry"],
    &["flows", "macros", "sites"],
    &["steps"],
    &["store"],
    &["page"],
    &["browser"],
    &["cdp"],
    &["model", "error", "deadline", "cancel"],
];

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

fn depth(module: &str) -> usize {
    LAYERS
        .iter()
        .position(|layer| layer.contains(&module))
        .unwrap_or_else(|| panic!("\"{module}\" is in no layer"))
}

#[test]
fn no_module_uses_one_above_it() {
    let source = root().join("core/src");
    for file in rust_files(&source) {
        let top = file
            .strip_prefix(&source)
            .unwrap()
            .iter()
            .next()
            .unwrap()
            .to_str()
            .unwrap()
            .trim_end_matches(".rs");
        let text = fs::read_to_string(&file).unwrap();
        let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        for path in code.split("crate::").skip(1) {
            let group = path.strip_prefix('{').map(|group| group.split('}').next().unwrap());
            for used in group.map_or(vec![path], |group| group.split(',').collect()) {
                let used = used.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
                assert!(depth(used) >= depth(top), "{} uses {used}", file.display());
            }
        }
        assert!(["cdp", "browser"].contains(&top) || !code.contains("headless_chrome"), "{}", file.display());
    }
}
