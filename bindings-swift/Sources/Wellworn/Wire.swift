// What crosses to the engine: JSON, and errors.

import Foundation
import WellwornNative

/// A failed call.
public struct WellwornError: Error, Equatable, Sendable {
    /// Why it failed.
    public let code: API.Code
    /// The cause and the next move.
    public let message: String
    /// Elements that the caller may have meant, each a line that starts with a ref.
    public internal(set) var candidates: [String] = []
    /// For a run that was cancelled: its id, by which it can be shown or resumed.
    public internal(set) var runId: String?
}

extension WellwornError: CustomStringConvertible, LocalizedError {
    public var description: String { message }
    public var errorDescription: String? { message }
}

extension WellwornError {
    init(json: String) {
        struct Failure: Decodable {
            let code: String, error: String, candidates: [String]?, runId: String?
        }
        let failure = try? JSONDecoder().decode(Failure.self, from: Data(json.utf8))
        self.init(
            code: failure.flatMap { API.Code(rawValue: $0.code) } ?? .internal,
            message: failure?.error ?? json,
            candidates: failure?.candidates ?? [],
            runId: failure?.runId
        )
    }
}

func checked<T>(_ native: () throws -> T) throws(WellwornError) -> T {
    do {
        return try native()
    } catch NativeError.Failure(let json) {
        throw WellwornError(json: json)
    } catch {
        throw WellwornError(code: .internal, message: "\(error)")
    }
}

func toJSON(_ value: some Encodable) throws(WellwornError) -> String {
    let encoder = JSONEncoder()
    // A dictionary's order differs from run to run, and a result may follow the order of its parameters.
    encoder.outputFormatting = .sortedKeys
    guard let json = try? encoder.encode(value) else {
        throw WellwornError(code: .badInput, message: "a value cannot be sent. Give only finite numbers.")
    }
    return String(decoding: json, as: UTF8.self)
}

func fromJSON<T: Decodable>(_ json: String) throws(WellwornError) -> T {
    do {
        return try JSONDecoder().decode(T.self, from: Data(json.utf8))
    } catch {
        let message = "the call was made, but its result does not fit its type: \(error)"
        throw WellwornError(code: .internal, message: message)
    }
}

extension Decoder {
    func has(_ key: String, _ word: String) -> Bool {
        (try? JSON(from: self))?[key] == .string(word)
    }

    func noCase(of type: Any.Type) -> DecodingError {
        .typeMismatch(type, .init(codingPath: codingPath, debugDescription: "it fits no case"))
    }
}
