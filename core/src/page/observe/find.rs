//! `find`: searches every frame by text, role or regular expression.

use regex::Regex;
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Result;
use crate::model::text::tokens;
use crate::page::Page;
use crate::page::calls::{Find, Haystack, Hits};
use crate::page::locate::element::Element;
use crate::page::size::refuses_document;
use crate::page::world::Document;

/// What to look for. Whatever is given must all hold.
pub(crate) struct Needle {
    pub text: Option<String>,
    pub role: Option<String>,
    pub regex: Option<Regex>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Findings {
    pub text: String,
    pub matches: Vec<Element>,
    /// How many there are in all.
    pub total: usize,
    /// Pass it back for the rest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<usize>,
}

/// Room for the line that says what was left out.
const LAST_LINE: usize = 20;

impl Page {
    pub fn find(&mut self, needle: &Needle, cursor: usize, budget: usize) -> Result<Findings> {
        self.reading(|page| {
            let found = page.find_once(needle, cursor, budget)?;
            if found.total == 0 && page.open_closed_roots(true) {
                page.find_once(needle, cursor, budget)
            } else {
                Ok(found)
            }
        })
    }

    fn find_once(&self, needle: &Needle, cursor: usize, budget: usize) -> Result<Findings> {
        let (mut total, mut matches, mut left, mut is_full) =
            (0, Vec::new(), budget.saturating_sub(LAST_LINE), false);
        for document in self.documents()? {
            let Some(frame) = self.frame_facts(&document).ok().filter(|frame| frame.shown) else { continue };

            let Hits { count, hits } =
                match self.hits_in(&document, needle, cursor.saturating_sub(total), budget / 8 + 1) {
                    Err(error) if !document.is_main() && refuses_document(&error) => continue,
                    hits => hits?,
                };
            total += count;
            for mut brief in hits {
                let cost = tokens(&format!("{} {brief}\n", self.tabs.refs.longest(1)));
                // One hit always shows, or the cursor would never move.
                is_full |= cost > left && !matches.is_empty();
                if !is_full {
                    left = left.saturating_sub(cost);
                    brief.target = brief.target.map(|target| target.inside(frame.target.as_ref()));
                    matches.push(self.element(&document, brief));
                }
            }
            is_full |= cursor.saturating_add(matches.len()) < total;
        }
        let next = Some(cursor.saturating_add(matches.len())).filter(|next| *next < total);
        let mut lines: Vec<String> = matches.iter().map(Element::to_string).collect();
        lines.extend(
            next.map(|next| format!("{} more: narrow the search, or pass cursor {next}", total - next)),
        );
        let text = if lines.is_empty() { "nothing on show matches".to_owned() } else { lines.join("\n") };
        Ok(Findings { text, matches, total, cursor: next })
    }

    fn hits_in(&self, document: &Document, needle: &Needle, skip: usize, most: usize) -> Result<Hits> {
        let Needle { text, role, regex } = needle;
        let mut picked = None;
        if let Some(regex) = regex {
            let texts = document.call(Haystack { role: role.clone() }, self.deadline())?;
            let found =
                |text: &str| text.lines().find_map(|line| regex.find(line)).map(|it| it.as_str().to_owned());
            picked = Some(texts.iter().enumerate().filter_map(|(i, text)| Some((i, found(text)?))).collect());
        }
        document.call(Find { text: text.clone(), role: role.clone(), picked, skip, most }, self.deadline())
    }
}
