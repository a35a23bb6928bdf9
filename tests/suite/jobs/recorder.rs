use serde_json::{Value, json};
use wellworn::Code;
use wellworn_tests::Agent;

use crate::commits::app::{App, said};

#[test]
fn a_devtools_recording_runs_and_becomes_a_checked_flow() {
    let app = App::new(
        "<h1>Order</h1><form method=post action=/orders><label>Item <input id=item name=item></label>
        <label>Size <select name=size><option value=s>Small<option value=l>Large</select></label>
        <label><input type=checkbox name=gift> Gift</label><button>Order</button></form>",
    );
    app.page("/orders", "<h1 id=done>Thanks</h1>");
    let (item, size) = (
        json!([["aria/Item"], ["#item"], ["xpath///*[@id=\"item\"]"], ["pierce/#item"]]),
        json!([["aria/Size"], ["select"]]),
    );
    let recording = json!({"title": "Order", "steps": [
        {"type": "setViewport", "width": 900, "height": 700, "deviceScaleFactor": 1, "isMobile": false, "hasTouch": false, "isLandscape": false},
        {"type": "navigate", "url": app.site.url("/"), "assertedEvents": [{"type": "navigation", "title": ""}]},
        {"type": "click", "target": "main", "selectors": item, "offsetX": 3, "offsetY": 4},
        {"type": "change", "target": "main", "selectors": item, "value": "tea ${x}"},
        {"type": "keyDown", "key": "Tab"}, {"type": "keyUp", "key": "Tab"},
        {"type": "click", "selectors": size, "offsetX": 3, "offsetY": 4},
        {"type": "change", "selectors": size, "value": "l"},
        {"type": "click", "selectors": ["#id-of-that-day", "aria/Gift[role=\"checkbox\"]"], "offsetX": 1, "offsetY": 1},
        {"type": "click", "selectors": [["aria/Order"], ["button"], ["text/Order"]], "offsetX": 1, "offsetY": 1},
        {"type": "waitForElement", "selectors": ["#done"]},
        {"type": "waitForExpression", "expression": "document.readyState === 'complete'"},
    ]});
    let agent = Agent::start();
    let report = agent.record_script("order", json!({"script": recording})).unwrap();
    assert_eq!(
        (said(&report), app.writes()),
        ("completed", vec!["/orders item=tea+%24%7Bx%7D&size=l&gift=on".to_owned()]),
        "{report:#}"
    );

    agent.host().compile_flows(None).unwrap();
    agent.approve_flow("order").unwrap();
    let call = json!({"name": "order", "args": {"item": "mop", "size": "Small"}});
    let report = agent.ok("run_flow", call.clone());
    assert_eq!(
        (said(&report), app.writes()),
        ("completed", vec!["/orders item=mop&size=s&gift=on".to_owned()]),
        "{report:#}"
    );
    app.answer("/orders", wellworn_tests::Response::html("<h1 id=done>No</h1>").status(500));
    assert_eq!(said(&agent.ok("run_flow", call)), "halted");
}

#[test]
fn any_other_tools_file_is_refused_by_its_formats_name() {
    let agent = Agent::start();
    let recording = |step: Value| json!({"title": "t", "steps": [step]});
    for (file, cause) in [
        (json!({"version": "2.0", "name": "a", "tests": [], "suites": []}), "Selenium IDE"),
        (json!({"log": {"entries": []}}), "HAR"),
        (json!({"info": {"schema": ""}, "item": []}), "Postman"),
        (recording(json!({"type": "customStep", "name": "snap", "parameters": {}})), "Recorder"),
        (recording(json!({"type": "click", "selectors": ["xpath///a"]})), "Recorder"),
    ] {
        let errors = [
            agent.fails("run_script", json!({"script": file}), Code::BadInput),
            agent.import_flow(&file).unwrap_err(),
        ];
        assert!(errors.iter().all(|error| error.to_string().contains(cause)), "{errors:?}");
    }
}
