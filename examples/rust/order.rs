//! Orders a part step by step, then another in one call. Give it the address of examples/shop.py.

use wellworn::api::*;
use wellworn::{Config, Session};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let shop = std::env::args().nth(1).ok_or("give the shop's address")?;
    let session = Session::new(Config::default())?;
    session.on_step(|step| println!("  {}, {} ms", step.tool, step.ms));

    let page = session.start_task(StartTaskParams::new("order a part", shop))?;
    println!("{}", page.text);
    session.batch(BatchParams::new([
        Step::from(TypeParams::new(Query::new().label("Product"), "Brass hinge")),
        Step::from(ClickParams::new(Query::new().role("button").name("Order"))),
        Step::from(GetTextParams::new().target(Query::new().role("status"))),
    ]))?;
    session.finish_task(FinishTaskParams::new(true))?;

    session.host().approve_flow("order-a-part", None)?;
    let report = session.run_flow(RunFlowParams::new("order-a-part").args([("product", "Steel latch")]))?;
    println!("{}", report.text);
    Ok(())
}
