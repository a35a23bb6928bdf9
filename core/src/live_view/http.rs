//! As much HTTP as the view needs: one request to a connection.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

/// A browser sends the cookies of every other server on loopback too.
const LONGEST_HEAD: u64 = 256 << 10;
const LONGEST_BODY: usize = 4 << 20;
const PATIENCE: Duration = Duration::from_secs(10);

/// Any page may frame the view, since an editor's pane has an origin that cannot be known. It must have the path.
const HEADERS: &str = "Connection: close\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n\
    Referrer-Policy: same-origin\r\nContent-Security-Policy: default-src 'none'; script-src 'self'; \
    style-src 'self'; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'\r\n";

pub(super) struct Request<'a> {
    pub method: String,
    /// With its query.
    pub path: String,
    headers: Vec<(String, String)>,
    rest: BufReader<&'a TcpStream>,
}

impl<'a> Request<'a> {
    /// Reads as far as the body.
    pub fn read(stream: &'a TcpStream) -> io::Result<Self> {
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_write_timeout(Some(PATIENCE))?;
        stream.set_nodelay(true)?;
        let (mut reader, mut head) = (BufReader::new(stream).take(LONGEST_HEAD), Vec::new());
        while reader.read_until(b'\n', &mut head)? > "\r\n".len() {}
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut parsed = httparse::Request::new(&mut headers);
        if !parsed.parse(&head).is_ok_and(|status| status.is_complete()) {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let own =
            |it: &httparse::Header| (it.name.to_lowercase(), String::from_utf8_lossy(it.value).into_owned());
        Ok(Self {
            method: parsed.method.unwrap_or_default().to_owned(),
            path: parsed.path.unwrap_or_default().to_owned(),
            headers: parsed.headers.iter().map(own).collect(),
            rest: reader.into_inner(),
        })
    }

    /// Every value of the header with this lower-case name.
    pub fn header(&self, name: &str) -> Vec<&str> {
        self.headers.iter().filter(|(known, _)| known == name).map(|(_, value)| value.as_str()).collect()
    }

    /// `None` for a body that is too long, or cut short.
    pub fn body(&mut self) -> Option<Vec<u8>> {
        let length = self.header("content-length").first().map_or(Some(0), |length| length.parse().ok());
        let mut body = vec![0; length.filter(|length| *length <= LONGEST_BODY)?];
        self.rest.read_exact(&mut body).ok().map(|()| body)
    }
}

/// The response ends where the connection does, so more can be written after `body`.
pub(super) fn respond(
    mut stream: &TcpStream,
    status: &str,
    content_type: &str,
    body: &str,
) -> io::Result<()> {
    let head = format!("HTTP/1.1 {status}\r\nContent-Type: {content_type}; charset=utf-8\r\n{HEADERS}\r\n");
    stream.write_all((head + body).as_bytes())
}
