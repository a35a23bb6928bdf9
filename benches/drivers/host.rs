//! What the harness needs of Wellworn that no tool can do: an order in on each line, and its answer out.

use std::error::Error;
use std::io::stdin;

use serde::Deserialize;
use serde_json::json;
use wellworn::{Config, Session};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Order {
    /// Gives its name.
    ApproveOnlyFlow,
    /// Gives the reason if that is refused.
    ApproveOnlyPlan,
    /// One more session opens this URL, scouts it and stays. Gives how many there are.
    OpenSession(String),
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut sessions = Vec::new();
    for line in stdin().lines() {
        let session = Session::new(Config::default())?;
        let answer = match serde_json::from_str(&line?)? {
            Order::ApproveOnlyFlow => {
                let name = session.host().call("list_flows", json!({}))?["flows"][0]["name"].take();
                session.approve_flow(name.as_str().ok_or("the store has no flow")?)?;
                name
            }
            Order::ApproveOnlyPlan => {
                let name = session.host().call("list_flows", json!({}))?["flows"][0]["name"].take();
                session
                    .host()
                    .call("approve_plan", json!({"name": name}))
                    .err()
                    .map(|it| it.to_string())
                    .into()
            }
            Order::OpenSession(url) => {
                session.call("navigate", json!({"url": url}))?;
                session.call("scout", json!({}))?;
                sessions.push(session);
                sessions.len().into()
            }
        };
        println!("{answer}");
    }
    Ok(())
}
