//! `scout` and `find`.

use serde_json::{Value, json};
use wellworn_tests::{Agent, Site, tokens};

fn shop(rows: usize) -> String {
    let menu: String = (0..60).map(|n| format!("<li><a href=/c/{n}>Category {n}</a>")).collect();
    let row = |n| {
        format!("<tr><td>Item {n}<td>€{n}.50<td><button onclick=\"fetch('/hit?row={n}')\">Remove</button>")
    };
    format!(
        "<title>Shop</title><nav aria-label=Departments><ul>{menu}</ul></nav><main><h1>Basket</h1><p role=alert>Prices changed</p>
        <label>Voucher <input required></label> <label>Password <input type=password value=hunter22></label>
        <label>Ship to <select><option>Peru<option selected>Chad</select></label> <div style='cursor:pointer'><span>Gift wrap</span></div>
        <table>{}</table> <button disabled>Pay</button> <button hidden>Debug</button>
        <section aria-label=Total>€9</section></main><footer><a href=/legal>Legal notice</a></footer>",
        (0..rows).map(row).collect::<String>()
    )
}

fn elements(digest: &Value) -> Vec<&Value> {
    ["fields", "buttons", "links", "headings", "landmarks"]
        .iter()
        .flat_map(|kind| digest[kind].as_array().unwrap())
        .collect()
}

#[test]
fn a_digest_puts_the_main_content_first_and_folds_rows() {
    let site = Site::start();
    let url = site.page(shop(300));
    let digest = Agent::at(&url).ok("scout", json!({}));
    let text = digest["text"].as_str().unwrap();
    let expected = format!(
        r#""Shop" {url}
e1 alert "Prices changed"
e2 main:
e3 h1 "Basket"
e4 textbox "Voucher" required
e5 textbox "Password" = "•••" password
e6 combobox "Ship to" = "Chad" ["Peru" "Chad"]
e7 clickable "Gift wrap"
e8 row 1 of 300 "Item 0 | €0.50 | Remove"
e9 button "Remove" in "Item 0 €0.50 Remove"
e10 button "Pay" disabled
e11 region "Total"
e12 navigation "Departments":"#
    );
    assert!(text.replace("wall: login form\n", "").starts_with(&expected), "{text}");
    assert_eq!(digest["skipped"], json!({"rows": 351, "buttons": 299, "links": 52}));
    assert!(!digest.to_string().contains("hunter22"));
}

#[test]
fn every_durable_target_finds_the_element_of_its_ref() {
    let site = Site::start();
    let agent = Agent::at(&site.page(shop(5)));
    let digest = agent.ok("scout", json!({}));
    assert!(elements(&digest).len() > 15);
    for element in elements(&digest) {
        let ask = |target: &Value| {
            agent.ok("extract", json!({"container": target, "fields": {"click": "@onclick", "text": ""}}))["rows"].take()
        };
        assert_eq!(ask(&element["target"]), ask(&element["ref"]), "{element}");
    }
}

#[test]
fn an_open_dialog_comes_first_even_in_the_smallest_budget() {
    let site = Site::start();
    let agent = Agent::at(&site.page(shop(300) + "<dialog aria-label=Consent><button>Agree</button></dialog><script>document.querySelector('dialog').showModal()</script>"));
    for budget in [100, 800] {
        let text = agent.text("scout", json!({"maxTokens": budget}));
        let first_section = text.lines().position(|line| line.ends_with(':')).unwrap();
        assert!(
            text.lines().skip(first_section).take(2).collect::<String>().contains(r#"dialog "Consent":e"#),
            "{text}"
        );
    }
}

#[test]
fn a_digest_keeps_to_any_budget_in_any_script() {
    let site = Site::start();
    let agent = Agent::start();
    for name in [
        "Settings and preferences",
        "注文を確定する",
        "Zażółć gęślą jaźń",
        "9f86d081884c7d659a2feaa0c55ad015",
        "🛒🧾🧑‍🔬",
        "Käyttöoikeussopimus",
        "ПОДТВЕРДИТЬ",
    ] {
        let fields: String = (0..200).map(|n| format!("<input aria-label='{name} {n}'>")).collect();
        agent.goto(&site.page(format!(
            "<title>{}</title><p role=alert>{}</p>{}",
            name.repeat(20),
            name.repeat(5),
            fields
        )));
        for budget in [50, 120, 800] {
            let text = agent.text("scout", json!({"maxTokens": budget}));
            assert!(
                tokens(&text) <= budget && text.contains("skipped"),
                "{} tokens for {budget}: {text}",
                tokens(&text)
            );
        }
    }
}

#[test]
fn find_reaches_whatever_scout_skipped() {
    let site = Site::start();
    let agent = Agent::at(&site.page(shop(300)));
    let (mut buttons, mut cursor) = (Vec::new(), json!(0));
    while !cursor.is_null() {
        let found = agent.ok("find", json!({"role": "button", "cursor": cursor, "maxTokens": 1000}));
        assert!(tokens(found["text"].as_str().unwrap()) <= 1000);
        buttons.extend(found["matches"].as_array().unwrap().clone());
        cursor = found["cursor"].clone();
    }
    assert_eq!(buttons.len(), 301);
    agent.ok("click", json!({"target": buttons[277]["target"]}));
    assert_eq!(site.requests().last().unwrap().query, "row=277");

    let lines = |params| {
        Vec::from_iter(
            agent.text("find", params).lines().map(|line| line.split_once(' ').unwrap().1.to_owned()),
        )
    };
    assert_eq!(lines(json!({"text": "GORY 59"})), [r#"link "Category 59" in "Departments""#]);
    assert_eq!(
        lines(json!({"regex": r"^€29[89]\."})),
        [r#"cell "€298.50" in "Item 298 €298.50 Remove""#, r#"cell "€299.50" in "Item 299 €299.50 Remove""#]
    );
    assert_eq!(lines(json!({"text": "peru"}))[0], r#"combobox "Ship to" = "Chad" ["Peru" "Chad"] in "main""#);
    for unseen in ["Debug", "hunter22"] {
        assert_eq!(agent.ok("find", json!({"text": unseen}))["total"], 0);
    }
}

#[test]
fn get_text_reads_what_is_drawn_and_pages_through_the_rest() {
    let site = Site::start();
    let lines: Vec<String> = (0..400).map(|n| format!("Line {n} of the report")).collect();
    let html = format!(
        "<div id=host></div><p hidden>No</p><table><tr><td>a<td><div>b</div></table><article><p>{}</article>
        <script>host.attachShadow({{mode: 'open'}}).innerHTML = 'In <b>shadow</b>'</script>",
        lines.join("<p>")
    );
    let agent = Agent::at(&site.page(html));
    assert!(
        agent.text("get_text", json!({})).starts_with("In shadow\na\tb\nLine 0"),
        "{}",
        agent.text("get_text", json!({"maxTokens": 50}))
    );
    let (mut whole, mut cursor) = (String::new(), json!(0));
    while !cursor.is_null() {
        let part = agent.ok("get_text", json!({"selector": "article", "maxTokens": 500, "cursor": cursor}));
        assert!(tokens(&wellworn::model_text(&part)) <= 500);
        whole += part["text"].as_str().unwrap();
        cursor = part["cursor"].clone();
    }
    assert_eq!(whole, lines.join("\n"));
    assert_eq!(
        agent.ok("get_text", json!({"selector": "article", "match": r"Line (\d+) of the report$"})),
        json!({"text": "399"})
    );
}

#[test]
fn what_a_closed_section_holds_is_listed_only_if_its_style_shows_it() {
    let site = Site::start();
    let section = |class: &str, name: &str| {
        format!(
            "<details class={class}><summary>More</summary><div style='display: contents'><button>{name}</button></div></details>"
        )
    };
    let agent = Agent::at(&site.page(format!(
        "<style>.wide::details-content {{ content-visibility: visible }}</style>{}{}",
        section("narrow", "Folded"),
        section("wide", "Unfolded")
    )));
    let digest = agent.text("scout", json!({}));
    assert!(digest.contains("button \"Unfolded\"") && !digest.contains("Folded"), "{digest}");
}

#[test]
fn a_scout_says_that_an_app_is_loading_and_only_then() {
    let site = Site::start();
    let style =
        "<style>@keyframes turn { to { rotate: 1turn } } .spinner { animation: turn 1s infinite }</style>";
    for (body, is_loading) in [
        ("Loading…", true),
        ("<h1>Runs</h1><div role=progressbar>·</div>", true),
        ("<h1>Runs</h1><div class=spinner>·</div>", true),
        ("<h1>Runs</h1><div class=spinner hidden>·</div><progress value=3 max=9></progress>", false),
        ("<h1>Loading docks</h1><p class=loading-bay>There are four of them, all on the north side.", false),
    ] {
        let text = Agent::at(&site.page(format!("{style}{body}"))).text("scout", json!({}));
        assert_eq!(text.contains("still loading"), is_loading, "{text}");
    }
}

#[test]
fn a_scout_calls_no_badge_an_alert_and_says_no_name_twice() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<style>[data-text]::before { content: attr(data-text); display: block; height: 0; visibility: hidden }</style>
        <a href=/a><span data-text=Code>Code</span></a> <a href=/b><img alt=Wiki width=9 height=9> Wiki</a>
        <a href=/c>Bora Bora</a> <span class='badge badge-warning'>Draft</span> <span role=status class=q-badge>3</span>
        <p class=alert>Saved</p>",
    ));
    let digest = agent.ok("scout", json!({}));
    let all = |kind: &str, key: &str| {
        Vec::from_iter(digest[kind].as_array().unwrap().iter().map(|it| it[key].clone()))
    };
    assert_eq!(all("links", "name"), ["Code", "Wiki", "Bora Bora"]);
    assert_eq!(all("alerts", "text"), ["Saved"]);
}

#[test]
fn a_tight_scout_keeps_rows_titles_before_their_checkboxes() {
    let site = Site::start();
    let row =
        |n| format!("<tr><td><input type=checkbox aria-label=Select><td><a href=/{n}>Harbour report {n}</a>");
    let agent = Agent::at(&site.page(format!("<table>{}</table>", (0..8).map(row).collect::<String>())));
    let digest = agent.ok("scout", json!({"maxTokens": 90}));
    let count = |kind: &str| digest[kind].as_array().unwrap().len();
    assert!(count("links") > count("fields"), "{}", digest["text"]);
}
