//! `scout`: surveys each frame that is on show, for a digest.

use super::digest::{ChildFrame, Digest, RefSource};
use crate::error::Result;
use crate::model::script::target::Ref;
use crate::page::Page;
use crate::page::calls::{Scout, Survey};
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
    /// Lasting targets take half of its time, and the text shows none.
    pub fn scout(&mut self, budget: usize, with_targets: bool) -> Result<Digest> {
        self.reading(|page| {
            let ask = || page.ask_documents(page.documents()?, |_| Scout { budget, with_targets });
            let tools = page.ask_for_tools();
            let (mut answers, tools) = (ask()?, page.tools(tools)?);
            if answers.iter().any(|(_, survey)| survey.suspects) && page.open_closed_roots(false) {
                answers = ask()?;
            }
            let (documents, surveys): (_, Vec<_>) =
                answers.into_iter().filter_map(|(document, survey)| page.placed(document, survey)).unzip();
            let wall = page.wall(surveys.iter().find_map(|(survey, _)| survey.wall));
            let digest = Digest { url: page.url(), wall, tools, ..Digest::default() };
            Ok(digest.render(surveys, budget, &Surveyed { page, documents }))
        })
    }

    /// Says which frame a survey is of, unless that frame has nothing on show.
    fn placed(&self, document: Document, survey: Survey) -> Option<(Document, (Survey, Option<ChildFrame>))> {
        if document.is_main() {
            return Some((document, (survey, None)));
        }
        let has_content = !survey.sections.is_empty() || !survey.notices.is_empty();
        let frame = has_content.then(|| self.frame_facts(&document).ok())?.filter(|it| it.shown)?;
        let name = if frame.name.is_empty() { survey.title.clone() } else { frame.name };
        Some((document, (survey, Some(ChildFrame { name, target: frame.target }))))
    }
}
