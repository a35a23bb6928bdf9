//! How a target picks its element.

use serde_json::{Value, json};
use wellworn::Code;
use wellworn_tests::{Agent, Site};

/// Reports each click to the server as the element's `data-id`.
const REPORTS_CLICKS: &str = "<script>addEventListener('click', (event) =>
    fetch('/hit?id=' + event.composedPath().find((node) => node.dataset?.id)?.dataset.id), true)</script>";

/// The ids of the elements that clicks on these targets reached.
fn clicked(html: &str, targets: impl IntoIterator<Item = Value>) -> Vec<String> {
    let site = Site::start();
    let agent = Agent::at(&site.page(format!("{html}{REPORTS_CLICKS}")));
    targets.into_iter().for_each(|target| _ = agent.ok("click", json!({"target": target})));
    site.requests().iter().filter_map(|request| request.param("id")).collect()
}

#[test]
fn every_form_of_target_finds_its_element() {
    let html = r#"<button data-id=role>Save</button> <label>E-mail: * <input data-id=label></label> <p data-id=text>Read  MORE</p>
        <input placeholder="Search…" data-id=placeholder> <i data-testid='a"b' data-id=testId>x</i> <b class=bold data-id=css>y</b>
        <table><tr><td>Ash<td><button data-id=ash>Edit</button><tr><td>Birch<td><button data-id=birch>Edit</button></table>
        <div>Nickname <input data-id=beside></div>"#;
    let edit = |more: Value| {
        let mut target = json!({"role": "button", "name": "Edit"});
        target.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        target
    };
    let targets = [
        json!({"role": "button", "name": "save"}),
        json!({"label": "e-\u{200b}mail"}),
        json!({"text": "read more"}),
        json!({"placeholder": "Search…"}),
        json!({"testId": "a\"b"}),
        json!({"css": ".bold"}),
        edit(json!({"nth": 1})),
        edit(json!({"within": {"role": "row", "name": "Ash"}})),
        edit(json!({"within": {"role": "row", "has": {"text": "Birch"}}})),
        json!({"label": "Nickname"}),
    ];
    assert_eq!(
        clicked(html, targets),
        ["role", "label", "text", "placeholder", "testId", "css", "birch", "ash", "birch", "beside"]
    );
}

#[test]
fn visible_beats_hidden_and_exact_beats_loose() {
    let html = "<button hidden>Save</button> <button data-id=all>Save all</button> <button data-id=exact>Save</button>
        <h1>Sign in</h1> <button data-id=button>Sign in</button> <button data-id=loose>Add to basket</button>";
    let targets = ["Save", "Sign in", "basket"].map(|text| json!({"text": text}));
    assert_eq!(clicked(html, targets), ["exact", "button", "loose"]);
}

#[test]
fn a_loose_match_is_whole_words_and_is_reported() {
    let site = Site::start();
    let html = "<a href=/hit>bob.smith</a> <a href=/hit>Row 4040</a> <button hidden>Transfer</button>
        <button onclick=fetch('/hit')>Cancel transfer</button> <button>Add to basket</button>";
    let agent = Agent::at(&site.page(html));
    for target in [
        json!({"text": "bob"}),
        json!({"text": "Row 404"}),
        json!({"text": "Transfer"}),
        json!({"text": "basket", "exact": true}),
    ] {
        agent.fails("click", json!({"target": target, "timeoutMs": 700}), Code::NotFound);
    }
    assert_eq!(site.hits("/hit"), 0);
    assert_eq!(agent.click("basket")["matched"], r#"button "Add to basket""#);
}

#[test]
fn an_ambiguous_target_lists_its_matches_with_refs_that_work() {
    let site = Site::start();
    let agent = Agent::at(
        &site.page("<ul><li>Invoice 1 <a href=/hit?1>Void</a><li>Invoice 2 <a href=/hit?2>Void</a></ul>"),
    );
    let error = agent.fails("click", json!({"target": {"text": "Void"}}), Code::Ambiguous);
    assert_eq!(
        error.candidates(),
        [r#"e1 link "Void" in "Invoice 1 Void""#, r#"e2 link "Void" in "Invoice 2 Void""#]
    );
    agent.ok("click", json!({"target": "@e2"}));
    assert_eq!(
        Vec::from_iter(site.requests().iter().filter(|it| it.path == "/hit").map(|it| it.query.clone())),
        ["2"]
    );
}

#[test]
fn errors_name_what_is_in_the_way_and_what_is_near() {
    let site = Site::start();
    let html = "<button>Save changes</button><div role=dialog aria-label='Cookie settings' style='position:fixed;inset:0'>
        <button style='margin:99px'>Accept</button></div>";
    let agent = Agent::at(&site.page(html));
    let covered = agent
        .fails("click", json!({"target": {"text": "Save changes"}, "timeoutMs": 500}), Code::Covered)
        .to_string();
    assert!(
        covered.contains(r#"dialog "Cookie settings""#) && covered.contains(r#"button "Accept""#),
        "{covered}"
    );
    let missing = agent.fails(
        "click",
        json!({"target": {"role": "link", "name": "Save change"}, "timeoutMs": 500}),
        Code::NotFound,
    );
    assert!(missing.candidates()[0].ends_with(r#"button "Save changes""#), "{missing}");
    agent.fails("click", json!({"selector": "a[["}), Code::BadInput);
}

#[test]
fn a_ref_lasts_as_long_as_its_element_and_is_never_reused() {
    let site = Site::start();
    let url = site.page("<button onclick='document.body.prepend(this.nextSibling)'>Move</button><button onclick='this.remove()'>Go</button>");
    let agent = Agent::at(&url);
    let refs = || {
        Vec::from_iter(
            agent.ok("scout", json!({}))["buttons"].as_array().unwrap().iter().map(|it| it["ref"].clone()),
        )
    };
    assert_eq!(refs(), ["e1", "e2"]);
    agent.ok("click", json!({"target": "e1"}));
    assert_eq!(refs(), ["e2", "e1"]);
    agent.ok("click", json!({"target": "e2"}));
    agent.fails("click", json!({"target": "e2"}), Code::NotFound);
    agent.goto(&url);
    assert_eq!(refs(), ["e3", "e4"]);
    assert!(
        agent
            .fails("click", json!({"target": "e1"}), Code::NotFound)
            .to_string()
            .contains("has left the page")
    );
    assert!(
        agent
            .fails("click", json!({"target": "e99"}), Code::NotFound)
            .to_string()
            .contains("no observation gave")
    );
}

#[test]
fn within_and_nth_reach_into_frames() {
    let site = Site::start();
    let frame = |id: &str| {
        site.page(format!("<button data-id={id}>Pay</button>{REPORTS_CLICKS}"))
            .replace("127.0.0.1", "localhost")
    };
    let html = format!(
        "<iframe title=Card src={}></iframe><section aria-label=Wallet><iframe src={}></iframe></section>",
        frame("card"),
        frame("wallet")
    );
    let agent = Agent::at(&site.page(html));
    agent.fails("click", json!({"target": {"text": "Pay"}}), Code::Ambiguous);
    let scouted = agent.ok("scout", json!({}))["buttons"][1]["target"].clone();
    for target in [
        json!({"text": "Pay", "within": {"role": "iframe", "name": "Card"}}),
        json!({"text": "Pay", "within": {"role": "region", "name": "Wallet"}}),
        json!({"text": "Pay", "nth": 0}),
        scouted,
    ] {
        agent.ok("click", json!({"target": target}));
    }
    assert_eq!(
        Vec::from_iter(site.requests().iter().filter_map(|request| request.param("id"))),
        ["card", "wallet", "card", "wallet"]
    );
}

/// A search asks only the tags that can have its role, so each rule for a role has to be in that list.
#[test]
fn an_element_is_found_by_a_role_that_only_its_tag_gives_it() {
    let kinds = [
        ("link", "<a href=#a #>A</a>"),
        ("button", "<details><summary #>A</summary></details>"),
        ("button", "<input type=reset #>"),
        ("img", "<svg aria-label=A width=9 height=9 #></svg>"),
        ("img", "<img alt=A #>"),
        ("banner", "<header #>A</header>"),
        ("contentinfo", "<footer #>A</footer>"),
        ("region", "<section aria-label=A #>A</section>"),
        ("navigation", "<nav #>A</nav>"),
        ("rowheader", "<table><tr><th #>A<td>B</table>"),
        ("columnheader", "<table><tr><th #>A</table>"),
        ("cell", "<table><tr><td #>A</table>"),
        ("textbox", "<p contenteditable #>A</p>"),
        ("textbox", "<textarea #></textarea>"),
        ("listbox", "<select multiple #><option>A</select>"),
        ("slider", "<input type=range #>"),
        ("tab", "<p role=tab #>A</p>"),
    ];
    let (site, agent) = (Site::start(), Agent::start());
    for (role, html) in kinds {
        agent.goto(&site.page(html.replace(" #>", " id=it>")));
        let found = agent.text("get_html", json!({"target": {"role": role}}));
        assert!(found.split('>').next().unwrap().contains("id=\"it\""), "{role}: {found}");
    }
}
