//! `upload` and `download`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;
use wellworn::Code;
use wellworn_tests::{Agent, Response, Site, step};

/// Posts the name and the content of each file that an input is given.
const SEND: &str =
    "for (const file of this.files) fetch('/submit?name=' + file.name, {method: 'POST', body: file})";

fn uploader() -> (Agent, TempDir) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("a.txt"), "alpha").unwrap();
    fs::write(folder.path().join("b.txt"), "beta").unwrap();
    (Agent::with(|config| config.policy.upload_dirs.push(folder.path().to_owned())), folder)
}

fn received(site: &Site) -> Vec<String> {
    let posts = site.requests().into_iter().filter(|request| request.method == "POST");
    let mut files: Vec<_> = posts.map(|it| format!("{}={}", it.param("name").unwrap(), it.text())).collect();
    files.sort();
    files
}

#[test]
fn files_reach_inputs_that_are_hidden_framed_or_in_shadow() {
    let (agent, folder) = uploader();
    let input = format!("<label>Papers <input type=file multiple hidden onchange=\"{SEND}\"></label>");
    for place in ["plain", "frame", "shadow"] {
        let site = Site::start();
        agent.goto(&site.page(match place {
            "frame" => {
                format!("<iframe src={}></iframe>", site.page(&input).replace("127.0.0.1", "localhost"))
            }
            "shadow" => format!("<x-a><template shadowrootmode=open>{input}</template></x-a>"),
            _ => input.clone(),
        }));
        agent.ok(
            "upload",
            json!({"target": {"label": "Papers"}, "paths": [folder.path().join("a.txt"), "b.txt"]}),
        );
        assert_eq!(received(&site), ["a.txt=alpha", "b.txt=beta"], "{place}");
    }
}

#[test]
fn a_file_reaches_the_chooser_that_a_button_opens() {
    let (site, (agent, _folder)) = (Site::start(), uploader());
    agent.goto(&site.page(format!(
        "<button id=pick>Attach</button><button>Idle</button><script>pick.onclick = () => Object.assign(
            document.createElement('input'), {{type: 'file', onchange() {{ {SEND} }}}}).click()</script>"
    )));
    agent.fails(
        "upload",
        json!({"target": {"text": "Attach"}, "paths": ["a.txt", "b.txt"]}),
        Code::ValueRejected,
    );
    agent.fails(
        "upload",
        json!({"target": {"text": "Idle"}, "paths": "a.txt", "timeoutMs": 2000}),
        Code::NotFound,
    );
    assert_eq!(
        agent.text("upload", json!({"target": {"text": "Attach"}, "paths": "b.txt"})),
        "POST /submit 200"
    );
    assert_eq!(received(&site), ["b.txt=beta"]);
}

#[test]
fn only_files_in_the_hosts_folders_are_sent() {
    let (site, (agent, folder), outside) = (Site::start(), uploader(), TempDir::new().unwrap());
    let private = outside.path().join("private.txt");
    fs::write(&private, "private").unwrap();
    let mut paths =
        vec![private.clone(), outside.path().join("absent"), "../absent".into(), "no/../../x".into()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&private, folder.path().join("link.txt")).unwrap();
        paths.push("link.txt".into());
    }
    let url = site.page(format!("<input type=file onchange=\"{SEND}\">"));
    let upload = |path: &Path| json!({"selector": "input", "paths": [path]});
    for path in paths {
        let steps = [step("navigate", json!({"url": url})), step("upload", upload(&path))];
        agent.fails("batch", json!({"steps": steps}), Code::NotAllowed);
    }
    Agent::start().fails("upload", upload(&folder.path().join("a.txt")), Code::NotAllowed);
    agent.fails("upload", upload(Path::new("absent.txt")), Code::BadInput);
    agent.fails("upload", upload(folder.path()), Code::BadInput);
    assert!(site.requests().is_empty());
}

/// `/file?name=N` is an attachment, and `/mine.txt` is shown inline to whoever has the cookie.
fn library() -> Site {
    Site::with(|request| match request.path.as_str() {
        "/file" => {
            Some(Response::bytes("text/csv", "a,b\n").header(
                "Content-Disposition",
                format!("attachment; filename=\"{}\"", request.param("name")?),
            ))
        }
        "/mine.txt" if request.header("Cookie") == Some("user=1") => Some(Response::text("mine")),
        _ => None,
    })
}

const LINKS: &str = "<a href=/file?name=r.csv>Report</a> <a href=/file?name=p.csv target=_blank>Popup</a>
    <a href=/file?name=../../up.csv>Climber</a> <button>Idle</button> <a id=made download=made.txt>Made</a>
    <script>made.href = URL.createObjectURL(new Blob(['blob'])); document.cookie = 'user=1'</script>";

fn content(saved: &Value) -> String {
    fs::read_to_string(saved["path"].as_str().unwrap()).unwrap()
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_download_lands_in_the_folder_and_replaces_nothing() {
    let site = library();
    let agent = Agent::at(&site.page(LINKS));
    let download = |text| agent.ok("download", json!({"target": {"text": text}}));
    let folder = agent.home().join("downloads");
    let first = download("Report");
    assert_eq!((&first["path"], &first["bytes"]), (&json!(folder.join("r.csv")), &json!(4)));
    fs::write(folder.join("r.csv"), "edited").unwrap();
    assert_eq!(content(&download("Report")), "a,b\n");
    assert_eq!(content(&first), "edited");
    assert_eq!(content(&download("Popup")), "a,b\n");
    assert_eq!(content(&download("Made")), "blob");
    assert_eq!(names_in(&folder), ["made.txt", "p.csv", "r (1).csv", "r.csv"]);

    assert_eq!(Path::new(download("Climber")["path"].as_str().unwrap()).parent(), Some(&*folder));
    agent.fails("download", json!({"target": {"text": "Report"}, "name": "../r.csv"}), Code::BadInput);
    agent.fails("download", json!({"target": {"text": "Idle"}, "timeoutMs": 2000}), Code::NotFound);
}

#[test]
fn a_url_is_saved_with_the_sessions_cookies_and_the_page_stays() {
    let site = library();
    let url = site.page(LINKS);
    let agent = Agent::with(|config| config.policy.allowed_origins = Some(vec![site.origin()]));
    agent.goto(&url);
    let saved = agent.ok("download", json!({"url": site.url("/file?name=r.csv"), "name": "mine.csv"}));
    assert_eq!((content(&saved).as_str(), &saved["name"]), ("a,b\n", &json!("mine.csv")));
    assert_eq!(site.hits("/file"), 1);
    assert_eq!(content(&agent.ok("download", json!({"url": site.url("/mine.txt")}))), "mine");
    agent.fails("download", json!({"url": site.url("/absent")}), Code::NavigationFailed);
    agent.fails("download", json!({"url": site.other_url("/file?name=x")}), Code::NotAllowed);
    assert_eq!(agent.text("list_tabs", json!({})), format!("t1 {url} (current)"));
}

#[test]
fn an_ordinary_click_s_download_is_kept_only_if_it_is_asked_for() {
    let (site, folder) = (library(), TempDir::new().unwrap());
    let agent = Agent::with(|config| config.policy.download_dir = Some(folder.path().to_owned()));
    agent.goto(&site.page(LINKS));
    let said = wellworn::model_text(&agent.click("Report"));
    assert!(said.contains("a download of \"r.csv\" has started"), "{said}");
    assert_eq!(content(&agent.ok("download", json!({}))), "a,b\n");
    assert_eq!(site.hits("/file"), 1);
    agent.click("Climber");
    drop(agent);
    assert_eq!(names_in(folder.path()), ["r.csv"]);
}

#[test]
fn each_kind_of_download_is_told_of_by_the_click_that_started_it() {
    let site = library();
    let agent = Agent::at(&site.page(format!(
        "{LINKS} <a href=/slow?ms=200 download=late.txt>Late</a> <button onclick=made.click()>Export</button>"
    )));
    let files = [
        ("Report", "r.csv"),
        ("Popup", "p.csv"),
        ("Made", "made.txt"),
        ("Late", "late.txt"),
        ("Export", "made.txt"),
    ];
    for (link, file) in files {
        let warning =
            format!("a download of \"{file}\" has started: to save it, call download with no target");
        assert_eq!(agent.click(link)["warnings"], json!([warning]), "{link}");
    }
    assert_eq!(agent.click("Idle")["warnings"], Value::Null);
}

#[test]
fn a_profile_keeps_its_own_download_folder_and_gets_nothing_of_ours() {
    let (site, own) = (library(), TempDir::new().unwrap());
    let agent = Agent::with(|config| config.browser.profile = Some("work".into()));
    let preferences = agent.home().join("profiles/work/Default/Preferences");
    fs::create_dir_all(preferences.parent().unwrap()).unwrap();
    fs::write(&preferences, json!({"download": {"default_directory": own.path()}}).to_string()).unwrap();
    agent.goto(&site.page(LINKS));
    assert_eq!(content(&agent.ok("download", json!({"target": {"text": "Report"}}))), "a,b\n");
    // It is dropped because the profile's own setting is back in force.
    let said = wellworn::model_text(&agent.click("Report"));
    assert!(said.contains("a download of \"r.csv\" was not kept"), "{said}");
    assert_eq!(content(&agent.ok("download", json!({"url": site.url("/mine.txt")}))), "mine");
    assert_eq!(names_in(&agent.home().join("downloads")), ["mine.txt", "r.csv"]);
    drop(agent);
    assert_eq!(names_in(own.path()), [""; 0]);
}

#[test]
fn files_are_dropped_on_a_zone_that_has_no_input_and_on_nothing_else() {
    let ((agent, _folder), site) = (uploader(), Site::start());
    let url = site.page(format!(
        "<div style='padding: 3em' ondragover='event.preventDefault()'
         ondrop=\"event.preventDefault(); this.files = event.dataTransfer.files; {SEND}\">Drop here</div><p>Not here"
    ));
    agent.goto(&url);
    agent.ok("upload", json!({"target": {"text": "Drop here"}, "paths": ["a.txt", "b.txt"]}));
    agent.fails(
        "upload",
        json!({"target": {"text": "Not here"}, "paths": "a.txt", "timeoutMs": 3000}),
        Code::NotFound,
    );
    assert_eq!(
        (received(&site).join(" "), agent.text("get_url", json!({}))),
        ("a.txt=alpha b.txt=beta".to_owned(), url)
    );
}

#[test]
fn a_pdf_link_and_print_behave_alike_in_the_shell_and_in_a_full_browser() {
    let site = Site::with(|request| {
        let pdf = Response::bytes("application/pdf", format!("%PDF-1.4 {}", request.path));
        request.path.ends_with(".pdf").then(|| pdf.header("Content-Disposition", "inline; filename=bill.pdf"))
    });
    let page = site.page(
        "<a target=_blank href=/may.pdf>May</a> <a href=/june.pdf>June</a><button onclick='print()'>Print</button>",
    );
    for profile in [None, Some("desk".to_owned())] {
        let agent = Agent::with(|config| config.browser.profile = profile);
        agent.goto(&page);
        for (month, name) in [("may", "bill.pdf"), ("june", "bill (1).pdf")] {
            let saved = agent.ok("download", json!({"target": {"text": month}}));
            assert_eq!(
                fs::read_to_string(saved["path"].as_str().unwrap()).unwrap(),
                format!("%PDF-1.4 /{month}.pdf")
            );
            assert_eq!(saved["name"], name);
        }
        assert!(agent.click("Print")["warnings"][0].as_str().unwrap().contains("save_pdf"));
        assert_eq!(agent.text("get_url", json!({})), page);
    }
}
