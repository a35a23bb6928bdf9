//! One sign-in serves both engines.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};
use wellworn::Secret;
use wellworn_tests::{Agent, Request, Response};

use super::{assert_sent, browserless, prove};
use crate::commits::app::{App, ORDER_FORM, PASSWORD, Task, fill, order_page, press, said};

const LOGIN: &str = "<label>User <input id=user name=user></label><label>Password <input id=pass name=pass type=password></label>";
const SIGNING_IN: &str = "/login user=ann&pass=correct-horse-9";

/// The site's one valid session. Changing it signs everyone out.
type Current = Arc<AtomicU64>;

fn token(current: &Current) -> String {
    format!("{:x}", current.load(Ordering::SeqCst))
}

fn with_cookies() -> (App, Current) {
    let (app, current) = (App::new(""), Arc::new(AtomicU64::new(0x5eed_1234_abcd)));
    let issued = current.clone();
    app.route("/login", move |request| match request.param("pass") {
        Some(given) if given == PASSWORD => {
            Response::redirect("/").header("Set-Cookie", format!("sid={}; HttpOnly", token(&issued)))
        }
        _ => Response::html(format!("<form method=post>{LOGIN}<button>Log in</button></form>")),
    });
    for (path, page) in [
        ("/", Response::html(ORDER_FORM)),
        ("/orders", Response::redirect("/thanks")),
        ("/thanks", Response::html("<h1>Thanks</h1>")),
    ] {
        let valid = current.clone();
        let is_in =
            move |request: &Request| request.header("cookie").is_some_and(|it| it.contains(&token(&valid)));
        app.route(
            path,
            move |request| if is_in(request) { page.clone() } else { Response::redirect("/login") },
        );
    }
    (app, current)
}

fn proven(app: &App) -> Task<'_> {
    let steps = [
        fill("User", "ann"),
        fill("Password", "${SECRET:pass}"),
        press("Log in"),
        fill("Item", "tea"),
        press("Order"),
    ];
    let task = app.learn(steps, json!({"item": "tea"}));
    prove(app, &task, [json!({"item": "jam"}), json!({"item": "rice"})]);
    task
}

#[track_caller]
fn order(agent: &Agent, engine: &str) -> Value {
    let report = agent.ok("run_flow", json!({"name": "job", "args": {"item": "oil"}, "engine": engine}));
    assert_eq!((said(&report), &report["engine"]), ("completed", &json!(engine)), "{report:#}");
    report
}

#[test]
fn it_signs_in_with_no_browser_and_again_when_the_session_has_expired() {
    let (app, current) = with_cookies();
    let task = proven(&app);
    let agent = browserless(&task);
    for _ in 0..2 {
        order(&agent, "http");
        order(&agent, "http");
        assert_eq!(app.writes(), [SIGNING_IN, "/orders item=oil", "/orders item=oil"]);
        current.fetch_add(1, Ordering::SeqCst);
    }
    let stored = ["wellworn.db", "wellworn.db-wal"]
        .map(|name| std::fs::read(task.agent.home().join(name)).unwrap_or_default());
    let stored = String::from_utf8_lossy(&stored.concat()).into_owned();
    assert!(!stored.contains(PASSWORD) && !stored.contains("5eed1234"));
}

#[test]
fn the_browser_is_given_the_sign_in_and_opens_the_last_page_and_gives_its_own_back() {
    let (app, current) = with_cookies();
    let task = proven(&app);
    let agent = task.newcomer();
    order(&agent, "http");
    assert_eq!(agent.read("h1"), "Thanks");
    order(&agent, "browser");
    assert_eq!(app.writes(), [SIGNING_IN, "/orders item=oil", "/orders item=oil"]);

    for [first, second] in [["browser", "http"], ["http", "browser"]] {
        current.fetch_add(1, Ordering::SeqCst);
        order(&agent, first);
        order(&agent, second);
        assert_eq!(app.writes(), [SIGNING_IN, "/orders item=oil", "/orders item=oil"], "{first}");
    }
}

#[test]
fn a_refused_password_is_tried_once_and_a_secret_keeps_to_its_origins() {
    let (app, _) = with_cookies();
    let task = proven(&app);
    let elsewhere = Secret::from(PASSWORD).for_origins(["https://other.test"]);
    for (secret, code, tries) in [(elsewhere, "NOT_ALLOWED", 0), ("wrong-horse".into(), "LOGIN_FAILED", 1)] {
        let agent = task.newcomer_with(|config| _ = config.secrets.insert("pass".to_owned(), secret));
        for _ in 0..2 {
            let report = agent.ok("run_flow", json!({"name": "job", "args": {"item": "oil"}}));
            assert_eq!(report["failure"]["code"], code, "{report:#}");
        }
        assert_eq!(app.writes().len(), tries);
    }
}

#[test]
fn a_bearer_token_goes_from_the_sign_in_to_the_commit_and_to_the_browsers_storage() {
    let (app, current) = (App::new(""), Arc::new(AtomicU64::new(0x5eed_1234_abcd)));
    let send = "fetch('/orders', {method: 'POST', headers: {Authorization: `Bearer ${JSON.parse(localStorage.auth).token}`}, body: item.value})";
    app.page(
        "/",
        &format!("<script>if (!localStorage.auth) location.replace('/login')</script>{}", order_page(send)),
    );
    app.page(
        "/login",
        &format!(
            "{LOGIN}<button id=go>Log in</button><script>go.onclick = async () => {{
        const body = JSON.stringify({{user: user.value, pass: pass.value}});
        const {{token}} = await (await fetch('/session', {{method: 'POST', body}})).json();
        localStorage.auth = JSON.stringify({{token, theme: 'dark'}}); location.replace('/') }}</script>"
        ),
    );
    let issued = current.clone();
    app.route("/session", move |_| {
        Response::json(json!({"token": format!("{:x}", issued.fetch_add(1, Ordering::SeqCst) + 1)}))
    });
    let task = proven(&app);
    let signing_in = r#"/session {"user":"ann","pass":"correct-horse-9"}"#;
    let bearer = || {
        app.site
            .requests()
            .into_iter()
            .rfind(|it| it.path == "/orders")
            .unwrap()
            .header("authorization")
            .map(str::to_owned)
    };
    assert_sent(&app, &task, json!({"item": "oil"}), &[signing_in, "/orders oil"]);
    assert_eq!(bearer(), Some(format!("Bearer {}", token(&current))));

    let agent = task.newcomer();
    for engine in ["http", "browser", "http"] {
        order(&agent, engine);
        assert_eq!(bearer(), Some(format!("Bearer {}", token(&current))));
    }
    assert_eq!(app.writes(), [signing_in, "/orders oil", "/orders oil", "/orders oil"]);
}
