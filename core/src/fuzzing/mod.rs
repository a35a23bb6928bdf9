//! What `scripts/fuzz` feeds bytes to. It is no part of the API: only `cargo fuzz` and the unit tests compile it.
//!
//! A target panics if what it checks does not hold. Those that need a layer's private parts are in that layer.

mod calls;
mod text;

/// A name in `fuzz/`, and what is tried on each input.
type Target = (&'static str, fn(&[u8]));

const TARGETS: [Target; 14] = [
    ("address", crate::flows::fuzzing::address),
    ("flow", calls::flow),
    ("key", text::key),
    ("page_text", text::page_text),
    ("pattern", text::pattern),
    ("redaction", crate::steps::secrets_fuzzing::redaction),
    ("reply", crate::goal::fuzzing::reply),
    ("request", text::request),
    ("rows", crate::flows::rows::fuzzing::rows),
    ("script", calls::script),
    ("secrets", crate::steps::secrets_fuzzing::secrets),
    ("site_pattern", crate::sites::fuzzing::site_pattern),
    ("template", text::template),
    ("wire", crate::cdp::fuzzing::wire),
];

/// Tries one input on the target of this name.
pub fn run(target: &str, input: &[u8]) {
    let (_, check) = TARGETS.iter().find(|(name, _)| *name == target).expect("a listed target");
    check(input);
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::*;

    /// The package is not built with the others, so this is what keeps it in step.
    #[test]
    fn each_target_is_in_the_package_and_passes_on_its_seeds() {
        let package = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fuzz");
        let read = |path: &str| fs::read_to_string(package.join(path)).unwrap();
        assert_eq!(fs::read_dir(package.join("targets")).unwrap().count(), TARGETS.len());
        for (name, _) in TARGETS {
            assert!(read("Cargo.toml").contains(&format!("targets/{name}.rs")), "{name}");
            assert!(read(&format!("targets/{name}.rs")).contains(&format!("run(\"{name}\"")), "{name}");
            let seeds = fs::read_dir(package.join("seeds").join(name)).unwrap();
            // Git keeps no empty folder, so there is at least one.
            for seed in seeds {
                run(name, &fs::read(seed.unwrap().path()).unwrap());
            }
        }
    }
}
