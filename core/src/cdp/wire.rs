//! The two ways that messages travel: a pair of local sockets, or a WebSocket.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
#[cfg(unix)]
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;

use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Message, WebSocket};
use url::Url;

use super::outbox::{Outbox, STALL};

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

        to_browser.set_write_timeout(Some(STALL))?;
        let mut reader = BufReader::with_capacity(64 << 10, from_browser.try_clone()?);
        let to_browser = Arc::new(to_browser);
        let pipes = Pipes { outbox: Outbox::new(to_browser.clone()), from_browser, to_browser };
        Ok(Self {
            send: Box::new(move |message| pipes.send(message)),
            receive: Box::new(move || {
                let mut message = Vec::new();
                reader.read_until(0, &mut message).ok()?;
                (message.pop() == Some(0)).then_some(message)
            }),
        })
    }

    pub fn websocket(url: &Url, patience: Duration) -> io::Result<Self> {
        let stream = Self::dial(url, patience)?;
        let socket = || stream.try_clone();
        stream.set_write_timeout(Some(STALL))?;
        let writes = Outbox::new(Arc::new(socket()?));
        let half = || Ok::<_, io::Error>(Half { socket: socket()?, writes: writes.clone() });
        // A screenshot or a PDF is one message, larger than the default limits.
        let config = Some(WebSocketConfig::default().max_message_size(None).max_frame_size(None));
        let (mut reader, _) = tungstenite::client::client_with_config(url.as_str(), half()?, config)
            .map_err(|error| io::Error::other(error.to_string()))?;
        stream.set_read_timeout(None)?;
        let mut writer = WebSocket::from_raw_socket(half()?, Role::Client, config);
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

    /// Connects to `url`'s host, with `patience` as the limit on connecting and on each read.
    pub fn dial(url: &Url, patience: Duration) -> io::Result<TcpStream> {
        let mut connected = Err(io::Error::other("the host has no address"));
        for address in url.socket_addrs(|| None)? {
            connected = connected.or_else(|_| TcpStream::connect_timeout(&address, patience));
        }
        let stream = connected?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(patience))?;
        Ok(stream)
    }
}

#[cfg(unix)]
struct Pipes {
    outbox: Outbox<UnixStream>,
    from_browser: UnixStream,
    to_browser: Arc<UnixStream>,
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
        let _ = (self.to_browser.shutdown(Shutdown::Both), self.from_browser.shutdown(Shutdown::Both));
    }
}

/// One direction of a socket, so that a read never blocks a write. The reader writes too (pongs), so
/// both go through one outbox.
struct Half {
    socket: TcpStream,
    writes: Outbox<TcpStream>,
}

impl Read for Half {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.socket.read(buffer)
    }
}

impl Write for Half {
    fn write(&mut self, frames: &[u8]) -> io::Result<usize> {
        self.writes.post(frames).map(|()| frames.len())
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
