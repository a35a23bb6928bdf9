//! A commit leaves only if it is the recorded one, with the caller's values in it.

use serde_json::json;

use super::app::{App, fill, order_page, press};

const BODIES: [&str; 6] = [
    "post('/orders', new URLSearchParams({item: VALUE}))",
    "post('/orders', JSON.stringify({order: {lines: [{item: VALUE}]}}))",
    "const form = new FormData(); form.set('item', VALUE); post('/orders', form)",
    "post('/orders', new Blob([JSON.stringify({item: VALUE})], {type: 'application/json'}))",
    "fetch(new Request('/orders', {method: 'POST', body: JSON.stringify({item: `<p>${VALUE}</p>`})}).clone())",
    "post('/orders?item=' + encodeURIComponent(VALUE), 'x')",
];

#[test]
fn a_commit_with_a_stale_or_mangled_value_is_stopped_in_any_kind_of_body() {
    for body in BODIES {
        let sending = |value| order_page(&body.replace("VALUE", value));
        let app = App::new(&sending("item.value"));
        let task = app.learn_order();
        let args = json!({"item": "plum jam, 2 × 250 g"});
        assert_eq!(
            (&task.replay(args.clone())["outcome"], app.writes().len()),
            (&json!("completed"), 1),
            "{body}"
        );
        for wrong in ["'tea'", "item.value.slice(1)"] {
            app.page("/", &sending(wrong));
            let report = task.assert_replay(args.clone(), "halted", &[]);
            assert!(wellworn::model_text(&report).contains("/orders"), "{report:#}");
        }
    }
}

#[test]
fn another_mutation_in_a_cloned_request_is_stopped() {
    let sending = |mutation: &str| {
        order_page(&format!(
            "const body = JSON.stringify({{query: 'mutation {{ {mutation} }}', variables: {{item: item.value}}}});
            fetch(new Request('/graphql', {{method: 'POST', body}}).clone())"
        ))
    };
    let app = App::new(&sending("saveDraft"));
    let task = app.learn_order();
    let draft = r#"/graphql {"query":"mutation { saveDraft }","variables":{"item":"jam"}}"#;
    task.assert_replay(json!({"item": "jam"}), "completed", &[draft]);
    app.page("/", &sending("publishNow"));
    task.assert_replay(json!({"item": "jam"}), "halted", &[]);
}

#[test]
fn an_argument_that_no_commit_shows_is_a_warning() {
    let app = App::ordering_by("post('/orders', btoa(item.value))");
    let task = app.start("/");
    task.agent.batch([fill("Item", "tea"), press("Order")]);
    let warnings = task.keep(json!({"item": "tea"}))["warnings"].to_string();
    assert!(warnings.contains("no commit showed item"), "{warnings}");
    task.assert_replay(json!({"item": "jam"}), "completed", &["/orders amFt"]);
}
