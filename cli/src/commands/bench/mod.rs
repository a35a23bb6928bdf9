//! `wellworn bench`: runs a script round after round, and measures each run.

mod figures;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use serde_json::{Value, json};
use wellworn::{Config, Session, ToolFormat, Toolset};

use crate::args::key_value;
use crate::{CommandResult, Status};
use figures::Figures;

/// In an argument's value, it stands for the number of the round.
const ROUND: &str = "{round}";

#[derive(Args)]
pub struct Bench {
    /// The script's JSON file
    script: PathBuf,
    /// How many runs, each in a new session
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// A value for ${ARG:KEY}, in which {round} counts from 1; may be repeated
    #[arg(long = "arg", value_name = "KEY=VALUE", value_parser = key_value)]
    args: Vec<(String, String)>,
    /// Go on after a round that wrote, so that the site gets each write again
    #[arg(long)]
    repeat_writes: bool,
}

/// One run of the script.
struct Round {
    params: Value,
    report: Value,
    took: Duration,
    round_trips: u64,
}

impl Round {
    fn steps(&self) -> &[Value] {
        self.report["steps"].as_array().map_or(&[], Vec::as_slice)
    }

    fn is_clean(&self) -> bool {
        matches!(self.report["outcome"].as_str(), Some("completed" | "completed_with_warnings"))
    }

    fn first_write(&self) -> Option<&Value> {
        self.steps().iter().find(|step| step["effect"] == "write")
    }
}

impl Bench {
    /// `first` starts the browser and holds it, and each round has a session of its own with these settings.
    pub fn run(&self, first: &Session, config: impl Fn() -> Config) -> CommandResult {
        let script = wellworn::with_json_file(&self.script, |it| Session::recipe(&it).map(|_| it))?;
        let args = super::object(&self.args)?;
        let started = Instant::now();
        open_blank_tab(first)?;
        let cold_start = started.elapsed();

        let (mut rounds, mut notes) = (Vec::new(), Vec::new());
        for number in 1..=self.rounds {
            let mut args = args.clone();
            for value in args.values_mut() {
                *value = value.as_str().map(|text| text.replace(ROUND, &number.to_string())).into();
            }
            let round = measure(&Session::new(config())?, json!({"script": script, "args": args}))?;
            if !round.is_clean() {
                eprintln!("Round {number} of {} failed, so there are no figures.", self.rounds);
                return Ok((round.report, Status::Failed));
            }
            eprintln!("round {number}: {} ms", round.took.as_millis());
            let write = round.first_write().filter(|_| !self.repeat_writes && number < self.rounds);
            notes.extend(write.map(|step| {
                let advice = "On a site where that is harmless, add --repeat-writes";
                format!("Step {} wrote, so round {number} was the last. {advice}.", step["i"])
            }));
            rounds.push(round);
            if !notes.is_empty() {
                break;
            }
        }
        if rounds.iter().any(|round| round.report["assertions"] == json!([])) {
            notes.push(
                "The script has no checks, so nothing confirms that a run did its work. Add `expect`.".into(),
            );
        }
        let definitions = json!([
            first.instructions(Toolset::Default),
            Toolset::Default.definitions_for(ToolFormat::Anthropic)
        ]);
        Ok((Figures::of(&rounds, cold_start, &definitions, notes).into(), Status::Done))
    }
}

fn open_blank_tab(session: &Session) -> wellworn::Result<()> {
    session.call("open_tab", json!({})).map(drop)
}

fn measure(session: &Session, params: Value) -> wellworn::Result<Round> {
    open_blank_tab(session)?;
    let (sent, before, started) = (params.clone(), session.round_trips(), Instant::now());
    let report = session.call("run_script", sent)?;
    Ok(Round { params, report, took: started.elapsed(), round_trips: session.round_trips() - before })
}
