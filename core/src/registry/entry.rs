//! One flow in a registry, and the signature that binds it to its place there.

use data_encoding::BASE64URL_NOPAD;
use ed25519_dalek::{Signature, Signer, SigningKey};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::keys::PublicKey;
use crate::error::{Error, Result};
use crate::model::canonical;
use crate::model::parse::parse;
use crate::model::script::step::{FORMAT, check_format};
use crate::model::text::quote;
use crate::model::to_json;

/// Keeps these signatures apart from any other use of a key.
const PURPOSE: &str = "wellworn registry entry\n";

/// All that is signed.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    version: u32,
    /// The id of its registry.
    registry: String,
    name: String,
    /// Rises with each push under this name.
    pub serial: u32,
    pub signer: PublicKey,
    /// As it was signed. Importing it is what reads it.
    pub flow: Value,
}

impl Entry {
    pub fn new(registry: &str, name: &str, serial: u32, signer: PublicKey, flow: Value) -> Self {
        Self { version: FORMAT, registry: registry.to_owned(), name: name.to_owned(), serial, signer, flow }
    }

    /// The text of its file.
    pub fn signed(&self, key: &SigningKey) -> String {
        let mut file = to_json(self);
        file["signature"] = BASE64URL_NOPAD.encode(&key.sign(self.message().as_bytes()).to_bytes()).into();
        format!("{file:#}\n")
    }

    /// Reads the file of this name in this registry. Whether its signer is trusted is for the caller to say.
    pub fn verified(mut file: Value, registry: &str, name: &str) -> Result<Self> {
        file["version"].as_u64().map_or(Ok(()), |it| check_format(it.try_into().unwrap_or(u32::MAX)))?;
        let signature = file.as_object_mut().and_then(|fields| fields.shift_remove("signature"));
        let signature =
            signature.ok_or_else(|| Error::not_allowed("it is not signed. Its author must push it."))?;
        let entry: Self = parse(&file)?;
        let bytes = signature.as_str().and_then(|text| BASE64URL_NOPAD.decode(text.as_bytes()).ok());
        let holds = bytes.and_then(|bytes| Signature::from_slice(&bytes).ok()).is_some_and(|signature| {
            entry.signer.0.verify_strict(entry.message().as_bytes(), &signature).is_ok()
        });
        let problem = match () {
            () if !holds => "it has been changed since it was signed".to_owned(),
            () if entry.registry != registry => "it was signed for another registry".to_owned(),
            () if entry.name != name => format!("it was signed as {}", quote(&entry.name, 80)),
            () => return Ok(entry),
        };
        Err(Error::not_allowed(format!("{problem}. Its author must push it again.")))
    }

    pub fn digest(&self) -> String {
        format!("{:x}", Sha256::digest(self.message()))
    }

    /// With sorted keys and no white space, so that line endings and formatters do not break a signature.
    fn message(&self) -> String {
        format!("{PURPOSE}{}", canonical::text(self))
    }
}
