//! Real builds of the common text editors. Each one's own model says what was typed.

use serde_json::{Value, json};
use wellworn::Code;
use wellworn_tests::{Agent, Load, Site, step};

const CODE: &str = "def greet(names):\n    for name in names[1:]:\n        print(\"it's {}\".format(name))  # 🎉\n\n\
    greet([\"a\", (\n  'b')])\n- done";

fn open(site: &Site, editor: &str) -> Agent {
    let agent = Agent::at(&site.url(&format!("/built/widgets/{editor}.html")));
    agent.ok("wait_for_function", json!({"code": "window.model?.()"}));
    agent
}

/// A target for its only text box.
fn textbox(agent: &Agent) -> Value {
    let digest = agent.ok("scout", json!({"maxTokens": 2000}));
    let boxes =
        Vec::from_iter(digest["fields"].as_array().unwrap().iter().filter(|it| it["role"] == "textbox"));
    let has_strays = digest["text"].as_str().unwrap().contains("clickable");
    assert!(boxes.len() == 1 && boxes[0]["name"] == "Body" && !has_strays, "{}", digest["text"]);
    json!({"role": "textbox"})
}

fn holds_exactly_what_is_typed(editor: &str) {
    let (site, _load) = (Site::start(), Load::start());
    let agent = open(&site, editor);
    let target = textbox(&agent);
    let enter = |text: &str, append: bool| {
        agent.batch([step("type", json!({"target": target, "text": text, "append": append}))]);
        agent.js("model()")
    };
    for round in 1..=5 {
        let text = format!("{CODE} {round}");
        assert_eq!(enter(&text, false), text);
    }
    assert_eq!(enter("say(\"one\", [line", false), "say(\"one\", [line");
    assert_eq!(enter("])\n  and more", true), "say(\"one\", [line])\n  and more");
    let long = Vec::from_iter((0..300).map(|n| format!("{}line {n}", "  ".repeat(n % 3)))).join("\n");
    assert_eq!(enter(&long, false), long);
    assert_eq!(enter("\nend", true), format!("{long}\nend"));
    assert_eq!(agent.text("get_text", json!({"target": target, "maxTokens": 9000})), format!("{long}\nend"));
    assert_eq!(enter("", false), "");
}

macro_rules! editors {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            holds_exactly_what_is_typed(&stringify!($name).replace('_', "-"));
        }
    )*};
}

editors! { ace codemirror5 codemirror6 draft lexical monaco monaco_textarea prosemirror quill slate tinymce }

#[test]
fn an_editor_is_reached_by_its_frame_or_by_the_label_of_the_field_that_it_replaced() {
    let site = Site::start();
    for (editor, target) in [
        ("codemirror5", json!({"label": "Body"})),
        ("codemirror5", json!({"css": ".CodeMirror"})),
        ("tinymce", json!({"label": "Body"})),
        ("monaco", json!({"css": "#host"})),
        ("monaco", json!({"css": ".view-lines"})),
        ("ace", json!({"css": "#host"})),
        ("quill", json!({"css": "#host"})),
    ] {
        let agent = open(&site, editor);
        agent.ok("type", json!({"target": target, "text": "new text"}));
        assert_eq!(agent.js("model()"), "new text", "{editor} by {target}");
    }
}

#[test]
fn an_editor_that_follows_its_text_only_after_a_press_gets_one() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<div id=editor aria-label=Body contenteditable style='min-height: 3em'></div><script>
        var hasCaret = false, model = '';
        editor.onmousedown = () => hasCaret = true;
        editor.oninput = () => { if (hasCaret) model = editor.textContent }</script>",
    ));
    agent.ok("type", json!({"target": {"label": "Body"}, "text": "A  spar."}));
    assert_eq!(agent.js("model"), "A  spar.");
}

#[test]
fn lines_go_into_a_field_whole_and_a_changed_indent_is_refused() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        r"<textarea id=indents onkeydown=''
          oninput='if (value.endsWith(`\n`)) value += value.split(`\n`).at(-2).match(/^ */)[0]'></textarea>
        <textarea id=flattens oninput='value = value.replace(/^ +/gm, ``)'></textarea>",
    ));
    let enter = |id| json!({"selector": id, "text": "if ok:\n    a()\nb()"});
    agent.ok("type", enter("#indents"));
    assert_eq!(agent.js("indents.value"), "if ok:\n    a()\nb()");
    agent.fails("type", enter("#flattens"), Code::ValueRejected);
}

#[test]
fn text_is_appended_to_any_plain_field_once() {
    let site = Site::start();
    let agent = Agent::at(
        &site.page("<input id=a type=email value=ann@><textarea id=b>one\ntwo</textarea><input type=date>"),
    );
    for (id, text, whole) in [("a", "shop.test", "ann@shop.test"), ("b", "\nthree", "one\ntwo\nthree")] {
        agent.ok("type", json!({"selector": format!("#{id}"), "text": text, "append": true}));
        assert_eq!(agent.js(&format!("{id}.value")), whole);
    }
    agent.fails("type", json!({"selector": "[type=date]", "text": "1", "append": true}), Code::BadInput);
}

#[test]
fn text_that_an_editor_moves_into_new_blocks_is_said_to_be_unread_and_is_not_typed_again() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        r"<main><p id=first aria-label=Block contenteditable style='min-height: 2em'></p></main><script>
        first.onpaste = (event) => {
          event.preventDefault();
          for (const line of event.clipboardData.getData('text/plain').split('\n'))
            first.parentNode.appendChild(Object.assign(first.cloneNode(), {id: '', textContent: line})).focus();
        }</script>",
    ));
    let result = agent.ok("type", json!({"selector": "#first", "text": "one\ntwo"}));
    assert!(result["warnings"][0].as_str().unwrap().contains("could not be read back"), "{result}");
    assert_eq!(agent.read("main"), "one\ntwo");
}
