//! How to sign in to a site, as some task once did.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::is_default;
use crate::model::script::step::Step;
use crate::model::text::template::{Slot, SlotKind};

/// The argument by which a sign-in's steps type the user's name.
pub(crate) const ACCOUNT: &str = "account";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "SignIn")]
pub(crate) struct SignIn {
    /// The user's name, which the steps type as `${ARG:account}`. In a flow it may be one of the flow's arguments.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub account: String,
    /// Where the steps begin.
    pub url: String,
    /// The task went to the form by itself, so the site may not put it in the way.
    #[serde(default, skip_serializing_if = "is_default")]
    pub first: bool,
    /// Each secret that it needs, and the origins where it was used.
    pub secrets: BTreeMap<String, Vec<String>>,
    pub steps: Vec<Step>,
    /// In a site's record: the side requests of its pages. A flow has them among its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(skip)]
    pub side: Vec<String>,
}

impl SignIn {
    /// Tells it from the site's other sign-ins: by the account, or by the secrets if the user's name is one of them.
    pub fn key(&self) -> String {
        let slots = self.secrets.keys().map(|name| Slot { kind: SlotKind::Secret, name }.to_string());
        if self.account.is_empty() { slots.collect() } else { self.account.clone() }
    }

    /// The one that is for `account`, or the site's only one if the account is not known. It never guesses among two.
    pub fn choose(known: Vec<Self>, account: Option<&str>) -> Option<Self> {
        let is_for = |it: &Self| {
            account
                .is_none_or(|name| it.account == name || (it.account.is_empty() && it.key().contains(name)))
        };
        let mut fitting = known.into_iter().filter(is_for);
        fitting.next().filter(|_| fitting.next().is_none())
    }
}
