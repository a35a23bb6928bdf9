//! Finds flows by what they are for.

use crate::error::Result;
use crate::store::{Store, StoredFlow};

const MOST_CANDIDATES: u32 = 5;

const STOP_WORDS: &str = "a an and are as at be by for from his her i in into is it its me my of on or our please s that the \
    their then this to up we with you your";

/// Verbs that ask for the same thing. The first stands for them all.
const ACTIONS: [&str; 4] = [
    "add adds adding create creates creating register make insert",
    "delete deletes deleting remove removes removing erase drop destroy",
    "change changes changing edit edits editing update updates updating set sets setting modify rename",
    "read get find search look lookup show list view check see fetch what which",
];

fn terms(text: &str) -> Vec<String> {
    let text = text.to_lowercase();
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty() && !STOP_WORDS.split(' ').any(|stop| stop == *word));
    words.map(|word| action_of(word).unwrap_or(word).to_owned()).collect()
}

fn action_of(word: &str) -> Option<&'static str> {
    ACTIONS
        .iter()
        .find(|verbs| verbs.split(' ').any(|verb| verb == word))
        .and_then(|verbs| verbs.split(' ').next())
}

/// What the index holds for a flow with this intent.
pub(super) fn words(intent: &str) -> String {
    terms(intent).join(" ")
}

/// Best first. A flow must share a subject with the intent, and must not be for some other action.
pub(super) fn find(store: &Store, intent: &str, origin: Option<&str>) -> Result<Vec<StoredFlow>> {
    let terms = terms(intent);
    let (actions, subjects): (Vec<&str>, Vec<&str>) =
        terms.iter().take(64).map(String::as_str).partition(|term| action_of(term).is_some());
    // Terms hold only letters and digits, so in quotes none can be read as query syntax.
    let any = |terms: &[&str]| {
        format!("({})", terms.iter().map(|term| format!("\"{term}\"")).collect::<Vec<_>>().join(" OR "))
    };
    let all_actions: Vec<&str> = ACTIONS.iter().filter_map(|verbs| verbs.split(' ').next()).collect();
    let query = match (actions.is_empty(), subjects.is_empty()) {
        (true, true) => return Ok(Vec::new()),
        (true, false) => any(&subjects),
        (false, true) => any(&actions),
        (false, false) => {
            format!("({0} AND {1}) OR ({0} NOT {2})", any(&subjects), any(&actions), any(&all_actions))
        }
    };
    store.search_flows(&query, origin, MOST_CANDIDATES)
}
