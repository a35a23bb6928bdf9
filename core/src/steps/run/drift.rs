//! What a run shows of its own steps: those that needed repair, and whether a halt was their fault.

use std::collections::BTreeMap;

use crate::error::{Code, Error};
use crate::model::changes::{Effect, Wall};
use crate::model::requests::{Refusal, Role, Stop};
use crate::model::run::position::Position;
use crate::model::run::report::Failure;
use crate::model::script::step::Step;
use crate::model::text::template::{SlotKind, slots, strings};
use crate::model::to_json;
use crate::page::Repair;
use crate::steps::Performed;
use crate::steps::bindings::Bindings;

#[derive(Default)]
pub(crate) struct Drift {
    /// At most one for each step, however many passes it had.
    pub repairs: Vec<Mend>,
    /// It halted because the site has changed, and not because of its arguments, a sign-in or an outage.
    pub is_outdated: bool,
}

/// A step that found its element by other means than its target.
pub(crate) struct Mend {
    /// The indices that lead to the step.
    pub path: Vec<usize>,
    pub repair: Repair,
    /// What the placeholders of its arguments and items stood for.
    pub values: Vec<(String, String)>,
}

impl Drift {
    pub(super) fn note(&mut self, at: &Position, step: &Step, performed: &Performed, bindings: &Bindings) {
        let Some(repair) = performed.trace.repair.clone() else { return };
        let texts = strings(&to_json(step));
        let own = texts
            .iter()
            .flat_map(|text| slots(text))
            .filter(|it| matches!(it.kind, SlotKind::Arg | SlotKind::Item));
        let values: BTreeMap<String, String> =
            own.filter_map(|slot| Some((slot.to_string(), bindings.text_of(slot).ok()?))).collect();
        self.repairs.retain(|mend| mend.path != at.path());
        self.repairs.push(Mend { path: at.path(), repair, values: values.into_iter().collect() });
    }
}

/// `written` is the step with its placeholders, and `wall` is what the page was asking for.
pub(super) fn is_outdated(written: &Step, error: &Error, performed: &Performed, wall: Option<Wall>) -> bool {
    let Performed { trace, refusal, effect, .. } = performed;
    let is_signing_in = written.when.as_ref().is_some_and(|when| when.is_about_signing_in());
    let is_shut_out = |status| matches!(status, 401 | 403 | 408 | 429 | 500..);
    if (wall.is_some() && !is_signing_in)
        || trace.ledger.lines().iter().any(|it| {
            it.failed() && it.status.is_none_or(is_shut_out) && !it.stopped && it.role != Some(Role::Side)
        })
    {
        return false;
    }
    match error.code() {
        // One value that a field mangles says little of the next.
        Code::WriteBlocked => {
            !trace.ledger.exchanges().iter().any(|it| matches!(it.stop, Some(Stop::Mangled(_))))
        }
        // An element that was found and lacks an option, or a record that is not there, is the arguments' doing.
        Code::NotFound if written.is_picked() => trace.found_its_row && trace.touches.is_empty(),
        Code::NotFound => trace.touches.is_empty(),
        Code::Ambiguous => !written.is_picked(),
        Code::AssertionFailed => {
            let was_turned_down = refusal.as_ref().is_some_and(Refusal::is_explained)
                || trace.ledger.lines().iter().any(|it| matches!(it.status, Some(400 | 402 | 409 | 422)));
            !was_turned_down && *effect != Effect::SignIn && !(written.is_picked() && *effect == Effect::Read)
        }
        _ => false,
    }
}

/// A search that found nothing leaves nothing to read, whatever the flow.
pub(super) fn follows_from_args<'a>(failure: &Failure, mut args: impl Iterator<Item = &'a String>) -> bool {
    let Ok(url) = url::Url::parse(&failure.url) else { return false };
    failure.code == Code::NotFound
        && args.any(|arg| !arg.is_empty() && url.query_pairs().any(|(_, value)| value == *arg))
}
