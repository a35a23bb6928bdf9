//! Finding elements, and learning enough of one to find it again.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Brief, Call, Operation, entry_points, replies};
use crate::cdp::protocol::params;
use crate::model::memory::recording::Facts;
use crate::model::script::likeness::Likeness;
use crate::model::script::target::{Query, Target};
use crate::page::geometry::{Area, Point};

entry_points! {
    /// With `toPress`, text on a control beats the same text in a heading.
    Call Locate = "locate" { target: Locator, to_press: bool } -> Found;
    Call TakeCensus = "census" { target: Locator } -> Census;
    /// Controls whose names are near to these words.
    Call Lookalikes = "lookalikes" { words: String } -> Vec<Brief>;
    Call IsWithin = "isWithin" { target: Locator, node: u32 } -> bool;
    Call DescribeFrame = "frameFacts" { node: u32 } -> FrameFacts;
    /// The likenesses of the best matches in `row`, or with `all`, of every match there that is in reach.
    Call ListCandidates = "candidates" { target: Locator, row?: RowKey, all: bool } -> Candidates;
    Call FactsOf = "facts" { node: u32, record: RecordRequest } -> Option<Facts>;
    /// A link on the page that leads to `url`.
    Call LinkTo = "linkTo" { url: String, typed: Vec<String> } -> Option<Facts>;
    Operation Identify = "identify" {} -> Nothing;
}

params! {
    /// A target as one document takes it, with an element's number in place of a ref.
    #[derive(Clone, Default, JsonSchema)]
    Locator {
        node?: u32,
        role?: String,
        name?: String,
        label?: String,
        text?: String,
        placeholder?: String,
        test_id?: String,
        css?: String,
        within?: Box<Locator>,
        has?: Box<Locator>,
        nth?: usize,
        exact?: bool,
    }
}

params! {
    /// What a row has to show.
    #[derive(Clone, JsonSchema)]
    RowKey { texts: Vec<String>, column?: String }
}

params! {
    /// An element as it was recorded.
    #[derive(JsonSchema)]
    Unchanged { likeness: Likeness, row?: RowKey }
}

params! {
    /// What a recording wants to know of an element.
    #[derive(JsonSchema)]
    RecordRequest {
        /// Its text is the answer, which will change, so it cannot be the way to it.
        reading: bool,
        pressing: bool,
        /// The values typed so far, which may be what picks out a row.
        typed: Vec<String>,
        /// How many durable targets.
        most: usize,
        /// What is about to be typed into it.
        text?: String,
    }
}

replies! {
    Nothing {}
    Found { count: usize, rank: i32, exact: bool, doubtful: bool, matches: Vec<Brief> }
    #[derive(Default)]
    Census { present: usize, visible: usize }
    #[derive(Default)]
    FrameFacts { reachable: bool, shown: bool, name: String, target: Option<Target> }
    Candidates {
        candidates: Vec<Candidate>,
        /// Comparable between frames.
        rank: i32,
        /// Whether the page has the row that was asked for.
        has_row: bool,
    }
    Candidate { node: u32, likeness: Likeness }
}

/// Locates and, if there is one sure match, operates on it.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Act<'a, O> {
    pub target: Locator,
    pub to_press: bool,
    pub even_if_doubtful: bool,
    /// With it, an element that differs counts as no match.
    pub unchanged: Option<Unchanged>,
    pub record: Option<RecordRequest>,
    pub operation: &'static str,
    pub request: &'a O,
}

#[derive(Deserialize, JsonSchema)]
#[serde(bound = "T: DeserializeOwned")]
#[schemars(bound = "T: JsonSchema")]
pub(crate) struct Acted<T> {
    pub found: Found,
    pub facts: Option<Facts>,
    pub readiness: Option<Readiness<T>>,
    /// Where the element is in its frame's viewport, once it has been readied.
    pub area: Option<Area>,
    /// The width and height of that viewport.
    pub view: Option<(f64, f64)>,
}

impl<O: Operation> Call for Act<'_, O> {
    const NAME: &'static str = "act";
    type Reply = Acted<O::Reply>;
}

/// Runs an operation on the document's root element, which is always ready.
#[derive(Serialize, JsonSchema)]
pub(crate) struct OnRoot<'a, O> {
    operation: &'static str,
    request: &'a O,
}

impl<'a, O: Operation> OnRoot<'a, O> {
    pub fn new(request: &'a O) -> Self {
        Self { operation: O::NAME, request }
    }
}

impl<O: Operation> Call for OnRoot<'_, O> {
    const NAME: &'static str = "onRoot";
    type Reply = O::Reply;
}

/// Why the page script could not ready an element.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "status", rename_all = "snake_case")]
pub(crate) enum NotReady {
    Hidden,
    /// It shows once the pointer is at this point of its row.
    Unhovered {
        point: Point,
    },
    Moving,
    /// It came to stand for something else as the pointer arrived.
    Renamed,
    Disabled,
    Readonly,
    Unfocused,
    Covered {
        by: Box<Brief>,
        offers: Vec<Brief>,
    },
    Unsuited {
        why: String,
    },
    Rejected {
        why: String,
    },
    NoOption {
        wanted: String,
        options: Vec<String>,
        count: usize,
    },
    SeveralOptions {
        wanted: String,
        options: Vec<String>,
    },
}

/// An element is ready, with what its action needs, or it is not.
pub(crate) struct Readiness<T>(pub Result<T, NotReady>);

impl<'de, T: DeserializeOwned> Deserialize<'de> for Readiness<T> {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        // An untagged enum would take a malformed `T` for some other variant, or hide what was wrong with it.
        let value = Value::deserialize(input)?;
        let readiness = match value["status"] == "ready" {
            true => T::deserialize(value).map(Ok),
            false => NotReady::deserialize(value).map(Err),
        };
        readiness.map(Self).map_err(serde::de::Error::custom)
    }
}

impl<T: JsonSchema> JsonSchema for Readiness<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Readiness".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [
            {"allOf": [
                {"type": "object", "properties": {"status": {"const": "ready"}}, "required": ["status"]},
                generator.subschema_for::<T>(),
            ]},
            generator.subschema_for::<NotReady>(),
        ]})
    }
}

impl Locator {
    pub fn node(node: u32) -> Self {
        Self { node: Some(node), ..Self::default() }
    }
}

impl From<&Query> for Locator {
    fn from(query: &Query) -> Self {
        // Only the step can resolve a ref, so one that is left here matches nothing.
        let nested =
            |target: &Target| Box::new(target.query().map_or_else(|| Self::node(u32::MAX), Self::from));
        let (within, has) = (query.within.as_ref().map(nested), query.has.as_ref().map(nested));
        let Query {
            role,
            name,
            label,
            text,
            placeholder,
            test_id,
            css,
            within: _,
            has: _,
            at: _,
            nth,
            exact,
        } = query.clone();
        let exact = exact.then_some(true);
        Self { node: None, role, name, label, text, placeholder, test_id, css, within, has, nth, exact }
    }
}
