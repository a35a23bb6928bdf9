//! What can stand between a step and its element, and the error that each becomes.

use std::time::Duration;

use crate::error::{Code, Error, Result};
use crate::model::script::target::Target;
use crate::model::text::quote;
use crate::page::Page;
use crate::page::calls::{Brief, Lookalikes, NotReady};
use crate::page::world::Document;

pub(in crate::page) enum Obstacle {
    Missing,
    /// A loose match is there, but an exact one may be about to show.
    Doubtful,
    Ambiguous {
        count: usize,
        matches: Vec<(Document, Brief)>,
    },
    NotReady(Document, NotReady),
}

/// The result of one try: done, or held up with no input delivered.
pub(in crate::page) type Attempt<T> = Result<Result<T, Obstacle>>;

impl Obstacle {
    /// The longest that it is worth waiting for this to pass.
    pub fn patience(&self) -> Duration {
        match self {
            Self::NotReady(_, NotReady::Unsuited { .. } | NotReady::Rejected { .. }) => Duration::ZERO,
            // The old and the new can overlap during a transition, but not for long.
            Self::Ambiguous { .. } | Self::NotReady(_, NotReady::SeveralOptions { .. }) => {
                Duration::from_millis(500)
            }
            _ => Duration::MAX,
        }
    }
}

impl Page {
    /// `subject` is how the element is spoken of; `undone` says what did not happen, such as "clicked".
    pub(in crate::page) fn explain(
        &mut self,
        obstacle: Obstacle,
        target: &Target,
        subject: &str,
        undone: &str,
        waited: Duration,
    ) -> Error {
        let waited = match waited.as_secs_f32() {
            seconds if seconds >= 0.95 => format!(" (waited {seconds:.0} s)"),
            _ => String::new(),
        };
        let error = |code, what: &str| Error::new(code, format!("{what}{waited}. Nothing was {undone}."));
        let quoted = |options: &[String]| options.iter().map(|option| quote(option, 60)).collect();
        let (document, why) = match obstacle {
            Obstacle::Missing | Obstacle::Doubtful => {
                let is_replay = self.options.must_be().is_some();
                let what = if is_replay && self.census(target).is_ok_and(|census| census.visible > 0) {
                    format!("what matches {target} is not the element that was recorded")
                } else {
                    format!("nothing matches {target}")
                };
                let error = error(Code::NotFound, &what);
                return match self.lookalikes(target).unwrap_or_default() {
                    near if near.is_empty() => {
                        error.map_text(|text| format!("{text} Look with scout or find."))
                    }
                    near => error.offering("Nearest", near),
                };
            }
            Obstacle::Ambiguous { count, matches } => {
                let lines = matches
                    .into_iter()
                    .take(8)
                    .map(|(document, brief)| self.element(&document, brief).to_string());
                let error = error(Code::Ambiguous, &format!("{count} elements match {target}"));
                return error.offering("Use a ref, or add within or nth", lines.collect());
            }
            Obstacle::NotReady(document, why) => (document, why),
        };
        match why {
            NotReady::Hidden | NotReady::Unhovered { .. } => error(
                Code::NotFound,
                &format!("{subject} is in the page but not on show; open what holds it first"),
            ),
            NotReady::Moving | NotReady::Renamed => {
                error(Code::Timeout, &format!("{subject} kept moving or being replaced"))
            }
            NotReady::Disabled => error(Code::Disabled, &format!("{subject} is disabled")),
            NotReady::Readonly => {
                error(Code::Disabled, &format!("{subject} is read-only; clicking it may open a picker"))
            }
            NotReady::Unfocused => error(
                Code::Covered,
                &format!("{subject} cannot keep the focus, which the page moves elsewhere"),
            ),
            NotReady::Unsuited { why } => error(Code::BadInput, &format!("{subject} {why}")),
            NotReady::Rejected { why } => error(Code::ValueRejected, &format!("{subject} {why}")),
            NotReady::Covered { by, offers } => {
                let by = self.element(&document, *by);
                error(Code::Covered, &format!("{subject} is covered by {by}"))
                    .offering("It offers", self.lines(&document, offers))
            }
            NotReady::NoOption { wanted, options, count } => {
                let heading =
                    if count > options.len() { format!("Some of its {count}") } else { "It has".to_owned() };
                error(Code::NotFound, &format!("{subject} has no option {}", quote(&wanted, 80)))
                    .offering(&heading, quoted(&options))
            }
            NotReady::SeveralOptions { wanted, options } => {
                let error = error(
                    Code::Ambiguous,
                    &format!("{subject} has several options called {}", quote(&wanted, 80)),
                );
                error.offering("They are", quoted(&options))
            }
        }
    }

    fn lookalikes(&self, target: &Target) -> Option<Vec<String>> {
        let words = target.query()?.words()?;
        let deadline = self.grace();
        let document = self.tab.main_document(deadline).ok()?;
        let near = document.call(Lookalikes { words: words.to_owned() }, deadline).ok()?;
        Some(self.lines(&document, near))
    }
}
