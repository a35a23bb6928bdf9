//! Controls that a page builds from plain elements, with no role and often no name.

use serde_json::{Value, json};
use wellworn::Code;
use wellworn_tests::{Agent, Site};

const HIT: &str = "<script>const hit = (what) => fetch(`/hit?${what}`)</script>";

/// The lines of a scout that list elements, without their refs.
fn scouted(agent: &Agent) -> Vec<String> {
    let text = agent.text("scout", json!({}));
    let listed = text.lines().filter(|line| line.starts_with('e'));
    listed.map(|line| line.split_once(' ').unwrap().1.to_owned()).collect()
}

fn clickable(name: &str) -> Value {
    json!({"target": {"role": "clickable", "name": name}})
}

fn hits(site: &Site) -> Vec<String> {
    let hits = site.requests().into_iter().filter(|request| request.path == "/hit");
    hits.map(|request| request.query).collect()
}

#[test]
fn what_listens_for_a_press_is_listed_and_is_a_target() {
    let site = Site::start();
    let agent = Agent::at(&site.page(format!(
        "{HIT}<div id=app><p>Kettle <span id=less>-</span> <span id=more>+</span> <span id=host></span></p>
        <button><span id=ripple>Pay</span></button></div><script>
        host.attachShadow({{mode: 'open'}}).innerHTML = '<i>gift</i>';
        const late = Object.assign(document.createElement('div'), {{textContent: 'Undo'}});
        for (const element of [app, ripple, late, host.shadowRoot.firstChild]) element.addEventListener('click', () => {{}});
        less.addEventListener('mousedown', () => hit('less'));
        more.onclick = () => (hit('more'), app.append(late));
        let overheard = 0;
        app.addEventListener('wellwornpress', () => overheard++, true);
        </script>"
    )));
    let names =
        || Vec::from_iter(scouted(&agent).iter().map(|it| it.split(" in ").next().unwrap().to_owned()));
    assert_eq!(names(), [r#"clickable "-""#, r#"clickable "+""#, r#"clickable "gift""#, r#"button "Pay""#]);
    assert!(agent.text("snapshot", json!({})).contains(r#"clickable "+""#));
    assert_eq!(agent.ok("find", json!({"role": "clickable"}))["total"], 3);

    agent.ok("click", clickable("-"));
    agent.ok("click", clickable("+"));
    assert_eq!(hits(&site), ["less", "more"]);
    assert_eq!(names().last().unwrap(), r#"clickable "Undo""#);
    assert_eq!(agent.js("[overheard, typeof more.onclick]"), json!([0, "function"]));
}

#[test]
fn a_knob_and_a_grip_are_listed() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<div id=track><span tabindex=0 style='display: block; width: 9px; height: 9px; background: navy'></span></div>
        <div style='cursor: grab'><b>Card</b></div> <pre tabindex=0>only scrolls</pre>
        <script>track.addEventListener('mousedown', () => {})</script>",
    ));
    let found = agent.ok("find", json!({"role": "clickable"}));
    let names: Vec<&Value> = found["matches"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(names, ["#000080 box", "Card"]);
}

#[test]
fn a_control_with_no_name_is_called_after_its_looks() {
    let site = Site::start();
    let agent = Agent::at(&site.page(format!(
        "{HIT}<style>i::before {{ content: '\\e001' }} button, span {{ display: inline-block; width: 20px; height: 20px }}</style>
        <button onclick=hit('trash')><i class='fa-solid fa-trash-can'></i></button>
        <button><svg width=9 height=9><use href=#icon-share /></svg></button>
        <button class=bold><svg width=9 height=9></svg></button>
        <button class='flex grow'><svg width=9 height=9></svg></button>
        <button style='background: url(/a81f3c.png)'></button>
        <button aria-label=Close><i class=fa-xmark></i></button>
        <span onclick=hit('star') style='background: url(/img/star-hover@2x.png?v=3)'></span>
        <span onclick=hit('teal') style='background: teal'></span>"
    )));
    let digest = agent.ok("scout", json!({}));
    let names: Vec<&Value> = digest["buttons"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(
        names,
        ["trash can icon", "share icon", "bold icon", "", "", "Close", "star icon", "#008080 box"]
    );
    assert!(agent.text("snapshot", json!({})).contains(r#"button "share icon""#));
    assert_eq!(agent.ok("find", json!({"text": "star"}))["matches"][0]["name"], "star icon");

    // A guess must not stand in for a real button that has yet to show.
    for target in
        [json!({"role": "button", "name": "Trash can"}), json!({"role": "clickable", "name": "Star"})]
    {
        agent.fails("click", json!({"target": target, "timeoutMs": 2000}), Code::NotFound);
    }
    agent.ok("click", json!({"target": {"role": "button", "name": "trash can icon"}}));
    agent.ok("click", clickable("star icon"));
    agent.ok("click", clickable("#008080 box"));
    assert_eq!(hits(&site), ["trash", "star", "teal"]);
}

#[test]
fn a_flow_records_no_guess_about_an_element() {
    let site = Site::start();
    let url = site.page(format!(
        "{HIT}<input aria-label=Note><div id=send style='height: 20px; background: url(/send.png)'></div>
        <script>send.addEventListener('click', () => hit(document.querySelector('input').value))</script>"
    ));
    let agent = Agent::start();
    agent.ok("start_task", json!({"intent": "send a note", "url": url}));
    agent.ok("type", json!({"target": {"label": "Note"}, "text": "first"}));
    agent.ok("click", clickable("send icon"));
    agent.ok("finish_task", json!({"success": true}));
    let report = agent.ok("run_flow", json!({"name": "send-a-note", "args": {"note": "second"}}));
    assert_eq!(report["outcome"], "completed");
    assert_eq!(hits(&site), ["first", "second"]);

    let flow = agent.show_flow("send-a-note").unwrap().to_string();
    assert!(flow.contains(r#""recorded":{"role":"generic""#), "{flow}");
}

#[test]
fn the_parts_of_a_drawing_are_listed_and_its_notes_are_not_read() {
    let site = Site::start();
    let agent = Agent::at(&site.page(format!(
        "{HIT}<svg width=200 height=100><desc>Made with a tool</desc><text y=90>Seats</text>
        <circle cx=30 cy=30 r=20 fill=red style='cursor: pointer' /><rect id=seat x=90 width=30 height=30 fill=lime /></svg>
        <script>seat.addEventListener('click', () => hit('seat'))</script>"
    )));
    assert_eq!(scouted(&agent), [r##"clickable "#ff0000 circle""##, r##"clickable "#00ff00 rect""##]);
    assert_eq!(agent.read("svg"), "Seats");
    agent.ok("click", clickable("#00ff00 rect"));
    assert_eq!(hits(&site), ["seat"]);
}

#[test]
fn a_list_that_hides_its_real_field_is_listed_and_a_fixed_field_says_so() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<div style='cursor: pointer'>Size <select hidden><option>Small</select></div>
        <div style='cursor: pointer'><a href=/help>Help</a></div> <label>Date <input readonly></label>",
    ));
    assert_eq!(scouted(&agent), [r#"clickable "Size""#, r#"link "Help""#, r#"textbox "Date" readonly"#]);
}

#[test]
fn the_areas_of_an_image_map_are_links() {
    let site = Site::start();
    let area = |name: &str, shape: &str, coords: &str| {
        format!(
            "<area alt={name} shape={shape} coords='{coords}' href=# onclick=\"hit('{name}'); return false\">"
        )
    };
    let agent = Agent::at(&site.page(format!(
        "{HIT}<map name=plan>{}{}{}</map><map name=unused>{}</map><div style='height: 3000px'></div>
        <img usemap=#plan alt=Plan width=300 height=100 src='data:image/svg+xml,<svg xmlns=\"http://www.w3.org/2000/svg\"/>'>",
        area("Pond", "circle", "50,50,20"),
        area("Lawn", "rect", "0,0,100,100"),
        area("Path", "poly", "200,0 300,0 300,100 270,100 270,30 200,30"),
        area("Shed", "rect", "0,0,9,9"),
    )));
    assert_eq!(scouted(&agent), [r#"link "Pond""#, r#"link "Lawn""#, r#"link "Path""#]);
    // The pond lies over the middle of the lawn, and the path bends round its own middle.
    for name in ["Lawn", "Path", "Pond"] {
        agent.ok("click", json!({"target": {"role": "link", "name": name}}));
    }
    assert_eq!(hits(&site), ["Lawn", "Path", "Pond"]);
}

#[test]
fn what_is_inside_an_item_that_can_be_clicked_is_listed_too() {
    let site = Site::start();
    let agent = Agent::at(&site.page("<ul><li onclick=0>Trees<ul><li onclick=0>Ash</ul></ul>"));
    assert_eq!(agent.ok("scout", json!({}))["buttons"][1]["name"], "Ash");
}

#[test]
fn a_replay_says_when_its_target_finds_another_element() {
    let site = Site::start();
    let url = site.page(format!(
        "{HIT}<input aria-label=Note><button onclick=\"hit(); sessionStorage.label = 'Delete'\"></button>
        <script>document.querySelector('button').append(sessionStorage.label ?? 'Preview')</script>"
    ));
    let agent = Agent::start();
    agent.ok("start_task", json!({"intent": "preview a note", "url": url}));
    agent.ok("type", json!({"target": {"label": "Note"}, "text": "first"}));
    agent.ok("click", json!({"target": {"role": "button"}}));
    agent.ok("finish_task", json!({"success": true}));
    let report = agent.ok("run_flow", json!({"name": "preview-a-note", "args": {"note": "second"}}));
    let error = report["failure"]["error"].as_str().unwrap();
    assert!(error.contains("what matches button is not the element that was recorded"), "{error}");
    assert_eq!(site.hits("/hit"), 1);
}
