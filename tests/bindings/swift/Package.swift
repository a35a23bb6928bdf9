// swift-tools-version: 6.0
import PackageDescription

let wellworn = Target.Dependency.product(name: "Wellworn", package: "Wellworn")

let package = Package(
    name: "Checks",
    platforms: [.macOS(.v15)],
    dependencies: [.package(name: "Wellworn", path: "../../..")],
    targets: [
        .executableTarget(name: "Conformance", dependencies: [wellworn], path: "Conformance"),
        .executableTarget(name: "Order", dependencies: [wellworn], path: "Order"),
        .executableTarget(name: "Overhead", dependencies: [wellworn], path: "Overhead"),
        .testTarget(name: "Tests", dependencies: [wellworn], path: "Tests"),
    ]
)
