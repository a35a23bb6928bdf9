//! What becomes an argument, and where it is put.

use serde_json::{Value, json};
use wellworn_tests::{Response, step};

use super::app::{App, ORDER_FORM, choose, click, fill, press, read, said};

fn argument_names(flow: &Value) -> Vec<&str> {
    flow["args"].as_object().unwrap().keys().map(String::as_str).collect()
}

fn expecting(mut step: Value, text: &str) -> Value {
    step["expect"] = json!([{"assert": "text", "contains": text}]);
    step
}

#[test]
fn fields_that_happened_to_get_one_value_can_be_given_two() {
    let app = App::new(
        "<form method=post action=/save><label>Quantity <input name=q></label>
        <label>Price <input name=p></label><button>Save</button></form>",
    );
    let task = app.learn([fill("Quantity", "1"), fill("Price", "1"), press("Save")], json!({}));
    task.assert_replay(json!({"quantity": "5", "price": "20"}), "completed", &["/save q=5&p=20"]);
}

#[test]
fn named_values_are_lifted_inside_a_longer_text() {
    let app = App::new(
        "<label>Text <textarea id=text></textarea></label><button id=save>Save</button><script>
        const page = new URLSearchParams(location.search).get('page');
        save.onclick = () => fetch('/save', {method: 'POST', body: `${page}: ${text.value}`})</script>",
    );
    let task = app.start("/?page=Anchor");
    task.agent.batch([fill("Text", "All about Anchor.\nCheck the chain."), press("Save")]);
    task.keep(json!({"page": "Anchor", "line": "Check the chain."}));
    let saved = "/save Buoy: All about Buoy.\nRepaint it.";
    task.assert_replay(json!({"page": "Buoy", "line": "Repaint it."}), "completed", &[saved]);
}

#[test]
fn text_that_was_read_and_typed_back_is_read_again() {
    let page = |code| format!("<p id=code>{code}</p>{ORDER_FORM}");
    let app = App::new(&page("SKU-4471"));
    let task = app.learn([read("#code"), fill("Item", "SKU-4471"), press("Order")], json!({}));
    assert_eq!(task.flow()["args"].as_object().map_or(0, |args| args.len()), 0);
    app.page("/", &page("SKU-9020"));
    task.assert_replay(json!({}), "completed", &["/orders item=SKU-9020"]);
}

#[test]
fn an_uploaded_file_is_an_argument() {
    let app = App::new(
        "<label>File <input type=file id=file></label>
        <button onclick=\"fetch('/save', {method: 'POST', body: file.files[0].name})\">Save</button>",
    );
    let task = app.start("/");
    for name in ["one.txt", "two.txt"] {
        std::fs::write(task.agent.home().join(name), name).unwrap();
    }
    task.agent
        .batch([step("upload", json!({"target": {"label": "File"}, "paths": ["one.txt"]})), press("Save")]);
    task.keep(json!({}));
    task.assert_replay(json!({"file": "two.txt"}), "completed", &["/save two.txt"]);
}

#[test]
fn no_argument_is_called_value() {
    let app = App::new(
        "<form method=post action=/save><label>Value <input name=value></label><input name=x id=bare>
        <button>Save</button></form>",
    );
    let bare = step("type", json!({"selector": "#bare", "text": "bun"}));
    let flow = app.learn([fill("Value", "tea"), bare, press("Save")], json!({})).flow();
    let names = argument_names(&flow);
    assert!(names.len() == 2 && !names.contains(&"value"), "{names:?}");
}

#[test]
fn an_id_with_no_digit_is_read_again_from_the_sites_answer() {
    let app = App::new(ORDER_FORM);
    app.route("/orders", |request| {
        Response::redirect(if request.text() == "item=tea" { "/o/kwzpt" } else { "/o/hrmxq" })
    });
    for id in ["kwzpt", "hrmxq"] {
        app.page(
            &format!("/o/{id}/edit"),
            &format!("<form method=post action=/o/{id}/rush><button>Rush</button></form>"),
        );
    }
    let edit = step("navigate", json!({"url": app.site.url("/o/kwzpt/edit")}));
    let task = app.learn([fill("Item", "tea"), press("Order"), edit, press("Rush")], json!({"item": "tea"}));
    task.assert_replay(json!({"item": "jam"}), "completed", &["/orders item=jam", "/o/hrmxq/rush "]);
}

#[test]
fn a_number_in_a_message_is_no_id_so_its_check_is_kept() {
    let app = App::new(
        "<button onclick=\"send('/refresh')\">Refresh</button><label>Name <input id=item></label>
        <button onclick=\"send('/archive')\">Archive</button><p id=out role=status></p><script>
        const send = async (path) => out.textContent = await (await fetch(path, {method: 'POST', body: item.value})).text()
        </script>",
    );
    app.answer("/refresh", Response::text("1 item is new"));
    app.route("/archive", |request| {
        Response::text(format!("{} item archived", u8::from(request.text() != "Locked")))
    });
    let steps = [press("Refresh"), fill("Name", "Ferry"), expecting(press("Archive"), "1 item archived")];
    let task = app.learn(steps, json!({"name": "Ferry"}));
    assert_eq!(said(&task.replay(json!({"name": "Soup"}))), "completed");
    assert_eq!(said(&task.replay(json!({"name": "Locked"}))), "halted");
}

#[test]
fn an_argument_can_pick_the_entry_that_has_a_lists_tab_stop() {
    let app = App::new(
        "<ul style='cursor: pointer' onclick=\"fetch('/open', {method: 'POST', body: event.target.textContent})\">
        <li><span role=button tabindex=0>north</span><li><span>south</span><li><span>west</span></ul>",
    );
    let task = app.learn([step("click", json!({"target": {"text": "south"}}))], json!({"folder": "south"}));
    task.assert_replay(json!({"folder": "north"}), "completed", &["/open north"]);
}

#[test]
fn a_choice_that_fails_leaves_no_text_for_a_later_step_to_rely_on() {
    let app = App::new(
        "<label>Key <input id=key role=combobox aria-expanded=false aria-controls=list></label>
        <div id=list role=listbox onclick=\"fetch('/save', {method: 'POST', body: key.value})\"></div><script>
        key.oninput = () => {
          key.ariaExpanded = true;
          list.innerHTML = key.value && `<div role=option>Make a new key called ${key.value}</div>`;
        }</script>",
    );
    let task = app.start("/");
    assert_eq!(said(&task.agent.ok("batch", json!({"steps": [choose("Key", "owner")]}))), "halted");
    assert_eq!(task.agent.js("key.value"), "");
    task.agent.batch([fill("Key", "owner"), click("option", "Make a new key called owner")]);
    task.keep(json!({"key": "owner"}));
    task.assert_replay(json!({"key": "team"}), "completed", &["/save team"]);
}
