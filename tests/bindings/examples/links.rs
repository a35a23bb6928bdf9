//! Links between the Markdown pages lead somewhere.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;
use wellworn_tests::root;

use super::markdown::{Page, pages};

static CODE: LazyLock<Regex> = LazyLock::new(|| Regex::new("`[^`]*`").unwrap());
static LINK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\]\(([^)\s]+)\)").unwrap());

/// The file and the anchor of each link that stays in the repository.
fn links(page: &Page) -> Vec<(PathBuf, String)> {
    let prose = Vec::from_iter(page.prose.iter().map(|line| CODE.replace_all(line, ""))).join("\n");
    let targets = LINK.captures_iter(&prose).map(|it| it.extract::<1>().1[0]);
    let resolved = |target: &str| {
        let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
        let path = if file.is_empty() { page.path.clone() } else { page.path.parent().unwrap().join(file) };
        (path, anchor.to_owned())
    };
    targets.filter(|target| !target.contains("://")).map(resolved).collect()
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &Page) -> HashSet<String> {
    let headings = page.prose.iter().filter(|line| line.starts_with('#'));
    let anchor = |heading: &String| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
    };
    headings.map(anchor).collect()
}

#[test]
fn every_link_and_anchor_resolves() {
    let pages = pages();
    let known = Vec::from_iter(pages.iter().map(|it| (it.path.canonicalize().unwrap(), anchors(it))));
    let resolves = |path: &PathBuf, anchor: &String| {
        let Ok(path) = path.canonicalize() else { return false };
        anchor.is_empty() || known.iter().any(|(page, anchors)| *page == path && anchors.contains(anchor))
    };
    let all = Vec::from_iter(pages.iter().flat_map(|page| links(page).into_iter().map(move |it| (page, it))));
    assert!(all.iter().any(|(_, (_, anchor))| !anchor.is_empty()), "no link with an anchor was found");
    let broken = all.iter().filter(|(_, (path, anchor))| !resolves(path, anchor));
    let broken = broken.map(|(page, (path, anchor))| format!("{}: {}#{anchor}", page.name(), path.display()));
    let broken = Vec::from_iter(broken);
    assert!(broken.is_empty(), "these links lead nowhere:\n{}", broken.join("\n"));
}

#[test]
fn the_index_lists_every_page_of_the_manual() {
    let index = Page::read(&root().join("docs/README.md"));
    let listed: HashSet<PathBuf> = links(&index).into_iter().map(|(path, _)| path).collect();
    let manual = pages().into_iter().filter(|it| it.name().starts_with("docs/") && it.path != index.path);
    let missing = Vec::from_iter(manual.filter(|it| !listed.contains(&it.path)).map(|it| it.name()));
    assert!(missing.is_empty(), "docs/README.md does not list {missing:?}");
}
