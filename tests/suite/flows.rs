//! Recording a task, compiling it, and replaying it with other values.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use wellworn::Code;
use wellworn_tests::{Agent, Request, Response, Site, step};

#[derive(Clone, Debug, PartialEq)]
struct Ticket {
    id: usize,
    title: String,
    queue: String,
    closed: bool,
}

/// A help desk whose tickets get ids from the server.
struct Desk {
    site: Site,
    tickets: Arc<Mutex<Vec<Ticket>>>,
}

fn serve(tickets: &mut Vec<Ticket>, request: &Request) -> Option<Response> {
    let form = |error: &str| {
        Response::html(format!(
            "<nav><a href=/help>Help</a> <a href=/list>Tickets</a></nav><p class=error>{error}</p><form method=post action=/new>
            <label>Title <input name=title></label> <label>Queue <select name=queue><option>Sales<option>Billing</select></label>
            <button>Create</button></form><form action=/lookup><label>Ticket number <input name=id></label></form>"
        ))
    };
    let path: Vec<&str> = request.path.split('/').skip(1).collect();
    let id: Option<usize> =
        path.get(1).map(|id| (*id).to_owned()).or(request.param("id")).and_then(|id| id.parse().ok());
    let ticket = tickets.iter().position(|ticket| Some(ticket.id) == id);
    Some(match (request.method.as_str(), &path[..], ticket) {
        ("GET", ["new" | "help"], _) => form(""),
        ("POST", ["new"], _) if request.param("title")?.len() < 4 => form("The title is too short"),
        ("POST", ["new"], _) => {
            let id = 1040 + 7 * tickets.len();
            tickets.push(Ticket {
                id,
                title: request.param("title")?,
                queue: request.param("queue")?,
                closed: false,
            });
            Response::redirect(format!("/tickets/{id}"))
        }
        ("GET", ["tickets", _] | ["lookup"] | ["tickets", _, "manage"], Some(n)) => {
            let Ticket { id, queue, .. } = &tickets[n];
            let close =
                format!("<form method=post action=/tickets/{id}/close><button>Close ticket</button></form>");
            Response::html(format!(
                "<a href=/list>Tickets</a> <a href=/new>New</a><h1>Ticket #{id}</h1><p class=queue>{queue}</p>{close}"
            ))
        }
        ("POST", ["tickets", _, "close"], Some(n)) => {
            tickets[n].closed = true;
            Response::redirect("/list")
        }
        ("GET", ["list"], _) => {
            let wanted = request.param("q").unwrap_or_default();
            let rows = tickets.iter().filter(|ticket| ticket.title.contains(&wanted)).map(
                |Ticket { id, title, queue, .. }| {
                    format!(
                    "<tr id=row-{id}><td><a href=/tickets/{id}>#{id}</a><td>{title}<td class=queue>{queue}
                    <td><form method=post action=/tickets/{id}/close><button>Close</button></form>"
                )
                },
            );
            Response::html(format!(
                "<nav><a href=/help>Help</a></nav><form><label>Search <input name=q></label></form><table>{}</table>",
                rows.collect::<String>()
            ))
        }
        _ => return None,
    })
}

impl Desk {
    fn start() -> Self {
        let old = |n: usize, title: &str, queue: &str| Ticket {
            id: 900 + n,
            title: title.to_owned(),
            queue: queue.to_owned(),
            closed: false,
        };
        let tickets = Arc::new(Mutex::new(vec![
            old(0, "Help", "Sales"),
            old(1, "Printer", "Billing"),
            old(2, "Printer ink", "Sales"),
        ]));
        let served = tickets.clone();
        Self { site: Site::with(move |request| serve(&mut served.lock(), request)), tickets }
    }

    fn begin(&self, intent: &str, path: &str) -> Agent {
        let agent = Agent::start();
        agent.ok("start_task", json!({"intent": intent, "url": self.site.url(path)}));
        agent
    }

    fn newest(&self) -> Ticket {
        self.tickets.lock().last().unwrap().clone()
    }

    fn closed(&self) -> Vec<String> {
        self.tickets.lock().iter().filter(|ticket| ticket.closed).map(|ticket| ticket.title.clone()).collect()
    }
}

fn enter(agent: &Agent, label: &str, text: &str) {
    agent.batch([
        step("type", json!({"target": {"label": label}, "text": text})),
        step("press_key", json!({"key": "Enter"})),
    ]);
}

/// The ref of the last match, which is what a model would pick from the lines that it was shown.
fn last_found(agent: &Agent, params: Value) -> Value {
    agent.ok("find", params)["matches"].as_array().unwrap().last().unwrap()["ref"].clone()
}

/// Finishes the task, approves its flow, and gives the flow.
fn finish(agent: &Agent) -> Value {
    let finished = agent.ok("finish_task", json!({"success": true}));
    let name = finished["flow"]["name"].as_str().unwrap_or_else(|| panic!("{finished}"));
    agent.approve_flow(name).unwrap();
    agent.show_flow(name).unwrap()
}

fn replay(agent: &Agent, flow: &Value, args: Value) -> Value {
    let report = agent.ok("run_flow", json!({"name": flow["name"], "args": args}));
    assert_eq!(
        report["outcome"],
        "completed",
        "{}\n{}",
        report["text"].as_str().unwrap(),
        flow["text"].as_str().unwrap()
    );
    report
}

fn tools(flow: &Value) -> Vec<&str> {
    flow["steps"].as_array().unwrap().iter().map(|step| step["tool"].as_str().unwrap()).collect()
}

#[test]
fn looking_around_and_failed_attempts_are_dropped() {
    let desk = Desk::start();
    let agent = desk.begin("Open a ticket", "/new");
    agent.click("Help");
    agent.ok("get_text", json!({}));
    agent.ok("go_back", json!({}));
    agent.fails("click", json!({"target": {"text": "Submit"}, "timeoutMs": 700}), Code::NotFound);
    let fill = |title| {
        agent.ok("fill_form", json!({"fields": [{"target": {"label": "Title"}, "value": title}, {"target": {"label": "Queue"}, "value": "Billing"}]}))
    };
    fill("No");
    agent.click("Create");
    assert_eq!(agent.read(".error"), "The title is too short");
    agent.ok("scout", json!({}));
    fill("Screen");
    agent.click("Create");
    agent.ok("get_text", json!({"target": last_found(&agent, json!({"role": "heading"}))}));

    let flow = finish(&agent);
    assert_eq!(tools(&flow), ["navigate", "type", "select_option", "click", "get_text"]);
    assert_eq!(
        flow["args"],
        json!({"queue": {"required": false, "example": "Billing", "default": "Billing"}, "title": {"required": true, "example": "Screen"}})
    );
    for (args, queue) in
        [(json!({"title": "Mouse"}), "Billing"), (json!({"title": "Cable", "queue": "Sales"}), "Sales")]
    {
        let report = replay(&agent, &flow, args.clone());
        let made = desk.newest();
        assert_eq!((made.title.as_str(), made.queue.as_str()), (args["title"].as_str().unwrap(), queue));
        assert_eq!(report["outputs"]["text"]["text"], format!("Ticket #{}", made.id));
    }
}

#[test]
fn an_id_that_the_server_made_up_is_never_frozen() {
    let ways: [fn(&Agent, &Desk, usize); 6] = [
        // Its address, put together from the one that the form led to.
        |agent, desk, id| _ = agent.goto(&desk.site.url(&format!("/tickets/{id}/manage"))),
        // The address of its link in the list.
        |agent, desk, id| {
            agent.click("Tickets");
            agent.goto(&desk.site.url(&format!("/tickets/{id}")));
        },
        // Its link, by ref and by name.
        |agent, _, id| {
            agent.click("Tickets");
            agent.ok(
                "click",
                json!({"target": last_found(agent, json!({"text": id.to_string(), "role": "link"}))}),
            );
        },
        |agent, _, id| {
            agent.click("Tickets");
            agent.click(&format!("#{id}"));
        },
        |agent, _, id| {
            agent.click("Tickets");
            agent.ok("click", json!({"selector": format!("#row-{id} a")}));
        },
        // Its number, typed.
        |agent, _, id| {
            agent.click("New");
            enter(agent, "Ticket number", &id.to_string());
        },
    ];
    for way in ways {
        let desk = Desk::start();
        let agent = desk.begin("open and close a ticket", "/new");
        enter(&agent, "Title", "First");
        let id = desk.newest().id;
        way(&agent, &desk, id);
        agent.click("Close ticket");
        let flow = finish(&agent);
        assert!(
            !flow["steps"].to_string().replace(&desk.site.origin(), "").contains(&id.to_string()),
            "{}",
            flow["text"].as_str().unwrap()
        );

        desk.tickets.lock().iter_mut().for_each(|ticket| ticket.closed = false);
        replay(&agent, &flow, json!({"title": "Second"}));
        assert_eq!(desk.closed(), ["Second"], "{}", flow["text"].as_str().unwrap());
    }
}

#[test]
fn an_id_that_cannot_be_traced_makes_no_flow() {
    let desk = Desk::start();
    let agent = desk.begin("open a ticket", "/new");
    enter(&agent, "Title", "First");
    agent.goto(&desk.site.url("/tickets/901"));
    let finished = agent.ok("finish_task", json!({"success": true}));
    assert!(
        finished["flow"].is_null() && finished["reason"].as_str().unwrap().contains("\"901\""),
        "{finished}"
    );
}

#[test]
fn a_row_is_picked_by_the_value_that_was_typed_and_never_by_its_place() {
    let desk = Desk::start();
    let agent = desk.begin("close a ticket", "/list");
    enter(&agent, "Search", "Help");
    agent.ok("click", json!({"target": last_found(&agent, json!({"role": "button"}))}));
    let flow = finish(&agent);
    replay(&agent, &flow, json!({"search": "Printer"}));
    assert_eq!(desk.closed(), ["Help", "Printer"]);

    // "ink" finds one row too, but not one that is called that.
    let halted = agent.ok("run_flow", json!({"name": flow["name"], "args": {"search": "ink"}}));
    assert_eq!((&halted["failure"]["code"], desk.closed().len()), (&json!("NOT_FOUND"), 2));
}

#[test]
fn a_value_is_not_lifted_from_the_menu_that_bore_it_before() {
    let desk = Desk::start();
    let agent = desk.begin("search and then read the help", "/list");
    enter(&agent, "Search", "Help");
    agent.ok("click", json!({"target": {"role": "link", "name": "Help"}}));
    agent.goto(&desk.site.url("/list?q=Help"));
    agent.ok("extract", json!({"container": "tr", "fields": {"queue": ".queue"}}));
    let flow = finish(&agent);
    assert_eq!(flow["steps"][3]["params"]["target"]["name"], "Help");
    assert_eq!(
        replay(&agent, &flow, json!({"search": "Printer ink"}))["outputs"]["rows"]["rows"],
        json!([{"queue": "Sales"}])
    );
}

#[test]
fn a_flow_that_only_reads_is_ready_at_once_and_returns_fresh_data() {
    let desk = Desk::start();
    let agent = desk.begin("look up a ticket's queue", "/list");
    enter(&agent, "Search", "Help");
    agent.ok("get_text", json!({"target": last_found(&agent, json!({"text": "Sales"}))}));
    let offer = agent.ok("finish_task", json!({"success": true, "name": "Queue of"}))["flow"].take();
    assert_eq!(
        (&offer["name"], &offer["sideEffects"], &offer["runnable"]),
        (&json!("queue-of"), &json!("read-only"), &json!(true))
    );

    desk.tickets.lock()[1].queue = "Legal".to_owned();
    let report = agent.ok("run_flow", json!({"name": "queue-of", "args": {"search": "Printer"}}));
    assert_eq!(report["outputs"], json!({"queue": {"text": "Legal"}, "text": {"text": "Legal"}}));
}

#[test]
fn a_flow_is_found_by_intent_and_refuses_bad_calls_before_it_starts() {
    let desk = Desk::start();
    let agent = desk.begin("add a ticket", "/new");
    enter(&agent, "Title", "First");
    let offer = agent.ok("finish_task", json!({"success": true}))["flow"].take();
    let count = |intent: &str, origin: Value| {
        agent.ok("find_flows", json!({"intent": intent, "origin": origin}))["candidates"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(count("create tickets for \"printers\" OR", json!(desk.site.url("/any"))), 1);
    assert_eq!(
        [
            count("delete a ticket", json!(null)),
            count("book a flight", json!(null)),
            count("add a ticket", json!("https://other.test"))
        ],
        [0; 3]
    );

    let run = |params: Value, code| agent.fails("run_flow", params, code).to_string();
    let requests = desk.site.requests().len();
    assert!(
        run(json!({"name": "add-a-ticket", "args": {"title": "Next"}}), Code::NotAllowed)
            .contains("wellworn flows approve add-a-ticket")
    );
    agent.approve_flow("add-a-ticket").unwrap();
    assert!(run(offer["invocation"]["params"].clone(), Code::BadInput).contains("placeholder"));
    assert!(run(json!({"name": "add-a-ticket"}), Code::BadInput).contains(r#"missing argument "title""#));
    assert!(
        run(json!({"name": "add-a-ticket", "args": {"titel": "x"}}), Code::BadInput)
            .contains(r#"Did you mean "title"?"#)
    );
    assert!(run(json!({"name": "add-ticket"}), Code::NotFound).contains(r#"Did you mean "add-a-ticket"?"#));
    run(
        json!({"name": "add-a-ticket", "args": {"title": "Next"}, "origin": desk.site.other_url("")}),
        Code::NotAllowed,
    );
    assert_eq!(desk.site.requests().len(), requests);

    let staging = Desk::start();
    let host = Agent::with(|config| {
        (config.home, config.policy.flow_origins) =
            (Some(agent.home().to_owned()), vec![staging.site.origin()])
    });
    host.ok(
        "run_flow",
        json!({"name": "add-a-ticket", "args": {"title": "There"}, "origin": staging.site.origin()}),
    );
    assert_eq!([staging.newest().title, desk.newest().title], ["There", "First"]);
}

#[test]
fn the_same_task_is_one_flow_and_another_never_replaces_it() {
    let desk = Desk::start();
    let agent = Agent::start();
    let names = [("/new", "First"), ("/new", "Second"), ("/help", "Third")].map(|(path, title)| {
        agent.ok("start_task", json!({"intent": "add a ticket", "url": desk.site.url(path)}));
        enter(&agent, "Title", title);
        finish(&agent)["name"].take()
    });
    assert_eq!(names, ["add-a-ticket", "add-a-ticket", "add-a-ticket-2"]);
    agent.fails("finish_task", json!({"success": true}), Code::BadInput);
}

#[test]
fn a_fallback_is_used_only_for_the_same_element() {
    let label = Arc::new(Mutex::new("<button id=save class=old>Save</button>"));
    let served = label.clone();
    let site = Site::with(move |request| {
        (request.path == "/")
            .then(|| Response::html(format!("<form method=post action=/hit>{}</form>", served.lock())))
    });
    let agent = Agent::start();
    agent.ok("start_task", json!({"intent": "save", "url": site.url("/")}));
    agent.ok("click", json!({"selector": ".old", "timeoutMs": 1000}));
    let flow = finish(&agent);

    *label.lock() = "<button id=save class=new>Save</button>";
    assert!(replay(&agent, &flow, json!({}))["text"].as_str().unwrap().contains("fallback"));
    *label.lock() = "<button id=save class=new>Delete</button>";
    let halted = agent.ok("run_flow", json!({"name": "save"}));
    assert_eq!((&halted["failure"]["code"], site.hits("/hit")), (&json!("NOT_FOUND"), 2));
    assert_eq!(
        halted["failure"]["locatorFallbacks"],
        agent.show_flow("save").unwrap()["steps"][1]["fallbacks"]
    );
}

#[test]
fn a_flow_crosses_frames_and_tabs() {
    let site = Site::start();
    let frame = site
        .page("<form action=/hit><label>Code <input name=code></label></form>")
        .replace("127.0.0.1", "localhost");
    let popup = site.page(format!("<label>Code <input></label><iframe title=Verify src={frame}></iframe>"));
    let agent = Agent::start();
    agent.ok("start_task", json!({"intent": "verify", "url": site.page(format!("<h1>Home</h1><a href={popup} target=_blank>Open</a>"))}));
    agent.click("Open");
    let code = last_found(&agent, json!({"role": "textbox"}));
    agent.batch([
        step("type", json!({"target": code, "text": "abc"})),
        step("press_key", json!({"key": "Enter"})),
    ]);
    agent.ok("get_text", json!({"selector": "h1", "tab": "t1"}));
    let flow = finish(&agent);

    agent.ok("open_tab", json!({}));
    agent.ok("close_tab", json!({"tab": "t1"}));
    assert_eq!(replay(&agent, &flow, json!({"code": "xyz"}))["outputs"]["text"]["text"], "Home");
    assert_eq!(
        Vec::from_iter(site.requests().iter().filter_map(|request| request.param("code"))),
        ["abc", "xyz"]
    );
}

#[test]
fn a_row_that_was_named_whole_must_be_named_whole_on_replay() {
    for row in [json!({"role": "row", "has": {"text": "Help"}}), json!({"role": "row", "name": "Help"})] {
        let desk = Desk::start();
        let agent = desk.begin("close a ticket", "/list");
        enter(&agent, "Search", "Help");
        agent.ok("click", json!({"target": {"role": "button", "within": row}, "timeoutMs": 2000}));
        let halted = agent.ok("run_flow", json!({"name": finish(&agent)["name"], "args": {"search": "ink"}}));
        assert_eq!(
            (&halted["failure"]["code"], desk.closed()),
            (&json!("NOT_FOUND"), vec!["Help".to_owned()])
        );
    }
}

#[test]
fn an_address_that_a_search_led_to_is_followed_and_not_frozen() {
    let desk = Desk::start();
    let agent = desk.begin("close a ticket", "/list");
    enter(&agent, "Search", "Help");
    agent.goto(&desk.site.url("/tickets/900"));
    agent.click("Close ticket");
    replay(&agent, &finish(&agent), json!({"search": "Printer ink"}));
    assert_eq!(desk.closed(), ["Help", "Printer ink"]);

    let agent = desk.begin("manage a ticket", "/list");
    enter(&agent, "Search", "Printer");
    agent.goto(&desk.site.url("/tickets/901/manage"));
    assert!(agent.ok("finish_task", json!({"success": true}))["flow"].is_null());
}

#[test]
fn choices_pick_rows_and_a_field_that_takes_several_keeps_them_all() {
    let site = Site::start();
    let page = site.page(
        "<label>Team <select><option>Ash<option>Birch</select></label>
        <label>Tag <input oninput=\"if (value.length === 3) { tags.append(value); value = '' }\"></label><p id=tags></p>
        <table onclick=\"fetch(`/hit?${event.target.closest('tr').cells[0].textContent}-${tags.textContent}`)\">
        <tr><td>Ash<td><button>Pin</button><tr><td>Birch<td><button>Pin</button></table>",
    );
    let agent = Agent::start();
    agent.ok("start_task", json!({"intent": "pin a team", "url": page}));
    agent.ok("select_option", json!({"target": {"label": "Team"}, "value": "Birch"}));
    agent.batch(["red", "big"].map(|text| step("type", json!({"target": {"label": "Tag"}, "text": text}))));
    agent.ok("click", json!({"target": last_found(&agent, json!({"role": "button"}))}));
    replay(&agent, &finish(&agent), json!({"team": "Ash", "tag": "old", "tag2": "wet"}));
    let pinned =
        site.requests().into_iter().filter(|request| request.path == "/hit").map(|request| request.query);
    assert_eq!(Vec::from_iter(pinned), ["Birch-redbig", "Ash-oldwet"]);
}

#[test]
fn a_write_that_comes_late_or_by_get_makes_a_flow_pending() {
    let site = Site::start();
    for html in [
        "<button onclick=\"setTimeout(() => fetch('/hit', {method: 'POST'}).then(() => this.after('Done')), 1300)\">Send</button>",
        "<form><button name=all>Delete all</button></form><p>Done",
    ] {
        let agent = Agent::start();
        agent.ok("start_task", json!({"intent": "send", "url": site.page(html)}));
        let report = agent.batch([
            step("click", json!({"selector": "button"})),
            step("wait_for_selector", json!({"target": {"text": "Done"}})),
        ]);
        assert!(report["steps"].as_array().unwrap().iter().any(|step| step["effect"] == "write"), "{report}");
        assert_eq!(agent.ok("finish_task", json!({"success": true}))["flow"]["status"], "pending");
    }
}
