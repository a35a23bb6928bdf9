//! What the server refuses until a flag grants it.

use serde_json::{Value, json};
use wellworn_tests::model::{KEY, ModelServer};
use wellworn_tests::{Response, Site, step};

use super::client::{Client, Era, Sdk};
use crate::shell::Shell;

const PAGE: &str = "<label>Password <input type=password></label><label>File <input type=file></label>";

fn start(shell: &Shell, flags: &[&str]) -> Client {
    let server = shell.command(&[&["mcp", "--secrets", "secrets.env"], flags].concat());
    Client::start(Sdk::TypeScript, Era::Handshake, false, &server)
}

/// Each step that needs a grant, with the words that refuse it.
fn guarded(folder: &str) -> Vec<(Value, &'static str)> {
    let typed = |text| step("type", json!({"target": {"label": "Password"}, "text": text}));
    let evaluate = "async (page) => page.evaluate(() => localStorage.length)";
    let file = format!("{folder}/note.txt");
    vec![
        (typed("swordfish"), "a password must be given as"),
        (typed("${SECRET:pass}"), "has no origins"),
        (step("get_cookies", json!({"confirm": true})), "does not allow access to cookies"),
        (step("save_state", json!({"confirm": true})), "does not allow access to cookies"),
        (step("set_storage", json!({"key": "k", "value": "v"})), "does not allow access to storage"),
        (step("get_storage", json!({})), "does not allow access to storage"),
        (step("delete_storage", json!({"key": "k"})), "does not allow access to storage"),
        (step("clear_storage", json!({})), "does not allow access to storage"),
        (step("run_js", json!({"code": "1"})), "does not allow JavaScript"),
        (step("wait_for_function", json!({"code": "1"})), "does not allow JavaScript"),
        (step("run_code", json!({"code": evaluate})), "does not allow JavaScript"),
        (step("upload", json!({"target": {"label": "File"}, "paths": [file]})), "NOT_ALLOWED"),
        (step("navigate", json!({"url": format!("file://{file}")})), "which is blocked"),
    ]
}

#[test]
fn each_grant_takes_a_flag() {
    let (site, shell) = (Site::with(|_| Some(Response::html(PAGE))), Shell::new());
    shell.write("secrets.env", "pass=hunter2-hunter2");
    shell.write("note.txt", "a note");
    let folder = shell.home.parent().unwrap().to_str().unwrap();
    let open = json!({"steps": [step("navigate", json!({"url": site.url("/")}))]});

    let mut strict = start(&shell, &[]);
    strict.ok("batch", open.clone());
    for (step, refusal) in guarded(folder) {
        strict.fails("batch", json!({"steps": [step]}), refusal);
    }

    let flags = "--allow-js --allow-cookies --allow-storage --allow-literal-passwords --allow-unbound-secrets \
        --allow-local-urls --upload-dir .";
    let mut granted = start(&shell, &Vec::from_iter(flags.split_whitespace()));
    granted.ok("batch", open);
    for (step, _) in guarded(folder) {
        granted.ok("batch", json!({"steps": [step]}));
    }
}

#[test]
fn cookies_alone_do_not_open_storage_through_a_state_file() {
    let shell = Shell::new();
    shell.write("secrets.env", "");
    let mut client = start(&shell, &["--allow-cookies", "--tools", "full"]);
    assert!(client.met["tools"].as_array().unwrap().iter().any(|tool| tool["name"] == "save_state"));
    for tool in ["save_state", "load_state"] {
        client.fails(tool, json!({"confirm": true}), "does not allow access to storage");
    }
}

#[test]
fn the_live_view_takes_a_flag() {
    let shell = Shell::new();
    shell.write("secrets.env", "");
    let open = json!({"action": "open", "url": "about:blank", "mode": "panel"});
    start(&shell, &["--tools", "browser"]).fails("browser", open.clone(), "does not allow a live view");
    let told = start(&shell, &["--tools", "browser", "--allow-live-view"]).ok("browser", open);
    assert!(told.text.contains("live view, for a person to open: http://"), "{told:?}");
}

#[test]
fn a_flag_keeps_the_client_from_spending_the_hosts_model_key() {
    let (shell, model) = (Shell::new(), ModelServer::start(|_| json!({})));
    let mut server = shell.command(&["mcp", "--tools", "full", "--no-model"]);
    server.envs([("OPENAI_API_KEY", KEY), ("OPENAI_BASE_URL", &model.base_url()), ("OPENAI_MODEL", "any")]);
    let mut client = Client::start(Sdk::TypeScript, Era::Handshake, false, &server);
    client.fails("browse", json!({"prompt": "Look around", "url": "about:blank"}), "NO_MODEL");
    assert!(model.prompts().is_empty());
}

#[test]
fn flags_that_make_no_sense_are_refused() {
    let shell = Shell::new();
    let ran = shell.run(&["mcp", "--tools", "ful"]);
    assert!(ran.status == 2 && ran.err.contains(r#"Did you mean "full"?"#), "{ran:?}");
    assert_eq!(shell.run(&["mcp", "--allow-js", "--no-js"]).status, 2);
}
