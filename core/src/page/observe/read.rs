//! Reading text, counting matches, and other quick looks at a page.

use crate::error::Result;
use crate::model::memory::recording::Facts;
use crate::model::script::target::Target;
use crate::model::script::traits::Action;
use crate::model::text::charset::with_utf8_query;
use crate::page::Page;
use crate::page::calls::{Census, ElementText, Encoding, GetWall, LinkTo, PageText, ReadText, TakeCensus};
use crate::page::locate::ready::ElementCall;

impl Page {
    /// The text of the target, or of the whole page. With no action it is for a check, which hidden text must not pass.
    pub fn text(&mut self, action: Option<Action>, target: Option<&Target>) -> Result<String> {
        let call = ElementCall::new(ReadText { if_shown: action.is_none() }, action, "read");
        if let Some(target) = target {
            let (document, ElementText { text, needs_copying }) = self.inspect(target, &call)?;
            return if needs_copying { self.read_editor(&document) } else { Ok(text) };
        }
        self.reading(|page| {
            let texts = page.ask_documents(page.documents()?, |_| PageText {})?;
            let is_shown = |document| page.frame_facts(document).is_ok_and(|frame| frame.shown);
            let shown = texts.iter().filter(|(document, text)| !text.is_empty() && is_shown(document));
            Ok(shown.map(|(_, text)| text.as_str()).collect::<Vec<_>>().join("\n"))
        })
    }

    /// How many elements match now.
    pub fn census(&mut self, target: &Target) -> Result<Census> {
        self.reading(|page| {
            let scopes = match page.scopes(target) {
                Err(error) if error.code() == crate::error::Code::NotFound => Vec::new(),
                scopes => scopes?,
            };
            let mut total = Census::default();
            for ((document, _), census) in page.ask_each(scopes, |target| TakeCensus { target })? {
                total.present += census.present;
                total.visible +=
                    if census.visible > 0 && page.frame_facts(&document)?.shown { census.visible } else { 0 };
            }
            Ok(total)
        })
    }

    /// The address with its query in UTF-8, if the page is in another encoding, as its site's forms then are.
    pub fn url_in_utf8(&self) -> Option<String> {
        let url = Some(self.url()).filter(|url| url.contains('%'))?;
        let document = self.tab.main_document(self.deadline()).ok()?;
        let label = document.call(Encoding {}, self.deadline()).ok()?;
        with_utf8_query(&url, &label)
    }

    /// What the page's own form is asking a person for.
    pub fn shown_wall(&mut self) -> Result<Option<crate::model::changes::Wall>> {
        self.reading(|page| page.tab.main_document(page.deadline())?.call(GetWall {}, page.deadline()))
    }

    /// While recording, the link on this page that leads to `url`.
    pub fn link_to(&self, url: &str) -> Option<Facts> {
        let request = LinkTo { url: url.to_owned(), typed: self.options.recording.as_ref()?.typed.clone() };
        let soon = self.grace().min(self.deadline());
        self.tab.state().frames.main().committed?;
        self.tab.main_document(soon).ok()?.call(request, soon).ok()?
    }
}
