//! Each way to have a browser, and what is left afterwards.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use serde_json::json;
use wellworn::Code;
use wellworn_tests::{Agent, Daemon, Launcher, Response, Site, UsersBrowser, alone, full_browser};

use super::last;

fn site() -> Site {
    Site::with(|request| match request.path.as_str() {
        "/login" => Some(Response::html("in").header("Set-Cookie", "sid=1; Max-Age=3600")),
        "/basic" => Some(Response::html("Who?").status(401).header("WWW-Authenticate", "Basic realm=\"x\"")),
        _ => None,
    })
}

fn is_signed_in(agent: &Agent, site: &Site) -> bool {
    agent.goto(&site.url("/hit"));
    last(site, "/hit").header("Cookie") == Some("sid=1")
}

fn meets_a_challenge_without_hanging(agent: &Agent, site: &Site) {
    agent.goto(&site.url("/hit"));
    assert_eq!(agent.js("(await fetch('/basic')).status"), 401);
    assert_eq!(agent.ok("fetch", json!({"url": "/basic"}))["status"], 401);
    assert_eq!(agent.goto(&site.url("/basic"))["wall"], "unauthorized");
}

#[test]
fn sessions_share_a_browser_that_starts_on_first_use_and_ends_with_the_last() {
    let (site, launcher) = (site(), Launcher::new(&[]));
    let [first, second] =
        [(); 2].map(|()| Agent::with(|config| config.browser.executable = launcher.executable()));
    assert_eq!(first.text("list_tabs", json!({})), "no tabs");
    assert!(launcher.flags().is_empty());
    first.goto(&site.url("/login"));
    let (profile, flags) = (launcher.profile(), launcher.flags());
    assert!(is_signed_in(&first, &site) && !is_signed_in(&second, &site));
    assert_eq!(launcher.profile(), profile);

    let has = |flag: &str| flags.iter().any(|it| it.starts_with(flag));
    assert!(
        has("--headless")
            && !has("--enable-automation")
            && !has("--remote-debugging-port")
            && !has("--ignore-cert")
    );
    assert_eq!(has("--no-sandbox"), rustix::process::geteuid().is_root());

    drop(first);
    meets_a_challenge_without_hanging(&second, &site);
    assert!(profile.exists());
    drop(second);
    launcher.await_exit();
    assert!(!profile.parent().unwrap().exists());
}

/// Other tests' threads would be counted too, so it runs itself in a process of its own.
#[cfg(target_os = "linux")]
#[test]
fn no_thread_or_temporary_file_outlives_the_last_session() {
    if alone::argument().is_none() {
        let folder = tempfile::tempdir().unwrap();
        alone::pass(alone::command(&[], "").env("TMPDIR", folder.path()));
        let left = Vec::from_iter(folder.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name()));
        return assert!(left.is_empty(), "{left:?}");
    }
    let threads = || wellworn_tests::Process::current().threads();
    let before = threads();
    let agent = Agent::with(|config| {
        config.browser.executable = Some(full_browser());
        config.browser.idle_timeout = Some(Duration::from_secs(3600));
    });
    agent.goto("about:blank");
    let view = url::Url::parse(&agent.live_view().unwrap()).unwrap();
    let _viewer = std::net::TcpStream::connect(view.authority()).unwrap();
    assert!(threads() > before);
    drop(agent);
    // The kernel lists a thread for a moment after it has ended, and tells nobody when it stops.
    let give_up = Instant::now() + Duration::from_secs(30);
    while threads() > before && Instant::now() < give_up {
        std::thread::yield_now();
    }
    assert_eq!(threads(), before);
}

#[test]
fn a_headed_browser_works_on_a_display_and_says_when_it_has_none() {
    let (site, (_server, display)) = (site(), Daemon::display());
    let headed = |launcher: &Launcher| {
        Agent::with(|config| {
            (config.browser.headed, config.browser.executable) = (true, launcher.executable())
        })
    };
    let launcher = Launcher::new(&[("DISPLAY", &display), ("WAYLAND_DISPLAY", "")]);
    let agent = headed(&launcher);
    agent.goto(&site.page("<form action=/submit><input name=q aria-label=Query><button>Go</button></form>"));
    agent.ok("type", json!({"target": {"label": "Query"}, "text": "hello"}));
    agent.click("Go");
    assert_eq!(last(&site, "/submit").param("q").unwrap(), "hello");
    assert!(!last(&site, "/submit").header("User-Agent").unwrap().contains("Headless"));
    meets_a_challenge_without_hanging(&agent, &site);
    drop(agent);
    launcher.await_exit();

    let blind = Launcher::new(&[("DISPLAY", ""), ("WAYLAND_DISPLAY", "")]);
    let error = headed(&blind).fails("navigate", json!({"url": "about:blank"}), Code::NoBrowser);
    assert!(error.to_string().contains("needs a display"), "{error}");
}

#[test]
fn a_profile_keeps_cookies_across_runs_and_takes_one_browser_at_a_time() {
    let (site, home, other) = (site(), tempfile::tempdir().unwrap(), Launcher::new(&[]));
    let with_profile = |name: &str, executable| {
        Agent::with(|config| {
            config.home = Some(home.path().into());
            (config.browser.profile, config.browser.executable) = (Some(name.into()), executable);
        })
    };
    let first = with_profile("work", None);
    first.goto(&site.url("/login"));
    let second = with_profile("work", other.executable());
    let error = second.fails("navigate", json!({"url": "about:blank"}), Code::NoBrowser);
    assert!(error.to_string().contains("in use by another browser"), "{error}");
    drop(first);
    assert!(is_signed_in(&second, &site));
    with_profile("../work", None).fails("navigate", json!({"url": "about:blank"}), Code::BadInput);
}

#[test]
fn attaching_leaves_the_browser_and_its_users_tabs_as_they_were() {
    let (loaded, loads) = mpsc::channel();
    let site = Site::with(move |request| match request.path.as_str() {
        "/theirs" => Some(Response::html("<script>fetch('/ran')</script>").header("Set-Cookie", "sid=1")),
        "/ran" => loaded.send(()).ok().map(|()| Response::text("")),
        _ => None,
    });
    let browser = UsersBrowser::start();
    let open_theirs = || {
        let id = browser.open(&site.url("/theirs"));
        loads.recv_timeout(Duration::from_secs(60)).expect("the user's tab to run");
        id
    };
    open_theirs();
    let mut theirs = browser.tabs();
    let file = browser.profile().join("DevToolsActivePort").display().to_string();
    for endpoint in [browser.socket.clone(), format!("http://{}", browser.address), file] {
        let agent =
            Agent::with(|config| (config.browser.cdp, config.policy.cookies) = (Some(endpoint), true));
        assert!(is_signed_in(&agent, &site));
        theirs.push(open_theirs());
        agent.goto(&site.page("<a href=/hit target=_blank>More</a>"));
        agent.click("More");
        agent.ok("fetch", json!({"url": "/hit"}));
        let listed = agent.text("list_tabs", json!({}));
        assert!(listed.lines().count() == 2 && !listed.contains("theirs"), "{listed}");
        agent.fails("close_tab", json!({"tab": theirs.last()}), Code::NoTab);
        agent.fails("clear_cookies", json!({"confirm": true}), Code::NotAllowed);
        drop(agent);
        theirs.sort();
        assert_eq!(browser.tabs(), theirs);
    }
}

#[test]
fn a_missing_or_broken_browser_is_named() {
    let (site, folder, broken) =
        (site(), tempfile::tempdir().unwrap(), Launcher::new(&[("BROWSER", "false")]));
    let text = folder.path().join("notes");
    std::fs::write(&text, "not a program").unwrap();
    let failure = |executable, cdp| {
        let agent = Agent::with(|config| (config.browser.executable, config.browser.cdp) = (executable, cdp));
        agent.fails("navigate", json!({"url": "about:blank"}), Code::NoBrowser).to_string()
    };
    assert!(failure(Some(folder.path().join("gone")), None).contains("there is no browser at"));
    assert!(failure(Some(text), None).contains("cannot start"));
    assert!(failure(broken.executable(), None).contains("did not start"));
    assert!(!broken.profile().parent().unwrap().exists());
    let error = failure(None, Some(site.url("/?token=hunter2")));
    assert!(error.contains("cannot attach") && !error.contains("hunter2"), "{error}");
}

#[test]
fn an_idle_browser_ends_and_the_next_call_says_so() {
    let (site, launcher) = (site(), Launcher::new(&[]));
    let agent = Agent::with(|config| {
        config.browser.executable = launcher.executable();
        config.browser.idle_timeout = Some(Duration::from_millis(200));
    });
    agent.goto(&site.url("/slow?ms=600"));
    launcher.await_exit();
    let error = agent.fails("get_text", json!({}), Code::NoTab);
    assert!(error.to_string().contains("idle, and its tabs are gone"), "{error}");
    agent.goto(&site.url("/hit"));
    assert_eq!(site.hits("/hit"), 1);
}
