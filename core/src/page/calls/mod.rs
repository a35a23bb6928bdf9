//! What can be asked of the page script, and what it answers.
//!
//! Each entry point is one type, whose fields are its request. `scripts/generate` turns these types into TypeScript
//! declarations, to which `tsc` holds the script's own functions.

mod act;
mod brief;
mod dom;
#[cfg(feature = "internals")]
mod interface;
mod locate;
mod observe;
mod person;
mod settle;
mod storage;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use act::*;
pub(crate) use brief::Brief;
pub(crate) use dom::*;
#[cfg(feature = "internals")]
pub(crate) use interface::script_interface;
pub(crate) use locate::*;
pub(crate) use observe::*;
pub(crate) use person::*;
pub(crate) use settle::*;
pub(crate) use storage::*;

/// Something to ask of a document.
pub(crate) trait Call: Serialize {
    const NAME: &'static str;
    type Reply: DeserializeOwned;
}

/// Something to do with an element, in the same evaluation that finds it. See [`Act`].
pub(crate) trait Operation: Serialize {
    const NAME: &'static str;
    /// What it gives if the element is ready.
    type Reply: DeserializeOwned;
}

/// Something to ask of a node that only the browser can name.
pub(crate) trait NodeCall: Serialize {
    const NAME: &'static str;
    type Reply: DeserializeOwned;
}

/// Declares entry points, each as `Trait Name = "nameInScript" { request } -> Reply;`.
macro_rules! entry_points {
    (@reply) => { () };
    (@reply $reply:ty) => { $reply };
    ($($(#[$meta:meta])* $kind:ident $name:ident = $in_script:literal $fields:tt $(-> $reply:ty)?;)*) => {
        $(
            crate::cdp::protocol::params! { #[derive(schemars::JsonSchema)] $(#[$meta])* $name $fields }

            impl super::$kind for $name {
                const NAME: &'static str = $in_script;
                type Reply = entry_points!(@reply $($reply)?);
            }
        )*

        #[cfg(feature = "internals")]
        pub(super) fn describe(interface: &mut super::Interface) {
            $(interface.add::<$name, entry_points!(@reply $($reply)?)>(stringify!($kind), $in_script);)*
        }
    };
}

/// Declares parts of replies, each as `Name { fields }`.
macro_rules! replies {
    ($($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $kind:ty),* $(,)? })*) => {$(
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase")]
        $(#[$meta])*
        pub(crate) struct $name { $($(#[$field_meta])* pub $field: $kind,)* }
    )*};
}

#[cfg(feature = "internals")]
use interface::Interface;
use {entry_points, replies};
