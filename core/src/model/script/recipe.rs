//! Steps in words, for people. Nothing is cut short, since a person may approve what they read.

use std::fmt::Write;

use serde_json::Value;

use super::assertion::{Assertion, Check, OnFail};
use super::step::{OnError, Script, Step, expand_selector};
use super::target::Target;
use crate::model::script::traits::{Kind, Traits};
use crate::model::text::{json_line, quote};
use crate::model::to_json;

/// `click button "Save"`.
pub(crate) fn action(step: &Step) -> String {
    if step.is_loop() {
        return format!("{}: {}", loop_head(step), Vec::from_iter(step.steps.iter().map(action)).join("; "));
    }
    let mut params = step.params.clone();
    let _ = expand_selector(&mut params);
    [step.tool.clone()]
        .into_iter()
        .chain(params.iter().map(|(key, value)| field(key, value)))
        .collect::<Vec<_>>()
        .join(" ")
}

/// `for each line of "${ARG:lines}"`.
pub(crate) fn loop_head(step: &Step) -> String {
    format!(
        "for each {} of {}",
        step.item_name(),
        quote(step.for_each.as_deref().unwrap_or_default(), usize::MAX)
    )
}

/// Each step with its number, which inside a loop is such as `3.1`.
pub(crate) fn numbered(steps: &[Step]) -> Vec<(String, &Step)> {
    let mut all = Vec::new();
    for (i, step) in steps.iter().enumerate() {
        all.push((i.to_string(), step));
        all.extend(numbered(&step.steps).into_iter().map(|(n, inner)| (format!("{i}.{n}"), inner)));
    }
    all
}

/// `network method "POST" url "/login" status 302`.
pub(crate) fn check(check: &Check) -> String {
    let json = to_json(check);
    let fields = json.as_object().into_iter().flatten().filter(|(key, _)| *key != "assert");
    fields.fold(check.layer().to_owned(), |words, (key, value)| format!("{words} {}", field(key, value)))
}

fn field(key: &str, value: &Value) -> String {
    match (serde_json::from_value::<Target>(value.clone()), value) {
        (Ok(target), _) if key == "target" => target.to_string(),
        (_, Value::String(text)) => format!("{key} {}", quote(text, usize::MAX)),
        _ => format!("{key} {}", json_line(value)),
    }
}

/// Markdown with each step's Action, Verify, On Failure and Extract. Callers' text stands only in code spans.
pub(crate) fn recipe(script: &Script, traits: impl Fn(&Step) -> Traits) -> String {
    let mut text = format!("# {}\n", code(script.name.as_deref().unwrap_or("script")));
    for (i, step) in numbered(&script.steps) {
        let label = step.label.as_deref().map(|label| format!(": {}", code(label))).unwrap_or_default();
        let checks = |when: &'static str, checks| {
            <&Vec<Assertion>>::into_iter(checks)
                .map(move |it| format!("{when}, {}{}", code(&check(&it.check)), aside(it)))
        };
        let verify: Vec<String> = checks("before", &step.pre).chain(checks("after", &step.expect)).collect();
        let verify = if verify.is_empty() { "the step succeeds".to_owned() } else { verify.join("; ") };
        let on_failure = match step.on_error {
            OnError::Halt => "stop; if the action was sent, look before repeating it",
            OnError::Continue => "go on to the next step",
        };
        let reads = traits(step).kind == Kind::Read;
        let extract = step.output.as_deref().map_or_else(
            || if reads { "its result" } else { "nothing" }.to_owned(),
            |name| format!("its result, as {}", code(name)),
        );
        let action = code(&if step.is_loop() { loop_head(step) } else { action(step) });
        let _ = write!(
            text,
            "\n## Step {i}{label}\n\n- **Action:** {action}\n- **Verify:** {verify}\n- **On Failure:** {on_failure}\n- **Extract:** {extract}\n"
        );
    }
    text
}

pub(crate) fn aside(assertion: &Assertion) -> String {
    let on_fail = match assertion.on_fail {
        OnFail::Halt => String::new(),
        OnFail::Warn => " (only a warning)".to_owned(),
        OnFail::Retry { max, delay_ms } => format!(" (up to {max} more looks, {delay_ms} ms apart)"),
    };
    on_fail + if assertion.candidate { " (candidate)" } else { "" }
}

/// A code span that no backtick in the text can close.
fn code(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, space) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{space}{}{space}{fence}", text.replace(char::is_control, " "))
}
