//! The main job, with shell commands alone.

use std::sync::Arc;

use parking_lot::Mutex;
use rustix::process::Signal;
use serde_json::json;
use wellworn_tests::journey::{INTENT, NEW_PASSWORD, args};
use wellworn_tests::{Agent, Django, Launcher, Process, shop};

use super::{Terminal, advice, sees};
use crate::shell::Shell;

#[test]
fn the_django_journey_is_recorded_and_replayed() {
    let (django, sh) = (Django::start(), Terminal::new());
    let secret = |value| json!({"value": value, "origins": [django.origin()]});
    let secrets = json!({"pass": secret(Django::PASSWORD), "newPass": secret(NEW_PASSWORD)});
    sh.write("secrets.json", secrets.to_string());
    let open = format!("wellworn open {} --intent '{INTENT}' --secrets secrets.json", django.url("/admin/"));

    let page = sh.ok(&open);
    let [name, password, log_in] =
        [r#"textbox "Username"#, r#"textbox "Password"#, r#"button "Log in""#].map(|line| sees(&page, line));
    sh.ok(&format!("wellworn type {name} admin"));
    sh.fails(&format!("wellworn type {password} guess"), "NOT_ALLOWED");
    sh.ok(&format!("wellworn type {password} '${{SECRET:pass}}' && wellworn click {log_in}"));
    sh.ok(&format!("wellworn click {}", sees(&sh.ok("wellworn scout"), r#"link "Users""#)));
    sh.ok(&format!("wellworn click {}", sees(&sh.ok("wellworn find 'Add user'"), r#"link "Add user""#)));
    let printed = sh.ok(
        r#"set -e
        wellworn type Username zeta.recorded
        wellworn type 'textbox "Password:"' '${SECRET:newPass}'
        wellworn type 'label=Password confirmation' '${SECRET:newPass}'
        wellworn click 'button "Save"'
        wellworn click '{"role": "link", "name": "Users", "within": {"role": "navigation", "name": "Breadcrumbs"}}'
        wellworn type Search zeta.recorded
        wellworn call press_key '{"key": "Enter"}'
        wellworn click 'link "zeta.recorded"'
        wellworn call batch - <<'END'
        {"steps": [
          {"tool": "type", "params": {"target": {"label": "Email address"}, "text": "zeta@example.test"}},
          {"tool": "click", "params": {"target": {"role": "button", "name": "Save"}}},
          {"tool": "get_text", "params": {"selector": ".messagelist"}}
        ]}
END
        wellworn call finish_task '{"success": true, "name": "add-user"}'
        wellworn close"#,
    );
    assert!(printed.contains("saved flow") && !printed.contains("staple"), "{printed}");
    assert_eq!(django.probe("zeta.recorded")["email"], "zeta@example.test");

    let replay = json!({"name": "add-user", "args": args("yara", "yara@example.test")});
    let replay = format!("wellworn call run_flow '{replay}'");
    assert!(sh.ok(&open).contains("add-user"));
    sh.fails(&replay, "NOT_ALLOWED");
    assert_eq!(django.probe("yara")["count"], 0);
    assert_eq!(sh.answer(&["flows", "approve", "add-user"], "y").status, 0);
    assert!(sh.ok(&replay).contains("was changed successfully"));
    let user = django.probe("yara");
    assert_eq!((&user["count"], &user["email"]), (&json!(1), &json!("yara@example.test")));
    sh.ok("wellworn close");
}

#[test]
fn a_kill_during_the_commit_is_told_and_never_leads_to_a_second_order() {
    let victim = Arc::new(Mutex::new(None::<Process>));
    let doomed = victim.clone();
    let site = shop::open(move |request| {
        doomed.lock().take_if(|_| request.path == "/order").inspect(|it| it.signal(Signal::KILL));
    });
    let (agent, browser) = (Agent::start(), Launcher::new(&[]));
    shop::learn(&agent, &site);
    let sh = Terminal(Shell::at(agent.home()));
    let executable = browser.executable().unwrap();
    let opened = sh.ok(&format!(
        "TMPDIR=\"$PWD\" WELLWORN_BROWSER={} wellworn open {} --json",
        executable.display(),
        site.url("/")
    ));
    let holder = serde_json::from_str::<serde_json::Value>(&opened).unwrap()["pid"].as_u64().unwrap();
    *victim.lock() = Some(Process(holder as u32));

    let order =
        r#"wellworn call run_flow '{"name": "order", "args": {"item": "kettle"}, "idempotencyKey": "k1"}'"#;
    let said = sh.fails(order, "ended during the call");
    assert!(said.contains("Something may have been written"), "{said}");
    let runs = sh.ok(advice(&said));
    assert!(runs.contains("halted, 3 of 5 steps"), "{runs}");
    browser.await_exit();

    sh.fails("wellworn click Order", "there is no session default");
    sh.fails(order, "may have");
    sh.ok("wellworn close");
    assert_eq!(shop::orders(&site, "kettle"), 1);
}
