"""Orders a part step by step, then another in one call. Give it the address of examples/shop.py."""

import sys

import wellworn
from wellworn.types import Query

with wellworn.Session(on_step=lambda step: print(f"  {step.tool}, {step.ms} ms")) as session:
    page = session.start_task("order a part", sys.argv[1])
    print(page.text)
    session.type(Query(label="Product"), "Brass hinge")
    session.click(Query(role="button", name="Order"))
    session.get_text(Query(role="status"))
    session.finish_task(success=True)

    session.approve_flow("order-a-part")
    report = session.run_flow("order-a-part", args={"product": "Steel latch"})
    print(report.text)
