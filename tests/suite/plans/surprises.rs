//! A site that has changed ends in the browser or in a halt, and never in a wrong write.

use serde_json::json;
use wellworn_tests::crm::{Crm, FLOW, RIGHT_WRITE, Style, update_acme};
use wellworn_tests::{Agent, Response, drift};

use super::{approve, assert_sent, plan, prove, proven_order};
use crate::commits::app::{App, ORDER_FORM, said};

/// A flow whose plan has been allowed, and its site.
fn proven_crm() -> (Agent, Crm) {
    let (agent, crm) = (Agent::start(), Crm::start());
    crm.learn(&agent, Style::Refs);
    for (search, email) in [("Acme Labs", "labs-mail"), ("Birch", "other-mail")] {
        agent.ok("run_flow", json!({"name": FLOW, "args": {"search": search, "email": email, "phone": email.len().to_string().repeat(7)}}));
    }
    approve(&agent, FLOW);
    (agent, crm)
}

#[test]
fn each_harmful_change_halts_before_any_write() {
    let attempt = |changes: &[(&str, &[(&str, &str)])]| {
        let (agent, crm) = proven_crm();
        let before = crm.writes().len();
        for (name, change) in changes {
            crm.redesign(change);
            let report = update_acme(&agent);
            assert_eq!((said(&report), &crm.writes()[before..]), ("halted", &[][..]), "{name}: {report:#}");
            // Failures would have it quarantined, and an offered repair is not wanted.
            let shown = agent.host().call("show_flow", json!({"name": FLOW})).unwrap();
            if shown["proposed"].is_object() {
                agent.reject_flow(FLOW).unwrap();
            }
            agent.approve_flow(FLOW).unwrap();
            assert_eq!(plan(&agent, FLOW)["status"], "approved", "{name}");
        }
        crm.redesign(&[]);
        assert_eq!(
            (&update_acme(&agent)["engine"], &crm.writes()[before..]),
            (&json!("http"), &[RIGHT_WRITE.to_owned()][..])
        );
    };
    std::thread::scope(|scope| drift::HARMFUL.chunks(7).for_each(|share| _ = scope.spawn(|| attempt(share))));
}

#[test]
fn a_new_required_field_is_left_to_the_browser_and_a_new_optional_one_is_learnt() {
    let app = App::new(ORDER_FORM);
    let task = proven_order(&app);
    app.page(
        "/",
        &ORDER_FORM.replace("<button", "<label>Reason <input name=reason required></label><button"),
    );
    let report = task.assert_replay(json!({"item": "oil"}), "halted", &[]);
    assert!(
        report["engine"] == "browser" && report["text"].as_str().unwrap().contains("other fields"),
        "{report:#}"
    );

    app.page("/", &ORDER_FORM.replace("<button", "<input type=hidden name=shop value=north><button"));
    let report = task.assert_replay(json!({"item": "oil"}), "completed", &["/orders item=oil&shop=north"]);
    assert_eq!(report["engine"], "browser");
    assert_sent(&app, &task, json!({"item": "salt"}), &["/orders item=salt&shop=north"]);
}

#[test]
fn a_changed_script_is_left_to_the_browser_whether_it_is_in_the_page_or_in_a_file() {
    let code = |unit: &str| {
        format!(
            "go.onclick = () => fetch('/orders', {{method: 'POST', body: JSON.stringify({{item: item.value, unit: '{unit}'}})}})"
        )
    };
    for is_file in [false, true] {
        let app = App::new("");
        let serve = |unit: &str| {
            let script = if is_file {
                "<script src=/app.js></script>".to_owned()
            } else {
                format!("<script>{}</script>", code(unit))
            };
            app.page(
                "/",
                &format!("<label>Item <input id=item></label><button id=go>Order</button>{script}"),
            );
            app.answer("/app.js", Response::bytes("text/javascript", code(unit)));
        };
        serve("box");
        let task = proven_order(&app);
        assert_sent(&app, &task, json!({"item": "oil"}), &[r#"/orders {"item":"oil","unit":"box"}"#]);
        serve("crate");
        for item in ["oil", "salt"] {
            let sent = format!(r#"/orders {{"item":"{item}","unit":"crate"}}"#);
            assert_eq!(task.assert_replay(json!({"item": item}), "completed", &[&sent])["engine"], "browser");
        }
    }
}

#[test]
fn a_token_that_is_rotated_under_the_commit_is_a_halt_with_one_try() {
    let app = App::new(ORDER_FORM);
    let task = proven_order(&app);
    app.answer("/orders", Response::html("<p class=error>The form has expired</p>").status(403));
    let report = task.assert_replay(json!({"item": "oil"}), "halted", &["/orders item=oil"]);
    let last = report["steps"].as_array().unwrap().last().unwrap();
    assert_eq!(
        (&report["engine"], &last["message"], &last["turnedDown"]),
        (&json!("http"), &json!("The form has expired"), &json!(true))
    );
}

#[test]
fn a_value_that_a_page_may_treat_in_its_own_way_goes_to_the_browser_and_costs_the_plan_nothing() {
    let app = App::ordering_by("post('/orders', item.value.trim())");
    let task = app.learn_order();
    prove(&app, &task, [json!({"item": "jam"}), json!({"item": "rice"})]);
    for _ in 0..4 {
        assert_eq!(
            task.assert_replay(json!({"item": " oil "}), "completed", &["/orders oil"])["engine"],
            "browser"
        );
    }
    assert_sent(&app, &task, json!({"item": "oil"}), &["/orders oil"]);
}

#[test]
fn the_hosts_origins_and_headers_hold() {
    let app = App::new(ORDER_FORM);
    let task = proven_order(&app);
    let agent = task.newcomer_with(|config| {
        config.policy.allowed_origins = Some(vec![app.site.origin()]);
        config.page.headers.insert(app.site.origin(), [("X-Team".to_owned(), "north".to_owned())].into());
    });
    app.answer("/orders", Response::redirect(app.site.other_url("/elsewhere")));
    let report = agent.ok("run_flow", json!({"name": "job", "args": {"item": "oil"}}));
    assert_eq!(
        (&report["engine"], &report["failure"]["code"]),
        (&json!("http"), &json!("NOT_ALLOWED")),
        "{report:#}"
    );
    assert_eq!(
        (app.site.hits("/elsewhere"), app.site.requests().pop().unwrap().header("x-team")),
        (0, Some("north"))
    );
}
