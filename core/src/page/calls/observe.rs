//! Reading a page.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::locate::{Locator, Nothing};
use super::settle::Notice;
use super::{Brief, entry_points, replies};
use crate::cdp::protocol::params;
use crate::model::changes::Wall;
use crate::model::memory::site::Bearings;
use crate::model::script::target::{Ref, Target};
use crate::page::geometry::Area;

entry_points! {
    /// `budget` is in tokens.
    Call Scout = "scout" { budget: usize, with_targets: bool } -> Survey;
    /// The text of all that `find` searches, for a regular expression that cannot run away.
    Call Haystack = "haystack" { role?: String } -> Vec<String>;
    /// `picked` are places in the last haystack, each with the words that matched there.
    Call Find = "find" { text?: String, role?: String, picked?: Vec<(usize, String)>, skip: usize, most: usize } -> Hits;
    Call ListMatches = "listing" { target: Locator, read: Vec<String>, xpath?: String } -> Listing;
    Call GetStructure = "structure" {} -> Structure;
    Call FindVisible = "visibleElement" { target: Locator, other?: Locator } -> Option<VisibleElement>;

    Call PageText = "pageText" {} -> String;
    Operation ReadText = "text" {
        /// An element that is hidden is not ready.
        if_shown: bool,
    } -> ElementText;
    Operation Html = "html" {} -> Content<String>;
    /// A frame is left as its number between two NULs.
    Operation Markdown = "markdown" {} -> Content<String>;
    Operation Links = "links" { hidden: bool } -> Content<Vec<LinkOrFrame>>;
    Operation Outline = "outline" {} -> Content<Vec<OutlineLine>>;

    Call MainRows = "mainRows" {} -> Option<ScoredRows>;
    /// What a ref to a row stands for.
    Operation KindOfRow = "kindOfRow" { by_column: bool } -> RowKind;
    Call Extract = "extract" { rows: WantedRows } -> DrawnRows;
    /// Scrolls through one of the parts that `extract` called virtual, for up to `ms`.
    Call Sweep = "sweep" { rows: WantedRows, part: usize, ms: u64 } -> Reading;
    /// Nothing if there are no rows.
    Call FindNextPage = "nextPage" { rows: WantedRows, next?: Locator } -> Option<NextPage>;
    /// How far the rows reach. With `scrolls`, it goes to their end, where a feed asks for more.
    Call ExtentOfRows = "extentOfRows" { rows: WantedRows, scrolls: bool } -> u64;

    /// Scrolls the element into view.
    Operation Pose = "pose" {} -> Nothing;
    Call PosedArea = "posedArea" { node: u32 } -> Option<Area>;
    Call ControlAreas = "controlAreas" { beyond_view: bool } -> Vec<ControlArea>;
    /// Takes an image in base64, and gives it with the marks on it.
    Call DrawMarks = "drawMarks" {
        data: String,
        #[serde(rename = "type")]
        mime_type: &'static str,
        quality: f64,
        marks: Vec<Mark>,
    } -> String;
}

params! {
    #[derive(JsonSchema)]
    WantedRows {
        target: Locator,
        /// Where in a row each value is. With none, a table gives its columns, and anything else its text.
        #[schemars(with = "Option<BTreeMap<String, String>>")]
        fields: Option<Map<String, Value>>,
    }
}

replies! {
    /// One document, for a digest.
    Survey {
        title: String,
        sections: Vec<Section>,
        skipped: BTreeMap<Kind, usize>,
        notices: Vec<Notice>,
        wall: Option<Wall>,
        lead: Option<String>,
        #[serde(default)]
        loading: bool,
        /// It has elements that may hide closed shadow roots.
        suspects: bool,
    }
    Section { zone: Zone, landmark: Option<Brief>, items: Vec<RankedItem> }
    RankedItem {
        kind: Kind,
        /// Lower is more likely to matter.
        rank: i64,
        #[serde(flatten)]
        brief: Brief,
    }
    Hits { count: usize, hits: Vec<Brief> }
    Listing {
        rank: i32,
        /// Absent if the XPath is not one.
        elements: Option<Vec<(u32, Map<String, Value>)>>,
    }
    /// A page's controls. All of it is the page's own text, with data and secrets still in it.
    Structure { url: String, subject: String, controls: Vec<Control> }
    Control { role: String, name: String, href: Option<String>, #[serde(flatten)] bearings: Bearings }
    VisibleElement {
        name: String,
        href: Option<String>,
        /// The other target is in the same banner or dialog.
        holds_other: bool,
    }

    ElementText {
        text: String,
        /// It is an editor that draws only a part of its text.
        needs_copying: bool,
    }
    /// A frame has no URL.
    LinkOrFrame { node: u32, text: String, url: String }
    OutlineLine { depth: usize, element: Option<Brief>, #[serde(default)] text: String }

    ScoredRows { target: Target, score: f64 }
    RowKind {
        /// Absent for an element that stands for itself.
        target: Option<Target>,
    }
    DrawnRows {
        rank: i32,
        /// One for each table, or one for all the matches.
        parts: Vec<Reading>,
        /// The places of the parts that have to be scrolled through.
        virtual_parts: Vec<usize>,
    }
    #[derive(Default)]
    Reading {
        rows: Vec<Value>,
        /// How many the page says there are, on this page of its list and on others.
        stated_rows: usize,
        missing_columns: usize,
        /// Time ran out while it was being scrolled through.
        #[serde(default)]
        is_cut: bool,
    }
    NextPage {
        way: WayOn,
        node: Option<u32>,
        /// Where a numbered pager stands, or 0.
        page: usize,
        /// How many rows the pager says there are, or 0.
        total: usize,
        has_later_pages: bool,
    }

    ControlArea { node: u32, area: Area }
}

/// What a reader of a whole element gives.
#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub(crate) struct Content<T> {
    pub content: T,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum WayOn {
    Press,
    Scroll,
    /// There is evidence that the rows have ended.
    End,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Rows,
    Fields,
    Buttons,
    Links,
    Headings,
    Landmarks,
    Alerts,
}

/// In the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Zone {
    Dialog,
    Main,
    Rest,
    Footer,
}

/// Where a ref is drawn, in the image's pixels.
#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "Mark")]
pub(crate) struct Mark {
    #[serde(rename = "ref")]
    pub handle: Ref,
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}
