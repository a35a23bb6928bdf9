//! Places an order the long way, then another by replaying what worked. Run it with `scripts/demo`.
//!
//! A script stands in for the model. It uses only the refs and names that earlier results showed it.

mod agent;
mod desk;

use std::path::Path;
use std::process::ExitCode;

use serde_json::json;
use wellworn::{Config, Secret, Session, model_text};

use agent::Agent;
use desk::{Desk, Order};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn demo() -> Result<()> {
    let (desk, home) = (Desk::open(), tempfile::tempdir()?);
    let first = Order { product: "Brass hinge".into(), customer: "Harbour Joinery".into(), quantity: 12 };
    let second = Order { product: "Steel latch".into(), customer: "Café Nord & Co".into(), quantity: 40 };

    // This starts the browser that all sessions share, so that neither way is charged for it.
    let host = session(home.path())?;
    let health = host.host().call("doctor", json!({}))?;
    if health["ok"] != true {
        return Err(model_text(&health).into());
    }

    println!("== The first time: look at each page, then act on it in one batch");
    let mut explorer = Agent::new(session(home.path())?);
    let (receipt, flow) = explore(&mut explorer, &desk.url(), &first)?;
    desk.confirm(&[&first], &receipt)?;

    // Approval is not a tool, so no model can grant it. A real host would ask a person here.
    println!("\n== The flow writes, so the host reads it and approves it\n");
    println!("{}", host.host().show_flow(&flow, None)?.text);
    host.approve_flow(&flow)?;

    println!("\n== From then on: a new session, signed out, with another order");
    let mut replayer = Agent::new(session(home.path())?);
    let receipt = replay(&mut replayer, &second)?;
    desk.confirm(&[&first, &second], &receipt)?;

    println!("\n== The server holds exactly those two orders\n");
    println!("{:<12} {:>6} {:>13} {:>9}", "", "calls", "o200k tokens", "time");
    for (way, cost) in [("the long way", explorer.cost), ("as a flow", replayer.cost)] {
        println!("{way:<12} {:>6} {:>13} {:>6} ms", cost.calls, cost.tokens, cost.time.as_millis());
    }
    println!("\nTokens count calls and results. Time is the calls' own: a model adds a turn to each.");
    Ok(())
}

/// The host gives the session its secrets. The agent knows only their names.
fn session(home: &Path) -> Result<Session> {
    let mut config = Config::default();
    config.home = Some(home.to_owned());
    config.secrets.insert("deskPassword".into(), Secret::new(desk::PASSWORD));
    Ok(Session::new(config)?)
}

/// Does the task page by page. Gives the receipt, and the name of the flow that the task became.
fn explore(agent: &mut Agent, url: &str, order: &Order) -> Result<(String, String)> {
    agent.call("start_task", json!({"intent": "place an order", "url": url}))?;

    agent.batch(json!([
        {"tool": "type", "params": {"target": agent.saw("Password")?, "text": "${SECRET:deskPassword}"}},
        {"tool": "click", "params": {"target": agent.saw("Sign in")?}},
        {"tool": "scout"},
    ]))?;

    agent.batch(json!([
        {"tool": "type", "params": {"target": agent.saw("Product")?, "text": order.product}},
        {"tool": "click", "params": {"target": agent.saw("Search")?}},
        {"tool": "scout"},
    ]))?;

    agent.batch(json!([
        {"tool": "click", "params": {"target": agent.saw(&order.product)?}},
        {"tool": "scout"},
    ]))?;

    // What a task reads stays in its flow, so each replay gives its own receipt.
    let receipt = agent.batch(json!([
        {"tool": "type", "params": {"target": agent.saw("Customer")?, "text": order.customer}},
        {"tool": "type", "params": {"target": agent.saw("Quantity")?, "text": order.quantity}},
        {"tool": "click", "params": {"target": agent.saw("Place order")?}},
        {"tool": "get_text", "as": "receipt"},
    ]))?;

    let finished = agent.call("finish_task", json!({"success": true}))?;
    let flow = finished["flow"]["name"].as_str().ok_or("no flow was saved")?;
    Ok((model_text(&receipt["outputs"]["receipt"]), flow.to_owned()))
}

/// Gives the receipt. The arguments are named after the fields' labels, as `find_flows` shows.
fn replay(agent: &mut Agent, order: &Order) -> Result<String> {
    let found = agent.call("find_flows", json!({"intent": "order a product"}))?;
    let args = json!({"product": order.product, "customer": order.customer, "quantity": order.quantity});
    let report = agent.call("run_flow", json!({"name": found["candidates"][0]["name"], "args": args}))?;
    Ok(model_text(&report["outputs"]["receipt"]))
}

fn main() -> ExitCode {
    demo().inspect_err(|error| eprintln!("demo: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

#[test]
fn the_demo_places_both_orders() -> Result<()> {
    demo()
}
