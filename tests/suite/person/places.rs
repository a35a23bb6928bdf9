//! A person is heard wherever they work: in frames, shadow roots, popups and editors.

use serde_json::json;
use wellworn_tests::{Devtools, Person, Response, eventually, root};

use super::show;
use crate::commits::app::App;

#[test]
fn in_a_frame_of_another_site_a_closed_shadow_root_and_a_popup() {
    let app = App::new("");
    let field = "<body style=margin:0><input aria-label=Name style='width:200px;height:50px' \
        onchange=\"fetch('/save', {method: 'POST', body: 'framed ' + this.value})\">";
    app.page("/frame", field);
    app.page("/popup", "<form method=post action=/close><label>Reason <input name=reason></label><button>Send</button></form>");
    app.page("/close", "<script>opener.document.title = 'sent'; close()</script>");
    app.page("/", &format!(
        "<body style=margin:0><iframe title=Card style=border:0 src={}></iframe><input aria-label=Name><x-box></x-box>
        <button onclick=\"window.open('/popup')\">Explain</button> <button onclick=\"fetch('/save', {{method: 'POST', body: city.value}})\">Finish</button>
        <script>const root = document.querySelector('x-box').attachShadow({{mode: 'closed'}});
        root.innerHTML = '<label>City <input></label>'; const city = root.querySelector('input')</script>",
        app.site.other_url("/frame")
    ));
    let shown = show(&app, &[("name", "Ada")], |person, browser| {
        let mut frame = Devtools::target(&browser.socket, "/frame");
        eventually("the frame", || {
            frame.eval("!!document.querySelector('input')").as_bool().filter(|it| *it)
        });
        eventually("the focus", || {
            person.click_at((100.0, 25.0), 1);
            frame.eval("document.activeElement.localName === 'input'").as_bool().filter(|it| *it)
        });
        person.types("Ada").click("City").types("Bern").click("Explain");
        Person::at(&browser.socket, "/popup").click("Reason").types("late").click("Send");
        eventually("the popup to close", || (browser.tabs().len() == 2).then_some(()));
        person.click("Finish");
        app.await_write("/save Bern");
    });
    let args = json!({"name": "Bo", "city": "Oslo", "reason": "early"});
    shown.replay(args, &["/save framed Bo", "/close reason=early", "/save Oslo"]);
}

fn in_editor(editor: &str) {
    let app = App::new("");
    let built = root().join("tests/pages/built/widgets");
    for file in std::fs::read_dir(&built).unwrap().flatten().filter(|it| it.path().is_file()) {
        let kind = if file.path().extension().unwrap() == "css" { "text/css" } else { "text/javascript" };
        let path = file.path();
        app.route(&format!("/{}", file.file_name().display()), move |_| {
            Response::bytes(kind, std::fs::read(&path).unwrap())
        });
    }
    let page = std::fs::read_to_string(built.join(format!("{editor}.html"))).unwrap();
    app.page(
        "/",
        &format!(
            "{page}<button onclick=\"fetch('/save', {{method: 'POST', body: model()}})\">Store</button>"
        ),
    );
    let shown = show(&app, &[("body", "one\ntwo")], |person, _| {
        eventually("the editor", || person.0.eval("!!window.model?.()").as_bool().filter(|it| *it));
        person.click("Body").control('a').types("one\ntwx⌫o").click("Store");
        app.await_write("/save");
    });
    assert_eq!(shown.writes, ["/save one\ntwo"]);
    shown.assert_steps(&["Type {body} into “Body”", "Click “Store”"]);
    shown.replay(json!({"body": "three\nfour"}), &["/save three\nfour"]);
}

#[test]
fn in_an_editor_that_draws_its_own_text() {
    in_editor("monaco");
}

#[test]
fn in_a_code_editor() {
    in_editor("codemirror6");
}

#[test]
fn in_a_rich_text_editor() {
    in_editor("prosemirror");
}
