//! Captured requests as HAR 1.2.

use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value, json};
use url::Url;

use crate::page::network::{Body, Captured, Timings, header};

pub(super) fn har(requests: &[Captured]) -> Value {
    let creator = json!({"name": "Wellworn", "version": env!("CARGO_PKG_VERSION")});
    json!({"log": {"version": "1.2", "creator": creator, "entries": Value::from_iter(requests.iter().map(entry))}})
}

/// Browsers send some characters as they are that a URI may not hold, and the marks of redaction have more.
fn as_uri(url: &str) -> String {
    let start = url.match_indices('/').nth(2).map_or(url.len(), |(at, _)| at);
    let mut uri = url[..start].to_owned();
    for (at, byte) in url.bytes().enumerate().skip(start) {
        let is_escape = byte == b'%'
            && url.as_bytes().get(at + 1..at + 3).is_some_and(|hex| hex.iter().all(u8::is_ascii_hexdigit));
        match is_escape || byte.is_ascii_alphanumeric() || b"-._~:/?@!$&'()*+,;=".contains(&byte) {
            true => uri.push(byte.into()),
            false => uri += &format!("%{byte:02X}"),
        }
    }
    uri
}

/// A redacted header has no `=`, and so gives none.
fn cookies<'a>(pairs: impl Iterator<Item = &'a str>) -> Value {
    pairs
        .filter_map(|pair| pair.trim().split_once('='))
        .map(|(name, value)| json!({"name": name, "value": value}))
        .collect()
}

fn entry(request: &Captured) -> Value {
    let Captured { request_headers: sent, response_headers: received, .. } = request;
    let started = UNIX_EPOCH + Duration::from_millis((request.started.clamp(0.0, 1e11) * 1000.0) as u64);
    let wait = request.ms.unwrap_or(0.0);
    let timings = request.timings.unwrap_or(Timings {
        blocked: -1.0,
        dns: -1.0,
        connect: -1.0,
        ssl: -1.0,
        send: 0.0,
        wait,
        receive: 0.0,
    });
    let url = Url::parse(&request.url).ok();
    let query =
        url.iter().flat_map(Url::query_pairs).map(|(name, value)| json!({"name": name, "value": value}));
    let set_cookies = received.iter().filter(|it| it.name.eq_ignore_ascii_case("set-cookie"));
    let length = |headers| header(headers, "content-length").and_then(|it| it.parse::<i64>().ok());
    let version = request.protocol.to_uppercase();
    let mut entry = json!({
        "startedDateTime": humantime::format_rfc3339_millis(started).to_string(),
        "time": timings.total(),
        "request": {
            "method": request.method, "url": as_uri(&request.url), "httpVersion": version,
            "cookies": cookies(header(sent, "cookie").unwrap_or_default().split(';')),
            "headers": sent, "queryString": Value::from_iter(query),
            "headersSize": -1, "bodySize": length(sent).unwrap_or(0),
        },
        "response": {
            "status": request.status.unwrap_or(0), "statusText": request.status_text, "httpVersion": version,
            "cookies": cookies(set_cookies.filter_map(|it| it.value.split(';').next())),
            "headers": received, "redirectURL": header(received, "location").unwrap_or_default(),
            "content": {"size": length(received).unwrap_or(0), "mimeType": request.mime_type},
            "headersSize": -1, "bodySize": length(received).unwrap_or(-1),
        },
        "cache": {},
        "timings": timings,
        "_resourceType": request.resource_type,
    });
    if let Some(text) = &request.request_body {
        entry["request"]["postData"] =
            json!({"mimeType": header(sent, "content-type").unwrap_or_default(), "text": text});
    }
    if let Some(Body { text, base64 }) = &request.response_body {
        let content = &mut entry["response"]["content"];
        content["text"] = text.as_str().into();
        content["size"] = if *base64 { text.trim_end_matches('=').len() * 3 / 4 } else { text.len() }.into();
        if *base64 {
            content["encoding"] = "base64".into();
        }
    }
    if let Some(failure) = &request.failure {
        entry["response"]["_error"] = failure.as_str().into();
    }
    entry
}
