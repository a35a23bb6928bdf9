//! A replay writes to the record that was meant, with the request that was recorded, or not at all.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use wellworn_tests::{Agent, Response, Site, step};

/// Serves one page at every address, and answers every write with a page of its own.
struct Stage {
    agent: Agent,
    site: Site,
    html: Arc<Mutex<String>>,
}

impl Stage {
    /// Records `steps` on `html`, which is at `path`.
    fn learn(path: &str, html: &str, steps: &[Value], args: Value) -> Self {
        let html = Arc::new(Mutex::new(html.to_owned()));
        let served = html.clone();
        let site = Site::with(move |request| {
            let page = match request.param("name").as_deref() {
                _ if request.method == "GET" => served.lock().clone(),
                Some("taken") => "<p class=error>That name is taken</p>".to_owned(),
                _ => "<p>Done</p>".to_owned(),
            };
            Some(Response::html(page).header("Cache-Control", "no-store"))
        });
        let agent = Agent::start();
        agent.ok("start_task", json!({"intent": "task", "url": site.url(path)}));
        let at_site =
            |step: &Value| step.to_string().replace("SITE", &site.origin()).parse::<Value>().unwrap();
        agent.batch(steps.iter().map(at_site));
        let finished = agent.ok("finish_task", json!({"success": true, "args": args}));
        agent.approve_flow("task").unwrap_or_else(|_| panic!("{finished}"));
        Self { agent, site, html }
    }

    /// Gives the outcome, and the writes that reached the server.
    #[track_caller]
    fn expect(&self, html: &str, args: Value, outcome: &str, writes: &[&str]) {
        html.clone_into(&mut self.html.lock());
        let before = self.site.requests().len();
        let report = self.agent.ok("run_flow", json!({"name": "task", "args": args}));
        let sent =
            self.site.requests().split_off(before).into_iter().filter(|request| request.method != "GET");
        let flow = self.agent.export_flow("task").unwrap();
        let seen = (report["outcome"].as_str().unwrap(), Vec::from_iter(sent.map(|request| request.path)));
        assert_eq!(
            seen,
            (outcome, Vec::from_iter(writes.iter().map(|it| (*it).to_owned()))),
            "{}\n{flow}",
            report["text"]
        );
    }
}

fn click(text: &str) -> Value {
    step("click", json!({"target": {"role": "button", "name": text}}))
}

fn enter(text: &str) -> Value {
    step("type", json!({"selector": "#q", "text": text}))
}

fn button(action: &str, name: &str) -> String {
    format!("<form method=post action={action}><button>{name}</button></form>")
}

const SEARCH: &str = "<label>Search <input id=q></label>";

#[test]
fn a_card_that_a_search_left_alone_is_still_found_by_the_value() {
    let card = |id: u32, name: &str| {
        format!("<div><div>{name}</div>{}</div>", button(&format!("/u/{id}/delete"), "Delete"))
    };
    let page = |cards: &[String]| format!("{SEARCH}<section>{}</section>", cards.concat());
    let stage = Stage::learn("/", &page(&[card(15, "Fir")]), &[enter("Fir"), click("Delete")], json!({}));
    stage.expect(&page(&[card(16, "Ashwood")]), json!({"search": "Ash"}), "halted", &[]);
    stage.expect(
        &page(&[card(16, "Ashwood"), card(17, "Ash")]),
        json!({"search": "Ash"}),
        "completed",
        &["/u/17/delete"],
    );
}

#[test]
fn a_value_picks_its_row_only_in_the_recorded_column() {
    let row = |id: u32, name: &str, owner: &str| {
        format!("<tr><td>{name}<td>{owner}<td>{}", button(&format!("/u/{id}/delete"), "Delete"))
    };
    let page = |rows: &[String]| format!("{SEARCH}<table><tr><th>Name<th>Owner<th>{}</table>", rows.concat());
    let stage =
        Stage::learn("/", &page(&[row(1, "fir", "ash")]), &[enter("fir"), click("Delete")], json!({}));
    stage.expect(&page(&[row(2, "oak", "elm")]), json!({"search": "elm"}), "halted", &[]);
    stage.expect(
        &page(&[row(2, "oak", "elm"), row(3, "elm", "ash")]),
        json!({"search": "elm"}),
        "completed",
        &["/u/3/delete"],
    );
}

#[test]
fn with_no_argument_a_write_goes_to_the_recorded_row_or_card() {
    let row = |id: u32, state: &str, job: &str| {
        format!("<tr><td>{state}<td>{job}<td>{}", button(&format!("/job/{id}/stop"), "Stop"))
    };
    let stage =
        Stage::learn("/", &format!("<table>{}", row(1, "Queued", "backup")), &[click("Stop")], json!({}));
    stage.expect(&format!("<table>{}", row(2, "Queued", "billing")), json!({}), "halted", &[]);
    let both = format!("<table>{}{}", row(2, "Queued", "billing"), row(1, "Queued", "backup"));
    stage.expect(&both, json!({}), "completed", &["/job/1/stop"]);

    let card =
        |id: u32, name: &str| format!("<h2>Invoice {name}</h2>{}", button(&format!("/bill/{id}/pay"), "Pay"));
    Stage::learn("/", &card(7, "Acme"), &[click("Pay")], json!({})).expect(
        &card(8, "Birch"),
        json!({}),
        "halted",
        &[],
    );
}

#[test]
fn a_write_keeps_its_verb_its_operation_and_its_argument_s_id() {
    let form = |action: &str, operation: &str| {
        button(action, "Go")
            .replace("<button>", &format!("<input type=hidden name=action value={operation}><button>"))
    };
    let stage =
        Stage::learn("/users/15", &form("/users/15/disable", "soft"), &[click("Go")], json!({"id": 15}));
    for (action, operation) in
        [("/users/9/delete", "soft"), ("/users/9/disable", "hard"), ("/users/1/disable", "soft")]
    {
        stage.expect(&form(action, operation), json!({"id": 9}), "halted", &[]);
        stage.agent.approve_flow("task").unwrap();
    }
    stage.expect(&form("/users/9/disable", "soft"), json!({"id": 9}), "completed", &["/users/9/disable"]);
}

#[test]
fn a_step_sends_no_write_beyond_the_recorded_ones() {
    let page = |more: &str| {
        format!("<button onclick=\"fetch('/item', {{method: 'DELETE'}}).then(() => {more})\">Go</button>")
    };
    let stage = Stage::learn("/", &page("0"), &[click("Go")], json!({}));
    for more in ["fetch('/item', {method: 'DELETE'})", "fetch('/purge', {method: 'POST'})"] {
        stage.expect(&page(more), json!({}), "completed_with_warnings", &["/item"]);
    }
}

#[test]
fn a_confirmation_that_asks_something_else_gets_no_yes() {
    let native = |question: &str| {
        format!("<button onclick=\"confirm('{question}') && fetch('/go', {{method: 'POST'}})\">Go</button>")
    };
    let stage = Stage::learn(
        "/",
        &native("Remove one item?"),
        &[step("dialog", json!({"accept": true})), click("Go")],
        json!({}),
    );
    stage.expect(&native("Remove 1 item now?"), json!({}), "completed", &["/go"]);
    stage.expect(&native("Delete your whole account?"), json!({}), "halted", &[]);

    let modal = |question: &str| {
        format!("{SEARCH}<div role=dialog><h2>{question}</h2>{}</div>", button("/go", "Yes"))
    };
    let stage = Stage::learn("/", &modal("Move to the bin?"), &[enter("x"), click("Yes")], json!({}));
    stage.expect(&modal("Delete all files?"), json!({"search": "y"}), "halted", &[]);
}

#[test]
fn a_field_is_told_from_a_namesake_by_its_heading_and_what_it_is_sent_as() {
    let form = |heading: &str, field: &str| {
        format!(
            "<form method=post action=/save><h2>{heading}</h2><label>Email <input name={field}></label><button>Save</button></form>"
        )
    };
    let steps = [step("type", json!({"target": {"label": "Email"}, "text": "a"})), click("Save")];
    let stage = Stage::learn("/", &form("Profile", "email"), &steps, json!({}));
    stage.expect(&form("Hand the account over", "heir"), json!({"email": "b"}), "halted", &[]);
    let with_footer = form("Profile", "email") + "<h2>News</h2><label>Email <input name=reader></label>";
    stage.expect(&with_footer, json!({"email": "b"}), "completed", &["/save"]);
    assert_eq!(stage.site.requests().iter().rfind(|it| it.method == "POST").unwrap().text(), "email=b");
}

#[test]
fn a_quantity_is_not_an_id_a_choice_may_be_in_the_path_and_a_click_on_a_box_is_its_state() {
    let page = |ticked: &str| {
        format!(
        "<label>Quantity <input id=q></label><label>Team <select id=t><option value=ops>Operations<option value=dev>Development</select></label>
        <label><input type=checkbox id=b {ticked}>Private</label><button onclick=\"fetch(`${{location.pathname}}/${{t.value}}/${{b.checked}}`, {{method: 'POST'}})\">Go</button>"
    )
    };
    let steps = [
        enter("3"),
        step("navigate", json!({"url": "SITE/products/3?quantity=3"})),
        step("select_option", json!({"selector": "#t", "value": "Operations"})),
        step("click", json!({"selector": "#b"})),
        click("Go"),
    ];
    let stage = Stage::learn("/", &page(""), &steps, json!({}));
    stage.expect(
        &page("checked"),
        json!({"quantity": 5, "team": "Development"}),
        "completed",
        &["/products/3/dev/true"],
    );
}

#[test]
fn a_form_that_comes_back_with_an_error_at_its_own_address_halts_the_replay() {
    let page = "<form method=post action=/users><label>Name <input id=q name=name></label><button>Add</button></form>";
    let stage = Stage::learn("/new", page, &[enter("fir"), click("Add")], json!({}));
    stage.expect(page, json!({"name": "taken"}), "halted", &["/users"]);
}

#[test]
fn what_a_search_picks_may_be_in_another_category() {
    let page = |name: &str, path: &str| {
        format!("{SEARCH}<ul><li><a href={path}>{name}</a></ul>{}", button("buy", "Buy"))
    };
    let steps =
        [enter("Mug"), step("click", json!({"target": {"role": "link", "name": "Mug"}})), click("Buy")];
    let stage = Stage::learn("/", &page("Mug", "/kitchen/red-mug/"), &steps, json!({}));
    stage.expect(
        &page("Hat", "/clothes/blue-hat/"),
        json!({"search": "Hat"}),
        "completed",
        &["/clothes/blue-hat/buy"],
    );
}
