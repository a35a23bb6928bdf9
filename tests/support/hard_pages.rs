//! Each page in `pages/hard/` has one trait that trips browser automation. Its README gives the format.

use std::fs;

use serde_json::{Value, json};

use crate::agent::Start;
use crate::{Site, root, step};

/// Why the case failed, if it did.
fn run_case(start: Start, name: &str, case: &Value) -> Option<String> {
    let (site, agent) = (Site::start(), start());
    let own = case["steps"].as_array().unwrap();
    let mut steps = vec![step("navigate", json!({"url": site.url(&format!("/hard/{name}.html"))}))];
    steps.extend(own.iter().cloned());
    steps.push(step("get_text", json!({"selector": "#result"})));
    let report = agent.ok("batch", json!({"steps": steps}));
    let passed = match case["refuse"].as_array() {
        Some(codes) => {
            report["haltedAt"] == own.len()
                && codes.contains(&report["failure"]["code"])
                && site.hits("/hit") == 0
        }
        None => {
            report["failure"].is_null()
                && report["data"].as_array().unwrap().last().unwrap()["result"]["text"] == case["result"]
        }
    };
    let ms: u64 = report["steps"].as_array().unwrap().iter().map(|step| step["ms"].as_u64().unwrap()).sum();
    println!("{name}: {} in {ms} ms", if passed { "passed" } else { "FAILED" });
    (!passed).then(|| format!("{name}: {}\n{}", case["about"], wellworn::model_text(&report)))
}

/// `WELLWORN_HARD_PAGES` narrows the run to the cases whose names contain it.
pub fn each_gives_its_result_or_is_refused(start: Start) {
    let wanted = std::env::var("WELLWORN_HARD_PAGES").unwrap_or_default();
    let files = fs::read_dir(root().join("tests/pages/hard")).unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<(String, Value)> = files
        .filter(|path| path.extension().is_some_and(|extension| extension == "json"))
        .map(|path| {
            (path.file_stem().unwrap().to_string_lossy().into_owned(), wellworn::read_json(&path).unwrap())
        })
        .filter(|(name, _)| name.contains(&wanted))
        .collect();
    assert!(!cases.is_empty());

    // Holds the browser between cases. Most of a case's time is waiting, so several run at once.
    let browser = start();
    browser.goto("about:blank");
    let queue = parking_lot::Mutex::new(cases.iter());
    let work = || {
        Vec::from_iter(
            std::iter::from_fn(|| queue.lock().next()).filter_map(|(name, case)| run_case(start, name, case)),
        )
    };
    let failures: Vec<String> = std::thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(work)).into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(
        failures.is_empty(),
        "{} of {} failed:\n\n{}",
        failures.len(),
        cases.len(),
        failures.join("\n\n")
    );
}
