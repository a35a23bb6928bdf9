//! Secrets reach the field that they are for, and nothing else.

use serde_json::{Value, json};
use wellworn::{Code, Secret};
use wellworn_tests::{Agent, Response, Site, step};

const PASSWORD: &str = "c\"orrect hörse&9";
const LOGIN: &str = "<form method=post action=/login><label>User <input name=user></label>
    <label>Password <input type=password name=pass></label><button>Log in</button></form>";

fn site() -> Site {
    Site::with(|request| match (request.method.as_str(), request.path.as_str()) {
        ("GET", "/login") => Some(Response::html(LOGIN)),
        // A careless site, which puts the password in its address and on its page.
        ("POST", "/login") => Some(Response::redirect(format!("/home?{}", request.text()))),
        (_, "/home") => Some(Response::html(format!(
            "<p role=alert>Welcome, {}</p>",
            request.param("pass")?.replace('&', "&amp;")
        ))),
        _ => None,
    })
}

fn enter(label: &str, text: &str) -> Value {
    step("type", json!({"target": {"label": label}, "text": text}))
}

#[test]
fn a_password_shows_nowhere_whether_it_was_named_or_typed() {
    for (text, name) in [("${SECRET:pass}", "pass"), (PASSWORD, "password")] {
        let site = site();
        let agent = Agent::with(|config| {
            config.secrets.extend((name == "pass").then(|| (name.to_owned(), PASSWORD.into())))
        });
        agent.ok("start_task", json!({"intent": "read my greeting", "url": site.url("/login")}));
        let report = agent.batch([
            enter("User", "ash"),
            enter("Password", text),
            step("click", json!({"target": {"role": "button"}})),
            step("scout", json!({})),
            step("get_text", json!({"selector": "p"})),
        ]);
        let offer = agent.ok("finish_task", json!({"success": true}))["flow"].take();
        let replayed = agent.ok("run_flow", json!({"name": offer["name"], "args": {"user": "birch"}}));
        assert_eq!(
            (&report["steps"][2]["effect"], &offer["sideEffects"]),
            (&json!("sign_in"), &json!("read-only"))
        );
        assert_eq!(
            replayed["outputs"]["text"]["text"],
            format!("Welcome, ${{SECRET:{name}}}"),
            "{replayed:#}"
        );
        let sent = site
            .requests()
            .into_iter()
            .filter(|request| request.method == "POST")
            .map(|request| request.param("pass").unwrap());
        assert_eq!(Vec::from_iter(sent), [PASSWORD; 2]);

        let encoded = agent.js("const p = new URL(location).searchParams.get('pass'); [encodeURIComponent(p), JSON.stringify(p), btoa(unescape(encodeURIComponent(p)))]");
        let error = agent.fails(
            "run_js",
            json!({"code": "throw new Error(document.body.innerText)"}),
            Code::ScriptError,
        );
        let stored: Vec<u8> = std::fs::read_dir(agent.home())
            .unwrap()
            .flat_map(|file| std::fs::read(file.unwrap().path()).unwrap_or_default())
            .collect();
        let everything =
            format!("{report}{offer}{replayed}{encoded}{error}{}", String::from_utf8_lossy(&stored));
        assert!(
            !everything.contains("orrect") && !everything.contains("YyJvcnJlY3Qg"),
            "{report}{encoded}{error}"
        );
    }
}

#[test]
fn a_secret_is_refused_outside_its_origin() {
    let site = site();
    let framed =
        site.page(format!("<label>Own <input></label><iframe src={}></iframe>", site.other_url("/login")));
    for secret in [Secret::new(PASSWORD), Secret::new(PASSWORD).for_origins([site.origin()])] {
        let agent = Agent::with(|config| _ = config.secrets.insert("pass".to_owned(), secret));
        agent.goto(&framed);
        agent.batch([enter("Own", "${SECRET:pass}")]);
        agent.fails("type", enter("Password", "${SECRET:pass}")["params"].take(), Code::NotAllowed);
        agent.fails("navigate", json!({"url": site.other_url("/hit?p=${SECRET:pass}")}), Code::NotAllowed);
        assert_eq!((agent.read("[type=password]").as_str(), site.hits("/hit")), ("", 0));
    }
}

#[test]
fn signing_up_is_a_write() {
    let site = site();
    for form in
        [LOGIN.replace("Log in", "Sign up"), LOGIN.replace("<button>", "<input type=password><button>")]
    {
        let agent = Agent::at(&site.page(form));
        let report =
            agent.batch([enter("Password", PASSWORD), step("click", json!({"target": {"role": "button"}}))]);
        assert_eq!(report["steps"][1]["effect"], "write");
    }
}

#[test]
fn the_host_can_look_secrets_up_and_refuse_literals_and_unbound_ones() {
    let site = site();
    let origin = site.origin();
    let agent = Agent::with(|config| {
        (config.policy.literal_passwords, config.policy.unbound_secrets) = (false, false);
        config.secret_source = Some(wellworn::SecretSource::new(move |name| match name {
            "bound" => Some(Secret::new(PASSWORD).for_origins([origin.clone()])),
            "unbound" => Some(Secret::new("another one")),
            _ => None,
        }));
    });
    agent.goto(&site.url("/login"));
    for (text, code) in [
        ("plain text", Code::NotAllowed),
        ("${SECRET:unbound}", Code::NotAllowed),
        ("${SECRET:none}", Code::BadInput),
    ] {
        agent.fails("type", enter("Password", text)["params"].take(), code);
        assert_eq!(agent.read("[type=password]"), "");
    }
    for key in ["x", "Shift+x", "Space", "ControlOrMeta+v", "Shift+Insert"] {
        agent.fails("press_key", json!({"key": key, "selector": "[type=password]"}), Code::NotAllowed);
        agent.fails("press_key", json!({"key": key}), Code::NotAllowed);
    }
    assert_eq!(agent.js("document.querySelector('[type=password]').value"), "");
    agent.ok("press_key", json!({"key": "Shift+Tab"}));
    agent.ok("press_key", json!({"key": "x"}));
    agent.batch([enter("Password", "${SECRET:bound}"), step("press_key", json!({"key": "Enter"}))]);
    assert_eq!(site.requests().iter().find_map(|request| request.param("pass")).unwrap(), PASSWORD);
}

#[test]
fn a_seed_gives_its_current_code() {
    // A period this long is still in its first step, whose code RFC 4226 lists.
    let seed = "otpauth://totp/desk?secret=GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ&period=99999999999";
    let site = Site::start();
    let agent = Agent::with(|config| _ = config.secrets.insert("code".to_owned(), Secret::totp(seed)));
    agent.goto(&site.page("<form action=/hit><label>Code <input name=code></label></form>"));
    let report = agent.batch([
        enter("Code", "${SECRET:code}"),
        step("scout", json!({})),
        step("press_key", json!({"key": "Enter"})),
    ]);
    assert_eq!(site.requests().iter().find_map(|request| request.param("code")).unwrap(), "755224");
    assert!(!report.to_string().contains("755224"), "{report}");
}

#[test]
fn login_needs_a_true_marker_and_never_tries_twice() {
    let site = Site::with(|request| match (request.method.as_str(), request.header("cookie")) {
        _ if request.path != "/login" => None,
        ("POST", _) if request.param("pass")? == PASSWORD => {
            Some(Response::redirect("/login").header("Set-Cookie", "in=1"))
        }
        (_, Some(_)) => Some(Response::html("<h1>Desk</h1><a href=/out>Sign out</a>")),
        _ => Some(Response::html(format!("<h1>Desk</h1>{LOGIN}"))),
    });
    let agent = Agent::with(|config| {
        config.secrets.extend(
            [("right", PASSWORD), ("wrong", "not this one")]
                .map(|(name, value)| (name.to_owned(), value.into())),
        )
    });
    let login = |password: Value, marker: &str| {
        let mut password = password;
        password["target"] = json!({"label": "Password"});
        let fields = json!([{"target": {"label": "User"}, "value": "ash"}, password]);
        json!({"url": site.url("/login"), "fields": fields, "submit": {"text": "Log in"}, "marker": {"text": marker}, "timeoutMs": 3000})
    };
    let tries = || site.requests().iter().filter(|request| request.method == "POST").count();
    agent.fails("login", login(json!({"secret": "right"}), "Desk"), Code::BadInput);
    agent.fails("login", login(json!({"value": "a literal"}), "Sign out"), Code::NotAllowed);
    assert_eq!(tries(), 0);
    agent.fails("login", login(json!({"secret": "wrong"}), "Sign out"), Code::LoginFailed);
    agent.fails("login", login(json!({"secret": "wrong"}), "Sign out"), Code::NotAllowed);
    assert_eq!(tries(), 1);

    let report = agent.batch([step("login", login(json!({"secret": "right"}), "Sign out"))]);
    assert_eq!(report["steps"][0]["effect"], "sign_in");
    assert!(
        agent.text("login", login(json!({"secret": "right"}), "Sign out")).starts_with("already signed in")
    );
    assert_eq!(tries(), 2);
}

#[test]
fn a_secret_that_its_field_reformats_or_splits_stays_hidden() {
    let site = Site::start();
    for (page, label, value) in [("masked-phone", "Phone", "4155550123"), ("otp-boxes", "Digit 1", "493817")]
    {
        let agent = Agent::with(|config| _ = config.secrets.insert("it".to_owned(), value.into()));
        agent.goto(&site.url(&format!("/hard/{page}.html")));
        let report = agent.batch([enter(label, "${SECRET:it}"), step("scout", json!({}))]);
        let fields = report["data"][0]["result"]["fields"].as_array().unwrap();
        assert!(
            fields.iter().all(|field| field["value"] == "•••") && !report.to_string().contains("555-"),
            "{report}"
        );
    }
}
