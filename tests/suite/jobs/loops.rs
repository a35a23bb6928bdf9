use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use wellworn::Code;
use wellworn_tests::{Agent, Response, step};

use super::{go, learn_list, orders, shop};
use crate::commits::app::{App, ORDER_FORM, click, fill, press, said};

fn each(list: Value, steps: Value) -> Value {
    json!({"forEach": list, "steps": steps})
}

fn ordering_each(list: Value) -> Value {
    each(list, json!([fill("Item", "${ITEM:item}"), press("Order")]))
}

#[test]
fn a_block_that_was_done_for_two_items_runs_for_any_number() {
    let app = shop();
    let task = learn_list(&app);
    let flow = task.flow();
    assert_eq!((&flow["version"], &flow["args"]["items"]["type"]), (&json!(2), &json!("array")));
    assert_eq!(flow["steps"][1]["forEach"], "${ARG:items}", "{flow:#}");

    let three = ["/orders item=mop", "/orders item=%24%7BSECRET%3Apass%7D", "/orders item=mop"];
    task.assert_replay(json!({"items": ["mop", "${SECRET:pass}", "mop"]}), "completed", &three);
    task.assert_replay(json!({"items": []}), "completed", &[]);
    let error =
        task.agent.fails("run_flow", json!({"name": "job", "args": {"items": "mop"}}), Code::BadInput);
    assert!(error.to_string().contains("argument items: it must be a list"), "{error}");
}

#[test]
fn line_items_become_one_list_with_no_names_given() {
    let app = App::new(
        "<form method=post action=/orders><div id=lines></div><button type=button onclick='add()'>Add line</button>
        <button>Order</button></form><script>const add = () => lines.insertAdjacentHTML('beforeend',
        '<p><label>SKU <input name=sku></label> <label>Quantity <input name=qty></label>'); add()</script>",
    );
    let line = |nth: usize, sku: &str, quantity: &str| {
        [("SKU", sku), ("Quantity", quantity)]
            .map(|(label, text)| step("type", json!({"target": {"label": label, "nth": nth}, "text": text})))
    };
    let steps =
        [&line(0, "A-100", "12")[..], &[press("Add line")], &line(1, "B-200", "34"), &[press("Order")]];
    let task = app.learn(steps.concat(), json!({}));
    assert_eq!(Vec::from_iter(task.flow()["args"].as_object().unwrap().keys()), ["items"]);

    let items =
        [("C-1", 5), ("D-2", 6), ("E-3", 7)].map(|(sku, quantity)| json!({"sku": sku, "quantity": quantity}));
    task.assert_replay(
        json!({"items": items}),
        "completed",
        &["/orders sku=C-1&qty=5&sku=D-2&qty=6&sku=E-3&qty=7"],
    );
    task.assert_replay(json!({"items": items[..1]}), "completed", &["/orders sku=C-1&qty=5"]);

    let lacking = json!({"name": "job", "args": {"items": [items[0], {"sku": "D-2"}]}});
    assert!(task.agent.fails("run_flow", lacking, Code::BadInput).to_string().contains("quantity"));
    assert_eq!(app.writes(), [""; 0]);
}

#[test]
fn every_pass_has_its_commit_proved_and_its_answer_checked() {
    let app = shop();
    let task = learn_list(&app);
    let report = task.assert_replay(
        json!({"items": ["mop", "gone", "pen"]}),
        "halted",
        &["/orders item=mop", "/orders item=gone"],
    );
    assert!(report["failure"]["error"].as_str().unwrap().contains("step 1.1 in pass 2"), "{report:#}");

    let mangling = ORDER_FORM.replace("<form", "<form onsubmit=\"this.item.value = 'hay'\"");
    app.answer("/orders", Response::html(format!("<h1>Thanks</h1>{mangling}")));
    task.assert_replay(json!({"items": ["mop", "pen"]}), "halted", &["/orders item=mop"]);
}

#[test]
fn a_repeated_key_goes_on_with_the_items_that_are_left() {
    let app = shop();
    let task = learn_list(&app);
    let is_down = Arc::new(AtomicBool::new(true));
    let down = is_down.clone();
    app.route("/orders", move |request| {
        let has_form = !(down.load(Ordering::SeqCst) && request.text() == "item=pen");
        Response::html(format!("<h1>Thanks</h1>{}", if has_form { ORDER_FORM } else { "" }))
    });
    let call = json!({"name": "job", "args": {"items": ["mop", "pen", "ink"]}, "idempotencyKey": "may"});
    assert_eq!(
        (said(&task.newcomer().ok("run_flow", call.clone())), app.writes()),
        ("halted", orders(&["mop", "pen"]))
    );

    is_down.store(false, Ordering::SeqCst);
    for left in [&["ink"][..], &[]] {
        let report = task.newcomer().ok("run_flow", call.clone());
        assert_eq!((said(&report), app.writes()), ("completed", orders(left)), "{report:#}");
    }
}

#[test]
fn a_resume_goes_on_in_the_pass_that_halted() {
    let (app, agent) = (App::new(ORDER_FORM), Agent::start());
    app.page("/orders", &ORDER_FORM.replace(">Order<", ">Order more<"));
    let script = |target: Value| {
        let order = step("click", json!({"target": target, "timeoutMs": 1500}));
        json!({"steps": [go(&app), each(json!(["mop", "pen", "ink"]), json!([fill("Item", "${ITEM:item}"), order]))]})
    };
    let first = agent.ok("run_script", json!({"script": script(json!({"text": "Order", "exact": true}))}));
    assert_eq!((said(&first), app.writes()), ("halted", orders(&["mop"])));

    let second = agent
        .ok("run_script", json!({"script": script(json!({"role": "button"})), "resume": first["runId"]}));
    assert_eq!((said(&second), app.writes()), ("completed", orders(&["pen", "ink"])), "{second:#}");
}

#[test]
fn a_loop_takes_the_rows_that_a_single_call_has_named() {
    let (app, agent) = (shop(), Agent::start());
    app.page("/list", "<table><tr><th>Part<th>Stock<tr><td>mop<td>0<tr><td>pen<td>1</table>");
    agent.goto(&app.site.url("/list"));
    agent.ok("extract", json!({"container": "table", "as": "parts"}));
    let body = json!([fill("Item", "${ITEM:item.Part}"), press("Order")]);
    agent.batch([go(&app), each(json!("${OUT:parts.rows}"), body)]);
    assert_eq!(app.writes(), orders(&["mop", "pen"]));
}

#[test]
fn a_loop_that_is_too_long_too_deep_or_malformed_is_refused_before_any_step() {
    let (app, agent) = (shop(), Agent::start());
    let deep = (0..5).fold(
        ordering_each(json!(["mop"])),
        |inner, n| json!({"forEach": [1], "item": format!("n{n}"), "steps": [inner]}),
    );
    for (bad, cause) in [
        (ordering_each(json!(vec![1; 10_001])), "10"),
        (deep, "5"),
        (ordering_each(json!("mop, pen")), "forEach takes a list"),
        (each(json!([1]), json!([])), "no steps"),
        (each(json!([1]), json!([fill("Item", "${ITEM:line}")])), "line"),
    ] {
        let error = agent.fails("batch", json!({"steps": [go(&app), bad]}), Code::BadInput).to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(app.site.hits("/"), 0);
}

#[test]
fn a_step_between_or_after_passes_is_not_tied_to_the_item_whose_page_it_was_on() {
    let app = App::new(ORDER_FORM);
    app.route("/orders", |request| {
        let item = request.param("item").unwrap();
        Response::html(format!("<ul><li><h1>{item}</h1> <a href=/>Order more</a> <a href=/done>Leave</a><li><h1>Help</h1> <a href=/help>Ask</a></ul>"))
    });
    let order = |item, next| [fill("Item", item), press("Order"), click("link", next)];
    let task = app.learn(
        [order("teapot", "Order more"), order("kettle", "Leave")].concat(),
        json!({"items": ["teapot", "kettle"]}),
    );
    task.assert_replay(
        json!({"items": ["mop", "pen", "ink"]}),
        "completed",
        &["/orders item=mop", "/orders item=pen", "/orders item=ink"],
    );
    assert!(
        !task.flow()["steps"].to_string().contains("teapot")
            && !task.flow()["steps"].to_string().contains("kettle")
    );
}

#[test]
fn a_known_banner_on_a_later_page_neither_cuts_the_list_short_nor_writes() {
    let (app, agent) = (shop(), Agent::start());
    let banner = "<dialog id=news><button onclick=\"navigator.sendBeacon('/seen'); news.close()\">Got it</button></dialog>
        <script>news.showModal()</script>";
    for (path, part, rest) in [
        ("/1", "mop", "<a href=/2>Next</a>"),
        ("/2", "pen", &format!("<a href=/3>Next</a>{banner}")),
        ("/3", "ink", ""),
    ] {
        app.page(path, &format!("<table><tr><th>Part<th>Stock<tr><td>{part}<td>0</table>{rest}"));
    }
    let steps = json!([
        step("navigate", json!({"url": app.site.url("/1")})),
        {"tool": "extract", "params": {"container": "table", "allPages": true}, "as": "parts"},
        go(&app),
        each(json!("${OUT:parts.rows}"), json!([fill("Item", "${ITEM:item.Part}"), press("Order")])),
    ]);
    agent
        .import_flow(&json!({"version": 2, "name": "job", "dismiss": [{"text": "Got it"}], "steps": steps}))
        .unwrap();
    agent.approve_flow("job").unwrap();
    let report = agent.ok("run_flow", json!({"name": "job"}));
    assert_eq!(app.writes(), orders(&["mop", "pen", "ink"]), "{report:#}");
}
