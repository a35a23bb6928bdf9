//! What the words on a control, or in an address, say that it does. The word lists are English.

use std::collections::BTreeSet;

use rust_stemmers::{Algorithm, Stemmer};

/// Words by which a link, though it only GETs, plainly changes something.
pub(crate) const IRREVERSIBLE: [&str; 10] =
    ["delete", "remove", "destroy", "pay", "unsubscribe", "logout", "signout", "logoff", "revoke", "approve"];

/// Words that a label can gain or lose and still ask for the same thing.
const FILLER: &str = "a an the your my our please enter type choose select here now this required optional";

/// Ways to say one thing. The first stands for them all.
const SYNONYMS: [&str; 13] = [
    "email emailaddress mail",
    "phone telephone tel phonenumber telephonenumber",
    "firstname givenname forename",
    "lastname surname familyname",
    "name fullname",
    "postcode zip zipcode postalcode",
    "quantity qty",
    "company organisation organization companyname",
    "login signin logon",
    "search find lookup",
    "next continue proceed",
    "edit change modify",
    "view show details open",
];

/// Words that make it another field or another action, if only one of two names has them.
const DECISIVE: &str = "not no never dont without all confirm confirmation repeat retype again old current previous \
    back from to start end min minimum max maximum first last firstname lastname billing shipping delivery backup \
    secondary alternate delete remove destroy erase discard cancel reject decline deny approve accept pay buy \
    purchase refund transfer send publish unpublish archive close reopen disable enable deactivate activate suspend \
    ban block unblock lock unlock revoke reset clear subscribe unsubscribe logout signout signup register";

/// Lower case, without accents.
pub(crate) fn words(text: &str) -> Vec<String> {
    use unicode_normalization::UnicodeNormalization;

    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    let plain: String =
        text.to_lowercase().replace(['\'', '’'], "").nfd().filter(|c| !is_accent(c)).nfc().collect();
    plain.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

pub(crate) fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

pub(crate) fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Whether `text` has one of the words, alone or in two parts such as "log out".
pub(crate) fn says(text: &str, wanted: &[&str]) -> bool {
    let text = text.to_lowercase();
    let found: Vec<&str> = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    found.iter().any(|word| wanted.contains(word))
        || found.windows(2).any(|pair| wanted.contains(&pair.concat().as_str()))
}

pub(crate) fn is_irreversible(name: &str) -> bool {
    says(name, &IRREVERSIBLE)
}

/// Whether a control's name gives an order, as "Delete account" does and "Apple Pay" does not.
pub(crate) fn orders_the_irreversible(name: &str) -> bool {
    let words = words(name);
    (1..=words.len().min(2)).any(|count| IRREVERSIBLE.contains(&words[..count].concat().as_str()))
}

/// What a name asks for, apart from how it is put.
#[derive(PartialEq)]
pub(crate) struct Meaning(BTreeSet<String>);

impl Meaning {
    pub fn of(name: &str) -> Self {
        let known = |word: &str| {
            let synonyms = SYNONYMS.iter().find(|synonyms| listed(synonyms, word));
            synonyms
                .and_then(|it| it.split(' ').next())
                .or(listed(DECISIVE, word).then_some(word))
                .map(str::to_owned)
        };
        let mut terms: Vec<String> = Vec::new();
        let mut previous = String::new();
        let mut all = words(name);
        // "To" and "Transfer from" give a direction, and "Number to call" does not.
        let (count, mut place) = (all.len(), 0);
        all.retain(|word| {
            place += 1;
            !listed(FILLER, word) && (place == 1 || place == count || !listed("to from", word))
        });
        for word in all {
            // "e mail address" and "sign in" are each one word.
            let joined = format!("{previous}{word}");
            previous = if known(&joined).is_some() { joined } else { word.clone() };
            if previous != word {
                terms.pop();
            }
            terms.push(known(&previous).unwrap_or_else(|| stem(&previous)));
        }
        Self(terms.into_iter().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        !self.0.is_disjoint(&other.0)
    }

    /// "Save" and "Delete", "Email" and "Confirm email", "Line 1" and "Line 2".
    pub fn contradicts(&self, other: &Self) -> bool {
        self.differs_in_kind(other) || self.0.symmetric_difference(&other.0).any(|term| is_number(term))
    }

    /// As [`Self::contradicts`], where numbers are data, such as a price or a count.
    pub fn differs_in_kind(&self, other: &Self) -> bool {
        self.0.symmetric_difference(&other.0).any(|term| listed(DECISIVE, term))
    }

    pub fn differs_only_in_numbers(&self, other: &Self) -> bool {
        self.0.symmetric_difference(&other.0).all(|term| is_number(term))
    }
}

/// Whether a yes to the first question is surely no yes to the second.
pub(crate) fn asks_something_else(recorded: &str, asked: &str) -> bool {
    let (meant, means) = (Meaning::of(recorded), Meaning::of(asked));
    meant != means && (meant.differs_in_kind(&means) || !meant.overlaps(&means))
}

fn is_number(term: &str) -> bool {
    term.chars().all(char::is_numeric)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rewording_means_the_same_and_a_longer_name_does_not() {
        let same = |a, b| Meaning::of(a) == Meaning::of(b);
        assert!(same("Email:", "Your e-mail address (required)"));
        assert!(same("Log in", "Sign in") && same("Last name", "Surname") && same("Note", "Notes"));
        assert!(!same("Name", "Company name") && !same("Name", "First name") && !same("Sign in", "Sign up"));
        let contrary = |a, b| Meaning::of(a).contradicts(&Meaning::of(b));
        assert!(
            contrary("Save", "Delete") && contrary("Email", "Confirm email") && contrary("Line 1", "Line 2")
        );
        assert!(contrary("Email me", "Don't email me") && contrary("Log in", "Log out"));
        assert!(!contrary("Save", "Save changes") && !contrary("Name", "Contact name"));
    }
}
