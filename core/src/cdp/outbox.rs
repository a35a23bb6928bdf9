//! Writes to the browser without ever waiting on it for long, so that one which has stopped reading holds no call
//! past its deadline.

use std::io::{self, ErrorKind, Write};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

/// The write timeout that a socket must be given. After it, a thread takes over until the browser has caught up.
/// Windows does not say how much of a send that timed out has left, so there none may, and a thread does them all.
pub(super) const STALL: Option<Duration> = if cfg!(windows) { None } else { Some(Duration::from_millis(50)) };

pub(super) struct Outbox<S> {
    socket: Arc<S>,
    has_timeout: bool,
    /// What has yet to be written, for as long as a thread is writing it.
    backlog: Arc<Mutex<Option<Vec<u8>>>>,
}

impl<S> Clone for Outbox<S> {
    fn clone(&self) -> Self {
        Self { socket: self.socket.clone(), has_timeout: self.has_timeout, backlog: self.backlog.clone() }
    }
}

impl<S: Send + Sync + 'static> Outbox<S>
where
    for<'a> &'a S: Write,
{
    pub fn new(socket: Arc<S>, timeout: Option<Duration>) -> Self {
        Self { socket, has_timeout: timeout.is_some(), backlog: Arc::default() }
    }

    /// Messages go out whole and in order.
    pub fn post(&self, message: &[u8]) -> io::Result<()> {
        let mut backlog = self.backlog.lock();
        if let Some(backlog) = &mut *backlog {
            backlog.extend_from_slice(message);
            return Ok(());
        }
        let rest = if self.has_timeout { self.write_until_stalled(message)? } else { message };
        if !rest.is_empty() {
            let outbox = self.clone();
            std::thread::Builder::new()
                .name("wellworn-outbox".to_owned())
                .spawn(move || outbox.catch_up())?;
            *backlog = Some(rest.to_vec());
        }
        Ok(())
    }

    /// A socket that fails here is closed, which its reader finds out too.
    fn catch_up(&self) {
        loop {
            let waiting = {
                let mut backlog = self.backlog.lock();
                backlog.take_if(|waiting| waiting.is_empty());
                let Some(waiting) = &mut *backlog else { return };
                std::mem::take(waiting)
            };
            let mut rest = waiting.as_slice();
            while !rest.is_empty() {
                let Ok(left) = self.write_until_stalled(rest) else { break };
                rest = left;
            }
        }
    }

    /// Gives what is left.
    fn write_until_stalled<'a>(&self, mut bytes: &'a [u8]) -> io::Result<&'a [u8]> {
        while !bytes.is_empty() {
            match (&*self.socket).write(bytes) {
                Ok(0) => return Err(ErrorKind::WriteZero.into()),
                Ok(written) => bytes = &bytes[written..],
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) => return Err(error),
            }
        }
        Ok(bytes)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Read;
    use std::os::unix::net::UnixStream;

    use super::*;

    #[test]
    fn what_is_posted_while_nobody_reads_arrives_whole_and_in_order() {
        [STALL, None].into_iter().for_each(arrives_whole);
    }

    fn arrives_whole(timeout: Option<Duration>) {
        let (ours, mut theirs) = UnixStream::pair().unwrap();
        ours.set_write_timeout(timeout).unwrap();
        let outbox = Outbox::new(Arc::new(ours), timeout);
        for round in 0..2 {
            let messages = [vec![round; 4 << 20], vec![7; 10], vec![8; 1 << 20]];
            messages.iter().for_each(|message| outbox.post(message).unwrap());
            let mut arrived = vec![0; messages.concat().len()];
            theirs.read_exact(&mut arrived).unwrap();
            assert!(arrived == messages.concat());
        }
    }
}
