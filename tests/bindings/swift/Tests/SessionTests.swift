// Each wait here is for an hour, so a test that ends was cut short.
import Foundation
import Synchronization
import Wellworn
import XCTest

let site = ProcessInfo.processInfo.environment["SITE"]!
let hour = 3_600_000

final class SessionTests: XCTestCase {
    let home = FileManager.default.temporaryDirectory.appendingPathComponent(UUID().uuidString).path

    override func tearDown() {
        try? FileManager.default.removeItem(atPath: home)
    }

    func failure(_ call: () async throws -> some Any) async throws -> WellwornError {
        do { _ = try await call() } catch { return try XCTUnwrap(error as? WellwornError) }
        return try XCTUnwrap(nil, "the call succeeded")
    }

    func testCancellingATaskStopsItsRunAndLeavesTheSessionUsable() async throws {
        let session = try Session(home: home)
        let steps = try [API.NavigateParams(url: site).step(), API.WaitForHumanParams(timeoutMs: hour).step()]
        let run = Task { try await session.batch(steps: steps) }
        _ = try await session.humanWait(timeoutMs: hour)
        run.cancel()
        let error = try await failure { try await run.value }
        XCTAssertEqual(error.code, .cancelled)
        let report = try await session.showRun(runId: XCTUnwrap(error.runId))
        XCTAssertEqual(report.haltedAt, 1)
        let page = try await session.scout()
        XCTAssertEqual(page.title, "部品店")
        await session.close()
    }

    func testTheHostEndsAWaitForAPerson() async throws {
        let session = try Session(home: home)
        async let waited = session.waitForHuman(reason: "Solve it", timeoutMs: hour)
        let wait = try await session.humanWait(timeoutMs: hour)
        XCTAssertEqual(wait?.reason, "Solve it")
        let wasOn = try await session.proceed()
        XCTAssertTrue(wasOn)
        _ = try await waited
        let after = try await session.humanWait()
        XCTAssertNil(after)
        await session.close()
    }

    func testASecretSourceIsAskedOnceAndItsSecretReachesOnlyTheServer() async throws {
        let asked = Mutex<[String]>([])
        let session = try Session(
            home: home,
            secretSource: { name in
                asked.withLock { $0.append(name) }
                return "from-swift"
            })
        try await session.navigate(url: "\(site)/login")
        let typed = try await session.type(target: .query(.init(label: "Password")), text: "${SECRET:pass}")
        try await session.pressKey(key: "Enter")
        XCTAssertFalse(try modelText(typed).contains("from-swift"))
        XCTAssertEqual(asked.withLock { $0 }, ["pass"])
        let check = try await session.runJs(code: "(await (await fetch('/passwords')).text()).includes('m-swif')")
        XCTAssertEqual(check.value, true)
        await session.close()
    }

    func testThePolicyHoldsAndBadSettingsAreRefused() async throws {
        let session = try Session(home: home, policy: .init(runJs: false))
        let refused = try await failure { try await session.runJs(code: "1") }
        XCTAssertEqual(refused.code, .notAllowed)
        let bad = try await failure { try Session(page: .init(locale: "not a tag")) }
        XCTAssertEqual(bad.code, .badInput)
        let unsendable = try await failure { try await session.scroll(dy: .nan) }
        XCTAssertEqual(unsendable.code, .badInput)
        await session.close()
        let closed = try await failure { try await session.listTabs() }
        XCTAssertEqual(closed.message, "the session is closed. Open a new one.")
    }

    func testJSONKeepsWhatItIsGiven() throws {
        let value: JSON = ["a": [true, 0, 1, -1.5, 1e300, 9_007_199_254_740_993, "1", .null, [:]]]
        XCTAssertEqual(try JSONDecoder().decode(JSON.self, from: JSONEncoder().encode(value)), value)
        XCTAssertTrue(try tools().contains { $0["name"] == "scout" })
    }
}
