//! What a person can do at the extension's button.

use serde_json::json;
use wellworn::Code;
use wellworn_tests::{Site, eventually};

use super::guards::{holding_shop, learn_order, order};
use super::{at_the_button, chrome, writes};

#[test]
fn a_lent_tab_is_the_sessions_until_it_is_taken_back_and_is_never_closed() {
    let (chrome, site) = (chrome(), Site::start());
    let [first, second] =
        ["First", "Second"].map(|name| site.page(format!("<title>{name}</title><h1>{name}</h1>")));
    [&first, &second].into_iter().for_each(|url| _ = chrome.browser.open(url));
    at_the_button(&chrome, &first).click("Lend to the next one").sees("Keep it");
    let agent = chrome.agent();
    assert_eq!(agent.read("h1"), "First");

    let mut person = at_the_button(&chrome, &second);
    person.click("Lend this tab").sees("Second");
    eventually("the second tab", || agent.text("list_tabs", json!({})).contains(&second).then_some(()));
    assert_eq!(agent.read("h1"), "First", "a loan must not move a session that is at work");
    assert_eq!(agent.text("get_text", json!({"selector": "h1", "tab": "t2"})), "Second");

    person.click("Take back");
    let error =
        eventually("the loss", || agent.call("get_text", json!({"selector": "h1", "tab": "t1"})).err());
    assert!(error.to_string().contains("a person has taken the tab back"), "{error}");
    drop(agent);
    assert_eq!(chrome.pages(), [first, second]);
}

#[test]
fn stopping_ends_the_run_says_that_its_commit_had_left_and_holds_until_the_person_resumes() {
    let (chrome, (site, page, arrived)) = (chrome(), holding_shop());
    let (agent, own) = (chrome.agent(), site.page("Mine"));
    learn_order(&agent, &page);
    chrome.browser.open(&own);
    let mut person = at_the_button(&chrome, &own);
    let report = std::thread::scope(|scope| {
        let run = scope.spawn(|| order(&agent, "held"));
        arrived.recv().unwrap();
        person.click("Stop everything");
        run.join().unwrap()
    });
    let said = report["failure"]["error"].as_str().unwrap();
    assert!(
        said.contains("a person has stopped Wellworn") && said.contains("A commit had left: POST"),
        "{said}"
    );
    for session in [&agent, &chrome.agent()] {
        let refused = session.fails("navigate", json!({"url": page}), Code::NotAllowed);
        assert!(refused.to_string().contains("Resume"), "{refused}");
    }
    person.click("Resume").sees("Ready");
    assert_eq!(order(&agent, "rice")["outcome"], "completed");
    assert_eq!(writes(&site), ["/orders item=tea", "/orders item=held", "/orders item=rice"]);
}
