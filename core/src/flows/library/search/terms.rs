//! Splits an intent into the words that say something, and looks each up.

use super::vocabulary::{
    ACTION_LINES, LIGHT_VERBS, OPPOSITES, QUESTION_VERBS, QUESTION_WORDS, STOP_WORDS, THING_LINES,
};
use crate::model::text::meaning::{listed, stem, words};

const MOST_WORDS: usize = 48;

#[derive(Debug)]
pub(super) struct Term {
    /// A known phrase has a space in it.
    word: String,
    pub stem: String,
    /// The vocabulary's lines for it as a verb, and as a noun.
    actions: &'static [&'static str],
    things: &'static [&'static str],
    /// It stands where an order's verb does: first, or after "and".
    pub leads: bool,
    /// Terms with no stop word between them have the same number.
    pub phrase: usize,
}

impl Term {
    fn new(word: &str, leads: bool, phrase: usize) -> Self {
        let stem = stem(&word.replace(' ', "_"));
        let [actions, things] =
            [&ACTION_LINES, &THING_LINES].map(|lines| lines.get(&stem).map_or(&[][..], Vec::as_slice));
        Self { word: word.to_owned(), stem, actions, things, leads, phrase }
    }

    pub fn is_action(&self) -> bool {
        !self.actions.is_empty()
    }

    pub fn is_thing(&self) -> bool {
        !self.things.is_empty()
    }

    fn is_known(&self) -> bool {
        self.is_action() || self.is_thing()
    }

    pub fn is_light(&self) -> bool {
        listed(LIGHT_VERBS, &self.word.replace(' ', "_"))
    }

    /// `actions` are the first words of the vocabulary's lines.
    pub fn means_any(&self, actions: &str) -> bool {
        self.actions.iter().any(|line| line.split(' ').next().is_some_and(|action| listed(actions, action)))
    }

    pub fn shares_action(&self, other: &Self) -> bool {
        let is_shared =
            self.stem == other.stem || self.actions.iter().any(|line| other.actions.contains(line));
        is_shared && !self.pairs_with(other, OPPOSITES)
    }

    /// Whether each means one of the two.
    pub fn pairs_with(&self, other: &Self, (a, b): (&str, &str)) -> bool {
        (self.means_any(a) && other.means_any(b)) || (self.means_any(b) && other.means_any(a))
    }

    pub fn is_participle(&self) -> bool {
        self.word.ends_with("ed")
    }

    /// From 0 to 1, as things.
    pub fn likeness(&self, other: &Self) -> f32 {
        match () {
            () if self.stem == other.stem => 1.0,
            () if self.things.iter().any(|line| other.things.contains(line)) => 0.8,
            () => 0.0,
        }
    }

    /// The word and its synonyms. The index reads `_` as a space.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        self.actions.iter().chain(self.things).flat_map(|line| line.split(' ')).chain([self.word.as_str()])
    }
}

/// A question asks to read.
pub(super) fn terms(text: &str) -> Vec<Term> {
    // An address is a value, whatever words it is made of.
    let plain: Vec<&str> =
        text.split_whitespace().filter(|word| !word.contains('@') && !word.contains("://")).collect();
    let mut words = words(&plain.join(" ")).into_iter().take(MOST_WORDS).peekable();
    let (mut terms, mut leads, mut phrase) = (Vec::new(), true, 0);
    while let Some(word) = words.next() {
        let term = |word: &str| Term::new(word, leads, phrase);
        let pair =
            words.peek().into_iter().flat_map(|next| [format!("{word} {next}"), format!("{word}{next}")]);
        match pair.map(|pair| term(&pair)).find(Term::is_known) {
            // "a new" asks for one, whatever verb came before.
            Some(pair) if words.next().is_some() => terms.push(Term { leads: leads || word == "a", ..pair }),
            _ if (listed(QUESTION_WORDS, &word) && terms.is_empty())
                || (listed(QUESTION_VERBS, &word) && phrase == 0 && terms.is_empty()) =>
            {
                terms.push(term("read"))
            }
            _ if listed(STOP_WORDS, &word)
                || listed(QUESTION_WORDS, &word)
                || word.chars().all(char::is_numeric) =>
            {
                leads = listed("and then so please", &word)
                    || (leads && !listed("a an the my our this that", &word));
                phrase += 1;
                continue;
            }
            // "reprice" is to change the price.
            _ if !term(&word).is_known()
                && word.strip_prefix("re").is_some_and(|rest| term(rest).is_thing()) =>
            {
                terms.extend([term("change"), Term::new(&word[2..], false, phrase)]);
            }
            _ => terms.push(term(&word)),
        }
        leads = false;
    }
    terms
}
