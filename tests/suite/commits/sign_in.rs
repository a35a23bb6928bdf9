//! A sign-in belongs to its site, and serves every flow there.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use wellworn::Rows;
use wellworn_tests::{Request, Response, step};

use super::app::{App, ORDER_FORM, PASSWORD, Task, click, fill, order_page, press, read, said, socket};

const LOGIN_FORM: &str =
    "<h1>Log in</h1><form method=post action=/login><label>User <input name=user></label>
    <label>Password <input type=password name=password></label><button>Log in</button></form>";
const CODE_FORM: &str = "<h1>Two-factor</h1><form method=post action=/code>
    <label>Code <input name=code autocomplete=one-time-code></label><button>Verify</button></form>";

fn log_in() -> [Value; 3] {
    [fill("User", "admin"), fill("Password", "${SECRET:pass}"), press("Log in")]
}

#[derive(Default)]
struct Books {
    sessions: HashSet<String>,
    sign_ins: usize,
    codes: Vec<String>,
    orders: Vec<String>,
    /// Every session ends when the order with this number is sent, just ahead of it.
    expires_at: Option<usize>,
}

impl Books {
    fn knows(&self, request: &Request) -> bool {
        request.header("Cookie").is_some_and(|cookie| self.sessions.contains(cookie))
    }

    fn let_in(&mut self) -> Response {
        self.sign_ins += 1;
        let cookie = format!("session={}", self.sign_ins);
        self.sessions.insert(cookie.clone());
        Response::redirect("/").header("Set-Cookie", cookie)
    }
}

type Route = Box<dyn Fn(&Request, &mut Books) -> Response + Send + Sync>;

/// `home` is behind a password, and behind a one-time code too if `asks_for_code`.
fn shop(home: &'static str, asks_for_code: bool) -> (App, Arc<Mutex<Books>>) {
    let (app, books) = (App::new(""), Arc::<Mutex<Books>>::default());
    let route = |path, answer: Route| {
        let books = books.clone();
        app.route(path, move |request| answer(request, &mut books.lock()));
    };
    let to_login = || Response::redirect("/login");
    route(
        "/",
        Box::new(move |request, books| if books.knows(request) { Response::html(home) } else { to_login() }),
    );
    route(
        "/login",
        Box::new(move |request, books| match request.param("password") {
            Some(password) if password == PASSWORD && asks_for_code => Response::redirect("/code"),
            Some(password) if password == PASSWORD => books.let_in(),
            _ => Response::html(LOGIN_FORM),
        }),
    );
    route(
        "/code",
        Box::new(|request, books| {
            let Some(code) = request.param("code") else { return Response::html(CODE_FORM) };
            let is_used = books.codes.contains(&code);
            books.codes.push(code);
            if is_used { Response::html(CODE_FORM) } else { books.let_in() }
        }),
    );
    route(
        "/orders",
        Box::new(move |request, books| {
            let placed = books.orders.len();
            if books.expires_at.take_if(|at| *at == placed).is_some() {
                books.sessions.clear();
            }
            if !books.knows(request) {
                return to_login();
            }
            books.orders.push(request.param("item").unwrap_or_else(|| request.text()));
            Response::html("<p role=status>Order placed</p>")
        }),
    );
    (app, books)
}

fn learn_order<'a>(app: &'a App, books: &Mutex<Books>, sign_in: Vec<Value>) -> Task<'a> {
    let task =
        app.learn(sign_in.into_iter().chain([fill("Item", "tea"), press("Order")]), json!({"item": "tea"}));
    books.lock().orders.clear();
    task
}

/// Each row's status.
fn run_rows(task: &Task, items: &[&str], jobs: usize) -> Vec<Value> {
    let mut rows = Rows::new("job", task.agent.home().join("rows.csv"));
    rows.jobs = jobs;
    std::fs::write(&rows.file, format!("item\n{}", items.join("\n"))).unwrap();
    let result = task.newcomer().run_rows(&rows, |_| ControlFlow::Continue(())).unwrap();
    result["rows"].as_array().unwrap().iter().map(|row| row["status"].clone()).collect()
}

#[test]
fn a_task_that_was_done_signed_in_gives_a_flow_that_runs_signed_out() {
    let (app, books) = shop(ORDER_FORM, false);
    let task = app.start("/");
    task.agent.batch(log_in());
    task.agent.ok("finish_task", json!({"success": false}));
    task.agent.ok("start_task", json!({"intent": "order an item", "url": app.site.url("/")}));
    task.agent.batch([fill("Item", "tea"), press("Order")]);
    assert_eq!(task.keep(json!({"item": "tea"}))["warnings"], Value::Null);

    let agent = task.newcomer();
    for item in ["jam", "bun"] {
        assert_eq!(said(&agent.ok("run_flow", json!({"name": "job", "args": {"item": item}}))), "completed");
    }
    let books = books.lock();
    assert_eq!((books.orders.join(" "), books.sign_ins), ("tea jam bun".to_owned(), 2));
}

#[test]
fn jobs_share_one_sign_in_and_no_code_is_sent_twice() {
    let (app, books) = shop(ORDER_FORM, true);
    let sign_in = log_in().into_iter().chain([fill("Code", "${SECRET:otp}"), press("Verify")]);
    let task = learn_order(&app, &books, sign_in.collect());
    let items = ["bolt", "clamp", "dowel", "eyelet", "flange"];
    assert_eq!(run_rows(&task, &items, 3), ["done"; 5]);
    assert_eq!(run_rows(&task, &["grommet", "hinge"], 1), ["done"; 2]);

    let mut books = books.lock();
    books.orders.sort();
    assert_eq!(books.orders, [&items[..], &["grommet", "hinge"]].concat());
    assert_eq!((books.codes.len(), books.sign_ins), (3, 3));
}

#[test]
fn a_row_whose_commit_bounces_to_the_login_page_is_done_only_if_it_arrived() {
    let (app, books) = shop(ORDER_FORM, false);
    let task = learn_order(&app, &books, log_in().into());
    books.lock().expires_at = Some(1);
    let items = ["bolt", "clamp", "dowel"];
    let statuses = run_rows(&task, &items, 1);
    let done = Vec::from_iter(items.into_iter().zip(statuses).filter(|(_, it)| it == "done").map(|it| it.0));
    assert_eq!(books.lock().orders, done);
    assert!(done.contains(&"bolt"));
}

#[test]
fn a_session_that_expires_before_the_commit_signs_in_once_and_starts_again() {
    let (app, books) = shop("<a href=/new>New order</a>", false);
    let (ledger, expires) = (books.clone(), Arc::new(AtomicBool::new(false)));
    let will_expire = expires.clone();
    app.route("/new", move |request| {
        if will_expire.swap(false, Ordering::SeqCst) {
            ledger.lock().sessions.clear();
        }
        if ledger.lock().knows(request) { Response::html(ORDER_FORM) } else { Response::redirect("/login") }
    });
    let opening = log_in().into_iter().chain([click("link", "New order")]);
    let task = learn_order(&app, &books, opening.collect());
    expires.store(true, Ordering::SeqCst);
    let report = task.agent.ok("run_flow", json!({"name": "job", "args": {"item": "jam"}}));
    let books = books.lock();
    assert_eq!((said(&report), books.orders.join(" "), books.sign_ins), ("completed", "jam".to_owned(), 2));
}

#[test]
fn a_refused_password_is_not_tried_again_with_a_new_code() {
    let app = App::new(
        "<form method=post><label>Password <input type=password name=password></label>
        <label>Code <input name=code></label><button>Log in</button></form>",
    );
    let fields = json!({"Password": "pass", "Code": "otp"});
    let mut login =
        step("login", json!({"url": app.site.url("/"), "fields": fields, "marker": {"text": "Welcome"}}));
    (login["onError"], login["params"]["timeoutMs"]) = (json!("continue"), json!(4000));
    app.start("/").agent.ok("batch", json!({"steps": [login, login, login]}));
    assert_eq!(app.writes().len(), 1);
}

#[test]
fn a_token_that_is_renewed_on_the_way_is_no_write() {
    let app = App::ordering_by(
        "const ask = () => fetch('/stock?item=' + item.value);
        let answer = await ask();
        if (answer.status == 401) {
          await post('/oauth/token', new URLSearchParams({grant_type: 'refresh_token', refresh_token: 'made-up'}));
          answer = await ask();
        }
        out.textContent = item.value + ': ' + await answer.text()",
    );
    let task = app.learn([fill("Item", "pears"), press("Order"), read("#out")], json!({"item": "pears"}));
    let is_fresh = AtomicBool::new(false);
    app.route("/stock", move |_| {
        Response::text("17").status(if is_fresh.swap(true, Ordering::SeqCst) { 200 } else { 401 })
    });
    let renewal = "/oauth/token grant_type=refresh_token&refresh_token=made-up";
    let report = task.assert_replay(json!({"item": "plums"}), "completed", &[renewal]);
    assert_eq!(report["outputs"]["read"]["text"], "plums: 17");
}

#[test]
fn the_name_that_signed_in_picks_no_row() {
    let posts = "<table><tr><th><th>Title<th>Author
        <tr><td><input type=checkbox aria-label='Select Ferry' value=Ferry><td>Ferry - draft<td>admin
        <tr><td><input type=checkbox aria-label='Select Soup' value=Soup><td>Soup - draft<td>mira</table>
        <button onclick=\"fetch('/orders', {method: 'POST', body: document.querySelector(':checked').value})\">Pin</button>";
    let (app, books) = shop(posts, false);
    let pin = [step("check", json!({"selector": "input[value=Ferry]"})), press("Pin")];
    let task = app.learn(log_in().into_iter().chain(pin), json!({"title": "Ferry"}));
    assert_eq!(said(&task.replay(json!({"title": "Soup"}))), "completed");
    assert_eq!(books.lock().orders, ["Ferry", "Soup"]);
}

#[test]
fn a_sign_in_that_goes_by_socket_is_the_sites_too() {
    let (url, _heard) = socket(|message| {
        // Checking a password takes a server longer than noting a field, whose answer ends the step.
        std::thread::sleep(Duration::from_millis(if message == "submit" { 300 } else { 0 }));
        Some(if message == "submit" { "in" } else { "ok" })
    });
    let app = App::new("");
    app.route("/", |request| match request.header("Cookie") {
        Some(_) => {
            Response::html(order_page("post('/orders', item.value)") + "<script>new WebSocket('/')</script>")
        }
        None => Response::redirect("/login"),
    });
    app.page("/login", &format!(
        "<label>User <input></label><label>Password <input type=password></label>
        <button disabled onclick=\"socket.send('submit')\">Log in</button><script>
        const socket = new WebSocket('{url}');
        socket.onopen = () => document.querySelector('button').disabled = false;
        onchange = (event) => socket.send('field ' + event.target.value);
        socket.onmessage = ({{data}}) => {{ if (data == 'in') {{ document.cookie = 'in=1'; location = '/' }} }}</script>"
    ));
    let steps = log_in().into_iter().chain([fill("Item", "tea"), press("Order")]);
    let task = app.learn(steps, json!({"item": "tea"}));
    task.assert_replay(json!({"item": "jam"}), "completed", &["/orders jam"]);
    let signed_in = task.agent.ok("run_flow", json!({"name": "job", "args": {"item": "bun"}}));
    assert_eq!(
        (said(&signed_in), app.writes()),
        ("completed", vec!["/orders bun".to_owned()]),
        "{signed_in}"
    );
}
