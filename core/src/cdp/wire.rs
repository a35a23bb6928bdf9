//! The two ways that messages travel: a pair of local sockets, or a WebSocket.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
#[cfg(unix)]
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;

use tungstenite::handshake::client::Request;
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{HandshakeError, Message, WebSocket};
use url::Url;

use super::outbox::{Outbox, STALL};
use crate::net::{Secured, dial};

pub(super) type Sender = Box<dyn FnMut(String) -> io::Result<()> + Send>;
pub(super) type Receiver = Box<dyn FnMut() -> Option<Vec<u8>> + Send>;

/// Both ends of a transport. Dropping `send` hangs up, which ends `receive` too.
pub(crate) struct Wire {
    pub(super) send: Sender,
    pub(super) receive: Receiver,
}

impl Wire {
    /// `--remote-debugging-pipe`: each message ends with a NUL. The browser takes sockets for its pipes, and unlike
    /// pipes they have timeouts and can be shut down under a thread that is reading.
    #[cfg(unix)]
    pub fn pipes(from_browser: UnixStream, to_browser: UnixStream) -> io::Result<Self> {
        use std::io::{BufRead, BufReader};

        to_browser.set_write_timeout(STALL)?;
        #[cfg(target_vendor = "apple")]
        rustix::net::sockopt::set_socket_nosigpipe(&to_browser, true)?;
        let mut reader = BufReader::with_capacity(64 << 10, from_browser.try_clone()?);
        let to_browser = Arc::new(Unsignalled(to_browser));
        let pipes = Pipes { outbox: Outbox::new(to_browser.clone(), STALL), from_browser, to_browser };
        Ok(Self {
            send: Box::new(move |message| pipes.send(message)),
            receive: Box::new(move || {
                let mut message = Vec::new();
                reader.read_until(0, &mut message).ok()?;
                (message.pop() == Some(0)).then_some(message)
            }),
        })
    }

    /// `request` has the address and the headers of the handshake.
    pub fn websocket(
        url: &Url,
        request: Request,
        patience: Duration,
    ) -> Result<Self, Box<tungstenite::Error>> {
        let open = || {
            let (stream, tls) = dial(url, patience)?;
            stream.set_write_timeout(STALL)?;
            let (socket, writes) = (Arc::new(stream.try_clone()?), Outbox::new(Arc::new(stream), STALL));
            Ok([(); 2].map(|()| Half { socket: socket.clone(), tls: tls.clone(), writes: writes.clone() }))
        };
        let [reading, writing] = open().map_err(tungstenite::Error::Io)?;
        // A screenshot or a PDF is one message, larger than the default limits.
        let config = Some(WebSocketConfig::default().max_message_size(None).max_frame_size(None));
        let (mut reader, _) = tungstenite::client::client_with_config(request, reading, config).map_err(
            |error| match error {
                HandshakeError::Failure(error) => error,
                HandshakeError::Interrupted(_) => tungstenite::Error::Io(io::ErrorKind::TimedOut.into()),
            },
        )?;
        writing.socket.set_read_timeout(None).map_err(tungstenite::Error::Io)?;
        let mut writer = WebSocket::from_raw_socket(writing, Role::Client, config);
        Ok(Self {
            send: Box::new(move |message| writer.send(Message::text(message)).map_err(io::Error::other)),
            receive: Box::new(move || {
                loop {
                    if let Message::Text(text) = reader.read().ok()? {
                        return Some(text.as_bytes().to_vec());
                    }
                }
            }),
        })
    }
}

/// A write to a browser that has gone would raise SIGPIPE, which ends a host that does not ignore it, such as a Swift one.
#[cfg(unix)]
struct Unsignalled(UnixStream);

#[cfg(unix)]
impl Write for &Unsignalled {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // There the socket has an option for it.
        #[cfg(target_vendor = "apple")]
        let flags = rustix::net::SendFlags::empty();
        #[cfg(not(target_vendor = "apple"))]
        let flags = rustix::net::SendFlags::NOSIGNAL;
        Ok(rustix::net::send(&self.0, bytes, flags)?)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(unix)]
struct Pipes {
    outbox: Outbox<Unsignalled>,
    from_browser: UnixStream,
    to_browser: Arc<Unsignalled>,
}

#[cfg(unix)]
impl Pipes {
    fn send(&self, mut message: String) -> io::Result<()> {
        message.push('\0');
        self.outbox.post(message.as_bytes())
    }
}

#[cfg(unix)]
impl Drop for Pipes {
    fn drop(&mut self) {
        let _ = (self.to_browser.0.shutdown(Shutdown::Both), self.from_browser.shutdown(Shutdown::Both));
    }
}

/// One direction of a socket, so that a read never blocks a write. The reader writes too (pongs), so
/// both go through one outbox.
struct Half {
    socket: Arc<TcpStream>,
    tls: Option<Secured>,
    writes: Outbox<TcpStream>,
}

impl Read for Half {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &self.tls {
            Some(tls) => tls.read(&self.socket, buffer),
            None => (&*self.socket).read(buffer),
        }
    }
}

impl Write for Half {
    fn write(&mut self, frames: &[u8]) -> io::Result<usize> {
        let post = |bytes: &[u8]| self.writes.post(bytes);
        self.tls.as_ref().map_or_else(|| post(frames), |tls| tls.write(frames, post)).map(|()| frames.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Half {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}
