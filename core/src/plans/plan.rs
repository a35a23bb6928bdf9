//! A plan as it is stored. It holds where each value comes from, and no value that a site or a caller gave.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::requests::Role;
use crate::model::run::report::Phase;

/// A call's place in its plan, by which later calls name its answer.
pub(super) type CallId = usize;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Plan {
    /// It is for runs that have just these.
    pub args: BTreeSet<String>,
    pub calls: Vec<Call>,
    pub reads: Vec<Read>,
    pub checks: Vec<KeptCheck>,
    /// The steps with a check that only a browser can make. None is before the last commit.
    pub unchecked: BTreeSet<usize>,
    /// For a sign-in: what its page puts in local storage.
    pub stores: BTreeMap<String, Node>,
}

/// One request.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Call {
    /// The flow's step that sends it.
    pub step: usize,
    /// Absent for one that only reads.
    pub role: Option<Role>,
    pub method: String,
    /// Its answer takes the place of the page.
    pub is_page: bool,
    /// The page that sends it. Its address is relative to that.
    pub page: Option<CallId>,
    pub url: Text,
    pub headers: BTreeMap<String, Text>,
    /// Those that the page's scripts set.
    pub cookies: BTreeMap<String, Text>,
    pub body: Body,
}

impl Call {
    pub fn is_commit(&self) -> bool {
        self.role == Some(Role::Commit)
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Body {
    None,
    Fields(Fields),
    Json(Node),
    Text(Text),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Fields {
    pub encoding: Encoding,
    /// The form whose current fields are sent, but for the edits.
    pub form: Option<Pick>,
    pub edits: Vec<Edit>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Encoding {
    Query,
    Urlencoded,
    Multipart,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Edit {
    /// Replaces all that is sent under the name.
    Set { name: String, values: Vec<Entered> },
    /// Ticks one box or clears it, and leaves the others of that name as they are.
    Tick { name: String, which: Entered, is_on: Text },
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Entered {
    Text(Text),
    /// The value of the form's option or box that has this label.
    Choice(Text),
    /// The file at this path.
    File(Text),
}

/// A JSON value.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Node {
    Constant(Value),
    String(Text),
    /// A number or a truth value, as text.
    Scalar(Text),
    /// Whatever stands there in an earlier answer.
    Copy(CallId, Vec<Hop>),
    Array(Vec<Node>),
    Object(Vec<(String, Node)>),
}

pub(super) type Text = Vec<Part>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Part {
    Constant(String),
    Arg(String),
    /// The last part of the path that this argument is.
    FileName(String),
    Secret(String),
    Cookie(String),
    /// An item of the site's local storage.
    Stored(String),
    /// Where an earlier call ended up.
    Url(CallId),
    Body(CallId),
    Json(CallId, Vec<Hop>),
    Html(CallId, Pick, Aspect),
    /// What follows `after` in another part, up to `until` or its end.
    Cut {
        from: Box<Part>,
        after: String,
        until: Option<char>,
    },
    PercentEncoded(Text),
    PercentDecoded(Box<Part>),
}

/// One step into a JSON value. None goes by a place in a list, which may hold another record tomorrow.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Hop {
    Key(String),
    /// The item of a list that has just one.
    Only,
    /// The one item that has this value at this JSON pointer.
    Where(String, Text),
}

/// Elements of a page.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Pick {
    pub css: String,
    /// What each says.
    pub label: Option<Text>,
    pub near: Option<Anchor>,
}

/// A text that picks a row: what is looked for is inside the element that is `up` levels above it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Anchor {
    pub css: String,
    pub text: Text,
    pub up: usize,
}

/// What is read of an element.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Aspect {
    Attribute(String),
    /// What a field holds, or for a box whether it is ticked.
    Value,
    /// Its text, without the parts that have these classes, which the site's styles hide.
    Text(BTreeSet<String>),
}

/// What one of the flow's steps reads.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Read {
    pub step: usize,
    pub reading: Reading,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Reading {
    Text(Text),
    Url(Text),
    /// Each column's key, and its cell's place in a row.
    Table {
        page: CallId,
        table: Pick,
        columns: Vec<(String, usize)>,
        hidden: BTreeSet<String>,
    },
    /// Each column's key, and its field as `extract` takes one.
    Items {
        page: CallId,
        css: String,
        fields: Vec<(String, String)>,
        hidden: BTreeSet<String>,
    },
    /// Each column's key, and its JSON pointer in an item.
    List {
        answer: CallId,
        list: Vec<Hop>,
        columns: Vec<(String, String)>,
    },
}

/// One of a step's checks, and the page to make it on.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct KeptCheck {
    pub step: usize,
    pub phase: Phase,
    pub n: usize,
    pub page: CallId,
}

pub(super) fn constant(text: &str) -> Text {
    vec![Part::Constant(text.to_owned())]
}

/// Visits each use of an earlier answer, and each argument.
pub(super) trait Sources {
    fn each_source(&mut self, visit: &mut dyn FnMut(Source));
}

pub(super) enum Source<'a> {
    Answer(&'a mut CallId),
    Arg(&'a str),
    Storage,
}

impl<T: Sources> Sources for Vec<T> {
    fn each_source(&mut self, visit: &mut dyn FnMut(Source)) {
        self.iter_mut().for_each(|it| it.each_source(visit));
    }
}

impl Sources for Part {
    fn each_source(&mut self, visit: &mut dyn FnMut(Source)) {
        match self {
            Self::Constant(_) | Self::Secret(_) | Self::Cookie(_) => {}
            Self::Stored(_) => visit(Source::Storage),
            Self::Arg(name) | Self::FileName(name) => visit(Source::Arg(name)),
            Self::Url(call) | Self::Body(call) => visit(Source::Answer(call)),
            Self::Json(call, hops) => {
                visit(Source::Answer(call));
                hops.each_source(visit);
            }
            Self::Html(call, pick, _) => {
                visit(Source::Answer(call));
                pick.each_source(visit);
            }
            Self::Cut { from, .. } | Self::PercentDecoded(from) => from.each_source(visit),
            Self::PercentEncoded(text) => text.each_source(visit),
        }
    }
}

impl Sources for Hop {
    fn each_source(&mut self, visit: &mut dyn FnMut(Source)) {
        if let Self::Where(_, text) = self {
            text.each_source(visit);
        }
    }
}

impl Sources for Pick {
    fn each_source(&mut self, visit: &mut dyn FnMut(Source)) {
        let anchors = self.near.iter_mut().map(|anchor| &mut anchor.text);
        self.label.iter_mut().chain(anchors).for_each(|text| text.each_source(visit));
    }
}

impl Sources for Node {
    fn each_source(&mut self, visit: &mut dyn FnMut(Source)) {
        match self {
            Self::Constant(_) => {}
            Self::String(text) | Self::Scalar(text) => text.each_source(visit),
            Self::Copy(call, hops) => {
                visit(Source::Answer(call));
                hops.each_source(visit);
            }
            Self::Array(items) => items.each_source(visit),
            Self::Object(members) => members.iter_mut().for_each(|(_, node)| node.each_source(visit)),
        }
    }
}

impl Sources for Entered {
    fn each_source(&mut self, visit: &mut dyn FnMut(Source)) {
        let (Self::Text(text) | Self::Choice(text) | Self::File(text)) = self;
        text.each_source(visit);
    }
}

impl Sources for Edit {
    fn each_source(&mut self, visit: &mut dyn FnMut(Source)) {
        match self {
            Self::Set { values, .. } => values.each_source(visit),
            Self::Tick { which, is_on, .. } => {
                which.each_source(visit);
                is_on.each_source(visit);
            }
        }
    }
}

impl Sources for Call {
    fn each_source(&mut self, visit: &mut dyn FnMut(Source)) {
        self.page.iter_mut().for_each(|page| visit(Source::Answer(page)));
        let texts = self.headers.values_mut().chain(self.cookies.values_mut());
        texts.chain([&mut self.url]).for_each(|text| text.each_source(visit));
        match &mut self.body {
            Body::None => {}
            Body::Fields(Fields { form, edits, .. }) => {
                form.iter_mut().for_each(|form| form.each_source(visit));
                edits.each_source(visit);
            }
            Body::Json(node) => node.each_source(visit),
            Body::Text(text) => text.each_source(visit),
        }
    }
}

impl Sources for Read {
    fn each_source(&mut self, visit: &mut dyn FnMut(Source)) {
        match &mut self.reading {
            Reading::Text(text) | Reading::Url(text) => text.each_source(visit),
            Reading::Table { page, table, .. } => {
                visit(Source::Answer(page));
                table.each_source(visit);
            }
            Reading::Items { page, .. } => visit(Source::Answer(page)),
            Reading::List { answer, list, .. } => {
                visit(Source::Answer(answer));
                list.each_source(visit);
            }
        }
    }
}

impl Sources for Plan {
    fn each_source(&mut self, visit: &mut dyn FnMut(Source)) {
        self.calls.each_source(visit);
        self.reads.each_source(visit);
        self.checks.iter_mut().for_each(|check| visit(Source::Answer(&mut check.page)));
        self.stores.values_mut().for_each(|node| node.each_source(visit));
    }
}

/// What a plan or a piece of one draws on.
#[derive(Default)]
pub(super) struct Needs {
    pub answers: BTreeSet<CallId>,
    /// How many times each is used.
    pub args: BTreeMap<String, usize>,
    pub storage: bool,
}

impl Needs {
    pub fn of(piece: &(impl Sources + Clone)) -> Self {
        let mut needs = Self::default();
        piece.clone().each_source(&mut |source| match source {
            Source::Answer(call) => _ = needs.answers.insert(*call),
            Source::Arg(name) => *needs.args.entry(name.to_owned()).or_default() += 1,
            Source::Storage => needs.storage = true,
        });
        needs
    }
}
