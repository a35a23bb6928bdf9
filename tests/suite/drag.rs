//! `drag`, on pages that follow the pointer and on pages that use HTML5 drag and drop.

use serde_json::json;
use wellworn::Code;
use wellworn_tests::{Agent, Site};

const CARD: &str = r#"<div id=card draggable=true style="width:90px;height:40px"
    ondragstart="event.dataTransfer.setData('text/plain', 'card-7')">Card</div>"#;
const BIN: &str = r#"<div id=bin style="width:200px;height:80px" ondragover="event.preventDefault()"
    ondrop="event.preventDefault(); fetch('/submit', {method: 'POST', body: event.dataTransfer.getData('text/plain')})"
    >Bin</div>"#;
/// Its knob follows the pointer, and so lies over whatever the pointer is on.
const SLIDER: &str = r#"<body style="margin:0;user-select:none">
    <div id=track style="position:relative;width:400px;height:30px">
    <div id=knob style="position:absolute;width:30px;height:30px;background:red"></div></div>
    <script>
      const log = [];
      knob.onpointerdown = () => { log.push('down'); onpointermove = (e) => knob.style.left = e.x - 15 + 'px'; };
      onpointerup = (e) => { log.push('up ' + e.x); onpointermove = null; };
      knob.onclick = () => log.push('click');
    </script>"#;

fn posted(site: &Site) -> Vec<String> {
    site.requests().iter().filter(|request| request.method == "POST").map(|request| request.text()).collect()
}

#[test]
fn an_html5_drag_carries_its_data_to_a_target_far_below() {
    let site = Site::start();
    let agent = Agent::at(&site.page(format!("{CARD}<div style=height:3000px></div>{BIN}")));
    let said = agent.text("drag", json!({"from": {"text": "Card"}, "to": {"text": "Bin"}}));
    assert_eq!(said, "POST /submit 200");
    assert_eq!(posted(&site), ["card-7"]);
}

#[test]
fn an_html5_drag_works_inside_a_frame_of_another_site() {
    let site = Site::start();
    let inner = site.page(format!("{CARD}{BIN}")).replace("127.0.0.1", "localhost");
    let agent = Agent::at(&site.page(format!("<iframe style=margin:90px src={inner}></iframe>")));
    agent.ok("drag", json!({"from": {"text": "Card"}, "to": {"text": "Bin"}}));
    assert_eq!(posted(&site), ["card-7"]);
}

#[test]
fn a_target_may_show_only_during_the_drag() {
    let site = Site::start();
    let agent = Agent::at(&site.page(format!(
        "{CARD}{BIN}<p>Floor</p><script>bin.hidden = true; ondragstart = () => setTimeout(() => bin.hidden = false)</script>"
    )));
    agent.ok("drag", json!({"from": {"text": "Card"}, "to": {"text": "Bin"}}));
    assert_eq!(posted(&site), ["card-7"]);
    let refused = agent.text("drag", json!({"from": {"text": "Card"}, "to": {"text": "Floor"}}));
    assert_eq!(refused, "warning: the page did not accept the drop there");
}

#[test]
fn a_pointer_drag_ends_at_the_given_position() {
    let site = Site::start();
    let agent = Agent::at(&site.page(SLIDER));
    let positions = json!({
        "from": {"css": "#knob"}, "fromPosition": {"x": 5, "y": 5},
        "to": {"css": "#track"}, "toPosition": {"x": 300, "y": 15},
    });
    agent.ok("drag", positions);
    assert_eq!(agent.js("[log[0], log[1], knob.style.left]"), json!(["down", "up 300", "285px"]));
}

#[test]
fn a_failed_drag_puts_the_thing_back_and_lets_go() {
    let site = Site::start();
    let agent = Agent::at(&site.page(format!("{SLIDER}{CARD}{BIN}")));
    let nowhere = |from| json!({"from": {"css": from}, "to": {"css": "#none"}, "timeoutMs": 3000});
    agent.fails("drag", nowhere("#knob"), Code::NotFound);
    assert_eq!(agent.js("log"), json!(["down", "up 15"]));

    agent.fails("drag", nowhere("#card"), Code::NotFound);
    assert!(posted(&site).is_empty());
    agent.ok("drag", json!({"from": {"css": "#card"}, "to": {"css": "#bin"}}));
    assert_eq!(posted(&site), ["card-7"]);
}

#[test]
fn nothing_is_pressed_when_either_end_is_at_fault() {
    let site = Site::start();
    let agent = Agent::at(&site.page(format!("{SLIDER}<p>Twin<p>Twin<p>Single")));
    agent.fails("drag", json!({"from": {"css": "#knob"}, "to": {"text": "Twin"}}), Code::Ambiguous);
    agent.js("knob.onpointerenter = () => track.insertAdjacentHTML('beforeend',
            '<div style=position:absolute;inset:0 onpointerdown=log.push(1)>Cover</div>')");
    agent.fails(
        "drag",
        json!({"from": {"css": "#knob"}, "to": {"text": "Single"}, "timeoutMs": 3000}),
        Code::Covered,
    );
    assert_eq!(agent.js("log"), json!([]));
}

#[test]
fn a_flow_finds_both_ends_again() {
    let site = Site::start();
    let url = site.page(format!("{CARD}{BIN}"));
    let agent = Agent::start();
    agent.ok("start_task", json!({"intent": "bin the card", "url": url}));
    let ref_of = |text| agent.text("find", json!({"text": text})).split(' ').next().unwrap().to_owned();
    agent.ok("drag", json!({"from": ref_of("Card"), "to": ref_of("Bin")}));
    agent.ok("finish_task", json!({"success": true, "name": "bin-card"}));
    agent.compile_flows().unwrap();
    let shown = agent.show_flow("bin-card").unwrap().to_string();
    let (from, to) = shown.rsplit_once("\"from\":").unwrap().1.split_once("\"to\":").unwrap();
    assert!(from.contains("Card") && to.split('}').next().unwrap().contains("Bin"), "{shown}");
}

#[test]
fn a_stroke_between_two_positions_is_straight() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<body style=margin:0><canvas id=pad width=200 height=200></canvas><script>
        const columns = new Set();
        pad.onpointermove = (event) => event.buttons && columns.add(event.x);
        </script>",
    ));
    let (pad, at) = (json!({"css": "#pad"}), |y| json!({"x": 80, "y": y}));
    agent.ok("drag", json!({"from": pad, "to": pad, "fromPosition": at(20), "toPosition": at(150)}));
    assert_eq!(agent.js("[...columns]"), json!([80]));
}

#[test]
fn a_list_that_makes_room_past_the_middle_of_an_item_is_sorted_both_ways() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<style>li { height: 40px; user-select: none }</style><ul><li>Ash<li>Beech<li>Cedar</ul><script>
        let held;
        onpointerdown = (event) => (held = event.target);
        onpointermove = ({ target, buttons, y }) => {
          if (!buttons || target === held || target.localName !== 'li') return;
          const middle = target.getBoundingClientRect().top + 20;
          if (held.offsetTop < target.offsetTop) y > middle && target.after(held);
          else y < middle && target.before(held);
        };
        </script>",
    ));
    agent.ok("drag", json!({"from": {"text": "Ash"}, "to": {"text": "Cedar"}}));
    assert_eq!(agent.read("ul"), "Beech\nCedar\nAsh");
    agent.ok("drag", json!({"from": {"text": "Cedar"}, "to": {"text": "Beech"}}));
    assert_eq!(agent.read("ul"), "Cedar\nBeech\nAsh");
}

#[test]
fn an_outline_takes_a_drop_inside_it_and_a_press_on_its_stroke() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<body style=margin:0><svg width=300 height=200><circle id=dot cx=20 cy=20 r=9 />
        <rect id=pen x=100 y=40 width=160 height=120 fill=none stroke=black stroke-width=2 /></svg><script>
        const seen = [];
        dot.onpointerdown = () => addEventListener('pointerup', ({ x, y }) => seen.push([x, y]), { once: true });
        pen.onclick = () => seen.push('pen');
        </script>",
    ));
    agent.ok("drag", json!({"from": {"css": "#dot"}, "to": {"css": "#pen"}}));
    agent.ok("click", json!({"selector": "#pen"}));
    assert_eq!(agent.js("seen"), json!([[180, 100], "pen"]));
}
