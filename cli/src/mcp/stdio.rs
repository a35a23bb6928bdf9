//! One client, on standard input and output.

use std::io::{self, BufRead};

use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{RoleServer, ServiceExt};
use tokio::io::{Empty, Stdout};
use tokio::sync::mpsc::{self, Receiver};
use tokio_util::sync::CancellationToken;
use wellworn::{Session, Toolset};

use super::calls::{Calls, Threads};
use super::reading::{Read, read};
use super::server::Server;

struct Stdio {
    input: Receiver<Read>,
    output: AsyncRwTransport<RoleServer, Empty, Stdout>,
    /// Told of the input's end at once. `rmcp` would let a call go on clicking for five seconds.
    closed: CancellationToken,
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while let Some(read) = self.input.recv().await {
            match read {
                Read::Message(message) => return Some(message),
                // This future may be dropped at any wait, and half a line must not stay written.
                Read::Refused(answer) => _ = tokio::spawn(self.output.send(answer)).await,
                Read::Ignored => {}
            }
        }
        self.closed.cancel();
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.close().await
    }
}

pub async fn converse(session: Session, set: Toolset, threads: Threads) -> io::Result<()> {
    let ((lines, input), closed) = (mpsc::channel(16), CancellationToken::new());
    std::thread::Builder::new().name("wellworn-input".to_owned()).spawn(move || {
        let all = io::stdin().lock().split(b'\n').map_while(Result::ok);
        all.filter(|line| !line.trim_ascii().is_empty()).all(|line| lines.blocking_send(read(&line)).is_ok())
    })?;
    let server = Server::new(Calls::start(session, &threads)?, set, closed.clone());
    let output = AsyncRwTransport::new(tokio::io::empty(), tokio::io::stdout());
    match server.serve(Stdio { input, output, closed }).await {
        Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(io::Error::other(error)),
    }
}
