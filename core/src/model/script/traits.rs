//! What a tool declares about itself. The rest of the core asks this, and never looks at a tool's name.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::step::{Params, Step};
use crate::model::requests::acts_by_get;
use crate::model::text::template::Syntax;
use crate::model::text::texts::{Texts, Visit, each_as};

/// What a tool is for, which decides what a report and a flow keep of it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    /// Does something, and reports what changed.
    #[default]
    Act,
    /// Does something, and returns a value.
    Compute,
    /// Returns data from the page, which may be the task's answer.
    Read,
    /// Shows the page to the caller, in lines that page text cannot forge.
    Look,
    /// Runs steps or manages a task, and cannot be a step itself.
    Call,
}
/// What a tool does.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Action {
    /// Goes to the address in its `url`.
    Open,
    /// Opens a page, and signs in there unless that has been done.
    SignIn,
    /// Moves by so many pages in the tab's history. By none, it loads the page again.
    History(i8),
    /// Lists or closes tabs.
    Tabs,
    Click,
    /// Presses the key in its `key`.
    Key,
    /// Gives the field in its `target` the value of its [`Param::Value`].
    Fill(Field),
    /// Fills each of its [`Param::Fields`].
    FillForm,
    Hover,
    Scroll,
    Drag,
    /// Answers a dialog of the browser's.
    Answer,
    /// Asks the site for a file or for data.
    Request,
    /// Reads or changes cookies or web storage.
    Storage,
    /// Calls a tool of the page's own, with the values in its [`Param::Value`].
    PageTool,
    /// Runs the caller's code in the page.
    Code,
    Wait(Awaited),
    /// Reads the page or shows it, and sends nothing.
    Read,
    /// Hands its parameters to a function, which runs steps of its own.
    Function {
        is_stored: bool,
    },
    /// Runs the caller's steps.
    Steps,
    /// Replays a stored flow.
    Flow,
    StartTask,
    /// Stands for a call of another tool.
    Relay,
    /// None of these. As a step, it is taken to be able to write.
    #[default]
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Field {
    Text,
    Choice,
    Toggle,
    File,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Awaited {
    /// An element, or the network.
    Page,
    /// A value of the caller's code.
    Code,
    Person,
}

impl Action {
    pub fn opens_page(self) -> bool {
        matches!(self, Self::Open | Self::SignIn)
    }

    /// Whether it works the page's controls, so that a banner can be in its way.
    pub fn uses_controls(self) -> bool {
        matches!(self, Self::Hover | Self::Drag | Self::Request) || self.presses() || self.fills()
    }

    /// Whether it can send a form.
    pub fn presses(self) -> bool {
        matches!(self, Self::Click | Self::Key)
    }

    pub fn fills(self) -> bool {
        matches!(self, Self::Fill(_) | Self::FillForm)
    }

    /// Whether it puts a field in a state, whatever the field held. A file may add to earlier ones.
    pub fn sets_field(self) -> bool {
        matches!(self, Self::Fill(Field::Text | Field::Choice | Field::Toggle))
    }

    pub fn types(self) -> bool {
        self == Self::Fill(Field::Text)
    }

    pub fn chooses(self) -> bool {
        self == Self::Fill(Field::Choice)
    }

    pub fn ticks(self) -> bool {
        self == Self::Fill(Field::Toggle)
    }

    pub fn uploads(self) -> bool {
        self == Self::Fill(Field::File)
    }

    pub fn waits(self) -> bool {
        matches!(self, Self::Wait(_))
    }

    pub fn runs_function(self) -> bool {
        matches!(self, Self::Function { .. })
    }

    /// Whether its step is a run of its own, which is given no secret's value.
    pub fn runs_steps(self) -> bool {
        self.runs_function() || self == Self::Flow
    }

    /// Whether it may write in ways that its requests do not show.
    pub fn runs_code(self) -> bool {
        matches!(self, Self::Code | Self::Wait(Awaited::Code)) || self.runs_function()
    }

    /// Whether it counts as a write even if it sent nothing.
    pub fn always_writes(self) -> bool {
        self.runs_code() || self == Self::PageTool
    }

    /// Whether it sends whatever a sign-in form or a person has to, which no recording foretells.
    pub fn may_sign_in(self) -> bool {
        matches!(self, Self::SignIn | Self::Wait(Awaited::Person))
    }
}

/// What a parameter is for. It decides how a placeholder in it is escaped, and whether a flow lifts it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Param {
    /// An element that the step works on.
    Target,
    /// The same, or a CSS selector as plain text.
    TargetOrCss,
    /// An element that the step only looks for.
    Marker,
    Url,
    /// A selector, or an object of them.
    Css,
    /// JavaScript.
    Code,
    Regex,
    /// What the step enters: a text, a choice, a state or files.
    Value,
    /// A list of fields, each with a `target` and a `value`.
    Fields,
    /// One of the tool's own words, such as a key's name.
    Word,
    /// The caller's data. It is plain text at any depth, whatever its keys are called.
    Opaque,
}

impl Param {
    /// Visits the strings of a parameter with this role, as a caller wrote it.
    pub fn each_text(self, value: &mut Value, visit: Visit) {
        match (self, value) {
            (Self::Target | Self::TargetOrCss | Self::Marker | Self::Fields, Value::Object(parts)) => {
                for (name, part) in parts {
                    let role = match name.as_str() {
                        "css" | "selector" => Self::Css,
                        "role" | "at" => Self::Word,
                        "target" | "within" | "has" => Self::Target,
                        _ => Self::Opaque,
                    };
                    role.each_text(part, visit);
                }
            }
            (Self::Fields, Value::Array(fields)) => {
                fields.iter_mut().for_each(|it| self.each_text(it, visit))
            }
            (Self::TargetOrCss | Self::Css, value) => each_as(value, Syntax::Css, visit),
            (Self::Url, value) => each_as(value, Syntax::Url, visit),
            (Self::Code, value) => each_as(value, Syntax::Script, visit),
            (Self::Regex, value) => each_as(value, Syntax::Regex, visit),
            (Self::Word, value) => each_as(value, Syntax::Word, visit),
            (Self::Target | Self::Marker | Self::Fields | Self::Value | Self::Opaque, value) => {
                value.each_text(visit)
            }
        }
    }

    pub fn is_element(self) -> bool {
        matches!(self, Self::Target | Self::TargetOrCss)
    }
}

/// By name. A parameter that is not listed is opaque.
pub(crate) type Parameters = &'static [(&'static str, Param)];

/// What a tool's result holds, where that matters to more than its caller.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Gives {
    /// An element's `text`, of which the parameter `match` picks a part.
    Text,
    /// `rows`, and their `total`.
    Rows,
    /// What code returned, as `value`.
    Value,
    /// The page's digest, with its address and its messages.
    Digest,
    /// A picture, with its base64 as `data`.
    Picture,
    #[default]
    Other,
}

/// What a model's client is told that a call can do.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Impact {
    /// It changes nothing: not a site, a file or the store's flows.
    None,
    /// It moves about, waits or adds a file.
    Harmless,
    Destructive,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Traits {
    pub kind: Kind,
    pub action: Action,
    pub params: Parameters,
    pub gives: Gives,
}

impl Traits {
    pub fn role(&self, name: &str) -> Param {
        match name {
            // Short for a `target` with `css`, in any tool.
            "selector" => Param::Css,
            "tab" => Param::Word,
            _ => self.params.iter().find(|(it, _)| *it == name).map_or(Param::Opaque, |(_, role)| *role),
        }
    }

    /// The name of its parameter with this role.
    pub fn param(&self, role: Param) -> Option<&'static str> {
        self.params.iter().find(|(_, it)| *it == role).map(|(name, _)| *name)
    }

    /// The one text that the step enters.
    pub fn value<'a>(&self, step: &'a Step) -> Option<&'a str> {
        step.text_param(self.param(Param::Value)?)
    }

    /// That text, if the step types it.
    pub fn typed<'a>(&self, step: &'a Step) -> Option<&'a str> {
        self.value(step).filter(|_| self.action.types())
    }

    /// What the step enters in each field that it names. A box's state is nothing that a site is sent.
    pub fn entered<'a>(&self, params: &'a Params) -> Vec<&'a Value> {
        let given = |role| params.get(self.param(role)?);
        match given(Param::Fields).and_then(Value::as_array) {
            Some(fields) => fields.iter().map(|field| &field["value"]).collect(),
            None => Vec::from_iter(given(Param::Value).filter(|_| !self.action.ticks())),
        }
    }

    /// The place of what it enters in its `n`th field.
    pub fn entered_mut<'a>(&self, params: &'a mut Params, n: usize) -> Option<&'a mut Value> {
        match self.param(Param::Fields) {
            Some(fields) => params.get_mut(fields)?.get_mut(n)?.get_mut("value"),
            None => params.get_mut(self.param(Param::Value)?),
        }
    }

    /// Whether a call of it by itself is no step: it is not recorded as one, and a halt is its result.
    pub fn stands_alone(&self) -> bool {
        self.kind == Kind::Call || self.action == Action::Flow
    }

    /// Whether a step of it has its requests recorded, and is held to them in a replay.
    pub fn is_held(&self) -> bool {
        let downloads = self.action == Action::Request && self.param(Param::Target).is_some();
        let acts = self.kind == Kind::Act || self.action == Action::PageTool;
        (acts || downloads) && !self.action.may_sign_in() && !self.action.runs_code()
    }

    /// Whether it can run once the session has lost its tabs.
    pub fn needs_no_tab(&self) -> bool {
        self.action.opens_page()
            || self.action == Action::Flow
            || (self.action == Action::Tabs && self.kind == Kind::Look)
    }

    /// Whether the step has to count as a write when nobody saw what came of it.
    pub fn could_write(&self, step: &Step) -> bool {
        match self.action {
            // Going to an address sends a GET.
            Action::Open => step.text_param("url").is_some_and(acts_by_get),
            Action::SignIn | Action::Read | Action::Wait(Awaited::Page) => false,
            _ => true,
        }
    }
}
