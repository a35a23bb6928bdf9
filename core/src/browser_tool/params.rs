//! What `browser` takes. Which action takes which of these is in `routes.rs`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::mode::Mode;
use crate::model::script::step::Params;
use crate::model::script::target::Target;
use crate::page::console::Level;
use crate::page::pictures::{Area, Format};
use crate::page::{WaitUntil, storage};

/// Drive the browser: open a page, read it, act on it, and look at its requests, console, cookies and storage.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Browser {
    #[serde(skip_serializing)]
    pub(super) action: Action,
    /// A tab's id or label. Default: the current tab.
    page_id: Option<String>,
    /// For open and navigate, or a cookie's site.
    url: Option<String>,
    /// For open: `ui` needs a window, and `panel` a live view, from the host.
    mode: Option<Mode>,
    /// For open: a name to use as `pageId`.
    label: Option<String>,
    /// For open: false makes alerts wait for the dialog action too.
    auto_dialog: Option<bool>,
    wait_until: Option<WaitUntil>,
    /// Default: snapshot, which gives refs.
    read_mode: Option<ReadMode>,
    /// CSS, with `:visible` and `:has-text("…")`.
    // Every call's `selector` has become a `target` before it is read.
    #[serde(rename(deserialize = "target"), alias = "selector")]
    #[schemars(rename = "selector", with = "Option<String>")]
    selector: Option<Target>,
    /// For act.
    kind: Option<ActKind>,
    /// From a snapshot: `e12` or `@e12`.
    r#ref: Option<String>,
    /// An element's text, or a field's label.
    element: Option<String>,
    /// What to type, or to wait for.
    text: Option<String>,
    /// To press, such as `Control+a`. Or a storage key.
    key: Option<String>,
    /// The option to select, the files to upload, the pixels to scroll down, or a cookie's or a key's value.
    value: Option<Value>,
    from_ref: Option<String>,
    from_selector: Option<String>,
    to_ref: Option<String>,
    to_selector: Option<String>,
    /// For navigate, in place of a URL. waitFor waits for an element or a text, or else for a quiet network.
    r#type: Option<Move>,
    /// For network. Default: get.
    sub_action: Option<NetworkAction>,
    filter: Option<Filter>,
    /// Needs `confirm`.
    show_sensitive: Option<bool>,
    /// Default: get.
    console_sub_action: Option<ConsoleAction>,
    level: Option<Level>,
    fetch_url: Option<String>,
    fetch_method: Option<String>,
    fetch_headers: Option<BTreeMap<String, String>>,
    fetch_body: Option<Value>,
    full_page: Option<bool>,
    clip: Option<Area>,
    format: Option<Format>,
    /// For dialog.
    accept: Option<bool>,
    prompt_text: Option<String>,
    session_action: Option<SessionAction>,
    /// A cookie's name, or that of a HAR file.
    name: Option<String>,
    /// Which storage. Default: local.
    area: Option<storage::Area>,
    /// Needed for cookies.
    confirm: Option<bool>,
    /// For eval: JavaScript.
    code: Option<String>,
    /// For batch: calls of this tool, or steps as `{tool, params}`.
    steps: Option<Vec<Params>>,
    max_tokens: Option<usize>,
    /// Where a result that was cut short goes on.
    cursor: Option<usize>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "BrowserAction")]
pub(super) enum Action {
    Open,
    Read,
    Act,
    Navigate,
    Network,
    Console,
    Fetch,
    Screenshot,
    Dialog,
    Session,
    Eval,
    Diff,
    Batch,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ReadMode")]
pub(super) enum ReadMode {
    Snapshot,
    Dom,
    Markdown,
    Text,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ActKind")]
pub(super) enum ActKind {
    Click,
    Type,
    Press,
    Hover,
    Drag,
    Select,
    Scroll,
    Upload,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "NavigateType")]
pub(super) enum Move {
    Back,
    Forward,
    Reload,
    WaitFor,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "NetworkAction")]
pub(super) enum NetworkAction {
    Enable,
    Get,
    Clear,
    ExportHar,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ConsoleAction")]
pub(super) enum ConsoleAction {
    Enable,
    Get,
    Clear,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "SessionAction")]
pub(super) enum SessionAction {
    List,
    Close,
    Cookies,
    SetCookie,
    DeleteCookie,
    ClearCookies,
    GetStorage,
    SetStorage,
    ClearStorage,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "RequestFilter")]
struct Filter {
    resource_types: Option<Vec<String>>,
    url_pattern: Option<String>,
    exclude_urls: Option<Vec<String>>,
}
