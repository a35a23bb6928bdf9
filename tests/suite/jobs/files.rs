use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use wellworn::{Code, Result};
use wellworn_tests::Agent;

use super::{orders, shop};
use crate::commits::app::{ORDER_FORM, said};

fn fingerprint(agent: &Agent, file: &Path) -> String {
    agent.host().show_flow_file(file.to_str().unwrap()).unwrap().fingerprint
}

fn run(agent: &Agent, file: &Path, approved: &str, writes_back: bool) -> Result<Value> {
    let call = json!({"file": file, "approved": approved, "args": {"item": "mop"}, "writeBack": writes_back});
    agent.host().call("run_flow_file", call)
}

#[test]
fn a_file_runs_in_a_clean_home_only_as_it_was_approved() {
    let (app, clean) = (shop(), Agent::start());
    let (task, file) = (app.learn_order(), clean.home().join("order.json"));
    let text = task.agent.export_flow("job").unwrap();
    fs::write(&file, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    let approved = task.agent.host().show_flow("job", None).unwrap().fingerprint;
    assert_eq!(
        (said(&run(&clean, &file, &approved, false).unwrap()), app.writes()),
        ("completed", orders(&["mop"]))
    );
    assert!(clean.host().list_flows().unwrap().flows.is_empty());
    clean.fails("run_flow", json!({"name": file, "args": {"item": "mop"}}), Code::NotFound);

    for (key, value) in [
        ("side", json!(["POST /anything"])),
        ("dismiss", json!([{"text": "Order"}])),
        ("secrets", json!({"pass": ["https://elsewhere.test"]})),
        ("args", json!({"item": {"default": "gold"}})),
    ] {
        let mut changed: Value = text.parse().unwrap();
        changed[key] = value;
        fs::write(&file, changed.to_string()).unwrap();
        assert_eq!(run(&clean, &file, &approved, false).unwrap_err().code(), Code::NotAllowed, "{key}");
    }
    assert_eq!(app.writes(), orders(&[]));
}

#[test]
fn a_repair_is_written_back_to_each_file_that_has_the_element() {
    let (app, clean) = (shop(), Agent::start());
    let text = app.learn_order().agent.export_flow("job").unwrap();
    let [file, sibling, other_site] =
        ["order", "reorder", "abroad"].map(|name| clean.home().join(name).with_extension("json"));
    let abroad = text.replace(&app.site.origin(), "https://elsewhere.test");
    for (path, text) in
        [(&file, &text), (&sibling, &text.replace("\"job\"", "\"reorder\"")), (&other_site, &abroad)]
    {
        fs::write(path, text).unwrap();
    }
    app.page("/", &ORDER_FORM.replace("Item", "Article"));
    let approved = fingerprint(&clean, &file);
    let report = run(&clean, &file, &approved, false).unwrap();
    assert!(report["text"].as_str().unwrap().contains("--write-back"), "{report:#}");
    assert_eq!(fs::read_to_string(&file).unwrap(), text);

    run(&clean, &file, &approved, true).unwrap();
    app.writes();
    let mended = fs::read_to_string(&file).unwrap();
    let changed = Vec::from_iter(mended.lines().filter(|line| !text.contains(line)));
    assert!((1..=6).contains(&changed.len()) && changed[0].contains("Article"), "{changed:?}");
    assert_eq!(fs::read_to_string(&other_site).unwrap(), abroad);
    assert_eq!(run(&clean, &file, &approved, false).unwrap_err().code(), Code::NotAllowed);
    let report = run(&clean, &sibling, &fingerprint(&clean, &sibling), false).unwrap();
    assert_eq!(
        (said(&report), &report["steps"][1]["healed"], app.writes()),
        ("completed", &Value::Null, orders(&["mop"]))
    );
}

#[test]
fn a_flow_that_playwright_has_no_form_for_names_the_step() {
    let (app, agent) = (shop(), Agent::start());
    let steps = json!([super::go(&app), {"tool": "save_pdf"}]);
    agent.import_flow(&json!({"version": 2, "name": "print", "steps": steps})).unwrap();
    let error =
        agent.host().call("export_flow", json!({"name": "print", "format": "playwright"})).unwrap_err();
    assert!(error.to_string().contains("step 1: this save_pdf step has no form"), "{error}");
}
