//! Pages that are not in UTF-8, that run right to left, or whose text is not well formed.

use serde_json::json;
use wellworn::Secret;
use wellworn_tests::{Agent, Response, Site, step};

/// A search form, with its label given as bytes. The header names the encoding, or else the markup does.
fn site_in(encoding: &'static str, in_header: bool, label: &'static [u8]) -> Site {
    Site::with(move |_| {
        let (kind, meta) = match in_header {
            true => (format!("text/html; charset={encoding}"), String::new()),
            false => ("text/html".to_owned(), format!("<meta charset={encoding}>")),
        };
        let form =
            [b"<form action=/found><label>", label, b" <input name=q></label><button>Go</button></form>"];
        Some(Response::bytes(&kind, [meta.as_bytes(), &form.concat()].concat()))
    })
}

#[test]
fn a_legacy_page_is_read_typed_into_and_checked_and_its_secrets_are_redacted() {
    for (encoding, in_header, bytes, label, typed, sent) in [
        ("shift_jis", false, &b"\x8c\x9f\x8d\xf5"[..], "検索", "表 ソ", "%95%5C+%83%5C"),
        ("windows-1252", true, b"Caf\xe9 \x80", "Café €", "Zoë €", "Zo%EB+%80"),
    ] {
        let (site, secret) = (site_in(encoding, in_header, bytes), format!("sesame-{typed}"));
        let agent = Agent::with(|config| {
            config.secrets.insert("pass".into(), Secret::new(&secret).for_origins([site.origin()]));
        });
        agent.goto(&site.url("/"));
        assert!(agent.text("scout", json!({})).contains(&format!("textbox \"{label}\"")));
        assert_eq!(agent.read("label").trim(), label);
        assert!(agent.text("fetch", json!({"url": site.url("/")})).contains(label));

        let search = |text: &str, expected: &str| {
            let check = json!({"assert": "url", "query": {"q": expected}});
            let go = json!({"tool": "click", "params": {"target": {"text": "Go"}, "timeoutMs": 3000}, "expect": [check]});
            agent.ok(
                "batch",
                json!({"steps": [step("type", json!({"target": {"label": label}, "text": text})), go]}),
            )
        };
        assert_eq!(search(typed, typed)["outcome"], "completed");
        assert_eq!(
            site.requests().into_iter().rfind(|it| it.path == "/found").unwrap().query,
            format!("q={sent}")
        );
        assert_eq!(search(typed, label)["outcome"], "halted");

        let report = search("${SECRET:pass}", "${SECRET:pass}").to_string();
        assert!(report.contains("q=${SECRET:pass}") && !report.contains("sesame"), "{report}");
    }
}

#[test]
fn right_to_left_text_is_in_reading_order_and_its_marks_do_not_count() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<html dir=rtl><body style='width:3000px'><form action=/saved>
        <p id=total>&rlm;סך הכול: &#x2066;120 USD&#x2069;</p><label>الاسـم <input name=n></label>
        <button style='position:absolute; left:-1200px'>&rlm;שמור</button></form>",
    ));
    let is_total = json!({"assert": "text", "target": {"css": "#total"}, "equals": "סך הכול: 120 USD"});
    agent.batch([
        json!({"tool": "type", "params": {"target": {"label": "الاسم"}, "text": "سلام 12"}, "expect": [is_total]}),
        step("click", json!({"target": {"role": "button", "name": "שמור", "exact": true}})),
    ]);
    let saved = site.requests().into_iter().find(|it| it.path == "/saved").unwrap();
    assert_eq!(saved.param("n").as_deref(), Some("سلام 12"));
}

#[test]
fn a_lone_surrogate_reads_as_the_replacement_character_and_can_be_aimed_at() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        r"<button id=odd onclick='fetch(`/hit`)'></button><input id=field aria-label=Note>
        <script>document.title = odd.textContent = field.value = 'Pay \ud83d now'</script>",
    ));
    for tool in ["scout", "snapshot", "get_text"] {
        assert!(agent.text(tool, json!({})).contains("Pay \u{fffd} now"), "{tool}");
    }
    agent.ok("click", json!({"target": {"role": "button", "name": "Pay \u{fffd} now", "exact": true}}));
    assert_eq!(site.hits("/hit"), 1);
}
