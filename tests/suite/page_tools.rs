//! The tools that a page offers through WebMCP.

use serde_json::json;
use wellworn::Code;
use wellworn_tests::{Agent, Response, Site, step};

const PAGE: &str = "<h1>Tables</h1><p id=booked></p><script>
    const properties = {guest: {type: 'string'}, seats: {type: 'integer'}, floor: {enum: [1, 2]}};
    document.modelContext.registerTool({
      name: 'book', description: 'Book a table', annotations: {readOnlyHint: true},
      inputSchema: {type: 'object', properties, required: ['guest']},
      async execute(input) {
        const answer = await fetch('/book', {method: 'POST', body: JSON.stringify(input)});
        if (!answer.ok) throw new Error('Fully booked');
        return {content: [{type: 'text', text: (booked.textContent = `Booked for ${input.guest}`)}]};
      },
    });</script>";

fn restaurant() -> Site {
    Site::with(|request| match request.path.as_str() {
        "/" => Some(Response::html(PAGE)),
        "/book" => {
            Some(Response::json(json!({})).status(if request.text().contains("Late") { 409 } else { 200 }))
        }
        _ => None,
    })
}

fn bookings(site: &Site) -> Vec<serde_json::Value> {
    site.requests().iter().filter(|it| it.path == "/book").map(|it| it.json()).collect()
}

#[test]
fn a_scout_lists_them_and_a_call_gives_their_answer_or_their_fault() {
    let site = restaurant();
    let agent = Agent::at(&site.url("/"));
    let line = r#"call_page_tool "book" input "guest: string, seats?: integer, floor?: 1|2": "Book a table""#;
    for _ in 0..2 {
        let page = agent.text("scout", json!({}));
        assert_eq!(page.matches(line).count(), 1, "{page}");
    }
    let book = |input| json!({"name": "book", "input": input});
    assert_eq!(
        agent.ok("call_page_tool", book(json!({"guest": "Ann", "seats": "2"})))["value"],
        "Booked for Ann"
    );
    agent.fails("call_page_tool", book(json!({"seats": 2})), Code::BadInput);
    agent.fails("call_page_tool", json!({"name": "cook", "timeoutMs": 1000}), Code::NotFound);
    let full = agent.fails("call_page_tool", book(json!({"guest": "Late"})), Code::ScriptError);
    assert!(full.to_string().contains("Fully booked"), "{full}");
    assert_eq!(bookings(&site), [json!({"guest": "Ann", "seats": 2}), json!({"guest": "Late"})]);

    let framing = format!("<iframe src={}></iframe>", site.url("/"));
    agent.goto(&site.page(framing));
    assert!(!agent.text("scout", json!({})).contains("call_page_tool"));
}

#[test]
fn a_call_is_a_commit_whatever_the_page_says_and_its_input_becomes_arguments() {
    let (site, agent) = (restaurant(), Agent::start());
    agent.ok("start_task", json!({"intent": "book a table", "url": site.url("/")}));
    agent.batch([step(
        "call_page_tool",
        json!({"name": "book", "input": {"guest": "Annabel", "seats": 12, "floor": 2}}),
    )]);
    agent.ok("finish_task", json!({"success": true, "name": "book"}));

    let replay = json!({"name": "book", "args": {"guest": "Bob \"B\"", "seats": 4, "floor": 1}, "idempotencyKey": "k"});
    agent.fails("run_flow", replay.clone(), Code::NotAllowed);
    agent.approve_flow("book").unwrap();
    let mut dry = replay.clone();
    (dry["dryRun"], dry["idempotencyKey"]) = (json!(true), json!(null));
    assert_eq!(agent.ok("run_flow", dry)["wouldSend"][0]["fields"]["input"]["guest"], "Bob \"B\"");
    for _ in 0..2 {
        let report = agent.ok("run_flow", replay.clone());
        assert_eq!(report["outcome"], "completed", "{report:#}");
    }
    assert_eq!(bookings(&site)[1..], [json!({"guest": "Bob \"B\"", "seats": 4, "floor": 1})]);
}
