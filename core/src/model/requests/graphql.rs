//! Tells a GraphQL query from a mutation.

use graphql_parser::query::{Definition, OperationDefinition, Selection, parse_query};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::model::values::OneOrMany;

pub(super) fn only_queries(content_type: &str, body: &str) -> bool {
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

    if content_type.split(';').next() == Some("application/graphql") {
        return is_query(body, None);
    }
    serde_json::from_str::<OneOrMany<Envelope>>(body).is_ok_and(|batch| {
        let batch = batch.as_slice();
        !batch.is_empty() && batch.iter().all(|it| is_query(&it.query, it.operation_name.as_deref()))
    })
}

/// The fields that the mutations in a document call.
pub(super) fn mutated_fields(document: &str) -> Option<String> {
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
            assert_eq!(only_queries("", &body.to_string()), reads, "{body}");
        }
    }
}
