//! The results as a Markdown table, with what they were measured on.

use std::thread;

use serde_json::Value;

/// Milliseconds, one for each round.
pub struct Samples {
    pub name: &'static str,
    pub wellworn: Vec<f64>,
    pub playwright: Vec<f64>,
}

pub struct Setting {
    pub browser: String,
    pub versions: Value,
    pub rounds: usize,
}

pub fn print(results: &[Samples], Setting { browser, versions, rounds }: &Setting) {
    println!("\n| | Wellworn, ms | Playwright, ms | Playwright ÷ Wellworn |\n|---|--:|--:|--:|");
    for Samples { name, wellworn, playwright } in results {
        // Dividing within a round cancels whatever slowed the machine for both.
        let ratios: Vec<f64> = playwright.iter().zip(wellworn).map(|(theirs, ours)| theirs / ours).collect();
        println!("| {name} | {} | {} | {} |", spread(wellworn, 1), spread(playwright, 1), spread(&ratios, 2));
    }
    let version = |key: &str| versions[key].as_str().unwrap_or("unknown");
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let build = if cfg!(debug_assertions) { "debug" } else { "optimised" };
    println!(
        "\nMedians of {rounds} rounds, with the quartiles in brackets. Ratios are taken round by round.\n"
    );
    println!("- Wellworn {}, {build} build", env!("CARGO_PKG_VERSION"));
    println!("- playwright-core {} on Node.js {}", version("playwright"), version("node"));
    println!("- Browser {} (`{browser}`)", version("browser"));
    println!("- {}, {cores} cores", version("cpu"));
}

fn spread(samples: &[f64], digits: usize) -> String {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    let [low, median, high] = [0.25, 0.5, 0.75].map(|share| {
        let place = share * (sorted.len() - 1) as f64;
        let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
        below + (above - below) * place.fract()
    });
    format!("{median:.digits$} ({low:.digits$}–{high:.digits$})")
}
