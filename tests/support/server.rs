//! A site on loopback, which remembers what it was asked.

use std::collections::HashMap;
use std::io::BufReader;
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::{Request, Response, root};

type Handler = dyn Fn(&Request) -> Option<Response> + Send + Sync;

/// Serves the files under `tests/pages/` until it is dropped. `/slow?ms=N` answers after N
/// milliseconds, and `/hit` and `/submit` accept anything.
pub struct Site {
    port: u16,
    server: Arc<Server>,
    acceptor: Option<JoinHandle<()>>,
}

struct Server {
    handler: Box<Handler>,
    state: Mutex<State>,
    stopping: Condvar,
}

#[derive(Default)]
struct State {
    pages: HashMap<String, Response>,
    requests: Vec<Request>,
    connections: Vec<Weak<TcpStream>>,
    stopped: bool,
}

impl Site {
    pub fn start() -> Self {
        Self::with(|_| None)
    }

    /// A site that asks `handler` first. Each connection has a thread, so the handler may block.
    pub fn with(handler: impl Fn(&Request) -> Option<Response> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free loopback port");
        let port = listener.local_addr().expect("a bound address").port();
        let server = Arc::new(Server {
            handler: Box::new(handler),
            state: Mutex::default(),
            stopping: Condvar::new(),
        });
        let accepting = Arc::clone(&server);
        Self { port, server, acceptor: Some(thread::spawn(move || accepting.accept(&listener))) }
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn origin(&self) -> String {
        self.url("")
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// The same server under a name that a browser takes for another site.
    pub fn other_url(&self, path: &str) -> String {
        format!("http://localhost:{}{path}", self.port)
    }

    /// Serves `html` at a fresh path, and gives its URL.
    pub fn page(&self, html: impl AsRef<str>) -> String {
        let pages = &mut self.server.state.lock().pages;
        let path = format!("/page-{}.html", pages.len());
        pages.insert(path.clone(), Response::html(html));
        self.url(&path)
    }

    /// Every request so far, answered or not, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.server.state.lock().requests.clone()
    }

    /// How many it has accepted.
    pub fn connections(&self) -> usize {
        self.server.state.lock().connections.len()
    }

    /// How often `path` was requested, by any method and with any query.
    pub fn hits(&self, path: &str) -> usize {
        self.server.state.lock().requests.iter().filter(|request| request.path == path).count()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        let mut state = self.server.state.lock();
        state.stopped = true;
        for stream in state.connections.iter().filter_map(Weak::upgrade) {
            let _ = stream.shutdown(Shutdown::Both);
        }
        drop(state);
        self.server.stopping.notify_all();
        // Only a connection wakes a thread that is blocked in `accept`.
        if let (Ok(_), Some(acceptor)) =
            (TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)), self.acceptor.take())
        {
            let _ = acceptor.join();
        }
    }
}

impl Server {
    fn accept(self: Arc<Self>, listener: &TcpListener) {
        for stream in listener.incoming().flatten().map(Arc::new) {
            let mut state = self.state.lock();
            if state.stopped {
                return;
            }
            state.connections.push(Arc::downgrade(&stream));
            let server = Arc::clone(&self);
            thread::spawn(move || server.converse(&stream));
        }
    }

    fn converse(&self, stream: &TcpStream) {
        // With Nagle's algorithm on, a response on a kept connection can wait 40 ms.
        let _ = stream.set_nodelay(true);
        let mut reader = BufReader::new(stream);
        while let Some(request) = Request::read(&mut reader) {
            self.state.lock().requests.push(request.clone());
            let response = (self.handler)(&request).unwrap_or_else(|| self.built_in(&request));
            if response.write(&request, stream).is_err() {
                return;
            }
        }
    }

    fn built_in(&self, request: &Request) -> Response {
        let ok = Response::text("ok").header("Cache-Control", "no-store");
        match request.path.as_str() {
            "/hit" | "/submit" => ok,
            "/slow" => {
                let ms = request.param("ms").and_then(|ms| ms.parse().ok()).unwrap_or(0);
                let delay = Duration::from_millis(ms);
                self.stopping.wait_while_for(&mut self.state.lock(), |state| !state.stopped, delay);
                ok
            }
            // A 404 here would put an error in every page's console.
            "/favicon.ico" => Response::text("").status(204),
            path => {
                let page = self.state.lock().pages.get(path).cloned();
                page.or_else(|| file(path)).unwrap_or_else(|| Response::text("not found").status(404))
            }
        }
    }
}

fn file(path: &str) -> Option<Response> {
    if path.contains("..") {
        return None;
    }
    let content_type = match path.rsplit('.').next()? {
        "html" => "text/html; charset=utf-8",
        "js" | "mjs" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "txt" | "md" => "text/plain; charset=utf-8",
        "json" => "application/json",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "pdf" => "application/pdf",
        _ => "application/octet-stream",
    };
    let body = std::fs::read(root().join("tests/pages").join(path.trim_start_matches('/'))).ok()?;
    Some(Response::bytes(content_type, body))
}
