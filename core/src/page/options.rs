//! What the executor asks of a step, beyond the tool's own parameters.

use std::sync::Arc;
use std::time::Duration;

use crate::deadline::Deadline;
use crate::error::Result;
use crate::model::script::likeness::Wanted;
use crate::model::script::target::Target;

/// Given an origin and the text that is bound for it (or `None` for all the step's parameters), refuses a
/// secret that may not go there, and otherwise says whether there is one.
pub(crate) type Admit = Box<dyn Fn(Option<&str>, Option<&str>) -> Result<bool> + Send>;

pub(crate) struct StepOptions {
    pub deadline: Deadline,
    /// How long to wait for a target to be usable.
    pub patience: Duration,
    pub fallbacks: Vec<Target>,
    pub wanted: Option<Arc<Wanted>>,
    pub recording: Option<RecordOptions>,
    pub admit: Option<Admit>,
    /// For an optional step: how long its target has to show. Nothing else may stand in for that.
    pub absence: Option<Duration>,
    /// A picture is taken for the run's trace.
    pub is_filmed: bool,
    /// The next step waits for its own target, so this one need not wait for a new page's pictures and fonts.
    pub leads_to_action: bool,
}

/// What to find out about each element, while recording.
pub(crate) struct RecordOptions {
    /// The values typed so far, which may be what picks out a row.
    pub typed: Vec<String>,
    /// How many durable targets. Each is a search of the whole page.
    pub most: usize,
}

impl StepOptions {
    pub fn new(deadline: Deadline, patience: Duration) -> Self {
        let (fallbacks, wanted, recording, admit, absence, is_filmed, leads_to_action) = Default::default();
        Self { deadline, patience, fallbacks, wanted, recording, admit, absence, is_filmed, leads_to_action }
    }

    /// What the step's own target has to find. A script's author may have changed the target on purpose, so
    /// this holds only for a flow's action.
    pub(super) fn must_be(&self) -> Option<Arc<Wanted>> {
        self.wanted.clone().filter(|it| it.recorded.effect.is_some() && it.recorded.element.name.is_some())
    }
}
