use serde_json::json;
use wellworn::Code;

use super::parts::caller;
use super::{learn_list, orders, shop};
use crate::commits::app::{App, fill, press, said, socket};

#[test]
fn a_dry_run_shows_the_first_commit_and_neither_sends_it_nor_spends_its_key() {
    let app = shop();
    let task = learn_list(&app);
    let mut call =
        json!({"name": "job", "args": {"items": ["mop", "pen"]}, "idempotencyKey": "may", "dryRun": true});
    let report = task.agent.ok("run_flow", call.clone());
    assert_eq!((said(&report), app.writes()), ("completed", orders(&[])), "{report:#}");
    assert_eq!(
        report["wouldSend"],
        json!([{"method": "POST", "url": app.site.url("/orders"), "fields": {"item": "mop"}}])
    );

    call["dryRun"] = false.into();
    assert_eq!(
        (said(&task.agent.ok("run_flow", call)), app.writes()),
        ("completed", orders(&["mop", "pen"]))
    );
}

#[test]
fn a_dry_run_stops_inside_a_flow_that_is_called() {
    let app = shop();
    let task = app.learn_order();
    task.agent.import_flow(&caller(&app, "restock", "job")).unwrap();
    let call = json!({"name": "restock", "args": {"items": ["mop", "pen"]}, "dryRun": true});
    task.agent.fails("run_flow", call.clone(), Code::NotAllowed);
    task.agent.approve_flow("restock").unwrap();
    let report = task.agent.ok("run_flow", call);
    assert_eq!(
        (&report["wouldSend"][0]["fields"], app.writes()),
        (&json!({"item": "mop"}), orders(&[])),
        "{report:#}"
    );
}

#[test]
fn a_dry_run_sends_nothing_on_a_socket_which_it_could_not_stop() {
    let (url, messages) = socket(|_| Some("saved"));
    let app = App::new(&format!(
        "<label>Item <input id=item></label><button id=go disabled>Order</button><p id=out></p><script>
        const line = new WebSocket('{url}'); line.onopen = () => go.disabled = false;
        line.onmessage = (said) => out.textContent = said.data; go.onclick = () => line.send(item.value)</script>"
    ));
    let task = app.learn([fill("Item", "tea"), press("Order")], json!({"item": "tea"}));
    task.agent.ok("run_flow", json!({"name": "job", "args": {"item": "mop"}, "dryRun": true}));
    task.agent.ok("run_flow", json!({"name": "job", "args": {"item": "pen"}}));
    assert_eq!([messages.recv().unwrap(), messages.recv().unwrap()], ["tea", "pen"]);
}

#[test]
fn rows_of_a_list_are_tried_dry_and_then_run_with_the_sites_own_words() {
    let app = shop();
    let task = app.learn_order();
    let rows = json!([{"item": "mop", "ref": 1}, {"item": "gone", "ref": 2}, {"item": "odd", "ref": 3}]);
    let run = |is_dry: bool| {
        task.agent
            .host()
            .call("run_row_list", json!({"flow": "job", "rows": rows, "dryRun": is_dry}))
            .unwrap()
    };
    let column = |summary: &serde_json::Value, key: &str| {
        json!(Vec::from_iter(summary["rows"].as_array().unwrap().iter().map(|row| row.pointer(key))))
    };

    let dry = run(true);
    assert_eq!(
        (column(&dry, "/wouldSend/0/fields/item"), app.writes()),
        (json!(["mop", "gone", "odd"]), orders(&[])),
        "{dry:#}"
    );
    assert_eq!(dry["counts"]["dryRun"], 3);

    let first = run(false);
    assert_eq!(
        (column(&first, "/status"), app.writes()),
        (json!(["done", "failed", "in_doubt"]), orders(&["mop", "gone", "odd"])),
        "{first:#}"
    );
    assert_eq!(
        (&first["rows"][1]["message"], &first["rows"][1]["input"]),
        (&json!("Out of stock"), &json!({"item": "gone", "ref": "2"}))
    );
    assert_eq!(
        (column(&run(false), "/status"), app.writes()),
        (json!(["already_done", "failed", "in_doubt"]), orders(&["gone"]))
    );

    app.page("/report", &task.agent.host().rows_page(first).unwrap());
    task.agent.goto(&app.site.url("/report"));
    let shown = task.agent.ok("extract", json!({"container": "table"}));
    assert_eq!(
        (column(&shown, "/ref"), &shown["rows"][1]["The site said"]),
        (json!(["1", "2", "3"]), &json!("Out of stock"))
    );
}
