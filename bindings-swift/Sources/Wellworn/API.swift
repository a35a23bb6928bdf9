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

extension API.Step {
    /// A loop over a list, such as `${ARG:lines}`. Its steps call each item `${ITEM:item}`, unless `item` names it.
    public static func each(_ list: String, item: String? = nil, steps: [API.Step]) -> API.Step {
        API.Step(tool: "", forEach: list, item: item, steps: steps)
    }
}

/// Text that is empty where JSON has none.
@propertyWrapper
public struct Blank: Codable, Equatable, Sendable {
    public var wrappedValue: String

    public init(wrappedValue: String) { self.wrappedValue = wrappedValue }

    public init(from decoder: any Decoder) throws { wrappedValue = try String(from: decoder) }

    public func encode(to encoder: any Encoder) throws { try wrappedValue.encode(to: encoder) }
}

extension KeyedDecodingContainer {
    func decode(_: Blank.Type, forKey key: Key) throws -> Blank {
        try decodeIfPresent(Blank.self, forKey: key) ?? Blank(wrappedValue: "")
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
