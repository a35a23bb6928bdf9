//! Saved macros: their parameters, their origin, and approval.

use serde_json::{Value, json};
use wellworn::Code;
use wellworn_tests::{Agent, Site};

use super::{CLOSE_OLD, desk, halted, posted};

fn definition(site: &Site, side_effects: &str, code: &str) -> Value {
    json!({
        "name": "close-old", "description": "Close *old* tickets", "origin": site.url("/any/path"),
        "params": {"days": {"type": "integer", "default": 30}}, "sideEffects": side_effects, "code": code,
    })
}

fn run(agent: &Agent, args: Value) -> Value {
    agent.ok("run_macro", json!({"name": "close-old", "args": args}))
}

#[test]
fn one_that_writes_runs_only_as_a_person_approved_it() {
    let (site, agent) = (desk(), Agent::start());
    let saved = agent.ok("save_macro", definition(&site, "mutating", CLOSE_OLD));
    assert!(saved["reasons"][0].as_str().unwrap().ends_with("wellworn macros approve close-old"));
    agent.fails("run_macro", json!({"name": "close-old"}), Code::NotAllowed);
    let shown = agent.ok("show_macro", json!({"name": "close-old"}));
    let fingerprint = shown["fingerprint"].as_str().unwrap();
    agent.approve_macro("close-old", fingerprint).unwrap();
    assert_eq!(run(&agent, json!({"days": "50"}))["value"], json!(["3"]));

    let mut changed = definition(&site, "mutating", &CLOSE_OLD.replace("<=", ">"));
    agent.add_macro(&changed, false).unwrap_err();
    changed["replace"] = true.into();
    agent.fails("save_macro", changed.clone(), Code::NotAllowed);
    changed.as_object_mut().unwrap().remove("replace");
    agent.add_macro(&changed, true).unwrap();
    assert_eq!(agent.approve_macro("close-old", fingerprint).unwrap_err().code(), Code::NotAllowed);
    agent.fails("run_macro", json!({"name": "close-old"}), Code::NotAllowed);
    assert_eq!(posted(&site, "/close", "id"), ["3"]);
}

#[test]
fn one_that_claims_to_be_read_only_cannot_write() {
    let (site, agent) = (desk(), Agent::start());
    agent.ok("save_macro", definition(&site, "read-only", CLOSE_OLD));
    assert_eq!(run(&agent, json!({"days": 100}))["outcome"], "completed");
    halted(run(&agent, json!({})), "WRITE_BLOCKED", "/close");
    agent
        .add_macro(&definition(&site, "read-only", "page.$eval('form', form => form.submit())"), true)
        .unwrap();
    halted(run(&agent, json!({})), "NOT_ALLOWED", "read-only");
    let follows =
        format!("await page.goto('{}'); await page.click('a')", site.page("<a href=/delete?id=1>Delete</a>"));
    agent.add_macro(&definition(&site, "read-only", &follows), true).unwrap();
    halted(run(&agent, json!({})), "WRITE_BLOCKED", "/delete");
    assert!(site.requests().iter().all(|request| request.method == "GET" && request.path != "/delete"));
    agent.goto(&site.url("/"));
    // The block ends with the macro.
    agent.click("Save");
    assert_eq!(site.hits("/save"), 1);
}

#[test]
fn it_works_only_on_its_origin() {
    let site = desk();
    let agent = Agent::at(&site.other_url("/"));
    agent.ok("save_macro", definition(&site, "read-only", "page.innerText('h1')"));
    halted(run(&agent, json!({})), "NOT_ALLOWED", "works only on");
    let leaves = format!("await page.goto('/'); await page.goto('{}')", site.other_url("/hit"));
    agent.add_macro(&definition(&site, "read-only", &leaves), true).unwrap();
    assert_eq!(halted(run(&agent, json!({})), "NOT_ALLOWED", "works only on")["url"], site.url("/"));
    assert_eq!(site.hits("/hit"), 0);

    let listed = |origin: String| agent.text("list_macros", json!({"origin": origin})).contains("close-old(");
    assert!(listed(site.origin()) && !listed(site.other_url("")));
}

#[test]
fn a_secret_parameter_takes_a_name_and_the_secret_stays_on_the_macros_origin() {
    let site = desk();
    let agent = Agent::with(|config| _ = config.secrets.insert("pass".to_owned(), "correct-horse-9".into()));
    let code = "await page.goto('/'); await page.fill('[name=pass]', args.password);
                await page.fill('[name=note]', 'correct-horse-9'); await page.click('text=Save')";
    let mut saving = definition(&site, "mutating", code);
    saving["params"] = json!({"password": {"type": "secret"}});
    agent.ok("save_macro", saving);
    let shown = agent.ok("show_macro", json!({"name": "close-old"}));
    assert!(!shown.to_string().contains("horse"));
    agent.approve_macro("close-old", shown["fingerprint"].as_str().unwrap()).unwrap();
    agent.fails("run_macro", shown["invocation"]["params"].clone(), Code::BadInput);
    run(&agent, json!({"password": "pass"}));
    assert_eq!([posted(&site, "/save", "pass"), posted(&site, "/save", "note")], [["correct-horse-9"]; 2]);
}

#[test]
fn bad_definitions_and_arguments_are_refused() {
    let (site, agent) = (desk(), Agent::start());
    for (key, bad, words) in [
        ("name", json!("../x"), "cannot be a name"),
        ("name", json!("paginated-extract"), "built in"),
        ("origin", json!("*"), "not an origin"),
        ("description", json!(" "), "say what it does"),
        ("code", json!("async (page) => {"), "SyntaxError"),
        ("params", json!({"n": {"type": "integer", "default": 1.5}}), "not of type integer"),
        ("approved", json!(true), "unknown parameter"),
    ] {
        let mut given = definition(&site, "read-only", "1");
        given[key] = bad;
        let error = agent.fails("save_macro", given, Code::BadInput);
        assert!(error.to_string().contains(words), "{error}");
    }
    agent.ok("save_macro", definition(&site, "read-only", "args"));
    assert_eq!(run(&agent, json!({}))["value"], json!({"days": 30}));
    for args in [json!({"days": "soon"}), json!({"dayz": 1}), json!({"days": 9007199254740993_u64})] {
        agent.fails("run_macro", json!({"name": "close-old", "args": args}), Code::BadInput);
    }
    assert!(
        agent
            .fails("run_macro", json!({"name": "close-odl"}), Code::NotFound)
            .to_string()
            .contains("close-old")
    );
}
