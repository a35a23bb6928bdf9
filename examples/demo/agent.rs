//! The model's side of a session: it prints each call and result, and counts what they cost.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use wellworn::Session;
use wellworn_tests::tokens;

use crate::Result;

#[derive(Default)]
pub struct Cost {
    pub calls: usize,
    pub tokens: usize,
    pub time: Duration,
}

pub struct Agent {
    session: Session,
    /// The last result, as a model reads it.
    shown: String,
    pub cost: Cost,
}

impl Agent {
    pub fn new(session: Session) -> Self {
        Self { session, shown: String::new(), cost: Cost::default() }
    }

    pub fn call(&mut self, tool: &str, params: Value) -> Result<Value> {
        print_call(tool, &params);
        let (sent, started) = (format!("{tool} {params}"), Instant::now());
        let result = self.session.call(tool, params)?;
        self.cost.time += started.elapsed();

        self.shown = wellworn::model_text(&result);
        self.shown.lines().for_each(|line| println!("  | {line}"));
        self.cost.calls += 1;
        self.cost.tokens += tokens(&sent) + tokens(&self.shown);

        // A halt is a report and not an error, since a model can often recover. This script cannot.
        if result["outcome"] == "halted" {
            return Err(format!("{tool} halted").into());
        }
        Ok(result)
    }

    pub fn batch(&mut self, steps: Value) -> Result<Value> {
        self.call("batch", json!({"steps": steps}))
    }

    /// The ref that the last result gave this name: `e7`, from the line `e7 button "Search"`.
    pub fn saw(&self, name: &str) -> Result<String> {
        let is_named = |line: &&str| line.split('"').nth(1) == Some(name);
        let is_ref = |word: &&str| word.strip_prefix('e').is_some_and(|n| n.parse::<u32>().is_ok());
        let handle = self.shown.lines().filter(is_named).find_map(|line| line.split(' ').find(is_ref));
        Ok(handle.ok_or_else(|| format!("the last result showed no \"{name}\""))?.to_owned())
    }
}

fn print_call(tool: &str, params: &Value) {
    let Some(steps) = params["steps"].as_array() else { return println!("\n> {tool} {params}") };
    println!("\n> {tool}");
    for step in steps {
        let params = step.get("params").map(|params| format!(" {params}")).unwrap_or_default();
        println!("    {}{params}", step["tool"].as_str().unwrap_or_default());
    }
}
