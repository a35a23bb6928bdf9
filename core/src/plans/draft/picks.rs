//! Finds a way to know an element again on another day, with other arguments.

use scraper::ElementRef;

use super::Drafter;
use crate::model::text::meaning::listed;
use crate::plans::html::{label_of, lineage, normal, tag, text_nodes, under};
use crate::plans::plan::{Anchor, Aspect, Needs, Pick, Text};
use crate::plans::walk::{is_token, pick};

/// Classes that tell of a passing state.
const STATES: &str =
    "active selected current checked disabled open odd even alternate first last focus hover";
/// A row has fewer nodes than this.
const LARGEST_ROW: usize = 400;
const HIGHEST_ROW: usize = 6;

/// What a pick goes by, from the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Footing {
    Argument,
    /// A text that the flow has.
    Constant,
    Markup,
}

fn is_lasting(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.chars().all(|c| c.is_ascii_alphabetic() || "-_".contains(c))
        && !listed(STATES, word)
}

/// Selectors for the element by its own marks, from the most telling.
pub(super) fn own_selectors(element: ElementRef) -> Vec<String> {
    let name =
        if tag(element).chars().all(|c| c.is_ascii_alphanumeric() || c == '-') { tag(element) } else { "*" };
    let by_attribute =
        ["name", "data-testid", "id", "property", "role", "action"].into_iter().filter_map(|attribute| {
            let is_plain =
                |value: &&str| !value.is_empty() && !value.contains(['"', '\\', '\n']) && !is_token(value);
            let value = element.attr(attribute).filter(is_plain)?;
            (attribute == "name" || !value.contains(char::is_numeric))
                .then(|| format!("{name}[{attribute}=\"{value}\"]"))
        });
    let classes = element.attr("class").unwrap_or_default().split_whitespace().filter(|it| is_lasting(it));
    let classes = Vec::from_iter(classes);
    let by_classes = [classes.len().min(1), classes.len().min(4)].into_iter().filter(|count| *count > 0);
    let by_classes = by_classes.map(|count| format!("{name}.{}", classes[..count].join(".")));
    let mut selectors = Vec::from_iter(by_attribute.chain(by_classes).chain([name.to_owned()]));
    selectors.dedup();
    selectors
}

/// Its own selectors, and then those that name something around it or inside it.
pub(super) fn selectors(element: ElementRef) -> Vec<String> {
    let own = own_selectors(element);
    let outer = lineage(element).skip(1).take(4).filter_map(|outer| own_selectors(outer).into_iter().next());
    let within = outer.flat_map(|outer| own.iter().map(move |own| format!("{outer} {own}")));
    let fields = if tag(element) == "form" { under(element, "[name]") } else { Vec::new() };
    let having = fields.into_iter().take(20).map(|field| format!("form:has({})", own_selectors(field)[0]));
    own.iter().cloned().chain(within).chain(having).collect()
}

/// For what is in a table, the column counts: the same text in another one picks nothing.
fn with_column(element: ElementRef, css: &str) -> String {
    let Some(cell) = lineage(element).take(HIGHEST_ROW).find(|it| matches!(tag(*it), "td" | "th")) else {
        return css.to_owned();
    };
    let column = 1 + cell.prev_siblings().filter(|it| it.value().is_element()).count();
    if cell == element {
        format!("{css}:nth-child({column})")
    } else {
        format!("tr > :nth-child({column}) {css}")
    }
}

impl Drafter<'_> {
    fn footing(&self, text: &Text) -> Footing {
        match Needs::of(text).args.is_empty() {
            false => Footing::Argument,
            true if self.constants.contains(&normal(&self.filled(text))) => Footing::Constant,
            true => Footing::Markup,
        }
    }

    /// Whether one of a selector's attributes holds this run's data.
    pub(super) fn has_argument(&self, css: &str) -> bool {
        css.split('"')
            .skip(1)
            .step_by(2)
            .any(|value| !Needs::of(&self.label(value)).args.is_empty() && value.contains('/'))
    }

    /// A pick that gives just this element, or with an aspect only elements that agree with it in that.
    pub(super) fn describe(
        &self,
        element: ElementRef,
        page: usize,
        aspect: Option<&Aspect>,
    ) -> Option<(Footing, Pick)> {
        let html = self.turn(page).reply.html()?;
        let wanted = aspect.and_then(|aspect| aspect.of(element));
        let is_right = |candidate: &Pick| {
            let label = candidate.label.as_ref().map(|text| self.filled(text));
            let anchor = candidate.near.as_ref().map(|near| self.filled(&near.text));
            let found = pick(html, candidate, label.as_deref(), anchor.as_deref());
            let agrees = |other: &ElementRef| match aspect {
                Some(aspect @ Aspect::Attribute(_)) => aspect.of(*other).is_none_or(|it| Some(it) == wanted),
                _ => *other == element,
            };
            found.contains(&element) && found.iter().all(agrees) && !self.has_argument(&candidate.css)
        };
        let is_read = matches!(aspect, Some(Aspect::Text(_)));
        let label =
            (!is_read && listed("a button option", tag(element))).then(|| self.label(&label_of(element)));
        let own_footing = label.as_ref().map_or(Footing::Markup, |text| self.footing(text));
        let known_label = label.clone().filter(|_| own_footing != Footing::Markup);
        let plain = |label: &Option<Text>| {
            let picks =
                selectors(element).into_iter().map(|css| Pick { css, label: label.clone(), near: None });
            picks.into_iter().find(is_right).map(|pick| (own_footing, pick))
        };
        let anchored = |footing: Footing, only_rows: bool| {
            let own = Vec::from_iter(
                own_selectors(element).into_iter().flat_map(|css| [with_column(element, &css), css]).rev(),
            );
            let picks = self.anchors(element, footing, only_rows).into_iter().flat_map(|near| {
                own.iter()
                    .rev()
                    .map(|css| Pick {
                        css: css.clone(),
                        label: known_label.clone(),
                        near: Some(near.clone()),
                    })
                    .collect::<Vec<_>>()
            });
            picks.into_iter().find(is_right).map(|pick| (footing, pick))
        };
        // A row that is alone today may not be tomorrow, so whatever picks it comes first.
        (own_footing == Footing::Argument)
            .then(|| plain(&known_label))
            .flatten()
            .or_else(|| anchored(Footing::Argument, true))
            .or_else(|| anchored(Footing::Constant, true))
            .or_else(|| plain(&known_label))
            .or_else(|| anchored(Footing::Argument, false))
            .or_else(|| is_read.then(|| anchored(Footing::Markup, false)).flatten())
            .or_else(|| label.is_some().then(|| plain(&label)).flatten())
    }

    /// The texts around the element that are of this footing, the nearest first.
    fn anchors(&self, element: ElementRef, footing: Footing, only_rows: bool) -> Vec<Anchor> {
        let is_row = |it: ElementRef| {
            let is_like =
                |other: ElementRef| tag(other) == tag(it) && other.attr("class") == it.attr("class");
            let mut siblings = it.prev_siblings().chain(it.next_siblings()).filter_map(ElementRef::wrap);
            listed("tr li article", tag(it)) || (it.attr("class").is_some() && siblings.any(is_like))
        };
        let is_small = |it: &ElementRef| tag(*it) != "body" && it.descendants().nth(LARGEST_ROW).is_none();
        let rows =
            lineage(element).take(HIGHEST_ROW).take_while(is_small).filter(|it| !only_rows || is_row(*it));
        let mut anchors = Vec::new();
        for row in rows {
            let mut texts =
                Vec::from_iter(text_nodes(row).into_iter().map(|(holder, text)| (holder, self.label(text))));
            texts.sort_by_key(|(_, text)| text.len());
            for (holder, text) in texts {
                let is_own = lineage(holder).any(|it| it == element);
                let is_fit = match footing {
                    Footing::Markup => !is_own && listed("th dt label b strong", tag(holder)),
                    _ => self.footing(&text) == footing && (footing == Footing::Argument || !is_own),
                };
                if let Some(up) = lineage(holder).position(|it| it == row).filter(|_| is_fit) {
                    anchors.push(Anchor { css: with_column(holder, tag(holder)), text, up });
                }
            }
        }
        anchors.truncate(8);
        anchors
    }
}
