#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| wellworn::fuzzing::run("site_pattern", input));
