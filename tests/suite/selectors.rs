//! `:visible` and `:has-text()` in CSS selectors.

use serde_json::{Value, json};
use wellworn::Code;
use wellworn_tests::{Agent, Site, step};

const PAGE: &str = r#"<ul>
    <li id=apple>Green  APPLE <b id=two>2</b><script>/* pear */</script></li>
    <li id=pear>Pear, "ripe" (new) <b id=five hidden>5</b></li>
    <li id=plum style="visibility:hidden" title="a, :visible ]">Plum's <b id=nine>9</b></li>
    </ul><form id=form><input name=parentElement><input id=save type=submit value=Save></form><p id=host></p>
    <script>host.attachShadow({mode: 'open'}).innerHTML = '<i id=inner>Quince</i>'</script>"#;

fn ids(agent: &Agent, css: &str) -> String {
    let found = agent.ok("extract", json!({"container": css, "fields": {"id": "@id"}}));
    let id = |row: &Value| row["id"].as_str().unwrap_or("?").to_owned();
    found["rows"].as_array().unwrap().iter().map(id).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_extensions_work_anywhere_in_a_selector() {
    let site = Site::start();
    let agent = Agent::at(&site.page(PAGE));
    for (css, expected) in [
        ("li:visible", "apple pear"),
        ("li:not(:visible)", "plum"),
        ("ul > :visible", "apple pear"),
        ("li:has-text('green apple')", "apple"),
        ("li:has-text(Pear)", "pear"),
        (r#"li:has-text("pear, \"ripe\" (new)")"#, "pear"),
        (r"li:has-text('Plum\27 s')", "plum"),
        ("li:has-text('apple') > b", "two"),
        ("li:has-text('apple') + li", "pear"),
        ("li:has-text('apple') ~ li b", "five nine"),
        ("li:has-text('apple') + li + li", "plum"),
        ("li:has-text('pear'):visible:nth-child(2)", "pear"),
        ("b:visible, li:has-text('green')", "apple two"),
        ("li:has(> b:visible)", "apple"),
        ("li:has(+ li:has-text('plum'))", "pear"),
        (":is(li:has-text('pear'), #form):visible", "pear form"),
        ("li[title='a, :visible ]']", "plum"),
        ("li[title='a, :visible ]']:has-text('9')", "plum"),
        ("body input:has-text('save')", "save"),
        ("p:has-text('quince'), i:visible", "host inner"),
        ("li:has-text('fig')", ""),
    ] {
        assert_eq!(ids(&agent, css), expected, "{css}");
    }
    let rows = agent.ok("extract", json!({"container": "li:visible", "fields": {"n": ":scope > b:visible"}}));
    assert_eq!(rows["rows"], json!([{"n": "2"}, {"n": null}]));
}

#[test]
fn a_malformed_one_is_bad_input_even_where_nothing_would_match() {
    let site = Site::start();
    let agent = Agent::at(&site.page(PAGE));
    for css in [
        "li:has-text('a'",
        "li:has-text('a)",
        "li:has-text()",
        "li:has-text('a' 'b')",
        "li:visible >",
        "> li:visible",
        "li:visible,",
        "q:nonsense table:visible",
        "li:nth-child(1 of :visible)",
        "li:visible)",
    ] {
        let error = agent.fails("click", json!({"selector": css}), Code::BadInput).to_string();
        assert!(error.contains("is not a valid selector"), "{css}: {error}");
    }
}

#[test]
fn an_argument_stays_text_inside_has_text() {
    let site = Site::start();
    let agent = Agent::at(&site.page(PAGE));
    let steps = [step(
        "extract",
        json!({"container": {"css": "li:has-text(\"${ARG:it}\")"}, "fields": {"id": "@id"}}),
    )];
    for (it, rows) in
        [("Pear, \"ripe\" (new)", json!([{"id": "pear"}])), ("x\"), li:has-text(\"apple", json!([]))]
    {
        let report = agent.ok("run_script", json!({"script": {"steps": steps}, "args": {"it": it}}));
        assert_eq!(report["data"][0]["result"]["rows"], rows, "{report}");
    }
}

#[test]
fn each_chain_of_combinators_matches_what_the_browser_matches() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<body><script>
        let made = 0;
        const grow = (parent, depth) => {
            for (let i = 0; i < 4 && depth; i++) {
                const child = parent.appendChild(document.createElement('bi'[(++made * made) % 7 % 2]));
                child.append(child.id = `n${made}`);
                if (made % 3) grow(child, depth - 1);
            }
        };
        grow(document.body, 4)</script>",
    ));
    let joins = [" ", ">", "+", "~"];
    let chains = joins.iter().flat_map(|a| joins.map(|b| joins.map(|c| format!("i{a}b{b}*{c}i")))).flatten();
    let mut matching = 0;
    for css in chains {
        let expected = ids(&agent, &css);
        assert_eq!(ids(&agent, &format!("{css}:visible")), expected, "{css}");
        matching += usize::from(!expected.is_empty());
    }
    assert!(matching > 32, "only {matching} chains match anything");
}
