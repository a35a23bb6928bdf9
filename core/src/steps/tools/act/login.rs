//! `login`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::{Code, Error, Result};
use crate::model::config::Policy;
use crate::model::script::step::Params;
use crate::model::script::target::Target;
use crate::model::script::traits::{Action, Kind, Param, Parameters};
use crate::model::text::pattern::origin_of;
use crate::model::text::template::{Slot, SlotKind};
use crate::model::values::Scalar;
use crate::page::{Chord, Click, Page};
use crate::steps::tools::acted::Acted;
use crate::steps::{Catalogue, Context, Tool};

pub(in crate::steps::tools) fn register(catalogue: &mut Catalogue) {
    catalogue.add::<Login>();
}

/// Sign in with named secrets, unless already signed in. It never tries twice.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Login {
    url: String,
    fields: Vec<Credential>,
    /// What to click. Default: Enter in the last field.
    submit: Option<Target>,
    /// Something that only a signed-in page shows.
    marker: Target,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("properties" = {
    "target": {"$ref": "#/$defs/Target"},
    "secret": {"type": "string", "description": "The name of the secret to type."},
    "value": {"type": "string", "description": "In place of `secret`, for what is not one, such as a user name."},
}, "required" = ["target"]))]
struct Credential {
    target: Target,
    value: Scalar,
}

/// Rewrites a secret's name as its slot, so that it is checked, bound and recorded as any other is. Fields
/// may also be given as `{"Label": "secret"}`.
fn expand_secret_names(params: &mut Params) {
    let Some(fields) = params.get_mut("fields") else { return };
    if let Value::Object(by_label) = fields {
        *fields = by_label
            .iter()
            .map(|(label, secret)| json!({"target": {"label": label}, "secret": secret}))
            .collect();
    }
    for field in fields.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
        if let Some(name) =
            field.get("secret").and_then(Value::as_str).filter(|_| !field.contains_key("value"))
        {
            let slot = if name.starts_with("${SECRET:") {
                name.to_owned()
            } else {
                Slot { kind: SlotKind::Secret, name }.to_string()
            };
            field.shift_remove("secret");
            field.insert("value".to_owned(), slot.into());
        }
    }
}

impl Tool for Login {
    const NAME: &str = "login";
    const KIND: Kind = Kind::Act;
    const ACTION: Action = Action::SignIn;
    const PARAMS: Parameters = &[
        ("url", Param::Url),
        ("fields", Param::Fields),
        ("submit", Param::Marker),
        ("marker", Param::Marker),
    ];
    type Output = Acted;

    fn expand(params: &mut Params) {
        expand_secret_names(params);
    }

    fn check(&self, policy: &Policy) -> Result<()> {
        if self.fields.is_empty() {
            return Err(Error::bad_input(
                "there are no fields. Give each one's target and its secret's name.",
            ));
        }
        policy.check_url(&self.url).map(drop)
    }

    fn run(self, cx: &mut Context) -> Result<Acted> {
        let page = cx.page()?;
        page.navigate(&self.url, None)?;
        if self.is_signed_in(page)? {
            return Ok(cx.act(|_| Ok(()))?.saying("already signed in".to_owned()));
        }
        // A new one-time code does not make a refused password another.
        let is_code =
            |value: &String| cx.prepared.iter().flat_map(|it| &it.codes).any(|it| it.code == *value);
        let values = self.fields.iter().map(|field| field.value.0.clone()).filter(|value| !is_code(value));
        let attempt = (origin_of(&self.url), values.collect());
        cx.workspace.roles.credentials.check_untried(&attempt)?;
        let page = cx.page()?;
        page.refuse_literal_passwords();
        self.fields.iter().try_for_each(|field| page.type_text(&field.target, &field.value.0))?;
        let before = page.trace.ledger.bookmark();
        let outcome = self.submit(page);
        if outcome.is_err() && page.trace.ledger.has_sent_since(before) {
            cx.workspace.roles.credentials.refused.push(attempt);
        }
        outcome?;
        cx.act(|_| Ok(())).map(|acted| acted.saying("signed in".to_owned()))
    }
}

impl Login {
    /// Waits for the page to show either the marker or the form.
    fn is_signed_in(&self, page: &mut Page) -> Result<bool> {
        let until = page.patience();
        loop {
            let (marker, form) =
                (page.census(&self.marker)?.visible > 0, page.census(&self.fields[0].target)?.visible > 0);
            if marker && form {
                let message = format!(
                    "{} shows beside the login form, so it proves nothing. Choose a marker that only a signed-in page has.",
                    self.marker
                );
                return Err(Error::bad_input(message));
            }
            if marker || form || until.passed() {
                return Ok(marker);
            }
            page.pause(until)?;
        }
    }

    fn submit(&self, page: &mut Page) -> Result<()> {
        match &self.submit {
            Some(button) => page.click(button, &Click::default())?,
            None => page.press_key(&Chord::parse("Enter")?, None)?,
        }
        let until = page.patience();
        while page.look_once(|page| page.census(&self.marker))?.visible == 0 {
            if until.passed() {
                let message = format!(
                    "the form was sent once, and {} did not appear. Do not try again: ask a person.",
                    self.marker
                );
                return Err(Error::new(Code::LoginFailed, message));
            }
            page.pause(until)?;
        }
        Ok(())
    }
}
