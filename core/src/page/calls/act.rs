//! Readying an element for input, and watching that input arrive.

use schemars::JsonSchema;
use serde::Deserialize;

use super::locate::{NotReady, Nothing, Readiness};
use super::{entry_points, replies};
use crate::page::geometry::Point;

entry_points! {
    /// Finds a point where the pointer would reach the element, and arms the guard. `offset` is from its corner.
    Operation PointAt = "point" { offset?: Point, pressing: bool } -> Aim;
    /// The same for a click, which is needless if its panel is already as `expands` says.
    Operation ApproachToClick = "approach" { offset?: Point, expands?: bool } -> Approach;
    /// Carries a point out of a child frame. With `aim`, scrolls to it and checks that nothing covers it.
    Call Through = "through" { owner: u32, point: Point, aim: bool } -> Readiness<Aim>;
    /// Scrolls by an amount, or with none into view.
    Operation Scroll = "scroll" { dx?: f64, dy?: f64 } -> Scrolled;

    /// Has a frame that the target is not in swallow any input.
    Call Shield = "shield" {};
    Call GetVerdict = "verdict" {} -> Option<Verdict>;
    Call Disarm = "disarm" {} -> Option<Verdict>;

    Operation GetFieldKind = "fieldKind" {} -> KindOfField;
    /// Focuses a field, and selects what it holds unless the text is to be appended.
    Operation Enter = "enter" { length: usize, multiline: bool, appends: bool } -> Entry;
    /// `pasting` is what a paste is to give.
    Operation Focus = "focus" { pasting?: String } -> Nothing;
    /// Says whether a field had the focus.
    Call Blur = "blur" {} -> bool;
    /// Makes the change that `enter` or `select` has staged.
    Call MakeChange = "makeChange" { text: String } -> Readiness<ChangeMade>;
    Call FillClipboard = "fillClipboard" { text: String };
    /// What was just typed is a secret, so no observation may show it.
    Call ConcealTyped = "concealTyped" {};
    /// Nothing unless the focus is in this very document. With `willType`, its field's value is never shown again.
    Call SecretAtFocus = "secretAtFocus" { will_type: bool } -> Option<Focused>;

    Operation Toggle = "toggle" { checked: bool } -> Toggling;
    Call CheckedState = "checkedState" { node: u32, role: String, name: String } -> Option<bool>;
    Operation Select = "select" { values: Vec<String> } -> List;
    /// In a list that is open. With `seek`, it scrolls on if the option is not drawn.
    Call FindOption = "option" { node: u32, value: String, seek: bool } -> Readiness<ListOption>;

    Call FocusEditor = "focusEditor" { to_read: bool } -> Readiness<Editor>;
    Call SelectPart = "selectPart" { at_end: bool };
    /// Says whether the editor took it.
    Call PasteText = "pasteText" { text: String, as_markup: bool } -> bool;
    Call DrawnInEditor = "drawnInEditor" {} -> EditorText;
    Call CopiedFromEditor = "copiedFromEditor" {} -> Option<String>;

    /// Where to drop. While `dragging`, whatever lies over the element is taken for the thing being carried.
    Operation Landing = "landing" { offset?: Point, dragging: bool } -> Aim;
    Call WatchDrag = "watchDrag" {};
    Call IsNativeDrag = "isNativeDrag" {} -> bool;
    Call ForbidClick = "forbidClick" {};
    /// Says whether the browser saw the drop refused.
    Call EndDrag = "endDrag" {} -> bool;

    Operation FileField = "fileField" { count: usize } -> FileInput;
    Operation DropZone = "dropZone" {} -> DropPoint;
    Call TookDragEvent = "tookDragEvent" { #[serde(rename = "type")] kind: &'static str } -> bool;
    /// Gives it by reference. A page often makes one only to open its chooser, and puts it in no document.
    Call NumberedInput = "fileInput" { node: u32 } -> serde_json::Value;
    /// Gives a file input that is in no document, by reference, and forgets any files that were carried.
    Call StartProbe = "startProbe" {} -> serde_json::Value;
    /// The size and the time of each file in that input.
    Call ProbedFiles = "probedFiles" {} -> Vec<(u64, u64)>;
    /// Adds `data`, in base64, to the end of a file.
    Call CarryFile = "carryFile" { place: usize, name: String, kind: &'static str, changed: u64, data: String };
    /// Puts the carried files in a file input, or drops them on any other element. Says whether it took them.
    Call GiveFiles = "giveFiles" { node: u32 } -> bool;
    Call SaveDocument = "saveDocument" {};
}

replies! {
    Aim { point: Point }
    Approach {
        /// Where the pointer has to stir before it sets out.
        from: Option<Point>,
        /// Absent if what the click is for is so already.
        point: Option<Point>,
    }
    /// Where a scroller stands.
    Scrolled { x: f64, y: f64, limit: f64, moved: bool }

    /// What the guard in the page saw of the input.
    Verdict {
        input: Delivery,
        obstacle: Option<NotReady>,
        #[serde(default)]
        hovered: bool,
        /// Its element came to stand for something else as the pointer arrived.
        #[serde(default)]
        renamed: bool,
        /// What the fields that were typed in hold now.
        #[serde(default)]
        value: String,
        /// The most that they held.
        #[serde(default)]
        peak: String,
        /// The field has left the page.
        #[serde(default)]
        gone: bool,
        /// Something was added to the page, outside the field.
        #[serde(default)]
        grew: bool,
        earlier: Option<ChangedField>,
        /// The click turned its toggle, or opened or closed its panel.
        #[serde(default)]
        flipped: bool,
        /// The dialog or the banner that held its element has gone.
        #[serde(default)]
        closed: bool,
    }
    /// A field that the page changed after it had been read back.
    ChangedField { name: String, was: String, now: String }

    KindOfField { kind: FieldKind }
    Entry {
        method: Method,
        /// For a date drawn as separate sections, the largest value of each.
        #[serde(default)]
        sections: Vec<u32>,
        /// What the text is added to.
        #[serde(default)]
        held: String,
        /// Where to press an editor.
        point: Option<Point>,
    }
    ChangeMade {
        holds: String,
        /// The list had that choice already.
        #[serde(default)]
        unchanged: bool,
    }
    Focused {
        /// What the field holds, if it is for a secret.
        secret: Option<String>,
        #[serde(default)]
        is_password: bool,
    }

    Toggling {
        /// Absent if the box is as wanted.
        point: Option<Point>,
        mixed: bool,
    }
    /// A list that is not a native `select`, unless `native` says so.
    List {
        native: bool,
        node: u32,
        #[serde(default)]
        open: bool,
        #[serde(default)]
        typeable: bool,
        /// It has a `datalist`, whose suggestions are not in the page.
        #[serde(default)]
        suggests: bool,
        /// The values of a native list's options that are to be chosen.
        #[serde(default)]
        sends: Vec<String>,
    }
    ListOption {
        node: u32,
        chosen: bool,
        /// It is the one choice that the list has now. Clicking it still closes the list.
        selected: bool,
        /// The option's value, if it shows one.
        sends: Option<String>,
    }

    /// An editor that has the focus.
    Editor {
        /// Absent for one that does not draw all of its text in its field.
        held: Option<String>,
        /// All of it is meant, and not one of its paragraphs.
        is_whole: bool,
        keeps_spaces: bool,
    }
    EditorText {
        text: Option<String>,
        /// It has gone, or has made new blocks of the text and put the focus there.
        has_moved_on: bool,
    }

    FileInput {
        /// With none, the element is expected to open a chooser.
        input: Option<u32>,
    }
    DropPoint { point: Option<Point> }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Delivery {
    Unseen,
    Blocked,
    /// The press arrived and did nothing. Then its element moved or was replaced, so no click followed.
    Slipped,
    Delivered,
}

/// Which action fills a field.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FieldKind {
    Text,
    List,
    Toggle,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Method {
    /// All at once, as a paste would.
    Insert,
    /// A burst of keys.
    Keys,
    /// Key by key, letting the page react to each.
    Paced,
    /// Set by the script: a date, a colour or a slider.
    Set,
    /// By the editor's own handlers.
    Editor,
}
