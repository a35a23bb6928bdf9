//! A socket that one thread reads while others write, with TLS where its address asks for that.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rustls::ClientConnection;
use rustls_pki_types::ServerName;
use ureq::{Proxy, ProxyProtocol};
use url::Url;

use super::{basic, proxy_for, trust};

/// Connects to `url`'s host, with `patience` as the limit on connecting and on each read. Only `wss://` takes the
/// environment's proxy: a plain address is on the caller's own network.
pub(crate) fn dial(url: &Url, patience: Duration) -> io::Result<(TcpStream, Option<Secured>)> {
    if url.scheme() != "wss" {
        return Ok((connect(url.socket_addrs(|| None)?, patience)?, None));
    }
    let mut stream = match proxy_for(url) {
        Some(proxy) => tunnel(&proxy, url, patience)?,
        None => connect(url.socket_addrs(|| None)?, patience)?,
    };
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
    let tls = trust::for_sockets().and_then(|config| ClientConnection::new(Arc::new(config), name));
    let mut tls = tls.map_err(io::Error::other)?;
    while tls.is_handshaking() {
        tls.complete_io(&mut stream)?;
    }
    tls.set_buffer_limit(None);
    Ok((stream, Some(Secured(Arc::new(Mutex::new(tls))))))
}

fn connect(addresses: impl IntoIterator<Item = SocketAddr>, patience: Duration) -> io::Result<TcpStream> {
    let mut connected = Err(io::Error::other("the host has no address"));
    for address in addresses {
        connected = connected.or_else(|_| TcpStream::connect_timeout(&address, patience));
    }
    let stream = connected?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(patience))?;
    Ok(stream)
}

fn tunnel(proxy: &Proxy, url: &Url, patience: Duration) -> io::Result<TcpStream> {
    if proxy.protocol() != ProxyProtocol::Http {
        return Err(io::Error::other("only an http:// proxy can carry wss://, so list the host in NO_PROXY"));
    }
    let mut stream = connect((proxy.host(), proxy.port()).to_socket_addrs()?, patience)?;
    let goal =
        format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or(443));
    let sign_in = proxy.username().map(|name| {
        format!("Proxy-Authorization: {}\r\n", basic(name, proxy.password().unwrap_or_default()))
    });
    let request = format!("CONNECT {goal} HTTP/1.1\r\nHost: {goal}\r\n{}\r\n", sign_in.unwrap_or_default());
    stream.write_all(request.as_bytes())?;
    // The host says nothing until it is greeted, so all that can be read is the proxy's.
    let (mut head, mut length) = ([0; 8192], 0);
    loop {
        match stream.read(&mut head[length..])? {
            0 => return Err(io::Error::other("the proxy gave no answer")),
            count => length += count,
        }
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut answer = httparse::Response::new(&mut headers);
        if answer.parse(&head[..length]).map_err(io::Error::other)?.is_complete() {
            return match answer.code.unwrap_or_default() {
                200..300 => Ok(stream),
                status => Err(io::Error::other(format!("the proxy answered {status}"))),
            };
        }
    }
}

/// A socket's TLS. Its lock is never held while the socket is waited on, so a read holds up no write.
#[derive(Clone)]
pub(crate) struct Secured(Arc<Mutex<ClientConnection>>);

impl Secured {
    /// Records are numbered, so `post` is called under the lock, and must keep their order.
    pub fn write(&self, plain: &[u8], post: impl FnOnce(&[u8]) -> io::Result<()>) -> io::Result<()> {
        let (mut tls, mut sealed) = (self.0.lock(), Vec::new());
        tls.writer().write_all(plain)?;
        while tls.wants_write() {
            tls.write_tls(&mut sealed)?;
        }
        post(&sealed)
    }

    pub fn read(&self, mut socket: &TcpStream, plain: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.0.lock().reader().read(plain) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                read => return read,
            }
            // Once this returns, the read below cannot block.
            socket.peek(&mut [0])?;
            let mut tls = self.0.lock();
            tls.read_tls(&mut socket)?;
            tls.process_new_packets().map_err(io::Error::other)?;
        }
    }
}
