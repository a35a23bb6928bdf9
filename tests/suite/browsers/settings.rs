//! What servers and pages see of the host's settings.

use serde_json::json;
use wellworn::{Code, Config, Credentials};
use wellworn_tests::{Agent, Response, Site, Tls};

use super::last;

/// `ann:right`.
const RIGHT: &str = "Basic YW5uOnJpZ2h0";

#[test]
fn emulation_reaches_frames_popups_and_workers() {
    let site = Site::with(|request| {
        let report = "const { locale, timeZone } = Intl.DateTimeFormat().resolvedOptions();
            const seen = [navigator.userAgent, navigator.language, locale, timeZone];
            const sent = fetch('/seen/' + self.name, {method: 'POST', body: seen.join()});
            if (self.name === 'worker') sent.then(() => postMessage(1));";
        (request.path == "/report.js").then(|| Response::bytes("text/javascript", report))
    });
    let agent = Agent::with(|config| {
        config.page.viewport = Some((700, 500));
        config.page.locale = Some("de-CH".into());
        config.page.time_zone = Some("Asia/Tokyo".into());
        config.page.user_agent = Some("Probe/1".into());
    });
    let page = |name: &str, body: &str| {
        site.page(format!("<script>name = '{name}'</script><script src=/report.js></script>{body}"))
    };
    let [frame, popup, tab] =
        ["frame", "popup", "tab"].map(|name| page(name, "").replace("127.0.0.1", "localhost"));
    let body = format!(
        "<iframe src={frame}></iframe><button onclick=\"window.open('{popup}')\">Popup</button><a href={tab} target=_blank>Tab</a>"
    );
    agent.ok("navigate", json!({"url": page("top", &body), "waitUntil": "networkidle"}));
    agent.js("new Promise((done) => new Worker('/report.js', {name: 'worker'}).onmessage = () => done())");
    for text in ["Popup", "Tab"] {
        agent.ok("click", json!({"target": {"text": text}, "tab": "t1"}));
        assert_eq!(agent.js("sent.then(() => [innerWidth, innerHeight])"), json!([700, 500]));
    }
    agent.ok("fetch", json!({"url": "/hit"}));
    let seen =
        ["top", "frame", "popup", "tab", "worker"].map(|name| last(&site, &format!("/seen/{name}")).text());
    assert_eq!(seen, ["Probe/1,de-CH,de-CH,Asia/Tokyo"; 5]);
    let is_odd = |it: &wellworn_tests::Request| {
        it.header("User-Agent") != Some("Probe/1")
            || !it.header("Accept-Language").is_some_and(|it| it.starts_with("de-CH"))
    };
    let odd = Vec::from_iter(site.requests().into_iter().filter(is_odd));
    assert!(odd.is_empty(), "{odd:?}");

    // Another session of the same browser has none of it.
    let plain = Agent::with(|config| config.page.locale = Some("fr".into()));
    plain.goto(&site.url("/hit"));
    assert_eq!(
        plain.js("[navigator.userAgent.includes('Chrome'), navigator.language, innerWidth === 700]"),
        json!([true, "fr", false])
    );
}

#[test]
fn credentials_answer_their_origins_challenge_once() {
    let guarded = || {
        Site::with(|request| {
            (request.header("Authorization") != Some(RIGHT))
                .then(|| Response::html("Who?").status(401).header("WWW-Authenticate", "Basic realm=\"x\""))
        })
    };
    let (site, other) = (guarded(), guarded());
    let with = |password| {
        Agent::with(|config| {
            _ = config.page.credentials.insert(site.origin(), Credentials::new("ann", password))
        })
    };
    let wrong = with("wrong");
    assert_eq!(wrong.goto(&site.url("/hit"))["wall"], "unauthorized");
    assert_eq!(site.hits("/hit"), 2);
    assert_eq!(with("right").ok("fetch", json!({"url": site.url("/hit")}))["status"], 200);

    let agent = with("right");
    agent.goto(&site.url("/hit"));
    assert_eq!(agent.read("body"), "ok");
    assert_eq!(agent.goto(&other.url("/hit"))["wall"], "unauthorized");
    assert!(other.requests().iter().all(|request| request.header("Authorization").is_none()));
}

#[test]
fn extra_headers_go_to_their_origin_only() {
    let redirecting = || Site::with(|request| Some(Response::redirect(request.param("to")?)));
    let (site, other) = (redirecting(), redirecting());
    let agent = Agent::with(|config| {
        _ = config.page.headers.insert(site.origin(), [("X-Tenant".into(), "hunter2".into())].into())
    });
    let (out, back) = (
        site.url(&format!("/go?to={}", other.url("/hit"))),
        other.url(&format!("/go?to={}", site.url("/hit"))),
    );
    agent.goto(&out);
    agent.goto(&back);
    agent.goto(&site.page(format!(
        "<img src={out}><iframe src={}></iframe><a href={out} target=_blank>Tab</a>",
        other.other_url("/hit")
    )));
    agent.js("new Promise((done) => new Worker(URL.createObjectURL(new Blob([`fetch(origin + '/submit').then(() => postMessage(1))`]))).onmessage = () => done())");
    agent.ok("fetch", json!({"url": out}));
    assert!(!agent.ok("capture_requests", json!({})).to_string().contains("hunter2"));
    agent.click("Tab");
    assert_eq!((site.hits("/submit"), other.hits("/hit")), (1, 5));
    for (site, header) in [(&site, Some("hunter2")), (&other, None)] {
        site.requests()
            .iter()
            .for_each(|request| assert_eq!(request.header("X-Tenant"), header, "{}", request.path));
    }
}

#[test]
fn a_proxy_gets_all_but_what_bypasses_it() {
    let proxy = Site::with(|request| {
        Some(match request.header("Proxy-Authorization") {
            Some(RIGHT) => Response::html("proxied"),
            _ => Response::html("Who?").status(407).header("Proxy-Authenticate", "Basic realm=\"x\""),
        })
    });
    let site = Site::start();
    let with = |password| {
        Agent::with(|config| {
            config.browser.proxy = Some(proxy.origin());
            config.browser.proxy_bypass = vec!["<-loopback>".into(), "localhost".into()];
            config.browser.proxy_credentials = Some(Credentials::new("ann", password));
        })
    };
    let (right, wrong) = (with("right"), with("wrong"));
    right.goto(&site.url("/hit"));
    assert_eq!((right.read("body").as_str(), site.hits("/hit")), ("proxied", 0));
    right.goto(&site.other_url("/hit"));
    assert_eq!(last(&site, "/hit").header("Proxy-Authorization"), None);
    assert!(wrong.text("navigate", json!({"url": site.url("/submit")})).contains("407"));
    assert_eq!((proxy.hits(&site.url("/submit")), site.hits("/submit")), (2, 0));
}

#[test]
fn certificates_are_checked_but_for_the_one_that_is_trusted() {
    let site = Site::start();
    let (ours, strangers) = (Tls::before(&site), Tls::before(&site));
    let hit = |tls: &Tls| json!({"url": format!("{}/hit", tls.origin)});
    let trusting = Agent::with(|config| config.browser.trusted_certificate = Some(ours.certificate()));
    for (agent, tls) in [(&Agent::start(), &ours), (&trusting, &strangers)] {
        agent.fails("fetch", hit(tls), Code::NavigationFailed);
        assert!(
            agent.fails("navigate", hit(tls), Code::NavigationFailed).to_string().contains("not trusted")
        );
    }
    assert!(site.requests().is_empty());
    trusting.ok("navigate", hit(&ours));
    trusting.ok("fetch", hit(&ours));
    assert_eq!(site.hits("/hit"), 2);

    let key = ours.certificate().with_file_name("key.pem");
    Agent::with(|config| config.browser.trusted_certificate = Some(key)).fails(
        "navigate",
        hit(&ours),
        Code::BadInput,
    );
}

#[test]
fn a_wrong_setting_is_named_and_no_credential_is_shown() {
    type Spoil = fn(&mut Config);
    let cases: [(&str, Spoil); 10] = [
        ("page.viewport", |it| it.page.viewport = Some((0, 600))),
        ("page.locale", |it| it.page.locale = Some("en_US.UTF-8".into())),
        ("page.time_zone", |it| it.page.time_zone = Some("New York".into())),
        ("page.user_agent", |it| it.page.user_agent = Some("a\nb".into())),
        ("page.credentials", |it| {
            _ = it.page.credentials.insert("shop".into(), Credentials::new("ann", "hunter2"))
        }),
        ("page.headers", |it| {
            _ = it
                .page
                .headers
                .insert("https://shop.test".into(), [("X-A".into(), "hunter2\n".into())].into())
        }),
        ("proxy_credentials", |it| it.browser.proxy = Some("http://ann:hunter2@proxy.test".into())),
        ("browser.proxy must", |it| it.browser.proxy = Some("ann:hunter2@proxy.test:3128".into())),
        ("browser.proxy_bypass", |it| it.browser.proxy_bypass = vec!["shop.test".into()]),
        ("browser.profile", |it| {
            (it.browser.cdp, it.browser.profile) = (Some("ws://a.test/?key=hunter2".into()), Some("a".into()))
        }),
    ];
    for (name, spoil) in cases {
        let mut config = Config::default();
        spoil(&mut config);
        let error = config.check().unwrap_err();
        assert!(error.code() == Code::BadInput && error.to_string().contains(name), "{name}: {error}");
        assert!(!format!("{config:?} {error}").contains("hunter2"), "{name}");
    }
    let agent = Agent::with(|config| config.page.time_zone = Some("Mars/Olympus".into()));
    assert!(
        agent
            .fails("navigate", json!({"url": "about:blank"}), Code::BadInput)
            .to_string()
            .contains("time_zone")
    );
}
