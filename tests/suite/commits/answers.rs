//! A commit is seen through: it is waited for, and what comes of it is checked.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Barrier};

use serde_json::json;
use wellworn_tests::{Agent, Response, step};

use super::app::{App, ORDER_FORM, fill, order_page, press, said};

#[test]
fn a_run_does_not_end_before_its_own_debounced_save() {
    let app = App::new(
        "<label>Title <input id=t oninput=\"clearTimeout(window.h);
        h = setTimeout(() => fetch('/save', {method: 'POST', body: t.value}), 1500)\"></label><button>Done</button>",
    );
    let task = app.learn([fill("Title", "old"), press("Done")], json!({"title": "old"}));
    task.assert_replay(json!({"title": "new"}), "completed", &["/save new"]);
}

#[test]
fn a_file_that_leaves_after_its_step_is_that_steps_commit() {
    let app = App::new(
        "<label>File <input type=file id=file></label><div id=more hidden><label>Title <input id=heading></label>
        <button onclick=\"fetch('/title', {method: 'POST', body: heading.value})\">Update</button></div><script>
        file.onchange = async () => {
          for (const end = Date.now() + 700; Date.now() < end;) await file.files[0].arrayBuffer();
          await fetch('/upload', {method: 'POST', body: file.files[0]});
          more.hidden = false;
        }</script>",
    );
    let task = app.start("/");
    std::fs::write(task.agent.home().join("gull.txt"), "a gull").unwrap();
    task.agent.batch([step("upload", json!({"target": {"label": "File"}, "paths": ["gull.txt"]}))]);
    app.await_write("/upload");
    task.agent.batch([fill("Title", "First"), press("Update")]);
    task.keep(json!({"title": "First"}));
    task.assert_replay(json!({"title": "Second"}), "completed", &["/upload a gull", "/title Second"]);
}

#[test]
fn a_commit_behind_a_read_that_is_still_open_leaves_the_run_in_doubt() {
    let app = App::ordering_by("await fetch('/stock'); post('/orders', item.value)");
    let task = app.learn_order();
    let halted = Arc::new(Barrier::new(2));
    let waiting = halted.clone();
    app.route("/stock", move |_| {
        waiting.wait();
        Response::text("3")
    });
    let report = task.replay(json!({"item": "jam"}));
    halted.wait();
    assert_eq!(
        (said(&report), &report["failure"]["recovery"]),
        ("halted", &json!("verify_first")),
        "{report:#}"
    );
}

#[test]
fn a_commit_that_never_leaves_is_not_a_success() {
    let app = App::ordering_by("post('/orders', item.value)");
    let task = app.learn_order();
    app.page("/", &order_page(""));
    task.assert_replay(json!({"item": "jam"}), "halted", &[]);
}

#[test]
fn a_commit_that_had_no_answer_when_it_was_recorded_is_still_checked() {
    let app = App::ordering_by("post('/orders', item.value)");
    let recorded = Arc::new(Barrier::new(2));
    let waiting = recorded.clone();
    app.route("/orders", move |_| {
        waiting.wait();
        Response::text("ok")
    });
    let task = app.start("/");
    let order = json!({"tool": "click", "params": {"target": {"text": "Order"}, "timeoutMs": 4000}});
    task.agent.ok("batch", json!({"steps": [fill("Item", "tea"), order]}));
    task.keep(json!({"item": "tea"}));
    recorded.wait();
    app.answer("/orders", Response::text("").status(500));
    task.assert_replay(json!({"item": "jam"}), "halted", &["/orders jam"]);
}

#[test]
fn a_new_error_refuses_a_commit_however_it_is_styled() {
    let app = App::ordering_by(
        "const said = await (await post('/orders', item.value)).text();
        if (said == 'alert') alert('Error: could not save'); else out.innerHTML = said",
    );
    app.answer("/orders", Response::text(""));
    let task = app.learn_order();
    for error in [
        "<div role=alert>Error: could not save</div>",
        "<div role=alert class='bg-red-100 text-red-700'>Could not save</div>",
        "<section aria-live=polite><ol><li data-type=error>Could not save</li></ol></section>",
        "<li role=status class='destructive border-destructive'>Could not save</li>",
        "<div role=status aria-live=polite class=go3958317564>Could not save</div>",
        "alert",
    ] {
        app.answer("/orders", Response::text(error));
        assert_eq!(said(&task.replay(json!({"item": "jam"}))), "halted", "{error}");
    }
    app.answer("/orders", Response::text("<div role=status>Saved, with no errors</div>"));
    assert_eq!(said(&task.replay(json!({"item": "jam"}))), "completed");
}

#[test]
fn json_that_turns_from_success_to_failure_refuses_a_commit() {
    let app = App::ordering_by("await (await post('/orders', item.value)).json()");
    app.answer("/orders", Response::json(json!({"ok": true, "id": 17})));
    let task = app.learn_order();
    for (answer, outcome) in [
        (json!({"ok": true, "id": 18}), "completed"),
        (json!({"ok": false}), "halted"),
        (json!({"errors": [{"message": "out of stock"}]}), "halted"),
    ] {
        app.answer("/orders", Response::json(answer));
        task.assert_replay(json!({"item": "jam"}), outcome, &["/orders jam"]);
    }
}

#[test]
fn a_commit_that_lands_somewhere_else_is_refused() {
    for (good, also_good, bad) in [
        ("/checkout/success", "/checkout/success", "/checkout/failed"),
        ("/pay?status=ok", "/pay?status=ok", "/pay?status=declined"),
        ("/orders/1234", "/orders/1235", "/orders/error"),
    ] {
        let app = App::new(ORDER_FORM);
        app.answer("/orders", Response::redirect(good));
        let task = app.learn_order();
        for (to, outcome) in [(also_good, "completed"), (bad, "halted")] {
            app.answer("/orders", Response::redirect(to));
            task.assert_replay(json!({"item": "jam"}), outcome, &["/orders item=jam"]);
        }
    }
}

#[test]
fn a_commit_that_the_browser_sends_again_is_reported() {
    let app = App::new(ORDER_FORM);
    let task = app.learn_order();
    let has_dropped = AtomicBool::new(false);
    app.route("/orders", move |_| match has_dropped.swap(true, Ordering::SeqCst) {
        true => Response::text("ok"),
        // A server that dies over a request takes a while about it.
        false => Response::hang_up(std::time::Duration::from_millis(500)),
    });
    let twice = ["/orders item=jam"; 2];
    let report = task.assert_replay(json!({"item": "jam"}), "completed_with_warnings", &twice);
    assert!(wellworn::model_text(&report).contains("twice"), "{report:#}");
}

#[test]
fn a_macro_whose_commit_is_refused_says_so() {
    let (app, agent) = (App::ordering_by("post('/orders', item.value)"), Agent::start());
    let code = "async (page) => {
        await page.goto('/');
        await page.getByLabel('Item').fill('tea');
        await page.getByRole('button').click();
    }";
    let definition = json!({"name": "order", "description": "Order tea", "origin": app.site.origin(),
        "sideEffects": "mutating", "code": code});
    agent.add_macro(&definition, false).unwrap();
    let added = agent.ok("show_macro", json!({"name": "order"}));
    agent.approve_macro("order", added["fingerprint"].as_str().unwrap()).unwrap();
    for (status, outcome) in
        [(200, "completed"), (422, "completed_with_errors"), (500, "completed_with_errors")]
    {
        app.answer("/orders", Response::text("").status(status));
        let report = agent.ok("run_macro", json!({"name": "order"}));
        assert_eq!((said(&report), app.writes()), (outcome, vec!["/orders tea".to_owned()]), "{report:#}");
    }
}
