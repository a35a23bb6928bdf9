import WellwornNative

/// What tools take and give. The names have a home of their own because `Link` and `Button` are taken.
public enum API {}

/// One tool's parameters.
public protocol Tool: Codable, Sendable {
    /// What it gives.
    associatedtype Output: Codable, Sendable
    /// What `Session.call` knows it by.
    static var tool: String { get }
}

extension Tool {
    /// This call as a step of a batch or a script.
    public func step(label: String? = nil, expect: [API.Assertion]? = nil) throws(WellwornError) -> API.Step {
        API.Step(tool: Self.tool, params: try fromJSON(toJSON(self)), label: label, expect: expect)
    }
}

/// Every tool: its `name`, `description`, and the JSON Schemas of its `params` and `result`.
public func tools() throws(WellwornError) -> [JSON] {
    try fromJSON(checked(nativeTools))
}

/// The compact form of any tool's result, which is what a model should be shown.
public func modelText(_ result: some Encodable) throws(WellwornError) -> String {
    let json = try toJSON(result)
    return try checked { try nativeModelText(result: json) }
}
