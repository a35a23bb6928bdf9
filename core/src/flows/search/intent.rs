//! An intent as an action and the things that it is about, and how near two of them are.

use super::vocabulary::{
    ACTION_LINES, ADD, CHANGE, LIGHT_VERBS, QUESTION_WORDS, READ, STOP_WORDS, THING_LINES,
};
use crate::model::meaning::{listed, stem, words};

const MOST_WORDS: usize = 48;

#[derive(Debug)]
struct Term {
    word: String,
    stem: String,
    /// The vocabulary's lines for it as a verb, and as a noun.
    actions: &'static [&'static str],
    things: &'static [&'static str],
    /// It stands where an order's verb does: first, or after "and".
    leads: bool,
}

impl Term {
    fn new(word: String, leads: bool) -> Self {
        let stem = stem(&word);
        let [actions, things] =
            [&ACTION_LINES, &THING_LINES].map(|lines| lines.get(&stem).map_or(&[][..], Vec::as_slice));
        Self { word, stem, actions, things, leads }
    }

    fn is_known(&self) -> bool {
        !self.actions.is_empty() || !self.things.is_empty()
    }

    fn means(&self, action: &str) -> bool {
        self.actions.iter().any(|line| line.split(' ').next() == Some(action))
    }

    fn shares_action(&self, other: &Self) -> bool {
        self.stem == other.stem || self.actions.iter().any(|line| other.actions.contains(line))
    }

    fn likeness(&self, other: &Self) -> f32 {
        match () {
            () if self.stem == other.stem => 1.0,
            () if self.things.iter().any(|line| other.things.contains(line)) => 0.8,
            () => 0.0,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Intent {
    /// The main one first.
    actions: Vec<Term>,
    subjects: Vec<Term>,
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
        let is_light = |term: &Term| listed(LIGHT_VERBS, &term.word);
        let is_verb = |term: &Term| !term.actions.is_empty() && (term.leads || term.things.is_empty());
        let is_telling =
            |term: &Term| is_verb(term) && !is_light(term) && !term.means(ADD) && !term.means(READ);
        let first = subjects
            .iter()
            .position(|term| is_verb(term) && term.leads)
            .or_else(|| subjects.iter().position(is_verb));
        let main = match first {
            Some(first) if is_light(&subjects[first]) => subjects.iter().position(is_telling).or(Some(first)),
            first => first,
        };
        let mut actions: Vec<Term> = main.map(|main| subjects.remove(main)).into_iter().collect();
        subjects.retain(|term| !(is_light(term) && term.leads && Some(0) == first && main != first));
        actions.extend(subjects.extract_if(.., |term| term.leads && is_verb(term)));
        Self { actions, subjects }
    }

    /// Whether they differ only in wording that says nothing.
    pub fn is_same(&self, other: &Self) -> bool {
        [self.closeness(other), other.closeness(self)].iter().all(|it| it.is_some_and(|it| it.is_sure))
    }

    /// An FTS5 query for the flows that share a subject with it, which ranks those that share its action higher.
    pub(super) fn query(&self) -> Option<String> {
        // Terms hold only letters and digits, so in quotes none can be read as query syntax.
        fn any<'a>(terms: &'a [Term], lines: fn(&'a Term) -> &'a [&'a str]) -> Option<String> {
            let spellings =
                |term: &'a Term| lines(term).iter().flat_map(|line| line.split(' ')).chain([&*term.word]);
            let quoted: Vec<String> =
                terms.iter().flat_map(spellings).map(|word| format!("\"{word}\"")).collect();
            (!quoted.is_empty()).then(|| quoted.join(" OR "))
        }
        match (any(&self.subjects, |term| term.things), any(&self.actions, |term| term.actions)) {
            (Some(subjects), Some(actions)) => Some(format!("{subjects} OR {actions}")),
            (subjects, actions) => subjects.or(actions),
        }
    }

    /// How near a stored flow's wording is to what this asks for. `None` if it is for another task.
    pub fn closeness(&self, stored: &Self) -> Option<Closeness> {
        let best = |term: &Term, among: &Self| {
            among.subjects.iter().chain(&among.actions).map(|other| term.likeness(other)).fold(0.0, f32::max)
        };
        let found: Vec<f32> = stored.subjects.iter().map(|term| best(term, self)).collect();
        let (shared, weight) = (found.iter().filter(|it| **it > 0.0).count(), found.iter().sum::<f32>());
        let is_covered = shared == stored.subjects.len();
        // Words that the vocabulary lacks are mostly values, such as a name.
        let asks_more = self.subjects.iter().any(|term| !term.things.is_empty() && best(term, stored) == 0.0);
        let agreement = self.agreement(stored, shared)?;
        let is_about_the_same = match (self.subjects.is_empty(), stored.subjects.is_empty()) {
            (false, false) => shared > 0 && (shared * 2 > stored.subjects.len() || !asks_more),
            (_, _) => agreement == 1.0 && !asks_more,
        };
        let coverage = if stored.subjects.is_empty() { 1.0 } else { weight / stored.subjects.len() as f32 };
        let is_verbatim =
            self.actions.first().zip(stored.actions.first()).is_some_and(|(a, b)| a.stem == b.stem);
        let does_all = |a: &Self, b: &Self| {
            a.actions.iter().all(|it| b.actions.iter().any(|other| it.shares_action(other)))
        };
        let is_whole = does_all(self, stored) && does_all(stored, self);
        is_about_the_same.then_some(Closeness {
            score: agreement
                * (coverage + 0.3 * weight + 0.1 * f32::from(is_verbatim) + 0.2 * f32::from(is_whole)),
            is_sure: is_covered && is_whole && !asks_more,
        })
    }

    /// How surely the two ask for the same kind of action, given how many subjects they share.
    fn agreement(&self, stored: &Self, shared: usize) -> Option<f32> {
        let (Some(asked), Some(done)) = (self.actions.first(), stored.actions.first()) else {
            // A first word that is neither known nor shared is likely a verb for something else: "ban a user".
            let opens_with_stranger = |one: &Self, other: &Self| {
                let is_shared = |term: &Term| other.subjects.iter().any(|it| it.likeness(term) > 0.0);
                one.actions.is_empty()
                    && one.subjects.first().is_some_and(|it| !it.is_known() && !is_shared(it))
            };
            return (shared > 1 || !(opens_with_stranger(self, stored) || opens_with_stranger(stored, self)))
                .then_some(0.8);
        };
        let is_general = |term: &Term| term.means(CHANGE) || term.means(ADD);
        let is_named = |verb: &Term, by: &Self| {
            by.subjects.iter().any(|term| term.shares_action(verb) && !is_general(verb))
        };
        match () {
            () if asked.shares_action(done) => Some(1.0),
            () if stored.actions.iter().any(|other| asked.shares_action(other)) => Some(0.7),
            // "change the status to closed", "create a refund".
            () if (is_general(asked) && is_named(done, self))
                || (is_general(done) && is_named(asked, stored)) =>
            {
                Some(0.9)
            }
            () => None,
        }
    }
}

/// The words that say something, with known phrases as one. A question asks to read.
fn terms(text: &str) -> Vec<Term> {
    // An address is a value, whatever words it is made of.
    let plain: Vec<&str> =
        text.split_whitespace().filter(|word| !word.contains('@') && !word.contains("://")).collect();
    let mut words = words(&plain.join(" ")).into_iter().take(MOST_WORDS).peekable();
    let (mut terms, mut leads) = (Vec::new(), true);
    while let Some(word) = words.next() {
        let phrase =
            words.peek().map(|next| Term::new(format!("{word}{next}"), leads)).filter(Term::is_known);
        match phrase {
            Some(phrase) if words.next().is_some() => terms.push(phrase),
            _ if listed(QUESTION_WORDS, &word) && leads => terms.push(Term::new(READ.to_owned(), true)),
            _ if listed(STOP_WORDS, &word)
                || listed(QUESTION_WORDS, &word)
                || word.chars().all(char::is_numeric) =>
            {
                leads |= matches!(word.as_str(), "and" | "then");
                continue;
            }
            _ => terms.push(Term::new(word, leads)),
        }
        leads = false;
    }
    terms
}
