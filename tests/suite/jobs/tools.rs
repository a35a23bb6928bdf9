use serde_json::json;
use wellworn::Toolset;

use super::{learn_list, orders, shop};

#[test]
fn each_flow_that_can_run_is_a_typed_tool() {
    let app = shop();
    let task = learn_list(&app);
    let mut other = task.flow();
    (other["name"], other["args"]["note"]) =
        (json!("注文.する"), json!({"default": "none", "description": "For the driver"}));
    task.agent.import_flow(&other).unwrap();
    let offered = || task.agent.definitions(Toolset::Flows).unwrap();
    let [job] = &offered()[..] else { panic!("{:?}", offered()) };
    assert_eq!(
        (&job.parameters["properties"]["items"]["type"], &job.parameters["required"]),
        (&json!("array"), &json!(["items"]))
    );
    assert!(job.destructive && job.description.contains("do the job"));

    let call = |tool: &str, arguments| task.agent.reply(Toolset::Flows, tool, arguments).unwrap();
    for _ in 0..2 {
        assert!(!call("job", json!({"items": "[\"mop\"]", "idempotencyKey": "may"})).is_error);
    }
    assert!(call("job", json!({"items": ["mop"], "origin": "https://elsewhere.test"})).is_error);
    assert!(call("batch", json!({"steps": []})).is_error);
    assert_eq!(app.writes(), orders(&["mop"]));

    task.agent.approve_flow("注文.する").unwrap();
    let added = offered().into_iter().find(|it| it.name != "job").unwrap();
    assert!(added.name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'), "{}", added.name);
    assert_eq!(added.parameters["properties"]["note"]["description"], "For the driver. Default: \"none\".");
    assert_eq!(
        (call(&added.name, json!({"items": ["pen"]})).is_error, app.writes()),
        (false, orders(&["pen"]))
    );
}
