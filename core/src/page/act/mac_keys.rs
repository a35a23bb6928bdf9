//! On macOS the system, not the page, turns keys into edits, so an event that is made up has to name its own.

use crate::page::Modifier;

const PLAIN: u8 = 0;
const ALT: u8 = Modifier::Alt as u8;
const CONTROL: u8 = Modifier::Control as u8;
const META: u8 = Modifier::Meta as u8;
const SHIFT: u8 = Modifier::Shift as u8;

/// The name of the editing command that this key stands for, with these modifiers held.
pub(super) fn edit_on_mac(key: &str, modifiers: u8) -> Option<String> {
    let is_shifted = modifiers & SHIFT != 0;
    let command = match (modifiers & !SHIFT, key.to_lowercase().as_str()) {
        (META, "z") if is_shifted => "redo",
        (META, "z") => "undo",
        (META, "a" | "c" | "x" | "v") if is_shifted => return None,
        (META, "a") => "selectAll",
        (META, "c") => "copy",
        (META, "x") => "cut",
        (META, "v") => "paste",
        (PLAIN, "backspace") | (CONTROL, "h") => "deleteBackward",
        (PLAIN, "delete") | (CONTROL, "d") => "deleteForward",
        (ALT, "backspace") => "deleteWordBackward",
        (ALT, "delete") => "deleteWordForward",
        (META, "backspace") => "deleteToBeginningOfLine",
        (CONTROL, "k") => "deleteToEndOfParagraph",
        (PLAIN, "arrowleft") => "moveLeft",
        (PLAIN, "arrowright") => "moveRight",
        (PLAIN, "arrowup") | (CONTROL, "p") => "moveUp",
        (PLAIN, "arrowdown") | (CONTROL, "n") => "moveDown",
        (CONTROL, "b") => "moveBackward",
        (CONTROL, "f") => "moveForward",
        (ALT, "arrowleft") => "moveWordLeft",
        (ALT, "arrowright") => "moveWordRight",
        (ALT, "arrowup") | (CONTROL, "a") => "moveToBeginningOfParagraph",
        (ALT, "arrowdown") | (CONTROL, "e") => "moveToEndOfParagraph",
        (META, "arrowleft") => "moveToLeftEndOfLine",
        (META, "arrowright") => "moveToRightEndOfLine",
        // A Mac's own Home and End only scroll, but a flow must do the same on every machine.
        (PLAIN, "home") => "moveToBeginningOfLine",
        (PLAIN, "end") => "moveToEndOfLine",
        (META, "arrowup") | (CONTROL, "home") => "moveToBeginningOfDocument",
        (META, "arrowdown") | (CONTROL, "end") => "moveToEndOfDocument",
        _ => return None,
    };
    let selects = is_shifted && command.starts_with("move");
    Some(format!("{command}{}", if selects { "AndModifySelection" } else { "" }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn editing_keys_name_their_commands_and_shift_selects() {
        for (key, modifiers, command) in [
            ("Backspace", PLAIN, Some("deleteBackward")),
            ("Backspace", SHIFT, Some("deleteBackward")),
            ("Delete", PLAIN, Some("deleteForward")),
            ("ArrowLeft", SHIFT, Some("moveLeftAndModifySelection")),
            ("ArrowLeft", ALT | SHIFT, Some("moveWordLeftAndModifySelection")),
            ("ArrowDown", META, Some("moveToEndOfDocument")),
            ("Z", META | SHIFT, Some("redo")),
            ("a", META, Some("selectAll")),
            ("a", PLAIN, None),
            ("A", SHIFT, None),
        ] {
            assert_eq!(edit_on_mac(key, modifiers).as_deref(), command, "{key}");
        }
    }
}
