//! Flows on other people's software: across two releases of Django, and on Datasette.

use serde_json::json;
use wellworn_tests::{Agent, Datasette, Django, journey, step};

#[test]
fn flows_recorded_on_django_4_2_replay_on_5_2() {
    let (old, new) = (Django::start_4_2(), Django::start());
    let recorder = Agent::with(journey::grant_secrets);
    let (add, _) = journey::record(&recorder, &old);

    let begin = |intent: &str, name: &str| {
        recorder.ok("start_task", json!({"intent": intent, "url": old.url("/admin/auth/user/")}));
        recorder.batch([
            step("type", json!({"target": {"label": "Search"}, "text": name})),
            step("press_key", json!({"key": "Enter"})),
        ]);
    };
    let by_ref = |role: &str, text: &str| {
        recorder.ok("find", json!({"role": role, "text": text}))["matches"][0]["ref"].take()
    };
    let click = |role, text| recorder.ok("click", json!({"target": by_ref(role, text)}));
    begin("read a user's email", "user007");
    recorder.read("td.field-email");
    recorder.ok("finish_task", json!({"success": true}));
    begin("make a user staff", "user008");
    click("link", "user008");
    recorder.ok("check", json!({"target": by_ref("checkbox", "Staff status")}));
    click("button", "Save");
    recorder.ok("finish_task", json!({"success": true}));
    begin("delete a user", "user009");
    click("link", "user009");
    click("link", "Delete");
    click("button", "sure");
    recorder.ok("finish_task", json!({"success": true}));

    let agent = Agent::with(|config| {
        journey::grant_secrets(config);
        (config.home, config.policy.flow_origins) = (Some(recorder.home().to_owned()), vec![new.origin()]);
    });
    let run = |name: &str, args| {
        agent.approve_flow(name).unwrap();
        let report = agent.ok("run_flow", json!({"name": name, "args": args, "origin": new.origin()}));
        assert_eq!(report["outcome"], "completed", "{name}: {}", wellworn::model_text(&report));
        report
    };
    let mut expected = new.users();
    // The second run finds itself signed in.
    for name in ["ann", "bo"] {
        run(&add, journey::args(name, "new@example.test"));
        expected.push((name.to_owned(), "new@example.test".to_owned()));
    }
    assert_eq!(
        run("read-a-users-email", json!({"search": "user100"}))["outputs"]["text"]["text"],
        "user100@example.test"
    );
    run("make-a-user-staff", json!({"search": "user101"}));
    run("delete-a-user", json!({"search": "user102"}));
    expected.retain(|(name, _)| name != "user102");
    assert_eq!(new.users(), expected);
    assert_eq!(["user101", "user008"].map(|name| new.probe(name)["is_staff"].take()), [true, false]);
}

#[test]
fn a_read_only_flow_on_datasette_gives_fresh_rows_for_new_arguments() {
    let (site, agent) = (Datasette::start(), Agent::start());
    agent.ok("start_task", json!({"intent": "list the parts in a depot", "url": site.url("/")}));
    agent.ok("click", json!({"target": {"role": "link", "name": "parts"}}));
    agent.batch([
        step("select_option", json!({"selector": "[name=_filter_column]", "value": "depot"})),
        step("type", json!({"selector": "[name=_filter_value]", "text": "north"})),
        step("click", json!({"target": {"role": "button", "name": "Apply"}})),
        step("extract", json!({"container": "table.rows-and-columns tbody tr", "fields": {"name": ".col-name", "stock": ".col-stock"}})),
    ]);
    let offer = agent.ok("finish_task", json!({"success": true, "args": {"depot": "north"}}))["flow"].take();
    assert_eq!((&offer["sideEffects"], &offer["runnable"]), (&json!("read-only"), &json!(true)));

    let check = |depot: &str, count: usize| {
        let report = agent.ok("run_flow", json!({"name": offer["name"], "args": {"depot": depot}}));
        let rows = site.sql(
            "SELECT name, cast(stock AS TEXT) AS stock FROM parts WHERE depot = ? ORDER BY id",
            &[depot],
        );
        assert_eq!(
            (&report["outputs"]["rows"]["rows"], rows.as_array().unwrap().len()),
            (&rows, count),
            "{report}"
        );
    };
    check("south", 20);
    site.sql("UPDATE parts SET stock = stock + 1", &[]);
    site.sql(
        "INSERT INTO parts (name, depot, stock) VALUES ('Zinc washer', 'south', 5), ('Rivet', ?, 9)",
        &["São & Tomé"],
    );
    check("south", 21);
    check("São & Tomé", 1);
}
