// Prints the median time of a call that does no work, in microseconds.
import Wellworn

let session = try Session()
var spans: [Duration] = []
for _ in 0..<Int(CommandLine.arguments[1])! {
    let start = ContinuousClock.now
    try await session.listTabs()
    spans.append(.now - start)
}
await session.close()
print("Swift\t\(spans.sorted()[spans.count / 2] / .microseconds(1))")
