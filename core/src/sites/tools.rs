//! `site_affordances`, `show_site` and `forget_site`.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::memory::{Memory, PATIENCE};
use super::{place_asked, place_of};
use crate::error::{Code, Error, Result};
use crate::model::memory::sign_in::SignIn;
use crate::model::memory::site::{Place, Quirk, Record};
use crate::model::parse::unknown;
use crate::model::script::traits::{Impact, Kind};
use crate::model::text::pattern::parse_origin;
use crate::model::text::{plural, quote};
use crate::steps::{Context, Tool, Workspace};
use crate::store::SavedRecord;

const FRESH_FOR: Duration = Duration::from_secs(72 * 3600);
/// Of the inventory and of the edges, in the text that a model reads.
const LINES_SHOWN: usize = 12;
const PAGES_SHOWN: usize = 50;

/// What earlier visits showed of a page, without opening it: its controls, the targets that worked, its quirks, and
/// where its actions lead.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SiteAffordances {
    /// Default: the current page.
    url: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Affordances {
    text: String,
    /// Whether a page with this pattern has been visited.
    found: bool,
    origin: String,
    #[serde(flatten)]
    pub page: PageRecord,
    pub quirks: Vec<Quirk>,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "PageRecord")]
pub(super) struct PageRecord {
    /// The path with its ids left out: `/users/:id`.
    pattern: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    saved_at: Option<String>,
    /// It was saved more than 72 hours ago.
    pub stale: bool,
    #[serde(flatten)]
    pub record: Record,
}

impl From<SavedRecord> for PageRecord {
    fn from(SavedRecord { pattern, saved_at, record }: SavedRecord) -> Self {
        let stale = saved_at.elapsed().is_ok_and(|age| age > FRESH_FOR);
        Self {
            pattern,
            saved_at: Some(humantime::format_rfc3339_seconds(saved_at).to_string()),
            stale,
            record,
        }
    }
}

impl PageRecord {
    fn age(&self) -> String {
        let saved_at = self.saved_at.as_ref();
        let stale = if self.stale { ", stale" } else { "" };
        saved_at.map_or("has no record. Open it and scout.".to_owned(), |at| format!("saved {at}{stale}"))
    }
}

pub(super) fn affordances(
    workspace: &mut Workspace,
    Place { origin, pattern }: Place,
) -> Result<Affordances> {
    let store = workspace.store()?;
    let saved = store.site_records(&origin, Some(&pattern))?.pop();
    let mut quirks = store.quirks(&origin)?;
    quirks.retain(|quirk| quirk.holds_at(&pattern));
    let found = saved.is_some();
    let page = saved.map_or_else(|| PageRecord { pattern, ..PageRecord::default() }, PageRecord::from);
    let Record { digest, inventory, edges } = &page.record;
    let mut lines = vec![format!("{origin}{} {}", page.pattern, page.age())];
    lines.extend(quirks.iter().map(Quirk::to_string));
    lines.extend(digest.lines().map(str::to_owned));
    lines.extend(listed("worked:", inventory.iter().map(ToString::to_string).collect(), LINES_SHOWN));
    lines.extend(listed("leads to:", edges.iter().map(ToString::to_string).collect(), LINES_SHOWN));
    Ok(Affordances { text: lines.join("\n"), found, origin, page, quirks })
}

fn listed(heading: &str, lines: Vec<String>, most: usize) -> Vec<String> {
    let heading = (!lines.is_empty()).then(|| heading.to_owned());
    let more = (lines.len() > most).then(|| format!("and {} more", lines.len() - most));
    heading.into_iter().chain(lines.into_iter().take(most)).chain(more).collect()
}

impl Tool for SiteAffordances {
    const NAME: &str = "site_affordances";
    const KIND: Kind = Kind::Call;
    const IMPACT: Impact = Impact::None;
    type Output = Affordances;

    fn run(self, cx: &mut Context) -> Result<Affordances> {
        let place = place_asked(cx, self.url.as_deref())?;
        affordances(cx.workspace, place)
    }
}

/// The pages of a site that earlier visits reached, how they lead to each other, and its quirks.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ShowSite {
    origin: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Site {
    text: String,
    found: bool,
    origin: String,
    pages: Vec<PageRecord>,
    quirks: Vec<Quirk>,
    /// The side requests that a person has allowed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    side: Vec<String>,
    /// The accounts that it can sign in as.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    accounts: Vec<String>,
}

impl Tool for ShowSite {
    const NAME: &str = "show_site";
    const KIND: Kind = Kind::Call;
    const IMPACT: Impact = Impact::None;
    type Output = Site;

    fn run(self, cx: &mut Context) -> Result<Site> {
        let origin = place_of(cx.workspace, &self.origin)?.origin;
        let store = cx.workspace.store()?;
        let pages: Vec<PageRecord> = store.site_records(&origin, None)?.into_iter().map(Into::into).collect();
        let quirks = store.quirks(&origin)?;
        let side = store.site_requests(&origin)?.approved;
        let accounts: Vec<String> = store.sign_ins(&origin)?.iter().map(SignIn::key).collect();
        let line = |page: &PageRecord| {
            let mut next: Vec<&str> = page.record.edges.iter().map(|edge| edge.to.as_str()).collect();
            next.sort_unstable();
            next.dedup();
            let next = if next.is_empty() { String::new() } else { format!(" -> {}", next.join(" ")) };
            format!("{}{}{next}", page.pattern, if page.stale { " (stale)" } else { "" })
        };
        let mut lines =
            vec![format!("{origin}: {}, {}", plural(pages.len(), "page"), plural(quirks.len(), "quirk"))];
        lines.extend(quirks.iter().map(Quirk::to_string));
        lines.extend(listed("signs in as:", accounts.iter().map(|it| quote(it, 80)).collect(), LINES_SHOWN));
        lines.extend(listed("side requests:", side.iter().map(|it| quote(it, 120)).collect(), LINES_SHOWN));
        lines.extend(listed("pages:", pages.iter().map(line).collect(), PAGES_SHOWN));
        Ok(Site {
            text: lines.join("\n"),
            found: !pages.is_empty() || !quirks.is_empty(),
            origin,
            pages,
            quirks,
            side,
            accounts,
        })
    }
}

/// Forget all that is known of a site, or one page's record, or one quirk.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ForgetSite {
    origin: Option<String>,
    /// In place of `origin`: only this page's record.
    url: Option<String>,
    /// With `origin`: only the quirk of this name.
    quirk: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Forgotten {
    text: String,
    pages: usize,
    quirks: usize,
}

impl Tool for ForgetSite {
    const NAME: &str = "forget_site";
    const KIND: Kind = Kind::Call;
    type Output = Forgotten;

    fn run(self, cx: &mut Context) -> Result<Forgotten> {
        let workspace = &mut *cx.workspace;
        // What is not stored yet would otherwise bring the record back.
        Memory::of(workspace).save(PATIENCE)?;
        let (origin, pages, quirks) = match (self.origin, self.url, self.quirk) {
            (Some(origin), None, None) => {
                let (origin, store) = (parse_origin(&origin)?, workspace.store()?);
                let (pages, quirks) =
                    (store.forget_records(&origin, None)?, store.forget_quirks(&origin, None)?);
                store.forget_requests(&origin).and_then(|_| store.forget_sign_ins(&origin))?;
                (origin, pages, quirks)
            }
            (Some(origin), None, Some(name)) => {
                let (origin, store) = (parse_origin(&origin)?, workspace.store()?);
                if store.forget_quirks(&origin, Some(&name))? == 0 {
                    let known = store.quirks(&origin)?;
                    let names = known.iter().map(|quirk| quirk.name.as_str());
                    return Err(Error::new(Code::NotFound, unknown("quirk", &name, names)));
                }
                (origin, 0, 1)
            }
            (None, Some(url), None) => {
                let Place { origin, pattern } = place_of(workspace, &url)?;
                let pages = workspace.store()?.forget_records(&origin, Some(&pattern))?;
                (origin, pages, 0)
            }
            _ => return Err(Error::bad_input("give \"origin\", or \"origin\" and \"quirk\", or \"url\".")),
        };
        Memory::of(workspace).forget(&origin);
        let text = format!("forgot {} and {} of {origin}", plural(pages, "page"), plural(quirks, "quirk"));
        Ok(Forgotten { text, pages, quirks })
    }
}
