//! A site whose pages a test can change, and a task that is learnt on it.

use std::collections::HashMap;
use std::net::TcpListener;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use serde_json::{Value, json};
use tungstenite::Message;
use wellworn::Config;
use wellworn_tests::{Agent, Request, Response, Site, step};

pub const PASSWORD: &str = "correct-horse-9";
pub const ORDER_FORM: &str =
    "<form method=post action=/orders><label>Item <input name=item></label><button>Order</button></form>";
const PATIENCE: Duration = Duration::from_secs(60);

type Route = Arc<dyn Fn(&Request) -> Response + Send + Sync>;

pub struct App {
    pub site: Site,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    routes: Mutex<HashMap<String, Route>>,
    writes: Mutex<Vec<String>>,
    written: Condvar,
}

impl App {
    /// `home` is the page at `/`. A path with no route accepts anything.
    pub fn new(home: &str) -> Self {
        let shared = Arc::<Shared>::default();
        let served = shared.clone();
        let site = Site::with(move |request| {
            if request.method != "GET" {
                served.writes.lock().push(format!("{} {}", request.path, request.text()));
                served.written.notify_all();
            }
            let route = served.routes.lock().get(&request.path).cloned();
            let response = route.map_or_else(|| Response::text("ok"), |route| route(request));
            Some(response.header("Cache-Control", "no-store"))
        });
        let app = Self { site, shared };
        app.page("/", home);
        app
    }

    /// A field and a button, which runs `script`.
    pub fn ordering_by(script: &str) -> Self {
        Self::new(&order_page(script))
    }

    pub fn page(&self, path: &str, html: &str) {
        self.answer(path, Response::html(html));
    }

    pub fn answer(&self, path: &str, response: Response) {
        self.route(path, move |_| response.clone());
    }

    pub fn route(&self, path: &str, route: impl Fn(&Request) -> Response + Send + Sync + 'static) {
        self.shared.routes.lock().insert(path.to_owned(), Arc::new(route));
    }

    /// The path and the body of each request but a GET, since the last call.
    pub fn writes(&self) -> Vec<String> {
        std::mem::take(&mut self.shared.writes.lock())
    }

    #[track_caller]
    pub fn await_write(&self, path: &str) {
        let is_missing = |writes: &mut Vec<String>| !writes.iter().any(|it| it.starts_with(path));
        let waited = self.shared.written.wait_while_for(&mut self.shared.writes.lock(), is_missing, PATIENCE);
        assert!(!waited.timed_out(), "nothing came to {path}");
    }

    /// Begins a task at `path`.
    pub fn start(&self, path: &str) -> Task<'_> {
        let agent = Agent::with(configure);
        agent.ok("start_task", json!({"intent": "do the job", "url": self.site.url(path)}));
        Task { app: self, agent }
    }

    #[track_caller]
    pub fn learn(&self, steps: impl IntoIterator<Item = Value>, args: Value) -> Task<'_> {
        let task = self.start("/");
        task.agent.batch(steps);
        task.keep(args);
        task
    }

    #[track_caller]
    pub fn learn_order(&self) -> Task<'_> {
        self.learn([fill("Item", "tea"), press("Order")], json!({"item": "tea"}))
    }
}

fn configure(config: &mut Config) {
    config.secrets.insert("pass".to_owned(), PASSWORD.into());
    config.secrets.insert("otp".to_owned(), "otpauth://totp/shop?secret=JBSWY3DPEHPK3PXP&period=2".into());
    config.policy.upload_dirs.extend(config.home.clone());
}

pub struct Task<'a> {
    app: &'a App,
    pub agent: Agent,
}

impl Task<'_> {
    /// Saves the flow as `job`, and forgets what the task wrote.
    #[track_caller]
    pub fn finish(&self, args: Value) -> Value {
        let finished = self.agent.ok("finish_task", json!({"success": true, "name": "job", "args": args}));
        assert!(finished["flow"].is_object(), "{finished}");
        self.app.writes();
        finished
    }

    /// Saves the flow and approves it.
    #[track_caller]
    pub fn keep(&self, args: Value) -> Value {
        let finished = self.finish(args);
        self.agent.approve_flow(finished["flow"]["name"].as_str().unwrap()).unwrap();
        finished
    }

    /// Another session with the same store, and no cookies.
    pub fn newcomer(&self) -> Agent {
        self.newcomer_with(|_| {})
    }

    pub fn newcomer_with(&self, change: impl FnOnce(&mut Config)) -> Agent {
        Agent::with(|config| {
            config.home = Some(self.agent.home().to_owned());
            configure(config);
            change(config);
        })
    }

    #[track_caller]
    pub fn replay(&self, args: Value) -> Value {
        self.newcomer().ok("run_flow", json!({"name": "job", "args": args}))
    }

    /// Replays, and asserts how that ended and all that the server was sent.
    #[track_caller]
    pub fn assert_replay(&self, args: Value, outcome: &str, writes: &[&str]) -> Value {
        let report = self.replay(args);
        assert_eq!((said(&report), self.app.writes()), (outcome, owned(writes)), "{report:#}");
        report
    }

    pub fn flow(&self) -> Value {
        self.agent.export_flow("job").unwrap().parse().unwrap()
    }
}

pub fn said(report: &Value) -> &str {
    report["outcome"].as_str().unwrap()
}

pub fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| (*text).to_owned()).collect()
}

pub fn order_page(script: &str) -> String {
    format!(
        "<label>Item <input id=item></label><button id=go>Order</button><div id=out></div><script>
        const post = (path, body) => fetch(path, {{method: 'POST', body}});
        go.onclick = async () => {{ {script} }}</script>"
    )
}

pub fn fill(label: &str, text: &str) -> Value {
    step("type", json!({"target": {"label": label}, "text": text}))
}

pub fn press(name: &str) -> Value {
    click("button", name)
}

pub fn click(role: &str, name: &str) -> Value {
    step("click", json!({"target": {"role": role, "name": name}}))
}

pub fn choose(label: &str, option: &str) -> Value {
    step("select_option", json!({"target": {"label": label}, "value": option}))
}

pub fn read(css: &str) -> Value {
    json!({"tool": "get_text", "params": {"selector": css}, "as": "read"})
}

/// The address of a WebSocket server, and each message that it gets. It answers one with what `answer` gives.
pub fn socket(answer: fn(&str) -> Option<&'static str>) -> (String, mpsc::Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, (heard, messages)) = (format!("ws://{}", listener.local_addr().unwrap()), mpsc::channel());
    std::thread::spawn(move || {
        for mut socket in listener.incoming().flatten().flat_map(tungstenite::accept) {
            let heard = heard.clone();
            std::thread::spawn(move || {
                while let Ok(Message::Text(text)) = socket.read() {
                    _ = heard.send(text.to_string());
                    _ = answer(&text).map(|reply| socket.send(reply.into()));
                }
            });
        }
    });
    (url, messages)
}
