//! What a benchmark's rounds come to.

use std::fmt;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};

use super::Round;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Figures {
    rounds: usize,
    /// For each run.
    calls: usize,
    tokens: Tokens,
    ms: Spread,
    round_trips: Spread,
    cold_start_ms: f64,
    /// This process's, without the browser's.
    memory_mb: Option<f64>,
    steps: Vec<StepTime>,
    notes: Vec<String>,
}

/// In o200k. The call's and the result's are medians.
#[derive(Serialize)]
struct Tokens {
    call: usize,
    result: usize,
    definitions: usize,
}

#[derive(Serialize)]
struct StepTime {
    i: usize,
    tool: String,
    ms: Spread,
}

/// The median and the quartiles.
#[derive(Serialize)]
struct Spread {
    median: f64,
    low: f64,
    high: f64,
}

impl Spread {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut sorted: Vec<f64> = values.collect();
        sorted.sort_by(f64::total_cmp);
        let at = |share: f64| {
            let place = share * sorted.len().saturating_sub(1) as f64;
            let [below, above] =
                [place.floor(), place.ceil()].map(|i| sorted.get(i as usize).map_or(0.0, |it| *it));
            tenths(below + (above - below) * place.fract())
        };
        Self { median: at(0.5), low: at(0.25), high: at(0.75) }
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.low == self.high {
            true => write!(f, "{}", self.median),
            false => write!(f, "{} ({}–{})", self.median, self.low, self.high),
        }
    }
}

fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

fn ms(time: Duration) -> f64 {
    tenths(time.as_secs_f64() * 1000.0)
}

impl Figures {
    pub fn of(rounds: &[Round], cold_start: Duration, definitions: &Value, notes: Vec<String>) -> Self {
        // The vocabulary takes more memory than all the rest, so it is loaded afterwards.
        let memory_mb =
            memory_stats::memory_stats().map(|it| tenths(it.physical_mem as f64 / f64::from(1 << 20)));
        let count = |text: &str| tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len();
        let spread = |measure: &dyn Fn(&Round) -> f64| Spread::of(rounds.iter().map(measure));
        let tokens = |text: fn(&Round) -> String| spread(&|round| count(&text(round)) as f64).median as usize;
        let step_time = |(i, step): (usize, &Value)| StepTime {
            i,
            tool: step["tool"].as_str().unwrap_or_default().to_owned(),
            ms: Spread::of(rounds.iter().filter_map(|round| round.steps().get(i)?["ms"].as_f64())),
        };
        Self {
            rounds: rounds.len(),
            calls: 1,
            tokens: Tokens {
                call: tokens(|round| json!({"name": "run_script", "arguments": round.params}).to_string()),
                result: tokens(|round| wellworn::model_text(&round.report)),
                definitions: count(&definitions.to_string()),
            },
            ms: spread(&|round| ms(round.took)),
            round_trips: spread(&|round| round.round_trips as f64),
            cold_start_ms: ms(cold_start),
            memory_mb,
            steps: rounds.iter().take(1).flat_map(Round::steps).enumerate().map(step_time).collect(),
            notes,
        }
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tokens { call, result, definitions } = self.tokens;
        writeln!(f, "rounds       {}, as medians with quartiles", self.rounds)?;
        writeln!(f, "calls        {}, for {} steps", self.calls, self.steps.len())?;
        writeln!(
            f,
            "tokens       {call} in the call, {result} in its result, {definitions} in tool definitions"
        )?;
        writeln!(f, "round trips  {}", self.round_trips)?;
        writeln!(f, "cold start   {} ms", self.cold_start_ms)?;
        self.memory_mb.iter().try_for_each(|mb| writeln!(f, "memory       {mb} MB"))?;
        write!(f, "time         {} ms", self.ms)?;
        self.steps.iter().try_for_each(|StepTime { i, tool, ms }| write!(f, "\n{i:>5} {tool:<14} {ms}"))?;
        self.notes.iter().try_for_each(|note| write!(f, "\n{note}"))
    }
}

impl From<Figures> for Value {
    fn from(figures: Figures) -> Self {
        let mut result = json!(figures);
        result["text"] = figures.to_string().into();
        result
    }
}
