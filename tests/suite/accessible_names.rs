//! Names against the web platform tests, which are read from the folder that `WELLWORN_ACCNAME_DIR` names.

use std::fs;

use serde_json::json;
use wellworn_tests::{Agent, Response, Site, root, skip};

/// How many cases the manual says that there are, and how many of them it says match.
fn published() -> (usize, usize) {
    let page = fs::read_to_string(root().join("docs/internals/performance.md")).unwrap();
    let row = page.lines().find(|line| line.starts_with("| Accessible names")).unwrap();
    let figures = Vec::from_iter(row.split(' ').filter_map(|word| word.parse().ok()));
    let [cases, matching] = figures[..] else { panic!("expected two figures in {row}") };
    (cases, matching)
}

/// The name in a snapshot's first line: `e1 button "Name"`.
fn name_in(snapshot: &str) -> String {
    let line = snapshot.lines().next().filter(|line| line.starts_with('e')).unwrap_or_default();
    let quoted = line.splitn(3, ' ').nth(2).filter(|rest| rest.starts_with('"')).unwrap_or("\"\"");
    serde_json::Deserializer::from_str(quoted).into_iter().next().unwrap().unwrap()
}

/// A line has a name with its white space collapsed, and cut at 80 characters.
fn as_shown(name: &str) -> String {
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    name.char_indices().nth(80).map_or(name.clone(), |(end, _)| format!("{}…", &name[..end]))
}

#[test]
fn names_match_the_web_platform_tests() {
    let Some(folder) = std::env::var_os("WELLWORN_ACCNAME_DIR") else {
        return skip("WELLWORN_ACCNAME_DIR is not set.");
    };
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let (agent, mut total, mut wrong) = (Agent::start(), 0, Vec::new());
    for file in files.filter(|path| path.extension().is_some_and(|extension| extension == "html")) {
        let page = Response::bytes("text/html; charset=utf-8", fs::read(&file).unwrap());
        let site = Site::with(move |request| (request.path == "/").then(|| page.clone()));
        agent.goto(&site.url("/"));
        let cases = agent.js("[...document.querySelectorAll('[data-expectedlabel]')].map((element, i) => {
                element.dataset.case = i;
                return [element.dataset.expectedlabel, element.dataset.testname];
            })");
        for (i, case) in cases.as_array().unwrap().iter().enumerate() {
            let name = name_in(&agent.text("snapshot", json!({"selector": format!("[data-case='{i}']")})));
            let expected = as_shown(case[0].as_str().unwrap());
            total += 1;
            if name != expected {
                wrong.push(format!("{}: {name:?}, and not {expected:?}", case[1]));
            }
        }
    }
    assert_eq!((total, total - wrong.len()), published(), "{}", wrong.join("\n"));
}
