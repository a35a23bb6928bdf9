//! The `Target` and `Inspector` domains.

use super::{commands, params, received};

commands! {
    CreateBrowserContext = "Target.createBrowserContext" { dispose_on_detach: bool } -> CreatedContext;
    DisposeBrowserContext = "Target.disposeBrowserContext" {};
    CreateTarget = "Target.createTarget" { url: &'static str } -> CreatedTarget;
    CloseTarget = "Target.closeTarget" { target_id: String };
    DetachFromTarget = "Target.detachFromTarget" { session_id: String };
    SetAutoAttach = "Target.setAutoAttach" {
        auto_attach: bool,
        wait_for_debugger_on_start: bool,
        flatten: bool,
        filter: Vec<FilterEntry>,
    };
}

params! { FilterEntry { #[serde(rename = "type")] kind: &'static str } }

received! {
    CreatedContext { browser_context_id: String }
    CreatedTarget { target_id: String }
    TargetInfo {
        target_id: String,
        #[serde(rename = "type")]
        kind: String,
        opener_id: Option<String>,
        parent_frame_id: Option<String>,
        browser_context_id: Option<String>,
        /// From the extension: the page that a popup asked for before it could be held.
        escaped: Option<String>,
    }
    AttachedToTarget = "Target.attachedToTarget" { session_id: String, target_info: TargetInfo }
    DetachedFromTarget = "Target.detachedFromTarget" {
        session_id: String,
        target_id: Option<String>,
        /// From the extension: why a tab that has not closed is no longer the session's.
        withdrawn: Option<String>,
    }
    TargetCrashed = "Inspector.targetCrashed" {}
}

impl SetAutoAttach {
    /// Attaches to new targets of these types, paused, so that nothing they do is missed.
    pub fn paused(kinds: &[&'static str]) -> Self {
        let filter = kinds.iter().map(|kind| FilterEntry { kind }).collect();
        Self { auto_attach: true, wait_for_debugger_on_start: true, flatten: true, filter }
    }
}
