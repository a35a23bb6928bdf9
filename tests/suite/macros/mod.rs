//! Macros: Playwright's calls as steps, in a sandbox.

mod built_in;
mod calls;
mod limits;
mod safety;
mod stored;

use serde_json::{Value, json};
use wellworn_tests::{Agent, Response, Site};

/// Three tickets, each with a button that posts its id to `/close`, and a form that posts to `/save`.
fn desk() -> Site {
    Site::with(|request| match request.path.as_str() {
        "/" => {
            let row = |(id, who, age)| {
                format!(
                    "<tr data-id={id}><td>{who}</td><td class=age>{age}</td><td>\
                     <button onclick=\"fetch('/close?id={id}', {{method: 'POST'}})\">Close</button></td></tr>"
                )
            };
            let rows: String = [(1, "Ash", 40), (2, "Birch", 3), (3, "Cedar", 90)].map(row).concat();
            Some(Response::html(format!(
                "<title>Desk</title><h1>Tickets</h1><table><tbody>{rows}</table><p id=trap>${{SECRET:pass}}</p>
                 <form method=post action=/save><label>Note <input name=note></label>
                 <label>Password <input name=pass type=password></label><button>Save</button></form>"
            )))
        }
        "/close" => Some(Response::text("ok")),
        "/save" => Some(Response::html("<h1>Saved</h1>")),
        _ => None,
    })
}

const CLOSE_OLD: &str = "async (page, args) => {
    await page.goto('/');
    const closed = [];
    for (const row of await page.getByRole('row').all()) {
        if (Number(await row.locator('.age').textContent()) <= args.days) continue;
        await row.getByRole('button', { name: 'Close' }).click();
        closed.push(await row.getAttribute('data-id'));
    }
    return closed;
}";

/// A parameter of each POST to `path`.
fn posted(site: &Site, path: &str, param: &str) -> Vec<String> {
    let posts = site.requests().into_iter().filter(|it| it.method == "POST" && it.path == path);
    posts.map(|it| it.param(param).unwrap()).collect()
}

#[track_caller]
fn value(agent: &Agent, code: &str) -> Value {
    let mut report = agent.ok("run_code", json!({"code": code}));
    assert!(report["failure"].is_null(), "{code}\n{}", wellworn::model_text(&report));
    report["value"].take()
}

/// The failure of code that must halt with this error code and these words.
#[track_caller]
fn failure(agent: &Agent, code: &str, error_code: &str, words: &str) -> Value {
    halted(agent.ok("run_code", json!({"code": code})), error_code, words)
}

#[track_caller]
fn halted(mut report: Value, code: &str, words: &str) -> Value {
    let text = wellworn::model_text(&report);
    assert!(report["outcome"] == "halted" && report["failure"]["code"] == code, "{text}");
    assert!(report["failure"]["error"].as_str().unwrap().contains(words) && text.contains(words), "{text}");
    report["failure"].take()
}
