//! Native messaging: JSON on the standard streams, each message after its length. `extension/types.d.ts` has the shapes.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

/// Chrome takes 1 MB at a time, and quoting JSON once more may double it.
const LONGEST_PART: usize = 400_000;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum ToExtension<'a> {
    State {
        is_serving: bool,
        pid: u32,
    },
    /// Its files have been written anew.
    Outdated,
    Part {
        client: u64,
        text: &'a str,
        is_last: bool,
    },
    Closed {
        client: u64,
    },
    Review {
        review: &'a Value,
    },
}

/// One of: a message for a client, a client to hang up on, an intent to record, or a decision.
#[derive(Deserialize)]
pub(super) struct FromExtension {
    pub client: Option<u64>,
    pub message: Option<Box<RawValue>>,
    pub close: Option<u64>,
    pub record: Option<String>,
    pub decide: Option<Decision>,
}

/// What a person says of the flow that they have shown.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Decision {
    /// By name: the values that are to be its arguments.
    Rename(BTreeMap<String, String>),
    Approve,
    Leave,
}

impl ToExtension<'_> {
    /// If Chrome has gone, the next read says so.
    pub fn send(&self) {
        let Ok(json) = serde_json::to_vec(self) else { return };
        let mut output = io::stdout().lock();
        let _ =
            output.write_all(&[&(json.len() as u32).to_ne_bytes()[..], &json].concat()).and(output.flush());
    }
}

/// Passes on a client's message, in as many parts as it takes.
pub(super) fn forward(client: u64, mut message: &str) {
    while !message.is_empty() {
        let end = (0..=message.len().min(LONGEST_PART)).rfind(|at| message.is_char_boundary(*at));
        let (text, rest) = message.split_at(end.unwrap_or(message.len()));
        ToExtension::Part { client, text, is_last: rest.is_empty() }.send();
        message = rest;
    }
}

/// `None` once Chrome has hung up.
pub(super) fn receive(input: &mut impl Read) -> Option<serde_json::Result<FromExtension>> {
    let mut length = [0; 4];
    input.read_exact(&mut length).ok()?;
    let mut json = vec![0; u32::from_ne_bytes(length) as usize];
    input.read_exact(&mut json).ok()?;
    Some(serde_json::from_slice(&json))
}
