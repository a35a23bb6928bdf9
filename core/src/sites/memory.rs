//! What a session has learnt of sites and has not stored yet.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use url::Url;

use super::pattern::pattern_of;
use super::words::Values;
use crate::error::Result;
use crate::model::memory::site::{Place, Quirk, Record};
use crate::model::text::pattern::origin_of;
use crate::steps::{Vault, Workspace};
use crate::store::Store;

/// How long a caller who asked for records, or a session that is ending, waits for another writer.
pub(super) const PATIENCE: Duration = Duration::from_secs(2);
/// A store that could not be opened is left alone for this long.
const RESPITE: Duration = Duration::from_secs(60);
const DIGEST_LASTS: Duration = Duration::from_secs(3600);
/// Bounds what is held while the store cannot be written.
const MOST_PLACES: usize = 200;

#[derive(Default)]
pub(super) struct Memory {
    session: Option<(PathBuf, Arc<Mutex<Vault>>)>,
    /// A connection of its own, which never waits for a writer during a step and is still there at the end.
    store: Option<Store>,
    failed_at: Option<Instant>,
    news: BTreeMap<Place, Record>,
    patterns: HashMap<String, Vec<String>>,
    pub values: Values,
    /// When this session last took each page's digest.
    digested: BTreeMap<Place, Instant>,
    /// The last address that answered with an error, of which nothing is kept.
    pub broken: Option<String>,
}

impl Memory {
    pub fn of(workspace: &mut Workspace) -> &mut Self {
        if workspace.state::<Self>().session.is_none() {
            let session = (workspace.tabs.settings.home.clone(), workspace.vault.clone());
            workspace.state::<Self>().session = Some(session);
        }
        workspace.state()
    }

    fn store(&mut self) -> Option<&mut Store> {
        if self.store.is_none() && self.failed_at.is_none_or(|at| at.elapsed() > RESPITE) {
            self.store = Store::open(&self.session.as_ref()?.0).ok();
            self.failed_at = self.store.is_none().then(Instant::now);
        }
        self.store.as_mut()
    }

    pub fn redact(&self, text: &str) -> String {
        self.session.as_ref().map(|(_, vault)| vault.lock().redact(text)).unwrap_or_default()
    }

    /// `None` for an address with no site, such as `about:blank`.
    pub fn place(&mut self, url: &str) -> Option<Place> {
        let mut url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        let origin = origin_of(url.as_str())?;
        // A slot has the shape of an id.
        url.set_path(&self.redact(url.path()));
        url.set_fragment(url.fragment().map(|fragment| self.redact(fragment)).as_deref());
        if !self.patterns.contains_key(&origin) {
            if self.patterns.len() >= MOST_PLACES {
                self.patterns.clear();
            }
            let stored = self.store().and_then(|store| store.site_patterns(&origin).ok());
            self.patterns.insert(origin.clone(), stored.unwrap_or_default());
        }
        let pattern = pattern_of(&url, &self.values, self.patterns.get(&origin)?);
        Some(Place { origin, pattern })
    }

    /// The quirks that hold at a place, as they are stored now.
    pub fn quirks(&mut self, place: &Place) -> Vec<Quirk> {
        let mut quirks = self.store().and_then(|store| store.quirks(&place.origin).ok()).unwrap_or_default();
        quirks.retain(|quirk| quirk.holds_at(&place.pattern));
        quirks
    }

    /// Whether to take the page's digest now, which costs a look at it. While the caller is looking anyway,
    /// another session's digest is not good enough.
    pub fn claim_digest(&mut self, place: &Place, is_looking: bool) -> bool {
        let is_fresh = |at: &Instant| at.elapsed() < DIGEST_LASTS;
        let is_stored = |store: &mut Store| store.has_digest(place, DIGEST_LASTS).unwrap_or(false);
        if self.digested.get(place).is_some_and(is_fresh)
            || (!is_looking && self.store().is_some_and(is_stored))
        {
            return false;
        }
        self.digested.retain(|_, at| is_fresh(at));
        self.digested.insert(place.clone(), Instant::now());
        true
    }

    /// For when some of the origin's records have been removed.
    pub fn forget(&mut self, origin: &str) {
        self.digested.retain(|place, _| place.origin != origin);
        self.refresh(origin);
    }

    pub fn learn(&mut self, place: &Place, news: &Record) {
        let patterns = self.patterns.entry(place.origin.clone()).or_default();
        if patterns.len() < 2 * MOST_PLACES && !patterns.contains(&place.pattern) {
            patterns.push(place.pattern.clone());
        }
        if self.news.len() < MOST_PLACES || self.news.contains_key(place) {
            self.news.entry(place.clone()).or_default().absorb(news);
        }
    }

    /// What cannot be stored now is kept for the next time.
    pub fn save(&mut self, patience: Duration) -> Result<()> {
        if !self.news.is_empty()
            && self.store().is_some()
            && let Some(store) = &mut self.store
        {
            store.save_records(&self.news, patience)?;
            self.news.clear();
        }
        Ok(())
    }

    /// Has the origin's patterns read again, as another process may have added to them or removed them.
    pub fn refresh(&mut self, origin: &str) {
        self.patterns.remove(origin);
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if let Err(error) = self.save(PATIENCE) {
            tracing::warn!("site records were not stored: {error}");
        }
    }
}
