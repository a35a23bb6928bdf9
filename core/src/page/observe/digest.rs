//! The most useful lines of a page that fit a token budget.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::changes::{Alert, Wall};
use crate::model::script::target::{Ref, Target};
use crate::model::text::{clip, cost, fitting, quote, short_url};
use crate::page::act::page_tools::PageTool;
use crate::page::calls::{Brief, Kind, RankedItem, Section, Survey};
use crate::page::locate::element::Element;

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
    /// The page shows that it is still loading.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub loading: bool,
    /// How many of each kind were left out. `find` reaches them.
    pub skipped: BTreeMap<Kind, usize>,
    /// What the page offers through WebMCP, for `call_page_tool`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<PageTool>,
    /// Which lines of the text are the items of each menu or banner.
    #[serde(skip)]
    pub menus: Vec<Range<usize>>,
}

/// A frame inside the page.
pub(crate) struct ChildFrame {
    pub name: String,
    /// Finds its element from the top.
    pub target: Option<Target>,
}

/// Gives out refs. A document is known by its place among the surveys.
pub(crate) trait RefSource {
    fn ref_to(&self, document: usize, node: u32) -> Ref;
    /// A ref at least as long as any of the next `count`, for pricing lines before they are chosen.
    fn longest(&self, count: usize) -> Ref;
}

/// A section, with the document that it is in and the name of that document's frame.
struct Part {
    document: usize,
    frame: Option<String>,
    section: Section,
    /// The places of the items that fit the budget.
    shown: BTreeSet<usize>,
}

impl Part {
    fn heading(&self, landmark: Option<String>) -> String {
        let frame = self.frame.as_ref().map(|name| format!("frame {}", quote(name, 40)));
        let words: Vec<String> = frame.into_iter().chain(landmark).collect();
        if words.is_empty() { "page:".to_owned() } else { format!("{}:", words.join(" ")) }
    }
}

/// What is left of a token budget.
struct Budget(f32);

impl Budget {
    fn spend(&mut self, line: &str) -> bool {
        let left = self.0 - cost(&format!("{line}\n"));
        self.0 = if left >= 0.0 { left } else { self.0 };
        left >= 0.0
    }
}

impl Digest {
    /// Fills in one that has only its address, its wall and its tools.
    pub fn render(
        self,
        surveys: Vec<(Survey, Option<ChildFrame>)>,
        budget: usize,
        refs: &dyn RefSource,
    ) -> Self {
        let mut digest = self;
        let (mut parts, mut notices, mut lead) = (Vec::new(), Vec::new(), None);
        for (document, (survey, child)) in surveys.into_iter().enumerate() {
            if child.is_none() {
                (digest.title, lead) = (survey.title, survey.lead.filter(|lead| !lead.is_empty()));
            }
            digest.loading |= survey.loading;
            for (kind, count) in survey.skipped {
                *digest.skipped.entry(kind).or_default() += count;
            }
            notices.extend(survey.notices.into_iter().map(|it| (refs.ref_to(document, it.node), it)));
            let (frame, container) = child.map(|ChildFrame { name, target }| (name, target)).unzip();
            let container = container.flatten();
            for mut section in survey.sections {
                let briefs =
                    section.items.iter_mut().map(|item| &mut item.brief).chain(&mut section.landmark);
                briefs.for_each(|brief| {
                    brief.target = brief.target.take().map(|it| it.inside(container.as_ref()))
                });
                parts.push(Part { document, frame: frame.clone(), section, shown: BTreeSet::new() });
            }
        }
        parts.sort_by_key(|part| part.section.zone);

        let title = format!("{} {}", quote(&clip(&digest.title, budget / 8), 100), short_url(&digest.url));
        let mut lines = vec![title[..fitting(&title, budget / 3)].to_owned()];
        let mut left = Budget(budget as f32);
        left.spend(&lines[0]);
        left.spend(&skipped_line(&most_skipped(&digest.skipped, &parts, notices.len())));
        let remarks = digest
            .wall
            .iter()
            .map(Wall::to_string)
            .chain(digest.loading.then(|| "still loading: scout again".to_owned()))
            .chain(lead.map(|lead| format!("text {}", quote(&lead, 200))));
        lines.extend(remarks.filter(|line| left.spend(line)));
        // Messages may have up to half of what is left.
        let floor = left.0 / 2.0;
        for (handle, notice) in notices {
            let alert = notice.into_alert(handle);
            let line = alert.to_string();
            if left.0 > floor + cost(&line) && left.spend(&line) {
                lines.push(line);
                digest.alerts.push(alert);
            } else {
                *digest.skipped.entry(Kind::Alerts).or_default() += 1;
            }
        }
        // Tools may have half of the rest.
        let (floor, offered) = (left.0 / 2.0, digest.tools.iter().map(PageTool::to_string));
        let shown =
            Vec::from_iter(offered.take_while(|line| left.0 > floor + cost(line) && left.spend(line)));
        let more = format!("{} more page tools: raise maxTokens", digest.tools.len() - shown.len());
        let more = (shown.len() < digest.tools.len() && left.spend(&more)).then_some(more);
        lines.extend(shown.into_iter().chain(more));
        choose_items(&mut parts, &mut left, refs);
        let needs_headings = parts.len() > 1;
        for part in parts {
            digest.write_part(part, needs_headings, &mut lines, refs);
        }
        lines.extend((!digest.skipped.is_empty()).then(|| skipped_line(&digest.skipped)));
        digest.text = lines.join("\n");
        digest
    }

    fn write_part(
        &mut self,
        mut part: Part,
        needs_heading: bool,
        lines: &mut Vec<String>,
        refs: &dyn RefSource,
    ) {
        let document = part.document;
        let with_ref = |brief: Brief| Element { handle: refs.ref_to(document, brief.node), brief };
        let items = std::mem::take(&mut part.section.items);
        let role = part.section.landmark.as_ref().map(|landmark| landmark.role.as_str());
        let is_menu = matches!(role, Some("navigation" | "banner" | "contentinfo"));
        if !part.shown.is_empty() {
            let landmark = part.section.landmark.take().map(with_ref);
            if needs_heading || landmark.is_some() || part.frame.is_some() {
                lines.push(part.heading(landmark.as_ref().map(Element::to_string)));
            }
            self.landmarks.extend(landmark);
        }
        self.menus.extend(is_menu.then(|| lines.len()..lines.len() + part.shown.len()));
        for (place, RankedItem { kind, brief, .. }) in items.into_iter().enumerate() {
            if !part.shown.contains(&place) {
                *self.skipped.entry(kind).or_default() += 1;
                continue;
            }
            let element = with_ref(brief);
            lines.push(element.to_string());
            match kind {
                Kind::Fields => &mut self.fields,
                Kind::Buttons => &mut self.buttons,
                Kind::Links => &mut self.links,
                Kind::Headings => &mut self.headings,
                Kind::Landmarks => &mut self.landmarks,
                Kind::Rows | Kind::Alerts => &mut self.rows,
            }
            .push(element);
        }
    }
}

/// Marks the best-ranked items that fit.
fn choose_items(parts: &mut [Part], left: &mut Budget, refs: &dyn RefSource) {
    let places =
        parts.iter().enumerate().flat_map(|(p, part)| (0..part.section.items.len()).map(move |i| (p, i)));
    let mut order: Vec<(usize, usize)> = places.collect();
    order.sort_by_key(|(p, i)| parts[*p].section.items[*i].rank);
    let handle = refs.longest(order.len() + parts.len());
    for (p, i) in order {
        let part = &mut parts[p];
        let mut lines = format!("{handle} {}", part.section.items[i].brief);
        if part.shown.is_empty() {
            lines = format!(
                "{}\n{lines}",
                part.heading(part.section.landmark.as_ref().map(|it| format!("{handle} {it}")))
            );
        }
        part.shown.extend(left.spend(&lines).then_some(i));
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
    let count = |(kind, count): (&Kind, &usize)| format!("{count} {}", format!("{kind:?}").to_lowercase());
    format!("skipped {}: use find", skipped.iter().map(count).collect::<Vec<_>>().join(", "))
}
