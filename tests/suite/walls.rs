//! A result says when the page needs a person.

use serde_json::{Value, json};
use wellworn_tests::{Agent, Response, Site};

#[test]
fn each_kind_of_wall_is_named() {
    let site = Site::with(|request| match request.path.as_str() {
        "/app" => Some(Response::redirect("/authorize?client_id=1&redirect_uri=/back&response_type=code")),
        "/saml" => Some(Response::redirect("/authorize?SAMLRequest=abc")),
        "/authorize" => Some(Response::html("<label>Email <input></label><button>Next</button>")),
        "/401" => Some(Response::html("Sign in first").status(401)),
        "/403" => Some(Response::html("Not for you").status(403)),
        "/empty-403" => Some(Response::html("").status(403)),
        "/basic" => Some(Response::html("Who?").status(401).header("WWW-Authenticate", "Basic realm=\"x\"")),
        _ => None,
    });
    let agent = Agent::start();
    for (url, wall) in [
        (site.page("<form><input name=user><input type=password><button>Log in</button></form>"), "login"),
        (site.url("/app"), "sso"),
        (site.url("/saml"), "sso"),
        (site.page("<input autocomplete=one-time-code>"), "one_time_code"),
        (site.page("<input maxlength=1>".repeat(6)), "one_time_code"),
        (site.page("<div class=g-recaptcha style='height:70px'>I am not a robot</div>"), "captcha"),
        (site.page("<iframe title='CAPTCHA challenge' src=/hit></iframe>"), "captcha"),
        (site.url("/401"), "unauthorized"),
        (site.url("/basic"), "unauthorized"),
        (site.url("/403"), "forbidden"),
        (site.url("/empty-403"), "forbidden"),
    ] {
        let result = agent.goto(&url);
        assert_eq!(result["wall"], wall, "{url}: {result}");
        assert!(result["text"].as_str().unwrap().contains("wall: "));
    }
}

#[test]
fn a_wall_that_a_click_brings_up_is_reported_and_scouted() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<button onclick='code.hidden = false'>Go on</button><label id=code hidden>Verification code <input></label>",
    ));
    assert_eq!(agent.click("Go on")["wall"], "one_time_code");
    assert!(agent.text("scout", json!({})).contains("wall: one-time code"));
}

#[test]
fn ordinary_pages_have_none() {
    let (site, agent) = (Site::start(), Agent::start());
    for url in [
        site.page("<h1>How a CAPTCHA works</h1><p>Log in with a one-time code, or get a 403.</p><input type=search aria-label=Search>"),
        site.page("<form><input name=email><input type=password autocomplete=new-password></form>"),
        site.page("<form><input type=password><input type=password><input type=password></form>"),
        site.page("<h1>Shop</h1><form hidden><input name=user><input type=password></form>"),
        site.page("<label>Postal code <input></label><label>Discount code <input></label>"),
        site.url("/hit?client_id=7"),
        site.url("/missing"),
    ] {
        assert_eq!(agent.goto(&url)["wall"], Value::Null, "{url}");
    }
}
