//! What holds for any pattern, template or step, and what the other layers' properties are tried with.

mod json;
mod patterns;
mod templates;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// The same cases on every run. `PROPTEST_RNG_SEED` and `PROPTEST_CASES` give others, and more.
pub(crate) fn seeded() -> ProptestConfig {
    let config = ProptestConfig::default();
    let rng_seed = if config.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { config.rng_seed };
    ProptestConfig { rng_seed, failure_persistence: None, ..config }
}

/// A few of `pieces`, run together. With few pieces, the rare meetings of two are common.
pub(crate) fn made_of(
    pieces: &'static [&'static str],
    count: std::ops::Range<usize>,
) -> impl Strategy<Value = String> + Clone {
    prop::collection::vec(select(pieces), count).prop_map(|pieces| pieces.concat())
}

/// Text that means something in a template, a URL, a selector, a regular expression or JSON.
pub(crate) fn awkward_text() -> impl Strategy<Value = String> + Clone {
    const PIECES: &[&str] = &[
        "a",
        "B",
        "7",
        " ",
        "$",
        "{",
        "}",
        "${",
        "${ARG:x}",
        "ARG:",
        "${TEXT:$}",
        "%",
        "%2F",
        "+",
        "&",
        "=",
        "/",
        "?",
        "#",
        "*",
        ".",
        "(",
        "[",
        "\\",
        "\"",
        "'",
        "\n",
        "\u{2028}",
        "é",
        "語",
        "😀",
    ];
    made_of(PIECES, 0..7)
}
