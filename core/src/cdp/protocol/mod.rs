//! The part of the DevTools protocol that Wellworn uses, as types. Only the fields that it needs are declared.

pub(crate) mod browser;
pub(crate) mod dom;
pub(crate) mod emulation;
pub(crate) mod fetch;
pub(crate) mod input;
pub(crate) mod network;
pub(crate) mod page;
pub(crate) mod relay;
pub(crate) mod runtime;
pub(crate) mod target;
pub(crate) mod web_mcp;

use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

/// A command, whose fields are its parameters.
pub(crate) trait Command: Serialize {
    const METHOD: &'static str;
    type Reply: DeserializeOwned;
}

/// An event's parameters.
pub(crate) trait EventParams: DeserializeOwned {
    const METHOD: &'static str;
}

/// The reply to a command that has nothing to say.
pub(crate) type Done = IgnoredAny;

/// Declares a struct that is sent as JSON. `name?: T` is an `Option` that is left out when it is `None`, since the
/// browser refuses a null.
macro_rules! params {
    (
        $(#[$meta:meta])*
        $name:ident { $($(#[$field_meta:meta])* $field:ident $(?: $optional:ty)? $(: $required:ty)?),* $(,)? }
    ) => {
        #[derive(serde::Serialize)]
        #[serde(rename_all = "camelCase")]
        $(#[$meta])*
        pub(crate) struct $name {$(
            $(#[$field_meta])*
            $(#[serde(skip_serializing_if = "Option::is_none")] pub $field: Option<$optional>,)?
            $(pub $field: $required,)?
        )*}
    };
}

/// Declares commands, each as `Name = "Domain.method" { parameters } -> Reply;`. The reply is [`Done`] by default.
macro_rules! commands {
    (@reply) => { super::Done };
    (@reply $reply:ty) => { $reply };
    ($($(#[$meta:meta])* $name:ident = $method:literal $fields:tt $(-> $reply:ty)?;)*) => {$(
        super::params! { $(#[$meta])* $name $fields }

        impl super::Command for $name {
            const METHOD: &'static str = $method;
            type Reply = commands!(@reply $($reply)?);
        }
    )*};
}

/// Declares what the browser sends, each as `Name { fields }`, or for an event `Name = "Domain.method" { fields }`.
macro_rules! received {
    ($(
        $(#[$meta:meta])*
        $name:ident $(= $method:literal)? { $($(#[$field_meta:meta])* $field:ident: $kind:ty),* $(,)? }
    )*) => {$(
        #[derive(serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        $(#[$meta])*
        pub(crate) struct $name { $($(#[$field_meta])* pub $field: $kind,)* }

        $(impl super::EventParams for $name {
            const METHOD: &'static str = $method;
        })?
    )*};
}

pub(crate) use params;
use {commands, received};
