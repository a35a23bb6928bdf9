//! `wellworn browse`.

use serde_json::{Value, json};
use wellworn_tests::model::{KEY, ModelServer, django_clerk};
use wellworn_tests::{Django, Response, Site, Tls, journey};

use crate::hosted::tunnel_to;
use crate::shell::{Ran, Shell, finish, without_proxies};

/// The test's own environment may name a real model, so only `variables` are passed on.
fn browse(shell: &Shell, variables: &[(&str, &str)], args: &[&str]) -> Ran {
    let mut command = shell.command(&[&["browse"], args].concat());
    for maker in ["ANTHROPIC", "OPENAI", "TYPESAFE"] {
        ["API_KEY", "BASE_URL", "MODEL"]
            .iter()
            .for_each(|name| _ = command.env_remove(format!("{maker}_{name}")));
    }
    finish(without_proxies(&mut command).envs(variables.iter().copied()))
}

#[test]
fn a_django_goal_is_learnt_with_settings_from_dotenv() {
    let (shell, django, model) = (Shell::new(), Django::start(), ModelServer::start(django_clerk));
    let settings = format!(
        "export OPENAI_API_KEY='{KEY}'\r\nOPENAI_BASE_URL={}/\r\nOPENAI_MODEL=filed",
        model.base_url()
    );
    shell.write(".env", format!("\u{feff}another program's line\r\n{settings}"));
    shell.write(
        "secrets.json",
        json!({"pass": Django::PASSWORD, "newPass": journey::NEW_PASSWORD}).to_string(),
    );
    let add = |name: &str, variables| {
        let (prompt, url) =
            (format!("Add the user {name} with the email {name}@example.test"), django.url("/admin/"));
        let ran = browse(
            &shell,
            variables,
            &["--prompt", &prompt, "--url", &url, "--secrets", "secrets.json", "--json"],
        );
        assert_eq!(ran.status, 0, "{ran:?}");
        assert_eq!(django.probe(name)["email"], format!("{name}@example.test"));
        serde_json::from_str::<Value>(&ran.out).unwrap()
    };
    let cold = add("zeta", &[]);
    assert_eq!(shell.answer(&["flows", "approve", cold["flow"]["name"].as_str().unwrap()], "y").status, 0);
    assert_eq!(add("yann", &[("OPENAI_MODEL", "exported")])["modelCalls"], 2);

    let names: Vec<Value> = model.prompts().iter().map(|prompt| prompt.body["model"].clone()).collect();
    assert_eq!(names[5..], ["filed", "exported", "exported"]);
    let stored = String::from_utf8_lossy(&shell.stored_bytes()).into_owned();
    assert!(!stored.contains(KEY) && !stored.contains(Django::PASSWORD));
}

#[test]
fn the_exit_status_says_whose_fault_it_was() {
    let model = ModelServer::raw(|prompt| match prompt.word_after("Goal: ") {
        "Count" => prompt.reply(&json!({"answer": 3, "ok": true})),
        "Fly" => prompt.reply(&json!({"answer": "I cannot.", "ok": false})),
        _ => Response::text("no").status(401),
    });
    let (shell, site, base_url) = (Shell::new(), Site::start(), model.base_url());
    let set = [("OPENAI_BASE_URL", base_url.as_str()), ("OPENAI_API_KEY", KEY), ("OPENAI_MODEL", "scripted")];
    shell.write("count.json", r#"{"type": "integer"}"#);
    for (variables, args, status, said) in [
        (&set[..], &["--prompt", "Count", "--schema", "count.json"][..], 0, "answer: 3\ndone"),
        (&set, &["--prompt", "Fly"], 1, "I cannot."),
        (&set, &["--prompt", "Count", "--max-tokens", "5"], 1, "cap on tokens"),
        (&set, &["--prompt", "Count", "--max-steps", "0"], 2, "above zero"),
        (&[("OPENAI_BASE_URL", "nowhere")], &["--prompt", "Count"], 2, "OPENAI_BASE_URL must be"),
        (&set, &["--prompt", "Pay"], 3, "Check OPENAI_API_KEY"),
        (&set[..2], &["--prompt", "Count"], 3, "Set OPENAI_MODEL"),
        (&[], &["--prompt", "Count"], 3, "no model is set"),
    ] {
        let ran = browse(&shell, variables, &[args, &["--url", &site.page("Hi")]].concat());
        assert!(
            ran.status == status && format!("{}{}", ran.out, ran.err).contains(said),
            "{args:?}: {ran:?}"
        );
    }
}

#[test]
fn a_model_is_reached_with_the_environments_certificates_and_the_proxy_for_its_scheme() {
    let (shell, site) = (Shell::new(), Site::start());
    let model = ModelServer::start(|_| json!({"answer": "Yes.", "ok": true}));
    let tls = Tls::before(model.site());
    let ((secure, secured), (plain, plained)) = (tunnel_to(tls.port), tunnel_to(model.site().port()));
    let (certificate, url) = (tls.certificate(), site.page("Hi"));
    let ask = |base_url: &str, file: &str| {
        let variables = [
            ("OPENAI_BASE_URL", &*format!("{base_url}/v1")),
            ("OPENAI_API_KEY", KEY),
            ("OPENAI_MODEL", "scripted"),
            ("HTTPS_PROXY", &secure),
            ("http_proxy", &plain),
            ("SSL_CERT_FILE", file),
        ];
        let flags = ["--prompt", "Look", "--url", &url, "--browser-flag=--no-proxy-server"];
        (browse(&shell, &variables, &flags).status, secured.try_iter().count(), plained.try_iter().count())
    };
    let trusted = certificate.to_str().unwrap();
    assert_eq!(ask(&format!("https://{}", Tls::NAME), trusted), (0, 1, 0));
    assert_eq!(ask(&format!("http://{}", Tls::NAME), trusted), (0, 0, 1));
    assert_eq!(ask(&tls.origin, trusted), (0, 0, 0));
    assert_eq!(ask(&tls.origin, "/dev/null"), (3, 0, 0));
}
