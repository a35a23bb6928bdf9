//! `click`, `hover` and `scroll`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::model::config::Policy;
use crate::model::script::target::Target;
use crate::model::script::traits::{Action, Impact, Kind, Param, Parameters};
use crate::page::{self, Button, Modifier, Point};
use crate::steps::tools::acted::Acted;
use crate::steps::{Catalogue, Context, Tool};

pub(in crate::steps::tools) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<Click>().add::<Hover>().add::<Scroll>();
}

/// Click an element, and wait for what that causes.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Click {
    target: Target,
    #[serde(default)]
    button: Button,
    /// 2 for a double click.
    click_count: Option<u8>,
    #[serde(default)]
    modifiers: Vec<Modifier>,
    /// A point within the target, from its top left corner: for canvases and maps.
    position: Option<Point>,
}

impl Tool for Click {
    const NAME: &str = "click";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Click;
    const PARAMS: Parameters =
        &[("target", Param::Target), ("button", Param::Word), ("modifiers", Param::Word)];
    type Output = Acted;

    fn check(&self, _: &Policy) -> Result<()> {
        match self.click_count {
            None | Some(1..=3) => Ok(()),
            Some(_) => Err(Error::bad_input("clickCount is 1, 2 or 3")),
        }
    }

    fn run(self, cx: &mut Context) -> Result<Acted> {
        let Self { target, button, click_count, modifiers, position } = self;
        let click =
            page::Click { button, repeats: click_count.map_or(0, |count| count - 1), modifiers, position };
        cx.act(|page| page.click(&target, &click))
    }
}

/// Move the pointer onto an element, and leave it there.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Hover {
    target: Target,
    /// A point within the target, from its top left corner.
    position: Option<Point>,
}

impl Tool for Hover {
    const NAME: &str = "hover";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Hover;
    const PARAMS: Parameters = &[("target", Param::Target)];
    const IMPACT: Impact = Impact::Harmless;
    type Output = Acted;

    fn run(self, cx: &mut Context) -> Result<Acted> {
        cx.act(|page| page.hover(&self.target, self.position))
    }
}

/// Scroll the page, or the pane that a target is or is in. With no distance, scroll the target into view.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Scroll {
    target: Option<Target>,
    /// Pixels down, or up if negative.
    dy: Option<f64>,
    /// Pixels right, or left if negative.
    dx: Option<f64>,
}

impl Tool for Scroll {
    const NAME: &str = "scroll";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Scroll;
    const PARAMS: Parameters = &[("target", Param::Target)];
    const IMPACT: Impact = Impact::Harmless;
    type Output = Acted;

    fn check(&self, _: &Policy) -> Result<()> {
        match (&self.target, self.dy.or(self.dx)) {
            (None, None) => Err(Error::bad_input("give \"dy\" in pixels, or a target to scroll to")),
            _ => Ok(()),
        }
    }

    fn run(self, cx: &mut Context) -> Result<Acted> {
        let scrolled = cx.page()?.scroll(self.target.as_ref(), self.dx, self.dy)?;
        let verb = if scrolled.moved { "scrolled to" } else { "still at" };
        let across = self.dx.map(|_| format!(", x {:.0}", scrolled.x)).unwrap_or_default();
        Ok(cx.act(|_| Ok(()))?.saying(format!("{verb} y {:.0} of {:.0}{across}", scrolled.y, scrolled.limit)))
    }
}
