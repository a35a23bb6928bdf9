// Orders a part step by step, then another in one call. Give it the address of examples/shop.py.
import { Session } from "wellworn";

const session = new Session({ onStep: (step) => console.log(`  ${step.tool}, ${step.ms} ms`) });
try {
  const page = await session.startTask({ intent: "order a part", url: process.argv[2] });
  console.log(page.text);
  await session.type({ target: { label: "Product" }, text: "Brass hinge" });
  await session.click({ target: { role: "button", name: "Order" } });
  await session.getText({ target: { role: "status" } });
  await session.finishTask({ success: true });

  await session.approveFlow("order-a-part");
  const report = await session.runFlow({ name: "order-a-part", args: { product: "Steel latch" } });
  console.log(report.text);
} finally {
  await session.close();
}
