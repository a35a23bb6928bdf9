import Foundation
import WellwornNative

/// One agent's browser: its own tabs, cookies and secrets.
///
/// Its calls take turns on a thread of its own. Cancelling a task stops its call, which then throws the code
/// `.cancelled`, and the session stays usable.
public final class Session: Sendable {
    /// Hears of each step as it ends. The next step waits for it.
    public typealias OnStep = @Sendable (API.Progress) -> Void
    /// Looks up a secret that was not given, when a step first names it. It must not call the session.
    public typealias SecretSource = @Sendable (String) async -> API.Secret?

    private let native: NativeSession
    private let onStep: OnStep?
    private let secretSource: SecretSource?

    private static let closeAtExit = atexit { nativeCloseAll() }

    /// Checks the settings. The browser starts on first use.
    public init(
        _ config: API.Config,
        onStep: OnStep? = nil,
        secretSource: SecretSource? = nil
    ) throws(WellwornError) {
        let settings = try toJSON(config)
        native = try checked {
            try NativeSession(settings: settings, steps: onStep != nil, secrets: secretSource != nil)
        }
        self.onStep = onStep
        self.secretSource = secretSource
        _ = Self.closeAtExit
    }

    /// Calls any tool by name. A run that halts is a report, and not an error.
    @discardableResult
    public func call(_ tool: String, _ params: JSON = [:]) async throws(WellwornError) -> JSON {
        try await send(tool, params, through: native.call)
    }

    /// Calls whichever tool these are the parameters of.
    @discardableResult
    public func run<T: Tool>(_ params: T) async throws(WellwornError) -> T.Output {
        try await send(T.tool, params, through: native.call)
    }

    /// Calls any of the host's methods by its snake_case name. Never let a model choose it.
    @discardableResult
    public func callHost(_ method: String, _ params: JSON = [:]) async throws(WellwornError) -> JSON {
        try await host(method, params)
    }

    /// Cancels the calls that are under way, and lets go of the browser. Releasing the session does so too.
    public func close() async {
        let listener = Listener()
        _ = await serve(native.close(listener: listener), listener)
    }

    func host<Output: Decodable>(_ method: String, _ params: some Encodable) async throws(WellwornError) -> Output {
        try await send(method, params, through: native.host)
    }

    private func send<Output: Decodable>(
        _ name: String,
        _ params: some Encodable,
        through door: (String, String, any NativeListener) -> NativeCall
    ) async throws(WellwornError) -> Output {
        if Task.isCancelled { throw WellwornError(code: .cancelled, message: "cancelled. Nothing was sent.") }
        let listener = Listener()
        let call = door(name, try toJSON(params), listener)
        let outcome = await withTaskCancellationHandler {
            await serve(call, listener)
        } onCancel: {
            call.cancel()
        }
        return try fromJSON(outcome.get())
    }

    /// Answers the call until it ends. A cancelled task hears no more from a stream, so another one listens.
    private func serve(_ call: NativeCall, _ listener: Listener) async -> Result<String, WellwornError> {
        await Task {
            var lookUp: Task<Void, Never>?
            defer { lookUp?.cancel() }
            for await (event, json) in listener.events {
                switch event {
                case "result": return .success(json)
                case "error": return .failure(WellwornError(json: json))
                case "secret": lookUp = Task { call.answer(json: await secret(named: json)) }
                default:
                    if let step: API.Progress = try? fromJSON(json) { onStep?(step) }
                    call.answer(json: "null")
                }
            }
            return .failure(WellwornError(code: .internal, message: "the call ended without a result."))
        }.value
    }

    private func secret(named json: String) async -> String {
        guard let name: String = try? fromJSON(json), let secret = await secretSource?(name) else { return "null" }
        return (try? toJSON(secret)) ?? "null"
    }
}

private final class Listener: NativeListener {
    let events: AsyncStream<(String, String)>
    private let sink: AsyncStream<(String, String)>.Continuation

    init() {
        (events, sink) = AsyncStream.makeStream()
    }

    func deliver(event: String, json: String) {
        sink.yield((event, json))
    }
}
