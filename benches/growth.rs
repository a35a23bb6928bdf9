//! What `scout`, `find`, `extract` and `batch` cost at a usual size, and at ten times that.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use wellworn_tests::{Agent, Site, step};

const ROUNDS: usize = 7;

/// A kind of page, made of like items. Each shows "Part N", and has a control that counts its clicks.
struct Shape {
    name: &'static str,
    usual: usize,
    page: fn(usize) -> String,
    /// The parameters of an `extract` that gives a row for each item.
    extract: fn() -> Value,
    /// The control of one item.
    control: fn(usize) -> Value,
}

fn items(count: usize, item: impl Fn(usize) -> String) -> String {
    (1..=count).map(item).collect()
}

fn edit_in(holder: &str, n: usize) -> Value {
    json!({"role": "button", "name": "Edit", "within": {"css": holder, "has": {"text": format!("Part {n}")}}})
}

const SHAPES: [Shape; 5] = [
    Shape {
        name: "table rows",
        usual: 200,
        page: |count| {
            let row = |n| format!("<tr><td><a href=#{n}>Part {n}</a><td>{n}.50<td><button>Edit</button>");
            format!("<table><thead><tr><th>Name<th>Price<th>Action<tbody>{}</table>", items(count, row))
        },
        extract: || json!({"container": "table"}),
        control: |n| edit_in("tr", n),
    },
    Shape {
        name: "labelled fields",
        usual: 100,
        page: |count| {
            let field = |n| format!("<p><label for=f{n}>Part {n}</label> <input id=f{n} value={n}>");
            format!("<form>{}</form>", items(count, field))
        },
        extract: || json!({"container": "p", "fields": {"label": "label", "value": "input@value"}}),
        control: |n| json!({"label": format!("Part {n}")}),
    },
    Shape {
        name: "levels of nesting",
        // HTML's parser nests no deeper than 512.
        usual: 50,
        page: |count| items(count, |n| format!("<div><p><span>Part {n}</span> <button>Edit</button></p>")),
        extract: || json!({"container": "p", "fields": {"name": "span"}}),
        control: |n| edit_in("p", n),
    },
    Shape {
        name: "buttons of one name",
        usual: 200,
        page: |count| {
            items(count, |n| format!("<div class=card><h3>Part {n}</h3><button>Edit</button></div>"))
        },
        extract: || json!({"container": {"css": ".card", "has": {"text": "Edit"}}, "fields": {"name": "h3"}}),
        control: |n| json!({"role": "button", "name": "Edit", "nth": n - 1}),
    },
    Shape {
        name: "web components",
        usual: 200,
        page: |count| {
            let root = |inside| format!("<template shadowrootmode=open>{inside}</template>");
            let card = |n| {
                format!("<x-card>{}<h3>Part {n}</h3></x-card>", root("<slot></slot><button>Edit</button>"))
            };
            format!("<x-list>{}{}</x-list>", root("<div><slot></slot></div>"), items(count, card))
        },
        extract: || json!({"container": "x-card", "fields": {"name": "h3", "action": "button"}}),
        control: |n| edit_in("x-card", n),
    },
];

fn open(site: &Site, html: &str) -> Agent {
    Agent::at(&site.page(format!("<body onclick='window.clicks++'><script>clicks = 0</script>{html}")))
}

/// Prints the median time of `work` at each of the two sizes. They take turns, so that both meet the same load.
fn compare(what: &str, unit: &str, cases: &[(usize, Agent); 2], work: impl Fn(usize, &Agent)) {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for ((count, agent), times) in cases.iter().zip(&mut times) {
            let started = Instant::now();
            work(*count, agent);
            times.push(started.elapsed());
        }
    }
    let [usual, large] = times.map(|mut times: Vec<Duration>| {
        times.sort();
        times[ROUNDS / 2].as_secs_f64() * 1000.0
    });
    println!("| `{what}` | {} {unit} | {usual:.1} | {large:.1} | {:.1} |", cases[0].0, large / usual);
}

fn on_pages(site: &Site, shape: &Shape) {
    let cases = [shape.usual, shape.usual * 10].map(|count| (count, open(site, &(shape.page)(count))));
    compare("scout", shape.name, &cases, |_, agent| {
        assert!(agent.text("scout", json!({})).contains("Part 1"))
    });
    compare("find", shape.name, &cases, |count, agent| {
        assert_eq!(agent.ok("find", json!({"text": "Part"}))["total"], count);
    });
    compare("extract", shape.name, &cases, |count, agent| {
        assert_eq!(agent.ok("extract", (shape.extract)())["total"], count);
    });
    compare("batch", shape.name, &cases, |count, agent| {
        agent
            .batch((1..=5).map(|fifth| step("click", json!({"target": (shape.control)(count * fifth / 5)}))));
    });
    for (_, agent) in &cases {
        assert_eq!(agent.js("clicks"), 5 * ROUNDS, "each click lands once");
    }
}

/// Each group of four steps clicks, reads, types what it read, and reads again.
fn on_steps(site: &Site) {
    let page =
        "<label>Note <input></label> <button onclick='count.value++'>Add</button> <input id=count value=0>";
    let cases = [40, 400].map(|count| (count, open(site, page)));
    compare("batch", "steps", &cases, |count, agent| {
        agent.batch((0..count / 4).flat_map(|n| {
            [
                step("click", json!({"target": {"role": "button", "name": "Add"}})),
                json!({"tool": "get_text", "params": {"selector": "#count"}, "as": format!("count{n}")}),
                step("type", json!({"target": {"label": "Note"}, "text": format!("${{OUT:count{n}}}")})),
                step("get_url", json!({})),
            ]
        }));
    });
    for (count, agent) in &cases {
        assert_eq!(agent.read("label input"), (count / 4 * ROUNDS).to_string());
    }
}

fn main() {
    // `cargo test --all-targets` starts this too, but without the flag.
    if !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    let site = Site::start();
    println!("| Call | Usual size | ms | ms at ten times | Ratio |\n|---|---|--:|--:|--:|");
    SHAPES.iter().for_each(|shape| on_pages(&site, shape));
    on_steps(&site);
}
