//! What a plan has seen of a site, by which it knows a change. Only hashes are kept.

use std::collections::{BTreeMap, BTreeSet};
use url::Url;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub(in crate::plans) type Hash = u32;

pub(in crate::plans) fn hash(text: &str) -> Hash {
    let digest = Sha256::digest(text);
    Hash::from_le_bytes([digest[0], digest[1], digest[2], digest[3]])
}

/// What one run shows at one place.
#[derive(Default)]
pub(in crate::plans) struct Features {
    /// A run may have none that no earlier run had, such as a form's fields. Each comes with words for it.
    closed: BTreeMap<Hash, String>,
    /// It may have new ones of these, such as a page's words.
    open: BTreeSet<Hash>,
}

impl Features {
    pub fn closed(&mut self, feature: String) {
        self.closed.insert(hash(&feature), feature);
    }

    pub fn closed_as(&mut self, feature: &str, words: String) {
        self.closed.insert(hash(feature), words);
    }

    pub fn open(&mut self, feature: &str) {
        self.open.insert(hash(feature));
    }

    fn all(&self) -> BTreeSet<Hash> {
        self.closed.keys().chain(&self.open).copied().collect()
    }
}

/// What all the runs so far have shown at one place.
#[derive(Clone, Serialize, Deserialize)]
pub(in crate::plans) struct Shape {
    /// The features that every run had. A run must have them too.
    always: BTreeSet<Hash>,
    /// The closed features that any run had.
    ever: BTreeSet<Hash>,
}

pub(in crate::plans) enum Difference {
    /// The words for each new feature.
    New(Vec<String>),
    Missing,
}

impl Shape {
    pub fn of(features: &Features) -> Self {
        Self { always: features.all(), ever: features.closed.keys().copied().collect() }
    }

    pub fn difference(&self, features: &Features) -> Option<Difference> {
        let new = features.closed.iter().filter(|(hash, _)| !self.ever.contains(hash));
        match Vec::from_iter(new.map(|(_, words)| words.clone())) {
            new if new.is_empty() => (!self.always.is_subset(&features.all())).then_some(Difference::Missing),
            new => Some(Difference::New(new)),
        }
    }

    pub fn widen(&mut self, features: &Features) {
        self.always = &self.always & &features.all();
        self.ever.extend(features.closed.keys());
    }
}

/// What a shape is of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::plans) enum Topic {
    Arguments,
    Address,
    Form,
    Heading,
    Scripts,
    Status,
    Errors,
    Data,
    Content,
}

/// A topic, at one of a plan's calls or reads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::plans) struct Place(pub Topic, pub usize);

/// All that a plan has seen.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::plans) struct Sights {
    shapes: BTreeMap<String, Shape>,
    /// By path: the hashes of the site's script files, where the browser gave their text. A query may pick among several.
    scripts: BTreeMap<String, BTreeSet<Hash>>,
}

impl Place {
    fn key(self) -> String {
        format!("{:?} {}", self.0, self.1)
    }
}

impl Sights {
    pub fn difference(&self, place: Place, features: &Features) -> Option<Difference> {
        self.shapes.get(&place.key()).map_or(Some(Difference::Missing), |shape| shape.difference(features))
    }

    pub fn knows_script(&self, file: &Url) -> bool {
        self.scripts.contains_key(file.path())
    }

    pub fn is_other_script(&self, file: &Url, hash: Hash) -> bool {
        self.scripts.get(file.path()).is_some_and(|known| !known.contains(&hash))
    }

    pub fn add_script(&mut self, file: &Url, hash: Hash) {
        self.scripts.entry(file.path().to_owned()).or_default().insert(hash);
    }

    pub fn widen(&mut self, place: Place, features: &Features) {
        let shape = self.shapes.entry(place.key());
        shape.and_modify(|shape| shape.widen(features)).or_insert_with(|| Shape::of(features));
    }
}
