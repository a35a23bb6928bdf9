//! Server-rendered forms are read afresh on each run.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use serde_json::json;
use wellworn_tests::{Agent, Django, Response, journey, step};

use super::{approve, assert_sent, browserless, prove};
use crate::commits::app::{App, choose, click, fill, press, read, said};

#[test]
fn the_django_journey_leaves_the_same_data_by_both_engines() {
    let django = Django::start();
    let recorder = Agent::with(journey::grant_secrets);
    let (flow, _) = journey::record(&recorder, &django);
    recorder.approve_flow(&flow).unwrap();
    let run = |name: &str, has_browser: bool| {
        let agent = Agent::with(|config| {
            journey::grant_secrets(config);
            config.home = Some(recorder.home().to_owned());
            config.browser.executable = config
                .browser
                .executable
                .take()
                .filter(|_| has_browser)
                .or((!has_browser).then(|| "/nowhere".into()));
        });
        agent.ok("run_flow", json!({"name": flow, "args": journey::args(name, "same@example.test")}))
    };
    let by_browser = ["first", "second"].map(|name| run(name, true));
    approve(&recorder, &flow);
    let by_requests = run("zoë+3", false);
    assert_eq!(
        (said(&by_requests), &by_requests["engine"]),
        ("completed", &json!("http")),
        "{by_requests:#}"
    );
    assert_eq!(django.probe("zoë+3"), django.probe("second"));
    assert_eq!(
        by_requests["outputs"].to_string().replace("zoë+3", "second"),
        by_browser[1]["outputs"].to_string()
    );

    let taken = run("first", false);
    assert!(
        said(&taken) == "halted" && taken["text"].as_str().unwrap().contains("already exists"),
        "{taken:#}"
    );
    assert_eq!(django.probe("first")["count"], 1);
}

#[test]
fn a_field_that_the_task_does_not_touch_keeps_its_current_value_and_one_that_it_does_is_set() {
    let (app, state) = (App::new(""), Arc::new(Mutex::new(("old", "checked"))));
    let (served, serial) = (state.clone(), AtomicU64::new(0x5eed_1234_abcd));
    app.route("/", move |_| {
        let ((note, ticked), token) = (*served.lock(), serial.fetch_add(1, Ordering::SeqCst));
        Response::html(format!(
            "<form method=post action=/save><input type=hidden name=token value={token:x}>
            <label>Note <textarea name=note>{note}</textarea></label><label>Name <input name=name></label>
            <label>Size <select name=size><option value=s>Small<option value=m>Medium<option value=l>Large</select></label>
            <label><input type=checkbox name=news {ticked}> News</label><button name=go value=1>Save</button></form>"
        ))
    });
    let tick = step("check", json!({"target": {"label": "News"}}));
    let task = app.learn(
        [fill("Name", "Ann"), choose("Size", "Medium"), tick, press("Save")],
        json!({"name": "Ann", "size": "Medium"}),
    );
    prove(&app, &task, [json!({"name": "Bob", "size": "Small"}), json!({"name": "Cy", "size": "Medium"})]);

    *state.lock() = ("two\nlines", "");
    let sent = "/save token=5eed1234abd0&note=two%0D%0Alines&name=Di&size=l&news=on&go=1";
    assert_sent(&app, &task, json!({"name": "Di", "size": "large"}), &[sent]);
}

fn stock(app: &App, names: &[(u32, &str)]) {
    let row = |(id, name): &(u32, &str)| {
        format!(
            "<tr><td>{name}<span class=off> hidden</span><td>{}<td><form method=post action=/parts/{id}/retire><button>Retire</button></form>",
            id * 3
        )
    };
    let rows = String::from_iter(names.iter().map(row));
    app.page(
        "/",
        &format!("<style>.off {{display: none}}</style><table><tr><th>Part<th>Left<th>Do{rows}</table>"),
    );
}

#[test]
fn an_argument_picks_the_row_wherever_it_now_stands() {
    let app = App::new("");
    stock(&app, &[(4, "Bolt"), (5, "Nut"), (6, "Washer")]);
    let button =
        json!({"role": "button", "name": "Retire", "within": {"role": "row", "has": {"text": "Bolt"}}});
    let table = json!({"tool": "extract", "params": {"container": "table"}, "as": "parts"});
    let task = app.learn([table, step("click", json!({"target": button}))], json!({"part": "Bolt"}));
    prove(&app, &task, [json!({"part": "Nut"}), json!({"part": "Washer"})]);

    stock(&app, &[(9, "Nut cover"), (7, "Pin"), (5, "Nut")]);
    let report = assert_sent(&app, &task, json!({"part": "Nut"}), &["/parts/5/retire "]);
    let by_browser =
        task.agent.ok("run_flow", json!({"name": "job", "args": {"part": "Nut"}, "engine": "browser"}));
    assert_eq!(report["outputs"], by_browser["outputs"]);
}

#[test]
fn a_file_goes_in_a_multipart_form_and_only_from_an_allowed_folder() {
    let app = App::new(
        "<form method=post enctype=multipart/form-data action=/up><label>Title <input name=title></label>
        <label>Scan <input type=file name=scan></label><input type=file name=spare aria-label=Spare><button>Send</button></form>",
    );
    let task = app.start("/");
    for name in ["a.txt", "b.txt", "c.txt", "d \"4\".csv"] {
        std::fs::write(task.agent.home().join(name), format!("all of {name}")).unwrap();
    }
    task.agent.batch([
        fill("Title", "one"),
        step("upload", json!({"target": {"label": "Scan"}, "paths": ["a.txt"]})),
        press("Send"),
    ]);
    task.keep(json!({"title": "one", "file": "a.txt"}));
    prove(
        &app,
        &task,
        [json!({"title": "two", "file": "b.txt"}), json!({"title": "three", "file": "c.txt"})],
    );

    let [by_requests, by_browser] =
        [("http", browserless(&task)), ("browser", task.newcomer())].map(|(engine, agent)| {
            let args = json!({"title": "four", "file": task.agent.home().join("d \"4\".csv")});
            assert_eq!(
                agent.ok("run_flow", json!({"name": "job", "args": args, "engine": engine}))["engine"],
                engine
            );
            let kind = app
                .site
                .requests()
                .into_iter()
                .rfind(|it| it.path == "/up")
                .unwrap()
                .header("content-type")
                .unwrap()
                .to_owned();
            let boundary = kind.strip_prefix("multipart/form-data; boundary=").unwrap();
            let sent = app.writes().concat().replace(boundary, "edge").to_lowercase();
            Vec::from_iter(sent.lines().map(str::to_owned))
        });
    assert!(by_requests.contains(&"all of d \"4\".csv".to_owned()), "{by_requests:?}");
    assert_eq!(by_requests, by_browser);
    let outside = json!({"name": "job", "args": {"title": "five", "file": "/etc/hostname"}});
    browserless(&task).fails("run_flow", outside, wellworn::Code::NotAllowed);
}

#[test]
fn a_search_and_a_link_lead_to_a_text() {
    let app = App::new("<form action=/find><label>Query <input name=q></label><button>Find</button></form>");
    app.route("/find", |request| {
        let name = request.param("q").unwrap();
        Response::html(format!(
            "<ul><li><a href=/who?id=1{}>{name}</a><li><a href=/who?id=99>{name} Jr</a></ul>",
            name.len()
        ))
    });
    app.route("/who", |request| {
        Response::html(format!("<h1>Member</h1><p id=mail>box{}@shop.test", request.param("id").unwrap()))
    });
    let task = app.learn(
        [fill("Query", "Ann"), press("Find"), click("link", "Ann"), read("#mail")],
        json!({"name": "Ann"}),
    );
    prove(&app, &task, [json!({"name": "Beth"}), json!({"name": "Carla"})]);
    let report = assert_sent(&app, &task, json!({"name": "Di & Jo"}), &[]);
    assert_eq!(report["outputs"]["read"]["text"], "box17@shop.test");
}
