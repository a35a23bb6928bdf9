//! No plan runs before it has foretold two replays and a person has allowed it.

use serde_json::json;
use wellworn::Code;

use super::{approve, assert_sent, browserless, plan, prove, proven_order};
use crate::commits::app::{App, ORDER_FORM, fill, press};

#[test]
fn it_takes_two_replays_with_different_arguments_and_then_a_person() {
    let app = App::new(ORDER_FORM);
    let task = app.learn_order();
    let standing = || plan(&task.agent, "job");
    for (item, status, proofs) in [("jam", "unproven", 1), ("jam", "unproven", 1), ("rice", "proven", 2)] {
        let refused = task.agent.host().call("approve_plan", json!({"name": "job"})).unwrap_err();
        assert!(refused.to_string().contains("of 2 browser replays"), "{refused}");
        task.replay(json!({"item": item}));
        assert_eq!((&standing()["status"], &standing()["proofs"]), (&json!(status), &json!(proofs)));
    }
    assert_eq!(
        standing()["requests"],
        json!(["GET /", "POST /orders, a commit: the page's form, with item set"])
    );
    let asked = json!({"name": "job", "args": {"item": "oil"}, "engine": "http"});
    assert!(task.agent.fails("run_flow", asked, Code::NotAllowed).to_string().contains("--http"));
    assert_eq!(task.replay(json!({"item": "oil"}))["engine"], "browser");
    assert!(task.agent.host().call("approve_plan", json!({"name": "job", "fingerprint": "other"})).is_err());

    approve(&task.agent, "job");
    app.writes();
    assert_sent(&app, &task, json!({"item": "Zoë's & <b>"}), &["/orders item=Zo%C3%AB%27s+%26+%3Cb%3E"]);
    let asked = json!({"name": "job", "args": {"item": "oil"}, "engine": "browser"});
    assert_eq!(task.agent.ok("run_flow", asked)["engine"], "browser");
}

#[test]
fn what_a_script_makes_up_means_no_plan_and_the_flow_says_which_part() {
    for (script, part) in [
        ("post('/orders', JSON.stringify({item: item.value, signature: crypto.randomUUID()}))", "signature"),
        (
            "post('/orders', JSON.stringify({item: item.value, day: new Date().toISOString().slice(0, 10)}))",
            "day",
        ),
        ("post('/orders', JSON.stringify({item: item.value, sum: item.value.length}))", "sum"),
        ("post('/orders', JSON.stringify({item: [...item.value].reverse().join('')}))", "item"),
        ("document.cookie = `mac=${crypto.randomUUID()}`; post('/orders', item.value)", "cookie mac"),
    ] {
        let app = App::ordering_by(script);
        let task = app.learn_order();
        for item in ["rice", "honey"] {
            task.replay(json!({"item": item}));
        }
        let refused = task.agent.host().call("approve_plan", json!({"name": "job"})).unwrap_err().to_string();
        assert!(refused.contains(part) && refused.contains("cannot be traced"), "{script}: {refused}");
    }
}

#[test]
fn a_revision_loses_the_plan_and_its_approval() {
    let app = App::new(ORDER_FORM);
    let task = proven_order(&app);
    let mut flow = task.flow();
    flow["steps"][1]["label"] = "the item".into();
    task.agent.host().call("import_flow", json!({"flow": flow})).unwrap();
    task.agent.approve_flow("job").unwrap();
    assert_eq!(task.replay(json!({"item": "oil"}))["engine"], "browser");
    assert_eq!(plan(&task.agent, "job")["status"], "unproven");
}

#[test]
fn a_value_that_was_equal_to_a_constant_by_chance_goes_to_the_browser_until_it_has_varied() {
    let app = App::new(
        "<label>Item <input id=item></label><label>Count <input id=count></label><button id=go>Order</button><script>
        go.onclick = () => fetch('/orders', {method: 'POST', body: JSON.stringify({item: item.value, count: count.value, v: '2'})})
        </script>",
    );
    let task = app.learn(
        [fill("Item", "tea"), fill("Count", "2"), press("Order")],
        json!({"item": "tea", "count": "2"}),
    );
    prove(&app, &task, [json!({"item": "jam", "count": "2"}), json!({"item": "rice", "count": "2"})]);
    let sent = r#"/orders {"item":"oil","count":"9","v":"2"}"#;
    assert_eq!(
        task.assert_replay(json!({"item": "oil", "count": "9"}), "completed", &[sent])["engine"],
        "browser"
    );
}

#[test]
fn a_key_and_a_dry_run_hold() {
    let app = App::new(ORDER_FORM);
    let task = proven_order(&app);
    let (agent, mut call) =
        (browserless(&task), json!({"name": "job", "args": {"item": "oil"}, "dryRun": true}));
    let dry = agent.ok("run_flow", call.clone());
    assert_eq!(
        dry["wouldSend"],
        json!([{"method": "POST", "url": app.site.url("/orders"), "fields": {"item": "oil"}}])
    );
    assert!(app.writes().is_empty());

    (call["dryRun"], call["idempotencyKey"]) = (false.into(), "one".into());
    let [first, second] = [&agent, &task.agent].map(|agent| agent.ok("run_flow", call.clone()));
    assert_eq!((&first["runId"], app.writes().len()), (&second["runId"], 1));
    let journal = agent.host().call("show_run", json!({"runId": first["runId"]})).unwrap();
    assert!(journal["text"].as_str().unwrap().contains("POST /orders 200"), "{journal:#}");
}

#[test]
fn a_task_that_goes_on_from_such_a_run_keeps_it_as_a_step() {
    let app = App::new(ORDER_FORM);
    app.answer("/orders", wellworn_tests::Response::redirect("/thanks"));
    app.page(
        "/thanks",
        "<form method=post action=/notes><label>Note <input name=note></label><button>Add</button></form>",
    );
    let task = proven_order(&app);
    let agent = task.newcomer();
    agent.ok("start_task", json!({"intent": "annotate a fresh purchase", "url": app.site.url("/")}));
    assert_eq!(agent.ok("run_flow", json!({"name": "job", "args": {"item": "oil"}}))["engine"], "http");
    agent.batch([fill("Note", "by noon"), press("Add")]);
    agent.ok(
        "finish_task",
        json!({"success": true, "name": "both", "args": {"item": "oil", "note": "by noon"}}),
    );
    agent.approve_flow("both").unwrap();
    app.writes();

    let report =
        task.newcomer().ok("run_flow", json!({"name": "both", "args": {"item": "salt", "note": "soon"}}));
    assert_eq!(app.writes(), ["/orders item=salt", "/notes note=soon"], "{report:#}");
}
