//! Tells which of a tape's requests are a flow's commits and its sign-in, and which only read.

use std::collections::BTreeMap;

use crate::model::changes::Effect;
use crate::model::memory::flow::Flow;
use crate::model::memory::sign_in::SignIn;
use crate::model::requests::{RequestLine, RequestPattern, Role, Sent, is_safe_method};
use crate::model::script::step::Step;
use crate::model::text::address::without_query;
use crate::model::text::short_url;
use crate::model::text::template::replace_slots;

fn patterns<'a>(texts: impl IntoIterator<Item = &'a String>) -> Vec<RequestPattern> {
    let parse = |text: &String| RequestPattern::parse(&replace_slots(text, |_| Some("*".to_owned()))).ok();
    texts.into_iter().filter_map(parse).collect()
}

/// One for each time that the step sends it.
fn writes_of(step: &Step, effect: Effect) -> Vec<RequestPattern> {
    match step.recorded.as_ref().filter(|it| it.effect == Some(effect)) {
        Some(recorded) if recorded.commits.is_empty() => patterns(&recorded.writes),
        Some(recorded) => patterns(recorded.commits.iter().map(|commit| &commit.request)),
        None => Vec::new(),
    }
}

pub(super) struct Roles<'a> {
    /// Those that are yet to be sent, each with its step.
    commits: Vec<(usize, RequestPattern)>,
    sign_in: Vec<RequestPattern>,
    passwords: Vec<&'a String>,
    sides: Vec<RequestPattern>,
    /// The requests that the run's own steps gave a role.
    noted: &'a [RequestLine],
    has_committed: bool,
}

impl<'a> Roles<'a> {
    /// `reads` is the host's list of requests that change nothing.
    pub fn of(
        flow: &Flow,
        sign_in: Option<&SignIn>,
        secrets: &'a BTreeMap<String, String>,
        reads: &[String],
        noted: &'a [RequestLine],
    ) -> Self {
        let commits = flow.steps.iter().enumerate();
        let commits =
            commits.flat_map(|(i, step)| writes_of(step, Effect::Write).into_iter().map(move |it| (i, it)));
        let own = sign_in.iter().flat_map(|it| it.secrets.keys());
        Self {
            commits: commits.collect(),
            sign_in: sign_in
                .iter()
                .flat_map(|it| &it.steps)
                .flat_map(|it| writes_of(it, Effect::SignIn))
                .collect(),
            passwords: own.filter_map(|name| secrets.get(name)).collect(),
            sides: patterns(flow.side.iter().chain(sign_in.iter().flat_map(|it| &it.side)).chain(reads)),
            noted,
            has_committed: false,
        }
    }

    /// Gives the next request's role, and for a commit its step.
    pub fn assign(&mut self, sent: &Sent, is_answered: bool) -> Result<(Option<Role>, usize), String> {
        let was = |role| {
            self.noted
                .iter()
                .any(|it| (&it.method, &it.url, it.role) == (&sent.method, &sent.url, Some(role)))
        };
        // A link that acts may differ from one that does not only in its query.
        let may_commit = is_answered && (!is_safe_method(&sent.method) || was(Role::Commit));
        let commit = self.commits.iter().position(|(_, pattern)| may_commit && pattern.matches(sent));
        let has_password = sent.fields().iter().any(|field| self.passwords.contains(&&field.value));
        let is_like_sign_in = self.sign_in.iter().any(|pattern| pattern.matches(sent));
        let signs_in =
            if commit.is_some() { has_password && is_like_sign_in } else { has_password || is_like_sign_in };
        match commit {
            _ if signs_in && !self.has_committed && sent.method != "GET" => Ok((Some(Role::SignIn), 0)),
            Some(n) => {
                self.has_committed = true;
                Ok((Some(Role::Commit), self.commits.remove(n).0))
            }
            _ if !is_answered || sent.renews_token() => Ok((None, 0)),
            _ if sent.only_reads(&self.sides) || (was(Role::Side) && !was(Role::Commit)) => Ok((None, 0)),
            _ => {
                Err(format!("{} {} is sent only at times", sent.method, short_url(without_query(&sent.url))))
            }
        }
    }

    /// The step of a commit that has not been sent.
    pub fn unsent(&self) -> Option<usize> {
        self.commits.first().map(|(step, _)| *step)
    }
}
