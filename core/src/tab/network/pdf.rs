//! A full browser would show a PDF in a viewer that no tool can read. It is made to download it, as the headless
//! shell does.

use crate::cdp::protocol::fetch::{ContinueRequest, ContinueResponse, Header, RequestPaused};
use crate::cdp::{Channel, Pending};

/// Lets a page's answer go on, which was held only for this.
pub(crate) fn pass_answer(from: &Channel, paused: RequestPaused, main_frame: &str) -> Pending {
    let RequestPaused { request_id, frame_id, response_status_code, response_headers: mut headers, .. } =
        paused;
    let is_pdf =
        |it: &Header| it.name.eq_ignore_ascii_case("content-type") && it.value.starts_with("application/pdf");
    if frame_id != main_frame || !headers.iter().any(is_pdf) {
        return from.send(ContinueRequest::unchanged(request_id));
    }
    let name = "Content-Disposition".to_owned();
    let former = headers.extract_if(.., |it| it.name.eq_ignore_ascii_case(&name)).last();
    let file_name = former.as_ref().and_then(|it| it.value.split_once(';')).map_or("", |(_, rest)| rest);
    headers.push(Header { name, value: format!("attachment;{file_name}") });
    from.send(ContinueResponse { request_id, response_code: response_status_code, response_headers: headers })
}
