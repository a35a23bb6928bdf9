//! The macros that every store has. They work on any site, with writes blocked.

use serde_json::{Value, json};

use crate::model::memory::flow::SideEffects;
use crate::model::memory::macros::{Macro, Parameter, ParameterType};
use crate::model::script::step::FORMAT;
use crate::store::StoredMacro;

/// Stands for a built-in's origin. No stored macro can have it, as it is not one.
pub(super) const ANY_SITE: &str = "*";

pub(super) fn named(name: &str) -> Option<StoredMacro> {
    all().find(|it| it.definition.name == name)
}

pub(super) fn all() -> impl Iterator<Item = StoredMacro> {
    use ParameterType::{Integer, Object, String};

    let url = || optional("url", String, "A page to open first.", None);
    let fields = || optional("fields", Object, "As for extract. A table needs none.", None);
    let container = || required("container", String, "A CSS selector for each row, or for a table.");
    let limit = || optional("limit", Integer, "The most rows to give.", Some(json!(1000)));
    [
        define(
            "page-affordances",
            "List what can be done on the page: its fields, buttons and links, each with a ref.",
            include_str!("page_affordances.js"),
            [url()],
        ),
        define(
            "paginated-extract",
            "Extract rows from page after page, following Next or a pager to its end.",
            include_str!("paginated_extract.js"),
            [
                url(),
                container(),
                fields(),
                limit(),
                optional(
                    "next",
                    String,
                    "A selector for the control. Default: a link or button named Next.",
                    None,
                ),
                optional("maxPages", Integer, "The most pages to read.", Some(json!(20))),
            ],
        ),
        define(
            "scroll-and-collect",
            "Scroll a feed or a virtual list to its end, and collect each distinct row once.",
            include_str!("scroll_and_collect.js"),
            [
                url(),
                container(),
                fields(),
                limit(),
                optional("maxScrolls", Integer, "The most times to scroll.", Some(json!(100))),
            ],
        ),
    ]
    .into_iter()
}

fn define<const N: usize>(
    name: &str,
    description: &str,
    code: &str,
    params: [(String, Parameter); N],
) -> StoredMacro {
    let definition = Macro {
        version: FORMAT,
        name: name.to_owned(),
        description: description.to_owned(),
        origin: ANY_SITE.to_owned(),
        params: params.into(),
        side_effects: SideEffects::ReadOnly,
        code: code.to_owned(),
    };
    StoredMacro { definition, approved: None }
}

fn required(name: &str, kind: ParameterType, description: &str) -> (String, Parameter) {
    (
        name.to_owned(),
        Parameter { kind, description: Some(description.to_owned()), required: None, default: None },
    )
}

fn optional(
    name: &str,
    kind: ParameterType,
    description: &str,
    default: Option<Value>,
) -> (String, Parameter) {
    let (name, param) = required(name, kind, description);
    (name, Parameter { required: Some(false), default, ..param })
}
