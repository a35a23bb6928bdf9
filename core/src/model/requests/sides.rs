//! The side requests that may leave while writes are limited.

use super::{RequestPattern, Sent};
use crate::error::Result;
use crate::model::text::pattern::origin_of;
use crate::model::text::template::{Part, parts};

/// Patterns of side requests, less whatever the patterns of some commits match.
#[derive(Default)]
pub(crate) struct Sides {
    sides: Vec<RequestPattern>,
    commits: Vec<RequestPattern>,
}

impl Sides {
    /// A side pattern that has only a path holds on `origin` alone.
    pub fn new<'a>(
        origin: &str,
        sides: impl IntoIterator<Item = &'a String>,
        commits: impl IntoIterator<Item = &'a String>,
    ) -> Result<Self> {
        let anchored = |text: &String| match text.trim().split_once(' ') {
            Some((method, path)) if path.starts_with('/') => {
                RequestPattern::parse(&format!("{method} {}{path}", origin_of(origin).unwrap_or_default()))
            }
            _ => RequestPattern::parse(text),
        };
        Ok(Self {
            sides: sides.into_iter().map(anchored).collect::<Result<_>>()?,
            commits: commits
                .into_iter()
                .map(|text| RequestPattern::parse(&with_any_value(text)))
                .collect::<Result<_>>()?,
        })
    }

    pub fn names(&self, request: &impl Matchable) -> bool {
        self.sides.iter().any(|pattern| request.fits(pattern))
    }

    pub fn forbids(&self, request: &impl Matchable) -> bool {
        self.commits.iter().any(|pattern| request.fits(pattern))
    }

    pub fn allows(&self, request: &impl Matchable) -> bool {
        self.names(request) && !self.forbids(request)
    }
}

/// A commit for one record's id stands for the commits for all others.
fn with_any_value(pattern: &str) -> String {
    parts(pattern).into_iter().map(|part| if let Part::Text(text) = part { text } else { "*" }).collect()
}

/// A request as it leaves, or as it was seen.
pub(crate) trait Matchable {
    fn fits(&self, pattern: &RequestPattern) -> bool;
}

impl Matchable for Sent {
    fn fits(&self, pattern: &RequestPattern) -> bool {
        pattern.matches(self)
    }
}

impl Matchable for super::Exchange {
    fn fits(&self, pattern: &RequestPattern) -> bool {
        pattern.is_for(&self.line.method, &self.line.url)
            && pattern.is_met_by(|| self.line.operation.clone(), || &self.fields)
    }
}
