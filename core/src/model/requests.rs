//! Tells the requests that read from those that write.

use graphql_parser::query::{Definition, OperationDefinition, Selection, parse_query};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::changes::is_safe_method;
use super::meaning::listed;
use super::pattern::UrlGlob;
use super::step::OneOrMany;
use super::text::quote;
use crate::error::{Error, Result};

/// Parameters by which one address is told which of several things to do.
const OPERATION_KEYS: &str = "action do op operation cmd command intent method _method _action";

/// A method, a URL glob, and perhaps an operation: `POST /api/search`, `POST /account#save`.
#[derive(Clone)]
pub(crate) struct RequestPattern {
    method: String,
    glob: UrlGlob,
    operation: Option<String>,
}

impl RequestPattern {
    pub fn parse(text: &str) -> Result<Self> {
        match text.trim().split_once(' ') {
            Some((method, glob)) if method.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
                let (glob, operation) = glob
                    .trim()
                    .split_once('#')
                    .map_or((glob.trim(), None), |(glob, it)| (glob, Some(it.to_owned())));
                Ok(Self { method: method.to_ascii_uppercase(), glob: UrlGlob::new(glob)?, operation })
            }
            _ => Err(Error::bad_input(format!(
                "{} is not a method and a URL pattern, such as \"POST /api/search\"",
                quote(text, 80)
            ))),
        }
    }

    pub fn matches(&self, request: &Sent) -> bool {
        self.method == request.method
            && self.glob.matches(request.url)
            && (self.operation.is_none() || self.operation == request.operation())
    }
}

/// As much of a request as decides whether it writes.
pub(crate) struct Sent<'a> {
    pub method: &'a str,
    pub url: &'a str,
    pub content_type: &'a str,
    pub body: &'a str,
}

impl Sent<'_> {
    /// `known_reads` is the host's list. In doubt, it writes.
    pub fn only_reads(&self, known_reads: &[RequestPattern]) -> bool {
        is_safe_method(self.method)
            || known_reads.iter().any(|pattern| pattern.matches(self))
            || (self.method == "POST" && self.is_graphql_query())
    }

    /// What its query or its body asks the server to do: `action=save`, or the fields of a GraphQL mutation.
    pub fn operation(&self) -> Option<String> {
        let json = serde_json::from_str::<serde_json::Map<_, _>>(self.body).ok();
        if let Some(fields) = json.as_ref().and_then(|json| mutated_fields(json.get("query")?.as_str()?)) {
            return Some(fields);
        }
        let query = self.url.split('#').next()?.split_once('?').map_or("", |(_, query)| query);
        let form = if json.is_none() && self.content_type.contains("urlencoded") { self.body } else { "" };
        let pairs = [query, form].map(|text| url::form_urlencoded::parse(text.as_bytes()).into_owned());
        let texts =
            json.into_iter().flatten().filter_map(|(key, value)| Some((key, value.as_str()?.to_owned())));
        let is_word = |value: &str| {
            (1..40).contains(&value.len())
                && value.chars().all(|c| c.is_ascii_alphabetic() || "_-.".contains(c))
        };
        let named = pairs
            .into_iter()
            .flatten()
            .chain(texts)
            .filter(|(key, value)| listed(OPERATION_KEYS, key) && is_word(value));
        Some(named.map(|(_, value)| value).collect::<Vec<_>>().join(","))
            .filter(|operation| !operation.is_empty())
    }

    fn is_graphql_query(&self) -> bool {
        /// With any other field, the query may be something to be saved.
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        struct Envelope {
            query: String,
            operation_name: Option<String>,
            #[serde(rename = "variables")]
            _variables: Option<IgnoredAny>,
            #[serde(rename = "extensions")]
            _extensions: Option<IgnoredAny>,
        }

        if self.content_type.split(';').next() == Some("application/graphql") {
            return is_query(self.body, None);
        }
        serde_json::from_str::<OneOrMany<Envelope>>(self.body).is_ok_and(|batch| {
            let batch = batch.as_slice();
            !batch.is_empty() && batch.iter().all(|it| is_query(&it.query, it.operation_name.as_deref()))
        })
    }
}

fn mutated_fields(document: &str) -> Option<String> {
    let document = parse_query::<&str>(document).ok()?;
    let selections = document.definitions.iter().flat_map(|definition| match definition {
        Definition::Operation(OperationDefinition::Mutation(it)) => &it.selection_set.items[..],
        _ => &[],
    });
    let fields =
        selections.filter_map(|it| if let Selection::Field(field) = it { Some(field.name) } else { None });
    Some(fields.collect::<Vec<_>>().join(",")).filter(|fields| !fields.is_empty())
}

/// Whether the operation that the server will run, of those in a GraphQL document, is a query.
fn is_query(document: &str, chosen: Option<&str>) -> bool {
    let Ok(document) = parse_query::<&str>(document) else { return false };
    let operations = document.definitions.iter().filter_map(|definition| match definition {
        Definition::Operation(OperationDefinition::SelectionSet(_)) => Some((None, true)),
        Definition::Operation(OperationDefinition::Query(query)) => Some((query.name, true)),
        Definition::Operation(OperationDefinition::Mutation(it)) => Some((it.name, false)),
        Definition::Operation(OperationDefinition::Subscription(it)) => Some((it.name, false)),
        Definition::Fragment(_) => None,
    });
    let (named, others): (Vec<_>, Vec<_>) =
        operations.partition(|(name, _)| chosen.is_some() && *name == chosen);
    let runnable = if named.is_empty() { others } else { named };
    !runnable.is_empty() && runnable.iter().all(|(_, reads)| *reads)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_graphql_query_is_a_read() {
        let both = "query A { a } mutation B { b }";
        for (body, reads) in [
            (json!({"query": "{ users { name } }"}), true),
            (
                json!({"query": "# mutation\nquery U($q: String = \"mutation {\") { mutationLog }", "variables": {}}),
                true,
            ),
            (json!([{"query": "{ a }"}, {"query": "query { ...F } fragment F on Q { b }"}]), true),
            (json!({"query": both, "operationName": "A"}), true),
            (json!({"query": both, "operationName": "B"}), false),
            (json!({"query": both}), false),
            (json!([{"query": "{ a }"}, {"query": "mutation { b }"}]), false),
            (json!({"query": "{ a }", "title": "a saved query"}), false),
            (json!({"query": "DELETE FROM users"}), false),
            (json!({"extensions": {"persistedQuery": {}}}), false),
            (json!({"query": "{a".repeat(20_000)}), false),
            (json!({"query": format!("{{a(b:{})}}", "[".repeat(20_000))}), false),
            (json!([]), false),
        ] {
            let sent = Sent { method: "POST", url: "http://a/", content_type: "", body: &body.to_string() };
            assert_eq!(sent.only_reads(&[]), reads, "{body}");
        }
    }
}
