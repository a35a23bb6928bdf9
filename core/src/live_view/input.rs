//! Passes a person's input on, and has the vault hide the secrets among it before any page has them.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Deserialize;

use crate::deadline::Deadline;
use crate::page::{Gesture, Remote};
use crate::steps::Vault;
use crate::tab::Tabs;

/// To hide anything shorter would shred results, and protect nothing.
const SHORTEST_SECRET: usize = 3;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Input {
    /// It names the tab that the person saw, since another may be current by the time it arrives.
    Gesture { tab: String, gesture: Gesture },
    /// The person has done what `wait_for_human` asked.
    Done,
}

pub(super) struct Desk {
    tabs: Arc<Tabs>,
    vault: Arc<Mutex<Vault>>,
    /// As much of a secret as has been typed. The vault forgets it when there is more.
    unfinished: Option<String>,
}

impl Desk {
    pub fn new(tabs: &Arc<Tabs>, vault: &Arc<Mutex<Vault>>) -> Self {
        Self { tabs: tabs.clone(), vault: vault.clone(), unfinished: None }
    }

    pub fn pass_on(&mut self, input: &Input) {
        match input {
            Input::Done => {
                _ = self.tabs.handover.current(Deadline::after(Duration::ZERO)).map(|it| it.proceed())
            }
            Input::Gesture { tab, gesture } => {
                let Ok(remote) = Remote::of(&self.tabs, tab) else { return };
                self.hide_secrets(&remote, gesture);
                remote.send(gesture);
            }
        }
    }

    fn hide_secrets(&mut self, remote: &Remote, gesture: &Gesture) {
        match gesture {
            // A page may send a code at its last digit, so there is no waiting to read the field afterwards.
            Gesture::Text { text } => {
                let Some(held) = remote.secret_at_focus(true) else { return };
                let grown = self.unfinished.take().filter(|start| *start == held);
                self.unfinished = self.hide(held + text, grown);
            }
            // The text may not have gone in at the end, and this is the last chance to see.
            _ if gesture.may_leave_field() => {
                self.unfinished = None;
                remote.secret_at_focus(false).map(|held| self.hide(held, None));
            }
            Gesture::Dialog { text: Some(text), .. } => _ = self.hide(text.clone(), None),
            _ => {}
        }
    }

    /// Gives the secret back if the vault did not have it before.
    fn hide(&self, secret: String, replacing: Option<String>) -> Option<String> {
        let is_new = secret.chars().count() >= SHORTEST_SECRET
            && self.vault.lock().hide_typed(&secret, replacing.as_deref());
        is_new.then_some(secret)
    }
}
