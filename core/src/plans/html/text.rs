//! An element's text, laid out as a browser's default styles would.

use std::collections::BTreeSet;

use scraper::ElementRef;

use super::{lineage, tag};
use crate::model::text::meaning::listed;
use crate::model::text::squash;

const UNREAD: &str =
    "script style noscript template head title textarea iframe video audio canvas object select desc";
const BLOCKS: &str = "address article aside blockquote br caption dd details dialog div dl dt fieldset figcaption \
    figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p pre section summary table tr ul";
/// What may stand between two pieces of text, from the narrowest.
const GAPS: [&str; 4] = ["", " ", "\t", "\n"];

/// Without what does not count in a name: case, spacing, and a trailing `:` or `*`.
pub(in crate::plans) fn normal(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ").trim_end_matches([':', '*', ' ']).to_lowercase()
}

/// The texts that are directly inside it.
pub(in crate::plans) fn own_texts<'a>(element: ElementRef<'a>) -> impl Iterator<Item = &'a str> {
    element.children().filter_map(|child| Some(&**child.value().as_text()?))
}

pub(super) fn is_hidden(element: ElementRef, hidden: &BTreeSet<String>) -> bool {
    element.attr("hidden").is_some()
        || element.attr("style").is_some_and(|style| squash(style).contains("display:none"))
        || (!hidden.is_empty() && element.value().classes().any(|class| hidden.contains(class)))
}

/// Each text inside it that default styles would show, with the element that holds it.
pub(in crate::plans) fn text_nodes<'a>(element: ElementRef<'a>) -> Vec<(ElementRef<'a>, &'a str)> {
    let is_unshown = |it: ElementRef| listed(UNREAD, tag(it)) || is_hidden(it, &BTreeSet::new());
    let texts = element.descendants().filter_map(|node| Some((node.parent()?, &**node.value().as_text()?)));
    let held = texts.filter(|(_, text)| !text.trim().is_empty());
    held.filter_map(|(parent, text)| Some((ElementRef::wrap(parent)?, text)))
        .filter(|(holder, _)| !lineage(*holder).take_while(|outer| *outer != element).any(is_unshown))
        .collect()
}

/// With a line for each block and a tab between cells. Parts with one of the `hidden` classes are left out.
pub(in crate::plans) fn shown_text(element: ElementRef, hidden: &BTreeSet<String>) -> String {
    let (mut text, mut gap) = (String::new(), 0);
    // A page may nest more deeply than the stack allows. An entry with no node is the gap after an element.
    let mut pending = Vec::from_iter(element.children().rev().map(|child| (Some(child), 0)));
    let is_verbatim = lineage(element).any(|outer| tag(outer) == "pre");
    while let Some((node, edge)) = pending.pop() {
        gap = gap.max(edge);
        let Some(node) = node else { continue };
        if let Some(child) =
            ElementRef::wrap(node).filter(|it| !listed(UNREAD, tag(*it)) && !is_hidden(*it, hidden))
        {
            let edge = match tag(child) {
                "td" | "th" => 2,
                "button" => 1,
                name => 3 * usize::from(listed(BLOCKS, name)),
            };
            // A block inside a cell does not break the row's line.
            gap = if gap == 2 { gap } else { gap.max(edge) };
            pending.push((None, edge));
            pending.extend(child.children().rev().map(|inner| (Some(inner), 0)));
        } else if let Some(own) = node.value().as_text() {
            let is_kept =
                is_verbatim || node.parent().and_then(ElementRef::wrap).is_some_and(|it| tag(it) == "pre");
            for (n, word) in own.split(|c: char| c.is_ascii_whitespace() && !is_kept).enumerate() {
                gap = gap.max(n.min(1));
                if !word.is_empty() {
                    text.extend([GAPS[std::mem::take(&mut gap)], word]);
                }
            }
        }
    }
    text.trim().to_owned()
}

/// What a link, a button or an option says.
pub(in crate::plans) fn label_of(element: ElementRef) -> String {
    let text = shown_text(element, &BTreeSet::new());
    let value = element.attr("value").filter(|_| tag(element) == "input");
    let stated = || value.or(element.attr("aria-label")).or(element.attr("title")).unwrap_or_default();
    if text.is_empty() { stated().to_owned() } else { text }
}

#[cfg(test)]
mod tests {
    use scraper::Html;

    use super::*;

    #[test]
    fn text_is_laid_out_by_blocks_and_cells() {
        let page = "<p>One <b>two</b>,\n three<p hidden>no</p><table><tr><td>a<td><div>b</div><i class=off>c</i></table>";
        let text = shown_text(Html::parse_document(page).root_element(), &["off".to_owned()].into());
        assert_eq!(text, "One two, three\na\tb");
        let deep = Html::parse_document(&format!("{}deep", "<span>".repeat(20_000)));
        assert_eq!(shown_text(deep.root_element(), &BTreeSet::new()), "deep");
    }
}
