//! The ARIA tree as lines of text, and what has changed in it.

mod diff;

use super::framed::{Framed, Inner, reader};
use crate::error::Result;
use crate::model::script::target::{Ref, Target};
use crate::model::text::quote;
use crate::page::Page;
use crate::page::calls::{Outline, OutlineLine};
use crate::page::world::Document;
use crate::tab::{LastSnapshot, SnapshotLine};

/// Longer text takes several lines, so that a result can end between any two.
const LONGEST_TEXT: usize = 160;

/// Takes secrets out of page text. It must see the text before that is cut or quoted.
pub(crate) type Redact<'a> = &'a dyn Fn(&str) -> String;

struct Writer<'a> {
    page: &'a Page,
    redact: Redact<'a>,
    frames: Inner<Vec<OutlineLine>>,
    lines: Vec<SnapshotLine>,
    /// The elements that the next line may be in, the outermost first.
    open: Vec<Ref>,
}

impl Page {
    /// The tree's lines, down to `depth` levels. With `remember`, the next diff is against the page as it is now.
    pub fn snapshot(
        &mut self,
        target: Option<&Target>,
        depth: Option<usize>,
        remember: bool,
        redact: Redact,
    ) -> Result<Vec<String>> {
        let tree = self.tree(target, redact)?;
        let shown = indented(&tree, depth.unwrap_or(usize::MAX));
        if remember {
            let whole = if target.is_some() { self.tree(None, redact)? } else { tree };
            self.tab.state().last_snapshot.tree = whole;
        }
        Ok(shown)
    }

    /// The lines added and removed since the last snapshot or diff.
    pub fn diff(&mut self, redact: Redact) -> Result<Vec<String>> {
        let tree = self.tree(None, redact)?;
        let before = std::mem::take(&mut self.tab.state().last_snapshot.tree);
        let changes = diff::between(&before, &tree);
        self.tab.state().last_snapshot = LastSnapshot { tree, changes: changes.clone() };
        Ok(changes)
    }

    pub fn last_diff(&self) -> Vec<String> {
        self.tab.state().last_snapshot.changes.clone()
    }

    fn tree(&mut self, target: Option<&Target>, redact: Redact) -> Result<Vec<SnapshotLine>> {
        let Framed { top, frames } = self.read_framed(target, &reader(Outline {}))?;
        let mut writer = Writer { page: self, redact, frames, lines: Vec::new(), open: Vec::new() };
        writer.write(top, 0);
        Ok(writer.lines)
    }
}

impl Writer<'_> {
    fn write(&mut self, (document, entries): (Document, Vec<OutlineLine>), base: usize) {
        for OutlineLine { depth, element, text } in entries {
            let depth = base + depth;
            self.open.truncate(depth);
            let parent = self.open.last().copied();
            let Some(mut brief) = element else {
                let text = (self.redact)(&text);
                let line =
                    |part| SnapshotLine { depth, parent, text: format!("text {}", quote(part, usize::MAX)) };
                self.lines.extend(wrapped(&text).map(line));
                continue;
            };
            let words = [&mut brief.name].into_iter().chain(&mut brief.value).chain(&mut brief.options);
            words.for_each(|text| *text = (self.redact)(text));
            let inner = self.frames.take(&document, brief.node);
            let element = self.page.element(&document, brief);
            self.lines.push(SnapshotLine { depth, parent, text: element.to_string() });
            self.open.push(element.handle);
            if let Some(inner) = inner {
                self.write(inner, depth + 1);
            }
        }
    }
}

/// Splits text into lines, between words where it can.
fn wrapped(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = match text.char_indices().nth(LONGEST_TEXT) {
            Some((limit, _)) => text[..limit].rfind(' ').filter(|at| *at > 0).unwrap_or(limit),
            None => text.len(),
        };
        let (line, rest) = text.split_at(end);
        text = rest.trim_start();
        (!line.is_empty()).then_some(line)
    })
}

/// A line that has more below it than `levels` lets show says how much.
fn indented(tree: &[SnapshotLine], levels: usize) -> Vec<String> {
    let describe = |group: &[SnapshotLine]| {
        let SnapshotLine { depth, text, .. } = group.first()?;
        let more = if group.len() > 1 { format!(" (+{} inside)", group.len() - 1) } else { String::new() };
        Some(format!("{}{text}{more}", "  ".repeat(*depth)))
    };
    tree.chunk_by(|_, next| next.depth >= levels).filter_map(describe).collect()
}
