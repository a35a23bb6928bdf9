//! `note_quirk`, and what a quirk may be.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::applying::Applied;
use super::learning::own_target;
use crate::error::{Error, Result};
use crate::model::memory::site::Quirk;
use crate::model::script::step::Step;
use crate::model::script::target::{Query, Target};
use crate::model::script::traits::{Action, Kind};
use crate::model::text::meaning::{is_irreversible, says};
use crate::model::text::naming::slug;
use crate::model::text::quote;
use crate::model::to_json;
use crate::steps::{Context, Tool, Workspace};

/// Besides what is irreversible, a site may do these on a GET, which blocking writes does not stop.
const COMMITTING: [&str; 4] = ["buy", "purchase", "order", "send"];
const MOST_STEPS: usize = 4;
const LONGEST_DESCRIPTION: usize = 200;
const LARGEST_QUIRK: usize = 2000;

/// Remember something odd about a site, such as a banner that eats the first click. From now on its steps run by
/// themselves before the first interaction with each page, with writes blocked.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NoteQuirk {
    /// What is odd, in a sentence.
    description: String,
    /// Up to 4 of `click`, `hover`, `scroll`, and `press_key` with Escape. Targets cannot be refs.
    #[serde(default)]
    steps: Vec<Move>,
    /// The steps run only if this is on show. Default: the first step's target.
    when: Option<Target>,
    /// Any page of the site. Default: the current page.
    url: Option<String>,
    /// It holds only for pages with that page's path pattern.
    #[serde(default, rename = "pageOnly")]
    page_only: bool,
    /// It replaces a quirk of the same name. Default: from the description.
    name: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Move")]
struct Move {
    tool: String,
    params: serde_json::Map<String, Value>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Noted {
    text: String,
    origin: String,
    quirk: Quirk,
}

impl Tool for NoteQuirk {
    const NAME: &str = "note_quirk";
    const KIND: Kind = Kind::Call;
    type Output = Noted;

    fn run(self, cx: &mut Context) -> Result<Noted> {
        let place = super::place_asked(cx, self.url.as_deref())?;
        let description = self.description.trim().to_owned();
        if description.is_empty() || description.chars().count() > LONGEST_DESCRIPTION {
            return Err(Error::bad_input(format!("describe it in 1 to {LONGEST_DESCRIPTION} characters.")));
        }
        if self.steps.len() > MOST_STEPS {
            return Err(Error::bad_input(format!(
                "a quirk has at most {MOST_STEPS} steps. Longer work is a flow."
            )));
        }
        let read =
            |(i, step)| harmless(step, cx.workspace).map_err(|error| error.within(format_args!("step {i}")));
        let steps: Vec<Step> = self.steps.into_iter().enumerate().map(read).collect::<Result<_>>()?;
        let when = self.when.as_ref().map(lasting).transpose()?;
        let when =
            when.or_else(|| steps.first().and_then(|it| own_target(it, &cx.workspace.catalogue.traits(it))));
        if when.is_none() && !steps.is_empty() {
            return Err(Error::bad_input(
                "its first step has no target. Give \"when\": what shows that it is needed.",
            ));
        }
        let name = slug(self.name.as_deref().unwrap_or(&description));
        let quirk =
            Quirk { name, description, pattern: self.page_only.then_some(place.pattern), when, steps };
        let json = to_json(&quirk);
        let text = json.to_string();
        if text.contains("${") || cx.workspace.vault.lock().redact_json(json.clone()) != json {
            return Err(Error::bad_input("a quirk may hold no secret and no placeholder."));
        }
        if text.len() > LARGEST_QUIRK {
            return Err(Error::bad_input("it is too long to keep. Use shorter targets."));
        }
        cx.workspace.store()?.add_quirk(&place.origin, &quirk)?;
        cx.workspace.state::<Applied>().start_over();
        Ok(Noted { text: format!("noted {quirk}"), origin: place.origin, quirk })
    }
}

fn harmless(Move { tool, params }: Move, workspace: &mut Workspace) -> Result<Step> {
    let mut step = Step::new(&tool, params.into());
    let traits = workspace.catalogue.traits(&step);
    let allowed: &[&str] = match traits.action {
        Action::Click | Action::Hover => &["target", "selector"],
        Action::Scroll => &["target", "selector", "dx", "dy"],
        Action::Key if step.text_param("key") == Some("Escape") => &["key"],
        _ => return Err(Error::bad_input("a quirk may only click, hover, scroll or press Escape.")),
    };
    if let Some(key) = step.params.keys().find(|key| !allowed.contains(&key.as_str())) {
        return Err(Error::bad_input(format!("in a quirk, {tool} takes no {}.", quote(key, 40))));
    }
    workspace.validate(&step)?;
    if let Some(target) = own_target(&step, &traits) {
        if is_harmful(&target.to_string()) {
            return Err(Error::not_allowed(format!("{target} may change something, and a quirk must not.")));
        }
        step.params.shift_remove("selector");
        step.params.insert("target".to_owned(), to_json(lasting(&target)?));
    }
    Ok(step)
}

/// Nobody watches a quirk's steps, so they never settle for a name that is merely alike.
fn lasting(target: &Target) -> Result<Target> {
    let query = target.query().filter(|_| target.is_durable()).ok_or_else(|| {
        Error::bad_input("a ref ends with its page. Name the element by its role and name, its text or CSS.")
    })?;
    let is_worded =
        query.css.is_none() && query.test_id.is_none() && (query.role.is_none() || query.name.is_some());
    Ok(Query { exact: is_worded, ..query.clone() }.into())
}

pub(super) fn is_harmful(text: &str) -> bool {
    is_irreversible(text) || says(text, &COMMITTING)
}
