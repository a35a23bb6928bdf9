//! As much of HTTP/1.1 as a browser needs from a fixture.

use std::io::{self, BufRead, Write};
use std::time::Duration;

use serde_json::Value;
use url::form_urlencoded;

/// A request as the server got it.
#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// Without the query, and still percent-encoded.
    pub path: String,
    /// What follows the `?`, undecoded.
    pub query: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Request {
    /// The first header of this name, in any case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// A decoded parameter of the query, or else of a urlencoded body.
    pub fn param(&self, name: &str) -> Option<String> {
        form_urlencoded::parse(self.query.as_bytes())
            .chain(form_urlencoded::parse(&self.body))
            .find_map(|(key, value)| (key == name).then(|| value.into_owned()))
    }

    /// The body as text.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// The body as JSON. Panics if it is anything else.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|error| panic!("{error} in {:?}", self.text()))
    }

    /// The next request of a connection, or `None` once it is closed or speaks something else.
    pub(crate) fn read(stream: &mut impl BufRead) -> Option<Self> {
        let mut head = Vec::new();
        loop {
            if stream.read_until(b'\n', &mut head).ok()? == 0 {
                return None;
            }
            let mut headers = [httparse::EMPTY_HEADER; 100];
            let mut parsed = httparse::Request::new(&mut headers);
            if parsed.parse(&head).ok()?.is_partial() {
                continue;
            }
            let target = parsed.path?;
            let (path, query) = target.split_once('?').unwrap_or((target, ""));
            let headers = parsed.headers.iter();
            let mut request = Self {
                method: parsed.method?.into(),
                path: path.into(),
                query: query.into(),
                headers: headers.map(|h| (h.name.into(), String::from_utf8_lossy(h.value).into())).collect(),
                body: Vec::new(),
            };
            // Browsers never chunk a request over HTTP/1.1, so the length is always given.
            request.body.resize(request.header("Content-Length").unwrap_or("0").parse().ok()?, 0);
            stream.read_exact(&mut request.body).ok()?;
            return Some(request);
        }
    }
}

/// An answer, with status 200 unless it says otherwise.
#[derive(Clone, Debug)]
pub struct Response {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    hangs_up_after: Option<Duration>,
}

impl Response {
    pub fn bytes(content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: 200, headers: Vec::new(), body: body.into(), hangs_up_after: None }
            .header("Content-Type", content_type)
    }

    /// A page. The doctype is added, so that no fixture is in quirks mode by accident.
    pub fn html(body: impl AsRef<str>) -> Self {
        Self::bytes("text/html; charset=utf-8", format!("<!doctype html>{}", body.as_ref()))
    }

    pub fn json(value: Value) -> Self {
        Self::bytes("application/json", value.to_string())
    }

    pub fn text(body: impl Into<String>) -> Self {
        Self::bytes("text/plain; charset=utf-8", body.into())
    }

    /// A 302 to `location`.
    pub fn redirect(location: impl Into<String>) -> Self {
        Self::text("").status(302).header("Location", location)
    }

    /// No answer at all: the connection is closed after `delay`.
    pub fn hang_up(delay: Duration) -> Self {
        Self { hangs_up_after: Some(delay), ..Self::text("") }
    }

    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    /// Adds a header. A name may repeat, as `Set-Cookie` does.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    pub(crate) fn write(&self, request: &Request, mut stream: impl Write) -> io::Result<()> {
        if let Some(delay) = self.hangs_up_after {
            std::thread::sleep(delay);
            return Err(io::ErrorKind::ConnectionAborted.into());
        }
        let mut bytes = Vec::new();
        write!(bytes, "HTTP/1.1 {} \r\nContent-Length: {}\r\n", self.status, self.body.len())?;
        for (name, value) in &self.headers {
            write!(bytes, "{name}: {value}\r\n")?;
        }
        bytes.extend(b"\r\n");
        if request.method != "HEAD" {
            bytes.extend(&self.body);
        }
        stream.write_all(&bytes)
    }
}
