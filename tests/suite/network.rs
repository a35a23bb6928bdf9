//! `capture_requests` and `fetch`.

use serde_json::{Value, json};
use wellworn::{Code, Secret};
use wellworn_tests::{Agent, Request, Response, Site, peer, step};

const KEY: &str = "qqqq-sesame/zzzz";

fn site() -> Site {
    Site::with(|request| {
        Some(match request.path.as_str() {
            "/login" => {
                Response::redirect("/home").header("Set-Cookie", "sid=crumb; HttpOnly; SameSite=Strict")
            }
            "/home" => Response::html("<img src=/pixel><script>fetch = null</script>")
                .header("Content-Security-Policy", "connect-src 'none'"),
            "/pixel" => Response::bytes("image/png", [0x89, 0xff, 0]),
            "/latin" => Response::bytes("text/plain; charset=iso-8859-1", [0xe9]),
            "/echo" => Response::text(request.text())
                .header("Set-Cookie", "seen=crumb")
                .header("X-Auth-Token", "crumb"),
            "/go" => Response::redirect(request.param("to")?).status(request.param("status")?.parse().ok()?),
            "/none" => Response::text("").status(204),
            "/file" => Response::text("a,b").header("Content-Disposition", "attachment; filename=a.csv"),
            "/loop" => Response::redirect("/loop"),
            "/big" => Response::text(format!("{}{KEY}{}", ".".repeat((256 << 10) - 6), "é".repeat(200_000))),
            _ => return None,
        })
    })
}

fn agent_for(site: &Site) -> Agent {
    Agent::with(|config| {
        config.policy.cookies = true;
        config.secrets.insert("key".into(), Secret::new(KEY).for_origins([site.origin()]));
    })
}

fn last(site: &Site, path: &str) -> Request {
    site.requests().into_iter().rfind(|request| request.path == path).unwrap()
}

fn paths(agent: &Agent, params: Value) -> Vec<String> {
    let result = agent.ok("capture_requests", params);
    let urls = result["requests"].as_array().unwrap().iter().map(|it| it["url"].as_str().unwrap());
    urls.map(|url| url.splitn(4, '/').last().unwrap().to_owned())
        .filter(|path| path != "favicon.ico")
        .collect()
}

#[test]
fn requests_are_listed_filtered_and_cleared() {
    let site = site();
    let agent = Agent::at(&site.url("/login"));
    assert_eq!(paths(&agent, json!({})), ["login", "home", "pixel"]);
    assert_eq!(paths(&agent, json!({"resourceTypes": ["Image"]})), ["pixel"]);
    assert_eq!(paths(&agent, json!({"urlPattern": "**/h*"})), ["home"]);
    assert_eq!(paths(&agent, json!({"excludeUrls": ["pix", "/login"]})), ["home"]);
    agent.fails("capture_requests", json!({"resourceTypes": ["img"]}), Code::BadInput);
    let result = agent.ok("capture_requests", json!({"clear": true}));
    let [hop, page] = [0, 1].map(|i| &result["requests"][i]);
    assert_eq!([&hop["status"], &page["status"]], [302, 200]);
    assert!(page["ms"].is_number() && page["timings"]["wait"].is_number(), "{page}");
    assert_eq!(paths(&agent, json!({})), [""; 0]);
}

#[test]
fn the_last_two_hundred_are_the_default() {
    let site = site();
    let agent = Agent::at(&site.page(""));
    agent.js("await Promise.all(Array.from({length: 230}, (_, i) => fetch('/hit?' + i).then((it) => it.text()))); 0");
    let listed = paths(&agent, json!({"urlPattern": "/hit", "maxTokens": 50_000}));
    assert_eq!((listed.len(), listed[0].as_str()), (200, "hit?30"));
    assert_eq!(paths(&agent, json!({"urlPattern": "/hit", "maxTokens": 50_000, "limit": 500})).len(), 230);
    assert!(wellworn_tests::tokens(&agent.text("capture_requests", json!({"maxTokens": 200}))) <= 200);
}

#[test]
fn credential_headers_show_only_when_asked_for_and_allowed() {
    let site = site();
    let agent = agent_for(&site);
    agent.goto(&site.url("/login"));
    let hidden = agent.ok("capture_requests", json!({"headers": true})).to_string();
    assert!(hidden.contains("[redacted]") && !hidden.contains("crumb"), "{hidden}");
    let shown = agent
        .text("capture_requests", json!({"showSensitive": true, "confirm": true, "urlPattern": "/home"}));
    assert!(shown.contains("> Cookie: \"sid=crumb\"") && !shown.contains("Set-Cookie"), "{shown}");
}

#[test]
fn a_har_is_valid_and_holds_no_secret_or_password() {
    let site = site();
    let agent = agent_for(&site);
    agent.goto(&site.url("/login"));
    agent.goto(&site.page(""));
    let code = r#"async (key) => {
        const post = (url, body) => fetch(url, {method: "POST", body, headers: {"X-Api-Key": "hunter0"}}).then((it) => it.text());
        const form = new FormData();
        form.append("user[password]", "hunter1");
        await post("/submit", form);
        await post("/submit", new URLSearchParams({user: "ann", "user[pwd]": "hunter2 &"}));
        await post("/submit?a[]=%&password=hunter3", JSON.stringify({login: {newPassword: "hunter4"}}));
        await post("/submit", "pad=" + "x".repeat(70000) + "&pass=hunter5");
        await post("/echo?k=" + encodeURIComponent(key), "said " + key);
        await fetch("/pixel").then((it) => it.arrayBuffer());
        await fetch("/hit", {integrity: "sha256-AAAA"}).catch(() => {});
    }"#;
    agent.ok("run_js", json!({"code": code, "args": "${SECRET:key}"}));
    assert_eq!(last(&site, "/echo").text(), format!("said {KEY}"));

    let listed = agent.ok("capture_requests", json!({"bodies": true, "maxTokens": 50_000})).to_string();
    let saved = agent.ok("capture_requests", json!({"bodies": true, "har": "run.har"}));
    let path = saved["path"].as_str().unwrap();
    assert_eq!(peer("validateHar", &[path]), "valid");
    for text in [listed, std::fs::read_to_string(path).unwrap()] {
        for kept in ["user=ann", "said ${SECRET:key}", "xxx&pass=[redacted]", "if8A", "form-data; name="] {
            assert!(text.contains(kept), "{kept} is missing");
        }
        for hidden in ["hunter", "sesame", "crumb"] {
            assert_eq!(text.find(hidden).map(|at| &text[at - 60..at + 10]), None);
        }
    }
    assert_eq!(paths(&agent, json!({"urlPattern": "password=h"})), [""; 0]);
    agent.fails("capture_requests", json!({"har": "../run.har", "clear": true}), Code::NotAllowed);
    assert_eq!(paths(&agent, json!({"urlPattern": "/home"})), ["home"]);
}

#[test]
fn fetch_sends_any_method_with_cookies_whatever_the_page_forbids() {
    let site = site();
    let agent = Agent::at(&site.url("/login"));
    let params = json!({"url": "/echo", "method": "patch", "headers": {"X-Mode": "on"}, "body": {"n": 1}});
    let report = agent.batch([step("fetch", params), step("fetch", json!({"url": "/missing"}))]);
    let (got, answer) = (last(&site, "/echo"), &report["data"][0]["result"]);
    assert_eq!((got.method.as_str(), got.json(), site.hits("/echo")), ("PATCH", json!({"n": 1}), 1));
    let headers =
        ["Cookie", "X-Mode", "Content-Type", "Referer", "Origin"].map(|name| got.header(name).unwrap());
    assert_eq!(headers, ["sid=crumb", "on", "application/json", &site.url("/home"), &site.origin()]);
    assert_eq!([&answer["body"], &answer["headers"]["x-auth-token"]], [r#"{"n":1}"#, "[redacted]"]);
    assert_eq!([&report["steps"][0]["effect"], &report["steps"][1]["effect"]], ["write", "read"]);
    assert_eq!(report["data"][1]["result"]["status"], 404);
    assert_eq!(last(&site, "/missing").header("Cookie"), Some("sid=crumb; seen=crumb"));
    assert_eq!(agent.ok("fetch", json!({"url": "/pixel"}))["body"], "if8A");
    assert_eq!(agent.ok("fetch", json!({"url": "/latin"}))["body"], "é");
    assert_eq!(agent.ok("fetch", json!({"url": site.other_url("/hit"), "method": "HEAD"}))["status"], 200);
    assert_eq!(agent.ok("fetch", json!({"url": "/none", "method": "DELETE"}))["status"], 204);
    assert_eq!(agent.ok("fetch", json!({"url": "/file#top"}))["body"], "a,b");
    assert_eq!(agent.ok("fetch", json!({"url": "/echo", "method": "PUT", "body": "é"}))["body"], "é");
    assert_eq!((site.hits("/"), agent.ok("open_tab", json!({}))["tab"].take()), (0, json!("t2")));
}

#[test]
fn fetch_cuts_a_body_and_never_through_a_secret() {
    let site = site();
    let answer = agent_for(&site).ok("fetch", json!({"url": site.url("/big"), "maxTokens": 100}));
    let (body, text) = (answer["body"].as_str().unwrap(), answer["text"].as_str().unwrap());
    assert!(answer["truncated"] == true && (255 << 10..=256 << 10).contains(&body.len()), "{}", body.len());
    assert!(!body.contains('q') && text.contains("cut at 256 KB") && wellworn_tests::tokens(text) <= 100);
}

#[test]
fn fetch_follows_redirects_and_leaves_secrets_at_their_origin() {
    let (site, other) = (site(), Site::start());
    let agent = agent_for(&site);
    let go = |status: u16, to: &str| site.url(&format!("/go?status={status}&to={to}"));
    let post = |url: &str| json!({"url": url, "method": "POST", "headers": {"X-Key": "${SECRET:key}"}, "body": {"k": "${SECRET:key}"}});
    assert_eq!(agent.ok("fetch", post(&go(307, "/echo")))["body"], r#"{"k":"${SECRET:key}"}"#);
    assert_eq!(last(&site, "/echo").header("X-Key"), Some(KEY));
    agent.fails("fetch", post(&other.url("/hit")), Code::NotAllowed);
    agent.fails("fetch", post(&go(307, &other.url("/hit"))), Code::NotAllowed);
    assert!(other.requests().is_empty());
    assert_eq!(agent.ok("fetch", post(&go(302, &other.url("/hit"))))["url"], other.url("/hit"));
    let got = last(&other, "/hit");
    assert_eq!((got.method.as_str(), got.header("X-Key"), got.body.len()), ("GET", None, 0));
    agent.fails("fetch", json!({"url": site.url("/loop")}), Code::NavigationFailed);
}

#[test]
fn fetch_refuses_what_cannot_be_sent_and_warns_of_a_write_with_no_answer() {
    let site = site();
    let agent = Agent::at("about:blank");
    let url = site.url("/hit");
    for params in [
        json!({"url": "/hit"}),
        json!({"url": url, "body": "x"}),
        json!({"url": url, "method": "NO GOOD"}),
        json!({"url": url, "headers": {"Cookie": "a=1"}}),
        json!({"url": url, "headers": {"X-A": "1\r\nX-B: 2"}}),
    ] {
        agent.fails("fetch", params, Code::BadInput);
    }
    assert!(site.requests().is_empty());
    let slow = json!({"url": site.url("/slow?ms=600000"), "method": "POST", "timeoutMs": 4000});
    let report = agent.ok("batch", json!({"steps": [step("fetch", slow)]}));
    assert_eq!([&report["failure"]["code"], &report["failure"]["recovery"]], ["TIMEOUT", "verify_first"]);
    assert_eq!(site.hits("/slow"), 1);
}

/// Browsers limit which pages' scripts may reach a private address.
#[cfg(unix)]
#[test]
fn fetch_reaches_a_private_host_by_name() {
    let site = site();
    let launcher =
        wellworn_tests::Launcher::new(&[("EXTRA", "--host-resolver-rules=MAP intranet.test 127.0.0.1")]);
    let agent = Agent::with(|config| config.browser.executable = launcher.executable());
    agent.goto(&site.url("/login").replace("127.0.0.1", "intranet.test"));
    assert_eq!(agent.ok("fetch", json!({"url": "/hit"}))["body"], "ok");
    assert_eq!(last(&site, "/hit").header("Cookie"), Some("sid=crumb"));
}

#[test]
fn a_long_lived_page_has_its_old_requests_forgotten_and_its_new_ones_watched() {
    let site = Site::start();
    let agent = Agent::with(|config| config.page.user_agent = Some("Probe".to_owned()));
    agent.goto(&site.page(
        "<button onclick=\"for (let n = 0; n < 300; n++) fetch('/hit?' + n).then((it) => it.text())\">Poll</button>
        <button onclick=\"fetch('/submit', {method: 'POST'}).then((it) => it.text())\">Save</button>",
    ));
    let last_body = |url: &str| {
        let listed = agent.ok(
            "capture_requests",
            json!({"urlPattern": url, "limit": 1, "bodies": true, "maxTokens": 1_000_000}),
        );
        listed["requests"].as_array().unwrap().last().unwrap()["responseBody"]["text"].clone()
    };
    agent.click("Poll");
    assert_eq!(last_body("**/hit"), "ok");
    agent.click("Poll");
    assert_eq!(agent.click("Save")["requests"][0]["status"], 200);
    assert_eq!((last_body("**/hit"), last_body("**/submit")), (json!(null), json!("ok")));
    assert_eq!(site.requests().last().unwrap().header("User-Agent"), Some("Probe"));
}
