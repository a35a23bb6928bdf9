//! Real builds of React with MUI and of Vue with Element Plus, driven with the plain tools.

use serde_json::{Value, json};
use wellworn_tests::{Agent, Site, step};

fn click(role: &str, name: &str) -> Value {
    step("click", json!({"target": {"role": role, "name": name}}))
}

/// Fills the booking, with `arrival` to set the date, and gives what the server got.
fn book(page: &str, arrival: Vec<Value>) -> Value {
    let site = Site::start();
    let field = |label, value: Value| json!({"target": {"label": label}, "value": value});
    let mut steps = vec![
        step(
            "fill_form",
            json!({"fields": [field("Name", json!("Zoë")), field("Room", json!("Suite")), field("Breakfast", json!(true))]}),
        ),
        step("select_option", json!({"target": {"label": "City"}, "value": "Lisbon"})),
        step("check", json!({"target": {"label": "Newsletter"}, "checked": true})),
    ];
    steps.extend(arrival);
    steps.extend([
        click("button", "Review"),
        step("type", json!({"target": {"label": "Note"}, "text": "Late"})),
        click("button", "Confirm"),
    ]);
    let agent = Agent::at(&site.url(page));
    agent.batch(steps);
    assert_eq!((agent.read("#result").as_str(), site.hits("/submit")), ("booked", 1));
    let booking = site.requests().into_iter().find(|request| request.path == "/submit").unwrap().json();
    for (key, value) in [
        ("name", json!("Zoë")),
        ("room", json!("suite")),
        ("city", json!("Lisbon")),
        ("note", json!("Late")),
        ("breakfast", json!(true)),
        ("newsletter", json!(true)),
    ] {
        assert_eq!(booking[key], value, "{booking}");
    }
    booking
}

#[test]
fn react_with_the_date_picked_from_its_calendar() {
    let card = step("type", json!({"target": {"label": "Card number"}, "text": "4242424242424242"}));
    let booking =
        book("/built/react.html", vec![card, click("button", "Choose date"), click("gridcell", "14")]);
    assert_eq!(
        (&booking["arrival"], &booking["card"]),
        (&json!("2027-03-14"), &json!("4242 4242 4242 4242"))
    );
}

#[test]
fn react_with_the_date_typed() {
    let typed = step("type", json!({"target": {"label": "Arrival"}, "text": "2028-11-05"}));
    assert_eq!(book("/built/react.html", vec![typed])["arrival"], "2028-11-05");
}

#[test]
fn vue_with_the_date_picked_from_its_calendar() {
    let steps = vec![
        step("click", json!({"target": {"label": "Arrival"}})),
        step("click", json!({"target": {"text": "14"}})),
    ];
    assert_eq!(book("/built/vue.html", steps)["arrival"], "2027-03-14");
}

#[test]
fn vue_with_the_date_typed() {
    let steps = vec![
        step("type", json!({"target": {"label": "Arrival"}, "text": "2028-11-05"})),
        step("press_key", json!({"key": "Enter"})),
    ];
    assert_eq!(book("/built/vue.html", steps)["arrival"], "2028-11-05");
}

#[test]
fn react_is_sent_each_key_only_where_something_hears_it() {
    let site = Site::start();
    let agent = Agent::at(&site.page("<div id=root></div><script src=/built/keys.js></script>"));
    let heard = |label: &str| {
        agent.ok("type", json!({"target": {"label": label}, "text": "abc"}));
        agent.js("heard.splice(0).length")
    };
    assert_eq!(["Plain", "Own", "Portal", "Nested"].map(heard), [1, 3, 3, 3]);
    agent.js("for (let n = 0; n < 6; n++) document.addEventListener('keydown', () => {})");
    assert_eq!(heard("Plain"), 3);
}
