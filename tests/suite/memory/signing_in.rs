//! A flow that was recorded with its sign-in.

use serde_json::json;
use wellworn_tests::{Agent, Response, Site, step};

/// Its home page has a link to the form, which leads to the balance.
fn bank() -> Site {
    Site::with(|request| {
        let user = request.header("Cookie").and_then(|cookie| cookie.strip_prefix("user="));
        let page = match (request.method.as_str(), request.path.as_str(), user) {
            ("GET", "/", None) => Response::html("<a href=/login>Sign in</a>"),
            ("GET", "/", Some(_)) => Response::html("<p>Welcome back"),
            ("GET", "/balance", Some(user)) => Response::html(format!("<p id=balance>{user} has 12</p>")),
            ("GET", "/login" | "/balance", _) => Response::html(
                "<form method=post action=/login><label>User <input name=user></label>
                <label>Password <input type=password name=pass></label><button>Log in</button></form>",
            ),
            ("POST", "/login", _) => Response::redirect("/balance")
                .header("Set-Cookie", format!("user={}", request.param("user")?)),
            _ => return None,
        };
        Some(page.header("Cache-Control", "no-store"))
    })
}

fn with_password(home: Option<&Agent>) -> Agent {
    Agent::with(|config| {
        config.secrets.insert("pass".to_owned(), "hunter-2-two".into());
        config.home = home.map(|other| other.home().to_owned()).or(config.home.take());
    })
}

fn learn(recorder: &Agent, site: &Site) {
    recorder.ok("start_task", json!({"intent": "read the balance", "url": site.url("/")}));
    recorder.click("Sign in");
    let fields = json!([{"target": {"label": "User"}, "value": "ash"}, {"target": {"label": "Password"}, "value": "${SECRET:pass}"}]);
    recorder.batch([
        step("fill_form", json!({"fields": fields})),
        step("click", json!({"target": {"text": "Log in"}})),
    ]);
    recorder.read("#balance");
    assert_eq!(recorder.ok("finish_task", json!({"success": true}))["flow"]["sideEffects"], "read-only");
}

#[test]
fn the_sign_in_is_skipped_for_the_same_user_and_never_for_another() {
    let (site, recorder) = (bank(), with_password(None));
    let sign_ins = || site.requests().iter().filter(|request| request.method == "POST").count();
    learn(&recorder, &site);

    let agent = with_password(Some(&recorder));
    let run = |user: &str| agent.ok("run_flow", json!({"name": "read-the-balance", "args": {"user": user}}));
    for _ in 0..2 {
        let report = run("elm");
        assert_eq!((&report["outputs"]["text"]["text"], sign_ins()), (&json!("elm has 12"), 2), "{report}");
    }
    let other = run("oak");
    assert!(
        other["failure"]["error"].as_str().unwrap().contains("someone else") && other["outputs"] == json!({}),
        "{other}"
    );
}

#[test]
fn a_profile_s_user_is_remembered_from_one_session_to_the_next() {
    let (site, recorder) = (bank(), with_password(None));
    learn(&recorder, &site);
    let in_profile = || {
        Agent::with(|config| {
            config.secrets.insert("pass".to_owned(), "hunter-2-two".into());
            (config.home, config.browser.profile) =
                (Some(recorder.home().to_owned()), Some("work".to_owned()));
        })
    };
    // The first keeps the browser, and with it the cookie.
    let (first, second) = (in_profile(), in_profile());
    let run = |agent: &Agent, user| {
        agent.ok("run_flow", json!({"name": "read-the-balance", "args": {"user": user}}))
    };
    assert_eq!(run(&first, "elm")["outcome"], "completed");
    assert_eq!(run(&second, "oak")["failure"]["code"], "NOT_ALLOWED");
    assert_eq!(run(&second, "elm")["outputs"]["text"]["text"], "elm has 12");
}
