//! An intent as actions and the things that they are done to, and how near two intents are.

use std::collections::BTreeSet;

use super::terms::{Term, terms};
use super::vocabulary::{
    ADD, CHANGE, GENERAL_ACTIONS, GRAVE_ACTIONS, NEIGHBOURS, OPPOSITES, READING_ACTIONS, SEND,
};

use crate::model::text::meaning::{listed, stem, words};

#[derive(Debug)]
pub(crate) struct Intent {
    /// The main one first.
    actions: Vec<Term>,
    subjects: Vec<Term>,
    /// "do not delete it".
    is_negated: bool,
    /// "delete them all".
    is_sweeping: bool,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Closeness {
    pub score: f32,
    /// It asks for the same actions, on every thing that the other names.
    pub is_sure: bool,
}

impl Intent {
    pub fn of(text: &str) -> Self {
        let mut subjects = terms(text);
        subjects.retain(|term| term.is_action() || !(term.leads && term.is_light()));
        let is_verb = |term: &Term| term.is_action() && (term.leads || !term.is_thing());
        let main = subjects
            .iter()
            .position(|term| is_verb(term) && term.leads)
            .or_else(|| subjects.iter().position(is_verb));
        let mut actions: Vec<Term> = main.map(|main| subjects.remove(main)).into_iter().collect();
        // "mark it as paid" is about paying.
        let describes_next =
            |n: usize| subjects[n].is_participle() && subjects.get(n + 1).is_some_and(Term::is_thing);
        let is_telling = |term: &Term| is_verb(term) && !term.is_light() && !term.means_any(GENERAL_ACTIONS);
        let telling = (0..subjects.len()).find(|n| is_telling(&subjects[*n]) && !describes_next(*n));
        if let Some(telling) = telling.filter(|_| actions.first().is_some_and(Term::is_light)) {
            actions.insert(0, subjects.remove(telling));
        }
        actions.extend(subjects.extract_if(.., |term| term.leads && is_verb(term)));
        let words = words(text);
        let before_verb =
            words.iter().take_while(|word| actions.first().is_some_and(|verb| verb.stem != stem(word)));
        let is_negated = before_verb.last().is_some_and(|word| listed("not dont never", word));
        Self {
            actions,
            subjects,
            is_negated,
            is_sweeping: words.iter().any(|word| listed("all every", word)),
        }
    }

    /// Whether they are surely one task. Synonyms will not do: "raise" and "set" may both be for a price.
    pub fn is_same(&self, other: &Self) -> bool {
        let stems = |intent: &Self| BTreeSet::from_iter(intent.terms().map(|term| term.stem.clone()));
        !self.actions.is_empty() && stems(self) == stems(other)
    }

    /// An FTS5 query for the flows that share a word with it, or a synonym of one.
    pub(super) fn query(&self) -> Option<String> {
        let mut words: Vec<&str> = self.terms().flat_map(Term::spellings).collect();
        words.sort_unstable();
        words.dedup();
        // They hold only letters and digits, so in quotes none can be read as query syntax.
        (!words.is_empty()).then(|| format!("\"{}\"", words.join("\" OR \"")))
    }

    /// How near a stored flow's wording is to what this asks for. `None` if it is for another task.
    pub fn closeness(&self, stored: &Self) -> Option<Closeness> {
        let found: Vec<f32> = stored.subjects.iter().map(|term| self.has(term)).collect();
        let (shared, weight) = (found.iter().filter(|it| **it > 0.0).count(), found.iter().sum::<f32>());
        // Words that the vocabulary lacks are mostly values, such as a name.
        let asks_more = self.subjects.iter().any(|term| term.is_thing() && stored.has(term) == 0.0);
        let agreement = self.agreement(stored, shared)?;
        let is_specific = stored
            .actions
            .first()
            .is_some_and(|it| !it.means_any(GENERAL_ACTIONS) && !it.means_any(READING_ACTIONS));
        // "order a part" is to "place an order".
        let is_named_by_verb =
            stored.subjects.iter().any(|term| self.actions.iter().any(|verb| verb.stem == term.stem));
        let is_specific = is_specific || (is_named_by_verb && stored.subjects.len() == 1);
        let is_about_the_same = match self.subjects.is_empty() || stored.subjects.is_empty() {
            true => agreement == 1.0 && !asks_more,
            // One can add or list anything, so then it has to be the very thing.
            false => {
                shared > 0
                    && (is_specific
                        || shared > 1
                        || (self.has_object_of(stored) && stored.has_object_of(self)))
            }
        };
        // "merge tickets" is not "merge contacts", and "add a note to a deal" is not "add a deal".
        let is_adding =
            self.actions.first().is_some_and(|action| action.means_any(ADD) && !action.is_light());
        if stored.lacks_thing_of(self) && (is_adding || self.lacks_thing_of(stored)) {
            return None;
        }
        // What cannot be undone is offered for the very thing, and is sure only if nothing else is asked of it.
        let goes_further =
            self.object().next().is_some_and(|last| last.is_thing() && stored.has(last) == 0.0);
        let says_more = self
            .subjects
            .iter()
            .any(|term| stored.has(term) == 0.0 && self.object().all(|it| it.phrase != term.phrase));
        if stored.is_grave() && (goes_further || self.is_negated) {
            return None;
        }
        let asks_more = asks_more
            || self.is_negated
            || (stored.is_grave() && (says_more || self.is_sweeping != stored.is_sweeping));
        let coverage = if stored.subjects.is_empty() { 1.0 } else { weight / stored.subjects.len() as f32 };
        let is_verbatim =
            self.actions.first().zip(stored.actions.first()).is_some_and(|(a, b)| a.stem == b.stem);
        let is_whole = self.does_all_of(stored) && stored.does_all_of(self);
        let bonuses = [
            (is_verbatim, 0.1),
            (is_whole, 0.2),
            (self.has_object_of(stored), 0.3),
            (stored.has_object_of(self), 0.3),
        ];
        let bonus: f32 = bonuses.iter().map(|(holds, bonus)| f32::from(*holds) * bonus).sum();
        is_about_the_same.then_some(Closeness {
            score: agreement * (0.6 * coverage + 0.4 * weight + bonus),
            is_sure: agreement >= 0.8 && shared == stored.subjects.len() && is_whole && !asks_more,
        })
    }

    fn is_grave(&self) -> bool {
        self.actions.iter().any(|action| action.means_any(GRAVE_ACTIONS))
    }

    fn terms(&self) -> impl Iterator<Item = &Term> {
        self.actions.iter().chain(&self.subjects)
    }

    /// From 0 to 1: whether it names this thing.
    fn has(&self, thing: &Term) -> f32 {
        let as_verb = self.actions.iter().any(|action| action.stem == thing.stem);
        self.subjects.iter().map(|own| own.likeness(thing)).fold(f32::from(as_verb), f32::max)
    }

    /// What its action is done to: the end of its first phrase, the last word first.
    fn object(&self) -> impl Iterator<Item = &Term> {
        let phrase = self.subjects.first().map(|first| first.phrase);
        self.subjects.iter().filter(move |term| Some(term.phrase) == phrase).rev().take(2)
    }

    fn has_object_of(&self, other: &Self) -> bool {
        other.object().any(|term| self.has(term) > 0.0)
    }

    /// Whether the other's object is a known thing, and this names none such.
    fn lacks_thing_of(&self, other: &Self) -> bool {
        other.object().any(Term::is_thing)
            && other.object().filter(|term| term.is_thing()).all(|term| self.has(term) == 0.0)
    }

    fn does_all_of(&self, other: &Self) -> bool {
        let mut actions = other.actions.iter().enumerate().filter(|(n, action)| {
            *n == 0 || !(action.is_light() || action.means_any(ADD) && other.actions[0].means_any(ADD))
        });
        actions.all(|(_, action)| self.actions.iter().any(|own| own.shares_action(action)))
    }

    /// How surely the two ask for the same kind of action, given how many subjects they share.
    fn agreement(&self, stored: &Self, shared: usize) -> Option<f32> {
        let is_grave = stored.is_grave();
        let (Some(asked), Some(done)) = (self.actions.first(), stored.actions.first()) else {
            let has_strange_verb = self.opens_with_stranger(stored) || stored.opens_with_stranger(self);
            return (!has_strange_verb || (shared > 1 && !is_grave)).then_some(if has_strange_verb {
                0.6
            } else {
                0.8
            });
        };
        let is_vague = |verb: &Term| verb.is_light() || verb.means_any(GENERAL_ACTIONS);
        // "send a reply", "change the status to closed", "create a refund".
        let names = |intent: &Self, verb: &Term| {
            is_vague(&intent.actions[0])
                && intent.subjects.iter().any(|term| term.shares_action(verb) && !is_vague(verb))
        };
        let only_reads = |verb: &Term| verb.means_any(READING_ACTIONS) && !verb.is_light();
        let could_be_meant =
            is_vague(asked) && !asked.means_any(SEND) && !is_grave && !only_reads(done) && shared > 1;
        match () {
            () if asked.shares_action(done) => Some(1.0),
            () if names(self, done) || names(stored, asked) => Some(0.9),
            () if self
                .actions
                .iter()
                .any(|own| stored.actions.iter().any(|other| own.shares_action(other))) =>
            {
                Some(0.75)
            }
            () if asked.pairs_with(done, OPPOSITES) => None,
            () if asked.pairs_with(done, NEIGHBOURS) => Some(0.7),
            // Whoever asks to change a thing does not want a new one.
            () if could_be_meant && !(asked.means_any(CHANGE) && done.means_any(ADD)) => Some(0.6),
            () => None,
        }
    }

    /// A first word that is neither known nor shared is likely a verb for something else: "impersonate a user".
    fn opens_with_stranger(&self, other: &Self) -> bool {
        self.actions.is_empty()
            && self.subjects.first().is_some_and(|first| !first.is_thing() && other.has(first) == 0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_opposite_is_never_found_and_only_the_whole_task_is_sure() {
        let judge = |asked, stored| Intent::of(asked).closeness(&Intent::of(stored)).map(|it| it.is_sure);
        for (asked, stored) in [
            ("delete user", "add user"),
            ("downgrade the customer's plan", "upgrade the customer's plan"),
            ("unlock an account", "lock an account"),
            ("change a user's email", "delete a user's email"),
            ("delete user avatar", "delete user"),
            ("do not delete user", "delete user"),
            ("", "add user"),
        ] {
            assert_eq!(judge(asked, stored), None, "{asked}");
        }
        assert_eq!(judge("please create a new account", "add user"), Some(true));
        assert_eq!(judge("order a product", "place an order"), Some(false));
        assert_eq!(judge("download orders", "export orders"), Some(true));
        assert_eq!(
            ["remove user from group", "delete all users"].map(|it| judge(it, "delete user")),
            [Some(false); 2]
        );
        assert_eq!(judge("add a user and set their email", "add user"), Some(false));
        assert_eq!(judge("change a customer's address", "change a customer's email"), Some(false));
    }
}
