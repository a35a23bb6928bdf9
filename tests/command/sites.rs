//! `wellworn sites`.

use serde_json::json;
use wellworn_tests::{Response, Site, step};

use crate::shell::Shell;

#[test]
fn what_one_command_learns_the_next_can_show_and_forget() {
    let (site, shell) = (Site::with(|_| Some(Response::html("<button>Refresh</button>"))), Shell::new());
    let (url, origin) = (site.url("/users/8"), site.origin());
    assert_eq!(shell.json(&["sites", "affordances", "--url", &url])["found"], false);
    let steps = [
        step("navigate", json!({"url": site.url("/users/7")})),
        step("click", json!({"selector": "button"})),
    ];
    shell.write("visit.json", json!({"steps": steps}).to_string());
    shell.json(&["run", "visit.json"]);

    let record = shell.json(&["sites", "affordances", "--url", &url]);
    assert_eq!((&record["pattern"], &record["digest"]), (&json!("/users/:id"), &json!("button \"Refresh\"")));
    assert_eq!(record["inventory"][0]["tool"], "click");
    assert_eq!(shell.run(&["sites", "list"]).out, format!("{origin}: 1 page\n"));
    assert!(shell.run(&["sites", "show", &origin]).out.ends_with("pages:\n/users/:id\n"));
    assert_eq!(shell.run(&["sites", "forget"]).status, 2);
    assert_eq!(shell.run(&["sites", "forget", &origin, "--quirk", "none"]).status, 2);
    assert_eq!(shell.json(&["sites", "forget", &origin])["pages"], 1);
    assert_eq!(shell.json(&["sites", "show", &origin])["found"], false);
}
