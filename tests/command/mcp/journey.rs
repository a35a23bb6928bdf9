//! Each client records the Django journey, cannot approve it, and replays it once a person has.

use serde_json::{Value, json};
use wellworn_tests::journey::{INTENT, NEW_PASSWORD, args};
use wellworn_tests::{Django, Launcher, step};

use super::client::{Client, Era, Sdk};
use crate::shell::Shell;

const FLOW: &str = "add-user";

fn click(role: &str, name: &str) -> Value {
    step("click", json!({"target": {"role": role, "name": name}}))
}

fn fill(fields: &[(&str, &str)]) -> Value {
    let fields = fields.iter().map(|(label, value)| json!({"target": {"label": label}, "value": value}));
    step("fill_form", json!({"fields": Value::from_iter(fields)}))
}

/// With only what the default set's definitions teach.
fn record(client: &mut Client, django: &Django) {
    let page = client.ok("start_task", json!({"intent": INTENT, "url": django.url("/admin/")})).text;
    let log_in = page.lines().find_map(|line| line.strip_suffix(r#" button "Log in""#)).expect(&page);
    let users =
        json!({"role": "link", "name": "Users", "within": {"role": "navigation", "name": "Breadcrumbs"}});
    let new = "${SECRET:newPass}";
    let batches = [
        vec![
            fill(&[("Username", Django::USERNAME), ("Password", "${SECRET:pass}")]),
            step("click", json!({"target": log_in})),
        ],
        vec![click("link", "Users"), click("link", "Add user")],
        vec![
            fill(&[("Username", "zeta.recorded"), ("Password", new), ("Password confirmation", new)]),
            click("button", "Save"),
        ],
        vec![
            step("click", json!({"target": users})),
            step("type", json!({"target": {"label": "Search"}, "text": "zeta.recorded"})),
            step("press_key", json!({"key": "Enter"})),
            click("link", "zeta.recorded"),
        ],
        vec![
            fill(&[("Email address", "zeta@example.test")]),
            click("button", "Save"),
            step("get_text", json!({"target": {"css": ".messagelist"}})),
        ],
    ];
    for steps in batches {
        client.ok("batch", json!({"steps": steps}));
    }
    let finished = client.ok("finish_task", json!({"success": true, "name": FLOW})).text;
    assert!(finished.contains("saved flow"), "{finished}");
}

fn records_and_replays(sdk: Sdk, era: Era) {
    let (django, shell, browser) = (Django::start(), Shell::new(), Launcher::new(&[]));
    let secret = |value| json!({"value": value, "origins": [django.origin()]});
    shell.write(
        "secrets.json",
        json!({"pass": secret(Django::PASSWORD), "newPass": secret(NEW_PASSWORD)}).to_string(),
    );
    let mut server = shell.command(&["mcp", "--secrets", "secrets.json"]);
    server.env("WELLWORN_BROWSER", browser.executable().unwrap());
    let mut client = Client::start(sdk, era, true, &server);
    assert!(client.met["instructions"].as_str().unwrap().contains("${SECRET:newPass}"));
    let hints = |i: usize| client.met["tools"][i]["annotations"].clone();
    assert_eq!(hints(1), json!({"readOnlyHint": true, "destructiveHint": false}));
    assert_eq!(hints(3), json!({"readOnlyHint": false, "destructiveHint": true}));

    record(&mut client, &django);
    assert_eq!(django.probe("zeta.recorded")["email"], "zeta@example.test");

    let replay = json!({"name": FLOW, "args": args("yara.replayed", "yara@example.test")});
    for method in wellworn::Session::schema()["host"].as_array().unwrap() {
        let (name, params) = (method["name"].as_str().unwrap(), json!({"name": FLOW}));
        client.fails(name, params.clone(), "unknown tool");
        client.fails("batch", json!({"steps": [step(name, params)]}), "unknown tool");
    }
    client.fails("run_flow", replay.clone(), "NOT_ALLOWED: ");
    assert_eq!(django.probe("yara.replayed")["count"], 0);

    assert_eq!(shell.answer(&["flows", "approve", FLOW], "y").status, 0);
    let offered = client.ok("start_task", json!({"intent": INTENT, "url": django.url("/admin/")})).text;
    assert!(offered.contains(FLOW) && offered.contains("Use run_flow"), "{offered}");
    let replayed = client.ok("run_flow", replay).text;
    assert!(replayed.contains("was changed successfully"), "{replayed}");
    let user = django.probe("yara.replayed");
    assert_eq!((&user["count"], &user["email"]), (&json!(1), &json!("yara@example.test")));

    let shot = client.ok("batch", json!({"steps": [{"tool": "screenshot"}]})).whole["content"][1].take();
    assert!(shot["mimeType"] == "image/png" && shot["data"].as_str().unwrap().starts_with("iVBORw0KGgo"));
    client.close();
    browser.await_exit();
    assert!(!browser.profile().exists());
}

#[test]
fn the_python_client_records_and_replays() {
    records_and_replays(Sdk::Python, Era::Stateless);
}

#[test]
fn the_typescript_client_records_and_replays() {
    records_and_replays(Sdk::TypeScript, Era::Handshake);
}
