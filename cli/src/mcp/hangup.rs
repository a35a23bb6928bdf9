//! The two ways in which a client leaves: it closes our input, or it sends a signal.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use tokio::io::{AsyncRead, ReadBuf, Stdin};
use tokio_util::sync::CancellationToken;

/// Standard input, which tells of its end at once. `rmcp` would let a call go on clicking for five seconds.
pub struct Input {
    stdin: Stdin,
    closed: CancellationToken,
}

impl Input {
    pub fn new(closed: CancellationToken) -> Self {
        Self { stdin: tokio::io::stdin(), closed }
    }
}

impl AsyncRead for Input {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let room = buffer.remaining();
        let read = ready!(Pin::new(&mut self.stdin).poll_read(cx, buffer));
        if read.is_err() || (room > 0 && buffer.remaining() == room) {
            self.closed.cancel();
        }
        Poll::Ready(read)
    }
}

/// Ends at SIGINT or SIGTERM, so that the browser's profile is still removed.
pub fn signal() -> io::Result<impl Future<Output = ()>> {
    let has_come = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        flag::register(signal, has_come.clone())?;
    }
    Ok(async move {
        // A handler can only set a flag, short of a runtime with an I/O driver.
        while !has_come.load(Ordering::Relaxed) {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    })
}
