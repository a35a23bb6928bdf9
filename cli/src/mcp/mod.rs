//! The MCP server. The protocol runs on this thread, and each session's blocking calls on one other.

mod calls;
mod gate;
mod http;
mod progress;
mod reading;
mod server;
mod stdio;
mod watch;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use wellworn::{Config, Session, Toolset};

use calls::Threads;

/// Serves standard input and output until the input closes or a signal comes.
pub fn serve(session: Session, set: Toolset) -> io::Result<()> {
    until_signal(|threads| stdio::converse(session, set, threads))
}

/// Serves Streamable HTTP until a signal comes. Each client gets a session with these settings.
pub fn serve_http(address: SocketAddr, config: Config, set: Toolset) -> io::Result<()> {
    until_signal(|threads| http::listen(address, config, set, threads))
}

/// Returns once no call is running, so that the browser's profile is still removed after SIGINT or SIGTERM.
fn until_signal<F: Future<Output = io::Result<()>>>(serve: impl FnOnce(Threads) -> F) -> io::Result<()> {
    let has_come = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, has_come.clone())?;
    }
    let signalled = async {
        // A handler can only set a flag.
        while !has_come.load(Ordering::Relaxed) {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    let (runtime, threads) =
        (tokio::runtime::Builder::new_current_thread().enable_all().build()?, Threads::default());
    let served = runtime.block_on(async {
        tokio::select! {
            served = serve(threads.clone()) => served,
            () = signalled => Ok(()),
        }
    });
    // Dropping its tasks cancels their calls and ends the workers.
    runtime.shutdown_background();
    threads.join();
    served
}
