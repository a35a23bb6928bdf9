//! A second client of a browser, which has nothing to do with Wellworn's own.

use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tungstenite::WebSocket;
use tungstenite::stream::MaybeTlsStream;

/// Looks again and again, for what sends no word of itself.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// The browser's own session, or one target's.
pub struct Devtools {
    socket: WebSocket<MaybeTlsStream<TcpStream>>,
    session: Option<Value>,
    last_id: u64,
    events: Vec<Value>,
}

impl Devtools {
    pub fn browser(address: &str) -> Self {
        let (socket, _) = tungstenite::connect(address).expect("a running browser");
        if let MaybeTlsStream::Plain(stream) = socket.get_ref() {
            stream.set_read_timeout(Some(Duration::from_secs(60))).expect("an open socket");
        }
        Self { socket, session: None, last_id: 0, events: Vec::new() }
    }

    /// Waits for a page or a worker whose address ends so.
    #[track_caller]
    pub fn target(address: &str, ending: &str) -> Self {
        Self::first_that(address, |url| url.ends_with(ending))
    }

    #[track_caller]
    pub fn first_that(address: &str, fits: impl Fn(&str) -> bool) -> Self {
        let mut browser = Self::browser(address);
        let found = eventually("a target", || browser.targets().into_iter().find(|(url, _)| fits(url)));
        let attached = browser.ok("Target.attachToTarget", json!({"targetId": found.1, "flatten": true}));
        Self { session: Some(attached["sessionId"].clone()), ..browser }
    }

    /// The address and the id of each.
    pub fn targets(&mut self) -> Vec<(String, Value)> {
        let listed = self.ok("Target.getTargets", json!({}));
        let each = listed["targetInfos"].as_array().expect("a list").iter();
        each.map(|it| (it["url"].as_str().expect("an address").to_owned(), it["targetId"].clone())).collect()
    }

    /// Does not wait for the answer, which a dialog may hold up.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let mut command = json!({"id": self.last_id, "method": method, "params": params});
        self.session.iter().for_each(|session| command["sessionId"] = session.clone());
        self.socket.send(command.to_string().into()).expect("a running browser");
        self.last_id
    }

    pub fn call(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.send(method, params);
        let mut reply = self.read_until(|it| it["id"] == id || it["method"] == "Target.detachedFromTarget");
        if reply["result"].is_object() { Ok(reply["result"].take()) } else { Err(reply) }
    }

    #[track_caller]
    pub fn ok(&mut self, method: &str, params: Value) -> Value {
        self.call(method, params).unwrap_or_else(|error| panic!("{method}: {error}"))
    }

    /// The parameters of the first such event that has not been taken.
    pub fn event(&mut self, method: &str) -> Value {
        let heard = self.events.extract_if(.., |it| it["method"] == method).next();
        heard.unwrap_or_else(|| self.read_until(|it| it["method"] == method))["params"].take()
    }

    #[track_caller]
    pub fn eval(&mut self, expression: &str) -> Value {
        let params = json!({"expression": expression, "awaitPromise": true, "returnByValue": true});
        let mut evaluated = self.ok("Runtime.evaluate", params);
        assert!(evaluated["exceptionDetails"].is_null(), "{expression}: {evaluated}");
        evaluated["result"]["value"].take()
    }

    fn read_until(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let text = self.socket.read().and_then(|it| it.into_text()).expect("a browser that answers");
            let message = text.parse().unwrap_or(Value::Null);
            if is_wanted(&message) {
                return message;
            }
            self.events.push(message);
        }
    }
}
