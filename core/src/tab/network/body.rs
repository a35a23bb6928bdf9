//! Reads what a request carries, as far as the browser gives it.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::cdp::protocol::network::{Headers, Request, header};
use crate::model::requests::{Body, Sent};

/// Bodies are read on the thread that serves the whole browser.
const LARGEST_BODY: usize = 4 << 20;

pub(super) fn sent(request: &Request) -> Sent {
    sent_with(&request.method, &request.url, &request.headers, body_of(request))
}

pub(super) fn sent_with(method: &str, url: &str, headers: &Headers, body: Body) -> Sent {
    Sent::new(method, url, header(headers, "content-type").map_or("", String::as_str), body)
}

fn body_of(Request { post_data, has_post_data, post_data_entries, .. }: &Request) -> Body {
    let (stated, parts) =
        (post_data.as_deref().unwrap_or(""), || post_data_entries.iter().map(|it| it.bytes.as_deref()));
    if stated.len().max(parts().flatten().map(str::len).sum()) > LARGEST_BODY {
        return Body { text: String::new(), is_partial: true };
    }
    if !stated.is_empty() {
        return Body { text: stated.to_owned(), is_partial: parts().any(|part| part.is_none()) };
    }
    // `postData` leaves out a body that is not UTF-8, such as a form with a picture in it.
    let decoded = Vec::from_iter(parts().map(|part| BASE64_STANDARD.decode(part?).ok()));
    let lacks_part = decoded.contains(&None);
    let text = String::from_utf8_lossy(&Vec::from_iter(decoded.into_iter().flatten().flatten())).into_owned();
    Body { is_partial: lacks_part || (*has_post_data && text.is_empty()), text }
}
