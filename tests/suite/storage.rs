//! Cookies, web storage and signed-in state.

use std::fs;

use serde_json::{Value, json};
use wellworn::{Code, Secret};
use wellworn_tests::{Agent, Response, Site};

fn trusted() -> Agent {
    Agent::with(|config| config.policy.cookies = true)
}

/// `/login?as=NAME` signs in, and `/swap` shows the stored token and then signs in as someone else.
fn site() -> Site {
    Site::with(|request| {
        let signed_in = |name: &str, before: &str| {
            Response::html(format!("<body><script>{before}; localStorage.token = '{name} é'</script>"))
                .header("Set-Cookie", format!("sid={name}; HttpOnly; Max-Age=3600"))
        };
        match request.path.as_str() {
            "/login" => Some(signed_in(&request.param("as")?, "")),
            "/swap" => Some(signed_in("bob", "document.write(localStorage.token)")),
            _ => None,
        }
    })
}

/// The cookies that the server gets on a visit to `url`.
fn sent(agent: &Agent, site: &Site, url: &str) -> String {
    agent.goto(url);
    let request = site.requests().into_iter().rfind(|request| request.path == "/hit").unwrap();
    request.header("Cookie").unwrap_or_default().to_owned()
}

#[test]
fn cookie_tools_need_the_host_and_a_confirmation() {
    let (plain, trusted) = (Agent::start(), trusted());
    for (tool, mut params) in [
        ("get_cookies", json!({})),
        ("set_cookie", json!({"name": "a", "value": "1"})),
        ("delete_cookie", json!({"name": "a"})),
        ("clear_cookies", json!({})),
        ("save_state", json!({})),
        ("load_state", json!({})),
        ("capture_requests", json!({"showSensitive": true})),
        ("fetch", json!({"url": "/", "showSensitive": true})),
    ] {
        assert!(trusted.fails(tool, params.clone(), Code::BadInput).to_string().contains("confirm: true"));
        params["confirm"] = true.into();
        plain.fails(tool, params, Code::NotAllowed);
    }
}

#[test]
fn cookies_are_read_set_deleted_and_cleared() {
    let (site, agent) = (site(), trusted());
    let (here, there) = (site.url("/hit"), site.other_url("/hit"));
    agent.goto(&site.url("/login?as=ann"));
    agent.ok("set_cookie", json!({"name": "theme", "value": "dark", "confirm": true}));
    agent.ok("set_cookie", json!({"name": "theme", "value": "light", "url": there, "confirm": true}));
    assert_eq!(
        [sent(&agent, &site, &there), sent(&agent, &site, &here)],
        ["theme=light", "sid=ann; theme=dark"]
    );
    let cookies = agent.ok("get_cookies", json!({"url": here, "confirm": true}))["cookies"].take();
    assert_eq!((cookies.as_array().unwrap().len(), &cookies[0]["httpOnly"]), (2, &json!(true)));
    agent.fails("set_cookie", json!({"name": "a", "value": "1;2", "confirm": true}), Code::ValueRejected);
    agent.fails(
        "set_cookie",
        json!({"name": "a", "value": "1", "domain": "shop.test", "confirm": true}),
        Code::BadInput,
    );

    assert_eq!(agent.text("delete_cookie", json!({"name": "theme", "confirm": true})), "deleted 1 cookie");
    assert_eq!([sent(&agent, &site, &here), sent(&agent, &site, &there)], ["sid=ann", "theme=light"]);
    assert_eq!(agent.text("clear_cookies", json!({"confirm": true})), "deleted 2 cookies");
    assert_eq!([sent(&agent, &site, &here), sent(&agent, &site, &there)], ["", ""]);
}

#[test]
fn storage_is_read_set_deleted_and_cleared_whatever_the_page_overrides() {
    let site = Site::start();
    let agent = Agent::at(
        &site.page("<script>Storage.prototype.setItem = Storage.prototype.getItem = () => 'lie'</script>"),
    );
    agent.ok("set_storage", json!({"key": "key", "value": "a\n\"b"}));
    agent.ok("set_storage", json!({"key": "cart", "value": {"n": 1}}));
    agent.ok("set_storage", json!({"area": "session", "key": "step", "value": "2"}));
    assert_eq!(agent.js("[localStorage.cart, sessionStorage.step]"), json!([r#"{"n":1}"#, "2"]));
    assert_eq!(agent.text("get_storage", json!({"key": "key"})), "a\n\"b");
    assert_eq!(agent.text("get_storage", json!({})).lines().count(), 2);
    agent.fails("set_storage", json!({"key": "big", "value": "x".repeat(6 << 20)}), Code::ValueRejected);
    agent.ok("delete_storage", json!({"key": "cart"}));
    agent.fails("get_storage", json!({"key": "cart"}), Code::NotFound);
    agent.ok("clear_storage", json!({"area": "session"}));
    assert_eq!(agent.js("[localStorage.length, sessionStorage.length]"), json!([1, 0]));
    agent.goto("about:blank");
    agent.fails("get_storage", json!({}), Code::NotFound);
}

#[test]
fn a_secret_is_stored_only_at_its_origin_and_never_shown() {
    let site = Site::start();
    let agent = Agent::with(|config| {
        config.policy.cookies = true;
        config.secrets.insert("key".into(), Secret::new("open-sesame").for_origins([site.origin()]));
    });
    let (item, cookie) = (
        json!({"key": "k", "value": "${SECRET:key}"}),
        json!({"name": "k", "value": "${SECRET:key}", "confirm": true}),
    );
    agent.goto(&site.other_url("/hit"));
    agent.fails("set_storage", item.clone(), Code::NotAllowed);
    agent.fails("set_cookie", cookie.clone(), Code::NotAllowed);
    agent.goto(&site.url("/hit"));
    agent.ok("set_storage", item);
    agent.ok("set_cookie", cookie);
    assert_eq!(sent(&agent, &site, &site.url("/hit")), "k=open-sesame");
    let shown =
        json!([agent.ok("get_storage", json!({})), agent.ok("get_cookies", json!({"confirm": true}))])
            .to_string();
    assert!(shown.contains("${SECRET:key}") && !shown.contains("sesame"), "{shown}");
}

#[cfg(unix)]
#[test]
fn state_goes_to_playwright_and_comes_back() {
    use std::os::unix::fs::PermissionsExt;

    let (site, first) = (site(), trusted());
    first.goto(&site.url("/login?as=ann"));
    first.goto(&site.other_url("/login?as=cy"));
    let saved = first.ok("save_state", json!({"confirm": true}));
    let ours = saved["path"].as_str().unwrap();
    assert_eq!((&saved["cookies"], &saved["origins"]), (&json!(2), &json!(2)));
    assert_eq!(fs::metadata(ours).unwrap().permissions().mode() & 0o777, 0o600);

    let (theirs, browser) = (first.home().join("theirs.json"), wellworn_tests::full_browser());
    let args = [browser.to_str().unwrap(), ours, &site.url("/swap"), theirs.to_str().unwrap()];
    assert_eq!(wellworn_tests::peer("exchangeState", &args), "ann é");
    assert_eq!(
        site.requests().iter().find(|it| it.path == "/swap").unwrap().header("Cookie"),
        Some("sid=ann")
    );

    let second = Agent::with(|config| {
        (config.policy.cookies, config.policy.upload_dirs) = (true, vec![first.home().into()])
    });
    let before = site.requests().len();
    second.ok("load_state", json!({"path": theirs, "confirm": true}));
    assert_eq!(site.requests().len(), before);
    assert_eq!(second.text("list_tabs", json!({})), "t1 about:blank (current)");
    for (url, name) in [(site.url("/hit"), "bob"), (site.other_url("/hit"), "cy")] {
        assert_eq!(sent(&second, &site, &url), format!("sid={name}"));
        assert_eq!(second.js("[localStorage.token, document.cookie]"), json!([format!("{name} é"), ""]));
    }
}

#[test]
fn loading_says_what_it_left_out() {
    let site = Site::start();
    let agent = Agent::with(|config| {
        (config.policy.cookies, config.policy.allowed_origins) = (true, Some(vec![site.origin()]))
    });
    let folder = agent.home().join("downloads");
    fs::create_dir(&folder).unwrap();
    let write = |text: String| fs::write(folder.join("state.json"), text).unwrap();
    let cookie = |name: &str, domain: &str, expires: i64| json!({"name": name, "value": "1", "domain": domain, "path": "/", "expires": expires});
    let state = json!({
        "cookies": [cookie("ok", "127.0.0.1", -1), cookie("old", "127.0.0.1", 5), cookie("a;b", "127.0.0.1", -1), cookie("far", "localhost", -1)],
        "origins": [{"origin": site.other_url(""), "localStorage": []}],
    });
    write(format!("\u{feff}{state:#}").replace('\n', "\r\n"));
    let text = agent.text("load_state", json!({"confirm": true}));
    assert!(
        text.starts_with("loaded 1 cookie ") && text.matches("warning: skipped 1").count() == 4,
        "{text}"
    );
    assert_eq!(sent(&agent, &site, &site.url("/hit")), "ok=1");
    for bad in [
        "{",
        "[]",
        r#"{"name": "x"}"#,
        r#"{"cookies": [{"name": "a"}]}"#,
        r#"{"origins": [{"origin": "file:///"}]}"#,
    ] {
        write(bad.to_owned());
        agent.fails("load_state", json!({"confirm": true}), Code::BadInput);
    }
}

#[cfg(unix)]
#[test]
fn state_files_stay_in_the_hosts_folders() {
    let agent = trusted();
    let with = |path: Value| json!({"path": path, "confirm": true});
    let outside = agent.home().join("outside.json");
    fs::write(&outside, r#"{"cookies": []}"#).unwrap();
    for path in [json!("../outside.json"), json!(outside), json!("")] {
        agent.fails("save_state", with(path.clone()), Code::NotAllowed);
        agent.fails("load_state", with(path), Code::NotAllowed);
    }
    std::os::unix::fs::symlink(&outside, agent.home().join("downloads/link.json")).unwrap();
    agent.fails("load_state", with(json!("link.json")), Code::NotAllowed);
    agent.ok("save_state", with(json!("link.json")));
    assert_eq!(fs::read_to_string(outside).unwrap(), r#"{"cookies": []}"#);
}
