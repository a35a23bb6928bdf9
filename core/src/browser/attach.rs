//! Connects to a browser that is already running.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::time::Duration;

use url::{Position, Url};

use crate::cdp::Wire;
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::model::text::pattern::origin_of;

/// `endpoint` is a `ws://` or `http://` URL, a `DevToolsActivePort` file, or the profile folder that holds one.
pub(super) fn connect(endpoint: &str, deadline: Deadline) -> Result<Wire> {
    let patience = deadline.remaining().max(Duration::from_millis(1));
    let socket = match Url::parse(endpoint) {
        Ok(url) if url.scheme() == "ws" => Ok(url),
        Ok(url) if url.scheme() == "http" => discover(&url, patience),
        Ok(url) if url.has_host() => {
            let scheme = url.scheme();
            return Err(Error::bad_input(format!(
                "cannot attach over {scheme}://. Use ws:// or http://, through a tunnel if need be."
            )));
        }
        _ => from_port_file(Path::new(endpoint)),
    };
    socket.and_then(|url| Wire::websocket(&url, patience)).map_err(|error| {
        // Any other part of a URL may carry a token.
        let endpoint = origin_of(endpoint).unwrap_or_else(|| endpoint.to_owned());
        let advice = "Start Chrome with --remote-debugging-port, or check the address";
        Error::new(Code::NoBrowser, format!("cannot attach to {endpoint}: {error}. {advice}."))
    })
}

fn from_port_file(path: &Path) -> io::Result<Url> {
    let file = if path.is_dir() { path.join("DevToolsActivePort") } else { path.to_owned() };
    let text = std::fs::read_to_string(file)?;
    let mut words = text.trim_start_matches('\u{feff}').split_whitespace();
    let port = words.next().and_then(|port| port.parse::<u16>().ok());
    let url = port.zip(words.next().filter(|path| path.starts_with('/')));
    url.and_then(|(port, path)| Url::parse(&format!("ws://127.0.0.1:{port}{path}")).ok())
        .ok_or_else(|| io::Error::other("the file does not hold a port and a path"))
}

/// Asks `/json/version` for the socket's path. The host stays the caller's, which may be a tunnel.
fn discover(base: &Url, patience: Duration) -> io::Result<Url> {
    #[derive(serde::Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Version {
        web_socket_debugger_url: String,
    }

    let host = &base[Position::BeforeHost..Position::AfterPort];
    let mut stream = Wire::dial(base, patience)?;
    stream.write_all(format!("GET /json/version HTTP/1.1\r\nHost: {host}\r\n\r\n").as_bytes())?;
    let mut reader = BufReader::new(stream);
    reader.by_ref().lines().map_while(io::Result::ok).take_while(|header| !header.is_empty()).for_each(drop);
    // Chrome keeps the connection open, so the body ends where its JSON does.
    let version =
        serde_json::Deserializer::from_reader(reader).into_iter::<Version>().next().and_then(|v| v.ok());
    let reported = version.and_then(|version| Url::parse(&version.web_socket_debugger_url).ok());
    reported
        .and_then(|url| Url::parse(&format!("ws://{host}{}", &url[Position::BeforePath..])).ok())
        .ok_or_else(|| io::Error::other("it does not answer as a browser does"))
}
