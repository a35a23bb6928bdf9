//! Flows for whole jobs: loops, parts, typed data, files and traces. The server says what happened.

mod dry_runs;
mod files;
mod loops;
mod parts;
mod recorder;
mod routes;
mod tools;
mod traces;
mod typed;

use serde_json::{Value, json};
use wellworn_tests::{Response, step};

use crate::commits::app::{App, ORDER_FORM, Task, fill, press};

/// A form that thanks for an order and offers itself again. It is out of what is `gone`, and breaks on what is `odd`.
fn shop() -> App {
    let app = App::new(ORDER_FORM);
    app.route("/orders", |request| match request.text().as_str() {
        "item=gone" => Response::html(format!("<p role=alert>Out of stock</p>{ORDER_FORM}")).status(422),
        "item=odd" => Response::html("<h1>Ledger locked</h1>").status(500),
        _ => Response::html(format!("<h1>Thanks</h1>{ORDER_FORM}")),
    });
    app
}

/// The flow `job`, which orders each of its `items`.
fn learn_list(app: &App) -> Task<'_> {
    let steps = ["tea", "jam"].into_iter().flat_map(|item| [fill("Item", item), press("Order")]);
    app.learn(steps, json!({"items": ["tea", "jam"]}))
}

fn go(app: &App) -> Value {
    step("navigate", json!({"url": app.site.url("/")}))
}

fn orders(items: &[&str]) -> Vec<String> {
    items.iter().map(|item| format!("/orders item={item}")).collect()
}
