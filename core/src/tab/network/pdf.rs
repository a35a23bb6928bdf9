//! A full browser would show a PDF in a viewer that no tool can read. It is made to download it, as the headless
//! shell does.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::cdp::{Channel, Event, Pending};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct HeldAnswer {
    request_id: String,
    frame_id: String,
    response_status_code: Option<u16>,
    response_error_reason: Option<String>,
    response_headers: Vec<Header>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    name: String,
    value: String,
}

/// Answers `Fetch.requestPaused`, unless it is for a request that has yet to leave.
pub(super) fn pass_answer(from: &Channel, event: Event, main_frame: &str) -> Option<Pending> {
    let HeldAnswer {
        request_id,
        frame_id,
        response_status_code: status,
        response_error_reason,
        response_headers: mut headers,
    } = event.parse()?;
    if status.is_none() && response_error_reason.is_none() {
        return None;
    }
    let is_pdf =
        |it: &Header| it.name.eq_ignore_ascii_case("content-type") && it.value.starts_with("application/pdf");
    if frame_id != main_frame || !headers.iter().any(is_pdf) {
        return Some(from.send("Fetch.continueRequest", json!({"requestId": request_id})));
    }
    let name = "Content-Disposition".to_owned();
    let former = headers.extract_if(.., |it| it.name.eq_ignore_ascii_case(&name)).last();
    let file_name = former.as_ref().and_then(|it| it.value.split_once(';')).unwrap_or_default().1;
    headers.push(Header { name, value: format!("attachment;{file_name}") });
    let params = json!({"requestId": request_id, "responseCode": status, "responseHeaders": headers});
    Some(from.send("Fetch.continueResponse", params))
}
