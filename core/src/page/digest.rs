//! `scout`: the most useful lines of a page that fit a token budget.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Page;
use super::element::{Brief, Element, Notice};
use super::world::Document;
use crate::error::Result;
use crate::model::changes::{Alert, Wall};
use crate::model::text::{clip, cost, fitting, quote, short_url};

/// No line costs fewer tokens than this, which bounds how many elements need names.
const CHEAPEST_LINE: usize = 6;

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Digest {
    /// The form that a model reads. It keeps to the budget.
    pub text: String,
    pub url: String,
    pub title: String,
    pub fields: Vec<Element>,
    pub buttons: Vec<Element>,
    pub links: Vec<Element>,
    pub headings: Vec<Element>,
    pub landmarks: Vec<Element>,
    /// A sample of each run of repeated rows.
    pub rows: Vec<Element>,
    pub alerts: Vec<Alert>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wall: Option<Wall>,
    /// How many of each kind were left out. `find` reaches them.
    pub skipped: BTreeMap<Kind, usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Rows,
    Fields,
    Buttons,
    Links,
    Headings,
    Landmarks,
    Alerts,
}

#[derive(Deserialize)]
struct Survey {
    title: String,
    sections: Vec<Section>,
    skipped: BTreeMap<Kind, usize>,
    notices: Vec<Notice>,
    wall: Option<Wall>,
    lead: Option<String>,
    /// It has elements that may hide closed shadow roots.
    suspects: bool,
}

#[derive(Deserialize)]
struct Section {
    zone: Zone,
    landmark: Option<Brief>,
    items: Vec<Item>,
}

/// In the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Zone {
    Dialog,
    Main,
    Rest,
    Footer,
}

#[derive(Deserialize)]
struct Item {
    kind: Kind,
    /// Lower is more likely to matter.
    rank: i64,
    #[serde(flatten)]
    brief: Brief,
    #[serde(skip)]
    shown: bool,
}

/// A section, with the document that it is in and the name of that document's frame.
struct Part {
    document: Document,
    frame: Option<String>,
    section: Section,
}

impl Part {
    fn heading(&self, landmark: Option<String>) -> String {
        let frame = self.frame.as_ref().map(|name| format!("frame {}", quote(name, 40)));
        let words: Vec<String> = frame.into_iter().chain(landmark).collect();
        if words.is_empty() { "page:".to_owned() } else { format!("{}:", words.join(" ")) }
    }
}

/// What is left of a token budget.
struct Purse(f32);

impl Purse {
    fn spend(&mut self, line: &str) -> bool {
        let left = self.0 - cost(&format!("{line}\n"));
        self.0 = if left >= 0.0 { left } else { self.0 };
        left >= 0.0
    }
}

impl Page {
    pub fn scout(&mut self, budget: usize) -> Result<Digest> {
        self.reading(|page| {
            let ask = || {
                let scopes = page.documents()?.into_iter().map(|document| (document, Value::Null)).collect();
                page.ask_each::<Survey>(scopes, "scout", &|_| json!({"most": budget / CHEAPEST_LINE}))
            };
            let mut surveys = ask()?;
            if surveys.iter().any(|(_, survey)| survey.suspects) && page.open_closed_roots(false) {
                surveys = ask()?;
            }
            page.digest(surveys.into_iter().map(|((document, _), survey)| (document, survey)), budget)
        })
    }

    fn digest(&self, surveys: impl Iterator<Item = (Document, Survey)>, budget: usize) -> Result<Digest> {
        let mut digest = Digest { url: self.url(), ..Digest::default() };
        let (mut parts, mut notices, mut lead) = (Vec::new(), Vec::new(), None);
        for (document, survey) in surveys {
            let is_empty = survey.sections.is_empty() && survey.notices.is_empty() && !document.is_main();
            let Some(frame) =
                (!is_empty).then(|| self.frame_facts(&document).ok()).flatten().filter(|it| it.shown)
            else {
                continue;
            };
            if document.is_main() {
                (digest.title, lead) = (survey.title.clone(), survey.lead.filter(|lead| !lead.is_empty()));
            }
            digest.wall = digest.wall.or(survey.wall);
            survey
                .skipped
                .into_iter()
                .for_each(|(kind, count)| *digest.skipped.entry(kind).or_default() += count);
            notices.extend(survey.notices.into_iter().map(|notice| self.alert(&document, notice)));
            let name = (!document.is_main()).then_some(if frame.name.is_empty() {
                survey.title
            } else {
                frame.name
            });
            for mut section in survey.sections {
                let briefs =
                    section.items.iter_mut().map(|item| &mut item.brief).chain(&mut section.landmark);
                briefs.for_each(|brief| {
                    brief.target = brief.target.take().map(|it| it.inside(frame.target.as_ref()))
                });
                parts.push(Part { document: document.clone(), frame: name.clone(), section });
            }
        }
        digest.wall = self.wall(digest.wall);
        parts.sort_by_key(|part| part.section.zone);

        let title = format!("{} {}", quote(&clip(&digest.title, budget / 8), 100), short_url(&digest.url));
        let mut lines = vec![title[..fitting(&title, budget / 3)].to_owned()];
        let mut purse = Purse(budget as f32);
        purse.spend(&lines[0]);
        purse.spend(&skipped_line(&most_skipped(&digest.skipped, &parts, notices.len())));
        let remarks = digest
            .wall
            .iter()
            .map(Wall::to_string)
            .chain(lead.map(|lead| format!("text {}", quote(&lead, 200))));
        lines.extend(remarks.filter(|line| purse.spend(line)));
        // Messages may have up to half of what is left.
        let floor = purse.0 / 2.0;
        for alert in notices {
            let line = alert.to_string();
            if purse.0 > floor + cost(&line) && purse.spend(&line) {
                lines.push(line);
                digest.alerts.push(alert);
            } else {
                *digest.skipped.entry(Kind::Alerts).or_default() += 1;
            }
        }
        self.choose_items(&mut parts, &mut purse);
        let needs_headings = parts.len() > 1;
        for part in parts {
            self.write_part(part, needs_headings, &mut digest, &mut lines);
        }
        lines.extend((!digest.skipped.is_empty()).then(|| skipped_line(&digest.skipped)));
        digest.text = lines.join("\n");
        Ok(digest)
    }

    /// Marks the best-ranked items that fit.
    fn choose_items(&self, parts: &mut [Part], purse: &mut Purse) {
        let places =
            parts.iter().enumerate().flat_map(|(p, part)| (0..part.section.items.len()).map(move |i| (p, i)));
        let mut order: Vec<(usize, usize)> = places.collect();
        order.sort_by_key(|(p, i)| parts[*p].section.items[*i].rank);
        let handle = self.longest_ref(order.len() + parts.len());
        for (p, i) in order {
            let part = &mut parts[p];
            let mut lines = format!("{handle} {}", part.section.items[i].brief);
            if !part.section.items.iter().any(|item| item.shown) {
                lines = format!(
                    "{}\n{lines}",
                    part.heading(part.section.landmark.as_ref().map(|it| format!("{handle} {it}")))
                );
            }
            part.section.items[i].shown = purse.spend(&lines);
        }
    }

    fn write_part(&self, mut part: Part, needs_heading: bool, digest: &mut Digest, lines: &mut Vec<String>) {
        let items = std::mem::take(&mut part.section.items);
        if items.iter().any(|item| item.shown) {
            let landmark = part.section.landmark.take().map(|brief| self.element(&part.document, brief));
            if needs_heading || landmark.is_some() || part.frame.is_some() {
                lines.push(part.heading(landmark.as_ref().map(Element::to_string)));
            }
            digest.landmarks.extend(landmark);
        }
        for Item { kind, brief, shown, .. } in items {
            if !shown {
                *digest.skipped.entry(kind).or_default() += 1;
                continue;
            }
            let element = self.element(&part.document, brief);
            lines.push(element.to_string());
            match kind {
                Kind::Fields => &mut digest.fields,
                Kind::Buttons => &mut digest.buttons,
                Kind::Links => &mut digest.links,
                Kind::Headings => &mut digest.headings,
                Kind::Landmarks => &mut digest.landmarks,
                Kind::Rows | Kind::Alerts => &mut digest.rows,
            }
            .push(element);
        }
    }
}

/// The counts if nothing at all were shown, which is the most that the last line can cost.
fn most_skipped(already: &BTreeMap<Kind, usize>, parts: &[Part], alerts: usize) -> BTreeMap<Kind, usize> {
    let mut counts = already.clone();
    let kinds = parts.iter().flat_map(|part| &part.section.items).map(|item| item.kind);
    kinds
        .chain(std::iter::repeat_n(Kind::Alerts, alerts))
        .for_each(|kind| *counts.entry(kind).or_default() += 1);
    counts
}

fn skipped_line(skipped: &BTreeMap<Kind, usize>) -> String {
    let count = |(kind, count): (&Kind, &usize)| {
        format!("{count} {}", crate::model::to_json(kind).as_str().unwrap_or_default())
    };
    format!("skipped {}: use find", skipped.iter().map(count).collect::<Vec<_>>().join(", "))
}
