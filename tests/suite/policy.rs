//! What the host forbids does not happen, whoever asks.

use serde_json::json;
use wellworn::Code;
use wellworn_tests::{Agent, Response, Site, step};

/// A site that redirects `/go?to=URL` and serves `/script?code=JS`, another that is not allowed, and an agent.
fn fenced() -> (Site, Site, Agent) {
    let site = Site::with(|request| match request.path.as_str() {
        "/go" => Some(Response::redirect(request.param("to")?).status(307)),
        "/script" => Some(Response::bytes("text/javascript", request.param("code")?)),
        // A real picture: one that fails to decode is dropped from the cache, and the next tag loads it again.
        "/icon" => Some(Response::bytes(
            "image/gif",
            *b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;",
        )),
        _ => None,
    });
    let agent =
        Agent::with(|config| config.policy.allowed_origins = Some(vec![site.origin(), site.other_url("")]));
    (site, Site::start(), agent)
}

#[track_caller]
fn assert_unvisited(site: &Site) {
    assert_eq!(Vec::from_iter(site.requests().into_iter().map(|it| it.path)), [""; 0]);
}

#[test]
fn navigations_redirects_forms_and_popups_stay_inside() {
    let (site, outside, agent) = fenced();
    let away = outside.url("/hit");
    let home = site.page(format!(
        "<a href={away}>Link</a> <a href=/go?to={away}>Redirect</a> <a href={away} target=_blank>Tab</a>
        <button onclick=\"window.open('{away}')\">Popup</button><form method=post action={away}><button>Form</button></form>"
    ));
    agent.goto(&home);
    agent.fails("navigate", json!({"url": away}), Code::NotAllowed);
    agent.fails("open_tab", json!({"url": away}), Code::NotAllowed);
    agent.fails("navigate", json!({"url": site.url(&format!("/go?to={away}"))}), Code::NotAllowed);
    for text in ["Link", "Redirect", "Form", "Tab", "Popup"] {
        agent.fails("click", json!({"target": {"text": text}}), Code::NotAllowed);
        assert_eq!(agent.text("get_url", json!({})), home);
    }
    assert_unvisited(&outside);
}

#[test]
fn frames_and_what_they_load_stay_inside() {
    let (site, outside, agent) = fenced();
    let away = outside.origin();
    let loads = format!(
        "<iframe src={away}/frame></iframe><img src={away}/img><script src={away}/js></script><img src=/hit>"
    );
    let inner = site.page(&loads).replace("127.0.0.1", "localhost");
    let text = agent.text(
        "navigate",
        json!({"url": site.page(format!("{loads}<iframe src={inner}></iframe>")), "waitUntil": "load"}),
    );
    assert!(text.contains("policy blocked"), "{text}");
    assert_eq!(site.hits("/hit"), 2);
    assert_unvisited(&outside);
}

#[test]
fn scripts_and_workers_stay_inside() {
    let (site, outside, agent) = fenced();
    agent.goto(&site.page(""));
    let code = r#"async (away) => {
        const attempt = (name) => `fetch("${away}/${name}", {mode: "no-cors"}).then(() => "sent", () => "blocked")`;
        const script = (code) => "/script?code=" + encodeURIComponent(code);
        const heard = (port) => new Promise((done) => port.onmessage = (event) => done(event.data));
        const fromService = heard(new BroadcastChannel("service"));
        navigator.serviceWorker.register(script(`${attempt("service")}.then((it) => new BroadcastChannel("service").postMessage(it))`));
        return Promise.all([
            fetch(away + "/page", {method: "PUT"}).then(() => "sent", () => "blocked"),
            heard(new Worker(script(`${attempt("worker")}.then(postMessage)`))),
            heard(new SharedWorker(script(`const early = ${attempt("shared")}; onconnect = async (event) => event.ports[0].postMessage(await early)`)).port),
            fromService,
        ]);
    }"#;
    let outcomes = agent.ok("run_js", json!({"code": code, "args": outside.origin()}));
    assert_eq!(outcomes["value"], json!(["blocked", "blocked", "blocked", "blocked"]));
    assert_unvisited(&outside);
}

#[test]
fn a_page_keeps_its_memory_cache_until_there_is_a_service_worker_to_bypass() {
    let (site, _, agent) = fenced();
    agent.goto(&site.page("<img src=/icon>".repeat(30)));
    assert_eq!(site.hits("/icon"), 1);

    let code = r#"async () => {
        const worker = `onactivate = (event) => event.waitUntil(clients.claim());
            onfetch = (event) => event.respondWith(new Response("worker"))`;
        const controlled = new Promise((done) => navigator.serviceWorker.oncontrollerchange = done);
        navigator.serviceWorker.register("/script?code=" + encodeURIComponent(worker));
        await controlled;
        return (await fetch("/script?code=server")).text();
    }"#;
    assert_eq!(agent.ok("run_js", json!({"code": code}))["value"], "server");
}

#[test]
fn sockets_stay_inside() {
    let (site, outside, agent) = fenced();
    agent.goto(&site.page(""));
    let code = "(url) => new Promise((done) => new WebSocket(url).onclose = () => done())";
    let in_worker = r#"(url) => new Promise((done) => new Worker("/script?code=" +
        encodeURIComponent(`new WebSocket("${url}").onclose = () => postMessage(1)`)).onmessage = () => done())"#;
    for code in [code, in_worker] {
        agent.ok("run_js", json!({"code": code, "args": site.url("/socket")}));
        agent.ok("run_js", json!({"code": code, "args": outside.url("/socket")}));
    }
    assert_eq!((site.hits("/socket"), agent.js("navigator.onLine")), (2, json!(true)));
    assert_unvisited(&outside);
}

#[test]
fn fetch_stays_inside() {
    let (site, outside, agent) = fenced();
    agent.goto(&site.page(""));
    agent.fails("fetch", json!({"url": outside.url("/hit")}), Code::NotAllowed);
    agent.fails("fetch", json!({"url": outside.url("/hit").replace("http:", "")}), Code::NotAllowed);
    let error =
        agent.fails("fetch", json!({"url": format!("/go?to={}", outside.url("/hit"))}), Code::NotAllowed);
    assert!(error.to_string().contains("it was sent"), "{error}");
    assert_unvisited(&outside);
}

#[test]
fn urls_that_are_not_web_pages_are_refused_by_default() {
    let (site, agent) = (Site::start(), Agent::start());
    let file = agent.home().join("note.html");
    std::fs::write(&file, "<p>private</p>").unwrap();
    let (file, source) = (format!("file://{}", file.display()), format!("view-source:{}", site.url("/hit")));
    for url in [
        &file,
        &format!(" FILE:{}", &file[5..]),
        "chrome://version",
        "data:text/html,hi",
        "javascript:1",
        &source,
    ] {
        for tool in ["navigate", "open_tab", "fetch"] {
            assert!(agent.fails(tool, json!({"url": url}), Code::BadInput).to_string().contains("blocked"));
        }
    }
    assert_unvisited(&site);

    let trusted = Agent::with(|config| config.policy.local_urls = true);
    trusted.goto(&file);
    assert_eq!(trusted.read("p"), "private");
    trusted.fails("navigate", json!({"url": "javascript:1"}), Code::BadInput);
    trusted.fails("fetch", json!({"url": file}), Code::BadInput);
}

#[test]
fn without_run_js_a_batch_that_has_it_never_starts() {
    let site = Site::start();
    let agent = Agent::with(|config| config.policy.run_js = false);
    agent.fails("run_js", json!({"code": "1"}), Code::NotAllowed);
    let steps = [step("navigate", json!({"url": site.url("/hit")})), step("run_js", json!({"code": "1"}))];
    agent.fails("batch", json!({"steps": steps}), Code::NotAllowed);
    assert_unvisited(&site);
}
