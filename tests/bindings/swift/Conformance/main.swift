// Swift's runner of the conformance fixture. It goes through the Codable types wherever a call has them.
import Foundation
import Synchronization
import Wellworn

struct Planned: Decodable {
    struct Call: Decodable {
        let tool: String?, host: String?, untyped: Bool?, params: JSON
    }
    let settings: API.Config, calls: [Call]
}

func text(_ value: some Encodable) throws -> String {
    String(decoding: try JSONEncoder().encode(value), as: UTF8.self)
}

func read<T: Decodable>(_ text: String) throws -> T {
    try JSONDecoder().decode(T.self, from: Data(text.utf8))
}

func through<T: Tool>(_: T.Type, _ session: Session, _ params: String) async throws -> any Encodable {
    try await session.run(read(params) as T)
}

func send(_ call: Planned.Call, _ params: String, to session: Session) async throws -> any Encodable {
    let typed: [any Tool.Type] = [
        API.BatchParams.self, API.ClickParams.self, API.DialogParams.self, API.ExtractParams.self,
        API.FindFlowsParams.self, API.FinishTaskParams.self, API.GetCookiesParams.self, API.GetTextParams.self,
        API.LoginParams.self, API.NavigateParams.self, API.RunFlowParams.self, API.RunJsParams.self,
        API.RunScriptParams.self, API.ScoutParams.self, API.StartTaskParams.self, API.TypeParams.self,
        API.WaitForHumanParams.self,
    ]
    let json: JSON = try read(params)
    if let tool = call.tool {
        if call.untyped == true { return try await session.call(tool, json) }
        let type: any Tool.Type = typed.first { $0.tool == tool }!
        return try await through(type, session, params)
    }
    switch call.host! {
    case "answer_gate": return try await session.answerGate(answer: read(text(json["answer"])))
    case "gate": return try await session.gate()
    case "list_flows": return try await session.listFlows()
    case "list_runs": return try await session.listRuns()
    case "show_flow": return try await session.showFlow(name: json["name"]!.string!)
    case "show_run": return try await session.showRun(runId: json["runId"]!.string!)
    case let method: return try await session.callHost(method, json)
    }
}

func run(_ planned: Planned) async throws -> JSON {
    let steps = Mutex<[API.Progress]>([])
    let session = try Session(planned.settings, onStep: { step in steps.withLock { $0.append(step) } })
    var (outcomes, runId) = ([JSON](), "")
    for call in planned.calls {
        do {
            let params = try text(call.params).replacingOccurrences(of: "$runId", with: runId)
            let result: JSON = try read(text(await send(call, params, to: session)))
            runId = result["runId"]?.string ?? runId
            outcomes.append(["result": result])
        } catch let error as WellwornError {
            let candidates = JSON.array(error.candidates.map(JSON.string))
            outcomes.append(["code": "\(error.code.rawValue)", "message": "\(error)", "candidates": candidates])
        }
    }
    await session.close()
    return ["calls": .array(outcomes), "steps": try read(text(steps.withLock { $0 }))]
}

var sessions: [JSON] = []
for planned in try read(CommandLine.arguments[1]) as [Planned] {
    sessions.append(try await run(planned))
}
print(try text(sessions))
