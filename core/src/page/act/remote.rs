//! A person's input, passed straight to a tab. It is no step, so nothing records or reports it.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::input::{InputEvent, mouse};
use super::keys::{insert, stroke};
use crate::cdp::protocol::input::{DispatchMouseEvent, MouseAction, MouseButton};
use crate::deadline::Deadline;
use crate::error::Result;
use crate::page::calls::SecretAtFocus;
use crate::page::{Chord, Modifier, Point};
use crate::tab::{DialogAnswer, Tab, Tabs};

/// How long a busy page may hold up the inputs that follow.
const PATIENCE: Duration = Duration::from_secs(5);

/// It has no `Debug`, so that it cannot be logged.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum Gesture {
    Mouse {
        phase: Phase,
        x: f64,
        y: f64,
        /// The one that went down or up, or that is held in a move.
        button: MouseButton,
        clicks: u8,
        modifiers: Vec<Modifier>,
    },
    Wheel {
        x: f64,
        y: f64,
        dx: f64,
        dy: f64,
    },
    /// A key that types nothing, or a chord.
    Key {
        chord: String,
    },
    /// Typed, composed or pasted.
    Text {
        text: String,
    },
    Dialog {
        accept: bool,
        text: Option<String>,
    },
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Phase {
    Down,
    Move,
    Up,
}

impl Gesture {
    /// Whether it may move the focus, or send a form.
    pub fn may_leave_field(&self) -> bool {
        match self {
            Self::Key { chord } => !["Backspace", "Delete"].contains(&chord.as_str()),
            other => matches!(other, Self::Mouse { phase: Phase::Down, .. }),
        }
    }
}

/// A person's hold on one tab.
pub(crate) struct Remote(Arc<Tab>);

impl Remote {
    pub fn of(tabs: &Tabs, tab: &str) -> Result<Self> {
        tabs.named(tab).map(Self)
    }

    /// What the focused field holds, if that is a secret. With `will_type`, no observation shows its value again.
    pub fn secret_at_focus(&self, will_type: bool) -> Option<String> {
        let deadline = Deadline::after(PATIENCE);
        let frames = Vec::from_iter(self.0.state().frames.all().map(|frame| frame.id.clone()));
        // One at a time from the top, so that a busy advertisement does not hold up each key.
        let mut documents = frames.iter().filter_map(|frame| self.0.document(frame, deadline).ok());
        documents.find_map(|it| it.call(SecretAtFocus { will_type }, deadline).ok()?)?.secret
    }

    pub fn send(&self, gesture: &Gesture) {
        let events = match gesture {
            &Gesture::Mouse { phase, x, y, button, clicks, ref modifiers } => {
                let kind = match phase {
                    Phase::Down => MouseAction::Press,
                    Phase::Move => MouseAction::Move,
                    Phase::Up => MouseAction::Release,
                };
                let (button, click_count, modifiers) =
                    (Some(button), Some(clicks), Modifier::mask(modifiers));
                vec![InputEvent::Mouse(DispatchMouseEvent {
                    button,
                    click_count,
                    modifiers,
                    ..mouse(kind, Point { x, y })
                })]
            }
            &Gesture::Wheel { x, y, dx, dy } => {
                let wheel = mouse(MouseAction::Wheel, Point { x, y });
                vec![InputEvent::Mouse(DispatchMouseEvent { delta_x: Some(dx), delta_y: Some(dy), ..wheel })]
            }
            Gesture::Key { chord } => match Chord::parse(chord) {
                Ok(chord) => chord.events(),
                // A keyboard has keys that pages do not, such as the volume's.
                Err(_) => return,
            },
            Gesture::Text { text } => text.parse().map_or_else(|_| vec![insert(text)], stroke),
            Gesture::Dialog { accept, text } => {
                let answer = DialogAnswer { accept: *accept, prompt_text: text.clone(), question: None };
                return self.0.answer_dialog(&mut self.0.state(), &answer);
            }
        };
        // Input for a page that a dialog is holding would land once the dialog had gone.
        if self.0.check_usable().is_err() {
            return;
        }
        // The mouse and the keyboard have a queue each, so only waiting keeps a click ahead of the next key.
        let sent = Vec::from_iter(events.into_iter().map(|event| event.send(&self.0.channel)));
        if let Some(last) = sent.last() {
            let _ = self.0.answer(last, Deadline::after(PATIENCE));
        }
    }
}
