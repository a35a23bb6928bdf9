//! A site of customers that can be redesigned after a task has been recorded on it.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::{Agent, Request, Response, Site, step};

pub const FLOW: &str = "update-a-customer";

const CUSTOMERS: [(u32, &str); 3] = [(7, "Acme"), (8, "Acme Labs"), (9, "Birch")];
const NAV: &str = "<nav><a href=/customers>Customers</a> <a href=/help>Help</a></nav>";
const SEARCH: &str =
    "<form class=finder><label for=q>Search</label><input id=q name=q><button id=go>Find</button></form>";
pub const EMAIL: &str = "<p><label for=email>Email</label><input id=email name=email class=wide></p>";
pub const PHONE: &str = "<p><label for=phone>Phone</label><input id=phone name=phone class=wide></p>";
const PLAN: &str =
    "<p><label for=plan>Plan</label><select id=plan name=plan><option>Free<option>Team</select></p>";
const NEWS: &str =
    "<p><input type=checkbox id=news name=news><label for=news>Send the newsletter</label></p>";
pub const SAVE: &str = "<button id=save class=primary>Save</button>";

/// Text to replace in every page, and what to put in its place.
pub type Changes<'a> = &'a [(&'a str, &'a str)];

pub struct Crm {
    pub site: Site,
    changes: Arc<Mutex<Vec<(String, String)>>>,
}

/// How the agent named the elements while it was recorded.
#[derive(Clone, Copy, Debug)]
pub enum Style {
    Refs,
    Selectors,
}

fn page(request: &Request) -> Option<String> {
    let path: Vec<&str> = request.path.split('/').skip(1).collect();
    Some(match path[..] {
        ["customers"] => {
            let wanted = request.param("q").unwrap_or_default();
            let rows = CUSTOMERS.iter().filter(|(_, name)| name.contains(&wanted)).map(|(id, name)| {
                format!("<tr><td>{name}</td><td><a class=edit href=/customers/{id}/edit>Edit</a></td></tr>")
            });
            format!("<h1>Customers</h1>{SEARCH}<table>{}</table>", rows.collect::<String>())
        }
        ["customers", id, "edit"] => {
            format!(
                "<h1>Edit customer</h1><form method=post action=/customers/{id}>{EMAIL}{PHONE}{PLAN}{NEWS}{SAVE}</form>"
            )
        }
        _ => return None,
    })
}

impl Crm {
    pub fn start() -> Self {
        let changes = Arc::new(Mutex::new(Vec::<(String, String)>::new()));
        let applied = changes.clone();
        let site = Site::with(move |request| {
            if request.method != "GET" {
                return Some(match request.param("email").as_deref() {
                    Some("outage") => Response::html("<h1>Try later</h1>").status(503),
                    Some("refused") => Response::html("<p class=error>That is no address</p>").status(422),
                    _ => Response::redirect("/customers"),
                });
            }
            let html = format!("{NAV}<main>{}</main>", page(request)?);
            let html = applied.lock().iter().fold(html, |html, (old, new)| html.replace(old, new));
            Some(Response::html(html).header("Cache-Control", "no-store"))
        });
        Self { site, changes }
    }

    pub fn redesign(&self, changes: Changes) {
        *self.changes.lock() =
            changes.iter().map(|(old, new)| ((*old).to_owned(), (*new).to_owned())).collect();
    }

    /// Every request that could change something, as its path and its sorted fields.
    pub fn writes(&self) -> Vec<String> {
        let describe = |request: Request| {
            let mut fields = Vec::from_iter(request.text().split('&').map(str::to_owned));
            fields.retain(|field| !field.ends_with('='));
            fields.sort();
            format!("{} {}", request.path, fields.join(" "))
        };
        let requests = self.site.requests().into_iter();
        requests.filter(|it| it.method != "GET" || it.path.contains("delete")).map(describe).collect()
    }

    /// Starts the task, and gets as far as the form for Birch.
    pub fn open_form(&self, agent: &Agent, style: Style) {
        agent.ok("start_task", json!({"intent": "update a customer", "url": self.site.url("/customers")}));
        agent.ok("type", json!({"target": style.target(agent, "textbox", "Search", "#q"), "text": "Birch"}));
        agent.ok("click", json!({"target": style.target(agent, "button", "Find", "#go")}));
        agent.ok("click", json!({"target": style.target(agent, "link", "Edit", "a.edit")}));
    }

    /// Records and approves the flow.
    pub fn learn(&self, agent: &Agent, style: Style) {
        self.open_form(agent, style);
        agent.batch([
            step(
                "type",
                json!({"target": style.target(agent, "textbox", "Email", "#email"), "text": "birch-mail"}),
            ),
            step(
                "type",
                json!({"target": style.target(agent, "textbox", "Phone", "#phone"), "text": "555-0100"}),
            ),
            step(
                "select_option",
                json!({"target": style.target(agent, "combobox", "Plan", "#plan"), "value": "Team"}),
            ),
            step("check", json!({"target": style.target(agent, "checkbox", "newsletter", "#news")})),
            step("click", json!({"target": style.target(agent, "button", "Save", "#save")})),
        ]);
        agent.ok("finish_task", json!({"success": true}));
        agent.approve_flow(FLOW).unwrap();
    }
}

impl Style {
    fn target(self, agent: &Agent, role: &str, name: &str, css: &str) -> Value {
        match self {
            Self::Refs => agent.ok("find", json!({"role": role, "text": name}))["matches"][0]["ref"].take(),
            Self::Selectors => json!({"css": css}),
        }
    }
}

/// What [`update_acme`] sends when it goes right.
pub const RIGHT_WRITE: &str = "/customers/7 email=acme-mail news=on phone=555-0199 plan=Team";

pub fn acme() -> Value {
    json!({"name": FLOW, "args": {"search": "Acme", "email": "acme-mail", "phone": "555-0199"}})
}

pub fn update_acme(agent: &Agent) -> Value {
    agent.ok("run_flow", acme())
}
