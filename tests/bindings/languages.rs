//! Lays each package out as it is once installed, around the library that cargo has just built.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use wellworn_tests::root;

/// What a command printed. It must succeed.
#[track_caller]
pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [said, complained] =
        [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
    assert!(output.status.success(), "{command:?}: {}\n{said}\n{complained}", output.status);
    said
}

fn stage(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn copy(sources: &[&str], folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    output(Command::new("cp").arg("-R").args(sources).arg(folder).current_dir(root()));
}

/// A static library's name has a hash, which differs with the features that it was built with.
fn link(library: &str, extension: &str, to: &Path) {
    let files = fs::read_dir(env::current_exe().unwrap().parent().unwrap()).unwrap().map(Result::unwrap);
    let is_it =
        |name: &str| name.starts_with(&format!("lib{library}")) && name.ends_with(&format!(".{extension}"));
    let built = files.filter(|file| is_it(&file.file_name().to_string_lossy()));
    let latest = built.max_by_key(|file| file.metadata().and_then(|it| it.modified()).unwrap());
    fs::create_dir_all(to.parent().unwrap()).unwrap();
    fs::hard_link(latest.expect("cargo to have built the library").path(), to).unwrap();
}

/// `PYTHON` names another interpreter.
pub fn python() -> Command {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = stage("python");
        copy(&["bindings-python/wellworn", "tests/bindings/python", "examples/python/order.py"], &folder);
        copy(&["benches/bindings/overhead.py"], &folder);
        let module = folder.join("wellworn/_native.abi3.so");
        let _ = fs::remove_file(&module);
        link("wellworn_python", env::consts::DLL_EXTENSION, &module);
        folder
    });
    let mut command = Command::new(env::var_os("PYTHON").unwrap_or("python3".into()));
    command.current_dir(&*FOLDER).env("PYTHONPATH", &*FOLDER);
    command
}

pub fn node() -> Command {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = stage("node");
        let package = folder.join("node_modules/wellworn");
        copy(&["tests/bindings/node", "examples/node/order.mjs", "benches/bindings/overhead.mjs"], &folder);
        // Otherwise the checkout's own manifest would answer to the package's name.
        fs::write(folder.join("package.json"), "{}").unwrap();
        copy(&["package.json"], &package);
        copy(&["bindings-node/lib"], &package.join("bindings-node"));
        let ask = ["-p", "require('./bindings-node/lib/platform.cjs').addonPath"];
        let addon = output(Command::new("node").args(ask).current_dir(package));
        link("wellworn_node", env::consts::DLL_EXTENSION, Path::new(addon.trim()));
        folder
    });
    let mut command = Command::new("node");
    command.current_dir(&*FOLDER).env("TOOLS", root().join("tests/node_modules"));
    command
}

/// One of the programs of `swift/Package.swift`, unless there is no Swift here.
pub fn swift(program: &str) -> Option<Command> {
    static PROGRAMS: LazyLock<Option<PathBuf>> = LazyLock::new(build_swift);
    let Some(programs) = &*PROGRAMS else {
        assert!(env::var_os("WELLWORN_NEED_SWIFT").is_none(), "there is no Swift, and this run needs it");
        wellworn_tests::skip("there is no Swift. See docs/internals/testing.md.");
        return None;
    };
    let mut command = Command::new(root().join("scripts/swift"));
    command.arg("exec");
    if cfg!(target_os = "macos") && program.ends_with(".xctest") {
        command.args(["xcrun", "xctest"]);
    }
    command.arg(programs.join(program));
    Some(command)
}

fn build_swift() -> Option<PathBuf> {
    let work = fs::canonicalize(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let swift = || {
        let mut command = Command::new(root().join("scripts/swift"));
        command.current_dir(root().join("tests/bindings/swift")).env("SWIFT_WORK", &work);
        command
    };
    swift().arg("--version").output().ok().filter(|it| it.status.code() != Some(3))?;
    let (library, scratch) = (fs::canonicalize(stage("swift-library")).unwrap(), work.join("swift"));
    link("wellworn_swift", "a", &library.join("libwellworn_swift.a"));
    // SwiftPM does not link again when only the static library has changed.
    for program in ["Conformance", "Order", "Overhead", "ChecksPackageTests.xctest"] {
        let _ = fs::remove_file(scratch.join("debug").join(program));
    }
    let flags = ["build", "--build-tests", "-Xswiftc", "-warnings-as-errors", "-Xlinker"];
    output(swift().args(flags).arg(format!("-L{}", library.display())).arg("--scratch-path").arg(&scratch));
    Some(scratch.join("debug"))
}
