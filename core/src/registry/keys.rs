//! Public keys, and which of them a person here trusts.

use std::collections::BTreeMap;
use std::fmt;

use data_encoding::BASE64URL_NOPAD;
use ed25519_dalek::{SigningKey, VerifyingKey};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::local::Local;
use crate::error::{Code, Error, Result};
use crate::model::parse::unknown;
use crate::model::text::quote;
use crate::steps::Workspace;

const PREFIX: &str = "ed25519:";

/// Written `ed25519:` and 43 characters of URL-safe base64.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(with = "String")]
#[serde(try_from = "String", into = "String")]
#[schemars(rename = "PublicKey")]
pub(crate) struct PublicKey(pub(super) VerifyingKey);

impl PublicKey {
    pub(super) fn of(private: &SigningKey) -> Self {
        Self(private.verifying_key())
    }
}

impl TryFrom<String> for PublicKey {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let bytes =
            text.trim().strip_prefix(PREFIX).and_then(|it| BASE64URL_NOPAD.decode(it.as_bytes()).ok());
        let key = bytes.and_then(|bytes| VerifyingKey::from_bytes(&bytes.try_into().ok()?).ok());
        // Anyone can sign for a weak key. The text is not shown, as it may be a private key given by mistake.
        key.filter(|key| !key.is_weak()).map(Self).ok_or_else(|| {
            Error::bad_input("that is not a public key. Its owner gets it from `wellworn registry keys`.")
        })
    }
}

impl From<PublicKey> for String {
    fn from(key: PublicKey) -> Self {
        key.to_string()
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{PREFIX}{}", BASE64URL_NOPAD.encode(self.0.as_bytes()))
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Keys {
    text: String,
    /// This home's own, which it always trusts.
    key: PublicKey,
    trusted: BTreeMap<String, PublicKey>,
}

impl Keys {
    pub(super) fn of(local: &Local) -> Result<Self> {
        let (key, trusted) = (PublicKey::of(&local.signing_key()?), local.settings.trusted.clone());
        let others: String =
            trusted.iter().map(|(name, key)| format!("\n{key} {}", quote(name, 80))).collect();
        Ok(Self { text: format!("{key} (yours){others}"), key, trusted })
    }

    /// Whose it is, if it is trusted.
    pub(super) fn owner(&self, key: PublicKey) -> Option<String> {
        let named = self.trusted.iter().find(|(_, trusted)| **trusted == key).map(|(name, _)| name.clone());
        named.or_else(|| (key == self.key).then(|| "you".to_owned()))
    }
}

pub(crate) fn keys(workspace: &Workspace) -> Result<Keys> {
    Keys::of(&Local::read(workspace)?)
}

pub(crate) fn trust(workspace: &Workspace, key: &str, name: &str) -> Result<()> {
    let (mut local, key, name) = (Local::read(workspace)?, PublicKey::try_from(key.to_owned())?, name.trim());
    let trusted = &mut local.settings.trusted;
    if name.is_empty() || trusted.get(name).is_some_and(|other| *other != key) {
        let name = quote(name, 80);
        return Err(Error::bad_input(format!(
            "the name {name} is empty, or has another key. Untrust that first."
        )));
    }
    trusted.retain(|_, other| *other != key);
    trusted.insert(name.to_owned(), key);
    local.write()
}

pub(crate) fn untrust(workspace: &Workspace, name_or_key: &str) -> Result<()> {
    let mut local = Local::read(workspace)?;
    let trusted = &mut local.settings.trusted;
    let before = trusted.len();
    trusted.retain(|name, key| name != name_or_key && key.to_string() != name_or_key);
    if trusted.len() == before {
        let known = unknown("trusted key", name_or_key, trusted.keys().map(String::as_str));
        return Err(Error::new(Code::NotFound, known));
    }
    local.write()
}
