//! Answers the dialogs that hold a page up.

use super::Tab;
use super::state::{DialogAnswer, MOST_REPORTED, State};
use crate::cdp::Event;
use crate::cdp::protocol::page::{HandleJavaScriptDialog, JavascriptDialogOpening};
use crate::model::changes::Dialog;
use crate::model::text::meaning::asks_something_else;

impl Tab {
    pub fn answer_dialog(&self, state: &mut State, answer: &DialogAnswer) {
        let Some(mut dialog) = state.open_dialog.take() else { return };
        let accept = answer.accept
            && !answer.question.as_ref().is_some_and(|it| asks_something_else(it, &dialog.message));
        // Left out, the browser would enter nothing, and not what the prompt offers.
        let prompt_text = answer.prompt_text.as_ref().unwrap_or(&state.offered_text).clone();
        if dialog.kind == "beforeunload" && !accept {
            let main = state.frames.main_mut();
            (main.requested, main.fetching) = (None, None);
        }
        dialog.accepted = Some(accept);
        if state.answered.len() < MOST_REPORTED {
            state.answered.push(dialog);
        }
        self.channel.send(HandleJavaScriptDialog { accept, prompt_text });
    }

    pub(super) fn on_dialog(&self, event: Event) -> Option<()> {
        let JavascriptDialogOpening { kind, message, default_prompt } = event.read()?;
        let mut state = self.state();
        let is_routine = state.auto_dialog && matches!(kind.as_str(), "alert" | "beforeunload");
        // An alert has only one answer, so it does not use up the one that is armed.
        let armed = state.armed_answer.take_if(|_| !(is_routine && kind == "alert"));
        state.offered_text = default_prompt;
        state.open_dialog = Some(Dialog { kind, message, accepted: None });
        let answer = armed.or(is_routine.then_some(DialogAnswer {
            accept: true,
            prompt_text: None,
            question: None,
        }))?;
        self.answer_dialog(&mut state, &answer);
        Some(())
    }
}
