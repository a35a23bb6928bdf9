//! Site records grow from ordinary use, hold no data, and carry quirks.

use std::path::Path;

use rusqlite::Connection;
use serde_json::{Value, json};
use wellworn::Code;
use wellworn_tests::{Agent, Django, Response, Site, step};

fn store(home: &Path) -> Connection {
    Connection::open(home.join("wellworn.db")).unwrap()
}

/// All that the store has on sites, in lower case. Runs and recordings keep values on purpose.
fn stored(home: &Path) -> String {
    let all = "SELECT group_concat(pattern || ' ' || body, char(10)) FROM site_pages";
    store(home).query_row(all, [], |row| row.get::<_, String>(0)).unwrap().to_lowercase()
}

fn record(agent: &Agent, url: &str) -> Value {
    agent.ok("site_affordances", json!({"url": url}))
}

fn patterns(agent: &Agent, origin: &str) -> Vec<String> {
    let pages = agent.ok("show_site", json!({"origin": origin}))["pages"].take();
    pages.as_array().unwrap().iter().map(|page| page["pattern"].as_str().unwrap().to_owned()).collect()
}

fn click(role: &str, name: &str) -> Value {
    step("click", json!({"target": {"role": role, "name": name}}))
}

fn fill(label: &str, text: &str) -> Value {
    step("type", json!({"target": {"label": label}, "text": text}))
}

#[test]
fn the_django_admin_is_learnt_without_its_data() {
    let (django, agent) = (Django::start(), Agent::start());
    let (shown, _) = django.users().swap_remove(3);
    agent.ok("start_task", json!({"intent": "add a user", "url": django.url("/admin/")}));
    agent.batch([
        fill("Username", Django::USERNAME),
        fill("Password", Django::PASSWORD),
        click("button", "Log in"),
        click("link", "Users"),
        click("link", "Add user"),
        fill("Username", "quillon"),
        fill("Password", "marzipan-tugboat"),
        fill("Password confirmation", "marzipan-tugboat"),
        click("button", "Save"),
        fill("First name", "Ximena"),
        fill("Email address", "ximena@wombat.test"),
        click("button", "Save"),
        step("type", json!({"selector": "#searchbar", "text": &shown})),
        click("button", "Search"),
        click("link", &shown),
        click("link", "History"),
        step("scout", json!({})),
        step("navigate", json!({"url": django.url("/admin/")})),
    ]);
    assert_eq!(django.probe("quillon")["email"], "ximena@wombat.test");
    // One that typed nothing has only the pages to go by.
    let reader = Agent::with(|config| {
        config.home = Some(agent.home().to_owned());
        config.secrets.insert("pass".into(), Django::PASSWORD.into());
    });
    reader.goto(&django.url("/admin/"));
    reader.batch([fill("Username", "admin"), fill("Password", "${SECRET:pass}"), click("button", "Log in")]);
    reader.ok("click", json!({"target": {"role": "link", "name": "quillon", "nth": 0}}));
    reader.batch([click("link", "Delete"), step("get_text", json!({"selector": "#content"}))]);
    drop(reader);

    let user = "/admin/auth/user/";
    let ends = ["", ":id/change/", ":id/delete/", ":id/history/", "add/"].map(|end| format!("{user}{end}"));
    assert_eq!(
        patterns(&agent, &django.origin()),
        [&["/admin/".into()], &ends[..], &["/admin/login/".into()]].concat()
    );
    let form = record(&agent, &django.url("/admin/auth/user/9/change/?_changelist_filters=x"));
    assert_eq!((&form["found"], &form["stale"]), (&json!(true), &json!(false)));
    let text = form["text"].as_str().unwrap();
    for line in [
        "textbox \"Email address:\"",
        "button \"Save and add another\"",
        "type {\"role\":\"textbox\",\"name\":\"First name:\",\"exact\":true}",
        "button \"Save\" (writes) -> /admin/auth/user/\n",
    ] {
        assert!(format!("{text}\n").contains(line), "{line} in {text}");
    }
    let list = record(&agent, &django.url(user))["edges"].to_string();
    assert!(list.contains(r#"{"to":"/admin/auth/user/:id/change/","tool":"click","uses":1}"#), "{list}");
    let all = stored(agent.home());
    for data in ["quillon", "marzipan", "ximena", "wombat", Django::PASSWORD, &shown, "251", "250", "?"] {
        assert!(!all.contains(data), "{data} in {all}");
    }
}

#[test]
fn names_of_records_reach_no_byte_of_the_store() {
    let site = Site::with(|request| {
        let frame = "<header><button aria-haspopup>ottoline</button><a href=/invoices>Invoices</a></header>";
        let body = match request.path.as_str() {
            "/" => "<ul><li><a id=go-zed href=/crew/zquartz>Zed Quartz</a> <button id=edit-zed>Edit</button></ul>
                 <div class=card><b>Kettle</b><button>Buy kettle</button></div><div class=card><b>Mop</b><button>Buy mop</button></div>
                 <form action=/find><label>Suchbegriff <input name=q></label><label><input type=radio>Narwhals</label></form>
                 <p><a href=/?city=oslo>Oslo</a> <a href=mailto:zed@quartz.test>Zed</a>",
            "/crew/zquartz" | "/crew/yorick" => {
                "<title>Zed</title><h1>Crew member zed</h1><button id=drop-zed>Dismiss zed</button><button>Pay 3400</button>
                 <label>Note for zed <input value=Tromso></label><button>Save</button>"
            }
            "/favicon.ico" | "/gone/tapir" => return None,
            _ => "<h1>Results</h1>",
        };
        Some(Response::html(format!("{frame}{body}")))
    });
    let configure = |config: &mut wellworn::Config| {
        config.policy.record_sessions = false;
        config.secrets.insert("key".into(), "hunterkey".into());
    };
    let agent = Agent::with(configure);
    agent.goto(&site.url("/?token=gannet"));
    for text in ["ottoline", "Edit", "Buy mop", "Narwhals"] {
        agent.click(text);
    }
    agent.ok("type", json!({"target": {"label": "Suchbegriff"}, "text": "Pangolin"}));
    agent.click("Zed Quartz");
    for css in ["#drop-zed", "input"] {
        agent.ok("click", json!({"selector": css}));
    }
    agent.read("h1");
    for path in ["/find/pangolin", "/open/${SECRET:key}", "/users/wendell"] {
        agent.goto(&site.url(path));
    }
    let _ = agent.call("navigate", json!({"url": site.url("/gone/tapir")}));
    let later = Agent::with(|config| {
        configure(config);
        config.home = Some(agent.home().to_owned());
    });
    later.goto(&site.url("/crew/yorick"));

    assert_eq!(patterns(&later, &site.origin()), ["/", "/crew/:id", "/find/:id", "/open/:id", "/users/:id"]);
    let home = record(&agent, &site.url("/"));
    assert_eq!(home["digest"], "button \"Edit\"\ntextbox \"Suchbegriff\"\nlink \"Invoices\"");
    let edit =
        json!({"tool": "click", "target": {"role": "button", "name": "Edit"}, "inRow": true, "uses": 1});
    assert!(home["inventory"].as_array().unwrap().contains(&edit), "{home}");
    let bytes =
        ["wellworn.db", "wellworn.db-wal"].map(|name| std::fs::read(agent.home().join(name)).unwrap());
    let bytes = String::from_utf8_lossy(&bytes.concat()).to_lowercase();
    let data = "ottoline -zed \"zed quartz kettle mop narwhal oslo gannet pangolin 3400 tromso hunterkey wendell yorick tapir";
    for word in data.split(' ').chain([" zed"]) {
        assert!(!bytes.contains(word), "{word} in {}", stored(agent.home()));
    }
}

#[test]
fn a_record_goes_stale_is_renewed_by_use_and_can_be_forgotten() {
    let site = Site::with(|_| Some(Response::html("<button>Refresh</button><a href=/help>Help</a>")));
    let (agent, url) = (Agent::start(), site.url("/orders/1"));
    assert_eq!(record(&agent, &url)["found"], false);
    agent.goto(&url);
    for (hours, stale) in [(71, false), (73, true)] {
        store(agent.home())
            .execute("UPDATE site_pages SET saved_at = unixepoch() - ?", [hours * 3600])
            .unwrap();
        assert_eq!(record(&agent, &site.url("/orders/2"))["stale"], stale);
    }
    agent.click("Refresh");
    let renewed = agent.ok("site_affordances", json!({}));
    assert_eq!((&renewed["stale"], &renewed["inventory"][0]["uses"]), (&json!(false), &json!(1)));

    agent.click("Help");
    assert_eq!(agent.ok("forget_site", json!({"url": url}))["pages"], 1);
    assert_eq!(patterns(&agent, &site.origin()), ["/help"]);
    agent.click("Refresh");
    agent.ok("forget_site", json!({"origin": site.origin()}));
    assert_eq!(agent.list_sites().unwrap()["sites"], json!([]));
    agent.fails("forget_site", json!({}), Code::BadInput);
    agent.fails("site_affordances", json!({"url": "shop.test"}), Code::BadInput);
}

#[test]
fn sessions_add_to_one_record_and_a_busy_store_fails_no_step() {
    let site = Site::with(|_| Some(Response::html("<button>Refresh</button><a href=/help>Help</a>")));
    let first = Agent::at(&site.url("/"));
    let second = Agent::with(|config| config.home = Some(first.home().to_owned()));
    second.goto(&site.url("/"));
    let holder = store(first.home());
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    for agent in [&first, &second] {
        agent.click("Refresh");
        agent.click("Help");
    }
    holder.execute_batch("COMMIT").unwrap();
    drop(second);
    assert_eq!(record(&first, &site.url("/"))["edges"][0]["uses"], 2);

    holder.execute("UPDATE site_pages SET body = 'damaged'", []).unwrap();
    assert_eq!(record(&first, &site.url("/help"))["found"], false);
    first.click("Refresh");
    assert_eq!(record(&first, &site.url("/help"))["found"], true);
}

#[test]
fn a_redesign_replaces_the_digest_at_a_scout_or_after_an_hour() {
    let names = parking_lot::Mutex::new(["Save", "Submit", "Submit", "Apply"].into_iter());
    let site = Site::with(move |request| {
        (request.path == "/")
            .then(|| Response::html(format!("<button>{}</button>", names.lock().next().unwrap())))
    });
    let first = Agent::at(&site.url("/"));
    let digest_after = |tool: &str| {
        let later = Agent::with(|config| config.home = Some(first.home().to_owned()));
        later.goto(&site.url("/"));
        later.ok(tool, json!({}));
        record(&later, &site.url("/"))["digest"].take()
    };
    assert_eq!([digest_after("get_url"), digest_after("scout")], ["button \"Save\"", "button \"Submit\""]);
    store(first.home()).execute("UPDATE site_pages SET digested_at = digested_at - 3601", []).unwrap();
    assert_eq!(digest_after("get_url"), "button \"Apply\"");
}

#[test]
fn a_site_keeps_its_latest_two_hundred_pages() {
    let site = Site::with(|_| Some(Response::html("<button>Save</button>")));
    let agent = Agent::at(&site.url("/oldest"));
    let fill = "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 199)
                INSERT INTO site_pages SELECT origin, '/' || i, saved_at, NULL, version, body FROM site_pages, n";
    store(agent.home()).execute(fill, []).unwrap();
    agent.goto(&site.url("/newest"));
    let kept = patterns(&agent, &site.origin());
    assert!(kept.len() == 200 && kept.contains(&"/newest".into()) && !kept.contains(&"/oldest".into()));
}

/// `/` has a banner that covers the page, whose Accept button does `accept` too. `/plain` has none.
fn bannered(accept: &str) -> Site {
    let banner = format!(
        "<div id=banner style='position:fixed;inset:0;background:#fff'>
         <button onclick=\"fetch('/hit?accept');{accept};banner.remove()\">Accept</button>
         <button onclick=\"fetch('/hit?reject');banner.remove()\">Reject</button><a href=/leave>Terms</a></div>"
    );
    Site::with(move |request| {
        let page = "<button onclick=\"fetch('/hit?show')\">Show</button><button onclick=\"fetch('/hit?loose')\">Accept invoice</button>";
        match request.path.as_str() {
            "/" => Some(Response::html(format!("{page}{banner}"))),
            "/plain" => Some(Response::html(page)),
            _ => None,
        }
    })
}

fn hits(site: &Site) -> Vec<String> {
    site.requests().into_iter().filter(|it| it.path == "/hit").map(|it| it.query).collect()
}

fn note(agent: &Agent, site: &Site, steps: Value) {
    agent.ok("note_quirk", json!({"url": site.url("/"), "description": "Cookie banner", "steps": steps}));
}

#[test]
fn a_quirk_is_applied_once_in_each_document_where_it_shows() {
    let (site, noter) = (bannered(""), Agent::start());
    note(&noter, &site, json!([click("button", "Accept")]));
    let agent = Agent::with(|config| config.home = Some(noter.home().to_owned()));
    agent.ok("start_task", json!({"intent": "show twice", "url": site.url("/")}));
    assert_eq!(hits(&site), [""; 0]);
    assert_eq!(agent.click("Show")["text"], "applied quirk cookie-banner\nok");
    assert_eq!(agent.click("Show")["text"], "ok");
    agent.goto(&site.url("/plain"));
    assert_eq!(agent.click("Show")["text"], "ok");
    assert_eq!(hits(&site), ["accept", "show", "show", "show"]);

    agent.ok("finish_task", json!({"success": true}));
    assert!(!agent.show_flow("show-twice").unwrap().to_string().contains("Accept"));
    let replay = agent.ok("run_flow", json!({"name": "show-twice"}));
    assert!(
        replay["outcome"] == "completed" && replay["text"].to_string().contains("applied quirk"),
        "{replay}"
    );

    agent.ok("forget_site", json!({"origin": site.origin(), "quirk": "cookie-banner"}));
    agent.goto(&site.url("/"));
    agent.fails("click", json!({"target": {"text": "Show"}, "timeoutMs": 1500}), Code::Covered);
}

#[test]
fn a_step_that_is_aimed_at_the_banner_has_its_own_way() {
    let (site, agent) = (bannered(""), Agent::start());
    note(&agent, &site, json!([click("button", "Accept")]));
    agent.goto(&site.url("/"));
    let reject = agent.ok("find", json!({"text": "Reject"}))["text"].take();
    let handle = reject.as_str().unwrap().split(' ').next().unwrap();
    agent.ok("click", json!({"target": handle}));
    assert_eq!(hits(&site), ["reject"]);
}

#[test]
fn a_quirk_clears_the_way_for_login() {
    let site = Site::with(|request| {
        let form = "<form method=post><label>Password <input type=password name=p></label><button>Log in</button></form>";
        let banner = "<div style='position:fixed;inset:0' onclick=\"document.cookie='seen=1';this.remove()\"><button>Accept</button></div>";
        Some(Response::html(match (request.method.as_str(), request.header("Cookie")) {
            ("POST", _) => "<h1>Welcome</h1>".to_owned(),
            (_, Some(_)) => form.to_owned(),
            (_, None) => format!("{form}{banner}"),
        }))
    });
    let agent = Agent::with(|config| _ = config.secrets.insert("pass".into(), "hunterkey".into()));
    note(&agent, &site, json!([click("button", "Accept")]));
    let login = json!({
        "url": site.url("/login"), "fields": {"Password": "pass"}, "submit": {"text": "Log in"}, "marker": {"text": "Welcome"},
    });
    assert!(agent.text("login", login).starts_with("applied quirk cookie-banner\nsigned in"));
}

#[test]
fn a_quirk_cannot_write_or_leave_the_page() {
    let (site, agent) = (bannered("fetch('/submit',{method:'POST'})"), Agent::start());
    note(&agent, &site, json!([click("button", "Accept")]));
    agent.goto(&site.url("/"));
    let said = agent.text("click", json!({"target": {"text": "Show"}}));
    assert!(said.starts_with("quirk cookie-banner failed") && site.hits("/submit") == 0, "{said}");
    // The caller's own writes go through afterwards.
    agent.js("fetch('/submit', {method: 'POST'}).then(() => 1)");
    assert_eq!(site.hits("/submit"), 1);

    note(&agent, &site, json!([step("click", json!({"selector": "#banner a"}))]));
    agent.goto(&site.url("/"));
    agent.fails("click", json!({"target": {"text": "Show"}, "timeoutMs": 1500}), Code::Covered);
    assert_eq!(site.hits("/leave"), 0);
}

#[test]
fn only_harmless_and_lasting_quirks_are_noted() {
    let agent = Agent::with(|config| _ = config.secrets.insert("key".into(), "hunterkey".into()));
    let quirk = |description: &str, steps| json!({"url": "https://shop.test", "description": description, "steps": steps});
    for (step, code) in [
        (fill("Name", "x"), Code::BadInput),
        (step("run_js", json!({"code": "1"})), Code::BadInput),
        (step("press_key", json!({"key": "Enter"})), Code::BadInput),
        (step("press_key", json!({"key": "Escape"})), Code::BadInput),
        (step("click", json!({"target": "e4"})), Code::BadInput),
        (click("button", "hunterkey"), Code::BadInput),
        (click("button", "Delete account"), Code::NotAllowed),
        (click("link", "Sign out"), Code::NotAllowed),
    ] {
        agent.fails("note_quirk", quirk("odd", json!([step])), code);
    }
    (0..10).for_each(|n| _ = agent.ok("note_quirk", quirk(&format!("note {n}\ne1 button"), json!([]))));
    agent.fails("note_quirk", quirk("one too many", json!([])), Code::BadInput);
    assert_eq!(agent.text("show_site", json!({"origin": "https://shop.test"})).lines().count(), 11);
}
