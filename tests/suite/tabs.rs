//! A session's tabs and popups.

use serde_json::json;
use wellworn::Code;
use wellworn_tests::{Agent, Site};

#[test]
fn tabs_are_opened_named_listed_and_closed() {
    let site = Site::start();
    let (first, second) = (site.page("<h1>First"), site.page("<h1>Second"));
    let agent = Agent::at(&first);
    assert_eq!(agent.ok("open_tab", json!({"url": second, "label": "docs"}))["tab"], "t2");
    agent.fails("open_tab", json!({"label": "docs"}), Code::BadInput);
    assert_eq!(agent.text("list_tabs", json!({})), format!("t1 {first}\nt2 \"docs\" {second} (current)"));

    let heading = agent.ok("scout", json!({}))["headings"][0]["ref"].clone();
    assert_eq!(agent.text("get_text", json!({"tab": "t1"})), "First");
    assert!(
        agent.fails("get_text", json!({"target": heading}), Code::NotFound).to_string().contains("in tab t2")
    );
    assert_eq!(agent.text("get_text", json!({"target": heading, "tab": "docs"})), "Second");
    assert_eq!(agent.ok("close_tab", json!({}))["url"], first);
    assert_eq!(agent.read("h1"), "First");
    agent.fails("scout", json!({"tab": "docs"}), Code::NoTab);
}

#[test]
fn a_session_drives_only_its_own_tabs() {
    let site = Site::start();
    let owner = Agent::start();
    owner.ok("open_tab", json!({"url": site.page("<h1>Mine"), "label": "mine"}));
    let stranger = Agent::start();
    for (tool, tab) in [("scout", "t1"), ("scout", "mine"), ("close_tab", "t1")] {
        stranger.fails(tool, json!({"tab": tab}), Code::NoTab);
    }
    assert_eq!(stranger.text("list_tabs", json!({})), "no tabs");
    assert_eq!(owner.read("h1"), "Mine");
}

#[test]
fn a_popup_becomes_current_and_its_opener_follows_it() {
    let site = Site::start();
    let popup = site.page("<h1>Popup</h1><button onclick='window.close()'>Done</button>");
    let far = popup.replace("127.0.0.1", "localhost");
    let agent = Agent::at(&site.page(format!(
        "<h1>Opener</h1> <a href={popup} target=_blank>Link</a> <button onclick=\"window.open('{far}')\">Script</button>
        <button onclick=\"setTimeout(() => window.open('{popup}', '', 'noopener'), 200)\">Later</button>
        <button onclick=\"window.open().document.write('<h1>Popup</h1><button onclick=window.close()>Done</button>')\">Blank</button>"
    )));
    for (n, opener) in ["Link", "Script", "Later", "Blank"].into_iter().enumerate() {
        let tab = format!("t{}", n + 2);
        assert_eq!(agent.click(opener)["openedTab"], tab, "{opener}");
        assert_eq!(agent.read("h1"), "Popup");
        assert_eq!(agent.click("Done")["closedTab"], tab, "{opener}");
        assert_eq!(agent.read("h1"), "Opener");
    }
}

#[test]
fn a_link_opened_with_a_modifier_is_a_tab_too() {
    let site = Site::start();
    let next = site.page("<h1>Next");
    let agent = Agent::at(&site.page(format!("<a href={next}>Link</a>")));
    let clicked = agent.ok("click", json!({"target": {"text": "Link"}, "button": "middle"}));
    assert_eq!((&clicked["openedTab"], &clicked["url"]), (&json!("t2"), &json!(next)));
}
