use serde_json::json;
use wellworn::Code;
use wellworn_tests::Agent;

use crate::commits::app::App;

#[test]
fn a_host_blocks_and_mocks_requests_in_a_page_that_is_open() {
    let app = App::new("<h1>Shop</h1>");
    let agent = Agent::at(&app.site.url("/"));
    let ask = |method: &str| {
        agent.js(&format!("fetch('/api/price', {{method: '{method}'}}).then(async (it) => `${{it.status}} ${{await it.text()}}`, () => 'blocked')"))
    };
    let route = |params| agent.host().call("route", params);
    route(json!({"pattern": "/api/*"})).unwrap();
    assert_eq!([ask("GET"), ask("POST")], ["blocked", "blocked"]);
    route(json!({"pattern": "POST /api/price", "mock": {"status": 201, "body": {"price": 3}}})).unwrap();
    assert_eq!([ask("GET"), ask("POST")], ["blocked", r#"201 {"price":3}"#]);
    assert_eq!(app.site.hits("/api/price"), 0);

    agent.host().unroute(Some("/api/*")).unwrap();
    assert_eq!([ask("GET"), ask("POST")], ["200 ok", r#"201 {"price":3}"#]);
    agent.host().unroute(None).unwrap();
    assert_eq!(ask("POST"), "200 ok");
    for mock in [json!({"status": 42}), json!({"headers": {"a b": "c"}})] {
        assert_eq!(route(json!({"pattern": "/", "mock": mock})).unwrap_err().code(), Code::BadInput);
    }
}
