//! Secrets: held in memory, typed only where they belong, and taken out of whatever is shown or stored.

mod file;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
mod guard;
#[cfg(test)]
mod properties;
mod redactions;
mod scrub;
mod spellings;
mod totp;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value;

use crate::error::{Error, Result};
use crate::model::config::{Secret, SecretSource};
use crate::model::parse::unknown;
use crate::model::script::step::Step;
use crate::model::script::traits::Traits;
use crate::model::text::naming::{identifier, unused};
use crate::model::text::pattern::{origin_matches, parse_origin};
use crate::model::text::plain;
use crate::model::text::template::{Slot, SlotKind, Syntax, slots};
use crate::model::text::texts::Texts;
use crate::page::Touch;
use spellings::KnownSecrets;
use totp::Totp;

pub(crate) use file::from_dotenv;
pub(super) use guard::SecretGuard;
pub(super) use redactions::Carried;
pub(crate) use redactions::{Redactions, Redactor};
pub(super) use scrub::Scrubber;

#[derive(Clone, Default)]
pub(crate) struct Vault {
    secrets: BTreeMap<String, Secret>,
    /// For secrets that came with no origins: where each was first used.
    first_used: BTreeMap<String, String>,
    /// For secrets that give one-time codes: when the last one given runs out, in seconds since 1970.
    code_expiries: BTreeMap<String, u64>,
    /// The names of the secrets that were made of what a person typed.
    shown: BTreeSet<String>,
    known: KnownSecrets,
    source: Option<SecretSource>,
}

impl Vault {
    pub fn load(
        given: BTreeMap<String, Secret>,
        file: Option<&Path>,
        source: Option<SecretSource>,
    ) -> Result<Self> {
        let setting = std::env::var_os("WELLWORN_SECRETS").filter(|value| !value.is_empty());
        let mut secrets =
            file.or(setting.as_deref().map(Path::new)).map(file::read).transpose()?.unwrap_or_default();
        secrets.extend(given);
        let mut vault = Self { source, ..Self::default() };
        secrets.into_iter().try_for_each(|(name, secret)| vault.add_checked(name, secret))?;
        Ok(vault)
    }

    fn add_checked(&mut self, name: String, mut secret: Secret) -> Result<()> {
        secret.is_totp |= secret.value.starts_with("otpauth://");
        let in_secret = |error: Error| error.within(format_args!("secret {name}"));
        secret.origins.iter().try_for_each(|origin| parse_origin(origin).map(drop)).map_err(in_secret)?;
        if secret.is_totp {
            self.known.add(&name, &Totp::parse(&secret.value).map_err(in_secret)?.seed);
        }
        self.add(name, secret);
        Ok(())
    }

    fn add(&mut self, name: String, secret: Secret) {
        self.known.add(&name, &secret.value);
        self.secrets.insert(name, secret);
    }

    /// Redacts what a person has typed, in place of an earlier part of it. No step can use it by name. Says whether
    /// it is new.
    pub fn hide_typed(&mut self, value: &str, replacing: Option<&str>) -> bool {
        const NAME: &str = "typedByPerson";
        replacing.into_iter().for_each(|part| self.known.remove(NAME, part));
        let is_new = !self.known.has(NAME, value);
        self.known.add(NAME, value);
        is_new
    }

    pub fn names(&self) -> Vec<String> {
        self.secrets.keys().cloned().collect()
    }

    fn has(&self, name: &str) -> bool {
        self.secrets.contains_key(name)
    }

    /// How a step names each secret that is held.
    pub fn slots(&self) -> Vec<String> {
        self.secrets.keys().map(|name| Slot { kind: SlotKind::Secret, name }.to_string()).collect()
    }

    /// Whether a step could name it. The host's source is not asked until one does.
    pub fn may_have(&self, name: &str) -> bool {
        self.has(name) || self.source.is_some()
    }

    pub(super) fn reveal(&mut self, name: &str) -> Result<String> {
        if let Some(secret) =
            self.source.as_ref().filter(|_| !self.has(name)).and_then(|source| source.0(name))
        {
            self.add_checked(name.to_owned(), secret)?;
        }
        match self.secrets.get(name) {
            Some(Secret { value, is_totp: true, .. }) => {
                let (code, expiry) = Totp::parse(value)?.now();
                self.code_expiries.insert(name.to_owned(), expiry);
                self.known.add(name, &code);
                Ok(code)
            }
            Some(secret) if secret.value.is_empty() => {
                Err(Error::bad_input(format!("secret \"{name}\" is empty. The host must give it a value.")))
            }
            Some(secret) => Ok(secret.value.clone()),
            None => {
                let known = unknown("secret", name, self.secrets.keys().map(String::as_str));
                Err(Error::bad_input(format!(
                    "{known} The host gives secrets, on the command line with --secrets FILE."
                )))
            }
        }
    }

    pub(super) fn code_expiry(&self, name: &str) -> Option<u64> {
        self.code_expiries.get(name).copied()
    }

    /// Those of these secrets that are held, less one-time codes.
    pub fn lasting_values<'a>(&self, names: impl Iterator<Item = &'a String>) -> BTreeMap<String, String> {
        let held =
            names.filter_map(|name| self.secrets.get_key_value(name)).filter(|(_, secret)| !secret.is_totp);
        held.map(|(name, secret)| (name.clone(), secret.value.clone())).collect()
    }

    /// As [`Self::admit`], and a secret that had no origins yet goes only to this one from now on.
    pub(super) fn send_to<'a>(
        &mut self,
        name: &str,
        origin: Option<&'a str>,
        recorded: &[String],
        may_bind: bool,
    ) -> Result<&'a str> {
        let origin = self.admit(name, origin, recorded, may_bind)?;
        self.first_used.entry(name.to_owned()).or_insert_with(|| origin.to_owned());
        Ok(origin)
    }

    /// Gives the origin, if the secret may go there.
    fn admit<'a>(
        &self,
        name: &str,
        origin: Option<&'a str>,
        recorded: &[String],
        may_bind: bool,
    ) -> Result<&'a str> {
        if !self.has(name) {
            return Err(Error::not_allowed(
                "the text holds what a person typed in the live view, which no step may enter.",
            ));
        }
        let given = self.secrets.get(name).map(|secret| secret.origins.as_slice()).unwrap_or_default();
        if given.is_empty() && !may_bind && !self.first_used.contains_key(name) {
            return Err(Error::not_allowed(format!(
                "secret \"{name}\" has no origins. The host must say where it may go."
            )));
        }
        let first = self.first_used.get(name).map(std::slice::from_ref).unwrap_or_default();
        let allowed = [given, recorded, first].into_iter().find(|origins| !origins.is_empty());
        let Some(origin) =
            origin.filter(|origin| allowed.is_none_or(|all| all.iter().any(|it| origin_matches(it, origin))))
        else {
            let belongs =
                allowed.map(|origins| format!(" It belongs to {}.", origins.join(", "))).unwrap_or_default();
            let place = origin.unwrap_or("a page with no origin");
            return Err(Error::not_allowed(format!(
                "secret \"{name}\" may not go to {place}.{belongs} Only the host can change that."
            )));
        };
        Ok(origin)
    }

    /// Makes a secret of each literal that went into a password field, and puts its slot in `kept`.
    pub(super) fn learn_passwords(
        &mut self,
        kept: &mut Step,
        traits: &Traits,
        filled: &Step,
        touches: &[Touch],
        guard: &SecretGuard,
    ) {
        let typed = touches.iter().zip(traits.entered(&filled.params)).enumerate();
        for (n, (touch, value)) in
            typed.filter(|(_, (touch, _))| touch.action.types() && touch.facts.password)
        {
            let value = plain(value);
            let is_literal =
                |template: &&mut Value| slots(template.as_str().unwrap_or_default()).next().is_none();
            if let Some(template) = traits.entered_mut(&mut kept.params, n).filter(is_literal)
                && !value.is_empty()
            {
                let name = self.adopt(value, touch);
                guard.note(&name, touch.origin.as_deref());
                *template = Slot { kind: SlotKind::Secret, name: &name }.to_string().into();
            }
        }
    }

    /// The name of the secret with this value. If there is none, one is made, and bound to the field's origin.
    fn adopt(&mut self, value: String, field: &Touch) -> String {
        if let Some((name, _)) = self.secrets.iter().find(|(_, secret)| secret.value == value) {
            return name.clone();
        }
        let label = identifier(field.facts.label.as_deref().unwrap_or_default(), "password");
        let name = unused(&label, |name| self.has(name));
        self.add(name.clone(), Secret::new(value));
        self.first_used.extend(field.origin.clone().map(|origin| (name.clone(), origin)));
        name
    }

    /// The same for what a person has typed, who may try a password twice. A code is only hidden: a replay needs the
    /// secret that gives the next one.
    pub(super) fn adopt_shown(&mut self, value: &str, field: &Touch, is_code: bool) -> String {
        let label = identifier(
            field.facts.label.as_deref().unwrap_or_default(),
            if is_code { "code" } else { "password" },
        );
        let mut sources =
            self.secrets.iter().filter(|(_, secret)| secret.is_totp).map(|(name, _)| name.clone());
        if is_code {
            let name = sources.next().filter(|_| sources.next().is_none()).unwrap_or(label);
            self.known.add(&name, value);
            return name;
        }
        if self.shown.contains(&label) && self.secrets.values().all(|secret| secret.value != value) {
            self.secrets.remove(&label);
        }
        let (had, name) = (self.secrets.len(), self.adopt(value.to_owned(), field));
        self.shown.extend((self.secrets.len() > had).then(|| name.clone()));
        name
    }

    pub fn redact(&self, text: &str) -> String {
        self.known.redact(text)
    }

    pub(super) fn redact_noting(&self, text: &str, redactions: &mut Redactions) -> String {
        self.known.redact_noting(text, |slot, spelling| redactions.note(slot, Some(spelling)))
    }

    pub(super) fn redact_json_noting(&self, value: &mut Value, redactions: &mut Redactions) {
        if !self.known.is_empty() {
            value.each_text(&mut |text, _| *text = self.redact_noting(text, redactions));
        }
    }

    pub(super) fn secrets_in(&self, text: &str) -> Vec<Carried> {
        let mut found = Vec::new();
        self.known.redact_noting(text, |slot, spelling| found.extend(Carried::of(slot, spelling)));
        found
    }

    pub fn redact_error(&self, error: Error) -> Error {
        error.map_text(|text| self.redact(text))
    }

    pub fn redact_json(&self, mut value: Value) -> Value {
        self.redact_in(&mut value);
        value
    }

    pub(super) fn redact_in(&self, value: &mut impl Texts) {
        if !self.known.is_empty() {
            value.each_text(&mut |text, syntax| self.redact_unless_own(text, syntax));
        }
    }

    pub(super) fn redact_step(&self, step: &mut Step, traits: &Traits) {
        step.each_template(traits, &mut |text, syntax| self.redact_unless_own(text, syntax));
        self.redact_in(&mut step.label);
    }

    /// A secret may be spelt like one of Wellworn's own words, which must stay readable.
    fn redact_unless_own(&self, text: &mut String, syntax: Syntax) {
        if syntax != Syntax::Word {
            *text = self.redact(text);
        }
    }
}
