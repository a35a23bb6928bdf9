//! Evaluates `pre` and `expect`.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use url::Url;

use super::Context;
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::requests::RequestLine;
use crate::model::run::report::{Disposition, Phase, Verdict};
use crate::model::script::assertion::{
    Assertion, BodyCheck, Check, CountCheck, NetworkCheck, OnFail, Presence, QueryCheck, TextCheck, UrlCheck,
};
use crate::model::text::pattern::{UrlGlob, percent_decode, regex};
use crate::model::text::{clip, json_line, plain};
use crate::model::to_json;
use crate::page::{Page, Watched};

/// One look at a condition.
struct Seen {
    pass: bool,
    actual: Value,
    /// Waiting cannot change it.
    is_final: bool,
}

impl Seen {
    fn new(pass: bool, actual: impl Into<Value>) -> Self {
        Self { pass, actual: actual.into(), is_final: false }
    }
}

/// Fails at the first check that must halt the step. If the page was replaced partway, they are all made
/// again, so that an address and an element never come from two documents.
pub(super) fn run(
    assertions: &[Assertion],
    phase: Phase,
    i: usize,
    patience: Duration,
    cx: &mut Context,
    verdicts: &mut Vec<Verdict>,
) -> Result<()> {
    if assertions.is_empty() {
        return Ok(());
    }
    let (page, earlier) = (cx.page()?, verdicts.len());
    loop {
        let mut documents = Vec::new();
        for assertion in assertions {
            judge(assertion, phase, i, patience, page, verdicts)?;
            documents.extend((assertion.check.layer() != "network").then(|| page.document_id()));
        }
        if documents.first() == documents.last() {
            return Ok(());
        }
        if page.deadline().passed() {
            return Err(Error::stale());
        }
        verdicts.truncate(earlier);
    }
}

fn judge(
    assertion: &Assertion,
    phase: Phase,
    i: usize,
    patience: Duration,
    page: &mut Page,
    verdicts: &mut Vec<Verdict>,
) -> Result<()> {
    let verdict =
        verdict(assertion, phase, i, await_check(page, &assertion.check, assertion.on_fail, patience)?);
    let halt = verdict.halt();
    verdicts.push(verdict);
    let outcome = if phase == Phase::Pre { "The step was not run" } else { "The step itself was run" };
    halt.map_or(Ok(()), |message| Err(Error::new(Code::AssertionFailed, format!("{message}. {outcome}."))))
}

/// For a check that needs no more than a page's address and its whole text.
pub(super) fn judge_page(
    assertion: &Assertion,
    phase: Phase,
    i: usize,
    url: &str,
    text: impl FnOnce() -> String,
) -> Option<Verdict> {
    let seen = match &assertion.check {
        Check::Url(check) => Seen::new(url_fits(check, url), url),
        Check::Text(check) if check.target.is_none() => {
            let text = text();
            Seen::new(text_fits(check, &text).ok()?, clip(&text, 300))
        }
        _ => return None,
    };
    Some(verdict(assertion, phase, i, seen))
}

fn verdict(
    Assertion { check, on_fail, .. }: &Assertion,
    phase: Phase,
    i: usize,
    Seen { pass, actual, .. }: Seen,
) -> Verdict {
    let disposition = match on_fail {
        _ if pass => Disposition::Pass,
        OnFail::Warn => Disposition::Warn,
        OnFail::Halt | OnFail::Retry { .. } => Disposition::Halt,
    };
    let mut expected = to_json(check);
    expected.as_object_mut().map(|fields| fields.shift_remove("assert"));
    Verdict { i, phase, assert: check.layer().to_owned(), expected, actual, pass, disposition }
}

impl Verdict {
    /// What was wrong, if that halts the step.
    pub fn halt(&self) -> Option<String> {
        (self.disposition == Disposition::Halt).then(|| describe(self))
    }
}

pub(super) fn describe(Verdict { assert, expected, actual, .. }: &Verdict) -> String {
    format!("expected {assert} {expected}, and saw {}", clip(&json_line(actual), 400))
}

fn await_check(page: &mut Page, check: &Check, on_fail: OnFail, patience: Duration) -> Result<Seen> {
    let started = Instant::now();
    let until = page.deadline().within(patience);
    let mut seen = page.look_once(|page| look(page, check, started))?;
    let had_to_wait = !seen.pass;
    while !seen.pass && !seen.is_final && !until.passed() {
        page.pause(until)?;
        seen = page.look_once(|page| look(page, check, started))?;
    }
    if let OnFail::Retry { max, delay_ms } = on_fail {
        for _ in 0..max {
            if seen.pass {
                break;
            }
            page.idle(Deadline::after(Duration::from_millis(delay_ms)))?;
            seen = page.look_once(|page| look(page, check, started))?;
        }
    }
    // A request that came late has yet to be acted on by the page.
    if had_to_wait && seen.pass && matches!(check, Check::Network(_)) {
        page.catch_up()?;
    }
    Ok(seen)
}

fn look(page: &mut Page, check: &Check, since: Instant) -> Result<Seen> {
    Ok(match check {
        Check::Network(check) => network(page, check, since)?,
        Check::Url(check) => {
            let url = page.url();
            let fits = url_fits(check, &url) || page.url_in_utf8().is_some_and(|url| url_fits(check, &url));
            Seen::new(fits, url)
        }
        Check::Selector(check) => {
            let census = page.census(&check.target)?;
            let (pass, actual) = match (check.state, census.present, census.visible) {
                (state, 0, _) => (matches!(state, Presence::Absent | Presence::Hidden), "absent"),
                (state, _, 0) => (matches!(state, Presence::Present | Presence::Hidden), "hidden"),
                (state, ..) => (matches!(state, Presence::Present | Presence::Visible), "visible"),
            };
            Seen::new(pass, actual)
        }
        Check::Text(check) => match page.text(None, check.target.as_ref()) {
            Ok(text) => Seen::new(text_fits(check, &text)?, clip(&text, 300)),
            Err(error) if matches!(error.code(), Code::NotFound | Code::Ambiguous) => {
                Seen::new(false, json!({"error": error.code()}))
            }
            Err(error) => return Err(error),
        },
        Check::Count(CountCheck { target, min, max, equals }) => {
            let count = page.census(target)?.visible;
            Seen::new(
                min.is_none_or(|min| count >= min)
                    && max.is_none_or(|max| count <= max)
                    && equals.is_none_or(|n| count == n),
                count,
            )
        }
    })
}

impl NetworkCheck {
    fn names(&self, glob: Option<&UrlGlob>, line: &RequestLine) -> bool {
        self.method.as_ref().is_none_or(|method| method.eq_ignore_ascii_case(&line.method))
            && glob.is_none_or(|glob| glob.matches(&line.url))
    }

    fn accepts_status(&self, line: &RequestLine) -> bool {
        self.status
            .as_ref()
            .map_or(!line.failed(), |it| line.status.is_some_and(|status| it.as_slice().contains(&status)))
    }
}

/// Whether the answers that an earlier run of the step got are known not to fit the check.
pub(super) fn contradicts(
    check: &NetworkCheck,
    requests: &[RequestLine],
    verdicts: &[Verdict],
) -> Result<bool> {
    let glob = check.url.as_deref().map(UrlGlob::new).transpose()?;
    let answered: Vec<_> =
        requests.iter().filter(|line| line.status.is_some() && check.names(glob.as_ref(), line)).collect();
    // Bodies are not kept, so only a body that passed this very check then counts now.
    let body_fits = check.body.is_none()
        || verdicts.iter().any(|verdict| verdict.pass && verdict.expected == to_json(check));
    let fits = body_fits && answered.iter().any(|line| check.accepts_status(line));
    Ok(!answered.is_empty() && !fits)
}

fn network(page: &Page, check: &NetworkCheck, since: Instant) -> Result<Seen> {
    let glob = check.url.as_deref().map(UrlGlob::new).transpose()?;
    let is_meant = |Watched { line, kind, .. }: &&Watched| {
        check.names(glob.as_ref(), line)
            && (check.resource_types.is_empty()
                || check.resource_types.iter().any(|it| it.eq_ignore_ascii_case(kind)))
    };
    let exchanges = page.watched();
    let meant: Vec<&Watched> = exchanges.iter().filter(is_meant).collect();
    let mut actual = Vec::new();
    for exchange in &meant {
        let line = &exchange.line;
        let mut seen = to_json(line);
        let body_fits = check.body.as_ref().is_none_or(|wanted| {
            let (fits, body) = match page.body_of(exchange) {
                Ok(body) => body.map_or((false, Value::Null), |body| body_fits(wanted, &body)),
                Err(error) => (false, json!({"error": error.to_string()})),
            };
            seen["body"] = body;
            fits
        });
        if check.accepts_status(line) && body_fits {
            return Ok(Seen::new(true, seen));
        }
        actual.push(seen);
    }
    if actual.is_empty() {
        actual.extend(exchanges.iter().filter(|it| it.is_data).map(|exchange| to_json(&exchange.line)));
    }
    actual.truncate(8);
    // An answer that is in and wrong stays wrong. Only a request that is yet to come is worth the wait.
    let is_answered = meant.iter().all(|exchange| exchange.is_over);
    let is_late =
        check.settle_ms.map_or(!meant.is_empty(), |ms| since.elapsed() >= Duration::from_millis(ms));
    Ok(Seen { pass: false, actual: actual.into(), is_final: is_answered && is_late })
}

/// Whether it fits, and the part of the body that was looked at.
fn body_fits(check: &BodyCheck, body: &str) -> (bool, Value) {
    let part = match &check.pointer {
        Some(pointer) => {
            serde_json::from_str::<Value>(body).ok().and_then(|json| json.pointer(pointer).cloned())
        }
        None if check.equals.as_ref().is_some_and(|it| !it.is_string()) => serde_json::from_str(body).ok(),
        None => Some(body.into()),
    };
    let Some(part) = part else { return (false, clip(body, 300).into()) };
    let text = plain(&part);
    // A value from a placeholder is always text, and 1 is 1.0.
    let is_equal = |wanted: &Value| {
        *wanted == part || (part.is_number() && (wanted.as_f64() == part.as_f64() || *wanted == text))
    };
    let fits = check.equals.as_ref().is_none_or(is_equal)
        && check.contains.as_ref().is_none_or(|wanted| text.contains(wanted));
    (fits, if text.len() > 300 { clip(&text, 300).into() } else { part })
}

fn url_fits(check: &UrlCheck, text: &str) -> bool {
    let Ok(url) = Url::parse(text) else { return false };
    let holds = |wanted: &Option<String>, actual: &str, test: fn(&str, &str) -> bool| {
        wanted.as_ref().is_none_or(|wanted| test(actual, wanted) || test(&percent_decode(actual), wanted))
    };
    let has_pair = |key: &str, value: &str| url.query_pairs().any(|pair| pair.0 == key && pair.1 == value);
    let query_fits = check.query.as_ref().is_none_or(|query| match query {
        QueryCheck::Pairs(pairs) => pairs.iter().all(|(key, value)| has_pair(key, &value.0)),
        QueryCheck::Text(text) if !text.contains('=') => url.query_pairs().any(|(key, _)| key == *text),
        QueryCheck::Text(text) => url::form_urlencoded::parse(text.trim_start_matches('?').as_bytes())
            .all(|(key, value)| has_pair(&key, &value)),
    });
    query_fits
        && holds(&check.path, url.path(), |actual, wanted| actual.contains(wanted))
        && holds(&check.path_equals, url.path(), |actual, wanted| actual == wanted)
        && holds(&check.hash, url.fragment().unwrap_or_default(), |actual, wanted| {
            actual == wanted.trim_start_matches('#')
        })
        && holds(&check.contains, text, |actual, wanted| actual.contains(wanted))
        && holds(&check.equals, text, |actual, wanted| {
            actual == wanted || Url::parse(wanted).is_ok_and(|it| it.as_str() == actual)
        })
}

fn text_fits(check: &TextCheck, text: &str) -> Result<bool> {
    // Direction marks cannot be seen, and a tatweel only stretches its word.
    let is_layout = |c| matches!(c, '\u{61c}' | '\u{640}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let collapse = |text: &str| text.replace(is_layout, "").split_whitespace().collect::<Vec<_>>().join(" ");
    let collapsed = collapse(text);
    Ok(check.contains.as_ref().is_none_or(|wanted| collapsed.contains(&collapse(wanted)))
        && check.equals.as_ref().is_none_or(|wanted| collapsed == collapse(wanted))
        && check.matches.as_deref().map(regex).transpose()?.is_none_or(|pattern| pattern.is_match(text)))
}
