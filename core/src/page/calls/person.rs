//! Watching a person, and what the script tells of them unasked.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Settled, entry_points, replies};
use crate::model::memory::recording::Facts;
use crate::model::requests::Cause;
use crate::page::{Button, Modifier, Point};

entry_points! {
    /// From here on, the document shows the bar and sends a [`Sign`] of each thing that a person does.
    Call WatchPerson = "watchPerson" {};
    Call StopWatching = "stopWatching" {};
    /// The values that have been `typed`, and those that the host has `named`, may be what picks out a row.
    Call ShowProgress = "showProgress" { steps: Vec<String>, typed: Vec<String>, named: Vec<String>, mode?: Mode };
    /// A file chooser has opened for this input.
    NodeCall WatchFiles = "watchFiles" {};
}

replies! {
    /// One message from a document that is watching. It has one of these things to say.
    #[derive(Default)]
    #[serde(default)]
    Sign {
        is_hello: bool,
        /// A new one if it `begins`, and otherwise what an earlier one has turned out to be.
        gesture: Option<Told>,
        begins: bool,
        news: Option<Settled>,
        frames: Option<Cause>,
        outcome: Option<Outcome>,
        picked: Option<Picked>,
        mode: Option<Mode>,
        /// The page's own script has moved through the history.
        went_back_by_itself: bool,
        is_done: bool,
    }
    Told { id: u32, deed: Deed, handled: Vec<Handled> }
    /// An element, as it was before the page had the input.
    Handled { node: u32, facts: Facts }
    Outcome { id: u32, reaction: Reaction, #[serde(default)] flipped: bool, #[serde(default)] closed: bool }
    Picked { node: u32, is_rows: bool }
}

/// What a click is taken for.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Mode {
    Steps,
    Text,
    Rows,
    /// The host is reading the page, or finishing.
    Busy,
}

/// What a person did. It has no `Debug`, so that a password cannot be logged.
#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Deed {
    Click {
        aim: Aimed,
        button: Button,
        count: u8,
        modifiers: Vec<Modifier>,
        position: Option<Point>,
    },
    Type {
        text: String,
        secret: Option<SecretKind>,
        /// The editor has not given its text.
        #[serde(default)]
        is_unread: bool,
    },
    Choose {
        values: Vec<String>,
        sends: Vec<String>,
    },
    Check {
        checked: bool,
        /// For a radio button: what tells its group from the page's others.
        group: Option<String>,
    },
    Key {
        chord: String,
    },
    Upload {
        names: Vec<String>,
    },
    Drag {
        from: Option<Point>,
        to: Option<Point>,
    },
    Hover,
    Scroll {
        dx: f64,
        dy: f64,
    },
    /// It was only the beginning of the next one.
    Lead,
    /// It was only the end of the last one, or a slip.
    Trail,
    /// The browser tells of these, and not the page.
    #[serde(skip)]
    Open {
        url: String,
        is_new_tab: bool,
    },
    #[serde(skip)]
    History(i8),
    #[serde(skip)]
    Answer {
        accept: bool,
        text: Option<String>,
    },
    #[serde(skip)]
    Download,
}

/// What a press landed on.
#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Aimed {
    Control,
    /// One that takes text.
    Field,
    /// Something small, which nothing marks as a control.
    Plain,
    Background,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) enum SecretKind {
    Password,
    /// It is good for one use.
    Code,
}

/// What the page itself made of an input.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Reaction {
    #[default]
    None,
    /// Controls went away, and nothing else happened.
    Dismissed,
    Acted,
}
