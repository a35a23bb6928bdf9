//! `MACROS.md` in the home folder: every macro, for a person or an agent that reads files.

use super::built_in;
use super::offer::{MacroOffer, signature};
use super::program::one_line;
use crate::error::Result;
use crate::steps::Workspace;
use crate::store::files;

const HEADING: &str = "# Macros\n\nWellworn writes this file whenever a macro changes, so edits to it are lost. \
    Run one with `run_macro`, or with `wellworn macros run NAME`.\n";

pub(super) fn write(workspace: &mut Workspace) -> Result<()> {
    let all = workspace.store()?.macros()?.into_iter().chain(built_in::all());
    let sections: String = all.map(|stored| section(&MacroOffer::new(&stored))).collect();
    files::replace(&workspace.tabs.settings.home.join("MACROS.md"), &format!("{HEADING}{sections}"))
}

fn section(offer: &MacroOffer) -> String {
    let site =
        offer.origin.as_ref().map_or("Built in, for any site".to_owned(), |it| format!("For {}", text(it)));
    let status = if offer.runnable { "ready" } else { "waiting for approval" };
    let (name, description, effects) = (text(&offer.name), text(&offer.description), offer.side_effects);
    let mut section = format!("\n## {name}\n\n{site}; {effects}; {status}. {description}\n");
    if !offer.params.is_empty() {
        section.push('\n');
    }
    for (name, param) in &offer.params {
        let meaning = param.description.as_ref().map(|it| format!(". {}", text(it))).unwrap_or_default();
        section += &format!("- {}{meaning}\n", text(&signature(name, param)));
    }
    section
}

/// Words that stay words in Markdown.
fn text(words: &str) -> String {
    let mut escaped = String::new();
    for c in one_line(words, 400).chars() {
        escaped.extend("\\`*_[]<>&".contains(c).then_some('\\'));
        escaped.push(c);
    }
    escaped
}
