//! Keys and chords by name, as events on a US keyboard.

use super::input::InputEvent;
use super::mac_keys::edit_on_mac;
use crate::cdp::protocol::input::{DispatchKeyEvent, InsertText, KeyAction};
use crate::error::{Error, Result};
use crate::model::parse::unknown;
use crate::page::Modifier;

impl Modifier {
    pub fn mask(held: &[Self]) -> u8 {
        held.iter().fold(0, |mask, modifier| mask | *modifier as u8)
    }

    fn named(name: &str) -> Result<Self> {
        Ok(match name.to_lowercase().as_str() {
            "alt" | "option" => Self::Alt,
            "control" | "ctrl" => Self::Control,
            "meta" | "cmd" | "command" => Self::Meta,
            "shift" => Self::Shift,
            "controlormeta" if cfg!(target_os = "macos") => Self::Meta,
            "controlormeta" => Self::Control,
            _ => {
                return Err(Error::bad_input(unknown(
                    "modifier",
                    name,
                    ["Alt", "Control", "ControlOrMeta", "Meta", "Shift"],
                )));
            }
        })
    }
}

/// Names and Windows virtual key codes.
#[rustfmt::skip]
const NAMED: &[(&str, u32)] = &[
    ("Backspace", 8), ("Tab", 9), ("Enter", 13), ("Shift", 16), ("Control", 17), ("Alt", 18), ("Escape", 27),
    ("PageUp", 33), ("PageDown", 34), ("End", 35), ("Home", 36), ("ArrowLeft", 37), ("ArrowUp", 38),
    ("ArrowRight", 39), ("ArrowDown", 40), ("Insert", 45), ("Delete", 46), ("Meta", 91), ("ContextMenu", 93),
    ("F1", 112), ("F2", 113), ("F3", 114), ("F4", 115), ("F5", 116), ("F6", 117), ("F7", 118), ("F8", 119),
    ("F9", 120), ("F10", 121), ("F11", 122), ("F12", 123),
];

/// Each key's plain and shifted character, its code and its virtual key code.
#[rustfmt::skip]
const MARKS: &[(&str, &str, u32)] = &[
    ("  ", "Space", 32), (";:", "Semicolon", 186), ("=+", "Equal", 187), (",<", "Comma", 188), ("-_", "Minus", 189),
    (".>", "Period", 190), ("/?", "Slash", 191), ("`~", "Backquote", 192), ("[{", "BracketLeft", 219),
    ("\\|", "Backslash", 220), ("]}", "BracketRight", 221), ("'\"", "Quote", 222),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

#[derive(Debug, Clone, PartialEq)]
struct Key {
    name: String,
    code: String,
    number: u32,
    /// What it types.
    text: Option<char>,
    shifted: bool,
}

impl Key {
    fn for_char(c: char) -> Self {
        let mark = MARKS
            .iter()
            .find_map(|(pair, code, number)| Some(((*code).to_owned(), *number, pair.find(c)? == 1)));
        let digit = |digit: u32, shifted| (format!("Digit{digit}"), u32::from('0') + digit, shifted);
        let upper = c.to_ascii_uppercase();
        let (code, number, shifted) = mark
            .or_else(|| c.is_ascii_alphabetic().then(|| (format!("Key{upper}"), upper.into(), c == upper)))
            .or_else(|| Some(digit(c.to_digit(10)?, false)))
            .or_else(|| Some(digit(SHIFTED_DIGITS.find(c)? as u32, true)))
            .unwrap_or_default();
        Self { name: c.to_string(), code, number, text: Some(c), shifted }
    }

    fn unwritten(name: &str, number: u32) -> Self {
        Self { name: name.to_owned(), code: name.to_owned(), number, text: None, shifted: false }
    }

    fn named(name: &str) -> Result<Self> {
        if let Ok(c) = name.parse::<char>() {
            return if c == '\n' { Self::named("Enter") } else { Ok(Self::for_char(c)) };
        }
        let lower = name.to_lowercase();
        let wanted = match lower.as_str() {
            "space" => return Ok(Self::for_char(' ')),
            "return" => "enter".to_owned(),
            "esc" => "escape".to_owned(),
            "up" | "down" | "left" | "right" => format!("arrow{lower}"),
            _ => lower,
        };
        let known = || NAMED.iter().map(|(name, _)| *name).chain(["Space"]);
        let found = NAMED.iter().find(|(known, _)| known.eq_ignore_ascii_case(&wanted));
        let (name, number) = found.ok_or_else(|| Error::bad_input(unknown("key", name, known())))?;
        let side = if Modifier::named(name).is_ok() { "Left" } else { "" };
        let text = (*name == "Enter").then_some('\r');
        Ok(Self {
            name: (*name).to_owned(),
            code: format!("{name}{side}"),
            number: *number,
            text,
            shifted: false,
        })
    }

    fn event(&self, down: bool, modifiers: u8) -> InputEvent {
        let modifiers = modifiers | if self.shifted { Modifier::Shift as u8 } else { 0 };
        let text = self.text.filter(|_| down && modifiers & !(Modifier::Shift as u8) == 0);
        let kind = match text {
            Some(_) => KeyAction::KeyDown,
            None if down => KeyAction::RawKeyDown,
            None => KeyAction::KeyUp,
        };
        let text = text.map(String::from).unwrap_or_default();
        let edit = (cfg!(target_os = "macos") && down).then(|| edit_on_mac(&self.name, modifiers)).flatten();
        InputEvent::Key(DispatchKeyEvent {
            kind,
            key: self.name.clone(),
            code: self.code.clone(),
            windows_virtual_key_code: self.number,
            modifiers,
            unmodified_text: text.clone(),
            text,
            commands: edit.map(|edit| vec![edit]),
        })
    }
}

/// A key, and the modifiers held with it: `Enter`, `Control+a`, `Shift+Tab`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Chord {
    modifiers: Vec<Modifier>,
    key: Key,
}

impl Chord {
    pub fn parse(chord: &str) -> Result<Self> {
        // The last character is always part of the key's name, which may itself be "+".
        let last = chord.char_indices().last().map_or(0, |(at, _)| at);
        let (held, name) =
            chord[..last].rfind('+').map_or(("", chord), |at| (&chord[..at], &chord[at + 1..]));
        let modifiers: Vec<Modifier> =
            held.split_terminator('+').map(Modifier::named).collect::<Result<_>>()?;
        // "Control+A" means the A key, and not Shift as well.
        let name = match name.len() {
            1 if modifiers.contains(&Modifier::Shift) => name.to_ascii_uppercase(),
            1 if !modifiers.is_empty() => name.to_ascii_lowercase(),
            _ => name.to_owned(),
        };
        Ok(Self { modifiers, key: Key::named(&name)? })
    }

    fn of(key: Key, modifiers: &[Modifier]) -> Self {
        Self { modifiers: modifiers.to_vec(), key }
    }

    pub(super) fn select_all() -> Self {
        Self::of(
            Key::for_char('a'),
            &[if cfg!(target_os = "macos") { Modifier::Meta } else { Modifier::Control }],
        )
    }

    /// Puts the caret at the end of all the text.
    pub(super) fn to_the_end() -> Self {
        match cfg!(target_os = "macos") {
            true => Self::of(Key::unwritten("ArrowDown", 40), &[Modifier::Meta]),
            false => Self::of(Key::unwritten("End", 35), &[Modifier::Control]),
        }
    }

    /// Does nothing, but wakes a page that listens for keys and not for input.
    pub(super) fn nudge() -> Self {
        Self::of(Key::unwritten("Unidentified", 0), &[])
    }

    pub(super) fn pastes(&self) -> bool {
        self.key.name == "Insert" || (self.is_shortcut() && self.key.name.eq_ignore_ascii_case("v"))
    }

    fn is_shortcut(&self) -> bool {
        self.modifiers.iter().any(|held| *held != Modifier::Shift)
    }

    /// Whether it puts text into a field, by typing or by pasting.
    pub(super) fn enters_text(&self) -> bool {
        self.pastes() || (!self.is_shortcut() && self.key.text.is_some_and(|c| !c.is_control()))
    }

    pub(in crate::page) fn events(&self) -> Vec<InputEvent> {
        let modifier = |i: usize, down: bool| {
            let held = Modifier::mask(&self.modifiers[..i + usize::from(down)]);
            Key::named(&format!("{:?}", self.modifiers[i])).map(|key| key.event(down, held))
        };
        let (count, held) = (self.modifiers.len(), Modifier::mask(&self.modifiers));
        let presses = (0..count).flat_map(|i| modifier(i, true));
        let releases = (0..count).rev().flat_map(|i| modifier(i, false));
        presses.chain([self.key.event(true, held), self.key.event(false, held)]).chain(releases).collect()
    }
}

pub(in crate::page) fn insert(text: &str) -> InputEvent {
    InputEvent::Text(InsertText { text: text.to_owned() })
}

/// The events that type one character. A line break or a tab is inserted, since its key means something else.
pub(super) fn stroke(c: char) -> Vec<InputEvent> {
    if c.is_control() || c.len_utf16() > 1 {
        return vec![insert(&c.to_string())];
    }
    let key = Key::for_char(c);
    vec![key.event(true, 0), key.event(false, 0)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chords_parse_with_aliases_and_a_plus_key() {
        let keys = |chord| {
            Chord::parse(chord)
                .unwrap()
                .events()
                .into_iter()
                .filter_map(|event| if let InputEvent::Key(it) = event { Some(it.key) } else { None })
                .collect::<Vec<_>>()
        };
        assert_eq!(keys("ctrl+A"), ["Control", "a", "a", "Control"]);
        assert_eq!(keys("Control++"), ["Control", "+", "+", "Control"]);
        assert_eq!(keys("+"), ["+", "+"]);
        assert_eq!(keys("esc"), ["Escape", "Escape"]);
        assert!(Chord::parse("Entre").unwrap_err().to_string().contains("\"Enter\""));
        assert!(Chord::parse("").is_err());
    }
}
