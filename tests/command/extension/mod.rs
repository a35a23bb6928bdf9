//! The user's own Chrome, through the extension and its native host.

mod guards;
mod person;
mod setup;
mod tools;

use serde_json::{Value, json};
use wellworn_tests::{OwnChrome, Person, Site, eventually, step};

pub fn chrome() -> OwnChrome {
    OwnChrome::start(env!("CARGO_BIN_EXE_wellworn"))
}

fn click(text: &str) -> Value {
    step("click", json!({"target": {"text": text}}))
}

/// The path and the body of each request but a GET.
pub fn writes(site: &Site) -> Vec<String> {
    let sent = site.requests().into_iter().filter(|it| it.method != "GET");
    sent.map(|it| format!("{} {}", it.path, it.text())).collect()
}

/// Presses the extension's button while the tab at this address is in front.
pub fn at_the_button(chrome: &OwnChrome, url: &str) -> Person {
    let mut worker = chrome.worker();
    let find =
        format!("chrome.tabs.query({{}}).then((all) => all.find((it) => it.url === {})?.id)", json!(url));
    let tab = eventually(url, || worker.eval(&find).as_u64());
    worker.eval(&format!("chrome.tabs.update({tab}, {{active: true}})"));
    // In a tab behind that one, the popup takes it for the page that it is over.
    let popup = format!("pages/popup.html#{:?}", std::time::UNIX_EPOCH.elapsed().unwrap().as_nanos());
    worker.eval(&format!("chrome.tabs.create({{url: '{popup}', active: false}})"));
    Person::at(&chrome.browser.socket, &popup)
}
