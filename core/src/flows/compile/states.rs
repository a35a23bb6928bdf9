//! Stores a click that only reached a state as that state, so that a replay runs whether or not it holds already.

use serde_json::json;

use super::Compiler;
use crate::model::changes::Effect;
use crate::model::memory::recording::{Entry, Gesture};
use crate::model::memory::site::Quirk;
use crate::model::requests::Transport;
use crate::model::script::step::{Step, When};
use crate::model::script::target::{Query, Target};
use crate::model::script::traits::{Action, Field, Kind};
use crate::model::text::meaning::{is_irreversible, listed, words};
use crate::model::text::naming::slug;
use crate::model::text::pattern::origin_of;
use crate::model::text::quote;
use crate::model::to_json;

/// All that the name of a button says, if it does nothing but send its dialog away.
const CLOSING: &str = "close dismiss hide skip x got it no thanks thank you maybe later not now remind me \
    this the dialog modal popup window banner message notice tour tip";
/// In a dialog that the site put up unasked, these say no more than that.
const AGREEING: &str = "ok okay i understand understood accept agree allow reject decline deny all only necessary \
    essential cookies and continue get started lets go";

pub(super) struct Dismissal {
    /// The site put it up by itself.
    pub was_unasked: bool,
    /// Its button says nothing else, so what it sends is only the site's note of that.
    pub is_plain: bool,
}

/// Whether the entry at `i` only sent a dialog or a banner away, on the way to something else.
pub(super) fn dismissal(entries: &[Entry], i: usize) -> Option<Dismissal> {
    let entry = &entries[i];
    let closes = |entry: &Entry| {
        entry.action() == Action::Click && entry.element().is_some_and(|it| it.closed_overlay)
    };
    let has_sequel = (i + 1 < entries.len() || entry.step.optional) && entry.url_after == entry.url_before;
    if !closes(entry) || !has_sequel || is_irreversible(entry.name()) {
        return None;
    }
    let mut inputs = entries[..i].iter().rev().filter(|it| it.kind == Kind::Act && !closes(it));
    let last = inputs.find(|it| !it.action().waits());
    let is_first = last.is_none_or(|it| {
        it.gesture == Gesture::None || (it.url_after != it.url_before && !it.opened_modal) || has_new_page(it)
    });
    let says_only =
        |lists: &[&str]| words(entry.name()).iter().all(|word| lists.iter().any(|list| listed(list, word)));
    let was_asked_for = last.is_some_and(|it| it.opened_modal) && !is_first;
    let is_plain =
        if is_first { says_only(&[CLOSING, AGREEING]) } else { says_only(&[CLOSING]) && !was_asked_for };
    let acts_later = entries[i + 1..].iter().any(|it| it.kind == Kind::Act);
    let is_optional = is_plain || (is_first && (acts_later || entry.effect == Effect::Read));
    is_optional.then_some(Dismissal { was_unasked: is_first, is_plain })
}

fn has_new_page(entry: &Entry) -> bool {
    entry.requests.iter().any(|it| it.transport == Transport::Document)
}

impl Compiler<'_> {
    /// A click on a box meant the state that it left, and not the opposite of whatever a replay finds. Gives what the
    /// step now does.
    pub(super) fn store_toggle(step: &mut Step, action: Action, entry: &Entry) -> Action {
        let toggle = entry.element().filter(|it| it.flipped || it.identity.role == "checkbox");
        let Some(was) = toggle.and_then(|it| it.checked).filter(|_| is_plain_click(step, action)) else {
            return action;
        };
        step.tool = "check".to_owned();
        step.params.insert("checked".to_owned(), (!was).into());
        Action::Fill(Field::Toggle)
    }

    /// `step` is what the entry at `i` has compiled to.
    pub(super) fn store_state(&mut self, step: &mut Step, action: Action, entries: &[Entry], i: usize) {
        let (entry, Some(element)) = (&entries[i], entries[i].element()) else { return };
        if element.revealed {
            self.skip_opener(step);
        }
        if !is_plain_click(step, action) {
            return;
        }
        if let Some(was) = element.expanded.filter(|_| element.flipped && entry.effect == Effect::Read) {
            step.recorded.get_or_insert_default().expands = Some(!was);
        }
        let Some(Dismissal { was_unasked, is_plain }) = dismissal(entries, i).filter(|_| !step.is_picked())
        else {
            return;
        };
        // A page may have another button of that name, which must not be taken for it.
        let own = [step.target()].into_iter().flatten().chain(element.targets.clone());
        let own = own.filter_map(|it| it.query().cloned()).find(|it| it.within.is_none() && it.nth.is_none());
        let Some((own, overlay)) = own.zip(element.overlay.clone()) else { return };
        let overlay = self.lifts.apply_to_target(&overlay, false);
        let target = Target::from(Query { within: Some(overlay), ..own });
        (step.optional, step.fallbacks) = (true, Vec::new());
        step.params.insert("target".to_owned(), to_json(&target));
        step.recorded
            .iter_mut()
            .for_each(|it| (it.pinned, it.element.row, it.element.column) = Default::default());
        if was_unasked && is_plain && !to_json(&target).to_string().contains("${") {
            let subject =
                element.overlay.iter().find_map(words_in).unwrap_or_else(|| entry.name().to_owned());
            let quirk = Quirk {
                name: slug(&format!("dismiss {subject}")),
                description: format!("{} may be in the way", quote(&subject, 80)),
                pattern: None,
                when: Some(target.clone()),
                steps: vec![Step::new("click", json!({"target": target}))],
            };
            self.quirks.extend(origin_of(&entry.url_before).map(|origin| (origin, quirk)));
        }
    }

    /// The last click showed this step's element, and says nothing of its own state. So it is made only while that
    /// element is hidden.
    fn skip_opener(&mut self, step: &Step) {
        let only_opens = |done: &&mut super::Done| {
            let (entry, recorded) = (done.entry, done.step.recorded.as_ref());
            is_plain_click(&done.step, done.action)
                && !(done.step.is_picked() || done.step.optional || entry.opened_modal)
                && entry.effect == Effect::Read
                && entry.url_after == entry.url_before
                && recorded
                    .is_some_and(|it| it.expands.is_none() && it.element.row.is_empty() && !it.element.twins)
        };
        if let Some((opener, shown)) = self.done.last_mut().filter(only_opens).zip(step.target()) {
            opener.step.when = opener.step.when.take().or(Some(When::Hidden(shown)));
        }
    }
}

fn is_plain_click(step: &Step, action: Action) -> bool {
    action == Action::Click
        && step.params.keys().all(|key| matches!(key.as_str(), "target" | "timeoutMs" | "tab"))
}

fn words_in(target: &Target) -> Option<String> {
    let query = target.query()?;
    query.words().map(str::to_owned).or_else(|| words_in(query.has.as_ref()?))
}
