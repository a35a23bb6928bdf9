//! Input, and what a step says came of it.

use serde_json::json;
use wellworn::Code;
use wellworn_tests::{Agent, Response, Site, step};

fn posted(site: &Site) -> Vec<String> {
    site.requests().iter().filter(|request| request.method == "POST").map(|request| request.text()).collect()
}

#[test]
fn fill_form_works_each_kind_of_field() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<form method=post action=/submit><label>Name <input name=name value=old></label> <label>Bio <textarea name=bio></textarea></label>
        <label>Age <input name=age type=number></label> <label>Size <select name=size><option value=s>Small<option value=l>Large</select></label>
        <label>Tags <select name=tag multiple><option selected>a<option>b<option>c</select></label>
        <label><input type=checkbox name=news checked> News</label> <label><input type=checkbox name=terms> Terms</label>
        <fieldset><legend>Plan</legend><label><input type=radio name=plan value=1> Free</label><label><input type=radio name=plan value=2> Paid</label></fieldset>
        <label>Day <input type=date name=day></label> <label>Note <input name=note value=gone></label> <button>Send</button></form>",
    ));
    let field = |label, value| json!({"target": {"label": label}, "value": value});
    let fields = json!([
        field("Name", json!("Zoë 北京 🙂")), field("Bio", json!("one\ntwo")), field("Age", json!(42)), field("Size", json!("large")),
        field("Tags", json!(["b", "c"])), field("News", json!(false)), field("Terms", json!("true")),
        {"target": {"role": "group", "name": "Plan"}, "value": "Paid"}, field("Day", json!("2027-03-04")), {"selector": "[name=note]", "value": ""},
    ]);
    agent.batch([
        step("fill_form", json!({"fields": fields})),
        step("press_key", json!({"key": "Enter", "target": {"label": "Name"}})),
    ]);
    let expected = "name=Zo%C3%AB+%E5%8C%97%E4%BA%AC+%F0%9F%99%82&bio=one%0D%0Atwo&age=42&size=l&tag=b&tag=c&terms=on&plan=2&day=2027-03-04&note=";
    assert_eq!(posted(&site), [expected]);
}

#[test]
fn a_value_that_a_field_cannot_take_is_an_error_that_says_why() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<label>Day <input type=date></label> <label>Count <input type=number></label> <label>Line <input></label>
        <label>Size <select><option>Small<option>Large</select></label> <label>Fixed <input readonly></label>",
    ));
    let refusal = |tool, label, key: &str, value, code| {
        agent
            .fails(tool, json!({"target": {"label": label}, key: value, "timeoutMs": 2000}), code)
            .to_string()
    };
    assert!(refusal("type", "Day", "text", "4 March", Code::ValueRejected).contains("2027-03-04"));
    assert!(refusal("type", "Count", "text", "many", Code::ValueRejected).contains("did not keep"));
    assert!(refusal("type", "Line", "text", "a\nb", Code::ValueRejected).contains("press_key"));
    assert!(refusal("type", "Size", "text", "Small", Code::BadInput).contains("select_option"));
    assert!(refusal("type", "Fixed", "text", "x", Code::Disabled).contains("read-only"));
    assert!(
        refusal("select_option", "Size", "value", "Medium", Code::NotFound).ends_with(r#""Small", "Large"."#)
    );
}

#[test]
fn a_step_says_what_changed_and_only_that() {
    let site = Site::with(|request| (request.path == "/pay").then(|| Response::text("no").status(402)));
    let agent = Agent::at(&site.page(
        "<button>Nothing</button> <a href=#next>Next</a> <form><label>Email <input required></label><button>Join</button></form>
        <button onclick=\"fetch('/pay', {method: 'POST'}).then(() => note.textContent = 'Success')\">Pay</button> <p id=note role=status></p>
        <button onclick=terms.showModal()>Terms</button><dialog id=terms aria-label='Our terms'><button>OK</button></dialog>
        <label>Code <input oninput='value = value.toUpperCase()'></label>",
    ));
    let click = |text| agent.click(text)["text"].as_str().unwrap().to_owned();
    assert_eq!(click("Nothing"), "ok");
    assert!(click("Next").ends_with(".html#next"));
    assert_eq!(click("Join"), r#"e1 error "Email: Please fill out this field.""#);
    assert_eq!(click("Pay"), "POST /pay 402\ne2 alert \"Success\"");
    assert_eq!(click("Nothing"), "ok");
    assert_eq!(agent.text("type", json!({"target": {"label": "Code"}, "text": "ab1"})), r#"now holds "AB1""#);
    assert_eq!(click("Terms"), r#"opened e3 dialog "Our terms""#);
}

#[test]
fn clicks_and_keys_come_in_every_kind_and_are_trusted() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<canvas id=map width=200 height=100></canvas> <input id=field value='some text'> <script>window.seen = [];
        for (const type of ['click', 'dblclick', 'contextmenu']) map.addEventListener(type, (e) =>
            seen.push([type, e.offsetX, e.offsetY, e.shiftKey && e.altKey, e.isTrusted].join()));</script>",
    ));
    let map = |more: serde_json::Value| {
        let mut params = more;
        params["selector"] = "#map".into();
        step("click", params)
    };
    agent.batch([
        map(json!({"position": {"x": 10, "y": 20}, "modifiers": ["Shift", "Alt"]})),
        map(json!({"button": "right"})),
        map(json!({"clickCount": 2})),
    ]);
    let middle = |kind| format!("{kind},100,50,false,true");
    assert_eq!(
        agent.js("seen"),
        json!([
            "click,10,20,true,true",
            middle("contextmenu"),
            middle("click"),
            middle("click"),
            middle("dblclick")
        ])
    );
    agent.fails("click", json!({"selector": "#map", "position": {"x": 300, "y": 5}}), Code::BadInput);

    let press = |key| step("press_key", json!({"key": key}));
    agent.batch([
        step("press_key", json!({"key": "ControlOrMeta+a", "selector": "#field"})),
        press("Shift+x"),
        press("!"),
        press("ArrowLeft"),
        press("Space"),
    ]);
    assert_eq!(agent.read("#field"), "X !");
}

#[test]
fn scroll_moves_the_page_or_a_pane_and_says_where_it_is() {
    let site = Site::start();
    let agent = Agent::at(&site.page("<div id=pane style='height:100px;overflow:auto'><p style='height:600px;margin:0'>In</div><p style='margin-top:3000px'>End"));
    assert_eq!(agent.text("scroll", json!({"selector": "#pane", "dy": 9999})), "scrolled to y 500 of 500");
    assert_eq!(agent.text("scroll", json!({"target": {"text": "In"}, "dy": 10})), "still at y 500 of 500");
    agent.ok("scroll", json!({"dy": 250}));
    assert_eq!(agent.js("[pane.scrollTop, scrollY]"), json!([500, 250]));
    agent.ok("scroll", json!({"target": {"text": "End"}}));
    assert!(agent.js("scrollY").as_f64().unwrap() > 2000.0);
}

#[test]
fn a_write_from_a_worker_is_waited_for_and_counted() {
    let worker = "onmessage = () => fetch('/slow?ms=300', {method: 'POST'}).then(() => postMessage('done'))";
    let site = Site::with(move |request| {
        (request.path == "/worker.js").then(|| Response::bytes("text/javascript", worker))
    });
    let agent = Agent::at(&site.page(
        "<button onclick='worker.postMessage(0)'>Work</button><p id=out>idle</p>
        <script>const worker = new Worker('/worker.js'); worker.onmessage = (event) => out.textContent = event.data</script>",
    ));
    let mut work = step("click", json!({"target": {"text": "Work"}}));
    work["expect"] = json!([{"assert": "network", "url": "/slow", "status": 200}, {"assert": "text", "selector": "#out", "equals": "done"}]);
    assert_eq!(agent.batch([work])["steps"][0]["effect"], "write");
}

#[test]
fn run_js_takes_code_in_the_forms_that_models_write() {
    let site = Site::start();
    let agent = Agent::at(&site.page("<title>Page</title><p>a</p><script>var own = 7</script>"));
    for (code, value) in [
        ("document.title", json!("Page")),
        ("const a = own; a + 1", json!(8)),
        ("const a = await Promise.resolve(2); return a * 2", json!(4)),
        ("async () => ({own})", json!({"own": 7})),
        ("function () { return [null] }", json!([null])),
        ("{a: 1, b: `${own}`}", json!({"a": 1, "b": "7"})),
        ("document.querySelectorAll('p')", json!(["<p>a</p>"])),
        ("undefined // nothing", json!(null)),
        ("'\\ud83d'", json!("\u{fffd}")),
    ] {
        assert_eq!(agent.ok("run_js", json!({"code": code})), json!({"value": value}), "{code}");
    }
    assert_eq!(agent.ok("run_js", json!({"code": "(args) => args.x", "args": {"x": "'\""}}))["value"], "'\"");
    let thrown = agent.fails("run_js", json!({"code": "fetch('/hit'); JSON.parse('{')"}), Code::ScriptError);
    assert!(thrown.to_string().contains("SyntaxError") && site.hits("/hit") == 1, "{thrown}");
    agent.fails("run_js", json!({"code": "for (;;);", "timeoutMs": 300}), Code::Timeout);
    agent.fails("run_js", json!({"code": "new Promise(() => {})", "timeoutMs": 300}), Code::Timeout);
    assert_eq!(agent.js("own"), 7);
}

#[test]
fn a_value_that_changes_when_the_next_field_is_filled_is_a_warning() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<label>Quantity <input onblur='value = Math.min(value, 10)'></label> <label>Note <input></label>",
    ));
    let fields = json!([{"target": {"label": "Quantity"}, "value": 50}, {"target": {"label": "Note"}, "value": "soon"}]);
    assert_eq!(
        agent.text("fill_form", json!({"fields": fields})),
        r#"warning: the page then changed "Quantity" to "10""#
    );
}
