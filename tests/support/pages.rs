use serde_json::{Value, json};

use crate::{Agent, tokens};

/// Follows a tool's cursor to the end, checking each result against the budget, and gives each one's text.
#[track_caller]
pub fn read_in_pages(agent: &Agent, tool: &str, budget: usize) -> Vec<String> {
    let (mut pages, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let mut page = agent.ok(tool, json!({"maxTokens": budget, "cursor": cursor}));
        let shown = wellworn::model_text(&page);
        assert!(tokens(&shown) <= budget, "{} tokens: {shown}", tokens(&shown));
        pages.push(page["text"].as_str().expect("a text").to_owned());
        cursor = page["cursor"].take();
        if cursor.is_null() {
            return pages;
        }
    }
}
