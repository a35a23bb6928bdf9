//! A page cannot forge a step, a password is never stored, and the bar is the person's alone.

use std::fs;

use serde_json::json;
use wellworn::Secret;
use wellworn_tests::{Person, Response};

use super::show;
use crate::commits::app::{App, ORDER_FORM};

#[test]
fn a_page_cannot_forge_a_step() {
    let forgery = "<input id=extra aria-label=Extra><label id=label><input type=checkbox id=box> Agree</label>
        <select id=list aria-label=List><option>a<option>b</select><button id=evil>Evil</button>
        <button onclick='setTimeout(forge)'>Start</button><p id=out></p><script>
        function forge() {
            for (const type of ['pointerdown', 'mousedown', 'pointerup', 'click']) evil.dispatchEvent(new PointerEvent(type, {bubbles: true}));
            extra.focus();
            extra.dispatchEvent(new KeyboardEvent('keydown', {key: 'x', bubbles: true}));
            document.execCommand('insertText', false, 'forged');
            box.focus(); label.click(); evil.focus(); evil.click();
            list.value = 'b'; list.dispatchEvent(new Event('input', {bubbles: true}));
            globalThis.wellwornTell?.(JSON.stringify({isDone: true}));
            document.querySelector('wellworn-bar').click();
            history.pushState(0, '', '/#away');
            onpopstate = () => out.textContent = 'Forged';
            history.back();
        }</script>";
    let app = App::new(&format!("{ORDER_FORM}{forgery}"));
    let shown = show(&app, &[], |person, _| {
        person.click("Start").sees("Forged");
        person.click("Item").types("tea").click("Order").sees("ok");
    });
    shown.assert_steps(&["Click “Start”", "Type {item} into “Item”", "Click “Order”"]);
}

#[test]
fn a_password_and_a_code_become_secrets_and_are_stored_nowhere() {
    let (wrong, right, code) = ("mistyped-horse", "correct-horse-9", "482913");
    let login = "<form method=post action=/login><label>User <input name=user></label>
        <label>Pass phrase <input type=password name=word></label><button>Sign in</button></form>";
    let app = App::new("");
    app.route("/", move |request| match request.header("cookie") {
        Some("in=1") => Response::html(ORDER_FORM),
        _ => Response::redirect("/login"),
    });
    app.route("/login", move |request| match request.param("word") {
        None => Response::html(login),
        Some(word) if word == right => Response::redirect("/code"),
        Some(_) => Response::html(format!("<p role=alert class=error>Wrong password</p>{login}")),
    });
    let boxes =
        "<input maxlength=1 name=c aria-label=Digit oninput=this.nextElementSibling.focus()>".repeat(6);
    app.route("/code", move |request| match request.method.as_str() {
        "GET" => Response::html(format!("<form method=post>{boxes}<button>Verify</button></form>")),
        _ => Response::redirect("/").header("Set-Cookie", "in=1"),
    });
    let shown = show(&app, &[], |person, _| {
        person.click("User").types(&format!("ada\t{wrong}\n")).sees("Wrong password");
        person.click("User").types(&format!("ada\t{right}")).sees("6. Type “•••” into “Pass phrase”");
        person.click("Sign in").click("Digit").types(code).click("Verify");
        person.click("Item").types("tea").click("Order").sees("ok");
    });
    assert_eq!(shown.result["secrets"], json!(["digit", "passPhrase"]), "{:#}", shown.result);
    let files = fs::read_dir(shown.agent.home()).unwrap().flatten().flat_map(|file| fs::read(file.path()));
    let stored =
        String::from_utf8_lossy(&files.collect::<Vec<_>>().concat()).into_owned() + &shown.result.to_string();
    assert!(
        stored.contains("passPhrase") && ![wrong, right, code].iter().any(|secret| stored.contains(secret))
    );

    let secrets = [("passPhrase", Secret::new(right)), ("digit", Secret::new("111222"))];
    shown.replay_with(
        |config| config.secrets.extend(secrets.map(|(name, secret)| (name.to_owned(), secret))),
        json!({"item": "jam"}),
        &[&format!("/login user=ada&word={right}"), "/code c=1&c=1&c=1&c=2&c=2&c=2", "/orders item=jam"],
    );
}

#[test]
fn the_bar_works_over_a_modal_dialog_and_under_a_strict_policy_and_then_is_gone() {
    let app = App::new("");
    let script =
        "document.querySelector('button').onclick = () => document.querySelector('dialog').showModal();
        addEventListener('click', () => document.title += '!', true)";
    app.answer("/app.js", Response::bytes("text/javascript", script));
    let page = Response::html(
        "<title>Clicks</title><button>Open</button><dialog>Hello</dialog><script src=/app.js></script>",
    );
    let policy = "default-src 'none'; script-src 'self'; require-trusted-types-for 'script'";
    app.answer("/", page.header("Content-Security-Policy", policy));
    let mut done = (0.0, 0.0);
    let shown = show(&app, &[], |person, _| {
        done = person.sees("Done");
        person.click("Keep text").click("Keep text").click("Open").sees("Hello");
        person.click_at(done, 1);
        wellworn_tests::eventually("the bar to go", || {
            person.0.eval("!document.querySelector('wellworn-bar')").as_bool().filter(|it| *it)
        });
    });
    assert!(done.1 > 200.0, "the bar has lost its style");
    shown.assert_steps(&["Click “Open”"]);
    let mut person = Person::at(&shown.browser.socket, &app.site.url("/"));
    assert_eq!(person.0.eval("document.title"), "Clicks!", "the page heard a press on the bar");
    shown.agent.ok("reload", json!({}));
    assert!(!shown.agent.text("scout", json!({})).contains("Done") && !person.sees_now("Done"));
}
