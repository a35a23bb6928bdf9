//! What a task costs the first time: one call if its steps are known, and little to read if they are not.

use serde_json::{Value, json};
use wellworn::Code;
use wellworn_tests::{Agent, Response, step};

use crate::commits::app::{App, ORDER_FORM, click, fill, owned, press, said};

fn tools(agent: &Agent, flow: &str) -> Vec<String> {
    let flow: Value = agent.export_flow(flow).unwrap().parse().unwrap();
    flow["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["tool"].as_str().unwrap_or("forEach").to_owned())
        .collect()
}

#[test]
fn one_call_does_the_task_and_saves_its_flow() {
    let (app, agent) = (App::new(ORDER_FORM), Agent::start());
    let finish = json!({"name": "job", "args": {"goods": "tea"}});
    let call = json!({"intent": "order", "url": app.site.url("/"), "steps": [fill("Item", "tea"), press("Order")], "finish": finish});
    let done = agent.ok("start_task", call);
    assert_eq!(
        (said(&done), &done["flow"]["name"], app.writes()),
        ("completed", &json!("job"), owned(&["/orders item=tea"]))
    );
    assert!(done["text"].as_str().unwrap().contains("saved flow job"), "{done:#}");

    agent.approve_flow("job").unwrap();
    agent.ok("run_flow", json!({"name": "job", "args": {"goods": "jam"}}));
    assert_eq!(app.writes(), ["/orders item=jam"]);
}

#[test]
fn finish_applies_only_if_every_step_passed_and_a_later_batch_can_end_the_task() {
    let (app, agent) = (App::new(ORDER_FORM), Agent::start());
    let missing = step("click", json!({"target": {"text": "Buy"}, "timeoutMs": 50}));
    let call = json!({"intent": "order", "url": app.site.url("/"), "steps": [fill("Item", "tea"), missing], "finish": {"success": true}});
    let halted = agent.ok("start_task", call);
    assert_eq!((said(&halted), &halted["flow"]), ("halted", &Value::Null));

    let done = agent.ok("batch", json!({"steps": [press("Order")], "finish": {"args": {"item": "coffee"}}}));
    assert!(
        said(&done) == "completed" && done["text"].as_str().unwrap().contains("the task is still open"),
        "{done:#}"
    );
    agent.ok("finish_task", json!({"success": true}));
    assert_eq!((tools(&agent, "order"), app.writes().len()), (owned(&["navigate", "type", "click"]), 1));
}

#[test]
fn a_bad_finish_or_bad_steps_are_refused_before_anything_is_sent() {
    let (app, agent) = (App::new(ORDER_FORM), Agent::start());
    let steps = json!([fill("Item", "tea"), press("Order")]);
    for more in [
        json!({"finish": {}}),
        json!({"steps": steps, "finish": {"nmae": "x"}}),
        json!({"steps": [{"params": {}}]}),
    ] {
        let mut call = json!({"intent": "order", "url": app.site.url("/")});
        call.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        agent.fails("start_task", call, Code::BadInput);
    }
    agent.fails("batch", json!({"steps": steps, "finish": {}}), Code::BadInput);
    assert!(app.site.requests().is_empty());
}

const ORDERING: &str =
    "await page.getByLabel('Item').fill('tea'); await page.getByRole('button', {name: 'Order'}).click();";

fn learn_code(app: &App, code: &str) -> Agent {
    let agent = Agent::start();
    let (steps, finish) = ([step("run_code", json!({"code": code}))], json!({"name": "job"}));
    let done = agent.ok(
        "start_task",
        json!({"intent": "order", "url": app.site.url("/"), "steps": steps, "finish": finish}),
    );
    assert!(done["flow"].is_object(), "{done:#}");
    app.writes();
    agent
}

#[test]
fn code_in_playwrights_style_compiles_to_its_steps_and_is_checked_as_they_are() {
    let app = App::new(ORDER_FORM);
    app.route("/orders", |request| {
        Response::html(format!("<p id=done>Ordered {}", request.param("item").unwrap()))
    });
    let agent = learn_code(
        &app,
        &format!(
            "{ORDERING} await page.locator('#done').waitFor(); return {{said: await page.innerText('#done')}}"
        ),
    );
    assert_eq!(tools(&agent, "job"), ["navigate", "type", "click", "wait_for_selector", "get_text"]);
    agent.approve_flow("job").unwrap();
    let report = agent.ok("run_flow", json!({"name": "job", "args": {"item": "jam"}}));
    assert_eq!(
        (&report["outputs"]["text"]["text"], app.writes()),
        (&json!("Ordered jam"), owned(&["/orders item=jam"]))
    );

    app.page("/", &ORDER_FORM.replace("/orders", "/purge"));
    let report = agent.ok("run_flow", json!({"name": "job", "args": {"item": "rice"}}));
    assert_eq!((said(&report), app.writes().len()), ("halted", 0));
}

#[test]
fn code_that_decides_or_computes_by_what_it_reads_stays_one_step() {
    let app = App::new(&format!("<p id=left>3</p>{ORDER_FORM}"));
    app.page("/orders", "<p id=left>2</p>");
    for code in [
        format!("if (await page.innerText('#left') > 0) {{ {ORDERING} }}"),
        format!("const left = await page.innerText('#left'); {ORDERING} return left"),
        format!("{ORDERING} return Number(await page.innerText('#left')) * 2"),
        format!("await page.getByText('Accept').click({{timeout: 50}}).catch(() => {{}}); {ORDERING}"),
        format!("{ORDERING} if (await page.locator('.error').isVisible()) throw 'refused'"),
    ] {
        assert_eq!(tools(&learn_code(&app, &code), "job"), ["navigate", "run_code"], "{code}");
    }
}

fn with_menu(app: &App) {
    let links =
        String::from_iter(["Orders", "Stock", "People", "Help"].map(|it| format!("<a href=/{it}>{it}</a> ")));
    app.page("/", &format!("<nav aria-label=Site>{links}</nav><main><h1>Home</h1></main>"));
    app.page(
        "/Orders",
        &format!("<nav aria-label=Site>{links}<a href=/old>Archive</a></nav><main>{ORDER_FORM}</main>"),
    );
}

#[test]
fn a_scout_folds_a_menu_that_was_shown_on_an_earlier_page_until_it_is_asked_again() {
    let app = App::new("");
    with_menu(&app);
    let agent = Agent::at(&app.site.url("/"));
    assert!(agent.text("scout", json!({})).contains("\"People\""));
    agent.click("Orders");
    let scouted = agent.ok("scout", json!({}));
    let text = scouted["text"].as_str().unwrap();
    assert!(
        !text.contains("People")
            && text.contains("\"Archive\"")
            && text.contains("and 4 as on earlier pages"),
        "{text}"
    );
    assert_eq!(scouted["links"].as_array().unwrap().len(), 5);
    assert!(agent.text("scout", json!({})).contains("\"People\""));
}

#[test]
fn start_task_tells_what_has_worked_on_the_pages_ahead() {
    let app = App::new("");
    with_menu(&app);
    let task = app.learn([click("link", "Orders"), fill("Item", "tea"), press("Order")], json!({}));
    let started =
        task.newcomer().text("start_task", json!({"intent": "weigh the kettle", "url": app.site.url("/")}));
    let ahead =
        started.lines().find(|line| line.starts_with("on /Orders: ")).unwrap_or_else(|| panic!("{started}"));
    assert!(ahead.contains("\"Item\"") && ahead.contains("button \"Order\""), "{ahead}");
}
