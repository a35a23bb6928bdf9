#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| wellworn::fuzzing::run("redaction", input));
