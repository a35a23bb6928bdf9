//! Long use, and many sessions. `scripts/soak` runs the long form.

use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;
use wellworn_tests::{Agent, Process, Response, Site, alone, step};

/// SQLite's cache and the allocator's slack fit in this.
const MOST_GROWTH_KB: usize = 6 << 10;
const STEPS_A_ROUND: usize = 10;
const DESK: &str = "<h1>Desk</h1><label>Note <input id=note></label><label><input type=checkbox>Urgent</label>
    <button onclick=\"fetch('/submit', {method: 'POST', body: note.value}).then(() => alert('Saved'))\">Save</button>
    <a href=/hit target=_blank>Help</a><ul><li>One<li>Two</ul><iframe srcdoc='<p>Framed'></iframe>";

#[derive(Debug, Clone, Copy)]
struct Usage {
    threads: usize,
    descriptors: usize,
    kilobytes: usize,
    browser_processes: usize,
    browser_kilobytes: usize,
}

impl Usage {
    fn now() -> Self {
        let host = Process::current();
        let browser = &host.family()[1..];
        Self {
            threads: host.threads(),
            descriptors: host.descriptors(),
            kilobytes: host.kilobytes(),
            browser_processes: browser.len(),
            browser_kilobytes: browser.iter().map(|process| process.kilobytes()).sum(),
        }
    }

    /// The browser keeps a spare renderer or two.
    fn holds_no_more_than(self, before: Self) -> bool {
        self.threads <= before.threads
            && self.descriptors <= before.descriptors
            && self.browser_processes <= before.browser_processes + 2
    }

    /// Threads and processes take a moment to go, and tell nobody when they have.
    fn once_back_to(before: Self) -> Self {
        let give_up = Instant::now() + Duration::from_secs(30);
        while !Self::now().holds_no_more_than(before) && Instant::now() < give_up {
            thread::sleep(Duration::from_millis(10));
        }
        Self::now()
    }
}

/// Does `work` so many times, and holds each fifth of the way to what was in use after the first.
fn stays_flat(what: &str, times: usize, each: usize, work: impl Fn(usize)) {
    let mut first = None;
    for fifth in 0..5 {
        (times * fifth / 5..times * (fifth + 1) / 5).for_each(&work);
        let usage = first.map_or_else(Usage::now, Usage::once_back_to);
        let Usage { threads, descriptors, kilobytes, browser_processes, browser_kilobytes } = usage;
        println!(
            "{:>6} {what}: {threads} threads, {descriptors} descriptors, {kilobytes} kB; \
             browser: {browser_processes} processes, {browser_kilobytes} kB",
            times * (fifth + 1) / 5 * each
        );
        let first = *first.get_or_insert(usage);
        assert!(usage.holds_no_more_than(first) && kilobytes < first.kilobytes + MOST_GROWTH_KB, "{first:?}");
    }
}

fn round(agent: &Agent, desk: &str, n: usize) {
    agent.goto(&format!("{desk}?round={n}"));
    agent.ok("scout", json!({}));
    agent.ok("type", json!({"target": {"label": "Note"}, "text": format!("note {n}")}));
    agent.click("Save");
    agent.click("Help");
    agent.ok("close_tab", json!({}));
    agent.batch([
        step("check", json!({"target": {"label": "Urgent"}})),
        step("extract", json!({"container": "li"})),
        step("snapshot", json!({})),
    ]);
    assert_eq!(agent.ok("run_code", json!({"code": "page.locator('h1').innerText()"}))["value"], "Desk");
}

fn soak(desk: &str, rounds: usize, sessions: usize) {
    let at_rest = Usage::now();
    let agent = Agent::start();
    stays_flat("steps", rounds, STEPS_A_ROUND, |n| round(&agent, desk, n));
    stays_flat("sessions", sessions, 1, |n| {
        let visitor = Agent::with(|config| {
            config.home = Some(agent.home().to_owned());
            config.browser.idle_timeout = Some(Duration::from_secs(3600));
            // A setting that the others lack gives it a browser of its own to start and end.
            config.browser.proxy = (n % 10 == 0).then(|| desk.rsplit_once('/').unwrap().0.to_owned());
        });
        visitor.batch([step("navigate", json!({"url": desk})), step("scout", json!({}))]);
    });
    drop(agent);
    let end = Usage::once_back_to(at_rest);
    assert!(end.holds_no_more_than(at_rest) && end.browser_processes == 0, "{end:?}");
}

#[test]
fn threads_descriptors_and_memory_stay_flat() {
    let size = |name, short| std::env::var(name).map_or(short, |size: String| size.parse().expect(name));
    let (rounds, sessions) =
        (size("WELLWORN_SOAK_STEPS", 200) / STEPS_A_ROUND, size("WELLWORN_SOAK_SESSIONS", 20));
    if let Some(desk) = alone::argument() {
        return soak(&desk, rounds, sessions);
    }
    // The server stays here, since it remembers every request.
    let (site, temporary) = (Site::start(), tempfile::tempdir().unwrap());
    let said = alone::pass(alone::command(&[], &site.page(DESK)).env("TMPDIR", temporary.path()));
    said.lines().filter(|line| line.contains(" threads, ")).for_each(|line| println!("{line}"));
    let saved = site.requests().into_iter().filter(|request| request.path == "/submit").map(|it| it.text());
    assert!(saved.eq((0..rounds).map(|n| format!("note {n}"))));
    assert_eq!(temporary.path().read_dir().unwrap().count(), 0);
}

#[test]
fn sixteen_sessions_at_once_share_no_cookies_storage_or_tabs() {
    let site = Site::with(|request| {
        let user = request.param("user").filter(|_| request.path == "/enter")?;
        let page = format!(
            "<script>localStorage.setItem({user}, '')</script><a href=/hit?{user} target=_blank>More</a>"
        );
        Some(Response::html(page).header("Set-Cookie", format!("user{user}=in")))
    });
    let (together, patience) = (Barrier::new(16), 120_000);
    let visit = |user: usize| {
        let (agent, url) = (Agent::start(), site.url(&format!("/enter?user={user}")));
        // No session may fail before the others have stopped waiting for it.
        let meet_after = |tool, params| (agent.call(tool, params), together.wait()).0;
        let entered = meet_after("navigate", json!({"url": url, "timeoutMs": patience}));
        let followed = meet_after("click", json!({"selector": "a", "timeoutMs": patience}));
        let stored =
            meet_after("run_js", json!({"code": "Object.keys(localStorage)", "timeoutMs": patience}));
        entered.and(followed).unwrap();
        assert_eq!(stored.unwrap()["value"], json!([user.to_string()]));
        let popup = site.url(&format!("/hit?{user}"));
        assert_eq!(agent.text("list_tabs", json!({})), format!("t1 {url}\nt2 {popup} (current)"));
    };
    thread::scope(|scope| (0..16).for_each(|user| _ = scope.spawn(move || visit(user))));
    let asked = Vec::from_iter(site.requests().into_iter().filter(|request| request.path == "/hit"));
    assert_eq!(asked.len(), 16);
    for request in asked {
        assert_eq!(request.header("Cookie"), Some(format!("user{}=in", request.query).as_str()));
    }
}
