//! `record_start` and `record_stop`, and recipes.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};
use wellworn::{Code, Session};
use wellworn_tests::{Agent, Response, Site, step};

/// Old results stay on show through the debounce and the request. Each answer bears its own number.
fn search_page(debounce: u32) -> String {
    format!(
        "<label>Search <input id=query></label><ul id=hits><li>Popular</ul><script>let timer;
        query.oninput = () => {{ clearTimeout(timer); timer = setTimeout(async () => {{
            const {{delay, number}} = await (await fetch('/search?q=' + query.value)).json();
            await fetch('/slow?ms=' + delay);
            hits.innerHTML = `<li>${{query.value}} ${{number}}`;
            new Image().src = '/shown';
        }}, {debounce}); }};</script>"
    )
}

/// Records a search as a caller would who pauses until the results show, and replays it.
fn replays_fresh(debounce: u32, replays: u64) {
    let (shown, pause) = mpsc::channel();
    let searches = AtomicU64::new(0);
    let site = Site::with(move |request| match request.path.as_str() {
        "/search" => {
            let number = searches.fetch_add(1, Ordering::SeqCst);
            // Steps through 0 to 800 ms in an order that jumps about.
            Some(Response::json(json!({"number": number, "delay": number * 397 % 801})))
        }
        "/shown" => shown.send(()).ok().map(|()| Response::text("")),
        _ => None,
    });
    let agent = Agent::at(&site.page(search_page(debounce)));
    agent.ok("record_start", json!({"name": "search"}));
    let field = agent.ok("scout", json!({}))["fields"][0]["ref"].take();
    agent.ok("type", json!({"target": field, "text": "kettle"}));
    pause.recv_timeout(Duration::from_secs(60)).unwrap();
    agent.ok("extract", json!({"container": "li"}));
    let script = agent.ok("record_stop", json!({}))["script"].take();
    for number in 1..=replays {
        let report = agent.ok("run_script", json!({"script": script}));
        assert_eq!(
            report["outputs"]["rows"]["rows"],
            json!([{"text": format!("kettle {number}")}]),
            "{}\n{script}",
            report["text"]
        );
    }
}

#[test]
fn a_debounced_search_replays_fifty_times_with_fresh_results() {
    replays_fresh(250, 50);
}

#[test]
fn a_debounce_too_long_for_a_step_to_wait_out_becomes_a_check() {
    replays_fresh(1500, 3);
}

#[test]
fn a_draft_has_durable_targets_secrets_and_candidate_checks() {
    let site = Site::with(|request| match request.path.as_str() {
        "/session" => Some(Response::redirect("/inbox")),
        "/inbox" => Some(Response::html("<p class=mail>One<p class=mail>Two")),
        _ => None,
    });
    let url = site.page("<form method=post action=/session><label>User <input></label><label>Password <input type=password name=p></label><button>Sign `in`</button></form>");
    let agent = Agent::at(&url);
    agent.fails("record_stop", json!({}), Code::BadInput);
    agent.ok("record_start", json!({}));
    agent.ok("scout", json!({}));
    let fields = json!([{"target": "e1", "value": "ash"}, {"target": "e2", "value": "open sesame"}]);
    agent.batch([
        step("fill_form", json!({"fields": fields})),
        step("click", json!({"target": "e3"})),
        step("extract", json!({"container": ".mail"})),
    ]);
    let draft = agent.ok("record_stop", json!({}));

    let steps = draft["script"]["steps"].as_array().unwrap();
    let params: Vec<&Value> = steps.iter().map(|step| &step["params"]).collect();
    assert_eq!(*params[0], json!({"url": url}));
    assert_eq!(
        *params[1],
        json!({"target": {"role": "textbox", "name": "User", "exact": true}, "text": "ash"})
    );
    assert_eq!(params[2]["text"], "${SECRET:password}");
    let expected = json!([
        {"assert": "network", "method": "POST", "url": "/session", "status": 302, "candidate": true},
        {"assert": "url", "pathEquals": "/inbox", "candidate": true},
    ]);
    assert_eq!(steps[3]["expect"], expected);
    assert_eq!(
        steps[4]["pre"],
        json!([{"assert": "count", "target": {"css": ".mail"}, "min": 1, "candidate": true}])
    );
    assert_eq!(agent.ok("run_script", json!({"script": draft["script"]}))["outcome"], "completed");
    assert_eq!(site.requests().iter().filter(|request| request.text() == "p=open+sesame").count(), 2);

    let recipe = Session::recipe(&draft["script"]).unwrap();
    let click = r#"## Step 3

- **Action:** `` click button "Sign `in`" ``
- **Verify:** after, `network method "POST" url "/session" status 302` (candidate); after, `url pathEquals "/inbox"` (candidate)
- **On Failure:** stop; if the action was sent, look before repeating it
- **Extract:** nothing
"#;
    assert!(
        recipe == draft["recipe"] && recipe.contains(click) && recipe.ends_with("its result, as `rows`\n"),
        "{recipe}"
    );
}
