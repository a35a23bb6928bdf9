//! A page as Markdown, as HTML, and as a list of links.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::framed::{Framed, Inner, reader};
use crate::error::Result;
use crate::model::script::target::{Ref, Target};
use crate::page::Page;
use crate::page::calls::{Html, LinkOrFrame, Links, Markdown};
use crate::page::world::Document;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Link")]
pub(crate) struct Link {
    #[serde(rename = "ref")]
    pub handle: Ref,
    pub text: String,
    pub url: String,
}

impl Page {
    pub fn markdown(&mut self, target: Option<&Target>) -> Result<String> {
        let Framed { top, mut frames } = self.read_framed(target, &reader(Markdown {}))?;
        Ok(with_frames(top, &mut frames).trim().to_owned())
    }

    pub fn html(&mut self, target: Option<&Target>) -> Result<String> {
        self.read_element(target, &reader(Html {})).map(|(_, html)| html)
    }

    /// In the page's order. A link that repeats an earlier one's text and URL is left out.
    pub fn links(&mut self, target: Option<&Target>, hidden: bool) -> Result<Vec<Link>> {
        let Framed { top, mut frames } = self.read_framed(target, &reader(Links { hidden }))?;
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        gather_links(top, &mut frames, &mut found);
        found.retain(|(_, link)| seen.insert((link.text.clone(), link.url.clone())));
        let link = |(document, LinkOrFrame { node, text, url })| Link {
            handle: self.ref_to(&document, node),
            text,
            url,
        };
        Ok(found.into_iter().map(link).collect())
    }
}

fn gather_links(
    (document, found): (Document, Vec<LinkOrFrame>),
    frames: &mut Inner<Vec<LinkOrFrame>>,
    all: &mut Vec<(Document, LinkOrFrame)>,
) {
    for link in found {
        match frames.take(&document, link.node) {
            Some(inner) => gather_links(inner, frames, all),
            None if link.url.is_empty() => {}
            None => all.push((document.clone(), link)),
        }
    }
}

/// Fills in each frame, which the page script left as its number between two NULs.
fn with_frames((document, markdown): (Document, String), frames: &mut Inner<String>) -> String {
    let fill = |(i, part): (usize, &str)| match i % 2 {
        0 => part.to_owned(),
        _ => (part.parse().ok().and_then(|node| frames.take(&document, node)))
            .map_or_else(String::new, |inner| with_frames(inner, frames)),
    };
    markdown.split('\0').enumerate().map(fill).collect()
}
