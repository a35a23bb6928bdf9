//! Pages whose scripts talk to a JSON API.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use serde_json::{Value, json};
use wellworn_tests::Response;

use super::{assert_sent, prove};
use crate::commits::app::{App, fill, order_page, press, read};

#[test]
fn a_token_is_traced_to_a_meta_tag_a_script_a_cookie_or_an_answer() {
    for (in_page, read_token) in [
        ("<meta name=csrf content=TOKEN>", "document.querySelector('meta').content"),
        ("<script>const config = {lang: 'en', nonce: 'TOKEN'}</script>", "config.nonce"),
        ("", "document.cookie.slice(5)"),
        ("", "(await (await fetch('/token')).json()).value"),
    ] {
        let (app, serial) = (App::new(""), Arc::new(AtomicU64::new(0x5eed_1234_abcd)));
        let script = format!(
            "fetch('/orders', {{method: 'POST', headers: {{'X-Token': {read_token}}}, body: item.value}})"
        );
        let (page, issuer, current) =
            (format!("{in_page}{}", order_page(&script)), serial.clone(), serial.clone());
        let is_in_cookie = read_token.contains("cookie");
        app.route("/", move |_| {
            let token = format!("{:x}", issuer.fetch_add(1, Ordering::SeqCst) + 1);
            let cookie = if is_in_cookie { format!("xsrf={token}") } else { "plain=1".to_owned() };
            Response::html(page.replace("TOKEN", &token)).header("Set-Cookie", cookie)
        });
        app.route("/token", move |_| {
            Response::json(json!({"value": format!("{:x}", current.load(Ordering::SeqCst))}))
        });
        let task = app.learn_order();
        prove(&app, &task, [json!({"item": "jam"}), json!({"item": "rice"})]);
        assert_sent(&app, &task, json!({"item": "oil"}), &["/orders oil"]);
        let sent = app.site.requests().pop().unwrap();
        assert_eq!(
            sent.header("x-token"),
            Some(&*format!("{:x}", serial.load(Ordering::SeqCst))),
            "{read_token}"
        );
    }
}

const EDITOR: &str =
    "<label>Name <input id=who></label><label>Stock <input id=stock></label><button id=go>Save</button>
    <p id=out></p><table><thead><tr><th>Name<th>Stock<tbody id=rows></table><script src=/app.js></script>";
const SCRIPT: &str = "const parts = fetch('/parts').then((it) => it.json());
    parts.then(({items}) => rows.innerHTML = items.map((it) => `<tr><td>${it.name}<td>${it.stock}`).join(''));
    go.onclick = async () => {
      const part = (await parts).items.find((it) => it.name === who.value);
      const body = JSON.stringify({...part, stock: Number(stock.value)});
      const saved = await (await fetch(`/save?id=${part.id}`, {method: 'PUT', body})).json();
      out.textContent = `Saved as ${saved.ticket}`;
    }";

fn part(id: u32, name: &str, shelf: Value) -> Value {
    json!({"id": id, "name": name, "stock": id * 2, "shelf": shelf, "tags": []})
}

#[test]
fn a_record_is_found_by_its_name_and_sent_back_as_it_now_is() {
    let (app, parts) = (App::new(EDITOR), Arc::new(Mutex::new(Vec::new())));
    *parts.lock() =
        vec![part(11, "Bolt", Value::Null), part(12, "Nut", Value::Null), part(13, "Pin", Value::Null)];
    let served = parts.clone();
    app.route("/parts", move |_| Response::json(json!({"items": *served.lock()})));
    app.route("/save", |request| {
        Response::json(json!({"ok": true, "ticket": format!("T-{}", request.param("id").unwrap())}))
    });
    app.answer("/app.js", Response::bytes("text/javascript", SCRIPT));
    let table = json!({"tool": "extract", "params": {"container": "table"}, "as": "parts"});
    let steps = [table, fill("Name", "Bolt"), fill("Stock", "50"), press("Save"), read("#out")];
    let task = app.learn(steps, json!({"name": "Bolt", "stock": "50"}));
    prove(&app, &task, [json!({"name": "Nut", "stock": "60"}), json!({"name": "Pin", "stock": "70"})]);

    *parts.lock() = vec![part(31, "Pin", "top".into()), part(12, "Nut", Value::Null)];
    let sent = r#"/save {"id":31,"name":"Pin","stock":8,"shelf":"top","tags":[]}"#;
    let outputs = assert_sent(&app, &task, json!({"name": "Pin", "stock": "8"}), &[sent])["outputs"].take();
    assert_eq!(outputs["read"]["text"], "Saved as T-31");
    assert_eq!(
        outputs["parts"]["rows"],
        json!([{"Name": "Pin", "Stock": "62"}, {"Name": "Nut", "Stock": "24"}])
    );

    // A member that the plan has never seen would be lost.
    parts.lock()[0]["owner"] = "ann".into();
    let sent = r#"/save {"id":31,"name":"Pin","stock":9,"shelf":"top","tags":[],"owner":"ann"}"#;
    assert_eq!(
        task.assert_replay(json!({"name": "Pin", "stock": "9"}), "completed", &[sent])["engine"],
        "browser"
    );
}

#[test]
fn an_id_from_one_commit_goes_into_the_next() {
    let script = "const {id} = await (await post('/drafts', item.value)).json(); await post('/publish', JSON.stringify({id}))";
    let (app, serial) = (App::ordering_by(script), AtomicU64::new(41));
    app.route("/drafts", move |_| Response::json(json!({"id": serial.fetch_add(1, Ordering::SeqCst)})));
    let task = app.learn_order();
    prove(&app, &task, [json!({"item": "jam"}), json!({"item": "rice"})]);
    assert_sent(&app, &task, json!({"item": "oil"}), &["/drafts oil", r#"/publish {"id":44}"#]);

    app.answer("/drafts", Response::json(json!({"error": "the shop is closed"})));
    let report = task.assert_replay(json!({"item": "oil"}), "halted", &["/drafts oil"]);
    assert!(report["text"].as_str().unwrap().contains("the shop is closed"), "{report:#}");
}
