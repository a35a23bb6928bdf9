//! A macro is no way round secrets, policy, or the rule that nothing is sent twice.

use serde_json::json;
use wellworn::Code;
use wellworn_tests::{Agent, step};

use super::{CLOSE_OLD, desk, failure, posted, value};

const PASSWORD: &str = "correct-horse-9";

fn agent_with_secret() -> Agent {
    Agent::with(|config| _ = config.secrets.insert("pass".to_owned(), PASSWORD.into()))
}

#[test]
fn only_the_code_can_name_a_secret_and_it_never_sees_one() {
    let (site, agent) = (desk(), agent_with_secret());
    let code = "async (page, args) => {
        await page.goto(args.url);
        await page.getByLabel('Note').fill(args.note + await page.innerText('#trap') + '${ARG:x}$');
        await page.getByLabel('Password').fill(secret('pass'));
        const seen = [await page.inputValue('[name=pass]'), await page.evaluate(() => document.forms[0].pass.value)];
        await page.click('text=Save');
        return [...seen, args.note].map(text => [...text].join(' '));
    }";
    let params = json!({"code": code, "args": {"url": site.url("/"), "note": "${SECRET:pass}"}});
    let direct = agent.ok("run_code", params.clone());
    let as_step = json!({"code": code.replace("${ARG", "$${ARG"), "args": params["args"]});
    let batched = agent.batch([step("run_code", as_step)]);
    assert_eq!(posted(&site, "/save", "note"), ["${SECRET:pass}${SECRET:pass}${ARG:x}$"; 2], "{direct}");
    assert_eq!(posted(&site, "/save", "pass"), [PASSWORD; 2]);
    assert!(!format!("{direct}{batched}").replace(' ', "").contains("horse"));

    agent.goto(&site.other_url("/"));
    failure(
        &agent,
        "await page.fill('[name=pass]', '${SECRET:pass}').catch(() => {})",
        "NOT_ALLOWED",
        "may not go to",
    );
    failure(&agent, "`a${secret('pass')}`", "BAD_INPUT", "cannot be read");
    agent.fails("run_code", json!({"code": "'a ${SECRET:pass}'"}), Code::BadInput);
}

#[test]
fn the_hosts_policy_holds() {
    let site = desk();
    let agent = Agent::with(|config| {
        config.policy.run_js = false;
        config.policy.allowed_origins = Some(vec![site.origin()]);
    });
    agent.goto(&site.url("/"));
    assert_eq!(value(&agent, "page.getByRole('row').count()"), 3);
    failure(&agent, "page.$eval('form', form => form.submit())", "NOT_ALLOWED", "run_js");
    failure(
        &agent,
        &format!("page.goto('{}')", site.other_url("/hit")),
        "NOT_ALLOWED",
        "outside the origins",
    );
    assert_eq!((site.hits("/save"), site.hits("/hit")), (0, 0));
}

#[test]
fn a_catch_cannot_repeat_a_call_that_may_have_written() {
    let site = desk();
    let agent = Agent::at(&site.url("/"));
    let code = "for (let i = 0; i < 3; i++) try {
        await page.evaluate(async () => { await fetch('/close?id=1', {method: 'POST'}); throw new Error('late') });
    } catch {}";
    assert_eq!(failure(&agent, code, "SCRIPT_ERROR", "late")["recovery"], "verify_first");
    assert_eq!(posted(&site, "/close", "id"), ["1"]);
}

#[test]
fn a_task_records_the_call_and_not_its_steps() {
    let (site, agent) = (desk(), agent_with_secret());
    agent.ok("start_task", json!({"intent": "close old tickets", "url": site.url("/")}));
    failure(&agent, "await page.title(); throw new Error('a first try')", "SCRIPT_ERROR", "first try");
    agent.ok("run_code", json!({"code": CLOSE_OLD, "args": {"days": 50}}));
    let offer = agent.ok("finish_task", json!({"success": true}))["flow"].take();
    assert_eq!(offer["sideEffects"], "mutating", "{offer}");
    let run = json!({"name": offer["name"]});
    agent.fails("run_flow", run.clone(), Code::NotAllowed);
    agent.approve_flow("close-old-tickets").unwrap();
    let report = agent.ok("run_flow", run);
    let tools = report["steps"].as_array().unwrap().iter().map(|step| &step["tool"]);
    assert_eq!(Vec::from_iter(tools), ["navigate", "run_code"], "{report}");
    assert_eq!(posted(&site, "/close", "id"), ["3", "3"]);
}

#[test]
fn a_flow_knows_the_secrets_that_its_code_used_and_sends_them_nowhere_else() {
    let (site, author) = (desk(), agent_with_secret());
    author.ok("start_task", json!({"intent": "save", "url": site.url("/")}));
    value(&author, "await page.getByLabel('Password').fill(secret('pass')); await page.click('text=Save')");
    author.ok("finish_task", json!({"success": true}));
    let mut flow: serde_json::Value = serde_json::from_str(&author.export_flow("save").unwrap()).unwrap();
    assert_eq!(flow["secrets"], json!({"pass": [site.origin()]}));
    let reasons = Agent::start().import_flow(&flow).unwrap()["flow"]["reasons"].to_string();
    assert!(reasons.contains("it needs the secret"), "{reasons}");

    for (url, code) in [(site.url("/"), None), (site.other_url("/"), Some("NOT_ALLOWED"))] {
        flow["steps"][0]["params"]["url"] = url.into();
        let agent = agent_with_secret();
        agent.import_flow(&flow).and_then(|_| agent.approve_flow("save")).unwrap();
        assert_eq!(agent.ok("run_flow", json!({"name": "save"}))["failure"]["code"].as_str(), code);
    }
    assert_eq!(posted(&site, "/save", "pass"), [PASSWORD; 2]);
}

#[test]
fn as_a_step_it_takes_and_gives_values_and_its_halt_stops_the_batch() {
    let site = desk();
    let agent = Agent::at(&site.url("/"));
    let steps = json!([
        {"tool": "get_text", "params": {"selector": "h1"}, "as": "title"},
        {"tool": "run_code", "params": {"code": "args.code + '!'", "args": {"code": "${OUT:title}"}}, "as": "loud"},
        {"tool": "run_code", "params": {"code": "throw new Error(args.why)", "args": {"why": "${OUT:loud}"}}},
        {"tool": "click", "params": {"target": {"text": "Save"}}},
    ]);
    let failed = super::halted(agent.ok("batch", json!({"steps": steps})), "SCRIPT_ERROR", "Tickets!");
    assert_eq!((&failed["failedStep"], site.hits("/save")), (&json!(2), 0));
}
