//! One spelling for equal values. Approvals, idempotency keys and signatures hold it, so it must never change.

use serde::Serialize;
use sha2::{Digest, Sha256};

/// JSON with sorted keys and no white space.
pub(crate) fn text(value: impl Serialize) -> String {
    let mut json = super::to_json(value);
    json.sort_all_objects();
    json.to_string()
}

pub(crate) fn hash(value: impl Serialize) -> String {
    format!("{:x}", Sha256::digest(text(value)))
}
