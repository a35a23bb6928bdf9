//! `navigate`, `go_back`, `go_forward` and `reload`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::Result;
use crate::model::config::Policy;
use crate::model::script::traits::{Action, Impact, Kind, Param, Parameters};
use crate::page::WaitUntil;
use crate::steps::tools::acted::Acted;
use crate::steps::{Catalogue, Context, Tool};

pub(in crate::steps::tools) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<Navigate>().add::<GoBack>().add::<GoForward>().add::<Reload>();
}

/// Open a URL, and wait for the page to start up.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Navigate {
    url: String,
    wait_until: Option<WaitUntil>,
}

impl Tool for Navigate {
    const NAME: &str = "navigate";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::Open;
    const PARAMS: Parameters = &[("url", Param::Url), ("waitUntil", Param::Word)];
    const IMPACT: Impact = Impact::Harmless;
    type Output = Acted;

    fn check(&self, policy: &Policy) -> Result<()> {
        policy.check_url(&self.url).map(drop)
    }

    fn run(self, cx: &mut Context) -> Result<Acted> {
        cx.link = cx.page()?.link_to(&self.url);
        cx.act(|page| page.navigate(&self.url, self.wait_until))
    }
}

/// Declares a tool that moves by so many pages in the tab's history.
macro_rules! history_tool {
    ($(#[$doc:meta])* $tool:ident, $name:literal, $pages:literal) => {
        $(#[$doc])*
        #[derive(Deserialize, JsonSchema)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        struct $tool {
            wait_until: Option<WaitUntil>,
        }

        impl Tool for $tool {
            const NAME: &str = $name;
            const KIND: Kind = Kind::Act;
            const ACTION: Action = Action::History($pages);
            const PARAMS: Parameters = &[("waitUntil", Param::Word)];
            const IMPACT: Impact = Impact::Harmless;
            type Output = Acted;

            fn run(self, cx: &mut Context) -> Result<Acted> {
                cx.act(|page| match $pages {
                    0 => page.reload(self.wait_until),
                    pages => page.traverse(pages, self.wait_until),
                })
            }
        }
    };
}

history_tool! {
    /// Go back one page.
    GoBack, "go_back", -1
}
history_tool! {
    /// Go forward one page.
    GoForward, "go_forward", 1
}
history_tool! {
    /// Load the page again. Refused if that would send a form again.
    Reload, "reload", 0
}
