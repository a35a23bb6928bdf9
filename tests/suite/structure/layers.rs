//! Imports point down the list of layers, and run in no circle through a folder at any depth.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use super::imports::{self, Module};
use super::{files, source};

const MOST_FILES: usize = 15;

/// From the top down, as the architecture page's first table lists them.
fn layers() -> Vec<String> {
    let page = fs::read_to_string(wellworn_tests::root().join("docs/internals/architecture.md")).unwrap();
    let rows = page
        .lines()
        .skip_while(|line| !line.starts_with('|'))
        .take_while(|line| line.starts_with('|'))
        .skip(2);
    let names = rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2));
    names.map(|name| name.trim_end_matches(".rs").trim_end_matches('/').to_owned()).collect()
}

#[test]
fn no_layer_uses_one_above_it() {
    let layers = layers();
    let depth = |top: &String| {
        layers.iter().position(|it| it == top).unwrap_or_else(|| panic!("{top} is in no layer"))
    };
    for (user, used) in imports::all() {
        if let Some((top, other)) = user.first().zip(used.first()) {
            assert!(depth(other) >= depth(top), "{} uses {}", user.join("/"), used.join("/"));
        }
    }
    for (file, text) in files("rs") {
        let is_low = file.starts_with("cdp") || file.starts_with("browser");
        let is_code = |line: &&str| !line.trim_start().starts_with("//");
        assert!(
            is_low || !text.lines().filter(is_code).any(|it| it.contains("headless_chrome")),
            "{}",
            file.display()
        );
    }
}

#[test]
fn no_imports_run_in_a_circle_through_a_folder() {
    // Between the files and the folders that stand side by side. A folder's `mod.rs` is above them all.
    let mut uses = BTreeMap::<Module, BTreeSet<Module>>::new();
    for (user, used) in imports::all() {
        if let Some(fork) = user.iter().zip(&used).position(|(a, b)| a != b) {
            uses.entry(user[..=fork].to_vec()).or_default().insert(used[..=fork].to_vec());
        }
    }
    let folders = Vec::from_iter(uses.keys().filter(|it| source().join(it.join("/")).is_dir()));
    assert!(
        ["flows/replay", "page/script/act"]
            .iter()
            .all(|it| folders.iter().any(|other| other.join("/") == *it))
    );
    for folder in folders {
        let (mut ways, mut seen) = (vec![vec![folder]], BTreeSet::new());
        while let Some(way) = ways.pop() {
            for next in uses.get(way[way.len() - 1]).into_iter().flatten().filter(|it| seen.insert(*it)) {
                assert!(next != folder, "a circle: {:?}", Vec::from_iter(way.iter().map(|it| it.join("/"))));
                ways.push([&way[..], &[next]].concat());
            }
        }
    }
}

#[test]
fn no_folder_is_crowded() {
    let mut counts = BTreeMap::<_, usize>::new();
    for (file, _) in [files("rs"), files("js")].concat() {
        *counts.entry(file.parent().unwrap().to_owned()).or_default() += 1;
    }
    counts.retain(|_, count| *count > MOST_FILES);
    assert!(counts.is_empty(), "group the files of {counts:?}");
}
