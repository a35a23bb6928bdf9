//! Keeps text results to a token budget, with a cursor for the rest.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use crate::model::text::json_line;
use crate::model::text::{fitting, tokens};

/// Room for the note that says how to get the rest.
const NOTE: usize = 16;

/// The most tokens that a result's text may take. At least 50.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "usize")]
#[schemars(rename = "Budget")]
pub(crate) struct Budget(pub usize);

impl TryFrom<usize> for Budget {
    type Error = &'static str;

    fn try_from(tokens: usize) -> Result<Self, Self::Error> {
        if tokens < 50 { Err("a budget is at least 50 tokens") } else { Ok(Self(tokens.min(10_000_000))) }
    }
}

/// Where a result stopped short. Absent when it is whole.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Rest {
    /// Pass it back for what comes next.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<usize>,
    /// About how many tokens are left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remaining: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Paged")]
pub(crate) struct Paged {
    pub text: String,
    #[serde(flatten)]
    pub rest: Rest,
}

/// The part of `text` that starts at the cursor and fits. Redact first, or a cut could split a secret.
pub(crate) fn page_of(text: &str, cursor: Option<usize>, Budget(budget): Budget) -> Paged {
    let start = (cursor.unwrap_or(0)..text.len()).find(|at| text.is_char_boundary(*at)).unwrap_or(text.len());
    let text = &text[start..];
    if fitting(text, budget) == text.len() {
        return Paged { text: text.to_owned(), rest: Rest::default() };
    }
    let (shown, left) = text.split_at(fitting(text, budget - NOTE));
    Paged {
        text: shown.to_owned(),
        rest: Rest { cursor: Some(start + shown.len()), remaining: Some(tokens(left)) },
    }
}

/// The items from the cursor on that fit, and their lines. One always shows, or the cursor would never move.
pub(crate) fn page_of_items<T>(
    items: Vec<T>,
    line: impl Fn(&T) -> String,
    cursor: Option<usize>,
    Budget(budget): Budget,
) -> (Vec<T>, Paged) {
    let start = cursor.unwrap_or(0);
    let (mut shown, mut lines, mut spent, mut remaining) = (Vec::new(), Vec::new(), NOTE, 0);
    for item in items.into_iter().skip(start) {
        let line = line(&item);
        let cost = tokens(&line) + 1;
        if remaining > 0 || (spent + cost > budget && !shown.is_empty()) {
            remaining += cost;
            continue;
        }
        let fits = fitting(&line, budget - NOTE);
        lines.push(if fits < line.len() { format!("{}…", &line[..fits]) } else { line });
        shown.push(item);
        spent += cost;
    }
    let rest = if remaining > 0 {
        Rest { cursor: Some(start + shown.len()), remaining: Some(remaining) }
    } else {
        Rest::default()
    };
    (shown, Paged { text: lines.join("\n"), rest })
}
