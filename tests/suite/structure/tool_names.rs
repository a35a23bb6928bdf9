//! A tool declares what it does, so nothing has to know it by its name.

use regex::Regex;
use wellworn::Session;

use super::files;

/// Which tools some caller is given is policy, and only there are they listed by name.
const ALLOW_LISTS: [(&str, &str); 6] = [
    ("flows/export/playwright.rs", "the tools that have a form in Playwright"),
    ("goal/picking.rs", "the operations that a decision model picks from"),
    ("goal/toolbox.rs", "the tools that the goal loop gives a model"),
    ("macros/runner.rs", "the tools that a macro's code may use"),
    ("toolset/mod.rs", "the tools of each toolset"),
    ("toolset/help.rs", "the steps that a prompt describes"),
];

/// Finds a tool's name being tested, and names being listed.
fn comparison() -> Regex {
    let tools = Session::tools();
    let names = Vec::from_iter(tools.iter().map(|tool| tool["name"].as_str().unwrap()));
    // The others are plain words too, such as JSON's "type".
    let compounds = Vec::from_iter(names.iter().copied().filter(|name| name.contains('_'))).join("|");
    let tool = r#"(?:\btool|\btool\.name|\["tool"\])(?:\.as_str\(\))?"#;
    let ways = [
        format!(r#"{tool}\s*[!=]=\s*(?:"|Some\("|\w+::NAME)"#),
        format!(r"{tool}\.(?:starts_with|ends_with|contains)\("),
        format!(r"(?:match \(?|matches!\(\s*|contains\(&)[\w.]*{tool}\s*[,{{)]"),
        format!(r#"(?:[!=]=|\|)\s*"(?:{compounds})"|"(?:{compounds})"\s*(?:=>|\||[!=]=)"#),
        format!(
            r#""(?:{0})",\s*"(?:{0})",\s*"(?:{compounds})"|\b(?:{compounds}) (?:{0}) (?:{0})\b"#,
            names.join("|")
        ),
    ];
    Regex::new(&ways.join("|")).unwrap()
}

#[test]
fn the_search_finds_each_way_to_compare_a_name() {
    let comparison = comparison();
    for code in [
        r#"step.tool == "type""#,
        r#"datum["tool"] != "screenshot""#,
        r#"touch.tool.starts_with("get_")"#,
        r#"match step.tool.as_str() {"#,
        r#"matches!(it.step.tool.as_str(), "click")"#,
        r#"KNOWN.contains(&step.tool.as_str())"#,
        r#"name == "run_flow""#,
        r#"["navigate", "login", "open_tab"]"#,
    ] {
        assert!(comparison.is_match(code), "{code}");
    }
}

#[test]
fn no_code_compares_a_tools_name_outside_an_allow_list() {
    let (comparison, mut found) = (comparison(), Vec::new());
    for (file, text) in files("rs") {
        let code = text.split("#[cfg(test)]\nmod tests").next().unwrap();
        match ALLOW_LISTS.iter().find(|(path, _)| file.ends_with(path)) {
            Some((path, what)) => assert!(comparison.is_match(code), "{path} no longer lists {what}"),
            None => found
                .extend(comparison.find_iter(code).map(|it| format!("{}: {}", file.display(), it.as_str()))),
        }
    }
    assert!(found.is_empty(), "ask the tool's traits, in place of: {found:#?}");
}
