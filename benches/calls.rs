//! What single calls cost, with a warm browser or with none.

use criterion::Criterion;
use serde_json::{Value, json};
use wellworn_tests::{Agent, Site, shop};

const VERBS: [&str; 10] =
    ["add", "delete", "change", "list", "export", "approve", "cancel", "assign", "archive", "refund"];
const KINDS: [&str; 10] =
    ["draft", "overdue", "pending", "foreign", "wholesale", "recurring", "gift", "bulk", "urgent", "sample"];
const NOUNS: [&str; 10] =
    ["order", "invoice", "user", "ticket", "parcel", "quote", "product", "review", "meeting", "customer"];

/// Each word is in a hundred flows, and every flow is a copy of one that was really recorded.
fn find_flows(criterion: &mut Criterion) {
    let (agent, site) = (Agent::start(), shop::open(|_| ()));
    shop::learn(&agent, &site);
    let recorded = agent.export_flow("order").expect("the flow that was just saved");
    agent.remove_flow("order").expect("the same flow");
    for (n, (verb, kind, noun)) in VERBS
        .iter()
        .flat_map(|verb| KINDS.map(|kind| NOUNS.map(|noun| (verb, kind, noun))))
        .flatten()
        .enumerate()
    {
        let moved = recorded.replace(&site.origin(), &format!("https://site{n}.test"));
        let mut flow: Value = moved.parse().expect("exported JSON");
        (flow["name"], flow["intent"]) =
            (format!("flow-{n}").into(), format!("{verb} the {kind} {noun}").into());
        agent.import_flow(&flow).expect("a valid flow");
    }
    let stored = agent.list_flows().expect("a readable store")["flows"].as_array().map_or(0, Vec::len);
    assert_eq!(stored, 1000);

    let find = || agent.ok("find_flows", json!({"intent": "please remove the late bill of this client"}));
    assert_eq!(find()["candidates"][0]["intent"], "delete the overdue invoice");
    criterion.bench_function("find_flows among 1,000", |bencher| bencher.iter(find));
}

fn look(criterion: &mut Criterion, site: &Site) {
    let row =
        |n| format!("<tr><td><input type=checkbox aria-label='Select {n}'><td><a href=#{n}>Part {n}</a>");
    let rows: String = (1..=100).map(row).collect();
    let agent = Agent::at(&site.page(format!("<h1>Parts</h1><table>{rows}</table>")));
    for (tool, params) in [
        ("scout", json!({})),
        ("find", json!({"text": "Part 77"})),
        ("extract", json!({"container": "tr", "fields": {"name": "a", "link": "a@href"}})),
    ] {
        criterion.bench_function(&format!("{tool} in 100 rows"), |bencher| {
            bencher.iter(|| agent.ok(tool, params.clone()));
        });
    }
}

fn act(criterion: &mut Criterion, site: &Site) {
    let page =
        "<label>Note <input></label> <button onclick='count.value++'>Add</button> <input id=count value=0>";
    let agent = Agent::at(&site.page(page));

    let mut clicks = 0;
    criterion.bench_function("click", |bencher| {
        bencher.iter(|| {
            clicks += 1;
            agent.ok("click", json!({"target": {"role": "button", "name": "Add"}}))
        });
    });
    assert_eq!(agent.read("#count"), clicks.to_string(), "each click lands once");

    // The text differs each time, so that no call finds its work done.
    let mut notes = 0;
    criterion.bench_function("type 20 characters", |bencher| {
        bencher.iter(|| {
            notes += 1;
            agent.ok("type", json!({"target": {"label": "Note"}, "text": format!("note {notes:015}")}))
        });
    });
}

fn main() {
    // `cargo test --all-targets` starts this too, but without the flag.
    if !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    let (mut criterion, site) = (Criterion::default().sample_size(30).configure_from_args(), Site::start());
    find_flows(&mut criterion);
    look(&mut criterion, &site);
    act(&mut criterion, &site);
    criterion.final_summary();
}
