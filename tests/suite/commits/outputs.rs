//! What a step enters is what was given or read: never its redacted form, and never escaped for another language.

use serde_json::{Value, json};
use wellworn::{Code, Secret};
use wellworn_tests::{Agent, Response, step};

use super::app::{App, ORDER_FORM, fill, press, read, said};

const PIN: &str = "7391";

fn invoices() -> App {
    App::new(&format!("<p>INV-{PIN}-17</p><table><tr><th>No<tr><td>INV-{PIN}-17</table>{ORDER_FORM}"))
}

fn holding_the_pin(app: &App) -> Agent {
    let agent = Agent::with(|config| {
        _ = config.secrets.insert("pin".into(), Secret::new(PIN).for_origins([app.site.origin()]))
    });
    agent.goto(&app.site.url("/"));
    agent
}

fn named(tool: &str, params: Value) -> Value {
    json!({"tool": tool, "params": params, "as": "read"})
}

/// Whether any file of the agent's home has the text.
fn is_stored(agent: &Agent, text: &str) -> bool {
    let files =
        std::fs::read_dir(agent.home()).unwrap().filter_map(|file| std::fs::read(file.unwrap().path()).ok());
    files.into_iter().any(|bytes| bytes.windows(text.len()).any(|it| it == text.as_bytes()))
}

#[test]
fn an_output_that_holds_a_secret_is_entered_as_it_stood_and_shown_redacted() {
    let app = invoices();
    let agent = holding_the_pin(&app);
    for (reader, output) in [
        (read("p"), "read"),
        (named("get_text", json!({"match": r"INV\S+"})), "read"),
        (named("extract", json!({"container": "table"})), "read.rows.0.No"),
        (named("get_elements", json!({"selector": "p", "read": ["text"]})), "read.elements.0.text"),
        (named("run_js", json!({"code": "document.querySelector('p').textContent"})), "read"),
        (named("run_code", json!({"code": "async (page) => page.locator('p').textContent()"})), "read"),
    ] {
        agent.goto(&app.site.url("/"));
        let report = agent.batch([reader, fill("Item", &format!("${{OUT:{output}}}")), press("Order")]);
        assert_eq!(app.writes(), [format!("/orders item=INV-{PIN}-17")], "{report:#}");
        assert!(report["outputs"].to_string().contains("INV-${SECRET:pin}-17"), "{report:#}");
    }
    agent.compile_flows().unwrap();
    assert!(!is_stored(&agent, &format!("INV-{PIN}")));
}

#[test]
fn an_output_takes_its_secret_to_no_other_origin() {
    let app = invoices();
    let (agent, elsewhere) = (holding_the_pin(&app), app.site.other_url("/"));
    // Inside a word, no search would find so short a secret.
    let joined = named(
        "run_code",
        json!({"code": "async (page) => (await page.textContent('p')).replaceAll('-', '')"}),
    );
    for leak in [
        vec![step("navigate", json!({"url": elsewhere})), fill("Item", "${OUT:read}"), press("Order")],
        vec![joined, step("navigate", json!({"url": elsewhere})), fill("Item", "${OUT:read}")],
        vec![step("navigate", json!({"url": format!("{elsewhere}?leak=${{OUT:read}}")}))],
        vec![step("fetch", json!({"url": elsewhere, "method": "POST", "body": {"no": "${OUT:read}"}}))],
    ] {
        agent.goto(&app.site.url("/"));
        let report = agent.ok("batch", json!({"steps": ([vec![read("p")], leak].concat())}));
        assert_eq!(report["failure"]["code"], "NOT_ALLOWED", "{report:#}");
    }
    assert_eq!(app.writes(), [""; 0]);
    assert!(app.site.requests().iter().all(|request| request.param("leak").is_none()));
}

#[test]
fn text_that_is_known_only_in_its_redacted_form_is_not_entered() {
    let app = invoices();
    let agent = holding_the_pin(&app);
    let code = "async (page) => { await page.fill('input', await page.textContent('p')); await page.click('button') }";
    let by_code = agent.ok("run_code", json!({"code": code}));

    let script = |css: &str| {
        let wait = step("wait_for_selector", json!({"selector": css, "timeoutMs": 300}));
        json!({"steps": [read("p"), wait, fill("Item", "${OUT:read}"), press("Order")]})
    };
    let halted = agent.ok("run_script", json!({"script": script("#none")}));
    let resumed = agent.ok("run_script", json!({"script": script("p"), "resume": halted["runId"]}));
    let keyed =
        named("run_code", json!({"code": "async (page) => page.textContent('p')", "idempotencyKey": "read"}));
    agent.batch([keyed.clone()]);
    let from_the_store = agent.ok("batch", json!({"steps": [keyed, fill("Item", "${OUT:read}")]}));
    for report in [by_code, resumed, from_the_store] {
        assert!(
            report["failure"]["error"].as_str().unwrap().contains("not what the page showed"),
            "{report:#}"
        );
    }
    assert_eq!((app.writes().len(), agent.read("input").as_str()), (0, ""));
}

#[test]
fn an_argument_in_the_callers_data_is_text_whatever_its_key_is_called() {
    let app = App::new("<button onclick=\"fetch('/echo').then(it => it.text())\">Ask</button>");
    let agent = Agent::at(&app.site.url("/"));
    let data = |text: &str| json!({"code": text, "match": text, "css": text, "fields": {"a": text}, "url": format!("/{text}")});
    let (template, value) = (data("${ARG:x}"), "a.b c&d");
    app.answer("/echo", Response::json(data(value)));
    let mut ask = press("Ask");
    ask["expect"] = json!([{"assert": "network", "url": "/echo", "body": {"equals": template}}]);
    let steps = [
        step("fetch", json!({"url": "/api", "method": "POST", "body": template})),
        named("run_js", json!({"code": "given => JSON.stringify(given)", "args": template})),
        ask,
    ];
    let report = agent.ok("run_script", json!({"script": {"steps": steps}, "args": {"x": value}}));
    assert_eq!(said(&report), "completed", "{report:#}");
    assert_eq!(app.writes(), [format!("/api {}", data(value))]);
    assert_eq!(report["outputs"]["read"]["value"].as_str().unwrap().parse::<Value>().unwrap(), data(value));
}

#[test]
fn text_that_reached_no_field_is_not_stored() {
    const MEANT: &str = "meant-for-a-password";
    let app = App::new(ORDER_FORM);
    let (task, missing) = (app.start("/"), json!({"label": "Password"}));
    let fields = json!([{"target": {"label": "Item"}, "value": "reached-its-field"}, {"target": missing, "value": MEANT}]);
    for (tool, mut params) in [
        ("type", json!({"target": missing, "text": MEANT})),
        ("fill_form", json!({"fields": fields})),
        ("login", json!({"url": app.site.url("/"), "fields": [fields[1]], "marker": {"text": "Desk"}})),
        (
            "run_code",
            json!({"code": format!("async (page) => page.fill('#none', '{MEANT}', {{timeout: 200}})")}),
        ),
    ] {
        params["timeoutMs"] = 1500.into();
        assert_eq!(said(&task.agent.ok("batch", json!({"steps": [step(tool, params)]}))), "halted");
    }
    task.agent.ok("finish_task", json!({"success": false}));
    assert_eq!([MEANT, "reached-its-field"].map(|text| is_stored(&task.agent, text)), [false, true]);
}

#[test]
fn a_box_that_a_failed_form_left_off_stays_off_in_the_flow() {
    let app = App::new(
        &ORDER_FORM.replace("<button>", "<label><input type=checkbox name=news> News</label><button>"),
    );
    let task = app.start("/");
    let fields =
        json!([{"target": {"label": "News"}, "value": false}, {"target": {"label": "Atem"}, "value": "tea"}]);
    task.agent.fails("fill_form", json!({"fields": fields, "timeoutMs": 1500}), Code::NotFound);
    task.agent.batch([fill("Item", "tea"), press("Order")]);
    task.keep(json!({"item": "tea"}));
    task.assert_replay(json!({"item": "mop"}), "completed", &["/orders item=mop"]);
}
