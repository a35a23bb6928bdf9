//! The macros that ship with Wellworn.

use serde_json::{Value, json};
use wellworn_tests::{Agent, Response, Site};

#[track_caller]
fn run(agent: &Agent, name: &str, args: Value) -> Value {
    let mut report = agent.ok("run_macro", json!({"name": name, "args": args}));
    assert!(report["failure"].is_null(), "{}", wellworn::model_text(&report));
    report["value"].take()
}

fn numbers(result: &Value) -> Vec<u32> {
    result["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["text"].as_str().unwrap().parse().unwrap())
        .collect()
}

#[test]
fn affordances_are_what_can_be_done() {
    let site = super::desk();
    let found = run(&Agent::start(), "page-affordances", json!({"url": site.url("/")}));
    assert_eq!((&found["title"], &found["fields"][0]["name"]), (&json!("Desk"), &json!("Note")));
}

#[test]
fn pagination_follows_each_kind_of_next_to_its_end() {
    let site = Site::with(|request| {
        let page: u32 = request.param("p")?.parse().ok()?;
        let next = match (request.path.as_str(), page) {
            ("/gone", 3) => String::new(),
            ("/disabled", 3) => "<button disabled>Next</button>".to_owned(),
            _ => format!("<a href=?p={}>Next ›</a>", (page + 1).min(3)),
        };
        Some(Response::html(format!(
            "{next}<p>{}</p><p>{}</p>{next}<a href=/hit>Next steps</a>",
            page * 2 - 1,
            page * 2
        )))
    });
    let growing = site.page(
        "<p>1</p><p>2</p><button onclick=\"const n = document.querySelectorAll('p').length;
         this.insertAdjacentHTML('beforebegin', `<p>${n + 1}</p><p>${n + 2}</p>`); this.hidden = n > 2\">Load more</button>",
    );
    let agent = Agent::start();
    for url in [site.url("/gone?p=1"), site.url("/disabled?p=1"), site.url("/stuck?p=1"), growing] {
        let all = run(&agent, "paginated-extract", json!({"url": url, "container": "p"}));
        assert_eq!((numbers(&all), &all["complete"]), (vec![1, 2, 3, 4, 5, 6], &json!(true)), "{url}");
    }
    let some =
        run(&agent, "paginated-extract", json!({"url": site.url("/gone?p=1"), "container": "p", "limit": 3}));
    assert_eq!((numbers(&some), &some["complete"], site.hits("/hit")), (vec![1, 2, 3], &json!(false), 0));
}

#[test]
fn scrolling_collects_all_of_a_feed_and_of_a_virtual_list() {
    let site = Site::start();
    let feed = site.page(
        "<style>p { height: 200px }</style><main></main><script>let n = 0;
         const more = () => { for (let i = 0; i < 10 && n < 40; i++) document.querySelector('main').innerHTML += `<p>${++n}</p>` };
         more(); onscroll = async () => { if (scrollY + innerHeight > document.body.scrollHeight - 50) { await fetch('/hit'); more() } }</script>",
    );
    let virtual_list = site.page(
        "<div id=pane style='height: 200px; overflow: auto'><div id=all style='height: 1600px; position: relative'></div></div>
         <script>(pane.onscroll = () => { const first = Math.floor(pane.scrollTop / 40); all.innerHTML = '';
         for (let i = first; i < Math.min(40, first + 6); i++)
           all.innerHTML += `<p style='position: absolute; margin: 0; height: 40px; top: ${i * 40}px'>${i + 1}</p>` })()</script>",
    );
    let agent = Agent::start();
    for url in [feed, virtual_list] {
        let all = run(&agent, "scroll-and-collect", json!({"url": url, "container": "p"}));
        assert_eq!((numbers(&all), &all["complete"]), (Vec::from_iter(1..=40), &json!(true)));
    }
}
