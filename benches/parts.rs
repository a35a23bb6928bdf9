//! What the parts that need no browser cost: compiling, finding, rendering a digest and decoding.

use criterion::{BatchSize, Criterion};
use serde_json::{Value, json};
use wellworn::internals;
use wellworn_tests::{Agent, Site, shop, step};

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
        agent.host().import_flow(flow.clone()).expect("a valid flow");
    }
    let stored = agent.host().list_flows().expect("a readable store").flows.len();
    assert_eq!(stored, 1000);

    let find = || agent.ok("find_flows", json!({"intent": "please remove the late bill of this client"}));
    assert_eq!(find()["candidates"][0]["intent"], "delete the overdue invoice");
    criterion.bench_function("find_flows among 1,000", |bencher| bencher.iter(find));
}

fn compile(criterion: &mut Criterion) {
    let (agent, site) = (Agent::start(), Site::start());
    let fields: String = (0..28).map(|n| format!("<p><label>Field {n} <input name=f{n}></label>")).collect();
    let url = site.page(format!("<form method=post>{fields}<button>Send</button></form>"));
    let fill =
        |n| step("type", json!({"target": {"label": format!("Field {n}")}, "text": format!("value{n}")}));
    let steps: Vec<Value> = std::iter::once(step("navigate", json!({"url": url})))
        .chain((0..28).map(fill))
        .chain([step("click", json!({"target": {"role": "button", "name": "Send"}}))])
        .collect();
    agent.record_script("fill in the form", json!({"script": {"steps": steps}})).expect("a valid script");

    let compile = internals::compiler(agent.home()).expect("the recording that was just made");
    assert_eq!(compile(), Some(30));
    criterion.bench_function("compile 30 steps", |bencher| bencher.iter(&compile));
}

/// As many lines as the page script describes for the default budget.
fn survey() -> Value {
    let link = |n| {
        let name = format!("Spare part number {n}");
        json!({"kind": "links", "rank": n * 37 % 133, "node": n, "role": "link", "name": name,
            "target": {"role": "link", "name": name, "exact": true}})
    };
    let section = json!({"zone": "main", "items": (0..133).map(link).collect::<Vec<_>>()});
    json!({"title": "Parts", "sections": [section], "skipped": {"links": 900}, "notices": [], "suspects": false})
}

fn render(criterion: &mut Criterion) {
    let survey = survey().to_string();
    let render = || internals::digest(&survey, 800);
    assert!(render().is_some_and(|text| text.contains("e0 link \"Spare part number 0\"")));
    criterion.bench_function("render a digest from 133 lines", |bencher| bencher.iter(render));
}

fn decode(criterion: &mut Criterion) {
    let headers: Value = (0..12).map(|n| (format!("x-header-{n}"), "a value of a usual length")).collect();
    let response = json!({"url": "https://shop.test/site.css", "status": 200, "headers": headers});
    let event =
        json!({"method": "Network.responseReceived", "sessionId": "S", "params": {"response": response}});
    let reply =
        json!({"id": 7, "sessionId": "S", "result": {"result": {"type": "object", "value": survey()}}});
    for (name, message) in [("decode a network event", event), ("decode a survey's reply", reply)] {
        let bytes = message.to_string().into_bytes();
        assert!(internals::decode(bytes.clone()).is_some_and(|length| length > bytes.len() / 2));
        criterion.bench_function(name, |bencher| {
            bencher.iter_batched(|| bytes.clone(), internals::decode, BatchSize::SmallInput);
        });
    }
}

fn main() {
    // `cargo test --all-targets` starts this too, but without the flag.
    if !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    let mut criterion = Criterion::default().sample_size(30).configure_from_args();
    compile(&mut criterion);
    find_flows(&mut criterion);
    render(&mut criterion);
    decode(&mut criterion);
    criterion.final_summary();
}
