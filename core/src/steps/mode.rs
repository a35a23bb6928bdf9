//! How one call is made. It is passed down to every step that the call takes.

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Mode {
    /// Writes are stopped before they leave the browser, and a step that tries one fails.
    pub blocks_writes: bool,
    /// The recording that is under way does not keep its steps.
    pub is_unrecorded: bool,
    /// Its steps are Wellworn's own, so no task counts them and no site's record learns from them.
    pub is_aside: bool,
    /// The first commit is stopped, and the run ends there.
    pub is_dry: bool,
    /// Whoever reads its results has not seen the session's earlier ones.
    pub has_no_memory: bool,
    /// A model gets its results, as text and pictures, and nothing else does.
    pub is_for_model: bool,
    /// The next step works a control, and waits for that by itself.
    pub leads_to_action: bool,
    /// How many flows and macros its steps are within, as steps of other runs.
    pub depth: usize,
}

impl Mode {
    /// For steps that the caller did not ask for, such as a quirk's.
    pub const ASIDE: Self = Self {
        blocks_writes: true,
        is_unrecorded: true,
        is_aside: true,
        is_dry: false,
        has_no_memory: true,
        is_for_model: false,
        leads_to_action: false,
        depth: 0,
    };

    pub fn unrecorded(self) -> Self {
        Self { is_unrecorded: true, ..self }
    }

    pub fn without_memory(self) -> Self {
        Self { has_no_memory: true, ..self }
    }

    pub fn for_model(self, is_for_model: bool) -> Self {
        Self { is_for_model, ..self }
    }

    pub fn dry_if(self, is_so: bool) -> Self {
        Self { is_dry: self.is_dry || is_so, ..self }
    }

    pub fn without_writes_if(self, is_so: bool) -> Self {
        Self { blocks_writes: self.blocks_writes || is_so, ..self }
    }
}
