//! `extract` gives all the rows, under keys that last, or says what is missing.

use serde_json::{Value, json};
use wellworn_tests::{Agent, Response, Site, step};

fn extracted(page: &str, params: Value) -> Value {
    let site = Site::start();
    Agent::at(&site.page(page)).ok("extract", params)
}

fn names(result: &Value) -> Vec<&str> {
    let rows = result["rows"].as_array().unwrap().iter();
    rows.map(|row| row.get("Name").unwrap_or(&row["text"]).as_str().unwrap()).collect()
}

fn users(numbers: impl IntoIterator<Item = usize>) -> Vec<String> {
    numbers.into_iter().map(|n| format!("user{n}")).collect()
}

fn table(numbers: impl IntoIterator<Item = usize>) -> String {
    let rows: String = users(numbers).iter().map(|name| format!("<tr><td>{name}<td>Active")).collect();
    format!("<table><thead><tr><th>Name<th>Status<tbody id=list>{rows}</table>")
}

#[test]
fn keys_have_no_counts_or_sort_marks_and_repeated_headings_are_no_rows() {
    let headings = "<tr><td><th><a href=#>Title</a> <span>Sort descending.</span><th>Date ▲<th>Open (12)
        <th>Tags <b>3</b><th>Week <b>1</b><th>Week <b>2</b><th>Sales (2026)";
    let page = format!(
        "<table><thead>{headings}<tbody><tr><th colspan=8>Urgent<tr><td><td>Ferry<td>May<td>a<td>b<td>c<td>d<td>e
        <tfoot>{headings}<tr><td><th>Total<td><td><td><td><td><td>9</table>"
    );
    let rows = extracted(&page, json!({}))["rows"].take();
    let ferry = json!({"column1": "", "Title": "Ferry", "Date": "May", "Open": "a", "Tags": "b", "Week 1": "c",
        "Week 2": "d", "Sales (2026)": "e"});
    assert_eq!((&rows[0], &rows[1]["Title"], &rows[2]), (&ferry, &json!("Total"), &Value::Null));
}

#[test]
fn the_parts_of_a_split_row_are_joined_in_order() {
    let part = |role, column, cells: &[(u8, &str)]| {
        let row = |(row, text): &(u8, &str)| {
            format!(
                "<div role=row aria-rowindex={row}><div role={role} aria-colindex={column}>{text}</div></div>"
            )
        };
        cells.iter().map(row).collect::<String>()
    };
    let parts = [
        part("columnheader", 1, &[(1, "Name")]),
        part("columnheader", 3, &[(1, "Score")]),
        part("gridcell", 1, &[(3, "bob"), (2, "ann")]),
        part("gridcell", 3, &[(2, "7"), (3, "9")]),
    ];
    let site = Site::start();
    let agent = Agent::at(&site.page(format!("<div role=grid>{}</div>", parts.concat())));
    assert_eq!(
        agent.ok("extract", json!({}))["rows"],
        json!([{"Name": "ann", "Score": "7"}, {"Name": "bob", "Score": "9"}])
    );
    assert_eq!(
        agent.text("get_markdown", json!({})),
        "| Name | Score |\n| --- | --- |\n| ann | 7 |\n| bob | 9 |"
    );
}

#[test]
fn with_no_container_the_main_list_is_read_and_a_ref_stands_for_its_kind() {
    let menu = format!("<nav><ul>{}</ul></nav>", "<li><a href=#>Somewhere else entirely</a>".repeat(12));
    let cards = move |names: &[&str]| {
        let card = |name| format!("<div class=card><h3>{name}</h3></div>");
        format!("{menu}<main><div class=shelf>{}</div></main>", names.iter().map(card).collect::<String>())
    };
    let site =
        Site::with(move |request| Some(Response::html(cards(&Vec::from_iter(request.query.split(','))))));
    let agent = Agent::start();
    agent.ok("start_task", json!({"intent": "list the parts", "url": site.url("/?bolt,nut,pin")}));
    assert_eq!(names(&agent.ok("extract", json!({}))), ["bolt", "nut", "pin"]);
    let card = agent.ok("get_elements", json!({"selector": ".card"}))["elements"][1]["ref"].take();
    let by_ref = agent.ok("extract", json!({"container": card, "fields": {"Name": "h3"}}));
    assert_eq!(names(&by_ref), ["bolt", "nut", "pin"]);

    agent.ok("finish_task", json!({"success": true, "name": "parts"}));
    let flow = agent.export_flow("parts").unwrap().replace("bolt,nut,pin", "axle,cog,hub,rim");
    agent.import_flow(&flow.parse().unwrap()).unwrap();
    agent.approve_flow("parts").unwrap();
    let report = agent.ok("run_flow", json!({"name": "parts"}));
    let last = report["data"].as_array().unwrap().last().unwrap();
    assert_eq!(names(&last["result"]), ["axle", "cog", "hub", "rim"], "{flow}");
}

#[test]
fn a_program_gets_every_row_and_the_text_says_what_it_leaves_out() {
    let site = Site::start();
    let agent = Agent::at(&site.page(table(0..1000)));
    let all = agent.ok("extract", json!({}));
    assert_eq!((names(&all).len(), &all["cursor"]), (1000, &Value::Null));
    let report = wellworn::model_text(&agent.batch([step("extract", json!({}))]));
    assert!(report.contains("more rows not shown: pass cursor") && !report.contains("user999"), "{report}");

    let mut paged = vec![agent.ok("extract", json!({"maxTokens": 3000}))];
    while let Some(cursor) = paged.last().unwrap()["cursor"].as_u64() {
        paged.push(agent.ok("extract", json!({"cursor": cursor})));
    }
    assert_eq!(Vec::from_iter(paged.iter().flat_map(names)), users(0..1000));
}

/// 25 users, ten to a page, over a pager that `pager` draws for each page's number.
fn paged(pager: fn(usize) -> String) -> Site {
    Site::with(move |request| {
        let page: usize = request.param("p").or(request.param("s")).map_or(1, |it| it.parse().unwrap());
        (request.path == "/")
            .then(|| Response::html(table(page * 10 - 10..(page * 10).min(25)) + &pager(page)))
    })
}

fn numbered(page: usize) -> String {
    let entry = |n| if n == page { format!("<b>{n}</b> ") } else { format!("<a href=?s={n}>{n}</a> ") };
    format!("<p>{}</p>", [1, 2, 3].map(entry).concat())
}

#[test]
fn all_pages_are_followed_by_each_kind_of_pager() {
    let next = |page| {
        format!("<button onclick='location = `?s={}`' {}>Next</button>", page + 1, ["", "disabled"][page / 3])
    };
    let foreign = |page| if page < 3 { format!("<a href=?p={}>Weiter</a>", page + 1) } else { String::new() };
    for pager in [numbered, next, foreign] {
        let site = paged(pager);
        let all = Agent::at(&site.url("/")).ok("extract", json!({"allPages": true}));
        assert_eq!(names(&all), users(0..25), "{}", pager(1));
        assert_eq!((&all["complete"], &all["pages"]), (&json!(true), &json!(3)), "{}", pager(1));
    }
}

#[test]
fn rows_are_complete_only_on_evidence() {
    let dead_button = |_| "<button>Next</button>".to_owned();
    let unknown_control = |_| "<p>1–10 of 25 <button>Fler</button></p>".to_owned();
    let counted = |_| "<p>25 results</p>".to_owned();
    let later_pages = |_| "<p>Page 1 of 3</p>".to_owned();
    let failing_feed =
        |_| "<p style='height: 2000px'><script>onscroll = () => fetch('/none')</script>".to_owned();
    for (pager, path, params, count) in [
        (counted as fn(usize) -> String, "/", json!({"allPages": true}), 10),
        (later_pages, "/", json!({"allPages": true}), 10),
        (failing_feed, "/", json!({"allPages": true}), 10),
        (dead_button, "/", json!({"allPages": true}), 10),
        (unknown_control, "/", json!({"allPages": true}), 10),
        (numbered, "/?s=2", json!({"allPages": true}), 15),
        (numbered, "/", json!({"allPages": true, "maxPages": 2}), 20),
        (numbered, "/", json!({"allPages": true, "maxRows": 12}), 12),
    ] {
        let site = paged(pager);
        let some = Agent::at(&site.url(path)).ok("extract", params);
        assert_eq!((names(&some).len(), &some["complete"]), (count, &json!(false)), "{}", pager(1));
        assert!(wellworn::model_text(&some).contains("[incomplete: "));
    }
}

#[test]
fn a_page_that_is_slow_to_come_is_waited_out() {
    let add = "list.innerHTML = first + '<tr><td>user2<td>Active'";
    for more in [
        format!(
            "<button onclick=\"fetch('/slow?ms=12000').then(() => {{ {add}; this.remove() }})\">Load more</button>"
        ),
        format!(
            "<button onclick=\"disabled = true; list.innerHTML = '<tr><td>…'; setTimeout(() => {add}, 2500)\">Next</button>"
        ),
        format!("<p style='height: 2000px'><script>onscroll = () => setTimeout(() => {add}, 2500)</script>"),
    ] {
        let all = extracted(
            &format!("{}{more}<script>first = list.innerHTML</script>", table(0..2)),
            json!({"allPages": true}),
        );
        assert_eq!(
            (names(&all), &all["complete"]),
            (vec!["user0", "user1", "user2"], &json!(true)),
            "{more}"
        );
    }
}

#[test]
fn an_endless_feed_is_scrolled_until_it_brings_no_more() {
    let feed = "<ul id=feed></ul><script>let [count, isAsked] = [0, false];
        const add = () => {
          for (let n = 0; n < 10 && count < 35; n++) feed.innerHTML += `<li style='height: 200px'>user${count++}`;
          isAsked = false;
        };
        add();
        onscroll = () => isAsked ||= !!setTimeout(add, 1800)</script>";
    let all = extracted(feed, json!({"allPages": true}));
    assert_eq!(names(&all), users(0..35));
    assert_eq!(all["complete"], true);
}

#[test]
fn the_next_step_of_a_form_is_no_next_page() {
    let site = Site::start();
    let agent = Agent::at(
        &site.page(format!("<form method=post action=/submit>{}<button>Next</button></form>", table(0..3))),
    );
    assert_eq!((names(&agent.ok("extract", json!({"allPages": true}))).len(), site.hits("/submit")), (3, 0));
    // A ref would find no control on a later page, which would pass for the end.
    agent.fails(
        "extract",
        json!({"allPages": true, "next": {"text": "Next", "within": "e1"}}),
        wellworn::Code::BadInput,
    );
}

#[test]
fn a_flow_reads_pages_that_come_by_post() {
    let script = "<button id=more>Next</button><script>more.onclick = async () => {
        await fetch('/hit', {method: 'POST', body: 'page=2'});
        list.innerHTML = '<tr><td>user2<td>Active';
        more.disabled = true;
    }</script>";
    let (site, agent) = (Site::start(), Agent::start());
    agent.ok("start_task", json!({"intent": "list the users", "url": site.page(table(0..2) + script)}));
    agent.batch([step("extract", json!({"allPages": true, "maxTokens": 50}))]);
    let offer = agent.ok("finish_task", json!({"success": true, "name": "users"}))["flow"].take();
    agent.approve_flow("users").unwrap();
    let report = agent.ok("run_flow", json!({"name": "users"}));
    assert_eq!(
        (&offer["sideEffects"], &report["outcome"]),
        (&json!("read-only"), &json!("completed")),
        "{report}"
    );
    assert_eq!(names(&report["outputs"]["rows"]), users(0..3));
}
