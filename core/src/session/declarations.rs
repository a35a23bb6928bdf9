//! A tool's declaration is all that the rest of the core needs of it, so each has to be whole.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{CATALOGUE, Session, catalogue};
use crate::error::Result;
use crate::model::changes::Changes;
use crate::model::config::Config;
use crate::model::script::target::Target;
use crate::model::script::traits::{Action, Field, Kind, Param, Parameters};
use crate::steps::{Context, Declaration, Tool};

#[test]
fn each_step_gives_a_role_to_every_parameter_that_needs_one() {
    for Declaration { name, traits, schemas, .. } in CATALOGUE.all() {
        let schema = schemas().0.to_value();
        for (param, _) in traits.params {
            assert!(schema["properties"].get(param).is_some(), "{name} has no parameter {param}");
        }
        for (param, schema) in
            schema["properties"].as_object().into_iter().flatten().filter(|_| traits.kind != Kind::Call)
        {
            let (role, refers_to) =
                (traits.role(param), |kind| schema.to_string().contains(&format!("$defs/{kind}\"")));
            let fits = match param.as_str() {
                _ if refers_to("Target") => matches!(role, Param::Target | Param::Marker),
                _ if refers_to("Container") => role == Param::TargetOrCss,
                "url" => role == Param::Url,
                "code" => role == Param::Code,
                "match" | "regex" => role == Param::Regex,
                _ => true,
            };
            assert!(fits, "{name}'s {param} is declared as {role:?}");
        }
        if matches!(traits.action, Action::Fill(_)) {
            assert!(traits.role("target") == Param::Target && traits.param(Param::Value).is_some(), "{name}");
        }
    }
}

/// Type in a field. Neither its name nor that of its text is known to the rest of the core.
#[derive(Deserialize, JsonSchema)]
struct Retype {
    target: Target,
    words: String,
}

impl Tool for Retype {
    const NAME: &str = "retype";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Fill(Field::Text);
    const PARAMS: Parameters = &[("target", Param::Target), ("words", Param::Value)];
    type Output = Changes;

    fn run(self, cx: &mut Context) -> Result<Changes> {
        cx.page()?.type_text(&self.target, &self.words)?;
        cx.take_changes()
    }
}

/// The address of a form, and each body that it has been sent.
fn form() -> (String, mpsc::Receiver<String>) {
    const PAGE: &str = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n\
        <form method=post><label>Item <input name=item></label> <label>PIN <input name=pin type=password></label>\
        <label>Note <input name=note value=none></label><button>Order</button></form>";
    let (listener, (posted, bodies)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let url = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten().map(BufReader::new) {
            let posted = posted.clone();
            std::thread::spawn(move || {
                let head = Vec::from_iter(
                    (&mut stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()),
                );
                if let Some(length) =
                    head.iter().find_map(|it| it.strip_prefix("Content-Length: ")?.parse().ok())
                {
                    posted.send(std::io::read_to_string((&mut stream).take(length)).unwrap()).unwrap();
                }
                stream.get_mut().write_all(PAGE.as_bytes())
            });
        }
    });
    (url, bodies)
}

#[test]
fn a_flow_lifts_and_proves_what_a_new_tool_enters() {
    let (home, (url, bodies), mut tools) = (tempfile::tempdir().unwrap(), form(), catalogue());
    tools.add::<Retype>();
    let config = Config { home: Some(home.path().to_owned()), ..Config::default() };
    let session = Session::with_tools(Box::leak(Box::new(tools)), config).unwrap();
    let call = |tool, params: Value| session.call(tool, params).unwrap();

    call("start_task", json!({"intent": "order", "url": url}));
    for (label, words) in [("Item", "a slip"), ("Item", "tea"), ("PIN", "open-sesame")] {
        call("retype", json!({"target": {"label": label}, "words": words}));
    }
    call("click", json!({"target": {"text": "Order"}}));
    call("finish_task", json!({"success": true}));

    let flow: Value = session.export_flow("order").unwrap().parse().unwrap();
    let words = Vec::from_iter(
        flow["steps"].as_array().unwrap().iter().filter_map(|it| it["params"]["words"].as_str()),
    );
    assert_eq!(words, ["${ARG:item}", "${SECRET:pin}"]);
    assert_eq!(flow["steps"][3]["recorded"]["commits"][0]["carries"][0]["value"], "${ARG:item}");

    session.approve_flow("order").unwrap();
    assert_eq!(call("run_flow", json!({"name": "order", "args": {"item": "mop"}}))["outcome"], "completed");
    let sent = ["tea", "mop"].map(|item| format!("item={item}&pin=open-sesame&note=none"));
    assert_eq!(Vec::from_iter(bodies.try_iter()), sent);
}
