//! What single calls cost, with a warm browser.

use criterion::Criterion;
use serde_json::json;
use wellworn_tests::{Agent, Site};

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
    look(&mut criterion, &site);
    act(&mut criterion, &site);
    criterion.final_summary();
}
