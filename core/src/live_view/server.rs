//! The view's socket and threads: one that accepts, and one for each open request.

use std::io;
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::thread::{self, Builder, JoinHandle};
use std::time::Duration;

use data_encoding::HEXLOWER;
use parking_lot::Mutex;

use super::input::Desk;
use super::routes::Site;
use crate::steps::Vault;
use crate::tab::Tabs;

const MOST_CONNECTIONS: usize = 64;
/// After a failure to accept, such as for want of file descriptors.
const RESPITE: Duration = Duration::from_millis(50);

pub(super) struct Server {
    site: Arc<Site>,
    acceptor: Option<JoinHandle<()>>,
}

fn named() -> Builder {
    Builder::new().name("wellworn-view".to_owned())
}

impl Server {
    pub fn start(tabs: &Arc<Tabs>, vault: &Arc<Mutex<Vault>>) -> io::Result<Self> {
        let mut key = [0; 32];
        getrandom::fill(&mut key).map_err(|error| io::Error::other(error.to_string()))?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let site = Arc::new(Site {
            port: listener.local_addr()?.port(),
            key: HEXLOWER.encode(&key),
            tabs: tabs.clone(),
            desk: Mutex::new(Desk::new(tabs, vault)),
            is_closed: AtomicBool::new(false),
        });
        let serving = site.clone();
        Ok(Self { site, acceptor: Some(named().spawn(move || accept(&listener, &serving))?) })
    }

    pub fn port(&self) -> u16 {
        self.site.port
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.site.port, self.site.key)
    }
}

fn accept(listener: &TcpListener, site: &Site) {
    thread::scope(|scope| {
        let mut open: Vec<Weak<TcpStream>> = Vec::new();
        for stream in listener.incoming().take_while(|_| !site.is_closed()) {
            open.retain(|stream| stream.strong_count() > 0);
            match stream.map(Arc::new) {
                Ok(stream) if open.len() < MOST_CONNECTIONS => {
                    open.push(Arc::downgrade(&stream));
                    let _ = named().spawn_scoped(scope, move || site.serve(&stream));
                }
                Ok(_) => {}
                Err(_) => thread::sleep(RESPITE),
            }
        }
        open.iter().filter_map(Weak::upgrade).for_each(|stream| _ = stream.shutdown(Shutdown::Both));
    });
}

impl Drop for Server {
    fn drop(&mut self) {
        self.site.is_closed.store(true, Ordering::SeqCst);
        self.site.tabs.wake();
        // Only a connection wakes a thread that is blocked in `accept`.
        if TcpStream::connect((Ipv4Addr::LOCALHOST, self.site.port)).is_ok() {
            self.acceptor.take().map(JoinHandle::join);
        }
    }
}
