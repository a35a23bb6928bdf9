//! Real builds of two data grids, with 1,000 rows of 20 columns, of which they draw a few.

use serde_json::{Value, json};
use wellworn_tests::{Agent, Load, Site};

fn open(site: &Site, grid: &str) -> Agent {
    let agent = Agent::at(&site.url(&format!("/built/widgets/{grid}.html")));
    agent.ok("wait_for_selector", json!({"target": {"text": "part-1", "exact": true}}));
    agent
}

#[track_caller]
fn assert_same_rows(read: &Value, data: &[Value]) {
    let rows = read["rows"].as_array().unwrap();
    assert_eq!(rows.iter().zip(data).find(|(row, datum)| row != datum), None);
    assert_eq!(rows.len(), data.len(), "{}", read["missing"]);
}

fn data_of(agent: &Agent) -> Vec<Value> {
    let all = agent.ok("run_js", json!({"code": "model()", "maxTokens": 1_000_000}));
    all["value"].as_array().unwrap().clone()
}

#[test]
fn ag_grid_with_a_pinned_column_is_read_whole_and_left_where_it_was() {
    let (site, _load) = (Site::start(), Load::start());
    let agent = open(&site, "ag-grid");
    let read = agent.ok("extract", json!({"timeoutMs": 240_000}));
    assert_same_rows(&read, &data_of(&agent));
    assert!(read["missing"].is_null() && agent.read("#host").contains("part-1\n"));
    let markdown = agent.text("get_markdown", json!({}));
    assert!(markdown.contains("| part-1 | 48 | 65 |") && markdown.contains("only this part"), "{markdown}");
}

#[test]
fn mui_data_grid_is_read_page_by_page_and_one_page_is_not_called_all() {
    let (site, _load) = (Site::start(), Load::start());
    let agent = open(&site, "data-grid");
    let data = data_of(&agent);
    let first = agent.ok("extract", json!({"container": {"role": "grid"}, "timeoutMs": 120_000}));
    assert_same_rows(&first, &data[..100]);
    assert!(first["complete"] == false && first["missing"].as_str().unwrap().contains("900 rows"));

    let all = agent.ok("extract", json!({"allPages": true, "timeoutMs": 600_000}));
    assert_same_rows(&all, &data);
    assert_eq!((&all["complete"], &all["pages"]), (&json!(true), &json!(10)));
}
