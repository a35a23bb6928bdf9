//! A step that only reaches a state runs whether or not the state holds already.

use serde_json::json;
use wellworn_tests::{Agent, step};

use super::app::{App, ORDER_FORM, choose, fill, press};

const WELCOME: &str = "<dialog id=hello><h2>Welcome</h2><div style='position: sticky'>
    <button onclick=\"hello.close(); fetch('/seen', {method: 'POST'})\">Close dialog</button></div></dialog>
    <button onclick=\"fetch('/settings', {method: 'POST'})\">Close settings</button>";

#[test]
fn a_flow_runs_with_or_without_the_dialog_that_was_dismissed() {
    let with_dialog = format!("{WELCOME}{ORDER_FORM}<script>hello.showModal()</script>");
    let app = App::new(&with_dialog);
    let task =
        app.learn([press("Close dialog"), fill("Item", "tea"), press("Order")], json!({"item": "tea"}));
    task.assert_replay(json!({"item": "jam"}), "completed", &["/seen ", "/orders item=jam"]);
    app.page("/", &format!("{WELCOME}{ORDER_FORM}"));
    task.assert_replay(json!({"item": "jam"}), "completed", &["/orders item=jam"]);
}

#[test]
fn an_option_that_is_chosen_already_sends_no_redraw_and_that_is_fine() {
    let app = App::new(
        "<label>Kind <select id=kind onchange=\"fetch('/redraw', {method: 'POST', body: value})\">
        <option>Bug<option>Feature</select></label><label>Subject <input id=subject></label>
        <button onclick=\"fetch('/save', {method: 'POST', body: kind.value + ' ' + subject.value})\">Save</button>",
    );
    let steps = [choose("Kind", "Feature"), fill("Subject", "Lamp"), press("Save")];
    let task = app.learn(steps, json!({"kind": "Feature", "subject": "Lamp"}));
    task.assert_replay(json!({"kind": "Bug", "subject": "Crane"}), "completed", &["/save Bug Crane"]);
}

#[test]
fn toggles_and_panels_end_as_they_were_left_however_they_start() {
    let parcel = |on: bool| {
        let (checked, open) = if on { ("checked", "open") } else { ("", "") };
        format!(
            "<form method=post action=/ship><details {open}><summary>Address</summary>
            <label>Recipient <input name=to></label></details>
            <label><input type=checkbox name=signed {checked}> <span>Signature needed</span></label>
            <input type=hidden name=insured value={on}><button type=button aria-pressed={on}
            onclick=\"form.insured.value = this.ariaPressed = this.ariaPressed != 'true'\">Insured</button>
            <button>Ship</button></form>"
        )
    };
    let text = |text| step("click", json!({"target": {"text": text}}));
    let app = App::new(&parcel(false));
    let steps = [
        text("Address"),
        fill("Recipient", "East"),
        text("Signature needed"),
        press("Insured"),
        press("Ship"),
    ];
    let task = app.learn(steps, json!({"to": "East"}));
    for on in [false, true] {
        app.page("/", &parcel(on));
        task.assert_replay(json!({"to": "West"}), "completed", &["/ship to=West&signed=on&insured=true"]);
    }
}

#[test]
fn a_script_skips_an_optional_step_and_one_whose_condition_does_not_hold() {
    let button = |name| format!("<button onclick=\"fetch('/{name}', {{method: 'POST'}})\">{name}</button>");
    let app = App::new(&format!("<h1>Summary</h1>{}", ["a", "b", "c", "d", "e"].map(button).concat()));
    let with = |name, key: &str, value| {
        let mut click = step("click", json!({"target": {"role": "button", "name": name, "exact": true}}));
        click[key] = value;
        click
    };
    Agent::at(&app.site.url("/")).batch([
        with("gone", "optional", json!(true)),
        with("a", "optional", json!(true)),
        with("b", "when", json!({"visible": {"text": "Summary"}})),
        with("c", "when", json!({"visible": {"text": "Lines"}})),
        with("d", "when", json!({"hidden": {"text": "Summary"}})),
        with("e", "when", json!({"hidden": {"text": "Lines"}})),
    ]);
    assert_eq!(app.writes(), ["/a ", "/b ", "/e "]);
}
