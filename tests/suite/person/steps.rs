//! Input becomes the steps that an agent would have written.

use std::fs;

use serde_json::json;
use wellworn_tests::Response;

use super::show;
use crate::commits::app::{App, ORDER_FORM};

const POST: &str = "<script>const post = (body) => fetch('/save', {method: 'POST', body})</script>";

#[test]
fn slips_corrections_and_stray_clicks_leave_no_step() {
    let app = App::new(
        "<h1>New order</h1> <a href=/help>Help</a><form method=post action=/orders>
        <p><label>Item <input name=item></label> <label>Note <textarea name=note></textarea></label>
        <label>Size <select name=size><option>Small<option>Medium<option>Large</select></label>
        <label><input type=checkbox name=gift> Gift</label> <label><input type=checkbox name=rush> Rush</label>
        <label><input type=radio name=by value=air> Air</label> <label><input type=radio name=by value=sea> Sea</label>
        <button><b>Order</b></button></form>",
    );
    app.page("/help", "<h1>Lost?</h1>");
    let shown = show(&app, &[], |person, _| {
        person.click("Help").sees("Lost?");
        let history = person.0.ok("Page.getNavigationHistory", json!({}));
        let before = &history["entries"][history["currentIndex"].as_u64().unwrap() as usize - 1];
        person.0.ok("Page.navigateToHistoryEntry", json!({"entryId": before["id"]}));
        person.click("New order").click("Item").types("teq⌫a\tone\ntwo\t↓↓").click_at((700.0, 300.0), 1);
        person.click("Gift").click("Gift").click("Rush").click("Air").click("Sea");
        person.click("Item").types(" bags").click("Order").sees("ok");
    });
    assert_eq!(shown.writes, ["/orders item=tea+bags&note=one%0D%0Atwo&size=Large&rush=on&by=sea"]);
    shown.assert_steps(&[
        "Type {note} into “Note”",
        "Choose {size} in “Size”",
        "Tick “Rush”",
        "Tick “Sea”",
        "Type {item} into “Item”",
        "Click “Order”",
    ]);
    let args = json!({"item": "{jam}", "note": "a\nb", "size": "Medium"});
    shown.replay(args, &["/orders item=%7Bjam%7D&note=a%0D%0Ab&size=Medium&rush=on&by=sea"]);
}

#[test]
fn the_flow_is_held_to_its_values_as_an_agents_is() {
    let app = App::new(ORDER_FORM);
    let shown =
        show(&app, &[("thing", "tea")], |person, _| _ = person.click("Item").types("tea\n").sees("ok"));
    shown.assert_steps(&["Type {thing} into “Item”", "Press Enter"]);
    let renamed = shown.agent.host().call("name_arguments", json!({"args": {"goods": "tea"}})).unwrap();
    assert_eq!(renamed["steps"][1], "Type {goods} into “Item”");
    let shown = super::Shown { result: renamed, ..shown };
    shown.replay(json!({"goods": "jam"}), &["/orders item=jam"]);

    app.page("/", &ORDER_FORM.replace("<form", "<form onformdata=\"event.formData.set('item', 'tea')\""));
    let report = shown.agent.ok("run_flow", json!({"name": "job", "args": {"goods": "rice"}}));
    assert_eq!((&report["outcome"], app.writes().len()), (&json!("halted"), 0), "{report:#}");
}

#[test]
fn a_hover_menu_a_custom_list_and_a_dialog() {
    let app = App::new(&format!(
        "{POST}<style>nav ul {{ display: none; position: absolute; margin: 0 }} nav div:hover ul {{ display: block }}</style>
        <nav><div><a href=#>Stock</a><ul><li><a href=# onclick='editor.hidden = false'>Move</a></ul></div></nav>
        <div id=editor hidden style=margin-top:80px>
        <div role=combobox aria-label=Room tabindex=0 aria-controls=rooms id=room onclick='rooms.hidden = false'>Choose</div>
        <ul role=listbox id=rooms hidden onclick='room.textContent = event.target.textContent; this.hidden = true'>
        <li role=option>Attic<li role=option>Cellar</ul>
        <button onclick=\"if (confirm('Wipe it?')) post('wiped')\">Wipe</button>
        <button onclick=\"post(room.textContent + ' ' + prompt('Why?'))\">Apply</button></div>"
    ));
    let shown = show(&app, &[], |person, _| {
        person.move_to((500.0, 300.0)).point_at("Stock").click("Move").click("Room").click("Cellar");
        person.click_and_answer("Wipe", false, "").click_and_answer("Apply", true, "damp");
        app.await_write("/save");
    });
    shown.assert_steps(&[
        "Point at “Stock”",
        "Click “Move”",
        "Choose {room} in “Room”",
        "Click “Apply” beside {room}",
        "Answer the page's question with {promptText}",
    ]);
    shown.replay(json!({"room": "Attic", "promptText": "dry"}), &["/save Attic dry"]);
}

#[test]
fn a_file_a_drag_and_a_download() {
    let app = App::new(&format!(
        "{POST}<button onclick=\"Object.assign(document.createElement('input'), {{type: 'file',
            onchange() {{ this.files[0].text().then((text) => post(this.files[0].name + ' ' + text)) }} }}).click()\">Attach</button>
        <p draggable=true ondragstart=\"event.dataTransfer.setData('text', 'card')\">Card</p>
        <div style=height:90px ondragover='event.preventDefault()' ondrop=\"post('dropped')\"><span>Finished</span></div>
        <a href=/export>Export</a>"
    ));
    app.answer(
        "/export",
        Response::text("a,b").header("Content-Disposition", "attachment; filename=all.csv"),
    );
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("one.txt"), "first").unwrap();
    let shown = show(&app, &[], |person, browser| {
        let downloads = json!({"behavior": "allow", "downloadPath": folder.path(), "eventsEnabled": true});
        let mut own = wellworn_tests::Devtools::browser(&browser.socket);
        own.ok("Browser.setDownloadBehavior", downloads);
        person.choose_file("Attach", &folder.path().join("one.txt"));
        app.await_write("/save");
        person.drag("Card", "Finished").click("Export");
        while own.event("Browser.downloadProgress")["state"] != "completed" {}
    });
    assert_eq!(
        fs::read_to_string(folder.path().join("all.csv")).unwrap(),
        "a,b",
        "the person keeps their file"
    );
    fs::write(shown.agent.home().join("two.txt"), "second").unwrap();
    let report = shown.replay(json!({"file": "two.txt"}), &["/save two.txt second", "/save dropped"]);
    assert_eq!(
        fs::read_to_string(shown.agent.home().join("downloads/all.csv")).unwrap(),
        "a,b",
        "{report:#}"
    );
}

#[test]
fn what_the_person_points_at_becomes_an_output() {
    let app = App::new("<form action=/find><label>Room <input name=room></label></form>");
    app.route("/find", |request| {
        let room = request.param("room").unwrap();
        Response::html(format!(
            "<p>Total: <b id=total onclick=\"fetch('/save', {{method: 'POST'}})\">{} items</b>
            <table id=stock><tr><th>Item<th>Room<tr><td>Lamp<td>{room}<tr><td>Vase<td>{room}</table>",
            room.len()
        ))
    });
    let shown = show(&app, &[], |person, _| {
        person.click("Room").types("attic\n").sees("Lamp");
        person.click("Keep text").click("5 items").sees("4. Keep the text");
        person.click("Keep table").click("Vase").sees("5. Keep the rows");
    });
    assert_eq!((&shown.result["flow"]["sideEffects"], shown.writes.len()), (&json!("read-only"), 0));
    let outputs = shown.replay(json!({"room": "cellar"}), &[])["outputs"].take();
    assert_eq!(outputs["total"]["text"], "6 items", "{outputs}");
    assert_eq!(
        outputs["stock"]["rows"],
        json!([{"Item": "Lamp", "Room": "cellar"}, {"Item": "Vase", "Room": "cellar"}])
    );
}

#[test]
fn a_save_that_typing_has_put_off_is_waited_for_and_is_the_flows_commit() {
    let app = App::new(&format!(
        "{POST}<label>Note <input oninput='clearTimeout(this.timer); this.timer = setTimeout(() => post(this.value), 2000)'></label>"
    ));
    let shown = show(&app, &[], |person, _| _ = person.click("Note").types("first"));
    assert_eq!(shown.writes, ["/save first"]);
    shown.replay(json!({"note": "second"}), &["/save second"]);
}

#[test]
fn a_list_box_whose_options_have_no_role_is_still_a_choice() {
    let app = App::new(&format!(
        "{POST}<div role=combobox aria-label=Room tabindex=0 onclick='list.hidden = !list.hidden'>Pick
        <div id=list role=listbox hidden onclick='post(event.target.textContent)'>
        <div class=item><span>Attic</span></div><div class=item><span>Cellar</span></div></div></div>"
    ));
    let shown = show(&app, &[], |person, _| _ = person.click("Pick").click("Attic"));
    shown.assert_steps(&["Choose {room} in “Room”"]);
    shown.replay(json!({"room": "Cellar"}), &["/save Cellar"]);
}
