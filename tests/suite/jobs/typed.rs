use serde::Deserialize;
use serde_json::json;
use wellworn::Code;
use wellworn::api::{ClickParams, ExtractParams, Query, Step, TypeParams};
use wellworn_tests::Agent;

use super::{go, orders, shop};
use crate::commits::app::fill;

#[derive(Debug, PartialEq, Deserialize)]
struct Part {
    code: String,
    unit_price: f64,
    stock: Option<u32>,
}

#[test]
fn rows_are_read_into_a_struct_and_a_misfit_names_its_row_and_column() {
    let (app, agent) = (shop(), Agent::start());
    let read = |stock: &str| {
        app.page("/", &format!("<table><tr><th>Code<th>Unit price<th>Stock<tr><td>007<td>$1,200.50<td>3<tr><td>8<td>$2<td>{stock}</table>"));
        agent.goto(&app.site.url("/"));
        agent.extract_as::<Part>(ExtractParams::new("table"))
    };
    let part = |code: &str, unit_price, stock| Part { code: code.to_owned(), unit_price, stock };
    assert_eq!(read("").unwrap(), [part("007", 1200.5, Some(3)), part("8", 2.0, None)]);
    for bad in ["few", "-1"] {
        let error = read(bad).unwrap_err().to_string();
        assert!(error.starts_with("row 2, column \"stock\": ") && error.contains(bad), "{error}");
    }
}

#[test]
fn arguments_are_checked_by_type_before_any_step() {
    let (app, agent) = (shop(), Agent::start());
    let script = json!({"args": {"due": {"type": "date"}}, "steps": [go(&app), fill("Item", "${ARG:due}")]});
    let error =
        agent.fails("run_script", json!({"script": script, "args": {"due": "31/01/2026"}}), Code::BadInput);
    assert!(error.to_string().contains("argument due: it must be a date"), "{error}");
    assert_eq!(app.site.hits("/"), 0);
}

#[test]
fn a_halt_raises_if_the_host_asks_and_a_model_is_still_told_the_report() {
    let (app, agent) = (shop(), Agent::with(|config| config.raise_on_halt = true));
    agent.goto(&app.site.url("/"));
    let ordering = [
        Step::from(TypeParams::new(Query::new().label("Item"), "${ITEM:item}")),
        ClickParams::new(Query::new().role("button")).into(),
    ];
    let missing = Step::from(ClickParams::new(Query::new().text("Refund")).timeout_ms(300));
    let error =
        agent.fails("batch", json!({"steps": [Step::each(r#"["mop"]"#, ordering), missing]}), Code::NotFound);
    assert_eq!(app.writes(), orders(&["mop"]));
    assert_eq!(agent.host().show_run(error.run_id().unwrap()).unwrap().halted_at, Some(1));
    let reply = agent.reply(wellworn::Toolset::Default, "batch", json!({"steps": [missing]})).unwrap();
    assert!(reply.text.starts_with("halted"), "{}", reply.text);
}
