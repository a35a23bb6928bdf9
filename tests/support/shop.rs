//! A shop that takes an order in five steps, and counts the orders that it really got.

use serde_json::{Value, json};

use crate::{Agent, Request, Response, Site, step};

/// Each input tells the server before it is handled, so that a test can strike in the middle of any step.
const TICKS: &str = "<script>for (const type of ['input', 'click']) addEventListener(type, () => {
    const tick = new XMLHttpRequest(); tick.open('GET', '/tick', false); tick.send(); })</script>";

/// `overhear` sees each request first, when its order, if it is one, has already been placed.
pub fn open(overhear: impl Fn(&Request) + Send + Sync + 'static) -> Site {
    Site::with(move |request| {
        let item = request.param("item").unwrap_or_default();
        let answer = match request.path.as_str() {
            "/" => Response::html(format!(
                "<form action=/review><label>Item <input name=item></label><button>Review</button></form>{TICKS}"
            )),
            "/review" => Response::html(format!(
                "<form method=post action=/order><input type=hidden name=item value={item}><button>Order</button></form>{TICKS}"
            )),
            "/order" => Response::redirect("/thanks"),
            "/thanks" => Response::html("<h1>Thanks</h1>"),
            "/tick" => Response::text(""),
            _ => return None,
        };
        overhear(request);
        Some(answer.header("Cache-Control", "no-store"))
    })
}

pub fn steps(site: &Site, item: &str) -> Vec<Value> {
    vec![
        step("navigate", json!({"url": site.url("/")})),
        step("type", json!({"target": {"label": "Item"}, "text": item})),
        step("click", json!({"target": {"text": "Review"}})),
        step("click", json!({"target": {"text": "Order"}})),
        step("get_text", json!({"selector": "h1"})),
    ]
}

/// Records and approves the flow `order`, whose argument is `item`.
pub fn learn(agent: &Agent, site: &Site) {
    agent.ok("start_task", json!({"intent": "order", "url": site.url("/")}));
    agent.batch(steps(site, "recorded").split_off(1));
    agent.ok("finish_task", json!({"success": true}));
    agent.approve_flow("order").expect("the flow to be there");
}

pub fn orders(site: &Site, item: &str) -> usize {
    site.requests()
        .iter()
        .filter(|request| request.path == "/order" && request.param("item").as_deref() == Some(item))
        .count()
}
