//! Who is answered, and with what.

use std::io::{self, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use super::http::{Request, respond};
use super::input::{Desk, Input};
use crate::deadline::Deadline;
use crate::model::config::LOOPBACK_NAMES;
use crate::model::to_json;
use crate::tab::Tabs;
use crate::tab::{Update, Watch};

/// Only a failed write shows that a viewer has gone.
const HEARTBEAT: Duration = Duration::from_millis(500);

pub(super) struct Site {
    pub port: u16,
    /// The first segment of every path.
    pub key: String,
    pub tabs: Arc<Tabs>,
    pub desk: Mutex<Desk>,
    pub is_closed: AtomicBool,
}

impl Site {
    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::SeqCst)
    }

    pub fn serve(&self, stream: &TcpStream) -> io::Result<()> {
        let plain = |status: &str| respond(stream, status, "text/plain", status);
        let Ok(mut request) = Request::read(stream) else { return plain("400 Bad Request") };
        // To hang up on a body that is unread would reset the connection, and lose the answer.
        let body = request.body();
        if !self.is_own(&request) {
            return plain("403 Forbidden");
        }
        let (path, query) = request.path.split_once('?').unwrap_or((&request.path, ""));
        let file = |content_type, text| respond(stream, "200 OK", content_type, text);
        match (request.method.as_str(), self.unlock(path)) {
            ("GET", Some("")) => file("text/html", include_str!("view.html")),
            ("GET", Some("view.css")) => file("text/css", include_str!("view.css")),
            ("GET", Some("view.js")) => file("text/javascript", include_str!("view.js")),
            ("GET", Some("events")) => self.stream(stream, query.strip_prefix("tab=")),
            // The parser's own message would quote what was typed.
            ("POST", Some("input")) => {
                match body.and_then(|it| serde_json::from_slice::<Vec<Input>>(&it).ok()) {
                    Some(inputs) => {
                        let mut desk = self.desk.lock();
                        inputs.iter().take_while(|_| !self.is_closed()).for_each(|input| desk.pass_on(input));
                        plain("200 OK")
                    }
                    None => plain("400 Bad Request"),
                }
            }
            _ => plain("404 Not Found"),
        }
    }

    /// Another `Host` is a name that was pointed at loopback, and another `Origin` is another page's script.
    fn is_own(&self, request: &Request) -> bool {
        let [host] = request.header("host")[..] else { return false };
        let is_own_origin = match request.header("origin")[..] {
            [] => request.method == "GET",
            [origin] => origin.strip_prefix("http://") == Some(host),
            _ => false,
        };
        is_own_origin && LOOPBACK_NAMES.iter().any(|name| host == format!("{name}:{}", self.port))
    }

    /// What follows the key. Digests are compared, so that the time taken says nothing of the key.
    fn unlock<'a>(&self, path: &'a str) -> Option<&'a str> {
        let (key, rest) = path.strip_prefix('/')?.split_once('/')?;
        (Sha256::digest(key) == Sha256::digest(&self.key)).then_some(rest)
    }

    /// A viewer that is slow to read skips pictures, and holds nothing up.
    fn stream(&self, mut stream: &TcpStream, tab: Option<&str>) -> io::Result<()> {
        respond(stream, "200 OK", "text/event-stream", "")?;
        let mut watch = Watch::start(&self.tabs, tab);
        while !self.is_closed() {
            let event = match watch.next(Deadline::after(HEARTBEAT), || self.is_closed()) {
                Some(Update::Scene(scene)) => format!("event: scene\ndata: {}\n\n", to_json(scene)),
                Some(Update::Still(still)) => format!("event: still\ndata: {}\n\n", to_json(&*still)),
                None => ":\n\n".to_owned(),
            };
            stream.write_all(event.as_bytes())?;
        }
        Ok(())
    }
}
