//! A run as a page: a filmstrip of its steps with all that is known of each, and below it a table of them all.

use std::fmt::Write;

use super::html::{self, text};
use crate::error::Result;
use crate::model::run::journal::{JournalStep, StoredRun};
use crate::model::run::report::{Report, Verdict};
use crate::model::run::trace::{Still, TracedRequest, TracedStep};
use crate::model::text::plain;
use crate::model::to_json;
use crate::steps::checks;
use crate::store::Store;

/// The filmstrip and the table have the latest so many steps.
const FRAMES: usize = 200;
const TABLE_ROWS: usize = 2000;

struct Frame {
    /// `3.1 in pass 2`, after that of any step whose own run it is in.
    number: String,
    step: JournalStep,
    traced: TracedStep,
    /// Of the page where the run halted, for a step that has no picture of its own.
    last_picture: Option<Vec<u8>>,
}

pub(in crate::steps) fn page(store: &Store, run: &StoredRun, title: &str, report: &Report) -> Result<String> {
    let mut page = html::head(title);
    page.extend(
        report.failure.iter().map(|it| format!("<pre class=failed>{}: {}</pre>", it.code, text(&it.error))),
    );
    page += "</header><main><nav aria-label=Steps>";
    let frames = frames(store, run, "")?;
    let frames = &frames[frames.len().saturating_sub(FRAMES)..];
    let chosen = frames.iter().rposition(|frame| !frame.step.line.ok).unwrap_or(0);
    page.extend(frames.iter().enumerate().map(|(n, frame)| frame.html(n == chosen)));
    page += "</nav></main><footer><h2>Steps</h2>";
    let left_out = run.steps.len().saturating_sub(TABLE_ROWS);
    page.extend((left_out > 0).then(|| format!("<p>The first {left_out} are left out.</p>")));
    page += "<table><tr><th>Step<th>Tool<th>State<th>Effect<th>ms<th>What changed<th>Checks";
    for step @ JournalStep { line, verdicts, .. } in &run.steps[left_out..] {
        let said: Vec<&str> = line.changed.iter().chain(&line.error).map(String::as_str).collect();
        let cells = [
            line.position().to_string(),
            line.tool.clone(),
            step.state().to_owned(),
            plain(&to_json(line.effect)),
            line.ms.to_string(),
            said.join("\n"),
            verdicts.iter().map(verdict).collect::<Vec<_>>().join("\n"),
        ];
        page += &html::row(class(step), cells);
    }
    Ok(format!("{page}</table><h2>Report</h2><pre>{}</pre></footer>", text(&report.text)))
}

/// The run's latest steps. The last that failed is followed by its own, if it was a flow or a macro.
fn frames(store: &Store, run: &StoredRun, outer: &str) -> Result<Vec<Frame>> {
    let mut traced = store.trace(&run.id)?.unwrap_or_default().steps;
    let (mut frames, last_failed) =
        (Vec::new(), run.steps.iter().rfind(|step| !step.line.ok).map(|step| step.n));
    for step in &run.steps[run.steps.len().saturating_sub(FRAMES)..] {
        let (at, is_last_failed) = (step.line.position(), Some(step.n) == last_failed);
        let own =
            traced.iter().rposition(|it| it.at == at).map(|place| traced.remove(place)).unwrap_or_default();
        let last_picture =
            if is_last_failed && own.picture.is_none() { store.screenshot(&run.id)? } else { None };
        let number = format!("{outer}{at}");
        frames.push(Frame { number: number.clone(), step: step.clone(), traced: own, last_picture });
        // The store may have let it go. A key can make a step answer with the report of any run at all.
        let inner = step.line.run_id.as_ref().filter(|_| is_last_failed).and_then(|id| store.run(id).ok());
        if let Some(inner) =
            inner.filter(|it| it.head.caller.as_ref().is_some_and(|caller| caller.run == run.id))
        {
            frames.extend(self::frames(store, &inner, &format!("{number} › "))?);
        }
    }
    Ok(frames)
}

impl Frame {
    fn html(&self, is_chosen: bool) -> String {
        let Self { number, step, traced, last_picture } = self;
        let action = text(if traced.action.is_empty() { &step.line.tool } else { &traced.action });
        let picture = match (&traced.picture, last_picture) {
            (Some(still), _) => marked(still, number),
            (_, Some(jpeg)) => html::picture_at_failure(jpeg),
            _ => String::new(),
        };
        let (class, chosen) = (class(step), if is_chosen { " checked autofocus" } else { "" });
        let (number, state, ms) = (text(number), step.state(), step.line.ms);
        format!(
            "<div class=\"frame {class}\"><label><input type=radio name=step{chosen}><figure><div>{picture}</div></figure>\
             <span><small>{number} · {state} · {ms} ms</small>{action}</span></label>\
             <section><h3>Step {number}: {state}</h3><pre>{action}</pre>{}</section></div>",
            self.details()
        )
    }

    fn details(&self) -> String {
        let Self { step: JournalStep { line, verdicts, requests, .. }, traced, .. } = self;
        let pre = |is_bad: bool, said: &str| {
            format!("<pre{}>{}</pre>", if is_bad { " class=failed" } else { "" }, text(said))
        };
        let body = |what: &str, body: &Option<String>| {
            String::from_iter(body.iter().map(|body| format!("<pre class=body>{what}: {}</pre>", text(body))))
        };
        let request = |TracedRequest { line, sent, answer }: &TracedRequest| {
            let ending =
                line.status.map_or(if line.stopped { "stopped" } else { "" }.to_owned(), |it| it.to_string());
            let role = line.role.map(|role| format!(" ({})", plain(&to_json(role)))).unwrap_or_default();
            let head = format!("{} {} {ending}{role}", line.method, line.url);
            pre(line.failed() || answer.is_some(), &head) + &body("sent", sent) + &body("answer", answer)
        };
        // A run that kept no trace has only its journal.
        let journalled = requests
            .iter()
            .filter(|_| traced.requests.is_empty())
            .map(|it| pre(it.failed(), &it.to_string()));
        let logs =
            traced.console.iter().map(|it| pre(it.level == "error", &format!("{}: {}", it.level, it.text)));
        let plainly = |said: &Option<String>| {
            String::from_iter(said.iter().filter(|it| !it.is_empty()).map(|it| pre(false, it)))
        };
        let parts = [
            ("Error", line.error.iter().map(|error| pre(true, error)).collect()),
            ("The site said", plainly(&line.message)),
            ("Requests", traced.requests.iter().map(request).chain(journalled).collect()),
            ("Console", logs.collect()),
            ("Checks", verdicts.iter().map(|it| pre(!it.pass, &verdict(it))).collect()),
            ("Result", plainly(&traced.result)),
            ("What changed", plainly(&line.changed)),
            ("Element", plainly(&traced.element)),
            ("Page", plainly(&Some(traced.url.clone()))),
            ("Its own run", plainly(&line.run_id)),
        ];
        let filled = parts.into_iter().filter(|(_, html): &(_, String)| !html.is_empty());
        filled.map(|(heading, html)| format!("<h3>{heading}</h3>{html}")).collect()
    }
}

fn marked(Still { jpeg, mark }: &Still, number: &str) -> String {
    let mut html = html::picture(jpeg, &format!("The page at step {number}"));
    if let Some([left, top, width, height]) = mark.map(|sides| sides.map(|part| part * 100.0)) {
        let _ = write!(
            html,
            "<i style=\"left:{left:.2}%;top:{top:.2}%;width:{width:.2}%;height:{height:.2}%\"></i>"
        );
    }
    html
}

fn class(step: &JournalStep) -> &'static str {
    match (step.line.ok, step.line.skipped) {
        (false, _) => "failed",
        (true, true) => "skipped",
        (true, false) => "",
    }
}

fn verdict(verdict: &Verdict) -> String {
    match verdict.pass {
        true => format!("✓ {} {}", verdict.assert, verdict.expected),
        false => format!("✗ {}", checks::describe(verdict)),
    }
}
