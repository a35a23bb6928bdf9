//! `drag`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::Result;
use crate::model::script::target::Target;
use crate::model::script::traits::{Action, Kind, Param, Parameters};
use crate::page::{End, Point};
use crate::steps::tools::acted::Acted;
use crate::steps::{Catalogue, Context, Tool};

pub(in crate::steps::tools) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<Drag>();
}

/// Drag one element onto another, and wait for what that causes.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Drag {
    from: Target,
    to: Target,
    /// A point within `from`, from its top left corner. Default: its middle.
    from_position: Option<Point>,
    /// A point within `to`, such as a place on a slider's track.
    to_position: Option<Point>,
}

impl Tool for Drag {
    const NAME: &str = "drag";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Drag;
    const PARAMS: Parameters = &[("from", Param::Target), ("to", Param::Target)];
    type Output = Acted;

    fn run(self, cx: &mut Context) -> Result<Acted> {
        let from = End { target: &self.from, position: self.from_position };
        let to = End { target: &self.to, position: self.to_position };
        cx.act(|page| page.drag(from, to))
    }
}
