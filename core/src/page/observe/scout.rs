//! `scout`: surveys each frame that is on show, for a digest.

use serde_json::{Value, json};

use super::digest::{Digest, Inset, RefSource, Survey};
use crate::error::Result;
use crate::model::script::target::Ref;
use crate::page::Page;
use crate::page::world::Document;

struct Surveyed<'a> {
    page: &'a Page,
    documents: Vec<Document>,
}

impl RefSource for Surveyed<'_> {
    fn ref_to(&self, document: usize, node: u32) -> Ref {
        self.page.ref_to(&self.documents[document], node)
    }

    fn longest(&self, count: usize) -> Ref {
        self.page.tabs.refs.longest(count)
    }
}

impl Page {
    pub fn scout(&mut self, budget: usize) -> Result<Digest> {
        self.reading(|page| {
            let ask = || {
                let scopes = page.documents()?.into_iter().map(|document| (document, Value::Null)).collect();
                page.ask_each::<Survey>(scopes, "scout", &|_| json!({"budget": budget}))
            };
            let mut answers = ask()?;
            if answers.iter().any(|(_, survey)| survey.suspects) && page.open_closed_roots(false) {
                answers = ask()?;
            }
            let (documents, surveys): (_, Vec<_>) = answers
                .into_iter()
                .filter_map(|((document, _), survey)| page.placed(document, survey))
                .unzip();
            let wall = page.wall(surveys.iter().find_map(|(survey, _)| survey.wall));
            Ok(Digest::render(page.url(), wall, surveys, budget, &Surveyed { page, documents }))
        })
    }

    /// Says which frame a survey is of, unless that frame has nothing on show.
    fn placed(&self, document: Document, survey: Survey) -> Option<(Document, (Survey, Option<Inset>))> {
        if document.is_main() {
            return Some((document, (survey, None)));
        }
        let frame = (!survey.is_empty()).then(|| self.frame_facts(&document).ok())?.filter(|it| it.shown)?;
        let name = if frame.name.is_empty() { survey.title.clone() } else { frame.name };
        Some((document, (survey, Some(Inset { name, target: frame.target }))))
    }
}
