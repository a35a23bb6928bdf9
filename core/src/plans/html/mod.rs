//! Reads a page as its server sent it, with no scripts and no styles.

mod form;
mod notices;
mod rows;
mod text;

pub(super) use form::{Control, Form, Kind};
pub(super) use notices::notices;
pub(super) use rows::{field_of, headings, rows_of};
pub(super) use text::{label_of, normal, own_texts, shown_text, text_nodes};

pub(super) use crate::model::text::squash;

use scraper::{ElementRef, Html, Selector};
use url::Url;

use super::reply::Reply;

/// The element's descendants that match, less what is only a template.
pub(super) fn under<'a>(element: ElementRef<'a>, css: &str) -> Vec<ElementRef<'a>> {
    let Ok(selector) = Selector::parse(css) else { return Vec::new() };
    let is_template = |it: &ElementRef| it.ancestors().any(|outer| outer.value().is_fragment());
    element.select(&selector).filter(|it| !is_template(it)).collect()
}

pub(super) fn all<'a>(html: &'a Html, css: &str) -> Vec<ElementRef<'a>> {
    under(html.root_element(), css)
}

pub(super) fn is(element: ElementRef, css: &str) -> bool {
    Selector::parse(css).is_ok_and(|selector| selector.matches(&element))
}

pub(super) fn tag<'a>(element: ElementRef<'a>) -> &'a str {
    element.value().name()
}

/// The element, and then each one around it.
pub(super) fn lineage(element: ElementRef) -> impl Iterator<Item = ElementRef> {
    [element].into_iter().chain(element.ancestors().filter_map(ElementRef::wrap))
}

impl Reply {
    /// Where a link on this page leads.
    pub(super) fn resolve(&self, link: &str) -> Option<Url> {
        let declared = || all(self.html()?, "head > base[href]").first()?.attr("href");
        let has_base = !link.is_empty() && self.body.contains("<base");
        let base = has_base.then(|| self.url.join(declared()?).ok()).flatten();
        base.as_ref().unwrap_or(&self.url).join(link).ok()
    }

    /// Whether it says that it is in UTF-8, and so has its forms sent in that.
    pub(super) fn is_utf8(&self) -> bool {
        let declared = || {
            self.html().is_some_and(|it| !all(it, "meta[charset=utf-8 i], meta[content*=utf-8 i]").is_empty())
        };
        if self.content_type.contains("charset") { self.content_type.contains("utf-8") } else { declared() }
    }

    pub(super) fn asks_for_password(&self) -> bool {
        self.html().is_some_and(|html| !all(html, "input[type=password i]").is_empty())
    }
}
