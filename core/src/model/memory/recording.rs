//! What happened during a task. Text that came from a page is stored as a template, with secrets as slots.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::site::Setting;
use crate::model::changes::{Alert, Effect, Wall};
use crate::model::requests::{Exchange, Refusal};
use crate::model::script::likeness::Likeness;
use crate::model::script::step::{Identity, Step};
use crate::model::script::target::Target;
use crate::model::script::traits::{Action, Gives, Kind, Traits};
use crate::model::text::texts::texts;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Recording {
    /// The version of this format.
    pub version: u32,
    pub intent: String,
    pub entries: Vec<Entry>,
    /// How many calls the task took.
    #[serde(default)]
    pub calls: u32,
    /// No task was started, so nobody has said what it was for or that it worked.
    #[serde(default)]
    pub unprompted: bool,
    /// By origin: whom the session had signed in as. The name is empty if the form asked for none.
    #[serde(default)]
    pub accounts: BTreeMap<String, String>,
}

/// What a step's input was to the site, which says what its requests are likely to be.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Gesture {
    /// It opened an address, waited or read.
    #[default]
    None,
    /// It followed a link, opened a panel or a tab, hovered or scrolled.
    Browse,
    /// It worked a search form.
    Search,
    /// It typed, chose, ticked or uploaded.
    Fill,
    /// It pressed a button or a key, or ran code.
    Press,
}

/// One step, or one field of a form.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Entry {
    pub step: Step,
    pub kind: Kind,
    /// Those of its tool. They are not stored, and the compiler looks them up.
    #[serde(skip)]
    pub traits: Traits,
    pub ok: bool,
    pub effect: Effect,
    pub url_before: String,
    pub url_after: String,
    /// The tab that was current afterwards.
    pub tab: String,
    /// One for each target that the step named.
    pub elements: Vec<Facts>,
    /// For `navigate`: a link on the page before that led to the same address.
    pub link: Option<Facts>,
    pub gesture: Gesture,
    /// Their fields keep only the values that the task used, and words.
    pub requests: Vec<Exchange>,
    pub refusal: Option<Refusal>,
    /// What the page asked for afterwards.
    pub wall: Option<Wall>,
    /// The page that it opened was asked for with a cookie.
    pub sent_cookie: bool,
    /// It opened a dialog of the page's own.
    pub opened_modal: bool,
    /// Its last requests started after it had ended.
    pub ended_early: bool,
    pub alerts: Vec<Remark>,
    /// What the last `confirm` or `prompt` during it asked.
    pub question: Option<String>,
    /// How many rows it extracted.
    pub rows: Option<u64>,
    /// The first values that it extracted, by their place in its result: `rows.0.title`.
    pub cells: Vec<(String, String)>,
    /// The start of the text that it read.
    pub text: Option<String>,
    /// The origins where it used each secret.
    pub secrets: BTreeMap<String, Vec<String>>,
}

// Its step is the caller's own template, and has its own visitor.
texts!(Entry {
    url_before, url_after, elements, link, requests, refusal, alerts, question, cells, text;
    step, traits, kind, ok, effect, tab, gesture, wall, sent_cookie, opened_modal, ended_early, rows, secrets
});

/// A message that the page showed after a step.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Remark {
    pub text: String,
    pub error: bool,
}

texts!(Remark { text; error });

impl From<&Alert> for Remark {
    fn from(alert: &Alert) -> Self {
        Self { text: alert.text.clone(), error: alert.error }
    }
}

/// What is known of an element that a step used.
#[derive(Debug, Clone, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Facts {
    pub identity: Identity,
    /// Empty unless recording.
    pub likeness: Likeness,
    /// The name of the text field, if it is one.
    pub label: Option<String>,
    pub password: bool,
    /// The form sets a password, rather than checking one.
    pub new_password: bool,
    /// The caller's target matched its whole name.
    pub exact: bool,
    /// So did its `within` and `has`.
    pub narrowed_exactly: bool,
    /// What a text field or a native list showed before the step.
    pub held: Option<String>,
    /// Whether a checkbox or a toggle was on before the step.
    pub checked: Option<bool>,
    /// Whether the panel that it controls was open before the step.
    pub expanded: Option<bool>,
    /// The click turned that toggle or that panel.
    pub flipped: bool,
    /// The dialog or the banner that holds it.
    pub overlay: Option<Target>,
    /// The click made that go away.
    pub closed_overlay: bool,
    /// It was in the page, and hidden, until the last click.
    pub revealed: bool,
    /// It is a search field, or in a search form.
    pub searches: bool,
    /// It sends a form.
    pub submits: bool,
    /// The field asks for a one-time code.
    pub code: bool,
    /// What the page sends in place of what was entered: options' values, or files' names.
    pub sends: Vec<String>,
    /// Its row's texts and data, or its options' values: what an address may call its record or its choice.
    pub keys: Vec<String>,
    /// Durable targets, best first. Empty unless recording.
    pub targets: Vec<Target>,
    pub href: Option<String>,
    /// The page's own controls that bore the text before it was typed here: a menu, not a search result.
    pub standing: Vec<Standing>,
    #[serde(skip_serializing)]
    pub setting: Setting,
}

texts!(Facts {
    identity, likeness, label, held, overlay, sends, keys, targets, href, standing;
    password, new_password, exact, narrowed_exactly, checked, expanded, flipped, closed_overlay, revealed, searches,
    submits, code, setting
});

#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
pub(crate) struct Standing {
    pub name: String,
    pub href: Option<String>,
}

texts!(Standing { name, href });

impl Entry {
    pub fn action(&self) -> Action {
        self.traits.action
    }

    /// The template of the text that it typed.
    pub fn typed(&self) -> Option<&str> {
        self.traits.typed(&self.step)
    }

    /// Each text, choice and file that it entered.
    pub fn entered(&self) -> Vec<&Value> {
        self.traits.entered(&self.step.params)
    }

    /// Whether it read an element's text.
    pub fn reads_text(&self) -> bool {
        self.traits.gives == Gives::Text
    }

    /// Whether the site or the page turned down what the step submitted. A wall may be the task's next page.
    pub fn was_refused(&self) -> bool {
        match self.refusal {
            Some(Refusal::Status(_) | Refusal::Body(..)) => true,
            // Words alone are no ground for dropping a commit from a flow.
            Some(Refusal::Message(_)) => {
                self.alerts.iter().any(|alert| alert.error) || self.commits().any(|it| it.refusal().is_some())
            }
            Some(Refusal::Wall(_)) | None => false,
        }
    }

    pub fn commits(&self) -> impl Iterator<Item = &Exchange> {
        self.requests.iter().filter(|request| request.is_commit())
    }

    /// Its one element.
    pub fn element(&self) -> Option<&Facts> {
        self.elements.first()
    }

    /// What its element is called.
    pub fn name(&self) -> &str {
        self.element().and_then(|it| it.identity.name.as_deref()).unwrap_or_default()
    }
}
