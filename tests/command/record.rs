//! `wellworn record`, and the extension's Record button.

use std::process::Stdio;

use rustix::process::Signal;
use serde_json::{Value, json};
use wellworn_tests::{Daemon, Person, Process, Response, Site, UsersBrowser};

use crate::extension::{at_the_button, chrome, writes};
use crate::shell::{Shell, finish};

fn shop() -> (Site, String) {
    let site = Site::with(|request| (request.path == "/orders").then(|| Response::html("Thanks")));
    let page = site.page(
        "<form method=post action=/orders><label>Item <input name=item></label><button>Order</button></form>",
    );
    (site, page)
}

fn order_tea(browser: &str, page: &str) -> Person {
    let mut person = Person::at(browser, page);
    person.sees("Done");
    person.click("Item").types("tea").click("Order").sees("Thanks");
    person
}

#[test]
fn ctrl_c_ends_a_recording_and_with_no_terminal_its_flow_waits_for_approval() {
    let ((_site, page), shell, browser) = (shop(), Shell::new(), UsersBrowser::start());
    let mut command =
        shell.command(&["record", &page, "--intent", "order", "--json", "--cdp", &browser.socket]);
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    order_tea(&browser.socket, &page);
    Process(child.id()).signal(Signal::INT);
    let output = child.wait_with_output().unwrap();
    let shown: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    assert_eq!((output.status.code(), &shown["flow"]["status"]), (Some(0), &json!("pending")), "{shown:#}");
    assert_eq!(browser.tabs().len(), 1, "the session's tab was left open");
}

#[test]
fn at_a_terminal_the_person_reads_the_flow_names_its_arguments_and_approves_it() {
    let ((site, page), shell, browser) = (shop(), Shell::new(), UsersBrowser::start());
    let ran = std::thread::scope(|scope| {
        let args = ["record", &page, "--intent", "order", "--cdp", &browser.socket];
        let shell = &shell;
        let ran = scope.spawn(move || shell.answer(&args, "goods=item\n\ny"));
        order_tea(&browser.socket, &page).click("Done");
        ran.join().unwrap()
    });
    assert!(
        ran.err.contains("2. Type {goods} into “Item”") && ran.out.contains("flows run order"),
        "{ran:?}"
    );
    shell.json(&["flows", "run", "order", "--arg", "goods=jam"]);
    assert_eq!(writes(&site), ["/orders item=tea", "/orders item=jam"]);
}

#[test]
fn it_opens_a_window_or_says_why_it_cannot() {
    let ((site, page), shell, (_screen, display)) = (shop(), Shell::new(), Daemon::display());
    let args = ["record", &page, "--intent", "order"];
    let blind = finish(shell.command(&args).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"));
    assert!(blind.status == 3 && blind.err.contains("--live-view"), "{blind:?}");

    let child = shell
        .command(&args)
        .env("DISPLAY", display)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wellworn_tests::eventually("the page to open", || site.requests().pop());
    Process(child.id()).signal(Signal::INT);
    let output = child.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("it only opened a page"), "{output:?}");
}

#[test]
fn the_extensions_button_records_in_the_persons_tab_and_its_own_page_asks_for_approval() {
    let ((site, page), chrome) = (shop(), chrome());
    chrome.browser.open(&page);
    at_the_button(&chrome, &page).click("What you will do").types("order\n");
    let mut person = order_tea(&chrome.browser.socket, &page);
    person.click("Done");

    let mut reviewer = Person::at(&chrome.browser.socket, "pages/review.html");
    reviewer.click("Name for tea").control('a').types("goods\n").sees("Type {goods} into “Item”");
    reviewer.click("Approve").sees("Ready");
    Shell::at(chrome.home.path()).json(&["flows", "run", "order", "--arg", "goods=jam", "--extension"]);
    assert_eq!(writes(&site), ["/orders item=tea", "/orders item=jam"]);
    assert!(person.sees_now("Thanks") && !person.sees_now("Done"), "the tab was not given back as it was");
}
