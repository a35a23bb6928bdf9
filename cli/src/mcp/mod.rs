//! The MCP server. The protocol runs on this thread, and the session's blocking calls on one other.

mod calls;
mod gate;
mod hangup;
mod server;
mod watch;

use std::io;
use std::sync::Arc;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio_util::sync::CancellationToken;
use wellworn::{Session, Toolset};
use wellworn_bridge::Worker;

use calls::Calls;
use server::Server;

/// Serves standard input and output until the input closes or a signal comes, and until no call is running.
pub fn serve(session: Session, set: Toolset) -> io::Result<()> {
    let instructions = session.instructions(set);
    let signalled = hangup::signal()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let (session, (worker, thread), closed) = (Arc::new(session), Worker::start()?, CancellationToken::new());
    let server = Server::new(Calls { session: session.clone(), worker }, set, instructions, closed.clone());
    let served = runtime.block_on(async {
        tokio::select! {
            served = converse(server, closed) => served,
            () = signalled => Ok(()),
        }
    });
    // Dropping its tasks cancels their calls and ends the worker. A read of the input cannot be waited for.
    runtime.shutdown_background();
    let _ = thread.join();
    served
}

async fn converse(server: Server, closed: CancellationToken) -> io::Result<()> {
    match server.serve((hangup::Input::new(closed), tokio::io::stdout())).await {
        Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(io::Error::other(error)),
    }
}
