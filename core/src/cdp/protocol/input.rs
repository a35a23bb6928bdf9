//! The `Input` domain.

use serde::{Deserialize, Serialize};

use super::{commands, params};

commands! {
    #[derive(Default)]
    DispatchMouseEvent = "Input.dispatchMouseEvent" {
        #[serde(rename = "type")]
        kind: MouseAction,
        x: f64,
        y: f64,
        modifiers: u8,
        button?: MouseButton,
        /// A bit for each button that is held.
        buttons?: u8,
        click_count?: u8,
        delta_x?: f64,
        delta_y?: f64,
    };
    DispatchKeyEvent = "Input.dispatchKeyEvent" {
        #[serde(rename = "type")]
        kind: KeyAction,
        key: String,
        code: String,
        windows_virtual_key_code: u32,
        modifiers: u8,
        text: String,
        unmodified_text: String,
        /// Edits to make, such as `selectAll`.
        commands?: Vec<String>,
    };
    InsertText = "Input.insertText" { text: String };
    DispatchDragEvent = "Input.dispatchDragEvent" {
        #[serde(rename = "type")]
        kind: DragAction,
        x: f64,
        y: f64,
        data: DragData,
    };
    CancelDragging = "Input.cancelDragging" {};
}

params! { DragData { items: [(); 0], files: Vec<String>, drag_operations_mask: u8 } }

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub(crate) enum MouseAction {
    #[default]
    #[serde(rename = "mouseMoved")]
    Move,
    #[serde(rename = "mousePressed")]
    Press,
    #[serde(rename = "mouseReleased")]
    Release,
    #[serde(rename = "mouseWheel")]
    Wheel,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum MouseButton {
    None,
    Left,
    Middle,
    Right,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum KeyAction {
    KeyDown,
    /// A press that types nothing.
    RawKeyDown,
    KeyUp,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum DragAction {
    DragEnter,
    DragOver,
    Drop,
    DragCancel,
}
