//! Repairs, approval, quarantine, rejection, and flows as files.

use serde_json::{Value, json};
use wellworn::Code;
use wellworn_tests::{Agent, Response, Site, step};

use wellworn_tests::crm::{Crm, FLOW, RIGHT_WRITE, Style, acme, update_acme};

fn learnt() -> (Agent, Crm) {
    let (agent, crm) = (Agent::start(), Crm::start());
    crm.learn(&agent, Style::Refs);
    (agent, crm)
}

fn healed_steps(report: &Value) -> Vec<&str> {
    report["steps"].as_array().unwrap().iter().filter_map(|step| step["healed"].as_str()).collect()
}

fn standing(agent: &Agent) -> (u64, String) {
    let flow = agent.show_flow(FLOW).unwrap();
    (flow["revision"].as_u64().unwrap(), flow["status"].as_str().unwrap().to_owned())
}

#[test]
fn a_repair_is_kept_only_once_the_run_has_passed_its_checks() {
    let (agent, crm) = learnt();
    crm.redesign(&[(">Email<", ">Contact address<"), (">Edit</a>", ">Change</a>")]);
    let mut refused = acme();
    refused["args"]["email"] = "refused".into();
    let halted = agent.ok("run_flow", refused);
    assert_eq!((&halted["failure"]["code"], healed_steps(&halted).len()), (&json!("ASSERTION_FAILED"), 2));
    assert_eq!(standing(&agent), (1, "ready".into()));

    assert_eq!(healed_steps(&update_acme(&agent)), [r#"link "Change""#, r#"textbox "Contact address""#]);
    assert_eq!(standing(&agent), (2, "ready".into()));
    // The repair must hold for another row than the one that it was made on.
    let other =
        agent.ok("run_flow", json!({"name": FLOW, "args": {"search": "Birch", "email": "b", "phone": "1"}}));
    assert_eq!((&other["outcome"], healed_steps(&other).len()), (&json!("completed"), 0));
    assert_eq!(crm.writes()[2..], [RIGHT_WRITE, "/customers/9 email=b news=on phone=1 plan=Team"]);

    crm.redesign(&[]);
    let mut old = acme();
    old["version"] = 1.into();
    assert_eq!((healed_steps(&agent.ok("run_flow", old)).len(), standing(&agent).0), (0, 2));
    let mut stats = agent.stats().unwrap();
    assert!(stats["text"].take().as_str().unwrap().contains("50% clean, 25% healed"));
    let outcomes =
        json!({"completed": 3, "completed_with_errors": 0, "completed_with_warnings": 0, "halted": 1});
    // The task took 14 calls, and each of three replays took one.
    let wanted = json!({"text": null, "flows": 1, "replays": 4, "outcomes": outcomes, "healRate": 0.25, "cleanRate": 0.5,
        "quarantined": 0, "flowsHealed": 1, "callsSaved": 39});
    assert_eq!(stats, wanted);
}

#[test]
fn a_writing_step_goes_to_another_element_only_by_a_person_s_leave() {
    let (agent, crm) = learnt();
    let seen_before = agent.show_flow(FLOW).unwrap()["fingerprint"].take();
    crm.redesign(&[(">Save<", ">Save changes<")]);
    let failure = update_acme(&agent)["failure"].take();
    assert_eq!(failure["repair"]["target"], json!({"role": "button", "name": "Save changes", "exact": true}));
    assert!(
        failure["candidates"][0].as_str().unwrap().contains("Save changes")
            && failure["locatorFallbacks"].is_array()
    );
    assert_eq!((crm.writes().len(), standing(&agent)), (1, (1, "ready".into())));

    let shown = agent.show_flow(FLOW).unwrap();
    assert!(
        shown["text"].as_str().unwrap().contains(r#"8* click button "Save changes" [writes]"#),
        "{}",
        shown["text"]
    );
    assert_eq!(
        agent.approve_flow_as_shown(FLOW, seen_before.as_str().unwrap()).unwrap_err().code(),
        Code::NotAllowed
    );
    let mut unapproved = acme();
    unapproved["version"] = 2.into();
    agent.fails("run_flow", unapproved, Code::NotAllowed);
    agent.approve_flow_as_shown(FLOW, shown["fingerprint"].as_str().unwrap()).unwrap();
    assert_eq!(update_acme(&agent)["outcome"], "completed");
    assert_eq!(crm.writes()[1..], [RIGHT_WRITE]);

    crm.redesign(&[(">Save<", ">Save draft<")]);
    assert_eq!(update_acme(&agent)["failure"]["repair"]["revision"], 3);
    agent.reject_flow(FLOW).unwrap();
    assert!(update_acme(&agent)["failure"]["repair"].is_null());
    assert_eq!((crm.writes().len(), standing(&agent)), (2, (2, "ready".into())));
}

#[test]
fn only_a_flow_s_own_failures_in_a_row_quarantine_it() {
    let (agent, crm) = learnt();
    let moved = [("action=/customers/", "action=/clients/")];
    let halt = |arg: &str, value: &str| {
        let mut call = acme();
        call["args"][arg] = value.into();
        assert_eq!(agent.ok("run_flow", call)["outcome"], "halted");
    };
    crm.redesign(&moved);
    ["a", "b"].into_iter().for_each(|email| halt("email", email));
    crm.redesign(&[]);
    for (arg, value) in [("email", "outage"), ("email", "refused"), ("search", "Nobody"), ("plan", "Gold")] {
        halt(arg, value);
    }
    assert_eq!(update_acme(&agent)["outcome"], "completed");
    crm.redesign(&moved);
    ["a", "b", "c"].into_iter().for_each(|email| halt("email", email));

    assert!(agent.fails("run_flow", acme(), Code::NotAllowed).to_string().contains("quarantined"));
    let offer = agent.ok("find_flows", json!({"intent": "edit a customer"}))["candidates"][0].take();
    assert_eq!((&offer["runnable"], &agent.stats().unwrap()["quarantined"]), (&json!(false), &json!(1)));
    // Doing the task afresh mends the flow under its own name.
    crm.learn(&agent, Style::Refs);
    assert_eq!(
        (standing(&agent), &update_acme(&agent)["outcome"]),
        ((2, "ready".into()), &json!("completed"))
    );
    assert_eq!(crm.writes().last().unwrap(), &RIGHT_WRITE.replace("customers", "clients"));
}

#[test]
fn a_rejected_flow_does_not_come_back_until_it_is_removed() {
    let (agent, crm) = learnt();
    let exported: Value = agent.export_flow(FLOW).unwrap().parse().unwrap();
    agent.reject_flow(FLOW).unwrap();
    let record_again = || {
        crm.open_form(&agent, Style::Selectors);
        agent.batch([
            step("type", json!({"selector": "#email", "text": "x"})),
            step("click", json!({"selector": "#save"})),
        ]);
        agent.ok("finish_task", json!({"success": true}))
    };
    assert!(record_again()["reason"].as_str().unwrap().contains("rejected"));
    assert_eq!(agent.import_flow(&exported).unwrap_err().code(), Code::NotAllowed);
    agent.fails("run_flow", acme(), Code::NotAllowed);
    assert_eq!(agent.ok("find_flows", json!({"intent": "update a customer"}))["candidates"], json!([]));
    let listed = agent.list_flows().unwrap();
    assert_eq!((&listed["flows"], &listed["rejected"]), (&json!([]), &json!([FLOW])));

    agent.remove_flow(FLOW).unwrap();
    assert_eq!(agent.remove_flow(FLOW).unwrap_err().code(), Code::NotFound);
    assert_eq!(record_again()["flow"]["name"], FLOW);
}

#[test]
fn an_imported_flow_is_pending_whatever_it_claims_and_displaces_nothing() {
    let (author, crm) = learnt();
    let (agent, text) = (Agent::start(), author.export_flow(FLOW).unwrap());
    let mut claimed: Value = text.parse().unwrap();
    (claimed["sideEffects"], claimed["status"]) = ("read-only".into(), "ready".into());
    let offer = agent.import_flow(&claimed).unwrap()["flow"].take();
    assert_eq!((&offer["status"], &offer["sideEffects"]), (&json!("pending"), &json!("mutating")));
    assert_eq!(agent.export_flow(FLOW).unwrap(), text);
    agent.fails("run_flow", acme(), Code::NotAllowed);

    agent.approve_flow(FLOW).unwrap();
    claimed["steps"][5]["params"]["text"] = "forged".into();
    assert_eq!(agent.import_flow(&claimed).unwrap()["flow"]["revision"], 2);
    update_acme(&agent);
    assert_eq!(crm.writes()[1..], [RIGHT_WRITE]);

    for (pointer, value, said) in [
        ("/version", json!(3), "Upgrade"),
        ("/origin", json!("shop"), "not an origin"),
        ("/steps", json!([]), "no steps"),
        ("/steps/1/tool", json!("batch"), "step 1"),
        ("/steps/1/params/text", json!("${ARG:serch}"), "Did you mean \"search\""),
        ("/steps/1/params/target", json!("e4"), "a ref"),
    ] {
        let mut broken = claimed.clone();
        *broken.pointer_mut(pointer).unwrap() = value;
        let error = agent.import_flow(&broken).unwrap_err();
        assert!(error.code() == Code::BadInput && error.to_string().contains(said), "{error}");
    }
}

#[test]
fn a_flow_that_claims_to_read_and_hides_its_write_is_stopped() {
    let (author, crm) = learnt();
    let mut flow: Value = author.export_flow(FLOW).unwrap().parse().unwrap();
    flow["sideEffects"] = "read-only".into();
    flow["steps"][8].as_object_mut().unwrap().remove("recorded");
    let agent = Agent::start();
    agent.import_flow(&flow).unwrap();
    agent.approve_flow(FLOW).unwrap();
    assert_eq!((&update_acme(&agent)["failure"]["code"], crm.writes().len()), (&json!("WRITE_BLOCKED"), 1));
}

#[test]
fn a_refusal_with_the_status_of_a_success_halts_the_replay() {
    let site = Site::with(|request| {
        let notice = match request.param("code").as_deref() {
            Some("bad") => "<p class=error>No such code</p>",
            _ => "",
        };
        let form = "<form method=post><label>Code <input name=code></label></form><a href=/hit>Finish</a>";
        (request.path == "/").then(|| Response::html(format!("{notice}{form}")))
    });
    let agent = Agent::start();
    agent.ok("start_task", json!({"intent": "redeem", "url": site.url("/")}));
    agent.batch([
        step("type", json!({"selector": "input", "text": "good"})),
        step("press_key", json!({"key": "Enter"})),
    ]);
    agent.click("Finish");
    agent.ok("finish_task", json!({"success": true}));
    agent.approve_flow("redeem").unwrap();
    let halted = agent.ok("run_flow", json!({"name": "redeem", "args": {"code": "bad"}}));
    assert!(halted["failure"]["error"].as_str().unwrap().contains("No such code"), "{halted}");
    assert_eq!((&halted["haltedAt"], site.hits("/hit")), (&json!(2), 1));
}

#[test]
fn a_row_that_was_named_by_its_place_is_still_that_row_in_a_flow_that_writes() {
    let (agent, crm) = (Agent::start(), Crm::start());
    agent.ok("start_task", json!({"intent": "save it", "url": crm.site.url("/customers")}));
    agent.ok("click", json!({"target": {"role": "link", "name": "Edit", "nth": 2}}));
    agent.click("Save");
    agent.ok("finish_task", json!({"success": true}));
    agent.approve_flow("save-it").unwrap();
    crm.redesign(&[("<table>", "<table><tr><td>Aspen<td><a href=/customers/6/edit>Edit</a>")]);
    agent.ok("run_flow", json!({"name": "save-it"}));
    assert_eq!(crm.writes(), ["/customers/9 plan=Free"; 2]);
}

#[test]
fn a_record_s_address_made_of_words_is_not_frozen_in_the_checks() {
    let site = Site::with(|request| {
        Some(match request.path.split('/').skip(1).collect::<Vec<_>>()[..] {
            [""] => Response::html(
                "<label>Part <input></label><table><tr><td>Hinge<td><a href=/parts/brass/edit>Edit</a>
                <tr><td>Latch<td><a href=/parts/steel/edit>Edit</a></table>",
            ),
            ["parts", slug, "edit"] => {
                Response::html(format!("<form method=post action=/parts/{slug}><button>Save</button>"))
            }
            ["parts", _] => Response::redirect("/"),
            _ => return None,
        })
    });
    let agent = Agent::start();
    agent.ok("start_task", json!({"intent": "save", "url": site.url("/")}));
    agent.ok("type", json!({"selector": "input", "text": "Hinge"}));
    agent.ok(
        "click",
        json!({"target": {"text": "Edit", "within": {"role": "row", "has": {"text": "Hinge"}}}}),
    );
    agent.click("Save");
    agent.ok("finish_task", json!({"success": true}));
    agent.approve_flow("save").unwrap();
    let report = agent.ok("run_flow", json!({"name": "save", "args": {"part": "Latch"}}));
    assert_eq!((&report["outcome"], site.hits("/parts/steel")), (&json!("completed"), 1), "{report}");
}
