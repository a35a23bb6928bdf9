//! Turns the events of a tab's sessions into its state. All of this runs on the reader thread.

use std::sync::Arc;
use std::time::Instant;

use serde::Deserialize;

use super::frames::opens_a_page;
use super::network::{Held, pass_answer};
use super::state::{MOST_REPORTED, Timers};
use super::{Tab, WORLD};
use crate::cdp::protocol::fetch::{AuthRequired, RequestPaused};
use crate::cdp::protocol::page::{
    CreateIsolatedWorld, GetFrameTree, JavascriptDialogClosed, JavascriptDialogOpening, ScreencastFrame,
};
use crate::cdp::protocol::target::AttachedToTarget;
use crate::cdp::{Channel, Command, Event, EventParams, Fault, Listener};
use crate::model::text::pattern::origin_of;

impl Listener for Tab {
    fn event(self: Arc<Self>, from: &Channel, event: Event) {
        self.interceptor.tape.hear(from, event, &self.target_id);
        {
            let mut state = self.state();
            self.witness(&mut state, from, event);
            state.inboxes.deliver(from, event);
            state.capture.keep(from, event);
            state.console.keep(from, event);
        }
        match event.method {
            AttachedToTarget::METHOD => _ = self.on_attached(from, event),
            JavascriptDialogOpening::METHOD => _ = self.on_dialog(event),
            // A person may answer it in the window.
            JavascriptDialogClosed::METHOD => self.state().open_dialog = None,
            ScreencastFrame::METHOD => {
                _ = event.read().map(|frame| self.state().screencast.keep(from, frame))
            }
            RequestPaused::METHOD => _ = event.read().map(|paused| self.on_paused(from, paused)),
            AuthRequired::METHOD => {
                _ = event.read().map(|asked| self.interceptor.answer_challenge(from, asked))
            }
            method if method.starts_with("Page.") => _ = self.on_page_event(from, event),
            method if method.starts_with("Network.") => {
                let mut state = self.state();
                if let Some(failed) = state.traffic.observe(from, event, &self.interceptor.barrier) {
                    state.expects_download |= state.frames.abandon(&failed.loader) && failed.is_file;
                }
            }
            _ => {}
        }
    }

    fn ended(&self, session: &Channel, why: Fault) {
        let mut state = self.state();
        state.console.leave(session);
        if session.session() == self.channel.session() {
            state.fault = Some(why);
        } else {
            state.frames.remove(|frame| frame.channel.session() == session.session());
        }
    }
}

impl Tab {
    fn on_attached(self: &Arc<Self>, from: &Channel, event: Event) -> Option<()> {
        let AttachedToTarget { session_id, target_info: target } = event.read()?;
        let channel = from.attached(&session_id, from.signal());
        let is_frame = target.kind == "iframe";
        if is_frame {
            let parent = target.parent_frame_id.or_else(|| Some(self.target_id.clone()));
            self.state().frames.attach(&target.target_id, parent, &channel);
        }
        self.start(&channel, is_frame);
        Some(())
    }

    fn on_paused(&self, from: &Channel, paused: RequestPaused) {
        if paused.is_answered() {
            pass_answer(from, paused, &self.target_id);
            return;
        }
        // The lock comes first, so that no step sees the request fail before it is marked.
        let mut state = self.state();
        match self.interceptor.rule_on(from, paused) {
            Some(Held::Blocked(it)) if state.blocked.len() < MOST_REPORTED => state.blocked.push(it),
            Some(Held::Inspected(seen)) => state.traffic.hold(seen, &self.interceptor.barrier),
            _ => {}
        }
    }

    fn on_page_event(&self, from: &Channel, event: Event) -> Option<()> {
        #[derive(Deserialize)]
        struct Opening {
            url: String,
            disposition: Option<String>,
        }

        let state = &mut *self.state();
        if matches!(event.method, "Page.windowOpen" | "Page.frameRequestedNavigation") {
            let Opening { url, disposition } = event.parse()?;
            if disposition.is_none_or(|to| to.starts_with("new")) && (url.is_empty() || opens_a_page(&url)) {
                state.popup_asked = Some((url, Instant::now()));
            }
        }
        state.is_ready |= event.method == GetFrameTree::METHOD;
        let url = (event.method == "Page.navigatedWithinDocument").then(|| state.frames.main().url.clone());
        let commit = state.frames.observe(from, event);
        if url.is_some_and(|url| url != state.frames.main().url) {
            state.traffic.note_new_view();
        }
        let commit = commit?;
        if commit.frame == self.target_id {
            self.visited.lock().extend(origin_of(&state.frames.main().url));
            state.timers = Timers::default();
            let create = CreateIsolatedWorld { frame_id: commit.frame.clone(), world_name: WORLD };
            state.frames.main_mut().coming_world = Some(from.send(create));
        }
        state.traffic.commit(&commit, commit.frame == self.target_id);
        Some(())
    }
}
