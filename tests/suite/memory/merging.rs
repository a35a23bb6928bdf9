//! From several recordings, and from none that was asked for, to one flow.

use serde_json::{Value, json};
use wellworn::Code;
use wellworn_tests::{Agent, step};

use wellworn_tests::crm::{Crm, FLOW, Style};

fn record(agent: &Agent, crm: &Crm, style: Style, fields: Value) -> Value {
    crm.open_form(agent, style);
    let fields = fields
        .as_object()
        .unwrap()
        .iter()
        .map(|(label, value)| json!({"target": {"label": label}, "value": value}));
    agent.ok("fill_form", json!({"fields": Vec::from_iter(fields)}));
    agent.click("Save");
    agent.ok("finish_task", json!({"success": true}))["flow"].take()
}

fn required(offer: &Value) -> Vec<(&str, bool)> {
    offer["args"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, arg)| (name.as_str(), arg["required"] == true))
        .collect()
}

#[test]
fn a_field_that_only_some_recordings_filled_is_optional() {
    let (agent, crm) = (Agent::start(), Crm::start());
    record(&agent, &crm, Style::Refs, json!({"Email": "a", "Phone": "1"}));
    agent.approve_flow(FLOW).unwrap();
    let same = record(&agent, &crm, Style::Selectors, json!({"Phone": "2", "Email": "b"}));
    assert_eq!(
        (&same["name"], &same["revision"], &same["runnable"]),
        (&json!(FLOW), &json!(1), &json!(true))
    );

    let merged = record(&agent, &crm, Style::Refs, json!({"Email": "c", "Send the newsletter": true}));
    assert_eq!(
        required(&merged),
        [("email", true), ("phone", false), ("search", true), ("sendTheNewsletter", false)]
    );
    let run = |args: Value| agent.call("run_flow", json!({"name": FLOW, "args": args}));
    let without_phone = json!({"search": "Acme", "email": "d"});
    // What was approved stays as it was, until the merged revision is approved too.
    assert_eq!(run(without_phone.clone()).unwrap_err().code(), Code::BadInput);
    agent.approve_flow(FLOW).unwrap();
    run(without_phone).unwrap();
    run(json!({"search": "Acme", "email": "e", "phone": "3", "sendTheNewsletter": true})).unwrap();
    assert_eq!(
        crm.writes()[3..],
        ["/customers/7 email=d plan=Free", "/customers/7 email=e news=on phone=3 plan=Free"]
    );
    assert_eq!(agent.list_flows().unwrap()["flows"].as_array().unwrap().len(), 1);
}

#[test]
fn tasks_that_differ_only_in_a_choice_are_one_flow_only_if_they_are_for_the_same() {
    let (agent, crm) = (Agent::start(), Crm::start());
    let names = [("upgrade the plan", "Team"), ("downgrade the plan", "Free")].map(|(intent, plan)| {
        agent.ok("start_task", json!({"intent": intent, "url": crm.site.url("/customers/7/edit")}));
        agent.ok("select_option", json!({"selector": "#plan", "value": plan}));
        agent.click("Save");
        agent.ok("finish_task", json!({"success": true}))["flow"]["name"].take()
    });
    assert_eq!(names, ["upgrade-the-plan", "downgrade-the-plan"]);
}

#[test]
fn the_caller_may_name_the_values_to_lift_even_those_never_typed() {
    let (agent, crm) = (Agent::start(), Crm::start());
    agent.ok("start_task", json!({"intent": "set an email", "url": crm.site.url("/customers/9/edit")}));
    agent.ok("fill_form", json!({"fields": [{"selector": "#email", "value": "first"}, {"selector": "#phone", "value": "none"}]}));
    agent.click("Save");
    let finish = |args| json!({"success": true, "args": args});
    assert!(
        agent.fails("finish_task", finish(json!({"id": 12})), Code::BadInput).to_string().contains("\"id\"")
    );
    let offer = agent.ok("finish_task", finish(json!({"id": 9, "to": "first"})))["flow"].take();
    assert_eq!(required(&offer), [("id", true), ("phone", false), ("to", true)]);
    agent.approve_flow("set-an-email").unwrap();
    let report = agent.ok("run_flow", json!({"name": "set-an-email", "args": {"id": 8, "to": "second"}}));
    assert_eq!(
        (&report["outcome"], &crm.writes()[1]),
        (&json!("completed"), &"/customers/8 email=second phone=none plan=Free".to_owned())
    );
}

#[test]
fn a_session_with_no_task_is_recorded_unless_the_host_says_not() {
    let (keeper, crm) = (Agent::start(), Crm::start());
    let session = |records: bool, steps: usize, last: &str| {
        let agent = Agent::with(|config| {
            (config.home, config.policy.record_sessions) = (Some(keeper.home().to_owned()), records)
        });
        let all = [
            step("navigate", json!({"url": crm.site.url("/customers/7/edit")})),
            step("type", json!({"target": {"label": "Email"}, "text": "unasked"})),
            step("click", json!({"target": {"text": last}, "timeoutMs": 1500})),
        ];
        agent.ok("batch", json!({"steps": all[..steps]}));
    };
    session(false, 3, "Save");
    assert_eq!(keeper.compile_flows().unwrap()["text"], "no new recordings");
    session(true, 2, "");
    session(true, 3, "Missing");
    session(true, 3, "Save");
    let swept = keeper.compile_flows().unwrap();
    let reasons =
        Vec::from_iter(swept["skipped"].as_array().unwrap().iter().map(|it| it["reason"].as_str().unwrap()));
    assert_eq!(reasons, ["it is too short: with no task, a flow takes 3 steps", "the task failed"]);
    assert_eq!(
        (&swept["flows"][0]["name"], &swept["flows"][0]["status"]),
        (&json!("save-on-customers-edit"), &json!("pending"))
    );
    assert_eq!(keeper.compile_flows().unwrap()["text"], "no new recordings");
}
