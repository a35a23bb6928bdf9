//! A goal that was met once is a flow.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;
use wellworn_tests::model::{ModelServer, django_clerk};
use wellworn_tests::shop::orders;
use wellworn_tests::{Django, Response, Site, journey};

use super::{agent, assert_ended, browse, done, shop, shopper};

#[test]
fn a_django_task_is_done_and_its_second_run_makes_two_model_calls() {
    let (django, model) = (Django::start(), ModelServer::start(django_clerk));
    let first = agent(&model, journey::grant_secrets);
    let goal = "Add the user zeta.first with the email zeta@example.test";
    let cold = browse(&first, goal, &django.url("/admin/"));
    assert_ended(&cold, "done");
    assert_eq!(django.probe("zeta.first")["email"], "zeta@example.test");
    assert_eq!((&cold["answer"], &cold["goal"]), (&json!("Added zeta.first."), &json!(goal)));
    assert_eq!(
        (&cold["plan"][0], &cold["finalUrl"]),
        (&json!("sign in"), &json!(django.url("/admin/auth/user/")))
    );
    assert_eq!(cold["steps"].as_array().unwrap().len(), 8);
    assert_eq!(cold["observations"].as_array().unwrap().len(), 6);
    assert_eq!(cold["modelCalls"], model.prompts().len());
    assert_eq!(cold["tokens"]["input"], model.prompts().iter().map(|it| it.tokens()).sum::<usize>());
    assert_eq!(cold["flow"]["runnable"], false);
    first.approve_flow(cold["flow"]["name"].as_str().unwrap()).unwrap();

    for name in ["yann.second", "Zoë"] {
        let again = agent(&model, |config| {
            journey::grant_secrets(config);
            config.home = Some(first.home().into());
        });
        let before = model.prompts().len();
        let warm = browse(
            &again,
            &format!("Add the user {name} with the email y@example.test"),
            &django.url("/admin/"),
        );
        assert_ended(&warm, "done");
        assert_eq!((model.prompts().len() - before, &warm["modelCalls"]), (2, &json!(2)), "{warm:#}");
        assert_eq!(django.probe(name)["email"], "y@example.test");
        assert_eq!(warm["flow"]["name"], cold["flow"]["name"]);
    }
    let sent: String = model.prompts().iter().map(|it| it.body.to_string()).collect();
    assert!(!sent.contains(Django::PASSWORD) && !sent.contains(journey::NEW_PASSWORD));
}

#[test]
fn a_goal_that_only_reads_needs_no_approval_and_answers_from_the_fresh_page() {
    let site = Site::with(|request| match request.path.as_str() {
        "/" => Some(Response::html(
            "<form action=/price><label>Part <input name=part></label><button>Go</button></form>",
        )),
        "/price" => Some(Response::html(format!("<p>It costs {}.", request.param("part")?.len()))),
        _ => None,
    });
    let model = ModelServer::start(|prompt| {
        let (part, flow) = (prompt.word_after("price of a "), prompt.word_after("## Stored flows\n"));
        match prompt.word_after("It costs ") {
            "" if !flow.is_empty() => json!({"flow": flow, "args": {"part": part}}),
            "" => json!({"steps": [prompt.fill(&[("textbox", part)]), prompt.click("button")]}),
            price => done(price),
        }
    });
    let agent = agent(&model, |_| {});
    assert_eq!(browse(&agent, "Find the price of a hinge", &site.url("/"))["answer"], "5.");
    let warm = browse(&agent, "Find the price of a doorknob", &site.url("/"));
    assert_eq!((&warm["answer"], &warm["modelCalls"]), (&json!("8."), &json!(2)), "{warm:#}");
    assert!(model.prompts()[2].says("## Stored flows"));
}

#[test]
fn a_flow_that_awaits_a_person_is_neither_run_nor_approved() {
    let site = shop();
    let model = ModelServer::start(|prompt| match prompt.n {
        3 => json!({"flow": "order", "args": {"item": "stolen"}}),
        _ => shopper(prompt),
    });
    let agent = agent(&model, |_| {});
    assert_eq!(browse(&agent, "Order kettle", &site.url("/"))["flow"]["name"], "order");
    let again = browse(&agent, "Order teapot", &site.url("/"));
    assert_ended(&again, "done");
    assert!(model.prompts()[4].says(r#"unknown flow "order""#));
    assert_eq!(
        (orders(&site, "teapot"), orders(&site, "stolen"), &again["flow"]["runnable"]),
        (1, 0, &json!(false))
    );
}

#[test]
fn no_step_follows_a_flow_that_wrote() {
    let site = shop();
    let again = json!({"steps": wellworn_tests::shop::steps(&site, "teapot")});
    let model = ModelServer::start(move |prompt| if prompt.n == 1 { again.clone() } else { shopper(prompt) });
    let agent = agent(&model, |_| {});
    wellworn_tests::shop::learn(&agent, &site);
    assert_ended(&browse(&agent, "Order teapot", &site.url("/")), "done");
    assert_eq!((orders(&site, "teapot"), model.prompts().len()), (1, 3));
}

/// A shop in which `path` is answered with `changed` once the switch is on.
fn changing_shop(path: &'static str, changed: Response) -> (Site, Arc<AtomicBool>) {
    let switch = Arc::new(AtomicBool::new(false));
    let is_on = switch.clone();
    let site = Site::with(move |request| {
        let item = request.param("item").unwrap_or_default();
        Some(match request.path.as_str() {
            asked if asked == path && is_on.load(Ordering::SeqCst) => changed.clone(),
            "/" | "/new" => Response::html(
                "<form action=/review><label>Item <input name=item></label><button>Review</button>",
            ),
            "/review" => Response::html(format!(
                "<form method=post action=/order><input type=hidden name=item value={item}><button>Order</button>"
            )),
            "/order" => Response::html("<h1>Thanks</h1>"),
            _ => return None,
        })
    });
    (site, switch)
}

#[test]
fn a_flow_that_fails_after_its_write_is_not_redone_by_hand() {
    let (site, switch) = changing_shop("/order", Response::html("<p>Try again").status(500));
    let model = ModelServer::start(shopper);
    let agent = agent(&model, |_| {});
    wellworn_tests::shop::learn(&agent, &site);
    switch.store(true, Ordering::SeqCst);
    let result = browse(&agent, "Order teapot", &site.url("/"));
    assert_ended(&result, "flow_halted");
    assert_eq!((orders(&site, "teapot"), &result["answer"]), (1, &json!("Unsure.")));
    assert!(result["text"].as_str().unwrap().contains("may have been written"));
}

#[test]
fn a_flow_that_fails_before_any_write_gives_way_to_the_model() {
    let (site, switch) = changing_shop("/", Response::html("<a href=/new>Moved</a>"));
    let model = ModelServer::start(|prompt| match prompt.sees(r#"link "Moved""#) {
        Some(_) if !prompt.says("## Stored flows") => json!({"steps": [prompt.click("link")]}),
        _ => shopper(prompt),
    });
    let agent = agent(&model, |_| {});
    wellworn_tests::shop::learn(&agent, &site);
    switch.store(true, Ordering::SeqCst);
    assert_ended(&browse(&agent, "Order teapot", &site.url("/")), "done");
    assert!(model.prompts()[1].says(r#"flow order {"item":"teapot"}: failed"#));
    assert_eq!(orders(&site, "teapot"), 1);
}

#[test]
fn a_flow_of_one_records_page_is_not_offered_for_anothers() {
    let site = Site::with(|request| {
        let page = if request.method == "POST" {
            "<h1>Thanks</h1>"
        } else {
            "<form method=post><button>Order</button>"
        };
        request.path.starts_with("/items/").then(|| Response::html(page))
    });
    let model = ModelServer::start(shopper);
    let agent = agent(&model, |_| {});
    let cold = browse(&agent, "Order this", &site.url("/items/1041"));
    agent.approve_flow(cold["flow"]["name"].as_str().unwrap()).unwrap();
    assert_ended(&browse(&agent, "Order this", &site.url("/items/2077")), "done");
    let posts = site.requests().into_iter().filter(|request| request.method == "POST");
    assert_eq!(Vec::from_iter(posts.map(|request| request.path)), ["/items/1041", "/items/2077"]);
    assert!(model.prompts().iter().all(|prompt| !prompt.says("## Stored flows")));
}
