//! Whatever an argument holds, it stays text wherever it lands.

use serde_json::{Value, json};
use wellworn::Code;
use wellworn_tests::{Agent, Response, Site, step};

const AWKWARD: [&str; 9] = [
    "O'Neil \"Jr\" `x`",
    "${SECRET:pass} ${ARG:x} $${y}",
    "</script><img src=/hit>",
    "=HYPERLINK(\"/hit\")",
    "\"], p, [id=\"",
    "a@href >> b\\",
    "../?x=1&y#z %41+",
    ".* (007)",
    "שלום 😀",
];

fn script(steps: Value, value: &str) -> Value {
    json!({"script": {"name": value, "steps": steps}, "args": {"x": value}})
}

#[test]
fn in_selectors_addresses_code_patterns_and_the_runs_page() {
    let html = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
    let row =
        |(n, value): (usize, String)| format!("<p title=\"{value}\"><button>{value}</button><b>{n}</b></p>");
    let list: String = AWKWARD.map(html).into_iter().enumerate().map(row).collect();
    let site = Site::with(move |request| request.path.starts_with("/users/").then(|| Response::html(&list)));
    let agent = Agent::start();
    let steps = json!([
        {"tool": "navigate", "params": {"url": site.url("/users/${ARG:x}/edit?q=${ARG:x}")},
         "expect": [{"assert": "url", "query": {"q": "${ARG:x}"}}, {"assert": "network", "url": "/users/${ARG:x}/edit"}]},
        step("get_text", json!({"selector": "[title=\"${ARG:x}\"] b"})),
        step("get_text", json!({"selector": "p:has-text('${ARG:x}') b"})),
        step("extract", json!({"container": "body", "fields": {"n": "[title='${ARG:x}'] b"}})),
        {"tool": "get_text", "params": {"target": {"role": "button", "name": "${ARG:x}"}},
         "expect": [{"assert": "text", "target": {"text": "${ARG:x}"}, "matches": "^${ARG:x}$"}]},
        step("run_js", json!({"code": "['${ARG:x}', \"${ARG:x}\", `${ARG:x}`]"})),
        step("run_code", json!({"code": "[args.x, '${ARG:x}']", "args": {"x": "${ARG:x}"}})),
    ]);
    for (n, value) in AWKWARD.into_iter().enumerate() {
        let report = agent.ok("run_script", script(steps.clone(), value));
        assert_eq!(report["outcome"], "completed", "{value}: {}", report["text"]);
        let results = report["data"].as_array().unwrap().iter().map(|datum| &datum["result"]);
        let main = results.map(|it| ["value", "rows", "text"].iter().find_map(|key| it.get(key)));
        let n = n.to_string();
        assert_eq!(
            json!(Vec::from_iter(main)),
            json!([n, n, [{"n": n}], value, [value, value, value], [value, value]])
        );

        let asked = site.requests().into_iter().rfind(|it| it.path.starts_with("/users/")).unwrap();
        let segments = asked.path.split('/').map(|it| url::form_urlencoded::parse(it.as_bytes()).next());
        assert_eq!(Vec::from_iter(segments.flatten().map(|(it, _)| it)), ["users", value, "edit"]);
        assert_eq!(asked.param("q").as_deref(), Some(value));

        agent.goto(&site.page(agent.run_page(report["runId"].as_str().unwrap()).unwrap()));
        let name = value.replace('\\', "\\\\").replace('"', "\\\"");
        assert!(agent.js("document.querySelector('h1').textContent").as_str().unwrap().contains(&name));
        assert_eq!(agent.js("document.querySelectorAll('script, img').length"), 0);
    }
    assert_eq!(site.hits("/hit"), 0);
}

#[test]
fn an_argument_of_two_dots_opens_no_other_page() {
    let (site, agent) = (Site::start(), Agent::start());
    let steps = [step("navigate", json!({"url": site.url("/users/${ARG:x}/delete")}))];
    let script = json!({"script": {"steps": steps}, "args": {"x": ".."}});
    assert!(agent.fails("run_script", script, Code::BadInput).to_string().contains("${ARG:x} would make"));
    assert!(site.requests().is_empty());
}
