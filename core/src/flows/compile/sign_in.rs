//! Marks the steps that sign in, so that a session which is signed in already can leave them out.

use serde_json::json;

use super::Compiler;
use crate::model::changes::Effect;
use crate::model::likeness::Recorded;
use crate::model::meaning::says;
use crate::model::recording::Entry;
use crate::model::step::{Step, When};
use crate::model::template::Landing;

impl Compiler<'_> {
    /// The last step that was compiled has signed in, with a form and not with `login`. `next` comes after it.
    pub(super) fn mark_sign_in(&mut self, next: Option<&Entry>) {
        let Some((submit, before)) = self.done.split_last() else { return };
        let is_part = |entry: &Entry| {
            let name = entry.elements.first().and_then(|it| it.identity.name.as_deref()).unwrap_or_default();
            let is_on_the_form =
                entry.url_before == submit.entry.url_before && entry.url_after == entry.url_before;
            let opens_the_form = entry.step.tool == "click" && says(name, &["login", "logon", "signin"]);
            let fills = matches!(entry.step.tool.as_str(), "type" | "check" | "select_option" | "press_key");
            entry.effect == Effect::Read && (opens_the_form || (fills && is_on_the_form))
        };
        let first = before.len() - before.iter().rev().take_while(|done| is_part(done.entry)).count();
        let landing = &submit.entry.url_after;
        let asked_for = first.checked_sub(1).and_then(|opener| before[opener].entry.step.text_param("url"));
        // A session that skips the form has to get to where the form led by itself.
        let is_elsewhere = asked_for != Some(landing) && *landing != self.done[first].entry.url_before;
        let must_go = is_elsewhere && next.is_some_and(|next| next.step.tool != "navigate");
        let go = (must_go && self.unstable_parts(landing).is_empty()).then(|| Step {
            when: Some(When::SignedIn),
            recorded: Some(Recorded { effect: Some(Effect::Read), ..Recorded::default() }),
            ..Step::new("navigate", json!({"url": self.lifts.apply(landing, Landing::Url)}))
        });
        self.done[first..].iter_mut().for_each(|done| done.step.when = Some(When::SignedOut));
        self.done.last_mut().into_iter().for_each(|done| done.readers.extend(go.clone()));
    }
}
