//! Tells a sign-in from any other form, and remembers whom the session has signed in as.

use std::collections::{BTreeMap, HashMap};

use crate::error::{Error, Result};
use crate::model::text::meaning::says;
use crate::model::text::pattern::origin_of;
use crate::page::Touch;

pub(crate) const SIGNING_IN: [&str; 8] =
    ["login", "logon", "signin", "session", "sessions", "authenticate", "auth", "token"];
const NOT_SIGNING_IN: [&str; 7] = ["signup", "register", "create", "delete", "remove", "change", "reset"];

#[derive(Default)]
pub(in crate::steps) struct Credentials {
    /// What has been typed and not yet submitted, by its field.
    typed: HashMap<(u64, u32), Typed>,
    /// The origin of those fields.
    origin: Option<String>,
    /// The last form had one text field and no more, as the first page of a sign-in in two pages does.
    lone_text: Option<String>,
    /// The last form that was sent was a sign-in, so a one-time code is its second half.
    follows_sign_in: bool,
    /// By origin. The name is empty if the form asked for none.
    accounts: BTreeMap<String, String>,
    pub refused: Vec<Attempt>,
}

/// An origin, and the credentials that were tried there.
pub(in crate::steps) type Attempt = (Option<String>, Vec<String>);

#[derive(PartialEq)]
enum Typed {
    Text(String),
    Password,
    NewPassword,
    Code,
}

impl Credentials {
    pub fn check_untried(&self, attempt: &Attempt) -> Result<()> {
        let message = "these credentials were refused here once, and a second try could lock the account. Ask a person.";
        if self.refused.contains(attempt) { Err(Error::not_allowed(message)) } else { Ok(()) }
    }

    pub fn accounts(&self) -> &BTreeMap<String, String> {
        &self.accounts
    }

    pub fn account_on(&self, url: &str) -> Option<&str> {
        self.accounts.get(&origin_of(url)?).map(String::as_str)
    }

    /// The site that the form is for may not be the one that shows it.
    pub fn note_account(&mut self, url: &str, account: Option<&str>) {
        match (origin_of(url), account) {
            (Some(origin), Some(account)) => _ = self.accounts.insert(origin, account.to_owned()),
            (origin, _) => _ = origin.map(|origin| self.accounts.remove(&origin)),
        }
    }

    /// `is_code` says that the text came from a secret that gives one-time codes.
    pub fn note_typing(&mut self, touch: &Touch, text: &str, is_code: bool) {
        self.typed.retain(|(document, _), _| *document == touch.node.0);
        self.origin.clone_from(&touch.origin);
        let facts = &touch.facts;
        let typed = match () {
            () if is_code || facts.code => Typed::Code,
            () if facts.new_password => Typed::NewPassword,
            () if facts.password => Typed::Password,
            () => Typed::Text(text.to_owned()),
        };
        self.typed.insert(touch.node, typed);
    }

    /// Whether what has been typed is a password with at most a name beside it, or the code that follows one.
    pub fn are_typed(&self) -> bool {
        let count = |kind: &Typed| self.typed.values().filter(|other| *other == kind).count();
        match (count(&Typed::Password), self.texts().count()) {
            _ if count(&Typed::NewPassword) > 0 => false,
            (1, 0 | 1) => true,
            (0, 0) => count(&Typed::Code) > 0 && self.follows_sign_in,
            _ => false,
        }
    }

    fn texts(&self) -> impl Iterator<Item = &String> {
        self.typed.values().filter_map(|typed| if let Typed::Text(text) = typed { Some(text) } else { None })
    }

    /// What was typed has been sent. Says whether that was a sign-in. `clues` are the words of the control and of the
    /// addresses, and `is_in_the_way` says that the site itself sent the tab to this form.
    pub fn submit(&mut self, clues: &str, is_in_the_way: bool) -> bool {
        let has_password = self.typed.values().any(|typed| *typed == Typed::Password);
        let is_sign_in = self.are_typed()
            && (!has_password || is_in_the_way || says(clues, &SIGNING_IN))
            && !says(clues, &NOT_SIGNING_IN);
        let text = self.texts().next().cloned();
        let earlier = self.lone_text.take();
        if let Some(origin) = self.origin.clone().filter(|_| is_sign_in && has_password) {
            self.accounts.insert(origin, text.clone().or(earlier).unwrap_or_default());
        }
        self.lone_text = text.filter(|_| self.typed.len() == 1 && says(clues, &SIGNING_IN));
        self.follows_sign_in = is_sign_in;
        self.typed.clear();
        is_sign_in
    }
}
