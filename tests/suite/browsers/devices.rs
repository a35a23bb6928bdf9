//! A device, a position and permissions, and what the browser says of its own accord.

use serde_json::json;
use wellworn::{Code, Device, Geolocation};
use wellworn_tests::{Agent, Launcher, Response, Site};

use super::last;

#[test]
fn a_phone_is_what_pages_and_servers_see_and_a_tap_lands() {
    let (site, agent) = (Site::start(), Agent::with(|config| config.page.device = Some(Device::Phone)));
    let body = "<div style='height: 3000px'></div><button onclick='fetch(`/hit`)'>Buy</button>";
    agent.goto(&site.page(format!("<meta name=viewport content='width=device-width'>{body}")));
    let seen =
        "[innerWidth, devicePixelRatio, navigator.maxTouchPoints, matchMedia('(pointer: coarse)').matches]";
    assert_eq!(agent.js(seen), json!([412, 2, 5, true]));
    agent.click("Buy");
    assert!(last(&site, "/hit").header("User-Agent").unwrap().contains("Android"));
    // A page that is not made for phones is laid out wide, and shrunk.
    agent.goto(&site.page(format!("<p align=right>{}", body.replace("div", "span"))));
    agent.click("Buy");
    assert_eq!(site.hits("/hit"), 2);
}

#[test]
fn a_position_is_told_and_a_permission_is_its_origins_alone() {
    let site = Site::start();
    let agent = Agent::with(|config| {
        config.page.geolocation = Some(Geolocation::new(47.37, -8.54));
        config.page.permissions.insert(site.origin(), vec!["midi".to_owned()]);
    });
    let (url, state) =
        (site.page("Hi"), "navigator.permissions.query({name: 'midi'}).then((it) => it.state)");
    agent.goto(&url);
    let place = "new Promise((told, failed) => navigator.geolocation.getCurrentPosition(told, failed))
        .then(({coords}) => [coords.latitude, coords.longitude])";
    assert_eq!((agent.js(place), agent.js(state)), (json!([47.37, -8.54]), json!("granted")));
    agent.goto(&url.replace("127.0.0.1", "localhost"));
    assert_ne!(agent.js(state), "granted");
    assert_ne!(Agent::at(&url).js(state), "granted");

    let agent =
        Agent::with(|config| _ = config.page.permissions.insert(site.origin(), vec!["flying".into()]));
    assert!(agent.fails("navigate", json!({"url": url}), Code::BadInput).to_string().contains("\"flying\""));
}

#[test]
fn the_full_browser_asks_for_nothing_of_its_own() {
    let (launcher, site) = (Launcher::new(&[]), Site::start());
    let proxy = Site::with(|_| Some(Response::text("").status(403)));
    let agent = Agent::with(|config| {
        config.browser.executable = launcher.executable();
        config.browser.proxy = Some(proxy.origin());
    });
    // Its own calls come within its first seconds.
    agent.goto(&site.url("/slow?ms=4000"));
    drop(agent);
    launcher.await_exit();
    assert_eq!(Vec::from_iter(proxy.requests().into_iter().map(|it| it.path)), [""; 0]);
}
