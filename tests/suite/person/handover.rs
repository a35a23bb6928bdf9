//! A person's steps in the live view, and in the middle of an agent's task.

use std::time::Duration;

use serde_json::json;
use wellworn::Demonstration;
use wellworn_tests::{Agent, Person, UsersBrowser, eventually, step};

use super::Proceed;
use crate::commits::app::{App, ORDER_FORM, fill};

#[test]
fn what_a_person_does_while_the_agent_waits_joins_the_task_if_the_host_lets_it() {
    for joins in [true, false] {
        let app = App::new(&ORDER_FORM.replace("<button", "<label>Note <input name=note></label><button"));
        app.page("/orders", "<h1>Thanks</h1>");
        let browser = UsersBrowser::start();
        let agent = Agent::with(|config| {
            (config.browser.cdp, config.policy.record_person) = (Some(browser.socket.clone()), joins);
        });
        agent.ok("start_task", json!({"intent": "job", "url": app.site.url("/")}));
        let report = std::thread::scope(|scope| {
            let wait = step("wait_for_human", json!({"marker": {"text": "Thanks"}}));
            let (run, _unblock) = (scope.spawn(|| agent.batch([fill("Item", "tea"), wait])), Proceed(&agent));
            agent.human_wait(Duration::from_secs(60)).unwrap();
            let mut person = Person::at(&browser.socket, &app.site.url("/"));
            joins.then(|| person.sees("Done"));
            person.click("Note").types("soon").click("Order");
            run.join().unwrap()
        });
        assert_eq!((&report["steps"][1]["effect"], app.writes().len()), (&json!("write"), 1), "{report:#}");
        let flow = agent.ok("finish_task", json!({"success": true}))["flow"].take();
        assert_eq!(flow["steps"].to_string().contains("wait_for_human"), !joins, "{flow:#}");
        if joins {
            agent.approve_flow("job").unwrap();
            agent.ok("run_flow", json!({"name": "job", "args": {"item": "jam", "note": "late"}}));
            assert_eq!(app.writes(), ["/orders item=jam&note=late"]);
        }
    }
}

#[test]
fn a_person_shows_a_task_in_the_live_view() {
    let app = App::new(&format!(
        "<style>input {{ position: fixed; inset: 0; width: 100%; height: 80% }}</style>{ORDER_FORM}"
    ));
    let (agent, browser) = (Agent::start(), UsersBrowser::start());
    let view = agent.live_view().unwrap();
    browser.open(&view);
    let shown = std::thread::scope(|scope| {
        let recording = scope.spawn(|| agent.record_person(&Demonstration::new("job", app.site.url("/"))));
        let (mut person, _unblock) = (Person::at(&browser.socket, &view), Proceed(&agent));
        person.sees(&app.site.origin());
        eventually("the page to load", || (app.site.hits("/") > 0).then_some(()));
        person.click("The page").types("tea\n");
        app.await_write("/orders");
        person.click("Done");
        recording.join().unwrap().unwrap()
    });
    assert_eq!(
        shown["steps"].as_array().unwrap()[1..],
        ["Type {item} into “Item”", "Press Enter"],
        "{shown:#}"
    );
}
