// Orders a part step by step, then another in one call. Give it the address of examples/shop.py.
import Wellworn

let session = try Session(onStep: { step in print("  \(step.tool), \(step.ms) ms") })
let page = try await session.startTask(intent: "order a part", url: CommandLine.arguments[1])
print(page.text)
try await session.type(target: .query(.init(label: "Product")), text: "Brass hinge")
try await session.click(target: .query(.init(role: "button", name: "Order")))
try await session.getText(target: .query(.init(role: "status")))
try await session.finishTask(success: true)

try await session.approveFlow(name: "order-a-part")
let report = try await session.runFlow(name: "order-a-part", args: ["product": "Steel latch"])
print(report.text)
await session.close()
