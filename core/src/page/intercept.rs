//! Holds requests that the host's policy must rule on before they leave.

use serde::Deserialize;
use serde_json::json;

use super::Settings;
use crate::cdp::{Channel, Event};

/// Interception costs each request a round trip, so it is on only when something needs it.
pub(super) fn enable(channel: &Channel, settings: &Settings) {
    if settings.policy.allowed_origins.is_some() {
        // A service worker's own requests would not be held.
        channel.send("Network.setBypassServiceWorker", json!({"bypass": true}));
        channel.send("Fetch.enable", json!({}));
    }
}

/// A request that the policy stopped.
pub(super) struct Blocked {
    pub url: String,
    /// The frame that it would have navigated.
    pub navigating: Option<String>,
}

pub(super) fn rule_on(from: &Channel, event: Event, settings: &Settings) -> Option<Blocked> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Paused {
        request_id: String,
        request: Asked,
        frame_id: String,
        resource_type: String,
    }
    #[derive(Deserialize)]
    struct Asked {
        url: String,
    }

    let Paused { request_id, request, frame_id, resource_type } = event.parse()?;
    if settings.policy.allows_origin_of(&request.url) {
        from.send("Fetch.continueRequest", json!({"requestId": request_id}));
        return None;
    }
    // An aborted navigation leaves the page as it was, where any other reason shows an error page.
    from.send("Fetch.failRequest", json!({"requestId": request_id, "errorReason": "Aborted"}));
    Some(Blocked { url: request.url, navigating: (resource_type == "Document").then_some(frame_id) })
}
