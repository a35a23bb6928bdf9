//! What works over a port works through the relay.

use std::fs;

use serde_json::json;
use wellworn_tests::crm::Style;
use wellworn_tests::{Response, Site, drift, hard_pages, step};

use super::{chrome, click, writes};

#[test]
fn every_hard_page_gives_its_result_or_is_refused() {
    let chrome = chrome();
    hard_pages::each_gives_its_result_or_is_refused(&|| chrome.agent());
}

#[test]
fn harmful_changes_halt_before_any_write() {
    let chrome = chrome();
    drift::harmful_changes_halt_before_any_write(&|| chrome.agent(), Style::Refs);
}

#[test]
fn files_dialogs_frames_and_large_values_go_both_ways() {
    let chrome = chrome();
    let site = Site::with(|request| {
        let file =
            Response::text("a,b\n1,2\n").header("Content-Disposition", "attachment; filename=sums.csv");
        (request.path == "/export").then_some(file)
    });
    let framed =
        site.page("<button onclick=\"fetch('/hit', {method: 'POST', body: 'framed'})\">Inside</button>");
    let page = site.page(format!(
        "<a href=/export>Export</a> <button onclick=\"fetch('/hit', {{method: 'POST', body: prompt('Name?')}})\">Ask</button>
        <input type=file aria-label=File onchange=\"fetch('/hit', {{method: 'POST', body: this.files[0]}})\">
        <table><tr><th>Zone<th>Area<tr><td>north<td>12</table><iframe src={}></iframe>",
        framed.replace("127.0.0.1", "localhost")
    ));
    let agent = chrome.agent_with(|config| {
        config.policy.upload_dirs.extend(config.home.clone());
        config.policy.cookies = true;
    });
    fs::write(agent.home().join("note.txt"), "from disk").unwrap();
    agent.goto(&page);

    let saved = agent.ok("download", json!({"target": {"text": "Export"}}));
    assert_eq!(fs::read_to_string(saved["path"].as_str().unwrap()).unwrap(), "a,b\n1,2\n");
    assert_eq!(fs::read_dir(chrome.downloads()).unwrap().count(), 0, "it was left in the person's folder");
    agent.batch([
        step("upload", json!({"target": {"label": "File"}, "paths": "note.txt"})),
        click("Ask"),
        step("dialog", json!({"accept": true, "promptText": "Ada"})),
        click("Inside"),
    ]);
    assert_eq!(writes(&site), ["/hit from disk", "/hit Ada", "/hit framed"]);
    assert_eq!(agent.ok("extract", json!({}))["rows"].to_string(), r#"[{"Zone":"north","Area":"12"}]"#);
    assert!(agent.ok("screenshot", json!({}))["data"].as_str().unwrap().len() > 1000);
    agent.ok("set_cookie", json!({"name": "a", "value": "b", "url": page, "confirm": true}));
    assert_eq!(agent.js("document.cookie"), "a=b");
    assert_eq!(agent.ok("fetch", json!({"url": site.url("/hit")}))["status"], 200);
    // It is more than Chrome takes from a native host at once.
    let args = json!({"text": "é\"".repeat(500_000), "none": null});
    let echoed =
        agent.ok("run_js", json!({"code": "(it) => [it.text.length, it.none === null]", "args": args}));
    assert_eq!(echoed["value"], json!([1_000_000, true]));
}

#[test]
fn sessions_run_side_by_side_each_in_its_own_group_and_leave_no_tab() {
    let (chrome, site) = (chrome(), Site::start());
    let own = site.page("<title>Mine</title>");
    chrome.browser.open(&own);
    let agents = [(); 3].map(|()| chrome.agent());
    std::thread::scope(|scope| {
        for (n, agent) in agents.iter().enumerate() {
            let page = site.page(format!(
                "<button onclick=\"fetch('/hit', {{method: 'POST', body: {n}}})\">Go</button>"
            ));
            scope.spawn(move || {
                agent.batch([step("navigate", json!({"url": page})), click("Go")]);
                assert_eq!(
                    agent.ok("list_tabs", json!({}))["tabs"],
                    json!([{"id": "t1", "url": page, "current": true}])
                );
            });
        }
    });
    let mut sent = writes(&site);
    sent.sort();
    assert_eq!(sent, ["/hit 0", "/hit 1", "/hit 2"]);
    let sizes = "chrome.tabGroups.query({}).then((groups) => Promise.all(groups.map(async ({id}) => \
        (await chrome.tabs.query({groupId: id})).length)))";
    assert_eq!(chrome.worker().eval(sizes), json!([1, 1, 1]));
    drop(agents);
    assert_eq!(chrome.pages(), [own]);
}
