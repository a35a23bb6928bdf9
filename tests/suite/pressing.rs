//! A press reaches the element that was meant, and what it sets going is waited for.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::time::Duration;

use serde_json::json;
use wellworn::Code;
use wellworn_tests::{Agent, Site, step};

#[test]
fn a_press_counts_if_the_focus_that_it_gave_replaced_its_target() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<div id=box><p id=add role=button tabindex=0>Add a paragraph</p></div><script>
        add.onfocus = () => {
          setTimeout(() => { box.innerHTML = '<p aria-label=Paragraph contenteditable>&nbsp;</p>'; box.firstChild.focus() });
          add.remove();
        }</script>",
    ));
    agent.click("Add a paragraph");
    agent.ok("type", json!({"target": {"label": "Paragraph"}, "text": "Hello"}));
    assert_eq!(agent.read("#box"), "Hello");
}

#[test]
fn a_row_that_is_used_again_as_the_pointer_arrives_is_not_clicked() {
    let site = Site::start();
    let button = "<button onclick=\"fetch('/hit?' + this.parentNode.dataset.id)\"";
    for (row, change) in [
        (format!("{button}>Cancel order 7</button>"), "firstChild.textContent = 'Cancel order 8'"),
        (format!("{button} aria-label='Cancel Ann'>×</button>"), "firstChild.ariaLabel = 'Cancel Bob'"),
        (format!("<b>Order 7</b> {button}>Cancel</button>"), "firstChild.textContent = 'Order 8'"),
    ] {
        let page = site.page(format!(
            "<ul style='margin: 99px'><li data-id=7 onpointerover=\"this.dataset.id = 8; this.{change}\">{row}</ul>"
        ));
        let agent = Agent::at(&page);
        let by_ref = agent.ok("scout", json!({}))["buttons"][0]["ref"].take();
        agent.fails("click", json!({"target": by_ref}), Code::NotFound);
    }
    assert_eq!(site.hits("/hit"), 0);
}

#[test]
fn a_rows_action_that_shows_on_hover_is_found_and_clicked() {
    let site = Site::start();
    for hiding in [
        "tr:not(:hover) .actions { position: relative; left: -9999em }",
        ".actions { visibility: hidden } tr:hover .actions { visibility: visible }",
        ".actions { display: none } tr:hover .actions, .other { display: inline }",
    ] {
        let row = |name| {
            format!(
                "<tr><td>{name} <span class=actions><button onclick=\"fetch('/hit?{name}')\">Approve</button></span>
                <button hidden>Purge</button><td>May"
            )
        };
        let page = format!(
            "<style>{hiding}</style><table style='margin: 99px'>{}{}</table>",
            row("Ferry"),
            row("Soup")
        );
        let agent = Agent::at(&site.page(page));
        let found = agent.text("find", json!({"role": "button"}));
        assert!(
            found.matches("button \"Approve\"").count() == 2 && !found.contains("Purge"),
            "{hiding}: {found}"
        );
        agent.ok(
            "click",
            json!({"target": {"text": "Approve", "within": {"role": "row", "has": {"text": "Soup"}}}}),
        );
    }
    let clicked = site.requests().into_iter().filter(|it| it.path == "/hit").map(|it| it.query);
    assert_eq!(Vec::from_iter(clicked), ["Soup"; 3]);
}

#[test]
fn of_two_exact_names_the_one_in_the_same_case_wins() {
    let site = Site::start();
    let agent = Agent::at(&site.page("<a href=/submit>edit source</a> <a href=/hit>Edit source</a>"));
    agent.fails("click", json!({"target": {"role": "link", "name": "EDIT SOURCE"}}), Code::Ambiguous);
    agent.ok("click", json!({"target": {"role": "link", "name": "Edit source"}}));
    assert_eq!((site.hits("/hit"), site.hits("/submit")), (1, 0));
}

#[test]
fn what_a_page_copies_is_pasted_in_that_session_and_in_no_other() {
    let site = Site::start();
    let page = site.page(
        "<button onclick=\"navigator.clipboard.writeText('by the API')\">New</button>
        <button onclick=\"from.select(); document.execCommand('copy')\">Old</button><input id=from value='by selection'>",
    );
    let paste = |agent: &Agent| {
        agent.goto(&site.page("<input id=to>").replace("127.0.0.1", "localhost"));
        agent.ok("press_key", json!({"key": "ControlOrMeta+v", "selector": "#to"}));
        agent.js("to.value")
    };
    let agent = Agent::start();
    for (button, text) in [("New", "by the API"), ("Old", "by selection")] {
        agent.goto(&page);
        assert_eq!(agent.click(button)["copied"], text);
        assert_eq!((paste(&agent), paste(&Agent::start())), (json!(text), json!("")));
    }
}

/// Answers one POST with words that come in parts, with a long pause among them. Gives its address.
fn stream(content_type: &'static str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut socket = listener.accept().unwrap().0;
        BufReader::new(&socket).lines().map(Result::unwrap).find(String::is_empty);
        let head = format!(
            "Content-Type: {content_type}\r\nX-Content-Type-Options: nosniff\r\nAccess-Control-Allow-Origin: *"
        );
        write!(socket, "HTTP/1.0 200 OK\r\n{head}\r\n\r\n").unwrap();
        for (word, pause) in [("Water ", 300), ("the ", 300), ("seeds ", 2500), ("daily.", 0)] {
            socket.write_all(word.as_bytes()).unwrap();
            std::thread::sleep(Duration::from_millis(pause));
        }
    });
    url
}

#[test]
fn a_streamed_answer_is_waited_for_through_its_pauses() {
    let site = Site::start();
    for content_type in ["text/event-stream", "text/plain"] {
        let agent = Agent::at(&site.page(format!(
            "<button id=ask>Ask</button><p id=answer></p><script>ask.onclick = async () => {{
              const {{ body }} = await fetch('{}', {{method: 'POST'}});
              for await (const part of body.pipeThrough(new TextDecoderStream())) answer.textContent += part;
            }}</script>",
            stream(content_type)
        )));
        agent.click("Ask");
        assert_eq!(agent.read("#answer"), "Water the seeds daily.", "{content_type}");
    }
}

#[test]
fn a_region_that_a_step_makes_busy_is_waited_for_or_warned_of() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<p aria-busy=true>Always at work</p><p id=out>Nothing yet</p>
        <button onclick=\"out.ariaBusy = true; setTimeout(() => { out.textContent = 'Done'; out.ariaBusy = false }, 2500)\">Slow</button>
        <button onclick='out.ariaBusy = true'>Stuck</button>",
    ));
    agent.batch([step("click", json!({"target": {"text": "Slow"}}))]);
    assert_eq!(agent.read("#out"), "Done");
    let stuck = agent.ok("click", json!({"target": {"text": "Stuck"}, "timeoutMs": 3000}));
    assert!(stuck["warnings"][0].as_str().unwrap().contains("still busy"), "{stuck}");
}
