//! The main job on the stock Django admin: done once cold, then replayed.

use serde_json::json;
use wellworn_tests::journey::{self, Transcript};
use wellworn_tests::{Agent, Django, tokens};

use crate::shell::Shell;

const NAMES: [&str; 20] = [
    "zoë", "josé+1", "müller", "a+b", "łukasz", "øre", "çağrı", "北京", "ann", "anna", "ann.b", "user",
    "Groups", "admin2", "auth", "251", "change", "x@y", "Save", "ñ-_-ñ",
];

#[test]
fn a_recorded_journey_replays_from_new_processes_with_other_values() {
    let django = Django::start();
    let agent = Agent::with(journey::grant_secrets);
    let (flow, recorded) = journey::record(&agent, &django);
    let before = django.users();
    assert_eq!(before.last().unwrap(), &("zeta.recorded".to_owned(), "zeta@example.test".to_owned()));

    let shell = Shell::at(agent.home());
    shell.write(
        "secrets.json",
        json!({"pass": Django::PASSWORD, "newPass": journey::NEW_PASSWORD}).to_string(),
    );
    let replay = |name: &str, email: &str| {
        let (name, email) = (format!("username2={name}"), format!("emailAddress={email}"));
        shell.run(&[
            "flows",
            "run",
            &flow,
            "--secrets",
            "secrets.json",
            "--arg",
            "username=admin",
            "--arg",
            &name,
            "--arg",
            &email,
        ])
    };
    let pending = replay("early", "early@example.test");
    assert!(
        pending.status == 1 && pending.err.contains(&format!("wellworn flows approve {flow}")),
        "{pending:?}"
    );
    assert_eq!(shell.answer(&["flows", "approve", &flow], "y").status, 0);

    let (mut expected, mut printed) = (before, String::new());
    for (n, name) in NAMES.into_iter().enumerate() {
        let email = format!("box{n}+tag@{}.test", if n % 2 == 0 { "example" } else { "bücher" });
        let ran = replay(name, &email);
        assert!(
            ran.status == 0 && ran.out.contains(&format!("The user “{name}” was changed successfully.")),
            "{ran:?}"
        );
        printed += &format!("{ran:?}");
        // Chrome submits a domain in its ASCII form.
        expected.push((name.to_owned(), email.replace("bücher", "xn--bcher-kva")));
    }
    assert_eq!(django.users(), expected);
    let stored = String::from_utf8_lossy(&shell.stored_bytes()).into_owned() + &printed + &recorded.log;
    // The start of each password, plain in any encoding, and in base64.
    for form in ["correct-horse", "Y29ycmVjdC1ob3JzZS05", "staple", "YmF0dOKCrHJ5"] {
        assert!(!stored.contains(form), "{form}");
    }

    // A name that is taken must stop the flow at the refusal, before it edits the user who has it.
    let taken = replay("ann", "thief@example.test");
    assert!(taken.status == 1 && taken.out.contains("already exists"), "{taken:?}");
    assert_eq!(django.users(), expected);
}

#[test]
fn the_journey_is_cheap_cold_and_far_cheaper_as_a_flow() {
    let django = Django::start();
    let agent = Agent::with(journey::grant_secrets);
    let (flow, cold) = journey::record(&agent, &django);
    println!("{}cold: {} calls, {} tokens", cold.log, cold.calls, cold.tokens);
    assert!(cold.calls <= 9 && cold.tokens <= 3800, "{} calls, {} tokens", cold.calls, cold.tokens);
    agent.approve_flow(&flow).unwrap();
    println!("{}", wellworn::model_text(&agent.show_flow(&flow).unwrap()));

    let later = Agent::with(|config| {
        journey::grant_secrets(config);
        config.home = Some(agent.home().to_owned());
    });
    let mut known = Transcript::new(&later);
    let found =
        known.call("find_flows", json!({"intent": "create a user with an email", "origin": django.origin()}));
    let mut invocation = found["candidates"][0]["invocation"]["params"].clone();
    invocation["args"] = journey::args("second", "second@example.test");
    known.call("run_flow", invocation);
    println!("{}known: {} calls, {} tokens", known.log, known.calls, known.tokens);
    assert!(known.calls == 2 && known.tokens <= 400, "{} tokens", known.tokens);
    assert_eq!(django.probe("second")["email"], "second@example.test");
}

#[test]
fn a_list_of_a_hundred_rows_is_scouted_within_the_budget() {
    let (django, agent) = (Django::start(), Agent::with(journey::grant_secrets));
    agent.goto(&django.url("/admin/auth/user/"));
    let fields = json!([{"target": {"label": "Username"}, "value": "admin"}, {"target": {"label": "Password"}, "value": "${SECRET:pass}"}]);
    agent.ok("fill_form", json!({"fields": fields}));
    agent.ok("press_key", json!({"key": "Enter"}));

    let digest = agent.ok("scout", json!({}));
    let text = digest["text"].as_str().unwrap();
    println!("user list: {} tokens", tokens(text));
    assert!(tokens(text) <= 800, "{text}");
    for wanted in [r#"textbox "Search""#, r#"link "Add user""#, r#"row 1 of 100 "admin | admin@example.test"#]
    {
        assert!(text.contains(wanted), "{wanted} is not in {text}");
    }
    assert_eq!(digest["skipped"]["rows"], 99);
    let found = agent.ok("find", json!({"text": "user097", "role": "link"}));
    agent.ok("click", json!({"target": found["matches"][0]["ref"]}));
    assert_eq!(agent.read("#id_username"), "user097");
}
