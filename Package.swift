// swift-tools-version: 6.0
import PackageDescription

// The engine is a static library that cargo builds. docs/guide/swift.md says how to link it.
let package = Package(
    name: "Wellworn",
    platforms: [.macOS(.v13)],
    products: [.library(name: "Wellworn", targets: ["Wellworn"])],
    targets: [
        .systemLibrary(name: "wellworn_swiftFFI", path: "bindings-swift/Sources/wellworn_swiftFFI"),
        .target(
            name: "WellwornNative",
            dependencies: ["wellworn_swiftFFI"],
            path: "bindings-swift/Sources/WellwornNative"
        ),
        .target(name: "Wellworn", dependencies: ["WellwornNative"], path: "bindings-swift/Sources/Wellworn"),
    ]
)
